"""Write a run's samples and events into buffers that the caller owns."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, any_of, integer
from modelc.ir.program import Array
from modelc.motion.run import Run


class Recorder:
    """A row is a time and a state. `log` holds `log_rows` rows for each event in turn.

    `times` are the requested ones, and end with one that is never reached.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.width = run, run.flow.n + 1
        record = run.record
        self.times = Array("times", 0, writable=False, uniform=True)
        self.samples, self.log = Array("samples", 0), Array("log", 0)
        self.step_rows = record.scalar("step_rows", Kind.INT, uniform=True)
        self.keeps_steps = self.step_rows > 0
        self.log_rows = record.scalar("log_rows", Kind.INT, uniform=True)
        self.drains_log = record.scalar("drains_log", Kind.BOOL, uniform=True)
        self.rows = record.scalar("rows", Kind.INT)
        self.next_time = record.scalar("next_time")
        self.logged = record.array("logged", run.flow.dynamics.logs)

    def accept_buffers(self, f: Builder) -> list[Array]:
        return [f.accept(buffer) for buffer in (self.times, self.samples, self.log)]

    def start(self, f: Builder) -> None:
        f.assign([self.rows, self.next_time], [0, self.times[0] - self.run.origin])
        f.clear(self.logged)

    @property
    def has_room(self) -> Node:
        log_is_full = any_of(count >= self.log_rows for count in self.logged)
        samples_fit = ~self.keeps_steps | (self.rows < self.step_rows)
        return samples_fit & ~(self.drains_log & log_is_full)

    def is_due(self, time: Node) -> Node:
        return self.run.direction * self.next_time <= self.run.direction * time

    def write(self, f: Builder, buffer: Array, row: Node, time: Node, y: Array) -> None:
        first = f.let("first", row * self.width)
        f.set(buffer[first], self.run.clock(time))
        for i in f.range(y.size, parallel=True):
            f.set(buffer[first + 1 + i], y[i])

    def sample(self, f: Builder, y: Array) -> None:
        self.write(f, self.samples, self.rows, self.next_time, y)
        following = self.times[self.rows + 1] - self.run.origin
        f.update({self.rows: self.rows + 1, self.next_time: following})

    def keep_step(self, f: Builder) -> None:
        with f.when(self.keeps_steps):
            self.write(f, self.samples, self.rows, self.run.t, self.run.y)
            f.set(self.rows, self.rows + 1)

    def log_event(self, f: Builder, number: Node, time: Node, y: Array) -> None:
        with f.when(self.logged[number] < self.log_rows):
            self.write(f, self.log, number * self.log_rows + integer(self.logged[number]), time, y)
            f.set(self.logged[number], self.logged[number] + 1)
