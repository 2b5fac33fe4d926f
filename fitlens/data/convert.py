"""Columns of text to columns of numbers, dates, truth values or text."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.data.dates import Order, are_seasons, date_doubts, is_date, parse_dates
from fitlens.data.grid import Cells, flags, matches, quote
from fitlens.data.numerals import EITHER_WAY, Mark, decimal_mark, is_number, parse_numbers, plain_numbers
from fitlens.data.table import Note, Reading
from fitlens.errors import Ambiguous
from fitlens.jobs import side_by_side

SHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"]
SHEET_ERRORS += ["#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#N/D", "#¡DIV/0!", "#¡VALOR!", "#¡REF!"]
MISSING = {
    "",
    ".",
    "NA",
    "N/A",
    "N/a",
    "n/a",
    "N.A.",
    "n.a.",
    "NaN",
    "nan",
    "NaT",
    "<NA>",
    "NULL",
    "null",
    r"\N",
}
MISSING |= set(SHEET_ERRORS)
# Among numbers and dates these too mean "no value", in any letter case. Among words they may be levels.
NO_VALUE = {code.lower() for code in MISSING} | {"none", "missing", "-", "--", "–", "—", "..", "...", "?"}
SAMPLE = 100


@dataclass
class Column:
    """A column on its way to a type. `values` is None while it waits for the other columns' evidence."""

    name: str
    cells: Cells
    values: Any = None
    mark: Mark | None = None  # the decimal mark that its own cells prove
    order: Order | None = None  # the same for day and month
    dates: dict[Order, np.ndarray] | None = None
    notes: list[Note] = field(default_factory=list)


def convert(cells: dict[str, Cells], reading: Reading) -> tuple[pd.DataFrame, Reading, list[Note]]:
    """Type every column. One that cannot show its decimal mark or date order takes that of the others."""
    columns = list(side_by_side(lambda name: _examine(name, cells[name], reading), cells))
    decimal = reading.decimal or _agreed([column.mark for column in columns])
    order = reading.date_order or _agreed([column.order for column in columns])
    for column in columns:
        if column.dates:
            _settle_dates(column, column.dates, order, reading)
        elif column.values is None:
            _settle_numbers(column, decimal, reading)
    data = pd.DataFrame({column.name: _finish(column) for column in columns}, copy=False)
    data.index = pd.RangeIndex(1, len(data) + 1)
    notes = list({note.text: note for column in columns for note in column.notes}.values())
    return data, replace(reading, decimal=decimal, date_order=order), notes


def _agreed(evidence: list[Any]) -> Any:
    shown = set(evidence) - {None}
    return shown.pop() if len(shown) == 1 else None


def _sample(cells: Cells) -> list[str]:
    """Cells from all along a column."""
    if len(cells) <= SAMPLE:
        return cells.drop_null().to_pylist()
    cells = cells.drop_null()
    return [cells[row].as_py() for row in np.linspace(0, len(cells) - 1, min(SAMPLE, len(cells)), dtype=int)]


def _blank(cells: Cells, codes: set[str], any_case: bool = False) -> Cells:
    found = pc.is_in(pc.ascii_lower(cells) if any_case else cells, pa.array(list(codes)))
    return pc.if_else(found, pa.scalar(None, cells.type), cells) if pc.any(found).as_py() else cells


def _examine(name: str, raw: Cells, reading: Reading) -> Column:
    if name not in reading.text and not reading.missing:
        sample = _sample(raw)
        if (values := plain_numbers(raw, sample)) is not None:
            return Column(name, raw, values, "." if any("." in text for text in sample) else None)
    cells = _blank(pc.utf8_trim_whitespace(raw), {"", *reading.missing})
    if name in reading.text:
        return Column(name, cells, cells)
    present = _blank(cells, NO_VALUE, any_case=True)
    sample = _sample(present)
    if not sample:
        return _text(name, cells)
    if sum(map(is_number, sample)) > len(sample) / 2:
        if any("." in text or "," in text for text in sample) or not _is_identifier(present):
            return Column(name, cells, mark=decimal_mark(present, sample))
    elif sum(map(is_date, sample)) > len(sample) / 2 and not are_seasons(sample):
        dates = parse_dates(present)
        day_first, month_first = (int((~np.isnat(values)).sum()) for values in dates.values())
        order: Order | None = (
            None if day_first == month_first else "dmy" if day_first > month_first else "mdy"
        )
        if max(day_first, month_first) > (len(present) - present.null_count) / 2:
            return Column(name, cells, dates=dates, order=order)
    elif {text.lower() for text in sample} <= {"true", "false"}:
        truth = pc.utf8_upper(present)
        if set(truth.unique().to_pylist()) <= {"TRUE", "FALSE", None}:
            return Column(name, cells, truth if truth.null_count else flags(pc.equal(truth, "TRUE")))
    return _text(name, cells)


