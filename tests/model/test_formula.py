import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fitlens
from fitlens.model.formula import parse_formula
from fitlens.model.syntax import quote

CODING = json.loads((Path(__file__).parents[1] / "reference" / "coding.json").read_text())
RNG = np.random.default_rng(1)
TABLE = pd.DataFrame(
    {"y": RNG.normal(size=30), "x": RNG.random(30), "z": RNG.normal(size=30), "g": list("abc") * 10}
)


@pytest.mark.parametrize("right", CODING)
def test_columns_are_coded_as_in_r(right, classic):
    data = classic("salaries.csv").assign(senior=lambda d: d["yrs.service"] > 20)
    estimates = fitlens.fit(data, f"salary ~ {right}").coefficients.estimate
    assert list(estimates.index) == list(CODING[right])
    np.testing.assert_allclose(estimates, list(CODING[right].values()), rtol=1e-9)


@pytest.mark.parametrize(
    "name",
    [
        "1",
        "class",
        "Intercept",
        "(Intercept)",
        "a b",
        "a+b",
        "키 (cm)",
        "आय",
        "a`b\\",
        ".",
        "<b>",
        "log",
        "1e3",
    ],
)
def test_any_header_can_be_a_predictor(name):
    fit = fitlens.fit(TABLE.rename(columns={"x": name}), f"y ~ {quote(name)} + z")
    np.testing.assert_array_equal(fit.coefficients, fitlens.fit(TABLE, "y ~ x + z").coefficients)
    assert fit.coefficients.index.is_unique
    assert parse_formula(str(fit.formula), list(fit.data)) == fit.formula


def test_names_are_found_whatever_their_case_unless_two_match():
    data = TABLE.rename(columns={"x": "Body Weight"})
    assert str(fitlens.fit(data, "Y ~ body weight + I(Z**2)").formula) == "y ~ `Body Weight` + I(z^2)"
    with pytest.raises(fitlens.InputError, match="could be the column ab and AB"):
        fitlens.fit(TABLE.rename(columns={"x": "ab", "z": "AB"}), "y ~ Ab")


def test_python_is_never_run(tmp_path):
    for attack in (
        f"open('{tmp_path}/x', 'w')",
        f"I(__import__('os').mkdir('{tmp_path}/x'))",
        "x.sum()",
        "{x}",
    ):
        with pytest.raises(fitlens.InputError):
            fitlens.fit(TABLE, f"y ~ {attack}")
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y", "needs a response"),
        ("y ~ xx", "Did you mean “x”"),
        ("y ~ x +", "ends too soon"),
        ("y ~ x^2", r"write I\(x\^2\)"),
        ("y ~ 2*x", r"write I\(2 \* x\)|cannot be a term"),
        ("y ~ x + y", "both the response and a predictor"),
        ("g ~ x", "g holds categories"),
        ("y ~ log(z)", "log needs values above 0"),
        ("y ~ 0", "model is empty"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, "nested"),
        ("y ~ I(" + "x*" * 500 + "x)", "nested"),
        ("y ~ " + "x + " * 9000 + "x", "FITLENS_MAX_FORMULA_LENGTH"),
        ("y ~ " + "*".join(f"I(x+{k})" for k in range(40)), "FITLENS_MAX_MODEL_COLUMNS"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_formula_names_its_cause(formula, message):
    with pytest.raises(fitlens.InputError, match=message):
        fitlens.fit(TABLE, formula)


PIECES = [
    *"xzg+-*:/^(),.012`~ =",
    "log(",
    "I(",
    "factor(",
    "poly(",
    "scale(",
    "exp(",
    "1e999",
    "²",
    "+x",
    "*g",
    "x)",
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=9).map(lambda parts: "y ~ " + "".join(parts)))
def test_any_text_fits_or_raises_input_error(text):
    try:
        fit = fitlens.fit(TABLE, text)
    except fitlens.InputError as error:
        assert str(error)
    else:
        assert np.isfinite(fit.coefficients.estimate).all()
        assert parse_formula(str(fit.formula), list(TABLE)).columns[0] == fit.formula.columns[0]
