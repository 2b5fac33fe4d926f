"""Results as Plotly figures. Importing a module of panels registers them in PANELS."""

from fitlens.plots import diagnose, predictors, sensitivity
from fitlens.plots.plot import PANELS

SIX = ["fitted", "qq", "influence", "index", "av", "ccpr"]

__all__ = ["PANELS", "SIX", "diagnose", "predictors", "sensitivity"]
