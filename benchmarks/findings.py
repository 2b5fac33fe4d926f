"""How often `fitlens.findings` cries wolf, and how often it names a planted fault.

python benchmarks/findings.py [clean] [faults] [--runs 1000] [--seed 0]
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

import fitlens
from fitlens.diagnostics.findings import findings

CLEAN = [
    ("normal", 100, 3),
    ("normal", 25, 3),
    ("normal", 50, 1),
    ("normal", 100, 10),
    ("normal", 1000, 5),
    ("uniform", 100, 3),
    ("skewed", 100, 3),
    ("correlated", 100, 3),
    ("discrete", 100, 3),
    ("factor", 100, 3),
    ("weighted", 100, 3),
    ("normal", 100_000, 5),
]


def predictors(rng, design, n, k):
    if design == "uniform":
        return rng.uniform(-1.7, 1.7, (n, k))
    if design == "discrete":
        return rng.integers(-2, 3, (n, k)).astype(float)
    x = rng.normal(size=(n, k))
    if design == "correlated":
        return 0.7 * x + 0.7 * rng.normal(size=(n, 1))
    return np.exp(x) if design == "skewed" else x


def simulate(rng, design="normal", n=100, k=3, fault=None):
    """A fit to y = the sum of the predictors + a standard normal error, changed by `fault`."""
    x, e = predictors(rng, design, n, k), rng.normal(size=n)
    y = fault(rng, x, e) if fault else x.sum(axis=1) + e
    data = pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(k)])
    terms = list(data.columns)
    if design == "factor":
        level = rng.choice(6, n, p=[0.4, 0.25, 0.15, 0.1, 0.07, 0.03])
        data["g"], y = np.array(list("abcdef"))[level], y + level
        terms.append("g")
    if design == "weighted":
        data["w"] = rng.uniform(0.2, 5, n)
        y = y + e * (data["w"] ** -0.5 - 1)
    return fitlens.fit(data.assign(y=y), f"y ~ {' + '.join(terms)}", "w" if "w" in data else None)


def plain(change):
    return lambda rng, x, e: x.sum(axis=1) + change(x[:, 0], x.sum(axis=1) / x.shape[1] ** 0.5, e)


def ar1(rho):
    def fault(rng, x, e):
        for i in range(1, len(e)):
            e[i] += rho * e[i - 1]
        return x.sum(axis=1) + e

    return fault


def in_order(fault):
    def sort_first(rng, x, e):
        x[:, 0].sort()
        return fault(rng, x, e)

    return sort_first


def outlier(rng, x, e):
    e[rng.integers(len(e))] = rng.choice([-7, 7])
    return x.sum(axis=1) + e


def cluster(share, centre, drop, columns=slice(None)):
    """Move a share of the rows to a tight spot in some predictors, and `drop` below the plane."""

    def fault(rng, x, e):
        rows = rng.choice(len(e), round(share * len(e)), replace=False)
        x[rows, columns] = centre + 0.3 * x[rows, columns]
        e[rows] = 0.5 * e[rows] - drop
        return x.sum(axis=1) + e

    return fault


FAULTS = {
    "0.5 x1^2": ("curvature", plain(lambda x, fit, e: 0.5 * x**2 + e)),
    "exp(x1)": ("curvature", plain(lambda x, fit, e: np.exp(x) + e)),
    "2 sin(2 x1)": ("curvature", plain(lambda x, fit, e: 2 * np.sin(2 * x) + e)),
    "0.5 fit^2": ("curvature", plain(lambda x, fit, e: 0.5 * fit**2 + e)),
    "sd exp(0.5 x1)": ("spread", plain(lambda x, fit, e: e * np.exp(0.5 * x))),
    "sd exp(x1)": ("spread", plain(lambda x, fit, e: e * np.exp(x))),
    "sd exp(0.5 fit)": ("spread", plain(lambda x, fit, e: e * np.exp(0.5 * fit))),
    "sd x1 - min(x1)": ("spread", plain(lambda x, fit, e: e * (x - x.min()))),
    "sd 0.3 + abs(x1)": ("spread", plain(lambda x, fit, e: e * (0.3 + np.abs(x)))),
    "AR(1) 0.5": ("autocorrelation", ar1(0.5)),
    "AR(1) 0.9": ("autocorrelation", ar1(0.9)),
    "AR(1) 0.7, x1 a trend": ("autocorrelation", in_order(ar1(0.7))),
    "0.5 x1^2, sorted by x1": ("curvature", in_order(plain(lambda x, fit, e: 0.5 * x**2 + e))),
    "one 7-sigma row": ("outlier", outlier),
    "5% at x = 4, 10 below": ("masked", cluster(0.05, 4, 10)),
    "10% at x = 4, 10 below": ("masked", cluster(0.1, 4, 10)),
    "20% at x = 4, 10 below": ("masked", cluster(0.2, 4, 10)),
    "10% at x1 = 6, 8 below": ("masked", cluster(0.1, 6, 8, 0)),
    "20% at x1 = 5, 10 below": ("masked", cluster(0.2, 5, 10, 0)),
    "10% at x = 10, 12 below": ("masked", cluster(0.1, 10, 12)),
    "15% at x = 0, 8 below": ("masked", cluster(0.15, 0, 8)),
    "exponential errors": ("normality", lambda rng, x, e: x.sum(axis=1) + rng.exponential(size=len(e))),
}


def kinds(runs, seed, **options):
    rng = np.random.default_rng(seed)
    return [{finding.kind for finding in findings(simulate(rng, **options))} for _ in range(runs)]


def tally(results, but=None):
    counts = Counter(kind for found in results for kind in found if kind != but)
    return ", ".join(f"{kind} {times / len(results):.1%}" for kind, times in counts.most_common())


def clean(runs, seed):
    print("| Design | Rows x predictors | Data sets | Any finding | By kind |\n|---|---|---|---|---|")
    for number, (design, n, k) in enumerate(CLEAN):
        times = runs if n <= 100 else runs // 4 if n <= 1000 else runs // 25
        results = kinds(times, [seed, number], design=design, n=n, k=k)
        rate = np.mean([bool(found) for found in results])
        print(f"| {design} | {n:,} x {k} | {times:,} | {rate:.1%} | {tally(results)} |", flush=True)


def faults(runs, seed):
    print("| Fault | Kind | Named | Also reported |\n|---|---|---|---|")
    for number, (name, (kind, fault)) in enumerate(FAULTS.items()):
        results = kinds(runs // 5, [seed, number], fault=fault)
        rate = np.mean([kind in found for found in results])
        print(f"| {name} | {kind} | {rate:.1%} | {tally(results, kind)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["clean", "faults"])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for part in options.parts:
        {"clean": clean, "faults": faults}[part](options.runs, options.seed)
