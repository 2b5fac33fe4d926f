"""The one exception that bad input raises."""

from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any


class InputError(ValueError):
    """A file, formula or option cannot be used. The message names the cause and what to do.

    `rows` holds the rows at fault, where leaving them out would cure the problem.
    """

    def __init__(self, message: str, rows: Iterable[Hashable] = ()) -> None:
        super().__init__(message)
        self.rows = list(rows)


class Ambiguous(InputError):
    """A file can be read in more than one way. `choices` maps each way's label to its Reading fields."""

    def __init__(self, message: str, choices: dict[str, dict[str, Any]]) -> None:
        super().__init__(message)
        self.choices = choices


class ReadWarning(UserWarning):
    """Something in a file was set aside or assumed."""


class Gone(InputError):
    """An upload has been deleted from the store."""


def check_level(level: float, name: str = "confidence", usual: float = 0.95) -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(
            f"The {name} level must be a number between 0 and 1, such as {usual}, not {level!r}."
        )


def check_alpha(alpha: float) -> None:
    check_level(alpha, "significance", 0.05)
