"""Where to put each label, so that none overlaps another or leaves the plot."""

import unicodedata
from collections.abc import Sequence

import numpy as np

SIZE = 11
Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels
SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])


def text_width(text: str) -> float:
    """A generous estimate, as the server cannot measure the browser's font."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    broad = sum(letter.isupper() or letter in "mw%@&" for letter in text)
    return SIZE * (0.54 * len(text) + 0.5 * wide + 0.24 * broad)


def place_labels(
    texts: Sequence[str],
    spots: np.ndarray,
    radii: np.ndarray,
    area: tuple[int, int],
    others: np.ndarray,
    taken: Sequence[Box] = (),
) -> list[tuple[int, float, float, str]]:
    """The index, anchor and Plotly text position of each label that finds room, earlier ones first.

    `spots` holds the pixels of the labelled points, and `others` those of points that are better left clear.
    """
    boxes, placed = list(taken), []
    for k, text in enumerate(texts):
        half = np.array([text_width(text) / 2, SIZE / 2 + 1])
        gap = (radii[k] + 2) / np.hypot(*SIDES.T)[:, None]
        centres = spots[k] + SIDES * (half + gap)
        above_or_below = SIDES[:, 0] == 0  # these can slide along, to stay inside
        centres[above_or_below, 0] = np.clip(spots[k, 0], half[0] + 1, area[0] - half[0] - 1)
        low, high = centres - half, centres + half
        free = (low >= 0).all(axis=1) & (high <= area).all(axis=1)
        for box in boxes:
            free &= ~((low < box[2:]) & (high > box[:2])).all(axis=1)
        if free.any():
            cost = _covered(others, centres, half + 3) + 5 * _covered(
                np.delete(spots, k, 0), centres, half + 5
            )
            best = np.argmin(np.where(free, cost, np.inf))
            boxes.append((*low[best], *high[best]))
            side = SIDES[best, 0]  # anchored at its near end, so that a poor estimate of width leaves no gap
            position = ("middle center", "middle right", "middle left")[side]
            placed.append((k, centres[best, 0] - side * half[0], centres[best, 1], position))
    return placed


def _covered(spots: np.ndarray, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
    across, down = (np.abs(spots[:, axis] - centres[:, axis, None]) < half[axis] for axis in (0, 1))
    return (across & down).sum(axis=1)
