"""From an Analysis to its table, fit and scene. Pure functions, behind bounded caches."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from fitlens.analysis import Analysis, Source
from fitlens.data import store
from fitlens.data.columns import retype
from fitlens.data.examples import EXAMPLES, FOLDER
from fitlens.data.reader import read_table
from fitlens.data.simulation import simulate
from fitlens.data.table import Reading, Table
from fitlens.diagnostics.comparison import rebased
from fitlens.errors import InputError
from fitlens.model.fit import Fit, fit
from fitlens.scene import Scene
from fitlens.words import find

F = TypeVar("F", bound=Callable[..., Any])
TABLE = {"source", "kinds", "bases"}
MODEL = {*TABLE, "formula", "weights", "ar1", "order", "covariance"}


def _share(size: int) -> float:
    """Of a cache, for an entry of this many bytes: 150 small ones fill it, or 30 MB, or 6 large ones, or 3 huge."""
    return max(1 / 150, min(size / 30e6, 1 / 6), min(size / 800e6, 1 / 3)) * 0.999


def _cache(fields: set[str] | None, size: Callable[[Any], int], by_rows: bool = False) -> Callable[[F], F]:
    """Cache by these fields, and `by_rows` excluded. `size` gives an entry's bytes."""

    def key(value: Analysis | Source) -> bytes:
        rows = np.array(value.excluded_rows if isinstance(value, Analysis) and by_rows else [])
        return hashlib.sha256(
            value.model_dump_json(include=fields).encode() + np.sort(rows).tobytes()
        ).digest()

    cache: LRUCache[bytes, Any] = LRUCache(1, lambda entry: _share(size(entry)))
    return cast(Callable[[F], F], cached(cache, key, condition=threading.Condition()))


def table(source: Source) -> Table:
    _check(source)
    return _table(source)


def data(analysis: Analysis) -> pd.DataFrame:
    """The table with the column types and base levels that the analysis asks for."""
    _check(analysis.source)
    return _data(analysis)


def scene(analysis: Analysis) -> Scene:
    _check(analysis.source)
    return _scene(analysis)


def scenarios(analysis: Analysis) -> dict[str, Analysis]:
    return {name: analysis.but(**dict(scenario)) for name, scenario in analysis.scenarios.items()}


def scenes(named: Iterable[tuple[str, Analysis]]) -> tuple[list[tuple[str, Scene]], list[str]]:
    """Those of these analyses that can be fitted, and what is wrong with the others."""
    fitted, problems = [], []
    for name, analysis in named:
        try:
            fitted.append((name, scene(analysis)))
        except InputError as error:
            problems.append(f"{name}: {error}")
    return fitted, problems


def model_key(analysis: Analysis) -> str:
    """The same for analyses that differ only in their exclusions, labels or colours, or in what can be dragged."""
    dragged: Any = {"source": {"points": True, "simulation": {"strength", "seed"}}}
    return hashlib.sha256(analysis.model_dump_json(include=MODEL, exclude=dragged).encode()).hexdigest()[:16]


def mask(rows: list[int], length: int) -> np.ndarray:
    """True at these row numbers."""
    positions = np.array(rows) - 1
    if rows and not 0 <= positions.min() <= positions.max() < length:
        raise InputError(f"The analysis names rows that this table, of {length:,} rows, does not have.")
    chosen = np.zeros(length, bool)
    chosen[positions.astype(int)] = True
    return chosen


def _check(source: Source) -> None:
    """A deleted upload must not live on in a cache."""
    if source.is_upload:
        store.locate(source.key, source.name)


@_cache(None, lambda table: 8 * table.data.size)
def _table(source: Source) -> Table:
    if source.points is not None:
        return Table(pd.DataFrame(source.points, pd.RangeIndex(1, len(source.points) + 1), ["x", "y"]))
    if source.simulation:
        return Table(simulate(**dict(source.simulation)))
    if source.key in EXAMPLES:
        return read_table(FOLDER / f"{source.key}.csv", source.reading)
    return store.table(source.key, source.name, source.reading)


@_cache(TABLE, lambda frame: 8 * frame.size)
def _data(analysis: Analysis) -> pd.DataFrame:
    return retype(_table(analysis.source).data, analysis.kinds, analysis.bases)


@_cache(MODEL, lambda fitted: 2 * fitted.design.matrix.nbytes if fitted else 0)
def _baseline(analysis: Analysis) -> Fit | None:
    try:
        return _fit(analysis, [])
    except InputError:  # the exclusions may cure it; if not, the current fit raises the same error
        return None


@_cache({*MODEL, "label", "colour", "errors", "level"}, lambda scene: 200 * len(scene.fit.data), by_rows=True)
def _scene(analysis: Analysis) -> Scene:
    frame, whole, rows = _data(analysis), _baseline(analysis), analysis.excluded_rows
    label, colour = (
        name and find(name, frame.columns, "column") for name in (analysis.label, analysis.colour)
    )
    excluded = mask(rows, len(frame))
    current = _fit(analysis, rows) if whole is None else whole.excluding(excluded) if rows else whole
    return Scene(
        current,
        whole and rebased(whole, current),
        label,
        colour,
        round(1 - analysis.level, 12),
        analysis.errors,
    )


def _fit(analysis: Analysis, rows: list[int]) -> Fit:
    frame = _data(analysis)
    matrix = covariance(analysis.covariance, len(frame)) if analysis.covariance else None
    return fit(
        frame,
        analysis.formula,
        analysis.weights,
        rows,
        ar1=analysis.ar1,
        order=analysis.order,
        covariance=matrix,
    )


def covariance(source: Source, size: int) -> pd.DataFrame:
    """A square matrix, whether or not its file has a header row and a column of row names."""
    matrix = table(source).data
    if len(matrix) == size - 1:
        matrix = table(source.model_copy(update={"reading": Reading(header_row=0)})).data
    return (
        matrix.iloc[-size:, -size:] if max(matrix.shape) == size + 1 and min(matrix.shape) >= size else matrix
    )
