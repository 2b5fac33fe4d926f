"""Which rows of a column meet a condition, and their order."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fitlens.data.columns import EPOCH, as_levels, as_numbers, kind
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
MATCHES: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "notContains": lambda text, part: part not in text,
    "equals": operator.eq,
    "notEqual": operator.ne,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
}


def meets(values: pd.Series, test: str, value: Any = None, upper: Any = None) -> np.ndarray:
    """A mask. Tests have AG Grid's names; text is compared in any letter case, and dates by their day."""
    if test in ("blank", "notBlank"):
        return values.isna().to_numpy() == (test == "blank")
    if kind(values) == "category":
        (codes, levels), match = as_levels(values), MATCHES[find(test, MATCHES, "test of text")]
        return np.array([*(match(level.casefold(), str(value).casefold()) for level in levels), False])[codes]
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
