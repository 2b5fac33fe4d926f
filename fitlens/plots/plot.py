"""The description that every panel shares. From it come drawing, linking, theming and export."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fitlens.errors import InputError
from fitlens.scene import Groups, Scene

Range = tuple[float, float]
Style = Literal["band", "edge", "stem", "mesh", "bar", "guide", "limit", "ghost", "smooth", "line", "mark"]
Choices = Mapping[str, str] | Callable[[Scene], Mapping[str, str]] | str  # a menu, or free text's default


@dataclass(frozen=True)
class Curve:
    """A line, broken at each NaN. Its label goes at its last point."""

    style: Style
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    group: int | None = None  # takes that group's colour


def band(x: ArrayLike, lower: ArrayLike, upper: ArrayLike, group: int | None = None) -> Curve:
    return Curve(
        "band", np.r_[x, np.flip(np.asarray(x))], np.r_[upper, np.flip(np.asarray(lower))], "", group
    )


@dataclass(frozen=True)
class Rule:
    """A straight line across the plot: y = at + slope x, or x = at if it is upright."""

    style: Style
    at: float
    slope: float = 0
    label: str = ""
    upright: bool = False


@dataclass(frozen=True)
class Guides:
    """A measure's reference lines, wherever the user has set them; on both sides of `around`, if given."""

    measure: str
    around: float | None = None
    upright: bool = False
    contour: Callable[[float, np.ndarray], np.ndarray] | None = None  # y at each x, if the lines are curved


Lines = list[Curve | Rule | Guides]


@dataclass(frozen=True, eq=False)
class Plot:
    """One point for each row of the table; NaN where a row has no place."""

    x: np.ndarray
    y: np.ndarray
    x_title: str
    y_title: str
    curves: Sequence[Curve | Rule | Guides] = ()
    notable: Sequence[np.ndarray] = ()  # the rows that are largest in size on each of these get labels
    area: np.ndarray | None = None  # of the bubbles
    full_area: float = 1e-300  # the least value that fills the largest bubble
    show_x: Sequence[float] = ()  # values that the axes must take in
    show_y: Sequence[float] = ()
    levels: Sequence[str] = ()  # names for x = 0, 1, ...
    dates: bool = False  # x counts days
    whole: bool = False  # x takes whole numbers only
    partial: bool = False  # it is not meant to show every row
    anonymous: bool = False  # the selection is not marked
    groups: Groups | None = None  # to colour by, in place of the scene's


def without_rows(
    scene: Scene,
    x_title: str,
    y_title: str,
    curves: Lines,
    x: Sequence[float],
    y: Sequence[float],
) -> Plot:
    """A plot of curves alone, which span `x` and `y`."""
    nowhere = np.full(len(scene.fit.data), np.nan)
    return Plot(nowhere, nowhere, x_title, y_title, curves, show_x=x, show_y=y, partial=True)


