"""Where the table lies in a grid: its header, and the titles, units and footnotes around it."""

import re
from dataclasses import dataclass
from statistics import median_high

import numpy as np

from fitlens.data.convert import NO_VALUE
from fitlens.data.dates import is_date
from fitlens.data.grid import MARGIN, Grid, quote
from fitlens.data.numerals import SIGN, UNIT, is_number
from fitlens.data.table import Note, Reading
from fitlens.errors import InputError

Row = list[str]

UNITS = re.compile(
    rf"({SIGN})? ?(['’]?000s?|bn|[mk])|"
    r"(?i:(kilo|centi|milli)?(met(re|er)|gram|lit(re|er))s?|[mb]illions?|thousands?)|"
    rf"[(\[{{].*[)\]}}]|{SIGN}|{UNIT}|[shdtlLKNVWJ]|[kMG]?(Pa|Wh?|Hz|J)|[^\d\s]{{1,5}}/\S{{1,6}}|.*[a-zA-Z]-[123]"
    r"|(?i:units?|years?|yrs?|months?|weeks?|days?|hours?|hrs?|secs?|seconds|minutes|miles|mph|feet|inches|in"
    r"|percent|pct|count|points|dollars|euros?|pp[mb]|integer|numeric)|[-:+=]{3,}"
)
REMARK = re.compile(r"[*†‡#©]|```|[(\[]\w[)\]] |\(\d+ rows")
CAPTION = re.compile(
    r"(?i)((data )?sources?|(foot)?notes?|n\.?b\.?|fuente|notas?|quelle|fonte|출처|자료|주) ?:"
)


@dataclass(frozen=True)
class Layout:
    header_row: int  # from 1; 0 if there is none
    headers: Row
    rows: np.ndarray  # the positions of the data rows in the grid
    notes: list[Note]


class Pattern:
    """What a row of data looks like, judged from the first rows."""

    def __init__(self, rows: list[Row], missing: tuple[str, ...]) -> None:
        self.no_value = NO_VALUE | {code.lower() for code in missing}
        self.width = median_high(map(_filled, rows))
        body = [row for row in rows if _filled(row) > self.width / 2][1:][-25:]
        votes = (
            sum(map(self._kind, column)) + any(map(_is_value, column)) for column in zip(*body, strict=True)
        )
        self.measured = [position for position, vote in enumerate(votes) if vote > 0]  # numbers or dates

    def _kind(self, cell: str) -> int:
        return 0 if cell.lower() in self.no_value else 1 if _is_value(cell) else -1

    def values(self, row: Row) -> Row:
        return [row[position] for position in self.measured if self._kind(row[position]) > 0]

    def words(self, row: Row) -> Row:
        """The cells that hold words where numbers or dates belong."""
        return [row[position] for position in self.measured if self._kind(row[position]) < 0]

    def is_data(self, row: Row) -> bool:
        is_wide = _filled(row) >= min(3, self.width)
        return is_wide and not _is_detail(row) and len(self.values(row)) >= max(1, len(self.words(row)))

    def is_units(self, row: Row) -> bool:
        words = self.words(row)
        known = sum(bool(UNITS.fullmatch(word)) for word in words)
        values = [value for value in self.values(row) if not re.fullmatch("1?[ ,.]?000", value)]
        return bool(words) and known >= len(words) / 2 and len(values) <= known / 4


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_detail(row: Row) -> bool:
    """A line of a report's heading, such as "Date:" and then a date."""
    return [cell.endswith(":") for cell in row[:2]] == [True, False]


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def find_layout(grid: Grid, reading: Reading, name: str) -> Layout:
    rows = grid.filled_rows()
    if not len(rows):
        raise InputError(f"{name} is empty. Choose a file with a header and rows of data.")
    head = grid.peek(rows[:MARGIN])
    pattern = Pattern(head, reading.missing)
    header_row, notes = reading.header_row, []
    if header_row is None:
        start, is_header = _find_start(head, np.diff(rows[:MARGIN], prepend=rows[0]) > 1, pattern)
        header_row = int(rows[start]) + 1 if is_header else 0
        if not is_header:  # start where header_row=0 will
            start = _skip_titles(head, pattern)
        notes += _start_notes(head, rows, start, is_header, pattern)
    elif header_row == 0:
        start = _skip_titles(head, pattern)
    elif header_row - 1 in rows:
        start = int(np.searchsorted(rows, header_row - 1))
    else:
        raise InputError(f"Row {header_row:,} of {name} is empty or past the end. Choose another header row.")
    headers = grid.peek(rows[start : start + 1])[0] if header_row else [""] * grid.cells.num_columns
    rows = rows[start + bool(header_row) :]
    if not len(rows):
        raise InputError(f"{name} has a header but no rows of data. Export it again with its data.")

    below = grid.peek(rows[:2]) if header_row and "units" not in reading.keep else []  # surveys have two
    for first in below:
        if len(rows) < 2 or not _is_second_header(first, pattern):
            break
        text = f"Line {rows[0] + 1:,} was set aside as a row of units: {quote(first)}."
        notes.append(Note(text, {"keep": (*reading.keep, "units")}))
        rows = rows[1:]
    if "footnotes" not in reading.keep and (count := _count_footnotes(grid, rows, pattern)):
        text = f"{_lines(rows[-count:])} set aside as footnotes: {quote(grid.peek(rows[-count:])[0])}."
        notes.append(Note(text, {"keep": (*reading.keep, "footnotes")}))
        rows = rows[:-count]
    return Layout(header_row, headers, rows, notes)


