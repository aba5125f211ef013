"""Graphs for any expression in a model's symbols, with what is known of its rates filled in."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp

from modelc.errors import ModelError
from modelc.ir.differentiate import jacobian
from modelc.ir.dynamics import Constraint, indices_in, rate, varies
from modelc.ir.graph import ZERO, Node, dependents, substitute
from modelc.lowering.convert import Converter
from modelc.mechanics.declaration import Declaration


class Expressions:
    """Deriving the equations tells it the explicit rates, and the states that are solved for."""

    def __init__(self, declaration: Declaration, *, shows_jumps: bool = False) -> None:
        self.declared = declaration
        self.converter = Converter(declaration, shows_jumps=shows_jumps)
        self._rates: dict[int, Node] = {}
        self.solved: list[int] = []
        self.speeds: list[Node] = []  # those states

    def graphs(self, exprs: Sequence[sp.Basic]) -> list[Node]:
        return self.finished(self.converter.convert(exprs))

    def finished(self, nodes: Sequence[Node]) -> list[Node]:
        """With inputs, and the derivatives that are known explicitly, filled in."""
        nodes = self.converter.fill_inputs(nodes)
        explicit = {rate(i): self._rates[i] for i in indices_in(nodes, "rate") if i in self._rates}
        return substitute(nodes, explicit) if explicit else nodes

    def without_rates(self, exprs: Sequence[sp.Basic], what: str) -> list[Node]:
        return self.in_states(self.converter.convert(exprs), what)

    def in_states(self, nodes: Sequence[Node], what: str) -> list[Node]:
        nodes = self.finished(nodes)
        if indices_in(nodes, "rate"):
            raise ModelError(f"{what} holds an acceleration. Write it in the states alone.")
        return nodes

    def in_parameters(self, expr: sp.Expr, what: str) -> Node:
        nodes = self.graphs([expr])
        if dependents(nodes, varies):
            raise ModelError(f"{what} may depend on parameters only.")
        return nodes[0]

    def split(self, residuals: Sequence[Node]) -> tuple[dict[tuple[int, int], Node], list[Node]]:
        """M and f of residuals M·u' - f."""
        accelerations = [rate(i) for i in self.solved]
        rows = jacobian(residuals, accelerations)
        mass = {(i, j): entry for i, row in enumerate(rows) for j, entry in row.items()}
        return mass, [-r for r in substitute(residuals, dict.fromkeys(accelerations, ZERO))]

    def constraint(self, name: str, expr: sp.Expr) -> Constraint:
        (node,) = self.without_rates([expr], f"The {name}")
        holonomic = indices_in([node], "state").isdisjoint(self.solved)
        (velocity,) = self.drift([node]) if holonomic else [node]
        (row,) = jacobian([velocity], self.speeds)
        if not indices_in([node], "state"):
            raise ModelError(
                f"The {name} holds no coordinate, so nothing can satisfy it. Remove it."
            )
        if not indices_in(row.values(), "state").isdisjoint(self.solved):
            raise ModelError(
                f"The {name} is not linear in the velocities. Only holonomic constraints, and "
                "those linear in the velocities, are supported."
            )
        (bias,) = self.drift([velocity])
        return Constraint(name, node if holonomic else None, velocity, row, bias)

    def drift(self, nodes: Sequence[Node]) -> list[Node]:
        """Their time derivatives, without the terms in the accelerations."""
        return self.finished(self.converter.total_derivative(nodes, frozen=self.speeds))
