import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fitlens

SERIES = "fconvict ~ tfr + partic + degrees + mconvict"


def table(fit):
    return fit.coefficients[["estimate", "std_error"]]


@pytest.mark.parametrize("weights", ["1/X2", "1/fitted^2", "1/spread^2", "1/variance(Region)"])
def test_weights_are_estimated_again_after_an_exclusion(classic, r, weights):
    fit = fitlens.fit(classic("education.csv"), "Y ~ X1 + X2 + X3", weights).without([49])
    assert_allclose(table(fit), r["weights"][weights]["table"])
    predicted = fitlens.predict(fit, fit.data.head(3))
    assert_allclose(
        predicted[["fit", "prediction_lower", "prediction_upper"]], r["weights"][weights]["prediction"]
    )


def test_weighted_logits_and_a_dose(classic, r):
    girls = classic("menarche.csv")
    remedy = fitlens.weighted_logits(fitlens.fit(girls, "Menarche ~ Age + Total"), "Menarche", "Total")
    fit = fitlens.fit(girls, **remedy.changes)
    assert_allclose(table(fit), r["logits"]["table"])
    dose = fitlens.dose(fit, 0.9)
    assert_allclose([dose.estimate, dose.lower, dose.upper], r["logits"]["dose"])
    with pytest.raises(fitlens.InputError, match="does not reach"):
        fitlens.dose(fit, 50)


@pytest.mark.parametrize("gaps", ["excluded", "absent and shuffled"])
def test_prais_winsten_leaves_gaps_in_time(classic, r, gaps):
    crime, answer = classic("hartnagel.csv"), r["prais_winsten"]
    if gaps == "excluded":
        fit = fitlens.fit(crime, SERIES, ar1="prais-winsten").without([10, 20, 21])
    else:
        fit = fitlens.fit(
            crime.drop([10, 20, 21]).sample(frac=1, random_state=0), SERIES, ar1="prais-winsten", order="year"
        )
    assert_allclose([fit.design.whitening.rho, fit.summary.aic], [answer["rho"], answer["aic"]])
    assert_allclose(table(fit), answer["table"])
    assert_allclose(fit.rows.residual.sort_index(), answer["residual"], rtol=1e-6)
    normalized = fit.frame({"e": fit.measures.weighted_residual / fit.sigma}).e.sort_index()
    assert_allclose(normalized, answer["normalized"], rtol=1e-6)
    plot = fitlens.added_variable(fit, "tfr")
    assert plot.x @ plot.y / (plot.x @ plot.x) == pytest.approx(answer["table"][1][0])


def test_cochrane_orcutt(classic, r):
    fit = fitlens.fit(classic("hartnagel.csv"), SERIES, ar1="cochrane-orcutt")
    assert fit.left_out == {"first in time": [1]}
    assert_allclose(fit.design.whitening.rho, r["cochrane_orcutt"]["rho"], rtol=1e-6)
    assert_allclose(
        table(fit), r["cochrane_orcutt"]["table"], rtol=1e-5
    )  # R's optimize gives about 8 digits of rho
    assert fitlens.compare(fit, f"{SERIES} - tfr").f == pytest.approx(fit.coefficients.t["tfr"] ** 2)


def test_a_known_covariance(duncan, r):
    k = np.arange(1, 46)
    covariance = 0.3 + np.diag(1 + k / 20) + 0.5 ** np.abs(k - k[:, None])
    assert_allclose(
        table(fitlens.fit(duncan, "prestige ~ income", covariance=covariance).without([6])), r["gls"]
    )
    diagonal = fitlens.fit(duncan, "prestige ~ income", covariance=np.diag(1 / duncan.education))
    weighted = fitlens.fit(duncan, "prestige ~ income", "education")
    pd.testing.assert_frame_equal(diagonal.rows, weighted.rows)
    assert diagonal.summary.aic == pytest.approx(weighted.summary.aic)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariance": np.eye(3)}, "45 × 45"),
        ({"covariance": np.ones((45, 45))}, "not positive definite"),
        ({"covariance": np.tri(45)}, "symmetric"),
        ({"ar1": "prais-winsten", "order": "income"}, "same income"),
        ({"ar1": "prais-winsten", "weights": "income"}, "cannot have both"),
        ({"weights": "1/variance(occupation)"}, "two rows to a level"),
        ({"weights": "1/(income - 21)"}, "not a finite number"),
    ],
)
def test_a_bad_error_structure_is_explained(duncan, options, message):
    with pytest.raises(fitlens.InputError, match=message):
        fitlens.fit(duncan, "prestige ~ income", **options)


@pytest.mark.parametrize("method", ["huber", "bisquare"])
def test_m_estimates(classic, r, method):
    result = fitlens.robust(fitlens.fit(classic("stackloss.csv"), "stack.loss ~ ."), method)
    assert_allclose(table(result), r["robust"][method]["table"], rtol=1e-5)
    assert_allclose(result.weights, r["robust"][method]["weights"], atol=1e-5)


def test_the_mm_estimate(classic, r):
    result = fitlens.robust(fitlens.fit(classic("hills.csv"), "time ~ dist + climb"), "mm")
    assert_allclose(
        [*result.coefficients.estimate, result.scale], [*r["mm"]["estimate"], r["mm"]["scale"]], rtol=1e-3
    )
    assert_allclose(result.weights, r["mm"]["weights"], atol=1e-3)
    hbk = fitlens.robust(fitlens.fit(classic("hbk.csv"), "Y ~ ."), "mm").weights
    assert list(hbk.index[hbk == 0]) == list(range(1, 11))


def test_the_box_cox_interval(classic, r):
    result = fitlens.box_cox(fitlens.fit(classic("cars.csv"), "dist ~ speed"))
    assert_allclose([result.lower, result.upper], r["box_cox"], atol=1e-4)  # the spacing of R's grid
    assert result.rounded == 0.5


@pytest.mark.parametrize("kind", ["curvature", "spread", "autocorrelation"])
def test_the_first_remedy_cures_its_finding(kind):
    rng = np.random.default_rng(1)
    x, e = rng.uniform(1, 10, 300), rng.normal(size=300)
    wander = pd.Series(e).ewm(alpha=0.3).mean() * 3
    data = pd.DataFrame(
        {"x": x, "y": {"curvature": x**2 / 4 + e, "spread": x + x * e, "autocorrelation": x + wander}[kind]}
    )
    fit = fitlens.fit(data, "y ~ x")
    (finding,) = [each for each in fitlens.findings(fit) if each.kind == kind]
    cured = fitlens.fit(data, **{"formula": "y ~ x", **fitlens.remedies(fit, finding)[0].changes})
    assert fitlens.findings(cured) == []
