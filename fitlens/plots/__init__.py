"""Results as Plotly figures. Importing a module of panels registers them in PANELS."""

from fitlens.plots import diagnose, predictors
from fitlens.plots.plot import PANELS

__all__ = ["PANELS", "diagnose", "predictors"]
