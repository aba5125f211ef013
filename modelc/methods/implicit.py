"""Implicit Runge-Kutta methods: Gauss for long runs, Radau for stiff ones."""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.ir.builder import Builder
from modelc.ir.dynamics import state
from modelc.ir.graph import Node, dot, maximum, minimum, select, sqrt
from modelc.ir.linear import lu_functions
from modelc.ir.program import Array, Function, Variable
from modelc.ir.ranges import greater
from modelc.methods.explicit import stage_time, weighted
from modelc.methods.scheme import AdaptiveScheme, Scheme
from modelc.methods.tableaus import GAUSS4, RADAU, ROOT_3, ROOT_6, Tableau
from modelc.motion.binding import Context, Formula
from modelc.motion.flow import Flow
from modelc.motion.run import Run, Step
from modelc.threads import cached_property

_MOST_ITERATIONS = 50  # for a step that cannot be shortened
_MOST_ADAPTIVE_ITERATIONS = 8  # past this, a shorter step is cheaper
_SLOW_CONTRACTION = 0.05  # an iteration that keeps more of its error gets a new Jacobian
_CONVERGED = 1 / 8  # of a rounding, so that what is left over cannot build up into a drift
_SMALL_STATE = 1e4  # roundings of its own size, that any one state may still change by
# Hairer and Wanner's bounds on the iteration's error, as a share of the step's tolerance.
_LOOSEST_ITERATION, _ROUNDINGS = 0.03, 10
# In tolerances. A fast motion that is larger is real, as after a switch, and a long step would
# damp it away even if it is an oscillation.
_MOST_EXCUSED = 100
_DIVERGED = 10.0  # the error given to a step whose iteration failed, which about halves it


def _solve(
    f: Builder, flow: Flow, residual: Function, args: Sequence[Node | Array], y: Array, z: Array
) -> Node:
    """Newton's method for residual(*args, z, r) = 0, to round-off. Returns its iterations.

    `z` holds changes of `y`, and becomes NaN if the iteration fails.
    """
    size, epsilon = z.size, flow.target.epsilon
    factor, solve = lu_functions(size)
    g = Builder(f"factor_{residual.name}", "Factor the derivative of the residual.")
    inputs = [
        g.accept(p) if isinstance(p, Array) else g.scalar(p.name) for p in residual.params[:-1]
    ]
    matrix, swaps = g.output("matrix", size * size), g.output("swaps", size)
    flow.tangents.fill_matrix(g, residual, inputs, "z", matrix)
    g.call(factor, matrix, swaps)
    linearise = g.finish(constant_slope=True)

    matrix, swaps = f.scratch("matrix", size * size), f.scratch("swaps", size)
    r = f.scratch("r", size)
    count, last = f.variable("count", 0), f.variable("last", math.inf)
    is_slow, is_done = f.variable("is_slow", True), f.variable("is_done", False)
    gains, last_worst = f.variable("gains", False), f.variable("last_worst", math.inf)
    with f.repeat_while((~is_done | gains) & (count < _MOST_ITERATIONS)):
        with f.when(is_slow):
            f.call(linearise, *args, z, matrix, swaps)
        f.call(residual, *args, z, r)
        f.call(solve, matrix, swaps, r)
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
        f.set(is_done, (change <= _CONVERGED * epsilon * scale) | (is_close & (change >= last)))
        f.comment("A state in far smaller units goes on for as long as it gains.")
        f.update(
            {gains: (worst > _SMALL_STATE * epsilon) & (worst < last_worst), last_worst: worst}
        )
        f.set(is_slow, ~is_close & (change > _SLOW_CONTRACTION * last))
        f.update({last: change, count: count + 1})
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
        return z, self.tableau.stages * _solve(f, self.flow, self.residual, args, step.y, z)


