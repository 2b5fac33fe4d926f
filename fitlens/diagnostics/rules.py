"""Rules that pick rows, such as "Cook's distance above 4/n". A rule is applied once; the rows are what is kept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitlens.data.columns import as_levels, kind
from fitlens.data.query import meets
from fitlens.errors import InputError
from fitlens.model.fit import Fit
from fitlens.model.measures import NAMES
from fitlens.words import find, number

MEASURES = {
    "cooks_d": NAMES["cooks_d"],
    "studentized": "|Studentized residual|",
    "leverage": NAMES["leverage"],
    "dffits": "|DFFITS|",
    "hadi": NAMES["hadi"],
}
MOST_LEVELS = 1000
TESTS = {"greaterThan": "above", "lessThan": "below", "equals": "is", "notEqual": "is not"}


@dataclass(frozen=True)
class Match:
    rows: pd.Index  # of the rows in the fit, those that meet the rule
    reason: str


def by_measure(fit: Fit, measure: str, test: str, value: str) -> Match:
    """`value` is a number, which may end in /n or p/n."""
    values = np.abs(getattr(fit.measures, measure := find(measure, MEASURES, "measure")))
    text = value.replace(" ", "")
    size = text.removesuffix("/n").removesuffix("p") if text.endswith("/n") else text
    try:
        bound = float(size) * {"": 1, "/n": 1 / fit.n, "p/n": len(fit.columns) / fit.n}[text[len(size) :]]
    except ValueError:
        raise InputError(f"“{value}” is not a number. Write one such as 0.5, 4/n or 3p/n.") from None
    shown = (text if size == text else f"{text} ({number(bound)})") + f", in the fit to {fit.n:,} rows"
    return _match(fit, meets(pd.Series(values), test, bound), MEASURES[measure], test, shown)


def has_few_levels(values: pd.Series) -> bool:
    """Few enough to choose from. The start alone gives away a column of names."""
    return all(part.nunique() <= MOST_LEVELS for part in (values.head(10 * MOST_LEVELS), values))


def by_column(fit: Fit, column: str, test: str, value: str) -> Match:
    values = fit.data[find(column, fit.data.columns, "column")]
    if kind(values) != "category" or not has_few_levels(values):
        return _match(fit, meets(values, test, value), column, test, value)
    codes, levels = as_levels(values)
    same = codes == levels.index(find(value, levels, "level"))
    return _match(fit, same if test == "equals" else ~same & (codes >= 0), column, test, value)


def _match(fit: Fit, mask: np.ndarray, subject: str, test: str, value: str) -> Match:
    return Match(fit.data.index[mask & fit.used], f"{subject} {TESTS[test]} {value}")
