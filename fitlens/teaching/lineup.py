"""The lineup of Buja and others (2009): the real plot, hidden among plots from a model that is true."""

from dataclasses import dataclass

import numpy as np

from fitlens.errors import InputError
from fitlens.model.fit import Fit

SIZE = 20


@dataclass(frozen=True, eq=False)
class Lineup:
    real: int  # its place, from 0
    residuals: np.ndarray  # standardized: a whole-table vector for each place, NaN for rows not in the fit


def lineup(fit: Fit, seed: int = 0) -> Lineup:
    """Each decoy holds the residuals of normal errors refitted to the same predictors."""
    if fit.df_residual < 3 or not fit.sigma:
        raise InputError("A lineup needs residuals: this fit is perfect, or has too few rows.")
    rng, measures, root = np.random.default_rng([seed, fit.n]), fit.measures, fit.factorization.scale
    real, residuals = int(rng.integers(SIZE)), np.empty((SIZE, len(fit.data)), np.float32)
    slack = np.where(measures.pinned, np.nan, 1 / (1 + measures.potential))
    for place in range(SIZE):
        e = rng.normal(size=len(fit.data)) * fit.used
        effects = fit.solution.to_q @ (fit.design.matrix @ (e * root))
        e -= measures.combine(effects @ fit.solution.to_q) * root
        residuals[place] = e / np.sqrt(slack * np.sum(e[fit.used] ** 2) / fit.df_residual)
    residuals[real] = np.where(fit.used, measures.standardized, np.nan)
    return Lineup(real, residuals)
