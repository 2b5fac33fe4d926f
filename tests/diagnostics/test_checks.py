import numpy as np
import pandas as pd
import pytest
from scipy import integrate, linalg
from statsmodels.sandbox.stats.runs import runstest_1samp
from statsmodels.tsa.stattools import acf

import fitlens
from fitlens.diagnostics.checks import CHECKS, autocorrelations, checks
from fitlens.diagnostics.collinearity import condition_indices, vif
from fitlens.diagnostics.serial import durbin_watson

MODEL = "prestige ~ income + education"


def test_checks_match_r(case, case_fit):
    table = checks(case_fit)
    assert set(table.index) <= set(CHECKS)
    for name in ["shapiro_wilk", "breusch_pagan", "reset", "durbin_watson", "breusch_godfrey", "lack_of_fit"]:
        expected = case.get(name)
        if name not in case or (case["aliased"] and name in ("reset", "durbin_watson")):
            continue  # lmtest ignores weights, and counts aliased columns
        if expected is None or expected["statistic"] == 0:  # R's 0 is a RESET with nothing to add
            assert name not in table.index
        else:
            assert table.statistic[name] == pytest.approx(expected["statistic"], rel=1e-6), name
            if name == "durbin_watson" and case["name"] == "salaries":
                continue  # R's exact method fails here, and it falls back on a normal approximation
            assert table.p[name] == pytest.approx(expected["p"], rel=1e-4, abs=1e-14), name
    assert table.p["outlier"] == pytest.approx(min(case["bonferroni_p"], 1), rel=1e-6)


def test_an_aliased_column_changes_nothing(duncan):
    aliased = fitlens.fit(duncan.assign(total=duncan.income + duncan.education), MODEL + " + total")
    plain = fitlens.fit(duncan, MODEL)
    pd.testing.assert_frame_equal(checks(aliased), checks(plain))
    pd.testing.assert_frame_equal(vif(aliased), vif(plain))


def test_weights_are_a_rescaling_of_the_rows(duncan):
    root = np.sqrt(duncan.education)
    scaled = pd.DataFrame({"y": duncan.prestige * root, "one": root, "x": duncan.income * root})
    names = ["shapiro_wilk", "durbin_watson", "breusch_godfrey", "runs", "outlier"]
    pd.testing.assert_frame_equal(
        checks(fitlens.fit(duncan, "prestige ~ income", "education")).loc[names],
        checks(fitlens.fit(scaled, "y ~ 0 + one + x")).loc[names],
    )


def test_order_is_the_same_as_sorting(duncan):
    fit = fitlens.fit(duncan, MODEL, exclude=[6])
    other = fitlens.fit(duncan.sort_values("income", kind="stable"), MODEL, exclude=[6])
    pd.testing.assert_frame_equal(checks(fit, "income"), checks(other))
    pd.testing.assert_series_equal(autocorrelations(fit, "income"), autocorrelations(other))


def test_a_bad_order_column_is_explained(duncan):
    fit = fitlens.fit(duncan.assign(day=[np.nan, *range(44)]), MODEL)
    with pytest.raises(fitlens.InputError, match="missing in 1 row"):
        checks(fit, "day")
    with pytest.raises(fitlens.InputError, match="no column"):
        checks(fit, "week")


def test_runs_and_autocorrelations_match_statsmodels(duncan):
    fit = fitlens.fit(duncan, MODEL)
    e = fit.rows.residual.to_numpy()
    assert checks(fit).loc["runs"].tolist()[:2] == pytest.approx(runstest_1samp(e, 0, correction=False))
    assert autocorrelations(fit).to_numpy() == pytest.approx(acf(e, nlags=16)[1:])


@pytest.mark.parametrize(("n", "p"), [(6, 3), (8, 1), (30, 25), (60, 4), (400, 8)])
def test_durbin_watson_matches_imhofs_integral(n, p):
    rng = np.random.default_rng(n)
    q = np.linalg.qr(rng.normal(size=(n, p)))[0].T
    rest = linalg.null_space(q)
    e = rest @ rng.normal(size=n - p)
    d, exact = durbin_watson(q, e)
    roots = linalg.svdvals(np.diff(rest, axis=0)) ** 2 - d

    def integrand(u):
        return np.sin(np.arctan(roots * u).sum() / 2) / u * np.exp(-np.log1p((roots * u) ** 2).sum() / 4)

    lower = 0.5 - integrate.quad(integrand, 0, np.inf)[0] / np.pi
    assert exact == pytest.approx(2 * min(lower, 1 - lower), abs=1e-6)
    if n >= 300:
        assert durbin_watson(q, e, exact=False)[1] == pytest.approx(exact, abs=1e-3)


def test_textbook_values(public):
    money = pd.read_csv(public / "textbook" / "expenditure_money_stock.txt", sep=r"\s+")
    assert round(checks(fitlens.fit(money, "Expenditure ~ Stock")).statistic["durbin_watson"], 3) == 0.328
    bank = pd.read_csv(public / "textbook" / "bank_deposits.csv")
    test = checks(fitlens.fit(bank, "NewAccounts ~ Deposit")).loc["lack_of_fit"]
    assert (round(test.statistic, 2), test.df) == (14.80, "4 and 5")


def test_a_perfect_fit_has_no_checks():
    fit = fitlens.fit(pd.DataFrame({"x": range(9), "y": range(0, 18, 2)}), "y ~ x")
    assert checks(fit).empty
    assert autocorrelations(fit).isna().all()


def test_collinearity_matches_r(case, case_fit):
    if gvif := case["gvif"]:
        table = vif(case_fit)
        assert list(table.index) == gvif["name"]
        assert table.gvif.to_numpy() == pytest.approx(gvif.get("GVIF") or gvif["V1"], rel=1e-7)
    if expected := case.get("condition_indices"):
        assert condition_indices(case_fit).condition_index.to_numpy() == pytest.approx(expected, rel=1e-6)


def test_variance_proportions_match_a_direct_decomposition(duncan):
    x = np.c_[np.ones(45), duncan.income, duncan.education]
    values, vectors = np.linalg.eigh((x / np.linalg.norm(x, axis=0)).T @ (x / np.linalg.norm(x, axis=0)))
    parts = (vectors**2 / values).T[::-1]
    table = condition_indices(fitlens.fit(duncan, MODEL))
    assert table.iloc[:, 1:].to_numpy() == pytest.approx(parts / parts.sum(axis=0))
