"""Correlated errors. Each kind transforms the rows until their errors are independent."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from fitlens.errors import InputError
from fitlens.limits import enforce
from fitlens.model.core import blocks, factorize, solve
from fitlens.model.design import Design
from fitlens.model.order import steps

AR1 = {
    "prais-winsten": "Prais-Winsten",
    "cochrane-orcutt": "Cochrane-Orcutt",
    "one-step": "one Cochrane-Orcutt step",
}


@dataclass(frozen=True, eq=False)
class Autoregression:
    """Errors with correlation rho^k at k steps apart. A row that is not in the fit leaves its gap in time."""

    rho: float
    rows: np.ndarray  # positions, in order of time
    gaps: np.ndarray  # steps from each to the next
    keeps_first: bool

    @property
    def variance(self) -> float:
        """Of an error, over that of the transformed errors."""
        return 1 / (1 - self.rho**2)

    @property
    def log_determinant(self) -> float:
        return float(
            np.log((1 - self.rho ** (2 * self.gaps)) * self.variance).sum()
            + self.keeps_first * np.log(self.variance)
        )

    def __call__(self, design: Design) -> Design:
        rows, plain = self.rows, design.matrix
        before, carried = np.full(len(design.data), rows[0]), np.zeros(len(design.data))
        before[rows[1:]], carried[rows[1:]] = rows[:-1], self.rho**self.gaps
        stretch, matrix = 1 / np.sqrt((1 - carried**2) * self.variance), np.empty_like(plain)
        for part in blocks(plain):
            matrix[:, part] = (plain[:, part] - carried[part] * plain.take(before[part], 1)) * stretch[part]
        whitened = replace(design, matrix=matrix, plain=design, whitening=self)
        if self.keeps_first:
            return whitened
        first = np.arange(len(design.data)) == rows[0]
        return replace(
            whitened, usable=design.usable & ~first, left_out=design.left_out | {"first in time": first}
        )


def autoregression(design: Design, used: np.ndarray, method: str, order: str | None) -> Autoregression:
    """Estimate rho from the residuals of rows one step apart, refitting until it settles.

    "one-step" takes the least-squares residuals' lag-one autocorrelation, and stops there.
    """
    time = np.arange(len(used)) if order is None else steps(design.data[order])
    rows = np.flatnonzero(used)[np.argsort(time[used])]
    gaps = np.diff(time[rows])
    if not gaps.all():
        raise InputError(
            f"Some rows have the same {order}, so it does not put them in order. Choose another column."
        )
    if np.count_nonzero(gaps == 1) < 3:
        raise InputError("Too few rows are next to each other in time to estimate their correlation.")
    current, model = design, Autoregression(0.0, rows, gaps, method == "prais-winsten")
    for _ in range(1000):
        solution = solve(factorize(current.matrix, used & current.usable).r, design.shift)
        if not solution.rss:
            raise InputError("The fit is perfect, so there are no errors to find a correlation in.")
        e = (solution.to_residual @ design.matrix)[rows]
        earlier, later = e[:-1][gaps == 1], e[1:][gaps == 1]
        rho = float(earlier @ later / (e @ e if method == "one-step" else earlier @ earlier))
        before, model = model.rho, replace(model, rho=float(np.clip(rho, -0.9999, 0.9999)))
        if method == "one-step" or abs(model.rho - before) < 1e-10:
            return model
        current = model(design)
    raise InputError(
        "The estimate of the autocorrelation does not settle. Try another method, or differences."
    )


@dataclass(frozen=True, eq=False)
class KnownCovariance:
    """Errors whose covariance is a given matrix, up to a constant. R: MASS::lm.gls."""

    rows: np.ndarray
    root: np.ndarray  # the Cholesky factor for those rows
    deviations: np.ndarray  # of every row's error
    variance: float  # a typical one

    @property
    def log_determinant(self) -> float:
        return 2 * float(np.log(np.diag(self.root)).sum())

    def __call__(self, design: Design) -> Design:
        matrix = design.matrix / self.deviations
        matrix[:, self.rows] = linalg.solve_triangular(self.root, design.matrix[:, self.rows].T, lower=True).T
        return replace(design, matrix=matrix, plain=design, whitening=self)


def known_covariance(covariance: object, used: np.ndarray) -> KnownCovariance:
    n, rows = len(used), np.flatnonzero(used)
    enforce(
        "cells",
        n * n,
        f"A covariance matrix for {n:,} rows has {n * n:,} cells",
        "Use weights or AR(1) errors.",
    )
    try:
        matrix = np.asarray(covariance, float)
    except (TypeError, ValueError):
        raise InputError("The covariance matrix must hold numbers only.") from None
    if matrix.shape != (n, n):
        shape = " × ".join(map(str, matrix.shape))
        raise InputError(
            f"The covariance matrix must be {n} × {n}, a row and a column for each row of the data, not {shape}."
        )
    if not np.isfinite(matrix).all() or np.abs(matrix - matrix.T).max() > 1e-8 * np.abs(matrix).max():
        raise InputError("The covariance matrix must be symmetric, with no missing values.")
    try:
        root = linalg.cholesky(matrix[np.ix_(rows, rows)], lower=True)
    except linalg.LinAlgError:
        raise InputError(
            "The covariance matrix is not positive definite, so it cannot be that of any errors."
        ) from None
    variances = np.diag(matrix)
    return KnownCovariance(
        rows, root, np.sqrt(np.where(variances > 0, variances, 1)), float(variances[rows].mean())
    )
