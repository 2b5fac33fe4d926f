"""How well the model predicts rows that it was not fitted to."""

from collections.abc import Generator

import numpy as np
import pandas as pd

from fitlens.errors import InputError
from fitlens.model.fit import Fit


def validate(fit: Fit, folds: int = 10, holdout: float = 0.25, seed: int = 0) -> pd.DataFrame:
    """The rmse, mae and number of rows of the training, holdout, k_fold and leave_one_out errors.

    Errors are on the model's scale, and weighted as the fit is. A row that the others cannot predict, such as the
    only one of its level, is not counted. Leave-one-out is in closed form, with centres and estimated weights held
    as they are; it is not given for correlated errors.
    """
    steps = validation_steps(fit, folds, holdout, seed)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def validation_steps(fit: Fit, folds: int, holdout: float, seed: int) -> Generator[float, None, pd.DataFrame]:
    """Yields the share done after each refit, and returns the table."""
    if not (isinstance(folds, int | np.integer) and 2 <= folds <= min(fit.n, 100)):
        raise InputError(f"The number of folds must be from 2 to {min(fit.n, 100)}.")
    if not 0 < holdout < 1 or seed < 0:
        raise InputError("The share held out must lie between 0 and 1, and the seed must not be negative.")
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(fit.used))
    weights = np.ones(len(fit.data)) if fit.design.weights is None else fit.design.weights
    errors = {
        "training": np.where(fit.used, fit.measures.residual, np.nan),
        **{name: np.full(len(fit.data), np.nan) for name in ("holdout", "k_fold")},
    }
    for k, part in enumerate([rows[: max(round(holdout * fit.n), 1)], *np.array_split(rows, folds)]):
        errors["k_fold" if k else "holdout"][part] = _held_out(fit, part)
        yield (k + 1) / (folds + 1)
    if fit.design.whitening is None:
        errors["leave_one_out"] = fit.measures.deleted_residual / np.sqrt(weights)

    def scores(error: np.ndarray) -> tuple[float, float, int]:
        size, weight = np.abs(error[known := ~np.isnan(error)]), weights[known]
        if not len(size):
            return np.nan, np.nan, 0
        return np.average(size**2, weights=weight) ** 0.5, np.average(size, weights=weight), len(size)

    return pd.DataFrame([scores(error) for error in errors.values()], list(errors), ["rmse", "mae", "rows"])


def _held_out(fit: Fit, part: np.ndarray) -> np.ndarray:
    excluded = fit.is_excluded.copy()
    excluded[part] = True
    try:
        rest = fit.excluding(excluded)
    except InputError:  # too few rows are left, so this part goes uncounted
        return np.full(len(part), np.nan)
    # A standardized response has another unit in each refit.
    unit = np.ptp(fit.design.values(-1)[rest.used]) / np.ptp(rest.design.values(-1)[rest.used])
    return rest.measures.residual[part] * unit
