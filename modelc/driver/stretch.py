"""Stretches of plain fixed steps, in which a small model's state never leaves the registers."""

from __future__ import annotations

from modelc.driver.control import FixedGrid
from modelc.driver.recorder import Recorder
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, apply, clamp, constant, integer, real, select
from modelc.motion.run import Step

_MOST_STATES = 12
_LONGEST_STRETCH = 4096


class Cruise:
    """It takes the very steps that the driver would, up to the next one that needs attention.

    The state is checked only at the end of a stretch. If that fails, the stretch is dropped and
    the driver retraces it step by step.
    """

    def __init__(self, grid: FixedGrid, recorder: Recorder) -> None:
        self.grid, self.recorder, self.run = grid, recorder, grid.run
        self.has_failed = self.run.record.scalar("cruise_failed", Kind.BOOL)

    @staticmethod
    def suits(grid: FixedGrid) -> bool:
        system = grid.run.system
        is_plain = not (system.has_modes or system.rows or system.dynamics.events)
        return is_plain and grid.scheme.is_explicit and system.n <= _MOST_STATES

    def _length(self, f: Builder, allowed: Node) -> Node:
        run, recorder = self.run, self.recorder
        until_sample = apply("floor", abs(recorder.next_time - run.t) / run.dt) - 1
        length = integer(clamp(until_sample, 0, _LONGEST_STRETCH))
        room = select(recorder.step_rows > 0, recorder.step_rows - recorder.rows - 1, allowed)
        for limit in (allowed, room, self.grid.count - self.grid.index):
            length = select(limit < length, limit, length)
        return f.let("length", length)

    def go(self, f: Builder, work: Node, allowed: Node) -> None:
        run, system, scheme, grid = self.run, self.run.system, self.grid.scheme, self.grid
        length = self._length(f, allowed)
        with f.when(
            (length > 2) & ~self.has_failed & (run.has_slope | ~constant(scheme.gives_slope))
        ):
            y, slope = f.scratch("y", system.n), f.scratch("slope", system.n)
            context = [run.p, *(f.scratch("mode", mode.size) for mode in run.context[1:])]
            carried = [(y, run.y), *zip(context[1:], run.context[1:], strict=True)]
            carried += [(slope, run.slope)] * scheme.gives_slope
            for own, shared in carried:
                f.copy(own, shared)
            # All lanes take the same number of steps, so that the loop needs no masks.
            h, length = f.let("h", run.direction * run.dt), f.least("stretch", length)
            starts_afresh = scheme.needs_slope and not scheme.gives_slope
            for done in f.range(length, name="done"):
                t, t_new = (run.t_start + real(grid.index + done - back) * h for back in (1, 0))
                first = f.scratch("first", system.n) if starts_afresh else slope
                if starts_afresh:
                    f.call(system.derivative, t, y, *context, first, hot=True)
                cost = scheme.step(f, Step(t, h, t_new, y, y, first, slope, context))
                with f.when(self.recorder.step_rows > 0):
                    self.recorder.write(
                        f, self.recorder.samples, self.recorder.rows + done, t_new, y
                    )
            with f.when(f.all_finite(y) & system.is_regular(context)):
                for own, shared in carried:
                    f.copy(shared, own)
                run.count(
                    f,
                    length * (cost + int(starts_afresh))
                    - select(run.has_slope & constant(starts_afresh), 1, 0),
                )
                f.assign(
                    [run.t, grid.index, run.steps, work, run.has_slope, self.recorder.rows],
                    [
                        run.t_start + real(grid.index + length - 1) * h,
                        grid.index + length,
                        run.steps + length,
                        work + length,
                        scheme.gives_slope,
                        self.recorder.rows + select(self.recorder.step_rows > 0, length, 0),
                    ],
                )
            with f.otherwise():
                f.set(self.has_failed, True)
