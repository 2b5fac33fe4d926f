"""Changes to a model, as text that can be typed: transforms, and what each finding calls for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fitlens.data.columns import as_numbers, kind
from fitlens.diagnostics.findings import Finding
from fitlens.errors import InputError
from fitlens.inference.box_cox import box_cox
from fitlens.model.fit import Fit
from fitlens.model.formula import parse_formula, term_name, term_text, write_formula
from fitlens.model.structure import prepare, structure_for
from fitlens.model.syntax import Node, quote
from fitlens.model.variables import Factor
from fitlens.words import find

TRANSFORMS = {
    "None": "{}",
    "Log": "log({})",
    "Square root": "sqrt({})",
    "Reciprocal": "I(1/{})",
    "Logit": "logit({})",
    "Arcsine square root": "asin(sqrt({}))",
    "Asinh": "asinh({})",
    "Centre": "center({})",
    "Standardize": "scale({})",
    "Centred quadratic": "poly({}, 2)",
    "Centred cubic": "poly({}, 3)",
}
POWERS = {1: "{}", 0: "log({})", 0.5: "sqrt({})", -1: "I(1/{})"}


@dataclass(frozen=True)
class Remedy:
    title: str
    changes: dict[str, str]  # to the arguments of fitlens.fit, or the "errors" of fitlens.coefficients


def transformed(fit: Fit, node: Node, template: str) -> str:
    """The formula with one variable, or the response, replaced by a transform of its column."""

    def spell(variable: Node) -> str:
        return template.format(quote(node.columns[0])) if variable == node else variable.text

    terms = (":".join(map(spell, term)) for term in fit.formula.terms)
    return write_formula(spell(fit.formula.response), terms, fit.formula.intercept)


def with_power(fit: Fit, power: float) -> str:
    return transformed(fit, fit.formula.response, POWERS.get(power, f"I({{}}^{power:g})"))


def refitted(fit: Fit, formula: str) -> Fit:
    """What a change of formula leads to: the same exclusions, with weights and rho estimated afresh."""
    parsed = parse_formula(formula, list(fit.data.columns))
    return Fit(prepare(fit.data, parsed, fit.design.structure, fit.is_excluded), fit.is_excluded)


def untransformed(fit: Fit) -> Fit:
    """The same model of the response's own column."""
    response = fit.formula.response
    return fit if response.kind == "name" or len(response.columns) > 1 else refitted(fit, with_power(fit, 1))


def weighted_logits(fit: Fit, successes: str, trials: str) -> Remedy:
    """Empirical logits of grouped proportions, each weighted by the inverse of its variance.

    Half a success and half a failure are added, so that groups at 0% and 100% keep their place.
    """
    successes, trials = (find(name, fit.data.columns, "column") for name in (successes, trials))
    if {kind(fit.data[successes]), kind(fit.data[trials])} != {"number"}:
        raise InputError(f"{successes} and {trials} must both hold counts.")
    yes, all_ = (as_numbers(fit.data[name])[~fit.is_excluded] for name in (successes, trials))
    if successes == trials or np.any((yes < 0) | (yes > all_)):
        raise InputError(f"{successes} must count part of {trials}: from 0 up to it, in every row.")
    r, n = quote(successes), quote(trials)
    terms = [
        term_text(t) for t in fit.formula.terms if not any({successes, trials} & set(v.columns) for v in t)
    ]
    formula = write_formula(f"logit(({r} + 0.5)/({n} + 1))", terms)
    return Remedy(
        "Fit weighted logits", {"formula": formula, "weights": f"({r} + 0.5) * ({n} - {r} + 0.5)/({n} + 1)"}
    )


def remedies(fit: Fit, finding: Finding) -> list[Remedy]:
    """What to try for a finding, the most promising first."""
    return list(_remedies(fit, finding))


def _remedies(fit: Fit, finding: Finding) -> Iterator[Remedy]:
    term = next((term for term in fit.formula.terms if term_name(term) == finding.term), ())
    node = term[0] if len(term) == 1 and len(term[0].columns) == 1 else None
    factor = isinstance(fit.design.variables.get(node), Factor) if node else False
    plain = node if node and node.kind == "name" and not factor else None
    positive = (
        plain
        and kind(fit.data[plain.value]) == "number"
        and as_numbers(fit.data[plain.value])[fit.used].min() > 0
    )
    if finding.kind == "curvature" and plain:
        yield Remedy(f"Add a curve in {plain.name}", {"formula": transformed(fit, plain, "poly({}, 2)")})
        if positive:
            yield Remedy(f"Use log({plain.name})", {"formula": transformed(fit, plain, "log({})")})
    if finding.kind in ("curvature", "spread", "normality") and fit.formula.response.kind == "name":
        with suppress(InputError):
            sample = (
                fit
                if fit.n < 30_000
                else fit.excluding(fit.is_excluded | (np.arange(len(fit.data)) % (fit.n // 15_000) > 0))
            )
            if (power := box_cox(sample).rounded) != 1 and fit.design.values(-1)[fit.used].min() > 0:
                formula = with_power(fit, power)
                yield Remedy(f"Use {formula.partition(' ~ ')[0]}", {"formula": formula})
    if finding.kind == "spread":
        if fit.design.weights is None and not fit.design.whitening:
            weights = f"1/variance({quote(node.columns[0])})" if node and factor else "1/spread^2"
            yield from _if_it_fits(fit, weights, *([f"1/{plain.text}^2"] if plain and positive else []))
        yield Remedy("Use HC3 errors", {"errors": "hc3"})
    if finding.kind == "autocorrelation":
        if not fit.design.whitening and fit.design.weights is None:
            yield Remedy("Fit AR(1) errors", {"ar1": "prais-winsten"})
        yield Remedy("Use Newey-West errors", {"errors": "newey_west"})
    if (
        finding.kind == "collinearity"
        and term
        and not any(set(term) < set(other) for other in fit.formula.terms)
    ):
        rest = (term_text(other) for other in fit.formula.terms if other != term)
        yield Remedy(
            f"Drop {finding.term}",
            {"formula": write_formula(fit.formula.response.text, rest, fit.formula.intercept)},
        )


def _if_it_fits(fit: Fit, *candidates: str) -> Iterator[Remedy]:
    """The first of these weights that can be used."""
    for weights in candidates:
        with suppress(InputError):
            structure = structure_for(list(fit.data.columns), weights, None, None, None)
            prepare(fit.data, fit.formula, structure, fit.is_excluded)
            yield Remedy(f"Weight by {weights}", {"weights": weights})
            return
