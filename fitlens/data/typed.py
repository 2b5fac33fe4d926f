"""Formats whose columns already have types: Parquet, SPSS, Stata and SAS."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.data.columns import as_dates
from fitlens.data.grid import check_size, unique_names
from fitlens.data.table import Note, Reading, Table
from fitlens.errors import InputError
from fitlens.limits import enforce, limit


def read_parquet(path: Path, reading: Reading, name: str) -> Table:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        meta = file.metadata
        check_size(name, meta.num_rows, meta.num_columns)
        size = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups)) / 1e6
        enforce("unpacked_mb", size, f"{name} unpacks to {size:,.0f} MB", "Keep only the columns you need.")
        return _to_table(file.read(), {}, reading, name)


def read_statistical(path: Path, kind: str, reading: Reading, name: str) -> Table:
    """`kind` ends the name of a pyreadstat reader. That reader blanks user-defined missing values."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    options = {"encoding": reading.encoding} if reading.encoding else {}
    try:
        _, meta = read(str(path), metadataonly=True, **options)
        check_size(name, meta.number_rows or 0, meta.number_columns)
        if not meta.number_rows:  # not every header gives it
            options |= {"row_limit": min(limit("rows"), limit("cells") // max(meta.number_columns, 1)) + 1}
        data, meta = read(str(path), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{name} is damaged, or its text is in another encoding. Set the encoding, or export it again."
        ) from error
    check_size(name, *data.shape)
    columns = pa.Table.from_pandas(data, preserve_index=False)
    labels, catalog = meta.variable_value_labels, path.with_suffix(".sas7bcat")
    if kind == "sas7bdat" and catalog.is_file():
        try:
            formats = pyreadstat.read_sas7bcat(str(catalog), reading.encoding)[1].value_labels
        except (pyreadstat.ReadstatError, UnicodeError) as error:
            raise InputError(
                f"The labels in {catalog.name} cannot be read. Set the encoding, or move that file away."
            ) from error
        labels = {column: formats[used] for column, used in meta.variable_to_label.items() if used in formats}
    return _to_table(columns, labels, reading, name)


def _to_table(source: pa.Table, labels: dict[str, dict[Any, str]], reading: Reading, name: str) -> Table:
    if not len(source) or not source.num_columns:
        raise InputError(f"{name} has no rows of data. Export it again with its data.")
    headers = ["row" if header == "__index_level_0__" else header for header in source.column_names]
    columns, notes = {}, []
    for header, column, values in zip(headers, unique_names(headers), source.columns, strict=True):
        try:
            series = _without(_to_series(values), reading.missing)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            notes.append(Note(f"{column} holds lists, records or bytes, and was left out."))
            continue
        if header in labels:
            labelled = _label(series, labels[header])
            if labelled is None:
                notes.append(Note(f"Only some values of {column} have labels, so it was read as numbers."))
            series = series if labelled is None else _without(labelled, reading.missing)
        columns[column] = series.astype("str") if column in reading.text else series
    if not columns:
        raise InputError(f"{name} has no columns of numbers, dates or text. Flatten it, and export it again.")
    data = pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(source) + 1))
    used = Reading(encoding=reading.encoding, missing=reading.missing, text=reading.text)
    return Table(data, used, notes=tuple(notes))


def _to_series(values: pa.ChunkedArray) -> pd.Series:
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        levels = values.to_pandas()
        return levels.cat.rename_categories(str).cat.as_unordered()
    if types.is_timestamp(kind) or types.is_date(kind):
        return as_dates(values.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False).to_pandas())
    if types.is_duration(kind):
        return values.to_pandas().dt.total_seconds()
    if types.is_boolean(kind):
        return (pc.if_else(values, "TRUE", "FALSE") if values.null_count else values).to_pandas()
    if types.is_integer(kind):
        with suppress(pa.ArrowInvalid):  # the largest unsigned values fit only a float
            return values.cast(pa.int64()).to_pandas()
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind) or types.is_null(kind):
        return values.cast(pa.float64(), safe=False).to_pandas()
    text = pc.utf8_trim_whitespace(values.cast(pa.large_string())).to_pandas().astype("str")
    return text.mask(text == "")


def _without(series: pd.Series, codes: tuple[str, ...]) -> pd.Series:
    if not codes or series.dtype.kind in "bM":
        return series
    if series.dtype.kind in "if":
        return series.mask(series.isin(pd.to_numeric(pd.Series(codes), errors="coerce")))
    series = series.mask(series.isin(codes))
    return series.cat.remove_unused_categories() if series.dtype == "category" else series


def _label(codes: pd.Series, labels: dict[Any, str]) -> pd.Series | None:
    """Codes as a factor in code order; None for a measurement with a few labels, like a scale's ends."""
    used = sorted(codes.dropna().unique())
    if codes.dtype.kind in "if" and any(code not in labels for code in used):
        return None
    levels = unique_names([labels.get(code) or str(code) for code in used])
    return pd.Series(
        pd.Categorical(codes, categories=used).rename_categories(dict(zip(used, levels, strict=True)))
    )
