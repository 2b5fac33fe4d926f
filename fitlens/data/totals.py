"""Rows that sum up the table, which would otherwise be its most influential points."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fitlens.data.grid import Grid, quote
from fitlens.data.table import Note, Reading
from fitlens.words import listing

TOTAL = (
    "(?:grand |sub ?)?totals?|suma?|(?:gesamt|zwischen)?summe|(?:ins)?gesamt(?:ergebnis)?|somme|totale|(?:eind)?totaal"
    "|razem|toplam|итого?|всего|총?합계|총계|소계|계|[合總総小]計|[合总小]计"
)
MEAN = "mean|average|avg|mittelwert|moyenne|promedio|평균"
STATISTICS: dict[str, Callable[[np.ndarray], Any]] = {
    TOTAL: np.sum,
    MEAN: np.mean,
    "median": np.median,
    r"min(?:imum|\.)?": np.min,
    r"max(?:imum|\.)?": np.max,
    "range": np.ptp,
    "n|count": len,
    r"s\.?d\.?|std?\.? ?(?:dev\.?)?|standard deviation": lambda values: values.std(ddof=1),
    r"s\.?e\.?m?|standard error": lambda values: values.std(ddof=1) / len(values) ** 0.5,
    "var(?:iance)?": lambda values: values.var(ddof=1),
}
LABEL = re.compile(f"{TOTAL}|{MEAN}", re.IGNORECASE)
HINT = re.compile(r"\b(?:all|overall)\b", re.IGNORECASE)
SUMMED = re.compile(rf"\b(?:{TOTAL})\b", re.IGNORECASE)
AVERAGED = re.compile(rf"(?<!above )(?<!below )(?<!than )\b(?:{MEAN})\b", re.IGNORECASE)
OPENING = re.compile(rf"(?:{TOTAL}|{MEAN})\b.{{,20}}", re.IGNORECASE)
DEPTH = len(STATISTICS)  # summary rows that may be stacked


def find_totals(
    data: pd.DataFrame, grid: Grid, rows: np.ndarray, reading: Reading
) -> tuple[list[int], list[Note]]:
    """The positions in `data` of the summary rows. `rows` places `data` in the grid."""
    named = named_totals(data)
    found = _find_subtotals(data, named)
    rest = np.delete(np.arange(len(rows)), found)
    body = data.iloc[rest] if found else data
    if count := count_totals(body, grid.peek(rows[rest[-DEPTH:]])):
        found = sorted([*found, *rest[-count:]])
    elif not found and count_totals(data[::-1], grid.peek(rows[:1])):
        found = [0]
    notes = []
    if found:
        lines = listing([f"{line + 1:,}" for line in rows[found]])
        text = f"Line {lines} was" if len(found) == 1 else f"Lines {lines} were"
        text += f" set aside as totals: {quote(grid.peek(rows[found[:1]])[0])}."
        notes.append(Note(text, {"keep": (*reading.keep, "totals")}))
    for at in np.setdiff1d([*named[-DEPTH:], *range(len(rows))[-DEPTH:]], found):
        cells = grid.peek(rows[at : at + 1])[0]
        is_last = at == len(rows) - 1 and OPENING.fullmatch(cells[0])
        if label := cells[0] if is_last else next(filter(_is_label, cells), None):
            row = at + 1 - np.searchsorted(found, at)
            text = f'Row {row:,} is called "{label}" but does not match the rows above, so it was kept.'
            return found, [*notes, Note(text + " Exclude any row that is a summary.")]
    return found, notes


def named_totals(data: pd.DataFrame) -> np.ndarray:
    """The positions of the rows with a cell such as "Mean", "Subtotal" or "East Total"."""
    named = np.zeros(len(data), bool)
    for _, column in data.items():
        if column.dtype == "str":
            named |= column.str.fullmatch(f"(?:(?:.* )?(?:{TOTAL})|{MEAN})[ :*]*", case=False).to_numpy(bool)
    return np.flatnonzero(named)


def _is_label(cell: str) -> bool:
    return bool(LABEL.fullmatch(cell.strip(" :*")))


def _statistic(row: list[str]) -> Callable[[np.ndarray], Any] | None:
    cells = [cell.strip(" :*").lower() for cell in row]
    return next((f for name, f in STATISTICS.items() if any(re.fullmatch(name, c) for c in cells)), None)


def _numbers(data: pd.DataFrame) -> Iterator[np.ndarray]:
    return (column.to_numpy(float) for _, column in data.items() if column.dtype.kind in "if")


def _find_subtotals(data: pd.DataFrame, named: np.ndarray) -> list[int]:
    """The named rows that end a group, if in some column every one of them is the sum of its group."""
    sizes = np.diff(named, prepend=-1) - 1
    ends, sizes = named[sizes > 0], sizes[sizes > 0]
    if len(ends) < 2 or sizes.max() < 2:
        return []
    for column in _numbers(data):
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.add.reduceat(np.nan_to_num(column), np.c_[ends - sizes, ends].ravel())[::2]
            if np.ptp(column[ends]) > 0 and np.allclose(sums, column[ends], rtol=0.01, atol=0):
                return list(ends)
    return []


def count_totals(data: pd.DataFrame, tail: list[list[str]]) -> int:
    """How many of the last rows, whose text is `tail`, are summaries. A name alone never decides it."""
    for count in range(min(len(tail), len(data) - 2), 0, -1):
        stack, end = tail[-count:], len(data) - count
        # Max and N are also names, so they count only beside a total or a mean.
        statistics = [_statistic(row) for row in stack]
        if all(statistics) and {np.sum, np.mean} & set(statistics):
            # Printed tables are rounded, and other columns may hold rates.
            if all(any(_errors(data, end, row, f) <= 0.01) for row, f in enumerate(statistics, end) if f):
                return count
        elif count == 1 and _is_total(data, stack[0]):
            return 1
        elif count == 1 and end >= 3 and any(map(AVERAGED.search, stack[0])):  # as in "Class average"
            errors = _errors(data, end, end, np.mean)
            return int(np.count_nonzero(errors <= 0.002) > max(len(errors) / 2, 1))
    return 0


def _errors(data: pd.DataFrame, end: int, row: int, statistic: Callable[[np.ndarray], Any]) -> np.ndarray:
    """How far a row's numbers are, relatively, from the statistic of the first `end` rows."""
    errors = []
    for column in _numbers(data):
        known = np.isfinite(above := column[:end])
        above = above if known.all() else above[known]
        if np.isfinite(column[row]) and np.count_nonzero(above != 0) > 1:
            with np.errstate(all="ignore"):
                expected = statistic(above)
                if column[row] != 0:
                    errors.append(abs(expected / column[row] - 1))
                elif statistic is np.min and expected == 0:
                    errors.append(0)
    return np.array(errors)


