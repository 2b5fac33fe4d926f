import urllib.request

import nbformat
import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from nbclient import NotebookClient

import fitlens
from fitlens.data.foreign import from_statsmodels
from fitlens.plots import SIX

CELLS = [
    "import fitlens, urllib.request\ndata = fitlens.read({path!r})\nsession = "
    "fitlens.explore(data, 'prestige ~ income')",
    "session.fit",
    "print(urllib.request.urlopen(session.url).status, session.excluded)",
    "fitlens.figure(session.fit, 'qq')",
    "session.close()",
]


def test_a_real_kernel_shows_the_dashboard_a_fit_and_a_figure(examples):
    cells = [nbformat.v4.new_code_cell(cell.format(path=str(examples / "duncan.csv"))) for cell in CELLS]
    book = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=120).execute()
    frame, table, answer, figure = (cell.outputs[-1] for cell in book.cells[:4])
    assert frame.data["text/html"].startswith('<iframe src="http://127.0.0.1:')
    assert "<td>1.080</td>" in table.data["text/html"]
    assert answer.text == "200 []\n"
    assert "application/vnd.plotly.v1+json" in figure.data


@pytest.mark.parametrize(
    ("make", "formula"),
    [
        (lambda d: smf.ols("prestige ~ income * C(type)", d), "prestige ~ income * C(type)"),
        (lambda d: smf.wls("prestige ~ income", d, weights=d.education), "prestige ~ income"),
        (lambda d: smf.ols("prestige ~ np.log(income)", d), "prestige ~ `np.log(income)`"),
        (lambda d: sm.OLS(d.prestige, sm.add_constant(d[["income"]])), "prestige ~ income"),
        (
            lambda d: sm.WLS(d.prestige.to_numpy(), d[["income"]].to_numpy(), d.education.to_numpy()),
            "y ~ 0 + x1",
        ),
    ],
)
def test_a_statsmodels_result_becomes_the_same_fit(duncan, make, formula):
    result = make(duncan).fit()
    data, ours, weights = from_statsmodels(result)
    fit = fitlens.fit(data, ours, weights)
    assert ours == formula
    np.testing.assert_allclose(fit.rows.fitted, result.fittedvalues)
    np.testing.assert_allclose(sorted(fit.coefficients.std_error), sorted(result.bse))


def test_other_models_and_bad_formulas_are_refused_at_once(duncan):
    with pytest.raises(fitlens.InputError, match="OLS or WLS"):
        fitlens.explore(smf.rlm("prestige ~ income", duncan).fit())
    with pytest.raises(fitlens.InputError, match="no column"):
        fitlens.explore(duncan, "prestige ~ wage")


def test_closing_stops_the_server_and_keeps_the_result(duncan):
    with fitlens.explore(smf.ols("prestige ~ income", duncan).fit(), show=False) as session:
        assert urllib.request.urlopen(session.url + "health").status == 200
    with pytest.raises(OSError, match="refused"):
        urllib.request.urlopen(session.url)
    assert session.fit.summary.n == 45


@pytest.mark.parametrize("panel", SIX)
def test_each_panel_is_a_plotly_figure(duncan, panel):
    figure = fitlens.figure(fitlens.fit(duncan, "prestige ~ income + education", exclude=[6]), panel)
    (rows,) = figure.select_traces({"meta": "rows"})
    assert list(rows.hovertext) == list(duncan.occupation.drop(6))


def test_a_figure_takes_the_panels_choices(duncan):
    fit = fitlens.fit(duncan, "prestige ~ income + education")
    (rows,) = fitlens.figure(fit, "av", coefficient="education").select_traces({"meta": "rows"})
    np.testing.assert_allclose([rows.x, rows.y], fitlens.added_variable(fit, "education").T)
    with pytest.raises(fitlens.InputError, match="Choose from coefficient"):
        fitlens.figure(fit, "av", zzz="income")
