"""Remedies: transforms, weights, correlated errors and robust fits. Each is one undoable change."""

from collections.abc import Iterator

import htpy as h
import pandas as pd
from markupsafe import Markup

import fitlens
from components.cards import box, fields, gradually, in_one_step, table
from components.choosing import adopt
from components.forms import action, button, labelled, pick, setting, typed
from components.page import Page, section
from components.panels import card
from fitlens.data.columns import kind
from fitlens.inference.coefficients import ERRORS
from fitlens.inference.effects import factor_inputs
from fitlens.inference.prediction import inputs
from fitlens.inference.remedies import TRANSFORMS, refitted, transformed, with_power
from fitlens.inference.robust import METHODS
from fitlens.model.correlation import AR1
from fitlens.model.formula import parse_formula
from fitlens.model.order import can_order
from fitlens.model.syntax import quote
from fitlens.model.variables import Factor
from fitlens.plots.model import best_power, robust_fit
from fitlens.words import listing, number, to_number


def _offer(page: Page, formula: str) -> h.Node:
    """The formula and a button to apply it. It is tried first, so that a problem shows before the change."""
    formula = str(parse_formula(formula, list(page.scene.fit.data.columns)))
    if formula == str(page.scene.fit.formula):
        return h.p(".quiet")["That is the current model."]
    refitted(page.scene.fit, formula)
    return h.div(".buttons")[adopt(formula, "Apply", primary=True), h.code[formula]]


@section("later")
def transform(page: Page) -> h.Node:
    fit, response = page.scene.fit, page.scene.fit.formula.response
    numeric = [node for node, values in fit.design.variables.items() if not isinstance(values, Factor)]
    nodes = {node.columns[0]: node for node in reversed([response, *numeric]) if len(node.columns) == 1}
    column, columns = pick(page, "transform.column", "Variable", {name: name for name in reversed(nodes)})
    names = [
        name for name in TRANSFORMS if not (nodes.get(column) == response and "poly" in TRANSFORMS[name])
    ]
    name, transforms = pick(
        page, "transform.kind", "Transform", {name: name for name in names[1:] + names[:1]}
    )
    variables = {node.text: node.name for node in fit.formula.variables}
    first, firsts = pick(page, "transform.first", "Let the effect of", variables)
    second, seconds = pick(
        page,
        "transform.second",
        "depend on",
        {text: name for text, name in variables.items() if text != first},
    )

    def power() -> h.Node:
        found = best_power(page.scene)
        interval = (
            f"{100 * page.analysis.level:g}% interval {number(found.lower, 2)} to {number(found.upper, 2)}"
        )
        advice = (
            "No transform is needed."
            if found.rounded == 1
            else f"A plain power near it is {number(found.rounded, 1)}."
        )
        offer = _offer(page, with_power(fit, found.rounded)) if len(response.columns) == 1 else None
        return [h.p[h.b[f"λ = {number(found.power, 2)}"], f" ({interval}). {advice}"], offer]

    return [
        box(
            "Transform a variable",
            fields(columns, transforms),
            lambda: _offer(page, transformed(fit, nodes[column], TRANSFORMS[name])),
        )
        if nodes
        else None,
        box(
            "Add an interaction",
            fields(firsts, seconds),
            lambda: _offer(page, f"{fit.formula} + {first}:{second}"),
        )
        if second
        else None,
        h.div(".beside")[
            box(
                "Box-Cox",
                power,
                about="The power of the response that makes the errors most nearly normal and even.",
            ),
            card("powers", "powers"),
        ],
    ]


def order_menu(page: Page) -> h.Element:
    usable = (
        str(name)
        for name, values in page.scene.fit.data.items()
        if can_order(values) or name == page.analysis.order
    )
    columns = {"": "As in the file"} | {name: name for name in usable}
    return labelled(setting("order"), "Order of the rows", columns, page.analysis.order or "")


