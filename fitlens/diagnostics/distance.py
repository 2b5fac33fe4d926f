"""How far each row lies from the bulk of the predictors, in a way that a far group cannot hide."""

import math

import numpy as np
from scipy import special

from fitlens.diagnostics.subfit import sample
from fitlens.model.core import blocks
from fitlens.model.fit import Fit
from fitlens.model.syntax import Node
from fitlens.model.variables import Factor

SAMPLE = 3000
BULK = 0.75
COVERAGE = 0.975


def numeric_predictors(fit: Fit) -> dict[Node, np.ndarray]:
    """The model's numeric variables over the whole table; of poly(), the straight-line part."""
    present = {node for column in fit.columns for node in column.term}
    return {
        node: np.atleast_2d(values)[0]
        for node, values in fit.design.variables.items()
        if node in present and not isinstance(values, Factor)
    }


def robust_distance(fit: Fit) -> tuple[np.ndarray, float]:
    """Mahalanobis distances from a reweighted minimum-determinant centre and scatter, and their 97.5% cutoff.

    Like robustbase::covMcd(alpha = 0.75), by concentration steps from three fixed starts. Weights play
    no part. Factors, two-valued predictors and a second function of the same column are left out. With no
    predictor left, every distance is 0.
    """
    chosen = sample(np.flatnonzero(fit.used), SAMPLE)
    by_source: dict[frozenset[str], np.ndarray] = {}
    for node, values in numeric_predictors(fit).items():
        counts = np.unique(values[chosen], return_counts=True)[1]
        if len(counts) > 2 and counts.max() <= len(chosen) / 2:
            by_source.setdefault(frozenset(node.columns), values)
    predictors, squares = list(by_source.values()), np.zeros(len(fit.data))
    if predictors:
        x = np.array([values[chosen] for values in predictors])
        middle = np.median(x, axis=1, keepdims=True)
        spread = np.median(np.abs(x - middle), axis=1, keepdims=True)
        centre, whiten = _bulk((x - middle) / spread)
        with np.errstate(all="ignore"):  # an excluded row may hold anything
            for rows in blocks(fit.design.matrix):
                z = (np.array([values[rows] for values in predictors]) - middle) / spread
                squares[rows] = _squares(z, centre, whiten)
    squares[~fit.design.usable] = np.nan
    return np.sqrt(squares), math.sqrt(special.chdtri(max(len(predictors), 1), 1 - COVERAGE))


def _bulk(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre and whitening matrix of the bulk of these standardized rows."""
    k, n = z.shape
    size = min(n, max(math.ceil(BULK * n + (1 - BULK) * k), k + 1))
    whitened = _shape(z)[1] @ z
    starts = [z, whitened - np.median(whitened, axis=1, keepdims=True), _shape(np.tanh(z))[1] @ z]
    trials = [_concentrate(z, (start**2).sum(axis=0), size) for start in starts]
    # The very smallest determinant can belong to a bulk that has swallowed a tight group. So take the
    # bulk that leaves the remaining rows furthest away.
    squares = max(trials, key=lambda trial: np.log1p(np.sort(trial)[size:]).sum())
    inside = squares * special.chdtri(k, 0.5) <= special.chdtri(k, 1 - COVERAGE) * np.median(squares)
    inside |= squares <= np.sort(squares)[size - 1]
    centre, whiten = _shape(z[:, inside])
    trimmed = special.chdtr(k + 2, special.chdtri(k, 1 - COVERAGE)) / COVERAGE
    return centre, whiten * math.sqrt(trimmed)


def _concentrate(z: np.ndarray, squares: np.ndarray, size: int) -> np.ndarray:
    """Refit to the nearest rows until they stop changing, beginning with the nearest half."""
    inside = np.sort(np.argsort(squares)[: (sum(z.shape) + 1) // 2])
    for step in range(10):
        squares = _squares(z, *_shape(z[:, inside]))
        earlier, inside = inside, np.sort(np.argsort(squares)[: size if step else len(inside)])
        if step > 1 and np.array_equal(earlier, inside):
            break
    return squares


def _shape(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = z.mean(axis=1, keepdims=True)
    _, singular, directions = np.linalg.svd(np.linalg.qr((z - centre).T, mode="r"), full_matrices=False)
    spreads = np.maximum(singular / math.sqrt(max(z.shape[1] - 1, 1)), 1e-6)  # the rows may lie in a plane
    return centre, directions / spreads[:, None]


def _squares(z: np.ndarray, centre: np.ndarray, whiten: np.ndarray) -> np.ndarray:
    return ((whiten @ (z - centre)) ** 2).sum(axis=0)
