"""Beside every view: the coefficients, and the rows that are selected, excluded or left out."""

from contextlib import suppress

import htpy as h
import numpy as np

from components.page import Page, action, icon_button, section
from fitlens import workspace
from fitlens.analysis import Exclusion
from fitlens.diagnostics.notes import notes
from fitlens.errors import InputError
from fitlens.export.coefficients import comparison
from fitlens.scene import row_names
from fitlens.words import count, listing

MOST_LISTED = 60


@section("draw")
def coefficients(page: Page) -> h.Node:
    """With the option `preview`, also what excluding the selection would do."""
    scene, analysis = page.scene, page.analysis
    fits = {"all": scene.baseline, "now": scene.fit}
    if "preview" in page.options and (rows := page.selected[~scene.fit.is_excluded[page.selected]] + 1).size:
        with suppress(InputError):
            ahead = analysis.but(excluded=[*analysis.excluded, Exclusion(rows=rows.tolist())])
            fits["preview"] = workspace.scene(ahead).fit
    tables = {name: fit.coefficients for name, fit in fits.items() if fit}
    labels = {
        column.name: column.label for column in (scene.baseline or scene.fit).columns + scene.fit.columns
    }
    remarks = scene.remember("notes", lambda: notes(scene.fit))
    return [comparison(tables, labels), [h.p(".note")[remark] for remark in remarks]]


@section("selection")
def selected(page: Page) -> h.Node:
    if not page.selection:
        return h.p(".quiet")["Click a point, or drag around several, to select. Shift adds."]
    data = workspace.data(page.analysis)
    out = int(workspace.mask(page.analysis.excluded_rows, len(data))[page.selected].sum())
    names = row_names(data, page.analysis.label, page.selected[:6])
    names += [""] * (len(page.selected) - len(names))
    return [
        h.p(".chosen")[h.b[f"{len(names):,} selected: "], listing(names, 6)],
        h.div(".buttons")[
            h.button(".button.primary", action("exclude"))["Exclude", h.kbd["X"]]
            if out < len(names)
            else None,
            h.button(".button", action("restore"))["Restore", h.kbd["R"]] if out else None,
            h.button(".button", action("select", []))["Clear"],
        ],
    ]


@section("draw")
def excluded(page: Page) -> h.Node:
    rows, data = page.analysis.excluded_rows, workspace.data(page.analysis)
    if not rows:
        return None
    latest = rows[: -MOST_LISTED - 1 : -1]
    names = row_names(data, page.analysis.label, np.flatnonzero(workspace.mask(latest, len(data))))
    name_of = dict(zip(sorted(set(latest)), names, strict=True))
    return [
        h.div(".heading")[
            h.h2[f"Excluded ({len(rows):,})"], h.button(".link", action("restoreAll"))["Restore all"]
        ],
        h.ul(".rows")[[_row(row, name_of[row]) for row in latest]],
        h.p(".quiet")[f"and {len(rows) - len(latest):,} more; the Data view lists them all."]
        if len(rows) > len(latest)
        else None,
    ]


def _row(row: int, name: str) -> h.Element:
    numbered = name == str(row)
    return h.li[
        h.button(".link.name", action("select", [row]), title="Select")[f"Row {row}" if numbered else name],
        None if numbered else h.small[f"row {row}"],
        icon_button("undo", f"Restore {name}", action("restore", [row])),
    ]


@section("draw")
def left_out(page: Page) -> h.Node:
    fit = page.scene.fit
    reasons = {reason: np.flatnonzero(rows) + 1 for reason, rows in fit.design.left_out.items()}
    if not reasons:
        return None
    return h.details[
        h.summary[h.h2[f"Left out ({sum(map(len, reasons.values())):,})"]],
        [
            h.p[h.b[f"{count(len(rows), 'row')}, {reason}: "], listing(rows, 40)]
            for reason, rows in reasons.items()
        ],
        h.button(".link", action("show", {"view": "data", "data": "rows", "subset": "left"}))[
            "List them in the Data view"
        ],
    ]
