"""Choosing among models: two side by side, one more predictor, or a stepwise path."""

from collections.abc import Iterator
from contextlib import suppress

import htpy as h
import pandas as pd
from markupsafe import Markup

import fitlens
from components.cards import Work, box, fields, gradually, in_one_step, is_slow, now_and_then, table, working
from components.forms import action, button, choice, pick, typed
from components.page import Page, section
from components.panels import card
from fitlens.data.columns import kind
from fitlens.errors import InputError
from fitlens.export.tables import html_table, readable, side_by_side
from fitlens.inference.coefficients import ERRORS
from fitlens.inference.models import unused_columns
from fitlens.inference.selection import selection_steps
from fitlens.model.formula import Formula
from fitlens.model.syntax import quote
from fitlens.plots.model import with_candidate
from fitlens.scene import Scene
from fitlens.words import count, f_text, number, p_value, shorten

MOST_CANDIDATES = 60


def adopt(formula: str, label: str = "Use this model", primary: bool = False) -> h.Element:
    return button(label, action("change", {"formula": formula}), primary)


def _classical(page: Page) -> h.Node:
    if page.scene.errors == "classical":
        return None
    return h.p(".note")[
        f"These F tests use classical errors. To test with {ERRORS[page.scene.errors]} errors, use the larger "
        "model and type a hypothesis under Coefficients."
    ]


def _fewer_rows(page: Page, n: int) -> h.Node:
    lost = page.scene.fit.n - n
    return (
        h.p(".note")[
            f"This uses the {n:,} rows that are complete for every term, {lost:,} fewer than the current fit."
        ]
        if lost
        else None
    )


@section("later")
def compare(page: Page) -> Iterator[h.Node]:
    scene, fit = page.scene, page.scene.fit
    smaller = Formula(
        fit.formula.response, fit.formula.terms[:-1], fit.formula.intercept or len(fit.formula.terms) == 1
    )
    text, typing = typed(page, f"compare.formula {fit.formula}", "The other model", str(smaller), size=70)

    def compared() -> h.Node:
        test = fitlens.compare(fit, text)
        if test.nested and test.df:
            better = (
                "fits significantly better" if test.p < scene.alpha else "does not fit significantly better"
            )
            verdict: h.Node = [
                h.b[f_text(test.f, test.df, test.df_residual, test.p)],
                f": the larger model {better}.",
            ]
        elif test.first.formula.response != test.second.formula.response:
            verdict = "The responses differ, so neither an F test nor R², s or AIC can compare these models."
        else:
            verdict = (
                "These are the same model."
                if test.nested
                else "Neither model contains the other, so there is no F test. Compare AIC or BIC: lower is better."
            )
        both = [
            (name, Scene(each, alpha=scene.alpha, errors=scene.errors))
            for name, each in (("Current", test.first), ("Other", test.second))
        ]
        return [
            h.p[verdict],
            _classical(page) if test.nested and test.df else None,
            _fewer_rows(page, test.first.n),
            h.div(".compact")[html_table(side_by_side(both))],
            h.div(".buttons")[adopt(text, "Use the other model")],
        ]

    for stage in gradually(page, "compare", ("models", text), in_one_step(compared)):
        models = Markup(box("Two models, on the same rows", fields(typing), stage))
        if is_slow(page):
            yield models
    yield from ([models, groups] for groups in _groups(page))


