"""The variables themselves, over the rows in a fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fitlens.data.columns import as_levels, as_numbers, kind
from fitlens.errors import InputError
from fitlens.model.fit import Fit
from fitlens.words import find

QUANTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def describe(fit: Fit, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """n, mean, sd and quartiles of each numeric column's finite values. R: summary() and sd()."""
    names = _named(fit, columns)
    rows = []
    for name in names:
        numbers = as_numbers(fit.data[name])
        values = pd.Series(numbers[fit.used & np.isfinite(numbers)])
        rows.append((len(values), values.mean(), values.std(), *values.quantile(list(QUANTILES.values()))))
    return pd.DataFrame(rows, list(names), ["n", "mean", "sd", *QUANTILES])


def correlations(fit: Fit, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Pearson's r of each pair, on the rows that have both. R: cor(use = "pairwise")."""
    return fit.frame({name: as_numbers(fit.data[name]) for name in _named(fit, columns)}).corr()


def frequencies(fit: Fit, column: str) -> pd.Series:
    """The rows at each level, the commonest first. R: table()."""
    codes, levels = as_levels(fit.data[find(column, fit.data.columns, "column")][fit.used])
    sizes = pd.Series(np.bincount(codes + 1, minlength=len(levels) + 1)[1:], levels)
    return sizes[sizes > 0].sort_values(ascending=False, kind="stable")


def _named(fit: Fit, columns: Sequence[str] | None) -> list[str]:
    if columns is None:
        return [name for name in fit.data.columns if kind(fit.data[name]) == "number"]
    names = [
        find(name, fit.data.columns, "column")
        for name in ([columns] if isinstance(columns, str) else columns)
    ]
    for name in names:
        if kind(fit.data[name]) == "category" and not pd.api.types.is_bool_dtype(fit.data[name]):
            raise InputError(f"{name} holds categories, where numbers are needed.")
    return names
