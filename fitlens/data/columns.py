"""What kind of thing a column holds, and its values as numbers, levels or text."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from fitlens.errors import InputError
from fitlens.words import find

Kind = Literal["number", "date", "category"]
EPOCH = pd.Timestamp("1970-01-01")
OBJECTS: dict[str, Kind] = {
    "integer": "number", "floating": "number", "mixed-integer-float": "number", "decimal": "number",
    "date": "date", "datetime": "date",
}  # fmt: skip


def kind(values: pd.Series) -> Kind:
    if types.is_datetime64_any_dtype(values):
        return "date"
    if values.dtype == object:
        return OBJECTS.get(types.infer_dtype(values), "category")
    numeric = types.is_any_real_numeric_dtype(values) or types.is_timedelta64_dtype(values)
    return "number" if numeric else "category"


def has_numbers(data: pd.DataFrame) -> bool:
    return any(kind(values) == "number" for _, values in data.items())


def as_dates(values: pd.Series, like: pd.Series | None = None) -> pd.Series:
    """Without a zone. Zoned times become UTC, so that an hour is an hour when the clocks change; zoned days
    stay the days they are. With `like`, the values are taken to be in that column's zone and treated as it is."""
    values = _stamps(values)
    model = values if like is None else _stamps(like)
    if (zone := model.dt.tz) is None:
        return values.dt.tz_localize(None) if values.dt.tz else values
    local = (
        values.dt.tz_convert(zone) if values.dt.tz else values.dt.tz_localize(zone, "NaT", "shift_forward")
    )
    clock = model.dt.tz_localize(None).dropna()
    return local.dt.tz_localize(None) if (clock == clock.dt.normalize()).all() else local.dt.tz_convert(None)


def _stamps(values: pd.Series) -> pd.Series:
    if values.dtype != object and not isinstance(values.dtype, pd.ArrowDtype):
        return values
    cells = values.astype(object)
    return pd.to_datetime(cells, utc=len({getattr(cell, "tzinfo", None) for cell in cells.dropna()}) > 1)


def as_numbers(values: pd.Series) -> np.ndarray:
    """Floats, NaN where missing. Dates count days since 1970, as in R; durations count days."""
    if kind(values) == "date":
        values = as_dates(values) - EPOCH
    if types.is_timedelta64_dtype(values):
        values = values.dt.total_seconds() / 86400
    if values.dtype == np.float64:
        return values.to_numpy()
    return values.to_numpy(dtype=float, na_value=np.nan)


def as_levels(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's level number (-1 where missing) and the levels: sorted, or in a Categorical's own order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.codes.to_numpy(), [as_text(level) for level in values.cat.categories]
    values = as_dates(values) if kind(values) == "date" else values
    try:
        codes, found = pd.factorize(values, sort=kind(values) != "category")
    except TypeError:
        raise InputError(
            f"{values.name} holds lists or records. Give each part a column of its own."
        ) from None
    levels = (
        found if found.dtype == "str" else pd.Index([as_text(level) for level in found.tolist()], dtype="str")
    )
    if kind(values) != "category":
        return codes, levels.tolist()
    merged, distinct = (np.arange(len(found)), found) if levels is found else levels.factorize()
    texts = pa.array(distinct)
    keys = pa.table({"letters": folded(texts), "case": pc.utf8_swapcase(texts)})
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy()
    return np.append(np.argsort(order)[merged], -1)[codes], texts.take(order).to_pylist()


def as_texts(values: pd.Series) -> pa.Array:
    """A column of categories as text, null where missing."""
    if isinstance(values.dtype, pd.StringDtype):
        return pa.array(values, pa.large_string())
    codes, levels = as_levels(values)
    return pa.array(levels, pa.large_string()).take(pa.array(codes, mask=codes < 0))


def folded(texts: pa.Array) -> pa.Array:
    """Without letter case."""
    return pc.replace_substring(pc.utf8_lower(texts), "ß", "ss")


def as_text(value: Any, digits: int = 15) -> str:
    """One cell, as it would be typed."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value + 0.0:.{digits}g}" if not 10**digits <= abs(float(value)) < 1e15 else f"{value:.0f}"
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)


def label_column(data: pd.DataFrame) -> str | None:
    """The first text column that names the rows, if there is one."""
    head = data.head(2000)
    texts = (name for name in data.columns if kind(head[name]) == "category")
    return next((name for name in texts if head[name].nunique() > max(0.9 * len(head), 2)), None)


def retype(data: pd.DataFrame, kinds: Mapping[str, str], bases: Mapping[str, str]) -> pd.DataFrame:
    """Switch columns to "number" or "category", and put the chosen base level of each factor first."""
    data = data.copy(deep=False)
    for name in {**kinds, **bases}:
        values = data[find(name, data.columns, "column")]
        if kinds.get(name) == "number":
            data[values.name] = _numbers_from(values)
        elif kinds.get(name) == "category" or kind(values) == "category":
            codes, levels = as_levels(values)
            factor = pd.Categorical.from_codes(codes, pd.Index(levels))
            first = sorted(levels, key=lambda level: level != bases.get(name))
            data[values.name] = factor.reorder_categories(first)
    return data


def standardized(data: pd.DataFrame) -> pd.DataFrame:
    """Any data frame with the column types that a file is read as. An index that names the rows becomes a column."""
    if not data.columns.is_unique:
        raise InputError("Several columns share a name. Rename them.")
    columns: dict[str, Any] = {}
    name = str(data.index.name or "index")
    if not data.index.equals(pd.RangeIndex(1, len(data) + 1)) and name not in data.columns:
        columns[name] = pd.array([as_text(label) for label in data.index], "str")
    for name in data.columns:
        values = data[name]
        if values.dtype == bool or kind(values) == "date":
            columns[name] = (values if values.dtype == bool else as_dates(values)).array
        elif kind(values) == "number":
            columns[name] = as_numbers(values)
        else:
            codes, levels = as_levels(values)
            columns[name] = pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"))
    return pd.DataFrame(columns, pd.RangeIndex(1, len(data) + 1))


def spelled_numbers(values: pd.Series) -> pd.Series:
    """The number that each level spells, TRUE being 1; NaN for the others."""
    return pd.to_numeric(
        values.astype("str").str.upper().replace({"TRUE": "1", "FALSE": "0"}), errors="coerce"
    )


def _numbers_from(values: pd.Series) -> np.ndarray:
    if kind(values) != "category" or types.is_bool_dtype(values):
        return as_numbers(values)
    numbers = as_numbers(spelled_numbers(values))
    if np.isnan(numbers).all():
        raise InputError(f"No value of {values.name} is a number, so it stays a category.")
    return numbers


def row_names(data: pd.DataFrame, label: str | None, positions: np.ndarray) -> list[str]:
    """Each row's label, or its number where it has none."""
    numbers = [str(row) for row in data.index[positions]]
    if label not in data.columns:
        return numbers
    labels = data[label].array.take(positions)
    return [as_text(text) or fallback for text, fallback in zip(labels, numbers, strict=True)]
