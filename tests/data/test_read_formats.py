"""Workbooks, typed formats, published files and the limits."""

import datetime as dt
import decimal
import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet

from fitlens.data.reader import read_table
from fitlens.data.table import Reading
from fitlens.errors import InputError

PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "public"
DATA = pd.DataFrame(
    {
        "code": ["007", "012", "113"],
        "x": [1.234, np.nan, 2.345],
        "when": pd.to_datetime(["2024-01-02", "2024-03-04", "2024-05-06"]).as_unit("us"),
    },
    index=range(1, 4),
)
WRITERS = {
    "xlsx": lambda path: DATA.to_excel(path, index=False, engine="openpyxl"),
    "ods": lambda path: DATA.to_excel(path, index=False, engine="odf"),
    "parquet": lambda path: DATA.to_parquet(path, index=False),
    "sav": lambda path: pyreadstat.write_sav(DATA, path),
    "dta": lambda path: DATA.to_stata(path, write_index=False),
    "xpt": lambda path: pyreadstat.write_xport(DATA, path),
}


@pytest.fixture(params=WRITERS)
def stored(request, tmp_path):
    """A file of each format, kept as uploads are: its path has no suffix."""
    path = tmp_path / f"mine.{request.param}"
    WRITERS[request.param](path)
    return path.rename(tmp_path / "stored"), path.name


def through_feather(data):
    buffer = io.BytesIO()
    data.to_feather(buffer)
    return pd.read_feather(buffer)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for address, value in cells.items():
            sheet[address] = value
    book.save(path)
    return path


def test_every_format_reads_back(stored):
    path, name = stored
    table = read_table(path, name=name)
    assert_frame_equal(through_feather(table.data), DATA)
    assert_frame_equal(read_table(path, table.reading, name).data, DATA)


def test_a_damaged_file_is_refused_by_its_own_name(stored):
    path, name = stored
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(InputError, match=name) as caught:
        read_table(path, name=name)
    assert "stored" not in str(caught.value)


@pytest.mark.parametrize(("variable", "value"), [("ROWS", "2"), ("CELLS", "8"), ("UPLOAD_MB", "0")])
def test_limits_hold_for_every_format(stored, monkeypatch, variable, value):
    monkeypatch.setenv(f"FITLENS_MAX_{variable}", value)
    with pytest.raises(InputError, match=f"FITLENS_MAX_{variable}"):
        read_table(stored[0], name=stored[1])


def test_sheets_and_a_table_away_from_the_corner(tmp_path):
    cells = {"C3": "x", "D3": 2020, "C4": 1.234, "D4": "1,5", "C5": 2.345, "D5": "2,5"}
    path = workbook(tmp_path / "a.xlsx", cover={"A1": "Read me"}, data=cells, empty={})
    table = read_table(path)
    assert (table.sheets, table.reading.sheet, table.reading.header_row) == (
        ("cover", "data", "empty"),
        "data",
        3,
    )
    assert table.data.to_dict("list") == {"x": [1.234, 2.345], "2020": [1.5, 2.5]}
    with pytest.raises(InputError, match="cover, data, empty"):
        read_table(path, Reading(sheet="other"))
    with pytest.raises(InputError, match="is empty"):
        read_table(path, Reading(sheet="empty"))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1.234, "2,5", 3.125, 7], [1.234, 2.5, 3.125, 7]),
        ([1.5, "2,5", "3,5", "4,5"], [1.5, 2.5, 3.5, 4.5]),
        ([1.234, "1.234", "2,5", "3,5"], [1.234, 1234, 2.5, 3.5]),
        (["1.234", "2.500", "900", 7], [1234, 2500, 900, 7]),
        ([1.234, -2.345, 3, 4], [1.234, -2.345, 3, 4]),
    ],
)
@pytest.mark.parametrize("block", [1, 100])
def test_a_sheets_numbers_keep_their_value_among_text(tmp_path, monkeypatch, cells, expected, block):
    monkeypatch.setattr("fitlens.data.workbook.BLOCK", block)
    path = tmp_path / "a.xlsx"
    pd.DataFrame({"x": ["0,5"] * 4, "y": cells}).to_excel(path, sheet_name="2024", index=False)
    assert list(read_table(path, Reading(sheet=2024)).data["y"]) == expected


