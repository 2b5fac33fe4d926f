"""How far the predictors repeat one another, from the fit's triangular factor. Aliased columns are left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fitlens.model.core import triangle
from fitlens.model.fit import Fit


def vif(fit: Fit) -> pd.DataFrame:
    """By term: gvif, df and adjusted = gvif^(1 / 2df), the factor by which its intervals widen.

    GVIF = det(R11) det(R22) / det(R), with R the correlations of the estimates, split into the term's and
    the others'. For a term of one column it is 1 / (1 - R2) on the others. R: car::vif(). Without an
    intercept it is uncentred; a lone term has 1.
    """
    root = fit.solution.root[int(fit.formula.intercept) :, int(fit.formula.intercept) :]
    r, start = centred_factor(fit), int(fit.formula.intercept)
    own = [[j - start for j in columns] for columns in fit.terms.values()]
    logs = np.array([_log_volume(r[:, columns]) + _log_volume(root[columns].T) for columns in own])
    df = np.array([len(columns) for columns in own], int)
    logs = np.clip(logs, 0, 700)
    return pd.DataFrame(
        {"gvif": np.exp(logs), "df": df, "adjusted": np.exp(logs / (2 * df))}, list(fit.terms)
    )


def inflation(r: np.ndarray, own: Sequence[int], others: Sequence[int]) -> float:
    """GVIF^(1 / df) of some columns of `r` against some others: on the scale of an ordinary VIF."""
    new = np.abs(np.diag(np.linalg.qr(r[:, [*others, *own]], mode="r")))[len(others) :]
    return float(np.exp((_log_volume(r[:, own]) - 2 * np.log(new).sum()) / len(own)))


def centred_factor(fit: Fit) -> np.ndarray:
    """R with R'R the weighted cross-products of the columns after the intercept, about their means."""
    start = int(fit.formula.intercept)
    return triangle(fit.factorization.r[:, fit.solution.kept])[start:, start:]


def condition_indices(fit: Fit) -> pd.DataFrame:
    """Belsley's table, a row for each dimension: condition_index, then each coefficient's variance proportion.

    The columns, intercept included, are scaled to length 1 and not centred. An index is the largest
    singular value over that dimension's. R: perturb::colldiag().
    """
    r = fit.factorization.r
    r = (r + np.outer(r[:, 0], fit.design.shift))[:, fit.solution.kept]
    _, singular, directions = np.linalg.svd(r / np.linalg.norm(r, axis=0), full_matrices=False)
    parts = (directions / singular[:, None]) ** 2
    return pd.DataFrame(
        np.column_stack([singular[0] / singular, parts / parts.sum(axis=0)]),
        pd.RangeIndex(1, len(singular) + 1, name="dimension"),
        ["condition_index", *(column.name for column in fit.columns)],
    )


def _log_volume(columns: np.ndarray) -> float:
    """log det(C'C)."""
    return float(2 * np.log(np.abs(np.diag(np.linalg.qr(columns, mode="r")))).sum())
