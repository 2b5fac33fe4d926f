"""What the benchmarks share: data, a stopwatch, a browser and Markdown tables."""

import contextlib
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from race import BROWSER_FLAGS

FITLENS = [sys.executable, "-m", "fitlens"]
SHAPES = {
    "50": (50, 0),
    "10,000": (10_000, 0),
    "1,000,000": (1_000_000, 0),
    "100,000, 50 levels": (100_000, 50),
}


def table(rows, levels=0, seed=7):
    """Ten skewed, correlated predictors and mildly uneven errors: not the data that the race uses."""
    rng = np.random.default_rng(seed)
    x = rng.gamma(4, size=(rows, 10)) + rng.normal(size=(rows, 1))
    data = pd.DataFrame(x).add_prefix("x")
    if levels:
        data["g"] = np.char.add("site ", rng.integers(levels, size=rows).astype(str))
    effects = np.r_[np.linspace(1, 0.1, 9), 2 / np.sqrt(rows)]
    return data.assign(y=60 + x @ effects + rng.logistic(size=rows) * (1 + x[:, 0] / 20)).round(4)


def seconds(work, rounds=5, budget=3):
    """The median of up to `rounds` runs, stopping early once `budget` seconds are spent."""
    times = []
    while len(times) < rounds and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(value):
    return f"{value:.1f} s" if value >= 1 else f"{1000 * value:.{0 if value >= 0.01 else 1}f} ms"


def show(title, rows, headings):
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


@contextlib.contextmanager
def scratch():
    """A folder for files, which also holds the store."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FITLENS_STORE"] = str(Path(folder, "store"))
        yield Path(folder)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
