"""The cells of a text file or a sheet, before any row or column has been given a meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.errors import InputError
from fitlens.limits import enforce

Cells: TypeAlias = pa.ChunkedArray

MAX_COLUMNS = 20_000  # a column costs time however short it is
MARGIN = 100  # rows at either end in which titles and footnotes are looked for


@dataclass(frozen=True)
class Grid:
    cells: pa.Table  # strings; row i is line i + 1
    widths: np.ndarray | None = None  # how many fields each line of a text file had

    def filled_rows(self) -> np.ndarray:
        """The positions of the rows that hold anything."""
        blank = np.arange(len(self.cells))
        for column in self.cells.columns:
            if not len(blank):
                break
            rest = column if len(blank) == len(column) else column.take(blank)
            blank = blank[flags(pc.equal(pc.utf8_trim_whitespace(rest), ""), null=True)]
        return np.delete(np.arange(len(self.cells)), blank)

    def take(self, rows: np.ndarray) -> list[Cells]:
        """The columns, cut down to some rows in ascending order."""
        span = self.cells.slice(rows[0], rows[-1] - rows[0] + 1)
        return (span if len(span) == len(rows) else span.take(rows - rows[0])).columns

    def peek(self, rows: np.ndarray) -> list[list[str]]:
        """A few rows as stripped text."""
        columns = ([(cell or "").strip() for cell in column.to_pylist()] for column in self.take(rows))
        return [list(row) for row in zip(*columns, strict=True)]


def flags(mask: Cells, null: bool = False) -> np.ndarray:
    return np.asarray(mask.fill_null(null), dtype=bool)


def matches(cells: Cells, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def check_size(name: str, rows: int, columns: int, margin: int = 0) -> None:
    """Refuse a table past the limits. `margin` rows may yet turn out not to be data."""
    enforce("rows", rows - margin, f"{name} has {rows:,} rows or more", "Use a part of the file.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns or more; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need, with one row for each observation."
        )
    problem = f"{name} has {rows * columns:,} cells ({rows:,} rows by {columns:,} columns)"
    enforce("cells", (rows - margin) * columns, problem, "Keep only the rows and columns that you need.")


def unique_names(headers: Sequence[str]) -> list[str]:
    """Fill in empty names and number repeated ones, without taking a name that another column has."""
    headers = [" ".join(header.split()) for header in headers]
    taken, names = set(headers), dict[str, None]()
    copies: dict[str, int] = {}
    for position, header in enumerate(headers, 1):
        name = stem = header or f"column_{position}"
        while name in names or (name != header and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return list(names)


def quote(cells: Iterable[str]) -> str:
    """Cells as a short quotation, for a message."""
    text = " ".join(" ".join(filter(None, cells)).split())
    return '"' + (text if len(text) <= 60 else text[:57] + "...") + '"'
