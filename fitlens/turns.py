"""Makes the threads of a server take turns, so that one person's long job holds up nobody else's.

These settings are the whole process's, so the dashboard applies them and the library never does.
"""

import ctypes
import gc
import platform
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from threadpoolctl import threadpool_limits
from waitress.channel import ClientDisconnected

from fitlens.jobs import Abandoned, is_abandoned

# A refit lets go of the interpreter hundreds of times, and waits this long to take it back from a busy thread.
SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0002  # Windows waits in whole milliseconds
M_ARENA_MAX = -8  # from glibc's malloc.h
PATIENCE = 3  # seconds that a slow section may be kept waiting
GIVEN_WAY = 1.0  # seconds in all that it pauses for gestures, once begun
QUIET = 0.015  # seconds; a shorter gap may be between the requests of one gesture
TURN = 0.1  # seconds; longer than a request about a small table takes


def take_turns() -> None:
    threadpool_limits(1, "blas")  # requests run side by side instead
    gc.set_threshold(20_000)  # a request makes thousands of short-lived objects, and few cycles
    sys.setswitchinterval(SWITCH_INTERVAL)
    if (
        platform.libc_ver()[0] == "glibc"
    ):  # or each thread keeps a heap of its own, as large as its largest job
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    if sys.version_info < (3, 12):
        cached_property.__get__ = _unlocked  # type: ignore[method-assign]


def in_turn(application: WSGIApplication, turn: float = TURN) -> WSGIApplication:
    """Each post waits until the one before it has finished or has run for `turn` seconds.

    Threads that run at once spend much of their time handing over the interpreter, so a burst of short
    requests is quicker one by one. A long one carries on beside those that follow it. Slow sections, such as the
    findings, wait for a lull and pause for gestures, so that on a busy server they come late and the panels do not.
    """
    queue, finished, deadline = threading.Lock(), threading.Event(), 0.0
    lull, pending, gestures = threading.Condition(), set[threading.Event](), set[threading.Event]()

    ended = 0.0  # the latest gesture

    def is_lull() -> bool:
        return not pending or time.monotonic() > deadline

    def release(mine: threading.Event) -> None:
        nonlocal ended
        mine.set()
        with lull:
            ended = time.monotonic() if mine in gestures else ended
            pending.discard(mine)
            gestures.discard(mine)
            if not gestures:  # waking a class's waiting sections for nothing is costly
                lull.notify_all()

    def post(environ: WSGIEnvironment, start: StartResponse) -> Iterator[bytes]:
        nonlocal finished, deadline
        mine, path = threading.Event(), environ.get("PATH_INFO", "")
        is_section, spare = "/section/" in path, GIVEN_WAY
        has_hung_up = environ.get("waitress.client_disconnected", bool)

        def is_unwanted() -> bool:
            """Long work asks this often, which is a slow section's chance to give way."""
            nonlocal spare
            if is_section and gestures and spare > 0:
                mine.set()
                with lull:
                    since = time.monotonic()
                    lull.wait_for(lambda: not gestures, spare)
                    spare -= time.monotonic() - since
            return has_hung_up()

        with lull:
            if is_section:
                until = time.monotonic() + PATIENCE
                while lull.wait_for(is_lull, until - time.monotonic()) and time.monotonic() < min(
                    ended + QUIET, until
                ):
                    lull.wait(QUIET)
            elif path.endswith(("/draw", "/select")):
                gestures.add(mine)
            if is_section and has_hung_up():
                raise ClientDisconnected
            pending.add(mine)
        with queue:
            finished.wait(max(deadline - time.monotonic(), 0))
            finished, deadline = mine, time.monotonic() + turn
        with _until(is_unwanted), ExitStack() as afterwards:
            afterwards.callback(release, mine)
            body = application(environ, start)
            afterwards.callback(getattr(body, "close", bool))
            for chunk in body:  # noqa: UP028  (`yield from` would close it twice)
                yield chunk

    return lambda environ, start: (post if environ["REQUEST_METHOD"] == "POST" else application)(
        environ, start
    )


@contextmanager
def _until(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    """Stop a request's work when its browser hangs up, as it does on Cancel or on a newer gesture."""
    token = is_abandoned.set(is_unwanted)
    try:
        yield
    except Abandoned:
        raise ClientDisconnected from None
    finally:
        is_abandoned.reset(token)


def _unlocked(self: cached_property, instance: Any, owner: type | None = None) -> Any:
    """As in Python 3.12. In 3.11 all instances share a lock, so a small fit waits for another's large one."""
    return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
