"""The data behind added-variable and component-plus-residual plots."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from fitlens.model.fit import Fit
from fitlens.model.syntax import Node
from fitlens.model.variables import Evaluator, Factor
from fitlens.words import find


def added_variable(fit: Fit, coefficient: str) -> pd.DataFrame:
    """The coefficient's column (x) and the response (y), each as its residual on the other columns.

    The weighted slope of y on x through the origin is the coefficient. R: car::avPlot.
    """
    x, y = adjusted(fit, fit.position(coefficient))
    return fit.frame({"x": x, "y": y})


def adjusted(fit: Fit, j: int) -> tuple[np.ndarray, np.ndarray]:
    """`added_variable` over the whole table, excluded rows included."""
    x = fit.measures.catcher(j)
    x /= np.sum(fit.solution.root[j] ** 2)
    return x, fit.measures.own_residual + fit.solution.estimates[j] * x


def component_residual(fit: Fit, term: str) -> pd.DataFrame:
    """The term's values (x) against e + b x (y), uncentred; a term of several columns uses their sum.

    For a factor x is the level, and for an interaction of several columns it is that sum. R: car::crPlot,
    which centres y.
    """
    part = component(fit, term)
    x = part.x if part.levels is None else np.array(part.levels, object)[part.x]
    return fit.frame({"x": x, "y": part.values + fit.measures.residual})


@dataclass(frozen=True)
class Component:
    """What one term adds to each row's fitted value, and what to plot that against."""

    values: np.ndarray
    x: np.ndarray
    x_name: str
    levels: list[str] | None = None  # for a factor; x then holds level numbers
    variable: Node | None = None  # what x is, unless it is a sum or product
    curved: bool = False


def component(fit: Fit, term: str) -> Component:
    name = find(term, fit.terms, "term with an estimate")
    positions = fit.terms[name]
    columns = [fit.solution.kept[j] for j in positions]
    estimates = fit.solution.estimates[positions]
    values = reduce(np.add, (b * fit.design.values(j) for b, j in zip(estimates, columns, strict=True)))
    first, *others = fit.columns[positions[0]].term
    variable = fit.design.variables[first]
    if others:
        if len(columns) == 1:
            return Component(values, fit.design.values(columns[0]), name)
        return Component(values, values, f"{name} (component)")
    if isinstance(variable, Factor):
        return Component(values, variable.codes, name, variable.levels, first)
    if variable.ndim == 2:
        first = first.parts[0]
        variable = Evaluator(fit.data, fit.used, fit.design.learned).numbers(first)
    return Component(values, variable, first.name, None, first, len(columns) > 1)
