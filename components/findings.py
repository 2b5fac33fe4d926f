"""The findings beside the panels, each with a way to see it."""

import htpy as h

from components.forms import action, button
from components.page import Page, section
from fitlens.diagnostics.findings import Finding
from fitlens.inference.remedies import remedies
from fitlens.words import shorten


@section("later")
def findings(page: Page) -> h.Node:
    found = page.scene.findings
    if not found:
        return h.p(".quiet")[
            "Nothing stands out. That is no proof that the model is right: look at the panels too."
        ]
    return [
        h.details(".finding", open=k == 0, data_key=finding.kind)[
            h.summary[finding.title],
            h.p[finding.evidence],
            h.p(".quiet")[finding.meaning],
            h.div(".buttons")[_show(finding), _remedies(page, finding)],
        ]
        for k, finding in enumerate(found)
    ]


def _remedies(page: Page, finding: Finding) -> h.Node:
    found = page.scene.remember(
        ("remedies", finding.kind, finding.term), lambda: remedies(page.scene.fit, finding)
    )
    offers = [
        button(shorten(remedy.title, 36), action("change", remedy.changes))
        for remedy in found
        if page.analysis.but(**remedy.changes) != page.analysis
    ]
    if finding.rows:
        offers.append(
            button("Robust fit", action("show", {"view": "model", "model": "Robust", "robust.method": "mm"}))
        )
    return offers


def _show(finding: Finding) -> h.Element:
    diagnose = {"view": "diagnose"}
    where = {
        "curvature": (diagnose | {"ccpr.term": finding.term}, "ccpr")
        if finding.term
        else (diagnose | {"fitted.show": "studentized"}, "fitted"),
        "spread": (diagnose | {"fitted.show": "scale"}, "fitted"),
        "normality": (diagnose, "qq"),
        "autocorrelation": (diagnose | {"index.measure": "studentized"}, "index"),
        "collinearity": ({"view": "model", "model": "Checks"}, None),
        "outlier": (diagnose, "fitted"),
        "influence": (diagnose, "influence"),
        "masked": ({"view": "sensitivity", "sensitivity": "Masking"}, None),
    }
    rows = list(finding.rows) or None
    label = "Show me" if rows is None else "Show the row" if len(rows) == 1 else "Show the rows"
    return button(label, action("reveal", *where[finding.kind], rows))
