"""A fit that a group of outliers cannot capture, to set beside least squares.

statsmodels' RLMDetS fails on a dummy column and took 170 ms at 100 x 3, so the search is done here.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from fitlens.diagnostics.distance import robust_distance
from fitlens.diagnostics.subfit import Subfit, sample, subfit, weighted_matrix
from fitlens.model.core import one_thread
from fitlens.model.fit import Fit
from fitlens.model.variables import Factor

TUNING = 1.547645  # the bisquare's constant for a breakdown point of one half
SAMPLE = 2000
KEPT = 0.99  # the share of normal errors that reweighting keeps


@dataclass(frozen=True, eq=False)
class Resistant:
    """The vectors span the whole table. NaN marks a row that the model cannot place."""

    estimates: pd.Series
    scale: float
    residual: np.ndarray  # weighted, over `scale`; undefined for a perfect fit
    distance: np.ndarray  # see `robust_distance`
    residual_cutoff: float  # Bonferroni's 5% point
    distance_cutoff: float
    outliers: list[Hashable]  # the rows used that pass the residual cutoff, worst first


def resistant(fit: Fit) -> Resistant:
    """An S-estimate from the rows with ordinary predictors, then least squares on all rows that agree with it.

    Remote rows sit out the search, since a tight remote group can capture even an S-estimate; they return
    if the others predict them. R's nearest is robustbase::ltsReg(). If most rows fit exactly, the scale
    comes from the mean absolute residual.
    """
    positions, p = np.flatnonzero(fit.used), len(fit.columns)
    with one_thread():
        distance, distance_cutoff = robust_distance(fit)
        chosen = sample(positions, max(SAMPLE, 20 * p))
        matrix = weighted_matrix(fit, chosen)
        central = distance[chosen] <= distance_cutoff
        if central.sum() < 3 * p:
            central[:] = True
        numeric = [
            bool(column.term) and not any(isinstance(fit.design.variables[v], Factor) for v in column.term)
            for column in fit.columns
        ]
        result, inside = _start(matrix, central, np.array(numeric)), np.zeros(len(chosen), bool)
        for eligible in (central, True):  # an S-estimate is too rough to judge remote rows by
            result, inside = _reweight(matrix, result, inside, eligible, 6)
        if len(chosen) < fit.n:
            result, _ = _reweight(weighted_matrix(fit, positions), result, np.zeros(fit.n, bool), True, 1)
    factors = np.zeros(len(fit.design.matrix))
    factors[fit.solution.kept], factors[-1] = -result.estimates, 1
    residual = fit.measures.combine(factors)
    if fit.design.weights is not None:
        residual *= np.sqrt(fit.design.weights)
    scale = fit.sigma and (result.sigma or math.sqrt(math.pi / 2) * float(np.abs(residual[positions]).mean()))
    with np.errstate(over="ignore"):
        residual /= scale or np.nan
    cutoff = -float(special.stdtrit(fit.df_residual, 0.025 / fit.n))
    far = positions[np.abs(residual[positions]) > cutoff]
    estimates = result.estimates.copy()
    estimates[0] += fit.design.shift @ factors
    return Resistant(
        pd.Series(estimates, [column.name for column in fit.columns], name="estimate"),
        scale,
        residual,
        distance,
        cutoff,
        distance_cutoff,
        fit.data.index[far[np.argsort(-np.abs(residual[far]), kind="stable")]].tolist(),
    )


def s_estimate(q: np.ndarray, y: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, float]:
    """The coefficients on orthonormal `q` with the least bisquare M-scale, and that scale. R: lmrob.S().

    Salibian-Barrera and Yohai's fast-S: improve all `starts` a little, and the best few until they settle.
    """
    target = (len(y) - len(q)) / 2
    floor = 1e-12 * float(np.median(np.abs(y)) or np.abs(y).mean() or 1)
    estimates = starts
    scales = np.maximum(np.median(np.abs(y - estimates @ q), axis=1) / 0.6745, floor)
    affordable = int(np.clip(3e7 / (q.size * len(q)), 2, 30))
    for survivors, steps in [(affordable, 2), (min(affordable // 2, 3), 25), (1, 0)]:
        residuals = y - estimates @ q
        scales = _m_scale(residuals, scales, target, floor, 3 if steps else 40)
        best = np.argsort(scales, kind="stable")[:survivors]
        estimates, scales, residuals = estimates[best], scales[best], residuals[best]
        for _ in range(steps):
            weighted = q * (_closeness(residuals, scales) ** 2)[:, None]
            change = np.linalg.solve(weighted @ q.T + 1e-9 * np.eye(len(q)), weighted @ residuals[..., None])
            estimates = estimates + change[..., 0]
            residuals = y - estimates @ q
            scales = _m_scale(residuals, scales, target, floor, 1)
            if np.all(np.abs(change[..., 0]).max(axis=1) < 0.01 * scales):
                break
    return estimates[0], float(scales[0])


def _closeness(residuals: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """1 - u^2, down to 0: the bisquare's weight is its square, and its loss 1 less its cube."""
    return 1 - np.minimum(np.abs(residuals) / (TUNING * scales[:, None]), 1) ** 2


