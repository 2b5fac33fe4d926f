"""Coefficients with classical or robust standard errors, and as effect sizes."""

import numpy as np
import pandas as pd

from fitlens.diagnostics.serial import sequence
from fitlens.errors import InputError, check_level
from fitlens.model.design import INTERCEPT
from fitlens.model.fit import Fit, coefficient_table
from fitlens.model.order import ranks
from fitlens.words import find

ERRORS = {"classical": "Classical", "hc3": "HC3", "newey_west": "Newey-West"}


def covariance_root(fit: Fit, errors: str = "classical", lags: int | None = None) -> np.ndarray:
    """A matrix whose product with its transpose is the coefficients' covariance.

    "hc3" is R's sandwich::vcovHC, undefined with a row of leverage 1. "newey_west" is NeweyWest(prewhite =
    FALSE) in the fit's order of rows, by default with 4 (n / 100)^(2/9) lags; rows not in the fit leave gaps.
    """
    return fit.solution.root @ effects_root(fit, errors, lags)


def effects_root(fit: Fit, errors: str, lags: int | None = None) -> np.ndarray:
    """As `covariance_root`, for the coefficients of Q's columns, where a predictor far from 0 costs no digits."""
    errors, measures = find(errors.replace("-", "_"), ERRORS, "kind of standard error"), fit.measures
    if errors == "classical":
        return np.eye(len(fit.columns)) * fit.sigma
    if errors == "hc3" and measures.pinned.any():
        return np.eye(len(fit.columns)) * np.nan
    residual = measures.deleted_residual if errors == "hc3" else measures.weighted_residual
    scores = measures.combine(fit.solution.to_q)
    scores *= residual * fit.factorization.scale
    scores[:, ~fit.used] = 0
    if errors == "newey_west":
        scores = _window_sums(scores, fit, usual_lags(fit) if lags is None else lags)
    values, vectors = np.linalg.eigh(scores @ scores.T)
    return vectors * np.sqrt(np.maximum(values, 0))


def usual_lags(fit: Fit) -> int:
    return int(4 * (fit.n / 100) ** (2 / 9))


def _window_sums(scores: np.ndarray, fit: Fit, lags: int) -> np.ndarray:
    """Bartlett's weights are the overlaps of windows of lags + 1 rows, so sums over windows give them."""
    if not (isinstance(lags, int | np.integer) and 0 <= lags < fit.n):
        raise InputError(f"The number of lags must be a whole number from 0 to {fit.n - 1}.")
    if fit.design.structure.order:
        sequence(fit, fit.design.structure.order)  # refuses rows that have no place in the order
        scores = scores[:, np.argsort(ranks(fit.data[fit.design.structure.order]), kind="stable")]
    totals = np.pad(scores, ((0, 0), (lags + 1, lags))).cumsum(axis=1)
    return (totals[:, lags + 1 :] - totals[:, : -lags - 1]) / np.sqrt(lags + 1)


def coefficients(
    fit: Fit, level: float = 0.95, errors: str = "classical", lags: int | None = None
) -> pd.DataFrame:
    """`fit.coefficients` at another confidence level, or with "hc3" or "newey_west" standard errors."""
    check_level(level)
    return coefficient_table(fit, np.linalg.norm(covariance_root(fit, errors, lags), axis=1), level)


def effect_sizes(fit: Fit) -> pd.DataFrame:
    """Each slope in standard deviations (b sd(x) / sd(y), weighted), its partial correlation, and that squared."""
    weights = None if fit.design.weights is None else fit.design.weights[fit.used]

    def deviation(position: int) -> float:
        values = fit.design.values(position)[fit.used]
        return np.average((values - np.average(values, weights=weights)) ** 2, weights=weights) ** 0.5

    t = fit.coefficients.t
    partial = t / np.sqrt(t**2 + fit.df_residual)
    beta = fit.coefficients.estimate * [deviation(j) for j in fit.solution.kept] / deviation(-1)
    table = pd.DataFrame({"beta": beta, "partial_r": partial, "partial_r2": partial**2})
    return table.drop(INTERCEPT) if fit.formula.intercept else table