class Gauss(Collocation):
    """It is symplectic in coordinates and momenta, so a Lagrangian is integrated in those."""

    tableau = GAUSS4
    needs_slope = False

    @cached_property
    def _canonical(self) -> Function | None:
        flow, dynamics = self.flow, self.flow.dynamics
        if dynamics.canonical is None or flow.has_modes:
            return None
        f = Formula(flow, "canonical", "The coordinates and momenta, and their rates.")
        values, rates = f.output("values", flow.n), f.output("rates", flow.n)
        momenta, forces = dynamics.canonical()
        held = [*map(state, dynamics.rates), *momenta]
        f.assign([*values, *rates], [*held, *dynamics.rates.values(), *forces])
        return f.finish()

    def _balance(self, f: Builder, t: Node, y: Array, context: Context) -> tuple[Array, Array]:
        if self._canonical is None:
            return super()._balance(f, t, y, context)
        values, rates = f.scratch("values", self.flow.n), f.scratch("rates", self.flow.n)
        f.call(self._canonical, t, y, *context, values, rates)
        return values, rates

    def step(self, f: Builder, step: Step) -> Node:
        n, root = self.flow.n, float(ROOT_3)
        start = f.scratch("start", n)
        f.copy(
            start, self._balance(f, step.t, step.y, step.context)[0] if self._canonical else step.y
        )
        z, evaluations = self._stages(f, step, start)
        change = f.scratch("change", n)
        f.fill(change, lambda i: root * (z[n + i] - z[i]))
        if self._canonical:
            for s, c in enumerate(self.tableau.c):
                stage = f.scratch("stage", n)
                for i in f.range(n, parallel=True):
                    f.set(stage[i], step.y[i] + z[s * n + i])
                rates = self._balance(f, stage_time(step, c), stage, step.context)[1]
                for i in f.range(n, parallel=True):
                    f.set(start[i], start[i] + 0.5 * step.h * rates[i])
            args: list[Node | Array] = [step.t_new, step.y, start, *step.context]
            _solve(f, self.flow, self._momentum_residual, args, step.y, change)
        f.fill(step.y_new, lambda i: step.y[i] + change[i])
        if self._canonical and self.flow.motion.can_degenerate:
            f.comment("Only the right-hand side notices a singular mass matrix.")
            f.call(self.flow.derivative, step.t, step.y_new, *step.context, change)
        return evaluations

    @cached_property
    def _momentum_residual(self) -> Function:
        n = self.flow.n
        f = Builder("momentum_equations", "How far y + z is from having the wanted momenta.")
        t, y, wanted = f.scalar("t"), f.input("y", n), f.input("wanted", n)
        context, z, r = self.flow.accept_context(f), f.input("z", n), f.output("r", n)
        moved = f.scratch("moved", n)
        f.fill(moved, lambda i: y[i] + z[i])
        values, _ = self._balance(f, t, moved, context)
        f.fill(r, lambda i: values[i] - wanted[i])
        return f.finish()


