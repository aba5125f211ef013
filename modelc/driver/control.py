"""The choice of step size: a fixed grid, or control of an error estimate."""

from __future__ import annotations

import math
from abc import abstractmethod

from modelc.driver.resolution import coarseness
from modelc.ir.builder import Builder
from modelc.ir.graph import (
    ZERO,
    Kind,
    Node,
    apply,
    clamp,
    integer,
    is_finite,
    maximum,
    minimum,
    real,
    select,
    sqrt,
)
from modelc.ir.program import Array
from modelc.methods.scheme import Scheme
from modelc.motion.run import Run
from modelc.motion.status import Status

GRID_SLACK = 1e-9  # an end this share of a step past the grid takes no step of its own
_SAFETY, _MOST_SHRINKING, _MOST_GROWTH = 0.9, 0.2, 10.0


def _finish_attempt(f: Builder, run: Run, good: Node) -> Node:
    """Project a good new state, and say which failure, if any, the attempt met."""
    if run.system.project:
        with f.when(good):
            f.call(run.system.project, run.t_new, run.y_new, *run.context)
    nonfinite = select(f.all_finite(run.y_new), int(Status.RUNNING), int(Status.NONFINITE))
    return f.let(
        "trouble", select(run.system.is_regular(run.context), nonfinite, int(Status.SINGULAR))
    )


class FixedGrid:
    """Steps end on t0 + k·dt, so that rounding does not build up, and the last on the end time."""

    def __init__(self, run: Run, scheme: Scheme) -> None:
        self.run, self.scheme = run, scheme
        self.index = run.record.scalar("grid_index", Kind.INT)
        self.count = run.record.scalar("grid_count", Kind.INT, uniform=True)
        self.target = run.record.scalar("grid_time")

    def start(self, f: Builder) -> None:
        run = self.run
        spacing = 4 * run.epsilon * maximum(abs(run.t), abs(run.t_end))
        with f.when((run.dt > spacing) & is_finite(run.dt)):
            steps = abs(run.t_end - run.t) / run.dt - maximum(GRID_SLACK, 0.5 * spacing / run.dt)
            f.assign([self.index, self.count], [1, integer(-apply("floor", -steps))])
        with f.otherwise():
            run.end(f, Status.BAD_ARGUMENT)

    def aim(self, f: Builder) -> None:
        run = self.run
        on_grid = run.t_start + real(self.index) * (run.direction * run.dt)
        f.set(self.target, select(self.index >= self.count, run.t_end, on_grid))
        f.set(run.t_new, self.target)

    def attempt(self, f: Builder) -> Node:
        run = self.run
        whole, span = run.direction * run.dt, run.t_new - run.t
        f.set(
            run.h,
            select(
                abs(span - whole) <= 2 * run.epsilon * (abs(run.t) + abs(run.t_start) + run.dt),
                whole,
                span,
            ),
        )
        run.count(f, self.scheme.step(f, run.step))
        f.set(run.status, _finish_attempt(f, run, run.is_running))
        return run.is_running

    def commit(self, f: Builder) -> None:
        f.set(self.index, self.index + select(self.run.t.eq(self.target), 1, 0))


class AdaptiveScheme(Scheme):
    error_order: int  # the power of the step size in the error estimate
    proposes_steps = False

    @abstractmethod
    def attempt(self, f: Builder, control: ErrorControl) -> Node:
        """Write the run's new state. Returns its error, which is acceptable up to 1."""

    def propose(self, f: Builder, control: ErrorControl) -> Node:
        """The size of the next step, for a scheme that `proposes_steps`."""
        raise NotImplementedError

    def commit(self, f: Builder) -> None:
        """Called once the run has moved to the new state."""


