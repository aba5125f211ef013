"""Contacts: each bounces when its gap closes, rests while it is pressed, and then lifts off.

With friction, a contact that rests either slides or sticks.
"""

from __future__ import annotations

import math

from modelc.events import tolerances as tol
from modelc.events.firings import Firings
from modelc.events.guards import HeldRows, Instant, ModeGuards, Reading
from modelc.ir.builder import Builder
from modelc.ir.graph import ONE, Node, maximum, select
from modelc.motion.contacts.rows import FREE, ContactRows
from modelc.motion.run import Run
from modelc.motion.status import Status


class Gaps(ModeGuards):
    def __init__(self, run: Run, firings: Firings, held: HeldRows, *, adaptive: bool) -> None:
        self._events, self._firings = run.flow.surfaces.contacts, firings
        super().__init__(run, "gap", [event.guard for event in self._events], held)
        self._unwatched_until = None if adaptive else self.field("unwatched_until")
        # These serve one instant: how fast each closed, and whether it rested before.
        self.struck, self._rested = self.field("struck"), self.field("rested")

    def begin_instant(self, f: Builder) -> None:
        self._firings.keep_state(f)
        f.fill(self._rested, lambda c: abs(self.run.modes.held[c]))
        if self._unwatched_until:
            f.fill(self._unwatched_until, lambda _: self.run.t)

    def watch(self, f: Builder, at: Instant, out: Reading) -> None:
        self.measure(f, at, out)
        if self._unwatched_until:
            for c in f.range(self.count, name="c"):
                with f.when(self.run.is_before(at.t, self._unwatched_until[c])):
                    f.update({out.value[c]: 1.0, out.slope[c]: 0.0})

    def note_opening(self, f: Builder, c: Node) -> None:
        if self._unwatched_until:
            run = self.run
            f.set(self._unwatched_until[c], run.t + tol.GRACE_STEPS * run.direction * run.dt)

    def fit_bands(self, f: Builder) -> dict[int, Node]:
        """A gap that jumps below zero is a wall, with no normal to bounce along. Others touch."""
        reaches = super().fit_bands(f)
        for c, reach in reaches.items():
            with f.when(self.now.value[c] < -reach):
                self.run.end(f, Status.GAP_JUMPED, self._events[c].number)
        smallest = self.run.tiny**tol.SMALLEST_GAP_EXPONENT
        f.fill(self.band, lambda c: maximum(self.band[c], -self.now.value[c]) + smallest)
        return reaches

    def is_on_surface(self, i: Node) -> Node:
        return self.now.value[i] <= tol.LOWEST_BOUNCE * self.band[i]

    def arm(self, f: Builder) -> None:
        for c, event in enumerate(self._events):
            self._firings.mark(f, event.number, self.struck[c] > 0)
            lifts_off = (self._rested[c] > 0) & self.run.modes.held[c].eq(FREE)
            self._firings.mark(f, len(self.run.flow.dynamics.events) + c, lifts_off)
        for i in f.range(self.count):
            self.confine_to_mode(f, i, ONE)
            self.confine_if_held(f, i, math.inf)


class Slips(ModeGuards):
    """The tangential velocity of each contact with friction. It counts only under a load."""

    def __init__(self, run: Run, rows: ContactRows, held: HeldRows) -> None:
        self._rows = rows
        frictions = run.flow.dynamics.frictions
        super().__init__(run, "slip", [friction.slip.velocity for friction in frictions], held)

    def is_on_surface(self, i: Node) -> Node:
        return abs(self.now.value[i]) <= tol.LOWEST_BOUNCE * self.band[i]

    def arm(self, f: Builder) -> None:
        modes = self.run.modes
        for s, _, gap in self._rows.slips(f):
            self.confine_to_mode(f, s, modes.skid[s])
            is_loaded = modes.held[gap] > 0
            low, high = (
                select(is_loaded, self.low[s], -math.inf),
                select(is_loaded, self.high[s], math.inf),
            )
            self.confine(f, s, low, high)
            self.confine_if_held(f, s, math.inf)