def _m_scale(
    residuals: np.ndarray, scales: np.ndarray, target: float, floor: float, steps: int
) -> np.ndarray:
    for _ in range(steps):
        near = _closeness(residuals, scales)
        loss = (1 - near * near * near).sum(axis=1)
        scales = np.maximum(scales * np.sqrt(loss / target), floor)
    return scales


def _start(matrix: np.ndarray, central: np.ndarray, numeric: np.ndarray) -> Subfit:
    """The S-estimate of the central rows, from least squares and from planes through a few random rows."""
    whole = subfit(matrix, central)
    if not whole.sigma:
        return whole
    x, y = matrix[:-1, central], matrix[-1, central]
    q = whole.root.T @ x
    # A few rows seldom hold every level, so the random planes vary only the slopes and the overall height.
    levels = np.linalg.qr(x[~numeric].T)[0].T
    free = np.vstack([x[numeric] - x[numeric] @ levels.T @ levels, x[:1][~numeric[:1]]])
    free = np.linalg.qr(free.T)[0].T
    draws = 250 if len(y) <= 500 else 100
    picks = np.random.default_rng(0).integers(len(y), size=(draws if len(free) <= 30 else 0, len(free)))
    bases = np.array([q @ y, np.zeros(len(q))])  # the second, the median response, survives a wild value
    base = bases[np.arange(len(picks)) % 2]
    rows, misses = free.T[picks], y[picks] - np.einsum("ij,jik->ik", base, q[:, picks])
    across = rows.transpose(0, 2, 1)
    moves = np.linalg.solve(across @ rows + 1e-12 * np.eye(len(free)), across @ misses[..., None])[..., 0]
    estimates, scale = s_estimate(q, y, np.vstack([bases, base + moves @ (free @ q.T)]))
    return Subfit(whole.root @ estimates, whole.root, scale, whole.df)


def _reweight(
    matrix: np.ndarray, current: Subfit, inside: np.ndarray, eligible: np.ndarray | bool, passes: int
) -> tuple[Subfit, np.ndarray]:
    """Take in the eligible rows that the current fit predicts and refit, until no more join."""
    edge = float(special.ndtri((1 + KEPT) / 2))
    trimmed = math.sqrt(1 - 2 * edge * math.exp(-(edge**2) / 2) / math.sqrt(2 * math.pi) / KEPT)
    for _ in range(passes):
        if not current.sigma:
            break
        limit = special.stdtrit(current.df, (1 + KEPT) / 2)
        agree = (np.abs(current.standardized(matrix, inside)) <= limit) & eligible | inside
        if np.array_equal(agree, inside):
            break
        inside, refit = agree, subfit(matrix, agree)
        current = Subfit(refit.estimates, refit.root, refit.sigma / (1 if agree.all() else trimmed), refit.df)
    return current, inside
