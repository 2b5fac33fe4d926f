"""Read a data file of any supported format: the one way in for the library, command line and dashboard."""

import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pandas import DataFrame

from fitlens.data.delimited import count_lines, read_text
from fitlens.data.grid import MARGIN, check_size
from fitlens.data.interpret import interpret
from fitlens.data.large import LARGE, both_ends, read_like
from fitlens.data.slips import mend
from fitlens.data.table import Note, Reading, Table
from fitlens.data.typed import read_parquet, read_statistical
from fitlens.errors import InputError, ReadWarning
from fitlens.limits import enforce

SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD*******LIB": "xport",
}
# Exports named .xls are often text, so that suffix is not here.
SUFFIXES = {".xlsx": "workbook", ".ods": "workbook", ".parquet": "parquet"}
SUFFIXES |= {f".{kind}": kind for kind in ("sav", "por", "dta", "sas7bdat")}


def read(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    missing: Sequence[str | float] = (),
    keep: Sequence[Literal["units", "totals", "footnotes"]] = (),
    text: Sequence[str] = (),
) -> DataFrame:
    """Read a file into a DataFrame whose index numbers the data rows from 1.

    Options left out are worked out from the file; `Reading` describes them. Whatever is set aside or
    assumed is told in a ReadWarning. A file that cannot be read raises InputError.
    """
    lists: dict[str, Any] = {"missing": missing, "keep": keep, "text": text}  # Reading makes tuples of them
    reading = Reading(sheet, header_row, encoding, separator, decimal, date_order, **lists)
    table = read_table(Path(path).expanduser(), reading)
    for note in table.notes:
        warnings.warn(note.text, ReadWarning, stacklevel=2)
    return table.data


def read_table(path: Path, reading: Reading = Reading(), name: str | None = None) -> Table:  # noqa: B008
    """Read a file, with how it was read. `name` is what the user calls it, if it is stored as another."""
    name = name or path.name
    try:
        table = _read(path, reading, name)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file called {name}. Check its name and folder.") from None
    except PermissionError:
        raise InputError(f"{name} may not be read. Close it elsewhere, or check its permissions.") from None
    except MemoryError:
        raise InputError(f"{name} does not fit in memory. Keep only the rows and columns you need.") from None
    except Exception as error:  # damage makes parsers raise anything, in words that may show the stored path
        raise InputError(
            f"{name} is damaged or in an unknown format. Save it again as CSV or xlsx."
        ) from error
    if unknown := [column for column in reading.text if column not in table.data]:
        raise InputError(f"{name} has no column {unknown[0]!r} to keep as text. Check the spelling.")
    return mend(table)


def _read(path: Path, reading: Reading, name: str) -> Table:
    kind = _find_format(path, name)
    if kind == "text":
        return _read_delimited(path, replace(reading, sheet=None), name)
    if kind == "parquet":
        return read_parquet(path, reading, name)
    if kind != "workbook":
        return read_statistical(path, kind, reading, name)
    from fitlens.data.workbook import read_sheet

    grid, sheet, sheets = read_sheet(path, reading.sheet, name)
    notes = []
    if reading.sheet is None and (others := [other for other in sheets if other != sheet]):
        notes.append(
            Note(f"Sheet {sheet} was read. The others are: {', '.join(others)}.", {"sheet": others[0]})
        )
    used = replace(reading, sheet=sheet, encoding=None, separator=None)
    return replace(interpret(grid, used, notes, name), sheets=sheets)


def _read_delimited(path: Path, reading: Reading, name: str) -> Table:
    lines = count_lines(path, name)
    ends = None
    if path.stat().st_size > LARGE:
        with suppress(InputError):  # the cut may fall inside quotes; real faults are told below
            ends = interpret(*read_text(both_ends(path), reading, name), name)
    if ends:
        check_size(name, lines, ends.data.shape[1], 2 * MARGIN)
        if table := read_like(path, ends):
            check_size(name, *table.data.shape)
            return table
    return interpret(*read_text(path.read_bytes(), reading, name), name)


def _find_format(path: Path, name: str) -> str:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"{name} is a folder or a device. Choose a data file.")
    if not size:
        raise InputError(f"{name} is empty. Choose a file with a header and rows of data.")
    enforce("upload_mb", size / 1e6, f"{name} takes {size / 1e6:,.0f} MB", "Use a part of the file.")
    with path.open("rb") as file:
        start = file.read(32)
    by_content = (kind for signature, kind in SIGNATURES.items() if start.startswith(signature))
    return next(by_content, SUFFIXES.get(Path(name).suffix.lower(), "text"))
