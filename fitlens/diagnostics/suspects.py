"""The rows that a finding may name: outliers, alone or in a group, and small sets with great influence."""

import math
from itertools import combinations

import numpy as np
from scipy import special

from fitlens.diagnostics.checks import f_test
from fitlens.diagnostics.masking import resistant
from fitlens.diagnostics.refits import affordable, exact
from fitlens.diagnostics.subfit import sample, weighted_matrix
from fitlens.errors import InputError
from fitlens.model.fit import Fit
from fitlens.model.variables import Factor

OUTLIER_LEVEL = 0.006
INFLUENCE_LEVEL = 0.01
FEW_VALUES = 5  # a response with no more values than this has no outliers, only rare values


def outlier_limit(fit: Fit) -> float:
    """The studentized residual that one clean data set in 1 / OUTLIER_LEVEL passes."""
    return -float(special.stdtrit(fit.df_residual - 1, OUTLIER_LEVEL / 2 / fit.n))


def refit(fit: Fit, positions: np.ndarray) -> Fit | None:
    """The same columns without these rows, unless that loses a coefficient or the whole fit."""
    excluded = fit.is_excluded.copy()
    excluded[positions] = True
    try:
        rest = Fit(fit.design, excluded, fit.factorization)
    except InputError:
        return None
    return rest if rest.solution.kept == fit.solution.kept else None


def outliers(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the rows that the others cannot predict, worst first, and their errors as t values."""
    used, none = np.flatnonzero(fit.used), (np.zeros(0, int), np.zeros(0))
    values = np.unique(fit.design.matrix[-1][sample(used, 2000)])
    if len(values) <= FEW_VALUES and np.isin(fit.design.matrix[-1][used], values).all():
        return none
    worst = used[[np.nanargmax(np.abs(fit.measures.standardized[used]))]]
    if fit.n >= 4 * len(fit.columns):  # with fewer rows, some half of them always fits well
        robust = resistant(fit)
        suspects = used[np.abs(robust.residual[used]) > min(robust.residual_cutoff, 4)]
        if len((found := _confirm(fit, suspects))[0]):
            return found
    return _confirm(fit, worst)


def _confirm(fit: Fit, suspects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return to the fit the suspects that the other rows predict, until none is left to return."""
    while len(suspects) and (rest := refit(fit, suspects)) and rest.df_residual > 1:
        t = np.abs(prediction_errors(rest, suspects))
        # Picking the worst k rows flatters the others, the more so the fewer rows there are.
        level = OUTLIER_LEVEL / fit.n / (1 if len(suspects) == 1 else max(1, (100 / fit.n) ** 2) * 2)
        clear = t > -special.stdtrit(rest.df_residual, level / 2)
        if np.sum(t > -special.stdtrit(rest.df_residual, 10 * level)) >= max(4, len(t) / 2) or (
            clear.sum() >= max(3, len(t) / 2)
        ):
            clear |= t > np.median(t) / 2  # a group is evidence for each of its members
        if clear.all():
            order = np.argsort(-t, kind="stable")
            return suspects[order], t[order]
        suspects = suspects[clear]
    return np.zeros(0, int), np.zeros(0)


def echoes(fit: Fit, rows: np.ndarray) -> np.ndarray:
    """Which outliers are ordinary once the others are excluded. With correlated errors, a wild value
    spills into the transformed rows that follow it. The worst-first `rows` are judged while that is cheap."""
    found = np.zeros(len(rows), bool)
    if fit.design.whitening is not None and len(rows) > 1:
        for k in range(min(len(rows), max(affordable(fit, 20), 2))):
            if rest := exact(fit, np.delete(rows, k)):
                found[k] = abs(rest.measures.studentized[rows[k]]) < 3
    return found & ~found.all()


def prediction_errors(rest: Fit, positions: np.ndarray) -> np.ndarray:
    """How far these excluded rows lie from the fit, in standard errors of prediction."""
    if not rest.sigma:
        matrix = rest.design.matrix[:, positions]
        kept, estimates = rest.solution.kept, rest.solution.to_q.T @ rest.solution.effects
        miss = matrix[-1] - estimates[kept] @ matrix[kept]
        return np.where(np.abs(miss) > 1e-9 * np.abs(rest.solution.effects).max(), np.inf, 0)
    matrix = weighted_matrix(rest, positions)
    columns = [*rest.solution.kept, -1]
    reach = ((rest.solution.to_q[:, columns] @ matrix) ** 2).sum(axis=0)
    return rest.solution.to_residual[columns] @ matrix / (rest.sigma * np.sqrt(1 + reach))


def influential(fit: Fit) -> tuple[np.ndarray, float, float] | None:
    """The fewest rows of high leverage, up to three, that disagree with the rest and move the fit.

    Gives their positions, joint Cook's distance and p. The test is F for giving each its own mean, with
    Bonferroni's correction for the sets that could have been chosen. Leverage does not depend on the
    response, so choosing by it costs nothing.
    """
    p = len(fit.columns)
    leverage, cooks = fit.measures.leverage, fit.measures.cooks_d
    remote = np.flatnonzero((leverage > 2 * p / fit.n) & (cooks >= 0))
    rows = remote[np.argsort(-cooks[remote], kind="stable")[:6]]
    q = fit.solution.to_q[:, fit.solution.kept] @ weighted_matrix(fit, rows)[:-1]
    hat, e = q.T @ q, fit.measures.weighted_residual[rows] / fit.sigma
    best, least = None, INFLUENCE_LEVEL
    for size in (1, 2, 3):
        if best:
            break
        for chosen in map(list, combinations(range(len(rows)), size)):
            inner = hat[np.ix_(chosen, chosen)]
            if np.linalg.eigvalsh(inner)[-1] > 1 - 1e-8:
                continue
            deleted = np.linalg.solve(np.eye(size) - inner, e[chosen])
            explained, distance = deleted @ e[chosen], float(deleted @ inner @ deleted / p)
            test = f_test(explained, size, fit.df_residual - explained, fit.df_residual - size)
            if test and distance >= 1 and (adjusted := 3 * math.comb(len(remote), size) * test[1]) < least:
                best, least = (rows[chosen], distance, adjusted), adjusted
    return best


def pivots(fit: Fit) -> np.ndarray:
    """The rows that alone decide a slope. A rare level or a column that marks one row is meant to do that."""
    rows = np.flatnonzero(fit.measures.leverage > 0.99)
    if not len(rows) or fit.n < 4 * len(fit.columns):
        return rows[:0]
    for values in fit.design.variables.values():
        if isinstance(values, Factor):
            counts = np.bincount(values.codes[fit.used], minlength=len(values.levels))
            rows = rows[counts[values.codes[rows]] > 2]
    for j in fit.solution.kept:
        if np.count_nonzero(fit.design.values(j)[fit.used]) == 1:
            rows = rows[fit.design.values(j)[rows] == 0]
    return rows


def pull(fit: Fit, positions: np.ndarray) -> float:
    """How far these rows together move the fit: Cook's distance, on the scale of the fit without them."""
    rest = refit(fit, positions)
    if rest is None or not rest.sigma:
        return math.inf
    moved = (rest.solution.to_residual - fit.solution.to_residual) @ fit.factorization.r.T
    return float(np.sum((moved / rest.sigma) ** 2)) / len(fit.columns)
