"""The normal Q-Q plot's positions, line and band."""

import numpy as np
from scipy import special


def normal_scores(n: int) -> np.ndarray:
    """The normal quantiles at R's ppoints(n), ascending."""
    offset = 3 / 8 if n <= 10 else 1 / 2
    lower = special.ndtri((np.arange(1, n // 2 + 1) - offset) / (n + 1 - 2 * offset))
    return np.concatenate([lower, np.zeros(n % 2), -lower[::-1]])


def quartile_line(ordered: np.ndarray) -> tuple[float, float]:
    """The intercept and slope through the quartiles of sorted values. R: qqline."""
    below, fraction = np.divmod(np.array([0.25, 0.75]) * (len(ordered) - 1), 1)
    index = below.astype(int)
    low, high = ordered[index] + fraction * (
        ordered[np.minimum(index + 1, len(ordered) - 1)] - ordered[index]
    )
    return (low + high) / 2, (high - low) / (2 * special.ndtri(0.75))


def band_margin(z: np.ndarray, n: int, slope: float) -> np.ndarray:
    """Half the height of the pointwise 95% band at normal quantiles z. R: car::qqPlot."""
    p = special.ndtr(z)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return special.ndtri(0.975) * slope * np.sqrt(p * (1 - p) / n) / density
