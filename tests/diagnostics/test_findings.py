import numpy as np
import pandas as pd
import pytest

import fitlens
from benchmarks.findings import FAULTS, kinds, simulate
from fitlens.diagnostics.checks import autocorrelations, checks
from fitlens.diagnostics.collinearity import condition_indices, vif
from fitlens.diagnostics.findings import findings
from fitlens.diagnostics.masking import resistant
from fitlens.diagnostics.suspects import influential


def by_kind(fit, **options):
    return {finding.kind: finding for finding in findings(fit, **options)}


@pytest.mark.parametrize(
    ("file", "formula", "kind", "rows"),
    [
        ("duncan", "prestige ~ income + education", "influence", {6, 16}),
        ("hills", "time ~ dist + climb", "outlier", {7, 18}),
        ("hbk", "Y ~ X1 + X2 + X3", "masked", set(range(1, 11))),
        ("stars", "log.light ~ log.Te", "masked", {11, 20, 30, 34}),
        ("animals", "log(brain) ~ log(body)", "masked", {6, 16, 26}),
        ("longley", "Employed ~ .", "collinearity", set()),
        ("hartnagel", "fconvict ~ tfr + partic + degrees + mconvict", "autocorrelation", set()),
        ("education", "Y ~ X1 + X2 + X3", "spread", set()),
        ("anscombe", "y2 ~ x2", "curvature", set()),
        ("anscombe", "y3 ~ x3", "outlier", {3}),
        ("anscombe", "y4 ~ x4", "influence", {8}),
    ],
)
def test_the_classics(classic, file, formula, kind, rows):
    found = by_kind(fitlens.fit(classic(f"{file}.csv"), formula))
    assert set(found[kind].rows) == rows
    assert len(found) <= 2


def test_anscombes_first_is_clean(classic):
    assert findings(fitlens.fit(classic("anscombe.csv"), "y1 ~ x1")) == []


