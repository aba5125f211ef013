"""End a run whose events accumulate, so that it makes no headway."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.locator import Locator
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, select
from modelc.motion.run import Run
from modelc.motion.status import Status


class Zeno:
    """Friction gets a chance first. Rounding makes it chatter where its two sides agree, as at a
    mechanism's dead centre; located more and more coarsely, it lets the run leave that place.
    """

    def __init__(self, run: Run, locator: Locator) -> None:
        self._run, self._locator = run, locator
        self._stalls = run.record.scalar("stalls", Kind.INT)
        self._chatter = run.record.scalar("chatter", Kind.INT)
        # Coarse locating would feed the last of many bounces, so only friction's chatter counts.
        has_gaps = bool(run.flow.surfaces.contacts)
        self._rubs = run.record.scalar("rubs", Kind.INT) if has_gaps else self._chatter
        self.are_crowded = self._chatter > 0  # the last came next to no time after the one before
        self._last = run.record.scalar("last_event")

    def start(self, f: Builder) -> None:
        f.update({self._stalls: 0, self._chatter: 0, self._rubs: 0, self._last: 0.0})

    def note_event(self, f: Builder, is_friction: Node, is_corner: Node) -> None:
        """Count an event that has cut the step in progress short."""
        run, stalls, chatter = self._run, self._stalls, self._chatter
        progress = f.let("progress", abs(run.t_new - self._last))
        f.set(self._last, run.t_new)
        rounding = run.time_rounding + run.epsilon**2 * abs(run.h)
        f.set(stalls, select(progress <= tol.MANY_ROUNDINGS * rounding, stalls + 1, 0))
        pace = select(is_corner, tol.CORNER_PACE, tol.CHATTER_PACE) * tol.COARSEST_LOCATION
        weight = select(is_corner, tol.CORNER_WEIGHT, 1)
        f.set(chatter, select(progress <= pace * abs(run.h), chatter + weight, 0))
        if self._rubs is not chatter:
            f.set(self._rubs, select(is_friction & (chatter > 0), self._rubs + 1, 0))
        self._locator.coarsen(f, is_friction & (self._rubs > tol.SOME_CHATTER), progress)
        with f.when((stalls > tol.MOST_STALLS) | (chatter > tol.MOST_CHATTER)):
            run.end(f, Status.TOO_MANY_EVENTS)
