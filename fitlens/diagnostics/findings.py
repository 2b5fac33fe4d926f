"""What is wrong with a fit, if anything: a short list that seldom cries wolf.

Each kind has its own small false-alarm rate, and on large data a least size worth a mention.
"""

from dataclasses import dataclass, replace

import numpy as np

from fitlens.diagnostics import shape, suspects, wording
from fitlens.diagnostics.checks import shapiro_wilk
from fitlens.diagnostics.collinearity import centred_factor, inflation, vif
from fitlens.diagnostics.serial import sequence
from fitlens.diagnostics.shape import Pattern, Working
from fitlens.diagnostics.subfit import sample
from fitlens.diagnostics.wording import Finding
from fitlens.model.core import one_thread
from fitlens.model.fit import Fit

__all__ = ["Finding", "findings"]

# First what biases the estimates, then what spoils their standard errors.
KINDS = (
    "masked",
    "curvature",
    "outlier",
    "influence",
    "autocorrelation",
    "spread",
    "collinearity",
    "normality",
)
CURVE_LEVEL, SPREAD_LEVEL, SERIAL_LEVEL, NORMAL_LEVEL = 0.008, 0.013, 0.007, 0.004
SUPPORT = 0.02  # the p at which a second look confirms a pattern
LEAST_CURVE, LEAST_SPREAD, LEAST_RHO, MOST_W, LEAST_VIF = 0.01, 1.25, 0.1, 0.98, 10
MANY_ROWS = 10_000
SAMPLE = 20_000  # enough rows to see a pattern of the least size


@dataclass(frozen=True, eq=False)
class _Diagnosis:
    found: list[Finding]
    errors: np.ndarray  # each row's absolute standardized error, with these faults allowed for
    gap: float  # the factor by which an outlier must stand clear of the other rows' errors


def findings(fit: Fit, order: str | None = None, label: str | None = None) -> list[Finding]:
    """The findings, most serious first. `order` and `label` name the columns that order and name the rows."""
    positions = sequence(fit, order)
    found, rest = [], None
    with one_thread():
        if fit.sigma and fit.df_residual >= 4:
            rows, t = suspects.outliers(fit)
            rest = suspects.refit(fit, rows) if len(rows) else None
            diagnosis = _diagnose(fit, rest or fit, positions, rows, order)
            found = diagnosis.found + _rows(fit, rows, t, diagnosis, label)
        inflated = _inflated(fit)
        if inflated and (rest is None or _inflated(rest)):  # a far group can line the predictors up
            found.append(wording.collinearity(inflated))
    # A row that alone decides a slope is often a typing error, which can pass for any other fault.
    first = "influence" if len(found) > 1 and len(suspects.pivots(fit)) else None
    return sorted(found, key=lambda finding: (finding.kind != first, KINDS.index(finding.kind)))


def _diagnose(fit: Fit, rest: Fit, positions: np.ndarray, aside: np.ndarray, order: str | None) -> _Diagnosis:
    """The faults of the model as a whole, which the outlying rows `aside` must not be able to fake."""
    is_aside, taken = np.zeros((2, len(fit.data)), bool)
    is_aside[aside] = True
    taken[sample(np.flatnonzero(fit.used), max(SAMPLE, 20 * len(fit.columns)))] = True
    chosen = positions[(taken | is_aside)[positions]]
    bulk = shape.working(fit, chosen, ~is_aside[chosen])
    everyone = taken[chosen]

    curve = _pattern("curvature", bulk, everyone)
    if curve and not len(aside) and shape.rests_on_one_row(bulk, curve[0], SUPPORT):
        curve = None
    straight = shape.straightened(bulk, curve[0]) if curve else bulk
    spread = _pattern("spread", straight, everyone)
    final = shape.levelled(straight, spread[0]) if spread else straight
    whole = rest.measures.weighted_residual[positions[~is_aside[positions]]] if len(chosen) < fit.n else None
    rho, d, p = shape.serial(final, whole)
    correlated = p < SERIAL_LEVEL and abs(rho) >= LEAST_RHO
    if correlated and curve and whole is not None:  # rows sorted along a curve follow one another too
        correlated = shape.serial(final)[2] < SUPPORT or shape.serial(bulk)[2] > SUPPORT
    elif correlated and spread:
        correlated = shape.serial(straight, whole)[2] < SUPPORT
    if curve and (spread or correlated):  # either can pass for a curve
        again = shape.levelled(bulk, spread[0]) if spread else bulk
        second = shape.curves(again, rho if correlated and whole is None else 0)
        curve = curve if any(pattern.adjusted < SUPPORT for pattern in second) else None

    if fit.design.structure.ar1 and (len(aside) or curve):  # these distort rho, which leaves some behind
        correlated = False
    adjusted = bool(len(aside)) or (final is not bulk and whole is None)
    found = [wording.autocorrelation(rho, d, p, order, adjusted)] if correlated else []
    found += [wording.curvature(*curve)] if curve else []
    found += [wording.spread(*spread)] if spread else []
    errors = np.zeros(len(fit.data))
    errors[chosen] = np.abs(final.standardized)
    if not found and (odd := _normality(final, len(aside))):
        return _Diagnosis([odd], errors, 2)
    # A wide spread scatters rows to both sides; it cannot explain a group that stands apart.
    explains = curve or (spread and not shape.detached(bulk))
    return _Diagnosis(found, errors, 1.5 if explains else 0)


