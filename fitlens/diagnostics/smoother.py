"""Cleveland's LOWESS, in time that does not grow with the table."""

import numpy as np

SPAN = 2 / 3
ITERATIONS = 3
EXACT = 128  # up to this many rows, the result is R's lowess(x, y, delta = 0)
MOST = 20_000


def lowess(x: np.ndarray, y: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The robust local-linear smooth of the used rows, as points along a curve.

    On larger tables, neighbours in x share one kernel weight, in up to 200 groups or so. Past 20,000 rows the curve
    comes from a fixed random sample of that size, so it holds still when a row is excluded.
    """
    if len(x) > MOST and used.sum() > MOST:
        size = min(len(x), MOST * len(x) // max(used.sum() // 1000 * 1000, 1))
        sample = np.random.default_rng(0).choice(len(x), size, replace=False, shuffle=False)
        x, y, used = x[sample], y[sample], used[sample]
    known = used & np.isfinite(x) & np.isfinite(y)
    order = np.argsort(x[known])
    x, y = x[known][order], y[known][order]
    n = len(x)
    if n < 3 or x[0] == x[-1]:
        return np.empty(0), np.empty(0)

    starts = np.arange(n)
    if n > EXACT:  # cut by count where rows are dense, and by width where they are sparse
        starts = np.union1d(starts[:: n // 96], np.searchsorted(x, np.linspace(x[0], x[-1], 96)))
    sizes = np.diff(starts, append=n)
    centres = x[starts + sizes // 2]
    at = np.unique(np.r_[x[0], centres, x[-1]])
    offset = centres - at[:, None]
    span = max(int(SPAN * n + 1e-7), 2)
    # The reach of each window is the distance to the farthest of its `span` nearest rows.
    first = np.minimum(np.searchsorted((x[:-span] + x[span:]) / 2, at), n - span)
    reach = np.maximum(at - x[first], x[first + span - 1] - at)[:, None]
    distance = np.minimum(np.abs(offset) / np.maximum(reach, 1e-300), 1)
    kernel = 1 - distance * distance * distance
    kernel *= kernel * kernel

    within = x - np.repeat(centres, sizes)
    moments = np.array([np.ones(n), within, within**2, y, within * y])
    weights, smooth = np.ones(n), np.interp(at, x, y)
    for _ in range(ITERATIONS + 1):
        w, wx, wxx, wy, wxy = np.add.reduceat(moments * weights, starts, axis=1)
        total, near = kernel @ w, kernel * offset
        with np.errstate(all="ignore"):
            mean_x, mean_y = (kernel @ wx + near @ w) / total, kernel @ wy / total
            spread = (kernel @ wxx + 2 * near @ wx + (near * offset) @ w) / total - mean_x**2
            slope = ((kernel @ wxy + near @ wy) / total - mean_x * mean_y) / spread
            slope[~(spread > (1e-3 * (x[-1] - x[0])) ** 2)] = 0
        smooth = np.where(total > 0, mean_y - slope * mean_x, smooth)
        misses = np.abs(y - np.interp(x, at, smooth))
        scale = 6 * np.median(misses)
        if scale <= 1e-7 * misses.mean():
            break
        weights = (1 - np.minimum(misses / scale, 1) ** 2) ** 2
    return at, smooth
