"""Watch every guard in the state along each step's interpolant, and act where one leaves.

docs/architecture.md tells the whole story.
"""

from __future__ import annotations

from collections.abc import Sequence

from modelc.events import tolerances as tol
from modelc.events.crossing import Crossings
from modelc.events.firings import Firings, Log
from modelc.events.guards import Instant, Reading, StateGuards
from modelc.events.locator import Locator
from modelc.events.settling import Settling
from modelc.events.switch import Allowance
from modelc.events.zeno import Zeno
from modelc.ir.builder import Builder
from modelc.ir.graph import FALSE, Node, any_of, maximum, minimum, select
from modelc.ir.program import Function
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class Events:
    """`interpolate` is (time, y, dydt) within the step. Fixed steps have no `allowance`."""

    def __init__(
        self, run: Run, interpolate: Function, allowance: Allowance | None, log: Log | None
    ) -> None:
        self._run, self._interpolate = run, interpolate
        self.firings = Firings(run, log)
        self._crossings = Crossings(run, self.firings) if run.flow.surfaces.crossings else None
        self._settling = Settling(run, self.firings, allowance)
        self._kinds: list[StateGuards] = [k for k in (self._crossings, *self._settling.kinds) if k]
        self.locator = Locator(run, "events", self._kinds, self._probe, self.course)
        self._zeno = Zeno(run, self.locator)

    @property
    def chatter_kinds(self) -> tuple[Node, Node]:
        """Whether the event just found is friction's, and whether it may be a corner's."""
        sliding, corners = (
            self._settling.sliding,
            self._settling.contacts and self._settling.switches,
        )
        return sliding.any_outside if sliding else FALSE, corners.any_outside if corners else FALSE

    def start(self, f: Builder) -> None:
        for kind in self._kinds:
            kind.start(f)
        self.firings.start(f)
        self.locator.start(f)
        self._zeno.start(f)

    def course(self, f: Builder, time: Node) -> Instant:
        y, dydt = (f.scratch(name, self._run.flow.n) for name in ("y", "dydt"))
        f.call(self._interpolate, time, y, dydt)
        return Instant(time, y, dydt)

    def _probe(self, f: Builder, time: Node, readings: Sequence[Reading]) -> None:
        f.call(self._watch_within_step, time, *(array for one in readings for array in one))

    @cached_property
    def _watch_within_step(self) -> Function:
        f = Builder("probe", "What is watched, at a time within the step.")
        time, (y, dydt) = f.scalar("time"), (f.scratch(n, self._run.flow.n) for n in ("y", "dydt"))
        out = [a for kind in self._kinds for a in kind.now.remade(f.output, f"{kind.name}_")]
        f.call(self._interpolate, time, y, dydt, hot=True)
        f.call(self._watch, time, y, dydt, *out, hot=True)
        return f.finish()

    @cached_property
    def _watch(self) -> Function:
        run, flow = self._run, self._run.flow
        f = Builder("watch", "Each guard, or for one that is held, the load that holds it.")
        at = Instant(f.scalar("time"), f.input("y", flow.n), f.input("dydt", flow.n))
        readings = {kind: kind.now.remade(f.output, f"{kind.name}_") for kind in self._kinds}
        for kind, out in readings.items():
            kind.watch(f, at, out)
        with f.when(any_of(kind.any_held for kind in self._kinds)):
            now, soon = (flow.observation.remade(f.scratch, name) for name in ("now_", "soon_"))
            ahead, rounding = f.scratch("ahead", flow.n), run.clock_rounding(at.t)
            wait = run.epsilon**0.5 * minimum(run.span, self.locator.piece)
            wait = run.direction * maximum(wait, tol.DIFFERENCE_ROUNDINGS * rounding)
            is_past_end = run.is_before(run.t_end, at.t + wait)
            later = f.let("later", select(is_past_end, at.t - wait, at.t + wait))
            f.fill(ahead, lambda i: at.y[i] + (later - at.t) * at.dydt[i])
            f.call(flow.observe, run.clock(at.t), at.y, *run.context, *now)
            f.call(flow.observe, run.clock(later), ahead, *run.context, *soon)
            for kind, out in readings.items():
                kind.watch_held(f, now, soon, later - at.t, out)
        return f.finish()

    @cached_property
    def handle(self) -> Function:
        """Act at the locator's time. Returns whether the step ends there, in a new state."""
        run, settling = self._run, self._settling
        time, before = self.locator.time, self.firings.before
        f = Builder("handle_events", "Fire the events found; true if that ends the step.")
        dydt, after = f.scratch("dydt", run.flow.n), f.scratch("after", run.flow.n)
        f.call(self._interpolate, time, before, dydt)
        run.project(f, time, before)
        f.copy(after, before)
        ends_step = f.variable("ends_step", any_of(kind.any_outside for kind in settling.kinds))
        # Bands go by the rounding of this time, not of the step's end, which may be far away.
        step_end = f.let("step_end", run.t_new)
        f.set(run.t_new, time)
        if self._crossings:
            self._crossings.apply(f, time, after, ends_step)
        with f.when(ends_step | ~run.is_running):
            for kind in settling.kinds:
                kind.note_arrival(f, Instant(time, before, dydt))
            self._zeno.note_event(f, *self.chatter_kinds)
            with f.when(~f.all_finite(after)):
                run.end(f, Status.NONFINITE)
                f.copy(after, before)
            f.copy(run.y_new, after)
            f.set(ends_step, True)
        with f.otherwise():
            f.set(run.t_new, step_end)
        return f.finish(ends_step)

    def look_again(self, f: Builder) -> None:
        """From the start of the step."""
        run = self._run
        f.call(self._watch, run.t, run.y, run.slope, *(a for k in self._kinds for a in k.now))
        self.locator.look_from(f, run.t)

    @cached_property
    def restart(self) -> Function:
        run = self._run
        f = Builder("restart", "Settle the modes at a new state, and watch the guards from there.")
        self._settling.restart(f)
        f.call(run.flow.derivative, run.now, run.y, *run.context, run.slope)
        self.look_again(f)
        for kind in self._kinds:
            kind.arm(f)
        return f.finish()
