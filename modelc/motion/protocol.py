"""What every form of motion offers. A form exists to exploit one structure of the equations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Constraint, Dynamics
from modelc.ir.graph import Node
from modelc.ir.matrices.linear import Factors
from modelc.ir.program import Array
from modelc.motion.binding import Formula


class Byproducts(NamedTuple):
    """What solving for the accelerations finds on the way."""

    mass_sign: Node | None = None  # of the determinant, or 0; only if the mass `can_degenerate`
    multipliers: Sequence[Node] = ()  # of each row


class Motion(Protocol):
    """The rates of the positions, and M·u' = force + Jᵀλ for the velocities u.

    A method that takes a builder may add statements to it, so a form is free to use loops.
    """

    dynamics: Dynamics
    rows: Sequence[Constraint]  # of J
    bodies: int  # that act in pairs
    is_second_order: bool  # the first states are coordinates, then exactly their velocities
    can_degenerate: bool  # M must be watched as the run goes, not only checked at its start

    def write_rates(self, f: Formula, dydt: Array) -> Byproducts: ...

    def factor(self, f: Builder) -> Factors:
        """M, ready to solve with."""

    @property
    def has_energy(self) -> bool: ...

    def energy(self, f: Formula) -> Node: ...

    def written_out(self) -> Dynamics:
        """With every equation as a graph, however long."""
