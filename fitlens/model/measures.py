"""Every row's residuals and influence, in closed form from the factorization."""

from functools import cached_property

import numpy as np

from fitlens.model.core import Factorization, Solution, blocks, factorize, one_thread, solve
from fitlens.model.design import Design

NAMES = {
    "fitted": "Fitted value",
    "residual": "Residual",
    "leverage": "Leverage",
    "standardized": "Standardized residual",
    "studentized": "Studentized residual",
    "cooks_d": "Cook's distance",
    "dffits": "DFFITS",
    "covratio": "COVRATIO",
    "hadi": "Hadi's measure",
}
FULL_LEVERAGE = 1 - 1e-10


class Measures:
    """Vectors over the whole table, each computed when first read. NaN means undefined.

    With e the weighted residual, h the leverage, s the residual standard error and p the rank. A row with
    leverage 1 has no deletion measures. An excluded row has a fitted value and residuals, as a new
    observation would, and nothing else.
    """

    def __init__(self, design: Design, factorization: Factorization, solution: Solution) -> None:
        self._design, self._factorization, self._solution = design, factorization, solution
        self._unused = np.flatnonzero(factorization.scale == 0)
        self._p = len(solution.kept)
        self._df = len(design.data) - len(self._unused) - self._p
        self._variance = solution.rss / self._df or np.nan

    def combine(self, factors: np.ndarray) -> np.ndarray:
        """A linear combination of the design's columns, NaN in the rows that the model cannot place."""
        with one_thread(), np.errstate(all="ignore"):
            values = factors @ self._design.matrix
        values[..., self._unused[~self._design.usable[self._unused]]] = np.nan
        return values

    def catcher(self, j: int | slice) -> np.ndarray:
        """Column j of X(X'WX)^-1: times the weight, how far the coefficient moves per unit of a row's response."""
        return self.combine(self._solution.root[j] @ self._solution.to_q)

    @cached_property
    def residual(self) -> np.ndarray:
        """R: residuals()."""
        if (plain := self._design.plain) is None:
            return self.own_residual
        return np.where(self._design.usable, self._solution.to_residual @ plain.matrix, np.nan)

    @cached_property
    def own_residual(self) -> np.ndarray:
        """With correlated errors, the residual of the transformed row; otherwise the same as `residual`."""
        return self.combine(self._solution.to_residual)

    @cached_property
    def fitted(self) -> np.ndarray:
        """R: fitted()."""
        return self._design.values(-1) - self.residual

    @cached_property
    def weighted_residual(self) -> np.ndarray:
        """R: weighted.residuals()."""
        weights = self._design.weights
        return self.own_residual if weights is None else self.residual * np.sqrt(weights)

    @cached_property
    def _reach(self) -> np.ndarray:
        """w x'(X'WX)^-1 x, for rows in and out of the fit."""
        matrix, weights = self._design.matrix, self._design.weights
        reach = np.empty(matrix.shape[1])
        with one_thread(), np.errstate(all="ignore"):
            for rows in blocks(matrix):
                q = self._solution.to_q @ matrix[:, rows]
                np.einsum("ij,ij->j", q, q, out=reach[rows])
        return reach if weights is None else reach * weights

    @cached_property
    def leverage(self) -> np.ndarray:
        """The hat matrix's diagonal. R: hatvalues()."""
        return self._in_fit(np.minimum(self._reach, 1))

    @cached_property
    def _slack(self) -> np.ndarray:
        """1 - h."""
        slack = 1 - self.leverage
        slack[self.leverage >= FULL_LEVERAGE] = np.nan
        for row, (exact, _) in self._remote.items():
            slack[row] = exact
        return slack

    @cached_property
    def pinned(self) -> np.ndarray:
        """True where leverage is 1: without the row, some coefficient could not be estimated."""
        return np.isnan(self._slack) & ~np.isnan(self.leverage)

    @cached_property
    def _remote(self) -> dict[int, tuple[float, float]]:
        """1 - h and e for rows so far out in x that both are lost to rounding, from a fit without each."""
        design, found = self._design, {}
        for row in np.flatnonzero(self.leverage > 1 - 1e-6)[: 3 + 50_000 // self._p**2].tolist():
            if (others := self._without(row)).kept == self._solution.kept and self._solution.rss:
                values = design.matrix[:, row] * self._factorization.scale[row]
                slack = 1 / (1 + np.sum((others.to_q @ values) ** 2))
                found[row] = slack, others.to_residual @ values * slack
        return {row: values for row, values in found.items() if values[1]}

    def _without(self, row: int) -> Solution:
        scale = self._factorization.scale.copy()
        scale[row] = 0
        return solve(factorize(self._design.matrix, scale, self._factorization).r, self._design.shift)

    @cached_property
    def _error(self) -> np.ndarray:
        """e."""
        errors = self.weighted_residual.copy() if self._remote else self.weighted_residual
        for row, (_, exact) in self._remote.items():
            errors[row] = exact
        return errors

    @cached_property
    def standardized(self) -> np.ndarray:
        """e / (s sqrt(1 - h)); for an excluded row, its prediction error in standard errors. R: rstandard()."""
        variance = self._slack * self._variance
        with np.errstate(all="ignore"):
            variance[self._unused] = (1 + self._reach[self._unused]) * self._variance
            return np.divide(self._error, np.sqrt(variance, out=variance), out=variance)

    @cached_property
    def _shrinkage(self) -> np.ndarray:
        """s(i)^2 / s^2, where s(i) leaves the row out. Undefined if the other rows then fit exactly."""
        if self._df < 2:
            return np.full(len(self._slack), np.nan)
        with np.errstate(over="ignore"):
            left = self._in_fit(self._df - self.standardized**2)
        # A row that holds nearly all of the residual sum of squares leaves no digits in that difference.
        for row in np.flatnonzero(left < 1e-5 * self._df).tolist():
            left[row] = self._without(row).rss / self._variance or np.nan
        left /= self._df - 1
        return left

    @cached_property
    def studentized(self) -> np.ndarray:
        """e / (s(i) sqrt(1 - h)). R: rstudent()."""
        values = self.standardized / np.sqrt(self._shrinkage)
        values[self._unused] = self.standardized[self._unused]
        return values

    @cached_property
    def potential(self) -> np.ndarray:
        """h / (1 - h)."""
        return self.leverage / self._slack

    @cached_property
    def cooks_d(self) -> np.ndarray:
        """standardized^2 h / (p (1 - h)). R: cooks.distance()."""
        return self.potential / self._p * self.standardized * self.standardized

    @cached_property
    def dffits(self) -> np.ndarray:
        """studentized sqrt(h / (1 - h)). R: dffits()."""
        return np.sqrt(self.potential) * self.studentized

    @cached_property
    def covratio(self) -> np.ndarray:
        """(s(i) / s)^(2p) / (1 - h). R: covratio()."""
        return self._shrinkage**self._p / self._slack

    @cached_property
    def hadi(self) -> np.ndarray:
        """h / (1 - h) + p / (1 - h) d^2 / (1 - d^2), where d^2 is the row's share of the sum of e^2."""
        # 1 - d^2 is written as a sum, so that it keeps its digits when d^2 is near 1.
        share = self._slack * self.standardized * self.standardized
        rest = np.nan_to_num(self._shrinkage) * (self._df - 1) + self.potential * share
        with np.errstate(divide="ignore"):
            return self.potential + self._p * share / (self._slack * rest)

    @cached_property
    def deleted_residual(self) -> np.ndarray:
        """e / (1 - h): the weighted error in predicting a row from the others."""
        return self._error / self._slack

    def dfbetas(self, j: int | slice = slice(None)) -> np.ndarray:
        """The change in coefficient j that a row causes, in standard errors taken without it. R: dfbetas()."""
        root = self._solution.root[j]
        values = self.combine(root / np.linalg.norm(root, axis=-1, keepdims=True) @ self._solution.to_q)
        values *= self.studentized / np.sqrt(self._slack) * self._factorization.scale
        return values

    def _in_fit(self, values: np.ndarray) -> np.ndarray:
        values[self._unused] = np.nan
        return values
