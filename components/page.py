"""What the browser says about the page, and the sections of HTML that are rendered from it.

A section is a function from the Page to HTML, shown in a placeholder of the same name. The browser asks
only for those in view.
"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, ParamSpec

import htpy as h
import numpy as np
from cachetools import LRUCache, cached
from dash import html
from markupsafe import Markup

from fitlens import workspace
from fitlens.analysis import Analysis, Source, Value
from fitlens.errors import InputError
from fitlens.scene import Scene

P = ParamSpec("P")
When = Literal["draw", "selection", "later"]


class Page(Value):
    analysis: Analysis
    selection: list[int] = []
    options: dict[str, str] = {}  # how things are shown; not undone, and not part of the analysis
    draft: Source | None = None  # a file being previewed

    @cached_property
    def scene(self) -> Scene:
        return workspace.scene(self.analysis)

    @cached_property
    def selected(self) -> np.ndarray:
        """The selection's positions."""
        return np.flatnonzero(workspace.mask(self.selection, len(workspace.data(self.analysis))))

    def under(self, prefix: str) -> dict[str, str]:
        """The options named prefix.something."""
        start = prefix + "."
        return {
            name.removeprefix(start): value for name, value in self.options.items() if name.startswith(start)
        }


def remembered(render: Callable[P, h.Node]) -> Callable[P, Markup]:
    """For HTML that is sent with every refit but seldom changes: building it costs as much as the fit."""

    # In characters: room for the lists of exclusions of a whole class.
    @cached(
        LRUCache(5_000_000, lambda text: len(text) + 500), lambda *args, **_: repr(args), threading.Lock()
    )
    def once(*args: P.args, **kwargs: P.kwargs) -> Markup:
        return Markup(h.fragment[render(*args, **kwargs)])

    return once


@dataclass(frozen=True)
class Section:
    name: str
    render: Callable[[Page], Any]
    when: When

    def placeholder(self, class_name: str = "") -> html.Div:
        marks: dict[str, Any] = {"data-section": self.name, "data-when": self.when}
        return html.Div(className=class_name, **marks)

    def nested(self) -> h.Element:
        """A placeholder for use inside another section."""
        return h.div(".stack", data_section=self.name, data_when=self.when)

    def stages(self, page: Page) -> Iterator[str]:
        """The HTML. A slow section is a generator, which shows its progress by yielding it several times."""
        try:
            content = self.render(page)
            for stage in content if isinstance(content, Iterator) else [content]:
                yield str(h.fragment[stage])
        except InputError as error:
            yield str(h.p(".quiet")[str(error)] if self.when == "later" else "")


SECTIONS: dict[str, Section] = {}


def section(when: When) -> Callable[[Callable[[Page], Any]], Section]:
    """Register a section: sent with each "draw" of the panels, with each "selection" too, or "later"."""

    def register(render: Callable[[Page], Any]) -> Section:
        SECTIONS[render.__name__] = Section(render.__name__, render, when)
        return SECTIONS[render.__name__]

    return register
