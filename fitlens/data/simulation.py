"""Made-up data with one known fault, of adjustable strength."""

import numpy as np
import pandas as pd
from scipy import special

from fitlens.words import find

FAULTS = {
    "none": "No fault",
    "curve": "Curve",
    "funnel": "Funnel",
    "tails": "Heavy tails",
    "skew": "Skew",
    "outlier": "Outlier",
    "cluster": "Cluster",
    "autocorrelation": "Autocorrelation",
    "collinearity": "Collinearity",
}


def simulate(rows: int = 100, fault: str = "none", strength: float = 0.6, seed: int = 0) -> pd.DataFrame:
    """y = 10 + 2x + z + error, with x, z and the error standard normal, and then the fault.

    `strength` runs from 0, clean, to 1. The same seed gives the same draws at every strength and with every
    fault, so the points move smoothly as it changes.
    """
    x, z, error = np.random.default_rng(seed).normal(size=(rows, 3)).T.copy()
    match find(fault, FAULTS, "fault") if strength else "none":
        case "curve":
            error += 1.5 * strength * (x**2 - 1)
        case "funnel":
            error *= np.exp(0.9 * strength * x)
        case "tails":
            error = special.stdtrit(1.5 / strength, special.ndtr(error))
        case "skew":
            error = (np.exp(1.2 * strength * error) - np.exp(0.72 * strength**2)) / (1.2 * strength)
        case "outlier":
            x[rows // 2] += 3 * strength
            error[rows // 2] -= 14 * strength
        case "cluster":
            group = slice(None, None, 10)
            x[group], z[group] = (
                (1 - 0.8 * strength) * x[group] + 6 * strength,
                (1 - 0.8 * strength) * z[group],
            )
            error[group] = (1 - 0.6 * strength) * error[group] - 16 * strength
        case "autocorrelation":
            from scipy.signal import lfilter

            rho = 0.97 * strength**0.35
            error = lfilter([1], [1, -rho], np.r_[error[0], np.sqrt(1 - rho**2) * error[1:]])
        case "collinearity":
            own = 0.02**strength
            z = np.sqrt(1 - own**2) * x + own * z
    return pd.DataFrame({"x": x, "z": z, "y": 10 + 2 * x + z + error}, pd.RangeIndex(1, rows + 1))
