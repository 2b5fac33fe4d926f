"""The Analysis: one small value that says everything about a person's work, bar the table itself."""

from collections.abc import Callable, Hashable
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from fitlens.data.columns import as_numbers, kind, label_column
from fitlens.data.examples import EXAMPLES
from fitlens.data.table import Reading, Table
from fitlens.errors import InputError
from fitlens.model.formula import write_formula
from fitlens.model.syntax import quote
from fitlens.words import find


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Simulation(Value):
    """The arguments of `simulate`."""

    rows: int = Field(default=100, ge=5, le=100_000)
    fault: str = "none"
    strength: float = Field(default=0.6, ge=0, le=1)
    seed: int = Field(default=1, ge=0)


class Source(Value):
    key: str  # of an upload in the store, or an example's name
    name: str = Field(max_length=500)
    reading: Reading = Reading()
    digest: str | None = None  # of the file's content, in a link
    points: list[tuple[FiniteFloat, FiniteFloat]] | None = Field(
        default=None, max_length=1000
    )  # the sandbox's
    simulation: Simulation | None = None

    @property
    def is_upload(self) -> bool:
        return self.key not in EXAMPLES and self.points is None and self.simulation is None


class Exclusion(Value):
    rows: list[int]
    reason: str = ""


class Scenario(Value):
    """A model and its exclusions."""

    formula: str
    weights: str | None = None
    ar1: str | None = None
    order: str | None = None
    covariance: Source | None = None
    errors: Literal["classical", "hc3", "newey_west"] = "classical"
    level: float = Field(default=0.95, gt=0, lt=1)
    excluded: list[Exclusion] = []


class Analysis(Scenario):
    version: Literal[1] = 1
    source: Source
    kinds: dict[str, Literal["number", "category"]] = {}
    bases: dict[str, str] = {}
    label: str | None = None
    colour: str | None = None
    scenarios: dict[str, Scenario] = {}

    @property
    def excluded_rows(self) -> list[int]:
        return list(chain.from_iterable(exclusion.rows for exclusion in self.excluded))

    @property
    def reasons(self) -> dict[Hashable, str]:
        return {row: exclusion.reason for exclusion in self.excluded for row in exclusion.rows}

    def but(self, **changes: object) -> "Analysis":
        return self.model_copy(update=changes)


def example(name: str) -> Analysis:
    chosen = EXAMPLES[name := find(name, EXAMPLES, "example")]
    return Analysis(source=Source(key=name, name=f"{name}.csv"), formula=chosen.formula, label=chosen.label)


def first_look(source: Source, data: pd.DataFrame) -> Analysis:
    """A model to start from: the last numeric column on a few of the others."""
    head = data.iloc[:: len(data) // 2000 + 1]
    numeric = [name for name in data.columns if kind(head[name]) == "number" and head[name].nunique() > 1]
    full = [name for name in numeric if head[name].notna().mean() > 0.5] or numeric
    measured = [name for name in full if not _counts_rows(data[name])] or full or list(data.columns[-1:])
    response = "y" if "y" in measured else measured[-1]
    others = [name for name in measured if name != response] or [name for name in full if name != response]
    groups = [
        name
        for name in data.columns
        if kind(head[name]) == "category" and 1 < head[name].nunique() <= len(head) / 3
    ]
    predictors = (others or groups[:1])[: min(max(len(data) // 5, 1), 6)]
    formula = write_formula(quote(response), map(quote, predictors))
    return Analysis(source=source, formula=formula, label=label_column(data))


def _counts_rows(values: pd.Series) -> bool:
    return bool(np.all(np.diff(as_numbers(values)) == 1))


def reopened(current: Analysis, source: Source, read: Callable[[Source], Table]) -> Analysis:
    """The analysis of a newly read file. If it is the current file, or a new version of it, as much of the work
    as still applies."""
    table = read(source)
    fresh = first_look(source, table.data)
    if source.key != current.source.key and not current.source.is_upload:
        return fresh
    try:
        before = read(current.source)
    except InputError:
        return fresh
    if source.key != current.source.key:
        is_version = list(before.data) == list(table.data)
        return _carried(current, before.data, table.data).but(source=source) if is_version else fresh
    start = [(t.reading.sheet, t.reading.header_row, "units" in t.reading.keep) for t in (before, table)]
    named = (
        row
        for each in (current, *current.scenarios.values())
        for group in each.excluded
        for row in group.rows
    )
    same_rows = start[0] == start[1] and max(named, default=0) <= len(table.data)
    kept = current.but(source=source) if list(before.data) == list(table.data) else fresh
    return kept.but(excluded=current.excluded) if same_rows else kept.but(excluded=[], scenarios={})


def _carried(analysis: Analysis, old: pd.DataFrame, new: pd.DataFrame) -> Analysis:
    """The same models on a corrected table. A row stays excluded only if it is unchanged, and in its place."""
    shared = min(len(old), len(new))
    unchanged = np.zeros(len(old), bool)
    unchanged[:shared] = True
    for name in old.columns:
        a, b = (table[name].iloc[:shared] for table in (old, new))
        a, b = (a, b) if a.dtype == b.dtype != "category" else (a.astype(object), b.astype(object))
        unchanged[:shared] &= ((a == b) | (a.isna() & b.isna())).to_numpy()

    def changes(model: Scenario) -> dict[str, Any]:
        kept = (
            [row for row in group.rows if 0 < row <= shared and unchanged[row - 1]]
            for group in model.excluded
        )
        excluded = [
            Exclusion(rows=rows, reason=group.reason)
            for rows, group in zip(kept, model.excluded, strict=True)
            if rows
        ]
        return {"excluded": excluded, "covariance": model.covariance if len(old) == len(new) else None}

    scenarios = {name: model.model_copy(update=changes(model)) for name, model in analysis.scenarios.items()}
    return analysis.but(**changes(analysis), scenarios=scenarios)
