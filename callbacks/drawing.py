"""One request for each gesture: a refit, a selection or a hover."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from inspect import isgeneratorfunction
from typing import Any, Literal

import flask
import numpy as np
import orjson
from pydantic import Field, FiniteFloat

from callbacks.messages import api, received, reply
from components.hover import hover as hover_text
from components.page import SECTIONS, Page
from components.panels import heading
from components.sidebar import picker_props
from fitlens.analysis import Value
from fitlens.errors import InputError
from fitlens.jobs import checkpoint, side_by_side, while_wanted
from fitlens.plots import PANELS, picking
from fitlens.plots.figure import Drawing, Look
from fitlens.plots.frame import Frame, frame_for
from fitlens.plots.plot import Panel
from fitlens.workspace import model_key

Pair = tuple[FiniteFloat, FiniteFloat]
MANY_ROWS = 200_000  # from here, threads draw the panels sooner than one does


class Axes(Value):
    x: Pair
    y: Pair
    zoomed: bool = False
    subject: str  # what they were axes of; they are dropped when that changes


class Shown(Value):
    """A panel on the screen."""

    kind: str = Field(pattern=f"^({'|'.join(PANELS)})$")
    fixed: dict[str, str] = {}
    width: int = Field(ge=100, le=4000)
    height: int = Field(ge=70, le=3000)
    axes: Axes | None = None

    @property
    def panel(self) -> Panel:
        return PANELS[self.kind]


class Gesture(Value):
    panel: str
    outline: list[Pair] = Field(default=[], max_length=5000)  # one point for a click
    way: Literal["up", "down", "left", "right"] = "up"  # with no outline, an arrow key
    row: int | None = Field(default=None, ge=1)  # that the arrow starts from
    reach: float = Field(default=picking.REACH, gt=0, le=50)
    add: bool = False


class Screen(Page):
    theme: Literal["light", "dark"] = "light"
    density: float = Field(1, ge=1, le=2)
    panels: dict[str, Shown] = Field({}, max_length=100)
    sections: list[str] = []
    pickers: bool = False
    gesture: Gesture | None = None

    @cached_property
    def model(self) -> str:
        return model_key(self.analysis)

    def choices(self, name: str) -> dict[str, str]:
        shown = self.panels[name]
        return shown.fixed | shown.panel.settle(self.scene, self.under(name) | shown.fixed)

    def subject(self, name: str) -> str:
        return repr((self.model, self.panels[name].kind, self.choices(name)))

    def drawing(self, name: str) -> Drawing:
        shown, before = self.panels[name], None
        points, axes = shown.panel.points(self.scene, self.choices(name)), shown.axes
        if axes and axes.subject == self.subject(name) and axes.x[0] < axes.x[1] and axes.y[0] < axes.y[1]:
            before = Frame(shown.width, shown.height, axes.x, axes.y, axes.zoomed)
        frame = frame_for(points, shown.width, shown.height, before)
        return Drawing(self.scene, points, frame, Look(self.theme, self.density, self.under("guide")))

    def rendered(self) -> dict[str, str]:
        return {name: "".join(_stages(name, self)) for name in self.sections}


def _stages(name: str, page: Page) -> Iterator[str]:
    """One section's trouble is shown in that section alone."""
    try:
        yield from SECTIONS[name].stages(page)
    except Exception:
        flask.current_app.logger.exception("Could not render the section %r", name)
        yield '<p class="note">This could not be shown. The server\'s log says why.</p>'


@api.post("/draw")
def draw() -> flask.Response:
    screen, answer = received(Screen), dict[str, Any]()
    with suppress(InputError):  # the section "problem" says why
        answer["props"] = picker_props(screen.analysis) if screen.pickers else {}
        answer["rowsUsed"] = screen.scene.fit.n
        answer["panels"] = dict(zip(screen.panels, _panels(screen), strict=True))
    return reply(answer | {"sections": screen.rendered()})


