"""Keep the momenta across a switch in time, as at a corner of a measured ground motion."""

from __future__ import annotations

from functools import cached_property

from modelc.ir.builder import Builder
from modelc.ir.linear import factor
from modelc.ir.program import Array, Function
from modelc.methods.run import Run

_NEWTON_STEPS = 6  # one is exact for a Lagrangian that is quadratic in the velocities


class Impulses:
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

    def note(self, f: Builder) -> Array:
        """The momenta, while the window before the switch is still open."""
        momenta = f.scratch("momenta", self.count)
        f.call(self._momenta, self.run.t, self.run.y, *self.run.context, momenta)
        return momenta

    def restore(self, f: Builder, momenta: Array) -> None:
        run, change = self.run, f.scratch("change", self.count)
        for _ in f.range(_NEWTON_STEPS, name="attempt"):
            f.call(self._correction, run.t, run.y, *run.context, momenta, change)
            for i in f.range(self.count):
                f.set(run.y[self.count + i], run.y[self.count + i] + change[i])
