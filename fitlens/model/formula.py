"""R's algebra of terms: from an expression tree to a response, terms and an intercept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from fitlens.errors import InputError
from fitlens.limits import enforce
from fitlens.model.syntax import Node, column, parse
from fitlens.words import find

Term = tuple[Node, ...]  # one variable, or several that interact
Terms = dict[frozenset[Node], None]  # an ordered set


def term_name(term: Term) -> str:
    return ":".join(variable.name for variable in term)


def term_text(term: Term) -> str:
    return ":".join(variable.text for variable in term)


def write_formula(response: str, terms: Iterable[str], intercept: bool = True) -> str:
    return f"{response} ~ {' + '.join([*([] if intercept else ['0']), *terms]) or '1'}"


@dataclass(frozen=True)
class Formula:
    response: Node
    terms: tuple[Term, ...]  # main effects first, as in R
    intercept: bool = True

    def __str__(self) -> str:
        return write_formula(self.response.text, map(term_text, self.terms), self.intercept)

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        """What the terms are made of, each once."""
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The table's columns that the model reads, the response's first."""
        return tuple(
            dict.fromkeys(name for node in (self.response, *self.variables) for name in node.columns)
        )


def parse_formula(text: str, columns: Sequence[str]) -> Formula:
    """Read `text` as a model of a table with these columns."""
    if not isinstance(text, str) or "~" not in text or text.strip().startswith("~"):
        raise InputError("A formula needs a response, a ~ and predictors, as in y ~ x + z.")
    known = set(columns)
    tree = parse(text, lambda name: name if name in known else find(name, columns, "column"))
    if tree.kind != "~" or tree.parts[0].kind in ("~", "="):
        raise InputError("A formula has one ~, between the response and the predictors, as in y ~ x + z.")
    response, right = tree.parts
    if not response.columns:
        raise InputError("The response, left of the ~, must name a column.")
    expansion = _Expansion([column(name) for name in columns if name not in response.columns])
    terms = sorted(expansion.expand(right), key=len)
    if any(response in term for term in terms):
        raise InputError(
            f"{response.name} is both the response and a predictor. Remove it from the predictors."
        )
    if not terms and not expansion.intercept:
        raise InputError("The model is empty. Add a predictor, or keep the intercept.")
    ordered = (tuple(sorted(term, key=expansion.order.__getitem__)) for term in terms)
    return Formula(response, tuple(ordered), expansion.intercept)


class _Expansion:
    def __init__(self, others: list[Node]) -> None:
        self.others = others
        self.intercept = True
        self.order: dict[Node, int] = {}

    def expand(self, node: Node, adding: bool = True) -> Terms:
        match node.kind:
            case "name" | "call" | ".":
                variables = self.others if node.kind == "." else [node]
                for variable in variables:
                    self.order.setdefault(variable, len(self.order))
                return dict.fromkeys(frozenset([variable]) for variable in variables)
            case "number" if float(node.value) in (0, 1):
                self.intercept = bool(float(node.value)) == adding
                return {}
            case "()":
                return self.expand(node.parts[0], adding)
            case "+" | "negate":
                return self.add(node.parts if node.kind == "+" else (node,), adding)
            case ":" | "*" | "/" | "^":
                return self.interact(node)
        raise InputError(
            f"“{node.name}” cannot be a term. Put arithmetic inside I( ), and a column whose name is a number "
            "between backticks."
        )

    def add(self, parts: tuple[Node, ...], adding: bool) -> Terms:
        terms: Terms = {}
        for part in parts:
            if part.kind == "negate":
                for term in self.expand(part.parts[0], not adding):
                    terms.pop(term, None)
            else:
                terms |= self.expand(part, adding)
        return _bounded(terms)

    def interact(self, node: Node) -> Terms:
        left, power = self.expand(node.parts[0]), node.parts[1]
        if node.kind == "^" and len(left) > 1 and power.kind == "number" and power.value.isdigit():
            terms = left
            for _ in range(int(min(float(power.value), len(left))) - 1):
                terms = _crossed(left, terms)
            return terms
        # R reads x^2 as plain x, which is never what the writer meant.
        right = {} if node.kind == "^" or power.kind == "number" else self.expand(power)
        if not left or not right:
            raise InputError(f"For arithmetic on a predictor, write I({node.text}).")
        if node.kind == "/":
            return left | _crossed({frozenset().union(*left): None}, right)
        return _crossed(left, right) if node.kind == ":" else left | right | _crossed(left, right)


def _crossed(left: Terms, right: Terms) -> Terms:
    terms: Terms = {}
    for term in left:
        terms = _bounded(terms)
        terms |= dict.fromkeys(term | other for other in right)
    return _bounded(terms)


def _bounded(terms: Terms) -> Terms:
    enforce("model_columns", len(terms), f"The formula expands to {len(terms):,} terms or more", "Use fewer.")
    return terms
