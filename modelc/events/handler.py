"""Watch the guards along each step's interpolant, and act where one crosses zero."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

from modelc.events.locator import SLIGHT, Scanner
from modelc.events.settling import Modes
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Crossing
from modelc.ir.graph import Kind, Node, any_of, apply, maximum, minimum, real, select
from modelc.ir.program import Array, Function
from modelc.motion.status import Status

_MOST_STALLS = 200  # interruptions in a row with next to no time between them
_SOME_CHATTER, _MOST_CHATTER = 8, 300_000  # events in a row after slight progress


class Events:
    """A user's guard is on side +1 or -1, or on side 0 while within rounding of zero.

    Only leaving a side fires. So a zero at the start does not, and no crossing fires twice.
    """

    def __init__(
        self, modes: Modes, interpolate: Function, allowance: Callable[[Node], Node] | None
    ) -> None:
        run, guards = modes.run, modes.guards
        self.run, self.system, self.guards, self.modes = run, run.system, guards, modes
        self._interpolate, self._allowance = interpolate, allowance
        self.scanner = Scanner(
            run, "events", guards.nodes, lambda f, *args: f.call(self._probe, *args)
        )
        record, crossings = run.record, max(guards.gaps, 1)
        self.side = record.array("side", crossings)
        self.came_from = record.array("came_from", crossings)  # if a reset may have turned it back
        self.fired = record.array("fired", max(len(self.system.dynamics.events), 1))
        self.before = record.array("before_event", self.system.n)
        self.stalls = record.scalar("stalls", Kind.INT)
        self.chatter = record.scalar("chatter", Kind.INT)

    def _held(self) -> list[tuple[int, Node, int]]:
        """For each guard that can be replaced: its number, whether it is, and by what."""
        system, guards, mode = self.system, self.guards, self.run.context[-1]
        forces = system.multipliers + len(system.dynamics.constraints)
        return [
            *(
                (guards.gaps + c, mode[system.resting + c].ne(0), forces + c)
                for c in range(len(system.contacts))
            ),
            *(
                (guards.switches + j, mode[system.stuck + j].ne(0), system.mixtures + j)
                for j in range(system.sliding)
            ),
        ]

    @cached_property
    def _measure(self) -> Function:
        """While a contact rests its force is watched, and while a switch sticks, its mixture."""
        run, system, n = self.run, self.system, self.system.n
        f = Builder("measure", "The values, slopes and sizes of what is being watched.")
        time, y, dydt = f.scalar("time"), f.input("y", n), f.input("dydt", n)
        value, slope, noise = (
            f.output(name, self.guards.count) for name in ("value", "slope", "noise")
        )
        f.call(self.guards.measure, time, y, dydt, run.p, value, slope, noise)
        for c, until in enumerate(self.modes.freed_until or ()):
            with f.when(run.is_before(time, until)):
                f.assign([value[self.guards.gaps + c], slope[self.guards.gaps + c]], [1.0, 0.0])
        with f.when(any_of(is_held for _, is_held, _ in self._held())):
            now, soon, ahead = (
                f.scratch("now", system.observed),
                f.scratch("soon", system.observed),
                f.scratch("ahead", n),
            )
            size = minimum(abs(run.t_end - run.t_start), self.scanner.piece)
            reach = run.direction * maximum(
                math.sqrt(run.epsilon) * size, 16 * run.epsilon * abs(time)
            )
            later = f.let(
                "later", select(run.is_before(run.t_end, time + reach), time - reach, time + reach)
            )
            f.fill(ahead, lambda i: y[i] + (later - time) * dydt[i])
            f.call(system.observe, time, y, *run.context, now)
            f.call(system.observe, later, ahead, *run.context, soon)
            for i, is_held, k in self._held():
                with f.when(is_held):
                    f.assign(
                        [value[i], slope[i], noise[i]],
                        [now[k], (soon[k] - now[k]) / (later - time), abs(now[k])],
                    )
        return f.finish()

    @cached_property
    def _probe(self) -> Function:
        f = Builder("probe", "What is being watched, at a time within the step.")
        time, y, dydt = (
            f.scalar("time"),
            f.scratch("y", self.system.n),
            f.scratch("dydt", self.system.n),
        )
        outputs = [f.output(name, self.guards.count) for name in ("value", "slope", "noise")]
        f.call(self._interpolate, time, y, dydt, hot=True)
        f.call(self._measure, time, y, dydt, *outputs, hot=True)
        return f.finish()

    def start(self, f: Builder) -> None:
        for array in (self.side, self.came_from, self.fired, self.modes.band):
            f.fill(array, lambda _: 0.0)
        f.assign([self.stalls, self.chatter, self.scanner.piece], [0, 0, math.inf])

    @cached_property
    def restart(self) -> Function:
        """Settle the modes at the run's new state, and give each guard its interval."""
        run, system, guards = self.run, self.system, self.guards
        scanner, band = self.scanner, self.modes.band
        f = Builder("restart", "Begin to watch the guards from a new state.")
        if system.contacts:
            with f.when(~any_of(entry.ne(0) for entry in self.fired)):
                f.copy(self.before, run.y)
        if guards.count > guards.gaps:
            f.call(self.modes.settle)
        for c, number in enumerate(guards.contact_numbers):
            f.set(self.fired[number], real(self.modes.struck[c] > 0))
        f.call(system.derivative, run.t, run.y, *run.context, run.slope)
        f.call(self._measure, run.t, run.y, run.slope, scanner.value, scanner.slope, scanner.noise)
        f.assign([scanner.time, scanner.piece], [run.t, math.inf])
        for i in f.range(guards.gaps):
            value, slope = scanner.value[i], run.direction * scanner.slope[i]
            f.set(band[i], maximum(band[i], self.modes.band_of(scanner.noise[i], slope)))
            is_near = (abs(value) <= band[i]) & (self.side[i] * value <= 0)
            f.set(self.side[i], select(is_near | value.ne(value), 0.0, apply("sign", value)))
            f.set(
                self.came_from[i],
                select(is_near & (self.came_from[i] * slope >= 0), self.came_from[i], 0.0),
            )
            scanner.confine(f, i, self.side[i], band[i])
        self._confine_modes(f)
        return f.finish()

    def _confine_modes(self, f: Builder) -> None:
        run, system, guards, scanner = self.run, self.system, self.guards, self.scanner
        for i in f.range(guards.count, start=guards.gaps):
            side = f.variable("side", 1.0)
            with f.when(i >= guards.switches):
                f.set(side, run.context[-1][system.sides + i - guards.switches])
            slack = 8 * run.epsilon * scanner.noise[i]
            if self._allowance and len(system.guards) > system.sliding and not system.rows:
                # A motion along a kink crosses it by its own error, which is not worth a stop.
                # A surface's corner is: sliding past it would gain energy.
                error = f.let("error", 3 * self._allowance(scanner.noise[i]))
                reach = abs(scanner.value[i]) + 0.01 * abs(scanner.slope[i] * run.h)
                is_along = (i >= guards.switches + system.sliding) & (reach <= 10 * error)
                slack = f.let("slack", slack + select(is_along, error, 0.0))
            low, high = (
                minimum(scanner.value[i], 0.0) - slack,
                maximum(scanner.value[i], 0.0) + slack,
            )
            f.assign(
                [scanner.low[i], scanner.high[i], self.modes.band[i]],
                [select(side < 0, -math.inf, low), select(side > 0, math.inf, high), 0.0],
            )
        # The margin makes sure that what is let go is not taken up again at once.
        margin = run.epsilon ** (2 / 3)
        for held, is_held, _ in self._held():
            with f.when(is_held):
                value = scanner.value[held]
                if held < guards.switches:
                    f.set(scanner.low[held], minimum(value, 0.0) - margin * abs(value))
                else:
                    f.assign(
                        [scanner.low[held], scanner.high[held]],
                        [minimum(value, 0.0) - margin, maximum(value, 1.0) + margin],
                    )

    def _reset(self, event: Crossing) -> Function:
        f, t, y = self.system.begin("reset", "The changes that an event makes to the state.")
        after = f.output("after", self.system.n)
        f.assign([after[i] for i in event.resets], event.resets.values())
        return self.system.bind(f.finish(), t, y)

    @cached_property
    def handle(self) -> Function:
        """Act at the scanner's time. Returns whether the step ends there, in a new state."""
        run, system, guards = self.run, self.system, self.guards
        scanner, band = self.scanner, self.modes.band
        f = Builder(
            "handle_events", "Fire the events at the time found; true if that ends the step."
        )
        dydt, after = f.scratch("dydt", system.n), f.scratch("after", system.n)
        f.call(self._interpolate, scanner.time, self.before, dydt)
        if system.project:
            f.call(system.project, scanner.time, self.before, *run.context)
        f.copy(after, self.before)
        interrupts = f.variable(
            "interrupts", any_of(scanner.is_outside(i) for i in range(guards.gaps, guards.count))
        )
        # Rounding in the time of the crossing, not of the step's end, which may be far away.
        step_end = f.let("step_end", run.t_new)
        f.set(run.t_new, scanner.time)
        for guard, (number, event) in enumerate(guards.crossings):
            with f.when(self._fires(f, guard, event.direction)):
                f.set(self.fired[number], 1.0)
                if event.resets:
                    f.call(self._reset(event), scanner.time, self.before, *run.context, after)
                    f.set(interrupts, True)
                else:
                    f.set(self.came_from[guard], 0.0)
                if event.terminal:
                    with f.when(run.is_running):
                        f.assign([run.status, run.event], [int(Status.EVENT), number + 1])
        with f.when(interrupts | ~run.is_running):
            if guards.count > guards.gaps:
                value, slope, noise = (
                    f.scratch(name, guards.count) for name in ("value", "slope", "noise")
                )
                f.call(guards.measure, scanner.time, self.before, dydt, run.p, value, slope, noise)
                for i in f.range(guards.count, start=guards.gaps):
                    f.set(
                        band[i],
                        select(scanner.is_outside(i), 2 * abs(value[i]), 0.0)
                        + self.modes.band_of(noise[i], slope[i]),
                    )
                for held, is_held, _ in self._held():
                    f.set(band[held], band[held] + select(is_held, 2 * abs(value[held]), 0.0))
            self._watch_progress(f)
            with f.when(~f.all_finite(after)):
                run.end(f, Status.NONFINITE)
                f.copy(after, self.before)
            f.copy(run.y_new, after)
            f.set(interrupts, True)
        with f.otherwise():
            f.set(run.t_new, step_end)
        return f.finish(interrupts)

    def _watch_progress(self, f: Builder) -> None:
        """End a run whose events accumulate. Friction that chatters gets a chance first.

        Rounding can make it chatter where its two sides agree, as at a mechanism's dead centre.
        Located more and more coarsely, it lets the run leave that place.
        """
        run, scanner, guards = self.run, self.scanner, self.guards
        progress, slight = f.let("progress", abs(run.t_new - run.t)), SLIGHT * abs(run.h)
        # A body wedged in a corner of one gap rattles there, at a pace that rounding sets.
        corners = range(guards.switches + self.system.sliding, guards.count)
        rattles = any_of(scanner.is_outside(i) for i in corners if self.system.contacts)
        is_slight = progress <= select(rattles, 1e3, 2.0) * slight
        has_stalled = progress <= 1e3 * (run.tick + run.epsilon**2 * abs(run.h))
        f.assign(
            [self.stalls, self.chatter],
            [
                select(has_stalled, self.stalls + 1, 0),
                select(is_slight, self.chatter + select(rattles, 100, 1), 0),
            ],
        )
        switched = any_of(
            scanner.is_outside(guards.switches + j) for j in range(self.system.sliding)
        )
        coarser = minimum(2 * maximum(progress, scanner.grain), slight)
        f.set(scanner.grain, select(switched & (self.chatter > _SOME_CHATTER), coarser, 0.0))
        with f.when((self.stalls > _MOST_STALLS) | (self.chatter > _MOST_CHATTER)):
            run.end(f, Status.TOO_MANY_EVENTS)

    def _fires(self, f: Builder, i: int, direction: int) -> Node:
        """Update a user's guard at the scanner's time, and say whether its event fires."""
        run, scanner, band = self.run, self.scanner, self.modes.band
        value, side = scanner.value[i], f.let("side", self.side[i])
        near = f.let("near", self.modes.band_of(scanner.noise[i], scanner.slope[i]))
        # One that is about to cross counts too: from here on it would be a zero at the start.
        arrives = (abs(value) <= near) & (side * run.direction * scanner.slope[i] < 0)
        crosses = f.let("crosses", side.ne(0) & (scanner.is_outside(i) | arrives))
        fires = f.let("fires", crosses & (side * direction <= 0))
        with f.when(crosses):
            # Across a pole it changes sign against its slope, and is nowhere near zero.
            is_pole = (side * run.direction * scanner.slope[i] > 0) & (abs(value) > 1)
            is_near = (abs(value) <= 4 * near + self.system.target.tiny) & ~is_pole
            f.assign(
                [self.side[i], self.came_from[i], band[i]],
                [
                    select(is_near, 0.0, -side),
                    select(fires, side, 0.0),
                    select(is_near, 2 * abs(value), 0.0) + select(is_pole, 0.0, near),
                ],
            )
        with f.otherwise(), f.when(scanner.is_outside(i)):
            with f.when(self.came_from[i] * value < 0):
                f.comment("A reset turned it back, yet it came out on the far side.")
                f.assign(
                    [run.status, run.event],
                    [int(Status.TOO_MANY_EVENTS), self.guards.crossings[i][0] + 1],
                )
            f.assign([self.side[i], self.came_from[i], band[i]], [apply("sign", value), 0.0, 0.0])
        scanner.confine(f, i, self.side[i], band[i])
        return fires

    def report(
        self, f: Builder, log: Callable[[Builder, Node, Node, Array], None] | None, time: Node
    ) -> None:
        """Pass the events that fired to `log`, and forget them."""
        for number in f.range(len(self.system.dynamics.events), name="number"):
            with f.when(self.fired[number].ne(0)):
                if log:
                    log(f, number, time, self.before)
                f.set(self.fired[number], 0.0)
