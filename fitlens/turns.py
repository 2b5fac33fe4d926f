"""Makes the threads of a server take turns, so that one person's long job holds up nobody else's.

These settings are the whole process's, so the dashboard applies them and the library never does.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from threadpoolctl import threadpool_limits

# A refit lets go of the interpreter hundreds of times, and waits this long to take it back from a busy thread.
SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0002  # Windows waits in whole milliseconds
TURN = 0.1  # seconds; longer than a request about a small table takes


def take_turns() -> None:
    threadpool_limits(1, "blas")  # requests run side by side instead
    sys.setswitchinterval(SWITCH_INTERVAL)
    if sys.version_info < (3, 12):
        cached_property.__get__ = _unlocked  # type: ignore[method-assign]


def in_turn(application: WSGIApplication, turn: float = TURN) -> WSGIApplication:
    """Each post waits until the one before it has finished or has run for `turn` seconds.

    Threads that run at once spend much of their time handing over the interpreter, so a burst of short
    requests is quicker one by one. A long one carries on beside those that follow it.
    """
    queue, finished, deadline = threading.Lock(), threading.Event(), 0.0

    def post(environ: WSGIEnvironment, start: StartResponse) -> Iterator[bytes]:
        nonlocal finished, deadline
        mine = threading.Event()
        with queue:
            finished.wait(max(deadline - time.monotonic(), 0))
            finished, deadline = mine, time.monotonic() + turn
        with ExitStack() as afterwards:
            afterwards.callback(mine.set)
            body = application(environ, start)
            afterwards.callback(getattr(body, "close", bool))
            for chunk in body:  # noqa: UP028  (`yield from` would close it twice)
                yield chunk

    return lambda environ, start: (post if environ["REQUEST_METHOD"] == "POST" else application)(
        environ, start
    )


def _unlocked(self: cached_property, instance: Any, owner: type | None = None) -> Any:
    """As in Python 3.12. In 3.11 all instances share a lock, so a small fit waits for another's large one."""
    return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
