"""The variables themselves, over the rows in a fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fitlens.data.columns import as_numbers, kind
from fitlens.model.fit import Fit

QUANTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def describe(fit: Fit, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """n, mean, sd and quartiles of each numeric column's finite values. R: summary() and sd()."""
    names = (
        [name for name in fit.data.columns if kind(fit.data[name]) == "number"]
        if columns is None
        else columns
    )
    rows = []
    for name in names:
        numbers = as_numbers(fit.data[name])
        values = pd.Series(numbers[fit.used & np.isfinite(numbers)])
        rows.append((len(values), values.mean(), values.std(), *values.quantile(list(QUANTILES.values()))))
    return pd.DataFrame(rows, list(names), ["n", "mean", "sd", *QUANTILES])


def correlations(fit: Fit, columns: Sequence[str]) -> pd.DataFrame:
    """Pearson's r of each pair, on the rows that have both. R: cor(use = "pairwise")."""
    return fit.frame({name: as_numbers(fit.data[name]) for name in columns}).corr()
