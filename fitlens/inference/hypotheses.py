"""Typed linear hypotheses about the coefficients, such as "income = education"."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from fitlens.errors import InputError
from fitlens.inference.coefficients import covariance_root
from fitlens.model.fit import Fit
from fitlens.model.syntax import LETTER, Node, column, parse, quote
from fitlens.words import find


@dataclass(frozen=True)
class Hypothesis:
    f: float
    df: int
    df_residual: int
    p: float
    parts: pd.DataFrame  # for each equation, left less right: estimate, std_error, t, p


def hypothesis(fit: Fit, text: str, errors: str = "classical") -> Hypothesis:
    """Wald's F test of equations joined by commas or semicolons. R: linearHypothesis.

    A bare name means "= 0". The name of a factor, or of any term of several coefficients, stands for each of them.
    """
    equations = [
        pair
        for part in re.split(r"[;,\n](?=(?:[^`]*`[^`]*`)*[^`]*$)", _quoted(text, fit))
        if part.strip()
        for pair in _equations(part, fit)
    ]
    if not equations:
        raise InputError("Write a hypothesis, such as x = 0, x = z, or several with commas between.")
    with np.errstate(all="ignore"):
        forms = np.array([_linear(left, fit) - _linear(right, fit) for left, right in equations])
    if not np.isfinite(forms).all() or not forms[:, :-1].any(axis=1).all():
        raise InputError("Each equation must involve a coefficient, and only finite numbers.")
    gaps, roots = forms @ np.append(fit.solution.estimates, 1), forms[:, :-1] @ covariance_root(fit, errors)
    sizes = np.linalg.norm(roots, axis=1)
    if not (sizes > 0).all():
        raise InputError("The standard errors are zero or undefined, so nothing can be tested.")
    scaled, _, rank, _ = np.linalg.lstsq(roots / sizes[:, None], t := gaps / sizes, rcond=1e-10)
    if not np.allclose(roots @ scaled / sizes, t):
        raise InputError("The equations contradict each other.")
    f, df = float(scaled @ scaled / rank), fit.df_residual
    parts = {"estimate": gaps, "std_error": sizes, "t": t, "p": 2 * special.stdtr(df, -np.abs(t))}
    names = [f"{left.name} = {right.name}" for left, right in equations]
    return Hypothesis(f, int(rank), df, float(special.fdtrc(rank, df, f)), pd.DataFrame(parts, names))


def _quoted(text: str, fit: Fit) -> str:
    """Put backticks around each coefficient's name or label, as these may hold brackets and operators."""
    names = {label: name for name, label in fit.labels.items()} | {
        name: name for name in (*fit.terms, *fit.labels)
    }
    spelled = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if not name.isdigit())
    pattern = rf"`[^`]*`|(?<!{LETTER})(?:{spelled})(?!{LETTER})"
    return re.sub(pattern, lambda found: quote(names[found[0]]) if found[0] in names else found[0], text)


def _equations(text: str, fit: Fit) -> list[tuple[Node, Node]]:
    if re.search("[<>≤≥≠]|!=", re.sub("`[^`]*`", "", text)):
        raise InputError("A hypothesis must be an equation, with =. The test is two-sided.")
    names = list(dict.fromkeys([*fit.labels, *fit.aliased, *fit.terms]))
    text = re.sub("(`[^`]*`)|==", lambda found: found[1] or "=", text)
    tree, sides = parse(text, lambda name: find(name, names, "coefficient")), list[Node]()
    while tree.kind == "=":
        tree, last = tree.parts
        sides.insert(0, last)
    sides = [tree, *(sides or [Node("number", value="0")])]
    return [(each, sides[-1]) for side in sides[:-1] for each in _members(side, fit)]


def _members(node: Node, fit: Fit) -> list[Node]:
    """A term's coefficients, or else the node itself."""
    if node.kind != "name" or node.value in fit.labels or node.value not in fit.terms:
        return [node]
    return [column(fit.columns[j].name) for j in fit.terms[node.value]]


def _linear(node: Node, fit: Fit) -> np.ndarray:
    """The multiplier of each coefficient, then the constant."""
    form = np.zeros(len(fit.columns) + 1)
    if node.kind == "number":
        form[-1] = float(node.value)
        return form
    if node.kind in ("name", "call", ":"):
        form[fit.position(node.name)] = 1
        return form
    parts = [_linear(part, fit) for part in node.parts]
    constant = [not part[:-1].any() for part in parts]
    if node.kind in ("+", "()", "negate"):
        return np.sum(parts, axis=0) * (-1 if node.kind == "negate" else 1)
    if node.kind == "*" and any(constant):
        return parts[0] * parts[1][-1] if constant[1] else parts[1] * parts[0][-1]
    if node.kind == "/" and constant[1]:
        return parts[0] / parts[1][-1]
    raise InputError(f"{node.name} is not linear in the coefficients. Use sums, and multiples by numbers.")
