"""Exact refits, for fits whose rows interact: there, removing a row changes the others, so updates only guide."""

from collections.abc import Iterable

from fitlens.errors import InputError
from fitlens.model.fit import Fit

WORK = 10_000_000  # cells that one task may refit


def affordable(fit: Fit, most: int) -> int:
    """How many refits a task may make, up to `most`."""
    matrix = fit.design.structure.covariance
    return min(most, WORK // (fit.design.matrix.size + (0 if matrix is None else matrix.size)))


def exact(fit: Fit, positions: Iterable[int]) -> Fit | None:
    """What excluding these rows would give, unless that fails or changes the columns."""
    excluded = fit.is_excluded.copy()
    excluded[list(positions)] = True
    try:
        rest = fit.excluding(excluded)
    except InputError:
        return None
    return rest if rest.columns == fit.columns else None
