"""The form for any model: M and the forces as graphs, and M factored as it stands."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, state, varies
from modelc.ir.graph import ONE, Node, Operand, dependents, substitute
from modelc.ir.matrices.linear import Factors, factor
from modelc.ir.program import Array
from modelc.ir.rewrite import cancel_factors
from modelc.motion.binding import Formula
from modelc.motion.many_rows import SharedProjector, projector_for
from modelc.motion.projector import Projector, damping, row_times
from modelc.motion.protocol import Byproducts
from modelc.threads import cached_property

_ROUNDINGS_PER_ROW = 4  # that elimination can leave in a pivot, which is lost if it is no larger


def mass_sign(dynamics: Dynamics, mass: Factors, epsilon: Operand) -> Node:
    return mass.orientation(_ROUNDINGS_PER_ROW * (len(dynamics.solved) + 1) * epsilon)


class DenseMotion:
    """A form that has a quicker way to solve with M needs only a `factor` of its own."""

    bodies = 0

    def __init__(self, dynamics: Dynamics, epsilon: Operand) -> None:
        self.dynamics, self.rows, self._epsilon = dynamics, dynamics.constraints, epsilon
        self.is_second_order = dynamics.is_second_order
        self._is_diagonal = dynamics.has_diagonal_mass
        self.can_degenerate = not self._is_diagonal or bool(dependents(dynamics.inertia, varies))

    @cached_property
    def accelerations(self) -> list[Node] | None:
        """Where they need no solve."""
        if self.rows or not self._is_diagonal:
            return None
        pairs = ((force, self.dynamics.mass[i, i]) for i, force in enumerate(self.dynamics.force))
        return [a if m is ONE else cancel_factors(a, m, varies) for a, m in pairs]

    def factor(self, f: Builder) -> Factors:
        return factor(f, self.dynamics.mass, len(self.dynamics.solved), self.dynamics.symmetric)

    def write_rates(self, f: Formula, dydt: Array) -> Byproducts:
        dynamics, mass, found = self.dynamics, self.factor(f), Byproducts()
        slopes = list(dynamics.rates.values())
        if self.rows:
            damped = damping(self._epsilon, dynamics)
            projector = projector_for(f, mass, len(dynamics.solved), self.rows, damped)
            slopes, found = constrained_rates(dynamics, mass, projector)
        elif self.accelerations is not None:
            slopes += self.accelerations
        else:
            slopes += mass.solve(dynamics.force)
        if self.can_degenerate:
            found = found._replace(mass_sign=mass_sign(dynamics, mass, self._epsilon))
        by_state = dict(zip([*dynamics.rates, *dynamics.solved], slopes, strict=True))
        f.update({dydt[i]: by_state[i] for i in sorted(by_state)})
        return found

    @property
    def has_energy(self) -> bool:
        return self.dynamics.energy() is not None

    def energy(self, f: Formula) -> Node:
        energy = self.dynamics.energy()
        assert energy is not None
        return energy

    def written_out(self) -> Dynamics:
        return self.dynamics


class TreeMotion(DenseMotion):
    """For a mass that was kept as a tree."""

    def factor(self, f: Builder) -> Factors:
        assert self.dynamics.tree is not None
        return self.dynamics.tree.factors


def constrained_rates(
    dynamics: Dynamics, mass: Factors, projector: Projector | SharedProjector
) -> tuple[list[Node], Byproducts]:
    """Forces are evaluated at the projected velocity, which singular positions need."""
    rows = dynamics.constraints
    change, _ = projector.correction([c.velocity for c in rows])
    projected = {state(i): state(i) + d for i, d in zip(dynamics.solved, change, strict=True)}
    groups = (dynamics.rates.values(), dynamics.force, [c.bias for c in rows])
    rates, force, biases = (substitute(list(group), projected) for group in groups)
    free = mass.solve(force)
    misses = [row_times(c.row, free) + bias for c, bias in zip(rows, biases, strict=True)]
    change, multipliers = projector.correction(misses)
    solved = [a + d for a, d in zip(free, change, strict=True)]
    return [*rates, *solved], Byproducts(None, multipliers)
