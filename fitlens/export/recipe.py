"""What a script must do to reproduce a fit, whatever its language."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.data.columns import Kind, kind
from fitlens.errors import InputError
from fitlens.export.cells import fresh, holds, is_text, numbers, plain_columns
from fitlens.inference.coefficients import ERRORS, coefficients
from fitlens.model.correlation import Autoregression
from fitlens.model.design import Design
from fitlens.model.fit import Fit
from fitlens.model.order import ranks
from fitlens.model.syntax import Node
from fitlens.model.variables import FACTORS, Evaluator, Factor
from fitlens.words import count, find, listing

LINE = 100
COVARIANCE = "covariance.csv"


@dataclass(frozen=True, eq=False)
class Recipe:
    fit: Fit
    table: dict[str, pa.Array]  # data.csv
    row: str  # its column of row numbers
    weights: str | None  # its column of weights
    missing: str  # what marks missing text in it
    kinds: dict[str, Kind]  # of the columns that the model reads
    excluded: dict[str, list[int]]  # by reason
    errors: str
    level: float
    step: str | None  # its column of steps in time, for AR(1) errors
    place: str | None  # its column of places in order, for Newey-West errors

    @property
    def design(self) -> Design:
        """Before any transformation, which may drop the first row."""
        return self.fit.design.plain or self.fit.design

    @property
    def incomplete(self) -> bool:
        return bool((~self.design.usable & ~self.fit.is_excluded).any())

    @property
    def heading(self) -> str:
        return f"{ERRORS[self.errors]} standard errors and {100 * self.level:g}% intervals"

    @property
    def triangle(self) -> np.ndarray:
        """R of the QR factorization of the weighted, estimable columns as a script would build them."""
        r = self.fit.factorization.r
        unshifted = r + np.outer(r[:, 0], self.fit.design.shift)
        return np.linalg.qr(unshifted[:, self.fit.solution.kept]).R

    def calls(self, function: str) -> bool:
        roots = (self.fit.formula.response, *self.fit.formula.variables)
        return any(n.kind == "call" and self.function(n) == function for root in roots for n in root.walk())

    def function(self, call: Node) -> str:
        """The function to call. A constant cannot be scaled, so it is only centred."""
        if call.value == "scale" and not self.fit.design.learned[call][1] > 0:
            return "center"
        return "factor" if call.value in FACTORS else call.value

    def category(self, variable: Node) -> str | None:
        """The text column that a variable is the factor of, if any."""
        inner = variable.parts[0] if variable.kind == "call" and variable.value in FACTORS else variable
        return inner.value if inner.kind == "name" and self.kinds[inner.value] == "category" else None

    def level_values(self, variable: Node) -> np.ndarray:
        """The number behind each level of factor(x)."""
        design, used = self.design, self.design.usable & ~self.fit.is_excluded
        factor = design.variables[variable]
        assert isinstance(factor, Factor)
        values = np.empty(len(factor.levels))
        x = Evaluator(design.data, used, dict(design.learned)).numbers(variable.parts[0])
        values[factor.codes[used]] = x[used]
        return values

    def introduction(self, needs: str) -> list[str]:
        # Python reads an encoding from a comment in the first two lines, so no user's text goes there.
        return [
            f"# Reproduces a least-squares fit made with fitlens. Needs {needs}.",
            "# Run it in the folder that holds data.csv.",
            "#",
            *comment(f"Model: {self.fit.formula}"),
            *comment(f"Rows used: {self.fit.n:,} of {len(self.fit.data):,}"),
        ]

    def exclusions(self) -> list[str]:
        """The inside of a list of row numbers, each line ending in a comma."""
        return [
            line
            for reason, rows in self.excluded.items()
            for line in [*comment(reason or "No reason given", "    "), *items(map(str, rows), "    ")]
        ]

    def incomplete_note(self) -> list[str]:
        left_out = self.design.left_out
        why = listing([f"{reason} ({count(int(rows.sum()), 'row')})" for reason, rows in left_out.items()])
        return comment(f"Leave out the rows that cannot be used: {why}.")

    def weights_note(self) -> list[str]:
        name = self.fit.design.weights_name
        if self.weights in (None, name):
            return []
        return comment(
            f"fitlens worked out the weights{f' ({name})' if name else ''} and wrote them into data.csv as the "
            f"column {self.weights}. They do not change if you change the rows or the model here."
        )

    def aliased_note(self) -> list[str]:
        names = ", ".join(self.fit.aliased)
        return comment(f"Not estimable, being determined by earlier columns: {names}") if names else []


def recipe(fit: Fit, reasons: Mapping[Any, str], errors: str, level: float) -> Recipe:
    design, index = fit.design, fit.data.index
    errors = find(errors.replace("-", "_"), ERRORS, "kind of standard error")
    if coefficients(fit, level, errors).std_error.isna().any():
        raise InputError(
            "HC3 standard errors are undefined when a row has leverage 1. Choose another kind, or exclude it."
        )
    table = plain_columns(fit.data)
    kinds = {name: kind(fit.data[name]) for name in fit.formula.columns}

    missing, texts = "", [name for name in kinds if is_text(table[name])]
    while any(holds(table[name], missing) for name in texts):  # blank text is a level, if there is any
        missing = missing + "_" if missing else "NA"
    if missing:
        table |= {name: pc.fill_null(table[name], missing) for name in texts}

    weights = design.weights_name
    if design.weights is not None and weights not in fit.data.columns:
        weights = fresh("weight", table)
        table[weights] = numbers(np.where(design.usable, design.weights, np.nan))
    if weights is not None:
        kinds[weights] = "number"

    step = place = None
    if isinstance(ar1 := design.whitening, Autoregression):
        step, times = fresh("step", table), np.full(len(index), np.nan)
        times[ar1.rows] = np.r_[1, ar1.gaps].cumsum()
        table[step], kinds[step] = numbers(times), "number"
    if errors == "newey_west":
        place, order = fresh("place", table), design.structure.order
        keys = ranks(fit.data[order]) if order else np.arange(len(index))
        table[place], kinds[place] = pa.array(keys.argsort(kind="stable").argsort() + 1), "number"

    numbered = index.dtype.kind in "iu" and index.is_unique
    rows, row = index.to_numpy() if numbered else np.arange(1, len(index) + 1), fresh("row", table)
    excluded: dict[str, list[int]] = {}
    for label, number in zip(fit.excluded, rows[fit.is_excluded].tolist(), strict=True):
        reason = reasons.get(label, "")
        excluded.setdefault(reason if numbered else f"{label}: {reason}".removesuffix(": "), []).append(
            number
        )
    table = {row: pa.array(rows), **table}
    return Recipe(fit, table, row, weights, missing, kinds, excluded, errors, level, step, place)


def comment(text: str, indent: str = "") -> list[str]:
    """Lines that stay comments whatever the text holds."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return [f"{indent}# {line}" for line in textwrap.wrap(printable, LINE - 2, break_on_hyphens=False)]


def items(codes: Iterable[str], indent: str) -> list[str]:
    """Pieces of code, each followed by a comma, in lines that break only between them."""
    lines: list[str] = []
    for code in codes:
        if lines and len(lines[-1]) + len(code) < LINE - 1:
            lines[-1] += f" {code},"
        else:
            lines.append(f"{indent}{code},")
    return lines


def literal(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def arithmetic(node: Node, parts: list[str], power: str) -> str:
    """An operator on its written parts. Both languages give these the precedence that a formula does."""
    match node.kind:
        case "number":
            return literal(float(node.value)).replace("inf", "1e999")
        case "()":
            return f"({parts[0]})"
        case "negate":
            return "-" + parts[0]
        case "+":
            return parts[0] + "".join(f" - {p[1:]}" if p[0] == "-" else f" + {p}" for p in parts[1:])
    return (power if node.kind == "^" else f" {node.kind} ").join(parts)


def paragraphs(*groups: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in groups if lines) + "\n"
