"""Every file that an analysis can be taken away as."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fitlens.analysis import Analysis
from fitlens.export.report import report_of
from fitlens.export.saved import save
from fitlens.export.scripts import script_bundle
from fitlens.export.spreadsheet import as_csv, as_xlsx
from fitlens.workspace import scene


@dataclass(frozen=True)
class Download:
    title: str
    ending: str  # of the file's name
    make: Callable[[Analysis], bytes]


def _workbook(analysis: Analysis) -> bytes:
    return as_xlsx(scene(analysis).fit, analysis.reasons, errors=analysis.errors, level=analysis.level)


def _script(language: str, analysis: Analysis) -> bytes:
    fit = scene(analysis).fit
    return script_bundle(fit, language, analysis.reasons, errors=analysis.errors, level=analysis.level)


DOWNLOADS = {
    "report": Download("Report (HTML)", "-report.html", lambda a: report_of(a).encode()),
    "csv": Download(
        "Data with diagnostics (CSV)", "-diagnostics.csv", lambda a: as_csv(scene(a).fit, a.reasons)
    ),
    "xlsx": Download("Data with diagnostics (Excel)", "-diagnostics.xlsx", _workbook),
    "python": Download("Python script, with its data", "-python.zip", partial(_script, "python")),
    "r": Download("R script, with its data", "-r.zip", partial(_script, "r")),
    "analysis": Download("Save the analysis, with its data", ".fitlens", save),
}
