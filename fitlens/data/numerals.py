"""Numbers as people write them: 1,234.5 and 1.234,5, $3, 12%, (7), 5 kg."""

import re
from collections import Counter
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitlens.data.grid import Cells, flags, matches

Mark = Literal[".", ","]

# These patterns are run by both Python and Arrow, so they keep to the syntax that the two share.
GAP = "[ \u00a0\u202f\u2009]"
MINUS = "[-\u2212\u2013]"
SIGN = "[%‰$€£¥₩₹₽₺₪฿¢]|[A-Z]{1,2}[$]|USD|EUR|GBP|CHF|JPY|KRW"
UNIT = "[kmcµμn]?[gm][23²³]?|[mµμ][lLs]|°[CF]?|℃|lbs?|oz|ft|min|원"
RESCALING = "M|(?i:k|mn|mio|b|bn|mrd|tsd|thousand|[mb]illion|dr|cr)"  # these change a number's size or sign
EXPONENT = "(?:[eE][-+]?[0-9]+)?"
INFINITY = "[-+]?(?i:inf|infinity)"


def _digits(point: str, comma: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:(?:[{comma}'’]|{GAP})[0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?(?:[{comma}][0-9]{{2}})+[{comma}][0-9]{{3}}" if point == "." else grouped
    return f"(?:(?:{grouped}|{lakhs}|[0-9]+)(?:[{point}][0-9]*)?|[{point}][0-9]+){EXPONENT}"


def _number(digits: str) -> str:
    return (
        rf"(?P<open>\()?(?:(?P<minus>{MINUS})|\+)?(?:(?P<prefix>{SIGN}){GAP}?(?P<inner>{MINUS}|\()?)?"
        rf"(?P<digits>{digits})(?P<trailing>-)?"
        rf"(?P<suffix>{GAP}?(?:{SIGN}|{UNIT})|{GAP}[A-Za-zµμ°][A-Za-z/²³]{{0,7}})?(?P<close>\))?"
    )


NUMBER: dict[Mark, str] = {".": _number(_digits(".", ",")), ",": _number(_digits(",", "."))}
EITHER_WAY = "[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*"
NIL = f"([$€£¥₩₹]){GAP}*-|-{GAP}*([$€£¥₩₹])"  # zero in a spreadsheet's accounting format
_ANY = [re.compile(pattern) for pattern in (*NUMBER.values(), INFINITY, NIL)]
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def is_number(text: str) -> bool:
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    return any(pattern.fullmatch(text) for pattern in _ANY)


def decimal_mark(cells: Cells, sample: list[str]) -> Mark | None:
    """The decimal mark that a column proves by itself: 1,5 and 1.234.567 prove a comma, 1,234 nothing."""
    votes = Counter((bool(_ANY[0].fullmatch(text)), bool(_ANY[1].fullmatch(text))) for text in sample)
    points, commas = votes[True, False], votes[False, True]
    if points == commas and len(cells) > len(sample):
        marked = cells.filter(pc.match_substring_regex(cells, "[.,]"))
        points, commas = (int(matches(marked, pattern).sum()) for pattern in NUMBER.values())
    return None if points == commas else "." if points > commas else ","


def plain_numbers(cells: Cells, sample: list[str]) -> np.ndarray | None:
    """The fast path: a column that Arrow converts whole, and that has no second reading."""
    try:
        if all(re.fullmatch("-?(0|[1-9][0-9]*)", text) for text in sample):
            padded = flags(pc.starts_with(cells, "0")) & flags(pc.not_equal(cells, "0"))  # 007 or 0x1F
            return None if padded.any() else cells.cast(pa.int64()).to_numpy()
        pa.array(sample).cast(pa.float64())  # failing is slow, so fail on a few cells
        if any("." in text and not re.fullmatch(EITHER_WAY, text) for text in sample):
            return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        pass
    return None


def parse_numbers(cells: Cells, mark: Mark) -> tuple[np.ndarray, str]:
    """The values, NaN where a cell is no number, and the sign or unit that was written beside them."""
    plain = matches(cells, f"[-+]?[0-9]+(?:[{mark}][0-9]+)?{EXPONENT}|{INFINITY}")
    values = np.full(len(cells), np.nan)
    values[plain] = pc.replace_substring(cells.filter(plain), ",", ".").cast(pa.float64()).to_numpy()
    rest = ~plain & flags(cells.is_valid())
    if not rest.any():
        return values, ""
    coded = cells.filter(rest).combine_chunks().dictionary_encode()
    numbers, units = _parse_dressed(coded.dictionary, mark)
    values[rest] = numbers[coded.indices]
    if not (np.abs(values) > 6).any():  # a school grade, not a ledger's minus
        values[matches(cells, "[1-6]-")] = np.nan
    units = units.take(coded.indices)
    marked = units.filter(pc.not_equal(units, "")).value_counts()
    if not len(marked):
        return values, ""
    commonest = marked[int(np.argmax(marked.field("counts")))].as_py()
    unit = commonest["values"]
    if not re.fullmatch(SIGN, unit) and commonest["counts"] <= np.isfinite(values).sum() / 2:
        unit = ""  # one "3 kg" among bare numbers may be on another scale
    if re.fullmatch(RESCALING, unit):
        bare = ~flags(pc.match_substring(cells, unit)) & (np.abs(values) > 0)
        if bare.mean() > 0.1:
            unit = ""
        else:
            values[bare] = np.nan
    foreign = flags(pc.invert(pc.is_in(units, pa.array(["", unit]))))
    values[np.flatnonzero(rest)[foreign]] = np.nan
    if unit == "%":
        return _one_scale(values, flags(pc.match_substring(cells, "%")))
    return values, unit


def _one_scale(values: np.ndarray, signed: np.ndarray) -> tuple[np.ndarray, str]:
    """Where 12% stands among fractions such as 0.15, the rarer kind counts as no number."""
    bare = ~signed & (np.abs(values) > 0)
    if not (bare.any() and (np.abs(values[bare]) <= 1).all() and (np.abs(values[signed]) > 1).mean() > 0.5):
        return values, "%"
    rarer, unit = (signed, "") if signed.sum() < bare.sum() else (bare, "%")
    return np.where(rarer, np.nan, values), unit


def _parse_dressed(texts: pa.Array, mark: Mark) -> tuple[np.ndarray, pa.Array]:
    wide = pc.match_substring_regex(texts, "[\uff10-\uff19]")
    if pc.any(wide).as_py():
        texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
    texts = pc.replace_substring_regex(texts, f"^(?:{NIL})$", r"0\1\2")
    found = pc.extract_regex(texts, f"^{NUMBER[mark]}$")
    part = dict(zip(found.type.names, found.flatten(), strict=True))
    has = {key: flags(pc.not_equal(value, "")) for key, value in part.items()}
    digits = pc.replace_substring_regex(part["digits"], f"[^-+0-9eE{mark}]", "")
    values = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    values = np.where(has["open"] | has["minus"] | has["inner"] | has["trailing"], -values, values)
    units = pc.binary_join_element_wise(part["prefix"], pc.utf8_trim_whitespace(part["suffix"]), "")
    is_open = has["open"] | flags(pc.equal(part["inner"], "("))
    return np.where(is_open == has["close"], values, np.nan), units.fill_null("")
