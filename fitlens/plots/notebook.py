"""A panel as a Plotly figure, for notebooks and scripts."""

from typing import TYPE_CHECKING

import numpy as np

from fitlens.model.fit import Fit
from fitlens.plots import PANELS
from fitlens.plots.figure import plain
from fitlens.scene import scene_of
from fitlens.words import find

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

INTERNAL = ("removal", "suspect", "sandbox", "candidate", "weights")  # these need more than a menu's choice


def figure(fit: Fit, panel: str, *, width: int = 640, height: int = 440, **choices: str) -> "Figure":
    """One of the dashboard's panels, such as figure(fit, "av", coefficient="income").

    An unknown panel or choice raises an error that lists those there are.
    """
    from plotly.graph_objects import Figure

    from fitlens.plots.embedding import panel_figure

    scene, kind = scene_of(fit), find(panel, [name for name in PANELS if name not in INTERNAL], "panel")
    menus = PANELS[kind].menus(scene)
    wanted = {
        (key := find(name, menus, "choice")): find(value, menus[key], key) for name, value in choices.items()
    }
    drawn, room = panel_figure(scene, kind, width, height - 36, **wanted), 36
    for trace in drawn["data"]:
        names = [plain(name) for name in scene.names(np.array(trace.get("customdata", []), int) - 1)]
        trace |= {"hovertext": names, "hoverinfo": "x+y+text" if names else "skip"}
    layout = drawn["layout"]
    layout |= {
        "title": {"text": PANELS[kind].title, "x": 0.02},
        "height": height,
        "hovermode": "closest",
        "template": "none",
    }
    layout["margin"]["t"] += room
    return Figure(drawn)
