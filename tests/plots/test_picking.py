import numpy as np
import pandas as pd
import pytest

import fitlens
from fitlens.plots import PANELS, picking
from fitlens.plots.figure import Drawing
from fitlens.plots.frame import Frame, frame_for
from fitlens.scene import Scene


@pytest.fixture(scope="module")
def million():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 2)), columns=["x", "y"])
    scene = Scene(fitlens.fit(data, "y ~ x"))
    return scene, PANELS["pair"].points(scene, {"x": "x", "y": "y"}), data


def test_a_concave_lasso_on_a_million_rows_takes_exactly_those_inside(million):
    _, points, data = million
    notched = np.array([(-2, -2), (2, -2), (2, 2), (0, 0), (-2, 2)], float)
    inside = (data.x.abs() < 2) & (data.y > -2) & (data.y < data.x.abs())
    np.testing.assert_array_equal(
        picking.enclosed(points, frame_for(points, 400, 400), notched), data.index[inside]
    )


def test_zooming_in_resolves_single_rows_that_can_be_clicked(million):
    scene, points, data = million
    frame = Frame(400, 400, (0, 0.01), (0, 0.01), zoomed=True)
    figure, within = Drawing(scene, points, frame).figure(), data[((data >= 0) & (data <= 0.01)).all(axis=1)]
    assert figure["layout"]["images"] == []
    assert next(trace for trace in figure["data"] if trace["meta"] == "rows")["customdata"] == list(
        within.index + 1
    )
    assert [picking.nearest(points, frame, (x, y)) for x, y in within.to_numpy()] == list(within.index)


@pytest.mark.parametrize("way", ["up", "left"])
def test_arrow_keys_reach_every_row_even_among_ties(duncan, way):
    points = PANELS["pair"].points(
        Scene(fitlens.fit(duncan, "prestige ~ type")), {"x": "income", "y": "education"}
    )
    row, seen = picking.neighbour(points, None, {"up": "down", "left": "right"}[way]), set()
    while row not in seen:
        seen.add(row)
        row = picking.neighbour(points, row, way)
    assert len(seen) == 45


def test_a_click_in_a_crowd_prefers_rows_in_the_fit_to_many_excluded_beneath(million):
    scene = Scene(million[0].fit.without(range(0, 1_000_000, 10)))
    points = PANELS["pair"].points(scene, {"x": "x", "y": "y"})
    frame, clicks = frame_for(points, 400, 400), np.random.default_rng(0).uniform(-1, 1, (12, 2))
    assert all(scene.fit.used[picking.nearest(points, frame, tuple(at))] for at in clicks)
