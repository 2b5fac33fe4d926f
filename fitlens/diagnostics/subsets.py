"""Three ways to look for a set of rows that moves t to a target: a beam, swaps, and trying every set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from fitlens.diagnostics.removal import Removals

ZERO = 1e-9  # a t this small is rounding, and has no sign
BATCH = 40_000  # work in one batch: about what fits the processor's cache
LEAST_STRIDE = 8  # rows
STRIDE_SHARE = 0.1  # of the leverage and the sum of squares, so that a stride's rows hardly affect each other


@dataclass(frozen=True)
class Target:
    """Where t must go, with its sign taken so that it starts positive."""

    kind: str  # sign, lose, gain or opposite
    alpha: float

    def critical(self, df: int | np.ndarray) -> np.ndarray | np.floating:
        return -special.stdtrit(df, self.alpha / 2)

    def gap(self, t: np.ndarray, df: int | np.ndarray) -> np.ndarray:
        """How far t is from the target: negative once there, infinite where t is undefined."""
        if self.kind == "sign":
            gap = t + ZERO
        elif self.kind == "opposite":
            gap = t + self.critical(df)
        else:
            gap = (np.abs(t) - self.critical(df)) * (1 if self.kind == "lose" else -1)
        return np.fmin(gap, np.inf)

    def gaps(self, fits: Removals) -> np.ndarray:
        """The gap of each fit without each further row."""
        return self.gap(fits.ahead[1], fits.df - 1)

    @property
    def directions(self) -> tuple[int, ...]:
        return (1, -1) if self.kind == "gain" else (-1,)


def promising(start: Removals, target: Target, size: int) -> Removals:
    """Narrow the pool to about `size` rows: those that help most now, and those that may come to."""
    if len(start.pool.positions) <= size:
        return start
    estimate, t, fragile = (values[0] for values in start.ahead)
    helps = [(-way * values, size // 2) for way in target.directions for values in (estimate, t)]
    extreme = [(start.slack[0], size // 8), (-np.abs(start.residual[0]), size // 8)]
    chosen = fragile.copy()
    for score, share in helps + extreme:
        chosen[np.argpartition(score, share)[:share]] = True
    return start.among(np.flatnonzero(chosen))


def beam(
    start: Removals, by_t: bool, direction: int, width: int, target: Target, most: int
) -> Iterator[Removals]:
    """Grow the `width` sets that move t or the estimate furthest, a row at a time. Width 1 is greedy."""
    fits = start
    while True:
        yield fits
        scores = (-direction * fits.ahead[by_t]).ravel()
        if width == 1 and len(rows := _stride(fits, scores, target, most - fits.size)) >= LEAST_STRIDE:
            fits = fits.remove_together(rows)
            continue
        # A set can be reached in several orders, so look at more than will be kept.
        look = min(4 * width, len(scores)) - 1
        best = np.argpartition(scores, look)[: look + 1]
        best = best[np.lexsort((best, scores[best]))]
        parents, rows = np.divmod(best[np.isfinite(scores[best])], len(fits.pool.positions))
        if not len(rows):
            return
        first: dict[bytes, int] = {}
        for k, members in enumerate(
            np.sort(np.column_stack([fits.sets[parents], rows])) if width > 1 else []
        ):
            first.setdefault(members.tobytes(), k)
        keep = list(first.values())[:width] or [0]
        fits = fits.remove(parents[keep], rows[keep])


def _stride(fit: Removals, scores: np.ndarray, target: Target, left: int) -> np.ndarray:
    """Rows to take in one step, while even twice the best row's pace would not get there in the rows `left`.

    The search must still go on, as a group's rows gain pace when the others in it are gone.
    """
    size = min(fit.size // 2, left - 1, len(scores) - 1)
    if size < LEAST_STRIDE:
        return np.empty(0, int)
    gap = target.gaps(fit).min()
    if not gap > 2 * left * (target.gap(fit.t, fit.df).item() - gap):
        return np.empty(0, int)
    rows = np.argpartition(scores, size)[:size]
    rows = rows[np.lexsort((rows, scores[rows]))]
    share = np.maximum(1 - fit.slack[0, rows], fit.residual[0, rows] ** 2 / fit.rss.item())
    return rows[np.isfinite(scores[rows]) & (share.cumsum() < STRIDE_SHARE)]


def arrange(start: Removals, target: Target, rows: tuple[int, ...]) -> Removals:
    """Remove these positions, the most helpful first. Stops short at one that needs a refit."""
    fits, left = start, np.flatnonzero(np.isin(start.pool.positions, rows))
    while len(left) and np.isfinite((gaps := target.gaps(fits)[0, left]).min()):
        best = gaps.argmin()
        fits, left = fits.remove(np.zeros(1, int), left[[best]]), np.delete(left, best)
    return fits


def swaps(fit: Removals, target: Target) -> Iterator[tuple[int, ...] | None]:
    """Exchange one row for another while that helps; whenever the set works, give it and drop a row."""
    before = np.inf
    while fit.sets.shape[1]:
        fewer = fit.restore_each()
        gaps = target.gaps(fewer)
        parent, row = divmod(int(gaps.argmin()), gaps.shape[1])
        gap = gaps[parent, row]
        if not gap < before - ZERO:
            return
        yield fewer.rows(parent, row) if gap < 0 else None
        fit, before = fewer.remove(np.array([parent]), np.array([row])), gap
        if gap < 0:
            fewer = fit.restore_each()
            fit, before = fewer.only(int(target.gap(fewer.t, fewer.df).argmin())), np.inf


def every(fits: Removals, more: int) -> Iterator[Removals]:
    """In batches, every way to remove `more` further rows, in rising order, that leaves a later row."""
    if not more:
        yield fits
        return
    open_ = later(fits) & ~fits.ahead[2]
    open_[:, -more:] = False
    parents, rows = np.nonzero(open_)
    step = max(BATCH // fits.cost, 1)
    for k in range(0, len(rows), step):
        yield from every(fits.remove(parents[k : k + step], rows[k : k + step]), more - 1)


def later(fits: Removals) -> np.ndarray:
    """For each fit, the rows after those it has removed."""
    return np.arange(len(fits.pool.positions)) > fits.sets.max(axis=1, initial=-1)[:, None]
