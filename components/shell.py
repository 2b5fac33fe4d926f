"""The page: a sidebar, tabs over the views, and the coefficients beside them."""

import os
from typing import Any

import dash_mantine_components as dmc
from dash import html

from components import (
    aside,
    data,
    exports,
    findings,
    ids,
    importing,
    lessons,
    model,
    panels,
    sandbox,
    sensitivity,
    shortcuts,
    strip,
)
from components.forms import action
from components.sidebar import sidebar
from fitlens.analysis import example
from fitlens.export.tables import STYLE
from fitlens.plots.theme import FONT, THEMES, css_variables

INDEX = f"""<!DOCTYPE html>
<html lang="en">
<head>{{%metas%}}<title>{{%title%}}</title><link rel="icon" href="assets/icon.svg">{{%css%}}
<style>{css_variables()}{STYLE}</style></head>
<body>{{%app_entry%}}<input id="file" type="file" hidden aria-label="Data file">
<div id="spares" aria-hidden="true"></div><svg id="outline" aria-hidden="true"><polygon/><g/></svg>
<footer>{{%config%}}{{%scripts%}}{{%renderer%}}</footer>
<script defer src="plotly.js"></script><script type="module" src="assets/js/main.js"></script></body>
</html>"""


def views() -> dict[str, Any]:
    return {
        "Diagnose": panels.diagnose.placeholder("fill"),
        "Predictors": panels.predictors.placeholder("fill"),
        "Data": data.view(),
        "Model": model.model.placeholder("fill"),
        "Sensitivity": sensitivity.sensitivity.placeholder("fill"),
        "Lessons": lessons.lessons.placeholder("fill"),
    }


def layout() -> dmc.MantineProvider:
    start: dict[str, Any] = {
        "data-start": os.environ.get("FITLENS_START") or example("duncan").model_dump_json()
    }
    start["data-watched"] = "yes" * ("FITLENS_WATCH" in os.environ)
    shell = dmc.AppShell(
        [
            dmc.AppShellHeader(_header()),
            dmc.AppShellNavbar(sidebar()),
            dmc.AppShellMain(_main()),
            dmc.AppShellAside(_aside()),
        ],
        header={"height": 46},
        navbar={"width": 228, "breakpoint": 0},
        aside={"width": 300, "breakpoint": 0},
        transitionDuration=0,
    )
    dialogs = [
        html.Dialog(section.placeholder(), id=f"dialog-{section.name}", **_label(section.name.capitalize()))
        for section in (
            importing.preview,
            importing.paste,
            importing.uploads,
            exports.paper,
            shortcuts.shortcuts,
        )
    ]
    floating = [
        html.Div(id="hover", role="tooltip", hidden=True),
        html.Div(id="status", role="status", hidden=True),
    ]
    accent = [THEMES["light"]["point"]] * 10
    return dmc.MantineProvider(
        html.Div([shell, *dialogs, *floating], id="app", **start),
        theme={
            "fontFamily": FONT,
            "colors": {"accent": accent},
            "primaryColor": "accent",
            "defaultRadius": 6,
        },
        defaultColorScheme="auto",
    )


def _button(icon: str, label: str, name: str, *arguments: str) -> html.Button:
    return html.Button(className=f"icon {icon}", title=label, **action(name, *arguments), **_label(label))


def _label(text: str) -> dict[str, Any]:
    return {"aria-label": text}


def _header() -> list[Any]:
    tabs = dmc.TabsList([dmc.TabsTab(name, value=name.lower()) for name in views()])
    return [
        html.H1([html.Img(src="assets/icon.svg", alt=""), "fitlens"]),
        dmc.Tabs(tabs, id=ids.VIEW, value="diagnose"),
        strip.model_line.placeholder("model-line"),
        _button("undo", "Undo (Ctrl+Z)", "undo"),
        _button("redo", "Redo (Ctrl+Shift+Z)", "redo"),
        exports.share_menu(),
        exports.export_menu(),
        _button("left", "Show or fold the model ([)", "fold", "left"),
        _button("right", "Show or fold the coefficients (])", "fold", "right"),
        _button("projector", "Projector mode (P)", "toggle", "projector"),
        _button("keyboard", "Keyboard shortcuts (?)", "dialog", "shortcuts"),
        dmc.ColorSchemeToggle(
            lightIcon=html.Span(className="icon sun"),
            darkIcon=html.Span(className="icon moon"),
            color="gray",
            **_label("Switch between light and dark"),
        ),
    ]


def _main() -> list[Any]:
    marks: dict[str, dict[str, Any]] = {name: {"data-view": name.lower()} for name in views()}
    stack = [html.Div(view, className="view", hidden=True, **marks[name]) for name, view in views().items()]
    return [
        lessons.lesson.placeholder(),
        sandbox.generator.placeholder(),
        html.Div(
            [
                strip.summary.placeholder("summary"),
                strip.brief.placeholder("brief"),
                strip.tools.placeholder("tools"),
            ],
            className="strip",
        ),
        html.Div([*stack, strip.problem.placeholder("problem")], className="views"),
        strip.legend.placeholder("legend"),
    ]


def _aside() -> list[Any]:
    rows = [
        aside.selected.placeholder("selected"),
        aside.excluded.placeholder(),
        aside.left_out.placeholder(),
    ]
    return [
        html.Div(
            [html.H2("Coefficients"), aside.coefficients.placeholder()], className="coefficients", tabIndex=0
        ),
        html.Div([html.H2("Findings"), findings.findings.placeholder()], className="findings", tabIndex=0),
        html.Div(rows, className="row-lists"),
    ]
