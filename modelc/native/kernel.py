"""A program as native code, and calls to it on NumPy arrays."""

from __future__ import annotations

import ctypes
import hashlib
import math
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.ir.graph import Kind
from modelc.ir.program import Program, Variable
from modelc.native import cache
from modelc.targets.llvm.engine import Engine, object_code, toolchain
from modelc.targets.llvm.host import host
from modelc.targets.llvm.layout import record_slots
from modelc.targets.llvm.module import module_text

Floats = NDArray[np.float64]

_MOST_ENGINES = 64  # kept for reuse; a kernel keeps its own alive
_engines: OrderedDict[str, Engine] = OrderedDict()


def _engine_for(text: str) -> Engine:
    key = hashlib.sha256((toolchain(host()) + text).encode()).hexdigest()
    if key not in _engines:
        code = cache.read(key)
        if code is None:
            code = object_code(text, host())
            cache.write(key, code)
        _engines[key] = Engine(code, host())
        if len(_engines) > _MOST_ENGINES:
            _engines.popitem(last=False)
    _engines.move_to_end(key)
    return _engines[key]


def aligned_zeros(*shape: int) -> Floats:
    """On a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    raw = np.zeros(size + 8)
    start = -raw.ctypes.data % 64 // 8
    return raw[start : start + size].reshape(shape)


class Kernel:
    """Make it while holding `COMPILING`: LLVM serves one thread at a time."""

    def __init__(self, program: Program, lanes: int = 1) -> None:
        self.lanes = lanes
        text, self.workspace_size = module_text(program, lanes, host())
        engine = _engine_for(text)
        self.entries = {name: engine.entry(name) for name in program.entries}
        self.slots, self.record_size = record_slots(program.record)
        fields = program.record.fields.items()
        self.integer_fields = {
            n for n, p in fields if isinstance(p, Variable) and p.kind is not Kind.REAL
        }
        prepare = program.entries.get("prepare")
        self.constants_size: int = getattr(prepare.params[0], "size", 0) if prepare else 0


class Invocation:
    """An entry point, bound to its arrays. Call it as often as needed, from one thread at a time.

    Each array has one C-contiguous item for each of `count` calls along its first axis, or a
    single item that they all share.
    """

    def __init__(
        self,
        kernel: Kernel,
        name: str,
        count: int,
        arrays: Sequence[NDArray[Any]],
        record: Floats | None = None,
    ) -> None:
        self.results = np.zeros((count, kernel.lanes), dtype=np.int64)
        workspace = aligned_zeros(kernel.workspace_size) if kernel.workspace_size else None
        words = [count, 0 if workspace is None else workspace.ctypes.data]
        for array in (record, *arrays, self.results):
            if array is None:
                words += [0, 0]
            else:
                assert len(array) in (1, count) and array.itemsize == 8 and array.flags.c_contiguous
                words += [array.ctypes.data, array.strides[0] if len(array) > 1 else 0]
        self.block = (ctypes.c_int64 * len(words))(*words)
        self.address = ctypes.c_void_p(ctypes.addressof(self.block))
        self.entry = kernel.entries[name]
        self._keep_alive = (workspace, record, arrays)

    def __call__(self) -> NDArray[np.int64]:
        self.entry(self.address)
        return self.results
