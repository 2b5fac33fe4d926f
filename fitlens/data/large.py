"""A shortcut for large, clean text files: learn the types from both ends, then convert while parsing."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fitlens.data.convert import MISSING, convert
from fitlens.data.table import SPACES, Table
from fitlens.data.totals import count_totals, named_totals

LARGE = 2_000_000  # bytes
END = 1 << 15


def both_ends(path: Path) -> bytes:
    """The first and last lines of a file, as a small file of the same kind."""
    with path.open("rb") as file:
        start = file.read(END) + file.readline(END)
        file.seek(-END, os.SEEK_END)
        return start + file.read().partition(b"\n")[2]


def read_like(path: Path, ends: Table) -> Table | None:
    """The whole file, read as its ends were; None at any sign that it needs the careful reader."""
    used = ends.reading
    is_plain = used.encoding in ("ascii", "utf-8") and used.separator not in SPACES
    if ends.notes or used.header_row != 1 or used.missing or not is_plain:
        return None
    numeric = {"i": pa.int64(), "f": pa.float64()}
    types = {str(name): numeric.get(dtype.kind, pa.string()) for name, dtype in ends.data.dtypes.items()}
    try:
        with pa.memory_map(str(path)) as file:
            table = csv.read_csv(
                file,
                csv.ReadOptions(column_names=list(types), skip_rows=1),
                csv.ParseOptions(delimiter=used.separator),
                csv.ConvertOptions(
                    column_types=types, null_values=list(MISSING), decimal_point=used.decimal or "."
                ),
            )
    except pa.ArrowInvalid:
        return None
    texts = {name: table[name] for name, kind in types.items() if kind == pa.string()}
    first, last = ([str(column[row].as_py() or "") for column in table.columns] for row in (0, -1))
    rows, table = pd.RangeIndex(1, len(table) + 1), table.drop_columns(list(texts))
    may_have_empty_rows = all(column.null_count for column in table.columns)
    if may_have_empty_rows or any(map(_spans_lines, texts.values())):
        return None
    data = table.to_pandas(split_blocks=True, self_destruct=True).set_axis(rows)
    converted, _, notes = convert(texts, used)
    data = pd.concat([data, converted], axis=1)[list(types)] if texts else data
    if len(named_totals(data)) or count_totals(data, [last]) or count_totals(data[::-1], [first]):
        return None
    return replace(ends, data=data, notes=tuple(notes))


def _spans_lines(cells: pa.ChunkedArray) -> bool:
    """A quotation mark that is never closed swallows the lines after it."""
    return any(b"\n" in chunk.buffers()[2].to_pybytes() for chunk in cells.chunks)
