"""Read the models of `sympy.physics.mechanics`.

Its classes keep the Lagrangian, the frame and the constraints in private attributes only.
"""

from __future__ import annotations

import warnings
from typing import Any

import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics import systems
from modelc.mechanics.arguments import as_list, brief
from modelc.mechanics.trees import replace_leaves

Imported = tuple[systems.System, list[sp.Expr], list[sp.Expr]]  # and both kinds of constraint


def from_mechanics(obj: Any) -> tuple[systems.System, dict[str, sp.Expr]]:
    from sympy.physics import mechanics

    if isinstance(obj, mechanics.LagrangesMethod):
        system, holonomic, nonholonomic = _lagrange(obj)
    elif isinstance(obj, mechanics.KanesMethod):
        system, holonomic, nonholonomic = _kane(obj)
    elif isinstance(obj, mechanics.System):
        system, holonomic, nonholonomic = _system(obj)
    else:
        raise ModelError(
            f"from_mechanics takes a LagrangesMethod, a KanesMethod or a System, not {brief(obj)}."
        )
    kinds = {"holonomic": holonomic, "nonholonomic": nonholonomic}
    return system, {f"{kind}_{i}": e for kind, exprs in kinds.items() for i, e in enumerate(exprs)}


def _system(system: Any) -> Imported:
    from sympy.physics import mechanics

    if system.eom_method is None:
        system.form_eoms(mechanics.KanesMethod if len(system.u) else mechanics.LagrangesMethod)
    method = system.eom_method
    if isinstance(method, mechanics.LagrangesMethod):
        if set(system.velocity_constraints) - set(method.coneqs):
            warnings.warn(
                "Lagrange's method ignores a System's velocity_constraints, so this model does "
                "too. Give them with add_nonholonomic_constraints.",
                stacklevel=5,
            )
        return _lagrange(method)
    # The method has a row for each of the System's velocity constraints. Those that are only the
    # rates of holonomic ones get no name, and those declared as nonholonomic get the first names.
    equations, holonomic, velocity = _kane(method)
    rows = dict(zip(system.velocity_constraints, velocity, strict=True))
    for expr in holonomic:
        rows.pop(expr.diff(equations.unknowns.time), None)
    declared = [rows.pop(expr) for expr in system.nonholonomic_constraints if expr in rows]
    return equations, holonomic, [*declared, *rows.values()]


def _lagrange(method: Any) -> Imported:
    from sympy.physics import mechanics

    forces, holonomic = None, as_list(method._hol_coneqs)
    if method.loads:
        # With no Lagrangian, the equations are just the generalised forces, negated.
        alone = mechanics.LagrangesMethod(0, method.q, method.loads, frame=method.inertial)
        forces = -alone.form_lagranges_equations()
    system = systems.lagrangian(method._L, method.q, forces, None)
    return system, holonomic, as_list(method.coneqs)[len(holonomic) :]


def _kinematics(method: Any) -> dict[sp.Expr, sp.Expr]:
    """What each q' stands for. An auxiliary speed only brings a force to light, and is zero."""
    rates, zeros = method.kindiffdict(), dict.fromkeys(method._uaux, sp.S.Zero)
    return dict(zip(rates, replace_leaves(list(rates.values()), zeros), strict=True)) | zeros


def _kane(method: Any) -> Imported:
    """Kane's equations with every speed taken as independent; the constraints then act on them."""
    from sympy.physics import mechanics

    bodies, loads, frame = method.bodies, method.loads, method._inertial
    if not bodies:
        raise ModelError(
            "This KanesMethod has no bodies yet. Call its kanes_equations(bodies, loads) first."
        )
    known, time, free = _kinematics(method), method.q[0].args[0], method
    if len(method._udep) or method._fr is None:
        equations = [change - rate for change, rate in method.kindiffdict().items()]
        auxiliary = list(method._uaux) or None
        free = mechanics.KanesMethod(frame, method.q, method.u, equations, u_auxiliary=auxiliary)
        free.kanes_equations(bodies, loads or None)
    residuals = free.mass_matrix * method.u.diff(time) - free.forcing
    velocity = as_list(method._k_nh * method.u + method._f_nh) if len(method._k_nh) else []
    energy = mechanics.kinetic_energy(frame, *bodies) + mechanics.potential_energy(*bodies)
    has_potential = any(body.potential_energy != 0 for body in bodies) or not loads
    objects = [*method.q, *method.u]
    system = systems.Equations(
        systems.unknowns_of(objects, [1] * len(objects)),
        replace_leaves(as_list(residuals), known),
        [known[q.diff(time)] for q in method.q],
        mechanical=True,
        energy=replace_leaves([energy], known)[0] if has_potential else None,
    )
    return system, as_list(method._f_h), replace_leaves(velocity, known)
