"""The R script: lm() on a formula, in base R.

Text is left as UTF-8 bytes with no declared encoding, in the script and the data alike, so that the two
match in any locale.
"""

import re

import numpy as np

from fitlens.export.cells import fresh
from fitlens.export.recipe import LINE, Recipe, arithmetic, comment, items, paragraphs
from fitlens.export.script_errors import r_refit, r_results, r_whiten
from fitlens.model.design import Column
from fitlens.model.formula import write_formula
from fitlens.model.syntax import Node
from fitlens.model.variables import Factor

RESERVED = r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?"
# Even between backticks, lm() takes these for dots, for a call or for a column of its own.
UNSAFE = r"\.+\d*|[\w.]*\(.*\)|.*[`\\].*|.{200,}| .*|.* "
HELPERS = {"logit": "logit <- function(p) log(p / (1 - p))", "center": "center <- function(x) x - mean(x)"}
NEARLY_ALIASED = 1e-6  # lm() drops a column at 1e-7
FINE = "tol = 1e-15"


def r_script(steps: Recipe) -> str:
    return _Writer(steps).write()


def _text(value: str) -> str:
    def escape(letter: str) -> str:
        if letter in '"\\':
            return "\\" + letter
        return letter if letter.isprintable() else "".join(f"\\x{byte:02x}" for byte in letter.encode())

    return '"' + "".join(map(escape, re.sub("\r\n?", "\n", value))) + '"'  # as read.csv() reads line ends


def _call(start: str, arguments: list[str], end: str = ")") -> list[str]:
    if len(line := f"{start}{', '.join(arguments)}{end}") <= LINE:
        return [line]
    return _enclosed(start, items(arguments, "    "), end)


def _enclosed(start: str, lines: list[str], end: str = ")") -> list[str]:
    return [start, *lines[:-1], lines[-1].removesuffix(","), end]


