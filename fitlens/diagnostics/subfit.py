"""Least squares on some of the rows, for the searches that try many subsets of one model.

A matrix here holds one weighted vector per column and then the response, over the rows in a fit.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from fitlens.model.core import blocks, factorize, triangle
from fitlens.model.fit import Fit
from fitlens.model.measures import FULL_LEVERAGE

RIDGE = 1e-11  # of each column's size: a direction that the rows leave open gets a huge variance


@dataclass(frozen=True, eq=False)
class Subfit:
    estimates: np.ndarray
    root: np.ndarray  # root @ root.T is the inverse of X'X
    sigma: float  # 0 when the rows fit to within rounding
    df: int

    def residual(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[-1] - self.estimates @ matrix[:-1]

    def standardized(self, matrix: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """e / (s sqrt(1 - h)) for the rows `inside` the fit, e / (s sqrt(1 + h)) for the others."""
        reach = np.concatenate([((self.root.T @ matrix[:-1, rows]) ** 2).sum(0) for rows in blocks(matrix)])
        variance = np.where(inside, np.where(reach < FULL_LEVERAGE, 1 - reach, np.inf), 1 + reach)
        return self.residual(matrix) / np.sqrt(variance) / (self.sigma or np.inf)


def subfit(matrix: np.ndarray, inside: np.ndarray) -> Subfit:
    r = factorize(matrix, inside).r
    sizes = np.linalg.norm(r, axis=0)
    ridge = RIDGE * np.where(sizes > 0, sizes, 1)[:-1]
    r = triangle(np.vstack([r, np.c_[np.diag(ridge), 0 * ridge]]))
    root = lapack.dtrtri(r[:-1, :-1])[0]
    df = int(np.count_nonzero(inside)) - round(len(ridge) - np.sum((ridge[:, None] * root) ** 2))
    error = abs(r[-1, -1]) if abs(r[-1, -1]) > 100 * RIDGE * sizes[-1] and df > 0 else 0.0
    return Subfit(root @ r[:-1, -1], root, float(error) / math.sqrt(max(df, 1)), df)


def weighted_matrix(fit: Fit, positions: np.ndarray) -> np.ndarray:
    """The estimable columns and the response, shifted as in the design, at these rows."""
    matrix = np.empty((len(fit.columns) + 1, len(positions)))
    for values, j in zip(matrix, [*fit.solution.kept, -1], strict=True):
        fit.design.matrix[j].take(positions, out=values, mode="clip")
    if fit.design.weights is not None:
        matrix *= root_weights(fit, positions)
    return matrix


def root_weights(fit: Fit, positions: np.ndarray) -> np.ndarray:
    weights = fit.design.weights
    return np.ones(len(positions)) if weights is None else np.sqrt(weights[positions])


def sample(positions: np.ndarray, most: int) -> np.ndarray:
    """At most this many of the positions, in their order: the same ones on every call."""
    if len(positions) <= most:
        return positions
    return positions[np.sort(np.random.default_rng(0).choice(len(positions), most, replace=False))]


def beyond(q: np.ndarray, extra: np.ndarray) -> np.ndarray:
    """An orthonormal basis for what the `extra` vectors add to the orthonormal vectors `q`."""
    return next(each_beyond(q, extra[None]))


def each_beyond(q: np.ndarray, extras: np.ndarray) -> Iterator[np.ndarray]:
    """`beyond` for several sets of vectors, with one pass through `q` for them all."""

    def less(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
        for _ in range(2):  # the second pass removes the rounding of the first
            vectors = vectors - vectors @ basis.T @ basis
        return vectors

    rests = less(extras.reshape(-1, q.shape[1]), q).reshape(extras.shape)
    for extra, rest in zip(extras, rests, strict=True):
        basis = np.empty((0, q.shape[1]))
        for whole, vector in zip(extra, rest, strict=True):
            if (left := np.linalg.norm(vector := less(vector, basis))) > 1e-7 * np.linalg.norm(whole):
                basis = np.vstack([basis, vector / left])
        yield basis
