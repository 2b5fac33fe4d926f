import pytest

import fitlens
from fitlens.export.paper import paper_table
from fitlens.model.fit import coefficient_table
from fitlens.words import number


def blocks(**fits):
    return {name: (fit, fit.coefficients) for name, fit in fits.items()}


def cells(text):
    return {name: rest for name, *rest in (line.split("\t") for line in text.splitlines())}


def test_fits_side_by_side(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    rows = cells(paper_table(blocks(All=fit, Fewer=fit.without([6, 16])), "tsv"))
    assert rows[""] == ["All", "", "", "", "Fewer", "", "", ""]
    assert rows["income"][:5] == ["0.599", "0.120", "[0.357, 0.840]", "<0.001", "0.867"]
    assert rows["Intercept"][0] == "-6.06"
    assert (rows["n"][::4], rows["R²"][0], rows["s"][0]) == (["45", "43"], "0.828", "13.4")


def test_the_level_sets_the_interval_and_its_heading(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income")
    rows = cells(paper_table(blocks(All=fit), "tsv", level=0.9))
    income = coefficient_table(fit, fit.coefficients.std_error.to_numpy(), 0.9).loc["income"]
    assert (rows["Term"][2], rows["income"][2]) == (
        "90% CI",
        f"[{number(income.lower)}, {number(income.upper)}]",
    )
    with pytest.raises(fitlens.InputError, match="between 0 and 1"):
        paper_table(blocks(All=fit), "tsv", level=95)


@pytest.mark.parametrize("style", ["html", "markdown", "latex", "tsv"])
def test_the_footnote_names_the_method_errors_and_level(duncan, style):
    fit = fitlens.fit(duncan, "prestige ~ income")
    alike = paper_table(blocks(A=fit, B=fit.without([6])), style, level=0.9, errors="hc3")
    assert alike.count("Ordinary least squares. HC3 standard errors.") == 1
    assert "CI: 90" in alike
    serial = fitlens.fit(duncan, "prestige ~ income", ar1="prais-winsten")
    unlike = paper_table(blocks(A=fit, B=serial), style, errors="newey_west")
    assert "A: Ordinary least squares. Newey-West standard errors (3 lags)." in unlike
    assert "B: AR(1) errors by Prais-Winsten" in unlike


def test_a_coefficient_that_one_fit_lacks(duncan):
    fit = fitlens.fit(duncan, "prestige ~ type")
    rows = cells(paper_table(blocks(A=fit, B=fit.without(duncan.index[duncan.type == "wc"])), "tsv"))
    assert rows["type [wc]"][4:] == ["–"] * 4


@pytest.mark.parametrize(
    ("style", "escaped"),
    [
        ("html", "=&lt;b&gt;_a|b &amp; 5% $"),
        ("markdown", r"=\<b\>\_a\|b \& 5% \$"),
        ("latex", r"=$<$b$>$\_a$|$b \& 5\% \$"),
        ("tsv", "'=<b>_a|b & 5% $"),
    ],
)
def test_text_is_escaped(duncan, style, escaped):
    name = "=<b>_a|b\n&\t5% $"
    fit = fitlens.fit(duncan.rename(columns={"income": name}), f"prestige ~ `{name}`")
    assert paper_table(blocks(**{name: fit}), style).count(escaped) == 2
