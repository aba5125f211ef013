"""What an adaptive method measures its error against."""

from __future__ import annotations

from collections.abc import Callable

from modelc.ir.builder import Builder
from modelc.ir.graph import (
    FALSE,
    ONE,
    TRUE,
    Kind,
    Node,
    integer,
    maximum,
    minimum,
    real,
    select,
    sqrt,
)
from modelc.ir.program import Array, table
from modelc.ir.ranges import greater, lesser
from modelc.motion.kinship import alike_states, may_regrow
from modelc.motion.rounding import rate_noise, tangent_noise
from modelc.motion.run import Run

Duration = Callable[[Node], Node]  # for how much of a step an error in a state's rate adds up

LEAST_EXPONENT = 4  # of epsilon: the finest tolerance, as a share of the least initial value
_STEPS_BETWEEN_REVIEWS = 64  # at most; the first reviews are closer together
_STALLED_SHARE = 1e-6  # of the run: steps that still fail at this length will not get through it
_JUMP_CHANGES = 10  # an error estimate across a jump is at most so many times the step's change
_JUMP_SHARE = 1e-6  # of a state: the most that passing a jump may cost it
_AHEAD = 64  # roundings of the time, so that a force which sets in at this instant has done so


class Tolerance:
    """The caller's `atol` holds as it is, unless it `follows_size`.

    Then a state's absolute tolerance is `atol` times its peak so far, with a peak above 1 counted
    as 1. A state that is zero but for rounding would stall the run, so its rounding is a floor.

    Any tangents after the model's own states always follow their size.
    """

    def __init__(self, run: Run) -> None:
        self._run, record, n = run, run.record, run.flow.n
        self._states = len(run.flow.dynamics.states)
        self.rtol = record.scalar("rtol", uniform=True)
        self._given = record.array("atol", run.flow.n)
        self._follows = record.scalar("follows_size", Kind.BOOL, uniform=True)
        self._atol = record.array("present_atol", run.flow.n)
        self._by_peak, self._noise = record.array("atol_by_peak", n), record.array("noise", n)
        self.rounding = record.array("step_rounding", run.flow.n)  # 0 until it has been measured
        self._least = record.scalar("least_atol")
        self._next_review = record.scalar("next_review", Kind.INT)
        self._is_noisy = record.scalar("is_noisy", Kind.BOOL)
        self._has_stalled = record.scalar("has_stalled", Kind.BOOL)
        # The parts of one tangent count as alike, since projections and impacts mix them.
        tangents = (i - i % self._states for i in range(self._states, n))
        self._kin = [*alike_states(run.flow.dynamics), *tangents]
        self._any_follows = TRUE if run.flow.directions else self._follows
        self._began_at_zero = record.array("began_at_zero", n) if len(set(self._kin)) < n else None

    def scale(self, i: Node, other: Array | None = None) -> Node:
        """The error that a state may have, by its size now and in `other`."""
        size = abs(self._run.y[i])
        size = size if other is None else greater(abs(other[i]), size)
        return self._atol[i] + self.rtol * size + self._run.tiny

    def scale_ahead(self, i: Node) -> Node:
        """The same for planning a step, before a state at zero has shown its size."""
        return select(self._run.y[i].eq(0), self._given[i] + self._run.tiny, self.scale(i))

    def norm(
        self, f: Builder, name: str, values: Array, scale: Callable[[Node], Node] | None = None
    ) -> Node:
        """The root mean square of the first n values, by default in tolerances of the step."""
        n, scale = self._run.flow.n, scale or (lambda i: self.scale(i, self._run.y_new))
        return sqrt(f.sum(name, n, lambda i: (values[i] / scale(i)) ** 2, parallel=True) / n)

    def start(self, f: Builder) -> None:
        y, least = self._run.y, f.variable("least", 1.0)
        f.copy(self._atol, self._given)
        for i in f.range(self._states):
            f.set(least, select(y[i].eq(0), least, lesser(abs(y[i]), least)))
        f.set(self._least, self._run.epsilon**LEAST_EXPONENT * least)
        f.fill(self._by_peak, lambda _: self._least)
        with f.when(self._any_follows):
            f.copy(self._atol, self._by_peak)
        f.clear(self._noise, self.rounding)
        f.update({self._next_review: 1, self._is_noisy: False, self._has_stalled: False})
        if self._began_at_zero:
            f.fill(self._began_at_zero, lambda i: real(y[i].eq(0)))

    def update(
        self, f: Builder, h: Node, duration: Duration, is_struggling: Node, *, may_jump: bool
    ) -> None:
        """For an attempt of about this length. Rounding is measured only if steps keep failing."""
        run, given, by_peak, n = self._run, self._given, self._by_peak, self._noise.size
        moment = _AHEAD * run.clock_rounding(run.t)
        regrows = may_regrow(run.flow.dynamics)
        remembers = table("remembers_peak", (i % self._states not in regrows for i in range(n)))
        with f.when(self._any_follows):
            is_due = f.let("is_due", run.steps >= self._next_review)
            with f.when(is_due):
                wait = select(run.steps < _STEPS_BETWEEN_REVIEWS, run.steps, _STEPS_BETWEEN_REVIEWS)
                f.set(self._next_review, run.steps + wait)
                self._borrow(f)
            with f.when(is_struggling | (is_due & self._is_noisy)):
                self._measure_noise(f, lesser(h, moment), duration)
                is_slow = is_struggling & (h < _STALLED_SHARE * run.span)
                f.set(self._has_stalled, self._has_stalled | is_slow)
            for i in f.range(n, parallel=True):
                kept = greater(remembers[i] * by_peak[i], self._least) if regrows else by_peak[i]
                f.set(by_peak[i], greater(given[i] * lesser(abs(run.y[i]), ONE), kept))
                noise = self._noise[i] * duration(i)
                floor = select(self._has_stalled, noise, lesser(noise, given[i]))
                f.update({self._atol[i]: greater(floor, by_peak[i]), self.rounding[i]: noise})
            # A tangent's rate is less smooth than its state's, and may set in as a root does.
            if (first := 0 if may_jump else self._states) < n:
                with f.when(is_struggling & (h <= moment)):
                    self._pass_a_jump(f, first)
            with f.when(~self._follows if run.flow.directions else FALSE):
                f.fill(self._atol, given.__getitem__, self._states)

    def _borrow(self, f: Builder) -> None:
        """What starts at zero need not be followed below the rounding of its like.

        Otherwise every mass of a chain would be, as a wave's first trace reaches it.
        """
        if not self._began_at_zero:
            return
        kin, n = table("alike_states", self._kin), len(self._kin)
        largest = f.scratch("largest", n)
        f.clear(largest)
        for i in f.range(n):
            top = largest[integer(kin[i])]
            f.set(top, maximum(top, abs(self._run.y[i])))
        for i in f.range(n):
            rounding = self._began_at_zero[i] * self._run.epsilon * largest[integer(kin[i])]
            f.set(self._by_peak[i], maximum(self._by_peak[i], minimum(rounding, self._given[i])))

    def _measure_noise(self, f: Builder, ahead_by: Node, duration: Duration) -> None:
        run, n = self._run, self._noise.size
        ahead = f.scratch("ahead", run.flow.n)
        durations, allowed = f.scratch("durations", n), f.scratch("allowed", n)
        wait = f.let("wait", run.direction * ahead_by)
        f.fill(ahead, lambda i: run.y[i] + wait * run.slope[i])
        f.fill(durations, duration)
        f.fill(
            allowed,
            lambda i: self._by_peak[i] + self.rtol * greater(abs(run.y_new[i]), abs(run.y[i])),
        )
        time, arrays = (
            run.clock(run.t + wait),
            [ahead, *run.context, durations, allowed, self._noise],
        )
        f.set(self._is_noisy, f.result_of("any_noise", rate_noise(run.flow), time, *arrays))
        if run.flow.directions:
            is_noisy = f.result_of("any_noise", tangent_noise(run.flow), time, *arrays)
            f.set(self._is_noisy, self._is_noisy | is_noisy)

    def _pass_a_jump(self, f: Builder, first: int) -> None:
        """One that is not located is resolved no finer than its time. A pole stays impassable."""
        run = self._run
        for i in f.range(self._noise.size, start=first):
            change = _JUMP_CHANGES * abs(run.y_new[i] - run.y[i])
            most = greater(_JUMP_SHARE * abs(run.y[i]), self._given[i])
            allowed = select(run.y[i].eq(0), change, lesser(change, most))
            f.update(
                {array[i]: greater(allowed, array[i]) for array in (self._atol, self.rounding)}
            )
