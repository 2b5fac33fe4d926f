"""A table, with how it was read and what was noticed on the way."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd


@dataclass(frozen=True)
class Reading:
    """How to read a file. None means "work it out"."""

    sheet: str | None = None
    header_row: int | None = None  # line of the file or row of the sheet, from 1; 0 if there is no header
    encoding: str | None = None
    separator: str | None = None  # " " stands for runs of spaces
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    missing: tuple[str, ...] = ()  # codes for a missing value, besides the usual ones
    keep: tuple[Literal["units", "totals", "footnotes"], ...] = ()  # rows to read as data after all


@dataclass(frozen=True)
class Note:
    """Something that was set aside or assumed. `undo` holds the Reading fields that would reverse it."""

    text: str
    undo: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    data: pd.DataFrame  # the index numbers the data rows from 1
    reading: Reading = field(default_factory=Reading)  # what was used; None where a field does not apply
    sheets: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
