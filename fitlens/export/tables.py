"""Result tables for reading: headings in words and numbers rounded, as text or HTML."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import htpy as h
import numpy as np
import pandas as pd

from fitlens.data.columns import as_text
from fitlens.model.fit import Fit
from fitlens.model.measures import NAMES
from fitlens.scene import Scene
from fitlens.words import MINUS, number, p_value

STYLE = Path(__file__).with_name("tables.css").read_text("utf-8")
HEADINGS = {
    **NAMES,
    "estimate": "Estimate",
    "std_error": "Std. error",
    "lower": "Lower",
    "upper": "Upper",
    "standardized": "Standardized",
    "studentized": "Studentized",
    "beta": "Standardized",
    "partial_r": "Partial r",
    "partial_r2": "Partial R²",
    "sum_sq": "Sum of squares",
    "mean_sq": "Mean square",
    "f": "F",
    "df_residual": "Residual df",
    "adj_r2": "Adjusted R²",
    "gvif": "VIF (GVIF for a factor)",
    "rmse": "Root mean square error",
    "mae": "Mean absolute error",
    **{name: name.upper() for name in ("aic", "bic", "sd", "q1", "q3")},
    **{
        name: name.capitalize()
        for name in ("statistic", "adjusted", "formula", "rows", "mean", "min", "median", "max")
    },
}


def readable(table: pd.DataFrame, digits: int = 4) -> pd.DataFrame:
    def cell(column: Hashable, value: object) -> str:
        if isinstance(value, float):
            return p_value(value) if column == "p" else number(value, digits)
        return f"{value:,}" if type(value) is int else as_text(value)

    cells = {
        HEADINGS.get(str(name), name): [cell(name, value) for value in table[name].tolist()] for name in table
    }
    return pd.DataFrame(cells, table.index)


def html_table(cells: pd.DataFrame, corner: str = "") -> h.Element:
    """A table of text or elements, with the index as the heading of each row."""
    return h.div(".table-box", tabindex=0)[
        h.table(".numbers")[
            h.thead[
                h.tr[
                    h.th(scope="col")[corner] if corner else h.td,
                    (h.th(scope="col")[str(name)] for name in cells),
                ]
            ],
            h.tbody[
                [
                    h.tr[
                        h.th(scope="row", class_={"long": len(str(name)) > 24})[str(name)],
                        [h.td[cell] for cell in row],
                    ]
                    for name, *row in cells.itertuples()
                ]
            ],
        ]
    ]


def summaries(fits: Sequence[tuple[str, Fit]]) -> pd.DataFrame:
    """A column of text for each named fit."""

    def column(fit: Fit) -> dict[str, str]:
        s, r2 = fit.summary, "R²" if fit.formula.intercept else "Uncentred R²"
        return {
            "Rows": f"{s.n:,}",
            r2: f"{s.r2:.3f}",
            f"Adjusted {r2}".replace("Unc", "unc"): f"{s.adj_r2:.3f}".replace("-", MINUS),
            "s": number(s.sigma, 4),
            "AIC": number(s.aic, 5),
            "BIC": number(s.bic, 5),
        }

    return pd.DataFrame([column(fit) for _, fit in fits], [name for name, _ in fits]).T.fillna("")


def side_by_side(scenes: Sequence[tuple[str, Scene]]) -> pd.DataFrame:
    """A column of text for each named scene: estimates with their errors and p-values, then the summary."""

    def column(scene: Scene) -> dict[str, str]:
        table, labels = scene.coefficients(scene.fit)[["estimate", "std_error", "p"]], scene.fit.labels
        cells = {
            labels[name]: f"{number(b)} ({number(error)})\n{p_value(p, prefix=True)}"
            for name, b, error, p in table.itertuples()
        }
        return {"Response": scene.fit.formula.response.name, **cells}

    estimates = pd.DataFrame([column(scene) for _, scene in scenes]).T.fillna("–")
    below = summaries([(name, scene.fit) for name, scene in scenes])
    return pd.DataFrame(np.vstack([estimates, below]), [*estimates.index, *below.index], below.columns)
