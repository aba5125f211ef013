"""The record of one run: its settings, its state, and the step in progress."""

from __future__ import annotations

from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, maximum
from modelc.ir.program import Array, Record
from modelc.motion.flow import Context, System
from modelc.motion.status import Status


@dataclass(frozen=True)
class Step:
    """What a scheme reads and writes to take one step. `y_new` may be `y` itself."""

    t: Node
    h: Node
    t_new: Node
    y: Array
    y_new: Array
    slope: Array
    slope_new: Array | None
    context: Context


class Run:
    def __init__(self, system: System) -> None:
        self.system = system
        self.epsilon = system.target.epsilon
        self.record = record = Record()
        n = system.n

        # Set by the caller before `start`.
        self.t = record.scalar("t")
        self.y = record.array("y", n)
        self.p = record.array("p", len(system.dynamics.params))
        self.t_end = record.scalar("t_end", uniform=True)
        self.dt = record.scalar("dt", uniform=True)

        self.status = record.scalar("status", Kind.INT)
        self.event = record.scalar("event", Kind.INT)  # the terminal one, counted from 1
        self.steps = record.scalar("steps", Kind.INT)
        self.evaluations = record.scalar("evaluations", Kind.INT)
        self.t_start = record.scalar("t_start", uniform=True)
        self.direction = record.scalar("direction", uniform=True)

        self.h = record.scalar("h")
        self.t_new = record.scalar("t_new")
        self.y_new = record.array("y_new", n)
        self.slope = record.array("slope", n)
        self.slope_new = record.array("slope_new", n)
        self.has_slope = record.scalar("has_slope", Kind.BOOL)
        self.has_new_slope = record.scalar("has_new_slope", Kind.BOOL)
        self.context: Context = [self.p]
        if system.mode.size:
            self.context = [self.p, record.array("mode", system.mode.size)]

    @property
    def step(self) -> Step:
        return Step(
            self.t, self.h, self.t_new, self.y, self.y_new, self.slope, self.slope_new, self.context
        )

    @property
    def is_running(self) -> Node:
        return self.status.eq(int(Status.RUNNING))

    @property
    def tick(self) -> Node:
        """The spacing of floating-point times around the present step."""
        return self.epsilon * maximum(abs(self.t), abs(self.t_new))

    def is_before(self, a: Node, b: Node) -> Node:
        return self.direction * a < self.direction * b

    def end(self, f: Builder, status: Status) -> None:
        f.set(self.status, int(status))

    def count(self, f: Builder, evaluations: Node | int) -> None:
        f.set(self.evaluations, self.evaluations + evaluations)

    def evaluate(self, f: Builder, t: Node, y: Array, slope: Array, *, hot: bool = False) -> None:
        f.call(self.system.derivative, t, y, *self.context, slope, hot=hot)
        self.count(f, 1)
