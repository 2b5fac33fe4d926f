import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fitlens
from fitlens.analysis import example
from fitlens.export import spreadsheet
from fitlens.export.downloads import DOWNLOADS
from fitlens.export.spreadsheet import as_csv, as_xlsx
from fitlens.workspace import scene

TEXTS = ["=1+1", "+1", "-x", "@SUM(A1)", "\tx", "서울", "<r>a & b</r>", "https://example.org"]


@pytest.fixture
def fit(duncan):
    duncan["=head"] = np.resize(TEXTS, len(duncan))
    duncan["row"] = duncan["Status"] = duncan["residual"] = -1.5
    duncan["day"] = pd.to_datetime(["2024-02-29", "1850-01-01", None] * 15)
    duncan["income"] = duncan["income"].astype(float)
    duncan.loc[[2, 3], "income"] = np.nan, -np.inf
    return fitlens.fit(duncan, "prestige ~ income + education + row", exclude=[6, 16])


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_every_row_with_every_digit(fit, form):
    reasons = {6: "a slip,\nplainly", 7: "restored since"}
    if form == "csv":
        table = pd.read_csv(io.BytesIO(as_csv(fit, reasons)), index_col=0)
    else:
        table = pd.read_excel(io.BytesIO(as_xlsx(fit, reasons)), index_col=0, engine="openpyxl")
    assert (table.index.name, list(table.index)) == ("row_2", list(range(1, 46)))
    assert list(table["status_2"][[1, 2, 3, 6]]) == ["used", "missing income", "infinite income", "excluded"]
    assert table["reason"].dropna().to_dict() == {6: reasons[6]}
    assert (table[["row", "Status", "residual"]] == -1.5).all(axis=None)
    used = table[fit.used]
    np.testing.assert_array_equal(used[list(fit.rows.rename(columns={"residual": "residual_2"}))], fit.rows)
    np.testing.assert_array_equal(used.filter(like="dfbetas_"), fit.dfbetas)


def test_csv_holds_no_formula(fit):
    content = as_csv(fit, {6: "=A1"})
    assert content.startswith(b"\xef\xbb\xbf")
    table = pd.read_csv(io.BytesIO(content), dtype=str)
    assert list(table["'=head"][:8]) == ["'" + text for text in TEXTS[:5]] + TEXTS[5:]
    assert (table["reason"][5], table["income"][2], table["day"][0]) == ("'=A1", "'-inf", "2024-02-29")


def test_xlsx_holds_text_dates_and_coefficients(fit):
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx(fit, {6: "=A1"})))
    assert {cell.data_type for row in book["Data"] for cell in row} == {"s", "n", "d"}
    columns = {head: cells for head, *cells in book["Data"].iter_cols(values_only=True)}
    assert columns["=head"][:8] == TEXTS
    assert [str(day) for day in columns["day"][:3]] == ["2024-02-29 00:00:00", "1850-01-01", "None"]
    rows = {name: values[:6] for name, *values in book["Coefficients"].iter_rows(min_row=2, values_only=True)}
    assert rows == {**fit.coefficients.T.to_dict("list"), "row": [None] * 6}


def test_the_download_follows_the_chosen_errors_and_level():
    analysis = example("duncan").but(errors="hc3", level=0.9)
    content = io.BytesIO(DOWNLOADS["xlsx"].make(analysis))
    sheet = pd.read_excel(content, "Coefficients", index_col=0, engine="openpyxl")
    expected = fitlens.coefficients(scene(analysis).fit, 0.9, "hc3")
    np.testing.assert_array_equal(sheet[list(expected)], expected)
    assert (set(sheet.errors), set(sheet.level)) == ({"HC3"}, {0.9})


@pytest.mark.parametrize("bound", ["MOST_CELLS", "EXCEL_ROWS", "EXCEL_COLUMNS", "EXCEL_TEXT"])
def test_too_much_for_xlsx(fit, monkeypatch, bound):
    monkeypatch.setattr(spreadsheet, bound, 12)
    with pytest.raises(fitlens.InputError, match="as CSV"):
        as_xlsx(fit, {})
