"""Dates in their common spellings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.data.grid import Cells, flags

Order = Literal["dmy", "mdy"]

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = (
    "(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>\d{4}|\d\d)"
WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TIME = (
    r"(?:(?:t|,? +)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
# Python and Arrow both run these. `left` and `right` are day and month in an order yet unknown.
SPELLINGS = [
    f"(?i)^{WEEKDAY}{date}{TIME}$"
    for date in (
        r"(?P<year>\d{4})[-/.년年] ?(?P<month>\d\d?)[-/.월月] ?(?P<day>\d\d?)[.일日]?",
        rf"(?P<left>\d\d?)[-/](?P<right>\d\d?)[-/]{YEAR}",
        r"(?P<left>\d\d?)\. ?(?P<right>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<left>\d\d)\.(?P<right>\d\d)\.(?P<year>\d\d)",
        rf"{DAY}\.?[-/ ]?{MONTH},?[-/ ]?{YEAR}",
        rf"{MONTH}[-/ ]{DAY},?[-/ ]{YEAR}",
        rf"{MONTH}[- ](?P<year>\d{{4}})",
        rf"{MONTH}-(?P<year>\d\d)",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})",
        r"(?P<month>0[1-9]|1[0-2])/(?P<year>(?:19|20)\d\d)",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])",
    )
]
_COMPILED = [re.compile(spelling) for spelling in SPELLINGS]


def is_date(text: str) -> bool:
    return any(spelling.match(text) for spelling in _COMPILED)


def are_seasons(texts: list[str]) -> bool:
    """2000-01, 2001-02 and so on span two years each; they are not January and February."""
    spans = [re.fullmatch(r"(\d{4})-(\d\d)", text) for text in set(texts)]
    return len(spans) > 1 and all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans)


def parse_dates(cells: Cells) -> dict[Order, np.ndarray]:
    """The column read day first and month first, with NaT where a cell is no date. Offsets give UTC."""
    with suppress(pa.ArrowInvalid):
        cells[:100].cast(pa.timestamp("us"))  # failing is slow, so fail on a few cells
        iso = cells.cast(pa.timestamp("us")).to_numpy()
        return {"dmy": iso, "mdy": iso}
    coded = cells.fill_null("").combine_chunks().dictionary_encode()
    texts = coded.dictionary
    day_first, month_first = np.full((2, len(texts)), np.datetime64("NaT", "us"))
    for spelling in SPELLINGS:
        found = flags(pc.match_substring_regex(texts, spelling))
        if found.any():
            parts = pc.extract_regex(texts.filter(found), spelling)
            day_first[found] = _assemble(parts, day="left", month="right")
            month_first[found] = _assemble(parts, day="right", month="left")
    return {"dmy": day_first[coded.indices], "mdy": month_first[coded.indices]}


def date_doubts(name: str, cells: Cells, dates: np.ndarray) -> Iterator[str]:
    """What may be wrong with a column although every cell converted."""
    known = ~np.isnat(dates)
    short = np.flatnonzero(known & ~flags(pc.match_substring_regex(cells, r"\d{4}")))
    if len(short):
        row = short[dates[short].argmax()]
        yield (
            f'"{cells[row].as_py()}" in {name} was read as {dates[row].astype("datetime64[D]")}. '
            "If that is wrong, write the years with four digits."
        )
    iso = known & flags(pc.match_substring_regex(cells, r"^\d{4}-"))
    late = dates - dates.astype("datetime64[M]") >= np.timedelta64(12, "D")
    if iso.any() and late.any() and (late == (known & ~iso)).all():
        yield (
            f"Only days up to the 12th are stored as dates in {name}; the later ones are text. A spreadsheet "
            "does that when it swaps day and month, so check them against their source."
        )


def _assemble(parts: pa.StructArray, day: str, month: str) -> np.ndarray:
    groups = parts.type.names

    def number(*choices: str, default: int = 0) -> np.ndarray:
        group = next((group for group in choices if group in groups), None)
        if group is None:
            return np.full(len(parts), default)
        text = parts.field(group)
        return pc.if_else(pc.equal(text, ""), str(default), text).cast(pa.float64()).to_numpy()

    years, months, days = number("year"), number("month", month), number("day", day, default=1)
    years = years + np.select([years < 69, years < 100], [2000, 1900])  # the POSIX pivot
    if "quarter" in groups:
        months = 3 * number("quarter") - 2
    if "name" in groups:
        short = pc.utf8_lower(pc.utf8_slice_codeunits(parts.field("name"), 0, 3))
        months = pc.index_in(short, pa.array(MONTHS)).to_numpy() + 1
    start = ((years - 1970) * 12 + months - 1).astype(int).astype("datetime64[M]")
    date = start.astype("datetime64[D]") + (days - 1).astype(int).astype("timedelta64[D]")
    exists = (months >= 1) & (months <= 12) & (date.astype("datetime64[M]") == start)

    half = np.asarray(pc.utf8_lower(parts.field("half")))
    hours = np.where(half == "", number("hour"), number("hour") % 12 + 12 * (half == "pm"))
    offset = 60 * number("zone") + np.copysign(number("zone_minute"), number("zone"))
    seconds = 60 * (60 * hours + number("minute") - offset) + number("second")
    time = np.round(seconds * 1e6).astype(np.int64).astype("timedelta64[us]")
    return np.where(exists, date + time, np.datetime64("NaT", "us"))
