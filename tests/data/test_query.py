import numpy as np
import pandas as pd
import pytest

from fitlens.data.query import meets, ordered

NUMBERS = pd.Series([3, np.nan, 1, 3, 10])
WORDS = pd.Series(["b", None, "Ab", "a", "B"])
DATES = pd.Series(
    pd.to_datetime(["2020-01-01 10:00", None, "2020-01-02 00:00", "2019-12-31 23:00", "2021-01-01 00:00"])
)


@pytest.mark.parametrize(
    ("values", "test", "rows"),
    [
        (NUMBERS, ("notEqual", 3), [2, 4]),
        (NUMBERS, ("inRange", 1, 3), [0, 2, 3]),
        (NUMBERS, ("blank",), [1]),
        (WORDS, ("contains", "B"), [0, 2, 4]),
        (DATES, ("equals", "2020-01-01 00:00:00"), [0]),
        (DATES, ("greaterThan", "2020-01-01"), [2, 4]),
    ],
)
def test_conditions(values, test, rows):
    assert np.flatnonzero(meets(values, *test)).tolist() == rows


def test_missing_values_sort_last_either_way():
    assert ordered(NUMBERS, np.arange(5), True).tolist() == [4, 0, 3, 2, 1]
    assert ordered(WORDS, np.arange(5), False).tolist() == [3, 2, 0, 4, 1]
