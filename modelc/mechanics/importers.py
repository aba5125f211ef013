"""Read the models of `sympy.physics.mechanics`.

Its classes keep the Lagrangian, the frame and the constraints in private attributes only.
"""

from __future__ import annotations

import warnings
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics import systems
from modelc.mechanics.trees import as_list, brief, leaves, replace_leaves

Imported = tuple[systems.System, list[sp.Expr], list[sp.Expr]]  # and both kinds of constraint

_RANK_TOLERANCE = 1e-12  # relative; well above rounding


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
    # A System lists each holonomic constraint's rate too, which would take half of its reaction.
    equations, holonomic, velocity = _kane(method)
    rates = [expr.diff(equations.unknowns.time) for expr in holonomic]
    rates = replace_leaves(rates, _kinematics(method))
    return equations, holonomic, [c for c in velocity if not _follows(c, rates, list(method.u))]


def _follows(constraint: sp.Expr, others: list[sp.Expr], speeds: list[sp.Expr]) -> bool:
    """Whether it is a combination of the others, tried at one random place with many speeds."""
    exprs, random = [*others, constraint], np.random.default_rng(0)
    values = {leaf: sp.Float(random.uniform(0.3, 1)) for leaf in leaves(exprs)}
    columns = []
    for _ in range(len(speeds) + 1):
        values |= {speed: sp.Float(random.normal()) for speed in speeds}
        columns.append([complex(value) for value in replace_leaves(exprs, values)])
    matrix = np.nan_to_num(np.array(columns).T)
    rank = partial(np.linalg.matrix_rank, tol=_RANK_TOLERANCE * np.abs(matrix).max())
    return bool(others and matrix[-1].any() and rank(matrix) == rank(matrix[:-1]))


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
