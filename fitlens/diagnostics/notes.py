"""What a reader of a fit must be told: what was dropped, and what its numbers cannot mean."""

import numpy as np

from fitlens.model.fit import Fit
from fitlens.model.formula import term_name
from fitlens.model.structure import method
from fitlens.words import count, listing


def notes(fit: Fit) -> list[str]:
    found = []
    if fit.design.whitening:
        found.append(
            f"{method(fit.design)}. Scaled residuals, leverage, influence and R² are those of the transformed rows."
        )
    if fit.aliased:
        found.append(f"Dropped as constant, or determined by earlier columns: {listing(fit.aliased)}.")
    coded = {column.term for column in fit.design.columns}
    if empty := [term_name(term) for term in fit.formula.terms if term not in coded]:
        found.append(f"Dropped, as only one level is left: {listing(empty)}.")
    if fit.sigma == 0:
        found.append("The fit is perfect: every residual is zero, so tests and influence are undefined.")
    if len(rows := fit.data.index[fit.measures.pinned]):
        found.append(
            f"Leverage is 1 in {count(len(rows), 'row')} ({listing(rows)}). The fit must pass through such a "
            "row, so its influence measures are undefined."
        )
    response = (fit.design.plain or fit.design).matrix[-1]
    ends = np.array([0, 1]) - fit.design.shift[-1]
    if np.isin(response[fit.design.anchors], ends).all() and np.isin(response[fit.used], ends).all():
        found.append(
            "The response is 0 or 1, so this is a linear probability model: coefficients are changes in "
            "probability, and the residuals cannot be normal or evenly spread. Logistic regression may suit better."
        )
    if not fit.formula.intercept:
        found.append(
            "There is no intercept, so R² is uncentred and not comparable with a model that has one."
        )
    return found
