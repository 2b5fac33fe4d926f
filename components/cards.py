"""The titled boxes that views of text and tables are made of."""

import time
from collections.abc import Callable, Generator, Hashable, Iterator

import htpy as h
import pandas as pd
from markupsafe import Markup

from components.forms import action, button
from components.page import Page
from fitlens.errors import InputError
from fitlens.export.tables import html_table, readable

SLOW_CELLS = 1_000_000  # of the design; from here, even the first step of a job is a wait
Work = Generator[float, None, h.Node]  # yields the share done, and returns what to show


def box(title: str, *content: h.Node | Callable[[], h.Node], about: str = "", name: str = "") -> h.Element:
    """A part of the content may be a function; if that raises InputError, the message takes its place.

    With a `name`, a lesson can point at the box as it does at a panel.
    """

    def shown(part: h.Node | Callable[[], h.Node]) -> h.Node:
        try:
            return part() if callable(part) and not hasattr(part, "__html__") else part
        except InputError as error:
            return h.p(".note")[str(error)]

    return h.div(".card", id=f"panel-{name}" if name else None)[
        h.h2[title], h.p(".quiet")[about] if about else None, [shown(part) for part in content]
    ]


def fields(*controls: h.Node) -> h.Element:
    return h.div(".fields")[controls]


def table(numbers: pd.DataFrame, corner: str = "", digits: int = 4) -> h.Element:
    return html_table(readable(numbers, digits), corner)


def working(family: str, done: float | None) -> h.Element:
    """A progress bar with a way to cancel, or with `done` None, a way to resume."""
    if done is None:
        return h.div(".buttons")[
            "This was cancelled.", button("Resume", action("show", {f"{family}.paused": ""}))
        ]
    cancel = button("Cancel", action("show", {f"{family}.paused": "yes"}))
    return h.div(".buttons")[
        "Working", h.progress(value=f"{done:.2f}" if done else None, aria_label="Progress"), cancel
    ]


def now_and_then(page: Page, family: str, shares: Iterator[float]) -> Iterator[float]:
    """Run the work unless it is cancelled, and pass on the share done a few times a second."""
    told = time.monotonic()
    for share in [] if page.options.get(f"{family}.paused") else shares:
        if time.monotonic() - told > 0.3:
            yield share
            told = time.monotonic()


def is_slow(page: Page) -> bool:
    return page.scene.fit.design.matrix.size >= SLOW_CELLS


def in_one_step(work: Callable[[], h.Node]) -> Work:
    yield from ()
    return work()


def gradually(page: Page, family: str, key: Hashable, work: Work) -> Iterator[h.Node]:
    """A progress bar while `work` runs, and then its result, which is kept under `key`."""
    kept = page.scene.remember(("shown", family, key), list[h.Node])

    def shares() -> Iterator[float]:
        try:
            kept.append(Markup(h.fragment[(yield from work)]))  # as text: a table renders only once
        except InputError as error:
            kept.append(h.p(".note")[str(error)])

    if not kept:
        if is_slow(page) and not page.options.get(f"{family}.paused"):
            yield working(family, 0)
        yield from (working(family, done) for done in now_and_then(page, family, shares()))
    yield kept[0] if kept else working(family, None)
