"""Carry a run's tangents across an event: its saltation matrix, applied without being formed.

An event maps the state y to R(t, y) where its guard g is zero. A change that moves the state by δy
delays it by δt = -δg/g', and so leaves

    δy⁺ = δR + (dR/dt - f⁺)·δt

where dR/dt is taken along the motion f⁻ that arrives, and f⁺ is the motion that leaves. Every map
of the instant (reset, projection, impact) carries each tangent, which gives δR. It carries the
timing tangent too, which starts as f⁻ and so becomes dR/dt.
"""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.clock import Clocks
from modelc.events.handler import Events
from modelc.events.tangents.touches import Touches
from modelc.events.tangents.triggers import Triggers
from modelc.ir.builder import Builder
from modelc.ir.graph import TRUE, Node, is_finite, minimum, select
from modelc.ir.program import Array, Function
from modelc.motion.roughness import Roughness
from modelc.motion.run import Run
from modelc.motion.sensitivity import Sensitivities
from modelc.motion.status import Status
from modelc.threads import cached_property

_NONE = -1
_DRIFT_MARGIN = 16  # on the change of a rate that its trend and its rounding explain


class Saltation:
    """`depart` comes before the run moves to an event, and `arrive` once the modes have settled."""

    def __init__(self, run: Run, events: Events | None, clocks: Clocks | None) -> None:
        assert isinstance(run.flow, Sensitivities) and run.roughness
        self._run, self._flow, self._roughness = run, run.flow, run.roughness
        self._n, self._count = len(run.flow.dynamics.states), len(run.flow.directions)
        self._events, self._triggers, record = events, Triggers(run, events, clocks), run.record
        self._entry = self._triggers.entry
        self._gaps = events.settling.holding.gaps if events and events.settling.holding else None
        self._delays = record.array("delays", self._count)
        # By guard and tangent: whether that takes it off its surface at the delayed time.
        self._is_parted = record.array("is_parted", len(self._triggers.guards) * self._count)
        self._grazed = record.scalar("grazed_event")  # as in a trigger, or `_NONE`
        self._last_event = record.scalar("last_event_time")
        if events:
            events.locator.on_clear = Touches(run, events, self._triggers, self._brief).look

    def start(self, f: Builder) -> None:
        f.clear(self._delays)
        f.set(self._last_event, self._run.t)

    def _brief(self, time: Node) -> Node:
        """A guard that turns back within this long of its zero grazes it."""
        return tol.GRAZING_SHARE * minimum(abs(self._run.h), abs(time - self._last_event))

    def depart(self, f: Builder, time: Node, y: Array, is_event: Node, is_clock: Node) -> None:
        """`y` is the state after any resets. Its tangents go through those here."""
        run, before = self._run, f.scratch("before", self._flow.n)
        f.copy(before, y)
        if self._events:
            with f.when(is_event):
                f.copy(before, self._events.firings.before)
        self._triggers.note_firings(f, is_clock)
        f.call(self._find_delays, time, before)
        if self._events and (resets := self._events.actions.all_resets):
            after, fired = f.scratch("after", y.size), self._events.firings.fired
            f.copy(after, before)
            carried = self._flow.carried(resets, ["y", "after"], at_events=True)
            f.call(carried, run.clock(time), before, *run.context, fired, after)
            f.copy(before, after)
        for i in f.range(y.size, start=self._n, parallel=True):
            f.set(y[i], before[i])

    def _earlier(
        self, f: Builder, time: Node, y: Array, slope: Array, wait: Node
    ) -> tuple[Node, Array, Array]:
        """The clock, the state and its rate, a short while before."""
        run, (then, rates) = self._run, (f.scratch(name, y.size) for name in ("then", "rates"))
        wait = f.let("wait", run.direction * wait)
        f.fill(then, lambda i: y[i] - wait * slope[i])
        f.call(self._flow.derivative, run.clock(time - wait), then, *run.context, rates)
        return run.clock(time - wait), then, rates

    @cached_property
    def _find_delays(self) -> Function:
        run, triggers, n = self._run, self._triggers, self._n
        f = Builder("delay_event", "How much later each tangent makes the event that is due.")
        time, y = f.scalar("time"), f.output("y", self._flow.n)
        clock, brief = run.clock(time), f.let("brief", self._brief(time))
        f.call(self._flow.derivative, clock, y, *run.context, past := f.scratch("past", y.size))
        f.comment("The event is located just past its surface, where the old side may not exist.")
        overshoot = tol.MANY_ROUNDINGS * run.epsilon * (abs(time) + abs(run.h))
        overshoot = f.let("overshoot", minimum(overshoot, brief))
        slope = self._earlier(f, time, y, past, overshoot)[2]
        before = self._earlier(f, time, y, slope, brief)
        f.comment("A rate that goes on smoothly is taken at the event, so that it shows no jump.")
        for i in f.range(n):
            drift = abs(before[2][i] - slope[i]) * overshoot / brief + run.epsilon * abs(slope[i])
            is_smooth = abs(past[i] - slope[i]) <= _DRIFT_MARGIN * drift
            f.set(self._entry(y, self._count, i), select(is_smooth, past[i], slope[i]))
        speeds = triggers.speeds(f, clock, y, slope, with_loads=True)
        sooner = triggers.speeds(f, *before, with_loads=False)

        leader, speed = f.variable("leader", _NONE), f.variable("speed", 1.0)
        f.set(self._grazed, _NONE)
        for j in f.range(len(triggers.all), name="j"):
            with f.when(leader.eq(_NONE) & triggers.fired[j].ne(0)):
                change = select(j < len(triggers.guards), sooner[j] - speeds[j], 0.0)
                grazed = select(abs(speeds[j]) > abs(change), float(_NONE), triggers.events[j])
                f.update({leader: j, speed: speeds[j], self._grazed: grazed})
        lengths, dy = triggers.lengths(f, clock, y, slope), f.scratch("dy", n)
        for k, dp in self._flow.each_tangent(f):
            for i in f.range(n, parallel=True):
                f.set(dy[i], self._entry(y, k, i))
            shifts, size = triggers.shifts(f, clock, y, slope, dy, dp), triggers.size(f, y, k)
            f.set(self._delays[k], 0.0)
            for j in f.range(len(triggers.all), name="j"):
                with f.when(leader.eq(j) & shifts[j].ne(0)):
                    f.set(self._delays[k], -shifts[j] / speed)
            for j in f.range(len(triggers.guards), name="j"):
                moved = speeds[j] * self._delays[k]
                allowed = tol.PARTING_SHARE * (abs(shifts[j]) + abs(moved) + lengths[j] * size)
                f.set(self._is_parted[j * self._count + k], abs(shifts[j] + moved) > allowed)
        return f.finish()

    @cached_property
    def arrive(self) -> Function:
        """A run that stops here leaves out f⁺: its tangents are then those of its last state."""
        run, n = self._run, self._n
        f = Builder("finish_saltation", "Add what its delay makes of the event to each tangent.")
        slope, jump = f.scratch("slope", self._flow.n), f.scratch("jump", n)
        f.call(self._flow.derivative, run.now, run.y, *run.context, slope)
        self._stop_at_an_impact(f)
        stops = run.status.eq(Status.EVENT)
        f.fill(jump, lambda i: self._entry(run.y, self._count, i) - select(stops, 0.0, slope[i]))
        height = f.largest("height", n, lambda i: abs(jump[i]))
        for k in f.range(self._count, name="k"):
            delay, size = f.let("delay", self._delays[k]), self._triggers.size(f, run.y, k)
            with f.when(self._grazed.ne(_NONE) & (height * abs(delay) > tol.GRAZING_SHARE * size)):
                self._roughness.note(f, Roughness.GRAZING, run.now, self._grazed, k)
            with f.when(is_finite(delay) & delay.ne(0)):
                for i in f.range(n):
                    f.set(self._entry(run.y, k, i), self._entry(run.y, k, i) + jump[i] * delay)
        speed = f.largest("speed", n, lambda i: abs(slope[i]))
        self._note_partings(f, f.let("has_jumped", height > tol.PARTING_SHARE * speed))
        f.set(self._last_event, run.t)
        return f.finish()

    def _stop_at_an_impact(self, f: Builder) -> None:
        """If that is the section. Other events stop the run as they fire."""
        run = self._run
        for c, contact in enumerate(run.flow.surfaces.contacts):
            assert self._gaps and run.section is not None
            is_section = run.section.eq(contact.number + 1) & (self._gaps.struck[c] > 0)
            with f.when(run.is_running & is_section):
                run.end(f, Status.EVENT, contact.number)

    def _note_partings(self, f: Builder, has_jumped: Node) -> None:
        """Note each tangent that would part an event here from the one that set the delay."""
        triggers, gaps = self._triggers, self._gaps
        for j, trigger in enumerate(triggers.all[: len(triggers.guards)]):
            acts = triggers.fired[j].ne(0) & (TRUE if trigger.surely_acts else has_jumped)
            acts = gaps.struck[j] > 0 if gaps and j < gaps.count else acts
            for k in f.range(self._count, name="k"):
                with f.when(acts & self._is_parted[j * self._count + k].ne(0)):
                    self._roughness.note(f, Roughness.COINCIDENCE, self._run.now, trigger.event, k)
