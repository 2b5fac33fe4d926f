import io
import zipfile

import numpy as np
import pandas as pd
from driver import SIX, Server
from playwright.sync_api import expect


def export(app, title):
    app.press("Export")
    return app.download(app.page.get_by_role("menuitem", name=title).click)


def test_a_finding_shows_its_rows(app):
    app.example("Masked outliers", 75)
    app.section("findings").get_by_role("button", name="Show the rows").first.click()
    app.selected(10)
    expect(app.page.locator("#panel-unmasked .point")).to_have_count(85)
    assert sorted(app.trace("unmasked", "selected")["customdata"]) == list(range(1, 11))


def test_the_rows_that_overturn_a_result_are_selected_and_the_result_is_owned_up_to(app):
    app.example("A star cluster", 47)
    app.view("Sensitivity")
    expect(app.section("overturn_detail")).to_contain_text("flips the sign of log.Te")
    expect(app.section("overturn")).to_contain_text("not a list of rows to delete")
    expect(app.page.locator("#panel-removal .point").first).to_be_visible()
    rows = app.trace("removal", "rows")["customdata"]
    app.press("in all panels")
    app.selected(len(rows))
    expect(app.estimate("log.Te", "preview")).not_to_contain_text("−")
    assert [app.trace(panel, "selected")["customdata"] for panel in SIX] == [rows] * 6
    app.page.keyboard.press("x")
    expect(app.section("coefficients")).to_contain_text("reversed the sign of log.Te")


def test_a_long_search_shows_progress_and_can_be_cancelled(visit, tmp_path):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 40))).add_prefix("x")
    data.to_parquet(tmp_path / "wide.parquet")
    with Server(tmp_path, str(tmp_path / "wide.parquet"), "--formula", "x0 ~ .") as server:
        app = visit(server.url)
        app.view("Sensitivity")
        expect(app.section("overturn").get_by_role("progressbar")).to_be_visible()
        app.section("overturn").get_by_text("Cancel").click()
        expect(app.section("overturn")).to_contain_text("cancelled")


def test_a_rule_is_applied_once_and_scenarios_stand_side_by_side(app):
    app.view("Sensitivity")
    app.part("Exclude by rule")
    app.press("Exclude 3 rows")
    app.shows(42)
    expect(app.page.get_by_label("Reason")).to_have_value(
        "Cook's distance above 4/n (0.0889), in the fit to 45 rows"
    )
    app.part("Scenarios")
    app.page.get_by_label("Name of the scenario").fill("By Cook")
    app.press("Keep this scenario")
    app.press("Restore all")
    app.shows(45)
    expect(app.section("scenarios").locator("thead th")).to_have_text(["All rows", "By Cook"])
    expect(app.section("scenarios").locator("tr", has_text="Rows").last.locator("td")).to_have_text(
        ["45", "42"]
    )
    app.press("Open By Cook")
    app.shows(42)


def test_the_report_opens_offline_and_the_saved_analysis_on_another_server(app, visit, tmp_path):
    app.exclude(6)
    app.page.get_by_label("Reason").fill("<b>paid in kind</b>")
    app.page.keyboard.press("Enter")
    (tmp_path / "report.html").write_bytes(export(app, "Report").read_bytes())
    (tmp_path / "work.fitlens").write_bytes(export(app, "Save the analysis").read_bytes())
    assert "paid in kind" in export(app, "(CSV)").read_text("utf-8-sig")
    assert "data.csv" in zipfile.ZipFile(io.BytesIO(export(app, "R script").read_bytes())).namelist()

    app.requests.clear()
    app.page.goto((tmp_path / "report.html").as_uri())
    expect(app.page.locator(".js-plotly-plot")).to_have_count(6)
    expect(app.page.locator("tr", has_text="minister")).to_contain_text("<b>paid in kind</b>")
    expect(app.page.locator(".comparison")).to_contain_text("0.732")
    assert [url for url in app.requests if url.startswith("http")] == []

    with Server(tmp_path / "elsewhere") as server:
        other = visit(server.url)
        other.upload(tmp_path / "work.fitlens")
        other.shows(44)
        expect(other.page.get_by_label("Reason")).to_have_value("<b>paid in kind</b>")


def test_what_is_being_typed_survives_a_slow_click_and_a_reload(app):
    app.exclude(6, 16)
    app.page.get_by_label("Reason").last.fill("clergy")
    app.page.get_by_role("button", name="Restore conductor").click(delay=300)
    app.shows(44)
    expect(app.page.get_by_label("Reason")).to_have_value("clergy")
    app.page.get_by_label("Reason").press_sequentially("man")
    typed = app.page.get_by_label("Reason").input_value()
    app.page.reload()
    expect(app.page.get_by_label("Reason")).to_have_value(typed)


def test_a_rule_follows_the_typing(app):
    app.view("Sensitivity")
    app.part("Exclude by rule")
    field = app.page.get_by_label("Value", exact=True)
    field.fill("")
    field.press_sequentially("0.25", delay=250)
    expect(field).to_have_value("0.25")
    app.section("rule").get_by_role("button", name="Exclude 1 row").click(delay=300)
    app.shows(44)


def test_a_scenario_keeps_later_reasons_and_is_spelled_out_in_the_report(app):
    app.exclude(6)
    app.view("Sensitivity")
    app.part("Scenarios")

    def keep():
        app.quiet()
        app.page.get_by_label("Name of the scenario").fill("Lay")
        app.press("Keep this scenario")

    keep()
    app.page.get_by_label("Reason").fill("clergy")
    app.press("Open Lay")
    app.quiet()
    expect(app.page.get_by_label("Reason")).to_have_value("clergy")
    keep()
    expect(app.page.locator("#status")).to_contain_text("replaced the scenario")
    app.press("Restore all")
    app.shows(45)
    scenario = export(app, "Report").read_text().partition("<h3>Lay</h3>")[2].partition("</section>")[0]
    assert "minister" in scenario
    assert "clergy" in scenario
