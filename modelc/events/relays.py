"""End a run in which a relay would switch back and forth on one surface.

As the motion crosses, one of a relay's events fires, and the other waits for it to come back. If it
comes back within rounding, that crossing is never seen. So where the waiting event would push the
motion on again, its guard must leave on the far side.
"""

from __future__ import annotations

from dataclasses import replace

from modelc.events.actions import Actions
from modelc.events.crossing import Crossings
from modelc.events.guards import Instant
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Crossing
from modelc.ir.graph import Node
from modelc.motion.flow import Flow
from modelc.motion.run import Run
from modelc.motion.status import Status


class Relays:
    def __init__(self, run: Run, crossings: Crossings, actions: Actions) -> None:
        self._run, self._crossings, self._actions = run, crossings, actions
        # A held value may choose a branch of the equations, which the run's own have frozen.
        self._unfrozen = (
            Flow(run.flow.dynamics, run.flow.target) if run.flow.has_modes else run.flow
        )

    def check(self, f: Builder) -> None:
        """At a state from which the run starts afresh."""
        run, crossings = self._run, self._crossings
        for i, event in enumerate(run.flow.surfaces.crossings):
            if event.number not in run.flow.surfaces.relays:
                continue
            onward = crossings.waiting_beyond(f, event)
            with f.when(onward.ne(0)):
                step, band = onward * run.direction * abs(run.h), crossings.band[i]
                with f.when(step * self._slope_once_set(f, event, i) > band):
                    crossings.must_leave_on(f, event, onward)
                    # It fails now if it can, since a run that ends here would forget the heading.
                    is_back = (step * crossings.now.slope[i] < -band) & run.is_running
                    with f.when(is_back & self._actions.is_allowed(f, event, run.t, run.y)):
                        run.end(f, Status.TOO_MANY_EVENTS, event.number)

    def _slope_once_set(self, f: Builder, event: Crossing, i: int) -> Node:
        """Of its guard, if the held values were as it sets them."""
        run, flow = self._run, self._unfrozen
        y, dydt = (f.scratch(name, flow.n) for name in ("once_set", "dydt"))
        settings = replace(event, resets=run.flow.surfaces.relays[event.number])
        f.copy(y, run.y)
        f.call(self._actions.reset(settings), run.now, run.y, *run.context, y)
        flow.clear_modes(f, modes := flow.modes.remade(f.scratch))
        f.call(flow.derivative, run.now, y, run.p, *modes, dydt)
        reading = self._crossings.now.remade(f.scratch, "once_set_")
        self._crossings.measure(f, Instant(run.t, y, dydt), reading)
        return reading.slope[i]
