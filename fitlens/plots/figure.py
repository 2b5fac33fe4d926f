"""The one drawing path: from a panel's points to a Plotly figure, as plain data.

A few hundred rows are markers. More become one image, with the prominent rows as markers on top.
"""

import html
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fitlens.plots import theme
from fitlens.plots.curves import captions, curve_traces, resolve
from fitlens.plots.frame import Frame
from fitlens.plots.labels import SIZE, place_labels, text_width
from fitlens.plots.plot import Curve, Points
from fitlens.plots.raster import raster
from fitlens.scene import Scene
from fitlens.words import shorten

MOST_MARKERS = 400
Json = dict[str, Any]
Layer = tuple[list[Json], list[Json]]  # traces and images


@dataclass(frozen=True)
class Look:
    theme: Literal["light", "dark"] = "light"
    density: float = 1  # device pixels to a CSS pixel
    guides: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Drawing:
    scene: Scene
    points: Points
    frame: Frame
    look: Look = field(default_factory=Look)

    def figure(self) -> Json:
        """Everything but the `marks`."""
        (used, above), (excluded, below) = self._used(), self._excluded()
        traces = [
            *curve_traces(self._curves, self._colours, [*theme.GROUPS, self._colours["guide"]]),
            *used,
            *excluded,
        ]
        return {"data": traces, "layout": self._layout() | {"images": below + above}}

    def marks(self, selected: np.ndarray) -> Json:
        """What depends on the selection: its highlight and the labels. They go on top of the figure."""
        points, colours = self.points, self._colours
        selected = selected[:0] if points.plot.anonymous else selected
        rows = selected[points.shown[selected]]
        x, y = self.frame.place(points, rows)
        inside = self.frame.holds(x, y)
        rows, images = rows[inside], []
        if len(rows) > MOST_MARKERS:
            images = [self._raster(x, y, [colours["selected"]], faintest=0.85, corner=("right", "top"))]
            rows = rows[np.isin(rows, points.prominent)]
        marker = {
            "size": (points.diameters(rows, self._diameter) + 3).tolist(),
            "color": colours["selected"],
            "symbol": np.where(points.used[rows], "circle", "circle-open").tolist(),
            "opacity": 1,
            "line": {"color": colours["ink"], "width": np.where(points.used[rows], 1.2, 2.5).tolist()},
        }
        return {"data": [self._markers("selected", rows, marker), self._labels(rows)], "images": images}

    def whole(self) -> Json:
        """The figure with its labels, where nothing is selected."""
        figure = self.figure()
        return figure | {"data": figure["data"] + self.marks(np.empty(0, int))["data"]}

    @cached_property
    def _colours(self) -> dict[str, str]:
        return theme.THEMES[self.look.theme]

    @cached_property
    def _curves(self) -> list[Curve]:
        return resolve(self.points.plot, self.frame, self.scene.fit, self.look.guides)

    @cached_property
    def _diameter(self) -> float:
        return (7.0 if self.scene.fit.n <= 120 else 5.5) * (1 if self.frame.width > 200 else 0.7)

    def _used(self) -> Layer:
        points, plot, groups, images = (
            self.points,
            self.points.plot,
            self.points.plot.groups or self.scene.groups,
            [],
        )
        colours = (
            theme.group_colours(len(groups.names), groups.ordered) if groups else [self._colours["point"]]
        )
        shown = points.used & self.frame.holds(plot.x, plot.y) if self.frame.zoomed else points.used
        if (count := np.count_nonzero(shown)) <= MOST_MARKERS:
            rows = np.flatnonzero(shown)
        else:
            rows = points.prominent[shown[points.prominent]]
            hidden = np.append(np.flatnonzero(~points.used), rows)
            radius = 2.3 if count < 3000 else 1.7 if count < 50_000 else 1.3
            images = [
                self._raster(plot.x, plot.y, colours, groups and groups.codes, hidden=hidden, radius=radius)
            ]
        marker: Json = {"size": self._diameter, "color": colours[0], "opacity": 0.8, "line": {"width": 0}}
        if plot.area is not None:
            outline = {"width": 0.7, "color": self._colours["surface"]}
            marker |= {
                "size": points.diameters(rows, self._diameter).tolist(),
                "opacity": 0.7,
                "line": outline,
            }
        if groups or len(points.undefined):
            codes = groups.codes[rows] if groups else np.zeros(len(rows), int)
            symbols = np.where(np.isin(rows, points.undefined), "x", np.array(list(theme.SYMBOLS))[codes])
            marker |= {"color": np.array(colours)[codes].tolist(), "symbol": symbols.tolist()}
        return [self._markers("rows", rows, marker)], images

    def _excluded(self) -> Layer:
        rows, colour, images = self.points.excluded, self._colours["muted"], []
        x, y = self.frame.place(self.points, rows)
        if len(rows := rows[self.frame.holds(x, y)]) > MOST_MARKERS:
            rows, images = (
                rows[:0],
                [
                    self._raster(
                        x, y, [colour], radius=2.2, hollow=True, faintest=0.3, corner=("left", "bottom")
                    )
                ],
            )
        plot = self.points.plot
        x, y = self.frame.place(self.points, rows)
        beyond = [y < plot.y[rows], y > plot.y[rows], x < plot.x[rows], x > plot.x[rows]]
        arrows = [f"triangle-{way}-open" for way in ("up", "down", "right", "left")]
        symbols = np.select(beyond, arrows, "circle-open").tolist()
        marker = {"size": self._diameter + 1, "color": colour, "symbol": symbols, "line": {"width": 1.3}}
        return [self._markers("excluded", rows, marker)], images

    def _raster(
        self, x: np.ndarray, y: np.ndarray, colours: list[str], groups: Any = None, **style: Any
    ) -> Json:
        return raster(self.frame, x, y, colours, groups, density=self.look.density, **style)

    def _markers(self, meta: str, rows: np.ndarray, marker: Json) -> Json:
        x, y = self.frame.place(self.points, rows)
        return {
            "meta": meta,
            "mode": "markers",
            "x": x.tolist(),
            "y": y.tolist(),
            "customdata": (rows + 1).tolist(),
            "cliponaxis": False,
            "marker": marker,
        }

    def _labels(self, selected: np.ndarray) -> Json:
        points, frame, colours = self.points, self.frame, self._colours
        few = [rows for rows in (selected, points.excluded) if len(rows) <= 5]
        rows = np.array(list(dict.fromkeys(np.concatenate([points.notable, *few]).tolist())), int)
        rows = rows[frame.holds(*frame.place(points, rows))]
        names = [shorten(name, 22) for name in self.scene.names(rows)]
        sample = np.arange(0, len(points.used), len(points.used) // MOST_MARKERS + 1)
        spots, others = (np.column_stack(frame.pixels(*frame.place(points, some))) for some in (rows, sample))
        radii = points.diameters(rows, self._diameter) / 2 + 2.5
        guides = captions(self._curves, frame, np.c_[spots - radii[:, None], spots + radii[:, None]].tolist())
        placed = place_labels(names, spots, radii, frame.area, others, [box for _, box in guides])
        labels = [(names[k], *spot, points.used[rows[k]], SIZE) for k, *spot in placed]
        for line, box in guides:
            faint = line.style == "guide"
            labels.append((line.label, box[0], box[3] - 5, "middle right", not faint, SIZE - 2 * faint))
        texts, across, down, positions, strong, sizes = zip(*labels, strict=True) if labels else [()] * 6
        x, y = frame.values(np.array(across), np.array(down))
        return {
            "meta": "labels",
            "mode": "text",
            "hoverinfo": "skip",
            "x": x.tolist(),
            "y": y.tolist(),
            "text": [plain(text) for text in texts],
            "textposition": list(positions),
            "textfont": {"color": [colours["ink" if s else "muted"] for s in strong], "size": list(sizes)},
        }

    def _layout(self) -> Json:
        plot, frame, colours = self.points.plot, self.frame, self._colours

        def axis(title: str, limits: tuple[float, float], length: int, spacing: int) -> Json:
            room = int(len(title) * (length + 30) / (1.05 * text_width(title) + 1))
            return {
                "title": {
                    "text": plain(_fitting(title, room)),
                    "font": {"size": 11.5},
                },
                "range": list(limits),
                "type": "linear",
                "nticks": max(length // spacing, 5) + 2,
                "gridcolor": colours["guide"] + "30",  # see-through, as the grid lies over the images
                "zeroline": False,
                "visible": bool(title),
                "exponentformat": "SI" if 1 < limits[1] - limits[0] < 1e9 else "e",
                "tickfont": {"size": 10},
                "ticklabelstandoff": 3,
                "tickangle": 0,
            }

        width, height = frame.area
        return {
            "width": frame.width,
            "height": frame.height,
            "margin": frame.margin | {"autoexpand": False},
            "xaxis": axis(plot.x_title, frame.x, width, 55) | self._ticks(),
            "yaxis": axis(plot.y_title, frame.y, height, 45),
            "font": {"family": theme.FONT, "color": colours["muted"]},
            "paper_bgcolor": colours["surface"],
            "plot_bgcolor": colours["surface"],
            "showlegend": False,
            "hovermode": False,
        }

    def _ticks(self) -> Json:
        """Names along the x axis, for a factor or dates."""
        plot, (low, high), width = self.points.plot, self.frame.x, self.frame.area[0]
        if plot.levels:
            step = int((high - low) * 36 / width) + 1
            at = list(range(0, len(plot.levels), step))
            texts = [plain(shorten(plot.levels[k], max(int(width * step / (high - low) / 6), 4))) for k in at]
            return {"tickvals": at, "ticktext": texts, "showgrid": False}
        if plot.whole and high - low < 12:
            return {"dtick": 1 if width / (high - low) > 25 else 2}
        if plot.dates:
            unit = next(
                (unit for unit, days in (("Y", 800), ("M", 70), ("D", 2.5)) if high - low > days), "m"
            )
            ends = (np.array([low, high]) * 86400).astype("datetime64[s]").astype(f"datetime64[{unit}]")
            ticks = max(width // {"Y": 50, "M": 65, "D": 80, "m": 120}[unit], 1)
            dates = np.arange(ends[0] + 1, ends[1] + 1, int((ends[1] - ends[0]).astype(int)) // ticks + 1)
            days = dates.astype("datetime64[s]").astype(float) / 86400
            return {
                "tickvals": days.tolist(),
                "ticktext": [str(date).replace("T", " ") for date in dates],
            }
        return {}


def plain(text: str) -> str:
    """Keep Plotly from reading a user's text as markup."""
    return html.escape(text, quote=False)


def _fitting(title: str, room: int) -> str:
    """An axis title in this many letters. The usual words give way before a column's name does."""
    for word, short in {
        "residual": "res.",
        "Studentized": "Stud.",
        "Standardized": "Stand.",
        "| others": "| rest",
    }.items():
        title = title.replace(word, short) if len(title) > room else title
    return shorten(title, room)
