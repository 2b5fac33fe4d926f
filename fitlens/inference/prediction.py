"""Predictions for new rows, and the value of a predictor that gives a chosen response."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from fitlens.data.columns import EPOCH, as_dates, as_levels, as_numbers, kind
from fitlens.errors import InputError, check_level
from fitlens.inference.coefficients import covariance_root, effects_root
from fitlens.inference.roots import zero
from fitlens.model.design import encode
from fitlens.model.fit import Fit
from fitlens.model.inverse import inverse
from fitlens.model.variables import Factor
from fitlens.words import find, listing

BOUNDS = {"lower": "upper", "prediction_lower": "prediction_upper"}


def inputs(fit: Fit) -> list[str]:
    """The columns that the predictors are made from."""
    return list(dict.fromkeys(name for node in fit.formula.variables for name in node.columns))


def expected(fit: Fit, rows: pd.DataFrame) -> np.ndarray:
    """The fitted response for rows whose columns are named and typed as the fit's are."""
    return _centre(fit, encode(fit.design, rows))


def predict(
    fit: Fit, new: pd.DataFrame | Mapping[str, Any], level: float = 0.95, errors: str = "classical"
) -> pd.DataFrame:
    """For each new row: fit; lower and upper for the mean; prediction_lower and prediction_upper for one
    observation; and a warning, or "". R: predict.lm.

    If the response is transformed, five more columns, starting "original_", undo that; original_fit is then a
    median, not a mean. A weighted fit takes each row's weight from its columns, or else as 1. With "hc3"
    or "newey_west" `errors`, the mean's variance is robust; that of one observation about it is still s^2 / weight.
    """
    check_level(level)
    new = _as_table(new)
    design, rows = fit.design, _conform(fit, new)
    x = encode(design, rows)
    centre = _centre(fit, x)
    q, root = fit.solution.to_q[:, :-1] @ x, effects_root(fit, errors)
    reach, of_mean = np.sum(q**2, axis=0), np.sum((root.T @ q) ** 2, axis=0)
    noise, warnings = (
        np.full(len(rows), design.whitening.variance if design.whitening else 1.0),
        _warnings(fit, rows, x, reach),
    )
    if design.weigh:
        known = all(name in rows or name not in fit.data for name in design.structure.columns)
        weights = design.weigh(rows) if known else np.full(len(rows), np.nan)
        fine = np.isfinite(weights) & (weights > 0)
        noise = 1 / np.where(fine, weights, 1)
        warnings["its weight is unknown, and taken as 1"] = ~fine & ~np.isnan(centre)
    warnings["no intervals: HC3 errors are undefined with a row of leverage 1"] = np.isnan(
        of_mean
    ) & ~np.isnan(centre)
    unit = special.stdtrit(fit.df_residual, (1 + level) / 2)
    table = {"fit": centre}
    for (low, high), variance in zip(BOUNDS.items(), (of_mean, of_mean + fit.sigma**2 * noise), strict=True):
        table[low], table[high] = centre - unit * np.sqrt(variance), centre + unit * np.sqrt(variance)
    inner, undo = inverse(fit, fit.formula.response)
    values = undo(np.array(list(table.values())))
    if inner != fit.formula.response and not np.array_equal(values[0], centre, equal_nan=True):
        ordered = [values[0], *np.sort(values[1:3], axis=0), *np.sort(values[3:], axis=0)]
        table |= {f"original_{name}": column for name, column in zip(list(table), ordered, strict=True)}
    text = np.full(len(rows), "", object)
    for warning, applies in warnings.items():
        text[applies] += f"; {warning}"
    return pd.DataFrame(table, new.index).assign(
        warning=pd.Series(text, new.index, "str").str.removeprefix("; ")
    )


def _as_table(new: Any) -> pd.DataFrame:
    """A data frame, its columns, a list of rows, or one row."""
    try:
        is_one_row = isinstance(new, Mapping | pd.Series) and not any(
            np.ndim(cell) for _, cell in new.items()
        )
        return pd.DataFrame([new] if is_one_row else new)
    except (TypeError, ValueError):
        raise InputError("Give the new rows as a data frame, or as named columns of one length.") from None


def _centre(fit: Fit, x: np.ndarray) -> np.ndarray:
    return fit.solution.effects @ fit.solution.to_q[:, :-1] @ x + fit.design.shift[-1]


