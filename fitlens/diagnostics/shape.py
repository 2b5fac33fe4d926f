"""Faults of the model as a whole: a curve, a funnel, correlated errors, a non-normal shape.

One fault sets off several tests, so each is tested with the others allowed for.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from fitlens.diagnostics.checks import f_test
from fitlens.diagnostics.distance import numeric_predictors
from fitlens.diagnostics.serial import durbin_watson
from fitlens.diagnostics.subfit import Subfit, beyond, each_beyond, root_weights, subfit, weighted_matrix
from fitlens.jobs import while_wanted
from fitlens.model.fit import Fit
from fitlens.model.variables import Factor

Axis = str | None  # a predictor's name; None stands for the fitted values


@dataclass(frozen=True, eq=False)
class Working:
    """Some of a fit's rows under a model that may since have gained a curve or weights."""

    matrix: np.ndarray  # as in `subfit`
    root: np.ndarray  # what each row has been multiplied by
    inside: np.ndarray  # the others are carried along, but not fitted
    numbers: dict[str, np.ndarray]
    factors: dict[str, np.ndarray]

    @cached_property
    def model(self) -> Subfit:
        return subfit(self.matrix, self.inside)

    @cached_property
    def standardized(self) -> np.ndarray:
        return self.model.standardized(self.matrix, self.inside)

    @cached_property
    def e(self) -> np.ndarray:
        return self.model.residual(self.matrix)[self.inside] / (self.model.sigma or np.inf)

    @cached_property
    def q(self) -> np.ndarray:
        q = self.model.root.T @ self.matrix[:-1].compress(self.inside, axis=1)
        return q[(q * q).sum(axis=1) > 0.5]

    @cached_property
    def axes(self) -> dict[Axis, np.ndarray]:
        """The numeric predictors and the fitted values, standardized."""
        axes: dict[Axis, np.ndarray] = dict(self.numbers.items())
        if len(self.numbers) != 1 or self.factors:
            fitted = self.model.estimates @ self.matrix[:-1] / self.root
            axes[None] = fitted
        return {
            name: (values - values[self.inside].mean()) / spread
            for name, values in axes.items()
            if (spread := values[self.inside].std()) > 1e-13 * np.abs(values[self.inside]).max()
        }

    @property
    def testable(self) -> bool:
        return self.model.sigma > 0 and self.model.df >= 4


@dataclass(frozen=True, eq=False)
class Pattern:
    axis: Axis
    form: str
    p: float  # of this one test
    share: float  # the part of the false-alarm allowance that it gets
    size: float
    values: np.ndarray  # each row's place along the pattern; for groups, its level's spread

    @property
    def adjusted(self) -> float:
        return min(self.p / self.share, 1.0)


def working(fit: Fit, positions: np.ndarray, inside: np.ndarray) -> Working:
    numbers = {node.name: values[positions] for node, values in numeric_predictors(fit).items()}
    factors = {n.name: v.codes[positions] for n, v in fit.design.variables.items() if isinstance(v, Factor)}
    return Working(weighted_matrix(fit, positions), root_weights(fit, positions), inside, numbers, factors)


def curves(rows: Working, rho: float = 0) -> list[Pattern]:
    """F for adding each axis's square, and its square and cube. Size: the share of the residual explained.

    With `rho`, the test is made after taking that much of each row from the next.
    """
    if not rows.testable:
        return []
    q, e = rows.q, rows.e
    if rho:
        q, e = np.linalg.qr(_whiten(q, rho).T)[0].T, _whiten(e, rho)
        e = e - (q @ e) @ q
    found = []
    powers = np.array([(z * z, z * z * z) for z in rows.axes.values()]).reshape(-1, 2, len(rows.root))
    bases = each_beyond(q, _whiten((powers * rows.root).compress(rows.inside, axis=2), rho))
    for (axis, z), basis in zip(rows.axes.items(), bases, strict=True):
        effects = basis @ e
        for terms, (form, share) in enumerate([("bend", 0.7), ("wave", 0.3)][: len(effects)], 1):
            explained = float(effects[:terms] @ effects[:terms])
            if test := f_test(explained, terms, e @ e - explained, len(e) - len(q) - terms):
                found.append(Pattern(axis, form, test[1], share / len(rows.axes), explained / (e @ e), z))
    return found


