"""The records and buffers of some runs, which native code works on in slices of time."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.native.kernel import Floats, Invocation, Kernel, aligned_zeros

_SLICE_SECONDS = 0.02  # so that Ctrl-C and progress bars get their turn
# A budget counts steps. The first is safe even if every state is coupled with every other; each
# later one comes from the time that the last took, within these bounds.
_FIRST_OPERATIONS, _MOST_GROWTH, _MOST_STATE_UPDATES = 2**17, 16, 2**20
_HEAVY = (
    2**19
)  # numbers that a run works in; with more, as in a dense matrix, one step can take long


class Batch:
    """Members are grouped by the kernel's lanes, and the last group is padded with copies.

    It has room for so many requested `times`, `rows` of samples, and `log_rows` for each event.
    Binding those costs more than a short run, so it can `begin` again and again.
    """

    def __init__(
        self, kernel: Kernel, members: int, *, times: int, rows: int, log_rows: int
    ) -> None:
        states = kernel.slots["y"]
        self.kernel, self.members, self.width = kernel, members, states.stop - states.start + 1
        self.groups = -(-members // kernel.lanes)
        self.records = aligned_zeros(self.groups, kernel.record_size, kernel.lanes)
        self._integers = self.records.view(np.int64)
        self._times = np.empty((1, times + 1))
        self.samples = self._buffer(rows)
        self.log_rows = log_rows
        self.log = self._buffer(log_rows * self.field("logged").shape[1])
        self._first_budget = max(
            1, _FIRST_OPERATIONS // (self.groups * kernel.lanes * self.width**2)
        )
        self._is_heavy = kernel.record_size + kernel.workspace_size > _HEAVY
        # Whether to go on waiting for a long step. A batch that was given up is of no more use.
        self.go_on: Callable[[Batch], bool] = lambda _: True
        self._bind()
        # Python reads and writes one number far quicker through these than through NumPy.
        reals, integers = (array.reshape(-1).data for array in (self.records, self._integers))
        self._firsts = {
            name: (integers if name in kernel.integer_fields else reals, slots.start * kernel.lanes)
            for name, slots in kernel.slots.items()
        }

    def begin(
        self, settings: Mapping[str, Any], times: Floats | float, p: Floats, y: Floats
    ) -> None:
        """Start, and work for a first slice of time.

        `settings` are fields of the record. `times` are as `Recorder` has them.
        """
        self.records.fill(0.0)
        self.members = len(y)
        self._times[0, : np.size(times)], self._budget = times, self._first_budget
        for name, value in {**settings, "log_rows": self.log_rows, "budget": self._budget}.items():
            self.field(name)[:] = value[:, None] if isinstance(value, np.ndarray) else value
        self.write("y", y)
        self.write("p", p)
        self._work(self._start)

    def _buffer(self, rows: int) -> Floats:
        return np.empty((self.groups, rows, self.width, self.kernel.lanes))

    def _bind(self) -> None:
        buffers = [self._times, self.samples, self.log]
        self._start, self._resume = (
            Invocation(self.kernel, name, self.groups, buffers, self.records)
            for name in ("start", "resume")
        )

    def _work(self, invocation: Invocation) -> None:
        if not self._is_heavy:
            invocation.entry(invocation.address)
            return
        # Python acts on Ctrl-C only between native calls, or while it waits for a thread.
        worker = threading.Thread(target=invocation, daemon=True)
        worker.start()
        while worker.is_alive() and self.go_on(self):
            worker.join(_SLICE_SECONDS)

    def finish(self) -> None:
        """Resume until every member has ended, or `go_on` gives up."""
        while self.is_running and self.go_on(self):
            self.resume()

    def _holder(self, name: str) -> NDArray[Any]:
        return self._integers if name in self.kernel.integer_fields else self.records

    def field(self, name: str) -> NDArray[Any]:
        """A view by group, element and lane."""
        return self._holder(name)[:, self.kernel.slots[name]]

    def by_member(self, array: NDArray[Any]) -> NDArray[Any]:
        """From groups and lanes on the outer axes to members on the first."""
        if self.kernel.lanes == 1:
            return array[..., 0]
        shape = (self.groups * self.kernel.lanes, *array.shape[1:-1])
        return array.transpose(0, -1, *range(1, array.ndim - 1)).reshape(shape)[: self.members]

    def read(self, name: str) -> NDArray[Any]:
        return self.by_member(self.field(name))

    def first(self, name: str) -> Any:
        """A scalar of the first member."""
        view, place = self._firsts[name]
        return view[place]

    def write(self, name: str, values: NDArray[Any]) -> None:
        padding = self.groups * self.kernel.lanes - self.members
        padded = (
            np.concatenate([values, values[-1:].repeat(padding, axis=0)]) if padding else values
        )
        grouped = padded.reshape(self.groups, self.kernel.lanes, values.shape[1])
        self.field(name)[:, : values.shape[1]] = grouped.transpose(0, 2, 1)

    def renew_samples(self, rows: int) -> None:
        """Go on in a new buffer for the steps."""
        self.samples = self._buffer(rows)
        self.field("rows")[:], self.field("step_rows")[:] = 0, rows
        self._bind()

    @property
    def is_running(self) -> bool:
        return not self.field("status").all()  # Only `Status.RUNNING` is zero.

    def resume(self, most: int = 2**40) -> None:
        """Work for about one slice of time."""
        self.field("budget")[:] = min(self._budget, most)
        began = time.perf_counter()
        self._work(self._resume)
        ratio = _SLICE_SECONDS / max(time.perf_counter() - began, 1e-7)
        # A call may have ended early, on a full buffer, so its time can understate a budget's.
        ceiling = _MOST_STATE_UPDATES // self.width + 1
        self._budget = min(max(1, int(self._budget * min(ratio, _MOST_GROWTH))), ceiling)
