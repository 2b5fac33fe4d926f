"""Spreadsheets: one sheet of an xlsx, xlsb, xls or ods file as a grid of cells."""

import re
import zipfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from fitlens.data.grid import MARGIN, Grid, check_size
from fitlens.errors import InputError
from fitlens.limits import enforce

BLOCK = 2_000  # rows held as Python objects at a time
LIKE_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"


def read_sheet(path: Path, wanted: str | None, name: str) -> tuple[Grid, str, tuple[str, ...]]:
    """The grid, the name of its sheet, and the names of all the sheets."""
    try:
        _check_unpacked_size(path, name)
        # Given a path, calamine goes by the suffix; given a file, by the content.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = tuple(book.sheet_names)
            if wanted is not None and wanted not in sheets:
                raise InputError(f"{name} has no sheet called {wanted!r}. Choose from: {', '.join(sheets)}.")
            sheet = (
                _first_table(book)
                if wanted is None
                else book.get_sheet_by_name(wanted, load_merged_cells=False)
            )
            return _to_grid(sheet, name), sheet.name, sheets
    except PasswordError:
        raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error).lower():
            raise InputError(
                f"A sheet of {name} spans too many cells. Delete anything far below or beside the table."
            ) from None
        raise InputError(
            f"{name} is damaged, spans too many cells, or is not a spreadsheet. "
            "Unpack it if it is an archive, or save the table again as xlsx or CSV."
        ) from error


def _check_unpacked_size(path: Path, name: str) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist()) / 1e6
        enforce("unpacked_mb", size, f"{name} unpacks to {size:,.0f} MB", "Save the sheet you need as CSV.")


def _first_table(book: CalamineWorkbook) -> CalamineSheet:
    """The first visible sheet with two rows and two columns; failing that, the longest sheet."""
    passed = []
    for entry in sorted(book.sheets_metadata, key=lambda entry: entry.visible != SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
        if min(sheet.height, sheet.width) > 1:
            return sheet
        passed.append(sheet)
    return max(passed, key=lambda sheet: sheet.height)


def _to_grid(sheet: CalamineSheet, name: str) -> Grid:
    if not sheet.height:
        raise InputError(f"Sheet {sheet.name!r} of {name} is empty. Choose a sheet that holds a table.")
    check_size(f"Sheet {sheet.name!r} of {name}", sheet.height, sheet.width, 2 * MARGIN)
    rows = sheet.iter_rows(empty_as_none=True)
    blocks = []
    while block := list(islice(rows, BLOCK)):
        blocks.append([_to_text(column) for column in zip(*block, strict=True)])
    columns = [pa.chunked_array(chunks) for chunks in zip(*blocks, strict=True)]
    return Grid(pa.table(columns, names=[str(position) for position in range(len(columns))]))


def _to_text(values: Sequence[Any]) -> pa.Array:
    """Cells spelled so that they read back exactly, which lets sheets and text files share every rule.

    The number 1.234 becomes 1.2340, which cannot be taken for thousands as the text "1.234" can.
    """
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, pa.string())
    # Arrow would spell larger whole numbers with an exponent.
    if kinds == {float} and max(map(abs, filter(None, values)), default=0) < 1e10:
        return pc.replace_substring_regex(pa.array(values).cast(pa.string()), LIKE_THOUSANDS, r"\00")
    return pa.array([None if value is None else _spell(value) for value in values], pa.string())


def _spell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return re.sub(LIKE_THOUSANDS, r"\g<0>0", repr(value).removesuffix(".0"))
