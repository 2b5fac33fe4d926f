"""The few rows whose removal overturns a coefficient."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fitlens.diagnostics.hunt import Hunt
from fitlens.diagnostics.removal import path
from fitlens.diagnostics.subsets import ZERO, Target
from fitlens.errors import InputError, check_alpha
from fitlens.model.core import one_thread
from fitlens.model.fit import Fit
from fitlens.model.syntax import Node
from fitlens.model.variables import LEARNING
from fitlens.words import count, find, number, p_value

__all__ = ["GOALS", "Overturn", "Progress", "overturn", "path", "search"]

GOALS = ("sign", "significance", "opposite")
OUTCOMES = {
    "sign": "flips the sign of {name}",
    "lose": "makes {name} no longer significant at {level}",
    "gain": "makes {name} significant at {level}",
    "opposite": "makes {name} significant at {level} with the opposite sign",
}
STEPS = 8  # of the search between reports, except on the largest tables


@dataclass(frozen=True)
class Overturn:
    rows: list[Hashable]  # in order of removal
    fit: Fit  # without them
    smallest: bool  # proved, rather than merely the smallest found
    text: str


@dataclass(frozen=True)
class Progress:
    done: float  # from 0 to 1
    found: Overturn | None
    most: int  # the largest size of set tried
    proved: int  # no set of this many rows or fewer works
    rows: list[Hashable]  # those found, or else the nearest miss
    text: str


def overturn(
    fit: Fit, coefficient: str, goal: str = "sign", *, alpha: float = 0.05, most: int | None = None
) -> Overturn | None:
    """Find few rows whose removal overturns a coefficient, or None. A refit confirms the set.

    The goal is "sign" to flip it, "significance" to carry p across `alpha` in whichever direction applies,
    or "opposite" to make it significant with the other sign. `most` is the largest set to look for: by
    default 100 rows, or 1% of them up to 1,000, but no more than half the residual degrees of freedom.
    Any weak effect can be overturned, so the rows are ones to look at, not ones to delete.
    """
    *_, last = search(fit, coefficient, goal, alpha=alpha, most=most)
    return last.found


def search(
    fit: Fit, coefficient: str, goal: str = "sign", *, alpha: float = 0.05, most: int | None = None
) -> Iterator[Progress]:
    """The work of `overturn`, with frequent reports. To cancel, stop reading. Only the last has done = 1."""
    j, kind, df = fit.position(coefficient), find(str(goal), GOALS, "goal"), fit.df_residual
    check_alpha(alpha)
    if not fit.data.index.is_unique:
        raise InputError("Several rows share a label. Call reset_index() so that each has its own.")
    if most is None:
        most = min(max(100, fit.n // 100), 1000, max(df // 2, 4))
    elif not isinstance(most, int | np.integer) or most < 1:
        raise InputError("The most rows to remove must be a whole number, 1 or more.")
    if kind == "significance":
        kind = "lose" if fit.coefficients["p"].iloc[j] < alpha else "gain"
    return _reports(Hunt(fit, j, Target(kind, alpha), min(int(most), df - 1)))


def _reports(hunt: Hunt) -> Iterator[Progress]:
    fit = hunt.fit
    if hunt.target.kind in ("sign", "opposite") and abs(fit.coefficients["t"].iloc[hunt.j]) <= ZERO:
        yield Progress(
            1.0, None, 0, 0, [], f"{fit.columns[hunt.j].label} is zero, so it has no sign to flip."
        )
        return
    work, done = hunt.run(), 0.0
    steps = STEPS if fit.design.matrix.size < 20_000_000 else 1
    while True:
        with one_thread():  # never held across a yield, when the caller's own code runs
            shares = list(islice(work, steps))
        if len(shares) < steps:
            break
        done = max(done, min(shares[-1], 0.99))
        yield _report(hunt, done)
    yield _report(hunt, 1.0)


def _report(hunt: Hunt, done: float) -> Progress:
    fit, j, refit = hunt.fit, hunt.j, hunt.refit
    rows = fit.data.index[list(hunt.rows)].tolist()
    proved = (
        0 if fit.design.rows_interact or _is_recoded(fit, j) else hunt.proved
    )  # proofs hold the rest still
    level = f"the {100 * hunt.target.alpha:g}% level"
    outcome = OUTCOMES[hunt.target.kind].format(name=fit.columns[j].label, level=level)
    if refit is None:
        return Progress(done, None, hunt.tried, proved, rows, _nothing(hunt, proved, outcome, done))
    smallest = proved >= len(rows) - 1
    before, after = fit.coefficients.iloc[j], refit.coefficients.iloc[j]
    change = f"from {number(before['estimate'])} to {number(after['estimate'])}"
    if hunt.target.kind != "sign":
        change = (
            f"from {number(before['estimate'])} ({p_value(before['p'], True)}) "
            f"to {number(after['estimate'])} ({p_value(after['p'], True)})"
        )
    claim = "no smaller set does" if smallest else "a smaller set may exist"
    text = f"Removing {len(rows):,} of {count(fit.n, 'row')} {outcome}, {change}; {claim}."
    return Progress(done, Overturn(rows, refit, smallest, text), hunt.tried, proved, rows, text)


def _nothing(hunt: Hunt, proved: int, outcome: str, done: float) -> str:
    def sets(size: int) -> str:
        return "single row" if size == 1 else f"set of up to {size:,} rows"

    if not hunt.most:
        return "There are too few rows to remove any."
    if not hunt.fit.sigma:
        return "The fit is exact, so removing rows changes nothing."
    if not hunt.tried:
        return "The search has begun." if done < 1 else "No row can be removed."
    if proved >= hunt.tried:
        return f"No {sets(proved)} {outcome}."
    certain = f"; it is certain that no {sets(proved)} does" if proved else ""
    return f"The search found no {sets(hunt.tried)} that {outcome}{certain}."


def _is_recoded(fit: Fit, j: int) -> bool:
    """Whether a refit may change what the coefficient tests, by learning a new centre or polynomial.

    A new centre for x in a term moves only the terms without x, as it does the intercept in y ~ center(x).
    """
    own, terms = set(fit.columns[j].term), [set(term) for term in fit.formula.terms]
    response = fit.formula.response
    for term in [*terms, {response}]:
        for node in filter(_learns, term):
            plain = node.kind == "call" and node.value in LEARNING and not any(map(_learns, node.parts))
            rest = term - {node}
            absorbed = rest in terms if rest else fit.formula.intercept
            if not (plain and absorbed) or own <= rest or (node.value == "poly" and node in own):
                return True
    return False


def _learns(node: Node) -> bool:
    return (node.kind == "call" and node.value in LEARNING) or any(map(_learns, node.parts))
