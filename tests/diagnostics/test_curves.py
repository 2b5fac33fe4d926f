import numpy as np
import pytest
from scipy import stats
from statsmodels.nonparametric.smoothers_lowess import lowess as reference

from fitlens.diagnostics.quantiles import band_margin, normal_scores, quartile_line
from fitlens.diagnostics.smoother import lowess


@pytest.mark.parametrize("skewed", [False, True])
@pytest.mark.parametrize(
    ("rows", "bound"), [(12, 1e-9), (45, 1e-9), (128, 1e-9), (500, 0.02), (5000, 0.02), (60_000, 0.06)]
)
def test_lowess_is_within_its_bound_of_statsmodels(rows, bound, skewed):
    """The bound is in standard deviations of the noise, over the central 98% of x."""
    rng = np.random.default_rng(rows)
    x = rng.lognormal(size=rows) if skewed else rng.normal(size=rows)
    y = 2 * np.sin(x) + rng.standard_t(4, rows) / np.sqrt(2)
    at, smooth = lowess(x, y, np.ones(rows, bool))
    theirs = reference(y, x, delta=0 if rows <= 500 else 0.05)
    central = (at >= np.quantile(x, 0.01)) & (at <= np.quantile(x, 0.99))
    np.testing.assert_allclose(smooth[central], np.interp(at, *theirs.T)[central], atol=bound)


def test_lowess_follows_the_means_of_tied_x():
    x, y = np.repeat([0.0, 1.0], [90, 10]), np.tile([-1.0, 1.0], 50) + np.repeat([0, 5], [90, 10])
    np.testing.assert_allclose(lowess(x, y, np.ones(100, bool))[1], [0, 5], atol=1e-9)


def test_normal_scores_are_at_rs_ppoints():
    np.testing.assert_allclose(stats.norm.cdf(normal_scores(5)), (np.arange(1, 6) - 0.375) / 5.25)
    np.testing.assert_allclose(stats.norm.cdf(normal_scores(12)), (np.arange(1, 13) - 0.5) / 12)


def test_the_line_passes_through_the_quartiles():
    values = np.sort(np.random.default_rng(0).gamma(2, size=38))
    intercept, slope = quartile_line(values)
    np.testing.assert_allclose(
        intercept + slope * stats.norm.ppf([0.25, 0.75]), np.quantile(values, [0.25, 0.75])
    )


def test_the_band_holds_95_percent_of_order_statistics():
    samples, z = np.sort(np.random.default_rng(0).normal(size=(2000, 200))), normal_scores(200)
    assert np.mean(np.abs(samples - z) < band_margin(z, 200, 1)) == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_sampling_puts_no_false_bend_in_a_long_tail(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    x, y, used = rng.lognormal(0, 1.1, 500_000), rng.normal(size=500_000), np.ones(500_000, bool)
    at, smooth = lowess(x, y, used)
    monkeypatch.setattr("fitlens.diagnostics.smoother.MOST", len(x))
    assert at[-1] == x.max()
    np.testing.assert_allclose(smooth, np.interp(at, *lowess(x, y, used)), atol=0.06)


@pytest.mark.parametrize("seed", range(1, 9))
def test_the_error_of_sampling_a_strong_wave_along_a_skewed_x(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    x, used = rng.lognormal(size=200_000), np.ones(200_000, bool)
    y = 2 * np.sin(x) + rng.standard_t(4, len(x)) / np.sqrt(2)
    central = np.quantile(x, np.linspace(0.01, 0.99, 99))
    sampled = np.interp(central, *lowess(x, y, used))
    monkeypatch.setattr("fitlens.diagnostics.smoother.MOST", len(x))
    np.testing.assert_allclose(sampled, np.interp(central, *lowess(x, y, used)), atol=0.3)
