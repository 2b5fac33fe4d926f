"""Excluding by rule, and named scenarios side by side."""

import htpy as h
import pandas as pd

from components.forms import action, button, choice, menu, option
from components.page import Page, section
from fitlens import workspace
from fitlens.analysis import Analysis
from fitlens.data.columns import as_levels, kind
from fitlens.diagnostics import rules
from fitlens.errors import InputError
from fitlens.export.tables import html_table, side_by_side
from fitlens.words import count, listing

USUAL = {"cooks_d": "4/n", "studentized": "3", "leverage": "3p/n", "dffits": "1", "hadi": "1"}


@section("later")
def rule(page: Page) -> h.Node:
    fit = page.scene.fit
    subjects = rules.MEASURES | {f"column {name}": name for name in fit.data.columns}
    subject = choice(page, "rule.subject", subjects)
    column, key = subject.removeprefix("column "), f"rule.value {subject}"
    tests, value = rules.TESTS, page.options.get(key, USUAL.get(subject, ""))
    field: h.Node = h.input(option(key), value=value, size=12, data_live=True, aria_label="Value")
    if subject not in rules.MEASURES and kind(fit.data[column]) == "category":
        tests = {name: rules.TESTS[name] for name in ("equals", "notEqual")}
        if rules.has_few_levels(values := fit.data[column]) and values.count():
            levels = {level: level for level in as_levels(values)[1]}
            field = menu(option(key), "Level", levels, value := choice(page, key, levels))
    test = choice(page, "rule.test", tests)
    try:
        match = (rules.by_measure if subject in rules.MEASURES else rules.by_column)(fit, column, test, value)
        outcome = _matched(page, match)
    except InputError as error:
        outcome = h.p(".quiet")[str(error) if value else "Type a value."]
    return h.div(".card")[
        h.h2["Exclude by rule"],
        h.div(".buttons")[
            menu(option("rule.subject"), "Measure or column", subjects, subject),
            menu(option("rule.test"), "Test", tests, test),
            field,
        ],
        outcome,
        h.p(".quiet")[
            "A rule is applied once, to the current fit, and stored as a list of rows with the rule as their reason. "
            "Beware of rules on influence: in pure noise with 50 rows, dropping the rows above Cook's 4/n takes "
            "false positives from 5% to about 10%."
        ],
    ]


def _matched(page: Page, match: rules.Match) -> h.Node:
    rows = match.rows.to_numpy()
    if not len(rows):
        return h.p["No row in the fit meets this rule."]
    return [
        h.p[h.b[f"{count(len(rows), 'row')}: "], listing(page.scene.names(rows - 1), 20)],
        h.div(".buttons")[
            button(
                f"Exclude {count(len(rows), 'row')}",
                action("exclude", rows.tolist(), match.reason),
                primary=True,
            ),
            button("Select them instead", action("reveal", {"view": "diagnose"}, None, rows.tolist())),
        ],
    ]


@section("later")
def scenarios(page: Page) -> h.Node:
    analysis = page.analysis
    kept = workspace.scenarios(analysis)
    shown = [
        ("All rows", analysis.but(excluded=[])),
        *([("Now", analysis)] if analysis.excluded else []),
        *kept.items(),
    ]
    scenes, problems = workspace.scenes(shown)
    table = side_by_side(scenes) if scenes else pd.DataFrame()
    return [
        h.div(".card")[
            h.h2["Scenarios"],
            h.p(".quiet")[
                "Keep the current model and exclusions under a name, to compare with others or to come back to."
            ],
            h.form(".buttons", data_submit="keepScenario")[
                h.input(
                    name="scenario",
                    placeholder="Name",
                    required=True,
                    maxlength=60,
                    aria_label="Name of the scenario",
                    autocomplete="off",
                ),
                h.button(".button.primary")["Keep this scenario"],
            ],
            h.ul(".rows")[[_scenario(name, each) for name, each in kept.items()]] if kept else None,
        ],
        h.div(".card")[
            h.h2["Side by side"],
            [h.p(".note")[problem] for problem in problems],
            h.div(".compact")[html_table(table)],
        ],
    ]


def _scenario(name: str, analysis: Analysis) -> h.Element:
    return h.li[
        h.b[name],
        h.small(".name")[f"{analysis.formula}; {count(len(analysis.excluded_rows), 'row')} excluded"],
        h.span(".buttons")[
            h.button(".button", action("openScenario", name), aria_label=f"Open {name}")["Open"],
            h.button(".button", action("set", "scenarios", name, ""), aria_label=f"Delete {name}")["Delete"],
        ],
    ]
