"""Long work: shared among the cores, and given up once nobody waits for it."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A server sets this for each request: whether the browser has hung up.
is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=bool)


class Abandoned(BaseException):
    """Not an Exception, so that no handler takes it for a fault to report or a result to keep."""


def checkpoint() -> None:
    if is_abandoned.get()():
        raise Abandoned


def while_wanted(steps: Iterable[T]) -> Iterator[T]:
    for step in steps:
        checkpoint()
        yield step


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on several threads, for work that NumPy or Arrow does without the interpreter."""
    context = copy_context()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 6)) as pool:
        yield from while_wanted(pool.map(lambda item: context.copy().run(work, item), items))
