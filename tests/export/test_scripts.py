import io
import os
import runpy
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

import fitlens
from fitlens.export.scripts import script, script_bundle
from fitlens.model.syntax import quote
from fitlens.model.variables import FUNCTIONS

REPORT = (
    "source('analysis.R'); if (!exists('r_squared')) r_squared <- summary(model)$r.squared; "
    "write(sprintf('%.17g', c(t(coefficients), r_squared, nobs(model))), 'answer.txt')"
)
NAMES = [
    "price ($)", "it's", 'say "so"', "back`tick", "소득", "class", "1", "Intercept", "row", "a\\b", "two\nlines",
    "data", "X", "NA", "if", "...", "(weights)", "log(x)", " padded ", "a,b", "{x}", "#", "a:b", "end\\",
]  # fmt: skip
LEVELS = ["NA", "None", "007", "서울", 'a "b"', "it's", "c:\\", "x\r\ny", " z", '"); stop("', "\u202e"]


@pytest.fixture(params=["python", "r"])
def agree(request, tmp_path, monkeypatch, capsys):
    """Run a fit's script, and check its table of coefficients, R2 and n."""
    language = request.param
    if language == "r" and not shutil.which("Rscript"):
        pytest.skip("Rscript is not on PATH")
    monkeypatch.chdir(tmp_path)

    def check(fit, reasons=None, locale="C.UTF-8", errors="classical", level=0.95):
        bundle = script_bundle(fit, language, reasons or {}, errors=errors, level=level)
        zipfile.ZipFile(io.BytesIO(bundle)).extractall()
        if language == "python":
            names = runpy.run_path("analysis.py")
            result = names["result"]
            printed, table = capsys.readouterr().out, names.get("coefficients")
            if table is None:
                parts = [
                    result.params,
                    result.bse,
                    result.tvalues,
                    result.pvalues,
                    result.conf_int(1 - level),
                ]
                table = pd.concat(parts, axis=1)
            assert f"[{(1 - level) / 2:.3g}" in printed or f"{100 * level:g}% intervals" in printed
            assert list(table.index) == list(fit.coefficients.index)
            answer = [*table.to_numpy().ravel(), names.get("r_squared", result.rsquared), result.nobs]
        else:
            command = ["Rscript", "--default-packages=stats,utils", "-e", REPORT]
            run = subprocess.run(command, capture_output=True, env={**os.environ, "LC_ALL": locale})
            assert (run.returncode, run.stderr) == (0, b"")
            assert f"{100 * level:g}% intervals".encode() in run.stdout
            answer = np.loadtxt("answer.txt")
        ours = fitlens.coefficients(fit, level, errors).to_numpy().ravel()
        np.testing.assert_allclose(answer, [*ours, fit.summary.r2, fit.n], rtol=1e-7, atol=1e-12)

    return check


@pytest.fixture
def data():
    rng, n = np.random.default_rng(4), 120
    numbers = {name: rng.uniform(0.1, 0.9, n) for name in ["y", "x", "z", "w", *NAMES]}
    columns = {
        "g": pd.Categorical(rng.choice(list("abc"), n), ["c", "unused", "a", "b"]),
        "h": rng.choice(["lo", "Hi"], n),
        "odd": rng.choice(LEVELS, n),
        "blank": rng.choice(["", "NA", "x", None], n),
        "flag": rng.random(n) < 0.5,
        "k": rng.choice([2, 10, 100_000], n),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
        "moment": pd.Timestamp("2020-01-01", tz="Asia/Seoul")
        + pd.to_timedelta(rng.integers(0, 9e10, n), "ms"),
        "wait": pd.to_timedelta(rng.integers(0, 900, n), "h"),
        "stamp": 1.7e12 + rng.uniform(0, 1e5, n).round(),
        "only": "one",
        "five": 5.0,
    }
    data = pd.DataFrame(numbers | columns).set_axis(pd.RangeIndex(1, n + 1))
    data.loc[3, "x"], data.loc[4, "x"], data.loc[5, "z"], data.loc[6, "w"] = np.nan, np.inf, -np.inf, 0
    data.loc[7, "g"], data.loc[8, "day"], data.loc[9, "w"] = np.nan, pd.NaT, np.nan
    return data


