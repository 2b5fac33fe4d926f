"""Which rows a click or a lasso reaches. It works from coordinates, so rows drawn in an image count too."""

import numpy as np

from fitlens.plots.figure import MOST_MARKERS
from fitlens.plots.frame import Frame
from fitlens.plots.plot import Points

REACH, ON_TOP = 10, 2.5  # pixels


def nearest(points: Points, frame: Frame, at: tuple[float, float], reach: float = REACH) -> int | None:
    """The position of the row under the pointer."""
    x, y = at
    plot, margin = points.plot, reach * (frame.x[1] - frame.x[0]) / frame.area[0]
    rise = reach * (frame.y[1] - frame.y[0]) / frame.area[1]
    close = Frame(0, 0, (x - margin, x + margin), (y - rise, y + rise)).holds(plot.x, plot.y)
    rows = np.concatenate([points.prominent, points.excluded, np.flatnonzero(close & points.used)])
    across, down = frame.pixels(*frame.place(points, rows))
    pointer = frame.pixels(np.array(x), np.array(y))
    distance = np.hypot(across - pointer[0], down - pointer[1])
    within = distance <= np.maximum(points.diameters(rows, 0) / 2, reach)
    excluded = slice(len(points.prominent), len(points.prominent) + len(points.excluded))
    if len(rows) > excluded.stop + 30:  # in a crowd, what is drawn on top wins
        are_markers = frame.holds(*frame.place(points, points.excluded)).sum() <= MOST_MARKERS
        distance[: excluded.start] -= ON_TOP
        distance[excluded] -= ON_TOP if are_markers else -ON_TOP
    return int(rows[within][distance[within].argmin()]) if within.any() else None


def enclosed(points: Points, frame: Frame, outline: np.ndarray) -> np.ndarray:
    """The positions of the rows inside a polygon, by the even-odd rule."""
    (left, bottom), (right, top) = outline.min(axis=0), outline.max(axis=0)
    near = Frame(0, 0, (left, right), (bottom, top)).holds(points.plot.x, points.plot.y)
    rows = np.concatenate([points.excluded, np.flatnonzero(near & points.used)])
    x, y = frame.place(points, rows)
    order = np.argsort(y)  # so that each edge need only meet the rows level with it
    rows, x, y = rows[order], x[order], y[order]
    inside = np.zeros(len(rows), bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            inside[level] ^= x[level] < x0 + (y[level] - y0) * ((x1 - x0) / (y1 - y0))
    return np.sort(rows[inside & frame.holds(x, y)])


def neighbour(points: Points, row: int | None, way: str) -> int | None:
    """The next row "up", "down", "left" or "right" of this one; from no row, the farthest that way."""
    values = (points.plot.y if way in ("up", "down") else points.plot.x) * (
        1 if way in ("up", "right") else -1
    )
    if row is None or not points.shown[row]:
        rows = np.flatnonzero(points.used)[:: -1 if way in ("up", "right") else 1]
        return int(rows[values[rows].argmax()]) if len(rows) else None
    later = (
        np.arange(len(values)) > row if way in ("up", "right") else np.arange(len(values)) < row
    )  # orders ties
    rows = np.flatnonzero(points.shown & ((values > values[row]) | ((values == values[row]) & later)))
    rows = rows if way in ("up", "right") else rows[::-1]
    return int(rows[values[rows].argmin()]) if len(rows) else row
