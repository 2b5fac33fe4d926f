"""Forward, backward and stepwise selection of terms."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fitlens.errors import InputError, check_alpha
from fitlens.inference.anova import f_test, submodel, toggled
from fitlens.model.fit import Fit, on_same_rows
from fitlens.model.formula import Formula, Term, term_name
from fitlens.model.variables import Factor
from fitlens.words import find

DIRECTIONS = ("backward", "forward", "stepwise")
CRITERIA = ("aic", "bic", "p")
Model = frozenset[Term]
Solved = tuple[float, int]  # the residual sum of squares and the rank


def select(
    fit: Fit,
    direction: str = "backward",
    criterion: str = "aic",
    scope: str | None = None,
    alpha: float = 0.05,
) -> pd.DataFrame:
    """The path of a selection, one row for each step: change, formula, aic, bic, adj_r2, p, n. R: step().

    `scope` holds further terms to consider, as in "z + x:z". Backward starts from every term, forward from none,
    and stepwise from the fit's own. All steps use the rows that are complete for every term. A factor moves whole,
    and an interaction enters after its parts and leaves before them. By "p", a term enters below `alpha` and
    leaves at or above it.
    """
    return pd.DataFrame(list(selection_steps(fit, direction, criterion, scope, alpha)))


def selection_steps(
    fit: Fit, direction: str, criterion: str, scope: str | None, alpha: float
) -> Iterator[dict[str, object]]:
    direction, criterion = find(direction, DIRECTIONS, "direction"), find(criterion, CRITERIA, "criterion")
    check_alpha(alpha)
    full = on_same_rows(fit, f"{fit.formula} + {scope}")[1] if scope else fit
    terms, n, intercept = full.formula.terms, full.n, full.formula.intercept
    if not full.solution.rss:
        raise InputError("With every term the fit is perfect, so the models cannot be compared.")
    parts = {term: set(term) for term in terms}
    within = {term: {t for t, other in parts.items() if other < own} for term, own in parts.items()}
    around = {term: {t for t, other in parts.items() if other > own} for term, own in parts.items()}

    recoded = _is_recoded(full)

    def formula(model: Model) -> str:
        return str(Formula(full.formula.response, tuple(t for t in terms if t in model), intercept))

    def solved(model: Model) -> Solved:
        if not (recoded and model):
            return submodel(full, model)
        refit = on_same_rows(full, formula(model))[1]
        return refit.solution.rss, len(refit.columns)

    def score(result: Solved, which: str) -> float:
        (rss, rank), penalty = result, 2 if which == "aic" else math.log(n)
        return (
            getattr(full.summary, which)
            + n * math.log(rss / full.solution.rss)
            + penalty * (rank - len(full.columns))
        )

    def p_value(one: Solved, other: Solved) -> float:
        (loose, small), (tight, large) = sorted([one, other], key=lambda result: result[1])
        return f_test(loose - tight, large - small, tight, n - large)[1]

    def best(model: Model, now: Solved) -> Term | None:
        """The term to take out or put in."""
        may_leave = direction != "forward" and (len(model) > 1 or intercept)
        leave = [t for t in terms if may_leave and t in model and not around[t] & model]
        enter = [t for t in terms if direction != "backward" and t not in model and within[t] <= model]
        after = (
            {t: solved(model ^ {t}) for t in leave + enter}
            if recoded
            else toggled(full, model, leave + enter)
        )
        enter = [t for t in enter if after[t][1] > now[1]]
        if idle := [t for t in leave if after[t][1] == now[1]]:  # an aliased term goes first
            return idle[-1]
        if criterion != "p":
            return min([None, *leave, *enter], key=lambda t: score(now if t is None else after[t], criterion))
        p = {t: p_value(now, after[t]) for t in leave + enter}
        if weak := [t for t in leave if p[t] >= alpha]:
            return max(weak, key=p.__getitem__)
        return min((t for t in enter if p[t] < alpha), key=lambda t: (p[t], after[t][0]), default=None)

    own = {frozenset(term) for term in fit.formula.terms}
    start = {"backward": terms, "forward": (), "stepwise": [t for t in terms if frozenset(t) in own]}[
        direction
    ]
    model, seen, total = frozenset(start), set[Model](), submodel(full, ())[0]
    change, before = "Start", None
    while model not in seen:
        rss, rank = now = solved(model)
        yield {
            "change": change,
            "formula": formula(model),
            "aic": score(now, "aic"),
            "bic": score(now, "bic"),
            "adj_r2": 1 - rss / (n - rank) / (total / (n - intercept)),
            "p": p_value(now, before) if before else np.nan,
            "n": n,
        }
        seen.add(model)
        if term := best(model, now):
            change, before, model = f"{'−' if term in model else '+'} {term_name(term)}", now, model ^ {term}


def _is_recoded(fit: Fit) -> bool:
    """Whether a factor's columns depend on which other terms stay, so that a submodel needs a design of its own."""
    terms = {frozenset(term) for term in fit.formula.terms}
    factors = {node for node, values in fit.design.variables.items() if isinstance(values, Factor)}
    margins = {term - {node} for term in terms for node in term & factors}
    return bool(margins - terms - {frozenset()}) or (len(factors) > 1 and not fit.formula.intercept)
