import numpy as np
import pandas as pd
import pytest

import fitlens
from fitlens.data.simulation import FAULTS, simulate
from fitlens.teaching.lineup import SIZE, lineup

NAMED = {
    "curve": "curvature",
    "funnel": "spread",
    "tails": "normality",
    "skew": "normality",
    "cluster": "masked",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_the_one_that_is_found(fault):
    found = [
        finding.kind for finding in fitlens.findings(fitlens.fit(simulate(300, fault, 0.8, 1), "y ~ x + z"))
    ]
    assert (found == []) if fault == "none" else (NAMED.get(fault, fault) in found)
    pd.testing.assert_frame_equal(simulate(300, fault, 0, 1), simulate(300, "none", 0.8, 1))


def test_decoys_are_residuals_of_the_same_model(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + type", "education", exclude=[6])
    plots = lineup(fit, 3)
    np.testing.assert_allclose(plots.residuals[plots.real][fit.used], fit.rows.standardized, rtol=1e-6)
    for decoy in plots.residuals:
        raw = decoy[fit.used] * np.sqrt((1 - fit.rows.leverage) / duncan.education.drop(6))
        again = fitlens.fit(duncan.assign(prestige=raw), "prestige ~ income + type", "education")
        np.testing.assert_allclose(again.rows.standardized, decoy[fit.used], atol=1e-5)
    assert {lineup(fit, seed).real for seed in range(150)} == set(range(SIZE))
