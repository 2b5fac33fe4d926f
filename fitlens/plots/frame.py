"""A plot's size and axis ranges, and the mapping from data to pixels."""

from dataclasses import dataclass

import numpy as np

from fitlens.plots.plot import Points, Range

MARGIN = {"l": 56, "r": 10, "t": 8, "b": 40}
BARE = {"l": 6, "r": 6, "t": 6, "b": 6}  # for a plot without axes
PADDING = 0.06
FILL = 0.55  # axes hold still until the points span less of them than this


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    x: Range
    y: Range
    zoomed: bool = False
    bare: bool = False

    @property
    def margin(self) -> dict[str, int]:
        return BARE if self.bare else MARGIN

    @property
    def area(self) -> tuple[int, int]:
        """The size of the part inside the axes."""
        margin = self.margin
        return self.width - margin["l"] - margin["r"], self.height - margin["t"] - margin["b"]

    def pixels(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the top left corner of the axes."""
        (left, right), (bottom, top), (width, height) = self.x, self.y, self.area
        return (x - left) * (width / (right - left)), (top - y) * (height / (top - bottom))

    def values(self, across: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of `pixels`."""
        (left, right), (bottom, top), (width, height) = self.x, self.y, self.area
        return left + across / width * (right - left), top - down / height * (top - bottom)

    def holds(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (x >= self.x[0]) & (x <= self.x[1]) & (y >= self.y[0]) & (y <= self.y[1])

    def place(self, points: Points, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where rows are drawn. An excluded row far from the rest waits at the edge."""
        x, y = points.plot.x[rows], points.plot.y[rows]
        if not self.zoomed and len(out := np.flatnonzero(~points.used[rows])):
            for values, (low, high) in ((x, self.x), (y, self.y)):
                values[out] = values[out].clip(low + 0.02 * (high - low), high - 0.02 * (high - low))
        return x, y


def frame_for(points: Points, width: int, height: int, before: Frame | None = None) -> Frame:
    """Axes for the points, kept as they were `before` while the points fit and fill them, or were zoomed."""
    bare = not points.plot.x_title
    if before and before.zoomed:
        return Frame(width, height, before.x, before.y, zoomed=True, bare=bare)
    plot, (x, y) = points.plot, points.extent
    room = 0.01 if plot.area is None else 15 / min(Frame(width, height, x, y).area)  # for the largest bubble
    return Frame(
        width,
        height,
        _axis(x, plot.x[points.excluded], before.x if before else None, room),
        _axis(y, plot.y[points.excluded], before.y if before else None, room),
        bare=bare,
    )


def _axis(extent: Range, excluded: np.ndarray, before: Range | None, room: float) -> Range:
    low, high = extent
    near = excluded[(excluded > low - (high - low)) & (excluded < high + (high - low))]
    low, high = float(near.min(initial=low)), float(near.max(initial=high))
    span, size = high - low, max(abs(low), abs(high))
    if span <= 1e-13 * size:  # one value, give or take rounding
        return low - (size or 2) / 2, high + (size or 2) / 2
    if (
        before
        and span >= FILL * (before[1] - before[0])
        and before[0] < low - room * span < high + room * span < before[1]
    ):
        return before
    return low - (PADDING + room) * span, high + (PADDING + room) * span