def _lines(rows: np.ndarray) -> str:
    return (
        f"Line {rows[0] + 1:,} was" if len(rows) == 1 else f"Lines {rows[0] + 1:,} to {rows[-1] + 1:,} were"
    )


def _skip_titles(head: list[Row], pattern: Pattern) -> int:
    """The first row that is more than a line of text."""
    least = min(2, pattern.width)
    return next(index for index, row in enumerate(head) if _filled(row) >= least or pattern.values(row))


def _find_start(head: list[Row], after_gap: np.ndarray, pattern: Pattern) -> tuple[int, bool]:
    """The table's first row, and whether it is a header: the fullest row of words above the data."""
    top = _skip_details(head, after_gap, pattern)
    first = next((index for index in range(top, len(head)) if pattern.is_data(head[index])), None)
    if first is None:
        return next(i for i, row in enumerate(head) if _filled(row) + (not row[0]) > pattern.width / 2), True

    def fullness(index: int) -> tuple[bool, int, bool, bool]:
        row = head[index]
        names = [cell for cell in row[1:] if cell]  # the first column often has no name
        return not _is_detail(row), len(names) + len(set(names)), not REMARK.match(row[0]), after_gap[index]

    above = [index for index in range(top, first) if _could_be_header(head[index], pattern)]
    above = [i for i in above if i - 1 not in above or after_gap[i] or not pattern.is_units(head[i])]
    if above:
        return max(above, key=fullness), True
    if _is_numbered_header(head[first:], pattern):
        return first, True
    first = min(first, max(top, _skip_titles(head, pattern)))
    return first, bool(pattern.words(head[first])) or _is_numbered_header(head[first:], pattern)


def _could_be_header(row: Row, pattern: Pattern) -> bool:
    is_title = _filled(row) == 1 and bool(row[0]) and pattern.width > 1
    named = sum(bool(row[position]) and not _is_value(row[position]) for position in pattern.measured)
    return not is_title and named > 0 and _filled(row) + (not row[0]) >= pattern.width / 2


def _skip_details(head: list[Row], after_gap: np.ndarray, pattern: Pattern) -> int:
    """Pass "key, value" lines and the gap below them, which in a narrow table can look like data."""
    for index in np.flatnonzero(after_gap[:20]):
        block, row = head[:index], head[index]
        has_header = not pattern.values(block[0]) and not block[0][0].endswith(":")
        is_table = has_header and len(block) > 1 and all(map(pattern.is_data, block[1:]))
        is_header = len(pattern.words(row)) == len(pattern.measured) > 0 and not pattern.is_units(row)
        is_header = is_header or (pattern.is_data(row) and _is_numbered_header(head[index:], pattern))
        if is_header and not is_table and all(_filled(line) <= 2 for line in block):
            return int(index)
    return 0


