"""Data made on the spot: points to drag, and a generator of faults. Both are ordinary analyses."""

import htpy as h

from components.forms import action, button, labelled
from components.page import Page, section
from components.panels import card
from fitlens.analysis import Analysis, Simulation, Source
from fitlens.data.simulation import FAULTS
from fitlens.model.measures import NAMES
from fitlens.words import number

POINTS = [
    (1.5, 2.6),
    (2.2, 2.9),
    (2.8, 2.7),
    (3.3, 3.1),
    (3.8, 4.7),
    (4.2, 4.5),
    (4.8, 3.9),
    (5.3, 5.4),
    (5.9, 5),
    (6.5, 5.6),
]
SANDBOX = Analysis(source=Source(key="sandbox", name="Sandbox", points=POINTS), formula="y ~ x")
WATCHED = ("leverage", "residual", "cooks_d")
SIZES = (20, 50, 100, 300, 1000, 10_000, 100_000)
SIGNS = {
    "none": "Clean data. Draw again and again, to learn how much pattern is only chance.",
    "curve": "The smoother bends, in the residuals and in x's component plot.",
    "funnel": "The residuals fan out as the fitted value grows.",
    "tails": "The Q-Q plot leaves its line at both ends.",
    "skew": "The Q-Q plot bows.",
    "outlier": "One bubble swells, and the slope follows it.",
    "cluster": "A group captures the line, and no single row looks influential.",
    "autocorrelation": "The residuals come in waves along the index plot.",
    "collinearity": "The added-variable plot narrows, and the intervals widen.",
}


def sandbox(page: Page) -> h.Node:
    start = action("visit", SANDBOX.model_dump(), {"lesson.name": ""})
    if page.analysis.source.points is None:
        about = (
            "Drag, add and remove points, and watch the line, leverage, residuals and Cook's distance follow."
        )
        return h.div(".tiles")[
            h.button(".card.tile", start)[
                h.b["Open the sandbox"], h.span[about], h.small["Your own analysis is kept."]
            ]
        ]
    tools = [
        button("Add a point", action("addPoint", [5, 5])),
        button("Remove selected", action("removePoints")),
        button("Start again", start),
        button("Back to my analysis", action("leave")),
    ]
    return [
        h.div(".toolbar")[h.div(".buttons")[tools], readout.nested()],
        h.div(".sandbox")[
            card("sandbox", "sandbox"),
            [card(f"watch-{k}", "index", measure=name) for k, name in enumerate(WATCHED)],
        ],
    ]


@section("selection")
def readout(page: Page) -> h.Node:
    if len(page.selected) != 1:
        return h.p(".quiet")["Drag a point, or click an empty spot to add one."]
    measures = page.scene.fit.measures
    return h.div(".summary")[
        [
            h.span(".figure")[h.abbr[NAMES[name]], h.b[number(getattr(measures, name)[page.selected[0]])]]
            for name in WATCHED
        ]
    ]


def generators() -> h.Node:
    def tile(fault: str) -> h.Element:
        source = Source(key="generator", name="Generated data", simulation=Simulation(fault=fault))
        shown = {"view": "diagnose", "lesson.name": "", "index.measure": "studentized"}
        return h.button(
            ".card.tile", action("visit", Analysis(source=source, formula="y ~ x + z").model_dump(), shown)
        )[h.b[FAULTS[fault]], h.span[SIGNS[fault]]]

    return [
        h.p(".quiet")[
            "Data from y = 10 + 2x + z + error, with one fault whose strength you set. Your own analysis is kept."
        ],
        h.div(".tiles")[[tile(fault) for fault in FAULTS]],
    ]


@section("draw")
def generator(page: Page) -> h.Node:
    if (made := page.analysis.source.simulation) is None:
        return None
    slider = h.input(
        type="range",
        name="strength",
        data_simulation=True,
        min=0,
        max=1,
        step="0.02",
        value=str(made.strength),
        disabled=made.fault == "none",
    )
    return h.div(".lesson.fields", role="region", aria_label="Generator")[
        labelled({"data-simulation": True, "name": "fault"}, "Fault", FAULTS, made.fault),
        h.label["Strength", slider],
        labelled(
            {"data-simulation": True, "name": "rows"},
            "Rows",
            {str(size): f"{size:,}" for size in SIZES},
            str(made.rows),
        ),
        button("Draw again", action("simulate", {"seed": made.seed + 1})),
        h.p(".quiet")[f"Seed {made.seed}. {SIGNS.get(made.fault, '')}"],
        button("Back to my analysis", action("leave")),
    ]
