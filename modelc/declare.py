"""The ways to declare a model. Each takes the common options that docs/declaring.md lists."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from modelc.errors import listing, nearest, unknown_name
from modelc.mechanics import importers, odes, systems
from modelc.mechanics import particles as bodies
from modelc.mechanics.arguments import as_mapping
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import Options, warn_of_guessed_order
from modelc.mechanics.trees import refusing_too_deep
from modelc.runtime.model import Model


def _model(system: systems.System, common: dict[str, Any], **own: Any) -> Model:
    common = common | {key: as_mapping(common.get(key)) for key in ("params", "initial")}
    options = Options().merged(own).merged(common, system.unknowns.states)
    warn_of_guessed_order(system, common.get("initial"), stacklevel=5)
    declared = Declaration(system, options, dispensable=options.params)
    if unused := [name for name in options.params if name not in declared.params]:
        # SymPy drops a symbol that cancels. But a string that is near another name is a slip.
        typed = [key for key in common.get("params") or () if isinstance(key, str)]
        for name in unused:
            if name in typed and nearest(name, declared.params):
                raise unknown_name("parameter", name, declared.params)
        declared = Declaration(system, replace(options, unused=unused))
        warnings.warn(
            f"The model does not hold {listing(unused)}, so a value for that has no effect.",
            stacklevel=4,
        )
    declared.check_labels(as_mapping(common.get("labels")) or ())
    return Model(declared)


@refusing_too_deep()
def lagrangian(
    L: Any, coordinates: Any, *, forces: Any = None, dissipation: Any = None, **common: Any
) -> Model:
    """d/dt ∂L/∂q' - ∂L/∂q + ∂R/∂q' = Q, with `forces={q: Q}` and `dissipation=R`.

    `coordinates` is one function of time, a list or Matrix of them, or plain symbols as {q: qdot}.
    """
    return _model(systems.lagrangian(L, coordinates, forces, dissipation), common)


@refusing_too_deep()
def newton(F: Any, coordinates: Any, *, mass: Any = 1, **common: Any) -> Model:
    """mass·q'' = F, where `F` and `mass` are one expression, or one for each coordinate."""
    return _model(systems.newton(F, coordinates, mass), common)


@refusing_too_deep()
def ode(equations: Any, coordinates: Any = None, **common: Any) -> Model:
    """Differential equations of any order, which are linear in their highest derivatives.

    They may be an `Eq` of matrices, or the dictionary from `sympy.solve`. An unknown that is never
    differentiated is solved for, and becomes an output. `coordinates` orders the states.
    """
    known = Options().merged({key: common.get(key) for key in ("inputs", "functions", "odes")})
    others = [*known.inputs, *known.functions, *known.odes]
    system, values = odes.ode(equations, coordinates, others)
    inputs = {x: value for x, value in values.items() if not value.is_number}
    outputs = {x: x if x in inputs else value for x, value in values.items()}
    return _model(system, common, inputs=inputs, outputs=outputs)


@refusing_too_deep()
def hamiltonian(H: Any, coordinates: Any, **common: Any) -> Model:
    """q' = ∂H/∂p and p' = -∂H/∂q, for `coordinates` given as {q: p}."""
    return _model(systems.hamiltonian(H, coordinates), common)


@refusing_too_deep()
def particles(
    masses: Any,
    positions: Any,
    velocities: Any,
    *,
    potential: Callable[..., Any],
    names: Sequence[str] | None = None,
    acceleration: Any = None,
    **common: Any,
) -> Model:
    """N bodies in one to three dimensions, with the energy `potential(r, m1, m2)` for each pair.

    `acceleration(position, velocity)` gives the components of an added one, such as a field or
    drag. It may also be a mapping of body names to such functions.
    """
    system, params, initial = bodies.particles(masses, positions, velocities, potential, names)
    return _model(bodies.accelerated(system, acceleration), common, params=params, initial=initial)


@refusing_too_deep()
def from_mechanics(obj: Any, **common: Any) -> Model:
    """The model of a `LagrangesMethod`, `KanesMethod` or `System`, with its constraints."""
    system, constraints = importers.from_mechanics(obj)
    added = Options().merged({"constraints": common.pop("constraints", None)}).constraints
    return _model(system, common, constraints={**constraints, **added})
