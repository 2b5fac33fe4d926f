"""A fitted model: its coefficients, summary and rows, and the same model without some of them."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from fitlens.errors import InputError
from fitlens.model.core import LARGEST, Factorization, factorize, solve
from fitlens.model.design import Design, build_design, left_out
from fitlens.model.formula import Formula, parse_formula, term_name
from fitlens.model.measures import NAMES, Measures
from fitlens.model.structure import prepare, structure_for
from fitlens.words import count, find, listing


@dataclass(frozen=True)
class Summary:
    """As R's summary.lm, AIC and BIC. Without an intercept, R2 and F are uncentred."""

    n: int
    df_residual: int
    sigma: float
    r2: float
    adj_r2: float
    f: float
    f_p: float
    aic: float
    bic: float
    press: float


class Fit:
    """A least-squares fit. Make one with `fitlens.fit`; it never changes."""

    def __init__(self, design: Design, excluded: np.ndarray, earlier: Factorization | None = None) -> None:
        self.design, self.is_excluded = design, excluded
        self.used = design.usable & ~excluded
        self.n = int(np.count_nonzero(self.used))
        scale = self.used if design.weights is None else self.used * np.sqrt(design.weights)
        self.factorization = factorize(design.matrix, scale, earlier)
        self._check_values()
        self.solution = solve(self.factorization.r, design.shift)
        self.columns = [design.columns[j] for j in self.solution.kept]
        self.df_residual = self.n - len(self.columns)
        self._check_rank()
        self.sigma = math.sqrt(self.solution.rss / self.df_residual)
        self.measures = Measures(design, self.factorization, self.solution)

    def __repr__(self) -> str:
        return f"<Fit {self.formula}: {self.n:,} of {count(len(self.data), 'row')}>"

    def _repr_html_(self) -> str:
        from fitlens.export.summary import as_html

        return as_html(self)

    @property
    def data(self) -> pd.DataFrame:
        return self.design.data

    @property
    def formula(self) -> Formula:
        return self.design.formula

    @property
    def excluded(self) -> list[Hashable]:
        return self.data.index[self.is_excluded].tolist()

    @property
    def left_out(self) -> dict[str, list[Hashable]]:
        """By reason, the rows that are unusable whether excluded or not."""
        return {reason: self.data.index[rows].tolist() for reason, rows in self.design.left_out.items()}

    @property
    def labels(self) -> dict[str, str]:
        """Each estimable coefficient's name as people read it: "type [prof]" for typeprof."""
        return {column.name: column.label for column in self.columns}

    @property
    def aliased(self) -> list[str]:
        """The columns dropped because earlier ones determine them."""
        kept = set(self.solution.kept)
        return [column.name for j, column in enumerate(self.design.columns) if j not in kept]

    def without(self, rows: Iterable[Hashable]) -> "Fit":
        """The same model with these rows excluded too."""
        return self.excluding(self.is_excluded | row_mask(self.data, rows))

    def excluding(self, excluded: np.ndarray) -> "Fit":
        """The same model with exactly the rows under this mask excluded."""
        design = self.design
        restores = (self.is_excluded & ~excluded).any()
        if not restores and design.suits(design.usable & ~excluded):
            return Fit(design, excluded, self.factorization)
        return Fit(prepare(self.data, self.formula, design.structure, excluded), excluded)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Each estimable coefficient, with its 95% interval."""
        errors = self.sigma * np.linalg.norm(self.solution.root, axis=1)
        return coefficient_table(self, errors, 0.95)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The measures of each row used; see `Measures`."""
        return self.frame({name: getattr(self.measures, name) for name in NAMES})

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        values = self.measures.dfbetas()
        for column in values if self.n < len(self.data) else ():  # closed up in place, to spare a copy
            column[: self.n] = column[self.used]
        return pd.DataFrame(values[:, : self.n].T, self._index, self.coefficients.index, copy=False)

    @cached_property
    def summary(self) -> Summary:
        n, df, rss, constant = self.n, self.df_residual, self.solution.rss, int(self.formula.intercept)
        p, explained = n - df, float(np.sum(self.solution.effects[constant:] ** 2))
        r2 = explained / (explained + rss)
        f = math.nan if p == constant else explained / (p - constant) / (rss / df) if rss else math.inf
        weights = self.design.weights
        deviance = n * (math.log(2 * math.pi * rss / n) + 1) if rss else -math.inf
        deviance -= 0 if weights is None else float(np.log(weights[self.used]).sum())
        deviance += self.design.whitening.log_determinant if self.design.whitening else 0
        size = p + 1 + bool(self.design.structure.ar1)  # with the variance, and rho
        return Summary(
            n=n,
            df_residual=df,
            sigma=self.sigma,
            r2=r2,
            adj_r2=1 - (1 - r2) * (n - constant) / df,
            f=f,
            f_p=float(special.fdtrc(p - constant, df, f)),
            aic=deviance + 2 * size,
            bic=deviance + math.log(n) * size,
            press=float(np.sum(self.measures.deleted_residual[self.used] ** 2)),
        )

    def frame(self, vectors: dict[str, np.ndarray]) -> pd.DataFrame:
        """The used rows of whole-table vectors, under their own index."""
        return pd.DataFrame(
            {name: values[self.used] for name, values in vectors.items()}, self._index, copy=False
        )

    @cached_property
    def _index(self) -> pd.Index:
        return self.data.index if self.n == len(self.data) else self.data.index[self.used]

    def position(self, coefficient: str) -> int:
        """Where a coefficient stands among the estimable ones."""
        names = [column.name for column in self.columns]
        name = find(coefficient, [*names, *self.aliased], "coefficient")
        if name not in names:
            raise InputError(f"{name} has no estimate: the columns before it determine it.")
        return names.index(name)

    @cached_property
    def terms(self) -> dict[str, list[int]]:
        """The positions of each term's estimable coefficients."""
        terms: dict[str, list[int]] = {}
        for j, column in enumerate(self.columns):
            if column.term:
                terms.setdefault(term_name(column.term), []).append(j)
        return terms

    def _check_values(self) -> None:
        design, response = self.design, self.formula.response.name
        if not np.abs(self.factorization.r).max() < LARGEST:
            sizes = np.abs(design.matrix).max(axis=0)
            rows = self.data.index[self.used & ~(sizes < sizes[self.used].max() / 1e6)]
            raise InputError(
                f"Some values are too large to square (rows {listing(rows)}). Rescale or exclude them.", rows
            )
        y = (design.plain or design).matrix[-1]
        first = y[self.used.argmax()]
        if not np.any(y != first, where=self.used):
            raise InputError(
                f"{response} has the same value in every row used, so there is nothing to explain. "
                "Choose another response" + (", or restore some rows." if self.is_excluded.any() else ".")
            )

    def _check_rank(self) -> None:
        if not self.columns:
            raise InputError("Every predictor is zero and there is no intercept, so there is nothing to fit.")
        if self.df_residual < 1:
            widest = max(self.terms, key=lambda term: len(self.terms[term]))
            levels = len(self.terms[widest])
            advice = (
                f"{widest} alone takes {levels}: drop it"
                if levels > self.n / 2 + 1
                else "Use fewer predictors"
            )
            lost = {reason: int(rows.sum()) for reason, rows in self.design.left_out.items()}
            if (reason := max(lost, key=lost.__getitem__, default=None)) and lost[reason] > self.n:
                advice = f"{count(lost[reason], 'row')} are left out for “{reason}”: drop that from the model"
            raise InputError(
                f"Too few rows: {self.n:,} cannot support {count(len(self.design.columns), 'coefficient')}, "
                f"as a fit needs more rows than coefficients. {advice}"
                + (", or restore some rows." if self.is_excluded.any() else ".")
            )


