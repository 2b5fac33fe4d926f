"""The Data view's plots: the variables before the fit, and the fit among them."""

import htpy as h
import pandas as pd

from components.cards import box, table
from components.forms import action, button, option
from components.page import Page, section
from components.panels import card
from fitlens.data.columns import kind
from fitlens.diagnostics.describe import correlations, describe, frequencies
from fitlens.export.tables import html_table
from fitlens.plots.explore import numeric
from fitlens.words import MINUS, listing, shorten

MOST_PAIRED, MOST_DESCRIBED = 6, 100


@section("later")
def variables(page: Page) -> h.Node:
    summary = describe(
        page.scene.fit,
        [name for name in numeric(page.scene) if page.scene.fit.data[name].dtype.kind != "M"][
            :MOST_DESCRIBED
        ],
    )
    return [
        h.div(".pairs")[card("distribution", "distribution")],
        box("Summary", table(summary), about="Of the rows in the fit."),
        _categories(page),
    ]


def _categories(page: Page) -> h.Node:
    fit, rows = page.scene.fit, {}
    sample = fit.data.iloc[:: len(fit.data) // 2000 + 1]
    for name in sample.columns[:MOST_DESCRIBED]:
        if (
            kind(sample[name]) == "category" and sample[name].nunique() <= len(sample) / 2
        ):  # not names of rows
            sizes = frequencies(fit, name)
            levels = listing([f"{shorten(str(level), 24)} ({size:,})" for level, size in sizes.items()], 8)
            rows[name] = (f"{sizes.sum():,}", f"{len(sizes):,}", levels)
    cells = pd.DataFrame(list(rows.values()), list(rows), ["n", "Levels", "Rows at each"])
    return box("Categories", h.div(".worded")[html_table(cells)]) if rows else None


@section("later")
def pairs(page: Page) -> h.Node:
    names, ticks = list(numeric(page.scene))[:MOST_DESCRIBED], page.under("pairs")
    chosen = [name for k, name in enumerate(names) if ticks.get(name, "true" if k < 4 else "") == "true"][
        :MOST_PAIRED
    ]
    # The first is always drawn across and the last upward, which is where a date and the response belong.
    fit = page.scene.fit
    dates = [name for name in chosen if kind(fit.data[name]) == "date"]
    chosen.sort(key=lambda name: (name in fit.formula.response.columns, name not in dates))
    r = correlations(fit, chosen).to_numpy()
    boxes = [
        h.label[
            h.input(
                option(f"pairs.{name}"),
                type="checkbox",
                checked=name in chosen,
                disabled=len(chosen) == MOST_PAIRED and name not in chosen,
            ),
            shorten(name, 24),
        ]
        for name in names
    ]

    def cell(row: int, column: int) -> h.Element:
        x, y = chosen[column], chosen[row]
        if row == column:
            return card(f"pair-{row}-{row}", "distribution", variable=x, style="histogram")
        if row > column:
            return card(f"pair-{row}-{column}", "pair", y=y, x=x)
        value = r[row, column]
        text = f"r = {value:.2f}".replace("-", MINUS) if abs(value) >= 0 else "r is undefined"
        return h.div(".card.correlation")[
            h.b(style=f"font-size:{14 + 12 * (abs(value) if abs(value) >= 0 else 0):.0f}px")[text],
            h.small[f"{shorten(y, 20)} and {shorten(x, 20)}"],
        ]

    cells = [cell(row, column) for row in range(len(chosen)) for column in range(len(chosen))]
    return [h.div(".ticks")[boxes], h.div(".matrix", style=f"--columns:{len(chosen)}")[cells]]


def turning() -> h.Node:
    steps = {"←": (-15, 0), "→": (15, 0), "↑": (0, 10), "↓": (0, -10)}
    return h.div(".buttons")[
        button("Spin", action("spin")),
        [button(arrow, action("turn", *step)) for arrow, step in steps.items()],
    ]
