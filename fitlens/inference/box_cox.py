"""Which power of the response fits best."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from fitlens.errors import InputError, check_level
from fitlens.inference.roots import zero
from fitlens.model.fit import Fit
from fitlens.words import count, listing

WIDEST = 5
POWERS = (1, 0, 0.5, -1, 2, -0.5, -2)  # those that people can read, the plainest first


@dataclass(frozen=True)
class BoxCox:
    power: float  # lambda
    lower: float  # infinite where the interval passes -5 or 5
    upper: float
    rounded: float  # the plainest power in the interval, or else the nearest
    profile: pd.Series  # the log-likelihood less its peak, by power
    cutoff: float  # its value at the ends of the interval


def box_cox(fit: Fit, level: float = 0.95) -> BoxCox:
    """The profile likelihood of (y^lambda - 1) / lambda, with its interval. R: MASS::boxcox, car::powerTransform."""
    from scipy import optimize

    check_level(level)
    y, name = fit.design.values(-1)[fit.used], fit.formula.response.name
    if len(rows := fit.data.index[fit.used][y <= 0]):
        raise InputError(
            f"Box-Cox needs {name} above 0, but it is not in {count(len(rows), 'row')} ({listing(rows)}). Try asinh."
        )
    if fit.design.whitening or not fit.formula.intercept:
        raise InputError("Box-Cox needs a model with an intercept and uncorrelated errors.")
    root = fit.factorization.scale[fit.used]
    q, logs = (
        fit.measures.combine(fit.solution.to_q).compress(fit.used, axis=1) * root,
        np.log(y) - np.log(y).mean(),
    )

    @cache
    def likelihood(power: float) -> float:
        with np.errstate(all="ignore"):
            z = (np.expm1(power * logs) / power if power else logs) * root
            z -= (q @ z) @ q
            return float(np.nan_to_num(-fit.n / 2 * np.log(z @ z), nan=-1e300, posinf=1e300, neginf=-1e300))

    best = optimize.minimize_scalar(
        lambda p: -likelihood(p), bounds=(-WIDEST, WIDEST), method="bounded", options={"xatol": 1e-6}
    ).x
    peak, cutoff = likelihood(best), -float(special.chdtri(1, 1 - level)) / 2

    def end(limit: float) -> float:
        """The root of the drop from the peak is nearly linear in the power, so few steps find it."""
        if likelihood(limit) - peak > cutoff:
            return limit * np.inf
        return zero(lambda p: max(peak - likelihood(p), 0) ** 0.5 - (-cutoff) ** 0.5, best, limit, 1e-6)

    lower, upper = end(-WIDEST), end(WIDEST)
    inside = [power for power in POWERS if lower <= power <= upper]
    grid = np.linspace(
        max(best - 2.5 * (best - lower), -WIDEST),
        min(best + 2.5 * (upper - best), WIDEST),
        31 if fit.n < 100_000 else 13,
    )
    profile = pd.Series([likelihood(power) - peak for power in grid], grid)
    return BoxCox(
        float(best),
        lower,
        upper,
        inside[0] if inside else min(POWERS, key=lambda p: abs(p - best)),
        profile,
        cutoff,
    )