def fit(
    data: pd.DataFrame,
    formula: str,
    weights: str | None = None,
    exclude: Iterable[Hashable] = (),
    *,
    ar1: str | None = None,
    order: str | None = None,
    covariance: ArrayLike | None = None,
) -> Fit:
    """Fit `formula` to `data` by least squares, as R's lm does.

    `exclude` holds labels from the index. `weights` is a column, or an expression such as "1/x^2",
    "1/fitted^2", "1/spread^2" or "1/variance(g)". For correlated errors, give `ar1` ("prais-winsten",
    "cochrane-orcutt" or "one-step") or a `covariance` matrix. `order` names the column that orders the rows
    in time. Rows with a missing or infinite value or a zero weight are left out; see `Fit.left_out`.
    """
    if not isinstance(data, pd.DataFrame):
        raise InputError("The data must be a pandas DataFrame; fitlens.read() makes one from a file.")
    data = data.set_axis([str(name) for name in data.columns], axis=1)
    parsed = parse_formula(formula, list(data.columns))
    structure = structure_for(list(data.columns), weights, ar1, order, covariance)
    if twice := set(data.columns[data.columns.duplicated()]) & {*parsed.columns, *structure.columns}:
        raise InputError(f"More than one column is called {listing(twice)}. Rename them.")
    if isinstance(covariance, pd.DataFrame) and any(
        set(axis) == set(data.index) and not axis.equals(data.index) for axis in covariance.axes
    ):
        raise InputError(
            "The covariance matrix lists the rows in another order than the data. "
            "Give V.loc[data.index, data.index] to match them by label, or V.to_numpy() by position."
        )
    excluded = row_mask(data, exclude)
    return Fit(prepare(data, parsed, structure, excluded), excluded)


