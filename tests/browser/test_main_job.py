import itertools

import numpy as np
import pandas as pd
from driver import SIX, Server
from playwright.sync_api import expect

import fitlens
from fitlens.words import number


def test_upload_choose_select_exclude_and_undo(app, duncan, tmp_path):
    duncan[["occupation", "prestige", "type", "education", "income"]].to_csv(
        tmp_path / "duncan.csv", index=False
    )
    app.upload(tmp_path / "duncan.csv")
    expect(app.page.locator("#formula")).to_have_value("income ~ prestige + education")
    app.pick("response", "prestige")
    expect(app.page.locator("#formula")).to_have_value("prestige ~ education")
    app.pick("predictors", "income")
    expect(app.estimate("income")).to_have_text("0.599")
    expect(app.estimate("education")).to_have_text("0.546")
    assert {"minister", "reporter", "conductor", "RR.engineer"} <= set(app.labels("influence"))
    before = {panel: app.trace(panel, "rows") for panel in SIX}

    app.click("influence", 6)
    app.click("av", 16, shift=True)
    expect(app.estimate("income", "preview")).to_have_text("0.867")
    assert [app.trace(panel, "selected")["customdata"] for panel in SIX] == [[6, 16]] * 6
    app.shows(45)
    app.press("Exclude")
    app.shows(43)
    expect(app.estimate("income")).to_have_text("0.867")
    expect(app.estimate("education")).to_have_text("0.332")
    expect(app.estimate("income", "all")).to_have_text("0.599")
    for panel in SIX:
        assert app.trace(panel, "rows")["y"][0] != before[panel]["y"][0]
        hollow = [6, 16] if panel in ("fitted", "av", "ccpr") else []
        assert app.trace(panel, "excluded")["customdata"] == hollow
        expect(app.page.locator(f"#panel-{panel} .point")).to_have_count(43 + len(hollow))
    assert app.trace("av", "ghost")
    assert app.trace("ccpr", "ghost")

    app.press("Undo")
    app.shows(45)
    expect(app.estimate("income")).to_have_text("0.599")
    assert {panel: app.trace(panel, "rows") for panel in SIX} == before
    app.page.keyboard.press("Control+Shift+Z")
    app.shows(43)
    app.press("Restore minister")
    app.shows(44)
    app.press("Restore all")
    app.shows(45)
    assert all(url.startswith((app.page.url, "data:", "blob:")) for url in app.requests)


def test_ten_quick_exclusions_lose_none(app, duncan):
    rows, held = [6, 9, 16, 17, 28, 33, 27, 22, 24, 45], []
    spots = [app.spot("fitted", row) for row in rows]
    app.page.route("**/api/draw", lambda route: held.append(route))  # the refit is slower than the hand
    for spot in spots:
        app.page.mouse.click(*spot)
        app.page.keyboard.press("x")
    app.page.unroute("**/api/draw")
    app.shows(35)
    expected = fitlens.fit(duncan, "prestige ~ income + education", exclude=rows)
    expect(app.estimate("income")).to_have_text(number(expected.coefficients.estimate["income"]))
    np.testing.assert_allclose(app.trace("fitted", "rows")["y"], expected.rows.studentized)


def test_two_browsers_do_not_affect_each_other(visit, server):
    first, second = visit(server.url), visit(server.url)
    first.exclude(6)
    second.formula("prestige ~ income")
    expect(second.estimate("income")).to_have_text("1.08")
    second.exclude(9, 16)
    for each, rows in ((first, 44), (second, 43)):
        each.page.reload()
        each.shows(rows)
    expect(first.estimate("income")).to_have_text("0.732")


def test_exclusions_survive_a_new_model_a_restart_and_a_reload(visit, examples, tmp_path):
    server = Server(tmp_path)
    with server:
        app = visit(server.url)
        app.upload(examples / "hills.csv")
        app.shows(35)
        app.exclude(18)
    app.formula("time ~ dist")
    expect(app.page.locator("#status")).to_contain_text("Cannot reach the server")
    with server:
        app.shows(34)
        app.page.reload()
        app.shows(34)
        expect(app.page.locator("#formula")).to_have_value("time ~ dist")
        expect(app.section("excluded")).to_contain_text("Knock Hill")


def test_a_model_that_cannot_be_fitted_is_one_undo_from_the_last_good_one(app):
    app.formula("prestige ~ log(income - 10)")
    expect(app.section("problem")).to_contain_text("log needs values above 0")
    app.section("problem").get_by_text("Undo").click()
    app.shows(45)
    expect(app.page.locator("#formula")).to_have_value("prestige ~ income + education")
    app.formula("prestige ~ 1")
    expect(app.page.locator("#panel-ccpr")).to_contain_text("no predictor")
    assert len(app.trace("qq", "rows")["x"]) == 45


def test_the_predictors_view_is_linked(app):
    app.formula("prestige ~ income + log(education) + type")
    app.view("Predictors")
    expect(app.page.locator(".many .js-plotly-plot")).to_have_count(4)
    app.settle()
    app.click("av-0", 6)
    app.selected(1)
    assert [app.trace(f"av-{k}", "selected")["customdata"] for k in range(4)] == [[6]] * 4
    app.page.keyboard.press("x")
    app.shows(44)
    app.page.get_by_label("Residuals vs predictor").check()
    expect(app.page.locator("#panel-against-2 .xtick")).to_have_text(["bc", "prof", "wc"])


