"""Each feature through Python and the command line, at four sizes."""

import subprocess
import sys
import warnings

import pandas as pd
import pyreadstat
from common import FITLENS, SHAPES, duration, scratch, seconds, show, table

import fitlens
from fitlens.export import report, scripts, spreadsheet
from fitlens.scene import scene_of

FEATURES = {
    "fit, with every row measure": lambda fit: (fit.rows, fit.dfbetas),
    "findings": fitlens.findings,
    "checks": fitlens.checks,
    "overturn": lambda fit: fitlens.overturn(fit, "x9"),
    "high-breakdown fit": fitlens.resistant,
    "Huber": fitlens.robust,
    "MM": lambda fit: fitlens.robust(fit, "mm"),
    "HC3": lambda fit: fitlens.coefficients(fit, errors="hc3"),
    "Newey-West": lambda fit: fitlens.coefficients(fit, errors="newey_west"),
    "AR(1) errors": lambda fit: fitlens.fit(fit.data, "y ~ .", ar1="prais-winsten"),
    "Box-Cox": fitlens.box_cox,
    "stepwise selection": lambda fit: fitlens.select(fit, "forward"),
    "cross-validation": fitlens.validate,
    "predicting every row": lambda fit: fitlens.predict(fit, fit.data),
    "report": lambda fit: report.report(scene_of(fit), "data", {}),
    "CSV with diagnostics": lambda fit: spreadsheet.as_csv(fit, {}),
    "xlsx with diagnostics": lambda fit: spreadsheet.as_xlsx(fit, {}),
    "R script with data": lambda fit: scripts.script_bundle(fit, "r", {}),
}


def write_messy(data, path):
    """With a title, a column of dates, one of names, and a stray cell."""
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(data.index % 1500, "D")
    data = data.assign(day=days.strftime("%d/%m/%Y"), name="row " + data.index.astype(str))
    data = data.astype({"x0": str})
    data.loc[len(data) // 2, "x0"] = "3a"
    path.write_text("A survey\n\n" + data.to_csv(index=False))


WRITERS = {
    "csv": lambda data, path: data.to_csv(path, index=False),
    "semicolons.csv": lambda data, path: data.to_csv(path, index=False, sep=";", decimal=","),
    "messy.csv": write_messy,
    "parquet": lambda data, path: data.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "dta": lambda data, path: data.to_stata(path, write_index=False),
    "xlsx": lambda data, path: data.to_excel(path, index=False),
}


def timed(work, *arguments):
    try:
        return duration(seconds(lambda: work(*arguments), 3, 1))
    except fitlens.InputError:
        return "refused"


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def results(folder):
    tables = [table(*shape) for shape in SHAPES.values()]
    for name, work in FEATURES.items():
        yield name, *(timed(lambda data: work(fitlens.fit(data, "y ~ .")), data) for data in tables)
    for suffix, write in WRITERS.items():
        cells = []
        for k, data in enumerate(tables):
            if suffix != "xlsx" or len(data) <= 10_000:  # writing a larger one takes minutes
                write(data, folder / f"{k}.{suffix}")
                cells.append(timed(fitlens.read, folder / f"{k}.{suffix}"))
        yield f"reading {suffix}", *cells, *["not run"] * (len(tables) - len(cells))
    files = [folder / f"{k}.csv" for k in range(len(tables))]
    yield "pandas.read_csv, to compare", *(timed(pd.read_csv, file) for file in files)
    yield "`fitlens fit`", *(timed(run, *FITLENS, "fit", file, "y ~ .") for file in files)
    yield (
        "`fitlens report`",
        *(timed(run, *FITLENS, "report", file, "y ~ .", "-o", folder / "r.html") for file in files),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with scratch() as folder:
        show("Features, each from a data frame or a file", results(folder), ["Feature", *SHAPES])
        starts = {
            "import statsmodels.api": [sys.executable, "-c", "import statsmodels.api"],
            "import fitlens": [sys.executable, "-c", "import fitlens"],
            "fitlens fit, 50 rows": [*FITLENS, "fit", folder / "0.csv", "y ~ ."],
        }
        rows = (
            (f"`{name}`", duration(seconds(lambda: run(*command), 7, 9))) for name, command in starts.items()
        )
        show("Start-up", rows, ["Command", "Time"])
