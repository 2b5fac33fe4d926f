"""The Analysis: one small value that says everything about a person's work, bar the table itself."""

from collections.abc import Hashable
from itertools import chain
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from fitlens.data.examples import EXAMPLES
from fitlens.data.table import Reading
from fitlens.words import find


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Simulation(Value):
    """The arguments of `simulate`."""

    rows: int = Field(default=100, ge=5, le=100_000)
    fault: str = "none"
    strength: float = Field(default=0.6, ge=0, le=1)
    seed: int = Field(default=1, ge=0)


class Source(Value):
    key: str  # of an upload in the store, or an example's name
    name: str = Field(max_length=500)
    reading: Reading = Reading()
    digest: str | None = None  # of the file's content, in a link
    points: list[tuple[FiniteFloat, FiniteFloat]] | None = Field(
        default=None, max_length=1000
    )  # the sandbox's
    simulation: Simulation | None = None

    @property
    def is_upload(self) -> bool:
        return self.key not in EXAMPLES and self.points is None and self.simulation is None


class Exclusion(Value):
    rows: list[int]
    reason: str = ""


class Scenario(Value):
    """A model and its exclusions."""

    formula: str
    weights: str | None = None
    ar1: str | None = None
    order: str | None = None
    covariance: Source | None = None
    errors: Literal["classical", "hc3", "newey_west"] = "classical"
    level: float = Field(default=0.95, gt=0, lt=1)
    excluded: list[Exclusion] = []


class Analysis(Scenario):
    version: Literal[1] = 1
    source: Source
    kinds: dict[str, Literal["number", "category"]] = {}
    bases: dict[str, str] = {}
    label: str | None = None
    colour: str | None = None
    scenarios: dict[str, Scenario] = {}

    @property
    def excluded_rows(self) -> list[int]:
        return list(chain.from_iterable(exclusion.rows for exclusion in self.excluded))

    @property
    def reasons(self) -> dict[Hashable, str]:
        return {row: exclusion.reason for exclusion in self.excluded for row in exclusion.rows}

    def but(self, **changes: object) -> "Analysis":
        return self.model_copy(update=changes)


def example(name: str) -> Analysis:
    chosen = EXAMPLES[name := find(name, EXAMPLES, "example")]
    return Analysis(source=Source(key=name, name=f"{name}.csv"), formula=chosen.formula, label=chosen.label)
