"""Inputs and buttons for sections. `action` makes a button act; the others say where an input's value goes."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import htpy as h
import orjson
from dash import html

from components.page import Page


def action(name: str, *arguments: object) -> dict[str, Any]:
    """The attributes that make a click run one of the actions in assets/js/actions.js."""
    return {
        "data-action": name,
        "data-args": orjson.dumps(arguments, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
    }


def option(name: str) -> dict[str, Any]:
    """The attributes of an input that sets one of the page's options."""
    return {"data-option": name, "name": name}


def setting(field: str, key: str | None = None) -> dict[str, Any]:
    """The attributes of an input that sets a field of the Analysis, or one entry of it. Empty removes it."""
    return {"data-setting": field, "data-key": key, "name": f"{field}.{key or ''}"}


def choice(page: Page, name: str, choices: Mapping[str, str]) -> str:
    """The option's value if it is still one of the choices, or else the first."""
    return page.options[name] if page.options.get(name) in choices else next(iter(choices), "")


def menu(attributes: Mapping[str, Any], label: str, choices: Mapping[str, str], chosen: str) -> h.Element:
    entries = [h.option(value=value, selected=value == chosen)[text] for value, text in choices.items()]
    return h.select(dict(attributes), aria_label=label)[entries]


def labelled(attributes: Mapping[str, Any], label: str, choices: Mapping[str, str], chosen: str) -> h.Element:
    return h.label[label, menu(attributes, label, choices, chosen)]


def pick(page: Page, name: str, label: str, choices: Mapping[str, str]) -> tuple[str, h.Element]:
    """An option's value, and the menu that sets it."""
    chosen = choice(page, name, choices)
    return chosen, labelled(option(name), label, choices, chosen)


def typed(
    page: Page, name: str, label: str, default: str = "", size: int = 8, hint: str = ""
) -> tuple[str, h.Element]:
    """An option's value, and the text box that sets it."""
    value = page.options.get(name, default)
    return value, h.label[
        label,
        h.input(
            option(name), value=value, size=size, placeholder=hint, autocomplete="off", spellcheck="false"
        ),
    ]


def segments(name: str, label: str, choices: Mapping[str, str], chosen: str) -> h.Element:
    radios = [
        h.label[h.input(option(name), type="radio", value=value, checked=value == chosen), text]
        for value, text in choices.items()
    ]
    return h.div(".segments", role="radiogroup", aria_label=label)[radios]


def tabbed(
    page: Page, name: str, parts: Mapping[str, h.Node], tools: Mapping[str, h.Node] | None = None
) -> h.Node:
    """A row of tabs over the part that is chosen, with that part's `tools` beside them."""
    titles = {title: title for title in parts}
    chosen = choice(page, name, titles)
    return [
        h.div(".toolbar")[
            segments(name, f"Part of the {name} view", titles, chosen), (tools or {}).get(chosen)
        ],
        parts[chosen],
    ]


def button(label: str, attributes: Mapping[str, Any], primary: bool = False) -> h.Element:
    return h.button(".button.primary" if primary else ".button", dict(attributes), type="button")[label]


def icon_button(icon: str, label: str, attributes: Mapping[str, Any]) -> h.Element:
    return h.button(f".icon.{icon}", dict(attributes), type="button", title=label, aria_label=label)


def dropdown(title: str, items: list[dmc.MenuItem], position: Any = "bottom-end") -> dmc.Menu:
    # The wrapper gets the menu's ARIA attributes, so it must be the button itself.
    wrapper: Any = {"component": "button", "className": "button menu-button", "w": "auto"}
    target = dmc.MenuTarget(html.Span(title), boxWrapperProps=wrapper)
    return dmc.Menu([target, dmc.MenuDropdown(items)], position=position, shadow="md")
