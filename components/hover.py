"""What a hover says about a row."""

import htpy as h
import numpy as np

from fitlens.data.columns import as_text
from fitlens.model.measures import NAMES
from fitlens.plots.plot import Plot
from fitlens.scene import Scene
from fitlens.words import number, shorten

MEASURES = ["fitted", "residual", "studentized", "leverage", "cooks_d", "dffits"]
MOST_VALUES = 12


def hover(scene: Scene, plot: Plot, position: int) -> h.Node:
    fit, (name,) = scene.fit, scene.names(np.array([position]))
    columns = dict.fromkeys(
        filter(
            None,
            [
                *fit.formula.columns[:MOST_VALUES],
                *fit.design.structure.columns,
                plot.x_title,
                plot.y_title,
                scene.colour,
            ],
        )
    )
    values = {
        column: shorten(as_text(fit.data[column].iloc[position], 7), 30)
        for column in columns
        if column in fit.data
    }
    measures = {NAMES[measure]: getattr(fit.measures, measure)[position] for measure in MEASURES}
    if not fit.measures.pinned[position]:
        measures.setdefault(plot.y_title, plot.y[position] if plot.y_title and not plot.partial else np.nan)
        remark = None if fit.used[position] else "Excluded: shown where the current model puts it."
    else:
        measures[NAMES["residual"]] = 0
        remark = "Leverage 1: the fit must pass through this row, so its influence is undefined."
    known = {title: number(value) for title, value in measures.items() if not np.isnan(value)}
    row = f"Row {fit.data.index[position]}"
    return h.fragment[
        h.h3[row] if row == f"Row {name}" else h.h3[shorten(name, 60), h.small[row.lower()]],
        h.p[remark] if remark else None,
        [
            h.dl[[(h.dt[shorten(key, 32)], h.dd[value]) for key, value in part.items()]]
            for part in (values, known)
        ],
    ]
