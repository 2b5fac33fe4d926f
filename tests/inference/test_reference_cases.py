import numpy as np
import pytest

import fitlens


def close(ours, theirs, rtol=1e-8):
    np.testing.assert_allclose(ours, np.array(theirs, float), rtol=rtol)


@pytest.mark.parametrize(("kind", "key"), [("sequential", "anova_1"), ("partial", "anova_2")])
def test_sums_of_squares(case, case_fit, kind, key):
    theirs = case[key]
    ours = fitlens.anova(case_fit, kind).loc[theirs["name"]]
    assert list(ours.df) == theirs["Df"]
    known = ours.df.to_numpy() > 0
    for column, name in (("sum_sq", "Sum Sq"), ("f", "F value"), ("p", "Pr(>F)")):
        close(ours[column][known], np.array(theirs[name], float)[known])


def test_the_overall_table(case, case_fit):
    table = fitlens.anova(case_fit, "model")
    close(table.f.iloc[0], case["summary"]["f"])
    close(table.sum_sq.iloc[0] / table.sum_sq["Total"], case["summary"]["r2"])
    close(fitlens.predicted_r2(case_fit), 1 - (case["summary"]["press"] or np.nan) / table.sum_sq["Total"])


def test_hc3(case, case_fit):
    expected = case["hc3_std_error"]
    if case["name"] == "longley":  # R's sandwich squares the collinearity, and keeps under 8 digits
        moves = [
            case_fit.without([row]).coefficients.estimate - case_fit.coefficients.estimate
            for row in case_fit.data.index
        ]
        expected = np.linalg.norm(moves, axis=0)
    close(fitlens.coefficients(case_fit, errors="hc3").std_error, expected)


def test_backward_selection(case, case_fit):
    chosen = fitlens.fit(case_fit.data, fitlens.select(case_fit).formula.iloc[-1])
    assert list(chosen.terms) == case["step_aic_terms"]


def test_intervals(case, case_fit):
    confidence, prediction = case["confidence_first_3"], case["prediction_first_3"]
    new = case_fit.data.loc[map(int, confidence["name"])].drop(columns="w", errors="ignore")
    ours = fitlens.predict(case_fit, new)
    close(
        ours.iloc[:, :5].T,
        [confidence["fit"], confidence["lwr"], confidence["upr"], prediction["lwr"], prediction["upr"]],
    )
    assert not ours.warning.str.contains("extrapolation").any()


def test_huber_and_box_cox(case, case_fit):
    if case.get("huber"):
        close(fitlens.robust(case_fit).coefficients.estimate, case["huber"], 1e-3)
    if case.get("box_cox_lambda") and case_fit.formula.intercept:
        close(fitlens.box_cox(case_fit).power, case["box_cox_lambda"], 1e-3)
