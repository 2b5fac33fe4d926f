"""Text to expression trees, with R's precedence. Nothing here is ever evaluated as Python."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from fitlens.errors import InputError
from fitlens.limits import enforce
from fitlens.words import shorten

LETTER = r"""[^\s`~+\-*/:^(),="'\[\]{}$%|&<>!;\\]"""
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
TOKEN = re.compile(
    rf"\s*(?:`(?P<quoted>(?:[^`\\]|\\.)*)`|(?P<number>{NUMBER})(?!{LETTER})"
    rf"|(?P<word>{LETTER}+(?: +{LETTER}+)*)|(?P<symbol>\*\*|\S))",
    re.DOTALL,
)
BINDING = {"=": 1, "~": 1, "+": 2, "-": 2, "*": 3, "/": 3, ":": 4, "negate": 5, "^": 6}
DEEPEST = 60


@dataclass(frozen=True)
class Node:
    """`kind` is "name", "number", "call", ".", "()", "negate" or an operator. A sum has any number of parts."""

    kind: str
    parts: tuple["Node", ...] = ()
    value: str = ""
    depth: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((part.depth for part in self.parts), default=0))
        _check_depth(self.depth)

    @cached_property
    def text(self) -> str:
        """As written in a formula."""
        return self.write(quote)

    @cached_property
    def name(self) -> str:
        """As shown to people: without backticks."""
        return self.write(str)

    def write(self, spell: Callable[[str], str]) -> str:
        parts = [part.write(spell) for part in self.parts]
        match self.kind:
            case "name":
                return spell(self.value)
            case "number" | ".":
                return self.value
            case "call" | "()":
                return f"{self.value}({', '.join(parts)})"
            case "negate":
                return "-" + parts[0]
            case "+":
                return parts[0] + "".join(f" - {p[1:]}" if p[:1] == "-" else f" + {p}" for p in parts[1:])
            case "*" | "=" | "~":
                return f" {self.kind} ".join(parts)
        return self.kind.join(parts)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.value for node in self.walk() if node.kind == "name"))


def column(name: str) -> Node:
    return Node("name", value=name)


def quote(name: str) -> str:
    """Put backticks around a column name that needs them."""
    if re.fullmatch(rf"(?![.\d]){LETTER}+", name):
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def parse(text: str, resolve: Callable[[str], str]) -> Node:
    """Parse `text`; `resolve` turns each name as typed into the name that it stands for."""
    enforce(
        "formula_length", len(text), f"The formula has {len(text):,} characters", "Try `.` for all columns."
    )
    parser = _Parser(text, resolve)
    tree = parser.expression(0, 0)
    parser.expect("end")
    return tree


def _check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"The formula is nested more than {DEEPEST} deep. Simplify it.")


class _Parser:
    """Precedence climbing over (kind, text) tokens."""

    def __init__(self, text: str, resolve: Callable[[str], str]) -> None:
        self.resolve = resolve
        self.tokens = [("end", "")]
        for match in reversed(list(TOKEN.finditer(text.strip().replace("−", "-")))):
            kind, token = str(match.lastgroup), match[str(match.lastgroup)]
            self.tokens.append((token.replace("**", "^") if kind == "symbol" else kind, token))

    def take(self, kind: str) -> bool:
        return self.tokens[-1][0] == kind and bool(self.tokens.pop())

    def expect(self, kind: str) -> None:
        if not self.take(kind):
            raise self.confusion()

    def confusion(self) -> InputError:
        kind, token = self.tokens[-1]
        if kind == "end":
            return InputError("The formula ends too soon: a name or a closing bracket is missing.")
        return InputError(
            f"The formula has an unexpected “{shorten(token, 40)}”. Join predictors with +, and put a name "
            "that holds symbols between backticks, as in `price ($)`."
        )

    def expression(self, floor: int, depth: int) -> Node:
        _check_depth(depth)
        left = self.operand(depth)
        while (binding := BINDING.get(self.tokens[-1][0], 0)) > floor:
            if binding == BINDING["+"]:
                parts = [left]
                while self.tokens[-1][0] in ("+", "-"):
                    sign, right = self.tokens.pop()[0], self.expression(binding, depth + 1)
                    parts.append(right if sign == "+" else Node("negate", (right,)))
                left = Node("+", tuple(parts))
            else:
                operator = self.tokens.pop()[0]
                left = Node(operator, (left, self.expression(binding - (operator == "^"), depth + 1)))
        return left

    def operand(self, depth: int) -> Node:
        kind, token = self.tokens[-1]
        if kind not in ("-", "+", "(", "number", "quoted", "word"):
            raise self.confusion()
        self.tokens.pop()
        if kind in ("-", "+"):
            inner = self.expression(BINDING["negate"], depth + 1)
            return inner if kind == "+" else Node("negate", (inner,))
        if kind == "(":
            inner = self.expression(BINDING["~"], depth + 1)
            self.expect(")")
            return Node("()", (inner,))
        if kind == "quoted":
            return column(self.resolve(re.sub(r"\\([`\\])", r"\1", token)))
        if kind == "number" or token == ".":
            return Node("number" if kind == "number" else ".", value=token)
        if not self.take("("):
            return column(self.resolve(token))
        arguments = [self.expression(BINDING["~"], depth + 1)]
        while self.take(","):
            arguments.append(self.expression(BINDING["~"], depth + 1))
        self.expect(")")
        return Node("call", tuple(arguments), token)
