"""The Model view's tabs, and its tables of inference."""

import htpy as h
import pandas as pd

import fitlens
from components import choosing, predicting, remedies
from components.cards import box, fields, table
from components.forms import action, button, labelled, setting, tabbed, typed
from components.page import Page, section
from components.panels import card
from fitlens.diagnostics.checks import CHECKS
from fitlens.export.tables import html_table, readable
from fitlens.inference.coefficients import ERRORS, usual_lags
from fitlens.model.syntax import quote
from fitlens.plots.predictors import coefficients
from fitlens.words import count, f_text, number

LEVELS = {str(level): f"{100 * level:g}%" for level in (0.8, 0.9, 0.95, 0.99, 0.999)}


@section("draw")
def model(page: Page) -> h.Node:
    parts = {
        "Coefficients": estimates,
        "ANOVA": anova,
        "Checks": checks,
        "Compare": choosing.compare,
        "Add a predictor": choosing.candidates,
        "Select": choosing.select,
        "Transform": remedies.transform,
        "Errors": remedies.errors,
        "Robust": remedies.robust,
        "Predict": predicting.predict,
    }
    return tabbed(page, "model", {title: part.nested() for title, part in parts.items()})


@section("later")
def estimates(page: Page) -> h.Node:
    scene, fit, analysis = page.scene, page.scene.fit, page.analysis
    level = labelled(
        setting("level"),
        "Confidence",
        LEVELS | {str(analysis.level): f"{100 * analysis.level:g}%"},
        str(analysis.level),
    )
    kinds = ERRORS | {
        "hc3": "HC3 (uneven spread)",
        "newey_west": f"Newey-West ({count(usual_lags(fit), 'lag')})",
    }
    controls = fields(level, labelled(setting("errors"), "Standard errors", kinds, analysis.errors))
    whole = scene.coefficients(fit).join(fitlens.effect_sizes(fit)).rename(index=fit.labels)
    names = [quote(name) for name in coefficients(scene)]
    hint = f"{names[0]} = {names[1]}" if len(names) > 2 else f"{names[0]} = 0.5"
    text, typing = typed(page, "estimates.hypothesis", "Hypothesis", size=60, hint=hint)

    def tested() -> h.Node:
        test = fitlens.hypothesis(fit, text, analysis.errors)
        verdict = "rejected" if test.p < scene.alpha else "not rejected"
        return [
            h.p[
                h.b[f_text(test.f, test.df, test.df_residual, test.p)],
                f": {verdict} at the {100 * scene.alpha:g}% level.",
            ],
            table(test.parts, "Left less right"),
        ]

    return [
        box("Coefficients", controls, table(whole), about=f"{scene.method}."),
        box(
            "Test a hypothesis",
            fields(typing),
            tested if text.strip() else None,
            about="Equations in the coefficients; put commas between several to test them together. A factor's name"
            " stands for all its coefficients.",
        ),
    ]


@section("later")
def anova(page: Page) -> h.Node:
    fit, s = page.scene.fit, page.scene.fit.summary
    r2 = "R²" if fit.formula.intercept else "Uncentred R²"
    figures = {
        r2: s.r2,
        "Adjusted": s.adj_r2,
        "Predicted": fitlens.predicted_r2(fit),
        "s": s.sigma,
        "PRESS": s.press,
        "AIC": s.aic,
        "BIC": s.bic,
    }
    kinds = {
        "model": ("Analysis of variance", "All terms together. These tests use classical standard errors."),
        "sequential": (
            "Sequential sums of squares (type I)",
            "Each term after those above it, so the order matters.",
        ),
        "partial": (
            "Partial sums of squares (type II)",
            "Each term after all others, bar interactions that contain it.",
        ),
    }
    return [
        box(
            "The fit",
            h.div(".figures")[
                [
                    h.div[h.small[name], h.b[number(value, 5 if "IC" in name else 4)]]
                    for name, value in figures.items()
                ]
            ],
        ),
        [
            box(title, html_table(readable(fitlens.anova(fit, kind)).replace("–", "")), about=about)
            for kind, (title, about) in kinds.items()
        ],
    ]


@section("later")
def checks(page: Page) -> h.Node:
    fit = page.scene.fit

    def tests() -> h.Node:
        found = fitlens.checks(fit)[["statistic", "df", "p"]]
        if found.empty:
            return h.p["No check applies to a perfect fit, or to so few rows."]
        meanings = [
            CHECKS[name][1] if p < page.scene.alpha else ""
            for name, p in zip(found.index, found.p, strict=True)
        ]
        cells = table(found.assign(Suggests=meanings).rename(index=lambda name: CHECKS[name][0]), digits=3)
        serial = found.p.get("durbin_watson", 1) < page.scene.alpha and not fit.design.whitening
        cure = button("Fit AR(1) errors", action("change", {"ar1": "prais-winsten"}))
        return [h.div(".worded")[cells], h.div(".buttons")[cure if serial else None]]

    def indices() -> h.Node:
        found = fitlens.condition_indices(fit)
        shares = found.iloc[:, 1:].map("{:.2f}".format).rename(columns=fit.labels)
        return html_table(shares.set_axis(pd.Index(map(number, found.iloc[:, 0]))), "Index")

    return [
        box(
            "Checks of the assumptions",
            fields(remedies.order_menu(page)),
            tests,
            about="With this many tests, one small p is common by chance. The findings allow for that.",
        ),
        h.div(".pairs")[card("acf", "acf"), card("potential", "potential")],
        box(
            "Variance inflation",
            lambda: table(fitlens.vif(fit), digits=3),
            about="How many times collinearity multiplies a term's variance. Above 10, or above 3.2 adjusted, is "
            "usually a concern.",
            name="vif",
        ),
        box(
            "Condition indices",
            indices,
            about="An index above 30 marks a near dependence among the columns whose variance proportions in that "
            "row are above 0.5.",
        ),
    ]