def _pattern(kind: str, bulk: Working, everyone: np.ndarray) -> tuple[Pattern, str | None] | None:
    """The clearest curve or spread, and the predictor where it shows most.

    Outliers may be the far end of a pattern, so they count where the other rows hint at the same one,
    unless they are a group well apart.
    """
    search, level = (shape.curves, CURVE_LEVEL) if kind == "curvature" else (shape.spreads, SPREAD_LEVEL)

    def strength(pattern: Pattern) -> tuple[float, float]:  # p underflows on large data
        return pattern.adjusted, -(pattern.size if kind == "curvature" else abs(np.log(pattern.size)))

    patterns = search(bulk)
    hinted = {(pattern.axis, pattern.form) for pattern in patterns if pattern.p < SUPPORT}
    if hinted and not bulk.inside.all() and not shape.detached(bulk):
        strongest = sorted(search(replace(bulk, inside=everyone)), key=strength)[:1]
        patterns += [pattern for pattern in strongest if (pattern.axis, pattern.form) in hinted]
    clear = [pattern for pattern in patterns if pattern.adjusted < level and _matters(kind, pattern)]
    if not clear:
        return None
    named = [pattern for pattern in patterns if pattern.axis is not None]
    best = min(clear, key=strength)
    return best, best.axis or (min(named, key=strength).axis if named else None)


def _matters(kind: str, pattern: Pattern) -> bool:
    if kind == "curvature":
        return pattern.size >= LEAST_CURVE
    return max(pattern.size, 1 / pattern.size) >= LEAST_SPREAD


def _normality(bulk: Working, aside: int) -> Finding | None:
    e = bulk.standardized[bulk.inside & (bulk.standardized != 0)]
    test = shapiro_wilk(e) if bulk.testable else None
    if test and test[1] < NORMAL_LEVEL and test[0] < MOST_W:
        return wording.normality(e, *test[:2], aside)
    return None


def _rows(
    fit: Fit, rows: np.ndarray, t: np.ndarray, diagnosis: _Diagnosis, label: str | None
) -> list[Finding]:
    """The outliers, as a masked group or singly; rows that alone decide a slope; failing those, rows that sway it."""
    errors, kinds = diagnosis.errors, {finding.kind for finding in diagnosis.found}
    limit = suspects.outlier_limit(fit)
    if len(rows) and diagnosis.gap:
        stays = _clear_of(errors[rows], np.delete(errors, rows).max(), diagnosis.gap) & (errors[rows] > limit)
        rows, t = rows[stays], t[stays]
    stays = ~suspects.echoes(fit, rows)
    rows, t = rows[stays], t[stays]
    if len(rows) > 1 and suspects.pull(fit, rows) >= 1:
        hidden = int(np.sum(np.abs(fit.measures.studentized[rows]) < limit))
        if hidden > 1 or len(rows) > 3:
            return [wording.masked(fit, rows, t, hidden, label)]
    if len(rows) and fit.n > MANY_ROWS:  # here the end of a slightly heavy tail passes any test
        stays = _clear_of(t, limit, 1.1) | (t > 6.5)
        rows, t = rows[stays], t[stays]
    found = [wording.outlier(fit, rows, t, label)] if len(rows) else []
    if len(pivots := np.setdiff1d(suspects.pivots(fit), rows)):
        found.append(wording.pivot(fit, pivots, label))
    if found:
        return found
    swaying = None if "curvature" in kinds else suspects.influential(fit)  # a curve's ends always sway a line
    if swaying and ("spread" not in kinds or errors[swaying[0]].max() > 2.5):
        return [wording.influence(fit, *swaying, label)]
    return []


def _clear_of(errors: np.ndarray, others: float, gap: float) -> np.ndarray:
    """Which errors lie beyond a break of this ratio, rather than in a tail that runs on from the `others`."""
    ladder = np.sort(np.r_[others, errors[errors > others]])
    breaks = ladder[1:][ladder[1:] > gap * ladder[:-1]]
    return errors >= breaks[0] if len(breaks) else np.zeros(len(errors), bool)


def _inflated(fit: Fit) -> dict[str, float]:
    """Inflation by unrelated terms only: that x overlaps x^2 or x:z comes from the coding, and does no harm."""
    r, start = centred_factor(fit), int(fit.formula.intercept)
    sources = [{name for node in column.term for name in node.columns} for column in fit.columns[start:]]
    inflated = {}
    for term, overall in vif(fit).adjusted.items():
        if overall**2 >= LEAST_VIF:
            own = [j - start for j in fit.terms[str(term)]]
            others = [j for j, names in enumerate(sources) if not names & sources[own[0]]]
            if (value := inflation(r, own, others)) >= LEAST_VIF:
                inflated[str(term)] = value
    return inflated
