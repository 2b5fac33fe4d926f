"""Lessons are TOML files; docs/teaching.md says how to write one."""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

import fitlens
from fitlens import workspace
from fitlens.analysis import Analysis, Exclusion, Source, Value, example
from fitlens.data import store
from fitlens.data.examples import EXAMPLES
from fitlens.errors import InputError
from fitlens.model.fit import Fit
from fitlens.model.measures import NAMES
from fitlens.opening import first_look
from fitlens.scene import Scene
from fitlens.words import find, number, p_value

BUNDLED = Path(__file__).with_name("lessons")
BLANK = re.compile(r"\{(all\.)?(\w+)(?:\[([^{}]*)\])?\}")
Figure = Callable[[Fit, str, str], float]  # from the fit, the blank's name and what is in its brackets
FIGURES: dict[str, Figure] = {
    **dict.fromkeys(("n", "sigma", "r2", "adj_r2", "aic"), lambda fit, name, _: getattr(fit.summary, name)),
    **dict.fromkeys(
        ("estimate", "std_error", "t", "p"),
        lambda fit, name, key: fit.coefficients[name].iloc[fit.position(key)],
    ),
    **dict.fromkeys(NAMES, lambda fit, name, row: getattr(fit.measures, name)[int(row) - 1]),
    "vif": lambda fit, _, term: fitlens.vif(fit).gvif[term],
    "statistic": lambda fit, _, check: fitlens.checks(fit).statistic[check],
    "check_p": lambda fit, _, check: fitlens.checks(fit).p[check],
    "rho": lambda fit, *_: getattr(fit.design.whitening, "rho", float("nan")),
}


class Setup(Value):
    """What a step sets on the dashboard. What it leaves out stays as the lesson left it."""

    data: str | None = None  # an example's name, or a file beside the lesson
    formula: str | None = None
    weights: str | None = None
    ar1: str | None = None
    order: str | None = None
    label: str | None = None
    colour: str | None = None
    exclude: list[int] | None = None
    show: dict[str, str] = {}  # the view, and the panels' choices


class Step(Setup):
    question: str
    panel: str | None = Field(default=None, pattern=r"^[a-z0-9-]+$")
    task: str = ""
    answer: Setup | None = None  # the task, done; it is applied when the explanation is asked for
    explanation: str


class Lesson(Value):
    title: str
    summary: str = ""
    credit: str = ""
    steps: list[Step] = Field(min_length=1)


def lesson_files() -> dict[str, Path]:
    """The teacher's own, from the folder FITLENS_LESSONS, and then those that come with fitlens."""
    folders = [*map(Path, filter(None, [os.environ.get("FITLENS_LESSONS")])), BUNDLED]
    return {
        f"{k}/{path.stem}": path
        for k, folder in enumerate(folders, 2 - len(folders))
        for path in sorted(folder.glob("*.toml"))
    }


def load(path: Path) -> Lesson:
    try:
        return Lesson.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        raise InputError(f"{path.name} is not a lesson: {place}: {fault['msg']}.") from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path.name} cannot be read as UTF-8 TOML: {getattr(error, 'strerror', error)}."
        ) from error


def staged(path: Path, lesson: Lesson, step: int, answered: bool) -> tuple[Analysis, dict[str, str]]:
    """The dashboard at a step, from 0: the analysis, and the options that say what is shown."""
    setups = [setup for each in lesson.steps[: step + 1] for setup in (each, each.answer or Setup())]
    if not lesson.steps[0].data:
        raise InputError(f"The first step of {path.name} must name its data.")
    analysis, shown = example("duncan"), {"view": "diagnose"}
    for setup in setups if answered else setups[:-1]:
        analysis = _opening(path, setup.data) if setup.data else analysis
        changes: dict[str, Any] = setup.model_dump(
            include={"formula", "weights", "ar1", "order", "label", "colour"}, exclude_none=True
        )
        if setup.exclude is not None:
            changes["excluded"] = [Exclusion(rows=setup.exclude, reason="Lesson")] * bool(setup.exclude)
        analysis, shown = (
            analysis.but(**{k: None if v == "" else v for k, v in changes.items()}),
            shown | setup.show,
        )
    return analysis, shown


def _opening(path: Path, data: str) -> Analysis:
    if data in EXAMPLES:
        return example(data)
    try:
        with (path.parent / data).open("rb") as file:
            source = Source(key=store.put(file, Path(data).name, store.local_owner()), name=Path(data).name)
    except OSError as error:
        raise InputError(
            f"{path.name} needs {data}, which is neither an example nor a file beside it."
        ) from error
    return first_look(source, workspace.table(source).data)


def filled(text: str, scene: Scene) -> str:
    """The text with each blank, such as {estimate[income]}, filled from the fit; a dash where it has no such value."""

    def figure(blank: re.Match[str]) -> str:
        fit, name = scene.baseline if blank[1] else scene.fit, find(blank[2], FIGURES, "figure")
        try:
            value = FIGURES[name](fit, name, blank[3] or "") if fit else float("nan")
        except (LookupError, ValueError):  # the model has no such term or row
            value = float("nan")
        return (
            p_value(value, prefix=True)
            if name in ("p", "check_p")
            else f"{value:,}"
            if isinstance(value, int)
            else number(value)
        )

    return BLANK.sub(figure, text)
