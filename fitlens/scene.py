"""A fit as people see it: beside the all-rows fit, with its rows named and coloured."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fitlens.data.columns import as_levels, as_numbers, kind, label_column, row_names
from fitlens.diagnostics.comparison import caution, rebased
from fitlens.diagnostics.findings import Finding, findings
from fitlens.errors import InputError
from fitlens.inference.coefficients import ERRORS, coefficients
from fitlens.model.fit import Fit
from fitlens.model.structure import method
from fitlens.words import count, listing, number

T = TypeVar("T")
MOST_GROUPS = 7


@dataclass(frozen=True)
class Groups:
    """The colour column in a few classes. Code len(names) holds the rest: rare levels and missing values."""

    codes: np.ndarray
    names: list[str]
    ordered: bool
    rest: str  # what that last code holds, if anything


@dataclass(frozen=True, eq=False)
class Scene:
    fit: Fit
    baseline: Fit | None = None  # on all rows, where that can be fitted
    label: str | None = None
    colour: str | None = None
    alpha: float = 0.05
    errors: str = "classical"
    memory: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def ghost(self) -> Fit | None:
        """The all-rows fit, where it differs from the current one."""
        return self.baseline if self.baseline and self.baseline.n != self.fit.n else None

    @property
    def fits(self) -> dict[str, Fit]:
        """The one or two fits to report, each under a heading."""
        if not self.fit.is_excluded.any():
            return {"All rows": self.fit}
        without = f"Without {count(int(self.fit.is_excluded.sum()), 'row')}"
        return ({"All rows": self.ghost} if self.ghost else {}) | {without: self.fit}

    @property
    def labels(self) -> dict[str, str]:
        """Of the coefficients in either fit."""
        return (self.baseline or self.fit).labels | self.fit.labels

    @property
    def method(self) -> str:
        robust = f", with {ERRORS[self.errors]} standard errors" if self.errors != "classical" else ""
        return method(self.fit.design) + robust

    def coefficients(self, fit: Fit) -> pd.DataFrame:
        """At the scene's level, with its kind of standard errors."""
        if (self.alpha, self.errors) == (0.05, "classical"):
            return fit.coefficients
        table = partial(coefficients, fit, 1 - self.alpha, self.errors)
        return self.remember(("coefficients", fit), table) if fit in (self.fit, self.baseline) else table()

    @property
    def caution(self) -> str | None:
        if self.ghost is None:
            return None
        return caution(self.coefficients(self.ghost), self.coefficients(self.fit), self.labels, self.alpha)

    @property
    def findings(self) -> list[Finding]:
        return self.remember("findings", lambda: findings(self.fit, label=self.label))

    def listed(self, rows: Sequence[Hashable] | pd.Index, most: int) -> str:
        """Rows, given by their index, as a phrase of at most this many names."""
        return listing(self.names(self.fit.data.index.get_indexer(pd.Index(rows))), most)

    def names(self, positions: np.ndarray) -> list[str]:
        return row_names(self.fit.data, self.label, positions)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep the latest results derived from this scene, within about 20 million rows' worth."""
        if (value := self.memory.get(key, self)) is self:
            value = self.memory[key] = compute()
            for old in list(self.memory)[: -int(np.clip(20_000_000 // len(self.fit.data), 8, 200))]:
                self.memory.pop(old, None)
        return value

    @cached_property
    def groups(self) -> Groups | None:
        return None if self.colour is None else groups_of(self.fit.data[self.colour])


def groups_of(values: pd.Series) -> Groups:
    if kind(values) != "category" and values.iloc[:: len(values) // 5000 + 1].nunique() > MOST_GROUPS:
        return _classes(values)
    codes, levels = as_levels(values)
    sizes = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    common = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(sizes))])
    renumbered = np.full(len(levels) + 1, len(common))
    renumbered[common] = np.arange(len(common))
    rare = np.count_nonzero(sizes) - len(common)
    rest = [count(int(rare), "other level")] * bool(rare) + ["missing"] * bool((codes < 0).any())
    return Groups(renumbered[codes], [levels[code] for code in common], False, " or ".join(rest))


def scene_of(fit: Fit) -> Scene:
    """A fit with its all-rows twin, and its rows named if a column does that."""
    try:
        baseline = rebased(fit.excluding(np.zeros_like(fit.used)), fit) if fit.is_excluded.any() else fit
    except InputError:
        baseline = None
    return Scene(fit, baseline, label_column(fit.data))


def _classes(values: pd.Series) -> Groups:
    """Fifths of a numeric or date column."""
    numbers = as_numbers(values)
    known = np.isfinite(numbers)
    edges = np.unique(np.quantile(numbers[known], np.linspace(0, 1, 6), method="nearest"))
    dates = kind(values) == "date"
    ends = [f"{pd.Timestamp(edge, unit='D'):%Y-%m-%d}" if dates else number(edge, 4) for edge in edges]
    codes = np.where(known, np.searchsorted(edges[1:-1], numbers), len(edges) - 1)
    return Groups(
        codes, [f"{low} to {high}" for low, high in pairwise(ends)], True, "" if known.all() else "missing"
    )
