"""When each row happened, by the column that orders the rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from fitlens.data.columns import as_dates, as_levels, as_numbers, kind
from fitlens.data.dates import are_seasons, parse_dates
from fitlens.errors import InputError

DIGITS = {6: "%Y%m", 8: "%Y%m%d"}  # dates written as whole numbers
JITTER = 0.05  # of a step: enough for the day when the clocks change


def moments(values: pd.Series) -> pd.Series:
    """The column as numbers or dates. Text is never left to the alphabet, which puts Week 10 before Week 2."""
    if kind(values) != "category":
        return values
    codes, levels = as_levels(values)
    texts = pd.Series(levels, dtype="str")
    dates = map(pd.Series, parse_dates(pa.chunked_array([pa.array(levels, pa.string())])).values())
    whole = [reading for reading in (pd.to_numeric(texts, errors="coerce"), *dates) if not reading.hasnans]
    if whole and whole[0].equals(whole[-1]) and not are_seasons(levels):
        return whole[0].reindex(codes)
    if (numbers := _numbered(texts)) is not None:
        return numbers.reindex(codes)
    # A base level may have been put first, so only the others show whether the order was chosen.
    if not whole and (getattr(values.dtype, "ordered", False) or levels[1:] != as_levels(texts[1:])[1]):
        return pd.Series(np.where(codes < 0, np.nan, codes))
    cause = "does not show whether the day or the month comes first" if whole else "is text"
    raise InputError(
        f"{values.name} cannot order the rows, as “{levels[0]}” {cause}. "
        "Choose a column of numbers or dates, or none to keep the table's order."
    )


def _numbered(texts: pd.Series) -> pd.Series | None:
    """Labels of one shape by their number, as in Week 2; or by several, the largest unit first, as in 2020-W02."""
    if texts.str.replace("[0-9]+", "0", regex=True).nunique() > 1 or not texts.str.contains("[0-9]").all():
        return None
    parts = pd.DataFrame(texts.str.findall("[0-9]+").tolist()).astype(float)
    if parts.shape[1] == 1:
        return parts[0]
    is_nested = texts.str.match("[^0-9]*([0-9]{4}|[0-9]+:)").all()
    return parts.groupby(list(parts)).ngroup() if is_nested else None


def ranks(values: pd.Series) -> np.ndarray:
    """Each row's place among the distinct moments, from 0; -1 where it has none."""
    return pd.factorize(as_numbers(moments(values)), sort=True)[0]


def steps(values: pd.Series) -> np.ndarray:
    """As `ranks`, but values on a regular grid, of months too, keep the steps that the table skips."""
    values = moments(values)
    places, distinct = pd.factorize(values.where(np.isfinite(as_numbers(values))), sort=True)
    for scale in _scales(pd.Series(distinct)) if len(distinct) > 1 else ():
        if (gaps := np.diff(scale)).all():
            gaps = gaps / gaps[gaps < 1.5 * gaps.min()].mean()
            if np.median(np.r_[1, gaps]) < 1.5 and np.allclose(gaps, gaps.round(), rtol=1e-4, atol=JITTER):
                return np.r_[0, gaps.round().cumsum()].astype(int)[places]
    return places


def _scales(distinct: pd.Series) -> Iterator[np.ndarray]:
    """The ways to count sorted moments, the likeliest first."""
    if kind(distinct) == "date":
        times = as_dates(distinct).to_numpy()
        yield (times - times[0]) / np.timedelta64(1, "D")
        yield times.astype("datetime64[M]").astype(float)
        return
    numbers = as_numbers(distinct)
    for digits, spelling in DIGITS.items():
        years = numbers / 10 ** (digits - 4)
        if np.all((years > 1800) & (years < 2200) & (numbers % 1 == 0)):
            dates = pd.to_datetime(numbers.astype(int).astype(str), format=spelling, errors="coerce")
            yield from () if dates.hasnans else _scales(pd.Series(dates))
    yield numbers


def can_order(values: pd.Series) -> bool:
    """Judged from the first rows."""
    try:
        return not moments(values.head(100)).empty
    except InputError:
        return False
