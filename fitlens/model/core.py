"""Least squares by a QR factorization taken in blocks of rows.

Each block is reduced to a small triangle, and the stacked triangles are reduced once more. Excluding
rows repeats only the blocks that held them. Nothing is subtracted, as it would be in a downdate, so the
result is that of a fresh fit however wild the excluded row was.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import lapack, qr_delete
from threadpoolctl import ThreadpoolController

from fitlens.jobs import while_wanted

# A column is aliased when what is new in it is this small beside the rounding of what it is made from.
ALIASED = 1e-12
PERFECT = 1e-14  # the same for the response: the fit is then exact
LARGEST = 1e100  # past this, sums of squares would overflow


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """On blocks this small, BLAS threads cost more than they save."""
    return _thread_pools().limit(limits=1, user_api="blas")


def blocks(matrix: np.ndarray) -> Iterator[slice]:
    """Runs of rows that fit the processor's cache. Every long job passes here often, so this is where it stops."""
    size = max(4096, 16 * len(matrix))
    return while_wanted(slice(start, start + size) for start in range(0, matrix.shape[1], size))


@dataclass(frozen=True, eq=False)
class Factorization:
    scale: np.ndarray  # what each row was multiplied by: the root of its weight, or 0 if it is not used
    triangles: list[np.ndarray]
    r: np.ndarray  # of all the columns and, last, the response


def factorize(matrix: np.ndarray, scale: np.ndarray, earlier: Factorization | None = None) -> Factorization:
    """Factorize the scaled rows, taking the blocks that have not changed from `earlier`."""
    with one_thread(), np.errstate(all="ignore"):
        triangles = [
            earlier.triangles[k]
            if earlier and np.array_equal(scale[rows], earlier.scale[rows])
            else triangle((matrix[:, rows] * scale[rows]).T)
            for k, rows in enumerate(blocks(matrix))
        ]
        r = triangles[0] if len(triangles) == 1 else triangle(np.vstack(triangles))
    return Factorization(scale, triangles, r)


def triangle(rows: np.ndarray) -> np.ndarray:
    """The square R of a QR factorization. `rows` may be overwritten."""
    width = rows.shape[1]
    if width < 100:
        packed = lapack.dgeqrt(min(*rows.shape, 4 if width < 32 else 16), rows, overwrite_a=True)[0]
    else:  # as quick at this width, and it lets other threads run
        packed = lapack.dgeqrf(rows, lwork=64 * width, overwrite_a=True)[0]
    r = np.zeros((width, width))
    r[: len(packed)] = np.triu(packed[:width])
    return r


@dataclass(frozen=True, eq=False)
class Solution:
    kept: list[int]  # the columns that are not aliased
    estimates: np.ndarray
    root: np.ndarray  # root @ root.T is the inverse of X'WX
    to_q: np.ndarray  # to_q @ matrix holds the rows of Q, before weighting
    to_residual: np.ndarray  # to_residual @ matrix holds the residuals
    effects: np.ndarray  # Q'y; past the intercept's, their squares are the sequential sums of squares
    rss: float


def solve(r: np.ndarray, shift: np.ndarray) -> Solution:
    """Solve for the coefficients of the unshifted columns. Of aliased columns, the later is dropped."""
    unshifted = r + np.outer(r[:, 0], shift)
    sizes = np.linalg.norm(unshifted, axis=0)
    kept, j = list(range(len(r))), 0
    while j < len(kept) - 1:
        if _is_dependent(r, j, sizes[kept], ALIASED):
            r = qr_delete(np.eye(len(r)), r, j, which="col", check_finite=False)[1][:-1]
            del kept[j]
        else:
            j += 1
    perfect = _is_dependent(r, j, sizes[kept], PERFECT)
    kept.pop()
    inverse = lapack.dtrtri(r[:j, :j])[0] if j else np.zeros((0, 0))
    estimates = _combination(r, j)
    to_q, to_residual = np.zeros((j, len(shift))), np.zeros(len(shift))
    to_q[:, kept] = inverse.T
    if not perfect:
        to_residual[kept], to_residual[-1] = -estimates, 1
    if shift.any():
        estimates[0] += shift[-1] - shift[kept] @ estimates
        inverse[0] -= shift[kept] @ inverse
    return Solution(kept, estimates, inverse, to_q, to_residual, r[:j, j], 0.0 if perfect else r[j, j] ** 2)


def _combination(r: np.ndarray, j: int) -> np.ndarray:
    """The coefficients of column j on the columns before it."""
    return lapack.dtrtrs(r[:j, :j], r[:j, j])[0] if j else np.zeros(0)


def _is_dependent(r: np.ndarray, j: int, sizes: np.ndarray, tolerance: float) -> bool:
    if abs(r[j, j]) > 1e-3 * sizes[j]:
        return False
    return bool(abs(r[j, j]) <= tolerance * (sizes[j] + np.abs(_combination(r, j)) @ sizes[:j]))