def test_a_sas_catalog_labels_the_file_beside_it(tmp_path, monkeypatch):
    """Nothing but SAS writes these formats, so pyreadstat's answers are stood in for."""
    meta = SimpleNamespace(
        number_rows=3, number_columns=1, variable_value_labels={}, variable_to_label={"dose": "DOSE"}
    )
    monkeypatch.setattr(
        pyreadstat, "read_sas7bdat", lambda *_, **__: (pd.DataFrame({"dose": [2, 1, 2]}), meta)
    )
    path = tmp_path / "a.sas7bdat"
    path.write_text("data")
    assert list(read_table(path).data["dose"]) == [2, 1, 2]
    path.with_suffix(".sas7bcat").write_text("damaged")
    with pytest.raises(InputError, match=r"labels in a\.sas7bcat"):
        read_table(path)
    catalog = SimpleNamespace(value_labels={"DOSE": {1.0: "low", 2.0: "high"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_: (None, catalog))
    dose = read_table(path).data["dose"]
    assert (list(dose), list(dose.cat.categories)) == (["high", "low", "high"], ["low", "high"])


def test_value_labels_and_user_missing_values(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"level": [3.0, 1, 9, 2], "score": [1.0, 4, 7, -1]}),
        tmp_path / "a.sav",
        variable_value_labels={"level": {1: "low", 2: "mid", 3: "high", 9: "refused"}, "score": {1: "worst"}},
        missing_ranges={"level": [9], "score": [-1]},
    )
    table = read_table(tmp_path / "a.sav")
    data = through_feather(table.data)
    assert list(data["level"].cat.categories) == ["low", "mid", "high"]
    assert list(data["level"].cat.codes) == [2, 0, -1, 1]
    assert list(data["score"].dropna()) == [1, 4, 7]
    assert "score" in table.notes[0].text


def test_parquet_types_are_narrowed_to_ours(tmp_path):
    columns = {
        "small": pa.array([1, 2], pa.uint8()),
        "gappy": [1, None],
        "money": [decimal.Decimal("1.5"), None],
        "day": [dt.date(2024, 1, 2), None],
        "zoned": pa.array([0, 1], pa.timestamp("ns", "Asia/Seoul")),
        "flag": [True, None],
        "level": pa.array([5, 3]).dictionary_encode(),
        "nested": [[1], [2]],
    }
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    kinds = ["int64", "float64", "float64", "datetime64[us]", "datetime64[us]", "str"]
    assert list(map(str, through_feather(table.data).dtypes))[:6] == kinds
    assert "nested" in table.notes[0].text


@pytest.mark.parametrize("address", ["XFD1048576", "XFD20000"])
def test_a_far_cell_is_refused(tmp_path, address):
    with pytest.raises(InputError, match="too many cells"):
        read_table(workbook(tmp_path / "a.xlsx", data={"A1": "x", address: 1}))


def test_a_zip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("FITLENS_MAX_UNPACKED_MB", "1")
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(3_000_000))
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(("1," * 50_000 + "\n") * 2, "columns"), ("1\n" * 6_000_000, "rows")],
    ids=["wide", "long"],
)
def test_an_oversized_text_file_is_refused(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=f"{cause} or more; the limit"):
        read_table(tmp_path / "a.csv")


@pytest.mark.skipif(not PUBLIC.exists(), reason="the published files in ../shared/data/public are absent")
@pytest.mark.parametrize(
    ("file", "sheet", "rows", "numeric"),
    [
        ("files/air_quality_semicolon_comma.csv", None, 9357, 13),
        ("files/seoul_temperature_cp949.csv", None, 40221, 4),
        ("files/gas_exchange_utf16.tsv", None, 7, 72),
        ("files/mexico_budget_cp1252.csv", None, 114, 4),
        ("files/education_recipients_thousands.csv", None, 52, 6),
        ("files/deaths_title_rows.xlsx", "arts", 10, 1),
        ("files/deaths_title_rows.xlsx", "other", 10, 1),
        ("files/datasets_sheets.xlsx", None, 32, 11),
        ("files/datasets_sheets.xls", "chickwts", 71, 1),
        ("files/datasets_sheets.xls", "quakes", 1000, 5),
        ("files/electric.sav", None, 240, 9),
        ("files/sample_missing.sav", None, 7, 1),
        ("files/iris.dta", None, 150, 4),
        ("files/iris.sas7bdat", None, 150, 4),
        ("textbook/brain_size.csv", None, 40, 7),
        ("textbook/scottish_hills.txt", None, 35, 3),
        ("textbook/expenditure_money_stock.txt", None, 20, 4),
    ],
)
def test_published_files(file, sheet, rows, numeric):
    data = read_table(PUBLIC / file, Reading(sheet=sheet)).data
    assert data.select_dtypes("number").shape == (rows, numeric)
    assert_frame_equal(through_feather(data), data)
