"""The Python script. It builds each column itself: patsy and formulaic would code some interactions
differently from R, and they evaluate the text of a formula."""

import numpy as np

from fitlens.export.recipe import Recipe, arithmetic, literal, paragraphs
from fitlens.export.script_errors import python_newey_west, python_r_squared, python_whiten
from fitlens.model.design import Column
from fitlens.model.syntax import Node
from fitlens.model.variables import Factor

ILL_CONDITIONED = 1e7  # past this, statsmodels starts to lose digits, and in the end the rank
NUMPY = {"asin": "arcsin", "asinh": "arcsinh"}
HELPERS = {
    "logit": "def logit(p):\n    return np.log(p / (1 - p))",
    "center": "def center(x):\n    return x - np.mean(x)",
    "scale": "def scale(x):\n    return (x - np.mean(x)) / np.std(x, ddof=1)",
    "poly": '''def poly(x, degree):
    """The orthonormal polynomial of this degree, as in R's poly()."""
    q, r = np.linalg.qr(np.vander(x - np.mean(x), degree + 1, increasing=True))
    return q[:, degree] * np.sign(r[degree, degree])''',
}


def python_script(steps: Recipe) -> str:
    helpers = [code for name, code in HELPERS.items() if steps.calls(name)]
    return paragraphs(
        steps.introduction("pandas and statsmodels"),
        ["import numpy as np", "import pandas as pd", "import statsmodels.api as sm"],
        ["", "\n\n\n".join(helpers), ""] if helpers else [],
        _read(steps),
        _exclude(steps),
        _complete(steps),
        python_whiten(steps),
        _design(steps),
        _fit(steps),
    )


def _text(value: str) -> str:
    code = repr(value)
    return code if '"' in value else f'"{code[1:-1]}"'


def _column(name: str) -> str:
    return f"data[{_text(name)}]"


def _read(steps: Recipe) -> list[str]:
    lines = [
        "types = {",
        *(f"    {_text(name)}: {'float' if k == 'number' else 'str'}," for name, k in steps.kinds.items()),
        "}",
        "data = pd.read_csv(",
        '    "data.csv",',
        f"    index_col={_text(steps.row)},",
        "    dtype=types,",
        f"    na_values={sorted({'', steps.missing})},".replace("'", '"'),
        "    keep_default_na=False,",
        ")[list(types)]",
    ]
    if steps.missing:
        blanks = {name: steps.missing if k == "category" else "" for name, k in steps.kinds.items()}
        lines[-3] = f"    na_values={ {name: [blank] for name, blank in blanks.items()} },"
    if dates := [_column(name) for name, kind in steps.kinds.items() if kind == "date"]:
        lines += [
            "",
            "# Dates count days since 1970.",
            'epoch, day = pd.Timestamp("1970-01-01"), pd.Timedelta(days=1)',
        ]
        lines += [f'{date} = (pd.to_datetime({date}, format="ISO8601") - epoch) / day' for date in dates]
    return lines


def _exclude(steps: Recipe) -> list[str]:
    return ["excluded = [", *steps.exclusions(), "]", "data = data.drop(index=excluded)"] * bool(
        steps.excluded
    )


def _complete(steps: Recipe) -> list[str]:
    if not steps.incomplete:
        return []
    lines = [*steps.incomplete_note(), "data = data.replace([np.inf, -np.inf], np.nan).dropna()"]
    return lines if steps.weights is None else [*lines, f"data = data[{_column(steps.weights)} > 0]"]


def _design(steps: Recipe) -> list[str]:
    fit = steps.fit
    return [
        f"y = {_number(steps, fit.formula.response, outermost=True)}",
        "",
        "# One column for each coefficient, coded and named as in R.",
        *steps.aliased_note(),
        "columns = {",
        *(f"    {_text(column.name)}: {_product(steps, column)}," for column in fit.columns),
        "}",
        "X = pd.DataFrame(columns, index=data.index, dtype=float)",
    ]


