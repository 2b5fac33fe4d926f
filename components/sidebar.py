"""The data set and the model: pickers, and the formula that they spell."""

from typing import Any

import dash_mantine_components as dmc
import htpy as h
from dash import html

from components import ids
from components.forms import action, dropdown
from components.page import Page, section
from fitlens import workspace
from fitlens.analysis import Analysis, example
from fitlens.data.columns import kind
from fitlens.data.examples import EXAMPLES
from fitlens.errors import InputError
from fitlens.model.formula import parse_formula, term_name, term_text
from fitlens.model.syntax import quote
from fitlens.words import count

PICKER: dict[str, Any] = {
    "size": "xs",
    "searchable": True,
    "data": [],
    "limit": 200,
    "nothingFoundMessage": "No such column",
}
OPTIONAL: dict[str, Any] = {**PICKER, "clearable": True, "clearButtonProps": {"aria-label": "Clear"}}


def sidebar() -> list[Any]:
    examples = [
        dmc.MenuItem(
            [chosen.title, html.Small(name)],
            className="example",
            **action("open", example(name).model_dump()),
        )
        for name, chosen in EXAMPLES.items()
    ]
    return [
        source.placeholder("source"),
        html.Div(
            [
                dmc.Button("Upload file", size="xs", **action("chooseFile")),
                dropdown("Examples", examples, "bottom-start"),
            ],
            className="pair",
        ),
        html.Div(
            [
                html.Button("Paste cells", className="link", **action("dialog", "paste")),
                html.Button("My uploads", className="link", **action("dialog", "uploads")),
            ],
            className="links",
        ),
        html.H2("Model"),
        dmc.Select(id=ids.RESPONSE, label="Response", allowDeselect=False, **PICKER),
        dmc.MultiSelect(
            id=ids.PREDICTORS, label="Predictors", placeholder="Add…", hidePickedOptions=True, **PICKER
        ),
        dmc.Checkbox(id=ids.INTERCEPT, label="Intercept", checked=True, size="xs"),
        dmc.Textarea(
            id=ids.FORMULA,
            label="Formula",
            size="xs",
            autosize=True,
            minRows=2,
            maxRows=8,
            spellCheck=False,
            description="As in R: log(x), a * b, I(x^2). Enter applies it.",
            inputWrapperOrder=["label", "input", "error", "description"],
        ),
        dmc.Select(id=ids.WEIGHTS, label="Weights", placeholder="None", **OPTIONAL),
        html.H2("Points"),
        dmc.Select(id=ids.LABEL, label="Label", placeholder="Row number", **OPTIONAL),
        dmc.Select(id=ids.COLOUR, label="Colour", placeholder="None", **OPTIONAL),
    ]


@section("draw")
def source(page: Page) -> h.Node:
    chosen = page.analysis.source
    table = workspace.table(chosen)
    size = f"{count(len(table.data), 'row')}, {count(table.data.shape[1], 'column')}"
    remarks = f" ({count(len(table.notes), 'note')})" if table.notes else ""
    return [
        h.b(title=chosen.name)[chosen.name],
        h.p(".quiet")[size],
        h.p(".quiet")[EXAMPLES[chosen.key].credit] if chosen.key in EXAMPLES else None,
        h.button(".link", action("review", chosen.model_dump()))[f"How it was read{remarks}"]
        if chosen.is_upload
        else None,
    ]


def picker_props(analysis: Analysis) -> dict[str, dict[str, Any]]:
    """What each picker shows. The values of the model's pickers are pieces of formula."""
    data = workspace.data(analysis)
    names = list(data.columns)
    kinds = {name: kind(data[name]) for name in names}
    props: dict[str, dict[str, Any]] = {
        ids.WEIGHTS: {
            "data": list(
                dict.fromkeys(
                    [*filter(None, [analysis.weights]), *(name for name in names if kinds[name] == "number")]
                )
            ),
            "value": analysis.weights,
        },
        ids.LABEL: {"data": names, "value": analysis.label},
        ids.COLOUR: {"data": names, "value": analysis.colour},
        ids.FORMULA: {"value": analysis.formula, "error": None},
    }
    try:
        formula = parse_formula(analysis.formula, names)
    except InputError as error:
        props[ids.FORMULA]["error"] = str(error)
        return props
    terms = {term_text(term): term_name(term) for term in formula.terms}
    responses = {quote(name): name for name in names if kinds[name] != "category" or data[name].dtype == bool}
    others = {quote(name): name for name in names if quote(name) != formula.response.text}
    return props | {
        ids.RESPONSE: {
            "data": _entries(responses | {formula.response.text: formula.response.name}),
            "value": formula.response.text,
        },
        ids.PREDICTORS: {"data": _entries(others | terms), "value": list(terms)},
        ids.INTERCEPT: {"checked": formula.intercept},
    }


def _entries(labels: dict[str, str]) -> list[dict[str, str]]:
    return [{"value": value, "label": label} for value, label in labels.items()]
