"""Weights: a column, an expression such as 1/x^2, or an estimate from a first, unweighted fit.

An expression may use three things from that fit: `fitted`; `spread`, the line through the absolute residuals
against the fitted values; and `variance(g)`, the residual variance in the row's level of g.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from fitlens.data.columns import kind
from fitlens.errors import InputError
from fitlens.model.core import factorize, solve
from fitlens.model.design import Design, encode, left_out
from fitlens.model.syntax import Node, column, parse
from fitlens.model.variables import Evaluator, Factor
from fitlens.words import count, find, listing

STAGED = ("fitted", "spread")


def parse_weights(text: str, columns: list[str]) -> Node:
    if not isinstance(text, str):
        raise InputError("Give the weights as the name of a column, or as an expression such as 1/x^2.")
    if text.casefold() in map(str.casefold, columns):
        return column(find(text, columns, "column"))
    return parse(text, lambda name: name if name in STAGED else find(name, columns, "column"))


def is_staged(node: Node, data: pd.DataFrame) -> bool:
    return any(name not in data.columns for name in node.columns) or bool(_variances(node))


def given_weights(node: Node, data: pd.DataFrame, excluded: np.ndarray) -> np.ndarray:
    """NaN where a value that they need is missing. Those of `excluded` rows go unchecked."""
    if node.kind == "name" and kind(data[node.value]) != "number":
        raise InputError(f"The weights must be numbers, and {node.value} is not a numeric column.")
    used = ~np.logical_or.reduce([excluded, *left_out(data, node.columns).values()])
    weights = Evaluator(data, used).numbers(node)
    _refuse(data.index[(weights < 0) & ~excluded], f"Weights cannot be negative, but {node.name} is")
    return weights


def with_estimated_weights(node: Node, design: Design, used: np.ndarray) -> Design:
    solution = solve(factorize(design.matrix, used).r, design.shift)
    residual = (solution.to_residual @ design.matrix)[used]
    if not solution.rss:
        raise InputError("The unweighted fit is perfect, so there is no spread to estimate weights from.")
    fitted = design.values(-1)[used] - residual
    centre = fitted.mean()
    line = np.linalg.lstsq(np.c_[np.ones(len(fitted)), fitted - centre], np.abs(residual))[0]
    learned: dict[Node, object] = {}
    variances = {
        call: _by_level(call, Evaluator(design.data, used, learned), residual) for call in _variances(node)
    }

    def weigh(data: pd.DataFrame) -> np.ndarray:
        first = design.shift[-1] - solution.to_residual[:-1] @ encode(design, data)
        made = {"fitted": first, "spread": line[0] + line[1] * (first - centre)}
        evaluator = Evaluator(data, np.zeros(len(data), bool), dict(learned))
        evaluator.given.update({column(name): made[name] for name in STAGED if name not in design.data})
        evaluator.given.update({call: of(evaluator) for call, of in variances.items()})
        return evaluator.numbers(node)

    if "spread" in node.columns and "spread" not in design.data:
        falls = line[0] + line[1] * (fitted - centre) <= 0
        _refuse(design.data.index[used][falls], "The line through the absolute residuals is below zero")
    weights = weigh(design.data)
    fine = np.isfinite(weights) & (weights > 0)
    _refuse(design.data.index[used & ~fine], f"{node.name} is not a positive number")
    return replace(design, weights=np.where(fine, weights, 1.0), weigh=weigh)


def _variances(node: Node) -> list[Node]:
    return [part for part in node.walk() if part.kind == "call" and part.value == "variance"]


def _by_level(call: Node, evaluator: Evaluator, residual: np.ndarray) -> Callable[[Evaluator], np.ndarray]:
    """Each level's sum of squared residuals over its rows less one, as a function of some rows."""

    def codes(rows: Evaluator) -> np.ndarray:
        factor = rows.variable(Node("call", call.parts, "factor"))
        assert isinstance(factor, Factor)
        return factor.codes

    own = codes(evaluator)[evaluator.used]
    sizes = np.bincount(own)
    _refuse(
        evaluator.data.index[evaluator.used][sizes[own] < 2],
        f"{call.name} needs two rows to a level, but has one",
    )
    variances = np.append(np.bincount(own, residual**2) / (sizes - 1), np.nan)
    return lambda rows: variances[codes(rows)]


def _refuse(rows: pd.Index, problem: str) -> None:
    if len(rows):
        where = f"{count(len(rows), 'row')} ({listing(rows)})"
        raise InputError(f"{problem} in {where}. Choose other weights, or exclude those rows.", rows)
