"""From a table and a formula to the design matrix, coded as R's model.matrix codes it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, product
from typing import Any, Protocol

import numpy as np
import pandas as pd

from fitlens.data.columns import as_numbers, kind
from fitlens.errors import InputError
from fitlens.limits import enforce
from fitlens.model.formula import Formula, Term
from fitlens.model.syntax import Node
from fitlens.model.variables import LEARNING, Evaluator, Factor
from fitlens.words import listing

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Column:
    name: str  # R's: income:typeprof
    label: str  # for people: income × type [prof]
    term: Term  # empty for the intercept
    picks: tuple[int, ...]  # for each of the term's variables, which level or degree


@dataclass(frozen=True, eq=False)
class Structure:
    """What is assumed of the errors. At most one of `weights`, `ar1` and `covariance` is set."""

    weights: Node | None = None
    ar1: str | None = None
    order: str | None = None  # the column that puts the rows in order of time
    covariance: np.ndarray | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return self.weights.columns if self.weights else (self.order,) if self.ar1 and self.order else ()


class Whitening(Protocol):
    """Transforms a design's rows so that their errors are independent."""

    @property
    def variance(self) -> float: ...
    @property
    def log_determinant(self) -> float: ...
    def __call__(self, design: "Design") -> "Design": ...


@dataclass(frozen=True, eq=False)
class Design:
    """Every array spans the whole table, so that a position always means the same row."""

    data: pd.DataFrame
    formula: Formula
    columns: tuple[Column, ...]
    matrix: np.ndarray  # one contiguous vector per column, then the response; each less its `shift`
    shift: np.ndarray  # a typical value of each. Taking it off keeps the digits of, say, a timestamp
    anchors: np.ndarray  # the rows that `shift` is the median of
    weights: np.ndarray | None
    structure: Structure
    left_out: dict[str, np.ndarray]  # by reason, the rows that no fit can use
    usable: np.ndarray  # the rows that the model can place, excluded or not
    variables: dict[Node, Factor | np.ndarray]
    learned: dict[Node, Any]
    weigh: Callable[[pd.DataFrame], np.ndarray] | None = None  # gives other rows their weights
    estimated: bool = False  # the weights come from a first fit
    whitening: Whitening | None = None  # with correlated errors, what made `matrix` out of `plain`'s
    plain: "Design | None" = None

    @property
    def weights_name(self) -> str | None:
        return self.structure.weights.name if self.structure.weights else None

    @property
    def rows_interact(self) -> bool:
        """Whether excluding a row changes the others' weights or transformed values."""
        return self.estimated or self.whitening is not None

    def suits(self, used: np.ndarray) -> bool:
        """Whether a design built afresh for this subset of its rows would be the same model."""
        factors = (values for values in self.variables.values() if isinstance(values, Factor))
        return (
            not self.rows_interact
            and used[self.anchors].mean() > 0.5  # so the shift is still among the data
            and not any(node.kind == "call" and node.value in LEARNING for node in self.learned)
            and all(np.bincount(f.codes[used], minlength=len(f.levels)).all() for f in factors)
        )

    def values(self, position: int) -> np.ndarray:
        """A column as the formula defines it; the response is at -1."""
        return (self.plain or self).matrix[position] + self.shift[position]


