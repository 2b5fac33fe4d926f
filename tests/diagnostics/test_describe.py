import numpy as np

import fitlens


def test_summaries_and_correlations_are_of_the_rows_in_the_fit(classic):
    air = classic("airquality.csv")
    fit, rows = fitlens.fit(air, "Ozone ~ Wind", exclude=[1]), air.drop(1).dropna(subset="Ozone")
    np.testing.assert_allclose(fitlens.describe(fit), rows.describe().T)
    complete = rows.dropna()
    r = fitlens.correlations(fit, ["Ozone", "Solar.R"]).iloc[0, 1]
    np.testing.assert_allclose(r, np.corrcoef(complete.Ozone, complete["Solar.R"])[0, 1])
