import numpy as np
import pandas as pd
import pytest

import fitlens
from fitlens.diagnostics.overturn import path
from fitlens.words import number

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=["prais-winsten", "cochrane-orcutt", "covariance", "weights"])
def simulate(request):
    def make(seed, n, slope, outlier=0):
        rng, kind = np.random.default_rng(seed), request.param
        covariance = (0.0 if kind == "weights" else 0.8) ** abs(np.subtract.outer(range(n), range(n)))
        x, e = rng.normal(size=n), np.linalg.cholesky(covariance) @ rng.normal(size=n)
        e *= 1 + slope * x / 20 if kind == "weights" else 1  # so that the weights are the right ones
        e[n // 2] += outlier
        options = {"covariance": {"covariance": covariance}, "weights": {"weights": "1/fitted^2"}}
        data = pd.DataFrame({"x": x, "y": 20 + slope * x + e})
        return fitlens.fit(data, "y ~ x", **options.get(kind, {"ar1": kind}))

    return make


def test_the_path_is_that_of_real_refits(simulate):
    fit, columns = simulate(0, 90, 0.1), ["estimate", "lower", "upper", "p"]
    rows = fitlens.overturn(fit, "x").rows
    expected = [fit.without(rows[:k]).coefficients.loc["x", columns] for k in range(len(rows) + 1)]
    np.testing.assert_allclose(path(fit, "x", rows), expected, rtol=1e-9)
    long = path(fit, "x", range(5, 55))
    assert long.notna().all(axis=None)
    np.testing.assert_allclose(long.iloc[-1], fit.without(range(5, 55)).coefficients.loc["x", columns])


def test_a_single_row_that_overturns_is_found(simulate):
    for seed in range(4):
        fit = simulate(seed, 16, 0.3)
        crosses = [
            (fit.without([row]).coefficients.p["x"] < 0.05) != (fit.coefficients.p["x"] < 0.05)
            for row in fit.rows.index
        ]
        found = fitlens.overturn(fit, "x", "significance", most=1)
        assert bool(found) == any(crosses)


def test_an_outlier_is_named_alone_with_the_figures_of_a_real_refit(simulate):
    fit = simulate(1, 100, 1, outlier=9)
    (finding,) = fitlens.findings(fit)
    assert (finding.kind, finding.rows) == ("outlier", [50])
    assert finding.meaning.endswith(f"to {number(fit.without([50]).sigma)}.")
