"""Any number of points as one small image. Every point is in it; darker means more of them."""

import base64
import io
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from fitlens.plots.frame import Frame

SHADES = 32
BORDER = 8  # points off the axes land here, and are cropped
CHUNK = 1 << 15


def raster(
    frame: Frame,
    x: np.ndarray,
    y: np.ndarray,
    colours: Sequence[str],
    groups: np.ndarray | None = None,
    *,
    hidden: np.ndarray | None = None,
    radius: float = 1.6,
    hollow: bool = False,
    faintest: float = 0.6,
    density: float = 1,
    corner: tuple[str, str] = ("left", "top"),
) -> dict[str, Any]:
    """A Plotly layout image of the points not `hidden`. `density` is device pixels to a CSS pixel.

    Plotly draws only one of the images that hang from the same point, so each layer needs its own `corner`.
    """
    width, height = (round(side * density) + 2 * BORDER for side in frame.area)
    cells = np.empty(len(x), np.intp)
    for start in range(0, len(x), CHUNK):
        part = slice(start, start + CHUNK)
        with np.errstate(all="ignore"):
            across, down = frame.pixels(x[part], y[part])
            across = np.fmin(np.fmax(across * density + BORDER, 0), width - 1).astype(np.int32)
            down = np.fmin(np.fmax(down * density + BORDER, 0), height - 1).astype(np.int32)
        cells[part] = down * width + across
    if hidden is not None:
        cells[hidden] = 0
    if groups is not None:
        cells += groups * (width * height)
    counts = np.bincount(cells, minlength=len(colours) * width * height).astype(np.float32)
    layers = counts.reshape(-1, height, width)
    ink = _stamp(layers, radius * density, hollow)

    total = ink.sum(axis=0)
    crowding = np.log(np.maximum(total, 1)) * np.float32((1 - faintest) / np.log(max(total.max(), 4)))
    shades = ((np.minimum(total, 1) * faintest + crowding) * (SHADES - 1) + 0.5).astype(np.uint8)
    if groups is not None:  # a pixel takes the group that is densest there for its size, so small groups show
        ink /= np.maximum(layers.sum(axis=(1, 2), keepdims=True), 1)
        shades += ink.argmax(axis=0).astype(np.uint8) * SHADES
    (left, right), (bottom, top) = frame.x, frame.y
    at = {"left": left, "right": right, "top": top, "bottom": bottom}
    place = {"xref": "x", "xanchor": corner[0], "x": at[corner[0]], "sizex": right - left}
    place |= {"yref": "y", "yanchor": corner[1], "y": at[corner[1]], "sizey": top - bottom}
    return {"source": _png(shades, colours), "sizing": "stretch", "layer": "below", **place}


def _stamp(counts: np.ndarray, radius: float, hollow: bool) -> np.ndarray:
    """Put a soft-edged disc or ring on each counted pixel, and crop the border."""
    width, flat = counts.shape[2], counts.ravel()
    margin, ink = (BORDER - 1) * (width + 1), np.zeros_like(flat)
    for weight, offsets in _disc(radius, hollow):
        weighted = flat * weight
        for down, across in offsets:  # one run of memory; what wraps round lands in the border
            start = margin + down * width + across
            ink[margin:-margin] += weighted[start : start + len(flat) - 2 * margin]
    return ink.reshape(counts.shape)[:, BORDER:-BORDER, BORDER:-BORDER]


@lru_cache
def _disc(radius: float, hollow: bool) -> list[tuple[float, list[list[int]]]]:
    """Each strength of ink, with the offsets of the pixels that get it."""
    offsets = np.arange(1 - BORDER, BORDER)
    distance = np.hypot(offsets, offsets[:, None])
    cover = np.clip(1 - np.abs(distance - radius) if hollow else radius + 0.5 - distance, 0, 1)
    thirds = (cover * 3).round()
    return [(k / 3, offsets[np.argwhere(thirds == k)].tolist()) for k in (1, 2, 3) if k in thirds]


def _png(shades: np.ndarray, colours: Sequence[str]) -> str:
    palette = np.empty((len(colours), SHADES, 4), np.uint8)
    palette[..., :3] = np.array([ImageColor.getrgb(colour) for colour in colours])[:, None]
    palette[..., 3] = np.linspace(0, 255, SHADES)
    image, file = Image.fromarray(shades), io.BytesIO()
    image.putpalette(palette.tobytes(), "RGBA")
    image.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
