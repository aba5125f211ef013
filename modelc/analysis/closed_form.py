"""Closed forms for linear equations with constant coefficients.

It builds them from formulas rather than ask `dsolve`, which can run for hours.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy as sp

from modelc.analysis.closed.constraints import LinearConstraints
from modelc.analysis.closed.normal_modes import by_normal_modes
from modelc.analysis.closed.oscillator import Numeric, no_closed_form
from modelc.analysis.closed.residues import by_residues
from modelc.analysis.formulas import Formulas
from modelc.errors import ModelError
from modelc.ir.dynamics import Crossing, state
from modelc.ir.graph import dependents, walk
from modelc.mechanics.trees import leaves, printed_size, refusing_too_deep, replace_leaves
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.start import Start
from modelc.textbook.calculus import jacobian
from modelc.textbook.derivation import Derivation

_MOST_PARTS = 1_500
_DIGITS = 700  # the whole range of floats, so that no root cancels to zero as its case is chosen


def _require_linear(model: Model) -> None:
    compiled = compiled_of(model)
    dynamics = compiled.dynamics
    if any(not isinstance(e, Crossing) or e.changes_motion for e in dynamics.events):
        raise no_closed_form("the model has impacts or resets")
    states = {state(i) for i in range(len(dynamics.states))}
    moving = dependents(dynamics.roots, states.__contains__)
    for node in walk(dynamics.roots):
        operands = [arg in moving for arg in node.args]
        is_linear = (
            node.op in ("add", "sub", "neg")
            or (node.op == "mul" and not all(operands))
            or (node.op == "div" and not operands[1])
        )
        if (
            compiled.motion.bodies
            or (any(operands) and not is_linear)
            or not moving.isdisjoint(dynamics.inertia)
        ):
            raise no_closed_form("the equations are not linear")
    if (
        printed_size(compiled.declared.system.expressions) > _MOST_PARTS
        or len(dynamics.mass) > len(dynamics.solved) + 6
    ):
        raise no_closed_form("the model is too large")


def _linear_parts(
    exprs: list[sp.Expr], derived: Derivation, symbols: dict[Any, Any]
) -> tuple[sp.Matrix, sp.Matrix]:
    """The expressions as a constant matrix times the state, and the rest."""
    exprs, count = derived.without_inputs(exprs), len(derived.states)
    matrix = sp.Matrix(
        len(exprs), count, [x for row in jacobian(exprs, derived.states) for x in row]
    )
    if derived.time in leaves(list(matrix.xreplace(symbols))):
        raise no_closed_form("the coefficients change with time")
    rest = sp.Matrix(len(exprs), 1, replace_leaves(exprs, dict.fromkeys(derived.states, sp.S.Zero)))
    return matrix.xreplace(symbols), rest.xreplace(symbols)


def _first_order_form(
    derived: Derivation, symbols: dict[Any, Any], constraints: LinearConstraints
) -> tuple[sp.Matrix, sp.Matrix]:
    """A and b in y' = A·y + b(t), for the states that the constraints leave independent."""
    given = {**derived.rates, **dict(zip(derived.solved, derived.force, strict=True))}
    a, b = _linear_parts([given[i] for i in range(len(given))], derived, symbols)
    mass = sp.eye(len(given))
    for i, row in zip(derived.solved, derived.mass, strict=True):
        for j, entry in zip(derived.solved, derived.without_inputs(row), strict=True):
            mass[i, j] = sp.sympify(entry).xreplace(symbols)
    if derived.time in leaves(list(mass)):
        raise no_closed_form("the coefficients change with time")
    mass, a, b = constraints.reduced(mass, a, b)
    return (mass.LUsolve(a), mass.LUsolve(b)) if mass.rows else (a, b)


def _in_coordinates(a: sp.Matrix, b: sp.Matrix, y0: sp.Matrix, n: int) -> tuple[Any, ...] | None:
    """The stiffness, damping, force and start, if all n equations are of one order."""
    if a.rows == n:
        return -a, sp.zeros(n), b, [y0]
    is_kinematic = a[:n, :n].is_zero_matrix and b[:n, :].is_zero_matrix
    if a.rows != 2 * n or not is_kinematic or (speed := a[:n, n:]).det() == 0:
        return None
    starts = [y0[:n, :], speed * y0[n:, :]]
    return -speed * a[n:, :n], -speed * a[n:, n:] * speed.inv(), speed * b[n:, :], starts


