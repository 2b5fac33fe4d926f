"""Columns as plain numbers, dates and text, and those as CSV."""

import io
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fitlens.data.columns import as_dates, as_numbers, as_texts, kind
from fitlens.jobs import side_by_side

PART = 200_000  # cells that one thread writes at a time


def fresh(name: str, taken: Iterable[str]) -> str:
    """`name`, numbered if it is taken in any letter case."""
    folded, chosen, number = {other.casefold() for other in taken}, name, 1
    while chosen.casefold() in folded:
        chosen = f"{name}_{(number := number + 1)}"
    return chosen


def plain(values: pd.Series) -> pa.Array:
    """The column as numbers, dates or text, null where missing. Durations count days, as in a model."""
    if kind(values) == "date":
        dates = as_dates(values)
        known, stamps = dates.dropna(), pa.array(dates.to_numpy(), from_pandas=True)
        if (known == known.dt.normalize()).all():
            return stamps.cast(pa.date32())
        return stamps.cast(pa.timestamp("s")) if (known == known.dt.floor("s")).all() else stamps
    if kind(values) == "number":
        return pa.array(values if values.dtype.kind in "iu" else as_numbers(values), from_pandas=True)
    return as_texts(values)


def plain_columns(data: pd.DataFrame) -> dict[str, pa.Array]:
    """Every column. One whose name is blank or repeated gets a name of its own."""
    columns: dict[str, pa.Array] = {}
    for name, values in data.items():
        renamed = not name or name in columns
        columns[fresh(str(name or "column"), [*data, *columns]) if renamed else str(name)] = plain(values)
    return columns


def is_text(values: pa.Array) -> bool:
    return bool(pa.types.is_large_string(values.type) or pa.types.is_string(values.type))


def holds(values: pa.Array, value: object) -> bool:
    return bool(pc.any(pc.equal(values, value)).as_py())


def numbers(values: np.ndarray) -> pa.Array:
    return pa.array(values, from_pandas=True)


def write_csv(columns: Mapping[str, pa.Array], headers: Iterable[str], start: bytes = b"") -> bytes:
    """UTF-8, with the shortest digits that give each number back exactly."""
    table, file = pa.table(list(columns.values()), list(headers)), io.BytesIO()
    step = PART // len(columns) + 1

    def part(row: int) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        csv.write_csv(table.slice(row, step), sink, csv.WriteOptions(include_header=not row))
        return sink.getvalue()

    file.write(start)
    file.writelines(side_by_side(part, range(0, len(table) or 1, step)))
    return file.getvalue()
