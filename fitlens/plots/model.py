"""The panels of the Model view."""

from dataclasses import replace

import numpy as np

from fitlens.diagnostics.serial import autocorrelations
from fitlens.errors import InputError
from fitlens.inference import models
from fitlens.inference.box_cox import BoxCox, box_cox
from fitlens.inference.remedies import untransformed
from fitlens.inference.robust import Robust, robust
from fitlens.plots.diagnose import ZERO
from fitlens.plots.plot import Curve, Lines, Plot, Rule, panel, without_rows
from fitlens.plots.predictors import av
from fitlens.scene import Scene
from fitlens.words import number


@panel(
    "Potential-residual",
    "Hadi's measure is the sum of the two axes. Rows high up have unusual predictors, rows to the right have large "
    "residuals, and rows far from both axes have both.",
)
def potential(scene: Scene) -> Plot:
    measures = scene.fit.measures
    x, y = measures.hadi - measures.potential, measures.potential
    return Plot(x, y, "Residual part", "Potential, h / (1 − h)", [], [x, y], show_x=[0], show_y=[0])


@panel(
    "Residual autocorrelation",
    "The correlation of each residual with the one so many rows earlier. With independent errors, about 95% of "
    "the bars stay between the dotted lines. A slow decay from lag 1 suggests AR(1) errors.",
)
def acf(scene: Scene) -> Plot:
    values, limit = autocorrelations(scene.fit), 1.96 / np.sqrt(scene.fit.n)
    if values.isna().all():
        raise InputError("The fit is perfect, so the residuals have no correlation.")
    bars = Curve("bar", values.index.repeat(3), np.outer(values, [0, 1, np.nan]).ravel())
    curves: Lines = [bars, Rule("guide", limit), Rule("guide", -limit), ZERO]
    heights = [values.min(), values.max(), -limit, limit]
    return replace(
        without_rows(scene, "Lag", "Autocorrelation", curves, [0.5, len(values) + 0.5], heights), whole=True
    )


def best_power(scene: Scene) -> BoxCox:
    return scene.remember("box_cox", lambda: box_cox(untransformed(scene.fit), 1 - scene.alpha))


@panel(
    "Box-Cox profile",
    "How well each power of the response fits. Any power where the curve is above the dotted line will do; prefer "
    "one that is easy to read, such as 0 (the logarithm) or 0.5 (the square root).",
)
def powers(scene: Scene) -> Plot:
    found = best_power(scene)
    x, y = found.profile.index.to_numpy(), found.profile.to_numpy()
    ends = [
        Rule("guide", end, label=number(end, 2), upright=True)
        for end in (found.lower, found.upper)
        if np.isfinite(end)
    ]
    curves: Lines = [
        Curve("mark", x, y),
        Rule("guide", found.cutoff, label=f"{100 * (1 - scene.alpha):g}%"),
        *ends,
    ]
    return without_rows(
        scene,
        "Power, λ",
        "Log-likelihood, from its peak",
        curves,
        [x[0], x[-1]],
        [max(y.min(), 8 * found.cutoff), 0.5],
    )


def with_candidate(scene: Scene, term: str) -> models.Candidate:
    return scene.remember(("candidate", term), lambda: models.candidate(scene.fit, term, scene.alpha))


@panel(
    "Added variable",
    "What the candidate has that the other predictors lack, against what they leave unexplained. A clear slope that "
    "does not rest on a few rows means that it adds something.",
)
def candidate(scene: Scene, term: str, coefficient: str) -> Plot:
    return replace(av(Scene(with_candidate(scene, term).after), coefficient), partial=True)


def robust_fit(scene: Scene, method: str) -> Robust:
    return scene.remember(("robust", method), lambda: robust(scene.fit, method, 1 - scene.alpha))


@panel("Robust weights", "The weight that each row is given: 1 counts in full, and 0 is as good as excluded.")
def weights(scene: Scene, method: str) -> Plot:
    y = np.full(len(scene.fit.data), np.nan)
    y[scene.fit.used] = robust_fit(scene, method).weights
    lightest = np.where(y < 0.999, 1 - y, np.nan)
    return Plot(np.arange(1.0, len(y) + 1), y, "Row", "Weight", [], [lightest], show_y=[0, 1], whole=True)
