import dataclasses

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import fitlens
from fitlens.diagnostics.notes import notes


def simulate(rows, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["x", "z", "y"], index=pd.RangeIndex(1, rows + 1))
    return data.assign(y=data.sum(axis=1), w=rng.random(rows) + 0.1, g=rng.choice(list("abcd"), rows))


def assert_same(fit, other):
    for table in ("coefficients", "rows", "dfbetas"):
        pd.testing.assert_frame_equal(getattr(fit, table), getattr(other, table), rtol=1e-9, atol=1e-11)
    np.testing.assert_allclose(
        dataclasses.astuple(fit.summary), dataclasses.astuple(other.summary), rtol=1e-9
    )


@pytest.mark.parametrize("rows", [20, 10_000])
@pytest.mark.parametrize("column", ["x", "y", "w"])
@pytest.mark.parametrize("wild", [1, 7, 11])
def test_excluding_a_wild_row_equals_a_fresh_fit(rows, column, wild):
    data = simulate(rows)
    data.loc[wild, column] = 1e12
    fit = fitlens.fit(data, "y ~ x + z", "w").without([wild])
    assert_same(fit, fitlens.fit(data.drop(wild), "y ~ x + z", "w"))
    np.testing.assert_allclose(
        fit.coefficients.estimate, smf.wls("y ~ x + z", d := data.drop(wild), weights=d.w).fit().params
    )


def test_excluding_a_wild_majority_equals_a_fresh_fit():
    data = simulate(40)
    data.loc[:25, "x"] += 1e12
    assert_same(fitlens.fit(data, "y ~ x").without(range(1, 26)), fitlens.fit(data.loc[26:], "y ~ x"))


@pytest.mark.parametrize("seed", range(12))
def test_any_chain_of_exclusions_equals_a_fresh_fit(seed):
    rng, data = np.random.default_rng(seed), simulate([60, 9000][seed % 2], seed)
    data.loc[rng.choice(data.index, 3), "z"] = np.nan
    formula = ["y ~ x * g + z", "y ~ scale(x) * z", "y ~ 0 + g + poly(z, 2)"][seed % 3]
    fit, gone = fitlens.fit(data, formula, "w"), []
    for rows in (
        rng.choice(data.index, 4),
        data.index[data.g == "abcd"[seed % 4]],
        rng.choice(data.index, 2),
    ):
        fit, gone = fit.without(rows), [*gone, *rows]
        assert_same(fit, fitlens.fit(data.drop(gone), formula, "w"))


@pytest.mark.parametrize(("column", "wild"), [("y", 0), ("y", 1e12), ("x", 1e7)])
def test_deletion_measures_equal_brute_force_refits(column, wild):
    data = simulate(25)
    data.loc[5, column] += wild
    fit = fitlens.fit(data, "y ~ x + z", "w")
    for row in data.index:
        rest = smf.wls("y ~ x + z", d := data.drop(row), weights=d.w).fit()
        x = np.array([1, *data.loc[row, ["x", "z"]]], float)
        error = np.sqrt(rest.scale / data.w[row] + x @ rest.cov_params() @ x)
        assert fit.rows.studentized[row] == pytest.approx((data.y[row] - x @ rest.params) / error, rel=1e-8)
        assert fit.without([row]).measures.studentized[row - 1] == pytest.approx(fit.rows.studentized[row])
        change = fit.coefficients.estimate.to_numpy() - rest.params.to_numpy()
        unit = fit.coefficients.std_error / fit.sigma * np.sqrt(rest.scale)
        np.testing.assert_allclose(fit.dfbetas.loc[row], change / unit, rtol=1e-7)


def test_timestamps_a_second_apart_keep_their_digits():
    data = simulate(50).assign(t=lambda d: d.index * 1000.0)
    near, far = fitlens.fit(data, "y ~ t + x"), fitlens.fit(data.assign(t=data.t + 1.7e12), "y ~ t + x")
    pd.testing.assert_frame_equal(near.rows, far.rows, rtol=1e-10)


