"""The panels that show the variables themselves."""

import numpy as np
import pandas as pd

from fitlens.data.columns import as_levels, as_numbers, kind
from fitlens.errors import InputError
from fitlens.plots.diagnose import smoother
from fitlens.plots.plot import Curve, Plot, band, panel
from fitlens.plots.predictors import jitter
from fitlens.scene import Scene

MOST_LEVELS = 60


def variables(scene: Scene) -> dict[str, str]:
    """The model's columns first."""
    return {name: name for name in (*scene.fit.formula.columns, *scene.fit.data.columns)}


def numeric(scene: Scene) -> dict[str, str]:
    return {name: name for name in variables(scene) if kind(scene.fit.data[name]) != "category"}


@panel(
    "Distribution",
    "One variable, over the rows in the fit. Each point is a row, so a bar or a tail can be selected. Strong skew "
    "often calls for a logarithm. A box spans the middle half, and its whiskers 1.5 times that.",
    variable=variables,
    style={"histogram": "Histogram", "box": "Box plot", "dots": "Dot plot"},
)
def distribution(scene: Scene, variable: str, style: str) -> Plot:
    column, used = scene.fit.data[variable], scene.fit.used
    if kind(column) == "category":
        return _bars(column, used)
    x, dates = as_numbers(column), kind(column) == "date"
    known = used & np.isfinite(x)
    if not known.any():
        raise InputError(f"{variable} has no values in the rows used.")
    if style == "box":
        curves = _box(x[known])
        return Plot(
            x,
            jitter(len(x)),
            variable,
            "",
            curves,
            [x - np.median(x[known])],
            show_y=[-1, 1],
            dates=dates,
            partial=True,
        )
    step = _round_step(np.ptp(x[known]) / (np.log2(known.sum()) + 2 if style == "histogram" else 60))
    places = np.floor(np.where(known, x, np.nan) / step + (1e-9 if style == "histogram" else 0.5))
    y, filled, counts = _stack(places)
    if style == "dots":
        return Plot(places * step, y, variable, "Rows", show_y=[0, 8], dates=dates, partial=True)
    edges = np.array([filled, filled + 1]) * step
    return Plot(
        x,
        y,
        variable,
        "Rows",
        _outlines(edges[0], edges[1], counts),
        show_x=[edges.min(), edges.max()],
        show_y=[0, counts.max()],
        dates=dates,
        partial=True,
    )


def _round_step(size: float) -> float:
    unit = 10 ** np.floor(np.log10(size or 1))
    return float(next(unit * k for k in (1, 2, 5, 10) if unit * k >= size * 0.8))


def _stack(places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's height in its pile, then the piles' places and sizes."""
    piles = pd.Series(places).groupby(places)
    sizes = piles.size()
    return piles.cumcount().to_numpy(float) + 0.5, sizes.index.to_numpy(), sizes.to_numpy()


def _outlines(left: np.ndarray, right: np.ndarray, heights: np.ndarray) -> list[Curve]:
    x = np.c_[left, left, right, right, left, left * np.nan].ravel()
    y = (heights[:, None] * [0, 1, 1, 0, 0, np.nan]).ravel()
    return [Curve("band", x, y), Curve("edge", x, y)]


def _bars(column: pd.Series, used: np.ndarray) -> Plot:
    codes, levels = as_levels(column)
    if not 0 < len(levels) <= MOST_LEVELS:
        raise InputError(f"{column.name} has {len(levels):,} levels, which cannot be plotted.")
    places = np.where(used & (codes >= 0), codes, np.nan)
    y, filled, counts = _stack(places)
    curves, span = _outlines(filled - 0.4, filled + 0.4, counts), [-0.4, len(levels) - 0.6]
    x, top = places + jitter(len(places)), counts.max(initial=1)
    return Plot(
        x, y, str(column.name), "Rows", curves, show_x=span, show_y=[0, top], levels=levels, partial=True
    )


def _box(values: np.ndarray) -> list[Curve]:
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    near = values[(values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))]
    strokes = [([middle] * 2, [-0.4, 0.4]), ([near.min(), low], [0.0, 0.0]), ([high, near.max()], [0.0, 0.0])]
    strokes += [([end] * 2, [-0.15, 0.15]) for end in (near.min(), near.max())]
    box = band([low, high], [-0.4] * 2, [0.4] * 2)
    return [box, *(Curve("mark", x, y) for x, y in strokes)]


@panel(
    "Scatterplot",
    "Two variables, with a smoother. Look for curves, clusters and remote rows.",
    y=numeric,
    x=numeric,
)
def pair(scene: Scene, x: str, y: str) -> Plot:
    across, up = (as_numbers(scene.fit.data[name]) for name in (x, y))
    return Plot(
        across, up, x, y, [smoother(scene, across, up)], dates=kind(scene.fit.data[x]) == "date", partial=True
    )
