"""Contacts: each bounces when its gap closes, rests while it is pressed, and then lifts off."""

from __future__ import annotations

from dataclasses import dataclass

from modelc.events import tolerances as tol
from modelc.events.firings import Firings
from modelc.events.guards import Instant, ModeGuards, Reading
from modelc.ir.builder import Builder
from modelc.ir.differentiate import magnitudes
from modelc.ir.graph import ONE, Node, maximum, minimum, real, select
from modelc.ir.program import Array, Bundle, Function
from modelc.motion.binding import Formula, Observation
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


@dataclass(frozen=True)
class _Approach(Bundle):
    """Each gap's speed, the size that its rounding goes by, and its restitution."""

    speed: Array
    size: Array
    restitution: Array


class Contacts(ModeGuards):
    """While a contact rests its gap is a constraint, and its force is watched instead."""

    def __init__(self, run: Run, firings: Firings, *, adaptive: bool) -> None:
        self._events, self._firings = run.flow.surfaces.contacts, firings
        super().__init__(run, "gap", [event.guard for event in self._events], run.modes.resting)
        self._unwatched_until = None if adaptive else self.field("unwatched_until")
        count = self.count
        approach = _Approach.sized(speed=count, size=count, restitution=count)
        # These serve one instant: its fastest impact and strongest load, and each one's impact.
        self._approach = approach.remade(run.record.array, "approach_")
        self._fastest, self._strongest = map(run.record.scalar, ("fastest", "strongest"))
        self._struck = self.field("struck")

    def load(self, observation: Observation) -> Array:
        return observation.forces

    def watch(self, f: Builder, at: Instant, out: Reading) -> None:
        self.measure(f, at, out)
        for c, until in enumerate(self._unwatched_until or ()):
            with f.when(self.run.is_before(at.t, until)):
                f.update({out.value[c]: 1.0, out.slope[c]: 0.0})

    def fit_bands(self, f: Builder) -> dict[int, Node]:
        """A gap that jumps below zero is a wall, with no normal to bounce along. Others touch."""
        reaches = super().fit_bands(f)
        for c, reach in reaches.items():
            with f.when(self.now.value[c] < -reach):
                self.run.end(f, Status.GAP_JUMPED, self._events[c].number)
        smallest = self.run.tiny**tol.SMALLEST_GAP_EXPONENT
        f.fill(self.band, lambda c: maximum(self.band[c], -self.now.value[c]) + smallest)
        return reaches

    @cached_property
    def _measure_approach(self) -> Function:
        f = Formula(self.run.flow, "approach", "Each gap's speed, its size, and the restitution.")
        speeds = [event.gap.velocity for event in self._events]
        values = [*speeds, *magnitudes(speeds), *(event.restitution for event in self._events)]
        f.assign([entry for array in self._approach.remade(f.output) for entry in array], values)
        return f.finish()

    def _slowest(self, c: Node) -> Node:
        """The least speed of a gap that is more than rounding."""
        return tol.MANY_ROUNDINGS * self.run.epsilon * (self._approach.size[c] + self._fastest)

    def bounce(self, f: Builder, touches: Array) -> None:
        """Impacts in declared order, until no touching gap closes."""
        run, approach, struck = self.run, self._approach, self._struck
        plastic, positions = f.scratch("plastic", run.flow.n), len(run.flow.dynamics.rates)
        again, rounds = f.variable("again", True), f.variable("rounds", 0)
        self._firings.keep_state(f)
        f.update({self._fastest: 0.0, self._strongest: 0.0})
        f.clear(struck)
        if self._unwatched_until:
            f.fill(self._unwatched_until, lambda _: run.t)
        f.call(self._measure_approach, run.now, run.y, *run.context, *approach)
        with f.repeat_while(again & (rounds < tol.MOST_IMPACTS)):
            f.update({again: False, rounds: rounds + 1})
            for c in f.range(self.count, name="c"):
                closing = f.let("closing", -run.direction * approach.speed[c])
                with f.when(touches[c].ne(0) & (closing > self._slowest(c))):
                    f.update({again: True, struck[c]: maximum(struck[c], closing)})
                    f.set(self._fastest, maximum(self._fastest, closing))
                    f.comment("A plastic impact is a projection; a bounce goes on past it.")
                    f.copy(plastic, run.y)
                    f.set(self.held[c], 1.0)
                    run.project(f, run.t, plastic)
                    f.set(self.held[c], 0.0)
                    for i in f.range(run.flow.n):
                        rebound = select(i >= positions, approach.restitution[c], 0.0)
                        f.set(run.y[i], plastic[i] + rebound * (plastic[i] - run.y[i]))
                    f.call(self._measure_approach, run.now, run.y, *run.context, *approach)
        with f.when(again):
            run.end(f, Status.UNSOLVED_CONTACTS)

    def choose(self, f: Builder, c: Node, changed: Node) -> None:
        """A contact rests if it is pressed, and its next bounce would be lost in rounding."""
        run, resting, speed = self.run, self.held[c], self._approach.speed[c]
        free, rested = run.flow.observation.remade(f.scratch), f.let("rested", resting)
        f.set(resting, 0.0)
        run.observe(f, free)
        pressing = f.let("pressing", -free.gap_accelerations[c])
        f.set(self._strongest, maximum(self._strongest, abs(pressing)))
        lowest_bounce = 2 * abs(pressing) * tol.LOWEST_BOUNCE * self.band[c]  # as a speed squared
        negligible = f.let("negligible", lowest_bounce + self._slowest(c) ** 2)
        least = tol.MANY_ROUNDINGS * run.epsilon * self._strongest
        # One that still closes, too slowly to bounce, is held even without a load.
        holds = (pressing > least) | ((pressing >= -least) & (run.direction * speed < 0))
        f.set(resting, real(holds & (speed**2 <= negligible)))
        f.set(changed, changed | resting.ne(rested))
        if self._unwatched_until:
            grace = select(pressing < 0, tol.GRACE_STEPS * run.direction * run.dt, 0.0)
            f.set(self._unwatched_until[c], run.t + grace)
        with f.when(self._struck[c] ** 2 <= negligible):
            f.set(self._struck[c], 0.0)

    def arm(self, f: Builder) -> None:
        for c, event in enumerate(self._events):
            self._firings.mark(f, event.number, self._struck[c] > 0)
        for i in f.range(self.count):
            self.confine_to_mode(f, i, ONE)
            with f.when(self.held[i].ne(0)):
                force, margin = self.now.value[i], self.run.epsilon**tol.RELEASE_EXPONENT
                f.set(self.low[i], minimum(force, 0.0) - margin * abs(force))