def _panels(screen: Screen) -> Iterator[dict[str, Any]]:
    fit, one = screen.scene.fit, partial(_panel, screen)
    if len(fit.data) < MANY_ROWS or len(screen.panels) < 2:
        return map(one, while_wanted(screen.panels))
    fit.measures.studentized  # noqa: B018  (most panels need it, and each thread would work it out)
    return side_by_side(one, screen.panels)


def _panel(screen: Screen, name: str) -> dict[str, Any]:
    """One panel's trouble is shown in that panel alone."""
    shown, choices, answer = screen.panels[name], {}, dict[str, Any]()
    try:
        choices = screen.choices(name)
        drawing = screen.drawing(name)
        axes = {
            "x": drawing.frame.x,
            "y": drawing.frame.y,
            "zoomed": drawing.frame.zoomed,
            "subject": screen.subject(name),
        }
        answer = {"figure": drawing.figure(), "marks": drawing.marks(screen.selected), "axes": axes}
    except InputError as error:
        answer = {"trouble": str(error)}
    except Exception:
        flask.current_app.logger.exception("Could not draw the panel %s", shown.kind)
        answer = {"trouble": "This plot could not be drawn. The server's log says why."}
    return answer | {
        "heading": str(heading(name, shown.kind, shown.panel.menus(screen.scene), choices, shown.fixed))
    }


@api.post("/select")
def select() -> flask.Response:
    """Apply a click or a lasso, if there is one, and mark the selection in every panel."""
    screen = received(Screen)
    if gesture := screen.gesture:
        rows, before = (
            _reached(screen.drawing(gesture.panel), gesture) + 1,
            screen.selection if gesture.add else [],
        )
        combine = np.setxor1d if len(gesture.outline) == 1 else np.union1d
        screen = screen.model_copy(update={"selection": combine(np.array(before, int), rows).tolist()})
    marks = {name: screen.drawing(name).marks(screen.selected) for name in screen.panels}
    return reply({"selection": screen.selection, "marks": marks, "sections": screen.rendered()})


@api.post("/hover")
def hover() -> flask.Response:
    screen = received(Screen)
    if gesture := screen.gesture:
        drawing = screen.drawing(gesture.panel)
        if len(rows := _reached(drawing, gesture)):
            text, at = (
                hover_text(screen.scene, drawing.points.plot, rows[0]),
                drawing.frame.place(drawing.points, rows),
            )
            return reply({"html": str(text), "at": np.ravel(at), "row": rows[0] + 1})
    return reply({})


def _reached(drawing: Drawing, gesture: Gesture) -> np.ndarray:
    if len(gesture.outline) > 1:
        return picking.enclosed(drawing.points, drawing.frame, np.array(gesture.outline))
    if gesture.outline:
        row = picking.nearest(drawing.points, drawing.frame, gesture.outline[0], gesture.reach)
    else:
        known = gesture.row is not None and gesture.row <= len(drawing.points.used)
        row = picking.neighbour(
            drawing.points, gesture.row - 1 if gesture.row and known else None, gesture.way
        )
    return np.array([] if row is None else [row], int)


@api.post("/section/<name>")
def section(name: str) -> flask.Response:
    """A line of JSON for each stage."""
    page = received(Page)

    def lines() -> Iterator[bytes]:
        checkpoint()  # it may have waited long for its turn
        for stage in while_wanted(_stages(name, page)):
            yield orjson.dumps(stage, option=orjson.OPT_APPEND_NEWLINE)

    # The server closes a connection after a stream, and the next one may reach a worker with colder caches.
    is_gradual = name in SECTIONS and isgeneratorfunction(SECTIONS[name].render)
    return flask.Response(
        flask.stream_with_context(lines()) if is_gradual else list(lines()),
        mimetype="application/x-ndjson",
        headers={"X-Accel-Buffering": "no"},
    )
