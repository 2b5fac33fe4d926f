"""The coefficients of one or more fits, as a table to paste into a paper."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import htpy as h
import pandas as pd
from scipy import special

from fitlens.errors import InputError
from fitlens.export.spreadsheet import FORMULA
from fitlens.inference.coefficients import ERRORS, usual_lags
from fitlens.model.fit import Fit
from fitlens.model.structure import method
from fitlens.words import MINUS, count, find, number, p_value

WIDTH = 4  # columns for each fit
LATEX = {
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # after \\ or a rule, these would be options
    **{symbol: f"${symbol}$" for symbol in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "×": r"$\times$",
    "²": "$^2$",
    "ρ": r"$\rho$",
    "∞": r"$\infty$",
    "–": "--",
    MINUS: "$-$",
}


@dataclass(frozen=True)
class _Grid:
    """Unescaped text. Each row starts with its heading."""

    titles: list[str]
    headings: list[str]
    coefficients: list[list[str]]
    summary: list[list[str]]
    notes: list[str]

    def rows(self) -> list[list[str]]:
        return [self.headings, *self.coefficients, *self.summary]


def paper_table(
    tables: Mapping[str, tuple[Fit, pd.DataFrame]],
    style: str,
    *,
    level: float = 0.95,
    errors: str | None = None,
) -> str:
    """One block of columns for each named fit, in the style "html", "markdown", "latex" or "tsv".

    Intervals at `level` are worked out from each table's estimates and standard errors, with the fit's
    residual degrees of freedom. `errors` is their kind, for the footnote to name.
    """
    write = STYLES[find(style, STYLES, "style")]
    if not 0 < level < 1:
        raise InputError(f"The confidence level must lie between 0 and 1, such as 0.95, and not be {level}.")
    if not tables:
        raise InputError("The table needs at least one fit.")
    labels = {column.name: column.label for fit, _ in tables.values() for column in fit.design.columns}
    blocks = [_block(fit, table, level) for fit, table in tables.values()]
    names = dict.fromkeys([*labels, *(name for block in blocks for name in block)])
    coefficients = [
        [
            _line(labels.get(name, name)),
            *(cell for block in blocks for cell in block.get(name, ["–"] * WIDTH)),
        ]
        for name in names
    ]
    summaries = [_summary(fit) for fit, _ in tables.values()]
    summary = [
        [name, *(cell for values in summaries for cell in [values[name], *[""] * (WIDTH - 1)])]
        for name in summaries[0]
    ]
    headings = ["Term", *["Estimate", "SE", f"{100 * level:g}% CI", "p"] * len(tables)]
    notes = _notes({title: fit for title, (fit, _) in tables.items()}, level, errors)
    return write(_Grid([_line(title) for title in tables], headings, coefficients, summary, notes))


def _notes(fits: Mapping[str, Fit], level: float, errors: str | None) -> list[str]:
    """How the fits were made: once if they are alike, else for each."""
    kind = errors and find(errors.replace("-", "_"), ERRORS, "kind of standard error")

    def describe(fit: Fit) -> str:
        lags = f" ({count(usual_lags(fit), 'lag')})" if kind == "newey_west" else ""
        return f"{method(fit.design)}." + (f" {ERRORS[kind]} standard errors{lags}." if kind else "")

    ways = {title: describe(fit) for title, fit in fits.items()}
    lines = set(ways.values()) if len(set(ways.values())) == 1 else map(": ".join, ways.items())
    return [*map(_line, lines), f"CI: {100 * level:g}% confidence interval, from the t distribution."]


def _block(fit: Fit, table: pd.DataFrame, level: float) -> dict[str, list[str]]:
    t = special.stdtrit(fit.df_residual, (1 + level) / 2)
    return {
        name: [number(b), number(error), f"[{number(b - t * error)}, {number(b + t * error)}]", p_value(p)]
        for name, b, error, p in table[["estimate", "std_error", "p"]].itertuples()
    }


def _summary(fit: Fit) -> dict[str, str]:
    summary = fit.summary
    return {
        "n": f"{summary.n:,}",
        "R²": f"{summary.r2:.3f}",
        "Adjusted R²": f"{summary.adj_r2:z.3f}".replace("-", MINUS),
        "s": number(summary.sigma),
    }


def _line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def _html(grid: _Grid) -> str:
    """Styled inline, since that is all that survives a paste into a word processor."""
    pad, rule = "padding:2px 8px;text-align:", "1px solid"

    def row(cells: list[str], style: str = "") -> h.Element:
        return h.tr[
            h.th(scope="row", style=f"{style}font-weight:normal;{pad}left")[cells[0]],
            (h.td(style=f"{style}{pad}right")[cell] for cell in cells[1:]),
        ]

    titles = (h.th(scope="colgroup", colspan=WIDTH, style=f"{pad}center")[title] for title in grid.titles)
    headings = (
        h.th(scope="col", style=f"border-bottom:{rule};{pad}{'right' if j else 'left'}")[heading]
        for j, heading in enumerate(grid.headings)
    )
    return str(
        h.table(style=f"border-collapse:collapse;border-top:{rule};border-bottom:{rule}")[
            h.thead[h.tr[h.td, titles], h.tr[headings]],
            h.tbody[map(row, grid.coefficients)],
            h.tbody[row(grid.summary[0], f"border-top:{rule};"), map(row, grid.summary[1:])],
            h.tfoot[
                h.tr[
                    h.td(
                        colspan=len(grid.headings),
                        style=f"border-top:{rule};font-size:smaller;white-space:normal;{pad}left",
                    )[" ".join(grid.notes)]
                ]
            ],
        ]
    )


def _spread(titles: list[str]) -> list[str]:
    return ["", *(cell for title in titles for cell in [title, *[""] * (WIDTH - 1)])]


def _markdown(grid: _Grid) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~^$@]", r"\\\g<0>", text)

    titles = _spread([escape(title) for title in grid.titles])
    rows = [[escape(row[0]), *row[1:]] for row in grid.rows()]
    alignment = [":--", *["--:"] * (len(titles) - 1)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in [titles, alignment, *rows])
    return f"{table}\n{escape(' '.join(grid.notes))}\n"


def _latex(grid: _Grid) -> str:
    """Needs the booktabs package."""
    escapes = str.maketrans(LATEX)

    def row(cells: list[str]) -> str:
        return " & ".join(cell.translate(escapes) for cell in cells) + r" \\"

    titles = (rf" & \multicolumn{{{WIDTH}}}{{c}}{{{title.translate(escapes)}}}" for title in grid.titles)
    lines = [
        rf"\begin{{tabular}}{{l{'r' * WIDTH * len(grid.titles)}}}",
        r"\toprule",
        "".join(titles) + r" \\",
        " ".join(rf"\cmidrule(lr){{{j + 1}-{j + WIDTH}}}" for j in range(1, len(grid.headings), WIDTH)),
        row(grid.headings),
        r"\midrule",
        *map(row, grid.coefficients),
        r"\midrule",
        *map(row, grid.summary),
        r"\bottomrule",
        *(
            rf"\multicolumn{{{len(grid.headings)}}}{{l}}{{\footnotesize {note.translate(escapes)}}} \\"
            for note in grid.notes
        ),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _tsv(grid: _Grid) -> str:
    """For a spreadsheet: numbers take a hyphen for their minus, and text is never a formula."""

    def escape(text: str) -> str:
        text = re.sub(FORMULA, r"'\1", text)
        return '"' + text.replace('"', '""') + '"' if '"' in text else text

    rows = [[escape(row[0]), *(cell.replace(MINUS, "-") for cell in row[1:])] for row in grid.rows()]
    rows += [[escape(note)] for note in grid.notes]
    return "".join("\t".join(row) + "\n" for row in [_spread([escape(t) for t in grid.titles]), *rows])


STYLES: dict[str, Callable[[_Grid], str]] = {
    "html": _html,
    "markdown": _markdown,
    "latex": _latex,
    "tsv": _tsv,
}
