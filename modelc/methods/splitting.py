"""Symplectic methods that alternate kicks of the velocities with drifts of the coordinates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from modelc.ir.builder import Builder
from modelc.ir.dynamics import TIME, indices_in
from modelc.ir.graph import ZERO, Node, walk
from modelc.ir.program import Array, Function
from modelc.methods.scheme import Scheme
from modelc.motion.binding import Formula
from modelc.motion.flow import Flow
from modelc.motion.protocol import Motion
from modelc.motion.run import Step
from modelc.threads import cached_property

# Shares of the step: a kick, a drift, a kick, and so on.
SYMPLECTIC_EULER = (1.0, 1.0)
VERLET = (0.5, 1.0, 0.5)
_OUTER = 1 / (2 - 2 ** (1 / 3))
_INNER = 1 - 2 * _OUTER
_FIRST_DRIFT, _SECOND_DRIFT = _OUTER / 2, (_OUTER + _INNER) / 2
# It starts with a drift, which keeps every force evaluation inside the step.
YOSHIDA4 = (0.0, _FIRST_DRIFT, _OUTER, _SECOND_DRIFT, _INNER, _SECOND_DRIFT, _OUTER, _FIRST_DRIFT)


def obstacle(motion: Motion) -> str | None:
    """Why the motion does not split into kicks and drifts, if it does not."""
    dynamics, count = motion.dynamics, len(motion.dynamics.states) - motion.dynamics.extras
    for i in range(count, len(dynamics.states)):
        if dynamics.rates[i] is not ZERO:
            return f"its extra state {dynamics.states[i]} has a rate, and is not only held"
    if count % 2 or list(dynamics.solved) != list(range(count // 2, count)):
        return "its states are not coordinates and their velocities"
    fast = indices_in([*dynamics.force, *dynamics.inertia], "state") & set(dynamics.solved)
    if fast:
        return f"its accelerations depend on the velocity {dynamics.states[min(fast)]}"
    rates = list(dynamics.rates.values())
    if min(indices_in(rates, "state"), default=count) < count // 2 or TIME in walk(rates):
        return "its kinetic energy depends on the coordinates or on time"
    return None


class Splitting(Scheme):
    def __init__(self, flow: Flow, shares: Sequence[float]) -> None:
        super().__init__(flow)
        self.shares, self._half = shares, len(flow.dynamics.solved)
        self.needs_slope = shares[0] != 0
        self.gives_slope = len(shares) % 2 == 1

    @cached_property
    def _velocities(self) -> Function:
        f = Formula(self.flow, "velocities", "The coordinates' rates, from the momenta.")
        rates = self.flow.motion.dynamics.rates
        f.assign(f.output("rates", self._half), [rates[i] for i in range(self._half)])
        return self.flow.carried(f.finish(), ["y", "rates"])

    def _each_half(self, f: Builder) -> Iterator[Node]:
        """The numbers of the coordinates, in the state and in each of any tangents."""
        for first in range(0, self.flow.n, len(self.flow.dynamics.states)):
            for i in f.range(self._half, parallel=True):
                yield first + i

    def _rates(self, f: Builder, step: Step) -> tuple[Array, int]:
        """The array that holds the coordinates' rates, and where in it they start."""
        if self.flow.motion.is_second_order:
            return step.y_new, self._half
        rates = f.scratch("rates", self.flow.n if self.flow.directions else self._half)
        f.call(self._velocities, step.t, step.y_new, *step.context, rates, hot=True)
        return rates, 0

    def step(self, f: Builder, step: Step) -> int:
        y, half = step.y_new, self._half
        if y is not step.y:
            f.copy(y, step.y)
        later = step.slope_new or f.scratch("slope", self.flow.n)
        elapsed, evaluations = 0.0, 0
        for position, share in enumerate(self.shares):
            if position % 2:
                rates, offset = self._rates(f, step)
                for i in self._each_half(f):
                    f.set(y[i], y[i] + share * step.h * rates[offset + i])
                elapsed += share
            elif share:
                slope = later if position else step.slope
                if position:
                    time = step.t_new if elapsed == 1 else step.t + elapsed * step.h
                    f.call(self.flow.derivative, time, y, *step.context, slope, hot=True)
                    evaluations += 1
                for i in self._each_half(f):
                    f.set(y[half + i], y[half + i] + share * step.h * slope[half + i])
        if self.gives_slope and step.slope_new:
            rates, offset = self._rates(f, step)
            for i in self._each_half(f):
                f.set(later[i], rates[offset + i])
        return evaluations
