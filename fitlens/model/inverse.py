"""From a transformed scale back towards the original."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from fitlens.model.fit import Fit
from fitlens.model.syntax import Node
from fitlens.model.variables import Evaluator

Undo = Callable[[Any], Any]

# A value that the transform cannot produce goes to the nearest end of the original scale.
INVERSES: dict[str, Undo] = {
    "I": lambda v: v,
    "": lambda v: v,
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda v: 10**v,
    "log1p": np.expm1,
    "sqrt": lambda v: np.maximum(v, 0) ** 2,
    "exp": lambda v: np.log(np.maximum(v, 0)),
    "logit": special.expit,
    "asin": lambda v: np.sin(np.clip(v, -np.pi / 2, np.pi / 2)),
    "asinh": np.sinh,
}


def inverse(fit: Fit, node: Node) -> tuple[Node, Undo]:
    """Undo the node's transforms as far as they go: what is left of the node, and the function that gives that."""
    varying = [part for part in node.parts if part.columns]
    if len(varying) != 1 or not (outer := _outermost(fit, node, varying[0])):
        return node, INVERSES["I"]
    rest, inner = inverse(fit, varying[0])

    def undo(values: Any) -> Any:
        with np.errstate(all="ignore"):
            return inner(outer(values))

    return rest, undo


def _outermost(fit: Fit, node: Node, inner: Node) -> Undo | None:
    """A power or a reciprocal is undone on the side of 0 where the data lie; across 0, only an odd power can be."""
    if node.kind in ("call", "()") and node.value in INVERSES:
        return INVERSES[node.value]
    if node.kind == "call" and node.value in ("center", "scale"):
        mean, spread = fit.design.learned[node]
        return lambda v: mean + v * (spread if node.value == "scale" else 1)
    if node.kind not in ("negate", "+", "*", "/", "^"):
        return None
    evaluator, first = Evaluator(fit.data, fit.used, dict(fit.design.learned)), node.parts[0] == inner
    other = sum(evaluator.numbers(part)[0] for part in node.parts if not part.columns)
    match node.kind:
        case "negate":
            return lambda v: -v
        case "+":
            return lambda v: v - other
        case "*":
            return lambda v: v / other
        case "/" if first:
            return lambda v: v * other
        case "^" if not first:
            return None
    factor, power = (other, -1) if node.kind == "/" else (1, other)
    if power > 0 and power % 2 == 1:
        return lambda v: np.sign(v) * np.abs(v) ** (1 / power)
    seen = evaluator.numbers(inner)[fit.used]
    if seen.min() < 0 < seen.max():
        return None
    side = -1.0 if seen.min() < 0 else 1.0
    return lambda v: side * np.maximum(v / factor / side**power, 0) ** (1 / power)
