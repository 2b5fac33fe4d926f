"""Cleveland's LOWESS, quick on any size of table."""

import numpy as np

SPAN = 2 / 3
ITERATIONS = 3
EXACT = 128  # up to this many rows, the result is R's lowess(x, y, delta = 0)
MOST = 20_000
TAIL = 0.02


def lowess(x: np.ndarray, y: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The robust local-linear smooth of the used rows, as points along a curve.

    On larger tables, neighbours in x share one kernel weight, in up to 200 groups or so. Past 20,000 rows it
    works from a sample.
    """
    rows, mass, is_drawn = _sample(x, used)
    order = np.flatnonzero(np.isfinite(x[rows]) & np.isfinite(y[rows]))
    order = order[np.argsort(x[rows[order]])]
    x, y, mass, is_drawn = x[rows[order]], y[rows[order]], mass[order], is_drawn[order]
    n = len(x)
    if n < 3 or x[0] == x[-1]:
        return np.empty(0), np.empty(0)

    starts = np.arange(n)
    if n > EXACT:  # cut by count where rows are dense, and by width where they are sparse
        starts = np.union1d(starts[:: n // 96], np.searchsorted(x, np.linspace(x[0], x[-1], 96)))
    sizes = np.diff(starts, append=n)
    centres = x[starts + sizes // 2]
    at = np.unique(np.r_[x[0], centres[:: 1 if n <= EXACT else 2], x[-1]])
    offset = centres - at[:, None]
    reach = _reach(x, mass, at)[:, None]
    distance = np.minimum(np.abs(offset) / np.maximum(reach, 1e-300), 1)
    kernel = 1 - distance * distance * distance
    kernel *= kernel * kernel
    near = kernel * offset
    far = near * offset

    within = x - np.repeat(centres, sizes)
    moments = np.array([np.ones(n), within, within**2, y, within * y]) * mass
    weights, smooth = np.ones(n), np.interp(at, x, y)
    for _ in range(ITERATIONS + 1):
        w, wx, wxx, wy, wxy = np.add.reduceat(moments * weights, starts, axis=1)
        total = kernel @ w
        with np.errstate(all="ignore"):
            mean_x, mean_y = (kernel @ wx + near @ w) / total, kernel @ wy / total
            spread = (kernel @ wxx + near @ wx * 2 + far @ w) / total - mean_x**2
            slope = ((kernel @ wxy + near @ wy) / total - mean_x * mean_y) / spread
            slope[~(spread > (1e-3 * (x[-1] - x[0])) ** 2)] = 0
        smooth = np.where(total > 0, mean_y - slope * mean_x, smooth)
        misses = np.abs(y - np.interp(x, at, smooth))
        scale = 6 * np.median(misses[is_drawn])
        if scale <= 1e-7 * misses.mean():
            break
        weights = (1 - np.minimum(misses / scale, 1) ** 2) ** 2
    return at, smooth


def _sample(x: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions, the number of rows that each stands for, and which were drawn at random.

    The draw is fixed, so the curve holds still when a row is excluded. Each tail of x is taken whole: its few
    rows may fill most of the axis.
    """
    if (n := int(np.count_nonzero(used))) <= MOST:
        return np.flatnonzero(used), np.ones(n), np.ones(n, bool)
    size = min(len(x), MOST * len(x) // (n // 1000 * 1000))
    is_drawn = np.zeros(len(x), bool)
    is_drawn[np.random.default_rng(0).choice(len(x), size, replace=False, shuffle=False)] = True
    low, high = np.nanquantile(x[is_drawn & used], [TAIL, 1 - TAIL])
    is_far = (x < low) | (x > high)
    rows = np.flatnonzero(used & (is_drawn | is_far))
    return rows, np.where(is_far[rows], 1, len(x) / size), is_drawn[rows]


def _reach(x: np.ndarray, mass: np.ndarray, at: np.ndarray) -> np.ndarray:
    """From each of `at`, the distance to the farthest of the nearest SPAN of the rows."""
    total = mass.cumsum()
    ends = np.searchsorted(total, total - mass + max(int(SPAN * total[-1] + 1e-7), 2))
    ends = ends[ends < len(x)]  # of the window that starts at each row
    first = np.searchsorted((x[: len(ends) - 1] + x[ends[1:]]) / 2, at)
    return np.maximum(at - x[first], x[ends[first]] - at)
