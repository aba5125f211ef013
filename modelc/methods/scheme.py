"""What the driver asks of a method, and the interpolant that most of them share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along
from modelc.ir.graph import ONE, ZERO, Kind, Node, is_finite, select
from modelc.ir.program import Array
from modelc.methods.tolerance import Tolerance
from modelc.motion.flow import Flow
from modelc.motion.run import Run, Step


class Scheme(ABC):
    """One method on one model."""

    needs_slope = True  # reads dy/dt at the start of the step
    gives_slope = False  # writes dy/dt at its end
    is_explicit = True
    interpolant_terms = 3

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.shared: Callable[[Builder, Step], None] | None = (
            None  # an export's stand-in for `step`
        )

    def attach(self, run: Run) -> None:
        """Add to the record what must outlive one call of the driver."""
        self.run = run
        self.terms = [
            run.record.array(f"term{k + 1}", self.flow.n) for k in range(self.interpolant_terms)
        ]

    @abstractmethod
    def step(self, f: Builder, step: Step) -> Node | int:
        """Write the new state. Returns how often it evaluates the right-hand side."""

    def operations(self, rates: float) -> float:
        """That a step takes beside evaluating the equations, which takes `rates`."""
        return 0

    def take(self, f: Builder, step: Step) -> Node | int:
        """A step of a run. An export counts no evaluations."""
        if self.shared is None:
            return self.step(f, step)
        self.shared(f, step)
        return 0

    def prepare(self, f: Builder) -> None:
        """Compute, once for each new state of the run, what every attempt from it needs."""
        if self.needs_slope:
            self.run.evaluate(f, self.run.t, self.run.y, self.run.slope, hot=True)

    def fit_interpolant(self, f: Builder) -> None:
        """The cubic Hermite polynomial, which keeps every order up to four."""
        run = self.run
        if not self.needs_slope:
            with f.when(~run.has_slope):
                run.evaluate(f, run.t, run.y, run.slope)
        if not self.gives_slope:
            run.evaluate(f, run.t_new, run.y_new, run.slope_new)
            f.set(run.has_new_slope, True)
        for i in f.range(self.flow.n, parallel=True):
            change = run.y_new[i] - run.y[i]
            bend = run.h * run.slope[i] - change
            twist = change - run.h * run.slope_new[i] - bend
            twist = select(is_finite(twist), twist, 0.0)
            f.assign([term[i] for term in self.terms[:3]], [change, bend, twist])

    def interpolate(self, f: Builder, time: Node, y: Array, dydt: Array) -> None:
        """y + θ(a + (1 - θ)(b + θ(c + ...))), where θ goes from 0 to 1 over the step."""
        run = self.run
        inverse = f.let("inverse", 1 / run.h)
        theta = f.let("theta", (time - run.t) * inverse)
        for i in f.range(self.flow.n, parallel=True):
            change = _nested([term[i] for term in self.terms], theta)
            f.update({y[i]: run.y[i] + change, dydt[i]: along([change], {theta: ONE})[0] * inverse})


class AdaptiveScheme(Scheme):
    error_order: int  # the power of the step size in the error estimate

    def attach(self, run: Run) -> None:
        super().attach(run)
        self.tolerance = Tolerance(run)
        self.is_retry = run.record.scalar("is_retry", Kind.BOOL)  # the last attempt was rejected

    @abstractmethod
    def attempt(self, f: Builder) -> Node:
        """Write the run's new state. Returns its error, which is acceptable up to 1."""

    def propose(self, f: Builder) -> Node | None:
        """The size of the next step, or None to leave that to the errors of past ones."""
        return None

    def slopes_at_ends(self, f: Builder) -> tuple[Array, Array]:
        """Of the step just attempted."""
        return self.run.slope, self.run.slope_new

    def duration(self, h: Node, i: Node) -> Node:
        """For how much of a step an error in a state's rate adds up."""
        return h

    def steadied(self, growth: Node) -> Node:
        """The factor from this step's size to the next, given the one that its error allows."""
        return growth

    def commit(self, f: Builder) -> None:
        """Called once the run has moved to the new state."""


def _nested(terms: Sequence[Node], theta: Node) -> Node:
    result = ZERO
    for k, term in reversed(list(enumerate(terms))):
        result = (1 - theta if k % 2 else theta) * (term + result)
    return result
