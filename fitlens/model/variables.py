"""The values of a formula's variables: columns, arithmetic and the listed transforms."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from fitlens.data.columns import as_levels, as_numbers, kind
from fitlens.errors import InputError
from fitlens.limits import enforce
from fitlens.model.syntax import Node
from fitlens.words import count, listing

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": lambda *parts: reduce(np.add, parts),
    "negate": np.negative,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "()": lambda x: x,
}
# Each function of one number, with what it needs where it is not defined everywhere.
FUNCTIONS: dict[str, tuple[Callable[..., Any], str]] = {
    "I": (lambda x: x, ""),
    "log": (np.log, "values above 0"),
    "log2": (np.log2, "values above 0"),
    "log10": (np.log10, "values above 0"),
    "log1p": (np.log1p, "values above −1"),
    "sqrt": (np.sqrt, "values of 0 or more"),
    "exp": (np.exp, ""),
    "abs": (np.abs, ""),
    "logit": (special.logit, "proportions strictly between 0 and 1"),
    "asin": (np.arcsin, "values from −1 to 1"),
    "asinh": (np.arcsinh, ""),
    "sin": (np.sin, ""),
    "cos": (np.cos, ""),
}
FACTORS = ("factor", "C", "as.factor")
LEARNING = ("center", "scale", "poly")  # these depend on which rows are in the fit


@dataclass(frozen=True)
class Factor:
    codes: np.ndarray  # -1 where the row has none of the levels
    levels: list[str]


@dataclass(frozen=True)
class Evaluator:
    """Evaluates variables on `data`. Levels, centres and scales come from the `used` rows and are kept in
    `learned`; given an earlier `learned`, new rows are coded in the same way."""

    data: pd.DataFrame
    used: np.ndarray
    learned: dict[Node, Any] = field(default_factory=dict)
    given: dict[Node, np.ndarray] = field(default_factory=dict)  # values that are not in the table

    def variable(self, node: Node) -> Factor | np.ndarray:
        """A Factor, a vector, or for poly() one vector per degree."""
        if node.kind == "name" and (node in self.learned or kind(self.data[node.value]) == "category"):
            return self._factor(node, self.data[node.value])
        if node.kind == "call" and node.value in FACTORS:
            (inner,) = _arguments(node, 1)
            values = self.data[inner.value] if inner.kind == "name" else pd.Series(self.numbers(inner))
            return self._factor(node, values)
        if node.kind == "call" and node.value == "poly":
            return self._polynomials(node)
        return self.numbers(node)

    def numbers(self, node: Node) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._compute(node), len(self.data))

    def _compute(self, node: Node) -> Any:
        if node in self.given:
            return self.given[node]
        if node.kind == "number":
            return np.float64(node.value)
        if node.kind == "name":
            values = self.data[node.value]
            if kind(values) == "category" and not pd.api.types.is_bool_dtype(values):
                examples = listing([f"“{value}”" for value in values.dropna().head(50).unique()[:2]])
                raise InputError(
                    f"{node.name} holds categories, such as {examples}, where numbers are needed."
                )
            return as_numbers(values)
        if node.kind in OPERATORS:
            return self._finite(node, OPERATORS[node.kind](*map(self._compute, node.parts)), "")
        if node.kind == "call" and node.value in FUNCTIONS:
            function, needs = FUNCTIONS[node.value]
            return self._finite(node, function(self._compute(*_arguments(node, 1))), needs)
        if node.kind == "call" and node.value in ("center", "scale"):
            x = self.numbers(*_arguments(node, 1))
            mean, spread = self._learn(node, lambda: (x[self.used].mean(), x[self.used].std(ddof=1)))
            return (x - mean) / (spread if node.value == "scale" and spread > 0 else 1)
        if node.kind == "call" and node.value not in (*FACTORS, "poly"):
            raise InputError(
                f"There is no function called “{node.value}”. Use {', '.join([*FUNCTIONS, *LEARNING])} or "
                "factor. If this is a column's name, put it between backticks."
            )
        raise InputError(f"{node.name} cannot be used as a number.")

    def _finite(self, node: Node, values: Any, needs: str) -> Any:
        bad = self.used & ~np.isfinite(values)
        if bad.any():
            rows = self.data.index[bad]
            cause = f"{node.value} needs {needs}" if needs else "the result is not a finite number"
            raise InputError(
                f"{node.name} cannot be computed for {count(len(rows), 'row')} ({listing(rows)}): {cause}. "
                "Choose another transform, or exclude those rows.",
                rows,
            )
        return values

    def _learn(self, node: Node, learn: Callable[[], Any]) -> Any:
        if node not in self.learned:
            self.learned[node] = learn()
        return self.learned[node]

    def _factor(self, node: Node, values: pd.Series) -> Factor:
        if node not in self.learned and len(values) > 10_000:  # refuse an identifier before sorting it
            _check_levels(node, values[self.used].nunique())
        codes, found = as_levels(values)
        present = np.flatnonzero(np.bincount(codes[self.used], minlength=len(found)))
        levels = self._learn(node, lambda: [found[code] for code in present])
        _check_levels(node, len(levels))
        if levels != found:
            codes = np.append(pd.Index(levels).get_indexer(pd.Index(found)), -1)[codes]
        return Factor(codes, levels)

    def _polynomials(self, node: Node) -> np.ndarray:
        """R's orthonormal polynomials, by their three-term recurrence."""
        inner, power = _arguments(node, 2)
        if not (power.kind == "number" and power.value.isdigit() and 1 <= float(power.value) <= 20):
            raise InputError(f"The degree in {node.name} must be a whole number from 1 to 20.")
        x, degree = self.numbers(inner), int(float(power.value))
        if node not in self.learned and len(pd.unique(x[self.used])) <= degree:
            raise InputError(f"{node.name} needs more than {degree} different values. Lower the degree.")
        steps = self._learn(node, list)
        with np.errstate(all="ignore"):
            basis = [np.zeros(len(x)), np.ones(len(x))]
            for k in range(degree):
                if len(steps) == k:
                    last, before = basis[-1][self.used], basis[-2][self.used]
                    centre = (x[self.used] * last) @ last / (last @ last)
                    back = (x[self.used] * last) @ before
                    back = back / (before @ before) if k else 0
                    size = np.linalg.norm((x[self.used] - centre) * last - back * before)
                    steps.append((centre, back, size))
                centre, back, size = steps[k]
                basis.append(self._finite(node, ((x - centre) * basis[-1] - back * basis[-2]) / size, ""))
        return np.array(basis[2:])


def _check_levels(node: Node, levels: int) -> None:
    advice = "A column that identifies rows cannot be a predictor; use it as the label."
    enforce("model_columns", levels, f"{node.name} has {levels:,} levels", advice)


def _arguments(node: Node, expected: int) -> tuple[Node, ...]:
    if len(node.parts) != expected:
        raise InputError(
            f"{node.value}() takes {count(expected, 'argument')}, but {node.name} gives it more or fewer."
        )
    return node.parts
