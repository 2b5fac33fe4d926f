"""The analysis that a newly read table opens with."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fitlens.analysis import Analysis, Exclusion, Scenario, Source
from fitlens.data.columns import as_numbers, kind, label_column
from fitlens.data.table import Table
from fitlens.errors import InputError
from fitlens.model.formula import write_formula
from fitlens.model.syntax import quote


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
    same_rows = start[0] == start[1] and max(_ever_excluded(current), default=0) <= len(table.data)
    kept = current.but(source=source) if list(before.data) == list(table.data) else fresh
    return kept.but(excluded=current.excluded) if same_rows else kept.but(excluded=[], scenarios={})


def _ever_excluded(analysis: Analysis) -> list[int]:
    """The rows excluded now, or in a scenario."""
    return [
        row
        for model in (analysis, *analysis.scenarios.values())
        for group in model.excluded
        for row in group.rows
    ]


def _carried(analysis: Analysis, old: pd.DataFrame, new: pd.DataFrame) -> Analysis:
    """The same models on a corrected table. A row stays excluded only if it is there unchanged."""
    moved = _moved(old, new) if _ever_excluded(analysis) else []

    def changes(model: Scenario) -> dict[str, Any]:
        kept = (
            [moved[row - 1] for row in group.rows if 0 < row <= len(old) and moved[row - 1]]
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


def _moved(old: pd.DataFrame, new: pd.DataFrame) -> list[int]:
    """Each old row's number in the new table, or 0 where it has changed, gone or cannot be told from its twins."""

    def contents(table: pd.DataFrame) -> pd.Series:
        cells = {
            name: v.astype("str") if kind(v) == "category" else as_numbers(v) for name, v in table.items()
        }
        return pd.util.hash_pandas_object(pd.DataFrame(cells, table.index), index=False)

    before, after = contents(old), contents(new)
    single = after.drop_duplicates(keep=False)
    numbers = before.map(pd.Series(single.index, single.to_numpy())).where(~before.duplicated(keep=False))
    stayed = before == after.reindex(before.index, fill_value=0)
    if stayed.mean() > 0.9:
        numbers = numbers.mask(stayed, before.index.to_series())
    return (numbers.fillna(0).astype(int) * (numbers.notna().mean() > 0.5)).tolist()  # or it is other data
