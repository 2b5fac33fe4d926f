"""Text files: bytes to text, text to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fitlens.data.grid import MARGIN, Grid, check_size
from fitlens.data.numerals import is_number
from fitlens.data.table import SPACES, Note, Reading
from fitlens.errors import InputError

# Each further candidate steals files from these. EUC-KR is CP949 less its rare syllables.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "euc_kr", "cp949"]
SAMPLE = 1 << 20
FIELD = {" ": r'("[^"]*"|[^ \t]+)[ \t]*', "  ": r"([^ \t]+(?: [^ \t]+)*)[ \t]*"}
CONTROL = re.compile("[\x01-\x08\x0e-\x19]")


def read_text(raw: bytes, reading: Reading, name: str) -> tuple[Grid, Reading, list[Note]]:
    text, encoding = _decode(raw, reading.encoding, name)
    # NULs pad fixed-width exports, and Ctrl-Z ends DOS files.
    text = text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    _check_content(text[:4096], name)
    separator = reading.separator
    if hint := re.match(r'"?sep=([\t!#-~])"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        text, separator = text[hint.end() :], separator or hint[1]
    lines = list(islice(filter(str.strip, io.StringIO(text[:SAMPLE], newline=None)), 2 * MARGIN))
    separator = separator or _find_separator(lines)
    width, _ = _shape(_records(lines, separator))
    check_size(name, max(text.count("\n"), 1), width, 2 * MARGIN)
    grid = _parse(_to_delimited(text, separator), "\t" if separator in SPACES else separator, width, name)
    notes = []
    if not reading.encoding and not encoding.startswith("utf"):
        notes.append(Note(f"The text was read as {encoding}. If letters look wrong, set the encoding."))
    return grid, replace(reading, encoding=encoding, separator=separator), notes


def count_lines(path: Path, name: str) -> int:
    """Count lines without holding the file, and stop at the limits on rows and columns."""
    lines = 0
    with path.open("rb") as file:
        first = re.split(b"[\r\n]", file.read(SAMPLE), maxsplit=1)[0]
        check_size(name, 1, max(map(first.count, b",;\t|")) + 1)
        file.seek(0)
        while block := file.read(SAMPLE):
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
            check_size(name, lines, 1, 2 * MARGIN)
    return lines


def _decode(raw: bytes, encoding: str | None, name: str) -> tuple[str, str]:
    if encoding:
        try:
            return raw.decode(encoding), encoding
        except UnicodeError:
            raise InputError(f"{name} is not {encoding} text. Choose another encoding.") from None
    from charset_normalizer import from_bytes

    # Tables are mostly digits and punctuation, which the default threshold rejects as noise.
    ranked = from_bytes(raw, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Text is seldom valid UTF-8 by chance, but "°C" and "µg" in Windows-1252 are rare syllables in CP949.
    likely = (
        m
        for m in ranked
        if "euc_kr" in m.could_be_from_charset or m.encoding != "cp949" or re.search("[가-힣]{2}", str(m))
    )
    match = min(likely, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            f"{name} is not a table in a known format or encoding. Set its encoding, or save it as UTF-8 CSV."
        )
    return str(match), codecs.lookup(match.encoding).name


def _check_content(start: str, name: str) -> None:
    if len(CONTROL.findall(start)) > len(start) / 50 or start.startswith("%PDF-"):
        raise InputError(f"{name} is not a table in a known format. Save the data as CSV or xlsx.")
    if re.match(r'\s*(<(!doctype|\?xml|html|table)\b|(\[\s*)?\{\s*"[^"]*"\s*:)', start, re.IGNORECASE):
        raise InputError(f"{name} holds HTML, XML or JSON rather than a table. Save the data as CSV or xlsx.")


def _records(lines: list[str], separator: str) -> list[list[str]]:
    if separator in SPACES:
        return [re.findall(FIELD[separator], line.strip()) for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a field too long for the csv module: this separator splits nothing there
        return [line.split(separator) for line in lines]


def _shape(records: list[list[str]]) -> tuple[int, tuple[float, float]]:
    """The usual number of fields, and the shares of records that come near it and match it."""
    counts = Counter(len(record) for record in records if len(record) > 1)
    width = max(counts, key=lambda width: (counts[width], width), default=1)
    near, total = counts[width - 1] + counts[width] + counts[width + 1], max(len(records), 1)
    return width, (near / total, counts[width] / total)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits the most lines alike. Ties go to the one least likely inside a cell."""
    marks = "\t;|" if _commas_are_in_numbers(lines) else "\t;|,"
    splits = {mark: _records(lines, mark) for mark in marks}
    best = max(splits, key=lambda mark: _shape(splits[mark])[1])
    return best if _shape(splits[best])[1][0] >= 0.5 else _find_gap(lines) or best


