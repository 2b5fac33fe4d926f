"""Where the reference lines go. Every panel takes them from here, so no two disagree."""

import math
import re
from dataclasses import dataclass

from fitlens.model.fit import Fit


@dataclass(frozen=True)
class Guide:
    name: str
    default: str
    unit: str = ""  # what each number is multiplied by


GUIDES = {
    "residual": Guide("Residuals", "2, 3"),
    "leverage": Guide("Leverage", "2, 3", "p/n"),
    "cooks_d": Guide("Cook's distance", "4/n, 0.5, 1"),
    "dffits": Guide("DFFITS", "2", "√(p/n)"),
    "dfbetas": Guide("DFBETAS", "2", "/√n"),
    "covratio": Guide("COVRATIO, from 1", "3", "p/n"),
}


def guide_values(measure: str, fit: Fit, settings: dict[str, str]) -> dict[str, float]:
    """Each line's label and value. `settings` may replace a guide's list of numbers."""
    guide, n, p = GUIDES[measure], fit.n, len(fit.columns)
    unit = {"": 1, "p/n": p / n, "√(p/n)": math.sqrt(p / n), "/√n": 1 / math.sqrt(n)}[guide.unit]
    numbers = re.findall(r"([0-9]*\.?[0-9]+)\s*(/n)?", settings.get(measure, guide.default)[:60])
    return {size + per + guide.unit: float(size) * unit / (n if per else 1) for size, per in numbers[:4]}
