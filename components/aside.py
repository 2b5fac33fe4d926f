"""Beside every view: the coefficients, and the rows that are selected, excluded or left out."""

from contextlib import suppress

import htpy as h
import numpy as np

from components.forms import action, button, icon_button
from components.page import Page, remembered, section
from fitlens import workspace
from fitlens.analysis import Exclusion
from fitlens.data.columns import row_names
from fitlens.diagnostics.comparison import bases
from fitlens.diagnostics.notes import notes
from fitlens.errors import InputError
from fitlens.export.coefficients import comparison
from fitlens.inference.coefficients import ERRORS
from fitlens.model.fit import Fit
from fitlens.words import count, listing

MOST_GROUPS, MOST_LISTED = 30, 12


def previewed(page: Page) -> Fit | None:
    """The fit without the selection, if the option `preview` asks for it and there is one."""
    analysis, rows = page.analysis, page.selected[page.scene.fit.used[page.selected]] + 1
    if "preview" in page.options and len(rows):
        with suppress(InputError):
            return workspace.scene(
                analysis.but(excluded=[*analysis.excluded, Exclusion(rows=rows.tolist())])
            ).fit
    return None


@section("draw")
def coefficients(page: Page) -> h.Node:
    """With the option `preview`, also what excluding the selection would do."""
    scene, analysis = page.scene, page.analysis
    fits = {"all": scene.baseline, "now": scene.fit, "preview": previewed(page)}
    remarks, caution = list(scene.remember("notes", lambda: notes(scene.fit))), scene.caution
    if (later := fits.get("preview")) and bases(later) != bases(scene.fit):
        del fits["preview"]
        remarks.append(
            "No preview: excluding the selection would empty a base level, and so change what the coefficients mean."
        )
    if scene.errors == "hc3" and scene.fit.measures.pinned.any():
        remarks.append("HC3 standard errors are undefined while a row has leverage 1.")
    if scene.baseline is None:
        remarks.append("This model cannot be fitted to all rows, so there is nothing to compare it with.")
    unusual = (scene.errors, scene.alpha) != ("classical", 0.05)
    how = f"{100 * analysis.level:g}% intervals, {ERRORS[scene.errors]} standard errors." if unusual else None
    levels = (
        [f"{name} [{level}]" for name, level in bases(scene.fit).items()]
        if scene.fit.formula.intercept
        else []
    )
    tables = {name: scene.coefficients(fit) for name, fit in fits.items() if fit}
    return [
        caution and h.p(".note")[caution],
        comparison(tables, scene.labels, scene.alpha),
        how and h.p(".quiet")[how],
        h.p(".quiet")[f"Compared with {listing(levels, 20)}."] if levels else None,
        [h.p(".note")[remark] for remark in remarks],
    ]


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
            button("Clear", action("select", [])),
        ],
    ]


@section("draw")
def excluded(page: Page) -> h.Node:
    groups, total = page.analysis.excluded, len(page.analysis.excluded_rows)
    if not total:
        return None
    latest = list(enumerate(groups))[: -MOST_GROUPS - 1 : -1]
    data, listed = (
        workspace.data(page.analysis),
        [row for _, group in latest for row in group.rows[:MOST_LISTED]],
    )
    positions = np.flatnonzero(workspace.mask(listed, len(data)))
    names = dict(zip((positions + 1).tolist(), row_names(data, page.analysis.label, positions), strict=True))
    everything = action("show", {"view": "data", "data": "Rows", "subset": "excluded"})
    return [
        h.div(".heading")[
            h.h2[f"Excluded ({total:,})"], h.button(".link", action("restoreAll"))["Restore all"]
        ],
        h.ul(".rows")[
            [
                _group(
                    k, group.reason, len(group.rows), {row: names[row] for row in group.rows[:MOST_LISTED]}
                )
                for k, group in latest
            ]
        ],
        h.button(".link", everything)[f"List the other {total - len(listed):,} too"]
        if total > len(listed)
        else None,
    ]


@remembered
def _group(k: int, why: str, size: int, names: dict[int, str]) -> h.Node:
    """The rows that were excluded together share a reason."""
    reason = h.input(
        name=f"reason {k}",
        data_reason=k,
        value=why,
        title=why,
        placeholder="Add a reason",
        maxlength=500,
        aria_label="Reason",
        autocomplete="off",
    )
    if size == 1:
        return _row(next(iter(names)), names, reason)
    together = count(size, "row")
    return [
        h.li[
            h.b(".name")[together],
            reason,
            icon_button("undo", f"Restore these {together}", action("restoreGroup", k)),
        ],
        [_row(row, names, None) for row in names],
    ]


def _row(row: int, names: dict[int, str], reason: h.Node) -> h.Element:
    name = f"Row {row}" if names[row] == str(row) else names[row]
    return h.li(class_={"member": reason is None})[
        h.button(".link.name", action("select", [row]), title=f"Select {name} (row {row})")[name],
        reason,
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
        h.button(".link", action("show", {"view": "data", "data": "Rows", "subset": "left"}))[
            "List them in the Data view"
        ],
    ]
