"""Keep the momenta across a switch in time, as at a corner of a measured ground motion."""

from __future__ import annotations

import math
from functools import cached_property

from modelc.ir.builder import Builder
from modelc.ir.graph import Node
from modelc.ir.linear import factor
from modelc.ir.program import Array, Function
from modelc.motion.flow import Context
from modelc.motion.run import Run

_NEWTON_STEPS = 6  # one is exact for a Lagrangian that is quadratic in the velocities


class Impulses:
    """A state that the user gives or gets belongs to the Lagrangian at exactly its time.

    On a switch, that may be neither window's. So it is converted as it enters and leaves the run.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.system = run, run.system
        self.count = len(self.system.dynamics.momenta)

    @cached_property
    def _momenta(self) -> Function:
        f, t, y = self.system.begin("momenta", "The canonical momenta.")
        f.assign(f.output("out", self.count), self.system.dynamics.momenta)
        return self.system.bind(f.finish(), t, y)

    @cached_property
    def _correction(self) -> Function:
        dynamics = self.system.dynamics
        f, t, y = self.system.begin("correct_momenta", "A Newton step of the velocities.")
        wanted, change = f.input("wanted", self.count), f.output("change", self.count)
        misses = [wanted[i] - momentum for i, momentum in enumerate(dynamics.momenta)]
        f.assign(change, factor(f, dynamics.mass, self.count, dynamics.symmetric).solve(misses))
        return self.system.bind(f.finish(), t, y)

    def convert(self, f: Builder, t: Node, y: Array, old: Context, new: Context) -> None:
        """Change the velocities so that the momenta in the new window are those in the old."""
        momenta, change = f.scratch("momenta", self.count), f.scratch("change", self.count)
        f.call(self._momenta, t, y, *old, momenta)
        for _ in f.range(_NEWTON_STEPS, name="attempt"):
            f.call(self._correction, t, y, *new, momenta, change)
            for i in f.range(self.count):
                f.set(y[self.count + i], y[self.count + i] + change[i])

    def present_window(self, f: Builder) -> Context:
        """A copy of the run's context."""
        mode = f.scratch("window", self.system.mode.size)
        f.copy(mode, self.run.context[1])
        return [self.run.p, mode]

    def _no_window(self, f: Builder) -> Context:
        context = self.present_window(f)
        f.assign([context[1][self.system.window + i] for i in (0, 1)], [-math.inf, math.inf])
        return context

    def enter(self, f: Builder, t: Node, y: Array) -> None:
        self.convert(f, t, y, self._no_window(f), self.run.context)

    def leave(self, f: Builder, t: Node, y: Array) -> None:
        self.convert(f, t, y, self.run.context, self._no_window(f))
