import base64
import io

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import Image

import fitlens
from fitlens.diagnostics.comparison import changes, rebased
from fitlens.plots import PANELS
from fitlens.plots.figure import Drawing
from fitlens.plots.frame import Frame, frame_for
from fitlens.plots.raster import raster
from fitlens.scene import Scene

SIX = ["fitted", "qq", "influence", "index", "av", "ccpr"]


def draw(scene, kind, before=None, **wanted):
    points = PANELS[kind].points(scene, PANELS[kind].settle(scene, wanted))
    return Drawing(scene, points, frame_for(points, 400, 300, before))


def trace(drawing, meta):
    return next(trace for trace in drawing.whole()["data"] if trace["meta"] == meta)


def test_every_choice_of_every_panel_shows_every_row(case_fit):
    scene = Scene(case_fit, rebased(case_fit.excluding(np.zeros(len(case_fit.data), bool)), case_fit))
    for kind in [*SIX, "against"]:
        for name, menu in PANELS[kind].menus(scene).items():
            for value in menu:
                drawing = draw(scene, kind, **{name: value})
                rows = trace(drawing, "rows")
                assert rows["customdata"] == list(case_fit.rows.index)
                assert drawing.frame.holds(np.array(rows["x"]), np.array(rows["y"])).all()


@pytest.mark.parametrize("kind", SIX)
def test_figures_are_valid_plotly(kind, duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + type")
    assert go.Figure(
        draw(Scene(fit.without([6]), fit, "occupation", "type"), kind).whole()
    ).layout.xaxis.title.text


def test_a_contour_passes_through_the_rows_with_that_cooks_distance(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    contour = next(
        c.contour for c in draw(Scene(fit), "influence").points.plot.curves if getattr(c, "contour", None)
    )
    np.testing.assert_allclose(contour(fit.rows.cooks_d, fit.rows.leverage), fit.rows.studentized.abs())


def test_the_image_holds_each_lone_point_beside_a_crowd():
    frame = Frame(400, 300, (0, 1), (0, 1))
    lone = np.random.default_rng(0).uniform(0.3, 0.99, (2, 40))
    x, y = np.c_[np.full((2, 500_000), 0.1), lone, [np.nan, 0.2], [5, 0.2], [0.2, 0.2]]
    source = raster(frame, x, y, ["#000000"], hidden=np.array([-1]))["source"]
    alpha = np.array(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))).convert("RGBA"))[..., 3]
    across, down = (values.astype(int) for values in frame.pixels(*lone))
    assert alpha[down, across].min() > 128
    assert not alpha[int(0.8 * len(alpha))].any()


def test_axes_hold_still_until_the_points_no_longer_fill_them(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    before = draw(Scene(fit), "index").frame
    assert draw(Scene(fit.without([1])), "index", before).frame == before
    assert draw(Scene(fit.without([6, 16])), "index", before).frame.y[1] < before.y[1] / 2


def test_a_wild_excluded_row_waits_at_the_edge(duncan):
    duncan.loc[3, "prestige"] = 10**12
    drawing = draw(Scene(fitlens.fit(duncan, "prestige ~ income", exclude=[3])), "ccpr")
    assert drawing.frame.y[1] < 200
    assert trace(drawing, "excluded")["marker"]["symbol"] == ["triangle-up-open"]


def test_labels_stay_text():
    data = pd.DataFrame({"<i>x": [1, 2, 3, 4, 9], "y": [1, 3, 2, 5, 4], "name": ["<b>a&b"] * 5})
    drawing = draw(Scene(fitlens.fit(data, "y ~ ` <i>x`"), label="name"), "ccpr")
    assert "&lt;b&gt;a&amp;b" in trace(drawing, "labels")["text"]
    assert drawing.whole()["layout"]["xaxis"]["title"]["text"] == "&lt;i&gt;x"


def test_all_rows_are_compared_on_the_same_base_level(duncan):
    whole = fitlens.fit(duncan, "prestige ~ type")
    fit = whole.without(duncan.index[duncan.type == "bc"])
    baseline = rebased(whole, fit).coefficients
    assert baseline.estimate["typewc"] == pytest.approx(fit.coefficients.estimate["typewc"])
    assert changes(baseline, fit.coefficients) == {}


def test_changes_of_sign_and_significance_are_named(classic):
    fit = fitlens.fit(classic("stars.csv"), "log.light ~ log.Te")
    found = changes(fit.coefficients, fit.without([11, 20, 30, 34]).coefficients)
    assert found["log.Te"] == ["sign flipped", "now significant"]


def test_a_histograms_bars_count_their_rows(duncan):
    bars = trace(draw(Scene(fitlens.fit(duncan, "prestige ~ income")), "distribution"), "band")
    corners = np.array([bars["x"], bars["y"]], float).reshape(2, -1, 6)
    left, right, height = corners[0, :, 0], corners[0, :, 2], corners[1, :, 1]
    assert list(height) == [
        duncan.prestige.between(a, b, "left").sum() for a, b in zip(left, right, strict=True)
    ]


def test_each_groups_curve_and_band_are_its_predictions(duncan):
    fit = fitlens.fit(duncan, "prestige ~ poly(income, 2) + type + education")
    curves = [curve for curve in draw(Scene(fit), "curve").points.plot.curves if curve.group == 1]
    band, line, low, _ = curves
    expected = fitlens.predict(fit, {"income": line.x, "type": "prof", "education": duncan.education.mean()})
    np.testing.assert_allclose([line.y, band.y[:60], low.y], expected[["fit", "upper", "prediction_lower"]].T)
