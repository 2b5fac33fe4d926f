"""Robust regression by reweighting, through the same factorization as least squares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitlens.diagnostics.masking import SAMPLE, TUNING, resistant, s_estimate
from fitlens.diagnostics.subfit import sample, subfit, weighted_matrix
from fitlens.errors import InputError, check_level
from fitlens.model.core import factorize, solve
from fitlens.model.fit import Fit, coefficient_table
from fitlens.words import find

METHODS = {"huber": "Huber", "bisquare": "Bisquare", "mm": "MM"}
Rescale = Callable[[np.ndarray, float], float]  # the next scale, from the residuals and the last one


@dataclass(frozen=True, eq=False)
class Robust:
    coefficients: pd.DataFrame  # as Fit.coefficients, with large-sample standard errors
    weights: pd.Series  # from 0 to 1, for each row in the fit
    scale: float


def robust(fit: Fit, method: str = "huber", level: float = 0.95) -> Robust:
    """An M- or MM-estimate, each 95% efficient for normal errors. R: MASS::rlm, robustbase::lmrob.

    "huber" and "bisquare" start from least squares, and resist outliers in the response only. "mm" starts from
    an S-estimate, and resists outliers in the predictors too.
    """
    from statsmodels.robust import norms

    check_level(level)

    def s_scale(e: np.ndarray, scale: float) -> float:
        loss = 1 - (1 - np.minimum(np.abs(e) / (TUNING * scale), 1) ** 2) ** 3
        return scale * float(np.sqrt(2 * loss.sum() / fit.df_residual))

    method = find(method, METHODS, "robust method")
    norm = norms.HuberT() if method == "huber" else norms.TukeyBiweight()
    if method == "mm" and fit.sigma:
        _, e, scale = _reweight(fit, *_s_start(fit), norms.TukeyBiweight(TUNING).weights, s_scale)
        estimates, e, scale = _reweight(fit, e, scale, norm.weights, lambda _, same: same)
    else:
        e = fit.measures.weighted_residual[fit.used]
        estimates, e, scale = _reweight(fit, e, _mad(e), norm.weights, _mad)
    u, slope = e / scale, norm.psi_deriv(e / scale)
    correction = 1 + len(fit.columns) * np.var(slope, ddof=1) / (fit.n * slope.mean() ** 2)  # Huber's
    sigma = scale * np.sqrt(np.sum(norm.psi(u) ** 2) / fit.df_residual) * correction / slope.mean()
    table = coefficient_table(fit, sigma * np.linalg.norm(fit.solution.root, axis=1), level, estimates)
    return Robust(table, pd.Series(norm.weights(u), fit.data.index[fit.used], name="weight"), scale)


def _mad(e: np.ndarray, _: float = 0) -> float:
    return float(np.median(np.abs(e))) / 0.6745


def _s_start(fit: Fit) -> tuple[np.ndarray, float]:
    """The residuals and scale of an S-estimate on a sample, from the high-breakdown fit and random planes."""
    positions, p, first = np.flatnonzero(fit.used), len(fit.columns), resistant(fit)
    matrix = weighted_matrix(fit, chosen := sample(positions, max(SAMPLE, 20 * p)))
    root = subfit(matrix, np.ones(len(chosen), bool)).root
    q, y = root.T @ matrix[:-1], matrix[-1]
    picks = np.random.default_rng(0).integers(len(y), size=(500 if p <= 30 else 0, p))
    planes = (np.linalg.pinv(q.T[picks]) @ y[picks, None])[..., 0]
    estimates, scale = s_estimate(q, y, np.vstack([q @ (y - first.residual[chosen] * first.scale), planes]))
    return np.append(-root @ estimates, 1) @ weighted_matrix(fit, positions), scale


def _reweight(
    fit: Fit, e: np.ndarray, scale: float, weigh: Callable[[np.ndarray], np.ndarray], rescale: Rescale
) -> tuple[np.ndarray, np.ndarray, float]:
    """Iterate to the estimates, the residuals of the rows used, and the scale."""
    design, used, prior = fit.design, fit.used, fit.factorization.scale
    for _ in range(500):
        if not (fit.sigma and scale > 1e-13 * _mad(design.matrix[-1][design.anchors])):
            raise InputError(
                "Half of the rows or more fit exactly, so there is no scale to judge the others by."
            )
        root = prior.astype(float)
        root[used] *= np.sqrt(weigh(e / scale))
        solution = solve(factorize(design.matrix, root).r, design.shift)
        if solution.kept != fit.solution.kept:
            raise InputError("This method gives no weight to the rows that a coefficient needs. Try Huber.")
        before, e = e, (fit.measures.combine(solution.to_residual) * prior)[used]
        earlier, scale = scale, rescale(e, scale)
        # On large tables, a change far below the standard errors is small enough.
        if max(np.abs(e - before).mean(), abs(scale - earlier)) < scale * 1e-8 * max(fit.n / 100, 1):
            break
    return solution.estimates, e, scale
