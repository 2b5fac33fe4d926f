"""The lineup: can you pick the real plot from among simulated ones?"""

import htpy as h

from components.forms import action, button, choice, segments
from components.page import Page, section
from components.panels import card
from fitlens import workspace
from fitlens.plots.classroom import suspects
from fitlens.teaching.lineup import SIZE

STYLES = {"fitted": "Residuals vs fitted", "qq": "Normal Q-Q"}
FAULTS = {"fitted": "a curve, an uneven spread or an outlier", "qq": "errors that are not normal"}


def _round(page: Page) -> tuple[str, str, str]:
    """The kind of plot, the seed, and the guess. Any change of the fit starts afresh."""
    style = choice(page, "lineup.style", STYLES)
    model = int(workspace.model_key(page.analysis)[:6], 16) + sum(page.analysis.excluded_rows)
    seed = str(2 * (model + int(page.options.get("lineup.round", 0))) + (style == "qq"))
    guessed_in, _, guess = page.options.get("lineup.guess", "").partition(" ")
    return style, seed, guess if guessed_in == seed else ""


@section("later")
def lineup(page: Page) -> h.Node:
    style, seed, guess = _round(page)
    real = suspects(page.scene, seed).real
    again = button(
        "New lineup", action("show", {"lineup.round": str(int(page.options.get("lineup.round", 0)) + 1)})
    )
    if not guess:
        verdict = (
            f"One of these is the real plot of {page.scene.fit.formula}. The others come from data for "
            "which the model is true. Pick the odd one out."
        )
    elif int(guess) == real:
        verdict = (
            f"Right: {real + 1} is the real plot. By luck that happens once in {SIZE} (p = "
            f"{1 / SIZE:g}), so if you had not seen it before, this is evidence of {FAULTS[style]}."
        )
    else:
        verdict = (
            f"The real plot is {real + 1}, not {int(guess) + 1}. It did not stand out from what a true "
            f"model gives, so this plot shows no sign of {FAULTS[style]} to your eye."
        )

    def place(k: int) -> h.Element:
        mark = "real" if guess and k == real else "guessed" if guess == str(k) else ""
        label = f"{k + 1}" + {"real": ": the real plot", "guessed": ": your pick", "": ""}[mark]
        pick = h.button(
            action("show", {"lineup.guess": f"{seed} {k}"}), aria_label=f"Plot {label}", disabled=bool(guess)
        )[label]
        return h.div(class_=mark)[card(f"suspect-{k}", "suspect", style=style, seed=seed, place=str(k)), pick]

    return [
        h.div(".toolbar")[
            segments("lineup.style", "Kind of plot", STYLES, style),
            again,
            h.p(role="status", class_={"quiet": not guess})[verdict],
        ],
        h.div(".lineup")[[place(k) for k in range(SIZE)]],
    ]