def _product(steps: Recipe, column: Column) -> str:
    alone = len(column.term) == 1
    parts = []
    for node, pick in zip(column.term, column.picks, strict=True):
        values = steps.fit.design.variables[node]
        if isinstance(values, Factor):
            test = _has_level(steps, node, values, pick)
            parts.append(test if alone else f"({test})")
        elif node.kind == "call" and node.value == "poly":
            parts.append(f"poly({_number(steps, node.parts[0], outermost=True)}, {pick + 1})")
        else:
            parts.append(_number(steps, node, outermost=alone))
    return " * ".join(parts) or "1"


def _has_level(steps: Recipe, node: Node, factor: Factor, pick: int) -> str:
    if (name := steps.category(node)) is not None:
        return f"{_column(name)} == {_text(factor.levels[pick])}"
    x, values = _number(steps, node.parts[0]), steps.level_values(node)
    inner, short = node.parts[0], len(literal(values[pick])) < 10
    if short and inner.kind == "name" and steps.kinds[inner.value] == "number":
        return f"{x} == {literal(values[pick])}"
    return f"{x} == np.unique({x})[{np.sum(values < values[pick])}]"  # its last digit may differ elsewhere


def _number(steps: Recipe, node: Node, outermost: bool = False) -> str:
    if node.kind == "name":
        column = _column(node.value)
        return f'({column} == "TRUE").astype(float)' if steps.kinds[node.value] == "category" else column
    parts = [_number(steps, part, outermost=node.kind == "call") for part in node.parts]
    if node.kind == "^" and parts[0].isdigit():  # NumPy cannot take a huge integer
        parts[0] += ".0"
    if node.kind != "call":
        return arithmetic(node, parts, " ** ")
    if (name := steps.function(node)) == "I":
        return parts[0] if outermost else f"({parts[0]})"
    return f"{name if name in HELPERS else 'np.' + NUMPY.get(name, name)}({parts[0]})"


def _fit(steps: Recipe) -> list[str]:
    intercept, whitened = steps.fit.formula.intercept, steps.fit.design.whitening is not None
    rescaled = not np.linalg.cond(steps.triangle) < ILL_CONDITIONED
    lines, x, alpha = [], "X", f"alpha={1 - steps.level:.12g}"
    if rescaled:
        x = "(X - centre) / spread" if intercept else "X / spread"
        lines = [
            "# These columns would cost statsmodels its accuracy, so fit them rescaled and convert back.",
            *(["centre = X.mean()", "centre.iloc[0] = 0  # the intercept"] if intercept else []),
            f"spread = {'(X - centre)' if intercept else 'X'}.abs().max()",
            "back = np.diag(1 / spread)",
            *(["back[0] -= (centre / spread).to_numpy()"] if intercept else []),
        ]
    if whitened:
        model = f"OLS(whiten(y), whiten({x}), hasconst=False)"
    elif steps.weights is None:
        model = f"OLS(y, {x}, hasconst={intercept})"
    else:
        model = f"WLS(y, {x}, weights={_column(steps.weights)}, hasconst={intercept})"
    options = 'cov_type="HC3", use_t=True' if steps.errors == "hc3" else ""
    lines += [*steps.weights_note(), f"result = sm.{model}.fit({options})"]
    if not (rescaled or whitened or steps.place):
        return [*lines, f"print(result.summary({alpha}))"]
    test = f"{'back' if rescaled else 'np.eye(X.shape[1])'}{', cov_p=robust' if steps.place else ''}"
    r_squared = "r_squared" if whitened else "result.rsquared"
    return [
        *lines,
        *(python_r_squared(steps) if whitened else []),
        *(python_newey_west(steps) if steps.place else []),
        f"coefficients = result.t_test({test}).summary_frame(xname=list(X), {alpha})",
        f'print("{steps.heading}")',
        "print(coefficients.to_string())",
        f'print(f"n = {{result.nobs:.0f}}  s = {{result.scale**0.5:.7g}}  R-squared = {{{r_squared}:.7g}}")',
    ]