def _is_numbered_header(rows: list[Row], pattern: Pattern) -> bool:
    """Whether a first row of numbers names the columns, as years or 0, 1, 2 do."""
    names = pattern.values(rows[0])
    below = [cell for row in rows[1:6] for cell in pattern.values(row)]
    if all(map(is_date, names)):
        return not any(map(is_date, below))
    if not all(name.isdecimal() and len(name) < 5 for name in names):
        return False
    numbers = list(map(int, names))
    if all(1800 <= number <= 2100 for number in numbers):
        is_run = len(numbers) > 2 and set(np.diff(numbers)) == {1}
        years = sum(bool(re.fullmatch(r"(18|19|20)\d\d", cell)) for cell in below)
        return years <= (len(below) / 2 if is_run else 0)
    counts_up = numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    over_fractions = all(any(re.search("[.,]", row[at]) for row in rows[1:]) for at in pattern.measured)
    return counts_up and (len(numbers) > 3 or over_fractions or not rows[0][0])


def _start_notes(
    head: list[Row], rows: np.ndarray, start: int, is_header: bool, pattern: Pattern
) -> list[Note]:
    notes, line = [], int(rows[start]) + 1
    if start:
        text = f"{_lines(rows[:start])} set aside as a title: {quote(head[0])}."
        notes.append(Note(text, {"header_row": int(rows[0]) + 1, "keep": ("units",)}))
    if not is_header:
        text = f"Line {line:,} looks like data rather than a header, so the columns were numbered."
        notes.append(Note(text, {"header_row": line}))
    elif pattern.values(head[start]) and not pattern.words(head[start]):
        text = f"Line {line:,} was read as the header, though it holds numbers: {quote(head[start])}."
        notes.append(Note(text, {"header_row": 0}))
    return notes


def _is_second_header(row: Row, pattern: Pattern) -> bool:
    """Units, or other words over every measured column. One odd cell is a stray in a real row instead."""
    words = [word for word in pattern.words(row) if word[0].isalpha()]
    return pattern.is_units(row) or (len(set(words)) > 1 and not pattern.values(row))


def _count_footnotes(grid: Grid, rows: np.ndarray, pattern: Pattern) -> int:
    """How many last rows are remarks. Having no values is not enough: a real row may hold only its name."""

    def is_bare(row: Row) -> bool:
        is_sparse = _filled(row) <= max(2, pattern.width / 2) or bool(REMARK.match(row[0]))
        return (is_sparse and not pattern.values(row)) or bool(CAPTION.match(row[0]))

    if len(rows) < 2 or not is_bare(grid.peek(rows[-1:])[0]):
        return 0
    rows = rows[-MARGIN:]
    tail = grid.peek(rows)
    end = max((index for index, row in enumerate(tail) if not is_bare(row)), default=0) + 1
    if not pattern.measured and pattern.width < 3:
        return 0  # nothing tells a remark from a row of text
    indented = [row for row in tail[end:] if not row[0]]
    if len(indented) > 1 and sum(len(pattern.words(row)) for row in indented) > 1:
        return len(tail) - end  # free text scattered below the table
    after_gap = np.diff(rows, prepend=rows[0]) > 1
    is_apart = after_gap & (not after_gap[:end].any())
    if grid.widths is not None:
        is_apart |= grid.widths[rows] < min(2, pattern.width)
    longest = max(len(cell) for row in tail[:end] for cell in row)
    marks_are_data = any(REMARK.match(row[0]) for row in tail[:end])
    for index, row in enumerate(tail[end:], end):
        text = " ".join(filter(None, row))
        is_odd = is_apart[index] or row[0] in pattern.words(row) or len(text) > max(30, 2 * longest)
        is_numbered = is_apart[index] and row[0].isdecimal() and bool(pattern.words(row))
        is_prose = (_filled(row) == 1 or is_numbered) and (text.count(" ") > 1 or ": " in text)
        if (is_odd and is_prose) or CAPTION.match(text) or (REMARK.match(text) and not marks_are_data):
            return len(tail) - index
    return 0