def _find_gap(lines: list[str]) -> str | None:
    """The spaces that align the columns, if the lines are not just one column of phrases."""

    def merit(gap: str) -> tuple[float, int, int]:
        records = _records(lines, gap)
        return _shape(records)[1][1], sum(is_number(cell) for record in records for cell in record), len(gap)

    gap = max(SPACES, key=merit)
    records = _records(lines, gap)
    if _shape(records)[1][0] <= 0.5 or not merit(gap)[1]:
        return None
    # "Item 1" and "3 Jan 2024" split too, but the one word above them does not.
    has_header = any(len(record) > 1 and not any(map(is_number, record)) for record in records)
    all_numbers = all(is_number(cell) for record in records[1:] for cell in record)
    return gap if has_header or all_numbers or len(records[0]) > 1 else None


def _commas_are_in_numbers(lines: list[str]) -> bool:
    """Whether the first line has no comma, and every later one could be a decimal or thousands mark."""
    if not lines or "," in lines[0]:
        return False
    return all(is_number(word) for line in lines for word in line.split() if "," in word)


def _to_delimited(text: str, separator: str) -> bytes:
    """Text in the one dialect that Arrow parses, with an empty last line that shows that quotes close."""
    if separator in SPACES:
        lines = pc.utf8_trim_whitespace(pa.array(re.split(r"\r\n?|\n", text), pa.large_string()))
        tabbed = pc.utf8_rtrim(pc.replace_substring_regex(lines, FIELD[separator], "\\1\t"), "\t")
        text = "\n".join(tabbed.to_pylist())
    elif '"' in text and f'{separator} "' in text[:SAMPLE]:
        text = re.sub(rf'{re.escape(separator)} +"(?!"[^{re.escape(separator)}\r\n])', f'{separator}"', text)
    return text.encode() + b"\n\n\n"


def _parse(data: bytes, separator: str, width: int, name: str) -> Grid:
    ragged: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(data),
            # Arrow numbers the ragged rows only when it reads on one thread.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=16 * SAMPLE),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        raise InputError(
            f"{name} has a line of many megabytes, or a quotation mark that is never closed. "
            "Check that it is a table, and save it again as CSV."
        ) from None
    count = len(cells) + len(ragged)
    if count - 1 in ragged or any(column[-1].is_valid for column in cells.columns):
        raise InputError(f"Line {count:,} of {name} opens a quotation mark that is never closed. Remove it.")
    if not ragged:
        return Grid(cells, np.full(count, width))
    records = [_records([line], separator)[0] for line in ragged.values()]
    return _merge(cells, np.fromiter(ragged, int), records, name)


def _merge(cells: pa.Table, rows: np.ndarray, records: list[list[str]], name: str) -> Grid:
    """Put the ragged records back at their rows, padding whatever is short."""
    count = len(cells) + len(rows)
    widths = np.full(count, cells.num_columns)
    widths[rows] = [len(record) for record in records]
    width = int(widths.max())
    check_size(name, count, width, 2 * MARGIN)
    extra = pa.array([record + [""] * (width - len(record)) for record in records], pa.list_(pa.string()))
    order = np.argsort(np.concatenate([np.delete(np.arange(count), rows), rows]), kind="stable")
    padding = [pa.chunked_array([pa.nulls(len(cells), pa.string())])] * (width - cells.num_columns)
    columns = [
        pa.chunked_array([*column.chunks, pc.list_element(extra, position)]).take(order)
        for position, column in enumerate(cells.columns + padding)
    ]
    return Grid(pa.table(columns, names=[str(position) for position in range(width)]), widths)
