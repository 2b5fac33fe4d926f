"""Which rows of a column meet a condition, and their order."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.data.columns import EPOCH, as_levels, as_numbers, as_texts, folded, kind
from fitlens.errors import InputError
from fitlens.words import find

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "equals": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}
MATCHES: dict[str, Callable[[pa.Array, str], pa.Array]] = {
    "contains": pc.match_substring,
    "notContains": lambda texts, part: pc.invert(pc.match_substring(texts, part)),
    "equals": pc.equal,
    "notEqual": pc.not_equal,
    "startsWith": pc.starts_with,
    "endsWith": pc.ends_with,
}


def meets(values: pd.Series, test: str, value: Any = None, upper: Any = None) -> np.ndarray:
    """A mask. Tests have AG Grid's names; text is compared in any letter case, and dates by their day."""
    if test in ("blank", "notBlank"):
        return values.isna().to_numpy() == (test == "blank")
    if kind(values) == "category":
        match, wanted = MATCHES[find(test, MATCHES, "test of text")], folded(pa.array([str(value)]))
        return np.asarray(match(folded(as_texts(values)), wanted[0].as_py()).fill_null(False), bool)
    if test == "inRange":
        return meets(values, "greaterThanOrEqual", value) & meets(values, "lessThanOrEqual", upper)
    numbers, compare = as_numbers(values), COMPARISONS[find(test, COMPARISONS, "test of numbers")]
    try:
        if kind(values) == "date":
            return compare(np.floor(numbers), (pd.Timestamp(value) - EPOCH).days) & ~np.isnan(numbers)
        return compare(numbers, float(value)) & ~np.isnan(numbers)
    except (TypeError, ValueError):
        raise InputError(f"“{value}” is not a {kind(values)}.") from None


def ordered(values: pd.Series, rows: np.ndarray, descending: bool) -> np.ndarray:
    """These positions sorted by the column. Ties keep their order, and missing values come last."""
    if kind(values) == "category":
        codes = as_levels(values)[0][rows]
        keys = np.where(codes < 0, np.nan, codes)
    else:
        keys = as_numbers(values)[rows]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]
