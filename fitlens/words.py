"""Numbers and lists as a person would write them."""

import math
from collections.abc import Iterable, Sized
from difflib import get_close_matches
from itertools import islice

from fitlens.errors import InputError

MINUS = "−"


def number(value: float, digits: int = 3) -> str:
    """Round to `digits` significant digits, keeping whole numbers whole. Undefined is a dash."""
    if math.isnan(value):
        return "–"
    size = abs(float(f"{value:.{digits}g}"))
    if math.isinf(value):
        text = "∞"
    elif size == 0:
        text = "0"
    elif 1e-4 <= size < 1e9:
        text = f"{abs(value):,.{max(digits - 1 - math.floor(math.log10(size)), 0)}f}"
    else:
        mantissa, exponent = f"{size:.{digits - 1}e}".split("e")
        text = f"{mantissa}e{int(exponent)}".replace("-", MINUS)
    return MINUS + text if value < 0 else text


def p_value(p: float, prefix: bool = False) -> str:
    """Write "0.032" or "<0.001"; with `prefix`, "p = 0.032" or "p < 0.001"."""
    if p < 0.001:
        return "p < 0.001" if prefix else "<0.001"
    return ("p = " if prefix else "") + ("–" if math.isnan(p) else f"{p:.3f}")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Iterable[object], most: int = 5) -> str:
    """Write "a, b and c", or "a, b, c, d, e and 7 more"."""
    items = items if isinstance(items, Sized) else list(items)
    names = [str(item) for item in islice(items, most)]
    if len(items) > most:
        names.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shorten(text: str, length: int) -> str:
    """Cut from the middle, as long names tend to differ at their ends."""
    tail = (length - 1) // 2
    return (
        text
        if len(text) <= length
        else f"{text[: length - tail - 1].rstrip()}…{text[len(text) - tail :].lstrip()}"
    )


def find(name: str, choices: Iterable[str], noun: str) -> str:
    """Return the choice called `name`, whatever its letter case or spacing where only one matches."""
    choices = list(choices)
    if name in choices:
        return name
    for plain in (str.casefold, lambda text: "".join(text.casefold().replace("`", "").split())):
        matches = [choice for choice in choices if plain(choice) == plain(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"“{name}” could be the {noun} {listing(matches)}. Write it exactly.")
    name = shorten(name, 60)
    close = get_close_matches(name, choices, n=1)
    hint = f"Did you mean “{close[0]}”?" if close else f"Choose from {listing(choices, 12) or 'none'}."
    raise InputError(f"There is no {noun} called “{name}”. {hint}")


def f_text(f: float, df: int, df_residual: int, p: float) -> str:
    return f"F({df}, {df_residual}) = {number(f, 4)}, {p_value(p, prefix=True)}"


def to_number(text: str, what: str) -> float:
    try:
        if math.isfinite(value := float(text.replace(MINUS, "-"))):
            return value
    except ValueError:
        pass
    raise InputError(f"{what} must be a number, not “{shorten(text, 30)}”.")