def test_labels_never_overlap(app):
    app.exclude(6, 9)
    for panel in SIX:
        boxes = [text.bounding_box() for text in app.page.locator(f"#panel-{panel} .textpoint text").all()]
        assert len(boxes) >= 3
        for a, b in itertools.combinations(boxes, 2):
            gaps = [
                max(a[at] - b[at] - b[size], b[at] - a[at] - a[size])
                for at, size in (("x", "width"), ("y", "height"))
            ]
            assert max(gaps) > -1


def test_zoom_is_kept_and_a_panel_can_be_enlarged_and_saved(app):
    panel = app.page.locator("#panel-av")
    panel.get_by_label("Enlarge").click()
    app.settle()
    assert app.layout("av")["width"] > app.page.locator(".views").bounding_box()["width"] - 10
    app.page.get_by_label("Zoom", exact=True).check()
    app.settle()
    app.drag(app.pixel("av", -45, 20), app.pixel("av", 0, -20))
    expect(panel.get_by_label("Reset the zoom")).to_be_visible()
    zoom = app.layout("av")["xaxis"]["range"]
    app.click("av", 6)
    app.page.keyboard.press("x")
    app.shows(44)
    assert app.layout("av")["xaxis"]["range"] == zoom
    for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        panel.get_by_label("Save as an image").click()
        assert app.download(panel.get_by_text(f"Save as {kind}").click).read_bytes().startswith(start)


def test_every_row_of_a_large_table_can_be_hovered_clicked_and_lassoed(visit, tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=100_000), "y": rng.normal(size=100_000)}).round(6)
    data.to_csv(tmp_path / "large.csv", index=False)
    plot = fitlens.component_residual(fitlens.fit(data, "y ~ x"), "x")
    with Server(tmp_path, str(tmp_path / "large.csv"), "--formula", "y ~ x") as server:
        app = visit(server.url)
        lonely = (plot.x * plot.y).idxmax()
        assert lonely + 1 not in app.trace("ccpr", "rows")["customdata"]
        app.page.mouse.move(*app.pixel("ccpr", *plot.loc[lonely]))
        expect(app.page.locator("#hover h3")).to_have_text(f"Row {lonely + 1}")
        app.page.mouse.click(*app.pixel("ccpr", *plot.loc[lonely]))
        app.selected(1)
        assert app.trace("qq", "selected")["customdata"] == [lonely + 1]

        app.page.get_by_label("Lasso").check()
        app.settle()
        corners = np.round([app.pixel("ccpr", *at) for at in ((-2, -2), (2, -2), (-2, 2))])
        (left, low), (right, _), (_, high) = (app.value("ccpr", *corner) for corner in corners)
        inside = (
            (plot.x > left)
            & (plot.y > low)
            & ((plot.x - left) / (right - left) + (plot.y - low) / (high - low) < 1)
        )
        app.drag(*corners.tolist())
        app.selected(inside.sum())
        expect(app.page.locator(".panel image")).to_have_count(12)
        app.page.keyboard.press("x")
        app.shows(100_000 - inside.sum())
        app.page.reload()
        app.shows(100_000 - inside.sum())
        expected = fitlens.fit(data[~inside], "y ~ x").coefficients.estimate["x"]
        expect(app.estimate("x")).to_have_text(number(expected))


def test_clearing_the_selection_leaves_no_marker_behind(app):
    app.click("av", 6)
    expect(app.page.locator("#panel-av .point")).to_have_count(46)
    app.page.keyboard.press("Escape")
    expect(app.page.locator("#panel-av .point")).to_have_count(45)


def test_keys_reach_the_analysis_after_using_the_sidebar(app):
    app.formula("prestige ~ log(income - 10)")
    expect(app.section("problem")).to_be_visible()
    app.page.keyboard.press("Control+z")
    app.shows(45)
    app.formula("prestige ~ income + log(education)")
    expect(app.estimate("log(education)")).to_be_visible()
    app.pick("response", "education")
    expect(app.page.locator("#formula")).to_have_value("education ~ income")


def test_slow_work_can_be_cancelled_resumed_or_undone(app):
    app.quiet()
    app.page.route("**/api/section/anova", lambda route: None)  # never answered
    app.view("Model")
    app.part("ANOVA")
    app.section("anova").get_by_text("Cancel").click()
    app.page.unroute("**/api/section/anova")
    app.press("Resume")
    expect(app.section("anova")).to_contain_text("Sequential sums of squares")

    app.page.route(
        "**/api/draw", lambda route: None if "log" in route.request.post_data else route.continue_()
    )
    app.formula("log(prestige) ~ income")
    app.page.wait_for_timeout(1200)
    app.press("Undo")
    app.shows(45)


def test_a_slow_refit_can_be_taken_back(app):
    app.quiet()
    before, held = app.page.input_value("#formula"), []
    app.page.route("**/api/draw", lambda route: held.append(route), times=1)
    app.formula("prestige ~ income * type")
    app.page.locator("#status").get_by_role("button", name="Cancel").click()
    expect(app.page.locator("#formula")).to_have_value(before)
    expect(app.page.locator("#status")).to_be_hidden()
    app.shows(45)
    assert len(held) == 1
    expect(app.estimate("income")).to_have_text("0.599")
