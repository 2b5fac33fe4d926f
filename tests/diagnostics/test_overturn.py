from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import special

import fitlens
from fitlens.diagnostics.overturn import GOALS, overturn, path, search
from fitlens.diagnostics.removal import begin, t_range

pytestmark = pytest.mark.filterwarnings("error")


def table(seed, n=30, slope=0.3):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.standard_t(2, (n, 3)), pd.RangeIndex(1, n + 1), ["y", "a", "b"])
    data["y"] += 0.5 * data.a + slope * data.b
    return data.assign(w=rng.uniform(0.2, 3, n))


def works(goal, before, estimate, p, alpha=0.05):
    flipped = estimate * before.estimate < 0
    crossed = p >= alpha if before.p < alpha else p < alpha
    return {"sign": flipped, "significance": crossed, "opposite": flipped & (p < alpha)}[goal]


def brute_force(data, size):
    """The estimate, t and p of b in y ~ a + b without each set of this size, by NumPy alone."""
    sets = np.array(list(combinations(range(len(data)), size)))
    keep = np.ones((len(sets), len(data), 1))
    keep[np.arange(len(sets))[:, None], sets] = 0
    r = np.linalg.qr(keep * np.column_stack([np.ones(len(data)), data.a, data.b, data.y]), mode="r")
    df = len(data) - size - 3
    t = np.sign(r[:, 2, 2]) * r[:, 2, 3] / np.abs(r[:, 3, 3]) * np.sqrt(df)
    return r[:, 2, 3] / r[:, 2, 2], t, 2 * special.stdtr(df, -np.abs(t))


def check(fit, name, goal, sizes, most, alpha=0.05):
    """The search agrees with a refit, and with the sizes that are known to work. Returns its last report."""
    *_, last = search(fit, name, goal, most=most, alpha=alpha)
    assert last.proved < min(sizes, default=np.inf)
    if found := last.found:
        after = fit.without(found.rows).coefficients
        pd.testing.assert_frame_equal(found.fit.coefficients, after)
        assert list(after.index) == list(fit.coefficients.index)
        assert works(goal, fit.coefficients.loc[name], after.estimate[name], after.p[name], alpha)
        assert found.smallest == (last.proved == len(found.rows) - 1)
    return last


@pytest.mark.parametrize("seed", range(25))
def test_never_misses_a_set_of_up_to_four_in_thirty_rows(seed):
    fit = fitlens.fit(data := table(seed), "y ~ a + b")
    refits = {size: brute_force(data, size) for size in range(1, 5)}
    for goal in GOALS:
        before = fit.coefficients.loc["b"]
        sizes = [size for size, (b, _, p) in refits.items() if works(goal, before, b, p).any()]
        last = check(fit, "b", goal, sizes, None)
        assert last.proved == sizes[0] - 1 if sizes else last.proved >= 4
        assert not sizes or len(last.found.rows) == sizes[0]


def awkward(kind, seed):
    data, formula, options = table(seed, 11), "y ~ a + b", {}
    data["g"] = list("pppqqqqrrrs")
    if kind == "weights":
        data.loc[2, "w"], data.loc[3, "a"], options = 0, np.nan, {"weights": "w", "exclude": [5]}
    elif kind == "wild response":
        data.loc[[4, 9], "y"] = 1e9, -1e15
    elif kind == "wild predictor":
        data.loc[4, "b"] = 1e9
    elif kind == "wild pair":
        data.loc[[4, 9], "b"] = 1e7, 2e7
    elif kind == "rare dummy":
        data["a"] = (data.index <= 2) * 1.0
    else:
        formula = kind
    return fitlens.fit(data, formula, **options)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "kind",
    [
        *("weights", "wild response", "wild predictor", "wild pair", "rare dummy"),
        *("y ~ 0 + b", "y ~ a + I(2 * a) + b", "y ~ g + b", "y ~ poly(a, 2) + b", "y ~ center(a) * b"),
    ],
)
def test_awkward_models_against_refitting_every_set(kind, seed):
    fit = awkward(kind, seed)
    refits = [fit.without(rows) for size in (1, 2, 3) for rows in combinations(fit.rows.index, size)]
    after = [(fit.n - r.n, r.coefficients.loc["b"]) for r in refits if r.columns == fit.columns]
    for goal in GOALS:
        sizes = [size for size, b in after if works(goal, fit.coefficients.loc["b"], b.estimate, b.p, 0.1)]
        last = check(fit, "b", goal, sizes, 3, alpha=0.1)
        if "center" in kind:  # b is the slope at the mean of a, which moves
            assert last.proved == 0
        else:
            assert last.proved == min(sizes, default=4) - 1
            assert len(last.found.rows) == sizes[0] if sizes else last.found is None


def test_the_base_level_is_never_emptied():
    data = pd.DataFrame({"g": list("aabbbbcccc"), "y": [0, 0.1, 9, 9.2, 9.1, 8.9, 5, 5.1, 4.9, 5.2]})
    fit = fitlens.fit(data, "y ~ g")
    assert fit.without([0, 1]).coefficients.estimate["gc"] < 0
    assert overturn(fit, "gc") is None


def test_an_estimate_of_zero_is_not_a_flip():
    data = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1, 1, 1], "y": [0.1, 0.3, 0.1, 0.3, 0.1, 0.3, 0.1, 0.3, 7]})
    fit = fitlens.fit(data, "y ~ x")
    assert len(overturn(fit, "x").rows) == 2
    (last,) = search(fit.without([8]), "x")
    assert last.found is None and "no sign" in last.text


