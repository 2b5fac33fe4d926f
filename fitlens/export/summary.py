"""A fit in full, as text for a terminal, HTML for a notebook or JSON for a program."""

import dataclasses

import htpy as h
import orjson
import pandas as pd

from fitlens.data.columns import label_column, row_names
from fitlens.diagnostics.notes import notes
from fitlens.export.tables import html_table, readable
from fitlens.model.fit import Fit
from fitlens.model.structure import method
from fitlens.words import count, listing, number, p_value


def as_text(fit: Fit) -> str:
    s, weights = fit.summary, fit.design.weights_name
    lines = [
        str(fit.formula) + (f", weighted by {weights}" if weights else ""),
        f"{s.n:,} of {count(len(fit.data), 'row')} used",
        *(
            f"  {reason}: {listing(rows, 10)}"
            for reason, rows in {"excluded": fit.excluded, **fit.left_out}.items()
            if rows
        ),
        "",
        readable(fit.coefficients).to_string(),
        "",
        f"s = {number(s.sigma, 4)} on {count(s.df_residual, 'degree')} of freedom",
        f"R² = {s.r2:.4f}, adjusted {s.adj_r2:.4f}; F = {number(s.f, 4)}, {p_value(s.f_p, prefix=True)}",
        f"AIC = {number(s.aic, 5)}, BIC = {number(s.bic, 5)}, PRESS = {number(s.press, 4)}",
    ]
    top = fit.frame(
        {name: getattr(fit.measures, name) for name in ("residual", "studentized", "leverage", "cooks_d")}
    )
    top = top.loc[top.cooks_d.dropna().nlargest(5).index]
    if len(top):
        if label := label_column(fit.data):
            top.insert(0, "", row_names(fit.data, label, fit.data.index.get_indexer(top.index)))
        lines += ["", "Most influential rows", readable(top, 3).to_string()]
    return "\n".join([*lines, *(f"\n{note}" for note in notes(fit))])


def as_html(fit: Fit) -> str:
    s = fit.summary
    figures = f"{s.n:,} of {count(len(fit.data), 'row')}, R² = {s.r2:.3f}, s = {number(s.sigma, 4)}"
    return str(
        h.div[
            h.p[h.code[str(fit.formula)], h.br, f"{method(fit.design)}; {figures}"],
            h.p[f"Excluded: {listing(fit.excluded, 10)}"] if fit.is_excluded.any() else None,
            html_table(readable(fit.coefficients.rename(index=fit.labels))),
            [h.p[note] for note in notes(fit)],
        ]
    )


def as_json(fit: Fit) -> bytes:
    """Tables are objects of columns. What is undefined or infinite is null."""

    def columns(table: pd.DataFrame) -> dict[str, object]:
        return {str(name): table[name].to_numpy(copy=True) for name in table}

    result = {
        "formula": str(fit.formula),
        "weights": fit.design.weights_name,
        "excluded": fit.excluded,
        "left_out": fit.left_out,
        "aliased": fit.aliased,
        "notes": notes(fit),
        "summary": dataclasses.asdict(fit.summary),
        "coefficients": {"name": fit.coefficients.index.tolist(), **columns(fit.coefficients)},
        "rows": {"row": fit.rows.index.tolist(), **columns(fit.rows)},
        "dfbetas": columns(fit.dfbetas),
    }
    return orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
