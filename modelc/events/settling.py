"""Decide, at one instant, what bounces, what rests, what sticks and which way the rest goes."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contact import Contacts
from modelc.events.firings import Firings
from modelc.events.guards import Instant
from modelc.events.switch import Allowance, SlidingSwitches, Switches
from modelc.ir.builder import Builder
from modelc.ir.graph import real
from modelc.ir.program import Array, Function
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class Settling:
    """The kinds whose modes act on each other, and so are chosen together."""

    def __init__(self, run: Run, firings: Firings, allowance: Allowance | None) -> None:
        self._run, surfaces = run, run.flow.surfaces
        is_adaptive = allowance is not None
        self.contacts = Contacts(run, firings, adaptive=is_adaptive) if surfaces.contacts else None
        self.sliding = SlidingSwitches(run, allowance) if surfaces.sliding else None
        self.switches = Switches(run, allowance) if surfaces.switches else None
        self._sided = [kind for kind in (self.sliding, self.switches) if kind]
        self.kinds = [kind for kind in (self.contacts, self.sliding, self.switches) if kind]

    def _measure(self, f: Builder, dydt: Array) -> None:
        for kind in self.kinds:
            kind.measure(f, Instant(self._run.t, self._run.y, dydt), kind.now)

    def restart(self, f: Builder) -> None:
        """Choose every mode afresh. Constraints, impacts and sticking may change the state."""
        f.clear(*(kind.held for kind in self.kinds))
        for kind in self._sided:
            # Only the values count here, so any slope will do.
            kind.measure(f, Instant(self._run.t, self._run.y, self._run.slope), kind.now)
            kind.take_sides(f)
        if self._run.flow.dynamics.constraints:
            self._run.project(f, self._run.t, self._run.y)
        if self.kinds:
            f.call(self._settle)

    @cached_property
    def _settle(self) -> Function:
        run, contacts = self._run, self.contacts
        f = Builder("settle", "Resolve impacts, and choose the mode of each contact and switch.")
        f.call(run.flow.derivative, run.now, run.y, *run.context, run.slope)
        self._measure(f, run.slope)
        is_on = {kind: f.scratch(f"on_{kind.name}", kind.count) for kind in self.kinds}
        for kind in self.kinds:
            kind.fit_bands(f)
        if contacts:
            f.fill(is_on[contacts], lambda c: real(contacts.is_on_surface(c)))
            contacts.bounce(f, is_on[contacts])
            self._measure(f, run.slope)
        for sided in self._sided:
            sided.take_sides(f)
            for j in f.range(sided.count, name="j"):
                f.set(is_on[sided][j], real(sided.is_on_surface(j)))

        f.comment("Each that is on its surface chooses in turn, until none changes its mind.")
        changed, sweeps = f.variable("changed", True), f.variable("sweeps", 0)
        most = tol.SWEEPS_PER_GUARD * sum(kind.count for kind in self.kinds) + tol.SPARE_SWEEPS
        with f.repeat_while(changed & (sweeps < most)):
            f.update({changed: False, sweeps: sweeps + 1})
            for kind in self.kinds:
                for i in f.range(kind.count):
                    with f.when(is_on[kind][i].ne(0)):
                        kind.choose(f, i, changed)
        with f.when(changed & (run.status >= 0)):
            run.end(f, Status.UNSOLVED_CONTACTS)
        if self.sliding:
            self.sliding.check_independence(f)
        if contacts:
            with f.when(run.status >= 0):
                run.project(f, run.t, run.y)
        return f.finish()
