"""A model as graphs: all that methods need to know of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from modelc.ir.differentiate import forward
from modelc.ir.graph import ONE, TRUE, ZERO, Node, apply, symbol, walk
from modelc.ir.matrices.linear import Matrix, is_diagonal
from modelc.ir.matrices.tree import TreeMass

TIME = symbol("time")
DISTANCE_SQUARED = symbol("pair", 0)
FIRST_MASS = symbol("pair", 1)
SECOND_MASS = symbol("pair", 2)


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


def moves(node: Node) -> bool:
    """Whether a node is a symbol that changes within a step."""
    return group_of(node) in ("time", "state", "rate")


def rates_of_change(roots: Sequence[Node]) -> list[Node]:
    """Their derivatives along the motion, in the `rate` of each state."""

    def seed(leaf: Node) -> Node:
        return rate(leaf.value[1]) if group_of(leaf) == "state" else ONE if leaf is TIME else ZERO

    return forward(roots, seed)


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
    active: Node = TRUE  # a contact's gap or slip is held only while it rests or sticks

    @property
    def levels(self) -> list[Node]:
        """What stays zero: the position if there is one, and the velocity."""
        return [node for node in (self.position, self.velocity) if node is not None]

    @property
    def graphs(self) -> list[Node]:
        own = [] if self.position is None else [self.position]
        return [self.velocity, self.bias, *self.row.values(), *own]

    def with_graphs(self, new: Mapping[Node, Node]) -> Constraint:
        position = None if self.position is None else new[self.position]
        row = {j: new[entry] for j, entry in self.row.items()}
        return replace(
            self, position=position, velocity=new[self.velocity], row=row, bias=new[self.bias]
        )


@dataclass(frozen=True)
class Schedule:
    """The times `start` + k·`period`, which depend on the parameters alone.

    A sampler's begin at k = 0, and a run has those at its start. Others go on in both directions,
    and a run has those at its end.
    """

    start: Node
    period: Node
    is_sampler: bool


@dataclass(frozen=True)
class Crossing:
    """A user's event. With a `schedule`, the zeros of its guard are known and not searched for."""

    name: str | int
    number: int  # its place among the model's events
    guard: Node
    direction: int
    resets: Mapping[int, Node]
    terminal: int  # the occurrence that ends the run, or 0
    condition: Node = TRUE
    schedule: Schedule | None = None

    @property
    def is_sampler(self) -> bool:
        return bool(self.schedule and self.schedule.is_sampler)

    @property
    def changes_motion(self) -> bool:
        """Whether a run may go on from its reset."""
        return bool(self.resets) and self.terminal != 1

    @property
    def graphs(self) -> list[Node]:
        return [self.guard, self.condition, *self.resets.values()]


@dataclass(frozen=True)
class Friction:
    """Coulomb's, along the one direction in which a contact can `slip`."""

    slip: Constraint
    kinetic: Node
    static: Node


@dataclass(frozen=True)
class Contact:
    name: str | int
    number: int
    guard: Node  # the gap's size
    gap: Constraint
    restitution: Node
    friction: Friction | None = None

    @property
    def coefficients(self) -> list[Node]:
        """Of restitution, of kinetic friction and of static friction."""
        friction = self.friction
        own = (friction.kinetic, friction.static) if friction else (ZERO, ZERO)
        return [self.restitution, *own]

    @property
    def graphs(self) -> list[Node]:
        friction = self.friction
        own = [*friction.slip.graphs, friction.kinetic, friction.static] if friction else []
        return [*self.gap.graphs, self.restitution, *own]


@dataclass(frozen=True)
class Clock:
    """A jump or kink that depends on time alone."""

    guard: Node
    repeats: bool  # it is at every whole value of the guard, not only at zero

    @property
    def surface(self) -> Node:
        """What is zero at each switch."""
        return apply("sin", math.pi * self.guard) if self.repeats else self.guard


