"""Locks that survive a fork, and what else compiling asks of the process.

A forked child has only the thread that forked, so a lock that another one held stays held.
"""

from __future__ import annotations

import functools
import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

T = TypeVar("T")


def _lock_that_a_fork_waits_for() -> AbstractContextManager[Any]:
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


# A fork takes these last to first, which is the order in which a compiling thread takes them.
INTERNING = _lock_that_a_fork_waits_for()
COMPILING = _lock_that_a_fork_waits_for()


@contextmanager
def compiling() -> Iterator[None]:
    """One thread at a time, with the collector of cycles paused.

    Graphs have no cycles, but so many nodes that looking for some takes a fifth of the time.
    """
    with COMPILING:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()


class cached_property(functools.cached_property[T]):
    """Before Python 3.12, functools holds a lock of its own while it computes the value."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        super().__init__(function)
        self.lock = nullcontext()
