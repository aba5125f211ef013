"""The user's events: each fires where its guard crosses zero."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.guards import Instant, StateGuards
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Crossing
from modelc.ir.graph import FALSE, Node, apply, maximum, real, select
from modelc.ir.program import table
from modelc.motion.run import Run
from modelc.motion.status import Status


class Crossings(StateGuards):
    """A guard is on side +1 or -1, or on side 0 while within rounding of zero.

    Only leaving a side fires. So a zero at the start does not, and no crossing fires twice.
    """

    is_clocked = False

    def __init__(self, run: Run) -> None:
        self._events = run.flow.surfaces.crossings
        super().__init__(run, "crossing", [event.guard for event in self._events])
        self._side = self.field("side")
        # The side on which a guard must leave its band, or 0 for either. Leaving on the other side
        # means that a crossing was lost in the band. It is ±2 from its event until the next `arm`.
        self._heading = self.field("heading")
        self.are_crowded = FALSE  # whether events follow each other at once
        # Events can accumulate between several guards, as one's reset leads onto the next.
        resetting = [event for event in run.flow.dynamics.crossings if event.resets]
        acts = [bool(event.resets) for event in self._events]
        self._any_resets = any(acts)
        self._may_land = table("crossing_resets", acts) if resetting[1:] and any(acts) else None
        # For each relay: the side that it has just left without firing, or 0.
        self._left = {n: run.record.scalar(f"left_{n}") for n in run.flow.surfaces.relays}

    def start(self, f: Builder) -> None:
        f.clear(self.band, self._side, self._heading)
        f.update(dict.fromkeys(self._left.values(), 0.0))

    def arm(self, f: Builder) -> None:
        for i in f.range(self.count):
            value, slope = self.now.value[i], self.run.direction * self.now.slope[i]
            side, heading, band = self._side[i], self._heading[i], self.band[i]
            f.set(band, maximum(band, self.band_of(self.now, i)))
            if self._may_land is not None:
                # A reset has put it on its zero. It must go on as it is going, or go back.
                lands = (self._may_land[i] > 0) & (side * value <= 0) & side.ne(0)
                with f.when(lands & (abs(value) <= tol.LOWEST_BOUNCE * band)):
                    ahead = select(slope.eq(0), side, apply("sign", slope))
                    f.update({heading: ahead, band: maximum(band, tol.OVERSHOOT * abs(value))})
            is_near = (abs(value) <= band) & (side * value <= 0)
            f.set(side, select(is_near | value.ne(value), 0.0, apply("sign", value)))
            # One that has just fired and goes on through may graze its zero, unless events crowd.
            passes = (abs(heading) > 1) & (heading * slope < 0)
            kept = select(passes, -real(self.are_crowded), 1.0) * apply("sign", heading)
            f.set(heading, select(is_near, kept, 0.0) if self._any_resets else 0.0)
            self.confine_to_side(f, i, side, band)

    def waiting_beyond(self, f: Builder, relay: Crossing) -> Node:
        """The side towards which it has just crossed unfired, if coming back would fire; else 0."""
        left, side = self._left[relay.number], self._side[self._events.index(relay)]
        waits = side.eq(0) & (left * relay.direction >= 0)
        onward = f.let("onward", select(waits, -left, 0.0))
        f.set(left, 0.0)
        return onward

    def must_leave_on(self, f: Builder, event: Crossing, side: Node) -> None:
        f.set(self._heading[self._events.index(event)], side)

    def fires(self, f: Builder, event: Crossing, is_allowed: Node) -> Node:
        """Move a guard to its new side, and say whether its event fires."""
        i = self._events.index(event)
        run, value, heading, band = self.run, self.now.value[i], self._heading[i], self.band[i]
        side, near = f.let("side", self._side[i]), f.let("near", self.band_of(self.now, i))
        away = side * run.direction * self.now.slope[i]  # its speed away from zero
        # One that is about to cross counts too: from here on it would be a zero at the start.
        arrives = (abs(value) <= near) & (away < 0)
        crosses = f.let("crosses", side.ne(0) & (self.is_outside(i) | arrives))
        fires = f.let("fires", crosses & (side * event.direction <= 0) & is_allowed)
        if event.number in self._left:
            f.set(self._left[event.number], select(crosses & ~fires, side, 0.0))
        with f.when(crosses):
            is_pole = f.variable("is_pole", False)
            with f.when(away > 0):
                f.comment("It changed sign against its slope: by rounding, or through a pole.")
                earlier = self.now.remade(f.scratch, "earlier_")
                self.measure(f, Instant(run.t, run.y, run.slope), earlier)
                rounding = tol.MANY_ROUNDINGS * self.band_of(earlier, i)
                f.set(is_pole, abs(value) > abs(earlier.value[i]) + rounding)
            is_near = (abs(value) <= tol.JUMP_BANDS * near + run.tiny) & ~is_pole
            width = select(is_near, tol.OVERSHOOT * abs(value), 0.0) + select(is_pole, 0.0, near)
            f.update({self._side[i]: select(is_near, 0.0, -side), band: width})
            # A guard that got here by a jump has no speed that a reset could turn back.
            f.set(heading, select(fires & away.ne(0), 2 * side, 0.0) if event.resets else 0.0)
        with f.otherwise(), f.when(self.is_outside(i)):
            with f.when((heading * value < 0) & (heading * event.direction <= 0) & is_allowed):
                f.comment(
                    "It came out on the wrong side, so it turned within rounding: Zeno's limit."
                )
                run.end(f, Status.TOO_MANY_EVENTS, event.number)
            f.update({self._side[i]: apply("sign", value), heading: 0.0, band: 0.0})
        self.confine_to_side(f, i, self._side[i], band)
        return fires
