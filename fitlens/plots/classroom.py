"""The sandbox's scatterplot, and a lineup's plots."""

from dataclasses import replace

import numpy as np

from fitlens.errors import InputError
from fitlens.plots.diagnose import ZERO, qq_plot, smoother
from fitlens.plots.plot import Curve, Lines, Plot, Rule, panel
from fitlens.scene import Scene
from fitlens.teaching.lineup import Lineup, lineup


@panel(
    "Sandbox",
    "Drag a point, or click an empty spot to add one. Stalks are residuals, and a bubble's area is its Cook's "
    "distance.",
)
def sandbox(scene: Scene) -> Plot:
    fit, measures = scene.fit, scene.fit.measures
    if list(fit.data.columns) != ["x", "y"]:
        raise InputError("The sandbox is not open.")
    x, y = fit.data["x"].to_numpy(), fit.design.values(-1)
    stalks = np.c_[y, measures.fitted, y * np.nan][fit.used].ravel()
    order = np.argsort(x)
    straight = [column.name for column in fit.columns] == ["(Intercept)", "x"]
    line = (
        Rule("line", *fit.solution.estimates) if straight else Curve("line", x[order], measures.fitted[order])
    )
    curves: Lines = [Curve("edge", x[fit.used].repeat(3), stalks), line]
    area = np.nan_to_num(measures.cooks_d)
    return Plot(
        x, y, "x", fit.formula.response.name, curves, area=area, full_area=1, show_x=[0, 10], show_y=[0, 10]
    )


def suspects(scene: Scene, seed: str) -> Lineup:
    return scene.remember(("lineup", seed), lambda: lineup(scene.fit, int(seed)))


@panel("Lineup", "One of these plots is of the real residuals.")
def suspect(scene: Scene, style: str, seed: str, place: str) -> Plot:
    """Nothing but the points may differ among them: the axes are shared, and no row is labelled."""
    residuals = suspects(scene, seed).residuals
    y = residuals[int(place)].astype(float)
    span = scene.remember(
        ("lineup span", seed), lambda: [float(np.nanmin(residuals)), float(np.nanmax(residuals))]
    )
    if style == "qq":
        plot = qq_plot(y, scene.fit.used, "")
    else:
        x = scene.fit.measures.fitted
        plot = Plot(x, y, "", "", [ZERO, smoother(scene, x, y)])
    return replace(plot, x_title="", notable=[], show_y=span, partial=True, anonymous=True)
