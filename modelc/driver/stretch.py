"""Stretches of plain fixed steps, in which a small model's state never leaves the registers."""

from __future__ import annotations

from modelc.driver.control import FixedGrid
from modelc.driver.recorder import Recorder
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, apply, clamp, constant, integer, real, select
from modelc.motion.run import Step

_MOST_STATES = 12  # more do not fit the registers anyway
_SHORTEST, _LONGEST = 3, 4096  # steps: enough to repay the copying, and little to retrace


class Stretches:
    """They take the very steps that the driver would, up to the next one that needs attention.

    The state is checked only at the end of a stretch. If that fails, the stretch is dropped and
    the driver retraces it step by step.
    """

    def __init__(self, grid: FixedGrid, recorder: Recorder) -> None:
        self._grid, self._recorder, self._run = grid, recorder, grid.run
        self._has_failed = self._run.record.scalar("stretch_failed", Kind.BOOL)

    @staticmethod
    def suit(grid: FixedGrid) -> bool:
        flow = grid.run.flow
        is_plain = not (flow.has_modes or flow.motion.rows or flow.dynamics.events)
        return is_plain and grid.scheme.is_explicit and flow.n <= _MOST_STATES

    def _length(self, f: Builder, allowed: Node) -> Node:
        run, recorder = self._run, self._recorder
        until_sample = apply("floor", abs(recorder.next_time - run.t) / run.dt) - 1
        length = integer(clamp(until_sample, 0, _LONGEST))
        room = select(recorder.keeps_steps, recorder.step_rows - recorder.rows - 1, allowed)
        for limit in (allowed, room, self._grid.count - self._grid.index):
            length = select(limit < length, limit, length)
        return f.let("length", length)

    def take(self, f: Builder, work: Node, allowed: Node) -> None:
        """One of at most `allowed` steps, which it adds to `work`."""
        run, flow, grid, recorder = self._run, self._run.flow, self._grid, self._recorder
        scheme, length = grid.scheme, self._length(f, allowed)
        is_ready = run.has_slope | ~constant(scheme.gives_slope)
        with f.when((length >= _SHORTEST) & ~self._has_failed & is_ready):
            y, slope = f.scratch("y", flow.n), f.scratch("slope", flow.n)
            carried = [(y, run.y), *[(slope, run.slope)] * scheme.gives_slope]
            for own, shared in carried:
                f.copy(own, shared)
            context = run.copy_of_context(f)
            # All lanes take the same number of steps, so that the loop needs no masks.
            h, length = f.let("h", run.direction * run.dt), f.least("stretch", length)
            evaluates_first = scheme.needs_slope and not scheme.gives_slope
            for done in f.range(length, name="done"):
                t, t_new = (run.t_start + real(grid.index + done - back) * h for back in (1, 0))
                first = f.scratch("first", flow.n) if evaluates_first else slope
                if evaluates_first:
                    f.call(flow.derivative, t, y, *context, first, hot=True)
                cost = scheme.step(f, Step(t, h, t_new, y, y, first, slope, context))
                with f.when(recorder.keeps_steps):
                    recorder.write(f, recorder.samples, recorder.rows + done, t_new, y)
            with f.when(f.all_finite(y) & flow.failure(context.modes).eq(0)):
                for own, shared in (*carried, *zip(context.modes, run.modes, strict=True)):
                    f.copy(shared, own)
                counted = select(run.has_slope & constant(evaluates_first), 1, 0)
                run.count(f, length * (cost + int(evaluates_first)) - counted)
                f.set(run.t, run.t_start + real(grid.index + length - 1) * h)
                f.update({counter: counter + length for counter in (grid.index, run.steps, work)})
                f.set(recorder.rows, recorder.rows + select(recorder.keeps_steps, length, 0))
                f.set(run.has_slope, scheme.gives_slope)
            with f.otherwise():
                f.set(self._has_failed, True)
