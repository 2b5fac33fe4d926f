"""The Lessons view, and the bar that leads through a lesson above any view."""

from pathlib import Path

import htpy as h
from markupsafe import Markup

from components import lineup, sandbox
from components.forms import action, button, icon_button, tabbed
from components.page import Page, section
from fitlens import workspace
from fitlens.analysis import Analysis
from fitlens.errors import InputError
from fitlens.teaching.lesson import Lesson, filled, lesson_files, load, staged

POINTING = """#panel-NAME { outline: 2px solid var(--selected); outline-offset: -2px; }
[data-projector] .six > #panel-NAME { order: -1; grid-area: span 2 / span 2; }"""


@section("draw")
def lessons(page: Page) -> h.Node:
    parts = {
        "Lessons": catalogue.nested(),
        "Sandbox": sandbox.sandbox(page),
        "Generator": sandbox.generators(),
        "Lineup": lineup.lineup.nested(),
    }
    return tabbed(page, "lessons", parts)


def _go(name: str, path: Path, lesson: Lesson, step: int, answered: bool = False) -> dict[str, str]:
    analysis, shown = staged(path, lesson, step, answered)
    place = {"lesson.name": name, "lesson.step": str(step), "lesson.answered": "yes" * answered}
    return action("visit", analysis.model_dump(), shown | place)


@section("later")
def catalogue(page: Page) -> h.Node:
    def tile(name: str, path: Path) -> h.Element:
        try:
            lesson = load(path)
            return h.button(".card.tile", _go(name, path, lesson, 0))[
                h.b[lesson.title],
                h.span[lesson.summary],
                h.small[f"{len(lesson.steps)} steps. {lesson.credit}"],
            ]
        except InputError as error:
            return h.p(".note")[str(error)]

    return [
        h.p(".quiet")[
            "A lesson sets up the real dashboard. Your own analysis is kept, and is there when you leave."
        ],
        h.div(".tiles")[[tile(*entry) for entry in lesson_files().items()]],
    ]


@section("draw")
def lesson(page: Page) -> h.Node:
    name = page.options.get("lesson.name", "")
    if (path := lesson_files().get(name)) is None:
        return None
    lesson = load(path)
    k, answered = (
        min(int(page.options.get("lesson.step", 0)), len(lesson.steps) - 1),
        bool(page.options.get("lesson.answered")),
    )
    step, last = lesson.steps[k], k + 1 == len(lesson.steps)
    try:
        # Figures are from the fit that the words are about, whatever the student has done since.
        asked = staged(path, lesson, k, False)[0]
        about = staged(path, lesson, k, True)[0] if answered else asked
        question = filled(step.question, workspace.scene(asked))
        text = filled(step.explanation if answered else step.task, workspace.scene(about))
        strayed = answered and _fit_key(about) != _fit_key(page.analysis)
    except InputError as error:
        question, text, strayed = step.question, str(error), False
    if answered:
        forward = (
            button("Finish", action("leave"), True)
            if last
            else button("Next", _go(name, path, lesson, k + 1), True)
        )
    else:
        forward = button("Explain", _go(name, path, lesson, k, True), True)
    return h.div(
        ".lesson" if answered else ".lesson.asking",
        role="region",
        aria_label="Lesson",
        data_step=f"{name} {k} {answered}",
        data_panel_name=step.panel,
    )[
        h.div(aria_live="polite")[
            h.small[f"{lesson.title}, step {k + 1} of {len(lesson.steps)}"],
            h.h2[question],
            h.p(class_={"quiet": not answered})[
                text,
                " ",
                h.button(".link", _go(name, path, lesson, k, True))["Show this fit again"]
                if strayed
                else None,
            ],
        ],
        h.div(".buttons")[
            button("Back", _go(name, path, lesson, k - (not answered))) if k or answered else None,
            forward,
            icon_button("close", "Leave the lesson", action("leave")),
        ],
        h.style[Markup(POINTING.replace("NAME", step.panel))] if step.panel else None,
    ]


def _fit_key(analysis: Analysis) -> tuple[str, set[int]]:
    return workspace.model_key(analysis), set(analysis.excluded_rows)
