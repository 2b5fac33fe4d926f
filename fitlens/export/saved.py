"""An analysis and its tables in one file: a zip of JSON and Parquet. docs/exports.md gives the format."""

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
    data = workspace.table(analysis.source).data
    # A key would let its holder read the upload on this server. Without the defaults, a file that uses
    # no later feature still opens in an earlier fitlens.
    settings = analysis.model_dump(mode="json", exclude_defaults=True, exclude={"source": {"key"}})
    members: dict[Source, str] = {}
    for model, fields in zip([analysis, *analysis.scenarios.values()], _models(settings), strict=True):
        if source := model.covariance:
            member = members.setdefault(source, f"covariance{len(members) + 1}.parquet")
            fields["covariance"] = {"name": source.name, "member": member}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        manifest = {"format": "fitlens", "version": VERSION, "analysis": settings}
        manifest["columns"] = _write_table(archive, DATA, data)
        if members:
            manifest["covariances"] = {
                member: _write_table(archive, member, workspace.covariance(source, len(data)))
                for source, member in members.items()
            }
        archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def load(stream: IO[bytes], owner: str) -> Analysis:
    """Put a saved file's tables in `owner`'s store, and return its analysis, which points there."""
    with tempfile.TemporaryFile(dir=store.root()) as file:  # a request's body cannot seek
        while chunk := stream.read(store.MB):
            file.write(chunk)
            store.check_size(NAME, file.tell())
        try:
            analysis, data, matrices = _unpack(file)
        except InputError:
            raise
        except Exception as error:  # damage makes parsers raise anything
            raise InputError(
                f"This is not a saved fitlens analysis, or it is damaged. Choose a {SUFFIX} file, or save it again."
            ) from error
    workspace.mask(analysis.excluded_rows, len(data))

    def stored(source: Source, frame: pd.DataFrame) -> Source:
        key = store.put_table(Table(frame, notes=(READY,)), source.name, owner)
        return Source(key=key, name=source.name)

    sources = {source: stored(source, matrix) for source, matrix in matrices.items()}
    return analysis.but(
        source=stored(analysis.source, data),
        covariance=analysis.covariance and sources[analysis.covariance],
        scenarios={
            name: model.model_copy(update={"covariance": model.covariance and sources[model.covariance]})
            for name, model in analysis.scenarios.items()
        },
    )


def _models(settings: dict[str, Any]) -> list[dict[str, Any]]:
    return [settings, *settings.get("scenarios", {}).values()]


def _write_table(archive: zipfile.ZipFile, member: str, data: pd.DataFrame) -> list[dict[str, Any]]:
    """Returns the description of its columns."""
    from pyarrow import parquet

    columns = [_describe(values).model_dump(exclude_none=True) for _, values in data.items()]
    plain = data.astype({column["name"]: "str" for column in columns if "levels" in column})
    arrow, content = pa.Table.from_pandas(plain, preserve_index=False), io.BytesIO()
    parquet.write_table(arrow.replace_schema_metadata(), content, compression="zstd")
    archive.writestr(member, content.getbuffer())
    return columns


def _describe(values: pd.Series) -> Column:
    levels = values.cat.categories.tolist() if isinstance(values.dtype, pd.CategoricalDtype) else None
    return Column(
        name=str(values.name), levels=levels, unit=values.dt.unit if values.dtype.kind == "M" else None
    )


def _unpack(file: IO[bytes]) -> tuple[Analysis, pd.DataFrame, dict[Source, pd.DataFrame]]:
    with zipfile.ZipFile(file) as archive:
        manifest = json.loads(_member(archive, MANIFEST))
        if manifest["format"] != "fitlens" or manifest["version"] < 1:
            raise ValueError("another format")
        if manifest["version"] > VERSION:
            raise InputError(NEWER)
        analysis = _analysis(manifest["analysis"])
        data, matrices, size = _read_table(archive, DATA, manifest["columns"]), {}, 0
        for model in [analysis, *analysis.scenarios.values()]:
            if (source := model.covariance) and source not in matrices:
                matrices[source] = _read_table(archive, source.key, manifest["covariances"][source.key])
                _check_unpacked(size := size + int(matrices[source].memory_usage(deep=True).sum()))
    return analysis, data, matrices


def _read_table(archive: zipfile.ZipFile, member: str, described: object) -> pd.DataFrame:
    columns = TypeAdapter(list[Column]).validate_python(described)
    table = _read_parquet(_member(archive, member))
    data = {c.name: _restore(c, values) for c, values in zip(columns, table.columns, strict=True)}
    if list(data) != table.column_names or not len(table):
        raise ValueError("the table is not the one described")
    return pd.DataFrame(data, copy=False).set_axis(pd.RangeIndex(1, len(table) + 1))


def _analysis(settings: dict[str, Any]) -> Analysis:
    """Until it is stored, a covariance matrix has its member of the zip for a key."""
    for fields in _models(settings):
        if matrix := fields.get("covariance"):
            matrix["key"] = matrix.pop("member")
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
