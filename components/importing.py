"""The dialogs that bring data in: the preview of a file, pasted cells, and one's own uploads."""

import dataclasses
from contextlib import suppress
from typing import Any

import flask
import htpy as h

from components.forms import action, button, icon_button, menu
from components.page import Page, section
from fitlens import workspace
from fitlens.analysis import Source
from fitlens.data import store
from fitlens.data.columns import as_text, has_numbers, kind
from fitlens.data.table import Table
from fitlens.errors import InputError
from fitlens.export.tables import html_table
from fitlens.words import count, shorten

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp949": "Korean (CP949)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB18030)",
}
MENUS = {
    "encoding": ("Encoding", ENCODINGS),
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "date_order": ("Dates", {"dmy": "Day first", "mdy": "Month first"}),
}


def dialog_heading(title: str) -> h.Element:
    return h.div(".heading")[h.h2[title], icon_button("close", "Close", action("closeDialog"))]


@section("later")
def preview(page: Page) -> h.Node:
    draft = page.draft or page.analysis.source
    heading = dialog_heading(draft.name)
    try:
        table = workspace.table(draft)
    except InputError as error:
        ways = [
            button(label, action("reread", fields)) for label, fields in getattr(error, "choices", {}).items()
        ]
        return [
            heading,
            h.p(".note", role="alert")[str(error)],
            h.div(".buttons")[ways],
            _settings(draft, None),
            h.div(".buttons.end")[
                h.p(".quiet")["Your current work is untouched."],
                button("Close", action("closeDialog")),
            ],
        ]
    data = table.data
    shown = data.iloc[[*range(6), -2, -1] if len(data) > 8 else slice(None), :40]
    cells = shown.astype(object).map(lambda value: shorten(as_text(value), 30))
    cells.columns = [f"{name}\n{kind(data[name])}" for name in shown]
    remarks = [
        h.p(".note")[
            note.text,
            " ",
            h.button(".link", action("reread", note.undo))[_undo_label(note.undo)] if note.undo else None,
        ]
        for note in table.notes
    ]
    if not has_numbers(data):
        remarks.append(
            h.p(".note")[
                "No column was read as numbers, so there is nothing to model. Check the settings above."
            ]
        )
    return [
        heading,
        _settings(draft, table),
        remarks,
        html_table(cells, "Row"),
        h.div(".buttons.end")[
            h.p(".quiet")[f"{count(len(data), 'row')}, {count(data.shape[1], 'column')}"],
            button("Cancel", action("closeDialog")),
            button("Use this table", action("useDraft"), primary=True),
        ],
    ]


def _undo_label(fields: dict[str, Any]) -> str:
    if "keep" in fields or "header_row" in fields:
        return "Bring back"
    if "sheet" in fields:
        return f"Read {fields['sheet']}"
    if "text" in fields:
        return "Leave as text"
    if "missing" in fields:
        return "Treat as missing"
    chosen = (MENUS[name][1].get(value, value) for name, value in fields.items() if name in MENUS)
    return next((f"Read as: {label}" for label in chosen), "Change")


def _settings(draft: Source, table: Table | None) -> h.Element:
    asked, sheets = draft.reading, table.sheets if table else ()
    if table is None and asked.sheet:  # so that an empty sheet is no dead end
        with suppress(InputError):
            sheets = workspace.table(Source(key=draft.key, name=draft.name)).sheets
    used = dataclasses.asdict(table.reading if table else asked)
    menus = {"sheet": ("Sheet", {name: name for name in sheets})} if sheets else {}
    menus |= {
        name: entry
        for name, entry in MENUS.items()
        if used[name] or not (table or sheets) or name == "date_order"
    }
    fields = []
    for name, (label, choices) in menus.items():
        value = used[name] or ""
        listed = {"": "Work it out", **choices, **({} if value in {*choices, ""} else {value: value})}
        fields.append(h.label[label, menu({"data-reading": name, "name": name}, label, listed, value)])
    header = h.input(
        data_reading="header_row", name="header_row", type="number", min=0, value=str(used["header_row"])
    )
    missing = h.input(
        data_reading="missing", name="missing", value="; ".join(asked.missing), placeholder="-99; refused"
    )
    return h.div(".fields")[
        fields, h.label["Header row (0 for none)", header], h.label["Also treat as missing", missing]
    ]


@section("later")
def paste(page: Page) -> h.Node:
    return [
        dialog_heading("Paste cells"),
        h.textarea(
            rows=10,
            aria_label="Cells",
            autofocus=True,
            placeholder="Copy cells from a spreadsheet, with their header row, and paste them here.",
        ),
        h.div(".buttons.end")[button("Use these cells", action("usePasted"), primary=True)],
    ]


@section("later")
def uploads(page: Page) -> h.Node:
    files = [
        h.li[
            h.button(".link.name", action("review", Source(key=file.key, name=file.name).model_dump()))[
                file.name
            ],
            h.small[
                f"{file.size / store.MB:,.1f} MB" if file.size > store.MB else f"{file.size // 1024 + 1:,} kB"
            ],
            button("Delete", action("deleteUpload", file.key, file.name)),
        ]
        for file in store.uploads(flask.g.owner)
    ]
    return [
        dialog_heading("My uploads"),
        h.p(".quiet")[
            "Files uploaded from this browser stay on the server until you delete them or it needs the room."
        ],
        h.ul(".rows")[files] if files else h.p["You have none."],
    ]
