"""A system together with its options, checked, and with every name resolved."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from modelc import limits
from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.elements import Action, Impact
from modelc.mechanics.filling import filled_in, in_use, with_formulas
from modelc.mechanics.odes import with_extra_states
from modelc.mechanics.options import Options, as_number
from modelc.mechanics.systems import (
    Equations,
    Hamiltonian,
    Particles,
    System,
    derivative_name,
    name_of,
    split_derivative,
)
from modelc.mechanics.trees import is_symbol, leaves, postorder
from modelc.threads import cached_property

_HIGHEST_GIVEN_RATE = 4  # of an input


def _clash(name: str, first: str, second: str) -> ModelError:
    return ModelError(
        f"Two different things are named '{name}': {first} and {second}. "
        "Use the same object for both, or rename one."
    )


def _describe(leaf: sp.Basic) -> str:
    return str(sp.srepr(leaf))


def _input_rates(inputs: Collection[str]) -> dict[str, tuple[str, int]]:
    """Each input that is a derivative of another, such as z_dot, with that one and the order."""
    orders = range(1, _HIGHEST_GIVEN_RATE + 1)
    rates = {derivative_name(name, k): (name, k) for name in inputs for k in orders}
    return {name: rate for name, rate in rates.items() if name in inputs}


class Declaration:
    """All that the user said about a model.

    `given` is that as it came. In `system` and `options`, functions have their formulas. What the
    options say of a name in `dispensable` is dropped if nothing holds that name.
    """

    def __init__(self, system: System, options: Options, dispensable: Collection[str] = ()) -> None:
        self.given = system, options = with_formulas(system, in_use(system, options, dispensable))
        self.system, self.options, self.open_functions = filled_in(system, options)
        options = self.options
        self.open_inputs = [name for name, value in options.inputs.items() if value is None]
        self.unknowns = unknowns = with_extra_states(self.system, options)
        self.time = unknowns.time
        self.slots = unknowns.slots
        self.states = unknowns.states
        self.state_index = {name: i for i, name in enumerate(self.states)}
        if len(self.state_index) < len(self.states):
            name = next(n for i, n in enumerate(self.states) if self.state_index[n] != i)
            raise ModelError(f"Two states are named '{name}'. Give each coordinate its own name.")
        self.slot_index = {slot: i for i, slot in enumerate(self.slots)}
        self._unknown_index = {name: i for i, name in enumerate(unknowns.names)}
        self._aliases = {v.name: self.slot_index[i, 1] for i, v in unknowns.velocities.items()}
        self.state_index |= self._aliases
        inputs = {name: e for name, e in options.inputs.items() if e is not None}
        self.inputs = {name: e for name, e in inputs.items() if not e.is_number}
        held = {name: as_number(e, name) for name, e in inputs.items() if e.is_number}
        self._input_rates = _input_rates(options.inputs)
        self._collect_parameters(held, dispensable)
        self.initial = self._by_state(options.initial, "initial")
        self.guess = self._by_state(options.guess, "guess")
        self._check_options()

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling the parts first, leaves up, keeps pickle from recursing down a deep expression.
        system, options = self.given
        return _restore, (postorder([*system.expressions, *options.expressions]), system, options)

    def require_formulas(self) -> None:
        """Numbers cannot be computed while a function is left open."""
        if self.open_functions or self.open_inputs:
            remedies = [
                f"functions={{{name}: lambda ...: ...}}" for name in self.open_functions[:1]
            ]
            remedies += [f"inputs={{{name}: ...}}" for name in self.open_inputs[:1]]
            raise ModelError(
                f"The function {listing([*self.open_functions, *self.open_inputs])} is not "
                "defined, so this model can only be shown. To compute with it, give the formula: "
                f"model.replace({', '.join(remedies)})."
            )

    @property
    def expressions(self) -> list[sp.Expr]:
        return [*self.system.expressions, *self.options.expressions]

    @property
    def is_mechanical(self) -> bool:
        """Whether its equations balance forces, so that constraint forces can be added."""
        if isinstance(self.system, Equations):
            return self.system.mechanical
        return not isinstance(self.system, Hamiltonian | Particles)

    @property
    def coordinate_count(self) -> int:
        count = len(self.system.unknowns.names)
        if isinstance(self.system, Equations) and self.system.rates:
            return len(self.system.rates)
        return count // 2 if isinstance(self.system, Hamiltonian) else count

    @property
    def solved(self) -> list[int]:
        """The states whose rates the equations of motion are solved for, such as the velocities."""
        orders = enumerate(self.system.unknowns.orders)
        highest = [self.slot_index[i, order - 1] for i, order in orders]
        return highest[self.coordinate_count :] or highest

    @property
    def start_values(self) -> dict[int, float | sp.Expr]:
        """By state: its initial value, or else its guess."""
        return self.guess | self.initial

    @property
    def extra_states(self) -> dict[int, sp.Expr]:
        """The rate of each state in `odes`."""
        return {self.state_index[name]: rate for name, rate in self.options.odes.items()}

    def input_for(self, name: str, order: int) -> tuple[str, int]:
        """A derivative of an input, as the lowest derivative of the nearest one that is given."""
        base, own = self._input_rates.get(name, (name, 0))
        given = (
            k for k in range(own + order, own, -1) if derivative_name(base, k) in self._input_rates
        )
        k = next(given, own)
        return derivative_name(base, k), own + order - k

    def missing_rate(self, name: str, order: int) -> str:
        """The name that a derivative of a held input would be given under."""
        base, own = self._input_rates.get(name, (name, 0))
        return derivative_name(base, own + order)

    def state_symbol(self, index: int) -> sp.Expr:
        return self.unknowns.symbol(*self.slots[index])

    def parameter_symbol(self, name: str) -> sp.Expr:
        if name in self._objects:
            return self._objects[name]
        return sp.Function(name)(self.time) if name in self.options.inputs else sp.Symbol(name)

    @property
    def multipliers(self) -> dict[str, int]:
        """The number of each by its name: those of the constraints, then those of the gaps."""
        impacts = [name for name, e in self.options.events.items() if isinstance(e, Impact)]
        named = enumerate([*self.options.constraints, *impacts])
        return {f"lambda_{name}": k for k, name in reversed(list(named))}

    def locate(self, leaf: sp.Basic) -> tuple[str, Any]:
        """What a symbol or function of time stands for: its group, and its place in that."""
        base, order = split_derivative(leaf)
        name = base.name
        if isinstance(self.system, Particles) and leaf in self.system.pair:
            return "pair", self.system.pair.index(leaf)
        if name in self._unknown_index:
            index = self._unknown_index[name]
            if order < self.unknowns.orders[index]:
                return "state", self.slot_index[index, order]
            if order == self.unknowns.orders[index]:
                return "rate", self.slot_index[index, order - 1]
            raise ModelError(f"{leaf} is a higher derivative than the model's equations give.")
        if name in self.state_index and order <= 1:
            return "rate" if order else "state", self.state_index[name]
        name, order = self.input_for(name, order)
        if name in self.param_index and not order:
            return "parameter", self.param_index[name]
        if name in self.options.inputs:
            return "input", (name, order)
        if name in self.param_index:
            return "zero", 0
        if name == self.time.name:
            return "time", 0
        if name.endswith("_ddot") and name[:-5] + "_dot" in self.state_index:
            return "rate", self.state_index[name[:-5] + "_dot"]
        if name in self.multipliers and not order:
            return "multiplier", self.multipliers[name]
        raise unknown_name("symbol", name, [*self.states, *self.params])

    def _collect_parameters(self, held: Mapping[str, float], dispensable: Collection[str]) -> None:
        self._objects: dict[str, sp.Expr] = {}
        own = self.system.pair if isinstance(self.system, Particles) else ()
        for leaf in leaves(self.expressions):
            if leaf not in own:
                self._register(leaf)
        for name, (base, order) in list(self._input_rates.items()):
            if name in self._objects or base not in self._objects:  # merely named like a rate
                del self._input_rates[name]
            elif base in self.inputs:
                raise ModelError(
                    f"The input {base} has a formula, which gives {name} too. Leave {name} out."
                )
            else:
                self._objects[name] = self._objects[base].diff(self.time, order)
        for name in self.options.inputs:
            if name in self.state_index:
                raise _clash(name, "a state", "an input")
            if name not in self._objects:
                functions = [n for n, x in self._objects.items() if not is_symbol(x)]
                raise unknown_name("input", name, functions)
            if is_symbol(self._objects[name]):
                raise ModelError(
                    f"The input {name} is a plain symbol. Give it a value in params, or make it a "
                    f'function of time with mc.coordinates("{name}").'
                )
        found = {name for name in self._objects if name not in (*self.inputs, *self.open_inputs)}
        masses = [f"m_{body}" for body in self.system.bodies] if own else []  # type: ignore[union-attr]
        found.update(masses, self.options.unused)
        if gone := self.options.params.keys() - found & set(dispensable):
            kept = {name: value for name, value in self.options.params.items() if name not in gone}
            self.options = replace(self.options, params=kept)
            self.given = self.given[0], replace(self.given[1], params=kept)
        for name in self.options.params:
            if name in self.state_index:
                raise ModelError(f"'{name}' is a state, not a parameter. Give it in initial.")
            if name not in found:
                raise unknown_name("parameter", name, sorted(found))
        given = {**held, **self.options.params}
        names = [*dict.fromkeys([*masses, *self.options.params, *held])]
        names += sorted(found.difference(names))
        self.params: dict[str, float | None] = {name: given.get(name) for name in names}
        self.param_index = {name: i for i, name in enumerate(names)}
        self.assumed = {
            name: x for name, x in self._objects.items() if is_symbol(x) and len(x.assumptions0) > 1
        }

    def _register(self, leaf: sp.Basic) -> None:
        base, _ = split_derivative(leaf)
        name = base.name
        for time in base.args if isinstance(base, AppliedUndef) else ():
            if time.is_Symbol and time.name == self.time.name and time != self.time:
                raise _clash(time.name, f"the time {_describe(self.time)}", _describe(time))
        if isinstance(base, sp.Indexed) and not all(index.is_Integer for index in base.indices):
            raise ModelError(f"{base} has an index that is not a number. Sum over it, or give one.")
        if name in self.state_index:
            known = self.state_symbol(self.state_index[name])
        elif name == self.time.name:
            known = self.time
        else:
            known = self._objects.setdefault(name, base)
            if isinstance(base, AppliedUndef) and name not in self.options.inputs:
                raise ModelError(
                    f"{base} is a function of time that is neither a coordinate nor an input. "
                    f"Add it to the coordinates, or say what it is: inputs={{{name}: ...}}, "
                    f"with None to leave it open, or give its rate: odes={{{name}: ...}}."
                )
        if known != base:
            role = "the time " if known is self.time else ""
            raise _clash(name, role + _describe(known), _describe(base))

    def state_number(self, key: object, where: str) -> int:
        name = name_of(key)
        if name in self.param_index:
            raise ModelError(f"'{name}' in {where} is a parameter, not a state. Give it in params.")
        if name not in self.state_index:
            raise unknown_name(f"state in {where}:", name, self.states)
        return self.state_index[name]

    def _by_state(self, values: Mapping[str, Any], where: str) -> dict[int, float | sp.Expr]:
        formulas = [value for value in values.values() if not isinstance(value, float)]
        for leaf in leaves(formulas):
            if self.locate(leaf)[0] != "parameter":
                raise ModelError(f"Values in {where} may depend on parameters only, not on {leaf}.")
        return {self.state_number(name, where): value for name, value in values.items()}

    def _check_options(self) -> None:
        options = self.options
        for name in options.outputs:
            if name in self.state_index or name in self.param_index or name == self.time.name:
                raise _clash(name, "an output", "a state, a parameter or the time")
        for event in options.events.values():
            for key in event.reset if isinstance(event, Action) else ():
                if (name := name_of(key)) in (*self.param_index, *self.options.inputs):
                    kind = "an input" if name in self.options.inputs else "a parameter"
                    raise ModelError(
                        f"'{name}' in a reset is {kind}, not a state. To make it a held value "
                        f"that events reset, declare odes={{{name}: 0}} and give its first value "
                        "in initial."
                    )
                self.state_number(key, "a reset")
        for link in options.links:
            for end in link:
                if end not in options.points:
                    raise unknown_name("point in links:", end, options.points)
        for name in (name for shape in options.shapes for name in shape._point_names):
            if name not in options.points and name not in self.drawn_bodies:
                raise unknown_name("point in shapes:", name, options.points or self.drawn_bodies)
        if (options.constraints or options.has_impacts) and not self.is_mechanical:
            raise ModelError(
                "Constraints and impacts need masses and forces. Declare this model with "
                "mc.lagrangian or mc.newton."
            )
        for name, value in self.params.items():
            if value is not None:
                self.check_assumptions(name, value)

    @property
    def drawn_bodies(self) -> Sequence[str]:
        """Without points, bodies stand for themselves, if they move in a plane or in space."""
        system = self.system
        if self.options.points or not isinstance(system, Particles) or system.dimensions == 1:
            return ()
        return system.bodies[: limits.DRAWN_BODIES]

    @cached_property
    def quantity_names(self) -> Collection[str]:
        """All that has a value during a run."""
        options = self.options
        own = [self.time.name, "t", "energy", *self.state_index, *self.rate_names, *self.params]
        return dict.fromkeys([*own, *options.inputs, *options.outputs, *self.multipliers])

    @property
    def rate_names(self) -> dict[str, int]:
        """The highest derivatives, such as x_ddot, each with the state that it is the rate of."""
        return {
            derivative_name(self.unknowns.names[unknown], order + 1): index
            for index, (unknown, order) in enumerate(self.slots)
            if order + 1 == self.unknowns.orders[unknown]
        }

    def check_labels(self, keys: Iterable[object]) -> None:
        """Only new ones are checked: a label does no harm once what it named has been replaced."""
        drawn = self.options.points or self.drawn_bodies
        for name in map(name_of, keys):
            if name not in self.quantity_names and name not in drawn:
                raise unknown_name("name in labels:", name, [*self.quantity_names, *drawn])

    def described(self, text: str) -> Declaration:
        """A copy with that description, from which nothing needs deriving again."""
        made, (system, given) = object.__new__(Declaration), self.given
        vars(made).update(vars(self))
        made.options = replace(self.options, description=text)
        made.given = system, replace(given, description=text)
        return made

    def broken_assumption(self, name: str, values: Any) -> tuple[str, float] | None:
        """The first assumption of a parameter's symbol that a value breaks, and that value."""
        symbol = self.assumed.get(name)
        for fact, assumed in () if symbol is None else _facts_about(symbol):
            if type(values) is float and _FACTS[fact](values) == assumed:
                continue
            value = np.ravel(values)
            value = value[np.isfinite(value)]
            if (is_broken := _FACTS[fact](value) != assumed).any():
                return f"{fact}={assumed}", value[is_broken][0]
        return None

    def check_assumptions(self, name: str, values: Any) -> None:
        if name in self.assumed and (broken := self.broken_assumption(name, values)):
            raise ModelError(
                f"The parameter {name} = {broken[1]:g} breaks the assumption {broken[0]} of its "
                "symbol, which SymPy may have simplified with. Change the value, or drop the "
                "assumption."
            )

    @cached_property
    def parameter_names(self) -> dict[sp.Expr, str]:
        return {self.parameter_symbol(name): name for name in self.params}