@dataclass(frozen=True)
class Surfaces:
    """Every place where a step can miss something. A guard is a graph that is zero at one."""

    crossings: Sequence[Crossing] = ()
    ticks: Sequence[Crossing] = ()  # the events that have a schedule
    # By the number of each crossing that sets held values in turn with another: those resets.
    relays: Mapping[int, Mapping[int, Node]] = field(default_factory=dict)
    contacts: Sequence[Contact] = ()
    clocks: Sequence[Clock] = ()
    # The guards of jumps that the motion can push into from both sides, as it does dry friction's.
    sliding: Sequence[Node] = ()
    switches: Sequence[Node] = ()  # of the other jumps in the state
    # Only adaptive steps stop at these. `kinks` are the kinks, and the edges of floor and Mod that
    # the motion passes through. `stairs` are those edges that it can slide along.
    kinks: Sequence[Node] = ()
    stairs: Sequence[Node] = ()
    # For each op that has an edge on one of those or on a gap: that guard, and +1 if its own has
    # the same sign, else -1.
    governed: Mapping[Node, tuple[Node, float]] = field(default_factory=dict)
    jumping_guards: frozenset[Node] = frozenset()  # the guards that can jump over zero
    repeating_guards: frozenset[Node] = frozenset()  # the sines that stand for floor and Mod
    rough_part: str | None = None  # the name of something in the equations that is not smooth
    jumps_with_state: bool = False  # the equations do, whether that is located or not
    has_exponential: bool = False
    has_branch_point: bool = False

    @property
    def has_events(self) -> bool:
        """Whether a run must look inside its steps."""
        return bool(self.crossings or self.ticks or self.contacts or self.sliding or self.switches)

    def located(self, *, adaptive: bool) -> Surfaces:
        """What a run looks for. Only an adaptive step can grow long enough to miss a kink."""
        if not adaptive:
            return replace(self, kinks=(), stairs=())
        sliding, switches = [*self.sliding, *self.stairs], [*self.switches, *self.kinks]
        return replace(self, sliding=sliding, switches=switches, kinks=(), stairs=())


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
    extras: int = 0  # how many of the last `rates` are of states that follow the velocities
    # If given, it stands in for `rates` and `mass`, and any `force` is an added acceleration.
    pairs: Pairs | None = None
    # For a Lagrangian whose momenta are not constant multiples of its velocities: those momenta,
    # then their time derivatives.
    canonical: Callable[[], tuple[list[Node], list[Node]]] | None = None
    momenta: Sequence[Node] = ()  # a Lagrangian's, only if a switch in time can make them jump
    constraints: Sequence[Constraint] = ()
    events: Sequence[Crossing | Contact] = ()
    outputs: Mapping[str, Node] = field(default_factory=dict)
    energy: Callable[[], Node | None] = lambda: None  # derived when first asked for
    surfaces: Surfaces = Surfaces()

    @property
    def tree(self) -> TreeMass | None:
        """The mass if it is kept as a tree. The members below avoid multiplying that out."""
        return self.mass if isinstance(self.mass, TreeMass) else None

    @property
    def inertia(self) -> list[Node]:
        """The graphs that the mass is made of."""
        return list(self.mass.values()) if self.tree is None else self.tree.form.graphs

    @property
    def has_diagonal_mass(self) -> bool:
        return self.tree is None and is_diagonal(self.mass)

    @property
    def mass_diagonal(self) -> Mapping[int, Node]:
        if self.tree is not None:
            return self.tree.diagonal
        return {i: entry for (i, j), entry in self.mass.items() if i == j}

    def mass_times(self, vector: Sequence[Node]) -> list[Node]:
        if self.tree is not None:
            return self.tree.form.gradient(vector)
        product = [ZERO] * len(vector)
        for (i, j), entry in self.mass.items():
            product[i] += entry * vector[j]
        return product

    @property
    def contacts(self) -> list[Contact]:
        return [event for event in self.events if isinstance(event, Contact)]

    @property
    def frictions(self) -> list[Friction]:
        return [contact.friction for contact in self.contacts if contact.friction]

    @property
    def crossings(self) -> list[Crossing]:
        return [event for event in self.events if isinstance(event, Crossing)]

    @property
    def logs(self) -> int:
        """How many kinds of occurrence a run notes: each event, then each contact's lift-off."""
        return len(self.events) + len(self.contacts)

    @property
    def positions(self) -> int:
        """How many states come before the solved ones, in a mechanical model."""
        return len(self.rates) - self.extras

    @property
    def rows(self) -> list[Constraint]:
        """All that has a multiplier: the constraints, the contacts' gaps, and their slips."""
        slips = [friction.slip for friction in self.frictions]
        return [*self.constraints, *(contact.gap for contact in self.contacts), *slips]

    @property
    def jumps(self) -> list[Crossing | Contact]:
        """The events that can change the state."""
        return [event for event in self.events if isinstance(event, Contact) or event.resets]

    @property
    def cuts_steps(self) -> bool:
        """Whether a run may go on from an event or a jump that has ended a step early."""
        resets = any(event.changes_motion for event in self.crossings)
        surfaces = self.surfaces
        return resets or bool(self.contacts or surfaces.clocks or surfaces.jumps_with_state)

    @property
    def is_timed(self) -> bool:
        """Whether the equations of motion hold the time itself."""
        return TIME in walk(self.roots)

    @property
    def is_second_order(self) -> bool:
        """Whether the states are some coordinates, and then their velocities."""
        half = len(self.solved)
        return self.positions == half and all(
            self.rates.get(i) is state(half + i) for i in range(half)
        )

    @property
    def roots(self) -> list[Node]:
        """Every graph that decides the motion."""
        nodes = [*self.rates.values(), *self.inertia, *self.force, *self.momenta]
        nodes += [node for row in self.rows for node in row.graphs]
        nodes += [node for own in self.frictions for node in (own.kinetic, own.static)]
        return nodes if self.pairs is None else [self.pairs.potential, *self.force]
