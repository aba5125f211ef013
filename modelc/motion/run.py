"""The part of a run's record that methods, events and the driver share."""

from __future__ import annotations

from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, maximum
from modelc.ir.program import Array, Record
from modelc.motion.binding import Context, Observation
from modelc.motion.flow import Flow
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


class Run:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.epsilon, self.tiny = flow, flow.target.epsilon, flow.target.tiny
        self.record = record = Record()

        # Set by the caller before `start`.
        self.t = record.scalar("t")
        self.y = record.array("y", flow.n)
        self.p = record.array("p", len(flow.dynamics.params))
        self.t_end = record.scalar("t_end", uniform=True)
        self.dt = record.scalar("dt", uniform=True)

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

        self.step = Step(
            self.t, self.h, self.t_new, self.y, self.y_new, self.slope, self.slope_new, self.context
        )
        self.is_running = self.status.eq(int(Status.RUNNING))
        self.span = abs(self.t_end - self.t_start)
        # The spacing of floating-point times around the present step.
        self.time_rounding = self.epsilon * maximum(abs(self.t), abs(self.t_new))

    def is_before(self, a: Node, b: Node) -> Node:
        return self.direction * a < self.direction * b

    def end(self, f: Builder, status: Status, event: int | None = None) -> None:
        f.set(self.status, self.flow.target.code(status))
        if event is not None:
            f.set(self.event, event + 1)

    def count(self, f: Builder, evaluations: Node | int) -> None:
        f.set(self.evaluations, self.evaluations + evaluations)

    def evaluate(self, f: Builder, t: Node, y: Array, slope: Array, *, hot: bool = False) -> None:
        f.call(self.flow.derivative, t, y, *self.context, slope, hot=hot)
        self.count(f, 1)

    def project(self, f: Builder, t: Node, y: Array) -> None:
        if self.flow.project:
            f.call(self.flow.project, t, y, *self.context)

    def observe(self, f: Builder, out: Observation) -> None:
        f.call(self.flow.observe, self.t, self.y, *self.context, *out)

    def copy_of_context(self, f: Builder) -> Context:
        modes = self.modes.remade(f.scratch)
        for own, shared in zip(modes, self.modes, strict=True):
            f.copy(own, shared)
        return Context(self.p, modes)
