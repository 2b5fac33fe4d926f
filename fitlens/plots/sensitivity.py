"""The panels about which rows a conclusion rests on."""

import numpy as np

from fitlens.diagnostics.masking import Resistant, resistant
from fitlens.diagnostics.overturn import path
from fitlens.plots.diagnose import ZERO
from fitlens.plots.plot import Curve, Lines, Plot, Rule, band, panel
from fitlens.scene import Scene


@panel(
    "As rows are removed",
    "The estimate and its interval after each removal. Each point is the row removed at that step. The sign "
    "flips where the line crosses zero, and significance changes where the band does.",
)
def removal(scene: Scene, coefficient: str, rows: str) -> Plot:
    """`rows` holds their positions, in order, with commas between."""
    fit, positions = scene.fit, np.array(rows.split(","), int)
    steps = path(fit, coefficient, fit.data.index[positions].tolist(), alpha=scene.alpha)
    x, y = np.full((2, len(fit.data)), np.nan)
    x[positions], y[positions] = steps.index[1:], steps.estimate.to_numpy()[1:]
    curves: Lines = [
        band(steps.index, steps.lower, steps.upper),
        Curve("line", steps.index, steps.estimate),
        Rule("guide", 0),
    ]
    title = f"Coefficient of {fit.columns[fit.position(coefficient)].label}"
    limits = [0, steps.lower.min(), steps.upper.max()]
    return Plot(
        x,
        y,
        "Rows removed",
        title,
        curves,
        [1 / x, 1 / (x + 1), x],
        show_x=[0],
        show_y=limits,
        partial=True,
        whole=True,
    )


def resistant_fit(scene: Scene) -> Resistant:
    return scene.remember("resistant", lambda: resistant(scene.fit))


@panel(
    "Robust residual vs robust distance",
    "Both axes come from the majority of the rows, so a group of outliers cannot hide. Rows above or below "
    "the lines do not follow the majority; those also far to the right pull least squares towards them.",
)
def unmasked(scene: Scene) -> Plot:
    found = resistant_fit(scene)
    x, y = found.distance, found.residual
    lines = [Rule("guide", sign * found.residual_cutoff) for sign in (1, -1)]
    curves = [*lines, Rule("guide", found.distance_cutoff, upright=True), ZERO]
    return Plot(
        x, y, "Robust distance of the predictors", "Robust residual", curves, [y, x, x * y], show_x=[0]
    )