def _by_blocks(
    a: sp.Matrix, b: sp.Matrix, y0: sp.Matrix, n: int, t: sp.Symbol, numeric: Numeric
) -> list[sp.Expr]:
    """The first n states, which are coordinates. Normal modes give the plainest formulas."""
    parts, solution = _in_coordinates(a, b, y0, n), dict[int, sp.Expr]()
    for states in (a.applyfunc(abs) + sp.eye(a.rows)).connected_components():
        block = sorted(i for i in states if i < n)
        try:
            if parts is None:
                raise no_closed_form("the equations are of mixed order")
            stiffness, damping = (x[block, block].applyfunc(sp.factor_terms) for x in parts[:2])
            found = by_normal_modes(
                stiffness, damping, parts[2][block, :], [y[block, :] for y in parts[3]], t, numeric
            )
        except ModelError:
            own = sorted(states)
            found = by_residues(a[own, own], b[own, :], y0[own, :], len(block), t, numeric)
        solution |= dict(zip(block, found, strict=True))
    return [solution[i] for i in range(n)]


@refusing_too_deep()
def solve(model: Model, *, initial: Any = None, params: Any = None) -> Formulas:
    """Each coordinate as a formula in time and the parameters, from the initial state at t = 0.

    The parameters' values choose among the cases: under- or overdamped, resonant or not.
    """
    compiled = compiled_of(model)
    declared = compiled.declared
    if compiled.dynamics.momenta:
        raise ModelError(
            f"No closed form was found for {model.name}: its velocities jump at a switch in time. "
            "Use mc.simulate."
        )
    _require_linear(model)
    derived = Derivation(declared, tidied=True, implied=compiled.lowering.implied)
    start = Start(compiled, initial, params, needs_all=False)
    given = {**declared.guess, **declared.initial, **start.given}
    if hasattr(initial, "items"):
        exact = {name: value for name, value in initial.items() if isinstance(value, sp.Expr)}
        given |= {declared.state_number(name, "initial"): value for name, value in exact.items()}
    y0 = sp.Matrix([_exact(given.get(i, 0.0)) for i in range(len(model.states))])
    # Held inputs are functions of time in name only, and must not be differentiated.
    symbols = {
        x: x if x.is_Symbol else sp.Dummy() for x in map(declared.parameter_symbol, declared.params)
    }
    generic = np.random.default_rng(0).uniform(0.6, 1.4, len(symbols))
    numbers = np.where(np.isnan(np.array(start.params)), generic, np.array(start.params))
    values = {x: sp.Float(n, _DIGITS) for x, n in zip(symbols.values(), numbers, strict=True)}

    def numeric(expr: sp.Expr) -> complex:
        return complex(sp.sympify(expr).xreplace(values))

    if compiled.dynamics.constraints and not np.isnan(start.params).any():
        start.single()  # It refuses a start that breaks them.
    gaps = [gap for gap, _ in derived.constraints if gap is not None]
    speeds = [speed for _, speed in derived.constraints if speed is not None]
    levels = [_linear_parts(exprs, derived, symbols) for exprs in (gaps, speeds)]
    constraints = LinearConstraints(levels, list(derived.solved), derived.time, numeric)
    y0 = constraints.consistent(y0.xreplace(symbols), start.held)[constraints.independent, :]
    n = declared.coordinate_count
    count = sum(i < n for i in constraints.independent)
    found = _by_blocks(
        *_first_order_form(derived, symbols, constraints), y0, count, derived.time, numeric
    )
    formulas = constraints.coordinates(found, n).xreplace({v: k for k, v in symbols.items()})
    return Formulas(dict(zip(derived.states, formulas, strict=False)), "coordinate", declared)


def _exact(value: Any) -> sp.Expr:
    return (
        sp.Integer(value) if isinstance(value, float) and value.is_integer() else sp.sympify(value)
    )
