"""The fitted response along one or two predictors, with the others held at typical values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fitlens.data.columns import as_levels, kind
from fitlens.inference.prediction import expected, inputs
from fitlens.model.fit import Fit
from fitlens.model.variables import Factor


def is_factor(fit: Fit, column: str) -> bool:
    """Whether the model treats a predictor's column as levels."""
    factors = (node for node, variable in fit.design.variables.items() if isinstance(variable, Factor))
    return kind(fit.data[column]) == "category" or any(column in node.columns for node in factors)


def factor_inputs(fit: Fit) -> list[str]:
    return [name for name in inputs(fit) if is_factor(fit, name)]


def typical(fit: Fit, column: str) -> Any:
    """Among the rows in the fit, a factor's commonest level, or else the mean."""
    values = fit.data[column][fit.used]
    if not is_factor(fit, column):
        return values.mean()
    codes = as_levels(values)[0]
    return values.iloc[int(np.argmax(codes == np.bincount(codes).argmax()))]


def holding(fit: Fit, varying: Mapping[str, Any]) -> pd.DataFrame:
    """Rows with these values, and a typical value of every other predictor."""
    return pd.DataFrame(
        {**varying, **{name: typical(fit, name) for name in inputs(fit) if name not in varying}}
    )


def adjusted_response(fit: Fit, varying: list[str]) -> np.ndarray:
    """Each row's response as it would be with the other predictors typical: its residual plus that fit."""
    if set(inputs(fit)) <= set(varying):
        return np.where(fit.design.usable, fit.design.values(-1), np.nan)
    return expected(fit, holding(fit, {name: fit.data[name] for name in varying})) + fit.measures.residual
