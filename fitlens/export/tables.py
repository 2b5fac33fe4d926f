"""Result tables for reading: headings in words and numbers rounded, as text or HTML."""

from collections.abc import Hashable

import htpy as h
import pandas as pd

from fitlens.data.columns import as_text
from fitlens.model.measures import NAMES
from fitlens.words import number, p_value

HEADINGS = {
    **NAMES,
    "estimate": "Estimate",
    "std_error": "Std. error",
    "lower": "Lower",
    "upper": "Upper",
    "standardized": "Standardized",
    "studentized": "Studentized",
}


def readable(table: pd.DataFrame, digits: int = 4) -> pd.DataFrame:
    def cell(column: Hashable, value: object) -> str:
        if isinstance(value, float):
            return p_value(value) if column == "p" else number(value, digits)
        return f"{value:,}" if type(value) is int else as_text(value)

    cells = {
        HEADINGS.get(str(name), name): [cell(name, value) for value in table[name].tolist()] for name in table
    }
    return pd.DataFrame(cells, table.index)


def html_table(cells: pd.DataFrame, corner: str = "") -> h.Element:
    """A table of text, with the index as the heading of each row."""
    return h.div(".table-box", tabindex=0)[
        h.table(".numbers")[
            h.thead[
                h.tr[
                    h.th(scope="col")[corner] if corner else h.td,
                    (h.th(scope="col")[str(name)] for name in cells),
                ]
            ],
            h.tbody[
                [
                    h.tr[h.th(scope="row")[str(name)], [h.td[cell] for cell in row]]
                    for name, *row in cells.itertuples()
                ]
            ],
        ]
    ]