class ErrorControl:
    def __init__(self, run: Run, scheme: AdaptiveScheme) -> None:
        self.run, self.scheme = run, scheme
        record = run.record
        self.rtol = record.scalar("rtol", uniform=True)
        self.atol = record.array("atol", run.system.n)
        self.max_dt = record.scalar("max_dt", uniform=True)
        self.proposal = record.scalar("proposal")  # 0 until the first step has been chosen
        self.rejected = record.scalar("rejected", Kind.INT)
        self.is_retry = record.scalar("is_retry", Kind.BOOL)
        self.orientation = record.scalar("orientation")

    def scale(self, i: Node, other: Array | None = None) -> Node:
        size = abs(self.run.y[i]) if other is None else maximum(abs(self.run.y[i]), abs(other[i]))
        return self.atol[i] + self.rtol * size + self.run.system.target.tiny

    def allowance(self, size: Node) -> Node:
        """The error that a quantity of this size may have."""
        return self.rtol * size + self.atol[0]

    def norm(self, f: Builder, name: str, values: Array, other: Array | None = None) -> Node:
        """The root mean square of the first n values, in units of the tolerance."""
        n = self.run.system.n
        return sqrt(f.sum(name, n, lambda i: (values[i] / self.scale(i, other)) ** 2) / n)

    def start(self, f: Builder) -> None:
        f.assign([self.proposal, self.rejected, self.is_retry], [self.run.dt, 0, False])
        with f.when(~(self.run.dt >= 0)):
            self.run.end(f, Status.BAD_ARGUMENT)

    def aim(self, f: Builder) -> None:
        run = self.run
        if run.system.watches_mass:
            f.set(self.orientation, run.context[1][0])
        if self.scheme.proposes_steps:
            own = f.let("own", self.scheme.propose(f, self))
            capped = self.is_retry | (run.steps.eq(0) & (self.proposal > 0))
            f.set(self.proposal, select(capped, minimum(own, self.proposal), own))
        else:
            with f.when(self.proposal.eq(0)):
                self._choose_first_step(f)
        size = minimum(maximum(self.proposal, self._smallest), self.max_dt)
        lands = abs(run.t_end - run.t) <= minimum(1.01 * size, self.max_dt)
        f.set(run.t_new, select(lands, run.t_end, run.t + run.direction * size))

    @property
    def _smallest(self) -> Node:
        return 4 * self.run.epsilon * abs(self.run.t) + self.run.system.target.tiny

    def _choose_first_step(self, f: Builder) -> None:
        """From the size of the solution and its first two derivatives (Hairer, Nørsett, Wanner)."""
        run = self.run
        span = abs(run.t_end - run.t)
        size, speed = (
            f.let("size", self.norm(f, "sizes", run.y)),
            f.let("speed", self.norm(f, "speeds", run.slope)),
        )
        guess = select(
            (size > 1e-5) & (speed > 1e-5) & is_finite(speed),
            0.01 * size / speed,
            1e-6 * minimum(span, 1.0),
        )
        trial = f.let("trial", minimum(guess, 0.5 * span))
        f.fill(run.y_new, lambda i: run.y[i] + run.direction * trial * run.slope[i])
        run.evaluate(f, run.t + run.direction * trial, run.y_new, run.slope_new)
        f.fill(run.slope_new, lambda i: run.slope_new[i] - run.slope[i])
        change = f.let("change", maximum(speed, self.norm(f, "bends", run.slope_new) / trial))
        best = minimum(100 * trial, (0.01 / change) ** (1 / self.scheme.error_order))
        f.set(self.proposal, select(best > 0, best, trial))

    def attempt(self, f: Builder) -> Node:
        run = self.run
        f.set(run.h, run.t_new - run.t)
        if run.system.watches_mass:
            f.set(run.context[1][0], self.orientation)
        error = f.let("error", self.scheme.attempt(f, self))
        if (ratio := coarseness(f, run)) is not ZERO:
            error = f.let("error", maximum(error, ratio**self.scheme.error_order))
        trouble = _finish_attempt(f, run, error <= 1)
        accepted = f.let("accepted", (error <= 1) & trouble.eq(int(Status.RUNNING)) & run.h.ne(0))
        ideal = _SAFETY / _root(error, self.scheme.error_order)
        factor = select(ideal >= 0, clamp(ideal, _MOST_SHRINKING, _MOST_GROWTH), _MOST_SHRINKING)
        with f.when(accepted):
            if not self.scheme.proposes_steps:
                size = abs(run.h) * select(self.is_retry, minimum(factor, 1.0), factor)
                was_cut_short = abs(run.h) < 0.5 * minimum(self.proposal, self.max_dt)
                f.set(self.proposal, select(was_cut_short, maximum(size, self.proposal), size))
        with f.otherwise():
            f.set(self.proposal, abs(run.h) * select(error > 1, factor, _MOST_SHRINKING))
            f.set(self.rejected, self.rejected + 1)
            if run.system.watches_mass:
                f.set(run.context[1][0], self.orientation)
            with f.when(~(abs(run.h) > 2 * self._smallest)):
                vanished = select(
                    error.eq(error), int(Status.STEP_TOO_SMALL), int(Status.NONFINITE)
                )
                f.set(run.status, select(trouble < 0, trouble, vanished))
        f.set(self.is_retry, ~accepted)
        return accepted

    def commit(self, f: Builder) -> None:
        self.scheme.commit(f)


def _root(x: Node, n: int) -> Node:
    if not math.log2(n).is_integer():
        return x ** (1 / n)
    for _ in range(int(math.log2(n))):
        x = sqrt(x)
    return x
