"""Decide, at one instant, what bounces, what rests, what sticks and which way the rest goes."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contacts.holding import Holding
from modelc.events.firings import Firings
from modelc.events.guards import Instant, ModeGuards
from modelc.events.switch import Allowance, Switches
from modelc.ir.builder import Builder
from modelc.ir.graph import real
from modelc.ir.program import Array, Function
from modelc.motion.contacts.rows import each
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class Settling:
    """The kinds whose modes act on each other, and so are chosen together."""

    def __init__(self, run: Run, firings: Firings, allowance: Allowance | None) -> None:
        self._run, rows = run, run.flow.contact_rows
        self.holding = holding = Holding(run, rows, firings, allowance) if rows else None
        self.switches = Switches(run, allowance) if run.flow.surfaces.switches else None
        self._sided = [kind for kind in (holding and holding.sliding, self.switches) if kind]
        self.kinds: list[ModeGuards] = [*(holding.kinds if holding else ())]
        self.kinds += [self.switches] if self.switches else []

    def _measure(self, f: Builder, kinds: list[ModeGuards]) -> None:
        run = self._run
        for kind in kinds:
            kind.measure(f, Instant(run.t, run.y, run.slope), kind.now)
            kind.fit_bands(f)

    def restart(self, f: Builder) -> None:
        """Choose every mode afresh. Constraints, impacts and sticking may change the state."""
        run = self._run
        if self.holding and self.holding.gaps:
            self.holding.gaps.begin_instant(f)
        f.clear(run.modes.held, run.modes.skid)
        for kind in self._sided:
            # Only the values count here, so any slope will do.
            kind.measure(f, Instant(run.t, run.y, run.slope), kind.now)
            kind.take_sides(f)
        if run.flow.dynamics.constraints:
            run.project(f, run.t, run.y)
        if self.kinds:
            f.call(self._settle)

    @cached_property
    def _settle(self) -> Function:
        run, holding = self._run, self.holding
        f = Builder("settle", "Resolve impacts, and choose the mode of each contact and switch.")
        f.call(run.flow.derivative, run.now, run.y, *run.context, run.slope)
        self._measure(f, self.kinds)
        if holding:
            touches = holding.resolve_impacts(f)
            self._measure(f, self.kinds[1:] if holding.gaps else [])
        is_on = {kind: f.scratch(f"on_{kind.name}", kind.count) for kind in self._sided}
        for sided in self._sided:
            sided.take_sides(f)
            for j in f.range(sided.count, name="j"):
                f.set(is_on[sided][j], real(sided.is_on_surface(j)))

        f.comment("A switch that is passed through may change the forces, and so what they hold.")
        changed, sweeps = f.variable("changed", True), f.variable("sweeps", 0)
        most = tol.SWEEPS_PER_GUARD * sum(kind.count for kind in self.kinds) + tol.SPARE_SWEEPS
        with f.repeat_while(changed & (sweeps < most)):
            f.update({changed: False, sweeps: sweeps + 1})
            if holding:
                sliding = is_on[holding.sliding] if holding.sliding else Array("none", 0)
                decided = holding.choose(f, touches, sliding, changed)
                for j in each(f, sliding, "j"):
                    assert holding.sliding
                    with f.when(decided[decided.size - sliding.size + j].eq(0)):
                        holding.sliding.choose(f, j, changed)
                        f.set(sliding[j], 0.0)
            if self.switches:
                for j in each(f, is_on[self.switches], "j"):
                    self.switches.choose(f, j, changed)
        with f.when(changed & (run.status >= 0)):
            run.end(f, Status.UNSOLVED_CONTACTS)
        if holding and run.flow.project_on_all:
            with f.when(run.status >= 0):
                f.call(run.flow.project_on_all, run.now, run.y, *run.context)
        return f.finish()
