"""Predictions for typed or uploaded rows, and how well the model predicts."""

from collections.abc import Iterator

import htpy as h
import pandas as pd

import fitlens
from components.cards import Work, box, fields, gradually, table
from components.forms import action, button, menu, option, typed
from components.page import Page, section
from fitlens import workspace
from fitlens.analysis import Source
from fitlens.data.columns import as_levels, as_text
from fitlens.export.tables import html_table
from fitlens.inference.coefficients import ERRORS
from fitlens.inference.effects import is_factor, typical
from fitlens.inference.prediction import inputs
from fitlens.inference.validation import validation_steps
from fitlens.model.inverse import inverse
from fitlens.words import count, number, to_number

MOST_SHOWN = 50
METHODS = {
    "training": "Training",
    "holdout": "Hold-out",
    "k_fold": "k-fold",
    "leave_one_out": "Leave one out",
}


def _file(page: Page) -> Source | None:
    return Source.model_validate_json(text) if (text := page.options.get("predict.file")) else None


def _typed_rows(page: Page) -> pd.DataFrame:
    """As text. A cell that has not been typed in holds a typical value."""
    fit, rows = page.scene.fit, range(1, min(int(page.options.get("predict.rows", 1)), MOST_SHOWN) + 1)
    cells = {}
    for name in inputs(fit):
        usual = typical(fit, name)
        usual = as_text(
            usual.floor("D") if isinstance(usual, pd.Timestamp) and not is_factor(fit, name) else usual,
            15 if is_factor(fit, name) else 4,
        )
        cells[name] = [page.options.get(_cell(page, row, name), usual) for row in rows]
    return pd.DataFrame(cells, rows)


def _cell(page: Page, row: int, name: str) -> str:
    return f"predict.{page.analysis.source.key[-8:]} {row} {name}"


def predictions(page: Page) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The new rows, and what the model predicts for them."""
    rows = workspace.table(file).data if (file := _file(page)) else _typed_rows(page)
    return rows, fitlens.predict(page.scene.fit, rows, page.analysis.level, page.analysis.errors)


@section("later")
def predict(page: Page) -> h.Node:
    file = _file(page)
    upload = button("Upload rows…", action("chooseFile", "rows"))
    if file:
        source: h.Node = h.div(".buttons")[
            h.b[file.name], upload, button("Type rows instead", action("show", {"predict.file": ""}))
        ]
    else:
        rows = _typed_rows(page)
        more = button("Add a row", action("show", {"predict.rows": str(len(rows) + 1)}))
        source = [_inputs(page, rows), h.div(".buttons")[more, upload]]
    return [box("Predict", source, lambda: _results(page)), validation.nested()]


def _inputs(page: Page, rows: pd.DataFrame) -> h.Element:
    fit, cells = page.scene.fit, {}
    for name in rows.columns:
        levels = as_levels(fit.data[name][fit.used])[1] if is_factor(fit, name) else None
        labels = [
            (option(_cell(page, row, name)), f"{name}, row {row}", rows[name][row]) for row in rows.index
        ]
        cells[name] = pd.Series(
            [
                menu(marks, label, dict(zip(levels, levels, strict=True)), value)
                if levels
                else h.input(marks, aria_label=label, value=value, size=9, autocomplete="off")
                for marks, label, value in labels
            ],
            rows.index,
            object,
        )
    return h.div(".narrow")[html_table(pd.DataFrame(cells, rows.index), "Row")]


def _results(page: Page) -> h.Node:
    fit, (_, found), level = page.scene.fit, predictions(page), f"{100 * page.analysis.level:g}%"
    shown, scales = found.head(MOST_SHOWN), {"": fit.formula.response.name}
    if "original_fit" in found:
        scales["original_"] = inverse(fit, fit.formula.response)[0].name
    tables = []
    for prefix, name in reversed(scales.items()):
        values = {
            column: shown[prefix + column].map(lambda value: number(value, 4)) for column in found.columns[:5]
        }
        cells = {
            f"Predicted {name}": values["fit"],
            f"{level} for the {'median' if prefix else 'mean'}": values["lower"] + " to " + values["upper"],
            f"{level} for one row": values["prediction_lower"] + " to " + values["prediction_upper"],
            "Warning": shown.warning.map(lambda text: h.span(".flag")[text] if text else ""),
        }
        tables.append(h.div(".worded")[html_table(pd.DataFrame(cells), "Row")])
    rest = (
        f"The first {MOST_SHOWN} of {len(found):,} rows; "
        f"{count(int((found.warning != '').sum()), 'row')} with a warning."
        if len(found) > len(shown)
        else None
    )
    robust = (
        page.analysis.errors != "classical"
        and h.p(".quiet")[
            f"The fitted value's uncertainty uses {ERRORS[page.analysis.errors]} errors. The interval for one row "
            "adds s² to that, so it still assumes an even spread."
        ]
    )
    return [
        tables,
        robust,
        h.div(".buttons")[button("Download as CSV", action("download", "predictions")), rest],
    ]


@section("later")
def validation(page: Page) -> Iterator[h.Node]:
    fit = page.scene.fit
    folds, first = typed(page, "validation.folds", "Folds", str(min(10, fit.n)), 4)
    share, second = typed(page, "validation.holdout", "Held out (%)", "25", 4)
    seed, third = typed(page, "validation.seed", "Seed", "0", 4)

    def errors() -> Work:
        settings = (
            int(to_number(folds, "The number of folds")),
            to_number(share, "The share") / 100,
            int(to_number(seed, "The seed")),
        )
        found = yield from validation_steps(fit, *settings)
        return table(found.rename(index=METHODS))

    about = (
        f"In units of {fit.formula.response.name}. The training error is too hopeful, as those rows made "
        "the fit. Excluded rows take no part."
    )
    for stage in gradually(page, "validation", (folds, share, seed), errors()):
        yield box("How well does it predict new rows?", fields(first, second, third), stage, about=about)
