"""A model as graphs: all that methods need to know of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from modelc.ir.graph import Node, symbol, walk
from modelc.ir.linear import Matrix

TIME = symbol("time")
DISTANCE_SQUARED = symbol("pair", 0)
FIRST_MASS = symbol("pair", 1)
SECOND_MASS = symbol("pair", 2)
TABLE_SLOPES = "slopes"  # the name of each array that a table's present segment indexes


def state(index: int) -> Node:
    return symbol("state", index)


def parameter(index: int) -> Node:
    return symbol("parameter", index)


def rate(index: int) -> Node:
    """The time derivative of a state."""
    return symbol("rate", index)


def group_of(node: Node) -> str | None:
    return str(node.value[0]) if node.op == "symbol" else None


def varies(node: Node) -> bool:
    """Whether a node is a symbol that changes during a run."""
    return group_of(node) not in (None, "parameter")


def indices_in(roots: Iterable[Node], group: str) -> set[int]:
    return {node.value[1] for node in walk(roots) if group_of(node) == group}


@dataclass(frozen=True)
class Pairs:
    """Bodies under one pair potential. Body i has coordinates i·dimensions, ... and mass i."""

    count: int
    dimensions: int
    potential: Node  # in DISTANCE_SQUARED, FIRST_MASS and SECOND_MASS


@dataclass(frozen=True)
class Constraint:
    """`velocity` = `row`·u + ... stays zero, and so does `position` if it is holonomic.

    Its second derivative is `row`·u' + `bias`, where u are the solved states.
    """

    name: str
    position: Node | None
    velocity: Node
    row: Mapping[int, Node]
    bias: Node

    def mapped(self, change: Callable[[list[Node]], list[Node]]) -> Constraint:
        own = [] if self.position is None else [self.position]
        velocity, bias, *rest = change([self.velocity, self.bias, *self.row.values(), *own])
        position = rest.pop() if own else None
        return Constraint(
            self.name, position, velocity, dict(zip(self.row, rest, strict=True)), bias
        )


@dataclass(frozen=True)
class Crossing:
    name: str | int
    guard: Node
    direction: int
    resets: Mapping[int, Node]
    terminal: bool


@dataclass(frozen=True)
class Contact:
    name: str | int
    gap: Constraint
    restitution: Node


@dataclass(frozen=True)
class Dynamics:
    """y' = `rates` for some states, and `mass`·u' = `force` for the `solved` states u."""

    states: Sequence[str]
    params: Sequence[str]
    rates: Mapping[int, Node]
    solved: Sequence[int]
    mass: Matrix
    force: Sequence[Node]
    symmetric: bool = True
    pairs: Pairs | None = None  # if given, it stands in for the five fields above
    # For a Lagrangian whose momenta are not constant multiples of its velocities: those momenta,
    # then their time derivatives.
    canonical: Callable[[], tuple[list[Node], list[Node]]] | None = None
    momenta: Sequence[Node] = ()  # a Lagrangian's, only if a switch in time can make them jump
    constraints: Sequence[Constraint] = ()
    events: Sequence[Crossing | Contact] = ()
    outputs: Mapping[str, Node] = field(default_factory=dict)

    @property
    def contacts(self) -> list[Contact]:
        return [event for event in self.events if isinstance(event, Contact)]

    @property
    def jumps(self) -> list[Crossing | Contact]:
        """The events that can change the state."""
        return [event for event in self.events if isinstance(event, Contact) or event.resets]

    @property
    def roots(self) -> list[Node]:
        """Every graph that decides the motion."""
        rows = [*self.constraints, *(contact.gap for contact in self.contacts)]
        nodes = [*self.rates.values(), *self.mass.values(), *self.force, *self.momenta]
        nodes += [node for c in rows for node in (c.velocity, c.bias, *c.row.values())]
        nodes += [c.position for c in rows if c.position is not None]
        return nodes if self.pairs is None else [self.pairs.potential]