def _is_identifier(cells: Cells) -> bool:
    """Whole numbers padded with zeros, or too long to hold exactly. A rare 07 beside a 5 is only a slip."""
    odd = matches(cells, "0[0-9]+|[0-9]{20,}")
    if not odd.any() or matches(cells, ".*[.,].*").any():
        return False
    width = pc.min(pc.utf8_length(cells.filter(odd))).as_py()
    return bool(odd.mean() >= 0.25 or width >= 20 or width == pc.min(pc.utf8_length(cells)).as_py())


def _text(name: str, cells: Cells) -> Column:
    column = Column(name, cells, _blank(cells, MISSING))
    if column.values.null_count > cells.null_count and pc.any(pc.equal(cells, "NA")).as_py():
        levels = column.values.unique().drop_null()
        # Among such codes it is North America or Namibia.
        if matches(levels, "[A-Z]{2}").all() and set(levels.to_pylist()) - {"OK", "NO"}:
            column.values = _blank(cells, MISSING - {"NA"})
            column.notes.append(
                Note(f'"NA" in {name} was read as a code like the others.', {"missing": ("NA",)})
            )
    return column


def _settle_numbers(column: Column, decimal: Mark | None, reading: Reading) -> None:
    cells = _blank(column.cells, NO_VALUE, any_case=True)
    mark = column.mark or _assume_mark(column, decimal, reading)
    values, unit = parse_numbers(cells, mark)
    if reading.sheet is not None and np.isnan(values).sum() > cells.null_count:
        # A sheet's own numbers have a point, whatever was typed as text beside them.
        plain = matches(cells, "-?[0-9]+[.,][0-9]+(?:e[-+][0-9]+)?") & np.isnan(values)
        values[plain] = pc.replace_substring(cells.filter(plain), ",", ".").cast(pa.float64()).to_numpy()
    if not _accept(column, values, "number", reading):
        return
    if unit:
        text = f'{column.name} was read as numbers without their "{unit}", and not rescaled.'
        column.notes.append(Note(text, {"text": (*reading.text, column.name)}))
    if (
        cells.null_count > column.cells.null_count
        and matches(column.cells.filter(cells.is_null()), "(?i)none").any()
    ):
        column.notes.append(Note(f'"None" in {column.name} was read as missing. If it means zero, write 0.'))
    if reading.missing:  # -99 also stands for -99.0
        codes = pa.chunked_array([[code.replace(".", mark) for code in reading.missing]])
        values[np.isin(values, parse_numbers(codes, mark)[0])] = np.nan
    if (
        np.isfinite(values).all()
        and (values == values.round()).all()
        and not matches(cells, f".*[{mark}eE].*").any()
    ):
        if np.abs(values).max() < 2**53:
            column.values = values.astype(np.int64)
        elif (exact := plain_numbers(cells, [])) is not None:
            column.values = exact


def _assume_mark(column: Column, decimal: Mark | None, reading: Reading) -> Mark:
    """The decimal mark of a column that does not prove its own."""
    doubtful = np.flatnonzero(matches(column.cells, EITHER_WAY))
    if not len(doubtful):
        return decimal or "."
    example = column.cells[doubtful[0]].as_py()
    seen: Mark = "," if "," in example else "."
    other: Mark = "." if seen == "," else ","
    is_open = decimal is None and reading.separator not in (",", None)
    if is_open and (reading.separator == ";" or seen == "," or _suggests_thousands(column.cells)):
        small, large = example.replace(",", "."), example.replace(seen, "")
        raise Ambiguous(
            f'"{example}" in row {doubtful[0] + 1:,} of {column.name} could be {small} (decimals) or '
            f"{large} (thousands), and the rest of the file does not settle it. "
            f'Set the decimal mark to "{seen}" for decimals or "{other}" for thousands.',
            {f"{example} has decimals": {"decimal": seen}, f"{example} means {large}": {"decimal": other}},
        )
    mark = decimal or "."
    if mark == other and not reading.decimal:
        column.notes.append(
            Note(f'"{seen}" in numbers was read as a thousands separator.', {"decimal": seen})
        )
    return mark


