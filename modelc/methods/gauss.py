"""Gauss-Legendre collocation, for long runs."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.dynamics import state
from modelc.ir.graph import Node
from modelc.ir.matrices.sparsity import Pattern
from modelc.ir.matrices.systems import system_for
from modelc.ir.program import Array, Function
from modelc.methods.collocation import Collocation, solve_to_round_off
from modelc.methods.explicit import stage_time
from modelc.methods.tableaus import GAUSS4, ROOT_3
from modelc.motion.binding import Context, Formula
from modelc.motion.coupling import states_under
from modelc.motion.run import Step
from modelc.threads import cached_property


class Gauss(Collocation):
    """It is symplectic in coordinates and momenta, so a Lagrangian is integrated in those."""

    tableau = GAUSS4
    needs_slope = False

    @cached_property
    def _canonical_graphs(self) -> list[Node]:
        """P and then F, if they are not simply the state and its rate."""
        dynamics = self.flow.dynamics
        if dynamics.canonical is None or self.flow.has_modes:
            return []
        momenta, forces = dynamics.canonical()
        pairs = {i: (state(i), rate) for i, rate in dynamics.rates.items()}
        pairs |= dict(zip(dynamics.solved, zip(momenta, forces, strict=True), strict=True))
        return [pairs[i][side] for side in (0, 1) for i in range(len(pairs))]

    @cached_property
    def _canonical(self) -> Function | None:
        if not self._canonical_graphs:
            return None
        f = Formula(self.flow, "canonical", "The coordinates and momenta, and their rates.")
        values, rates = f.output("values", self.flow.n), f.output("rates", self.flow.n)
        n = len(self._canonical_graphs) // 2
        f.assign([array[i] for array in (values, rates) for i in range(n)], self._canonical_graphs)
        return self.flow.carried(f.finish(), ["y", "values", "rates"], at_events=True)

    @property
    def _coupling(self) -> Pattern | None:
        if not self._canonical_graphs:
            return super()._coupling
        if self.flow.directions:
            return None
        n = self.flow.n
        # Rows must be exchanged if a state has no part in its own row of P.
        bits = states_under(self._canonical_graphs, n)
        if not all(bits[i] >> i & 1 for i in range(n)):
            return None
        return [bits[i] | bits[n + i] for i in range(n)]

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
            system = system_for(n, self._coupling)
            solve_to_round_off(f, self.flow, system, self._momentum_residual, args, step.y, change)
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
