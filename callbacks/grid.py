"""Feeds the Data view's grid a block of rows at a time."""

from contextlib import suppress
from functools import cached_property
from typing import Any, Literal

import flask
import numpy as np
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, no_update
from pydantic import BaseModel, Field

from callbacks.messages import api, received, reply
from components import data, ids
from components.page import Page
from fitlens import workspace
from fitlens.data.columns import as_text, kind
from fitlens.data.query import meets, ordered
from fitlens.diagnostics.annotated import diagnostics
from fitlens.errors import InputError
from fitlens.export.tables import HEADINGS
from fitlens.model.measures import NAMES
from fitlens.plots.labels import text_width
from fitlens.words import number

FILTERS = {"number": "agNumberColumnFilter", "date": "agDateColumnFilter", "category": "agTextColumnFilter"}
LEADING = ("studentized", "leverage", "cooks_d")
MOST_COLUMNS = 200


class Sort(BaseModel):
    colId: str
    sort: Literal["asc", "desc"]


class Filter(BaseModel):
    type: str
    filter: str | float | None = None
    filterTo: float | None = None
    dateFrom: str | None = None
    dateTo: str | None = None


class Listing(Page):
    sort: list[Sort] = []
    filters: dict[str, Filter] = {}
    start: int = Field(0, ge=0)

    @cached_property
    def columns(self) -> dict[str, pd.Series]:
        """By the grid's field. The label and the model's columns come first, then the diagnostics."""
        table, first, measures = workspace.data(self.analysis), [self.analysis.label], {}
        with suppress(InputError):  # the data can be read even when the model cannot be fitted
            first += self.scene.fit.formula.columns
            found = diagnostics(self.scene.fit)
            measures = {
                name: found[name].rename(HEADINGS.get(name, "Status"))
                for name in sorted(found.columns, key=lambda name: name not in LEADING)
            }
        names = sorted(table.columns, key=lambda name: name not in first)[:MOST_COLUMNS]
        fields = {f"c{table.columns.get_loc(name)}": table[name] for name in names}
        status = {"status": measures.pop("status")} if measures else {}
        model = {field: values for field, values in fields.items() if values.name in first}
        return {"row": table.index.to_series(name="Row"), **status, **model, **measures, **fields}

    def listed(self) -> np.ndarray:
        """The positions of the rows that pass the filters, in order."""
        columns, keep = self.columns, self._subset()
        for field, test in self.filters.items():
            if field in columns:
                keep = keep & meets(
                    columns[field], test.type, test.dateFrom or test.filter, test.dateTo or test.filterTo
                )
        if not self.sort:
            return np.flatnonzero(keep)
        try:  # every block of a scroll needs the same order
            order = self.scene.remember(("order", repr(self.sort)), self._order)
        except InputError:
            order = self._order()
        return order[keep[order]]

    def _order(self) -> np.ndarray:
        rows = np.arange(len(self.columns["row"]))
        for key in reversed(self.sort):
            if key.colId in self.columns:
                rows = ordered(self.columns[key.colId], rows, key.sort == "desc")
        return rows

    def _subset(self) -> np.ndarray:
        length = len(self.columns["row"])
        match self.options.get("subset"):
            case "selected":
                return workspace.mask(self.selection, length)
            case "excluded":
                return workspace.mask(self.analysis.excluded_rows, length)
            case "used" if "status" in self.columns:
                return self.scene.fit.used
            case "left" if "status" in self.columns:
                return ~self.scene.fit.used & ~self.scene.fit.is_excluded
        return np.ones(length, bool)


@api.post("/rows")
def rows() -> flask.Response:
    listing = received(Listing)
    listed = listing.listed()
    block = listed[listing.start :][:200]
    cells: dict[str, list[Any]] = {
        field: _cells(field, values.iloc[block]) for field, values in listing.columns.items()
    }
    cells["selected"] = np.isin(block, listing.selected).tolist()
    cells["out"] = [state != "used" for state in cells.get("status", ["used"] * len(block))]
    return reply(
        {
            "columns": [_definition(field, values) for field, values in listing.columns.items()],
            "rowData": [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)],
            "rowCount": len(listed),
        }
    )


@api.post("/listed")
def listed() -> flask.Response:
    return reply(np.sort(received(Listing).listed()) + 1)


def _cells(field: str, values: pd.Series) -> list[str]:
    if field in NAMES:
        return ["" if np.isnan(value) else number(value) for value in values.tolist()]
    return [as_text(value, 9) for value in values.tolist()]


def _definition(field: str, values: pd.Series) -> dict[str, Any]:
    title, numeric = str(values.name), kind(values) == "number"
    texts = _cells(field, values.iloc[:: len(values) // 30 + 1]) if field not in NAMES else []
    width = max([1.1 * text_width(title) + 58, *(1.1 * text_width(text) + 22 for text in texts)])
    return {
        "field": field,
        "headerName": title,
        "headerTooltip": title,
        "filter": FILTERS[kind(values)],
        "initialWidth": 96 if field == "status" else min(round(width), 240),
        "pinned": field == "row",
        "headerClass": ["measure"] * (field in NAMES) + ["ag-right-aligned-header"] * numeric,
        "cellClass": ["measure"] * (field in NAMES) + ["ag-right-aligned-cell"] * numeric,
    }


def connect(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("fitlens", "gridRows"),
        Output(ids.GRID, "getRowsResponse"),
        Output(ids.GRID, "columnDefs"),
        Input(ids.GRID, "getRowsRequest"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output(ids.GRID_BOX, "children"),
        Input(ids.VIEW, "value"),
        State(ids.GRID_BOX, "children"),
        prevent_initial_call=True,
    )
    def mount(view: str, mounted: Any) -> Any:
        """AG Grid is a large download, so it waits until the Data view is first opened."""
        return data.grid() if view == "data" and not mounted else no_update
