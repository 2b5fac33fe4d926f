import dataclasses
import io

import numpy as np
import pandas as pd
import pytest

import fitlens


def close(ours, theirs):
    theirs = np.array(theirs, float)
    # R's own rounding shows where the true value is zero.
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-12 * np.nanmax(np.abs(np.append(theirs, 0))))


@pytest.mark.parametrize("route", ["exclude", "without"])
def test_reference_case(case, classic, route):
    data = classic(case["file"])
    if route == "exclude":
        fit = fitlens.fit(data, case["formula"], case["weights"], case["exclude"])
    else:
        fit = fitlens.fit(data, case["formula"], case["weights"]).without(case["exclude"])
    assert list(fit.coefficients.index) == case["coefficients"]["name"]
    assert fit.aliased == case["aliased"]
    assert list(fit.rows.index) == list(fit.dfbetas.index) == case["rows"]["row"]
    for name in fit.coefficients:
        np.testing.assert_allclose(fit.coefficients[name], case["coefficients"][name], rtol=1e-8)
    for name, value in dataclasses.asdict(fit.summary).items():
        close(value, case["summary"][name])
    assert list(fit.rows) == list(case["rows"])[1:]
    for name in fit.rows:
        close(fit.rows[name], case["rows"][name])
    undefined = np.isnan(np.array(case["rows"]["cooks_d"], float))
    for name in fit.dfbetas:
        close(fit.dfbetas[name], np.where(undefined, np.nan, np.array(case["dfbetas"][name], float)))


def powers(degree):
    return "y ~ x + " + " + ".join(f"I(x^{k})" for k in range(2, degree + 1))


NIST = {
    "Norris": ("y ~ x", 9),
    "Pontius": (powers(2), 9),
    "NoInt1": ("y ~ 0 + x", 9),
    "NoInt2": ("y ~ 0 + x", 9),
    "Filip": (powers(10), 7),
    "Longley": ("y ~ .", 9),
    "Wampler1": (powers(5), 9),
    "Wampler2": (powers(5), 9),
    "Wampler3": (powers(5), 9),
    "Wampler4": (powers(5), 7),
    "Wampler5": (powers(5), 5.5),
}


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_coefficients(name, public):
    lines = (public / "nist" / f"{name}.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines[30:60] if line.strip().startswith("B")]
    data = pd.read_csv(io.StringIO("\n".join(lines[60:])), sep=r"\s+", header=None)
    formula, digits = NIST[name]
    fit = fitlens.fit(data.rename(columns={0: "y", 1: "x"}), formula)
    np.testing.assert_allclose(fit.coefficients.estimate, certified, rtol=10.0**-digits)
