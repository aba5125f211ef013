"""Carry a run's tangents across an event: its saltation matrix, applied without being formed.

An event maps the state y to R(t, y) where its guard g is zero. A change that moves the state by δy
delays it by δt = -δg/g', and so leaves

    δy⁺ = δR + (dR/dt - f⁺)·δt

where dR/dt is taken along the motion f⁻ that arrives, and f⁺ is the motion that leaves. Every map
of the instant (reset, projection, impact) carries each tangent, which gives δR. It carries the
timing tangent too, which starts as f⁻ and so becomes dR/dt.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from modelc.events import tolerances as tol
from modelc.events.clock import Clocks
from modelc.events.guards import Guards, Reading
from modelc.events.handler import Events
from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian, varied
from modelc.ir.dynamics import rates_of_change, state, varies
from modelc.ir.graph import (
    FALSE,
    TRUE,
    Node,
    any_of,
    dependents,
    is_finite,
    minimum,
    real,
    select,
    total,
    walk,
)
from modelc.ir.program import Array, Function, table
from modelc.lowering.surfaces import edges
from modelc.motion.run import Run
from modelc.motion.sensitivity import Roughness, Sensitivities
from modelc.motion.status import Status
from modelc.threads import cached_property


class _Trigger(NamedTuple):
    """Something that can end a step. A held row has no `guard`: its load stands for that."""

    guard: Node | None
    has_fired: Node
    event: int = 0  # counted from 1; 0 for a switch in the equations


def _nearest_surface(guard: Node) -> Node:
    """A guard that can jump over zero goes by whichever is nearer in time: its zero, or an edge."""
    moving = dependents([guard], varies)
    for edge, inner in edges(node for node in walk([guard]) if node in moving).values():
        if edge.jumps:
            surface = edge.surface(inner)
            speed, own = rates_of_change([surface, guard])
            is_nearer = speed.ne(0) & (abs(surface * own) <= abs(guard * speed))
            guard = select(is_nearer, surface, guard)
    return guard


class Saltation:
    """`depart` comes before the run moves to an event, and `arrive` once the modes have settled."""

    def __init__(self, run: Run, events: Events | None, clocks: Clocks | None) -> None:
        assert isinstance(run.flow, Sensitivities) and run.roughness
        self._run, self._flow, self._roughness = run, run.flow, run.roughness
        self._events, self._clocks, record = events, clocks, run.record
        self._n, self._count = len(run.flow.dynamics.states), len(run.flow.directions)
        self._holding = events.settling.holding if events else None
        self._has_switched = record.scalar("has_switched")  # a clock, at this instant
        self._triggers = self._list_triggers()
        self._guards = [_nearest_surface(x.guard) for x in self._triggers if x.guard is not None]
        self._delays = record.array("delays", self._count)
        self._fired = record.array("trigger_fired", len(self._triggers))
        # By guard and tangent: whether that takes it off its surface at the delayed time.
        self._is_parted = record.array("trigger_parted", len(self._guards) * self._count)
        self._grazed = record.scalar("grazed_event")  # as in a trigger, or -1
        self._last_event = record.scalar("last_event_time")
        if events:
            events.locator.on_clear = self._look_for_a_touch

    def _list_triggers(self) -> list[_Trigger]:
        """Where several fire, the first sets the delay. So those that surely matter come first."""
        flow, events, holding, found = self._flow, self._events, self._holding, list[_Trigger]()
        bends = set(flow.dynamics.surfaces.kinks) - flow.surfaces.repeating_guards  # no jump there

        def add(kind: Guards | None, numbers: Sequence[int] = (), is_due: Node = TRUE) -> None:
            for i, guard in enumerate(kind.nodes if kind else ()):
                assert kind
                if guard not in bends:
                    has_fired = is_due & kind.is_outside(i) & ~kind.is_held(i)
                    found.append(_Trigger(guard, has_fired, numbers[i] if numbers else 0))

        if events:
            add(holding and holding.gaps, [c.number + 1 for c in flow.surfaces.contacts])
            for event in flow.dynamics.crossings:
                acts = TRUE if event.resets else self._run.event.eq(event.number + 1)
                has_fired = events.firings.fired[event.number].ne(0) & acts
                found.append(_Trigger(event.guard, has_fired, event.number + 1))
            add(
                holding and holding.slips,
                [c.number + 1 for c in flow.dynamics.contacts if c.friction],
            )
            add(holding and holding.sliding)
            add(events.settling.switches)
        if self._clocks:
            for i, clock in enumerate(flow.surfaces.clocks):
                has_fired = self._has_switched.ne(0) & self._clocks.is_outside(i)
                found.append(_Trigger(clock.surface, has_fired))
        for kind in holding.kinds if holding else ():
            found += [
                _Trigger(None, kind.is_held(i) & kind.is_outside(i)) for i in range(kind.count)
            ]
        return found

    def start(self, f: Builder) -> None:
        f.clear(self._delays)
        f.set(self._last_event, self._run.t)

    def _tangent(self, y: Array, k: Node | int, i: Node | int) -> Node:
        return y[(k + 1) * self._n + i]

    def _brief(self, time: Node) -> Node:
        """A guard that turns back within this long of its zero grazes it."""
        return tol.GRAZING_SHARE * minimum(abs(self._run.h), abs(time - self._last_event))

    @cached_property
    def _speeds(self) -> Function:
        flow, f = self._flow, Builder("trigger_speeds", "Each guard's rate, and its steepness.")
        t, y, dydt = f.scalar("t"), f.input("y", flow.n), f.input("dydt", flow.n)
        f.accept(flow.p)
        rows = jacobian(self._guards, [state(i) for i in range(self._n)])
        f.assign(f.output("speeds", len(self._guards)), rates_of_change(self._guards))
        f.assign(f.output("lengths", len(rows)), [total(map(abs, row.values())) for row in rows])
        return flow.bind(f.finish(), t, state=y, rate=dydt)

    @cached_property
    def _shifts(self) -> Function:
        flow, f = self._flow, Builder("trigger_shifts", "Each guard's derivative in a direction.")
        t, y, dydt = f.scalar("t"), f.input("y", flow.n), f.input("dydt", flow.n)
        _, dy, dp = f.accept(flow.p), f.input("dy", self._n), f.input("dp", flow.p.size)
        f.assign(f.output("shifts", len(self._guards)), varied(self._guards))
        return flow.bind(f.finish(), t, state=y, rate=dydt, d_state=dy, d_parameter=dp)

    def _load_changes(
        self, f: Builder, t: Node, y: Array, dy: Array, dp: Array, dt: float
    ) -> Array:
        """The derivative of each held row's load."""
        flow = self._flow
        seen, changes = (flow.observation.remade(f.scratch, name) for name in ("seen_", "change_"))
        tangent = flow.tangents.of(flow.observe, ["t", "y", "p", *vars(seen)])
        f.call(tangent, t, y, *self._run.context, *seen, dt, dy, dp, *changes)
        return changes.loads

    def depart(self, f: Builder, time: Node, y: Array, is_event: Node, is_clock: Node) -> None:
        """Find the delays. `y` is the state after any resets, whose tangents are still the old."""
        run, before = self._run, f.scratch("before", self._flow.n)
        f.copy(before, y)
        if self._events:
            with f.when(is_event):
                f.copy(before, self._events.firings.before)
        f.set(self._has_switched, real(is_clock))
        f.call(self._depart, time, before)
        if self._events and (resets := self._events.actions.all_resets):
            after, fired = f.scratch("after", y.size), self._events.firings.fired
            f.copy(after, before)
            carried = self._flow.carried(resets, ["y", "after"], at_events=True)
            f.call(carried, run.clock(time), before, *run.context, fired, after)
            f.copy(before, after)
        for i in f.range(y.size, start=self._n, parallel=True):
            f.set(y[i], before[i])

    def _motion_before(self, f: Builder, time: Node, y: Array, slope: Array, wait: Node) -> Array:
        """dy/dt a short while earlier. `y` becomes the state then."""
        run, found = self._run, f.scratch("earlier_slope", y.size)
        f.fill(y, lambda i: y[i] - run.direction * wait * slope[i], self._n)
        f.call(
            self._flow.derivative, run.clock(time - run.direction * wait), y, *run.context, found
        )
        return found

    @cached_property
    def _depart(self) -> Function:
        run, flow, n, guards = self._run, self._flow, self._n, len(self._guards)
        f = Builder("delay_event", "How much later each tangent makes the event that is due.")
        time, y = f.scalar("time"), f.output("y", flow.n)
        count, clock = len(self._triggers), run.clock(time)
        speeds, sooner, lengths, shifts = (f.scratch(name, count) for name in "abcd")
        slope, earlier, dy = (
            f.scratch("slope", flow.n),
            f.scratch("earlier", flow.n),
            f.scratch("dy", n),
        )
        f.clear(speeds, lengths, shifts)
        f.assign(self._fired, [real(trigger.has_fired) for trigger in self._triggers])
        f.call(flow.derivative, clock, y, *run.context, slope)
        f.comment("The event is located just past its surface, where the old side may not exist.")
        f.copy(earlier, y)
        overshoot = f.let("overshoot", tol.MANY_ROUNDINGS * run.epsilon * (abs(time) + abs(run.h)))
        f.copy(
            slope,
            self._motion_before(f, time, earlier, slope, minimum(overshoot, self._brief(time))),
        )
        f.fill(dy, slope.__getitem__)
        for i in f.range(n, parallel=True):
            f.set(self._tangent(y, self._count, i), slope[i])
        f.copy(sooner, speeds)
        if guards:
            wait = f.let("wait", self._brief(time))
            rates = self._motion_before(f, time, earlier, slope, wait)
            then = run.clock(time - run.direction * wait)
            f.call(self._speeds, then, earlier, rates, run.p, sooner, lengths)
            f.call(self._speeds, clock, y, slope, run.p, speeds, lengths)
        lets_go = f.let("lets_go", any_of(self._fired[j].ne(0) for j in range(guards, count)))
        if count > guards:
            with f.when(lets_go):
                f.clear(no_dp := f.scratch("no_dp", flow.p.size))
                rates = self._load_changes(f, clock, y, dy, no_dp, 1.0)
                for j in f.range(rates.size, name="j"):
                    f.update({speeds[guards + j]: rates[j], sooner[guards + j]: rates[j]})

        leader, grazed = f.variable("leader", -1), self._grazed
        numbers = table("trigger_events", (trigger.event for trigger in self._triggers))
        f.set(grazed, -1.0)
        for j in f.range(count, name="j"):
            with f.when((leader < 0) & self._fired[j].ne(0)):
                is_flat = ~(abs(speeds[j]) > abs(sooner[j] - speeds[j]))
                f.update({leader: j, grazed: select(is_flat, numbers[j], -1.0)})
        f.clear(self._is_parted)
        for k, dp in flow.each_tangent(f):
            f.fill(dy, lambda i, k=k: self._tangent(y, k, i))  # type: ignore[misc]
            if guards:
                f.call(self._shifts, clock, y, slope, run.p, dy, dp, shifts)
            if count > guards:
                with f.when(lets_go):
                    changes = self._load_changes(f, clock, y, dy, dp, 0.0)
                    for j in f.range(changes.size, name="j"):
                        f.set(shifts[guards + j], changes[j])
            f.set(self._delays[k], 0.0)
            for j in f.range(count, name="j"):
                with f.when(leader.eq(j) & shifts[j].ne(0)):
                    f.set(self._delays[k], -shifts[j] / speeds[j])
            size = f.largest("size", n, lambda i: abs(dy[i]))
            for j in f.range(guards, name="j"):
                moved = speeds[j] * self._delays[k]
                allowed = tol.PARTING_SHARE * (abs(shifts[j]) + abs(moved) + lengths[j] * size)
                with f.when(abs(shifts[j] + moved) > allowed):
                    f.set(self._is_parted[j * self._count + k], 1.0)
        return f.finish()

    @cached_property
    def arrive(self) -> Function:
        """A run that stops here keeps the delay in its tangents: they are those of its last state."""
        run, flow, n = self._run, self._flow, self._n
        f = Builder("finish_saltation", "Add what its delay makes of the event to each tangent.")
        slope, jump = f.scratch("slope", flow.n), f.scratch("jump", n)
        f.call(flow.derivative, run.now, run.y, *run.context, slope)
        gaps = self._holding.gaps if self._holding else None
        for c, contact in enumerate(flow.surfaces.contacts):
            assert gaps and run.section is not None
            with f.when(run.is_running & run.section.eq(contact.number + 1) & (gaps.struck[c] > 0)):
                run.end(f, Status.EVENT, contact.number)
        stops = run.status.eq(Status.EVENT)
        f.fill(jump, lambda i: self._tangent(run.y, self._count, i) - select(stops, 0.0, slope[i]))
        height = f.largest("height", n, lambda i: abs(jump[i]))
        for k in f.range(self._count, name="k"):
            delay = f.let("delay", self._delays[k])
            size = f.largest("size", n, lambda i, k=k: abs(self._tangent(run.y, k, i)))  # type: ignore[misc]
            with f.when((self._grazed >= 0) & (height * abs(delay) > tol.GRAZING_SHARE * size)):
                self._roughness.note(f, Roughness.GRAZING, run.now, self._grazed, k)
            with f.when(is_finite(delay) & delay.ne(0)):
                for i in f.range(n):
                    f.set(self._tangent(run.y, k, i), self._tangent(run.y, k, i) + jump[i] * delay)
        speed = f.largest("speed", n, lambda i: abs(slope[i]))
        for j, trigger in enumerate(self._triggers[: len(self._guards)]):
            acts = self._fired[j].ne(0) & (
                height > tol.PARTING_SHARE * speed if not trigger.event else TRUE
            )
            if gaps and j < gaps.count:
                acts = gaps.struck[j] > 0
            for k in f.range(self._count, name="k"):
                with f.when(acts & self._is_parted[j * self._count + k].ne(0)):
                    self._roughness.note(f, Roughness.COINCIDENCE, run.now, float(trigger.event), k)
        f.set(self._last_event, run.t)
        return f.finish()

    def _look_for_a_touch(
        self, f: Builder, kind: Guards, end: Reading, time: Node, width: Node
    ) -> None:
        """In a clear piece of a step: a guard that turns back so near zero that it might have fired."""
        events, now = self._events, kind.now
        assert events
        for i in f.range(kind.count):
            turns = (now.slope[i] * end.slope[i] < 0) & (now.value[i] * now.slope[i] * width < 0)
            with f.when(turns & (now.value[i] * end.value[i] > 0) & ~kind.is_held(i)):
                bend = abs((end.slope[i] - now.slope[i]) / width)
                clearance = minimum(abs(now.value[i]), abs(end.value[i]))
                with f.when(2 * clearance < bend * self._brief(time) ** 2):
                    self._note_touch(f, kind, i, time)

    def _note_touch(self, f: Builder, kind: Guards, i: Node, time: Node) -> None:
        """If crossing there would have made the state or its rate jump."""
        run, events, flow = self._run, self._events, self._flow
        assert events
        y, clock, holding = events.course(f, time).y, run.clock(time), self._holding
        if kind is events.crossings:
            for j, event in enumerate(flow.surfaces.crossings):
                with f.when(i.eq(j) if event.resets or event.terminal else FALSE):
                    with f.when(events.actions.is_allowed(f, event, time, y)):
                        self._roughness.note(f, Roughness.GRAZING, clock, event.number + 1.0)
        elif holding and kind in (holding.gaps, holding.slips):
            is_gap = kind is holding.gaps
            owners = [c.number + 1 for c in flow.surfaces.contacts if is_gap or c.friction]
            with f.when(is_finite(minimum(abs(kind.low[i]), abs(kind.high[i])))):
                self._roughness.note(f, Roughness.GRAZING, clock, table("owners", owners)[i])
        else:
            f.comment(
                "Sides that differ far less here than at the step's start meet without a jump."
            )
            side = run.modes.side if kind is events.settling.switches else run.modes.slip
            here, away = (
                self._step_between_sides(f, side[i], *at) for at in ((clock, y), (run.now, run.y))
            )
            with f.when(here > tol.GRAZING_SHARE * away):
                self._roughness.note(f, Roughness.GRAZING, clock, 0.0)

    def _step_between_sides(self, f: Builder, side: Node, clock: Node, y: Array) -> Node:
        rates = [f.scratch("rates", y.size) for _ in range(2)]
        for out in rates:
            f.set(side, -side)
            f.call(self._flow.derivative, clock, y, *self._run.context, out)
        return f.largest("step", self._n, lambda i: abs(rates[0][i] - rates[1][i]))
