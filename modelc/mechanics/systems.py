"""The ways to state a law of motion, each checked and in one normal form."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction

from modelc import limits
from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.arguments import as_expression, as_list, brief
from modelc.mechanics.elements import t as default_time
from modelc.mechanics.trees import is_function_of_time, is_leaf, leaves


def derivative_name(name: str, order: int) -> str:
    return f"{name}_{'d' * order}ot" if order else name


def split_derivative(leaf: sp.Basic) -> tuple[sp.Basic, int]:
    if isinstance(leaf, sp.Derivative):
        return leaf.expr, int(leaf.derivative_count)
    return leaf, 0


def names_in(exprs: Sequence[sp.Expr]) -> set[str]:
    return {split_derivative(leaf)[0].name for leaf in leaves(exprs)}


def name_of(key: object) -> str:
    """The name of a state or parameter given as a string or a SymPy object."""
    if type(key) is str:
        return key
    base, order = split_derivative(key)
    if isinstance(base, sp.Basic) and is_leaf(base):
        return derivative_name(base.name, order)
    if isinstance(key, str | UndefinedFunction):
        return str(key)
    raise ModelError(f"{brief(key)} is not a name. Use a string, a symbol, x or x.diff().")


def condition_of(key: object) -> tuple[str, sp.Expr | None]:
    """The state that a key of `initial` names, and its time if it is written as for `dsolve`."""
    if isinstance(key, sp.Subs) and len(key.point) == 1:
        return name_of(key.expr), key.point[0]
    if isinstance(key, AppliedUndef) and len(key.args) == 1 and not is_function_of_time(key):
        return key.name, key.args[0]
    return name_of(key), None


@dataclass(frozen=True)
class Unknowns:
    """The functions to be found, and how many states each has.

    `objects` are the user's own: functions of time, or plain symbols, whose velocities are then
    in `velocities`. For particles there are none, and they are made on demand.
    """

    time: sp.Symbol
    names: Sequence[str]
    orders: Sequence[int]
    objects: Sequence[sp.Expr] = ()
    velocities: Mapping[int, sp.Symbol] = field(default_factory=dict)
    extras: int = 0  # how many of the last are the option `odes`, whose states follow all others

    def extended(self, objects: Sequence[sp.Expr]) -> Unknowns:
        names = [*self.names, *(x.name for x in objects)]
        orders, everything = [*self.orders, *[1] * len(objects)], [*self.objects, *objects]
        return replace(self, names=names, orders=orders, objects=everything, extras=len(objects))

    def symbol(self, index: int, order: int = 0) -> sp.Expr:
        base = self.objects[index] if self.objects else sp.Function(self.names[index])(self.time)
        if order == 0:
            return base
        if not isinstance(base, sp.Symbol):
            return sp.Derivative(base, (self.time, order))
        if order == 1 and index in self.velocities:
            return self.velocities[index]
        return sp.Symbol(derivative_name(base.name, order))

    @property
    def slots(self) -> list[tuple[int, int]]:
        """(unknown, derivative order) for each state."""
        count, levels = len(self.orders) - self.extras, range(max(self.orders))
        own = [(i, k) for k in levels for i, order in enumerate(self.orders[:count]) if k < order]
        return own + [(count + i, 0) for i in range(self.extras)]

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(derivative_name(self.names[i], k) for i, k in self.slots)


@dataclass(frozen=True)
class Lagrangian:
    unknowns: Unknowns
    lagrangian: sp.Expr
    forces: Sequence[sp.Expr]
    dissipation: sp.Expr

    @property
    def expressions(self) -> list[sp.Expr]:
        return [self.lagrangian, *self.forces, self.dissipation]


@dataclass(frozen=True)
class Hamiltonian:
    unknowns: Unknowns
    hamiltonian: sp.Expr

    @property
    def expressions(self) -> list[sp.Expr]:
        return [self.hamiltonian]


@dataclass(frozen=True)
class Equations:
    """`residuals` are zero, and linear in the highest derivatives of the last unknowns.

    The first unknowns may instead have explicit `rates`. In a `mechanical` system each residual
    is mass times acceleration less force, so that constraint forces can be added to it.
    """

    unknowns: Unknowns
    residuals: Sequence[sp.Expr]
    rates: Sequence[sp.Expr] = ()
    mechanical: bool = False
    energy: sp.Expr | None = None
    order_is_guessed: bool = False  # the equations left open which unknown comes first

    @property
    def expressions(self) -> list[sp.Expr]:
        return [*self.residuals, *self.rates]


@dataclass(frozen=True)
class Particles:
    unknowns: Unknowns
    bodies: Sequence[str]
    potential: sp.Expr
    pair: tuple[sp.Symbol, sp.Symbol, sp.Symbol]  # the squared distance and the two masses
    accelerations: Sequence[sp.Expr] = ()  # added to that of each coordinate, if there are any

    @property
    def expressions(self) -> list[sp.Expr]:
        return [self.potential, *self.accelerations]

    @property
    def dimensions(self) -> int:
        return len(self.unknowns.names) // len(self.bodies)


System = Lagrangian | Hamiltonian | Equations | Particles


def unknowns_of(
    objects: Sequence[Any],
    orders: Sequence[int],
    velocities: Sequence[Any] = (),
    used_in: Sequence[sp.Expr] = (),
) -> Unknowns:
    """Check the user's unknowns, and find the time that they depend on."""
    if not 0 < len(objects) <= limits.COORDINATES:
        raise ModelError(
            f"A model needs 1 to {limits.COORDINATES:,} coordinates, not {len(objects):,}. "
            "For many alike bodies use mc.particles."
        )
    if all(isinstance(x, sp.Symbol) for x in [*objects, *velocities]):
        named_t = [x for x in leaves(used_in) if x.is_Symbol and x.name == "t"]
        times = [x for x in named_t if x not in objects][:1] or [default_time]
    else:
        for x in objects:
            if not (isinstance(x, AppliedUndef) and len(x.args) == 1 and x.args[0].is_Symbol):
                raise ModelError(
                    f"{brief(x)} cannot be a coordinate: it is not a function of time. "
                    'Make one with mc.coordinates("x"), or pair plain symbols as {q: qdot}.'
                )
        times = list(dict.fromkeys(x.args[0] for x in objects))
    if len(times) > 1:
        raise ModelError(
            f"The coordinates depend on different time symbols ({listing(times)}). "
            "Make them all with mc.coordinates."
        )
    return Unknowns(
        times[0], [x.name for x in objects], orders, objects, dict(enumerate(velocities))
    )


