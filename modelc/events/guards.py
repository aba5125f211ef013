"""What every kind of event has: guards, each with an interval that it must stay in."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from modelc.events import tolerances as tol
from modelc.ir.builder import Builder
from modelc.ir.differentiate import magnitudes
from modelc.ir.dynamics import rates_of_change
from modelc.ir.enclosure import Enclosed, Enclosure
from modelc.ir.graph import FALSE, Node, Operand, any_of, maximum, minimum, select
from modelc.ir.program import Array, Bundle, Function
from modelc.motion.binding import Observation
from modelc.motion.contacts.rows import FREE, IDLE
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


@dataclass(frozen=True)
class Reading(Bundle):
    """Some guards at one time. Epsilon times `size` is the rounding error of `value`."""

    value: Array
    slope: Array
    size: Array


@dataclass(frozen=True)
class Instant:
    """A time within a step, with the state there and its rate."""

    t: Node
    y: Array
    dydt: Array


class Guards:
    """Those of one kind. `now` is their reading at the time up to which the locator has looked."""

    is_clocked = True  # whether steps end on their edges in time alone

    def __init__(self, run: Run, name: str, nodes: Sequence[Node]) -> None:
        self.run, self.name, self.nodes, self.count = run, name, nodes, len(nodes)
        self.enclosure = Enclosure(nodes, run.epsilon, clocked=self.is_clocked)
        sizes = Reading.sized(value=self.count, slope=self.count, size=self.count)
        self.now = sizes.remade(run.record.array, f"{name}_")
        self.low, self.high = self.field("low"), self.field("high")

    def field(self, name: str) -> Array:
        """A number in the record for each guard."""
        return self.run.record.array(f"{self.name}_{name}", self.count)

    def reader(self, name: str, summary: str, nodes: Sequence[Node], *out: Array) -> Function:
        """(t, y, dydt, p, *out)"""
        flow, f = self.run.flow, Builder(f"{name}_{self.name}", summary)
        t, y = f.scalar("t"), f.input("y", flow.n, flow.dynamics.states)
        dydt, _ = f.input("dydt", flow.n), f.accept(flow.p)
        f.assign([entry for array in out for entry in f.accept(array)], nodes)
        return flow.bind(f.finish(), t, state=y, rate=dydt)

    @cached_property
    def _measure(self) -> Function:
        values = [*self.nodes, *rates_of_change(self.nodes), *magnitudes(self.nodes)]
        out = self.now.remade(Array)
        return self.reader("measure", "Each guard's value, slope and size.", values, *out)

    def measure(self, f: Builder, at: Instant, out: Reading) -> None:
        f.call(self._measure, self.run.clock(at.t), at.y, at.dydt, self.run.p, *out)

    def may_stray(self, f: Builder, first: Instant, last: Instant, middle: Instant) -> Node:
        """Whether any may leave its interval between two instants, unseen from them."""
        enclosure, strays = self.enclosure, f.variable("strays", False)

        def read_at(name: str, nodes: Sequence[Node], *instants: Instant) -> list[Array]:
            summary = "What bounds on the guards need to know of one instant."
            read = self.reader(name, summary, nodes, Array("out", len(nodes)))
            found = [f.scratch(name, len(nodes)) for _ in instants]
            for at, out in zip(instants, found, strict=True):
                f.call(read, self.run.clock(at.t), at.y, at.dydt, self.run.p, out, hot=True)
            return found

        width, probes = (
            f.let("width", last.t - first.t),
            read_at("operands", enclosure.probes, first, last, middle),
        )
        with f.when(enclosure.is_coarse(width, *map(list, probes))):
            inputs, bound = enclosure.bounding(f"bound_{self.name}", self.nodes)
            f.call(
                bound,
                width,
                *read_at("inputs", inputs, first, last),
                *(out := Enclosed.scratch(f, self.count)),
            )
            for i in f.range(self.count):
                reaches = self.is_outside(i, out.low[i]) | self.is_outside(i, out.high[i])
                f.set(strays, strays | ((out.doubt[i] > 0) & reaches & ~self.is_held(i)))
        return strays

    def is_held(self, i: Operand) -> Node:
        return FALSE

    def band_of(self, reading: Reading, i: Operand) -> Node:
        """How far from zero rounding alone can put a guard, that of the time included."""
        run = self.run
        rounding = run.epsilon * reading.size[i] + run.time_rounding * abs(reading.slope[i])
        band = tol.BAND_ROUNDINGS * rounding
        return select(band < math.inf, band, 0.0)

    def is_outside(self, i: Operand, value: Node | None = None) -> Node:
        value = self.now.value[i] if value is None else value
        return (value < self.low[i]) | (value > self.high[i])

    @property
    def any_outside(self) -> Node:
        return any_of(self.is_outside(i) for i in range(self.count))

    def confine(self, f: Builder, i: Operand, low: Operand, high: Operand) -> None:
        f.update({self.low[i]: low, self.high[i]: high})

    def confine_to_side(self, f: Builder, i: Operand, side: Node, band: Operand) -> None:
        """To one side of zero, or for side 0 to a band around it."""
        low = select(side > 0, self.run.tiny, select(side < 0, -math.inf, -band))
        high = select(side < 0, -self.run.tiny, select(side > 0, math.inf, band))
        self.confine(f, i, low, high)


class StateGuards(Guards, ABC):
    """Guards in the state. `band` is how far from zero each may be and still be on its surface."""

    def __init__(self, run: Run, name: str, nodes: Sequence[Node]) -> None:
        super().__init__(run, name, nodes)
        self.band = self.field("band")
        # Whether any is held on its surface, so that something else is watched in its place.
        self.any_held = FALSE

    def start(self, f: Builder) -> None:
        f.clear(self.band)

    def watch(self, f: Builder, at: Instant, out: Reading) -> None:
        """The reading that the locator goes by."""
        self.measure(f, at, out)

    def watch_held(
        self, f: Builder, now: Observation, soon: Observation, wait: Node, out: Reading
    ) -> None:
        """Replace the readings of those that are held, given the motion now and a moment later."""

    @abstractmethod
    def arm(self, f: Builder) -> None:
        """Give each guard its interval, at a state from which the run starts afresh."""


@dataclass(frozen=True)
class HeldRows:
    """Where a kind's guards lie among the contact rows, and by how much each load may be off."""

    first: int
    margins: Array