_FACTS: dict[str, Callable[[Any], Any]] = {
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: x != 0,
    "zero": lambda x: x == 0,
    "integer": lambda x: x % 1 == 0,
    "even": lambda x: x % 2 == 0,
    "odd": lambda x: x % 2 == 1,
}


@lru_cache(maxsize=1024)
def _facts_about(symbol: sp.Expr) -> list[tuple[str, bool]]:
    assumed = symbol.assumptions0
    return [(fact, assumed[fact]) for fact in _FACTS if assumed.get(fact) is not None]


def _restore(_parts: object, system: System, options: Options) -> Declaration:
    return Declaration(system, options)


class Symbols(Mapping[str, sp.Expr]):
    """Each state's and parameter's SymPy object, made when asked for."""

    def __init__(self, declaration: Declaration) -> None:
        self._declaration = declaration

    def __getitem__(self, key: object) -> sp.Expr:
        name, declared = name_of(key), self._declaration
        if name in declared.state_index:
            return declared.state_symbol(declared.state_index[name])
        if name in declared.params:
            return declared.parameter_symbol(name)
        raise unknown_name("state or parameter", name, self)

    def __iter__(self) -> Iterator[str]:
        return iter([*self._declaration.states, *self._declaration.params])

    def __len__(self) -> int:
        return len(self._declaration.states) + len(self._declaration.params)

    def __repr__(self) -> str:
        return repr(dict(self))
