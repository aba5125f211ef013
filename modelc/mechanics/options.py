"""The options that every kind of declaration takes, each checked on its own."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp

from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.arguments import (
    as_difference,
    as_expression,
    as_list,
    as_mapping,
    brief,
    unit_advice,
)
from modelc.mechanics.elements import Action, Impact
from modelc.mechanics.open_functions import named_formula
from modelc.mechanics.points import read_points
from modelc.mechanics.shapes import Shape
from modelc.mechanics.systems import Equations, System, condition_of, name_of

PLAIN_NUMBERS = frozenset([float, int, np.float64])  # that need no converting
_LARGEST = sys.float_info.max


def is_plain(value: Any) -> bool:
    """Whether it is such a number, and a finite double holds it."""
    return type(value) in PLAIN_NUMBERS and -_LARGEST <= value <= _LARGEST


def as_number(value: Any, what: str) -> float:
    """A finite real number."""
    if is_plain(value):
        return float(value)
    try:
        if isinstance(value, str | bytes | complex) or getattr(value, "ndim", 0) > 0:
            raise TypeError
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ModelError(
            f"{what} must be one finite real number, not {brief(value)}.{unit_advice(value)}"
        )
    return number


@dataclass(frozen=True)
class Options:
    name: str = "model"
    duration: float | None = None
    params: Mapping[str, float | None] = field(default_factory=dict)
    initial: Mapping[str, float | sp.Expr] = field(default_factory=dict)
    guess: Mapping[str, float | sp.Expr] = field(default_factory=dict)
    inputs: Mapping[str, sp.Expr | None] = field(default_factory=dict)  # None leaves one open
    outputs: Mapping[str, sp.Expr] = field(default_factory=dict)
    events: Mapping[str | int, Action | Impact] = field(default_factory=dict)
    odes: Mapping[str, sp.Expr] = field(default_factory=dict)  # the rates of extra states
    constraints: Mapping[str | int, sp.Expr] = field(default_factory=dict)
    points: Mapping[str, Sequence[sp.Expr]] = field(default_factory=dict)
    links: Sequence[tuple[str, str]] = ()
    shapes: Sequence[Shape] = ()
    description: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, Any] = field(default_factory=dict)
    unused: Collection[str] = ()  # parameters that were given a value, though nothing holds them
    starts_at_zero: bool = False  # an initial value was written as x(0)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle lacks some fields."""
        vars(self).update(vars(Options()) | state)

    def merged(self, given: Mapping[str, Any], states: Sequence[str] = ()) -> Options:
        """These options with the user's on top. Mappings merge; anything else replaces.

        `states` are those of the system, which the extra ones follow.
        """
        changes: dict[str, Any] = {}
        given = {k: as_mapping(v) if k in _BY_NAME else v for k, v in given.items()}
        if isinstance(given.get("odes"), Mapping) or self.odes:
            states = [*states, *{**self.odes, **_odes(given.get("odes") or {}, "odes")}]
        for key, value in given.items():
            if key not in _READERS:
                raise unknown_name("option", key, _READERS)
            if value is not None:
                if key in ("initial", "guess"):
                    value, times = by_state(value, key, states)
                    changes["starts_at_zero"] = (
                        self.starts_at_zero or bool(times) or changes.get("starts_at_zero", False)
                    )
                    check_times(times, 0.0)
                new, old = _READERS[key](value, key), getattr(self, key)
                changes[key] = {**old, **new} if isinstance(value, Mapping) else new
        # A held input is a parameter, so a new input outranks an older value for it.
        outdated = set(changes.get("inputs", ())) & {name_of(k) for k in given.get("inputs") or ()}
        kept = changes.get("params", self.params)
        renewed = {name_of(key) for key in given.get("params") or ()}
        changes["params"] = {k: v for k, v in kept.items() if k not in outdated - renewed}
        return replace(self, **changes)

    @property
    def has_impacts(self) -> bool:
        return any(isinstance(event, Impact) for event in self.events.values())

    @property
    def expressions(self) -> list[sp.Expr]:
        found = [value for value in self.inputs.values() if value is not None]
        found += [*self.outputs.values(), *self.constraints.values(), *self.odes.values()]
        found += [v for v in (*self.initial.values(), *self.guess.values()) if type(v) is not float]
        found += [axis for point in self.points.values() for axis in point]
        parts: list[Action | Impact | Shape] = [*self.events.values(), *self.shapes]
        return found + [expr for part in parts for expr in part._expressions]

    def with_expressions(self, change: Callable[[sp.Expr], sp.Expr]) -> Options:
        def changed(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {key: changed(item) for key, item in value.items()}
            if isinstance(value, list):
                return [changed(item) for item in value]
            if isinstance(value, Action | Impact | Shape):
                return value._with_expressions(change)
            return change(value) if isinstance(value, sp.Expr) else value

        return replace(self, **{k: changed(v) for k, v in vars(self).items() if k != "functions"})


def by_state(
    given: Any, what: str, states: Sequence[str]
) -> tuple[dict[str, Any], dict[Any, sp.Expr]]:
    """Values by name, from a mapping or a whole state; and the time of each key that has one."""
    if not isinstance(given, Mapping):
        if len(values := as_list(given.tolist() if hasattr(given, "m_as") else given)) != len(
            states
        ):
            raise ModelError(
                f"{what} must be a mapping of names to values, or a value for each of "
                f"{listing(states)}; not {brief(given)}."
            )
        return dict(zip(states, values, strict=True)), {}
    named, times = {}, {}
    for key, value in given.items():
        name, time = condition_of(key)
        if name in named:
            raise ModelError(f"'{name}' is given twice in {what}. Keep one.")
        named[name] = value
        if time is not None:
            times[key] = time
    return named, times


def warn_of_guessed_order(system: System, initial: Any, stacklevel: int) -> None:
    """A whole state is read by position, in an order that the user may not have meant."""
    is_whole = not isinstance(as_mapping(initial), Mapping | None)
    if is_whole and isinstance(system, Equations) and system.order_is_guessed:
        warnings.warn(
            "The equations leave the order of the states open, and initial is read as "
            f"({listing(system.unknowns.states)}). Give coordinates= to mc.ode, or use names.",
            stacklevel=stacklevel,
        )


def check_times(times: Mapping[Any, sp.Expr], start: float) -> None:
    for key, time in times.items():
        if not (time.is_number and time.is_real and float(time) == start):
            raise ModelError(
                f"{brief(key)} is a value at t = {time}, but initial values hold at the start, "
                f"t = {start:g}. To start at {time}, name the state alone and run over "
                f"t=({time}, ...)."
            )


def _name(value: Any, _key: str) -> str:
    if not isinstance(value, str) or not value:
        raise ModelError(f"A model's name must be a string, not {brief(value)}.")
    return value


def _parameter(value: Any, what: str) -> float | None:
    if isinstance(value, sp.Expr) and not value.is_number:
        raise ModelError(
            f"{what} is the expression {brief(value)}, but a parameter's value is a number. "
            "Write the expression into the model in its place."
        )
    return None if value is None else as_number(value, what)


def _initial_value(value: Any, what: str) -> float | sp.Expr:
    return value if isinstance(value, sp.Expr) and not value.is_number else as_number(value, what)


def _event(value: Any, what: str) -> Action | Impact:
    if not isinstance(value, Action | Impact):
        raise ModelError(
            f"{what} must be an mc.Event or an mc.Impact, or an mc.Every; not {brief(value)}."
        )
    return value


def _odes(value: Any, key: str) -> dict[str, sp.Expr]:
    for name in value if isinstance(value, Mapping) else ():
        if isinstance(name, sp.Derivative):
            raise ModelError(
                f"A key of odes is the state itself, and its value is the rate. Write {name.expr} "
                f"in place of {brief(name)}."
            )
    rates: dict[str, sp.Expr] = _mapping(as_expression)(value, key)
    return rates


def _functions(value: Any, _key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ModelError("functions must be a mapping, such as {V: lambda r: -k / r}.")
    return dict(named_formula(key, item) for key, item in value.items())


def _input(value: Any, what: str) -> sp.Expr | None:
    return None if value is None else as_expression(value, what)


def _links(value: Any, _key: str) -> list[tuple[str, str]]:
    pairs = [as_list(link) for link in as_list(value)]
    if not all(len(pair) == 2 and all(isinstance(end, str) for end in pair) for pair in pairs):
        raise ModelError('links must be pairs of point names, such as [("pivot", "bob")].')
    return [(first, second) for first, second in pairs]


def _shapes(value: Any, _key: str) -> list[Shape]:
    for shape in (shapes := as_list(value)):
        if not isinstance(shape, Shape):
            raise ModelError(
                f"shapes is a list of mc.Disc, mc.Box and mc.Line, not {brief(shape)}."
            )
    return shapes


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise ModelError(f"{what} must be a string, not {brief(value)}.")
    return value


def _mapping(read: Callable[[Any, str], Any], *, or_list: bool = False) -> Callable[..., Any]:
    def reader(value: Any, key: str) -> dict[Any, Any]:
        if or_list and not isinstance(value, Mapping):
            value = dict(enumerate(as_list(value)))
        if not isinstance(value, Mapping):
            raise ModelError(f"{key} must be a mapping of names to values, not {brief(value)}.")
        result = {}
        for given, item in value.items():
            name = given if or_list and type(given) is int else name_of(given)
            if name in result:
                raise ModelError(f"'{name}' is given twice in {key}. Keep one.")
            result[name] = read(item, f"{key}[{name!r}]")
        return result

    return reader


_READERS: dict[str, Callable[[Any, str], Any]] = {
    "name": _name,
    "duration": as_number,
    "params": _mapping(_parameter),
    "initial": _mapping(_initial_value),
    "guess": _mapping(_initial_value),
    "inputs": _mapping(_input),
    "outputs": _mapping(as_expression),
    "events": _mapping(_event, or_list=True),
    "odes": _odes,
    "constraints": _mapping(as_difference, or_list=True),
    "points": lambda value, key: read_points(_mapping(lambda item, _: item)(value, key)),
    "links": _links,
    "shapes": _shapes,
    "description": _text,
    "labels": _mapping(_text),
    "functions": _functions,
}
# These may also be given as lists of pairs.
_BY_NAME = ("params", "initial", "guess", "inputs", "outputs", "odes", "labels")
