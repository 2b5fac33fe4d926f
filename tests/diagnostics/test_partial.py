import numpy as np
import pytest
import statsmodels.api as sm

import fitlens


def test_added_variable_is_the_residual_on_the_other_columns(case_fit):
    fit = case_fit
    design = np.array([fit.design.values(j)[fit.used] for j in fit.solution.kept]).T
    design /= (scale := np.abs(design).max(axis=0))
    y = fit.design.values(-1)[fit.used]
    weights = np.ones(fit.n) if fit.design.weights is None else fit.design.weights[fit.used]
    for j, name in enumerate(fit.coefficients.index):
        plot, others = fitlens.added_variable(fit, name), np.delete(design, j, axis=1)
        for ours, target in ((plot.x, design[:, j] * scale[j]), (plot.y, y)):
            theirs = sm.WLS(target, others, weights).fit().resid
            np.testing.assert_allclose(ours, theirs, atol=1e-8 * np.abs(theirs).max())
        slope = (weights * plot.x) @ plot.y / ((weights * plot.x) @ plot.x)
        assert slope == pytest.approx(fit.coefficients.estimate[name], rel=1e-8)


def test_a_lone_predictor_without_an_intercept_plots_as_itself(duncan):
    plot = fitlens.added_variable(fitlens.fit(duncan, "prestige ~ 0 + income"), "income")
    np.testing.assert_allclose(plot, duncan[["income", "prestige"]])


def test_component_residual_is_uncentred_and_sums_a_terms_columns(duncan):
    fit = fitlens.fit(duncan, "prestige ~ log(income) + type + poly(education, 2)", exclude=[6])
    kept, b, e = duncan.drop(6), fit.coefficients.estimate, fit.rows.residual
    income, kinds = fitlens.component_residual(fit, "log(income)"), fitlens.component_residual(fit, "type")
    np.testing.assert_allclose(income.x, np.log(kept.income))
    np.testing.assert_allclose(income.y, e + b["log(income)"] * np.log(kept.income))
    assert list(kinds.x) == list(kept.type)
    np.testing.assert_allclose(kinds.y, e + kept.type.map({"bc": 0, "prof": b.typeprof, "wc": b.typewc}))
    curve = fitlens.component_residual(fit, "poly(education,2)")
    np.testing.assert_allclose(curve.x, kept.education)
    np.testing.assert_allclose(curve.y + income.y + kinds.y - 2 * e + b.iloc[0], kept.prestige)


def test_an_unknown_name_lists_the_choices(duncan):
    with pytest.raises(fitlens.InputError, match="Choose from"):
        fitlens.added_variable(fitlens.fit(duncan, "prestige ~ income"), "zzz")
