"""The course of one search: which method runs when, what has been confirmed, and what has been proved."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fitlens.diagnostics.refits import affordable, exact
from fitlens.diagnostics.removal import Removals, begin, t_range
from fitlens.diagnostics.subsets import ZERO, Target, arrange, beam, every, later, promising, swaps
from fitlens.errors import InputError
from fitlens.model.fit import Fit
from fitlens.model.variables import Factor

Rows = tuple[int, ...]  # positions in the table

# Budgets count work rather than time, so that the answer is the same on every machine.
POOL = 2_000  # rows that the greedy search chooses among, at least
WIDE = 600_000  # work in one wide beam
WIDEST = 24
SWAPS = 3_000_000
EXHAUSTIVE = 1_200_000  # work in trying every set of one size
ALWAYS = 5_000  # fits that cover every set of 4 in 32 rows, tried however many columns there are
REFITS = 150  # for sets that an update cannot judge, and for sets that a refit rejects
RESTARTS = 4


@dataclass
class Hunt:
    """Each stage is a generator that yields the share of the work done, often."""

    fit: Fit
    j: int
    target: Target
    most: int

    def __post_init__(self) -> None:
        self.sign = math.copysign(1, self.fit.solution.estimates[self.j])
        self.rows: Rows = ()  # the best set, or until there is one the nearest miss
        self.refit: Fit | None = None
        self.nearest, self.tried, self.proved = math.inf, 0, 0
        self.refits = REFITS
        self.rejected: set[frozenset[int]] = set()
        self.examined: set[int] = set()
        self.restarts: list[Rows] = []

    @property
    def limit(self) -> int:
        """The largest set that would still be news."""
        return len(self.rows) - 1 if self.refit else self.most

    def run(self) -> Iterator[float]:
        if not self.most or not self.fit.solution.rss:  # no row moves a perfect fit
            self.tried = self.proved = self.most
            return
        yield 0
        start = begin(self.fit, self.j, self.sign)
        yield 0.03
        self._bound(start)
        if self.proved >= self.most and not self.fit.design.rows_interact:
            return
        yield 0.06
        pool = promising(start, self.target, max(POOL, 4 * self.most))
        yield 0.1
        yield from _between(0.1, 0.4, self._beams(pool, 1))
        for _ in range(RESTARTS):
            rows = max((rows for rows in self.restarts if len(rows) < self.limit), key=len, default=())
            self.restarts = [other for other in self.restarts if set(other) != set(rows)]
            held = self._held(rows) if rows else None
            if held and held.sigma:
                yield 0.4
                fresh = begin(held, self.j, self.sign, rows)
                yield 0.4
                fresh = promising(fresh, self.target, max(POOL, 4 * self.most))
                yield from _between(0.4, 0.4, self._beams(fresh, 1))
        if self.proved < self.limit:
            pool = promising(pool, self.target, max(POOL // 8, 4 * self.limit))
            width = min(WIDE // (pool.cost * self.limit), WIDEST)
            yield from _between(0.4, 0.6, self._beams(pool, width) if width > 1 else iter(()))
        yield from _between(0.6, 0.7, self._swaps(start))
        last = 0.8 if self.fit.design.rows_interact else 1
        yield from _between(0.7, last, self._exhaust(start))
        if self.fit.design.rows_interact:
            yield from _between(last, 1, self._polish(start))

    def _polish(self, start: Removals) -> Iterator[float]:
        """Where rows interact, updates only guide. Refit without the likeliest single rows, then put back
        each row that the set can spare."""

        def keep(rows: Rows) -> None:
            if (refit := exact(self.fit, rows)) and self._reached(refit):
                self.rows, self.refit = rows, refit

        budget = affordable(self.fit, 40)
        likeliest = start.pool.positions[np.argsort(self.target.gaps(start)[0], kind="stable")[:budget]]
        for k, row in enumerate(likeliest.tolist()):
            if self.limit:
                keep((row,))
                yield k / budget / 2
        for k, row in enumerate(self.rows[::-1][:budget]):
            if self.refit and self.limit:
                keep(tuple(other for other in self.rows if other != row))
                yield (1 + k / budget) / 2

    def _bound(self, start: Removals) -> None:
        low, high = t_range(start, self.most)
        df = self.fit.df_residual - np.arange(1, self.most + 1)
        gap = np.min([self.target.gap(t, df) for t in (low, high, np.clip(0, low, high))], axis=0)
        self.tried = self.proved = int(np.append(gap > 0, False).argmin())

    def _beams(self, start: Removals, width: int) -> Iterator[float]:
        runs = [(by_t, direction) for direction in self.target.directions for by_t in (True, False)]
        narrowed = len(start.pool.positions) < self.fit.n - start.size
        for run, (by_t, direction) in enumerate(runs):
            stale = False
            for fits in beam(start, by_t, direction, width, self.target, self.limit):
                if fits.size >= self.limit or self.proved >= self.limit:
                    break
                self.tried = max(self.tried, fits.size + 1)
                gaps = self.target.gaps(fits)
                parent, row = divmod(int(gaps.argmin()), gaps.shape[1])
                done = (run + fits.size / self.most) / len(runs)
                yield done
                if gaps[parent, row] < 0:
                    self._confirm(fits.rows(parent, row))
                    yield done
                elif not self.refit and gaps[parent, row] < self.nearest:
                    self.rows, self.nearest = fits.rows(parent, row), gaps[parent, row]
                if width > 1:
                    continue
                yield from _between(done, done, self._note_restarts(fits))
                if narrowed and not stale and fits.rss.item() < 0.25:  # outliers chose this pool
                    stale = True
                    self.restarts.append(fits.rows(0))

    def _note_restarts(self, fits: Removals) -> Iterator[float]:
        """Past a wild row an update has no digits left, so the search must start again from a refit."""
        for row in np.flatnonzero(fits.ahead[2][0]).tolist():
            rows = fits.rows(0, row)
            if rows[-1] not in self.examined and self.refits > REFITS // 2:
                self.examined.add(rows[-1])
                if held := self._held(rows):
                    self.restarts.append(rows)
                    if self._reached(held):
                        self._confirm(rows)
                yield 0

    def _swaps(self, start: Removals) -> Iterator[float]:
        if self.proved >= self.limit or len(self.rows) < 2:
            return
        near = promising(start, self.target, max(POOL // 4, 4 * len(self.rows))).pool.positions
        pool = start.among(np.searchsorted(start.pool.positions, np.union1d(near, self.rows)))
        yield 0
        rounds, best = min(SWAPS // (pool.cost * len(self.rows)), 60), None
        if rounds:
            for k, rows in enumerate(
                islice(swaps(arrange(pool, self.target, self.rows), self.target), rounds)
            ):
                best = rows or best
                yield k / rounds
        if best:
            self._confirm(best, pool)
            yield 1

    def _exhaust(self, start: Removals) -> Iterator[float]:
        """Try every set, size by size. One that updates cannot judge is refitted, and starts a branch of
        its own that stands for every set that holds it."""
        branches: list[tuple[frozenset[int], Removals | None]] = [(frozenset(), start)]
        budget = max(EXHAUSTIVE // start.cost, ALWAYS if self.fit.n <= 32 else 1)
        reach = 0
        while reach < self.limit and math.comb(self.fit.n, reach) <= budget:
            reach += 1
        if reach <= self.proved:
            return
        for size in range(1, reach + 1):
            for b, (gone, branch) in enumerate(branches):
                for fits in every(branch, size - len(gone) - 1) if branch and len(gone) < size else ():
                    gaps = np.where(new := later(fits), self.target.gaps(fits), np.inf)
                    hits = np.argwhere(gaps < ZERO / 2)
                    doubts = np.argwhere(new & fits.ahead[2])
                    for parent, row in hits[np.argsort(gaps[tuple(hits.T)], kind="stable")]:
                        if self._confirm(fits.rows(parent, row), branch) or self.refits <= 0:
                            return
                        yield (size - 1) / reach
                    for parent, row in doubts:
                        members = frozenset(rows := fits.rows(parent, row))
                        if any(s <= members and (k > b or not on) for k, (s, on) in enumerate(branches)):
                            continue
                        held = self._held(rows)
                        if (held and self._reached(held) and self._confirm(rows)) or self.refits <= 0:
                            return
                        live = held and held.solution.rss and size < reach
                        branches.append(
                            (members, begin(held, self.j, self.sign, rows) if held and live else None)
                        )
                        yield (size - 1) / reach
                    yield (size - 1) / reach
            self.proved, self.tried = max(self.proved, size), max(self.tried, size)

    def _held(self, rows: Rows) -> Fit | None:
        """The fit without these rows in its present coding, or None if that loses a level or a column."""
        fit, excluded = self.fit, self.fit.is_excluded.copy()
        excluded[list(rows)] = True
        used = fit.used & ~excluded
        factors = (values for values in fit.design.variables.values() if isinstance(values, Factor))
        if not all(np.bincount(f.codes[used], minlength=len(f.levels)).all() for f in factors):
            return None
        self.refits -= 1
        try:
            held = Fit(fit.design, excluded, fit.factorization)
        except InputError:
            return None
        return held if held.columns == fit.columns else None

    def _reached(self, refit: Fit) -> bool:
        estimate, length = refit.solution.estimates[self.j], np.linalg.norm(refit.solution.root[self.j])
        if not refit.sigma:  # a perfect fit has a sign but no p
            rounding = ZERO * length * np.linalg.norm(refit.solution.effects)
            return self.target.kind == "sign" and self.sign * estimate < -rounding
        return bool(self.target.gap(self.sign * estimate / length / refit.sigma, refit.df_residual) < 0)

    def _confirm(self, rows: Rows, start: Removals | None = None) -> bool:
        """Keep a set if it is the smallest yet and a refit bears it out. Given `start`, put it in order."""
        if len(rows) > self.limit or frozenset(rows) in self.rejected:
            return False
        if self.refits <= 0 and len(self.rejected) >= REFITS:
            return False
        refit = self._held(rows)
        if refit and self._reached(refit) and not self.fit.design.suits(refit.used):
            refit = exact(self.fit, rows)
        if not (refit and self._reached(refit)):
            self.rejected.add(frozenset(rows))
            return False
        if start:
            members = start.among(np.flatnonzero(np.isin(start.pool.positions, rows)))
            rows = tuple(dict.fromkeys(arrange(members, self.target, rows).rows(0) + rows))
        self.rows, self.refit, self.tried = rows, refit, max(self.tried, len(rows))
        return True


def _between(start: float, end: float, shares: Iterator[float]) -> Iterator[float]:
    return (start + (end - start) * share for share in shares)
