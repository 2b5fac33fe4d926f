"""The Data view: the rows in a grid, and the columns with their types."""

from typing import Any

import dash_ag_grid as dag
import htpy as h
import pandas as pd
from dash import html

from components import exploring, ids
from components.forms import action, button, choice, menu, option, setting, tabbed
from components.page import Page, section
from components.panels import card
from fitlens import workspace
from fitlens.data.columns import as_levels, as_text, kind, spelled_numbers
from fitlens.words import count, listing, shorten

SUBSETS = {
    "all": "All rows",
    "selected": "Selected",
    "used": "In the fit",
    "excluded": "Excluded",
    "left": "Left out",
}
PAGE = 40


def view() -> list[Any]:
    return [data_tools.placeholder("data-tools"), html.Div(id=ids.GRID_BOX)]


def grid() -> dag.AgGrid:
    """assets/js/grid.js supplies its columns and rows."""
    options = {
        "rowHeight": 28,
        "headerHeight": 32,
        "cacheBlockSize": 200,
        "maxBlocksInCache": 10,
        "maxConcurrentDatasourceRequests": 1,  # dash-ag-grid remembers only the latest
        "animateRows": False,
        "suppressMovableColumns": True,
    }
    return dag.AgGrid(
        id=ids.GRID,
        rowModelType="infinite",
        columnDefs=[{"field": "waiting", "headerName": ""}],  # it asks for no rows until it has a column
        dashGridOptions=options,
        defaultColDef={
            "sortable": True,
            "resizable": True,
            "filterParams": {"maxNumConditions": 1, "buttons": ["reset"]},
        },
        rowClassRules={
            "is-selected": "params.data && params.data.selected",
            "is-out": "params.data && params.data.out",
        },
        style={"height": "100%"},
    )


@section("draw")
def data_tools(page: Page) -> h.Node:
    parts = {
        "Rows": None,  # the grid shows instead
        "Columns": columns.nested(),
        "Variables": exploring.variables.nested(),
        "Pairs": exploring.pairs.nested(),
        "Fitted curve": card("curve", "curve"),
        "3-D": card("space", "space"),
    }
    listing_tools = [
        menu(option("subset"), "Rows to list", SUBSETS, choice(page, "subset", SUBSETS)),
        button("Select all listed", action("selectListed")),
        h.p(".quiet")["Click rows to select; Shift-click for a run."],
    ]
    return tabbed(page, "data", parts, {"Rows": listing_tools, "3-D": exploring.turning()})


@section("later")
def columns(page: Page) -> h.Node:
    data, source = workspace.data(page.analysis), page.analysis.source
    read = workspace.table(source).data
    pages = {
        str(k): f"Columns {k + 1} to {min(k + PAGE, data.shape[1])}" for k in range(0, data.shape[1], PAGE)
    }
    first = choice(page, "columns.page", pages)
    headings = ["Column", "Type", "Base level", "Missing", "Values"]
    return h.div(".card")[
        menu(option("columns.page"), "Columns to list", pages, first) if len(pages) > 1 else None,
        h.div(".table-box")[
            h.table(".numbers.columns")[
                h.thead[h.tr[[h.th(scope="col")[name] for name in headings]]],
                h.tbody[[_column(data[name], read[name]) for name in data.columns[int(first) :][:PAGE]]],
            ]
        ],
    ]


def _column(values: pd.Series, read: pd.Series) -> h.Element:
    name, now = str(values.name), kind(values)
    kinds = {"": kind(read).capitalize()} | {other: other.capitalize() for other in _other_kinds(read)}
    base: h.Node = None
    if now == "category":
        levels = as_levels(values)[1]
        about = f"{count(len(levels), 'level')}: {shorten(listing(levels, 4), 60)}"
        if 1 < len(levels) <= 500:
            base = menu(
                setting("bases", name),
                f"Base level of {name}",
                {level: level for level in sorted(levels)},
                levels[0],
            )
    else:
        about = (
            f"{as_text(values.min(), 6)} to {as_text(values.max(), 6)}" if values.notna().any() else "none"
        )
    return h.tr[
        h.th(scope="row")[shorten(name, 40)],
        h.td[menu(setting("kinds", name), f"Type of {name}", kinds, "" if now == kind(read) else now)],
        h.td[base],
        h.td[f"{values.isna().sum():,}"],
        h.td[about],
    ]


def _other_kinds(read: pd.Series) -> list[str]:
    if kind(read) != "category":
        return ["category"]
    sample = read.iloc[:: len(read) // 5000 + 1]
    return ["number"] if spelled_numbers(sample).notna().any() else []
