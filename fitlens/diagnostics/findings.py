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
CURVE_LEVEL, SPREAD_LEVEL, SERIAL_LEVEL, NORMAL_LEVEL = 0.009, 0.009, 0.007, 0.004
SUPPORT = 0.02  # the p at which a second look confirms a pattern
LEAST_CURVE, LEAST_SPREAD, LEAST_RHO, MOST_W, LEAST_VIF = 0.01, 1.25, 0.1, 0.98, 10
SAMPLE = 20_000  # enough rows to see a pattern of the least size


@dataclass(frozen=True, eq=False)
class _Diagnosis:
    found: list[Finding]
    errors: np.ndarray  # of the rows set aside, with these faults allowed for
    reach: float  # how far the errors of the other rows go, where they are not normal


def findings(fit: Fit, order: str | None = None, label: str | None = None) -> list[Finding]:
    """The findings, most serious first. `order` and `label` name the columns that order and name the rows."""
    positions = sequence(fit, order)
    with one_thread():
        found = _collinearity(fit)
        if fit.sigma and fit.df_residual >= 4:
            rows, t = suspects.outliers(fit)
            diagnosis = _diagnose(fit, positions, rows, order)
            stays = diagnosis.errors > diagnosis.reach
            found += diagnosis.found + _rows(fit, rows[stays], t[stays], label, diagnosis.found)
    return sorted(found, key=lambda finding: KINDS.index(finding.kind))


def _diagnose(fit: Fit, positions: np.ndarray, aside: np.ndarray, order: str | None) -> _Diagnosis:
    """The faults of the model as a whole, which the outlying rows `aside` must not be able to fake."""
    is_aside, taken = np.zeros((2, len(fit.data)), bool)
    is_aside[aside] = True
    taken[sample(np.flatnonzero(fit.used), max(SAMPLE, 20 * len(fit.columns)))] = True
    chosen = positions[(taken | is_aside)[positions]]
    bulk = shape.working(fit, chosen, ~is_aside[chosen])
    everyone = taken[chosen]

    curve = _pattern("curvature", bulk, everyone)
    straight = shape.straightened(bulk, curve[0]) if curve else bulk
    spread = _pattern("spread", straight, everyone)
    final = shape.levelled(straight, spread[0]) if spread else straight
    whole = None
    if len(chosen) < fit.n:
        rest = suspects.refit(fit, aside) if len(aside) else fit
        whole = (rest or fit).measures.weighted_residual[positions[~is_aside[positions]]]
    rho, d, p = shape.serial(final, whole)
    correlated = p < SERIAL_LEVEL and abs(rho) >= LEAST_RHO
    if correlated and curve and whole is not None:  # rows sorted along a curve follow one another too
        correlated = shape.serial(final)[2] < SUPPORT or shape.serial(bulk)[2] > SUPPORT
    if curve and (spread or correlated):  # either can pass for a curve
        again = shape.levelled(bulk, spread[0]) if spread else bulk
        second = shape.curves(again, rho if correlated and whole is None else 0)
        curve = curve if any(pattern.adjusted < SUPPORT for pattern in second) else None

    found = [wording.autocorrelation(rho, d, p, order)] if correlated else []
    found += [wording.curvature(*curve)] if curve else []
    found += [wording.spread(*spread)] if spread else []
    errors = np.zeros(len(fit.data))
    errors[chosen] = np.abs(final.standardized)
    largest = float(errors[chosen][final.inside].max())
    if curve or spread:  # the allowance for either is rough, so an outlier must stand well clear
        return _Diagnosis(found, errors[aside], max(1.5 * largest, suspects.outlier_limit(fit)))
    if not correlated and (odd := _normality(final, everyone)):
        return _Diagnosis([*found, odd], errors[aside], 2 * largest)
    return _Diagnosis(found, errors[aside], -1)


def _pattern(kind: str, bulk: Working, everyone: np.ndarray) -> tuple[Pattern, str | None] | None:
    """The clearest curve or spread, and the predictor where it shows most.

    Outliers may be the far end of a pattern, so they count where the other rows hint at the same one.
    """
    search, level = (shape.curves, CURVE_LEVEL) if kind == "curvature" else (shape.spreads, SPREAD_LEVEL)
    patterns = search(bulk)
    candidates = patterns
    if not bulk.inside.all():
        hinted = {(pattern.axis, pattern.form) for pattern in patterns if pattern.p < SUPPORT}
        if hinted:
            candidates = patterns + [
                p for p in search(replace(bulk, inside=everyone)) if (p.axis, p.form) in hinted
            ]
    clear = [pattern for pattern in candidates if pattern.adjusted < level and _matters(kind, pattern)]
    if not clear:
        return None

    def strength(pattern: Pattern) -> tuple[float, float]:  # p underflows on large data
        return pattern.adjusted, -(pattern.size if kind == "curvature" else abs(np.log(pattern.size)))

    named = [pattern for pattern in candidates if pattern.axis is not None]
    best = min(clear, key=strength)
    return best, best.axis or (min(named, key=strength).axis if named else None)


def _matters(kind: str, pattern: Pattern) -> bool:
    if kind == "curvature":
        return pattern.size >= LEAST_CURVE
    return max(pattern.size, 1 / pattern.size) >= LEAST_SPREAD


def _normality(bulk: Working, everyone: np.ndarray) -> Finding | None:
    """Shapiro-Wilk on all rows, as long as the outliers are not the only cause."""
    if not bulk.testable:
        return None
    e, rest = bulk.standardized[everyone], bulk.standardized[bulk.inside]
    test = shapiro_wilk(e[e != 0])
    if not test or test[1] >= NORMAL_LEVEL or test[0] > MOST_W:
        return None
    if not bulk.inside.all():
        second = shapiro_wilk(rest[rest != 0])
        if not second or second[1] >= SUPPORT / 2 or second[0] > (1 + MOST_W) / 2:
            return None
    return wording.normality(e, test[0], test[1])


def _rows(
    fit: Fit, rows: np.ndarray, t: np.ndarray, label: str | None, others: list[Finding]
) -> list[Finding]:
    """The outliers, as a masked group or singly, and failing those the rows with most influence."""
    if len(rows):
        hidden = int(np.sum(np.abs(fit.measures.studentized[rows]) < suspects.outlier_limit(fit)))
        if (
            len(rows) > 1
            and (hidden >= max(2, len(rows) / 2) or len(rows) > 3)
            and suspects.pull(fit, rows) >= 1
        ):
            return [wording.masked(fit, rows, t, hidden, label)]
        return [wording.outlier(fit, rows, t, label)]
    if len(pivots := suspects.pivots(fit)):
        return [wording.pivot(fit, pivots, label)]
    curved = any(finding.kind == "curvature" for finding in others)  # the ends of a curve always sway a line
    if not curved and (swaying := suspects.influential(fit)):
        return [wording.influence(fit, *swaying, label)]
    return []


def _collinearity(fit: Fit) -> list[Finding]:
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
    return [wording.collinearity(inflated)] if inflated else []
