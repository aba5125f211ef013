"""Keep the momenta across a switch in time, as at a corner of a measured ground motion."""

from __future__ import annotations

import math
from dataclasses import replace

from modelc.events import tolerances as tol
from modelc.ir.builder import Builder
from modelc.ir.graph import Node
from modelc.ir.program import Array, Function
from modelc.motion.binding import Context, Formula
from modelc.motion.flow import motion_of
from modelc.motion.run import Run
from modelc.threads import cached_property


class Momenta:
    """A state that the user gives or gets belongs to the Lagrangian at exactly its time.

    On a switch, that may be neither window's. So it is converted as it enters and leaves the run.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._momenta = run, run.flow.dynamics.momenta
        self._count = len(self._momenta)

    @cached_property
    def _measure(self) -> Function:
        f = Formula(self._run.flow, "momenta", "The canonical momenta.")
        f.assign(f.output("out", self._count), self._momenta)
        return f.finish()

    @cached_property
    def _correction(self) -> Function:
        flow = self._run.flow
        f = Formula(flow, "correct_momenta", "A Newton step of the velocities.")
        wanted, change = f.input("wanted", self._count), f.output("change", self._count)
        misses = [wanted[i] - momentum for i, momentum in enumerate(self._momenta)]
        f.assign(change, motion_of(flow.dynamics).factor(f).solve(misses))
        return f.finish()

    @cached_property
    def _conversion(self) -> Function:
        flow, f = self._run.flow, Builder("keep_momenta", "The velocities in another window.")
        t, y, new = f.scalar("t"), f.output("y", flow.n), flow.accept_context(f)
        old = Context(new.p, replace(new.modes, window=f.output("old_window", 2)))
        momenta, change = f.scratch("momenta", self._count), f.scratch("change", self._count)
        f.call(self._measure, t, y, *old, momenta)
        for _ in f.range(tol.MOMENTUM_STEPS, name="attempt"):
            f.call(self._correction, t, y, *new, momenta, change)
            for i in f.range(self._count):
                f.set(y[self._count + i], y[self._count + i] + change[i])
        return flow.carried(f.finish(), ["y"], at_events=True)

    def convert(self, f: Builder, t: Node, y: Array, old: Context, new: Context) -> None:
        """Change the velocities so that the momenta in the new window are those in the old."""
        f.call(self._conversion, self._run.clock(t), y, *new, old.modes.window)

    def _without_window(self, f: Builder) -> Context:
        context = self._run.copy_of_context(f)
        f.assign(context.modes.window, [-math.inf, math.inf])
        return context

    def enter(self, f: Builder, t: Node, y: Array) -> None:
        self.convert(f, t, y, self._without_window(f), self._run.context)

    def leave(self, f: Builder, t: Node, y: Array, *, is_sample: bool = False) -> None:
        """A state that a run may go on from is not projected, which would lose momentum."""
        run, exact = self._run, self._without_window(f)
        self.convert(f, t, y, run.context, exact)
        if is_sample and run.flow.project:
            f.call(run.flow.project, run.clock(t), y, *exact)
