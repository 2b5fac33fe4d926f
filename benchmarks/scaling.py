"""What ten times the rows costs: each feature at 100,000 and at 1,000,000 rows."""

import tracemalloc

from common import seconds, show, table
from features import FEATURES

import fitlens


def cost(work, data):
    """Seconds, and the peak of what Python and NumPy allocate."""
    time = seconds(lambda: work(fitlens.fit(data, "y ~ .")), 7, 6)
    tracemalloc.start()
    work(fitlens.fit(data, "y ~ ."))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return time, peak


def results(small, large):
    for name, work in FEATURES.items():
        if not name.startswith("xlsx"):  # refused at these sizes
            yield name, *(f"{b / a:.1f}x" for a, b in zip(cost(work, small), cost(work, large), strict=True))


if __name__ == "__main__":
    show("Ten times the rows", results(table(100_000), table(1_000_000)), ["Feature", "Time", "Memory"])
