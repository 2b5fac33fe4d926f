"""However time is written, it gives the same order and the same gaps."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.signal import lfilter

import fitlens

N = 60
MONTHS = pd.date_range("2010-01-01", periods=N, freq="MS")
WORDS = [first + second for first in "zyxwvu" for second in "abcdefghij"]
ONLY_RANKED = ("seasons", "years and weeks", "times of day", "ordered levels", "coded levels")
TIMES = {
    "months": MONTHS,
    "month ends": pd.date_range("2010-01-31", periods=N, freq="ME"),
    "months in London": MONTHS.tz_localize("Europe/London"),
    "year and month": MONTHS.strftime("%Y%m").astype(int),
    "year, month and day": pd.date_range("2023-12-01", periods=N).strftime("%Y%m%d").astype(int),
    "ISO text": MONTHS.strftime("%Y-%m-%d"),
    "month names": MONTHS.strftime("%b %Y"),
    "numbers as text": np.arange(N).astype(str),
    "quarters": pd.period_range("2010Q1", periods=N, freq="Q"),
    "Python dates": MONTHS.date,
    "Arrow dates": pd.array(MONTHS.date, "date32[pyarrow]"),
    "four weeks": pd.date_range("2010-01-01", periods=N, freq="28D"),
    "hundredths of a second": pd.date_range("2024-01-01", periods=N, freq="10ms"),
    "hours as the clocks change": pd.date_range("2024-10-26", periods=N, freq="h", tz="Europe/Berlin"),
    "days as the clocks change": pd.date_range("2024-10-01", periods=N, tz="Europe/Berlin"),
    "market closes": pd.date_range("2010-01-29 16:00", periods=N, freq="BME"),
    "numbered labels": [f"Week {k}" for k in range(N)],
    "seasons": [f"{year}-{(year + 1) % 100:02}" for year in range(1960, 1960 + N)],
    "years and weeks": pd.date_range("2020-06-01", periods=N, freq="W").strftime("%G-W%V"),
    "times of day": pd.date_range("2020-06-01 09:00", periods=N, freq="5min").time,
    "ordered levels": pd.Categorical(sorted(WORDS), ordered=True),
    "coded levels": pd.Categorical(WORDS, WORDS),
}


def series(times):
    rng = np.random.default_rng(0)
    x = rng.normal(size=N)
    y = x + lfilter([1], [1, -0.8], rng.normal(size=N))
    return pd.DataFrame({"x": x, "y": y, "step": range(N), "t": times}).sample(frac=1, random_state=0)


@pytest.mark.parametrize("name", TIMES)
def test_time_in_any_spelling(name):
    data = series(TIMES[name])
    data = data if name in ONLY_RANKED else data.drop([7, 20, 21, 22, 40])
    for options in ({}, {"ar1": "prais-winsten"}):
        by_time, by_step = (fitlens.fit(data, "y ~ x", order=order, **options) for order in ("t", "step"))
        assert_frame_equal(*(fitlens.coefficients(fit, errors="newey_west") for fit in (by_time, by_step)))
        assert_frame_equal(fitlens.checks(by_time), fitlens.checks(by_step))


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (WORDS, "is text"),
        ([f"W{k % 52 + 1} {2020 + k // 52}" for k in range(N)], "is text"),
        (MONTHS.strftime("%m/%d/%Y"), "day or the month"),
    ],
)
def test_text_is_never_ordered_by_the_alphabet(times, cause):
    with pytest.raises(fitlens.InputError, match=cause):
        fitlens.fit(series(times), "y ~ x", ar1="prais-winsten", order="t")
    with pytest.raises(fitlens.InputError, match=cause):
        fitlens.checks(fitlens.fit(series(times), "y ~ x"), "t")


@pytest.mark.parametrize(
    ("name", "slope"), [("hours as the clocks change", 24), ("Python dates", None), ("Arrow dates", None)]
)
def test_dates_as_predictors_count_elapsed_days(name, slope):
    expected = slope or np.polyfit((MONTHS - MONTHS[0]).days, range(N), 1)[0]
    assert fitlens.fit(series(TIMES[name]), "step ~ t").coefficients.estimate["t"] == pytest.approx(expected)


@pytest.mark.parametrize(("step", "typed"), [("D", "2024-03-10"), ("h", "2024-03-01 09:00")])
def test_a_plain_date_is_predicted_in_the_zone_of_the_data(step, typed):
    data = series(pd.date_range("2024-03-01", periods=N, freq=step, tz="Asia/Tokyo"))
    fit = fitlens.fit(data, "y ~ t")
    for new in ({"t": typed}, data.loc[[9]], {"t": data.t[9].tz_convert("UTC")}):
        assert list(fitlens.predict(fit, new).fit) == pytest.approx([fit.rows.fitted[9]])