def _coordinates(given: Any, used_in: Sequence[sp.Expr]) -> Unknowns:
    if isinstance(given, Mapping):
        if not all(isinstance(x, sp.Symbol) for x in [*given, *given.values()]):
            raise ModelError("In {q: qdot}, both must be plain symbols. List functions of time.")
        return unknowns_of(list(given), [2] * len(given), list(given.values()), used_in)
    objects = as_list(given)
    if objects and isinstance(objects[0], sp.Symbol):
        raise ModelError(
            f"The coordinate {objects[0]} is a plain symbol, so it has no velocity. Make it with "
            f'mc.coordinates("{objects[0]}"), or pair it with one as {{q: qdot}}.'
        )
    return unknowns_of(objects, [2] * len(objects))


def _one_each(given: Any, what: str, count: int) -> list[sp.Expr]:
    items = [as_expression(item, what) for item in as_list(given)]
    if len(items) != count:
        raise ModelError(f"{what} has {len(items)} entries for {count} coordinates. Give one each.")
    return items


def lagrangian(expr: Any, coordinates: Any, forces: Any, dissipation: Any) -> Lagrangian:
    expr = as_expression(expr, "The Lagrangian")
    dissipation = as_expression(0 if dissipation is None else dissipation, "The dissipation")
    given = list(forces.values()) if isinstance(forces, Mapping) else as_list(forces)
    given = [] if forces is None else [as_expression(force, "A force") for force in given]
    unknowns = _coordinates(coordinates, [expr, dissipation, *given])
    if forces is None or isinstance(forces, Mapping):
        by_name = dict.fromkeys(unknowns.names, sp.S.Zero)
        for key, force in zip(forces or {}, given, strict=True):
            if name_of(key) not in by_name:
                raise unknown_name("coordinate in forces", name_of(key), by_name)
            by_name[name_of(key)] += force
        given = [by_name[name] for name in unknowns.names]
    return Lagrangian(unknowns, expr, _one_each(given, "forces", len(unknowns.names)), dissipation)


def with_loads(system: System, forces: Any, dissipation: Any) -> System:
    """With other applied forces. A mapping changes only the coordinates that it names."""
    if forces is None and dissipation is None:
        return system
    if not isinstance(system, Lagrangian):
        raise ModelError(
            "Only a Lagrangian has forces and a dissipation apart from its equations. Declare this "
            "model again with the new force, or leave room for one with inputs={F: 0}."
        )
    unknowns, loads = system.unknowns, list(system.forces)
    if isinstance(forces, Mapping):
        named = set(map(name_of, forces))
        forces = {n: f for n, f in zip(unknowns.names, loads, strict=True) if n not in named} | {
            **forces
        }
    pairs = dict(zip(unknowns.objects, unknowns.velocities.values(), strict=False))
    return lagrangian(
        system.lagrangian,
        pairs or list(unknowns.objects),
        loads if forces is None else forces,
        system.dissipation if dissipation is None else dissipation,
    )


def with_expressions(system: System, change: Callable[[sp.Expr], sp.Expr]) -> System:
    values: dict[str, Any] = {
        key: [*map(change, value)]
        for key in ("forces", "residuals", "rates", "accelerations")
        if (value := getattr(system, key, None))
    }
    for key, value in vars(system).items():
        if isinstance(value, sp.Expr):
            values[key] = change(value)
    return replace(system, **values)


def newton(force: Any, coordinates: Any, mass: Any) -> Equations:
    forces = [as_expression(item, "The force") for item in as_list(force)]
    masses = [as_expression(item, "The mass") for item in as_list(mass)]
    unknowns = _coordinates(coordinates, [*forces, *masses])
    n = len(unknowns.names)
    masses = _one_each(masses * n if len(masses) == 1 else masses, "The mass", n)
    forces = _one_each(forces, "The force", n)
    accelerations = [sp.Derivative(unknowns.symbol(i, 1), unknowns.time) for i in range(n)]
    residuals = [m * a - force for m, a, force in zip(masses, accelerations, forces, strict=True)]
    return Equations(unknowns, residuals, mechanical=True)


def hamiltonian(expr: Any, pairs: Any) -> Hamiltonian:
    expr = as_expression(expr, "The Hamiltonian")
    if not isinstance(pairs, Mapping):
        raise ModelError("Pair each coordinate with its momentum in a mapping: {q: p}.")
    objects = [*pairs, *pairs.values()]
    return Hamiltonian(unknowns_of(objects, [1] * len(objects), used_in=[expr]), expr)
