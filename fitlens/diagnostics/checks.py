"""The textbook tests of a fit's assumptions, as R computes them.

They work from the fit's own factorization: statsmodels' versions refit the model, and ignore weights.
With weights, each test is of the weighted residuals.
"""

import numpy as np
import pandas as pd
from scipy import special

from fitlens.diagnostics.serial import autocorrelations, durbin_watson, runs, sequence
from fitlens.diagnostics.subfit import beyond, root_weights, sample
from fitlens.model.core import one_thread
from fitlens.model.fit import Fit

__all__ = ["CHECKS", "autocorrelations", "checks"]

CHECKS = {
    "shapiro_wilk": ("Shapiro-Wilk", "The residuals are not normal."),
    "breusch_pagan": ("Breusch-Pagan", "The spread of the residuals changes with the predictors."),
    "reset": ("RESET", "The relationship is curved."),
    "durbin_watson": ("Durbin-Watson", "Neighbouring residuals are correlated."),
    "breusch_godfrey": ("Breusch-Godfrey", "Each residual helps to predict the next."),
    "runs": ("Runs", "The residuals change sign too seldom or too often."),
    "outlier": ("Bonferroni outlier", "The largest residual is too large for chance."),
    "lack_of_fit": ("Lack of fit", "The model misses the means of rows that share their predictors."),
}
SHAPIRO_ROWS = 5000  # its p-value is not known beyond this

Test = tuple[float, float, str]  # statistic, p, degrees of freedom


def checks(fit: Fit, order: str | None = None) -> pd.DataFrame:
    """Each of CHECKS that applies: statistic, p and, as text, df. `order` names the column that orders rows.

    None applies to a perfect fit, or with one residual degree of freedom.
    """
    positions = sequence(fit, order)
    tests: dict[str, Test | None] = {}
    if fit.sigma and fit.df_residual > 1:
        with one_thread():
            e, root = fit.measures.weighted_residual[positions] / fit.sigma, root_weights(fit, positions)
            q = fit.measures.combine(fit.solution.to_q)
            q = q if fit.n == len(fit.data) and (np.diff(positions) > 0).all() else q.take(positions, axis=1)
            q *= root
            signs = runs(e)
            tests = {
                "shapiro_wilk": shapiro_wilk(fit.measures.weighted_residual[fit.used] / fit.sigma),
                "breusch_pagan": _breusch_pagan(
                    q if fit.design.weights is None else np.linalg.qr((q / root).T)[0].T, e
                ),
                "reset": _reset(q, e, fit.measures.fitted[positions], root, fit.formula.intercept),
                "durbin_watson": (*durbin_watson(q, e), ""),
                "breusch_godfrey": _breusch_godfrey(q, e),
                "runs": (*signs, "") if signs else None,
                "outlier": _outlier(fit),
                "lack_of_fit": None if fit.design.whitening else _lack_of_fit(fit),
            }
    found = {name: test for name, test in tests.items() if test}
    table = pd.DataFrame(list(found.values()), list(found), ["statistic", "p", "df"])
    return table.astype({"statistic": float, "p": float, "df": str})


def shapiro_wilk(e: np.ndarray) -> Test | None:
    """R: shapiro.test(). Past 5,000 rows, where R refuses, of a fixed sample of 5,000."""
    from scipy.stats import shapiro

    chosen = sample(e, SHAPIRO_ROWS)
    if len(chosen) < 3 or np.ptp(chosen) < 1e-10:
        return None
    w, p = shapiro(chosen)
    return float(w), float(p), f"sample of {SHAPIRO_ROWS:,}" if len(e) > SHAPIRO_ROWS else ""


def f_test(explained: float, df: int, left: float, df_left: int) -> Test | None:
    """Compare two sums of squares. Undefined if either has no degrees of freedom."""
    if df < 1 or df_left < 1:
        return None
    f = explained / df / (left / df_left) if left > 1e-14 * explained else np.inf if explained else 0.0
    return float(f), float(special.fdtrc(df, df_left, f)), f"{df:,} and {df_left:,}"


def _breusch_pagan(q: np.ndarray, e: np.ndarray) -> Test | None:
    """Koenker's n R2 of e^2 on the predictors. R: lmtest::bptest(). Needs two coefficients."""
    excess = e * e - np.mean(e * e)
    if len(q) < 2 or np.abs(excess).max() < 1e-10:
        return None
    statistic = float(len(e) * np.sum((q @ excess) ** 2) / (excess @ excess))
    return statistic, float(special.chdtrc(len(q) - 1, statistic)), f"{len(q) - 1:,}"


def _reset(q: np.ndarray, e: np.ndarray, fitted: np.ndarray, root: np.ndarray, centre: bool) -> Test | None:
    """F for adding the fitted values' square and cube. R: lmtest::resettest().

    Undefined when the model already holds them, as it does with a single factor.
    """
    z = fitted - fitted.mean() if centre else fitted
    if np.ptp(z) <= 1e-13 * np.abs(fitted).max():
        return None
    z = z / np.abs(z).max()
    basis = beyond(q, np.array([z * z, z * z * z]) * root)
    effects = basis @ e
    left = e - effects @ basis
    return f_test(effects @ effects, len(basis), left @ left, len(e) - len(q) - len(basis))


def _breusch_godfrey(q: np.ndarray, e: np.ndarray) -> Test:
    """n R2 of e on the predictors and the previous e. R: lmtest::bgtest()."""
    statistic = float(len(e) * np.sum((beyond(q, np.r_[0, e[:-1]][None]) @ e) ** 2) / (e @ e))
    return statistic, float(special.chdtrc(1, statistic)), "1"


def _outlier(fit: Fit) -> Test:
    """The largest studentized residual; its p times the rows tested, at most 1. R: car::outlierTest()."""
    standardized, df = fit.measures.standardized[fit.used], fit.df_residual - 1
    worst = np.nanargmax(np.abs(standardized))
    t = fit.measures.studentized[fit.used][worst]
    t = np.copysign(np.inf, standardized[worst]) if np.isnan(t) else t  # the other rows fit exactly
    p = 2 * special.stdtr(df, -abs(t)) * np.count_nonzero(~np.isnan(standardized))
    return float(t), min(float(p), 1.0), f"{df:,}"


def _lack_of_fit(fit: Fit) -> Test | None:
    """F against one mean for each distinct row of predictors. R: anova() of the two. Needs repeated rows."""
    columns, cells = [fit.design.matrix[j] for j in fit.solution.kept], np.zeros(fit.n, np.intp)
    mixed = sum((column[fit.used] * np.sin(k) for k, column in enumerate(columns, 1)), np.zeros(fit.n))
    if np.diff(np.sort(mixed)).all():  # equal rows would mix alike, and one sort is quicker than grouping
        return None
    for column in columns:
        codes, values = pd.factorize(column[fit.used])
        cells = pd.factorize(cells * len(values) + codes)[0]
        if cells.max() == fit.n - 1:
            return None
    residual, weights = fit.measures.residual[fit.used], root_weights(fit, np.flatnonzero(fit.used)) ** 2
    totals = np.bincount(cells, weights)
    means = np.bincount(cells, weights * residual) / totals
    pure = weights @ (residual - means[cells]) ** 2
    return f_test(float(totals @ means**2), len(means) - len(fit.columns), pure, fit.n - len(means))
