"""Jumps and kinks in time alone. They are found before a step is taken, and it ends on them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.events import tolerances as tol
from modelc.events.guards import Guards, Instant, Reading
from modelc.events.locator import Locator
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, apply, maximum, select
from modelc.ir.program import Function
from modelc.motion.run import Run
from modelc.threads import cached_property

_JUST_BELOW = 0.6  # of a rounding: over a half, so that the result is the next number down


class Clocks(Guards):
    """The time between two switches is a window, and the equations see no time outside it."""

    def __init__(self, run: Run) -> None:
        self._clocks = run.flow.surfaces.clocks
        super().__init__(run, "clock", [clock.guard for clock in self._clocks])
        self._locator = Locator(run, "clocks", [self], self._probe, self._course)
        self._opened = run.record.scalar("window_opened")
        self._is_found = run.record.scalar("clock_is_found", Kind.BOOL)  # the next switch
        self._is_due = run.record.scalar("clock_is_due", Kind.BOOL)  # at the end of this step

    def _course(self, _f: Builder, time: Node) -> Instant:
        return Instant(time, self.run.y, self.run.slope)

    def _probe(self, f: Builder, time: Node, readings: Sequence[Reading]) -> None:
        self.measure(f, self._course(f, time), readings[0])

    def start(self, f: Builder) -> None:
        self._locator.start(f)
        f.call(self._open, self.run.t)

    def is_at(self, end: Node) -> Node:
        """Whether the step just taken, which ends at that time, ends on a switch."""
        short = self.run.direction * (self._locator.time - end)
        return self._is_due & (short <= 2 * tol.CLOCK_REACH * self.run.time_rounding)

    def cross(self, f: Builder) -> None:
        f.call(self._open, self._locator.time)

    def _set_window(self, f: Builder, until: Node) -> None:
        forward = self.run.direction > 0
        opened, until = map(self.run.clock, (self._opened, until))
        ends = [select(forward, opened, until), select(forward, until, opened)]
        f.assign(self.run.modes.window, ends)

    @cached_property
    def _open(self) -> Function:
        run = self.run
        f = Builder("open_window", "Begin a window just after a time, and note each clock's side.")
        after = f.scalar("after")
        rounding = run.epsilon * (
            abs(run.clock(after)) + tol.MANY_ROUNDINGS * run.epsilon * run.span
        )
        f.set(self._opened, after + run.direction * tol.CLOCK_MARGIN * rounding)
        f.update({self._is_found: False, self._is_due: False})
        self._set_window(f, run.direction * math.inf)
        self._probe(f, self._opened, [self.now])
        self._locator.look_from(f, self._opened)
        for i, clock in enumerate(self._clocks):
            value = self.now.value[i]
            if clock.repeats:
                low = apply("floor", value)
                high = low + 1 - _JUST_BELOW * run.epsilon * abs(low + 1) - run.tiny
                self.confine(f, i, low, maximum(high, value))
            else:
                self.confine_to_side(f, i, select(abs(value) < run.tiny, 0.0, value), run.tiny)
        return f.finish()

    @cached_property
    def cut_step(self) -> Function:
        run, locator = self.run, self._locator
        f = Builder("cut_at_clock", "End the coming step at the next switch in time, if any.")
        with f.when(~self._is_found):
            until = run.t_new + run.direction * tol.CLOCK_MARGIN * run.time_rounding
            f.set(self._is_found, f.result_of("found", locator.scan, until))
            with f.when(self._is_found):
                margin = (
                    run.direction * tol.CLOCK_MARGIN * run.epsilon * abs(run.clock(locator.time))
                )
                until = locator.clear_until - margin
                self._set_window(f, select(run.is_before(until, self._opened), self._opened, until))
        overshoot = f.let("overshoot", run.direction * (run.t_new - locator.time))
        reach = tol.CLOCK_REACH * run.time_rounding
        f.set(self._is_due, self._is_found & (overshoot >= -reach))
        with f.when(overshoot > reach):
            f.set(run.t_new, locator.time)
        return f.finish()
