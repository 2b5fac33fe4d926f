"""Every row of the data with its standing and diagnostics, as CSV or xlsx."""

import codecs
import datetime
import io
import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.diagnostics.annotated import diagnostics
from fitlens.errors import InputError
from fitlens.export.cells import fresh, holds, is_text, numbers, plain, plain_columns, write_csv
from fitlens.inference.coefficients import ERRORS, coefficients
from fitlens.jobs import while_wanted
from fitlens.model.fit import Fit
from fitlens.model.structure import method
from fitlens.words import find, shorten

FORMULA = r"^( *[=+\-@]|[\t\r\n])"  # how a cell starts that a spreadsheet might calculate
MOST_CELLS = 3_000_000  # xlsx is written a cell at a time
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_TEXT = 1_048_575, 16_384, 32_767
FIRST_DAY = datetime.date(1900, 3, 1)  # spreadsheets disagree about earlier dates, or have none


def as_csv(fit: Fit, reasons: Mapping[Any, str]) -> bytes:
    return _csv(_columns(fit, reasons))


def joined_csv(rows: pd.DataFrame, added: pd.DataFrame) -> bytes:
    """The user's rows with more columns beside them."""
    columns = plain_columns(rows)
    for name, values in plain_columns(added).items():
        columns[fresh(name, columns)] = values
    return _csv(columns)


def _csv(columns: Mapping[str, pa.Array]) -> bytes:
    """UTF-8 with the mark that Excel looks for. Text that looks like a formula gets a ' in front."""
    columns = {name: _inert(values) for name, values in columns.items()}
    return write_csv(columns, _inert(pa.array(list(columns))).to_pylist(), codecs.BOM_UTF8)


def as_xlsx(fit: Fit, reasons: Mapping[Any, str], *, errors: str = "classical", level: float = 0.95) -> bytes:
    """A workbook with the sheets Data and Coefficients, which names its kind of errors and its level."""
    import xlsxwriter

    _check_size(len(fit.data), fit.data.shape[1] + diagnostics(fit).shape[1] + len(fit.columns) + 2)
    errors = find(errors.replace("-", "_"), ERRORS, "kind of standard error")
    table = coefficients(fit, level, errors).reindex([column.name for column in fit.design.columns])
    table = table.assign(level=level, errors=ERRORS[errors], method=method(fit.design))
    sheets = {
        "Data": _columns(fit, reasons),
        "Coefficients": plain_columns(table.reset_index(names="coefficient")),
    }
    for columns in sheets.values():
        _check_text(columns)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        for title, columns in sheets.items():
            _write_sheet(book, title, columns)
    return file.getvalue()


def _columns(fit: Fit, reasons: Mapping[Any, str]) -> dict[str, pa.Array]:
    own, measures = plain_columns(fit.data), diagnostics(fit)
    why = np.full(len(fit.data), None)
    excluded: list[Hashable] = fit.excluded
    why[fit.is_excluded] = [reasons.get(row) or None for row in excluded]
    added = {
        "status": plain(measures.pop("status")),
        "reason": pa.array(why, pa.large_string()),
        **{str(name): plain(values) for name, values in measures.items()},
        **{
            f"dfbetas_{column.name}": numbers(values)
            for column, values in zip(fit.columns, fit.measures.dfbetas(), strict=True)
        },
    }
    columns = {fresh("row", own): plain(pd.Series(fit.data.index.to_flat_index())), **own}
    for name, values in added.items():
        columns[fresh(name, columns)] = values
    return columns


def _inert(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type) and holds(values, -math.inf):  # Excel would calculate -inf
        return pc.replace_substring(values.cast(pa.large_string()), "-inf", "'-inf")
    return pc.replace_substring_regex(values, FORMULA, r"'\1") if is_text(values) else values


def _check_size(rows: int, columns: int) -> None:
    if rows > EXCEL_ROWS or columns > EXCEL_COLUMNS:
        raise InputError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this table has "
            f"{rows:,} and {columns:,}. Export it as CSV."
        )
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"With its diagnostics the table has {rows * columns:,} cells, and more than {MOST_CELLS:,} are too "
            "slow to write as xlsx. Export it as CSV, which Excel opens too."
        )


def _check_text(columns: Mapping[str, pa.Array]) -> None:
    for name, values in columns.items():
        longest = is_text(values) and pc.max(pc.utf8_length(values)).as_py()
        if max(longest or 0, len(name)) > EXCEL_TEXT:
            raise InputError(
                f"{shorten(name, 60)} holds text longer than the {EXCEL_TEXT:,} characters of an Excel cell. "
                "Export the table as CSV."
            )


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(self)


def _write_sheet(book: Any, title: str, columns: Mapping[str, pa.Array]) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm:ss"))
    sheet.freeze_panes(1, 1)

    def text(i: int, j: int, value: str, *style: Any) -> None:
        if value.startswith("<r>") and value.endswith("</r>"):  # write_string would take it for XML
            sheet.write_rich_string(i, j, value[0], value[1], value[2:], *style)
        else:
            sheet.write_string(i, j, value, *style)

    for j, (name, values) in enumerate(columns.items()):
        wide = is_text(values) or pa.types.is_temporal(values.type)
        sheet.set_column(j, j, min(max(len(name) + 2, 19 if wide else 11), 40))
        text(0, j, name, bold)
    rows = zip(*(values.to_pylist() for values in columns.values()), strict=True)
    for i, row in enumerate(while_wanted(rows), 1):
        for j, value in enumerate(row):
            if isinstance(value, float) and math.isfinite(value):
                sheet.write_number(i, j, _Exact(value))
            elif isinstance(value, int) and abs(value) < 1e15:  # Excel would round a longer identifier
                sheet.write_number(i, j, value)
            elif isinstance(value, datetime.date) and value.toordinal() >= FIRST_DAY.toordinal():
                sheet.write_datetime(i, j, value, moment if isinstance(value, datetime.datetime) else day)
            elif value is not None:
                text(i, j, str(value))
