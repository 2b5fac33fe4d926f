"""The coefficients of several fits side by side, in numbers and interval bars."""

import math
from collections.abc import Mapping

import htpy as h
import numpy as np
import pandas as pd

from fitlens.diagnostics.comparison import changes
from fitlens.words import number, p_value

HEADINGS = {"all": "All rows", "preview": "If excluded"}
SHOWN = ("estimate", "lower", "upper", "p")  # picked by position: by name costs a twentieth of a refit


def comparison(
    tables: Mapping[str, pd.DataFrame], labels: Mapping[str, str], alpha: float = 0.05, now: str = "Now"
) -> h.Element:
    """`tables` holds a table of coefficients under "all", "now" or "preview", and `labels` the rows to show."""
    rows = {
        fit: dict(
            zip(table.index.tolist(), table.to_numpy()[:, list(map(list(table).index, SHOWN))], strict=True)
        )
        for fit, table in tables.items()
    }
    flags = {
        later: changes(tables[earlier], tables[later], alpha)
        for earlier, later in (("all", "now"), ("now", "preview"))
        if earlier in tables and later in tables
    }
    return h.table(".comparison")[
        h.thead[
            h.tr[
                h.td(".quiet")[f"{len(labels)} in all" * (len(labels) > 7)],
                (h.th(f".{fit}", scope="col")[(HEADINGS | {"now": now})[fit]] for fit in tables),
            ]
        ],
        (
            _coefficient(
                label,
                {fit: rows[fit].get(name) for fit in tables},
                {fit: flags[fit].get(name, []) for fit in flags},
                alpha,
            )
            for name, label in labels.items()
        ),
    ]


def _coefficient(
    label: str, fits: dict[str, np.ndarray | None], flags: dict[str, list[str]], alpha: float
) -> h.Element:
    known = {fit: values for fit, values in fits.items() if values is not None}
    ends = [0, *(end for values in known.values() for end in values[:3].tolist() if not math.isnan(end))]
    low, high = min(ends), max(ends)

    def at(value: float) -> float:
        return 100 * (value - low) / ((high - low) or 1)

    def cell(fit: str) -> h.Element:
        if fit not in known:
            return h.td(f".{fit}", title="Not estimable")["–"]
        estimate, lower, upper, p = known[fit]
        return h.td(f".{fit}", title=f"{100 * (1 - alpha):g}% interval: {number(lower)} to {number(upper)}")[
            h.b[number(estimate)], h.small[p_value(p, prefix=True)]
        ]

    bars = [
        h.div(f".bar.{fit}", style=f"--from:{at(lower):.1f}%;--to:{at(upper):.1f}%;--at:{at(estimate):.1f}%")
        for fit, (estimate, lower, upper, _) in known.items()
        if fit != "all" or not np.array_equal(known[fit], known.get("now", []))
    ]
    badges = [
        h.span(f".flag.{fit}")[("If excluded: " if fit == "preview" else "") + ", ".join(words)]
        for fit, words in flags.items()
        if words
    ]
    matters = any(p < alpha for fit, (*_, p) in known.items() if fit != "preview")  # unlike the sign of noise
    return h.tbody(class_={"changed": bool(flags.get("now")) and matters})[
        h.tr[h.th(scope="row", title=label)[label], map(cell, fits)],
        h.tr[
            h.td(colspan=len(fits) + 1)[
                h.div(".bars", style=f"--zero:{at(0):.1f}%", aria_hidden="true")[bars], badges
            ]
        ],
    ]
