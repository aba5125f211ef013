"""Read the models of `sympy.physics.mechanics`.

Its classes keep the Lagrangian, the frame and the constraints in private attributes only.
"""

from __future__ import annotations

from typing import Any

import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics import systems
from modelc.mechanics.trees import as_list, brief, replace_leaves

Imported = tuple[systems.System, dict[str, sp.Expr]]


def from_mechanics(obj: Any) -> Imported:
    from sympy.physics import mechanics

    if isinstance(obj, mechanics.LagrangesMethod):
        holonomic = as_list(obj._hol_coneqs) if obj._hol_coneqs is not None else []
        return _lagrange(obj), _named(holonomic, as_list(obj.coneqs)[len(holonomic) :])
    if isinstance(obj, mechanics.KanesMethod):
        velocity = obj._k_nh * obj.u + obj._f_nh if len(obj._k_nh) else []
        return _kane(obj, obj.bodies, obj.loads), _named(as_list(obj._f_h), as_list(velocity))
    if isinstance(obj, mechanics.System):
        if obj.eom_method is None:
            obj.form_eoms()
        method = obj.eom_method
        system = (
            _kane(method, method.bodies, method.loads)
            if isinstance(method, mechanics.KanesMethod)
            else _lagrange(method)
        )
        return system, _named(
            as_list(obj.holonomic_constraints), as_list(obj.nonholonomic_constraints)
        )
    raise ModelError(
        f"from_mechanics takes a LagrangesMethod, a KanesMethod or a System, not {brief(obj)}."
    )


def _named(holonomic: list[sp.Expr], nonholonomic: list[sp.Expr]) -> dict[str, sp.Expr]:
    kinds = {"holonomic": holonomic, "nonholonomic": nonholonomic}
    return {f"{kind}_{i}": expr for kind, exprs in kinds.items() for i, expr in enumerate(exprs)}


def _lagrange(method: Any) -> systems.System:
    from sympy.physics import mechanics

    forces = None
    if method.forcelist:
        # With no Lagrangian, the equations are just the generalised forces, negated.
        alone = mechanics.LagrangesMethod(
            0, method.q, forcelist=method.forcelist, frame=method.inertial
        )
        forces = -alone.form_lagranges_equations()
    return systems.lagrangian(method._L, method.q, forces, None)


def _kane(method: Any, bodies: Any, loads: Any) -> systems.System:
    """Kane's equations with every speed taken as independent; the constraints then act on them."""
    from sympy.physics import mechanics

    if not bodies:
        raise ModelError(
            "This KanesMethod has no bodies yet. Call its kanes_equations(bodies, loads) first."
        )
    rates, time = method.kindiffdict(), method.q[0].args[0]
    free = method
    if len(method._udep) or method._fr is None:
        kinematics = [derivative - rate for derivative, rate in rates.items()]
        free = mechanics.KanesMethod(
            method._inertial, method.q, method.u, kinematics, u_auxiliary=list(method._uaux) or None
        )
        free.kanes_equations(bodies, loads or None)
    residuals = free.mass_matrix * method.u.diff(time) - free.forcing
    objects = [*method.q, *method.u]
    kinetic = mechanics.kinetic_energy(method._inertial, *bodies)
    energy = replace_leaves(
        [kinetic + mechanics.potential_energy(*bodies)],
        {**rates, **dict.fromkeys(method._uaux, sp.S.Zero)},
    )[0]
    has_potential = any(body.potential_energy != 0 for body in bodies) or not loads
    return systems.Equations(
        systems.unknowns_of(objects, [1] * len(objects)),
        as_list(residuals),
        [rates[q.diff(time)] for q in method.q],
        mechanical=True,
        energy=energy if has_potential else None,
    )
