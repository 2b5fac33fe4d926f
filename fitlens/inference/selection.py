"""Forward, backward and stepwise selection of terms."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from fitlens.errors import InputError
from fitlens.inference.anova import f_test, submodel
from fitlens.model.fit import Fit, on_same_rows
from fitlens.model.formula import Formula, Term, term_name
from fitlens.model.variables import Factor
from fitlens.words import find

DIRECTIONS = ("backward", "forward", "stepwise")
CRITERIA = ("aic", "bic", "p")
Model = frozenset[Term]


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
    full = on_same_rows(fit, f"{fit.formula} + {scope}")[1] if scope else fit
    terms, n, intercept = full.formula.terms, full.n, full.formula.intercept
    if not full.solution.rss:
        raise InputError("With every term the fit is perfect, so the models cannot be compared.")
    if not intercept and sum(isinstance(values, Factor) for values in full.design.variables.values()) > 1:
        raise InputError("With more than one factor, selection needs an intercept.")
    solved = cache(lambda model: submodel(full, model))

    def score(model: Model, which: str) -> float:
        (rss, rank), penalty = solved(model), 2 if which == "aic" else math.log(n)
        return (
            getattr(full.summary, which)
            + n * math.log(rss / full.solution.rss)
            + penalty * (rank - len(full.columns))
        )

    def p_value(one: Model, other: Model) -> float:
        (loose, small), (tight, large) = solved(one & other), solved(one | other)
        return f_test(loose - tight, large - small, tight, n - large)[1]

    def moves(model: Model) -> tuple[list[Model], list[Model]]:
        leave = [model - {t} for t in terms if t in model and not any(set(t) < set(o) for o in model)]
        enter = [
            model | {t} for t in terms if t not in model and all(o in model for o in terms if set(o) < set(t))
        ]
        leave = [m for m in leave if direction != "forward" and (m or intercept)]
        return leave, [m for m in enter if direction != "backward" and solved(m)[1] > solved(model)[1]]

    def best(model: Model) -> Model | None:
        leave, enter = moves(model)
        if idle := [m for m in leave if solved(m)[1] == solved(model)[1]]:  # an aliased term goes first
            return idle[-1]
        if criterion != "p":
            chosen = min([model, *leave, *enter], key=lambda m: score(m, criterion))
            return None if chosen == model else chosen
        weak = [m for m in leave if p_value(model, m) >= alpha]
        strong = [m for m in enter if p_value(model, m) < alpha]
        if weak:
            return max(weak, key=lambda m: p_value(model, m))
        return min(strong, key=lambda m: (p_value(model, m), solved(m)[0]), default=None)

    own = {frozenset(term) for term in fit.formula.terms}
    start = {"backward": terms, "forward": (), "stepwise": [t for t in terms if frozenset(t) in own]}[
        direction
    ]
    model: Model | None = frozenset(start)
    path: list[Model] = []
    while model is not None and model not in path:
        moved = "".join(
            f"{'+' if term in model else '−'} {term_name(term)}"
            for term in (model ^ path[-1] if path else ())
        )
        (rss, rank), total = solved(model), solved(frozenset())[0]
        yield {
            "change": moved or "Start",
            "formula": str(Formula(full.formula.response, tuple(t for t in terms if t in model), intercept)),
            "aic": score(model, "aic"),
            "bic": score(model, "bic"),
            "adj_r2": 1 - rss / (n - rank) / (total / (n - intercept)),
            "p": p_value(model, path[-1]) if path else np.nan,
            "n": n,
        }
        path.append(model)
        model = best(model)
