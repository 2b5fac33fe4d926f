"""One coefficient as rows are removed, by updating the fit rather than repeating it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from fitlens.diagnostics.refits import affordable, exact
from fitlens.errors import InputError, check_alpha
from fitlens.model.core import factorize, one_thread, solve, triangle
from fitlens.model.fit import Fit, row_mask

FRAGILE = 1e-8  # a difference this small beside its terms has too few digits left to build on


@dataclass(frozen=True, eq=False)
class Pool:
    """The rows that may be removed from a fit, in units where X'WX, the coefficient's entry in its inverse
    and the residual sum of squares are all 1."""

    gone: tuple[int, ...]  # the positions in the table that were removed to make this fit
    positions: np.ndarray
    fit: Fit

    @property
    def df(self) -> int:
        return self.fit.df_residual

    @cached_property
    def q(self) -> np.ndarray:
        """Columns x rows. A large pool is narrowed before anything asks for it."""
        rows = self.fit.design.matrix[:, self.positions] * self.fit.factorization.scale[self.positions]
        return self.fit.solution.to_q @ rows


@dataclass(frozen=True, eq=False)
class Removals:
    """A batch of fits, each without some rows of a pool. The first axis of every array is the batch."""

    pool: Pool
    sets: np.ndarray  # places in the pool, in order of removal
    inverse: np.ndarray  # of X'WX
    estimate: np.ndarray
    variance: np.ndarray  # the coefficient's entry in the inverse
    rss: np.ndarray
    residual: np.ndarray  # this and the next two have a value for each row of the pool
    catcher: np.ndarray
    slack: np.ndarray  # 1 - leverage

    @property
    def size(self) -> int:
        return len(self.pool.gone) + self.sets.shape[1]

    @property
    def cost(self) -> int:
        """The work in one fit of the batch, in units of scoring one row."""
        p, rows = self.inverse.shape[1], len(self.pool.positions)
        return rows + p * (rows // 32 + p // 4)

    @property
    def df(self) -> int:
        return self.pool.df - self.sets.shape[1]

    @property
    def t(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.estimate / np.sqrt(self.rss * self.variance / self.df)

    def rows(self, fit: int, *more: int) -> tuple[int, ...]:
        """The positions in the table that one fit leaves out, with `more` places in the pool."""
        return (*self.pool.gone, *self.pool.positions[[*self.sets[fit], *more]].tolist())

    def remove(self, fits: np.ndarray, rows: np.ndarray) -> "Removals":
        """Each of these fits without one more row."""
        return self._update(fits, rows, self.slack[fits, rows], np.column_stack([self.sets[fits], rows]))

    def remove_together(self, rows: np.ndarray) -> "Removals":
        """The first fit without these rows, whose leverages must sum to well under 1. Woodbury."""
        q, lever = self.pool.q, self.inverse[0] @ self.pool.q[:, rows]
        pivot = np.linalg.inv(np.eye(len(rows)) - q[:, rows].T @ lever)
        growth, e, a = lever @ pivot @ lever.T, self.residual[0, rows], self.catcher[0, rows]
        return Removals(
            self.pool,
            np.append(self.sets[0], rows)[None],
            self.inverse[:1] + growth,
            self.estimate[:1] - a @ pivot @ e,
            self.variance[:1] + a @ pivot @ a,
            self.rss[:1] - e @ pivot @ e,
            self.residual[:1] + lever @ (pivot @ e) @ q,
            self.catcher[:1] + lever @ (pivot @ a) @ q,
            self.slack[:1] - np.einsum("ij,ij->j", q, growth @ q),
        )

    def restore_each(self) -> "Removals":
        """The first fit with each of its rows put back in turn."""
        rows = self.sets[0]
        sets = np.tile(rows, (len(rows), 1))[~np.eye(len(rows), dtype=bool)].reshape(len(rows), -1)
        return self._update(np.zeros(len(rows), int), rows, self.slack[0, rows] - 2, sets)

    def _update(self, fits: np.ndarray, rows: np.ndarray, pivot: np.ndarray, sets: np.ndarray) -> "Removals":
        """Sherman-Morrison. The pivot is 1 - h to remove a row and -(1 + h) to put one back."""
        inverse, pivot = self.inverse[fits], pivot[:, None]
        lever = np.einsum("bij,jb->bi", inverse, self.pool.q[:, rows])
        hat = lever @ self.pool.q
        inverse += lever[:, :, None] * (lever / pivot)[:, None, :]
        e, a = self.residual[fits, rows, None], self.catcher[fits, rows, None]
        return Removals(
            self.pool,
            sets,
            inverse,
            self.estimate[fits] - a * e / pivot,
            self.variance[fits] + a * a / pivot,
            self.rss[fits] - e * e / pivot,
            self.residual[fits] + hat * (e / pivot),
            self.catcher[fits] + hat * (a / pivot),
            self.slack[fits] - hat * hat / pivot,
        )

    def only(self, fit: int) -> "Removals":
        return Removals(self.pool, *(getattr(self, field.name)[[fit]] for field in fields(self)[1:]))

    def among(self, rows: np.ndarray) -> "Removals":
        """The start of a search, with only these rows in its pool."""
        pool = replace(self.pool, positions=self.pool.positions[rows])
        vectors = {name: getattr(self, name)[:, rows] for name in ("residual", "catcher", "slack")}
        return replace(self, pool=pool, **vectors)

    @cached_property
    def ahead(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each fit without each further row: the estimate, t, and whether only a refit can tell.

        The first two are NaN where only a refit can tell, and at the rows already removed.
        """
        with np.errstate(all="ignore"):
            deleted = self.residual / self.slack
            rss = self.rss - self.residual * deleted
            growth = np.einsum("bii->b", self.inverse)[:, None]
            fragile = ~((self.slack > FRAGILE * growth) & (rss > FRAGILE))
            estimate = self.estimate - self.catcher * deleted
            removed = np.arange(len(self.sets))[:, None], self.sets
            estimate[fragile], estimate[removed], fragile[removed] = np.nan, np.nan, False
            rss *= self.variance + self.catcher**2 / self.slack
            return estimate, estimate / np.sqrt(rss / (self.df - 1)), fragile


