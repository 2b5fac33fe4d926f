"""The table with each row's standing and diagnostics beside it."""

import numpy as np
import pandas as pd

from fitlens.model.fit import Fit
from fitlens.model.measures import NAMES


def status(fit: Fit) -> "pd.Categorical[str]":
    """For each row: "used", "excluded", or why it is left out."""
    states = {"used": fit.used, **fit.design.left_out, "excluded": fit.is_excluded}
    codes = np.zeros(len(fit.data), np.int16)
    for code, rows in enumerate(states.values()):
        codes[rows] = code
    return pd.Categorical.from_codes(codes, pd.Index(list(states)))


def diagnostics(fit: Fit) -> pd.DataFrame:
    """Every row of the table, used or not, with its status and measures."""
    columns = {"status": status(fit), **{name: getattr(fit.measures, name) for name in NAMES}}
    return pd.DataFrame(columns, fit.data.index, copy=False)
