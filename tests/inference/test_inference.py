import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import fitlens
from fitlens.inference.anova import submodel, toggled


@pytest.fixture
def crossed(duncan):
    return fitlens.fit(duncan, "prestige ~ income * type + education", exclude=[6])


def test_another_confidence_level(crossed, r):
    assert_allclose(fitlens.coefficients(crossed, 0.9)[["lower", "upper"]], r["level_90"])


def test_newey_west_follows_the_order_column(classic, r):
    shuffled = classic("hartnagel.csv").sample(frac=1, random_state=0)
    fit = fitlens.fit(shuffled, "fconvict ~ tfr + partic + degrees + mconvict", order="year")
    assert_allclose(fitlens.coefficients(fit, errors="newey_west").std_error, r["newey_west"])


def test_effect_sizes(duncan, r):
    sizes = fitlens.effect_sizes(fitlens.fit(duncan, "prestige ~ income + education"))
    assert_allclose(sizes.beta, r["beta"])
    assert_allclose(sizes.loc["income", ["partial_r", "partial_r2"]], [r["partial_r"], r["partial_r"] ** 2])


@pytest.mark.parametrize(
    ("text", "errors", "k"),
    [
        ("income = education", "classical", 0),
        ("(Income - education)/2; education = income", "classical", 0),
        ("income = 0.5, 2 * type [prof] = income:typewc + 3; (Intercept)", "classical", 1),
        ("typeprof = typewc = 0", "hc3", 2),
    ],
)
def test_hypotheses(crossed, r, text, errors, k):
    test = fitlens.hypothesis(crossed, text, errors)
    assert_allclose([test.f, test.p], r["hypotheses"][k])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("income = 1, income = 2", "contradict"),
        ("income * education", "not linear"),
        ("1 = 2", "involve"),
        ("wage", "no coefficient"),
    ],
)
def test_a_bad_hypothesis_is_explained(crossed, text, message):
    with pytest.raises(fitlens.InputError, match=message):
        fitlens.hypothesis(crossed, text)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"xz=+-*/(),;`012 ~^.", "Intercept", "1e999"]), max_size=8).map("".join))
def test_any_hypothesis_is_tested_or_refused(text):
    fit = fitlens.fit(
        pd.DataFrame(np.random.default_rng(0).normal(size=(9, 3)), columns=list("xyz")), "y ~ x + z"
    )
    try:
        assert 0 <= fitlens.hypothesis(fit, text).p <= 1
    except fitlens.InputError as error:
        assert str(error)


def test_groups_and_nested_models(duncan, r):
    fit = fitlens.fit(duncan, "prestige ~ income + type")
    assert_allclose(fitlens.compare_groups(fit, "type")[["f", "p"]], r["groups"])
    for formula, k in (("prestige ~ 0 + type + type:scale(income)", 1), ("prestige ~ income", 3)):
        test = fitlens.compare(fit, formula)
        assert_allclose([test.f, test.p], r["groups"][k])
    assert not fitlens.compare(fit, "prestige ~ education").nested
    assert not fitlens.compare(fit, "log(prestige) ~ income").nested


def test_models_are_compared_on_the_rows_that_both_can_use(classic):
    air = classic("airquality.csv")
    fit = fitlens.fit(air, "Ozone ~ Wind", "Temp", exclude=[1])
    rows = air.drop(1).dropna().rename(columns={"Solar.R": "sun"})
    small, large = (
        smf.wls(formula, rows, weights=rows.Temp).fit() for formula in ("Ozone ~ Wind", "Ozone ~ Wind + sun")
    )
    test, added = fitlens.compare(fit, "Ozone ~ Wind + Solar.R"), fitlens.candidate(fit, "Solar.R")
    assert test.first.n == test.second.n == len(rows)
    assert_allclose([[test.f, test.p], [added.f, added.p]], [large.compare_f_test(small)[:2]] * 2)
    assert_allclose(added.shifts["Wind"], (large.params.Wind - small.params.Wind) / small.bse.Wind)


def test_a_candidates_verdict():
    x, z, noise, twin, e = np.random.default_rng(3).normal(size=(5, 200))
    data = pd.DataFrame({"x": x, "z": z, "noise": noise, "twin": x + twin / 100, "y": x + z / 2 + e})
    verdicts = [
        fitlens.candidate(fitlens.fit(data, "y ~ x"), name).verdict for name in ("z", "noise", "twin")
    ]
    assert verdicts == ["useful", "no use", "a sign of collinearity"]


