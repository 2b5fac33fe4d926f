"""Makes the threads of a server take turns, so that one person's long job holds up nobody else's.

These settings are the whole process's, so the dashboard applies them and the library never does.
"""

import sys
from functools import cached_property
from typing import Any

from threadpoolctl import threadpool_limits

# A refit lets go of the interpreter hundreds of times, and waits this long to take it back from a busy thread.
SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0002  # Windows waits in whole milliseconds


def take_turns() -> None:
    threadpool_limits(1, "blas")  # requests run side by side instead
    sys.setswitchinterval(SWITCH_INTERVAL)
    if sys.version_info < (3, 12):
        cached_property.__get__ = _unlocked  # type: ignore[method-assign]


def _unlocked(self: cached_property, instance: Any, owner: type | None = None) -> Any:
    """As in Python 3.12. In 3.11 all instances share a lock, so a small fit waits for another's large one."""
    return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
