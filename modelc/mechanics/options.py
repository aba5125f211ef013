"""The options that every kind of declaration takes, each checked on its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp

from modelc.errors import ModelError, unknown_name
from modelc.mechanics.elements import Event, Impact
from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import as_difference, as_expression, as_list, brief


def as_number(value: Any, what: str) -> float:
    """A finite real number."""
    try:
        if isinstance(value, str | bytes | complex) or getattr(value, "ndim", 0) > 0:
            raise TypeError
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ModelError(f"{what} must be one finite real number, not {brief(value)}.")
    return number


@dataclass(frozen=True)
class Options:
    name: str = "model"
    duration: float | None = None
    params: Mapping[str, float | None] = field(default_factory=dict)
    initial: Mapping[str, float | sp.Expr] = field(default_factory=dict)
    guess: Mapping[str, float | sp.Expr] = field(default_factory=dict)
    inputs: Mapping[str, sp.Expr] = field(default_factory=dict)
    outputs: Mapping[str, sp.Expr] = field(default_factory=dict)
    events: Mapping[str | int, Event | Impact] = field(default_factory=dict)
    constraints: Mapping[str | int, sp.Expr] = field(default_factory=dict)
    points: Mapping[str, Sequence[sp.Expr]] = field(default_factory=dict)
    links: Sequence[tuple[str, str]] = ()

    def merged(self, given: Mapping[str, Any]) -> Options:
        """These options with the user's on top. Mappings merge; anything else replaces."""
        changes: dict[str, Any] = {}
        for key, value in given.items():
            if key not in _READERS:
                raise unknown_name("option", key, _READERS)
            if value is not None:
                new, old = _READERS[key](value, key), getattr(self, key)
                changes[key] = {**old, **new} if isinstance(value, Mapping) else new
        # A held input is a parameter, so a new input outranks an older value for it.
        outdated = set(changes.get("inputs", ())) & {name_of(k) for k in given.get("inputs") or ()}
        kept = changes.get("params", self.params)
        renewed = {name_of(key) for key in given.get("params") or ()}
        changes["params"] = {k: v for k, v in kept.items() if k not in outdated - renewed}
        return replace(self, **changes)

    @property
    def expressions(self) -> list[sp.Expr]:
        found = [*self.inputs.values(), *self.outputs.values(), *self.constraints.values()]
        found += [v for v in (*self.initial.values(), *self.guess.values()) if type(v) is not float]
        found += [axis for point in self.points.values() for axis in point]
        for event in self.events.values():
            if isinstance(event, Impact):
                found += [event.gap, event.restitution]
            else:
                found += [event.expr, *event.reset.values()]
        return found


def _name(value: Any, _key: str) -> str:
    if not isinstance(value, str) or not value:
        raise ModelError(f"A model's name must be a string, not {brief(value)}.")
    return value


def _duration(value: Any, key: str) -> float:
    return as_number(value, key)


def _parameter(value: Any, what: str) -> float | None:
    if isinstance(value, sp.Expr) and not value.is_number:
        raise ModelError(
            f"{what} is the expression {brief(value)}, but a parameter's value is a number. "
            "Write the expression into the model in its place."
        )
    return None if value is None else as_number(value, what)


def _initial_value(value: Any, what: str) -> float | sp.Expr:
    return value if isinstance(value, sp.Expr) and not value.is_number else as_number(value, what)


def _event(value: Any, what: str) -> Event | Impact:
    if not isinstance(value, Event | Impact):
        raise ModelError(f"{what} must be an mc.Event or an mc.Impact, not {brief(value)}.")
    return value


def _point(value: Any, what: str) -> list[sp.Expr]:
    axes = [as_expression(axis, what) for axis in as_list(value)]
    if len(axes) not in (2, 3):
        raise ModelError(f"{what} must be (x, y) or (x, y, z); it has {len(axes)} entries.")
    return axes


def _links(value: Any, _key: str) -> list[tuple[str, str]]:
    pairs = [as_list(link) for link in as_list(value)]
    if not all(len(pair) == 2 and all(isinstance(end, str) for end in pair) for pair in pairs):
        raise ModelError('links must be pairs of point names, such as [("pivot", "bob")].')
    return [(first, second) for first, second in pairs]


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
    "duration": _duration,
    "params": _mapping(_parameter),
    "initial": _mapping(_initial_value),
    "guess": _mapping(_initial_value),
    "inputs": _mapping(as_expression),
    "outputs": _mapping(as_expression),
    "events": _mapping(_event, or_list=True),
    "constraints": _mapping(as_difference, or_list=True),
    "points": _mapping(_point),
    "links": _links,
}
