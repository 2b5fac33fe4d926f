"""Rows that sum up the table, which would otherwise be its most influential points."""

import re

import numpy as np
import pandas as pd

from fitlens.data.grid import Grid, quote
from fitlens.data.table import Note, Reading

TOTAL = "(?:grand |sub ?)?totals?|sum|summe|gesamt|somme|totale|totaal|итого|всего|합계|총계|合計|合计"
MEAN = "mean|average|avg|mittelwert|moyenne|promedio|평균"
LABEL = re.compile(rf"(?P<mean>{MEAN})|{TOTAL}", re.IGNORECASE)
HINT = re.compile(rf"\b(?:{TOTAL}|all|overall)\b", re.IGNORECASE)
DEPTH = 3  # summary rows that may be stacked


def find_totals(
    data: pd.DataFrame, grid: Grid, rows: np.ndarray, reading: Reading
) -> tuple[list[int], list[Note]]:
    """The positions in `data` of the summary rows at its foot or head. `rows` places `data` in the grid."""
    head, tail = grid.peek(rows[:1]), grid.peek(rows[-DEPTH:])
    found = list(range(len(rows) - count_totals(data, tail), len(rows)))
    if not found and find_label(head[0]) and count_totals(data[::-1], head):
        found = [0]
    notes = [
        Note(
            f"Line {rows[at] + 1:,} was set aside as totals: {quote(grid.peek(rows[at : at + 1])[0])}.",
            {"keep": (*reading.keep, "totals")},
        )
        for at in found
    ]
    if not found and (label := find_label(tail[-1][:1])):
        text = f'Row {len(rows):,} is called "{label[0]}" but does not match the rows above, so it was kept.'
        notes.append(Note(text + " Exclude it if it is a summary."))
    return found, notes


def find_label(row: list[str]) -> re.Match[str] | None:
    return next(filter(None, (LABEL.fullmatch(cell.strip(" :*")) for cell in row)), None)


def count_totals(data: pd.DataFrame, tail: list[list[str]]) -> int:
    """How many of the last rows, whose text is `tail`, are summaries. A name alone never decides it."""
    numbers = [column.to_numpy() for _, column in data.items() if column.dtype.kind in "if"]
    for count in range(min(len(tail), len(data) - 2), 0, -1):
        if count > 1 and not all(map(find_label, tail[-count:])):
            continue
        end = len(data) - count
        if all(_is_summary(numbers, end, row, tail[row - len(data)]) for row in range(end, len(data))):
            return count
    return 0


def _is_summary(numbers: list[np.ndarray], end: int, row: int, cells: list[str]) -> bool:
    label = find_label(cells)
    exact, close = [], []
    for column in numbers:
        value = float(column[row])
        above = column[:end][np.isfinite(column[:end])]
        if np.isfinite(value) and value != 0 and np.count_nonzero(above) > 1:
            with np.errstate(over="ignore", invalid="ignore"):
                expected = float(above.mean() if label and label["mean"] else above.sum(dtype=float))
            exact.append(abs(value - expected) <= 1e-6 * abs(value))
            close.append(abs(value - expected) <= 0.01 * abs(value))  # printed tables are rounded
    if label:
        return any(close)  # the other columns may hold rates or means
    if any(map(HINT.search, cells)):
        return end >= 3 and sum(exact) > len(exact) / 2
    # Without a label the arithmetic must be beyond chance.
    return end >= (3 if "" in cells else 5) and len(exact) >= (1 if cells[0] == "" else 2) and all(exact)