def _conform(fit: Fit, new: pd.DataFrame) -> pd.DataFrame:
    """The new rows under the fit's own column names, with text turned into numbers and dates where it should be."""
    new, columns = new.set_axis([str(name) for name in new.columns], axis=1), {}
    for name in dict.fromkeys(
        [*inputs(fit), *(name for name in fit.design.structure.columns if name in fit.data)]
    ):
        try:
            values = new[find(name, new.columns, "column")]
        except InputError:
            if name in inputs(fit):
                raise InputError(
                    f"The new rows have no column {name}. They need {listing(inputs(fit), 20)}."
                ) from None
            continue
        wanted = kind(fit.data[name])
        if wanted not in ("category", kind(values)):
            text = values.astype("str").str.strip().where(values.notna()).replace("", None)
            values = (
                pd.to_numeric(text, errors="coerce")
                if wanted == "number"
                else pd.to_datetime(text, errors="coerce", format="ISO8601")
            )
            if len(bad := text[values.isna() & text.notna()]):
                raise InputError(
                    f"{name} needs "
                    f"{'numbers' if wanted == 'number' else 'dates such as 2024-01-31'}, not "
                    f"“{bad.iloc[0]}”."
                )
        if wanted == "date":
            values = as_dates(values, fit.data[name])
        elif wanted == "category" and values.dtype == "str":
            values = _spelled_like(values, as_levels(fit.data[name])[1])
        columns[name] = values.array
    return pd.DataFrame(columns, pd.RangeIndex(len(new)))


def _spelled_like(values: pd.Series, levels: list[str]) -> pd.Series:
    """Each value in the letter case of the level that it names, unless case tells the levels apart."""
    spelling = {level.casefold(): level for level in levels}
    return values.str.casefold().map(spelling).fillna(values) if len(spelling) == len(levels) else values


def _warnings(fit: Fit, rows: pd.DataFrame, x: np.ndarray, reach: np.ndarray) -> dict[str, np.ndarray]:
    design, lost = fit.design, np.isnan(reach)
    found = {"cannot be predicted: a value is missing, out of range or an unseen level": lost}
    outside = np.zeros(len(rows), bool)
    for name in inputs(fit):
        if kind(fit.data[name]) != "category":
            seen, values = as_numbers(fit.data[name])[fit.used], as_numbers(rows[name])
            found[f"extrapolation: {name} is outside the data"] = beyond = ~lost & (
                (values < seen.min()) | (values > seen.max())
            )
            outside |= beyond
    # Within every range, a row can still be farther from the rest than any in the fit is.
    q = fit.solution.to_q @ (design.plain or design).matrix
    remote = reach > np.einsum("ij,ij->j", q, q)[fit.used].max() * (1 + 1e-9)
    r, kept = fit.factorization.r, fit.solution.kept
    for j in set(range(len(x))) - set(kept):  # or it breaks a tie between columns that held in every row
        multipliers = np.linalg.lstsq(r[:, kept], r[:, j])[0]
        remote |= (
            np.abs(x[j] - multipliers @ x[kept])
            > 1e-7 * (np.abs(multipliers) @ np.abs(x[kept]) + np.abs(x[j])) + 1e-9 * np.abs(r[:, j]).max()
        )
    return found | {"extrapolation: the data have no such combination of values": remote & ~outside}


@dataclass(frozen=True)
class Dose:
    name: str  # of the predictor, with its transforms undone
    estimate: float | pd.Timestamp
    lower: float | pd.Timestamp
    upper: float | pd.Timestamp
    extrapolated: bool


def dose(fit: Fit, response: float, level: float = 0.95, errors: str = "classical") -> Dose:
    """Where a straight line reaches `response`, given with the response's transforms undone (0.5, not its logit).

    The interval is the delta method's, on the predictor's scale in the model. R: MASS::dose.p.
    """
    check_level(level)
    variables = list(fit.design.variables.items())
    if not (
        fit.formula.intercept and len(fit.columns) == len(fit.design.columns) == 2 and len(variables) == 1
    ) or isinstance(variables[0][1], Factor):
        raise InputError("This needs a straight line: an intercept and one numeric predictor.")
    (a, b), original = fit.solution.estimates, inverse(fit, fit.formula.response)[1]
    seen = fit.design.values(-1)[fit.used]

    def miss(value: float) -> float:
        return float(original(np.float64(value)) - response)

    ends = (seen.min() - 20 * np.ptp(seen), seen.max() + 20 * np.ptp(seen))
    if not b or not np.sign(miss(ends[0])) * np.sign(miss(ends[1])) < 0:
        raise InputError(f"The fitted line does not reach {response:g}.")
    x = (zero(lambda v: np.arctan(miss(v)), *ends, 1e-14 * np.ptp(seen)) - a) / b
    error = np.linalg.norm([1, x] @ covariance_root(fit, errors)) / abs(b)
    margin, doses = special.stdtrit(fit.df_residual, (1 + level) / 2) * error, fit.design.values(1)[fit.used]
    node, undo = inverse(fit, variables[0][0])
    values = [float(undo(x)), *np.sort(undo(x + np.array([-margin, margin]))).tolist()]
    dated = node.kind == "name" and kind(fit.data[node.value]) == "date"
    estimate, lower, upper = map(_date, values) if dated else values
    return Dose(node.name, estimate, lower, upper, not doses.min() <= x <= doses.max())


def _date(days: float) -> Any:
    """NaT beyond the dates that pandas can hold."""
    return (EPOCH + pd.to_timedelta(days, "D")).round("s") if abs(days) < 100_000 else pd.NaT
