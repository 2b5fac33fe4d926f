"""A table, with how it was read and what was noticed on the way."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from fitlens.errors import InputError

SPACES = (" ", "  ")  # the separators of aligned text


@dataclass(frozen=True)
class Reading:
    """How to read a file. None means "work it out"."""

    sheet: str | None = None
    header_row: int | None = None  # line of the file or row of the sheet, from 1; 0 if there is no header
    encoding: str | None = None
    separator: str | None = None  # " " stands for runs of spaces, "  " for runs of two or more
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    missing: tuple[str, ...] = ()  # codes for a missing value, besides the usual ones
    keep: tuple[Literal["units", "totals", "footnotes"], ...] = ()  # rows to read as data after all
    text: tuple[str, ...] = ()  # columns to leave as they were typed

    def __post_init__(self) -> None:
        for option in ("missing", "keep", "text"):
            given = getattr(self, option)
            values = given if isinstance(given, list | tuple | set) else () if given is None else (given,)
            object.__setattr__(self, option, tuple(str(value).strip() for value in values))
        if self.sheet is not None:
            object.__setattr__(self, "sheet", str(self.sheet))  # a sheet called 2024
        if self.separator in ("tab", r"\t"):  # a shell makes the real one hard to type
            object.__setattr__(self, "separator", "\t")
        _choose("The decimal mark", self.decimal, ".", ",")
        _choose("The date order", self.date_order, "dmy", "mdy")
        for kind in self.keep:
            _choose("The rows to keep", kind, "units", "totals", "footnotes")
        if self.header_row is not None and not (type(self.header_row) is int and self.header_row >= 0):
            raise InputError(
                f"The header row cannot be {self.header_row!r}. Count from 1, or give 0 for none."
            )
        if self.separator not in (None, *SPACES) and not (
            isinstance(self.separator, str) and re.fullmatch(r"[\t!#-~]", self.separator)
        ):
            raise InputError(f"The separator cannot be {self.separator!r}. Give one character, such as ';'.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, TypeError, ValueError):
                raise InputError(
                    f"There is no encoding called {self.encoding!r}. Try utf-8, utf-16, cp1252 or cp949."
                ) from None


def _choose(option: str, value: object, *choices: str) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Choose {' or '.join(map(repr, choices))}.")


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
