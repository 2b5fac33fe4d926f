"""The one exception that bad input raises."""

from collections.abc import Hashable, Iterable


class InputError(ValueError):
    """A file, formula or option cannot be used. The message names the cause and what to do.

    `rows` holds the rows at fault, where leaving them out would cure the problem.
    """

    def __init__(self, message: str, rows: Iterable[Hashable] = ()) -> None:
        super().__init__(message)
        self.rows = list(rows)
