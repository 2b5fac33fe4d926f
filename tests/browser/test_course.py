import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import fitlens
from fitlens.words import number


def open_part(app, view, part):
    app.view(view)
    app.part(part)


def test_a_remedy_is_one_click_from_its_finding_and_one_undo_back(app, classic):
    app.example("Canadian crime", 38)
    app.section("findings").get_by_role("button", name="Fit AR(1) errors").click()
    cured = fitlens.fit(
        classic("hartnagel.csv"), "fconvict ~ tfr + partic + degrees + mconvict", ar1="prais-winsten"
    )
    expect(app.estimate("tfr")).to_have_text(number(cured.coefficients.estimate["tfr"]))
    np.testing.assert_allclose(app.trace("fitted", "rows")["y"], cured.rows.studentized)
    app.press("Undo")
    expect(app.estimate("tfr")).to_have_text("−0.0466")


def test_robust_errors_reach_the_hypothesis_and_the_aside(app, duncan):
    app.exclude(6)
    open_part(app, "Model", "Coefficients")
    app.page.get_by_label("Standard errors").select_option("hc3")
    expect(app.section("coefficients")).to_contain_text("HC3")
    app.page.get_by_label("Hypothesis").fill("income = education")
    app.page.keyboard.press("Enter")
    test = fitlens.hypothesis(
        fitlens.fit(duncan, "prestige ~ income + education", exclude=[6]), "income = education", "hc3"
    )
    expect(app.section("estimates")).to_contain_text(f"F(1, 41) = {number(test.f, 4)}")


def test_a_step_of_the_selection_is_adopted(app):
    open_part(app, "Model", "Select")
    app.section("select").locator("tr", has_text="+ type").get_by_role("button").click()
    expect(app.page.locator("#formula")).to_have_value("prestige ~ income + education + type")


def test_weighted_logits_give_the_dose(app):
    app.example("Age at menarche", 25)
    open_part(app, "Model", "Errors")
    app.press("Fit weighted logits")
    expect(app.section("errors")).to_contain_text("Age = 13.0")


def test_uploaded_rows_are_predicted_and_a_covariance_matrix_is_used(app, duncan, tmp_path):
    matrix = 0.5 ** np.abs(np.arange(45) - np.arange(45)[:, None])
    np.savetxt(tmp_path / "v.csv", matrix, delimiter=",")
    (tmp_path / "new.csv").write_text("education;income\n50;40\n50;400\n")
    fit = fitlens.fit(duncan, "prestige ~ income + education", covariance=matrix)
    open_part(app, "Model", "Errors")
    app.upload(tmp_path / "v.csv", "Upload a matrix")
    expect(app.estimate("income")).to_have_text(number(fit.coefficients.estimate["income"]))
    app.part("Predict")
    app.upload(tmp_path / "new.csv", "Upload rows")
    expect(app.section("predict")).to_contain_text("income is outside the data")
    saved = pd.read_csv(app.download(lambda: app.press("Download as CSV")))
    np.testing.assert_allclose(saved.fit, fit.coefficients.estimate @ np.array([[1, 1], [40, 400], [50, 50]]))


@pytest.mark.parametrize(
    ("view", "part", "panel"),
    [
        ("Data", "Variables", "distribution"),
        ("Data", "Pairs", "pair-1-0"),
        ("Data", "Fitted curve", "curve"),
        ("Data", "3-D", "space"),
        ("Model", "Checks", "potential"),
        ("Model", "Add a predictor", "candidate-0"),
        ("Model", "Robust", "weights"),
    ],
)
def test_every_plot_of_rows_joins_the_selection(app, view, part, panel):
    open_part(app, view, part)
    expect(app.page.locator(f"#panel-{panel} .point")).to_have_count(45)
    app.settle()
    app.click(panel, 6)
    expect(app.section("selected")).to_contain_text("minister")
    assert app.trace(panel, "selected")["customdata"] == [6]


def test_dragging_turns_the_surface(app):
    open_part(app, "Data", "3-D")
    expect(app.page.locator("#panel-space .point")).to_have_count(45)
    before = app.trace("space", "rows")["x"]
    app.drag((600, 500), (690, 500))
    app.settle()
    assert app.trace("space", "rows")["x"] != before
    expect(app.section("selected")).not_to_contain_text("selected")


def test_robust_errors_reach_predictions_and_other_tests_say_that_they_do_not(app, duncan):
    open_part(app, "Model", "Coefficients")
    app.page.get_by_label("Standard errors").select_option("hc3")
    expect(app.section("coefficients")).to_contain_text("HC3")
    app.part("Predict")
    expect(app.section("predict")).to_contain_text("HC3")
    saved = pd.read_csv(app.download(lambda: app.press("Download as CSV")))
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    np.testing.assert_allclose(saved.lower, fitlens.predict(fit, saved, errors="hc3").lower)
    app.part("Compare")
    expect(app.section("compare")).to_contain_text("use classical errors")


def test_an_interaction_is_offered_once(app):
    open_part(app, "Model", "Transform")
    interaction = app.page.locator(".card", has_text="Add an interaction")
    interaction.get_by_role("button", name="Apply").click()
    expect(interaction).to_contain_text("That is the current model")
