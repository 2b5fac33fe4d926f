"""Where to put each label, so that none overlaps another or leaves the plot."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

SIZE = 11
Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels
SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])
LENGTHS = np.hypot(*SIDES.T)[:, None]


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
    # Each array is labels x sides, then across and down.
    half = np.array([(text_width(text) / 2, SIZE / 2 + 1) for text in texts]).reshape(-1, 1, 2)
    centres = spots[:, None] + SIDES * (half + (radii[:, None, None] + 2) / LENGTHS)
    slid = np.minimum(np.maximum(spots[:, :1], half[..., 0] + 1), area[0] - half[..., 0] - 1)
    centres[:, SIDES[:, 0] == 0, 0] = slid  # above and below, a label can slide along to stay inside
    low, high = centres - half, centres + half
    fellows = _covers(spots, centres, half + 5) & ~np.eye(len(spots), dtype=bool)[:, None]
    costs = _covers(others, centres, half + 3).sum(axis=2) + 5 * fellows.sum(axis=2)
    inside = ((low >= 0) & (high <= area)).all(axis=2)
    choices, boxes, placed = np.dstack([low, high]).tolist(), list(taken), []
    for k, sides in enumerate(np.argsort(costs, kind="stable").tolist()):
        for side in sides:
            if inside[k, side] and is_clear(box := choices[k][side], boxes):
                boxes.append(box)
                way = SIDES[
                    side, 0
                ]  # anchored at its near end, so that a poor estimate of width leaves no gap
                position = ("middle center", "middle right", "middle left")[way]
                placed.append((k, centres[k, side, 0] - way * half[k, 0, 0], centres[k, side, 1], position))
                break
    return placed


def is_clear(box: Box, others: Iterable[Box]) -> bool:
    return not any(box[0] < b[2] and box[2] > b[0] and box[1] < b[3] and box[3] > b[1] for b in others)


def _covers(spots: np.ndarray, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
    across, down = (
        np.abs(spots[:, axis] - centres[..., axis, None]) < half[..., axis, None] for axis in (0, 1)
    )
    return across & down
