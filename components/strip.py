"""Above and below the plots: the fit in one line, the tools, the legend, and what went wrong."""

import htpy as h

from components.aside import previewed
from components.forms import action, button, choice, option, segments, setting
from components.page import Page, remembered, section
from fitlens import workspace
from fitlens.diagnostics.comparison import bases, changes
from fitlens.errors import Gone, InputError
from fitlens.plots import theme
from fitlens.plots.guides import GUIDES
from fitlens.words import count, number, shorten

TOOLS = {"box": "Box", "lasso": "Lasso", "zoom": "Zoom", "pan": "Pan"}


@section("draw")
def summary(page: Page) -> h.Node:
    fit, ghost = page.scene.fit, page.scene.ghost

    def figure(name: str, meaning: str, values: list[str]) -> h.Element:
        before = h.span(".before", title="With all rows")[values[0], " → "] if ghost else None
        return h.span(".figure")[h.abbr(title=meaning)[name], before, h.b[values[-1]]]

    both = [each.summary for each in (ghost, fit) if each]
    return [
        h.span(".figure")[h.b[f"{fit.n:,}"], f" of {count(len(fit.data), 'row')}"],
        figure(
            "R²" if fit.formula.intercept else "Uncentred R²",
            "Share of variance explained",
            [f"{s.r2:.3f}" for s in both],
        ),
        figure("s", "Residual standard error", [number(s.sigma) for s in both]),
    ]


@section("selection")
def brief(page: Page) -> h.Node:
    """Stands in for the coefficients and the Exclude button while they are folded away."""
    scene, now = page.scene, page.scene.coefficients(page.scene.fit)
    before = scene.coefficients(scene.ghost) if scene.ghost else now.iloc[:0]
    flags = changes(before, now, scene.alpha)
    later = previewed(page)
    ahead = dict(later.coefficients.estimate) if later and bases(later) == bases(scene.fit) else {}
    figures = [
        h.span(".figure", style="--least:9ch" if len(label) > 9 else "--least:max-content")[
            h.abbr(title=label)[shorten(label, 24)],
            h.span(".before")[number(before.estimate[name]), " → "] if name in before.index else None,
            h.b[number(now.estimate[name])],
            h.b(".ahead", title="If excluded")[f" → {number(ahead[name])}?"]
            if name in ahead
            else f" ± {number(now.upper[name] - now.estimate[name], 2)}",
            h.b(".flag", title=", ".join(flags[name])) if name in flags else None,
        ]
        for name, label in list(scene.fit.labels.items())[int(scene.fit.formula.intercept) :][:6]
    ]
    rows = int(scene.fit.used[page.selected].sum())
    return [
        h.div[figures],
        button(f"Exclude {count(rows, 'row')}", action("exclude"), primary=True) if rows else None,
    ]


@section("draw")
def model_line(page: Page) -> h.Node:
    """Stands in for the sidebar while that is folded away."""
    formula = h.input(
        setting("formula"), value=page.analysis.formula, aria_label="Model", spellcheck="false", required=True
    )
    return [formula, button("Open…", action("chooseFile"))]


@section("draw")
def tools(page: Page) -> h.Node:
    return _tools(choice(page, "tool", TOOLS), page.under("guide"))


@remembered
def _tools(tool: str, guides: dict[str, str]) -> h.Node:
    fields = [
        h.label[
            h.span[guide.name],
            h.input(option(f"guide.{name}"), value=guides.get(name, guide.default), size=10),
            h.span(".quiet")[f"× {guide.unit}".replace("× /", "/ ") if guide.unit else ""],
        ]
        for name, guide in GUIDES.items()
    ]
    return [
        segments("tool", "What dragging does", TOOLS, tool),
        h.details(".popup.guides")[
            h.summary(".button")["Guides"],
            h.div[h.p(".quiet")["Where the dotted lines go. Leave a box empty for none."], fields],
        ],
    ]


@section("draw")
def legend(page: Page) -> h.Node:
    scene, groups = page.scene, page.scene.groups
    keys = {
        "line": ("—", "Fit"),
        "smooth": ("—", "Smoother"),
        "guide": ("···", "Guide"),
        "mesh": ("▦", "Fitted surface"),
    }
    keys["limit"] = ("- -", "Prediction interval")
    if scene.fit.is_excluded.any():
        keys |= {"ghost": ("- -", "All rows"), "excluded": ("○", "Excluded")}
    entries = [
        h.span(data_trace=style)[h.i(f".key.{style}")[glyph], name] for style, (glyph, name) in keys.items()
    ]
    entries.append(
        h.span(".margin-key")[h.i["±"], f"Half a coefficient's {100 * (1 - scene.alpha):g}% interval"]
    )
    if scene.fit.measures.pinned.any():
        entries.append(h.span[h.i["✕"], "Leverage 1, drawn at 0 where undefined"])
    if groups:
        names = [*groups.names, *filter(None, [groups.rest])]
        colours = theme.group_colours(len(groups.names), groups.ordered)
        entries.append(h.b[scene.colour])
        entries += [
            h.span[h.i(style=f"color:{colour}")[symbol], name]
            for name, colour, symbol in zip(names, colours, theme.SYMBOLS.values(), strict=False)
        ]
    return entries


@section("draw")
def problem(page: Page) -> h.Node:
    try:
        workspace.scene(page.analysis)
    except InputError as error:
        gone = isinstance(error, Gone)
        cure = button(
            f"Exclude {count(len(error.rows), 'row')}", action("exclude", error.rows, "Could not be fitted")
        )
        return h.div(".card", role="alert")[
            h.h2["The data are gone" if gone else "This model cannot be fitted"],
            h.p[str(error)],
            h.div(".buttons")[
                button("Undo", action("undo"), primary=True),
                cure if error.rows else None,
                button("Upload the file", action("chooseFile")) if gone else None,
            ],
        ]
    return None
