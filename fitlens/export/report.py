"""The analysis as one HTML file that opens offline and prints well."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from pathlib import Path

import htpy as h
import numpy as np
import pandas as pd
from markupsafe import Markup

import fitlens
from fitlens import workspace
from fitlens.analysis import Analysis
from fitlens.data.columns import as_text
from fitlens.diagnostics.notes import notes
from fitlens.diagnostics.overturn import search
from fitlens.errors import InputError
from fitlens.export.coefficients import comparison
from fitlens.export.tables import STYLE, html_table, readable, side_by_side, summaries
from fitlens.plots import PANELS, SIX
from fitlens.plots.embedding import embedded, panel_figure, scripts
from fitlens.plots.theme import css_variables
from fitlens.scene import Scene
from fitlens.words import count, listing, shorten

NO_REQUESTS = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
MOST_TABULATED, MOST_LISTED = 300, 10_000
NO_REASON = "No reason given"
Reasons = Mapping[Hashable, str]


def report(
    scene: Scene, name: str, reasons: Reasons, scenarios: Sequence[tuple[str, Scene, Reasons]] = ()
) -> str:
    """`name` is the data's, `reasons` says why rows were excluded, and `scenarios` are other fits, by name."""
    fit, style = (
        scene.fit,
        css_variables() + STYLE + Path(__file__).with_name("report.css").read_text("utf-8"),
    )
    incomplete = {reason: rows & ~fit.is_excluded for reason, rows in fit.design.left_out.items()}
    unused = {"excluded": fit.is_excluded, **incomplete}
    counts = [f"{rows.sum():,} {reason}" for reason, rows in unused.items() if rows.any()]
    tables = {key: scene.coefficients(each) for key, each in (("all", scene.ghost), ("now", fit)) if each}
    body: list[h.Node] = [
        h.h1[f"Regression report: {name}"],
        h.p(".quiet")[f"Made with fitlens {fitlens.__version__} on {date.today()}"],
        h.h2["Model"],
        h.p[h.code[str(fit.formula)]],
        h.p[
            f"{scene.method}, on {fit.n:,} of {count(len(fit.data), 'row')}",
            f" ({listing(counts, 9)})." if counts else ".",
        ],
        [h.p(".note")[text] for text in (scene.caution, *notes(fit)) if text],
        h.div(".two")[
            comparison(tables, scene.labels, scene.alpha, now=list(scene.fits)[-1]),
            html_table(summaries(list(scene.fits.items()))),
        ],
        [
            h.section[
                h.h3[f"{title}, with {100 * (1 - scene.alpha):g}% intervals"],
                html_table(readable(scene.coefficients(each).rename(index=each.labels))),
            ]
            for title, each in scene.fits.items()
        ],
        h.h2["Findings"],
        [
            _findings(title, scene if each is fit else Scene(each, label=scene.label))
            for title, each in scene.fits.items()
        ],
        _fragility(scene),
        h.h2["Excluded rows"],
        _excluded(scene, reasons),
        _scenarios(scene, scenarios) if scenarios else None,
        h.h2["Diagnostic plots"],
        h.div(".two")[[_figure(scene, kind) for kind in SIX]],
        h.p(".quiet")[
            "Hollow points are excluded rows, where this model puts them. Dotted lines are guides, not verdicts."
        ],
        scripts(),
    ]
    head = [
        h.meta(charset="utf-8"),
        h.meta(http_equiv="Content-Security-Policy", content=NO_REQUESTS),
        h.meta(name="viewport", content="width=760"),
        h.title[f"Regression report: {name}"],
        h.style[Markup(style)],
    ]
    return str(h.html(lang="en")[h.head[head], h.body[h.main[body]]])


def _findings(title: str, scene: Scene) -> h.Node:
    found = [
        h.p[h.b[finding.title, ". "], finding.evidence, " ", finding.meaning] for finding in scene.findings
    ]
    return [h.h3[title], found or h.p["Nothing stands out."]]


def _fragility(scene: Scene) -> h.Node:
    """Left out where the search would keep the reader waiting."""
    fit = scene.fit
    slopes = list(fit.labels)[int(fit.formula.intercept) :]
    if not slopes or len(slopes) > 12 or fit.n > 20_000:
        return None
    ends = [
        list(search(fit, name, goal, alpha=scene.alpha))[-1]
        for name in slopes
        for goal in ("significance", "sign")
    ]
    return [
        h.h2["How few rows would overturn it"],
        h.ul[
            [h.li[end.text, f" Rows: {scene.listed(end.rows, 10)}." if end.found else None] for end in ends]
        ],
        h.p(".quiet")[
            "Any weak effect can be overturned in this way. It measures fragility, and is no reason to delete rows."
        ],
    ]


def _scenarios(scene: Scene, scenarios: Sequence[tuple[str, Scene, Reasons]]) -> h.Node:
    described = [
        h.section[
            h.h3[name],
            h.p[h.code[str(each.fit.formula)], f". {each.method}. Excluded:"],
            _excluded(each, reasons),
        ]
        for name, each, reasons in scenarios
    ]
    return [
        h.h2["Scenarios"],
        html_table(side_by_side([("This report", scene), *(each[:2] for each in scenarios)])),
        described,
    ]


def _figure(scene: Scene, kind: str) -> h.Element:
    try:
        content = embedded(panel_figure(scene, kind, 330, 250))
    except InputError as error:
        content = h.p(".quiet")[str(error)]
    return h.figure[h.figcaption[PANELS[kind].title], content]


def _excluded(scene: Scene, reasons: Reasons) -> h.Node:
    fit, rows = scene.fit, scene.fit.excluded
    if not rows:
        return h.p["None."]
    why = pd.Series([reasons.get(row) or NO_REASON for row in rows], rows)
    if len(rows) > MOST_TABULATED:
        groups = why.groupby(why, sort=False).groups.items()
        return [
            h.p[h.b[f"{reason} ({count(len(group), 'row')}): "], h.small[_numbers(group)]]
            for reason, group in groups
        ]
    columns = list(dict.fromkeys(filter(None, [scene.label, *fit.formula.columns[:5]])))
    cells = (
        fit.data.iloc[np.flatnonzero(fit.is_excluded)][columns]
        .astype(object)
        .map(lambda value: shorten(as_text(value), 40))
    )
    cells.insert(len(columns), "Reason", why, allow_duplicates=True)
    return h.div(".reasons")[html_table(cells, "Row")]


def _numbers(rows: pd.Index) -> str:
    rest = len(rows) - MOST_LISTED
    more = f" and {rest:,} more. Export the data with diagnostics to list them all." if rest > 0 else ""
    return ", ".join(map(str, rows[:MOST_LISTED])) + more


def report_of(analysis: Analysis) -> str:
    kept = workspace.scenarios(analysis)
    scenarios = [(name, scene, kept[name].reasons) for name, scene in workspace.scenes(kept.items())[0]]
    return report(workspace.scene(analysis), analysis.source.name, analysis.reasons, scenarios)