@pytest.mark.parametrize("how", ["forward aic", "backward bic", "stepwise aic"])
def test_selection_takes_rs_path(classic, r, how):
    scope = "rank * discipline + yrs.service * sex + yrs.since.phd"
    path = fitlens.select(
        fitlens.fit(classic("salaries.csv"), "salary ~ sex + yrs.service"), *how.split(), scope
    )

    def plain(step):
        return step[0].replace("−", "-"), sorted(step[2:].split(":"))

    assert list(map(plain, path.change[1:])) == list(map(plain, r["selection"][how]["steps"]))
    assert path.aic.iloc[-1] == pytest.approx(r["selection"][how]["aic"], rel=1e-10)


def test_selection_by_p_drops_the_weakest_on_fixed_rows(classic):
    air = classic("airquality.csv")
    path, terms = fitlens.select(fitlens.fit(air, "Ozone ~ ."), "backward", "p"), list(air.columns[1:])
    for step in path.iloc[1:].itertuples():
        p = fitlens.fit(air.dropna(), "Ozone ~ " + " + ".join(terms)).coefficients.p[terms]
        assert (step.change, step.p, step.n) == (f"− {p.idxmax()}", pytest.approx(p.max()), 111)
        terms.remove(p.idxmax())
    assert terms == ["Solar.R", "Wind", "Temp"]


def test_predictions_return_to_the_original_scale(classic, r):
    fit = fitlens.fit(classic("cars.csv"), "log(dist) ~ poly(speed, 2)")
    table = fitlens.predict(fit, {"SPEED": ["10", "21"]})
    assert_allclose(
        table[["original_fit", "original_prediction_lower", "original_prediction_upper"]], r["original_scale"]
    )


@pytest.mark.parametrize(
    "response",
    [
        "sqrt(y)",
        "I(1/y)",
        "logit(y)",
        "asin(sqrt(y))",
        "asinh(y)",
        "scale(log(y + 1))",
        "I(y^-0.5)",
        "I(3 - 2 * y)",
    ],
)
def test_every_transform_is_undone(response):
    data = pd.DataFrame({"y": [0.2, 0.2, 0.7, 0.7, 0.4, 0.41], "g": list("aabbcc")})
    table = fitlens.predict(fitlens.fit(data, f"{response} ~ g"), {"g": ["a", "b"]})
    assert_allclose(table.original_fit, [0.2, 0.7])
    assert (table.original_prediction_lower < table.original_lower).all()
    assert (table.original_fit < table.original_upper).all()


def test_extrapolation_is_flagged(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education + type")
    new = {"income": [40, 200, 80, 40], "education": [50, 50, 8, 50], "type": ["wc", "wc", "prof", "other"]}
    warnings = fitlens.predict(fit, new).warning
    assert warnings[0] == ""
    assert ["income is outside" in warnings[1], "combination" in warnings[2], "cannot be" in warnings[3]] == [
        True
    ] * 3
    aliased = fitlens.fit(duncan.assign(twice=2 * duncan.income), "prestige ~ income + twice")
    assert list(fitlens.predict(aliased, {"income": 40, "twice": [80, 81]}).warning != "") == [False, True]


def test_validation_equals_brute_force(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + type", exclude=[6])
    rows = duncan.drop(6)

    def errors(held):
        return rows.prestige[held] - smf.ols("prestige ~ income + type", rows.drop(held)).fit().predict(
            rows.loc[held]
        )

    order = np.random.default_rng(4).permutation(rows.index)
    parts = {"holdout": [order[:11]], "k_fold": np.array_split(order, 5), "leave_one_out": order[:, None]}
    table = fitlens.validate(fit, folds=5, seed=4)
    for name, held in parts.items():
        e = pd.concat(map(errors, held))
        assert_allclose(table.loc[name], [np.sqrt(np.mean(e**2)), e.abs().mean(), len(e)])


@pytest.mark.parametrize("formula", ["prestige ~ type * income + education", "prestige ~ 0 + type + income"])
def test_toggling_each_term_equals_solving_each_submodel(duncan, formula):
    fit = fitlens.fit(duncan, formula)
    terms = fit.formula.terms
    for model in ({t for k, t in enumerate(terms) if bits >> k & 1} for bits in range(2 ** len(terms))):
        expected = [submodel(fit, model ^ {term}) for term in terms]
        np.testing.assert_allclose(list(toggled(fit, model, terms).values()), expected, rtol=1e-10)
