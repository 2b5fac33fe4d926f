"""A grid of cells to a table: the steps that text files and sheets share."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fitlens.data.convert import convert
from fitlens.data.grid import Cells, Grid, check_size, flags, matches, quote, unique_names
from fitlens.data.layout import Layout, find_layout
from fitlens.data.table import SPACES, Note, Reading, Table
from fitlens.data.totals import find_totals
from fitlens.errors import InputError


def interpret(grid: Grid, reading: Reading, notes: list[Note], name: str) -> Table:
    layout = find_layout(grid, reading, name)
    rows, notes = layout.rows, notes + layout.notes
    reading = replace(reading, header_row=layout.header_row)
    headers = _align_headers(grid, layout)
    data, used, cell_notes = convert(_name_columns(headers, grid.take(rows), layout), reading)
    totals, total_notes = ([], []) if "totals" in reading.keep else find_totals(data, grid, rows, reading)
    if totals:
        rows = np.delete(rows, totals)
        data, used, cell_notes = convert(_name_columns(headers, grid.take(rows), layout), reading)
    check_size(name, *data.shape)
    notes += _check_widths(grid, rows, reading, name) + _swallowed_lines(data, reading)
    return Table(data, used, notes=(*notes, *total_notes, *cell_notes))


def _is_empty(cells: Cells) -> bool:
    return not any(
        flags(pc.not_equal(pc.utf8_trim_whitespace(part), "")).any() for part in (cells[:1], cells)
    )


def _align_headers(grid: Grid, layout: Layout) -> list[str]:
    """R's write.table gives the row names no field in the header, so every name belongs one to the right."""
    if grid.widths is not None and layout.header_row:
        width = int(grid.widths[layout.header_row - 1])
        if (grid.widths[layout.rows] == width + 1).all() and not _is_empty(grid.take(layout.rows)[width]):
            return ["", *layout.headers[:-1]]
    return layout.headers


def _name_columns(headers: list[str], columns: list[Cells], layout: Layout) -> dict[str, Cells]:
    kept = [
        (header, cells)
        for header, cells in zip(headers, columns, strict=True)
        if header or not _is_empty(cells)
    ]
    names = [header for header, _ in kept]
    if layout.header_row and not names[0] and "row" not in names:
        names[0] = "row"
    return dict(zip(unique_names(names), (cells for _, cells in kept), strict=True))


def _check_widths(grid: Grid, rows: np.ndarray, reading: Reading, name: str) -> list[Note]:
    """Refuse lines whose cells may have slipped into the wrong columns, and tell of those that stop short."""
    if grid.widths is None or "footnotes" in reading.keep:  # footnotes are ragged by nature
        return []
    widths = grid.widths[rows]
    usual = int(np.bincount(widths).argmax())
    named = int(grid.widths[reading.header_row - 1]) if reading.header_row else usual
    for position in range(max(usual, named), int(widths.max())):
        spilled = rows[flags(pc.not_equal(pc.utf8_trim_whitespace(grid.cells[position].take(rows)), ""))]
        if len(spilled):
            raise InputError(
                f"Line {spilled[0] + 1:,} of {name} has {grid.widths[spilled[0]]} cells where the others "
                f"have {usual}: {quote(grid.peek(spilled[:1])[0])}. "
                "Put quotes around any cell that holds the separator."
            )
    notes = []
    if reading.separator == "," and usual > named and not _is_empty(grid.cells[named].take(rows)):
        text = (
            f"The header has {named} cells but the lines below have {usual}, so the names may be over the "
            "wrong columns. If numbers hold commas, put quotes around them."
        )
        notes.append(Note(text))
    if (
        usual == named + 1 == widths.min()
        and _is_empty(grid.cells[named].take(rows))
        and _could_name_rows(grid.cells[0].take(rows))
    ):
        notes.append(
            Note(
                "Every line but the header ends in a separator, which was ignored. If the lines instead start with "
                "row names, as R writes them, every name is over the wrong column: add one at the start of the header."
            )
        )
    short = rows[widths < min(usual, named)]
    if not len(short):
        return notes
    if reading.separator in SPACES:
        raise InputError(
            f"Line {short[0] + 1:,} of {name} has too few cells, and spaces do not show which are missing. "
            "Write NA in the gaps."
        )
    where = (
        f"Line {short[0] + 1:,} has"
        if len(short) == 1
        else f"Line {short[0] + 1:,} and {len(short) - 1:,} more have"
    )
    return [*notes, Note(f"{where} too few cells, so the last ones were read as missing.")]


def _could_name_rows(cells: Cells) -> bool:
    return len(cells.unique()) == len(cells) and not matches(cells, "-?[0-9]*[.,][0-9]+").all()


def _swallowed_lines(data: pd.DataFrame, reading: Reading) -> list[Note]:
    """Two stray quotation marks in a column make one cell of the lines between them."""
    if reading.separator is None or reading.separator in SPACES:
        return []
    for name, column in data.items():
        if column.dtype != "str":
            continue
        long = column[column.str.contains("\n", regex=False)]
        breaks, marks = long.str.count("\n"), long.str.count(re.escape(reading.separator))
        if len(rows := long.index[(marks == breaks * (data.shape[1] - 1)) & (marks > 0)]):
            text = (
                f"Row {rows[0]:,} of {name} holds what look like {breaks[rows[0]] + 1:,} lines of data, which were "
                "read as one cell. If a stray quotation mark starts it, remove that."
            )
            return [Note(text)]
    return []
