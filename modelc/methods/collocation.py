"""What the implicit Runge-Kutta methods share: their stage equations, and a solve to round-off."""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.ir.builder import Builder
from modelc.ir.graph import Node, maximum, select
from modelc.ir.matrices.sparsity import Pattern
from modelc.ir.matrices.systems import System, system_for
from modelc.ir.program import Array, Function
from modelc.ir.ranges import greater
from modelc.methods.explicit import stage_time, weighted
from modelc.methods.scheme import Scheme
from modelc.methods.tableaus import Tableau
from modelc.motion.binding import Context
from modelc.motion.flow import Flow
from modelc.motion.run import Step
from modelc.threads import cached_property

_MOST_ITERATIONS = 50  # for a step that cannot be shortened
_SLOW_CONTRACTION = 0.05  # an iteration that keeps more of its error gets a new Jacobian
_CONVERGED = 1 / 8  # of a rounding, so that what is left over cannot build up into a drift
_MOST_NOISE = 100  # times the first residual, which may itself be no more than rounding
_SMALL_STATE = 1e4  # roundings of its own size, that any one state may still change by


def solve_to_round_off(
    f: Builder,
    flow: Flow,
    system: System,
    residual: Function,
    args: Sequence[Node | Array],
    y: Array,
    z: Array,
) -> Node:
    """Newton's method for residual(*args, z, r) = 0, to round-off. Returns its iterations.

    `z` holds changes of `y`, and becomes NaN if the iteration fails.
    """
    size, epsilon = z.size, flow.target.epsilon
    g = Builder(f"factor_{residual.name}", "Factor the derivative of the residual.")
    inputs = [
        g.accept(p) if isinstance(p, Array) else g.scalar(p.name) for p in residual.params[:-1]
    ]
    factors = system.factors(g.output)
    flow.tangents.fill_matrix(g, residual, inputs, "z", system, factors[0])
    g.call(system.factor(1), *factors)
    linearise = g.finish(constant_slope=True)

    factors, r = system.factors(f.scratch), f.scratch("r", size)
    count, last = f.variable("count", 0), f.variable("last", math.inf)
    is_slow, is_done = f.variable("is_slow", True), f.variable("is_done", False)
    gains, last_worst = f.variable("gains", False), f.variable("last_worst", math.inf)
    miss, first_miss = f.variable("last_miss", 0.0), f.variable("first_miss", 0.0)
    with f.repeat_while((~is_done | gains) & (count < _MOST_ITERATIONS)):
        with f.when(is_slow):
            f.call(linearise, *args, z, *factors)
        f.call(residual, *args, z, r)
        if not system.exchanges_rows:
            f.set(miss, f.largest("miss", size, lambda i: abs(r[i]), parallel=True))
            f.set(first_miss, select(count.eq(0), miss, first_miss))
        f.call(system.solve(1), *factors, r)
        change, scale = f.variable("change", 0.0), f.variable("scale", 0.0)
        for i in f.range(size):
            f.set(z[i], z[i] - r[i])
            f.update({change: maximum(change, abs(r[i])), scale: maximum(scale, abs(z[i]))})
        worst = f.variable("worst", 0.0)
        for i in f.range(y.size):
            f.set(scale, maximum(scale, abs(y[i])))
            for k in range(0, size, y.size):
                f.set(worst, greater(abs(r[k + i]) / (abs(y[i]) + abs(z[k + i])), worst))
        is_close = change <= epsilon**0.5 * scale
        has_settled = (change <= _CONVERGED * epsilon * scale) | (is_close & (change >= last))
        f.set(is_done, has_settled | (is_done & is_close))
        f.comment("A state in far smaller units goes on for as long as it gains.")
        f.update(
            {gains: (worst > _SMALL_STATE * epsilon) & (worst < last_worst), last_worst: worst}
        )
        f.set(is_slow, ~is_close & (change > _SLOW_CONTRACTION * last))
        f.update({last: change, count: count + 1})
    if not system.exchanges_rows:
        f.comment("Factors that have lost every digit make small changes to a z that is far off.")
        extent = f.largest("extent", y.size, lambda i: abs(y[i]), parallel=True)
        f.set(is_done, is_done & (miss <= _MOST_NOISE * first_miss + epsilon**0.5 * extent))
    with f.when(~is_done):
        f.fill(z, lambda _: math.nan)
    return count


class Collocation(Scheme):
    """Solves d/dt P(t, y) = F(t, y) for the stages' changes z of the state.

    P is the state itself, unless a subclass says otherwise.
    """

    tableau: Tableau
    is_explicit = False

    def _balance(self, f: Builder, t: Node, y: Array, context: Context) -> tuple[Array, Array]:
        """P and F."""
        slope = f.scratch("slope", self.flow.n)
        f.call(self.flow.derivative, t, y, *context, slope)
        return y, slope

    @property
    def _coupling(self) -> Pattern | None:
        """Of P and F together."""
        return self.flow.coupling

    @cached_property
    def _stage_system(self) -> System:
        return system_for(self.flow.n, self._coupling, self.tableau.stages)

    def operations(self, rates: float) -> float:
        return self._stage_system.colours * self.tableau.stages * rates + self._stage_system.updates

    @cached_property
    def residual(self) -> Function:
        n, tableau = self.flow.n, self.tableau
        f = Builder("stage_equations", "How far the stages are from the collocation conditions.")
        t, h, t_new = f.scalar("t"), f.scalar("h"), f.scalar("t_new")
        y, start, context = f.input("y", n), f.input("start", n), self.flow.accept_context(f)
        z, r = f.input("z", tableau.stages * n), f.output("r", tableau.stages * n)
        balances, step = [], Step(t, h, t_new, y, y, y, None, context)
        for s, c in enumerate(tableau.c):
            stage = f.scratch("stage", n)
            for i in f.range(n, parallel=True):
                f.set(stage[i], y[i] + z[s * n + i])
            balances.append((stage, *self._balance(f, stage_time(step, c), stage, context)))
        rates = [rate for _, _, rate in balances]
        for s, (stage, value, _) in enumerate(balances):
            for i in f.range(n, parallel=True):
                change = z[s * n + i] if value is stage else value[i] - start[i]
                f.set(r[s * n + i], change - weighted(tableau.a[s], rates, i, h))
        return f.finish()

    def _stages(self, f: Builder, step: Step, start: Array) -> tuple[Array, Node]:
        z = f.scratch("z", self.tableau.stages * self.flow.n)
        f.clear(z)
        args: list[Node | Array] = [step.t, step.h, step.t_new, step.y, start, *step.context]
        iterations = solve_to_round_off(
            f, self.flow, self._stage_system, self.residual, args, step.y, z
        )
        return z, self.tableau.stages * iterations
