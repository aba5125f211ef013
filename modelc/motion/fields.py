"""The added accelerations of bodies: one formula for all that share it, and a loop over those."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, state
from modelc.ir.graph import ZERO, Node, integer, substitute
from modelc.ir.program import Array, table


@dataclass(frozen=True)
class Field:
    """In `accelerations` the first states are one body's position and velocity."""

    accelerations: Sequence[Node]
    bodies: Array
    half: int  # the number of the first velocity

    def each_body(self, f: Builder) -> Iterator[list[Node]]:
        """A loop that gives the numbers of a body's states."""
        d = len(self.accelerations)
        for j in f.range(self.bodies.size, name="j"):
            first = f.let("first", integer(self.bodies[j]) * d)
            yield [first + (offset + k) for offset in (0, self.half) for k in range(d)]

    def at(self, nodes: Sequence[Node], y: Array, states: Sequence[Node]) -> list[Node]:
        return substitute(nodes, {state(k): y[i] for k, i in enumerate(states)})


def fields_of(dynamics: Dynamics) -> list[Field]:
    assert dynamics.pairs
    d, half = dynamics.pairs.dimensions, len(dynamics.solved)
    sharing = defaultdict[tuple[Node, ...], list[int]](list)
    for body in range(len(dynamics.force) // d):
        own = [state(offset + body * d + k) for offset in (0, half) for k in range(d)]
        generic = {leaf: state(k) for k, leaf in enumerate(own)}
        sharing[tuple(substitute(dynamics.force[body * d : (body + 1) * d], generic))].append(body)
    return [
        Field(formula, table("field_bodies", bodies), half)
        for formula, bodies in sharing.items()
        if set(formula) != {ZERO}
    ]
