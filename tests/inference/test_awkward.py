"""Each tool of the course on the models and inputs that its plainest use leaves out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import fitlens
from fitlens.diagnostics.describe import frequencies
from fitlens.inference.remedies import untransformed
from fitlens.plots.surfaces import curve
from fitlens.scene import Scene

ROBUST = {"hc3": {"cov_type": "HC3"}, "newey_west": {"cov_type": "HAC", "cov_kwds": {"maxlags": 3}}}


@pytest.mark.parametrize("errors", ROBUST)
def test_robust_errors_reach_predictions_the_curve_and_the_dose(duncan, errors):
    fit = fitlens.fit(duncan, "prestige ~ income", "education")
    other = smf.wls("prestige ~ income", duncan, weights=duncan.education).fit(use_t=True, **ROBUST[errors])
    answer = other.get_prediction(duncan, weights=duncan.education.to_numpy()).summary_frame()
    assert_allclose(fitlens.predict(fit, duncan, errors=errors).iloc[:, 1:5], answer.iloc[:, 2:])

    band, line = curve(Scene(fit, errors=errors), "income", "", "observed").curves[:2]
    edges = other.get_prediction(pd.DataFrame({"income": line.x})).conf_int()
    assert_allclose(np.sort(band.y), np.sort(edges.ravel()))

    dose = fitlens.dose(fit, 70, errors=errors)
    ((low, high),) = other.get_prediction(pd.DataFrame({"income": [dose.estimate]})).conf_int()
    assert dose.upper - dose.lower == pytest.approx((high - low) / other.params["income"])


def test_undefined_robust_intervals_are_explained(classic):
    found = fitlens.predict(fitlens.fit(classic("anscombe.csv"), "y4 ~ x4"), {"x4": 10}, errors="hc3").iloc[0]
    assert np.isfinite(found.fit) and np.isnan(found.lower) and "leverage 1" in found.warning


@pytest.mark.parametrize("response", ["I(1/y)", "I(-2/y)", "I(y^2)", "I(y^3)", "I(y^-2)", "log(-y)"])
def test_a_negative_response_comes_back_negative(response):
    data = pd.DataFrame({"y": [-0.2, -0.2, -0.7, -0.7, -0.4, -0.401], "g": list("aabbcc")})
    table = fitlens.predict(fitlens.fit(data, f"{response} ~ g"), {"g": ["a", "b"]})
    assert_allclose(table.original_fit, [-0.2, -0.7])
    assert ((table.original_lower < table.original_fit) & (table.original_fit < table.original_upper)).all()


def test_a_square_of_both_signs_is_not_undone(duncan):
    assert "original_fit" not in fitlens.predict(fitlens.fit(duncan, "I((prestige - 50)^2) ~ income"), duncan)


def test_a_dose_is_on_the_predictors_own_scale(duncan):
    def dose(data, predictor):
        return fitlens.dose(fitlens.fit(data, f"prestige ~ {predictor}"), 50)

    mirrored = dose(duncan.assign(income=-duncan.income), "I(1/income)")
    assert mirrored.lower == pytest.approx(-dose(duncan, "I(1/income)").upper)
    start = pd.Timestamp("2020-01-01")
    dated = dose(duncan.assign(day=start + pd.to_timedelta(duncan.income, "D")), "day")
    assert (dated.estimate - start) / pd.Timedelta("1D") == pytest.approx(
        dose(duncan, "income").estimate, abs=1e-4
    )


def test_one_new_row_without_a_weight_does_not_stop_the_rest(duncan):
    table = fitlens.predict(fitlens.fit(duncan, "prestige ~ income", "1/income"), {"income": [40, 0, -1]})
    assert list(table.warning.str.contains("weight")) == [False, True, True]


def test_weights_are_estimated_afresh_for_the_plain_response(classic):
    plain, logged = (
        fitlens.fit(classic("cars.csv"), f"{y} ~ speed", "1/fitted^2", [1, 2]) for y in ("dist", "log(dist)")
    )
    assert_allclose(untransformed(logged).design.weights, plain.design.weights)


def test_validation_keeps_the_unit_of_a_standardized_response(duncan):
    plain, scaled = (
        fitlens.validate(fitlens.fit(duncan, f"{y} ~ income")) for y in ("prestige", "scale(prestige)")
    )
    assert_allclose(scaled.rmse * duncan.prestige.std(), plain.rmse)


@pytest.mark.parametrize(("text", "term"), [("type == 0", "type"), ("poly(income, 2)", "poly(income, 2)")])
def test_a_whole_term_is_tested_by_its_name(duncan, text, term):
    fit = fitlens.fit(duncan, "prestige ~ poly(income, 2) + type")
    assert fitlens.hypothesis(fit, text).f == pytest.approx(fitlens.anova(fit, "partial").f[term])


def test_variables_are_described_over_the_rows_in_the_fit(duncan):
    fit, rows = fitlens.fit(duncan, "prestige ~ income", exclude=[6]), duncan.drop(6)
    assert frequencies(fit, "type").to_dict() == rows.type.value_counts().to_dict()
    assert_allclose(fitlens.correlations(fit), rows.corr(numeric_only=True))


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        (fitlens.candidate, ["type - income"], "takes something out"),
        (fitlens.hypothesis, ["income > 0"], "two-sided"),
        (fitlens.weighted_logits, ["wins", "income"], "no column"),
        (fitlens.weighted_logits, ["type", "income"], "counts"),
        (fitlens.describe, [["wins"]], "no column"),
        (fitlens.correlations, [["type", "income"]], "categories"),
    ],
)
def test_a_bad_request_is_explained(duncan, call, arguments, message):
    with pytest.raises(fitlens.InputError, match=message):
        call(fitlens.fit(duncan, "prestige ~ income + education"), *arguments)


@pytest.mark.parametrize("direction", ["backward", "forward"])
@pytest.mark.parametrize("terms", ["x:a + x:b", "a:b + a:c", "0 + a + b + x", "x + a:b + b:c + x:a"])
def test_each_step_of_a_selection_is_the_model_that_it_names(terms, direction):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({name: rng.choice(list("uvw"), 90) for name in "abc"}).assign(x=rng.normal(size=90))
    data["y"] = 2 + data.x * (1 + (data.b == "v")) + (data.c == "u") + rng.normal(size=90)
    path = fitlens.select(fitlens.fit(data, f"y ~ {terms}"), direction, "bic")
    path = path[path.formula != "y ~ 0"]
    assert list(path.bic) == pytest.approx(
        [fitlens.fit(data, formula).summary.bic for formula in path.formula]
    )


def test_new_rows_in_any_shape(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + type")
    for new in (duncan.loc[3], duncan.loc[3].to_dict(), [duncan.loc[3].to_dict()]):
        assert list(fitlens.predict(fit, new).fit) == pytest.approx([fit.rows.fitted[3]])


def test_truth_values_with_a_blank_predict_those_without(tmp_path):
    (tmp_path / "a.csv").write_text("y,b\n1,TRUE\n3,true\n9,\n5,FALSE\n7,FALSE\n")
    fit = fitlens.fit(fitlens.read(tmp_path / "a.csv"), "y ~ b")
    assert list(fitlens.predict(fit, {"b": [True, False]}).fit) == pytest.approx([2, 6])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda fit: fitlens.predict(fit, {"income": [1, 2], "type": ["bc"]}), "one length"),
        (lambda fit: fitlens.frequencies(fit, "nope"), "no column"),
        (lambda fit: fitlens.coefficients(fit, errors="newey_west", lags=2.5), "whole number"),
        (lambda fit: fitlens.robust(fit, level=95), "between 0 and 1"),
        (lambda fit: fitlens.select(fit, alpha=5), "between 0 and 1"),
        (lambda fit: fitlens.candidate(fit, "education", alpha=5), "between 0 and 1"),
        (lambda fit: fitlens.fit(fit.data.assign(z=[[1]] * 45), "prestige ~ z"), "lists"),
        (
            lambda fit: fitlens.fit(
                fit.data.set_index(["type", "occupation"]), "prestige ~ income", exclude=["bc"]
            ),
            "whole label",
        ),
        (
            lambda fit: fitlens.fit(
                fit.data[::-1],
                "prestige ~ income",
                covariance=pd.DataFrame(np.eye(45), fit.data.index, fit.data.index),
            ),
            "another order",
        ),
    ],
)
def test_a_bad_argument_is_explained(duncan, call, cause):
    with pytest.raises(fitlens.InputError, match=cause):
        call(fitlens.fit(duncan, "prestige ~ income + type"))


def test_too_few_rows_names_the_column_that_lost_them(duncan):
    data = duncan.assign(notes=duncan.occupation.where(duncan.index < 5))
    with pytest.raises(fitlens.InputError, match="41 rows are left out for “missing notes”"):
        fitlens.fit(data, "prestige ~ .")


def test_a_new_row_finds_its_level_in_any_letter_case(duncan):
    fit = fitlens.fit(duncan, "prestige ~ type")
    assert list(fitlens.predict(fit, {"type": ["PROF", "prof"]}).fit) == pytest.approx(
        [fit.rows.fitted[1]] * 2
    )
