"""Which of the user's events have fired at the present instant, until they are reported.

The contacts' lift-offs are numbered after the events.
"""

from __future__ import annotations

from collections.abc import Callable

from modelc.ir.builder import Builder
from modelc.ir.graph import Node, Operand, any_of, real
from modelc.ir.program import Array
from modelc.motion.run import Run

Log = Callable[[Builder, Node, Node, Array], None]  # takes an event's number, time and state


class Firings:
    def __init__(self, run: Run, log: Log | None) -> None:
        self._run, self._log = run, log
        self.fired = run.record.array("fired", run.flow.dynamics.logs)
        self.before = run.record.array("before_event", run.flow.n)  # the state, before any reset

    def start(self, f: Builder) -> None:
        f.clear(self.fired)

    def mark(self, f: Builder, number: int, has_fired: Operand = True) -> None:
        f.set(self.fired[number], real(has_fired))

    def keep_state(self, f: Builder) -> None:
        """For impacts at the run's present state, unless a reset has only just made that state."""
        with f.when(~any_of(entry.ne(0) for entry in self.fired)):
            f.copy(self.before, self._run.y)

    def report(self, f: Builder, time: Node) -> None:
        for number in f.range(self.fired.size, name="number"):
            with f.when(self.fired[number].ne(0)):
                if self._log:
                    self._log(f, number, time, self.before)
                f.set(self.fired[number], 0.0)
