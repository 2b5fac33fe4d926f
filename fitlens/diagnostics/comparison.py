"""A fit beside the same model on all rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fitlens.model.design import INTERCEPT
from fitlens.model.fit import Fit
from fitlens.model.structure import prepare
from fitlens.model.variables import Factor
from fitlens.words import listing


def bases(fit: Fit) -> dict[str, str]:
    """The level that each factor's others are compared with."""
    factors = fit.design.variables.items()
    return {node.name: factor.levels[0] for node, factor in factors if isinstance(factor, Factor)}


def rebased(baseline: Fit, fit: Fit) -> Fit:
    """`baseline` with each factor's base level as in `fit`, so that a coefficient means the same in both.

    They differ when every row of a base level has been excluded.
    """
    levels = {}
    for node, factor in fit.design.variables.items():
        if isinstance(factor, Factor):
            base, known = factor.levels[0], baseline.design.learned[node]
            if base != known[0] and base in known:
                levels[node] = [base, *(level for level in known if level != base)]
    if not levels:
        return baseline
    excluded = baseline.is_excluded
    return Fit(prepare(fit.data, fit.formula, fit.design.structure, excluded, levels), excluded)


def changes(before: pd.DataFrame, after: pd.DataFrame, alpha: float = 0.05) -> dict[str, list[str]]:
    """For each coefficient in both tables whose conclusion differs, what changed."""
    earlier = dict(zip(before.index, before.to_numpy(), strict=True))
    estimate, p = (after.columns.get_loc(name) for name in ("estimate", "p"))
    found = {}
    for name, now in zip(after.index, after.to_numpy(), strict=True):
        then = earlier.get(name, now)
        words = ["sign flipped"] if np.sign(then[estimate]) * np.sign(now[estimate]) < 0 else []
        if then[p] < alpha <= now[p]:
            words.append("no longer significant")
        if now[p] < alpha <= then[p]:
            words.append("now significant")
        if words:
            found[name] = words
    return found


def caution(
    before: pd.DataFrame, after: pd.DataFrame, labels: Mapping[str, str], alpha: float = 0.05
) -> str | None:
    """A plain warning, if it is the exclusions that made a predictor significant or gave it its sign.

    A sign that is a coin's toss in both fits is not worth one.
    """
    found = {
        labels[name]: words
        for name, words in changes(before, after, alpha).items()
        if name != INTERCEPT and min(before.p[name], after.p[name]) < 0.5
    }
    made = [
        f"{effect} {listing(names, 3)}{rest}"
        for word, effect, rest in (
            ("now significant", "made", " significant"),
            ("sign flipped", "reversed the sign of", ""),
        )
        if (names := [label for label, words in found.items() if word in words])
    ]
    if not made:
        return None
    return (
        f"Your exclusions {' and '.join(made)}. Dropping influential rows can do that to pure noise, so report "
        "both fits, and give a reason that does not depend on the result."
    )
