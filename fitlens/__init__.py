"""Regression diagnostics: can I trust this fit, and which rows does it rest on?"""

from fitlens.data.reader import read
from fitlens.diagnostics.checks import checks
from fitlens.diagnostics.collinearity import condition_indices, vif
from fitlens.diagnostics.describe import correlations, describe, frequencies
from fitlens.diagnostics.findings import findings
from fitlens.diagnostics.masking import resistant
from fitlens.diagnostics.overturn import overturn
from fitlens.diagnostics.partial import added_variable, component_residual
from fitlens.diagnostics.serial import autocorrelations
from fitlens.errors import InputError
from fitlens.inference.anova import anova, predicted_r2
from fitlens.inference.box_cox import box_cox
from fitlens.inference.coefficients import coefficients, effect_sizes
from fitlens.inference.hypotheses import hypothesis
from fitlens.inference.models import candidate, compare, compare_groups
from fitlens.inference.prediction import dose, predict
from fitlens.inference.remedies import remedies, weighted_logits
from fitlens.inference.robust import robust
from fitlens.inference.selection import select
from fitlens.inference.validation import validate
from fitlens.model.fit import Fit, fit
from fitlens.notebook import explore
from fitlens.plots.notebook import figure

__version__ = "0.1.0"
__all__ = [
    "Fit",
    "InputError",
    "added_variable",
    "anova",
    "autocorrelations",
    "box_cox",
    "candidate",
    "checks",
    "coefficients",
    "compare",
    "compare_groups",
    "component_residual",
    "condition_indices",
    "correlations",
    "describe",
    "dose",
    "effect_sizes",
    "explore",
    "figure",
    "findings",
    "fit",
    "frequencies",
    "hypothesis",
    "overturn",
    "predict",
    "predicted_r2",
    "read",
    "remedies",
    "resistant",
    "robust",
    "select",
    "validate",
    "vif",
    "weighted_logits",
]  # fmt: skip
