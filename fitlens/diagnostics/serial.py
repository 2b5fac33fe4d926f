"""Whether each residual resembles the one before it. Rows left out of the fit are skipped, as in R."""

import math

import numpy as np
import pandas as pd
from scipy import special

from fitlens.errors import InputError
from fitlens.model.fit import Fit
from fitlens.model.order import ranks
from fitlens.words import count, find, listing

EXACT_ROWS, EXACT_WORK = 1000, 2e6  # the exact Durbin-Watson p-value costs rows x coefficients^2


def sequence(fit: Fit, order: str | None) -> np.ndarray:
    """The positions of the rows used, sorted by the column `order`, or the fit's own. Ties keep their order."""
    positions, order = np.flatnonzero(fit.used), order or fit.design.structure.order
    if order is None:
        return positions
    name = find(order, dict.fromkeys(fit.data.columns), "column")
    values = fit.data[name]
    if isinstance(values, pd.DataFrame):
        raise InputError(f"More than one column is called {name}. Rename them.")
    if len(rows := fit.data.index[fit.used & values.isna().to_numpy()]):
        raise InputError(
            f"{name} cannot order the rows: it is missing in {count(len(rows), 'row')} ({listing(rows)}). "
            "Choose another column, or exclude those rows.",
            rows,
        )
    return positions[np.argsort(ranks(values)[positions], kind="stable")]


def autocorrelations(fit: Fit, order: str | None = None) -> pd.Series:
    """The weighted residuals' autocorrelation at lags 1 to 10 log10(n). R: acf(). NaN for a perfect fit."""
    e = fit.measures.weighted_residual[sequence(fit, order)]
    e = e - e.mean()
    lags = pd.RangeIndex(1, min(int(10 * math.log10(fit.n)), fit.n - 1) + 1, name="lag")
    products = np.array([e[lag:] @ e[:-lag] for lag in lags])
    return pd.Series(products / (e @ e or np.nan), lags, name="autocorrelation")


def durbin_watson(q: np.ndarray, e: np.ndarray, exact: bool = True) -> tuple[float, float]:
    """sum(diff(e)^2) / sum(e^2) and its two-sided p-value, given the design's orthonormal vectors `q`.

    R: lmtest::dwtest(alternative = "two.sided"). On larger data, or if not `exact`, p comes from the beta
    distribution with the statistic's exact mean and variance. Needs two residual degrees of freedom.
    """
    p, n = q.shape
    d = float(np.sum(np.diff(e) ** 2) / (e @ e))
    steps = np.diff(q)
    inner = steps @ steps.T
    bends = sum(float(np.sum(np.diff(step, prepend=0, append=0) ** 2)) for step in steps)
    mean = (2 * (n - 1) - np.trace(inner)) / (n - p)
    variance = 2 * ((6 * n - 8 - 2 * bends + np.sum(inner**2)) / (n - p) - mean**2) / (n - p + 2)
    if variance < 1e-12:  # the design leaves the statistic no freedom
        return d, 1.0
    if exact and n <= EXACT_ROWS and n * p * p <= EXACT_WORK:
        tail = _exact_tail(q, d, d < mean)
    else:
        size = mean * (4 - mean) / variance - 1
        a, b = size * mean / 4, size * (1 - mean / 4)
        tail = special.betainc(a, b, d / 4) if d < mean else special.betaincc(a, b, d / 4)
    return d, float(np.clip(2 * min(tail, 1 - tail), 0, 1))


def _exact_tail(q: np.ndarray, d: float, lower: bool) -> float:
    """The chance that the quadratic form e'(A - d)e is negative (or positive), where e'Ae = sum(diff(e)^2).

    Inverts the form's moment generating function along a line through its saddle point, which keeps the
    digits of a tiny p. The cosine transform diagonalizes A, so only p x p determinants are needed.
    """
    from scipy.fft import dct

    n = q.shape[1]
    waves = dct(q, norm="ortho")
    roots = (2 - 2 * np.cos(np.pi * np.arange(n) / n) - d) * (1 if lower else -1)
    if roots.min() > -1e-12:
        return 0.0

    def log_integrand(s: np.ndarray) -> np.ndarray:
        factors = 1 + 2 * s[:, None] * roots
        total = np.log(factors).sum(axis=1)
        inner = np.array([(waves / row) @ waves.T for row in factors])
        for _ in waves:  # every pivot has a positive real part, so its logarithm is on the right branch
            total += np.log(inner[:, 0, 0])
            inner = inner[:, 1:, 1:] - inner[:, 1:, :1] * inner[:, :1, 1:] / inner[:, :1, :1]
        return -total / 2 - np.log(s)

    pole = -0.5 / roots.min()
    trials = pole * special.expit(np.linspace(-6, 5, 34))
    saddle = trials[log_integrand(trials).argmin()]
    width, step = min(saddle, pole - saddle), 0.1
    u = np.arange(step / 2, 6 + 50 / (n - len(q)) ** 0.8, step)
    heights = np.exp(log_integrand(saddle + 1j * width * np.sinh(u))).real
    return float(heights @ np.cosh(u) * width * step / np.pi)


def runs(e: np.ndarray) -> tuple[float, float] | None:
    """The number of runs of one sign, as a z score, and its two-sided p. R: tseries::runs.test().

    Residuals of zero are skipped. Undefined with fewer than three others, or only one sign.
    """
    signs = e[np.abs(e) > 1e-10 * np.abs(e).mean()] > 0
    n, above = len(signs), int(signs.sum())
    if n < 3 or above in (0, n):
        return None
    mean = 2 * above * (n - above) / n + 1
    z = (np.count_nonzero(np.diff(signs)) + 1 - mean) / math.sqrt((mean - 1) * (mean - 2) / (n - 1))
    return float(z), float(2 * special.ndtr(-abs(z)))