@section("later")
def errors(page: Page) -> h.Node:
    fit, analysis = page.scene.fit, page.analysis
    factors, now = factor_inputs(fit), analysis.weights or ""
    numeric = [quote(name) for name in inputs(fit) if name not in factors]
    sample = fit.data.iloc[:: len(fit.data) // 2000 + 1]
    groups = [name for name in sample.columns if 1 < sample[name].nunique() <= min(30, fit.n / 4)]
    presets = {
        "": "None",
        **{text: text for x in numeric for text in (f"1/{x}", f"1/{x}^2")},
        "1/fitted^2": "1/fitted^2",
        "1/spread^2": "Estimated from the spread",
        **{f"1/variance({quote(name)})": f"Estimated by {name}" for name in groups},
    }
    weights = [
        labelled(setting("weights"), "Usual weights", presets | {now: presets.get(now, now)}, now),
        h.label[
            "Or a column or expression",
            h.input(setting("weights"), name="typed weights", value=now, size=40, autocomplete="off"),
        ],
    ]
    methods = {"": "None"} | {name: title[0].upper() + title[1:] for name, title in AR1.items()}
    matrix = [button("Upload a matrix…", action("chooseFile", "covariance"))]
    if analysis.covariance:
        matrix += [h.b[analysis.covariance.name], button("Remove", action("change", {"covariance": None}))]
    n = len(fit.data)
    return [
        h.p[h.b["Now: "], f"{page.scene.method}."],
        box(
            "Weights",
            fields(weights),
            about="For errors of uneven spread. A row's weight is the inverse of its variance; estimated weights "
            "are found again after each exclusion.",
        ),
        box(
            "AR(1) errors",
            fields(labelled(setting("ar1"), "Method", methods, analysis.ar1 or ""), order_menu(page)),
            about="For errors that carry over in time. An excluded row leaves a gap; its neighbours are not joined.",
        ),
        box(
            "Known covariance",
            h.div(".buttons")[matrix],
            about=f"Generalized least squares. The file holds the errors' covariance, up to a constant: {n:,} × "
            f"{n:,} numbers, in the order of the rows.",
        ),
        _proportions(page),
    ]


def _proportions(page: Page) -> h.Node:
    fit, analysis = page.scene.fit, page.analysis
    counts = [
        name
        for name in dict.fromkeys([*fit.formula.response.columns, *fit.data.columns])
        if kind(fit.data[name]) == "number"
    ]
    successes, first = pick(page, "errors.successes", "Successes", {name: name for name in counts})
    trials, second = pick(
        page, "errors.trials", "Out of", {name: name for name in counts if name != successes}
    )
    target, typing = typed(
        page, "errors.dose", "Response to reach", "0.5" if "logit" in fit.formula.response.name else ""
    )

    def offer() -> h.Node:
        remedy = fitlens.weighted_logits(fit, successes, trials)
        return h.div(".buttons")[
            button(remedy.title, action("change", remedy.changes)), h.code[remedy.changes["formula"]]
        ]

    def dose() -> h.Node:
        found = fitlens.dose(fit, to_number(target, "The response"), analysis.level, analysis.errors)
        estimate, lower, upper = (
            f"{value:%Y-%m-%d %H:%M}"
            if isinstance(value, pd.Timestamp)
            else number(value, 4)
            if pd.notna(value)
            else "–"
            for value in (found.estimate, found.lower, found.upper)
        )
        robust = f", with {ERRORS[analysis.errors]} errors" * (analysis.errors != "classical")
        interval = f" ({100 * analysis.level:g}% interval {lower} to {upper}{robust})."
        return h.p[
            h.b[f"{found.name} = {estimate}"],
            interval,
            " This is outside the data." * found.extrapolated,
        ]

    asked = (
        len(fit.formula.response.columns) == 2
        or "errors.trials" in page.options
        or "errors.successes" in page.options
    )
    return [
        box(
            "Grouped proportions",
            fields(first, second),
            offer if asked and trials else None,
            about="For counts out of a total: choose the two columns to fit their logits, weighted by their precision.",
        ),
        box(
            "Dose for a chosen response",
            fields(typing),
            dose if target.strip() else None,
            about="Where a straight line reaches a response, given on its original scale: 0.5 for half, after logits.",
        ),
    ]


@section("later")
def robust(page: Page) -> Iterator[h.Node]:
    scene, fit = page.scene, page.scene.fit
    method, methods = pick(page, "robust.method", "Method", METHODS)

    def beside() -> h.Node:
        found, own = robust_fit(scene, method), scene.coefficients(fit)
        columns = {
            "Least squares": own.estimate,
            "Std. error": own.std_error,
            METHODS[method]: found.coefficients.estimate,
            "Std. error ": found.coefficients.std_error,
            "p": found.coefficients.p,
        }
        light = found.weights[found.weights < 0.5].sort_values(kind="stable")
        rows = light.index.to_numpy()
        names = [
            f"{name} ({weight:.2f})" for name, weight in zip(scene.names(rows[:12] - 1), light, strict=False)
        ]
        return [
            table(pd.DataFrame(columns).rename(index=fit.labels)),
            h.p[
                f"The scale is {number(found.scale, 4)}, against s = {number(fit.sigma, 4)}. Rows with under half "
                "the full weight: ",
                listing(names + [""] * (len(rows) - len(names)), 12) or "none",
                ".",
            ],
            h.div(".buttons")[
                button("Select those rows", action("select", rows.tolist())) if len(rows) else None
            ],
        ]

    about = (
        "Rows with large residuals count for less, and none is thrown away. Huber and bisquare resist "
        "outliers in the response; MM also resists those with high leverage."
    )
    for stage in gradually(page, "robust", method, in_one_step(beside)):
        plot = (
            h.div(".pairs")[card("weights", "weights", method=method)] if isinstance(stage, Markup) else None
        )
        yield [box("Robust regression", fields(methods), stage, about=about), plot]
