"""Results as Plotly figures. Importing a module of panels registers them in PANELS."""

from fitlens.plots import classroom, diagnose, explore, model, predictors, sensitivity, surfaces
from fitlens.plots.plot import PANELS

SIX = ["fitted", "qq", "influence", "index", "av", "ccpr"]

__all__ = [
    "PANELS",
    "SIX",
    "classroom",
    "diagnose",
    "explore",
    "model",
    "predictors",
    "sensitivity",
    "surfaces",
]
