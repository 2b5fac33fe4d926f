"""A model that statsmodels has fitted, as a table, a formula and weights."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from fitlens.errors import InputError
from fitlens.model.fit import fit
from fitlens.model.formula import write_formula
from fitlens.model.syntax import quote


def from_statsmodels(result: Any) -> tuple[pd.DataFrame, str, str | None]:
    """Its own table and formula if fitlens reads that as the same model; otherwise its design matrix."""
    model = getattr(result, "model", None)
    if type(model).__name__ not in ("OLS", "WLS") or model is None:
        raise InputError("Give a pandas DataFrame, or a fitted statsmodels OLS or WLS.")
    labels, frame = model.data.row_labels, getattr(model.data, "frame", None)
    if isinstance(frame, pd.DataFrame) and frame.index.is_unique:
        with suppress(InputError):
            data, weights = _with_weights(frame.loc[labels], model)
            same = fit(data, model.formula, weights)
            if same.n == result.nobs and np.allclose(
                same.rows.fitted, result.fittedvalues, 0, 1e-7 * np.ptp(model.endog)
            ):
                return data, model.formula, weights
    data = pd.DataFrame(model.exog, labels, [str(name) for name in model.exog_names])
    ones = data.columns[(data == 1).all()][:1]
    data, response = data.drop(columns=ones), _unused(str(model.endog_names), data)
    formula = write_formula(quote(response), map(quote, data.columns), intercept=bool(len(ones)))
    data, weights = _with_weights(data.assign(**{response: model.endog}), model)
    return data, formula, weights


def _with_weights(data: pd.DataFrame, model: Any) -> tuple[pd.DataFrame, str | None]:
    if type(model).__name__ == "OLS":
        return data, None
    name = _unused("weight", data)
    return data.assign(**{name: np.broadcast_to(model.weights, len(data))}), name


def _unused(name: str, data: pd.DataFrame) -> str:
    return _unused(name + "_", data) if name in data.columns else name
