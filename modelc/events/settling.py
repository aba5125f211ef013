"""Decide, at one instant, what bounces, what rests, what sticks and which way the rest goes."""

from __future__ import annotations

from functools import cached_property

from modelc.events.guards import Guards
from modelc.ir.builder import Builder
from modelc.ir.differentiate import magnitudes
from modelc.ir.graph import Node, apply, maximum, minimum, real, select, walk
from modelc.ir.ops import JUMPING
from modelc.ir.program import Array, Function
from modelc.motion.run import Run
from modelc.motion.status import Status

_MOST_IMPACTS = 20_000  # at one instant: a light body between heavy ones needs thousands
_SMALLEST_GAP = 1e-30


class Modes:
    def __init__(self, run: Run, guards: Guards, *, is_fixed: bool) -> None:
        self.run, self.system, self.guards = run, run.system, guards
        self.contacts = len(self.system.contacts)
        # How far from zero each guard may be and still count as on its surface.
        self.band = run.record.array("band", guards.count)
        self.struck = run.record.array("struck", max(self.contacts, 1))
        # A gap opens as t³, which a low-order step's interpolant can turn into a dip. So with
        # fixed steps, a gap that is pulled open goes unwatched until this time.
        self.freed_until = None
        if is_fixed and self.contacts:
            self.freed_until = run.record.array("freed_until", self.contacts)

    def band_of(self, noise: Node, slope: Node) -> Node:
        band = 8 * (self.run.epsilon * noise + self.run.tick * abs(slope))
        return select(band < float("inf"), band, 0.0)

    def release(self, f: Builder) -> None:
        """Let go of all that rests or sticks; `settle` takes up again what still should."""
        for i in f.range(self.system.mode.size, start=self.system.stuck):
            f.set(self.run.context[1][i], 0.0)

    @cached_property
    def settle(self) -> Function:
        """Sets the modes for the run's time and state, which impacts and sticking may change."""
        run, system, guards = self.run, self.system, self.guards
        mode, count = run.context[-1], guards.count
        f = Builder("settle", "Resolve impacts, and choose the mode of each contact and switch.")
        value, slope, noise = (f.scratch(name, count) for name in ("value", "slope", "noise"))
        observed, is_near = f.scratch("observed", system.observed), f.scratch("is_near", count)

        def measure() -> None:
            f.call(system.observe, run.t, run.y, *run.context, observed)
            f.call(guards.measure, run.t, run.y, observed, run.p, value, slope, noise)

        f.fill(observed, lambda _: 0.0)
        f.call(guards.measure, run.t, run.y, observed, run.p, value, slope, noise)
        for j in f.range(len(system.guards), name="j"):
            f.set(mode[system.sides + j], apply("sign", value[guards.switches + j]))
        measure()
        for i in f.range(count, start=guards.gaps):
            f.set(self.band[i], maximum(self.band[i], self.band_of(noise[i], slope[i])))
        speeds = f.scratch("speeds", 3 * self.contacts)
        self._note_jumps(f, value, slope, noise)
        if self.contacts:
            if self.freed_until:
                f.fill(self.freed_until, lambda _: run.t)
            for i in f.range(guards.switches, start=guards.gaps):
                f.set(self.band[i], maximum(self.band[i], -value[i]) + _SMALLEST_GAP)
                f.set(is_near[i], real(value[i] <= self.band[i]))
            self._bounce(f, is_near, speeds)
            measure()
        for j in f.range(len(system.guards), name="j"):
            i = guards.switches + j
            f.assign(
                [is_near[i], mode[system.sides + j]],
                [real(abs(value[i]) <= self.band[i]), apply("sign", value[i])],
            )

        changed, sweeps = f.variable("changed", True), f.variable("sweeps", 0)
        strongest = f.variable("strongest", 0.0)
        with f.repeat_while(changed & (sweeps < 2 * count + 8)):
            f.assign([changed, sweeps], [False, sweeps + 1])
            for c in f.range(self.contacts, name="c"):
                with f.when(is_near[guards.gaps + c].ne(0)):
                    self._choose_rest(f, c, speeds, observed, strongest, changed)
            for j in f.range(len(system.guards), name="j"):
                with f.when(is_near[guards.switches + j].ne(0)):
                    self._choose_side(f, j, value, observed, changed)
                    f.call(guards.measure, run.t, run.y, observed, run.p, value, slope, noise)
        with f.when(changed):
            run.end(f, Status.UNSOLVED_CONTACTS)
        if system.sliding > 1:
            self._check_independence(f, observed)
        if self.contacts:
            assert system.project
            with f.when(run.status >= 0):
                f.call(system.project, run.t, run.y, *run.context)
        return f.finish()

    def _note_jumps(self, f: Builder, value: Array, slope: Array, noise: Array) -> None:
        """A guard that has jumped is not on its surface, though it has only just left its side.

        For a gap that jumps below zero that means a wall, which has no normal to bounce along.
        """
        epsilon, guards = self.run.epsilon, self.guards
        for i in range(guards.gaps, guards.count):
            if any(node.op in JUMPING for node in walk([guards.nodes[i]])):
                rounding = 1e3 * self.band_of(noise[i], slope[i])
                slack = f.let("slack", epsilon**0.6 + epsilon**0.5 * noise[i] + rounding)
                f.set(self.band[i], minimum(self.band[i], slack))
                if i < guards.switches:
                    with f.when(value[i] < -slack):
                        self.run.end(f, Status.UNSOLVED_CONTACTS)

    @cached_property
    def _speeds(self) -> Function:
        f, t, y = self.system.begin(
            "gap_speeds", "Each gap's speed, its size, and the restitution."
        )
        speeds = [contact.gap.velocity for contact in self.system.contacts]
        values = [*speeds, *magnitudes(speeds), *(c.restitution for c in self.system.contacts)]
        f.assign(f.output("speeds", len(values)), values)
        return self.system.bind(f.finish(), t, y)

    def _bounce(self, f: Builder, is_near: Array, speeds: Array) -> None:
        """Impacts in declared order, until no touching gap closes."""
        run, system, count = self.run, self.system, self.contacts
        assert system.project
        mode, plastic = run.context[1], f.scratch("plastic", system.n)
        again, rounds = f.variable("again", True), f.variable("rounds", 0)
        fastest = f.variable("fastest", 0.0)
        f.fill(self.struck, lambda _: 0.0)
        f.call(self._speeds, run.t, run.y, *run.context, speeds)
        with f.repeat_while(again & (rounds < _MOST_IMPACTS)):
            f.assign([again, rounds], [False, rounds + 1])
            for c in f.range(count, name="c"):
                closing = f.let("closing", -run.direction * speeds[c])
                resolved = closing > 1e3 * run.epsilon * (speeds[count + c] + fastest)
                with f.when(is_near[self.guards.gaps + c].ne(0) & resolved):
                    f.assign(
                        [again, fastest, self.struck[c]],
                        [True, maximum(fastest, closing), maximum(self.struck[c], closing)],
                    )
                    f.copy(plastic, run.y)
                    f.set(mode[system.resting + c], 1.0)
                    f.call(system.project, run.t, plastic, *run.context)
                    f.set(mode[system.resting + c], 0.0)
                    for i in f.range(system.n):
                        rebound = select(
                            i >= len(system.dynamics.rates), speeds[2 * count + c], 0.0
                        )
                        f.set(run.y[i], plastic[i] + rebound * (plastic[i] - run.y[i]))
                    f.call(self._speeds, run.t, run.y, *run.context, speeds)
        with f.when(again):
            run.end(f, Status.UNSOLVED_CONTACTS)
        for c in f.range(count, name="c"):
            f.set(speeds[count + c], 1e3 * run.epsilon * (speeds[count + c] + fastest))

    def _choose_rest(
        self, f: Builder, c: Node, speeds: Array, observed: Array, strongest: Node, changed: Node
    ) -> None:
        """A contact rests if it is pressed, and its next bounce would be lost in rounding."""
        run, system = self.run, self.system
        resting = run.context[1][system.resting + c]
        before = f.let("before", resting)
        f.set(resting, 0.0)
        f.call(system.observe, run.t, run.y, *run.context, observed)
        pressing = f.let("pressing", -observed[system.gap_accelerations + c])
        f.set(strongest, maximum(strongest, abs(pressing)))
        negligible = f.let(
            "negligible",
            128 * abs(pressing) * self.band[self.guards.gaps + c] + speeds[self.contacts + c] ** 2,
        )
        least = 1e3 * run.epsilon * strongest
        # One that still closes, too slowly to bounce, is held even without a load.
        holds = (pressing > least) | ((pressing >= -least) & (run.direction * speeds[c] < 0))
        f.set(resting, real(holds & (speeds[c] ** 2 <= negligible)))
        f.set(changed, changed | resting.ne(before))
        if self.freed_until:
            grace = select(pressing < 0, 1.5 * run.direction * run.dt, 0.0)
            f.set(self.freed_until[c], run.t + grace)
        with f.when(self.struck[c] ** 2 <= negligible):
            f.set(self.struck[c], 0.0)

    def _choose_side(
        self, f: Builder, j: Node, value: Array, observed: Array, changed: Node
    ) -> None:
        """Try both sides. If each pushes back to the surface, the switch sticks."""
        run, system = self.run, self.system
        mode, other = run.context[1], f.scratch("other", system.observed)
        side, can_stick = mode[system.sides + j], j < system.sliding
        old_side, was_stuck = f.let("old_side", side), f.variable("was_stuck", False)
        with f.when(can_stick):
            f.assign([was_stuck, mode[system.stuck + j]], [mode[system.stuck + j].ne(0), 0.0])
        for sign, out in ((1.0, observed), (-1.0, other)):
            f.set(side, sign)
            f.call(system.observe, run.t, run.y, *run.context, out)
        above, below = (
            f.let(name, run.direction * out[system.guard_rates + j])
            for name, out in (("above", observed), ("below", other))
        )
        sticks = f.let("sticks", can_stick & (above <= 0) & (below >= 0) & (above < below))
        repels = (above > 0) & (below < 0)
        f.set(
            side,
            select(
                sticks, 1.0, select(repels & old_side.ne(0), old_side, apply("sign", above + below))
            ),
        )
        f.set(changed, changed | side.ne(old_side) | (sticks & ~was_stuck) | (was_stuck & ~sticks))
        with f.when(sticks):
            f.set(mode[system.stuck + j], 1.0)
            impulse = f.let(
                "impulse", run.direction * value[self.guards.switches + j] / (above - below)
            )
            f.fill(run.y, lambda i: run.y[i] - impulse * (observed[i] - other[i]))

    def _check_independence(self, f: Builder, observed: Array) -> None:
        """Stuck switches are mixed as if their jumps added up. Stop if they do not."""
        run, system = self.run, self.system
        mode, count, rates = run.context[1], system.sliding, system.guard_rates
        stuck, left, size = (f.scratch(name, count) for name in ("stuck", "left", "size"))
        base = f.scratch("base", system.observed)
        with f.when(f.sum("stuck_count", count, lambda j: mode[system.stuck + j]) > 1):
            for j in f.range(count, name="j"):
                f.assign(
                    [stuck[j], mode[system.stuck + j], left[j], size[j]],
                    [mode[system.stuck + j], 0.0, 0.0, 0.0],
                )
            f.call(system.observe, run.t, run.y, *run.context, base)
            f.comment("Flip each alone, then all together.")
            for trial in f.range(count + 1, name="trial"):
                for j in f.range(count, name="j"):
                    with f.when(stuck[j].ne(0)):
                        f.set(
                            mode[system.sides + j], select(trial.eq(j) | trial.eq(count), -1.0, 1.0)
                        )
                f.call(system.observe, run.t, run.y, *run.context, observed)
                for j in f.range(count, name="j"):
                    jump = observed[rates + j] - base[rates + j]
                    f.assign(
                        [left[j], size[j]],
                        [left[j] + select(trial.eq(count), -jump, jump), size[j] + abs(jump)],
                    )
            for j in f.range(count, name="j"):
                with f.when(stuck[j].ne(0)):
                    f.assign([mode[system.sides + j], mode[system.stuck + j]], [1.0, 1.0])
                    with f.when(~(abs(left[j]) <= run.epsilon**0.5 * size[j])):
                        run.end(f, Status.UNSOLVED_CONTACTS)