class ModeGuards(StateGuards):
    """Guards whose side is a mode of the equations. One that leaves its interval ends the step.

    While one is held on its surface, its load is watched instead.
    """

    def __init__(self, run: Run, name: str, nodes: Sequence[Node], held: HeldRows | None) -> None:
        super().__init__(run, name, nodes)
        self._held = held
        self.any_held = any_of(self.is_held(i) for i in range(self.count))

    def is_held(self, i: Operand) -> Node:
        return self.run.modes.held[self._held.first + i].ne(FREE) if self._held else FALSE

    def watch_held(
        self, f: Builder, now: Observation, soon: Observation, wait: Node, out: Reading
    ) -> None:
        if self._held:
            for i in f.range(self.count):
                with f.when(self.is_held(i)):
                    load, later = (seen.loads[self._held.first + i] for seen in (now, soon))
                    size = (
                        self._held.margins[self._held.first + i]
                        / self.run.epsilon**tol.RELEASE_EXPONENT
                    )
                    slope = (later - load) / wait
                    f.update(
                        {out.value[i]: load, out.slope[i]: slope, out.size[i]: abs(load) + size}
                    )

    def confine_if_held(self, f: Builder, i: Node, most: float) -> None:
        """A load to between zero and the most that it can be, and an idle row to its rest."""
        assert self._held
        k, load = self._held.first + i, self.now.value[i]
        with f.when(self.is_held(i)):
            high, margin = select(self.run.modes.held[k].eq(IDLE), 0.0, most), self._held.margins[k]
            self.confine(f, i, minimum(load, 0.0) - margin, maximum(load, high) + margin)
            size = margin / self.run.epsilon**tol.RELEASE_EXPONENT
            with f.when(
                (maximum(-load, load - high) > tol.BROKEN_LOAD * size) & self.run.is_running
            ):
                f.comment("The rows are so nearly singular that their solution does not hold.")
                self.run.end(f, Status.UNSOLVED_CONTACTS)

    def note_arrival(self, f: Builder, at: Instant) -> None:
        """Widen the bands of those that ended the step or were held, so that they count as on."""
        here = self.now.remade(f.scratch)
        self.measure(f, at, here)
        for i in f.range(self.count):
            is_on = self.is_outside(i) | self.is_held(i)
            overshoot = select(is_on, tol.OVERSHOOT * abs(here.value[i]), 0.0)
            f.set(self.band[i], overshoot + self.band_of(here, i))

    def fit_bands(self, f: Builder) -> dict[int, Node]:
        """Cover rounding. Returns how far each guard that can jump may be from zero without one.

        A guard that has jumped is not on its surface, though it has only just left its side.
        """
        for i in f.range(self.count):
            f.set(self.band[i], maximum(self.band[i], self.band_of(self.now, i)))
        run, reach = self.run, dict[int, Node]()
        jumping = [
            j for j, guard in enumerate(self.nodes) if guard in run.flow.surfaces.jumping_guards
        ]
        positions = run.flow.dynamics.positions * bool(jumping)
        extent = f.largest("extent", positions, lambda i: abs(run.y[i]))
        for j in jumping:
            size = self.now.size[j] + abs(self.now.slope[j] * run.h)
            typed = select(run.steps.eq(0), run.epsilon * extent, 0.0)  # as a start may be off
            rounding = tol.MANY_ROUNDINGS * (self.band_of(self.now, j) + typed)
            reach[j] = f.let("reach", run.epsilon**tol.JUMP_EXPONENT * size + rounding)
            f.set(self.band[j], minimum(self.band[j], reach[j]))
        return reach

    def is_on_surface(self, i: Node) -> Node:
        return abs(self.now.value[i]) <= self.band[i]

    def confine_to_mode(self, f: Builder, i: Node, side: Node, slack: Operand = 0.0) -> None:
        """To its side, and as far beyond as it is now or as rounding could put it.

        Its rounding far from the surface says nothing of that on it, and may be far larger.
        """
        value, rounding = self.now.value[i], self.run.epsilon * self.now.size[i]
        is_near = abs(value) <= self.run.epsilon**tol.NEAR_EXPONENT * self.now.size[i]
        slack = select(is_near, tol.BAND_ROUNDINGS * rounding, 0.0) + slack
        low = select(side < 0, -math.inf, minimum(value, 0.0) - slack)
        self.confine(f, i, low, select(side > 0, math.inf, maximum(value, 0.0) + slack))
        f.set(self.band[i], 0.0)
