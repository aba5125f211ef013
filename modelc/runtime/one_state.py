"""A stepper's calls for one state in plain numbers, which cost little more than they compute."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.errors import unknown_name
from modelc.mechanics.arguments import as_list
from modelc.mechanics.options import PLAIN_NUMBERS
from modelc.mechanics.systems import name_of
from modelc.native.kernel import Floats, Invocation, Kernel
from modelc.native.pipeline import Compiled
from modelc.runtime.values import plain_parameters, plain_state

Quick = Callable[[Any, Any, Any, Any], Floats | None]  # of t, y, dt and params


@dataclass(frozen=True)
class Columns:
    """A kernel computes a range of columns. Those wanted are the `picks` of that, or else all."""

    first: int
    count: int
    picks: NDArray[np.int64] | None = None

    @staticmethod
    def of(compiled: Compiled, wrt: Any) -> Columns:
        declared, n = compiled.declared, len(compiled.declared.states)
        if wrt is None:
            return Columns(0, n)
        places = declared.state_index | {key: n + i for key, i in declared.param_index.items()}
        wanted = [name_of(key) for key in as_list(wrt)]
        for key in wanted:
            if key not in places:
                raise unknown_name("state or parameter in wrt:", key, places)
        chosen = np.array([places[key] for key in wanted], dtype=np.int64)
        first, count = (int(chosen.min()), int(np.ptp(chosen)) + 1) if wanted else (0, 0)
        return Columns(first, count, chosen - first)

    @property
    def arguments(self) -> list[NDArray[Any]]:
        return [np.array([self.first]), np.array([self.count])]


class _Workbench:
    """Buffers bound once to an entry point, since taking addresses costs more than a step."""

    def __init__(self, kernel: Kernel, name: str, n: int, columns: Columns | None) -> None:
        self.buffer = bytearray(8 * (n + 2))
        t, dt, y = np.split(np.frombuffer(self.buffer)[None], [1, 2], axis=1)
        self.p = np.zeros(kernel.constants_size)
        self.prepare = Invocation(kernel, "prepare", 1, [self.p[None]])
        out = (
            y if name == "step" else np.empty((1, n) if columns is None else (1, n, columns.count))
        )
        self.out: Floats = out[0]
        after = [] if name == "step" else [*(columns.arguments if columns else ()), out]
        call = Invocation(
            kernel, name, 1, [t, y, *[dt] * name.startswith("step"), self.p[None], *after]
        )
        self.call, self.entry, self.address = call, call.entry, call.address
        self.status = call.results[0].data
        self.values: Sequence[float] | None = None


def for_one_state(
    compiled: Compiled, kernel: Kernel, name: str, columns: Columns | None = None
) -> Quick:
    """An entry point for plain numbers. Its result is None if those need checks, or if it fails."""
    n, idle = len(compiled.declared.states), list[_Workbench]()
    pack, defaults = struct.Struct(f"{n + 2}d").pack_into, plain_parameters(compiled, None)
    picks = columns.picks if columns else None

    def call(t: Any, y: Any, dt: Any, params: Any) -> Floats | None:
        state = y.tolist() if type(y) is np.ndarray and y.ndim == 1 else plain_state(y)
        values = defaults if params is None else plain_parameters(compiled, params)
        if (
            state is None
            or values is None
            or type(t) not in PLAIN_NUMBERS
            or type(dt) not in PLAIN_NUMBERS
            or t - t != dt - dt
        ):
            return None
        try:
            bench = idle.pop()
        except IndexError:
            bench = _Workbench(kernel, name, n, columns)
        try:
            pack(bench.buffer, 0, t, dt, *state)
        except struct.error:
            return None
        if values is not bench.values:
            bench.p[: len(values)] = bench.values = values
            bench.prepare()
        bench.entry(bench.address)
        result = bench.out.copy() if picks is None else bench.out.take(picks, 1)
        has_failed = bench.status[0]
        idle.append(bench)
        return None if has_failed else result

    return call
