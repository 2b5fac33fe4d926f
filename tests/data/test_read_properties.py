"""A generated table, written in any form, reads back the same."""

import csv
import datetime as dt
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from fitlens.data.reader import read_table
from fitlens.errors import InputError

NAMES = ["height", "Größe (cm)", "몸무게", "a.b", "x + y", "class", "Intercept", "price, net", "рост"]
LEVELS = ["None", "Total Recall", "All", "a, b", 'say "hi"', "x;y", "Zoë", "<b>", "two\nlines"]
CELLS = {
    "int64": st.integers(-(10**7), 10**7),
    "float64": st.integers(-(10**8), 10**8).map(lambda cents: cents / 100) | st.none(),
    "str": st.sampled_from(LEVELS),
    "datetime64[us]": st.dates(dt.date(1950, 1, 1), dt.date(2050, 1, 1)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@st.composite
def tables(draw):
    rows = draw(st.integers(3, 12))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=5, unique=True))
    columns = {"y": pd.Series([row * (-1) ** row + 0.25 for row in range(rows)])}
    for name in names:
        kind = draw(st.sampled_from(list(CELLS)))
        columns[name] = pd.Series(draw(st.lists(CELLS[kind], min_size=rows, max_size=rows)), dtype=kind)
    return pd.DataFrame(columns)[draw(st.permutations(list(columns)))].set_axis(pd.RangeIndex(1, rows + 1))


@st.composite
def text_forms(draw, data):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    marks = str.maketrans(dict(zip(",.", pick(",.", ".,", "\xa0,"), strict=True)))
    grouping, sign, gap = pick("", ","), pick("{}", "${}", "{}%"), pick("", "NA", "n/a", ".", "#DIV/0!")
    date, pad, trailing = pick("%Y-%m-%d", "%d %b %Y", "%d.%m.%Y"), pick("", " "), pick([], [""])

    def spell(value):
        if pd.isna(value):
            return gap
        if isinstance(value, str | pd.Timestamp):
            return value if isinstance(value, str) else value.strftime(date)
        digits = format(value, grouping + (".2f" if isinstance(value, float) else "d"))
        return sign.format(digits.translate(marks))

    body = [[pad + spell(value) + pad for value in row] + trailing for row in data.itertuples(index=False)]
    body.insert(draw(st.integers(0, len(body))), [])
    units = [["(kg)" if dtype.kind in "if" else "" for dtype in data.dtypes]]
    header = [[name + pad for name in data] + trailing]
    rows = pick([], [["Results of the survey"], []]) + header + pick([], units) + body
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=pick(*",;\t|"), quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    writer.writerows(rows + pick([], [["Source: our own work"]]))
    text = buffer.getvalue().replace("\r\n", pick("\r\n", "\n", "\r"))
    return text.encode(pick("utf-8", "utf-8-sig", "utf-16"))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.data(), tables())
def test_text_round_trip(folder, source, data):
    path = folder / "table.csv"
    path.write_bytes(source.draw(text_forms(data)))
    table = read_table(path)
    assert_frame_equal(table.data, data, check_exact=True)
    assert_frame_equal(read_table(path, table.reading).data, data, check_exact=True)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(tables(), st.sampled_from(["xlsx", "parquet"]))
def test_binary_round_trip(folder, data, suffix):
    path = folder / f"table.{suffix}"
    (data.to_excel if suffix == "xlsx" else data.to_parquet)(path, index=False)
    assert_frame_equal(read_table(path).data, data, check_dtype=suffix == "parquet")  # a sheet's 2.0 is 2


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*',,;\t "\n\n\r.-1230a%é', "NA", "Total", "1/2/2024"]), max_size=40).map(
        "".join
    )
)
def test_any_text_is_read_or_refused_for_a_reason(folder, text):
    path = folder / "noise.csv"
    path.write_bytes(text.encode())
    try:
        table = read_table(path)
    except InputError as error:
        assert error.__cause__ is None
    else:
        assert table.data.columns.is_unique
        assert_frame_equal(read_table(path, table.reading).data, table.data)
