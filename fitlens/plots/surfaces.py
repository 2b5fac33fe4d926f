"""The panels that show the fitted curve or surface among the data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitlens.data.columns import EPOCH, as_levels, as_numbers, kind
from fitlens.errors import InputError
from fitlens.inference.effects import adjusted_response, factor_inputs, holding
from fitlens.inference.prediction import expected, inputs, predict
from fitlens.model.fit import Fit
from fitlens.plots.plot import Curve, Plot, band, panel
from fitlens.scene import MOST_GROUPS, Scene, groups_of
from fitlens.words import shorten


def _continuous(scene: Scene) -> dict[str, str]:
    levels = factor_inputs(scene.fit)
    return {name: name for name in inputs(scene.fit) if name not in levels}


def _second(scene: Scene) -> dict[str, str]:
    names = list(_continuous(scene))
    return {name: name for name in names[1:] + names[:1]}


def _groupings(scene: Scene) -> dict[str, str]:
    data, step = scene.fit.data, len(scene.fit.data) // 5000 + 1
    few = (name for name in factor_inputs(scene.fit) if data[name].iloc[::step].nunique() <= MOST_GROUPS)
    return {name: f"A line for each {name}" for name in few} | {"": "One line"}


def _grid(
    fit: Fit, name: str, rows: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray | pd.DatetimeIndex]:
    """Even steps across a column's values in these rows: as numbers, and in the column's own type."""
    values = as_numbers(fit.data[name])[rows]
    steps = np.linspace(values.min(), values.max(), size)
    return steps, EPOCH + pd.to_timedelta(steps, "D") if kind(fit.data[name]) == "date" else steps


def _height_title(fit: Fit, varying: list[str]) -> str:
    return fit.formula.response.name + ("" if set(inputs(fit)) <= set(varying) else ", adjusted")


@panel(
    "Fitted curve",
    "The shaded band is the interval for the mean, with the chosen kind of standard errors, and the dashed lines "
    "that for one new row. Other predictors are "
    "held at their mean or commonest level; adjusted points are moved to where those values would put them.",
    x=_continuous,
    group=_groupings,
    points={"observed": "Points as observed", "adjusted": "Points adjusted"},
)
def curve(scene: Scene, x: str, group: str, points: str) -> Plot:
    fit, varying = scene.fit, [x, group] if group else [x]
    groups, curves = groups_of(fit.data[group]) if group else None, list[Curve]()
    for code in np.unique(groups.codes[fit.used]).tolist() if groups else [None]:
        rows = fit.used & (groups.codes == code) if groups else fit.used
        level = {group: fit.data[group].iloc[int(rows.argmax())]} if groups else {}
        steps, values = _grid(fit, x, rows, 60)
        line = predict(fit, holding(fit, {x: values, **level}), 1 - scene.alpha, scene.errors)
        name = as_levels(pd.Series([level[group]]))[1][0] if groups else ""
        curves += [
            band(steps, line.lower, line.upper, code),
            Curve("line", steps, line.fit, shorten(name, 16), code),
        ]
        if not line.warning.str.contains("weight").any():
            curves += [
                Curve("limit", steps, edge, "", code)
                for edge in (line.prediction_lower, line.prediction_upper)
            ]
    shown = varying if points == "adjusted" else inputs(fit)
    y, heights = adjusted_response(fit, shown), np.concatenate([np.asarray(each.y) for each in curves])
    limits, dates = [np.nanmin(heights), np.nanmax(heights)], kind(fit.data[x]) == "date"
    return Plot(
        as_numbers(fit.data[x]),
        y,
        x,
        _height_title(fit, shown),
        curves,
        [fit.measures.residual],
        show_y=limits,
        dates=dates,
        groups=groups,
        partial=True,
    )


@panel(
    "Fitted surface",
    "The response above two predictors, with the fitted plane or surface. Drag to turn it; hold Shift to drag a "
    "selection. With further predictors the points are adjusted, so that each stalk is still the row's residual.",
    x=_continuous,
    z=_second,
    turn="35,20",
)
def space(scene: Scene, x: str, z: str, turn: str) -> Plot:
    """A parallel projection, so that it is drawn and linked like any other panel, at any size."""
    if x == z:
        raise InputError("This plot needs two different numeric predictors.")
    cloud, mesh, stalks = scene.remember(("space", x, z), lambda: _solid(scene.fit, x, z))
    around, above = np.radians(np.array(turn.split(","), float))
    view = np.array(
        [
            [np.cos(around), np.sin(around), 0],
            [-np.sin(around) * np.sin(above), np.cos(around) * np.sin(above), np.cos(above)],
        ]
    )
    corner, names = -np.ones((3, 1)), (x, z, _height_title(scene.fit, [x, z]))
    axes = [
        replace(
            Curve("mark", *(view @ np.c_[corner, corner + 2.15 * np.eye(3)[:, [k]]])), label=shorten(name, 28)
        )
        for k, name in enumerate(names)
    ]
    curves = [Curve("stem", *(view @ stalks)), Curve("mesh", *(view @ mesh)), *axes]
    across, up = view @ cloud
    return Plot(
        across,
        up,
        "",
        "",
        curves,
        [scene.fit.measures.residual],
        show_x=[-1.6, 1.6],
        show_y=[-1.55, 1.55],
        partial=True,
    )


def _solid(fit: Fit, x: str, z: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, the surface's mesh and the residuals' stalks, in a cube from -1 to 1."""
    size, height = 11, adjusted_response(fit, [x, z])
    cloud = np.array([as_numbers(fit.data[x]), as_numbers(fit.data[z]), height])
    (xs, x_values), (zs, z_values) = (_grid(fit, name, fit.used, size) for name in (x, z))
    surface = expected(fit, holding(fit, {x: np.repeat(x_values, size), z: np.tile(z_values, size)}))
    grid = np.array([xs.repeat(size), np.tile(zs, size), surface]).reshape(3, size, size)
    feet = cloud - np.outer([0, 0, 1], fit.measures.residual)
    stalks = np.stack([cloud, feet], axis=-1)[:, fit.used] if fit.n <= 300 else np.zeros((3, 1, 2)) * np.nan
    inside = np.c_[cloud[:, fit.used], grid.reshape(3, -1)]
    low, high = np.nanmin(inside, axis=1, keepdims=True), np.nanmax(inside, axis=1, keepdims=True)

    def broken(lines: np.ndarray) -> np.ndarray:
        return np.pad(lines, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan).reshape(3, -1)

    parts = cloud, broken(np.concatenate([grid, grid.transpose(0, 2, 1)], axis=1)), broken(stalks)
    rows, mesh, stems = (2 * (part - low) / np.where(high > low, high - low, 1) - 1 for part in parts)
    return rows, mesh, stems
