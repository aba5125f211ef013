"""Read the bodies of `mc.particles`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from modelc import limits
from modelc.errors import ModelError, unknown_name
from modelc.mechanics.arguments import as_expression, as_list, brief, unit_advice, without_unit
from modelc.mechanics.elements import t as default_time
from modelc.mechanics.systems import Particles, Unknowns, derivative_name


def particles(
    masses: Any, positions: Any, velocities: Any, potential: Callable[..., Any], names: Any
) -> tuple[Particles, dict[str, Any], dict[str, Any]]:
    """The system, with its masses and initial values by name."""
    try:
        masses, positions, velocities = map(without_unit, (masses, positions, velocities))
    except TypeError as error:
        advice = unit_advice([masses, positions, velocities])
        raise ModelError(f"particles takes plain numbers: {error}.{advice}") from None
    masses = as_list(masses)
    count = len(masses)
    if not 0 < count <= limits.BODIES:
        raise ModelError(
            f"particles takes 1 to {limits.BODIES:,} bodies, not {count:,}. It sums every pair; "
            "more bodies need a tree code."
        )
    tables = [np.array(given, dtype=object) for given in (positions, velocities)]
    places, speeds = (table[:, None] if table.ndim == 1 else table for table in tables)
    if places.shape != speeds.shape or places.shape not in [(count, d) for d in (1, 2, 3)]:
        raise ModelError(
            f"For {count} masses, positions and velocities must both have shape ({count}, d) with "
            f"d from 1 to 3; they have {tables[0].shape} and {tables[1].shape}."
        )
    bodies = [f"b{i}" for i in range(count)] if names is None else as_list(names)
    if len(bodies) != count or not all(isinstance(name, str) and name for name in bodies):
        raise ModelError(f"names must be a list of {count} strings, one for each mass.")
    pair = (sp.Dummy("r2", positive=True), *sp.symbols("m1 m2", cls=sp.Dummy, real=True))
    try:
        energy = potential(sp.sqrt(pair[0]), *pair[1:])
    except (TypeError, AttributeError) as error:
        raise ModelError(
            "potential must be a function of (r, m1, m2) that returns a SymPy expression, such as "
            f"lambda r, m1, m2: -m1 * m2 / r. Calling it gave: {error}."
        ) from error
    axes = [f"{body}_{axis}" for body in bodies for axis in "xyz"[: places.shape[1]]]
    unknowns = Unknowns(default_time, axes, [2] * len(axes))
    system = Particles(unknowns, bodies, as_expression(energy, "The pair potential"), pair)
    states = [*axes, *(derivative_name(axis, 1) for axis in axes)]
    initial = dict(zip(states, [*places.ravel(), *speeds.ravel()], strict=True))
    return system, {f"m_{body}": m for body, m in zip(bodies, masses, strict=True)}, initial


def accelerated(system: Particles, given: Any) -> Particles:
    """With an added acceleration: one function for all bodies, or one for each that is named."""
    if given is None:
        return system
    functions = given if isinstance(given, Mapping) else dict.fromkeys(system.bodies, given)
    for name in functions.keys() - set(system.bodies):
        raise unknown_name("body in acceleration:", name, system.bodies)
    added: list[sp.Expr] = []
    d, symbol = system.dimensions, system.unknowns.symbol
    for i, body in enumerate(system.bodies):
        motion = [sp.Matrix([symbol(i * d + k, order) for k in range(d)]) for order in (0, 1)]
        added += _components(functions[body], motion) if body in functions else [sp.S.Zero] * d
    return replace(system, accelerations=added)


def _components(function: Any, motion: Sequence[sp.Matrix]) -> list[sp.Expr]:
    try:
        result = function(*motion)
    except (TypeError, AttributeError, IndexError, ValueError) as error:
        raise ModelError(
            "acceleration must be a function of (position, velocity), two SymPy column matrices, "
            f"such as lambda r, v: -c * v. Calling {brief(function)} gave: {error}."
        ) from error
    components = [as_expression(item, "An added acceleration") for item in as_list(result)]
    if len(components) != len(motion[0]):
        raise ModelError(
            f"acceleration returned {len(components)} components for bodies in {len(motion[0])} "
            "dimensions. Return one for each axis."
        )
    return components