class Radau(Collocation, AdaptiveScheme):
    """Radau IIA, with the error estimate of Hairer and Wanner's Solving ODEs II, section IV.8."""

    tableau = RADAU
    error_order = 4
    _REAL_EIGENVALUE = 3 + 3 ** (2 / 3) - 3 ** (1 / 3)  # of the inverse of its matrix
    _ERROR_WEIGHTS = (float(-13 - 7 * ROOT_6) / 3, float(-13 + 7 * ROOT_6) / 3, -1 / 3)

    def attach(self, run: Run) -> None:
        super().attach(run)
        self.jacobian = run.record.array("jacobian", self.flow.n**2)
        self._diagonal = run.record.array("jacobian_diagonal", self.flow.n)
        self.z = run.record.array("z", 3 * self.flow.n)

    def step(self, f: Builder, step: Step) -> Node:
        n = self.flow.n
        z, evaluations = self._stages(f, step, step.slope)
        f.fill(step.y_new, lambda i: step.y[i] + z[2 * n + i])
        return evaluations

    def prepare(self, f: Builder) -> None:
        super().prepare(f)
        run, jacobian = self.run, self.jacobian
        f.call(self.flow.state_jacobian, run.now, run.y, *run.context, jacobian)
        f.comment("An infinite slope, as of a square root at zero, only slows the iteration.")
        f.fill(jacobian, lambda i: select(abs(jacobian[i]) < math.inf, jacobian[i], 0.0))
        for i in f.range(self.flow.n):
            f.set(self._diagonal[i], jacobian[i * (self.flow.n + 1)])

    def attempt(self, f: Builder) -> Node:
        run, n, z = self.run, self.flow.n, self.z
        converged = self._iterate(f)
        f.fill(run.y_new, lambda i: run.y[i] + z[2 * n + i])
        matrix, swaps = f.scratch("matrix", n * n), f.scratch("swaps", n)
        f.fill(matrix, lambda i: -self.jacobian[i])
        for i in f.range(n):
            f.set(matrix[i * (n + 1)], matrix[i * (n + 1)] + self._REAL_EIGENVALUE / run.h)
        factor, solve = lu_functions(n)
        f.call(factor, matrix, swaps)
        estimate, error = f.scratch("estimate", n), f.variable("error", 0.0)

        def filter_with(slope: Array) -> None:
            for i in f.range(n, parallel=True):
                stages = [z[s * n + i] for s in range(3)]
                f.set(estimate[i], slope[i] + dot(self._ERROR_WEIGHTS, stages) / run.h)
            f.call(solve, matrix, swaps, estimate)
            f.set(error, self.tolerance.norm(f, "squares", estimate))

        filter_with(run.slope)
        with f.when((error > 1) & (error < _MOST_EXCUSED) & self.is_retry & converged):
            f.comment("Very stiff components inflate the estimate; a second filtering damps them.")
            f.fill(estimate, lambda i: run.y[i] + estimate[i])
            run.evaluate(f, run.t, estimate, run.slope_new)
            filter_with(run.slope_new)
        return select(converged, error, maximum(error, _DIVERGED))

    def _iterate(self, f: Builder) -> Variable:
        """Simplified Newton iteration, with the Jacobian at the step's start, to the tolerance."""
        run, n, z = self.run, self.flow.n, self.z
        size = 3 * n
        matrix, swaps = f.scratch("matrix", size * size), f.scratch("swaps", size)
        r = f.scratch("r", size)
        blocks = [(s, k, float(a)) for s, row in enumerate(RADAU.a) for k, a in row.items()]
        for i in f.range(n):
            for j in f.range(n, name="j", parallel=True):
                entry = run.h * self.jacobian[i * n + j]
                f.update({matrix[(s * n + i) * size + k * n + j]: -a * entry for s, k, a in blocks})
        for i in f.range(size):
            f.assign([matrix[i * (size + 1)], z[i]], [matrix[i * (size + 1)] + 1, 0.0])
        factor, solve = lu_functions(size)
        f.call(factor, matrix, swaps)
        rtol, noise = self.tolerance.rtol, _ROUNDINGS * run.epsilon
        rounding = f.let("rounding", noise / maximum(rtol, _ROUNDINGS * noise))
        tolerance = f.let("tolerance", maximum(rounding, minimum(_LOOSEST_ITERATION, sqrt(rtol))))
        count, last = f.variable("count", 0), f.variable("last", math.inf)
        converged, diverged = f.variable("converged", False), f.variable("diverged", False)
        with f.repeat_while(~converged & ~diverged & (count < _MOST_ADAPTIVE_ITERATIONS)):
            f.call(
                self.residual, run.now, run.h, run.step.t_new, run.y, run.slope, *run.context, z, r
            )
            f.call(solve, matrix, swaps, r)
            f.fill(z, lambda i: z[i] - r[i])
            f.fill(run.y_new, lambda i: run.y[i] + z[2 * n + i])
            squares = f.variable("squares", 0.0)
            for i in f.range(n):
                # No iteration removes what is only rounding.
                scale = self.tolerance.scale(i, run.y_new) + self.tolerance.rounding[i] / rounding
                changes = [r[s * n + i] / scale for s in range(3)]
                f.set(squares, squares + dot(changes, changes))
            change = f.let("change", sqrt(squares / size))
            ratio = change / last
            settled = (count > 0) & (ratio < 1) & (ratio * change <= tolerance * (1 - ratio))
            f.update({converged: settled | (change <= rounding), diverged: ~(ratio < 1)})
            f.update({last: change, count: count + 1})
        run.count(f, 3 * count)
        return converged

    def slopes_at_ends(self, f: Builder) -> tuple[Array, Array]:
        h, (change, bend, twist) = self.run.h, self.terms
        first, last = f.scratch("first_slope", self.flow.n), f.scratch("last_slope", self.flow.n)
        self.fit_interpolant(f)
        f.fill(first, lambda i: (change[i] + bend[i]) / h)
        f.fill(last, lambda i: (change[i] - bend[i] - twist[i]) / h)
        return first, last

    def duration(self, h: Node, i: Node) -> Node:
        """A stiff state forgets an error within its own time constant."""
        return h / (1 + h * abs(self._diagonal[i]))

    def fit_interpolant(self, f: Builder) -> None:
        """The collocation polynomial; slopes at the ends would magnify stiff components' errors."""
        run, n = self.run, self.flow.n
        nodes = [float(c) for c in self.tableau.c[:2]]
        for i in f.range(n, parallel=True):
            change = run.y_new[i] - run.y[i]
            first, second = (
                (self.z[s * n + i] / c - change) / (1 - c) for s, c in enumerate(nodes)
            )
            twist = (second - first) / (nodes[1] - nodes[0])
            f.assign([term[i] for term in self.terms], [change, first - nodes[0] * twist, twist])