@pytest.mark.parametrize("rows", [30, 50_000])
def test_true_aliases_are_found(rows):
    data = simulate(rows).assign(start=lambda d: 1.7e12 + d.x * 1e9, one=3.3)
    data = data.assign(end=data.start + data.w * 1000, length=data.w * 1000, mix=0.1 * data.x - data.z / 3)
    assert fitlens.fit(data, "y ~ one + x + z + mix").aliased == ["one", "mix"]
    assert fitlens.fit(data, "y ~ start + end + length + z").aliased == ["length"]


def test_rows_left_out_are_counted_by_reason():
    data = simulate(20)
    data.loc[2, "x"], data.loc[3, "y"], data.loc[4, "w"], data.loc[5, "g"] = np.nan, np.inf, 0, None
    fit = fitlens.fit(data.astype({"g": "string", "x": "Float64"}), "y ~ x + g", "w")
    assert fit.left_out == {"infinite y": [3], "missing x": [2], "missing g": [5], "zero weight": [4]}
    assert_same(fit, fitlens.fit(data.drop([2, 3, 4, 5]), "y ~ x + g", "w"))


def test_rows_keep_the_labels_of_the_frame(duncan):
    fit = fitlens.fit(duncan.set_index("occupation"), "prestige ~ income + education").without(["minister"])
    assert fit.excluded == ["minister"]
    assert fit.rows.cooks_d.idxmax() == "conductor"


def test_changing_the_frame_afterwards_does_not_change_the_fit(duncan):
    fit, original = fitlens.fit(duncan, "prestige ~ scale(income)"), duncan.copy()
    duncan.loc[1, "income"] = 999
    assert_same(fit.without([6]), fitlens.fit(original, "prestige ~ scale(income)", exclude=[6]))


def test_dates_count_days():
    data = simulate(20).assign(day=pd.date_range("2020-01-01", periods=20), k=18262 + np.arange(20))
    np.testing.assert_allclose(
        fitlens.fit(data, "y ~ day").coefficients, fitlens.fit(data, "y ~ k").coefficients
    )


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x + z", {"exclude": range(4, 21)}, "3 cannot support 3 coefficients"),
        ("y ~ x", {"exclude": range(1, 21)}, r"0 of 20 \(20 excluded\)"),
        ("I(0 * y) ~ x", {}, "same value in every row"),
        ("y ~ factor(x)", {}, r"factor\(x\) alone takes 19"),
        ("y ~ x", {"weights": "z"}, "cannot be negative"),
        ("y ~ x", {"weights": "g"}, "must be numbers"),
        ("y ~ x", {"exclude": [21]}, "no row 21"),
        ("y ~ I(x * 1e200)", {}, "too large"),
    ],
)
def test_a_model_that_cannot_be_fitted_names_the_cause(formula, options, message):
    with pytest.raises(fitlens.InputError, match=message):
        fitlens.fit(simulate(20), formula, **options)


def test_an_identifier_is_refused():
    with pytest.raises(fitlens.InputError, match="id has 20,000 levels"):
        fitlens.fit(simulate(20_000).assign(id=lambda d: d.index.astype(str)), "y ~ x + id")


def test_excluding_the_rows_at_fault_cures_a_logarithm():
    data = simulate(30)
    with pytest.raises(fitlens.InputError) as caught:
        fitlens.fit(data, "y ~ log(x)")
    fit = fitlens.fit(data, "y ~ log(x)", exclude=caught.value.rows)
    assert_same(fit, fitlens.fit(data[data.x > 0], "y ~ log(x)"))


@pytest.mark.parametrize(
    ("formula", "note"),
    [
        ("exact ~ x", "fit is perfect"),
        ("flag ~ x", "linear probability"),
        ("y ~ x + same", "only one level is left: same"),
        ("y ~ x + lone", r"Leverage is 1 in 1 row (1)"),
        ("y ~ 0 + x", "uncentred"),
    ],
)
def test_awkward_models_are_fitted_with_a_note(formula, note):
    data = simulate(20).assign(
        exact=lambda d: 0.3 * d.x + 7, flag=lambda d: d.y > 0, same="a", lone=[1] + [0] * 19
    )
    fit = fitlens.fit(data, formula)
    assert [text for text in notes(fit) if note in text]
    assert len(fit.rows) == len(fit.dfbetas) == fit.summary.n == 20
    assert notes(fitlens.fit(data, "y ~ x")) == []
