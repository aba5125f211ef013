"""Make each switch that depends on time alone the boundary of a step."""

from __future__ import annotations

import math
from functools import cached_property

from modelc.events.locator import Scanner
from modelc.ir.builder import Builder
from modelc.ir.differentiate import along, magnitudes
from modelc.ir.dynamics import TIME
from modelc.ir.graph import ONE, Kind, Node, apply, maximum, select
from modelc.ir.program import Array, Function
from modelc.motion.run import Run

_MARGIN = 4  # in floating-point spacings, between a window and the switches at its ends


class Windows:
    """The right-hand side sees time clamped into the window between two switches.

    So a stage that falls on a switch gets the value from the side of its own step.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.system = run, run.system
        self.scanner = Scanner(
            run, "switches", [s.guard for s in run.system.time_switches], self._probe
        )
        self.found = run.record.scalar("switch_found", Kind.BOOL)
        self.is_due = run.record.scalar("switch_is_due", Kind.BOOL)  # at the end of this step
        self.opened = run.record.scalar("window_opened")

    @cached_property
    def _guards(self) -> Function:
        f = Builder("time_guards", "The guards of the switches in time, their slopes and sizes.")
        t, _ = f.scalar("t"), f.accept(self.system.constants.array)
        guards = [switch.guard for switch in self.system.time_switches]
        outputs = [f.output(name, len(guards)) for name in ("value", "slope", "noise")]
        values = [*guards, *along(guards, {TIME: ONE}), *magnitudes(guards)]
        f.assign([entry for array in outputs for entry in array], values)
        return self.system.constants.bind(f.finish(), t, {})

    def _probe(self, f: Builder, time: Node, *outputs: Array) -> None:
        f.call(self._guards, time, self.run.p, *outputs)

    def _set_window(self, f: Builder, until: Node) -> None:
        mode, forward = self.run.context[1], self.run.direction > 0
        ends = [select(forward, self.opened, until), select(forward, until, self.opened)]
        f.assign([mode[self.system.window], mode[self.system.window + 1]], ends)

    @cached_property
    def open(self) -> Function:
        """(after): begin a window just beyond that time."""
        run, scanner = self.run, self.scanner
        f = Builder("open_window", "Note on which side of each switch the time now is.")
        after = f.scalar("after")
        spacing = run.epsilon * (abs(after) + 1e3 * run.epsilon * abs(run.t_end - run.t_start))
        f.set(self.opened, after + run.direction * _MARGIN * spacing)
        f.assign(
            [scanner.time, scanner.piece, self.found, self.is_due],
            [self.opened, math.inf, False, False],
        )
        self._set_window(f, run.direction * math.inf)
        self._probe(f, self.opened, scanner.value, scanner.slope, scanner.noise)
        for i, switch in enumerate(self.system.time_switches):
            value = scanner.value[i]
            if switch.at_every_integer:
                low = apply("floor", value)
                high = low + 1 - 0.6 * run.epsilon * abs(low + 1) - self.system.target.tiny
                f.assign([scanner.low[i], scanner.high[i]], [low, maximum(high, value)])
            else:
                is_zero = abs(value) < self.system.target.tiny
                scanner.confine(f, i, select(is_zero, 0.0, value), self.system.target.tiny)
        return f.finish()

    @cached_property
    def cut(self) -> Function:
        """Shorten the step that is aimed at, so that it ends on the next switch."""
        run, scanner = self.run, self.scanner
        f = Builder("cut_at_switch", "End the coming step at the next switch in time, if any.")
        with f.when(~self.found):
            f.set(
                self.found,
                f.result_of("found", scanner.scan, run.t_new + run.direction * _MARGIN * run.tick),
            )
            with f.when(self.found):
                margin = run.direction * _MARGIN * run.epsilon * abs(scanner.time)
                until = scanner.clear_until - margin
                self._set_window(f, select(run.is_before(until, self.opened), self.opened, until))
        overshoot = f.let("overshoot", run.direction * (run.t_new - scanner.time))
        f.set(self.is_due, self.found & (overshoot >= -4 * _MARGIN * run.tick))
        with f.when(overshoot > 4 * _MARGIN * run.tick):
            f.set(run.t_new, scanner.time)
        return f.finish()