def test_the_reference_cases(agree, case_fit):
    agree(case_fit)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ " + " + ".join(f"{f}({quote(name)})" for f, name in zip(FUNCTIONS, NAMES, strict=False)),
        "scale(y) ~ poly(x, 3) * h + center(z):g + scale(w) + scale(five) + I(k * k / 1e10)",
        "1/y - z ~ I(-x^2 - (z - 1)/2^-w):I(x + z) + I(x**3 * flag)",
        "y ~ g:h + x:g",
        "y ~ 0 + x:g + h + flag",
        "y ~ x:g:h + h:g + h",
        "flag ~ C(k) * x + as.factor(h) + factor(2 * k) + I(2 * x)",
        "y ~ day + moment + wait + flag + blank",
        "y ~ only * x + I(2) + poly(z, 2):g",
        "y ~ 0 + only + factor(g) + C(g)",
        "y ~ 1",
    ],
)
def test_transforms_and_coding(agree, data, formula):
    agree(fitlens.fit(data, formula, "w", exclude=[1, 3, 20]))


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_awkward_names_levels_and_reasons_stay_text(agree, data, locale):
    formula = f"y ~ log(x) + odd + `소득`:h + {' + '.join(map(quote, NAMES[1:]))}"
    reasons = {1: "typo\nraise SystemExit\rstop('no')\u2028quit()\\", 2: "coding: rot13 \0 오타"}
    agree(fitlens.fit(data, formula, NAMES[0], exclude=[1, 2, 10]), reasons, locale)


def test_a_timestamp_that_barely_varies_keeps_its_slope(agree, data):
    agree(fitlens.fit(data, "y ~ stamp + x + I(2 * x)"))


def test_weights_that_are_not_a_column_are_written_out(agree, data):
    fit = fitlens.fit(data.rename(columns={"z": "weight"}), "y ~ x + weight", "w^2", exclude=[2])
    agree(fit)
    assert "worked out the weights (w^2)" in script(fit, "r", {})


def test_weights_from_a_first_fit(agree, data):
    agree(fitlens.fit(data, "y ~ x + g", "1/fitted^2", exclude=[2]))


@pytest.mark.parametrize(
    ("formula", "method", "order", "errors"),
    [
        ("wave ~ x + g + I(2 * x)", "prais-winsten", None, "classical"),
        ("wave ~ poly(x, 2) + factor(2 * k) + step", "cochrane-orcutt", "month", "newey_west"),
        ("zigzag ~ 0 + x + only", "one-step", None, "hc3"),
        ("wave ~ stamp + x", "prais-winsten", "month", "hc3"),
        ("wave ~ 1", "cochrane-orcutt", None, "newey_west"),
    ],
)
def test_ar1_errors_with_gaps_in_time(agree, data, formula, method, order, errors):
    t = np.arange(len(data))
    months = pd.date_range("2000-01-01", periods=len(data) + 5, freq="MS").delete([30, 31, 32, 70, 90])
    data = data.assign(wave=data.y + np.sin(t / 4), zigzag=data.y + (-1.0) ** t, month=months, step=data.y**9)
    data.loc[50, "month"] = pd.NaT
    data = data.sample(frac=1, random_state=0) if order else data
    fit = fitlens.fit(data, formula, exclude=[1, 20, 21], ar1=method, order=order)
    assert fit.design.whitening.gaps.max() > 2
    agree(fit, errors=errors, level=0.9)


@pytest.mark.parametrize(
    ("formula", "errors"), [("y ~ x + g", "classical"), ("y ~ 0 + x", "hc3"), ("y ~ stamp + z", "newey_west")]
)
def test_a_covariance_matrix(agree, data, formula, errors):
    root = np.random.default_rng(1).normal(size=(len(data), 2 * len(data)))
    fit = fitlens.fit(data[::-1], formula, exclude=[1, 20], covariance=root @ root.T, order="k")
    agree(fit, errors=errors, level=0.99)


@pytest.mark.parametrize("errors", ["classical", "hc3", "newey_west"])
def test_the_chosen_errors_and_level(agree, data, errors):
    agree(fitlens.fit(data, "y ~ x + I(2 * x) + g", "w", exclude=[20]), errors=errors, level=0.8)


def test_undefined_errors_are_refused(data):
    with pytest.raises(fitlens.InputError, match="leverage 1"):
        script(fitlens.fit(data.assign(one=data.index == 30), "y ~ one"), "r", {}, errors="hc3")


def test_rows_labelled_with_text(agree, data):
    agree(fitlens.fit(data.rename(index="r{}".format), "y ~ z", exclude=["r11"]), {"r11": "typo"})


def test_the_bundle_holds_the_script_and_every_digit(data):
    fit = fitlens.fit(data, "y ~ x", exclude=[2])
    bundle = zipfile.ZipFile(io.BytesIO(script_bundle(fit, "r", {2: "a typing slip"})))
    text = bundle.read("analysis.R").decode()
    assert text == script(fit, "r", {2: "a typing slip"})
    assert "# a typing slip" in text
    assert "lm(y ~ x, data = data)" in text
    written = pd.read_csv(bundle.open("data.csv"), index_col=0)
    assert list(written) == list(data)
    np.testing.assert_array_equal(written[["y", "x", "z"]], data[["y", "x", "z"]])
    with pytest.raises(fitlens.InputError, match="no language"):
        script(fit, "stata", {})
