"""Sums of squares. Every submodel is solved from the fit's triangular factor, never from the rows."""

from collections.abc import Collection, Iterable
from functools import cache

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import lapack

from fitlens.model.core import solve, triangle
from fitlens.model.fit import Fit
from fitlens.model.formula import Term, term_name
from fitlens.words import find

KINDS = ("model", "sequential", "partial")


def submodel(fit: Fit, terms: Collection[Term]) -> tuple[float, int]:
    """The residual sum of squares and the rank with only these of the fit's terms."""
    wanted = {(), *terms}
    columns = [*(j for j, column in enumerate(fit.design.columns) if column.term in wanted), -1]
    solution = solve(triangle(fit.factorization.r[:, columns]), fit.design.shift[columns])
    return solution.rss, len(solution.kept)


def toggled(fit: Fit, model: Collection[Term], terms: Iterable[Term]) -> dict[Term, tuple[float, int]]:
    """As `submodel`, for `model` with each of `terms` taken out or put in. One factorization serves them all."""
    model = set(model)
    if fit.aliased or not fit.solution.rss:
        return {term: submodel(fit, model ^ {term}) for term in terms}
    places: dict[Term, list[int]] = {}
    order = sorted(range(len(fit.columns)), key=lambda j: bool((t := fit.columns[j].term) and t not in model))
    for place, j in enumerate(order):
        places.setdefault(fit.columns[j].term, []).append(place)
    k = sum(len(places.get(term, ())) for term in (*model, ()))
    r = triangle(fit.factorization.r[:, [*order, -1]])
    root, rss = lapack.dtrtri(r[:k, :k])[0] if k else r, float(r[k:, -1] @ r[k:, -1])

    def after(term: Term) -> tuple[float, int]:
        size = len(own := places.get(term, []))
        if term not in model:
            return triangle(r[k:, [*own, -1]])[-1, -1] ** 2, k + size
        lost = triangle(np.column_stack([root[own].T, r[:k, -1]]))[:-1, -1] if k else np.zeros(0)
        return rss + float(lost @ lost), k - size

    return {term: after(term) for term in terms}


def f_test(gain: float, df: int, rss: float, df_residual: int) -> tuple[float, float]:
    """F and p for a drop in the residual sum of squares. Undefined if no column is added or the fit is perfect."""
    f = max(gain, 0) / df / (rss / df_residual) if df and rss else np.nan
    return f, float(special.fdtrc(df, df_residual, f))


def anova(fit: Fit, kind: str = "sequential") -> pd.DataFrame:
    """The analysis of variance: df, sum_sq, mean_sq, f and p.

    "model" takes all terms together. "sequential" takes each after those before it (R: anova). "partial" takes
    each after all others that do not contain it (type II; R: car::Anova).
    """
    terms, kind = fit.formula.terms, find(kind, KINDS, "kind of sums of squares")
    steps: dict[str, tuple[Collection[Term], Collection[Term]]] = {"Regression": ([], terms)}
    if kind == "sequential":
        steps = {term_name(term): (terms[:k], [term]) for k, term in enumerate(terms)}
    elif kind == "partial":
        parts = [(term, set(term)) for term in terms]
        steps = {
            term_name(term): ([t for t, other in parts if not own <= other], [term]) for term, own in parts
        }
    rows, rss, df = [], fit.solution.rss, fit.df_residual
    solved = cache(lambda model: submodel(fit, model))
    dropped = toggled(fit, terms, terms) if kind == "partial" else {}
    for before, added in steps.values():
        is_last = dropped and len(before) == len(terms) - 1
        without, rank = dropped[next(iter(added))] if is_last else solved(frozenset(before))
        within, larger = solved(frozenset([*before, *added]))
        gain = max(without - within, 0) * (larger > rank)
        rows.append((larger - rank, gain, *f_test(gain, larger - rank, rss, df)))
    rows.append((df, rss, np.nan, np.nan))
    if kind == "model":
        rows.append((df + rows[0][0], rss + rows[0][1], np.nan, np.nan))
    table = pd.DataFrame(rows, [*steps, "Residuals", "Total"][: len(rows)], ["df", "sum_sq", "f", "p"])
    table.insert(2, "mean_sq", table.sum_sq / table.df.where(table.df > 0))
    return table


def predicted_r2(fit: Fit) -> float:
    """1 - PRESS / total sum of squares. Undefined with a row of leverage 1."""
    return 1 - fit.summary.press / submodel(fit, [])[0]