def spreads(rows: Working) -> list[Pattern]:
    """F for the size of the residuals against each axis (Glejser), its distance from the middle, and each
    factor (Levene). Size: the largest spread over the smallest, between thirds of the rows or levels."""
    if not rows.testable:
        return []
    known = rows.inside & (rows.standardized != 0)
    sizes = np.abs(rows.standardized[known])
    centred, tests = sizes - sizes.mean(), len(rows.axes) + len(rows.factors)
    total, found = float(centred @ centred), []
    if total < 1e-12:
        return []
    for axis, values in while_wanted(rows.axes.items()):
        low, middle, high = np.quantile(values[known], [0.01, 0.5, 0.99])
        clipped = np.clip(values, low, high)  # so that one remote row cannot make a trend
        for form, share, z, place in [
            ("funnel", 0.88, clipped, values),
            ("bow", 0.12, np.abs(clipped - middle), np.abs(values - middle)),
        ]:
            z = z - z[known].mean()
            if (length := z[known] @ z[known]) < 1e-12:
                continue
            explained = (z[known] @ centred) ** 2 / length
            if test := f_test(explained, 1, total - explained, len(sizes) - 2):
                thirds = np.quantile(z[known], [1 / 3, 2 / 3])
                ends = [sizes[z[known] <= thirds[0]].mean(), sizes[z[known] >= thirds[1]].mean()]
                if thirds[0] == thirds[1]:
                    ends = [sizes[z[known] < 0].mean(), sizes[z[known] > 0].mean()]
                found.append(Pattern(axis, form, test[1], share / tests, ends[1] / ends[0], place))
    for name, codes in rows.factors.items():
        counts = np.bincount(codes[known], minlength=codes.max() + 1)
        means = np.bincount(codes[known], sizes, len(counts)) / np.maximum(counts, 1)
        large = counts >= 5  # the residuals of a smaller level mirror one another
        if large.sum() < 2:
            continue
        level, own = codes[known][large[codes[known]]], sizes[large[codes[known]]]
        explained, left = counts[large] @ (means[large] - own.mean()) ** 2, np.sum((own - means[level]) ** 2)
        if test := f_test(explained, large.sum() - 1, left, len(own) - large.sum()):
            low, high = np.quantile(means[level], [0.05, 0.95], method="nearest")
            spread = np.where(large, means, own.mean())[codes]
            found.append(Pattern(name, "groups", test[1], 0.5 / tests, high / low, spread))
    return found


def rests_on_one_row(rows: Working, curve: Pattern, level: float) -> bool:
    """Whether the curve's p rises past `level` without the row that does most to make it."""
    powers = np.array([curve.values**2, curve.values**3])[: 1 if curve.form == "bend" else 2] * rows.root
    basis = beyond(rows.q, powers[:, rows.inside])
    inside = rows.inside.copy()
    inside[np.flatnonzero(inside)[np.argmax((basis @ rows.e) @ basis * rows.e)]] = False
    again = curves(replace(rows, inside=inside))
    return any((other.axis, other.form) == (curve.axis, curve.form) and other.p > level for other in again)


def detached(rows: Working) -> bool:
    """Whether the rows set aside are a group: residuals much alike, and well clear of the others'."""
    sizes = np.abs(rows.model.residual(rows.matrix))
    aside = sizes[~rows.inside]
    if len(aside) < 3:
        return False
    low, high = np.quantile(aside, [0.1, 0.9])
    return bool(low > 1.5 * sizes[rows.inside].max() and high < 2 * low)


def straightened(rows: Working, curve: Pattern) -> Working:
    """Add the curve to the model: a cubic spline, or on few rows a cubic."""
    z = curve.values
    knots = np.quantile(z[rows.inside], [1 / 3, 2 / 3]) if rows.model.df >= 20 else np.empty(0)
    extra = np.array([z**2, z**3, *(np.maximum(z - knot, 0) ** 3 for knot in knots)]) * rows.root
    return replace(rows, matrix=np.vstack([rows.matrix[:-1], extra, rows.matrix[-1:]]))


def levelled(rows: Working, spread: Pattern) -> Working:
    """Weight the rows so as to undo the pattern: by level, or by a log-linear fit to the residuals' sizes."""
    scale = spread.values
    if spread.form != "groups":
        x = np.array([np.ones(len(scale)), np.clip((scale - scale.mean()) / scale.std(), -4, 4)])
        sizes, solver, slopes = np.abs(rows.standardized), np.linalg.pinv(x.T), np.zeros(2)
        for _ in range(12):  # scoring steps of a gamma regression, in which no row counts for too much
            slopes += np.clip(solver @ np.minimum(sizes / np.exp(slopes @ x) - 1, 3), -0.5, 0.5)
        scale = np.exp(slopes @ x)
    scale = np.maximum(scale, 0.1 * np.median(scale))
    return replace(rows, matrix=rows.matrix / scale, root=rows.root / scale)


def serial(rows: Working, whole: np.ndarray | None = None) -> tuple[float, float, float]:
    """The lag-1 correlation, Durbin-Watson and its p. If the rows are a sample, give all residuals as `whole`."""
    e = rows.e if whole is None else whole
    if not rows.testable or not e.any():
        return 0.0, 2.0, 1.0
    rho = float(e[1:] @ e[:-1] / (e @ e))
    if whole is None:
        return rho, *durbin_watson(rows.q, e, exact=False)
    d = float(np.sum(np.diff(e) ** 2) / (e @ e))
    return rho, d, float(2 * special.ndtr(-abs(1 - d / 2) * math.sqrt(len(e))))


def _whiten(values: np.ndarray, rho: float) -> np.ndarray:
    return values[..., 1:] - rho * values[..., :-1] if rho else values
