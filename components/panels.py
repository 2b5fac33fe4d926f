"""The card around each plot, and the two views that are grids of them."""

import math
from collections.abc import Mapping
from typing import Any

import htpy as h
import orjson

from components.forms import action, choice, icon_button, menu, option, segments
from components.page import Page, remembered, section
from fitlens.plots import PANELS, SIX
from fitlens.words import shorten

GRIDS = {"av": "Added variable", "ccpr": "Component + residual", "against": "Residuals vs predictor"}


def card(name: str, kind: str, **fixed: str) -> h.Element:
    """A place for a panel. The user is offered the choices that are not `fixed`."""
    spec = orjson.dumps({"kind": kind, "fixed": fixed}).decode()
    return h.div(
        ".panel", id=f"panel-{name}", data_panel=spec, aria_label=PANELS[kind].title, role="group", tabindex=0
    )[h.header, h.div(".stage")[h.p(".trouble")]]


@remembered
def heading(
    name: str,
    kind: str,
    menus: Mapping[str, Mapping[str, str]],
    chosen: Mapping[str, str],
    fixed: Mapping[str, str],
) -> h.Node:
    panel = PANELS[kind]
    title = (
        " · ".join(menus[key].get(value, value) for key, value in fixed.items() if key in menus)
        or panel.title
    )
    is_long = title != panel.title and len(title) > 18
    offered = [
        menu(option(f"{name}.{key}"), f"{panel.title}: {key}", menus[key], value)
        for key, value in chosen.items()
        if key in menus and key not in fixed
    ]
    saves = [
        h.button(action("save", kind), type="button")[f"Save as {kind.upper()}"] for kind in ("png", "svg")
    ]
    return h.fragment[
        h.h2(title=title, class_={"long": is_long})[shorten(title, 40) if is_long else title],
        h.div(".hint")[
            icon_button("help", "What to look for", {}),
            h.p(role="tooltip")[h.b["What to look for"], panel.help],
        ],
        h.div(".choices")[offered],
        h.div(".panel-tools")[
            icon_button("unzoom", "Reset the zoom", action("unzoom")),
            h.details(".popup")[
                h.summary(".icon.save", title="Save as an image", aria_label="Save as an image"), h.div[saves]
            ],
            icon_button("enlarge", "Enlarge or shrink", action("enlarge")),
        ],
    ]


@section("draw")
def diagnose(page: Page) -> h.Node:
    return _six()


@remembered
def _six() -> h.Node:
    return h.div(".six")[[card(kind, kind) for kind in SIX]]


@section("draw")
def predictors(page: Page) -> Any:
    kind = choice(page, "grid", GRIDS)
    (key, names), fit = PANELS[kind].menus(page.scene).popitem(), page.scene.fit
    shown = list(names)[: -1 if kind == "av" and fit.formula.intercept else None]
    columns = min(math.ceil(math.sqrt(len(shown))), 3)
    return [
        h.div(".toolbar")[segments("grid", "Kind of plot", GRIDS, kind), h.p(".quiet")[PANELS[kind].help]],
        h.div(".many", style=f"--columns:{columns}")[
            [card(f"{kind}-{k}", kind, **{key: name}) for k, name in enumerate(shown)]
        ]
        if shown
        else h.p(".empty")["Choose some predictors to see a plot for each."],
    ]
