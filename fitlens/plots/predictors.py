"""The panels that look at one predictor at a time."""

from dataclasses import replace

import numpy as np

from fitlens.data.columns import kind
from fitlens.diagnostics.partial import Component, adjusted, component
from fitlens.model.design import INTERCEPT
from fitlens.plots.diagnose import ZERO, residual_plot, smoother
from fitlens.plots.plot import Curve, Plot, Rule, Style, panel
from fitlens.scene import Scene


def coefficients(scene: Scene) -> dict[str, str]:
    """The intercept comes last, as it is seldom of interest."""
    columns = sorted(scene.fit.columns, key=lambda column: column.name == INTERCEPT and not column.term)
    return {column.name: column.label for column in columns}


def terms(scene: Scene) -> dict[str, str]:
    return {name: name for name in scene.fit.terms}


@panel(
    "Added variable",
    "The response against one predictor, both adjusted for all the others. The slope is the coefficient, and "
    "rows far to the left or right pull on it most. The dashed line is its slope with all rows.",
    coefficient=coefficients,
)
def av(scene: Scene, coefficient: str) -> Plot:
    fit, j = scene.fit, scene.fit.position(coefficient)
    x, y = adjusted(fit, j)
    lines = [Rule("line", 0, fit.solution.estimates[j])]
    if scene.ghost and coefficient in scene.ghost.coefficients.index:
        lines.append(Rule("ghost", 0, scene.ghost.solution.estimates[scene.ghost.position(coefficient)]))
    titles = f"{fit.columns[j].label} | others", f"{fit.formula.response.name} | others"
    return Plot(x, y, *titles, lines, [fit.measures.own_residual, x])


@panel(
    "Component + residual",
    "One term's part of the fit, plus the residual (CCPR). If the smoother leaves the line, the term needs a "
    "curve or a transform. The dashed line is the term's shape with all rows.",
    term=terms,
)
def ccpr(scene: Scene, term: str) -> Plot:
    fit, part = scene.fit, component(scene.fit, term)
    x, y = _spread(part), part.values + fit.measures.residual
    rows = _outline(part, fit.used)
    curves = [_shape("line", part, rows, part.values[rows])]
    if scene.ghost and term in scene.ghost.terms and part.x is not part.values:
        ghost = component(scene.ghost, term).values
        # Heights are arbitrary, as the intercept takes them up; what differs is the shape.
        lift = np.mean(part.values - ghost, where=fit.used) if fit.formula.intercept else 0
        curves.append(_shape("ghost", part, rows, ghost[rows] + lift))
    if part.levels is None:
        curves.append(smoother(scene, x, y))
    return _with_axis(
        Plot(x, y, part.x_name, "Component + residual", curves, [fit.measures.residual]), part, scene
    )


@panel(
    "Residuals vs predictor",
    "Look for an even band around zero at every value of the predictor. A bend calls for a curve in it.",
    term=terms,
)
def against(scene: Scene, term: str) -> Plot:
    part = component(scene.fit, term)
    plot = residual_plot(scene, _spread(part), part.x_name, "studentized")
    return _with_axis(
        plot if part.levels is None else replace(plot, curves=[plot.curves[0], ZERO]), part, scene
    )


def jitter(rows: int) -> np.ndarray:
    """Even offsets within 0.25 of zero. They depend on the row alone, so a refit does not shuffle them."""
    return (np.arange(rows) * 0.6180339887498949 % 1 - 0.5) / 2


def _spread(part: Component) -> np.ndarray:
    return part.x if part.levels is None else part.x + jitter(len(part.x))


def _with_axis(plot: Plot, part: Component, scene: Scene) -> Plot:
    if part.levels is not None:
        return replace(plot, levels=part.levels, show_x=[-0.45, len(part.levels) - 0.55])
    node = part.variable
    return replace(
        plot, dates=bool(node and node.kind == "name" and kind(scene.fit.data[node.value]) == "date")
    )


def _outline(part: Component, used: np.ndarray) -> np.ndarray:
    """Enough rows to trace the component, in order of x: one from each level, or from each slice of x."""
    rows = np.flatnonzero(used)
    x = part.x[rows]
    ends = rows[[x.argmin(), x.argmax()]]
    if part.levels is None and not part.curved:
        return ends
    slices = x if part.levels is not None else ((x - x.min()) / np.ptp(x) * 100).astype(int)
    chosen = np.full(slices.max() + 1, -1)
    chosen[slices] = rows
    return chosen[chosen >= 0] if part.levels is not None else np.r_[ends[0], chosen[chosen >= 0], ends[1]]


def _shape(style: Style, part: Component, rows: np.ndarray, heights: np.ndarray) -> Curve:
    if part.levels is None:
        return Curve(style, part.x[rows], heights)
    return Curve(style, (part.x[rows, None] + [-0.35, 0.35, np.nan]).ravel(), heights.repeat(3))