def build_design(
    data: pd.DataFrame,
    formula: Formula,
    structure: Structure,
    excluded: np.ndarray,
    weights: np.ndarray | None,
    levels: dict[Node, list[str]] | None = None,
) -> Design:
    """Code the rows that are not `excluded`. `levels` fixes the order of some factors' levels."""
    unusable = left_out(
        data, [name for name in (*formula.columns, *structure.columns) if name in data], weights
    )
    usable = reduce(np.logical_and, [~rows for rows in unusable.values()], np.ones(len(data), bool))
    used = usable & ~excluded
    if used.sum() < 2:
        lost = {"excluded": excluded & usable, **unusable}
        why = listing([f"{rows.sum():,} {reason}" for reason, rows in lost.items() if rows.any()])
        raise InputError(
            f"Too few rows are left to fit a model: {used.sum()} of {len(data):,}"
            + (f" ({why}). Restore some, or drop the columns that are incomplete." if why else ".")
        )
    evaluator = Evaluator(data, used, dict(levels or {}))
    response = evaluator.numbers(formula.response)
    variables = {node: evaluator.variable(node) for node in formula.variables}
    columns = _columns(formula, variables)
    cells = len(data) * len(columns)
    enforce("cells", cells, f"The model has {cells:,} cells (rows × columns)", "Use fewer predictors.")

    positions = np.flatnonzero(used)
    anchors = positions[:: len(positions) // 200 + 1]
    matrix, shift = np.empty((len(columns) + 1, len(data))), np.zeros(len(columns) + 1)
    with np.errstate(all="ignore"):
        for j, values in enumerate(chain(column_values(columns, variables, len(data)), [response])):
            if formula.intercept and j and values.dtype != bool:
                shift[j] = np.sort(values[anchors])[len(anchors) // 2]
            np.subtract(values, shift[j], out=matrix[j])
    if excluded.any():  # an excluded row may have a level that is gone, or no logarithm
        usable[excluded] &= np.isfinite(matrix[:, excluded]).all(axis=0)
        for factor in variables.values():
            if isinstance(factor, Factor):
                usable &= factor.codes >= 0
    matrix[:, np.flatnonzero(~usable)] = 0
    if weights is not None:
        weights = np.where(usable & (weights > 0), weights, 1.0)
    return Design(
        data, formula, columns, matrix, shift, anchors, weights, structure, unusable, usable, variables,
        evaluator.learned,
    )  # fmt: skip


def column_values(
    columns: tuple[Column, ...], variables: dict[Node, Factor | np.ndarray], rows: int
) -> Iterator[np.ndarray]:
    for column in columns:
        picked = [(variables[node], pick) for node, pick in zip(column.term, column.picks, strict=True)]
        parts = [v.codes == pick if isinstance(v, Factor) else np.atleast_2d(v)[pick] for v, pick in picked]
        yield reduce(np.multiply, parts) if parts else np.ones(rows, bool)


def encode(design: Design, data: pd.DataFrame) -> np.ndarray:
    """Other rows, coded and shifted as the design's columns are. NaN where a row cannot be."""
    evaluator = Evaluator(data, np.zeros(len(data), bool), dict(design.learned))
    variables = {node: evaluator.variable(node) for node in design.formula.variables}
    with np.errstate(all="ignore"):
        matrix = (
            np.array(list(column_values(design.columns, variables, len(data))), float)
            - design.shift[:-1, None]
        )
    unknown = [factor.codes < 0 for factor in variables.values() if isinstance(factor, Factor)]
    matrix[:, np.logical_or.reduce([~np.isfinite(matrix).all(axis=0), *unknown])] = np.nan
    return matrix


def left_out(
    data: pd.DataFrame, names: Iterable[str], weights: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Each unusable row, under the first reason that applies to it."""
    reasons = {}
    for name in names:
        values = data[name]
        if kind(values) == "category":
            reasons[f"missing {name}"] = values.isna().to_numpy()
        elif not np.isfinite(numbers := as_numbers(values)).all():
            reasons[f"missing {name}"], reasons[f"infinite {name}"] = np.isnan(numbers), np.isinf(numbers)
    if weights is not None:
        reasons["zero weight"] = weights == 0
    seen, found = np.zeros(len(data), bool), {}
    for reason, rows in reasons.items():
        if (new := rows & ~seen).any():
            found[reason], seen = new, seen | new
    return found


def _columns(formula: Formula, variables: dict[Node, Factor | np.ndarray]) -> tuple[Column, ...]:
    """Treatment contrasts. A factor keeps its base level where no earlier term stands in for it."""
    columns = [Column(INTERCEPT, "Intercept", (), ())] if formula.intercept else []
    earlier: list[set[Node]] = []
    has_constant = formula.intercept
    for term in formula.terms:
        options = []
        for node in term:
            values, rest = variables[node], set(term) - {node}
            if isinstance(values, Factor):
                covered = has_constant and (not rest or any(rest <= other for other in earlier))
                options.append(list(enumerate(values.levels))[covered:])
                has_constant = True
            else:
                options.append(
                    [(k, str(k + 1)) for k in range(len(values))] if values.ndim == 2 else [(0, "")]
                )
        total = len(columns) + math.prod(map(len, options))
        enforce(
            "model_columns", total, f"The model has {total:,} columns or more", "Use fewer terms or levels."
        )
        for choice in product(*reversed(options)):
            parts = [(node.name, level) for node, (_, level) in zip(term, reversed(choice), strict=True)]
            name = ":".join(name + level for name, level in parts)
            label = " × ".join(f"{name} [{level}]" if level else name for name, level in parts)
            while any(column.name == name for column in columns):
                name += "'"
            columns.append(Column(name, label, term, tuple(pick for pick, _ in reversed(choice))))
        earlier.append(set(term))
    return tuple(columns)
