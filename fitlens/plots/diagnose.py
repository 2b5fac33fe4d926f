"""The panels of residuals and influence."""

import numpy as np

from fitlens.data.columns import as_numbers, kind
from fitlens.diagnostics.quantiles import band_margin, normal_scores, quartile_line
from fitlens.diagnostics.smoother import lowess
from fitlens.model.measures import NAMES
from fitlens.plots.plot import Curve, Guides, Lines, Plot, Rule, band, panel
from fitlens.scene import Scene

RESIDUALS = {"studentized": "Studentized", "standardized": "Standardized", "residual": "Raw residuals"}
ZERO = Rule("line", 0)


def residual_plot(scene: Scene, x: np.ndarray, x_title: str, show: str) -> Plot:
    y = getattr(scene.fit.measures, show)
    guides = [] if show == "residual" else [Guides("residual", around=0)]
    return Plot(x, y, x_title, NAMES[show], [*guides, ZERO, smoother(scene, x, y)], [y])


def smoother(scene: Scene, x: np.ndarray, y: np.ndarray) -> Curve:
    return Curve("smooth", *lowess(x, y, scene.fit.used))


@panel(
    "Residuals vs fitted",
    "Look for an even band around zero. A bend in the smoother suggests a missing curve or a transform; "
    "a funnel means that the spread changes with the fit.",
    show={**RESIDUALS, "scale": "Scale-location"},
)
def fitted(scene: Scene, show: str) -> Plot:
    measures, x_title = scene.fit.measures, f"Fitted {scene.fit.formula.response.name}"
    if show != "scale":
        return residual_plot(scene, measures.fitted, x_title, show)
    x, y = measures.fitted, np.sqrt(np.abs(measures.standardized))
    return Plot(x, y, x_title, "√|Standardized residual|", [smoother(scene, x, y)], [y], show_y=[0])


@panel(
    "Normal Q-Q",
    "Normal errors follow the line. A bow means skew, and an S means tails that are too heavy or too light. "
    "The band is pointwise 95%, so a few points may stray from it by chance.",
    show={name: RESIDUALS[name] for name in ("studentized", "standardized")},
)
def qq(scene: Scene, show: str) -> Plot:
    return qq_plot(getattr(scene.fit.measures, show), scene.fit.used, NAMES[show])


def qq_plot(values: np.ndarray, used: np.ndarray, title: str) -> Plot:
    y = np.where(used, values, np.inf)
    y[np.isnan(y)] = np.inf  # sorts last, and faster than NaN does
    n = int(np.count_nonzero(y < np.inf))
    order, x, curves = np.argsort(y)[:n], np.full(len(y), np.nan), Lines()
    if n:
        x[order] = normal_scores(n)
        intercept, slope = quartile_line(y[order])
        z = np.linspace(x[order[0]], x[order[-1]], 41)
        centre, margin = intercept + slope * z, band_margin(z, n, slope)
        curves = [band(z, centre - margin, centre + margin), Rule("line", intercept, slope)]
    y[y == np.inf] = np.nan
    return Plot(x, y, "Normal quantile", title, curves, [y])


@panel(
    "Influence",
    "A row moves the fit when it has both unusual predictors (to the right) and a large residual (high or "
    "low). The curves are contours of Cook's distance. The lines are guides, not verdicts.",
    area={"cooks_d": "Area: Cook's distance", "dffits": "Area: DFFITS"},
)
def influence(scene: Scene, area: str) -> Plot:
    measures, p, df = scene.fit.measures, len(scene.fit.columns), scene.fit.df_residual

    def contour(distance: float, leverage: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            squared = np.where(leverage > 0, distance * p * (1 - leverage) / leverage, np.nan)
            return np.sqrt(squared * (df - 1) / (df - squared))

    x, y, size = measures.leverage, measures.studentized, getattr(measures, area)
    guides = [Guides("residual", 0), Guides("leverage", upright=True), Guides("cooks_d", 0, contour=contour)]
    return Plot(
        x, y, NAMES["leverage"], NAMES["studentized"], [*guides, ZERO], [size, y, x], size, show_x=[0]
    )


# Each measure's guides, and the value that it has in an unremarkable row.
INDEXED: dict[str, tuple[list[Guides], float]] = {
    "cooks_d": ([Guides("cooks_d")], 0),
    "studentized": ([Guides("residual", 0)], 0),
    "standardized": ([Guides("residual", 0)], 0),
    "residual": ([], 0),
    "leverage": ([Guides("leverage")], 0),
    "dffits": ([Guides("dffits", 0)], 0),
    "covratio": ([Guides("covratio", 1)], 1),
    "hadi": ([], 0),
}


def _measures(scene: Scene) -> dict[str, str]:
    dfbetas = {f"dfbetas {column.name}": f"DFBETAS: {column.label}" for column in scene.fit.columns}
    return {name: NAMES[name] for name in INDEXED} | dfbetas


@panel(
    "Index plot",
    "One measure for each row, in order. Look for a few rows that stand well clear of the rest, rather "
    "than for every row past a line: some row passes 4/n in nearly every clean data set.",
    measure=_measures,
)
def index(scene: Scene, measure: str) -> Plot:
    fit = scene.fit
    guides, rest = INDEXED.get(measure, ([Guides("dfbetas", 0)], 0))
    if measure in INDEXED:
        y = getattr(fit.measures, measure)
    else:
        y = fit.measures.dfbetas(fit.position(measure.removeprefix("dfbetas ")))
    x, curves, order = (
        np.arange(1.0, len(y) + 1),
        Lines(guides),
        fit.design.structure.order,
    )
    timed = order and kind(fit.data[order]) != "category" and not fit.data[order].hasnans
    x, title = (as_numbers(fit.data[order]), order) if order and timed else (x, "Row")
    dates = bool(order and timed) and kind(fit.data[title]) == "date"
    if len(y) <= 150:
        tips = np.where(fit.used, y, np.nan)
        curves.append(Curve("stem", x.repeat(3), np.c_[np.full(len(y), rest), tips, tips * np.nan].ravel()))
    curves.append(Rule("line", rest))
    return Plot(
        x,
        y,
        title,
        _measures(scene)[measure],
        curves,
        [y - rest if rest else y],
        show_y=[rest],
        whole=not timed,
        dates=dates,
    )
