"""The sheet of keyboard shortcuts. assets/js/keys.js acts on them."""

import htpy as h

from components.importing import dialog_heading
from components.page import Page, section

KEYS = {
    "Tab": "Move among the controls and panels",
    "1 to 9": "Go to that panel",
    "↑ ↓": "In a panel, select rows from the top or the bottom, one at a time",
    "← →": "The same, from the left or the right",
    "Shift + arrow": "Add the next row to the selection",
    "X": "Exclude the selection",
    "R": "Restore the selection",
    "Esc": "Clear the selection, or close what is open",
    "Ctrl + Z": "Undo; with Shift, redo",
    "E": "Enlarge or shrink the panel",
    "+ − 0": "Zoom in on the selected row, out, or back to all",
    "Alt + arrow": "In the sandbox, move the selected point",
    "Delete": "In the sandbox, remove the selected points",
    "Page Down, Up": "In a lesson, go on or back",
    "P": "Projector mode",
    "[ ]": "Show or fold the left and the right panel",
    "?": "This sheet",
}


@section("later")
def shortcuts(page: Page) -> h.Node:
    return [
        dialog_heading("Keyboard shortcuts"),
        h.dl(".keys")[[(h.dt[h.kbd[key]], h.dd[effect]) for key, effect in KEYS.items()]],
    ]
