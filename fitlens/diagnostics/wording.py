"""Each kind of finding in plain words."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from fitlens.data.columns import row_names
from fitlens.diagnostics.refits import exact
from fitlens.diagnostics.shape import Pattern
from fitlens.diagnostics.suspects import refit
from fitlens.model.fit import Fit
from fitlens.model.formula import term_name
from fitlens.words import count, listing, number, p_value

NAMED = 5


@dataclass(frozen=True)
class Finding:
    kind: str  # curvature, spread, normality, autocorrelation, collinearity, outlier, influence or masked
    title: str
    evidence: str
    meaning: str
    rows: list[Hashable] = field(default_factory=list)  # index labels, worst first
    term: str | None = None

    @property
    def text(self) -> str:
        return f"{self.title}. {self.evidence} {self.meaning}"


def curvature(curve: Pattern, term: str | None) -> Finding:
    return Finding(
        "curvature",
        "The relationship is curved",
        f"A curve in {curve.axis or 'the fitted values'} explains {curve.size:.0%} of what the model leaves "
        f"unexplained ({p_value(curve.adjusted, True)}){_mostly(curve, term)}.",
        "A straight line predicts too high in some ranges and too low in others, so one slope misdescribes "
        "the effect.",
        term=term,
    )


def spread(pattern: Pattern, term: str | None) -> Finding:
    axis, ratio = pattern.axis or "the fitted values", max(pattern.size, 1 / pattern.size)
    wide, narrow = {
        "funnel": (f"in the top third of {axis}", f"in the bottom third of {axis}"),
        "bow": (f"at the extremes of {axis}", f"in the middle of {axis}"),
        "groups": (f"in some levels of {axis}", "in others"),
    }[pattern.form][:: 1 if pattern.size >= 1 else -1]
    return Finding(
        "spread",
        "The spread is uneven",
        f"Residuals are {number(ratio, 2)} times as large {wide} as {narrow.removesuffix(f' of {axis}')} "
        f"({p_value(pattern.adjusted, True)}){_mostly(pattern, term)}.",
        "The estimates are not biased by this, but their standard errors, p-values and prediction intervals "
        "cannot be trusted.",
        term=term,
    )


def normality(e: np.ndarray, w: float, p: float, aside: int) -> Finding:
    z = (e - e.mean()) / e.std()
    skew, excess = float(np.mean(z**3)), float(np.mean(z**4)) - 3
    if abs(skew) > 0.5 and skew**2 > excess / 4:
        shape = f"are skewed to the {'right' if skew > 0 else 'left'} (skewness {number(skew, 2)}"
    else:
        shape = f"have {'heavy' if excess > 0 else 'short'} tails (excess kurtosis {number(excess, 2)}"
    they = f"Even without the {count(aside, 'farthest row')}, they" if aside else "They"
    return Finding(
        "normality",
        "The residuals are not normal",
        f"{they} {shape}; Shapiro-Wilk W = {w:.3f}, {p_value(p, True)}).",
        "Prediction intervals will be wrong; with this many rows, tests of the coefficients are little affected."
        if len(e) >= 100
        else "Prediction intervals will be wrong, and with so few rows the p-values are only approximate.",
    )


def autocorrelation(rho: float, d: float, p: float, order: str | None, adjusted: bool) -> Finding:
    return Finding(
        "autocorrelation",
        "Neighbouring residuals are correlated",
        f"In {f'order of {order}' if order else 'row order'}, each residual has a correlation of "
        f"{number(rho, 2)} with the one before (Durbin-Watson {d:.2f}, {p_value(p, True)}"
        f"{', with other faults allowed for' if adjusted else ''}).",
        "The rows hold less information than their number suggests, so standard errors are probably too small."
        if rho > 0
        else "The rows are not independent, so standard errors and p-values cannot be trusted.",
    )


def collinearity(inflations: dict[str, float]) -> Finding:
    terms = sorted(inflations, key=lambda term: -inflations[term])
    worst = inflations[terms[0]]
    return Finding(
        "collinearity",
        "The predictors overlap",
        f"The other predictors nearly determine {listing(terms)} "
        f"(variance inflation {'up to ' if len(terms) > 1 else ''}{number(worst)}).",
        f"The interval for {terms[0]} is {number(worst**0.5, 2)} times as wide as with unrelated predictors: "
        "separate effects are hard to tell apart, though predictions are unharmed.",
        term=terms[0],
    )


def outlier(fit: Fit, rows: np.ndarray, t: np.ndarray, label: str | None) -> Finding:
    one = len(rows) == 1
    evidence = f"{_names(fit, rows, label)} {'lies' if one else 'lie'} {_far(t)}."
    if fit.design.whitening is not None and not one:
        evidence += (
            " With correlated errors, a run of wild values may show only at its start and just after its end."
        )
    return _about(fit, rows, "outlier", "An outlier" if one else f"{len(rows):,} outliers", evidence)


def masked(fit: Fit, rows: np.ndarray, t: np.ndarray, hidden: int, label: str | None) -> Finding:
    missed = "all of them" if hidden == len(rows) else f"{hidden:,} of them"
    evidence = f"{_names(fit, rows, label)} lie {_far(t)}, and pull the fit towards themselves" + (
        f", so that the usual outlier test misses {missed}." if hidden else "."
    )
    return _about(fit, rows, "masked", f"{len(rows):,} outliers hide one another", evidence)


def influence(fit: Fit, rows: np.ndarray, distance: float, p: float, label: str | None) -> Finding:
    one = len(rows) == 1
    evidence = (
        f"{_names(fit, rows, label)} {'has' if one else 'have'} unusual predictors and "
        f"{'departs' if one else 'depart'} from the other rows' trend ({'' if one else 'joint '}Cook's "
        f"distance {number(distance, 2)}, {p_value(p, True)})."
    )
    title = "One row sways the fit" if one else f"{len(rows)} rows together sway the fit"
    return _about(fit, rows, "influence", title, evidence)


def pivot(fit: Fit, rows: np.ndarray, label: str | None) -> Finding:
    one = len(rows) == 1
    evidence = (
        f"{_names(fit, rows, label)} {'lies' if one else 'lie'} so far from the other rows' predictors "
        f"(leverage {fit.measures.leverage[rows].min():.2f}) that the fit follows {'it' if one else 'them'} "
        "whatever the response."
    )
    return _about(fit, rows, "influence", f"The fit rests on {'one row' if one else 'a few rows'}", evidence)


def _about(fit: Fit, rows: np.ndarray, kind: str, title: str, evidence: str) -> Finding:
    """A finding about rows. Its meaning gives the slope that moves most, in standard errors, without them."""
    labels, without = fit.data.index[rows].tolist(), f"Without {'it' if len(rows) == 1 else 'them'}"
    if (rest := refit(fit, rows)) is None:
        return Finding(kind, title, evidence, f"{without}, not every coefficient can be estimated.", labels)
    if fit.design.rows_interact and (rest := exact(fit, rows)) is None:
        return Finding(kind, title, evidence, f"{without}, this model cannot be fitted.", labels)
    before, after = fit.coefficients, rest.coefficients
    moves = ((after.estimate - before.estimate).abs() / before.std_error).to_numpy()
    first = int(fit.formula.intercept and len(moves) > 1)
    j = first + int(moves[first:].argmax())
    old, new, column = before.iloc[j], after.iloc[j], fit.columns[j]
    change = f"{column.label} goes from {number(old.estimate)} to {number(new.estimate)}"
    if rest.sigma and (old.p < 0.05) != (new.p < 0.05):
        change += f", {'becoming' if new.p < 0.05 else 'no longer'} significant at 5%,"
    elif moves[j] < 0.25:
        change = f"no {'slope' if first else 'coefficient'} moves by a quarter of its standard error,"
    meaning = (
        f"{without}, {change} and the residual standard error goes from {number(fit.sigma)} to "
        f"{number(rest.sigma)}."
    )
    return Finding(kind, title, evidence, meaning, labels, term_name(column.term) or None)


def _names(fit: Fit, rows: np.ndarray, label: str | None) -> str:
    names = row_names(fit.data, label, rows[:NAMED])
    text = listing(names + [""] * (len(rows) - NAMED), NAMED)
    return f"Row{'s' if len(rows) > 1 else ''} {text}" if names[0].isdigit() else text


def _far(t: np.ndarray) -> str:
    if np.isinf(t).any():
        return "off a plane that the other rows fit exactly"
    span = " to ".join(dict.fromkeys([number(t.min(), 2), number(t.max(), 2)]))
    return f"{span} standard errors from what the other rows predict"


def _mostly(pattern: Pattern, term: str | None) -> str:
    return f"; it shows most in {term}" if term and pattern.axis is None else ""
