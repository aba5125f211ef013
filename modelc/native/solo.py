"""One run at a time, for calls so short that NumPy's overhead would be most of their cost."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Kernel


class Solo(Batch):
    """A batch of one member, in one lane. `y` is its state, and `rows` are its samples."""

    def __init__(
        self, kernel: Kernel, params: int, *, times: int, rows: int, log_rows: int
    ) -> None:
        super().__init__(kernel, 1, times=times, rows=rows, log_rows=log_rows)
        record = self.records.reshape(-1)
        self._arrays = {name: record[slots] for name, slots in kernel.slots.items()}
        self.y: Floats = self._arrays["y"]
        own = {"log_rows": log_rows, "drains_log": True, "budget": self._first_budget}
        for name, value in own.items():
            self.field(name)[:] = value
        self._bytes = record.data.cast("B")
        self._blank = self._ready = self._bytes.tobytes()
        # One call writes these fields, with which the record begins.
        layout, end = "", 0
        for name, size in {"t": 1, "y": self.y.size, "p": params, "t_end": 1, "dt": 1}.items():
            start = kernel.slots[name].start
            layout, end = f"{layout}{8 * (start - end)}x{size}d", start + size
        self._pack = struct.Struct(layout).pack_into
        self.purpose: object = None  # what its user has set it up for

    def _bind(self) -> None:
        super()._bind()
        self.rows: Floats = self.samples[0, :, :, 0]

    def set_up(self, settings: Mapping[str, Any], times: Floats | float) -> None:
        """As for `begin`, but for every `start` from now on."""
        self._bytes[:], self._times[0, : np.size(times)] = self._blank, times
        for name, value in settings.items():
            if name == "atol":
                self._arrays[name][:] = value
            else:
                view, place = self._firsts[name]
                view[place] = value
        self._ready = self._bytes.tobytes()

    def start(
        self, t: float, y: Sequence[float], p: Sequence[float], t_end: float, dt: float
    ) -> None:
        """And work for a first slice of time."""
        self._bytes[:], self._budget = self._ready, self._first_budget
        self._pack(self._bytes, 0, t, *y, *p, t_end, dt)
        self._work(self._start)
