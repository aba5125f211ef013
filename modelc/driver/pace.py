"""End a run that cannot reach its end within `max_steps`, without waiting for it to use them up."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, apply, operation_count, real, select
from modelc.methods.scheme import Scheme
from modelc.motion.protocol import Motion
from modelc.motion.run import Run
from modelc.motion.status import Status

# The pace is taken over laps of about this many operations, which is under a second. They are
# counted and not timed, so that a run ends alike on every machine.
_LAP_OPERATIONS, _FEWEST_LAP_STEPS = 2e9, 200
_EVALUATIONS, _OVERHEAD = 12, 2_000  # that a step takes: of the equations, and in operations
_PAIR_OPERATIONS = 20
_SLOW_LAPS = 6  # in a row, so that a short spell of small steps ends nothing
_SPEEDING_UP = 1.1  # a lap that covers this many times the last one's ground is not slow
_EVENT_STEPS = 4  # locating an event takes about as long as so many steps
_CUT_STEPS = 8  # with starting afresh from it
_PIECES_PER_STEP = 8  # and a step as long as so many pieces of a scan


def rate_operations(motion: Motion) -> float:
    """Roughly, in one evaluation of the equations."""
    return operation_count(motion.dynamics.roots) + _PAIR_OPERATIONS * motion.bodies**2 / 2


def step_operations(rates: float) -> float:
    """Roughly, in an explicit step whose evaluations take so many each."""
    return _OVERHEAD + _EVALUATIONS * rates


class Pace:
    """`max_steps` bounds the steps, and apart from them the stops that events make within one."""

    def __init__(self, run: Run, scheme: Scheme, max_steps: Node) -> None:
        self._run, self._max_steps, record = run, max_steps, run.record
        self.stops = record.scalar("stops", Kind.INT)
        self._effort = record.scalar("lap_effort", Kind.INT)  # in steps
        self._last_cut = record.scalar("last_cut", Kind.INT)  # for the message
        self._slow_laps = record.scalar("slow_laps", Kind.INT)
        self._began, self._ground = record.scalar("lap_began"), record.scalar("lap_ground")
        self._counts = {run.steps: record.scalar("lap_steps", Kind.INT)}
        self._counts[self.stops] = record.scalar("lap_stops", Kind.INT)
        flow = run.flow
        rates = rate_operations(flow.motion) * flow.n / len(flow.dynamics.states)
        cost = step_operations(rates + flow.n) + scheme.operations(rates)
        self._lap = max(int(_LAP_OPERATIONS / cost), _FEWEST_LAP_STEPS)

    def start(self, f: Builder) -> None:
        f.update(dict.fromkeys([self.stops, self._last_cut, self._effort, self._slow_laps], 0))
        f.update(dict.fromkeys(self._counts.values(), 0))
        f.update({self._began: self._run.t, self._ground: 0.0})

    def note_scan(self, f: Builder, found: Node, is_cut_short: Node) -> None:
        """A scan that leaves its step unfinished has found an event, or used up its pieces."""
        scan = select(is_cut_short, tol.PIECES_PER_SCAN // _PIECES_PER_STEP, 0)
        f.set(self._effort, self._effort + select(found, _EVENT_STEPS, scan))
        f.set(self.stops, self.stops + select(found | is_cut_short, 1, 0))
        with f.when(self._run.is_running & (self.stops > self._max_steps)):
            self._run.end(f, Status.TOO_MANY_STEPS)

    def note_cut(self, f: Builder, is_cut: Node) -> None:
        """Of a step that an event or a clock has ended."""
        with f.when(is_cut):
            f.update({self._effort: self._effort + _CUT_STEPS, self._last_cut: self._run.steps})

    def check(self, f: Builder, reached: Node) -> None:
        """After each pass of the time loop."""
        run = self._run
        f.set(self._effort, self._effort + 1)
        with f.when(run.is_running & (self._effort >= self._lap)):
            ground, left = f.let("ground", abs(reached - self._began)), abs(run.t_end - reached)
            f.comment(
                "A pace that is falling is taken to go on falling as much over the same time."
            )
            folds = f.let("folds", apply("log", self._ground / ground) * left / ground)
            left = f.let("left", left * select(folds > 1, (apply("exp", folds) - 1) / folds, 1.0))
            is_slow = f.variable("is_slow", False)
            for count, before in self._counts.items():
                needed, allowed = (
                    real(count - before) * left,
                    real(self._max_steps - count) * ground,
                )
                f.update({is_slow: is_slow | ~(needed <= allowed), before: count})
            is_slow_again = is_slow & (ground <= _SPEEDING_UP * self._ground)
            f.set(self._slow_laps, select(is_slow_again, self._slow_laps + 1, 0))
            f.update({self._began: reached, self._ground: ground, self._effort: 0})
            with f.when(self._slow_laps >= _SLOW_LAPS):
                run.end(f, Status.TOO_MANY_STEPS)
