"""One model against another: any two, groups sharing a line, and a predictor that might be added."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitlens.data.columns import kind
from fitlens.errors import InputError, check_alpha
from fitlens.inference.anova import f_test
from fitlens.model.fit import Fit, on_same_rows
from fitlens.model.formula import term_text, write_formula
from fitlens.model.syntax import quote
from fitlens.words import find

MOST_LEVELS = 30
VERDICTS = {  # by whether it is significant, and whether it moves another coefficient
    (False, False): "no use",
    (True, False): "useful",
    (True, True): "useful, but overlaps other predictors",
    (False, True): "a sign of collinearity",
}


@dataclass(frozen=True)
class Comparison:
    first: Fit
    second: Fit
    nested: bool  # if not, f and p are NaN
    f: float
    df: int
    df_residual: int
    p: float


def compare(fit: Fit, formula: str) -> Comparison:
    """Fit another model to the same rows and weights; if one lies within the other, test it. R: anova(a, b)."""
    first, second = on_same_rows(fit, formula)
    small, large = sorted((first, second), key=lambda each: len(each.columns))
    df, nested = len(large.columns) - len(small.columns), False
    if small.formula.response == large.formula.response:
        terms = map(term_text, large.formula.terms + small.formula.terms)
        both = write_formula(
            large.formula.response.text, terms, large.formula.intercept or small.formula.intercept
        )
        try:
            nested = len(on_same_rows(first, both)[1].columns) == len(large.columns)
        except InputError:  # too many columns for the rows: more than the larger model has
            nested = False
    f, p = f_test(small.solution.rss - large.solution.rss, df * nested, large.solution.rss, large.df_residual)
    return Comparison(first, second, nested, f, df, large.df_residual, p)


def compare_groups(fit: Fit, column: str) -> pd.DataFrame:
    """Whether the levels of `column` share an intercept, the slopes or both: f, df, df_residual, p, and the
    formula that sharing would leave."""
    column = find(column, fit.data.columns, "column")
    group = quote(column) if kind(fit.data[column]) == "category" else f"factor({quote(column)})"
    response = fit.formula.response
    slopes = [
        term_text(term) for term in fit.formula.terms if not any(column in node.columns for node in term)
    ]
    if not slopes or column in response.columns:
        raise InputError(f"To compare lines across {column}, the model needs another predictor and response.")
    crossed = [f"{slope}:{group}" for slope in slopes]
    line, parallel, fan, separate = (
        write_formula(response.text, slopes + extra) for extra in ([], [group], crossed, [group, *crossed])
    )
    questions = {
        "The same intercept and slopes": (line, separate),
        "The same slopes": (parallel, separate),
        "The same intercept": (fan, separate),
        "The same intercept, given the same slopes": (line, parallel),
    }

    def left(other: Fit) -> tuple[float, int]:  # all that is kept of each, as these designs are large
        return other.solution.rss, other.df_residual

    common, widest = on_same_rows(fit, separate)
    errors = {separate: left(widest)}
    del widest
    errors |= {formula: left(on_same_rows(common, formula)[1]) for formula in (line, parallel, fan)}
    rows = []
    for formula, larger in questions.values():
        (loose, more), (tight, fewer) = errors[formula], errors[larger]
        f, p = f_test(loose - tight, more - fewer, tight, fewer)
        rows.append((f, more - fewer, fewer, p, formula, larger))
    return pd.DataFrame(rows, list(questions), ["f", "df", "df_residual", "p", "formula", "against"])


@dataclass(frozen=True)
class Candidate:
    """What adding a predictor would do, on the rows that have it."""

    before: Fit
    after: Fit
    f: float
    p: float
    partial_r2: float
    shifts: pd.Series  # of the other slopes, in their standard errors without it
    verdict: str

    @property
    def added(self) -> list[str]:
        return [name for name in self.after.labels if name not in self.before.labels]


def candidate(fit: Fit, term: str, alpha: float = 0.05) -> Candidate:
    """`term` is written as in a formula. A move of more than one standard error counts as a large one."""
    check_alpha(alpha)
    before, after = on_same_rows(fit, f"{fit.formula} + {term}")
    df, gain = before.df_residual - after.df_residual, before.solution.rss - after.solution.rss
    if not set(map(frozenset, before.formula.terms)) <= set(map(frozenset, after.formula.terms)) or (
        before.formula.intercept > after.formula.intercept
    ):
        raise InputError(f"{term} takes something out of the model. To do that, compare two models.")
    if not df:
        raise InputError(f"{term} adds nothing: the model's columns already determine it.")
    f, p = f_test(gain, df, after.solution.rss, after.df_residual)
    slopes = before.coefficients.iloc[int(fit.formula.intercept) :]
    shifts = ((after.coefficients.estimate - slopes.estimate) / slopes.std_error).dropna()
    share = max(gain, 0) / before.solution.rss if before.solution.rss else np.nan
    return Candidate(
        before, after, f, p, share, shifts, VERDICTS[bool(p < alpha), bool((shifts.abs() > 1).any())]
    )


def unused_columns(fit: Fit) -> list[str]:
    """The columns that could join the model: not in it, not constant, and not names of rows."""
    sample = fit.data.iloc[np.flatnonzero(fit.used)[:: fit.n // 5000 + 1]]
    most = min(MOST_LEVELS, fit.df_residual // 2)
    return [
        name
        for name in sample.columns
        if name not in (*fit.formula.columns, *fit.design.structure.columns)
        and 1 < sample[name].nunique() <= (most if kind(sample[name]) == "category" else np.inf)
    ]
