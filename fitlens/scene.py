"""A fit as people see it: beside the all-rows fit, with its rows named and coloured."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fitlens.data.columns import as_levels, as_numbers, as_text, kind
from fitlens.model.fit import Fit
from fitlens.words import number

T = TypeVar("T")
MOST_GROUPS = 7


@dataclass(frozen=True)
class Groups:
    """The colour column in a few classes. Code len(names) holds the rest: rare levels and missing values."""

    codes: np.ndarray
    names: list[str]
    ordered: bool


@dataclass(frozen=True, eq=False)
class Scene:
    fit: Fit
    baseline: Fit | None = None  # on all rows, where that can be fitted
    label: str | None = None
    colour: str | None = None
    memory: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def ghost(self) -> Fit | None:
        """The all-rows fit, where it differs from the current one."""
        return self.baseline if self.baseline and self.baseline.n != self.fit.n else None

    def names(self, positions: np.ndarray) -> list[str]:
        return row_names(self.fit.data, self.label, positions)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep the latest results derived from this scene, within about 20 million rows' worth."""
        if (value := self.memory.get(key, self)) is self:
            value = self.memory[key] = compute()
            for old in list(self.memory)[: -max(20_000_000 // len(self.fit.data), 8)]:
                self.memory.pop(old, None)
        return value

    @cached_property
    def groups(self) -> Groups | None:
        if self.colour is None:
            return None
        values = self.fit.data[self.colour]
        if kind(values) != "category" and values.iloc[:: len(values) // 5000 + 1].nunique() > MOST_GROUPS:
            return _classes(values)
        codes, levels = as_levels(values)
        sizes = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
        common = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(sizes))])
        renumbered = np.full(len(levels) + 1, len(common))
        renumbered[common] = np.arange(len(common))
        return Groups(renumbered[codes], [levels[code] for code in common], ordered=False)


def row_names(data: pd.DataFrame, label: str | None, positions: np.ndarray) -> list[str]:
    """Each row's label, or its number where it has none."""
    numbers = [str(row) for row in data.index[positions]]
    if label not in data.columns:
        return numbers
    labels = data[label].array.take(positions)
    return [as_text(text) or fallback for text, fallback in zip(labels, numbers, strict=True)]


def _classes(values: pd.Series) -> Groups:
    """Fifths of a numeric or date column."""
    numbers = as_numbers(values)
    known = np.isfinite(numbers)
    edges = np.unique(np.quantile(numbers[known], np.linspace(0, 1, 6), method="nearest"))
    dates = kind(values) == "date"
    ends = [f"{pd.Timestamp(edge, unit='D'):%Y-%m-%d}" if dates else number(edge, 4) for edge in edges]
    codes = np.where(known, np.searchsorted(edges[1:-1], numbers), len(edges) - 1)
    return Groups(codes, [f"{low} to {high}" for low, high in pairwise(ends)], ordered=True)
