"""The ways to declare a model. Each takes the common options that docs/declaring.md lists."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from modelc.mechanics import importers, systems
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import Options
from modelc.mechanics.trees import refusing_too_deep
from modelc.runtime.model import Model


def _model(system: systems.System, common: dict[str, Any], **own: Any) -> Model:
    return Model(Declaration(system, Options().merged(own).merged(common)))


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
def ode(equations: Any, **common: Any) -> Model:
    """Differential equations of any order, which are linear in their highest derivatives."""
    inputs = Options().merged({"inputs": common.get("inputs")}).inputs
    return _model(systems.ode(equations, list(inputs)), common)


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
    **common: Any,
) -> Model:
    """N bodies in one to three dimensions, with the energy `potential(r, m1, m2)` for each pair."""
    system, params, initial = systems.particles(masses, positions, velocities, potential, names)
    return _model(system, common, params=params, initial=initial)


@refusing_too_deep()
def from_mechanics(obj: Any, **common: Any) -> Model:
    """The model of a `LagrangesMethod`, `KanesMethod` or `System`, with its constraints."""
    system, constraints = importers.from_mechanics(obj)
    added = Options().merged({"constraints": common.pop("constraints", None)}).constraints
    return _model(system, common, constraints={**constraints, **added})
