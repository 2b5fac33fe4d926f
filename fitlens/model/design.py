"""From a table and a formula to the design matrix, coded as R's model.matrix codes it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd

from fitlens.data.columns import as_numbers, kind
from fitlens.errors import InputError
from fitlens.limits import enforce
from fitlens.model.formula import Formula, Term
from fitlens.model.syntax import Node
from fitlens.model.variables import LEARNING, Evaluator, Factor
from fitlens.words import count, listing

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Column:
    name: str  # R's: income:typeprof
    label: str  # for people: income × type [prof]
    term: Term  # empty for the intercept
    picks: tuple[int, ...]  # for each of the term's variables, which level or degree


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
    weights_name: str | None
    left_out: dict[str, np.ndarray]  # by reason, the rows that no fit can use
    usable: np.ndarray  # the rows that the model can place, excluded or not
    variables: dict[Node, Factor | np.ndarray]
    learned: dict[Node, Any]

    def suits(self, used: np.ndarray) -> bool:
        """Whether a design built afresh for this subset of its rows would be the same model."""
        factors = (values for values in self.variables.values() if isinstance(values, Factor))
        return (
            used[self.anchors].mean() > 0.5  # so the shift is still among the data
            and not any(node.kind == "call" and node.value in LEARNING for node in self.learned)
            and all(np.bincount(f.codes[used], minlength=len(f.levels)).all() for f in factors)
        )

    def values(self, position: int) -> np.ndarray:
        """A column as the formula defines it; the response is at -1."""
        return self.matrix[position] + self.shift[position]


def build_design(
    data: pd.DataFrame,
    formula: Formula,
    weights: str | None,
    excluded: np.ndarray,
    levels: dict[Node, list[str]] | None = None,
) -> Design:
    """Code the rows that are not `excluded`. `levels` fixes the order of some factors' levels."""
    weight_values = None if weights is None else _weights(data, weights, excluded)
    left_out = _left_out(data, [*formula.columns, *filter(None, [weights])], weight_values)
    usable = reduce(np.logical_and, [~rows for rows in left_out.values()], np.ones(len(data), bool))
    used = usable & ~excluded
    if used.sum() < 2:
        lost = {"excluded": excluded & usable, **left_out}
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
    if weight_values is not None:
        weight_values = np.where(usable & (weight_values > 0), weight_values, 1.0)
    return Design(
        data, formula, columns, matrix, shift, anchors, weight_values, weights, left_out, usable, variables,
        evaluator.learned,
    )  # fmt: skip


def column_values(
    columns: tuple[Column, ...], variables: dict[Node, Factor | np.ndarray], rows: int
) -> Iterator[np.ndarray]:
    for column in columns:
        picked = [(variables[node], pick) for node, pick in zip(column.term, column.picks, strict=True)]
        parts = [v.codes == pick if isinstance(v, Factor) else np.atleast_2d(v)[pick] for v, pick in picked]
        yield reduce(np.multiply, parts) if parts else np.ones(rows, bool)


def _weights(data: pd.DataFrame, name: str, excluded: np.ndarray) -> np.ndarray:
    if kind(data[name]) != "number":
        raise InputError(f"The weights must be numbers, and {name} is not a numeric column.")
    weights = as_numbers(data[name])
    if len(rows := data.index[(weights < 0) & ~excluded]):
        raise InputError(
            f"Weights cannot be negative, but {name} is in {count(len(rows), 'row')} ({listing(rows)}). "
            "Choose other weights, or exclude those rows.",
            rows,
        )
    return weights


def _left_out(data: pd.DataFrame, names: list[str], weights: np.ndarray | None) -> dict[str, np.ndarray]:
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
    seen, left_out = np.zeros(len(data), bool), {}
    for reason, rows in reasons.items():
        if (new := rows & ~seen).any():
            left_out[reason], seen = new, seen | new
    return left_out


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