@dataclass(frozen=True, eq=False)
class Points:
    """A plot's rows, sorted by how each is shown."""

    plot: Plot
    used: np.ndarray  # a mask
    undefined: np.ndarray  # positions of used rows with no value here, which are drawn at 0 as crosses
    excluded: np.ndarray  # positions of the excluded rows that have a place

    @cached_property
    def shown(self) -> np.ndarray:
        """A mask of the rows that are used or excluded."""
        shown = self.used.copy()
        shown[self.excluded] = True
        return shown

    @cached_property
    def extent(self) -> tuple[Range, Range]:
        where = True if self.used.all() else self.used
        x, y = (
            (
                values.min(where=where, initial=min(show, default=np.inf)),
                values.max(where=where, initial=max(show, default=-np.inf)),
            )
            for values, show in ((self.plot.x, self.plot.show_x), (self.plot.y, self.plot.show_y))
        )
        return x, y

    @cached_property
    def notable(self) -> np.ndarray:
        each = 3 if len(self.plot.notable) == 1 else 2
        ranked = [self.largest(score, each) for score in self.plot.notable]
        turns = [rows[k] for k in range(each) for rows in ranked if k < len(rows)]
        return np.array(list(dict.fromkeys([*self.undefined[:2], *turns])), int)

    @cached_property
    def prominent(self) -> np.ndarray:
        """The rows that stay markers when the rest become an image."""
        bubbles = self.notable if self.plot.area is None else self.largest(self.plot.area, 30)
        ends = [
            row for end in self.extent[0] for row in np.flatnonzero(self.plot.x == end)[:1] if self.used[row]
        ]
        return np.unique(np.concatenate([self.notable, self.undefined[:100], bubbles, ends])).astype(int)

    @cached_property
    def _largest_area(self) -> float:
        assert self.plot.area is not None
        return np.abs(self.plot.area[self.largest(self.plot.area, 1)]).max(initial=self.plot.full_area)

    def diameters(self, rows: np.ndarray, plain: float) -> np.ndarray:
        """In pixels. A bubble's area follows its value, down to a size that can still be seen."""
        if self.plot.area is None:
            return np.full(len(rows), plain)
        share = np.minimum(np.abs(self.plot.area[rows]) / self._largest_area, 1)
        return np.fmax(
            (30 if len(self.used) <= 100 else 20) * np.sqrt(share),
            plain * (0.7 if len(self.used) > 30 else 1.2),
        ).round(1)

    def largest(self, score: np.ndarray, count: int) -> np.ndarray:
        """The used rows with the largest scores in size, in order. A sample sets the bar, to spare a sort."""
        step = len(score) // 2000 + 1
        sample = np.abs(score[::step][self.used[::step]])
        sample = np.sort(sample[~np.isnan(sample)])
        bar = sample[-count] if len(sample) >= count else 0
        rows = np.flatnonzero((score >= bar) | (score <= -bar))
        rows = rows[self.used[rows]]
        return rows[np.argsort(-np.abs(score[rows]), kind="stable")[:count]]


@dataclass(frozen=True)
class Panel:
    title: str
    help: str
    build: Callable[..., Plot]
    choices: Mapping[str, Choices] = field(default_factory=dict)

    def menus(self, scene: Scene) -> dict[str, Mapping[str, str]]:
        return {
            name: menu(scene) if callable(menu) else menu
            for name, menu in self.choices.items()
            if not isinstance(menu, str)
        }

    def settle(self, scene: Scene, wanted: Mapping[str, str]) -> dict[str, str]:
        """Each choice as wanted where the model allows that, or else the first on its menu."""
        menus = self.menus(scene)
        if not all(menus.values()):
            raise InputError("The model has no predictor that this plot can show.")
        free = {name: wanted.get(name, text) for name, text in self.choices.items() if isinstance(text, str)}
        return free | {
            name: wanted[name] if wanted.get(name) in menu else next(iter(menu))
            for name, menu in menus.items()
        }

    def points(self, scene: Scene, choices: Mapping[str, str]) -> Points:
        key = (self.build, *choices.values())
        return scene.remember(key, lambda: _sort_rows(self.build(scene, **choices), scene))


PANELS: dict[str, Panel] = {}


def panel(title: str, help: str, **choices: Choices) -> Callable[[Callable[..., Plot]], Callable[..., Plot]]:
    """Register a panel under its function's name. The function takes the scene and each choice."""

    def register(build: Callable[..., Plot]) -> Callable[..., Plot]:
        PANELS[build.__name__] = Panel(title, help, build, choices)
        return build

    return register


def _sort_rows(plot: Plot, scene: Scene) -> Points:
    fit = scene.fit
    placed = np.isfinite(plot.x) & np.isfinite(plot.y)
    used = fit.used & placed if plot.partial else fit.used
    undefined = np.flatnonzero(used & ~placed)
    if not used.any() and not len(plot.show_x):
        raise InputError("No row in the fit has these values.")
    if len(undefined) == fit.n:
        cause = "the fit is perfect" if fit.sigma == 0 else "too few rows are left"
        raise InputError(f"{plot.y_title} is undefined, because {cause}.")
    if len(undefined):
        x, y = (np.where(fit.used & ~np.isfinite(values), 0, values) for values in (plot.x, plot.y))
        plot = replace(plot, x=x, y=y)
    return Points(plot, used, undefined, np.flatnonzero(fit.is_excluded & fit.design.usable & placed))
