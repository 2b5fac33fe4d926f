"""Figures inside a page that works offline."""

from importlib.resources import files
from pathlib import Path

import htpy as h
import orjson
from markupsafe import Markup

from fitlens.plots import PANELS
from fitlens.plots.figure import Drawing, Json, Look
from fitlens.plots.frame import frame_for
from fitlens.scene import Scene

PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
DRAW = """for (const plot of document.querySelectorAll('[data-figure]'))
  Plotly.newPlot(plot, {...JSON.parse(plot.dataset.figure), config: {staticPlot: true, showSendToCloud: false}});"""


def panel_figure(scene: Scene, kind: str, width: int, height: int, **wanted: str) -> Json:
    points = PANELS[kind].points(scene, PANELS[kind].settle(scene, wanted))
    return Drawing(scene, points, frame_for(points, width, height), Look(density=2)).whole()


def embedded(figure: Json) -> h.Element:
    return h.div(data_figure=orjson.dumps(figure, option=orjson.OPT_SERIALIZE_NUMPY).decode())


def scripts() -> list[h.Element]:
    """What draws the `embedded` figures; it goes after them."""
    return [h.script[Markup(PLOTLY.read_text("utf-8"))], h.script[Markup(DRAW)]]
