"""Regression diagnostics: can I trust this fit, and which rows does it rest on?"""

from fitlens.data.reader import read
from fitlens.diagnostics.checks import checks
from fitlens.diagnostics.findings import findings
from fitlens.diagnostics.masking import resistant
from fitlens.diagnostics.overturn import overturn
from fitlens.diagnostics.partial import added_variable, component_residual
from fitlens.errors import InputError
from fitlens.model.fit import Fit, fit

__all__ = [
    "Fit",
    "InputError",
    "added_variable",
    "checks",
    "component_residual",
    "findings",
    "fit",
    "overturn",
    "read",
    "resistant",
]
