"""How often pure noise gives a significant slope, before and after dropping the rows above Cook's 4/n."""

import numpy as np
import pandas as pd

import fitlens

ROWS, ROUNDS = 50, 4000

rng, hits = np.random.default_rng(0), []
for _ in range(ROUNDS):
    fit = fitlens.fit(pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["x", "y"]), "y ~ x")
    trimmed = fit.without(fit.rows.index[fit.rows.cooks_d > 4 / ROWS])
    hits.append([each.coefficients.p["x"] < 0.05 for each in (fit, trimmed)])
print("False positives: {:.1%} with all rows, {:.1%} after the rule".format(*np.mean(hits, axis=0)))