class _Writer:
    def __init__(self, steps: Recipe) -> None:
        self.steps, self.fit = steps, steps.fit
        triangle = steps.triangle
        self.delicate = bool(
            np.min(np.abs(np.diag(triangle)) / np.linalg.norm(triangle, axis=0)) < NEARLY_ALIASED
        )
        self.renamed: dict[str, str] = {}
        for name in steps.kinds:
            if not name.isprintable() or re.fullmatch(UNSAFE, name):
                simple = re.sub(r"\W+", "_", name[:40]).strip("_") or "column"
                self.renamed[name] = fresh(simple, [*steps.table, *self.renamed.values()])

    def write(self) -> str:
        steps = self.steps
        return paragraphs(
            steps.introduction("only base R"),
            [code for name, code in HELPERS.items() if steps.calls(name)],
            self.read(),
            self.exclude(),
            self.convert(),
            self.complete(),
            r_whiten(steps),
            self.model(),
            r_refit(steps, [FINE] * self.delicate),
            r_results(steps),
        )

    def symbol(self, name: str) -> str:
        name = self.renamed.get(name, name)
        bare = re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", name) and not re.fullmatch(RESERVED, name)
        return name if bare else f"`{name}`"

    def read(self) -> list[str]:
        options = f'colClasses = "character", na.strings = "{self.steps.missing}", check.names = FALSE'
        lines = [f'data <- read.csv("data.csv", {options})']
        for old, new in self.renamed.items():
            lines += comment(f"A formula cannot hold the name {old}")
            lines.append(f"names(data)[{list(self.steps.table).index(old) + 1}] <- {_text(new)}")
        return lines

    def exclude(self) -> list[str]:
        if not self.steps.excluded:
            return []
        return [
            *_enclosed("excluded <- c(", self.steps.exclusions()),
            f"data <- data[!as.numeric(data${self.steps.row}) %in% excluded, ]",
        ]

    def convert(self) -> list[str]:
        steps = self.steps
        levels = {
            steps.category(node): values.levels
            for node, values in self.fit.design.variables.items()
            if isinstance(values, Factor)
        }
        lines = ["# The first level of a factor is its base."] * bool(levels.keys() - {None})
        for name, kind in steps.kinds.items():
            x = f"data${self.symbol(name)}"
            if kind == "number":
                lines.append(f"{x} <- as.numeric({x})")
            elif kind == "date":
                dates = f'replace({x}, {x} == "", NA)' if steps.missing else x
                lines.append(f'{x} <- as.numeric(as.POSIXct({dates}, tz = "UTC")) / 86400  # days since 1970')
            elif name in levels:
                lines += _call(f"{x} <- factor({x}, levels = c(", [_text(v) for v in levels[name]], "))")
        return lines

    def complete(self) -> list[str]:
        steps = self.steps
        if not steps.incomplete:
            return []
        tests = [
            f"{'!is.na' if kind == 'category' else 'is.finite'}({self.symbol(name)})"
            for name, kind in steps.kinds.items()
        ]
        tests += [] if steps.weights is None else [f"{self.symbol(steps.weights)} > 0"]
        joint = " & " if len("".join(tests)) < 60 else " &\n    "
        return [*steps.incomplete_note(), f"data <- subset(data, {joint.join(tests)})"]

    def model(self) -> list[str]:
        steps, formula = self.steps, self.fit.formula
        options = [] if steps.weights is None else [f"weights = {self.symbol(steps.weights)}"]
        notes = [*steps.weights_note(), *steps.aliased_note()]
        if self.delicate:
            notes.append("# At its usual tolerance, lm() might drop a column that can be estimated.")
            options.append(FINE)
        response = self.number(formula.response)
        if self.formula_serves() and not (self.delicate and self.fit.aliased):
            terms = [":".join(map(self.variable, term)) for term in formula.terms]
            text = write_formula(response, terms, formula.intercept)
            if len(text) > LINE:
                text = write_formula(
                    response, [" +\n        ".join(terms)] if terms else [], formula.intercept
                )
            return [*notes, *_call("model <- lm(", [text, "data = data", *options])]

        x, columns = (
            fresh("X", [*steps.table, *self.renamed.values()]),
            [c for c in self.fit.columns if c.term],
        )
        lines = ["# From a formula, R would not build the columns that fitlens did, so they are written out."]
        if columns:
            products = [f"    {self.product(column)}," for column in columns]
            lines += _enclosed(f"data${x} <- with(data, cbind(", products, "))")
        text = write_formula(response, [x] if columns else [], formula.intercept)
        return [
            *lines,
            *notes,
            *_call("model <- lm(", [text, "data = data", *options]),
            *_call("names(model$coefficients) <- c(", [_text(column.name) for column in self.fit.columns]),
        ]

    def formula_serves(self) -> bool:
        """R refuses a constant or a factor of one level, merges variables that are written alike, and orders
        an interaction's variables as they first appear."""
        variables = self.fit.formula.variables
        written = [self.number(self.fit.formula.response), *map(self.variable, variables)]
        factors = [values for values in self.fit.design.variables.values() if isinstance(values, Factor)]
        return (
            all(node.columns for node in variables)
            and all(len(factor.levels) > 1 for factor in factors)
            and len(set(written)) == len(written)
            and all(list(term) == sorted(term, key=variables.index) for term in self.fit.formula.terms)
        )

    def product(self, column: Column) -> str:
        parts = []
        for node, pick in zip(column.term, column.picks, strict=True):
            code = self.variable(node)
            if isinstance(self.fit.design.variables[node], Factor):
                code = f"as.numeric(as.integer({code}) == {pick + 1})"
            elif node.kind == "call" and node.value == "poly":
                code += f"[, {pick + 1}]"
            parts.append(code if node.columns else f"rep({code}, length({self.steps.row}))")
        return " * ".join(parts)

    def variable(self, node: Node) -> str:
        if (name := self.steps.category(node)) is not None:
            return self.symbol(name) if node.kind == "name" else f"factor({self.symbol(name)})"
        if isinstance(self.fit.design.variables[node], Factor):
            x, ranks = self.number(node.parts[0]), self.steps.level_values(node).argsort().argsort() + 1
            if (np.diff(ranks) < 0).any():
                return f"factor({x}, levels = sort(unique({x}))[c({', '.join(map(str, ranks))})])"
        return self.number(node)

    def number(self, node: Node) -> str:
        if node.kind == "name":
            x = self.symbol(node.value)
            return f'as.numeric({x} == "TRUE")' if self.steps.kinds[node.value] == "category" else x
        parts = [self.number(part) for part in node.parts]
        if node.kind == "call":
            return f"{self.steps.function(node)}({', '.join(parts)})"
        return arithmetic(node, parts, "^")
