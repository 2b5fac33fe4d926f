"""The Sensitivity view: which rows overturn a result, and which hide each other."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import htpy as h
import pandas as pd

from components import whatif
from components.cards import now_and_then, working
from components.forms import action, button, choice, tabbed
from components.page import Page, section
from components.panels import card
from fitlens.diagnostics.overturn import Progress, search
from fitlens.errors import InputError
from fitlens.export.tables import html_table, readable
from fitlens.plots.predictors import coefficients
from fitlens.plots.sensitivity import resistant_fit
from fitlens.scene import Scene
from fitlens.words import count, listing, number, p_value

GOALS = {
    "sign": "Flip its sign",
    "significance": "Change its significance",
    "opposite": "Significant the other way",
}
Target = tuple[str, str]  # a coefficient and a goal


@dataclass(frozen=True)
class Answer:
    """What is shown of a finished search. Its refit is not kept, as a wide model has hundreds."""

    text: str
    rows: list[Hashable] = field(default_factory=list)  # those found, or else the nearest miss
    found: bool = False
    remark: str = "–"


def _answer(last: Progress) -> Answer:
    if last.found is None:
        return Answer(last.text, last.rows, False, f"none found, up to {last.most:,}")
    return Answer(last.text, last.rows, True, "smallest" if last.found.smallest else "found")


@section("draw")
def sensitivity(page: Page) -> h.Node:
    parts: dict[str, h.Node] = {
        "Overturn": [overturn_detail.nested(), overturn.nested()],
        "Masking": masking.nested(),
        "Exclude by rule": whatif.rule.nested(),
        "Scenarios": whatif.scenarios.nested(),
    }
    return tabbed(page, "sensitivity", parts)


def _finished(scene: Scene) -> dict[Target, Answer]:
    return scene.remember("overturn", dict)


def _search(scene: Scene, targets: list[Target]) -> Iterator[float]:
    finished = _finished(scene)
    for k, target in enumerate(targets):
        if target not in finished:
            try:
                for progress in search(scene.fit, *target, alpha=scene.alpha):
                    yield (k + progress.done) / len(targets)
                finished[target] = _answer(progress)
            except InputError as error:
                finished[target] = Answer(str(error))


def _focus(page: Page) -> Target:
    return choice(page, "overturn.coefficient", coefficients(page.scene)), choice(
        page, "overturn.goal", GOALS
    )


@section("later")
def overturn(page: Page) -> Iterator[h.Node]:
    targets = [(name, goal) for name in coefficients(page.scene) for goal in GOALS]
    targets.sort(key=lambda target: target == _focus(page))  # the detail is searching for that one
    for done in now_and_then(page, "overturn", _search(page.scene, targets)):
        yield _table(page, working("overturn", done))
    yield _table(page, None if _finished(page.scene).keys() >= set(targets) else working("overturn", None))


def _table(page: Page, status: h.Node) -> h.Element:
    scene, focus = page.scene, _focus(page)

    def cell(name: str, goal: str) -> h.Element:
        result = _finished(scene).get((name, goal), Answer("", remark="…"))
        text = [h.b[count(len(result.rows), "row")] if result.found else None, h.small[result.remark]]
        chosen = action("show", {"overturn.coefficient": name, "overturn.goal": goal})
        return h.td[h.button(".cell", chosen, aria_pressed=str((name, goal) == focus).lower())[text]]

    now = scene.fit.coefficients
    rows = [
        h.tr[
            h.th(scope="row")[label],
            h.td[number(now.estimate[name])],
            h.td[p_value(now.p[name])],
            [cell(name, goal) for goal in GOALS],
        ]
        for name, label in coefficients(scene).items()
    ]
    headings = [h.th(scope="col")[title] for title in ["Coefficient", "Estimate", "p", *GOALS.values()]]
    return h.div(".card")[
        h.div(".heading")[h.h2[f"How many of the {scene.fit.n:,} rows would it take?"], status],
        h.div(".table-box")[h.table(".numbers.targets")[h.thead[h.tr[headings]], h.tbody[rows]]],
        h.p(".quiet")[
            "This is not a list of rows to delete. Any weak effect can be overturned by removing the rows that "
            "support it most, even when nothing is wrong with them; a small number says that the conclusion is "
            "fragile, and which rows to check. “Smallest” is proved; “found” means that a smaller set may exist. "
            f"Significance is at {100 * scene.alpha:g}%, with classical standard errors."
        ],
    ]


@section("later")
def overturn_detail(page: Page) -> Iterator[h.Node]:
    scene, (name, goal) = page.scene, _focus(page)
    title = h.h2[f"{coefficients(scene)[name]}: {GOALS[goal].lower()}"]
    for done in now_and_then(page, "overturn", _search(scene, [(name, goal)])):
        yield h.div(".beside")[h.div(".card")[title, working("overturn", done)]]
    result = _finished(scene).get((name, goal))
    if result is None:
        yield h.div(".beside")[h.div(".card")[title, working("overturn", None)]]
        return
    positions = scene.fit.data.index.get_indexer(pd.Index(result.rows))
    found = [h.p[listing(scene.names(positions), 30)], _select(result.rows)] if result.found else None
    plot = (
        card("removal", "removal", coefficient=name, rows=",".join(map(str, positions)))
        if result.rows
        else None
    )
    yield h.div(".beside")[h.div(".card")[title, h.p[result.text], found], plot]


def _select(rows: list) -> h.Element:
    return h.div(".buttons")[
        button(
            f"Select {count(len(rows), 'row')} in all panels",
            action("reveal", {"view": "diagnose"}, None, rows),
            primary=True,
        )
    ]


@section("later")
def masking(page: Page) -> h.Node:
    scene, fit, found = page.scene, page.scene.fit, resistant_fit(page.scene)
    rows = list(found.outliers)
    ordinary = fit.data.index[fit.used & (abs(fit.measures.studentized) > found.residual_cutoff)]

    def named(labels: list | pd.Index) -> str:
        return scene.listed(labels, 15) or "no row"

    estimates = pd.DataFrame(
        {"Least squares": fit.coefficients.estimate, "High-breakdown fit": found.estimates}
    )
    return [
        h.div(".pairs")[card("unmasked", "unmasked"), card("masked", "influence")],
        h.div(".card")[
            h.h2["Outliers in a group hide each other"],
            h.p[
                "They drag least squares towards them, so that their own residuals look ordinary and other rows take "
                "the blame. A high-breakdown fit follows the majority of the rows instead."
            ],
            h.p[
                h.b[f"Residual beyond {number(found.residual_cutoff)}, by least squares: "],
                named(ordinary),
                ".",
            ],
            h.p[h.b["By the high-breakdown fit, worst first: "], named(rows), "."],
            _select(rows) if rows else None,
            html_table(readable(estimates.rename(index=fit.labels))),
        ],
    ]
