"""Text files as people save them."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fitlens.data import reader
from fitlens.data.reader import read, read_table
from fitlens.data.table import Reading
from fitlens.errors import Ambiguous, InputError, ReadWarning

CLEAN = "name,x,y\nAnn,1.5,10\nBob,2.25,31\nCy,-3.0,17\nDi,4.5,1200\n"
EXPECTED = pd.DataFrame(
    {"name": ["Ann", "Bob", "Cy", "Di"], "x": [1.5, 2.25, -3, 4.5], "y": [10, 31, 17, 1200]},
    index=range(1, 5),
)


@pytest.fixture
def load(tmp_path):
    """Read some text, and check that the Reading it reports gives the same table again."""

    def load(content, **options):
        path = tmp_path / "stored"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = read_table(path, Reading(**options), "mine.csv")
        assert_frame_equal(read_table(path, table.reading, "mine.csv").data, table.data)
        return table

    return load


@pytest.fixture
def column(load):
    def column(*cells, **options):
        table = load("id\tv\n" + "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells)), **options)
        return table.data["v"], table.notes

    return column


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " ", "   ", ", ", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", ",\n", "\n,,\n", "\n  \n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le")),
        *(CLEAN.replace(",", separator).replace(".", ",") for separator in (";", "\t", " ")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ",,"),
        CLEAN.replace("\n", ",\n").replace("y,", "y", 1),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("1200", "1 200"),
        CLEAN.replace("1200", "１２００"),
        CLEAN.replace("1200", '"$1,200"').replace(",10", ",$10"),
        *(CLEAN.replace("-3.0", minus) for minus in ("−3.0", "(3.0)", "3.0-", "-3e0")),
        "```csv\n" + CLEAN + "```\n",
    ],
)
def test_same_as_the_clean_file(load, content):
    assert_frame_equal(load(content).data, EXPECTED)


@pytest.mark.parametrize(
    "content",
    [
        "Survey of 2024, second wave\n\n" + CLEAN,
        "Survey,,\n,,\n" + CLEAN,
        "Exported,2024-01-31\nRows,4\n\n" + CLEAN,
        ",Measures,\n" + CLEAN,
        CLEAN.replace("y\n", "y\n,kg,cm\n", 1),
        CLEAN.replace("y\n", "y\nunit,[m],\n", 1),
        CLEAN + "Source: the 2020 census\n",
        CLEAN + "\nFigures are provisional,,\n* estimated\n",
        CLEAN + "Source: Smith, Jones, Lee, 2020\n",
        "# made by, the lab, today\n" + CLEAN,
        CLEAN.replace("y\n", "y\nTotal,5.25,1258\n", 1),
        CLEAN + "Total,5.25,1258\n",
        CLEAN + "Total,,1258\nMean,1.31,314.5\n",
        CLEAN + ",5.25,1258\n",
        CLEAN + "All people,5.25,1258\n",
        CLEAN + "계,5.25,1258\n",
        CLEAN + ",5.3,1260\n",
        *(f"{CLEAN}{name},1.3,1258\n" for name in ("Total sales", "Total général", "Insgesamt", "총합계")),
        CLEAN + "Total (all regions),5.3,1260\n",
        CLEAN + "Class average,1.31,314.5\n",
        CLEAN + "Mean,1.31,314.5\nRange,7.5,1190\n",
        CLEAN.replace("y\n", "y\nYour name?,How far?,How many?\n{id: 1},{id: 2},{id: 3}\n", 1),
        CLEAN + "Total,5.25,1258\nn,4,4\n",
        CLEAN + "\nMean,1.31,314.5\nSD,3.15,590.4\nMedian,1.875,24\nMin,-3,10\nMax,4.5,1200\n",
        CLEAN.replace("Cy", "Subtotal,3.75,41\nCy") + "Subtotal,1.5,1217\nTotal,5.25,1258\n",
        CLEAN.replace("Cy", "East Total,3.75,41\nCy") + "West Total,1.5,1217\n",
        CLEAN + "\n1,Provisional figures,\n2,Our own estimate,\n",
        "Date:,31/01/2024,Page:,1\n\n" + CLEAN,
        *(CLEAN.replace("y\n", f"y\n,{units}\n", 1) for units in ("metres,", "'000,$m", "%,1000")),
    ],
)
def test_what_is_set_aside_is_told_and_can_come_back(load, content):
    table = load(content)
    assert_frame_equal(table.data, EXPECTED)
    assert len(load(content, **table.notes[0].undo).data) > len(EXPECTED)


@pytest.mark.parametrize(
    "row",
    [
        "Mission: Impossible,,",
        "Total Recall,2,7",
        "All,3,99",
        "Average Joe,1.31,7",
        "Total,2,7",
        "Max,4.5,1200",
        "N,4,4",
        "Zed,,",
        "Zed",
        "New South Wales,,",
        "Zed,NA,NA",
        "Ed,3a,",
    ],
)
def test_a_real_last_row_stays(load, row):
    assert load(CLEAN + row).data["name"][5] == row.split(",")[0]
    assert len(load(CLEAN + row + "\nSource: the census").data) == 5


@pytest.mark.parametrize(
    "row", ["Zed,,", "Zed,NA,n/a", "Zed,3a,4", "Zed,unknown,", "Zed,<5,<10", "Zed,ND,ND"]
)
def test_a_real_first_row_stays(load, row):
    data = load(CLEAN.replace("y\n", f"y\n{row}\n", 1)).data
    assert list(data) == ["name", "x", "y"]
    assert data["name"][1] == "Zed"


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("a,a,,a_2\n1,2,3,4\n5,6,7,9\n", ["a", "a_3", "column_3", "a_2"], 2),
        ("1,class,Intercept\n1,2,3\n5,6,7\n", ["1", "class", "Intercept"], 2),
        (",x\nAnn,1\nBob,3\n", ["row", "x"], 2),
        ('"x" "y"\n"1" 3 4.5\n"2" 5 1\n', ["row", "x", "y"], 2),
        ("country,2019,2020\nPeru,3,4\nChad,5,7\n", ["country", "2019", "2020"], 2),
        *(
            (
                f"Source,Bank\n{gap}Updated,2024-06-28\n\nland,2019,2020,2021\nA,3,4,1987\nB,5,7,2\nC,1,2,8\n",
                ["land", "2019", "2020", "2021"],
                3,
            )
            for gap in ("", "\n")
        ),
        ("3,4.5\n5,6.5\n2,1\n", ["column_1", "column_2"], 3),
        ("height\n1,5\n2,25\n", ["height"], 2),
        ("first name\nAnn Lee\nBob Ray\n", ["first name"], 2),
        ("label\nItem 1\nItem 2\nItem 3\n", ["label"], 3),
        ("home town   size\nNew York    8.5\nSan Jose    1\n", ["home town", "size"], 2),
        ("Weight, kg;Height, m\n60,5;1,7\n80,5;1,8\n", ["Weight, kg", "Height, m"], 2),
        ('a, b\n"x, y", 1\n"z", 2\n', ["a", "b"], 2),
        ('"two\nlines",b\n"x\ny",1\nz,2\n', ["two lines", "b"], 2),
        ('y;t\n0,5;"a\nb,c"\n1,5;"d\ne,f"\n', ["y", "t"], 2),
        ("a,b\nx,y\nz,w\n", ["a", "b"], 2),
        ("Exported,2024-01-31\nRows,2\n\nname,y\nAnn,4\nBob,6\nCy,5\n", ["name", "y"], 3),
    ],
)
def test_headers(load, content, names, rows):
    data = load(content).data
    assert (list(data), len(data)) == (names, rows)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((header, "cp1252") for header in ("Größe,Année", "t,°C", "µg,±SD")),
        ("키,몸무게", "cp949"),
        ("рост,体重", "utf-8"),
    ],
)
def test_encodings(load, header, encoding):
    table = load(f"{header}\n1,2\n3,5\n".encode(encoding))
    assert ",".join(table.data) == header
    assert header.encode(table.reading.encoding) == header.encode(encoding)


def test_rare_korean_syllables_read_when_the_encoding_is_given(load):
    assert list(load("똠,y\n1,2\n3,5\n".encode("cp949"), encoding="cp949").data) == ["똠", "y"]
    assert list(load("똠방각하,y\n1,2\n3,5\n".encode("cp949")).data) == ["똠방각하", "y"]


def test_a_total_with_no_name_is_found_beside_a_rate(load):
    assert len(load(CLEAN + "Ed,2,12\n,1.45,1270\n").data) == 5


@pytest.mark.parametrize("line", [1, 6])
def test_an_unlabelled_total_is_found_beside_a_rate(load, line):
    lines = ["state,people,n,rate", "A,10,1,3.1", "B,20,2,4.2", "C,35,7,8.1", "D,40,3,2.2", "E,5,4,2.5"]
    lines.insert(line, "Nation,110,17,4.4")
    assert list(load("\n".join(lines)).data["state"]) == list("ABCDE")


@pytest.mark.parametrize(
    "content",
    [
        "name,a,b\nA,3,1\nB,-2,2\nC,1,3\nD,0,1\n,2,2\n",
        "site,rep,x,y\nA,1,2.1,5\nB,1,3.3,7\nC,1,2.8,6\n,3,4.0,9\n",
        "name,fibre,energy\nAll-Bran,10,70\nB,2,110\nC,1,120\nD,5,90\nE,2,100\n",
        "rating,ph,year\nPoor,7.31,2001\nGood,7.42,2002\nPoor,7.35,2004\nAbove average,7.36,2003\n",
    ],
)
def test_a_chance_match_is_no_total(load, content):
    assert len(load(content).data) == content.count("\n") - 1


def test_a_person_above_the_total_stays(load):
    assert load(CLEAN + "Max,0.01,2\nTotal,5.26,1260\n").data["name"].iloc[-1] == "Max"


def test_a_total_inside_the_table_is_told(load):
    table = load(CLEAN.replace("Cy", "Subtotal,3.75,41\nCy"))
    assert len(table.data) == 5
    assert 'Row 3 is called "Subtotal"' in table.notes[0].text


@pytest.mark.parametrize("content", ["name,people\nA,1,200\nB,2,300\n", "x,y\n1,5,2,5\n2,5,3,1\n"])
def test_unquoted_commas_on_every_line_are_told(load, content):
    assert "The header has 2 cells" in load(content).notes[0].text


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ('"y","x","notes"\n"1",21,2.6,\n"2",23,2.9,\n', "row names, as R writes them"),
        (CLEAN.replace("Ann", '"Ann').replace("Cy", '"Cy'), "3 lines of data"),
        (CLEAN.replace("31", "None"), '"None" in y'),
        (CLEAN + "Total sales,2,7\n", 'called "Total sales"'),
        ("id,y\n1,2\n2,4\n3,9\n4,5\nMean,5\nSkew,1\n", 'called "Mean"'),
    ],
)
def test_what_may_have_been_misread_is_told(load, content, told):
    assert any(told in note.text for note in load(content).notes)


def test_points_beside_hundreds_may_be_thousands(column):
    with pytest.raises(Ambiguous, match="row 2 of v"):
        column(950, "1.200", 870)
    assert list(column(100, "1.205", 8)[0]) == [100, 1.205, 8]


@pytest.mark.parametrize("cell", ["2024 Q2", "2024-Q2", "2024q2", "Q2 2024"])
def test_a_quarter_is_its_first_day(column, cell):
    assert column(cell, cell)[0][1] == pd.Timestamp("2024-04-01")


@pytest.mark.parametrize("separator", ["tab", r"\t"])
def test_a_tab_can_be_named(load, separator):
    assert_frame_equal(load(CLEAN.replace(",", "\t"), separator=separator).data, EXPECTED)


def test_missing_values(column):
    values, notes = column(1, "", "NA", "n/a", "NaN", ".", "#DIV/0!", "#WERT!", "-", 2)
    assert (values.count(), values.dtype, notes) == (2, float, ())
    assert list(column("None", "Some", "NA", "-")[0].dropna()) == ["None", "Some", "-"]
    assert list(column("EU", "NA", "AS")[0]) == ["EU", "NA", "AS"]
    assert list(column(1.5, "-99.0", -99, "refused", missing=(-99, "refused"))[0].dropna()) == [1.5]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "12"], ["007", "12"]),
        (["5", "12", "07", "14", "33"], [5, 12, 7, 14, 33]),
        (["02134", *["10001"] * 4], ["02134", *["10001"] * 4]),
        ([" $1,200.50 ", " $-   ", " $(300.00)"], [1200.5, 0, -300]),
        (["12%", "0.15", "14%", "20%"], [12, np.nan, 14, 20]),
        (["0.12", "0.15", "14%", "0.2"], [0.12, 0.15, np.nan, 0.2]),
        (["12%", "15", "0"], [12, 15, 0]),
        (["0x1F", "0x20"], ["0x1F", "0x20"]),
        (["1" * 22, "2" * 22], ["1" * 22, "2" * 22]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["inf", "-Inf", "1"], [np.inf, -np.inf, 1.0]),
        (["TRUE", "false"], [True, False]),
        (["TRUE", "", "false"], ["TRUE", None, "FALSE"]),
        *(
            (cells, cells)
            for cells in (
                ["900", "4.2 K", "5 K"],
                ["10.5", "3.5 DR", "7.5 DR"],
                ["1", "1-", "2", "2-"],
                ["2000-01", "2001-02"],
                ["EU", "NA"],
            )
        ),
        (["4.2 K", "0", "5 K"], [4.2, 0, 5]),
        (["270 K"] * 12 + ["301"], [270] * 12 + [np.nan]),
        (["12%", "3.5 %"], [12.0, 3.5]),
        (["1.234,5 €", "-2,5 €"], [1234.5, -2.5]),
        (["5 kg", "7 kg"], [5, 7]),
        (["12,34,567", "1'000"], [1234567, 1000]),
        (["0", "1", "2", "3+"] * 3, ["0", "1", "2", "3+"] * 3),
    ],
)
def test_types(column, cells, expected):
    assert_frame_equal(column(*cells)[0].to_frame(), pd.DataFrame({"v": expected}, range(1, len(cells) + 1)))


@pytest.mark.parametrize("stray", ["3a", "3 kg", "about 3", "1,5"])
def test_a_stray_cell_is_missing_and_named(column, stray):
    values, (note,) = column(1.5, 2.5, stray, 4)
    assert list(values.isna()) == [False, False, True, False]
    assert f'"{stray}" in row 3' in note.text
    assert column(1.5, 2.5, stray, 4, **note.undo)[0][3] == stray


@pytest.mark.parametrize("number", ["1,234", "1.234"])
def test_an_ambiguous_number_offers_both_readings(load, number):
    content = f"a;b\n{number};1\n7;2\n"
    with pytest.raises(Ambiguous, match="row 1 of a") as caught:
        load(content)
    assert [load(content, **fields).data["a"][1] for fields in caught.value.choices.values()] == [1.234, 1234]


def test_another_column_settles_the_decimal_mark(load):
    assert list(load("a;b;c\n1,234;0,5;1.234\n7;2;3\n").data.loc[1]) == [1.234, 0.5, 1234]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%d%b%Y",
    ],
)
@pytest.mark.parametrize(("time", "clock"), [("", ""), (" %I:%M %p", " 00:30"), (" %H:%M:%S", " 14:05:09")])
def test_dates(column, spelling, time, clock):
    dates = pd.to_datetime(["2024-01-31" + clock, "1999-02-03" + clock])
    values, notes = column(*dates.strftime(spelling + time), "NA")
    assert list(values) == [*dates, pd.NaT]
    assert len(notes) == ("%y" in spelling)


@pytest.mark.parametrize("cell", ["Mar-24", "03/2024", "Mar 2024", "2024-03"])
def test_a_month_is_its_first_day(column, cell):
    assert column(cell, cell)[0][1] == pd.Timestamp("2024-03-01")


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        (["31/01/55", "14/03/72"], "2055-01-31"),
        (["24-01-31", "24-02-15"], "2031-01-24"),
        (["2024-01-02", "2024-05-02", "13/02/2024"], "swaps day and month"),
    ],
)
def test_doubtful_dates_are_told(column, cells, told):
    assert told in column(*cells)[1][0].text


def test_one_slip_does_not_overrule_the_date_order(column):
    values, (note,) = column("01/02/2024", "01/03/2024", "01/04/2024", "13/05/2024", date_order="mdy")
    assert list(values.dropna().dt.day) == [2, 3, 4]
    assert '"13/05/2024" in row 4' in note.text


def test_offsets_become_utc(column):
    values, _ = column("2024-01-31T12:00:00-03:30", "2024-01-31T15:30:00Z")
    assert set(values) == {pd.Timestamp("2024-01-31 15:30")}


def test_ambiguous_dates_stay_text_until_told(column):
    values, notes = column("01/02/2024", "03/04/2024")
    assert values.dtype == "str"
    assert [column(*values, **note.undo)[0][1].month for note in notes] == [2, 1]


def test_dates_in_both_orders_are_not_guessed(column):
    values, notes = column("13/01/2024", "14/01/2024", "01/15/2024", "02/03/2024")
    assert values.dtype == "str"
    assert notes


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        (bytes(range(256)) * 9, {}, "not a table"),
        ('[{"a": 1}]', {}, "JSON"),
        (CLEAN.replace("Bob", "Bob, Jr"), {}, "Line 3 .* 4 cells"),
        (CLEAN.replace("31", '"31'), {}, "Line 3 .* never closed"),
        (CLEAN.replace("Bob", '"Bob'), {}, "Line 3 .* never closed"),
        (CLEAN.replace("2.25", "").replace(",", " "), {}, "Line 3 .* too few"),
        (CLEAN, {"header_row": 99}, "Row 99"),
        (CLEAN, {"header_row": -1}, "header row"),
        (CLEAN, {"encoding": "klingon"}, "klingon"),
        ("é\n1\n", {"encoding": "ascii"}, "not ascii"),
        (CLEAN, {"separator": "ab"}, "separator"),
        (CLEAN, {"decimal": ";"}, "decimal"),
        (CLEAN, {"keep": ["all"]}, "keep"),
        (CLEAN, {"text": ["z"]}, "no column 'z'"),
    ],
)
def test_refusals_name_the_cause(load, content, options, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load(content, **options)
    assert "stored" not in str(caught.value)


def test_read_warns_of_each_note(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(CLEAN + "Total,5.25,1258\n")
    with pytest.warns(ReadWarning, match="totals"):
        assert_frame_equal(read(str(path)), EXPECTED)
    assert len(read(path, keep=["totals"])) == 5
    with pytest.raises(InputError, match="no file called b"):
        read(tmp_path / "b.csv")


@pytest.mark.parametrize(
    "middle",
    [
        "",
        "Zoë,1.5,2\n",
        ",,\n",
        "\n",
        "a,3a,1\n",
        "a,NA,\n",
        "a,1,2.5\n",
        "a,1\n",
        '"a\nb",1,2\n',
        "NA,1,2\n",
        "Subtotal,1,2\n",
        'a,"1,234",2\n',
        'a,"1,234.5","2,000"\n',
        'a,"1,5",2\n',
    ],
)
@pytest.mark.parametrize("end", ["", "Source: me\n", ",,{total}\n"])
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_the_shortcut_for_large_files_changes_nothing(load, monkeypatch, middle, end, marks):
    half = "".join(f"a long name for row {row},{row / 8},{row}\n" for row in range(1500))
    content = "name,x,y\n" + half + middle + half + end.format(total=1500 * 1499)
    parts = content.split('"')  # within quotes, the two marks swap
    swaps = [str.maketrans(",.", marks), str.maketrans(",.", ",." if marks == ",." else ".,")]
    content = '"'.join(part.translate(swaps[k % 2]) for k, part in enumerate(parts))
    careful = load(content)
    monkeypatch.setattr(reader, "LARGE", 0)
    quick = load(content)
    assert_frame_equal(quick.data, careful.data)
    assert (quick.reading, quick.notes) == (careful.reading, careful.notes)


def test_a_level_in_another_letter_case_is_the_same_level(column):
    cells = ["male", "Male", "Male", "MALE", "F", "f", "F"]
    values, (note,) = column(*cells)
    assert list(values) == ["Male"] * 4 + ["F"] * 3
    assert list(column(*cells, **note.undo)[0]) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["AA", "Aa", "aa", "Aa"],
        ["AABB", "Aabb", "aabb", "Aabb"],
        ["A/A", "A/a", "a/a", "a/a"],
        ["PHYB", "phyb", "phyb"],
    ],
)
def test_letter_case_in_a_code_is_kept_and_told(column, cells):
    values, (note,) = column(*cells)
    assert list(values) == cells
    assert "kept apart" in note.text


def test_a_likely_code_for_no_value_is_told(column):
    values, (note,) = column(7.5, -999, 8, "")
    assert values[2] == -999
    assert column(7.5, -999, 8, **note.undo)[0].count() == 2
    assert column(7.5, -999, -8)[1] == ()
