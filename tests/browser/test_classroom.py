import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from driver import SIX
from playwright.sync_api import expect

import fitlens
from fitlens.data.simulation import simulate
from fitlens.words import number


def copied_link(app):
    app.page.context.grant_permissions(["clipboard-read"])
    app.press("Share")
    item = app.page.get_by_role("menuitem", name="Copy link")
    expect(item).to_contain_text("Anyone with the link can read the data")
    item.click()
    expect(app.page.locator("#status")).to_contain_text("Link copied")
    return app.page.evaluate("navigator.clipboard.readText()")


def test_a_lesson_asks_lets_the_student_act_explains_and_gives_the_work_back(app):
    app.exclude(9)
    app.view("Lessons")
    app.press("A recording error")
    app.shows(35)
    expect(app.section("lesson")).not_to_contain_text("Knock Hill")
    app.exclude(18)
    app.press("Explain")
    expect(app.section("lesson")).to_contain_text("s falls from 14.7 to 8.80")
    app.press("Restore all")
    app.shows(35)
    expect(app.section("lesson")).to_contain_text("s falls from 14.7 to 8.80")
    app.press("Show this fit again")
    app.shows(34)
    app.press("Next")
    expect(app.section("lesson")).to_contain_text("step 2 of 3")
    app.page.reload()
    app.press("Leave the lesson")
    app.shows(44)


def test_the_sandbox_follows_a_drag_and_undoes_it_whole(app):
    app.view("Lessons")
    app.part("Sandbox")
    app.press("Open the sandbox")
    expect(app.page.locator("#panel-sandbox .point")).to_have_count(10)
    app.settle()
    slope = app.estimate("x").inner_text()
    app.page.mouse.move(*app.spot("sandbox", 10))
    app.page.mouse.down()
    app.page.mouse.move(*app.pixel("sandbox", 9, 1), steps=8)
    expect(app.estimate("x")).to_contain_text("−")
    app.settle()
    points = app.trace("sandbox", "rows")
    rows = fitlens.fit(pd.DataFrame({"x": points["x"], "y": points["y"]}), "y ~ x").rows
    expect(app.section("readout")).to_contain_text(number(rows.cooks_d.iloc[-1]))
    np.testing.assert_allclose(app.trace("watch-0", "rows")["y"], rows.leverage)
    app.page.mouse.up()
    app.press("Undo")
    expect(app.estimate("x")).to_have_text(slope)
    app.page.mouse.click(*app.pixel("sandbox", 8, 9))
    app.shows(11)
    app.page.keyboard.press("Delete")
    app.shows(10)


def test_the_generator_follows_its_slider_and_draws_again(app):
    def expected(strength, seed):
        return number(
            fitlens.fit(simulate(100, "outlier", strength, seed), "y ~ x + z").coefficients.estimate["x"]
        )

    app.view("Lessons")
    app.part("Generator")
    app.press("One bubble swells")
    expect(app.estimate("x")).to_have_text(expected(0.6, 1))
    box = app.page.get_by_label("Strength").bounding_box()
    app.drag((box["x"] + 0.6 * box["width"], box["y"] + 13), (box["x"] + box["width"] + 9, box["y"] + 13))
    expect(app.estimate("x")).to_have_text(expected(1, 1))
    app.press("Draw again")
    expect(app.estimate("x")).to_have_text(expected(1, 2))


def test_the_lineup_tells_which_was_real(app):
    residuals = fitlens.fit(
        fitlens.read("fitlens/data/examples/duncan.csv"), "prestige ~ income + education"
    ).rows
    app.click("fitted", 6)  # a marked outlier would give the real plot away
    app.view("Lessons")
    app.part("Lineup")
    expect(app.page.locator(".lineup .point")).to_have_count(20 * 45)
    (real,) = [
        k for k in range(20) if np.allclose(app.trace(f"suspect-{k}", "rows")["y"], residuals.standardized)
    ]
    app.page.get_by_label(f"Plot {real + 1}", exact=True).click()
    expect(app.section("lineup")).to_contain_text(f"Right: {real + 1} is the real plot")
    expect(app.page.locator(".lineup .point")).to_have_count(20 * 45)


def test_the_keyboard_selects_and_excludes_at_the_projector(app):
    app.page.keyboard.press("p")
    expect(app.page.locator("#response")).to_be_hidden()
    app.settle()
    for key in ("1", "ArrowUp", "Shift+ArrowDown"):
        app.page.keyboard.press(key)
    expect(app.page.locator("#hover h3")).to_contain_text("contractor")
    assert [app.trace(panel, "selected")["customdata"] for panel in SIX] == [[6, 17]] * 6
    app.page.keyboard.press("x")
    app.shows(43)
    app.page.locator("#panel-av .point").first.click(force=True)
    expect(app.section("brief")).to_contain_text("Exclude 1 row")
    assert app.trace("av", "selected")["customdata"] == [1]
    app.page.keyboard.press("?")
    expect(app.section("shortcuts")).to_contain_text("Projector mode")


def test_a_tablet_selects_and_excludes_by_touch(visit, server):
    app = visit(server.url, viewport={"width": 820, "height": 1180}, has_touch=True)
    x, y = app.spot("fitted", 6)
    app.page.touchscreen.tap(x + 12, y + 8)
    expect(app.page.locator("#hover")).to_contain_text("minister")
    expect(app.page.get_by_role("tab", name="Lessons")).to_be_in_viewport(ratio=0.99)
    expect(app.section("brief")).to_contain_text("0.732?")
    app.page.get_by_role("button", name="Exclude 1 row").tap()
    app.shows(44)


def test_a_link_opens_a_copy_and_survives_its_data(app, visit, examples):
    app.upload(examples / "hills.csv")
    app.shows(35)
    app.exclude(18)
    link = copied_link(app)
    other = visit(link)
    other.shows(34)
    other.exclude(7)
    other.press("My uploads")
    expect(other.section("uploads")).to_contain_text("You have none")
    other.page.reload()
    other.shows(33)
    app.shows(34)

    app.page.on("dialog", lambda question: question.accept())
    app.press("My uploads")
    app.press("Delete")
    expect(app.section("uploads")).to_contain_text("You have none")
    other.page.goto(link)
    expect(other.section("problem")).to_contain_text("hills.csv is no longer on the server")
    other.upload(examples / "hills.csv", "Upload the file")
    other.shows(34)
    expect(other.section("excluded")).to_contain_text("Knock Hill")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_violation_in_any_view(visit, server, theme):
    app, found = visit(server.url, color_scheme=theme), {}
    app.exclude(6)
    app.click("fitted", 9)

    def check(place):
        app.quiet()
        for violation in Axe().run(app.page).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                found.setdefault((violation["id"], violation["nodes"][0]["html"][:150]), place)

    for view in app.page.get_by_role("tab").all_inner_texts():
        app.view(view)
        check(view)
        for part in app.parts()[1:] if theme == "light" else []:
            app.part(part)
            check(part)
    app.page.keyboard.press("?")
    check("shortcuts")
    assert found == {}