def begin(fit: Fit, j: int, sign: float, gone: tuple[int, ...] = ()) -> Removals:
    """A batch of one: the fit itself, which must not be perfect, with coefficient j times `sign`."""
    solution, measures = fit.solution, fit.measures
    length, spread = np.linalg.norm(solution.root[j]), np.sqrt(solution.rss)
    vectors = (
        measures.weighted_residual / spread,
        measures.catcher(j) * fit.factorization.scale * (sign / length),
        1 - measures.leverage,
    )
    one = np.ones((1, 1))
    return Removals(
        Pool(gone, np.flatnonzero(fit.used), fit),
        np.zeros((1, 0), int),
        np.eye(len(fit.columns))[None],
        one * sign * solution.estimates[j] / length / spread,
        one,
        one,
        *((values if fit.n == len(values) else values[fit.used])[None] for values in vectors),
    )


def t_range(start: Removals, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Bounds on t after removing any 1, 2, ... `most` rows; infinite where nothing can be said.

    Removing a set S takes a'(I - H)^-1 e from the estimate, with the catcher a, residuals e and hat matrix
    H restricted to S. No eigenvalue of H passes its trace L, so that is within |a| |e| L / (1 - L) of a'e.
    Likewise the variance gains at most |a|^2 / (1 - L), and the sum of squares loses at most |e|^2 / (1 - L).
    """

    def largest(values: np.ndarray) -> np.ndarray:
        return np.sort(np.partition(values, -most)[-most:])[::-1].cumsum()

    a, e, estimate = start.catcher[0], start.residual[0], start.estimate.item()
    trace, aa, ee = largest(1 - start.slack[0]), largest(a * a), largest(e * e)
    df = start.pool.df - np.arange(1, most + 1)
    with np.errstate(all="ignore"):
        room = np.where(trace < 1 - 1e-6, 1 - trace, np.nan)
        doubt = np.sqrt(aa * ee) * trace / room + FRAGILE
        low, high = estimate - largest(a * e) - doubt, estimate + largest(-a * e) + doubt
        narrow, wide = np.sqrt(np.maximum(1 - ee / room, 0) / df), np.sqrt((1 + aa / room) / df)
        low, high = low / np.where(low > 0, wide, narrow), high / np.where(high > 0, narrow, wide)
    return np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)


def path(fit: Fit, coefficient: str, rows: Iterable[Hashable], *, alpha: float = 0.05) -> pd.DataFrame:
    """The estimate, its 1 - alpha interval and p after removing the first k rows, for k from 0.

    NaN once the coefficient is not estimable. center(), scale() and poly() keep the coding they have in
    `fit`. Where rows interact, the points are exact refits, with straight lines between them on a long path.
    """
    check_alpha(alpha)
    j = fit.position(coefficient)
    labels = [rows] if isinstance(rows, str) or not isinstance(rows, Iterable) else list(rows)
    mask = row_mask(fit.data, labels)
    if mask.sum() < len(labels):
        raise InputError("A row can be removed only once, but one is listed twice.")
    positions = np.flatnonzero(mask)[fit.data.index[mask].get_indexer(pd.Index(labels))]
    steps = (_refitted if fit.design.rows_interact else _updated)(fit, j, positions)
    estimate, error, df = steps.T
    margin = special.stdtrit(df, 1 - alpha / 2) * error
    p = 2 * special.stdtr(df, -np.abs(estimate) / np.where(error > 0, error, np.nan))
    table = {"estimate": estimate, "lower": estimate - margin, "upper": estimate + margin, "p": p}
    return pd.DataFrame(table).rename_axis("removed")


def _updated(fit: Fit, j: int, positions: np.ndarray) -> np.ndarray:
    """The rows are added back from the last, since adding, unlike subtracting, loses no digits."""
    matrix, scale, n = fit.design.matrix, fit.factorization.scale, fit.n - int(fit.used[positions].sum())
    stays = np.ones(len(scale), bool)
    stays[positions] = False
    r = factorize(matrix, scale * stays, fit.factorization).r
    steps = np.full((len(positions) + 1, 3), np.nan)
    with one_thread():
        for k in range(len(positions), -1, -1):
            steps[k] = _estimate(fit, r, fit.solution.kept[j], n)
            if k and fit.used[row := positions[k - 1]]:
                r, n = triangle(np.vstack([r, matrix[:, row] * scale[row]])), n + 1
    return steps


def _refitted(fit: Fit, j: int, positions: np.ndarray) -> np.ndarray:
    sizes = np.unique(np.linspace(0, len(positions), max(affordable(fit, 40), 1) + 1).round().astype(int))
    steps = np.full((len(sizes), 3), np.nan)
    for step, size in zip(steps, sizes, strict=True):
        if rest := exact(fit, positions[:size]) if size else fit:
            step[:] = *rest.coefficients.iloc[j][["estimate", "std_error"]], rest.df_residual
    return np.column_stack([np.interp(range(len(positions) + 1), sizes, values) for values in steps.T])


def _estimate(fit: Fit, r: np.ndarray, column: int, n: int) -> tuple[float, float, float]:
    """A column's estimate, standard error and degrees of freedom, from the triangle of n rows."""
    solution = solve(r, fit.design.shift)
    df = n - len(solution.kept)
    if df < 1 or column not in solution.kept:
        return np.nan, np.nan, np.nan
    if solution.kept != fit.solution.kept:  # it keeps its meaning only if the others cannot stand in for it
        others = [*(k for k in fit.solution.kept if k != column), -1]
        rest = triangle((r + np.outer(r[:, 0], fit.design.shift))[:, others])
        if len(solve(rest, np.zeros(len(rest))).kept) == len(solution.kept):
            return np.nan, np.nan, np.nan
    j = solution.kept.index(column)
    return solution.estimates[j], np.sqrt(solution.rss / df) * np.linalg.norm(solution.root[j]), df
