"""The Export menu, and the dialog with a table for a paper."""

import dash_mantine_components as dmc
import htpy as h
from dash import html
from markupsafe import Markup

from components.forms import action, button, dropdown
from components.importing import dialog_heading
from components.page import Page, section
from fitlens.export.downloads import DOWNLOADS
from fitlens.export.paper import paper_table

STYLES = {
    "html": "Copy for Word",
    "tsv": "Copy for a spreadsheet",
    "markdown": "Copy Markdown",
    "latex": "Copy LaTeX",
}


def share_menu() -> dmc.Menu:
    warning = html.Small("Anyone with the link can read the data. They work on a copy.")
    item = dmc.MenuItem(["Copy link", html.Br(), warning], **action("copyLink"))
    return dropdown("Share", [item])


def export_menu() -> dmc.Menu:
    items = [dmc.MenuItem(download.title, **action("download", name)) for name, download in DOWNLOADS.items()]
    items.insert(1, dmc.MenuItem("Coefficient table for a paper…", **action("dialog", "paper")))
    return dropdown("Export", items)


@section("later")
def paper(page: Page) -> h.Node:
    scene = page.scene
    tables = {name: (fit, scene.coefficients(fit)) for name, fit in scene.fits.items()}
    texts = {
        style: paper_table(tables, style, level=1 - scene.alpha, errors=scene.errors) for style in STYLES
    }
    buttons = [
        button(
            label,
            action("copy", texts["tsv"], texts[style]) if style == "html" else action("copy", texts[style]),
        )
        for style, label in STYLES.items()
    ]
    return [
        dialog_heading("Coefficient table"),
        h.div(".table-box.paper", tabindex=0)[Markup(texts["html"])],
        h.div(".buttons.end")[buttons],
    ]