def _is_total(data: pd.DataFrame, cells: list[str]) -> bool:
    """Whether the last row is one, though it has no plain label. The arithmetic must then be beyond chance."""
    above = len(data) - 1
    errors = _errors(data, above, above, np.sum)
    exact, is_close = int((errors <= 1e-6).sum()), len(errors) > 0 and bool((errors <= 0.01).all())
    if above < 3 or not (exact or is_close):
        return False
    if any(map(SUMMED.search, cells)):
        return exact >= len(errors) / 4 or is_close  # the other columns may hold rates
    is_hinted, agrees = (
        any(map(HINT.search, cells)),
        exact > len(errors) / 2 or (is_close and len(errors) > 1),
    )
    if is_hinted or cells[0] == "":
        parts = 3 if agrees else 5
        stands_out = np.any(_errors(data, above, above, lambda values: _telling_sum(values, parts)) <= 0.01)
        if (agrees and is_hinted) or (stands_out and (agrees or exact >= len(errors) / 4)):
            return True
    return above >= (3 if "" in cells else 5) and exact >= 2 and exact > len(errors) / 2


def _telling_sum(values: np.ndarray, parts: int) -> float:
    """NaN unless it exceeds every value, and has this many parts: a small score may equal a sum by chance."""
    total = float(values.sum())
    return total if abs(total) > np.abs(values).max() and np.count_nonzero(values) >= parts else np.nan