def _suggests_thousands(cells: Cells) -> bool:
    """As 950 does beside 1.200: the decimal 1.2 would not be padded so."""
    return all(
        matches(cells, f"[^0-9.,]*{digits}[^0-9.,]*").any()
        for digits in ("[1-9][0-9]{2}", "[0-9]+[.][0-9]{2}0")
    )


def _settle_dates(
    column: Column, dates: dict[Order, np.ndarray], order: Order | None, reading: Reading
) -> None:
    day_first, month_first = ~np.isnat(dates["dmy"]), ~np.isnat(dates["mdy"])
    few, many = sorted((day_first & ~month_first, month_first & ~day_first), key=np.sum)
    if few.sum() > many.sum() / 100:
        clash = " and ".join(
            f'"{column.cells[row].as_py()}" in row {row + 1:,}' for row in (many.argmax(), few.argmax())
        )
        text = f"{column.name} was left as text: {clash} order day and month differently. Write them one way."
        column.values = _blank(column.cells, MISSING)
        column.notes.append(Note(text))
        return
    differ = np.flatnonzero(dates["dmy"].view(np.int64) != dates["mdy"].view(np.int64))
    if len(differ) and not column.order and not reading.date_order:
        example = column.cells[differ[0]].as_py()
        if order is None and not re.match(r"\d+\.", example):  # nobody writes month.day.year
            column.values = _blank(column.cells, MISSING)
            column.notes += [
                Note(
                    f'{column.name} was left as text: "{example}" does not show whether the day or the month '
                    f'comes first. If it is the {first}, set the date order to "{choice}".',
                    {"date_order": choice},
                )
                for first, choice in (("day", "dmy"), ("month", "mdy"))
            ]
            return
        first, other = ("month", "dmy") if order == "mdy" else ("day", "mdy")
        text = f'Dates in {column.name}, such as "{example}", were read with the {first} first.'
        column.notes.append(Note(text, {"date_order": other}))
    values = dates[reading.date_order or column.order or order or "dmy"]
    if _accept(column, values, "date", reading) and dates["dmy"] is not dates["mdy"]:  # ISO leaves no doubt
        column.notes += map(Note, date_doubts(column.name, column.cells, values))
        if matches(column.cells[:SAMPLE], "(?i).*q[1-4].*").any():
            text = f"The quarters in {column.name} were read as dates, each its first day."
            column.notes.append(Note(text, {"text": (*reading.text, column.name)}))


def _accept(column: Column, values: np.ndarray, kind: str, reading: Reading) -> bool:
    """Take the values if few cells failed to convert, else keep the text. Name those cells either way."""
    failed = np.flatnonzero(pd.isna(values))
    texts = _blank(column.cells.take(failed), NO_VALUE, any_case=True)
    strays, texts = failed[flags(texts.is_valid())], texts.drop_null()
    column.values = values
    if not len(strays):
        return True
    good = len(values) - len(failed)
    listed = ", ".join(
        f"{quote([text])} in row {row + 1:,}"
        for row, text in zip(strays[:5], texts[:5].to_pylist(), strict=True)
    )
    listed += f" and {len(strays) - 5:,} more" if len(strays) > 5 else ""
    # "3+" recurring among 0, 1 and 2 is a level, not a slip.
    is_level = max(Counter(texts[:1000].to_pylist()).values()) > 2 and len(column.cells.unique()) <= 10
    if is_level or len(strays) > max(1, min(3, good / 4), good / 10):
        column.values = _blank(column.cells, MISSING)
        text = f"{column.name} was read as text, since many cells are not {kind}s: {listed}."
        column.notes.append(Note(text + " If they stand for no value, add them to the missing-value codes."))
        return False
    text = f"Not a {kind}, so read as missing in {column.name}: {listed}."
    column.notes.append(Note(text, {"text": (*reading.text, column.name)}))
    return True


def _finish(column: Column) -> Any:
    if isinstance(column.values, np.ndarray):
        return column.values
    if column.values.null_count == len(column.values):
        return np.full(len(column.values), np.nan)
    return column.values.to_pandas().astype("str")
