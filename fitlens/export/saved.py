"""An analysis and its table in one file: a zip of JSON and Parquet. docs/exports.md gives the format."""

import io
import json
import tempfile
import zipfile
from typing import IO, Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter, ValidationError

from fitlens import workspace
from fitlens.analysis import Analysis, Source, Value
from fitlens.data import store
from fitlens.data.grid import check_size
from fitlens.data.table import Note, Table
from fitlens.errors import InputError
from fitlens.limits import enforce

SUFFIX = ".fitlens"
VERSION = 1
MANIFEST, DATA = "analysis.json", "data.parquet"
NAME = "The saved analysis"
NEWER = f"{NAME} comes from a newer version of fitlens. Upgrade fitlens to open it."
READY = Note("This table came from a saved analysis. To read it in another way, upload the original file.")


class Column(Value):
    """What Parquet does not promise to give back."""

    name: str
    levels: list[str] | None = None
    unit: Literal["s", "ms", "us", "ns"] | None = None


def save(analysis: Analysis) -> bytes:
    """The analysis with its table as it was read, before any change of type or base level."""
    from pyarrow import parquet

    data = workspace.table(analysis.source).data
    # The key would let its holder read the upload on this server. Without the defaults, a file that uses
    # no later feature still opens in an earlier fitlens.
    settings = analysis.model_dump(mode="json", exclude_defaults=True, exclude={"source": {"key"}})
    columns = [_describe(values).model_dump(exclude_none=True) for _, values in data.items()]
    manifest = {"format": "fitlens", "version": VERSION, "analysis": settings, "columns": columns}
    table, file = io.BytesIO(), io.BytesIO()
    plain = data.astype({column["name"]: "str" for column in columns if "levels" in column})
    arrow = pa.Table.from_pandas(plain, preserve_index=False).replace_schema_metadata()
    parquet.write_table(arrow, table, compression="zstd")
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1), zipfile.ZIP_DEFLATED)
        archive.writestr(DATA, table.getbuffer())
    return file.getvalue()


def load(stream: IO[bytes], owner: str) -> Analysis:
    """Put a saved file's table in `owner`'s store, and return its analysis, which points there."""
    with tempfile.TemporaryFile(dir=store.root()) as file:  # a request's body cannot seek
        while chunk := stream.read(store.MB):
            file.write(chunk)
            store.check_size(NAME, file.tell())
        try:
            analysis, data = _unpack(file)
        except InputError:
            raise
        except Exception as error:  # damage makes parsers raise anything
            raise InputError(
                f"This is not a saved fitlens analysis, or it is damaged. Choose a {SUFFIX} file, or save it again."
            ) from error
    workspace.mask(analysis.excluded_rows, len(data))
    name = analysis.source.name
    return analysis.but(
        source=Source(key=store.put_table(Table(data, notes=(READY,)), name, owner), name=name)
    )


def _describe(values: pd.Series) -> Column:
    levels = values.cat.categories.tolist() if isinstance(values.dtype, pd.CategoricalDtype) else None
    return Column(
        name=str(values.name), levels=levels, unit=values.dt.unit if values.dtype.kind == "M" else None
    )


def _unpack(file: IO[bytes]) -> tuple[Analysis, pd.DataFrame]:
    with zipfile.ZipFile(file) as archive:
        manifest = json.loads(_member(archive, MANIFEST))
        if manifest["format"] != "fitlens" or manifest["version"] < 1:
            raise ValueError("another format")
        if manifest["version"] > VERSION:
            raise InputError(NEWER)
        analysis = _analysis(manifest["analysis"])
        columns = TypeAdapter(list[Column]).validate_python(manifest["columns"])
        table = _read_parquet(_member(archive, DATA))
    data = {c.name: _restore(c, values) for c, values in zip(columns, table.columns, strict=True)}
    if list(data) != table.column_names or not len(table):
        raise ValueError("the table is not the one described")
    return analysis, pd.DataFrame(data, copy=False).set_axis(pd.RangeIndex(1, len(table) + 1))


def _analysis(settings: dict[str, Any]) -> Analysis:
    try:
        return Analysis.model_validate({**settings, "source": {**settings["source"], "key": ""}})
    except ValidationError as error:
        if all(fault["type"] == "extra_forbidden" for fault in error.errors()):
            raise InputError(NEWER) from error
        raise


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    _check_unpacked(info.file_size)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile bounds the output of no other method")
    with archive.open(info) as member:
        return member.read(info.file_size)


def _read_parquet(content: bytes) -> pa.Table:
    from pyarrow import parquet

    meta = parquet.read_metadata(pa.BufferReader(content))
    check_size(NAME, meta.num_rows, meta.num_columns)
    _check_unpacked(sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups)))
    if any(pa.types.is_nested(field.type) for field in meta.schema.to_arrow_schema()):
        raise ValueError("a column holds lists or records")
    # A long text that is stored once may fill every row, so measure it before spelling it out.
    table = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=range(meta.num_columns)).read()
    texts = (
        part for values in table.columns if pa.types.is_dictionary(values.type) for part in values.chunks
    )
    _check_unpacked(sum(pc.sum(pc.binary_length(t.dictionary).take(t.indices)).as_py() or 0 for t in texts))
    return table


def _check_unpacked(size: int) -> None:
    enforce(
        "unpacked_mb", size / 1e6, f"{NAME} unpacks to {size / 1e6:,.0f} MB", "Save fewer rows or columns."
    )


def _restore(column: Column, values: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(values.type):
        values = values.cast(pa.large_string())
    if column.levels is not None:
        codes = pc.index_in(values, pa.array(column.levels, pa.large_string()))
        if codes.null_count > values.null_count:
            raise ValueError("a value is not among the levels")
        levels = pd.Index(column.levels, dtype="str")
        return pd.Series(pd.Categorical.from_codes(pc.fill_null(codes, -1).to_numpy(), levels))
    series: pd.Series = (values.cast(pa.timestamp(column.unit)) if column.unit else values).to_pandas()
    if series.dtype == object:
        raise ValueError("no file is read as this type")
    return series
