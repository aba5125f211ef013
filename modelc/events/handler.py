"""Watch every guard in the state along each step's interpolant, and act where one leaves.

docs/architecture.md tells the whole story.
"""

from __future__ import annotations

from collections.abc import Sequence

from modelc.events import tolerances as tol
from modelc.events.actions import Actions
from modelc.events.crossing import Crossings
from modelc.events.firings import Firings, Log
from modelc.events.guards import Instant, Reading, StateGuards
from modelc.events.locator import Locator
from modelc.events.relays import Relays
from modelc.events.settling import Settling
from modelc.events.switch import Allowance
from modelc.events.ticks import Ticks
from modelc.events.zeno import Zeno
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Crossing
from modelc.ir.graph import FALSE, TRUE, Node, any_of, maximum, minimum, select
from modelc.ir.program import Array, Function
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
        surfaces = run.flow.surfaces
        self._user_events = sorted([*surfaces.crossings, *surfaces.ticks], key=lambda e: e.number)
        self._has_samplers = any(event.is_sampler for event in surfaces.ticks)
        self.actions = Actions(run, self.firings)
        self.crossings = Crossings(run) if run.flow.surfaces.crossings else None
        self.ticks = Ticks(run) if run.flow.surfaces.ticks else None
        self.settling = Settling(run, self.firings, allowance)
        self._kinds: list[StateGuards] = [k for k in (self.crossings, *self.settling.kinds) if k]
        self.locator = Locator(run, "events", self._kinds, self._probe, self.course)
        may_go_on = self.settling.kinds or any(e.changes_motion for e in surfaces.crossings)
        self._zeno = Zeno(run, self.locator) if may_go_on else None
        if self.crossings and self._zeno:
            self.crossings.are_crowded = self._zeno.are_crowded

    @property
    def chatter_kinds(self) -> tuple[Node, Node]:
        """Whether the event just found is friction's, and whether it may be a corner's."""
        holding = self.settling.holding
        rubbing = [kind for kind in (holding.slips, holding.sliding) if kind] if holding else []
        corners = holding and holding.gaps and self.settling.switches
        is_friction = any_of(kind.any_outside for kind in rubbing)
        return is_friction, corners.any_outside if corners else FALSE

    def start(self, f: Builder) -> None:
        for part in (
            *self._kinds,
            self.firings,
            self.actions,
            self.ticks,
            self.locator,
            self._zeno,
        ):
            if part:
                part.start(f)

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
            step = maximum(abs(run.h), run.epsilon**tol.DIFFERENCE_EXPONENT * run.span)
            wait = run.epsilon**tol.DIFFERENCE_EXPONENT * minimum(step, self.locator.piece)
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
        run, settling = self._run, self.settling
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
        is_tick = f.let("is_tick", self.ticks.any_due(time)) if self.ticks else FALSE
        self._fire(f, self._user_events, time, after, ends_step)
        with f.when(ends_step | ~run.is_running):
            for kind in settling.kinds:
                kind.note_arrival(f, Instant(time, before, dydt))
            if self._zeno:
                with f.when(~is_tick):
                    self._zeno.note_event(f, *self.chatter_kinds)
            self._take(f, after, run.y_new)
            f.set(ends_step, True)
        with f.otherwise():
            f.set(run.t_new, step_end)
        return f.finish(ends_step)

    def _fire(
        self, f: Builder, events: Sequence[Crossing], time: Node, after: Array, ends_step: Node
    ) -> None:
        """Those whose time it is, in their declared order."""

        def fires(event: Crossing, may_be_due: Node = TRUE) -> Node:
            is_allowed = self.actions.is_allowed(f, event, time, self.firings.before)
            if self.ticks and event.schedule:
                return self.ticks.fires(f, event, time, may_be_due) & is_allowed
            assert self.crossings
            return self.crossings.fires(f, event, is_allowed)

        # A run that stops here leaves a sampler's tick to the next run, as one that ends here does.
        stopping = [event for event in events if event.terminal and self._has_samplers]
        decided: dict[int, Node] = {
            event.number: f.let("fires", fires(event)) for event in stopping
        }
        goes_on = ~any_of(decided[e.number] & self.actions.is_last(e) for e in stopping)
        goes_on = f.let("goes_on", goes_on) if stopping else TRUE
        for event in events:
            if event.number not in decided:
                decided[event.number] = fires(event, goes_on if event.is_sampler else TRUE)
            with f.when(decided[event.number]):
                self.actions.fire(f, event, time, after, ends_step)
        if self.ticks and stopping:
            with f.when(~goes_on):
                self.ticks.stop_past_ticks(f)

    def _take(self, f: Builder, after: Array, y: Array) -> None:
        with f.when(~f.all_finite(after)):
            self._run.end(f, Status.NONFINITE)
            f.copy(after, self.firings.before)
        f.copy(y, after)

    def fire_first_ticks(self, f: Builder) -> None:
        """Those at the start of the run."""
        run, after = self._run, f.scratch("after", self._run.flow.n)
        f.copy(self.firings.before, run.y)
        f.copy(after, run.y)
        samplers = [event for event in run.flow.surfaces.ticks if event.is_sampler]
        self._fire(f, samplers, run.t, after, f.variable("is_reset", False))
        self._take(f, after, run.y)

    def look_again(self, f: Builder) -> None:
        """From the start of the step."""
        run = self._run
        f.call(self._watch, run.t, run.y, run.slope, *(a for k in self._kinds for a in k.now))
        self.locator.look_from(f, run.t)

    @cached_property
    def restart(self) -> Function:
        run = self._run
        f = Builder("restart", "Settle the modes at a new state, and watch the guards from there.")
        self.settling.restart(f)
        if self._kinds:
            f.call(run.flow.derivative, run.now, run.y, *run.context, run.slope)
        self.look_again(f)
        for kind in self._kinds:
            kind.arm(f)
        if self.crossings and run.flow.surfaces.relays:
            Relays(run, self.crossings, self.actions).check(f)
        return f.finish()
