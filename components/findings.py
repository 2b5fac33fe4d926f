"""The findings beside the panels, each with a way to see it."""

import htpy as h

from components.page import Page, action, section
from fitlens.diagnostics.findings import Finding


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
            h.div(".buttons")[_show(finding)],
        ]
        for k, finding in enumerate(found)
    ]


def _show(finding: Finding) -> h.Element:
    diagnose = {"view": "diagnose"}
    where = {
        "curvature": (diagnose | {"ccpr.term": finding.term}, "ccpr")
        if finding.term
        else (diagnose | {"fitted.show": "studentized"}, "fitted"),
        "spread": (diagnose | {"fitted.show": "scale"}, "fitted"),
        "normality": (diagnose, "qq"),
        "autocorrelation": (diagnose | {"index.measure": "studentized"}, "index"),
        "collinearity": ({"view": "predictors", "grid": "av"}, None),
        "outlier": (diagnose, "fitted"),
        "influence": (diagnose, "influence"),
        "masked": ({"view": "sensitivity", "sensitivity": "Masking"}, None),
    }
    rows = list(finding.rows) or None
    label = "Show me" if rows is None else "Show the row" if len(rows) == 1 else "Show the rows"
    return h.button(".button", action("reveal", *where[finding.kind], rows))[label]
