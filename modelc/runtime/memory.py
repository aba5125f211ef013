"""The memory that this process may use, a container's limits included."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from modelc import limits
from modelc.errors import ModelError

_TRIFLE = 2**22  # bytes that are not worth asking the system about
# A container's limit under control groups 2 and 1, which psutil does not read.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def _allowed(held: float) -> float:
    """Bytes for results, of which `held` are already taken."""
    process = psutil.Process()
    used, room = process.memory_info(), [math.inf]
    for file in _LIMIT_FILES:
        with suppress(OSError, ValueError):
            room.append(int(Path(file).read_text()) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(cap - used.vms)
    return float(min(limits.SHARE_OF_MEMORY * psutil.virtual_memory().total, min(room) + held))


@contextmanager
def allocating(size: float, what: str, remedy: str, *, held: float = 0) -> Iterator[None]:
    """Refuse a block that would take too many bytes, or explain its failure to get them."""
    need = f"{what} would take {size / 2**30:,.2f} GiB of memory"
    if size > _TRIFLE and size > (allowed := _allowed(held)):
        raise ModelError(f"{need}, and {max(allowed, 0) / 2**30:,.2f} GiB can be had. {remedy}")
    try:
        yield
    except MemoryError:
        raise ModelError(f"{need}, which the system refused. {remedy}") from None
