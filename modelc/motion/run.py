"""The part of a run's record that methods, events and the driver share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.graph import ZERO, Kind, Node, maximum, select
from modelc.ir.program import Array, Record
from modelc.motion.binding import Context, Observation
from modelc.motion.flow import Flow
from modelc.motion.roughness import FirstRoughness
from modelc.motion.status import Status


@dataclass(frozen=True)
class Step:
    """What a method reads and writes to take one step. `y_new` may be `y` itself."""

    t: Node
    h: Node
    t_new: Node
    y: Array
    y_new: Array
    slope: Array
    slope_new: Array | None
    context: Context
    stages: Sequence[Array] = ()  # for the slopes after the first, if they must be kept


class Run:
    """Its times count from an `origin`, so that a late start costs them no digits.

    The caller and the model's equations go by the clock, which is the origin plus such a time.
    A run of fixed steps without events needs no origin, so there it is zero.
    """

    def __init__(self, flow: Flow, *, has_origin: bool = False) -> None:
        self.flow, self.epsilon, self.tiny = flow, flow.target.epsilon, flow.target.tiny
        self.record = record = Record()

        # Set by the caller before `start`.
        self._clock = record.scalar("t")
        self.y = record.array("y", flow.n)
        self.p = record.array("p", len(flow.dynamics.params))
        self._last_clock = record.scalar("t_end", uniform=True)
        self.dt = record.scalar("dt", uniform=True)

        self.origin, self.t, self.t_end = ZERO, self._clock, self._last_clock
        if has_origin:
            self.origin, self.t = record.scalar("origin", uniform=True), record.scalar("elapsed")
            self.t_end = record.scalar("last_elapsed", uniform=True)
        self.now = self.clock(self.t)

        self.status = record.scalar("status", Kind.INT)
        self.event = record.scalar("event", Kind.INT)  # the one that ended it, counted from 1
        self.steps = record.scalar("steps", Kind.INT)
        self.evaluations = record.scalar("evaluations", Kind.INT)
        self.t_start = record.scalar("t_start", uniform=True)
        self.direction = record.scalar("direction", uniform=True)

        # The step in progress.
        self.h = record.scalar("h")
        self.t_new = record.scalar("t_new")
        self.y_new = record.array("y_new", flow.n)
        self.slope = record.array("slope", flow.n)
        self.slope_new = record.array("slope_new", flow.n)
        self.has_slope = record.scalar("has_slope", Kind.BOOL)
        self.has_new_slope = record.scalar("has_new_slope", Kind.BOOL)
        self.modes = flow.modes.remade(record.array)
        self.context = Context(self.p, self.modes)
        self.roughness = FirstRoughness(record, len(flow.directions)) if flow.directions else None
        # The event that the caller wants a run with tangents to stop at, counted from 1, or 0.
        self.section = record.scalar("section", Kind.INT, uniform=True) if flow.directions else None

        times = self.now, self.h, self.clock(self.t_new)
        self.step = Step(*times, self.y, self.y_new, self.slope, self.slope_new, self.context)
        self.is_running = self.status.eq(Status.RUNNING)
        self.span = abs(self.t_end - self.t_start)
        # The spacing of floating-point times around the present step.
        self.time_rounding = self.epsilon * maximum(abs(self.t), abs(self.t_new))

    def clock(self, time: Node) -> Node:
        return self.origin + time

    def clock_rounding(self, time: Node) -> Node:
        """The shortest change of a time that the equations can notice."""
        return self.epsilon * abs(self.clock(time) if self.flow.dynamics.is_timed else time)

    def choose_origin(self, f: Builder) -> None:
        """The start, if the end is so near it that their difference is exact, and else zero."""
        if self.origin is not ZERO:
            first, last = self._clock, self._last_clock
            f.set(self.origin, select(2 * abs(last - first) <= abs(first), first, 0.0))
            f.update({self.t: first - self.origin, self.t_end: last - self.origin})

    def show_clock(self, f: Builder) -> None:
        """Before the caller reads the record."""
        if self.origin is not ZERO:
            f.set(self._clock, self.now)

    def is_before(self, a: Node, b: Node) -> Node:
        return self.direction * a < self.direction * b

    def end(self, f: Builder, status: Status, event: int | None = None) -> None:
        f.set(self.status, self.flow.target.code(status))
        if event is not None:
            f.set(self.event, event + 1)

    def count(self, f: Builder, evaluations: Node | int) -> None:
        f.set(self.evaluations, self.evaluations + evaluations)

    def evaluate(self, f: Builder, t: Node, y: Array, slope: Array, *, hot: bool = False) -> None:
        f.call(self.flow.derivative, self.clock(t), y, *self.context, slope, hot=hot)
        self.count(f, 1)

    def project(self, f: Builder, t: Node, y: Array) -> None:
        if self.flow.project:
            f.call(self.flow.project, self.clock(t), y, *self.context)

    def observe(self, f: Builder, out: Observation) -> None:
        f.call(self.flow.observe, self.now, self.y, *self.context, *out)

    def copy_of_context(self, f: Builder) -> Context:
        modes = self.modes.remade(f.scratch)
        for own, shared in zip(modes, self.modes, strict=True):
            f.copy(own, shared)
        return Context(self.p, modes)
