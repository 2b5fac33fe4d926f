"""Where a function crosses zero."""

from collections.abc import Callable


def zero(function: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    from scipy import optimize

    # SciPy leaves its first argument in a reference cycle, which would keep a large fit in memory.
    return optimize.brentq(lambda x, f: f(x), low, high, (function,), xtol=tolerance)