def _groups(page: Page) -> Iterator[h.Node]:
    fit = page.scene.fit
    sample = fit.data.iloc[:: len(fit.data) // 2000 + 1]
    sizes = {
        name: sample[name].nunique() for name in sample.columns if name not in fit.formula.response.columns
    }
    few = [
        name
        for name, size in sizes.items()
        if 1 < size <= min(fit.n / 4, 30 if kind(sample[name]) == "category" else 10)
    ]
    few = [name for name in few if kind(sample[name]) == "category"] + few
    column, picking = pick(page, "compare.group", "Groups", {name: name for name in few})

    def tested() -> h.Node:
        tests = fitlens.compare_groups(fit, column)
        cells = readable(tests[["f", "df", "df_residual", "p"]])
        cells["Answer"] = ["No" if p < page.scene.alpha else "They may" if p >= 0 else "–" for p in tests.p]
        separate, parallel = tests.against.iloc[0], tests.against.iloc[-1]
        return [
            html_table(cells, "Do they have"),
            _classical(page),
            h.div(".buttons")[adopt(parallel, "Use parallel lines"), adopt(separate, "Use separate lines")],
        ]

    title = "Do groups share a line?"
    if not few:
        yield box(title, h.p(".quiet")["No column sorts the rows into a few groups."])
        return
    for stage in gradually(page, "compare", ("groups", column), in_one_step(tested)):
        yield box(title, fields(picking), stage)


@section("later")
def candidates(page: Page) -> Iterator[h.Node]:
    scene, rows = page.scene, page.scene.remember("candidates", dict[str, h.Node])
    terms = {quote(name): name for name in unused_columns(scene.fit)[:MOST_CANDIDATES]}
    text, typing = typed(
        page, "candidates.typed", "Or any term, as in a formula", size=30, hint="I(x^2), x:z, log(w)"
    )
    chosen = text.strip() or choice(page, "candidates.term", terms)

    def work() -> Iterator[float]:
        for k, term in enumerate(terms):
            if term not in rows:
                rows[term] = _candidate_cells(scene, term)
                yield (k + 1) / len(terms)

    def listed(status: h.Node) -> h.Node:
        headings = [
            h.th(scope="col")[name]
            for name in ("Candidate", "Rows", "p", "Partial R²", "Largest move", "Verdict")
        ]
        body = [
            h.tr[
                h.th(scope="row")[
                    h.button(
                        ".cell",
                        action("show", {"candidates.term": term, "candidates.typed": ""}),
                        aria_pressed=str(term == chosen).lower(),
                    )[name]
                ],
                rows[term],
            ]
            for term, name in terms.items()
            if term in rows
        ]
        grid = h.div(".table-box.worded")[h.table(".numbers.targets")[h.thead[h.tr[headings]], h.tbody[body]]]
        about = (
            "Each is tried alone. A move is how far another coefficient shifts, in its own standard "
            "errors; more than 1 counts as large."
        )
        return box(
            "What would another predictor add?",
            status,
            _classical(page),
            grid if terms else h.p["No other column can join the model."],
            fields(typing),
            about=about,
        )

    for done in now_and_then(page, "candidates", work()):
        yield listed(working("candidates", done))
    if rows.keys() < terms.keys():
        yield listed(working("candidates", None))
    else:
        yield [listed(None), _candidate(page, chosen) if chosen else None]


def _candidate_cells(scene: Scene, term: str) -> h.Node:
    try:
        found = fitlens.candidate(scene.fit, term, scene.alpha)
    except InputError as error:
        return h.td(".quiet", colspan=5)[str(error)]
    move = found.shifts.abs().max()
    return [
        h.td[text]
        for text in (
            f"{found.after.n:,}",
            p_value(found.p),
            number(found.partial_r2),
            number(move, 2),
            found.verdict.capitalize(),
        )
    ]


def _candidate(page: Page, term: str) -> h.Node:
    def moves() -> h.Node:
        found = with_candidate(page.scene, term)
        before, after = found.before.coefficients.estimate, found.after.coefficients.estimate
        cells = pd.DataFrame({"Without": before, "With": after, "Move": found.shifts}).reindex(after.index)
        test = f_text(found.f, len(found.added), found.after.df_residual, found.p)
        return [
            h.p[h.b[test], f": {found.verdict}."],
            _fewer_rows(page, found.after.n),
            table(cells.rename(index=found.after.labels), digits=3),
            h.div(".buttons")[adopt(str(found.after.formula), "Add it", primary=True)],
        ]

    plots = []
    with suppress(InputError):
        added = with_candidate(page.scene, term).added[:4]
        plots = [
            card(f"candidate-{k}", "candidate", term=term, coefficient=name) for k, name in enumerate(added)
        ]
    return h.div(".pairs")[box(f"Adding {term}", moves), plots]


@section("later")
def select(page: Page) -> Iterator[h.Node]:
    fit, others = page.scene.fit, " + ".join(map(quote, unused_columns(page.scene.fit)[:MOST_CANDIDATES]))
    direction, directions = pick(
        page,
        "select.direction",
        "Direction",
        {"stepwise": "Stepwise", "backward": "Backward", "forward": "Forward"},
    )
    criterion, criteria = pick(
        page,
        "select.criterion",
        "By",
        {"aic": "AIC", "bic": "BIC", "p": f"p-value, at {100 * page.scene.alpha:g}%"},
    )
    scope, typing = typed(
        page, f"select.scope {fit.formula}", "Also consider", others, size=50, hint="z + x:z"
    )

    def path() -> Work:
        taken, terms = [], len(fit.formula.terms) + scope.count("+") + 1
        for step in selection_steps(fit, direction, criterion, scope.strip() or None, page.scene.alpha):
            taken.append(step)
            yield len(taken) / max(terms + 1, len(taken) + 1)  # a guess: the path's length is not known
        steps = pd.DataFrame(taken)
        cells = readable(steps[["aic", "bic"]], 5).join(readable(steps[["adj_r2", "p", "formula"]]))
        cells["Formula"] = [shorten(formula, 90) for formula in steps.formula]
        cells[" "] = pd.Series(
            [adopt(formula, "Use", k == len(steps) - 1) for k, formula in enumerate(steps.formula)],
            dtype=object,
        )
        ending = (
            f"It stops after {count(len(steps) - 1, 'step')}."
            if len(steps) > 1
            else "No step improves on the start."
        )
        return [
            _fewer_rows(page, int(steps.n.iloc[0])),
            h.div(".path")[html_table(cells.set_axis(list(steps.change)), "Step")],
            h.p[ending],
            _classical(page),
        ]

    about = (
        "Factors move whole, and interactions keep their parts. After any selection, the p-values and "
        "intervals of the chosen model are too hopeful."
    )
    for stage in gradually(page, "select", (direction, criterion, scope), path()):
        yield box("Select terms", fields(directions, criteria, typing), stage, about=about)