def test_perfect_fits():
    data = pd.DataFrame({"x": np.arange(8.0), "y": -np.arange(8.0)})
    for goal in GOALS:
        *_, last = search(fitlens.fit(data, "y ~ x"), "x", goal)
        assert last.found is None and "exact" in last.text
    data.loc[7, "y"] = 100
    assert overturn(fitlens.fit(data, "y ~ x"), "x").rows == [7]
    assert overturn(fitlens.fit(data.tail(3), "y ~ x"), "x") is None


@pytest.mark.parametrize("seed", range(10))
def test_the_bounds_on_t_hold(seed):
    data = pd.DataFrame(np.random.default_rng(seed).uniform(size=(40, 3)), columns=["y", "a", "b"])
    low, high = t_range(begin(fitlens.fit(data, "y ~ a + b"), 2, 1), 3)
    assert np.isfinite([low, high]).all()
    for size in (1, 2, 3):
        t = brute_force(data, size)[1]
        assert low[size - 1] <= t.min() and t.max() <= high[size - 1]


@pytest.mark.parametrize("wild", [0, 1e4, 1e12])
def test_a_large_table_does_as_well_as_greedy_over_every_row(wild):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(6000, 3)), columns=["y", "a", "b"])
    data["y"] += 0.03 * data.b
    data.loc[:2, "y"] += wild * np.sign(data.b[:3])
    fit = rest = fitlens.fit(data, "y ~ a + b")
    while rest.coefficients.estimate["b"] > 0:
        rest = rest.without([np.nanargmax(rest.measures.catcher(2) * rest.measures.deleted_residual)])
    size = fit.n - rest.n
    assert 10 < len(check(fit, "b", "sign", [size], None).found.rows) <= size


def test_a_stride_equals_a_refit():
    fit, rows = fitlens.fit(table(3, 300).reset_index(drop=True), "y ~ a + b", "w"), np.arange(5, 25)
    first, others = np.zeros(1, int), np.arange(25, 300)
    after = begin(fit, 2, 1).remove(first, first).remove_together(rows)
    refits = [fit.without([0, *rows, *more]).coefficients.t["b"] for more in [[], *others[:, None]]]
    np.testing.assert_allclose([after.t.item(), *after.ahead[1][0, others]], refits, rtol=1e-9)


def test_strides_do_not_pass_over_a_group_whose_rows_do_little_alone():
    rng = np.random.default_rng(1)
    x = rng.normal(size=40_000)
    data = pd.DataFrame({"b": x, "y": rng.normal(size=len(x)) - 0.05 * x})
    data.iloc[:300] += [40, 60]
    fit = fitlens.fit(data, "y ~ b")
    assert fit.without(range(300)).coefficients.estimate["b"] < 0
    assert set(check(fit, "b", "sign", [300], None).found.rows) <= set(range(300))


def test_reports_advance_and_repeat(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    reports = list(search(fit, "income"))
    done = [report.done for report in reports]
    assert done == sorted(done) and done[-2] < done[-1] == 1
    assert reports[-1].rows == overturn(fit, "income").rows
    assert "a smaller set may exist" in reports[-1].text
    *_, last = search(fit, "income", most=3)
    assert (last.found, last.most, last.proved) == (None, 3, 3)
    assert last.text == "No set of up to 3 rows flips the sign of income."


@pytest.mark.parametrize("kind", ["weights", "wild response", "wild predictor", "y ~ g + b", "y ~ 0 + b"])
def test_path_equals_refits(kind):
    fit, rows = awkward(kind, 0), [11, 4, 5, 9]
    refits = [fit.without(rows[:k]).coefficients.loc["b"] for k in range(5)]
    expected = pd.DataFrame(refits)[["estimate", "lower", "upper", "p"]]
    np.testing.assert_allclose(path(fit, "b", rows), expected, rtol=1e-8)


def test_path_ends_where_the_base_level_does():
    steps = path(awkward("y ~ g + b", 0), "gq", [1, 2, 3])
    assert steps.estimate.isna().tolist() == [False, False, False, True]
    assert len(path(awkward("y ~ b", 0), "b", [])) == 1


@pytest.mark.parametrize("bad", [{"goal": "up"}, {"alpha": 1}, {"most": 0}, {"coefficient": "z"}])
def test_bad_options_are_refused_at_once(bad):
    with pytest.raises(fitlens.InputError):
        search(awkward("y ~ b", 0), **{"coefficient": "b", **bad})


def test_microcredit(public):
    data = fitlens.read(public / "influential" / "mexico_microcredit_profit.csv")
    found = overturn(fitlens.fit(data, "profit ~ treatment"), "treatment")
    assert found.rows == [4836] and found.smallest


def test_ruggedness(public):
    data = pd.read_csv(public / "influential" / "rugged.csv", sep=";", index_col="isocode")
    data = data.assign(diamonds=data.gemstones / (data.land_area / 100))
    formula = "log(rgdppc_2000) ~ (rugged + diamonds + soil + tropical + dist_coast) * cont_africa"
    found = overturn(fitlens.fit(data, formula), "rugged:cont_africa")
    assert set(found.rows) == {"SYC", "LSO", "RWA", "SWZ", "COM"}
