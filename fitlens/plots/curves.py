"""A plot's lines, bands and guides as Plotly traces."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from fitlens.model.fit import Fit
from fitlens.plots.frame import Frame
from fitlens.plots.guides import guide_values
from fitlens.plots.labels import Box, is_clear, text_width
from fitlens.plots.plot import Curve, Guides, Plot, Rule
from fitlens.words import MINUS

# From back to front: each style's colour, width and dashes.
STYLES = {
    "band": ("point", 0, "solid"),
    "edge": ("guide", 1, "solid"),
    "stem": ("border", 1.2, "solid"),
    "mesh": ("smooth", 0.6, "solid"),
    "bar": ("point", 4, "solid"),
    "guide": ("guide", 1, "2px,3px"),
    "limit": ("point", 1, "5px,4px"),
    "ghost": ("muted", 1.5, "6px,4px"),
    "smooth": ("smooth", 2.4, "solid"),
    "line": ("ink", 1.1, "solid"),
    "mark": ("ink", 1.3, "solid"),
}


def resolve(plot: Plot, frame: Frame, fit: Fit, settings: dict[str, str]) -> list[Curve]:
    """Every line of the plot as points, given the axes and the user's guides."""
    lines = [
        line
        for item in plot.curves
        for line in (_guides(item, frame, fit, settings) if isinstance(item, Guides) else [item])
    ]
    return [_across(line, frame) if isinstance(line, Rule) else line for line in lines]


def curve_traces(curves: list[Curve], colours: dict[str, str], by_group: list[str]) -> list[dict[str, Any]]:
    """One trace for each style and group in use, as traces are slow to draw."""
    traces = []
    for (style, (tone, width, dash)), group in product(
        STYLES.items(), dict.fromkeys(c.group for c in curves)
    ):
        if chosen := [curve for curve in curves if (curve.style, curve.group) == (style, group)]:
            colour = colours[tone] if group is None else by_group[group]
            x = np.concatenate([np.append(curve.x, np.nan) for curve in chosen])[:-1]
            y = np.concatenate([np.append(curve.y, np.nan) for curve in chosen])[:-1]
            line = {
                "color": colour,
                "width": width * (1 if group is None or style != "line" else 2),
                "dash": dash,
            }
            fill = {"fill": "toself", "fillcolor": colour + "26"} if style == "band" else {}
            traces.append(
                {
                    "meta": style,
                    "mode": "lines",
                    "hoverinfo": "skip",
                    "x": x.tolist(),
                    "y": y.tolist(),
                    "line": line,
                    **fill,
                }
            )
    return traces


def captions(curves: list[Curve], frame: Frame, marks: list[Box]) -> list[tuple[Curve, Box]]:
    """The lines that have labels, and a box for each: as near the line's end as is clear of the `marks`."""
    (width, height), found = frame.area, list[tuple[Curve, Box]]()
    for curve in filter(lambda curve: curve.label, curves):
        x, y = np.asarray(curve.x, float), np.asarray(curve.y, float)
        if len(x) == 2:  # a straight line has room all along it
            x, y = np.linspace(x[0], x[1], 9), np.linspace(y[0], y[1], 9)
        inside, size = frame.holds(x, y), text_width(curve.label) * (0.85 if curve.style == "guide" else 1)
        for across, down in zip(*frame.pixels(x[inside][::-1], y[inside][::-1]), strict=True):
            left, top = min(across + 3, width - size - 1), min(max(down - 12, 0), height - 12)
            box, taken = (left, top, left + size, top + 11), marks + [other for _, other in found]
            if is_clear(box, taken):
                found.append((curve, box))
                break
    return found


def _guides(guides: Guides, frame: Frame, fit: Fit, settings: dict[str, str]) -> Iterator[Curve | Rule]:
    for label, value in guide_values(guides.measure, fit, settings).items():
        for sign in (1,) if guides.around is None else (1, -1):
            if guides.contour:
                x = frame.x[0] + (frame.x[1] - frame.x[0]) * np.linspace(0, 1, 48) ** 1.5
                yield Curve("guide", x, sign * guides.contour(value, x), f"D = {label}" if sign > 0 else "")
            else:
                text = f"{guides.around or ''}{MINUS if sign < 0 else '+' if guides.around else ''}{label}"
                # A residual's lines can be read off the axis.
                text = "" if guides.measure == "residual" else text
                yield Rule("guide", (guides.around or 0) + sign * value, 0, text, guides.upright)


def _across(rule: Rule, frame: Frame) -> Curve:
    if rule.upright:
        return Curve(rule.style, [rule.at] * 2, frame.y, rule.label)
    return Curve(rule.style, frame.x, rule.at + rule.slope * np.array(frame.x), rule.label)
