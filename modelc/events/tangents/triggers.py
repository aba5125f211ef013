"""All that can end a step, in one list: whether each has, and how its guard changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from modelc.events import tolerances as tol
from modelc.events.clock import Clocks
from modelc.events.guards import Guards
from modelc.events.handler import Events
from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian, varied
from modelc.ir.dynamics import rates_of_change, state, varies
from modelc.ir.graph import (
    TRUE,
    Node,
    Operand,
    any_of,
    dependents,
    integer,
    maximum,
    real,
    select,
    total,
    walk,
)
from modelc.ir.program import Array, Function, table
from modelc.lowering.surfaces import edges
from modelc.motion.flow import Flow
from modelc.motion.run import Run
from modelc.motion.sensitivity import Sensitivities
from modelc.threads import cached_property


class Trigger(NamedTuple):
    """A held row has no `guard`: its load stands for that."""

    guard: Node | None
    has_fired: Node
    event: int = 0  # counted from 1; 0 for a switch in the equations
    is_clock: bool = False

    @property
    def surely_acts(self) -> bool:
        """Even if the rates do not jump: the two edges of a pulse without width cancel."""
        return bool(self.event or self.is_clock)


def is_kink(flow: Flow, guard: Node) -> bool:
    """The rates do not jump there, so it makes no difference when a run gets to it."""
    return guard in flow.dynamics.surfaces.kinks and guard not in flow.surfaces.repeating_guards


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


class Triggers:
    """Where several fire, the first sets the delay. So those that surely matter come first.

    The gaps lead, and the held rows come after all that have `guards`.
    """

    def __init__(self, run: Run, events: Events | None, clocks: Clocks | None) -> None:
        self._run, self._flow, self._n = run, run.flow, len(run.flow.dynamics.states)
        self._has_switched = run.record.scalar("has_switched")  # a clock, at this instant
        self.all = list(self._listed(events, clocks))
        self.guards = [_nearest_surface(own.guard) for own in self.all if own.guard is not None]
        self.fired = run.record.array("trigger_fired", len(self.all))
        self.events = table("trigger_events", (own.event for own in self.all))

    def _of_kind(self, kind: Guards | None, numbers: Sequence[int] = ()) -> Iterator[Trigger]:
        for i, guard in enumerate(kind.nodes if kind else ()):
            if kind and not is_kink(self._flow, guard):
                has_fired = kind.is_outside(i) & ~kind.is_held(i)
                yield Trigger(guard, has_fired, numbers[i] + 1 if numbers else 0)

    def _listed(self, events: Events | None, clocks: Clocks | None) -> Iterator[Trigger]:
        holding, contacts = (
            events.settling.holding if events else None,
            self._flow.surfaces.contacts,
        )
        if holding:
            yield from self._of_kind(holding.gaps, [c.number for c in contacts])
        for event in self._flow.dynamics.crossings:
            assert events
            acts = TRUE if event.resets else self._run.event.eq(event.number + 1)
            has_fired = events.firings.fired[event.number].ne(0) & acts
            yield Trigger(event.guard, has_fired, event.number + 1)
        if holding:
            yield from self._of_kind(holding.slips, [c.number for c in contacts if c.friction])
            yield from self._of_kind(holding.sliding)
        yield from self._of_kind(events.settling.switches if events else None)
        for i, clock in enumerate(self._flow.surfaces.clocks):
            assert clocks
            has_fired = self._has_switched.ne(0) & clocks.is_outside(i)
            yield Trigger(clock.surface, has_fired, is_clock=True)
        for kind in holding.kinds if holding else ():
            yield from (
                Trigger(None, kind.is_held(i) & kind.is_outside(i)) for i in range(kind.count)
            )

    def note_firings(self, f: Builder, is_clock: Node) -> None:
        """Before the modes are chosen afresh."""
        f.set(self._has_switched, real(is_clock))
        f.assign(self.fired, [real(own.has_fired) for own in self.all])

    def _reader(self, name: str, summary: str, nodes: Sequence[Node]) -> Function:
        """(t, y, dydt, p, dy, dp, out)"""
        flow, f = self._flow, Builder(name, summary)
        t, y, dydt = f.scalar("t"), f.input("y", flow.n), f.input("dydt", flow.n)
        _, dy, dp = f.accept(flow.p), f.input("dy", self._n), f.input("dp", flow.p.size)
        f.assign(f.output("out", len(nodes)), nodes)
        return flow.bind(f.finish(), t, state=y, rate=dydt, d_state=dy, d_parameter=dp)

    @cached_property
    def _readers(self) -> dict[str, Function]:
        rows = jacobian(self.guards, [state(i) for i in range(self._n)])
        kinds = {
            "speeds": ("Each guard's rate.", rates_of_change(self.guards)),
            "shifts": ("Each guard's derivative in a direction.", varied(self.guards)),
            "lengths": (
                "The size of each one's gradient.",
                [total(map(abs, r.values())) for r in rows],
            ),
        }
        return {name: self._reader(f"guard_{name}", *own) for name, own in kinds.items()}

    def _read(
        self, f: Builder, name: str, t: Node, y: Array, dydt: Array, dy: Array, dp: Array
    ) -> Array:
        f.clear(out := f.scratch(name, len(self.all)))
        if self.guards:
            f.call(self._readers[name], t, y, dydt, self._run.p, dy, dp, out)
        return out

    def _add_loads(
        self, f: Builder, out: Array, t: Node, y: Array, dt: float, dy: Array, dp: Array
    ) -> None:
        """The derivatives of the held rows' loads, if one of those has let go."""
        flow, first = self._flow, len(self.guards)
        if first == len(self.all):
            return
        with f.when(any_of(self.fired[j].ne(0) for j in range(first, len(self.all)))):
            seen, changes = (flow.observation.remade(f.scratch, n) for n in ("seen_", "change_"))
            tangent = flow.tangents.of(flow.observe, ["t", "y", "p", *vars(seen)])
            f.call(tangent, t, y, *self._run.context, *seen, dt, dy, dp, *changes)
            for j in f.range(changes.loads.size, name="j"):
                f.set(out[first + j], changes.loads[j])

    def _along_motion(self, f: Builder, dydt: Array) -> tuple[Array, Array]:
        f.copy(dy := f.scratch("dy", self._n), dydt)
        f.clear(dp := f.scratch("dp", self._flow.p.size))
        return dy, dp

    def speeds(self, f: Builder, t: Node, y: Array, dydt: Array, *, with_loads: bool) -> Array:
        dy, dp = self._along_motion(f, dydt)
        out = self._read(f, "speeds", t, y, dydt, dy, dp)
        if with_loads:
            self._add_loads(f, out, t, y, 1.0, dy, dp)
        return out

    def lengths(self, f: Builder, t: Node, y: Array, dydt: Array) -> Array:
        return self._read(f, "lengths", t, y, dydt, *self._along_motion(f, dydt))

    def shifts(self, f: Builder, t: Node, y: Array, dydt: Array, dy: Array, dp: Array) -> Array:
        """Their derivatives in one direction, at a fixed time."""
        self._add_loads(f, out := self._read(f, "shifts", t, y, dydt, dy, dp), t, y, 0.0, dy, dp)
        return out

    def entry(self, y: Array, k: Operand, i: Node) -> Node:
        """Of tangent k. The timing tangent follows the others."""
        return y[(k + 1) * self._n + i]

    def size(self, f: Builder, y: Array, k: Node) -> Node:
        return f.largest("size", self._n, lambda i: abs(self.entry(y, k, i)))

    def each_that_shifts(
        self, f: Builder, guards: Sequence[Node], i: Node, t: Node, y: Array, dydt: Array
    ) -> Iterator[Node]:
        """A loop over the tangents in y that change guard i, of those `guards`, at a touch."""
        assert isinstance(self._flow, Sensitivities)
        known = {own.guard: j for j, own in enumerate(self.all)}
        j = f.let("j", integer(table("places", (known.get(guard, 0) for guard in guards))[i]))
        lengths, dy = self.lengths(f, t, y, dydt), f.scratch("dy", self._n)
        for k, dp in self._flow.each_tangent(f):
            for m in f.range(self._n, name="m", parallel=True):
                f.set(dy[m], self.entry(y, k, m))
            shift = self._read(f, "shifts", t, y, dydt, dy, dp)[j]
            size = maximum(*(self.size(f, end, k) for end in (self._run.y, self._run.y_new)))
            with f.when(abs(shift) > tol.PARTING_SHARE * lengths[j] * size):
                yield k
