"""From a transformed scale back towards the original."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from fitlens.model.syntax import Node
from fitlens.model.variables import Evaluator

# A value that the transform cannot produce goes to the nearest end of the original scale.
INVERSES: dict[str, Callable[[Any], Any]] = {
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


def invert(node: Node, values: np.ndarray, learned: dict[Node, Any]) -> tuple[Node, np.ndarray]:
    """Undo the node's transforms as far as they go: what is left of the node, and the values of that.

    Powers and reciprocals are taken to be of positive numbers.
    """
    varying = [k for k, part in enumerate(node.parts) if part.columns]
    if len(varying) != 1:
        return node, values
    first, inner = varying[0] == 0, node.parts[varying[0]]
    constants = Evaluator(pd.DataFrame(index=[0]), np.ones(1, bool))
    other = sum(constants.numbers(part)[0] for part in node.parts if not part.columns)
    with np.errstate(all="ignore"):
        match node.kind:
            case "call" | "()" if node.value in INVERSES:
                values = INVERSES[node.value](values)
            case "call" if node.value in ("center", "scale"):
                mean, spread = learned[node]
                values = mean + values * (spread if node.value == "scale" else 1)
            case "negate":
                values = -values
            case "+":
                values = values - other
            case "*":
                values = values / other
            case "/":
                values = values * other if first else 1 / np.maximum(values / other, 0)
            case "^" if first:
                values = np.maximum(values, 0) ** (1 / other)
            case _:
                return node, values
    return invert(inner, values, learned)