def test_the_text_names_rows_and_gives_the_actual_change(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    (finding,) = findings(fit, label="occupation")
    assert "minister and conductor" in finding.text
    assert f"from 0.599 to {fit.without([6, 16]).coefficients.estimate['income']:.3f}" in finding.meaning
    assert finding.term == "income"


def test_joint_cooks_distance_matches_a_refit(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    moved = fit.measures.fitted - fit.without([6, 16]).measures.fitted
    assert influential(fit)[1] == pytest.approx(moved @ moved / 3 / fit.sigma**2)


def test_clean_data_seldom_raise_a_finding():
    assert np.mean([bool(found) for found in kinds(200, 1)]) <= 0.06


@pytest.mark.parametrize(
    "name", ["0.5 x1^2", "sd exp(0.5 x1)", "AR(1) 0.5", "one 7-sigma row", "10% at x1 = 6, 8 below"]
)
def test_a_planted_fault_is_named_and_little_else(name):
    kind, fault = FAULTS[name]
    results = kinds(20, 1, fault=fault)
    assert sum(kind in found for found in results) >= 18
    assert sum(len(found - {kind}) for found in results) <= 3


@pytest.mark.parametrize("name", ["0.5 x1^2", "sd exp(0.5 x1)"])
def test_the_predictor_at_fault_is_named(name):
    kind, fault = FAULTS[name]
    assert by_kind(simulate(np.random.default_rng(0), n=300, fault=fault))[kind].term == "x1"


def test_slight_departures_in_large_data_are_not_reported():
    def slight(rng, x, e):
        e = (e + 0.02 * e**2) * np.exp(0.03 * x[:, 1])
        return x.sum(axis=1) + 0.03 * x[:, 0] ** 2 + e + 0.03 * np.roll(e, 1)

    fit = simulate(np.random.default_rng(0), n=100_000, fault=slight)
    assert (checks(fit).p[["breusch_pagan", "durbin_watson"]] < 1e-6).all()
    assert findings(fit) == []


@pytest.mark.parametrize(
    "name", ["0.5 x1^2, sorted by x1", "AR(1) 0.5", "one 7-sigma row", "20% at x1 = 5, 10 below"]
)
def test_real_faults_in_large_data_are(name):
    kind, fault = FAULTS[name]
    assert list(by_kind(simulate(np.random.default_rng(0), n=50_000, fault=fault))) == [kind]


def test_order_reveals_autocorrelation():
    data = simulate(np.random.default_rng(0), fault=FAULTS["AR(1) 0.9"][1]).data.assign(day=range(100))
    fit = fitlens.fit(data.sample(frac=1, random_state=0), "y ~ x1 + x2 + x3")
    assert "autocorrelation" not in by_kind(fit)
    assert "order of day" in by_kind(fit, order="day")["autocorrelation"].evidence


def test_a_polynomial_is_not_collinearity(classic):
    fit = fitlens.fit(classic("cars.csv"), "dist ~ speed + I(speed^2)")
    assert vif(fit).gvif.min() > 10
    assert "collinearity" not in by_kind(fit)


def test_the_resistant_fit_unmasks_the_classics(classic):
    hbk = resistant(fitlens.fit(classic("hbk.csv"), "Y ~ X1 + X2 + X3"))
    assert set(hbk.outliers) == set(range(1, 11))
    assert set(np.argsort(-hbk.distance)[:14]) == set(range(14))
    assert (hbk.distance[:14] > hbk.distance_cutoff).all()
    stars = resistant(fitlens.fit(classic("stars.csv"), "log.light ~ log.Te"))
    assert set(stars.outliers[:4]) == {11, 20, 30, 34}


def test_the_resistant_fit_survives_a_third_of_the_rows_with_a_factor():
    data = simulate(np.random.default_rng(0), "factor", 300).data
    data.loc[:99, "y"] += 15
    result = resistant(fitlens.fit(data, "y ~ x1 + x2 + x3 + g"))
    assert set(range(100)) <= set(result.outliers)
    assert len(result.outliers) <= 102
    assert result.estimates[["x1", "x2", "x3"]].to_numpy() == pytest.approx(1, abs=0.25)


def test_resistant_residuals_follow_from_the_estimates(duncan):
    duncan.loc[3, "income"] = None
    fit = fitlens.fit(duncan, "prestige ~ income", "education", exclude=[6])
    result = resistant(fit)
    expected = (
        duncan.prestige - result.estimates @ np.c_[np.ones(45), duncan.income].T
    ) * duncan.education**0.5
    np.testing.assert_allclose(result.residual * result.scale, expected)
    assert np.flatnonzero(np.isnan(result.distance)).tolist() == [2]
    assert 6 not in result.outliers
    np.testing.assert_array_equal(result.residual, resistant(fit).residual)


@pytest.mark.parametrize("column", ["y", "x1"])
@pytest.mark.parametrize("value", [1e3, 1e9, 1e15])
def test_one_wild_value_is_one_finding(column, value):
    data = simulate(np.random.default_rng(1)).data
    data.loc[7, column] = value
    found = findings(fitlens.fit(data, "y ~ x1 + x2 + x3"))
    assert [(finding.kind, finding.rows) for finding in found] == [("outlier", [7])]


def test_a_row_off_an_exact_line_is_an_outlier():
    data = pd.DataFrame({"x": np.arange(20.0), "y": 0.3 * np.arange(20) + 1})
    data.loc[4, "y"] = 9
    assert [(f.kind, f.rows) for f in findings(fitlens.fit(data, "y ~ x"))] == [("outlier", [4])]


def everything(fit):
    assert checks(fit).p.between(0, 1).all()
    assert (vif(fit).gvif >= 1).all()
    autocorrelations(fit), condition_indices(fit)
    assert np.isfinite(resistant(fit).estimates).all()
    for finding in findings(fit):
        assert "nan" not in finding.text and "–" not in finding.text
        assert set(finding.rows) <= set(fit.rows.index)


def test_every_reference_model_works(case_fit):
    everything(case_fit)


def awkward(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 4, 6, 9, 15, 40, 120])
    draws = [
        lambda: rng.normal(size=n),
        lambda: rng.integers(0, 2, n) * 1.0,
        lambda: rng.poisson(0.5, n) * 1.0,
        lambda: rng.standard_cauchy(n) * 10.0 ** rng.integers(-9, 9),
        lambda: np.arange(n) + 1.7e12,
        lambda: np.arange(n) % 3 * 1.0,
    ]
    data = pd.DataFrame({name: draws[rng.integers(len(draws))]() for name in "xzy"})
    data = data.assign(g=rng.choice(list("aaabbc"), n), w=rng.integers(0, 9, n), twice=2 * data.x)
    data["y"] += rng.choice([0, 1]) * data.x
    right = [
        "1",
        "x",
        "0 + x",
        "g",
        "0 + g",
        "x * g",
        "x + z",
        "x + twice + z + g",
        "poly(x, 2) + z",
        "0 + x:z",
    ]
    return fitlens.fit(data, f"y ~ {rng.choice(right)}", rng.choice([None, "w"]), [0][: rng.integers(2)])


def test_awkward_tables_give_an_answer():
    for seed in range(150):
        try:
            fit = awkward(seed)
        except fitlens.InputError:
            continue
        everything(fit)


def test_a_wild_predictor_is_named_first_even_beside_an_outlier():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(40, 3)), columns=["a", "b", "y"])
    data.loc[9, "y"], data.loc[11, "b"] = 850, -999
    found = fitlens.findings(fitlens.fit(data, "y ~ a + b"))
    assert [(finding.kind, list(finding.rows)) for finding in found] == [
        ("influence", [11]),
        ("outlier", [9]),
    ]