def on_same_rows(fit: Fit, formula: str) -> tuple[Fit, Fit]:
    """`fit` and another model, on the rows that both can use and with the same weights or correlation."""
    parsed = parse_formula(formula, list(fit.data.columns))
    lost = fit.used & np.logical_or.reduce(
        [np.zeros_like(fit.used), *left_out(fit.data, parsed.columns).values()]
    )
    first = fit.excluding(fit.is_excluded | lost) if lost.any() else fit
    design = first.design
    excluded = first.is_excluded | ~(design.plain or design).usable
    other = build_design(fit.data, parsed, design.structure, excluded, design.weights)
    other = replace(other, weigh=design.weigh, estimated=design.estimated)
    return first, Fit(design.whitening(other) if design.whitening else other, excluded)


def row_mask(data: pd.DataFrame, rows: Iterable[Hashable]) -> np.ndarray:
    """True at the rows with these labels."""
    mask = np.zeros(len(data), bool)
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        rows = [rows]
    labels = pd.Index(rows if isinstance(rows, np.ndarray | pd.Index) else list(rows)).unique()
    if labels.empty:
        return mask
    if labels.dtype == bool:
        raise InputError("Give the rows' labels, such as data.index[mask], rather than True and False.")
    if labels.nlevels != data.index.nlevels:
        raise InputError(f"Name each row by its whole label, such as {data.index[0]!r}.")
    positions = data.index.get_indexer_for(labels)
    if (positions < 0).any():
        unknown = labels[~labels.isin(data.index)]
        raise InputError(
            f"There is no row {listing(unknown)}. Rows run from {data.index[0]} to {data.index[-1]}."
        )
    if len(positions) > len(labels):
        raise InputError("Several rows share that label. Call reset_index() so that each has its own.")
    mask[positions] = True
    return mask


def coefficient_table(
    fit: Fit, errors: np.ndarray, level: float, estimates: np.ndarray | None = None
) -> pd.DataFrame:
    """Tests and intervals from these standard errors. A perfect fit has no t or p."""
    estimates = fit.solution.estimates if estimates is None else estimates
    t = estimates / np.where(errors > 0, errors, np.nan)
    margin = special.stdtrit(fit.df_residual, (1 + level) / 2) * errors
    p = 2 * special.stdtr(fit.df_residual, -np.abs(t))
    return pd.DataFrame(
        np.column_stack([estimates, errors, t, p, estimates - margin, estimates + margin]),
        [column.name for column in fit.columns],
        ["estimate", "std_error", "t", "p", "lower", "upper"],
    )
