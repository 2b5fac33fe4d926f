"""How often fitlens.overturn misses the smallest set, beside plain greedy, and how long it takes.

Run: python benchmarks/overturn.py [--tables 300] [--large]
"""

import argparse
import time
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

import fitlens
from fitlens.diagnostics.overturn import GOALS, overturn, search

ROWS, LARGEST = 30, 4


def refit(x, y, keep):
    """The last coefficient, its t and its p for each row of the 0/1 matrix `keep`, without fitlens."""
    p = x.shape[1]
    inverse = np.linalg.inv((keep @ (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)).reshape(-1, p, p))
    estimates = np.einsum("bij,bj->bi", inverse, keep @ (x * y[:, None]))
    df = keep.sum(axis=1) - p
    t = estimates[:, -1] / np.sqrt((keep * (y - estimates @ x.T) ** 2).sum(axis=1) / df * inverse[:, -1, -1])
    return estimates[:, -1], t, 2 * special.stdtr(df, -np.abs(t))


def works(goal, before, after):
    flipped, significant = after[0] * before[0] < 0, after[2] < 0.05
    crossed = significant != (before[2] < 0.05)
    return {"sign": flipped, "significance": crossed, "opposite": flipped & significant}[goal]


def greedy(x, y, goal, before, statistic):
    """The rows it takes when each step drops the one that moves the estimate (0) or t (1) furthest."""
    outwards = goal == "significance" and before[2][0] >= 0.05
    direction, keep = np.sign(before[0]) * (1 if outwards else -1), np.ones(ROWS)
    for size in range(1, LARGEST + 1):
        options = keep * (1 - np.eye(ROWS))[keep > 0]
        after = refit(x, y, options)
        best = (direction * after[statistic]).argmax()
        if works(goal, before, after)[best]:
            return size
        keep = options[best]
    return np.inf


def misses(tables):
    sets = [rows for size in range(1, LARGEST + 1) for rows in combinations(range(ROWS), size)]
    keep = np.ones((len(sets), ROWS))
    for k, rows in enumerate(sets):
        keep[k, list(rows)] = 0
    results, times = [], []
    for seed in range(tables):
        rng = np.random.default_rng(seed)
        x = np.column_stack([np.ones(ROWS), rng.standard_t(2, (ROWS, 2))])
        y = x @ [0, 0.5, 0.3] + rng.standard_t(2, ROWS)
        fit = fitlens.fit(pd.DataFrame({"y": y, "a": x[:, 1], "b": x[:, 2]}), "y ~ a + b")
        before, after = refit(x, y, np.ones((1, ROWS))), refit(x, y, keep)
        for goal in GOALS:
            start = time.process_time()
            found = overturn(fit, "b", goal)
            times.append(time.process_time() - start)
            if (hits := works(goal, before, after)).any():
                best = len(sets[hits.argmax()])
                plain = [greedy(x, y, goal, before, statistic) > best for statistic in (0, 1)]
                results.append((goal, 1, *plain, all(plain), not found or len(found.rows) != best))
    names = ["goal", "cases", "greedy on estimate", "greedy on t", "better of both", "fitlens"]
    print(f"Misses of the smallest set, where it has up to {LARGEST} rows, in {tables} tables")
    print(pd.DataFrame(results, columns=names).groupby("goal", sort=False).sum().to_string())
    print(f"Time for a search: median {1000 * np.median(times):.0f} ms, longest {1000 * max(times):.0f} ms")


def speed(rows, levels=0):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(rows, 10)), columns=[f"x{k}" for k in range(10)])
    data["y"] = data.to_numpy() @ np.arange(10) / np.sqrt(rows) + rng.normal(size=rows)
    if levels:
        data["group"] = pd.Categorical(rng.integers(levels, size=rows).astype(str))
    fit, times, pauses = fitlens.fit(data, "y ~ ."), [], []
    for name in ("x0", "x3", "x6", "x9"):
        for goal in GOALS:
            clock = [time.process_time(), *(time.process_time() for _ in search(fit, name, goal))]
            times.append(clock[-1] - clock[0])
            pauses.append(np.diff(clock).max())
    print(
        f"{rows:,} rows, {len(fit.columns)} coefficients: median {np.median(times):.2f} s, "
        f"longest {max(times):.2f} s, longest wait for a report {max(pauses):.2f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    parser.add_argument("--large", action="store_true", help="also time 100,000 and 1,000,000 rows")
    options = parser.parse_args()
    misses(options.tables)
    speed(10_000)
    if options.large:
        speed(100_000, levels=50)
        speed(1_000_000)
