"""Closed forms for linear equations with constant coefficients.

It builds them from formulas rather than ask `dsolve`, which can run for hours.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy.simplify.fu import TR8

from modelc.analysis.formulas import Formulas
from modelc.errors import ModelError
from modelc.ir.dynamics import Crossing, state
from modelc.ir.graph import dependents, walk
from modelc.mechanics.trees import leaves, printed_size, refusing_too_deep, replace_leaves
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.values import Start
from modelc.textbook.calculus import jacobian
from modelc.textbook.derivation import Derivation

_MOST_PARTS = 1_500
_MOST_COUPLED = 3  # coordinates, where their coefficients are symbolic
_HIGHEST_POWER = 8

Numeric = Callable[[sp.Expr], complex]


def _none(reason: str) -> ModelError:
    return ModelError(
        f"No closed form was found: {reason}. Use mc.simulate, or mc.linearize for small motions."
    )


def _vanishes(terms: Sequence[sp.Expr], numeric: Numeric) -> bool:
    values = [numeric(term) for term in terms]
    return abs(sum(values)) <= 1e-13 * sum(map(abs, values))


def _drives(
    force: sp.Expr, t: sp.Symbol
) -> Iterator[tuple[sp.Expr, int, sp.Expr, sp.Expr, sp.Expr]]:
    """Each term as c·tᵐ·exp(a·t)·cos(w·t + phase)."""
    waves = force.atoms(sp.sin, sp.cos)
    force = force.rewrite((sp.sinh, sp.cosh), sp.exp)
    if (
        any(
            p.exp.is_Number and abs(p.exp) > _HIGHEST_POWER and p.has(t)
            for p in force.atoms(sp.Pow)
        )
        or len(waves) > 12
    ):
        raise _none("the driving force is too long")
    for term in sp.Add.make_args(sp.expand_mul(TR8(sp.expand_mul(sp.expand_multinomial(force))))):
        c, rest = term.as_independent(t, as_Add=False)
        m, a, wave = 0, sp.S.Zero, None
        for factor in sp.Mul.make_args(rest) if rest.has(t) else ():
            is_linear = (
                factor.is_Function
                and factor.args[0].is_polynomial(t)
                and sp.degree(factor.args[0], t) == 1
            )
            base, exponent = factor.as_base_exp()
            if base == t and exponent.is_Integer and exponent > 0:
                m = int(exponent)
            elif is_linear and isinstance(factor, sp.exp):
                a, c = a + factor.args[0].diff(t), c * factor.subs(t, 0)
            elif is_linear and isinstance(factor, sp.sin | sp.cos) and wave is None:
                wave = factor.args[0] - (sp.pi / 2 if isinstance(factor, sp.sin) else 0)
            else:
                raise _none("the driving force is not made of polynomials, exponentials and sines")
        wave = sp.S.Zero if wave is None else wave
        yield c, m, a, wave.diff(t), wave.subs(t, 0)


def _particular(
    coefficients: Sequence[sp.Expr], force: sp.Expr, t: sp.Symbol, numeric: Numeric
) -> sp.Expr:
    """For k·x + b·x' + mass·x'' = force, by undetermined coefficients, resonance included."""
    k, b, mass = coefficients
    result = sp.S.Zero
    for c, m, a, w, phase in _drives(force, t):
        # With x = exp(z·t)·u, the polynomial u obeys P(z)·u + P'(z)·u' + mass·u'' = tᵐ.
        parts = [
            ([k, b * a, mass * a**2, -mass * w**2], [b * w, 2 * mass * a * w]),
            ([b, 2 * mass * a], [2 * mass * w]),
            ([mass], []),
        ]
        vanish = (all(_vanishes(terms, numeric) for terms in pair) for pair in parts)
        skipped = next(i for i, does in enumerate(vanish) if not does)
        lead, *rest = [(sp.Add(*real), sp.Add(*imaginary)) for real, imaginary in parts[skipped:]]
        size = lead[0] ** 2 + lead[1] ** 2
        inverse = (1 / lead[0], sp.S.Zero) if lead[1] == 0 else (lead[0] / size, -lead[1] / size)
        found: dict[int, tuple[sp.Expr, sp.Expr]] = {}
        for power in range(m, -1, -1):
            real, imaginary = sp.Integer(power == m), sp.S.Zero
            for order, coefficient in enumerate(rest, 1):
                x, y = _times(coefficient, found.get(power + order, (0, 0)))
                real, imaginary = (
                    old - sp.ff(power + order, order) * new
                    for old, new in ((real, x), (imaginary, y))
                )
            x, y = found[power] = _times(inverse, (real, imaginary))
            oscillation = x * sp.cos(w * t + phase) - y * sp.sin(w * t + phase)
            growth = t ** (power + skipped) / sp.ff(power + skipped, skipped) * sp.exp(a * t)
            result += c * growth * oscillation
    return result


def _times(a: Sequence[Any], b: Sequence[Any]) -> tuple[sp.Expr, sp.Expr]:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def _oscillator(
    k: sp.Expr, b: sp.Expr, force: sp.Expr, start: Sequence[sp.Expr], t: sp.Symbol, numeric: Numeric
) -> sp.Expr:
    """x'' + b·x' + k·x = force, or with one initial value x' + k·x = force."""
    forced = _particular(
        [k, b, sp.S.One] if start[1:] else [k, sp.S.One, sp.S.Zero], force, t, numeric
    )
    x0 = start[0] - forced.subs(t, 0)
    if not start[1:]:
        return forced + x0 * sp.exp(-k * t)
    v0 = start[1] - forced.diff(t).subs(t, 0)
    if _vanishes([k], numeric) and not _vanishes([b], numeric):
        return forced + x0 + v0 / b * (1 - sp.exp(-b * t))
    squared, slope = k - b**2 / 4, v0 + b * x0 / 2
    if _vanishes([k, -(b**2) / 4], numeric):
        return forced + sp.exp(-b * t / 2) * (x0 + slope * t)
    if numeric(squared).real > 0:
        w = sp.sqrt(squared)
        return forced + sp.exp(-b * t / 2) * (x0 * sp.cos(w * t) + slope / w * sp.sin(w * t))
    w = sp.sqrt(-squared)
    return forced + sp.Add(
        *((x0 + sign * slope / w) * sp.exp((sign * w - b / 2) * t) / 2 for sign in (1, -1))
    )


def _mode_shapes(matrix: sp.Matrix) -> tuple[list[sp.Expr], sp.Matrix]:
    n, s = matrix.rows, sp.Dummy()
    if n == 1:
        return [matrix[0]], sp.eye(1)
    if not matrix.free_symbols and (n > _MOST_COUPLED or matrix.has(sp.Float)):
        numbers, vectors = np.linalg.eig(np.array(matrix, dtype=float))
        return list(
            sp.Matrix(np.where(np.abs(numbers) > 1e-14 * np.abs(numbers).max(), numbers, 0))
        ), sp.Matrix(vectors)
    if n > _MOST_COUPLED:
        raise _none(f"more than {_MOST_COUPLED} coordinates are coupled by symbolic coefficients")
    matrix = matrix.applyfunc(lambda e: sp.nsimplify(e, rational=True))
    values, shapes = [], []
    for factor, _ in sp.factor_list(
        sp.together((matrix - s * sp.eye(n)).det(method="laplace")).as_numer_denom()[0], s
    )[1]:
        degree = sp.degree(factor, s)
        if degree > 2:
            raise _none("the frequencies are the roots of a cubic")
        for root in sp.roots(factor, s) if degree else ():
            if degree == 1:
                found = (matrix - root * sp.eye(n)).nullspace(simplify=sp.cancel)
            else:
                adjugate = (matrix - s * sp.eye(n)).adjugate(method="laplace")
                found = [
                    next(
                        c
                        for c in map(adjugate.col, range(n))
                        if any(sp.rem(sp.numer(sp.together(e)), factor, s) != 0 for e in c)
                    ).subs(s, root)
                ]
            values += [root] * len(found)
            shapes += found
    if len(values) < n:
        raise _none("the coupled coordinates have no normal modes")
    return values, sp.Matrix.hstack(*shapes)


def _solve_block(
    stiffness: sp.Matrix,
    damping: sp.Matrix,
    force: sp.Matrix,
    start: Sequence[sp.Matrix],
    t: sp.Symbol,
    numeric: Numeric,
) -> sp.Matrix:
    values, shapes = _mode_shapes(stiffness)
    table = np.array([[numeric(entry) for entry in row] for row in shapes.tolist()])
    if np.abs(table.imag).max() > 0 or np.linalg.cond(table) > 1e10:
        raise _none("the coupled coordinates have no real normal modes")
    is_numeric = not shapes.free_symbols
    inverse = (
        shapes.inv()
        if is_numeric
        else shapes.adjugate(method="laplace") / shapes.det(method="laplace")
    )
    modal = inverse * damping * shapes
    sizes = np.abs([[numeric(entry) for entry in row] for row in modal.tolist()])
    if (sizes - np.diag(np.diag(sizes))).max() > 1e-12 * sizes.max():
        raise _none("the damping or the velocity forces couple the normal modes")
    loads, starts = inverse * force, [inverse * given for given in start]
    modes = [(k, modal[i, i], loads[i], [s[i] for s in starts]) for i, k in enumerate(values)]
    return shapes * sp.Matrix([_oscillator(*mode, t, numeric) for mode in modes])


def _first_order_form(model: Model) -> tuple[sp.Matrix, sp.Matrix, Derivation]:
    """A and b in y' = A·y + b(t)."""
    compiled = compiled_of(model)
    dynamics = compiled.dynamics
    if dynamics.constraints or any(
        not isinstance(e, Crossing) or e.changes_motion for e in dynamics.events
    ):
        raise _none("the model has constraints, impacts or resets")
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
            raise _none("the equations are not linear")
    if (
        printed_size(compiled.declared.system.expressions) > _MOST_PARTS
        or len(dynamics.mass) > len(dynamics.solved) + 6
    ):
        raise _none("the model is too large")
    derived = Derivation(compiled.declared, tidied=True)
    solved = sp.Matrix([derived.without_inputs(row) for row in derived.mass]).LUsolve(
        sp.Matrix(derived.without_inputs(derived.force))
    )
    slopes = [*derived.without_inputs(list(derived.rates.values())), *solved]
    rates = dict(zip([*derived.rates, *derived.solved], slopes, strict=True))
    slopes = [rates[i] for i in range(len(rates))]
    a = sp.Matrix(jacobian(slopes, derived.states))
    if derived.time in leaves(list(a)):
        raise _none("the coefficients change with time")
    return a, sp.Matrix(replace_leaves(slopes, dict.fromkeys(derived.states, sp.S.Zero))), derived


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
    a, b, derived = _first_order_form(model)
    start = Start(compiled, initial, params, needs_all=False)
    given = {**declared.guess, **declared.initial, **start.given}
    if hasattr(initial, "items"):
        exact = {name: value for name, value in initial.items() if isinstance(value, sp.Expr)}
        given |= {declared.state_number(name, "initial"): value for name, value in exact.items()}
    y0 = sp.Matrix([_exact(given.get(i, 0.0)) for i in range(a.rows)])
    # Held inputs are functions of time in name only, and must not be differentiated.
    symbols = {
        x: x if x.is_Symbol else sp.Dummy() for x in map(declared.parameter_symbol, declared.params)
    }
    a, b, y0 = (matrix.xreplace(symbols) for matrix in (a, b, y0))
    generic = np.random.default_rng(0).uniform(0.6, 1.4, len(symbols))
    numbers = np.where(np.isnan(np.array(start.params)), generic, np.array(start.params))
    values = dict(zip(symbols.values(), numbers.tolist(), strict=True))

    def numeric(expr: sp.Expr) -> complex:
        return complex(sp.sympify(expr).xreplace(values))

    n = declared.coordinate_count
    if a.rows == 2 * n and a[:n, :n].is_zero_matrix and b[:n, :].is_zero_matrix:
        speed = a[:n, n:]
        parts = (
            -speed * a[n:, :n],
            -speed * a[n:, n:] * speed.inv(),
            speed * b[n:, :],
            [y0[:n, :], speed * y0[n:, :]],
        )
    elif a.rows == n:
        parts = -a, sp.zeros(n), b, [y0]
    else:
        raise _none("the equations are of mixed or high order")
    stiffness, damping, force, starts = parts
    solution: dict[sp.Expr, sp.Expr] = {}
    for block in (
        stiffness.applyfunc(abs) + damping.applyfunc(abs) + sp.eye(n)
    ).connected_components():
        local = [matrix[block, block].applyfunc(sp.factor_terms) for matrix in (stiffness, damping)]
        own = [start[block, :] for start in starts]
        found = _solve_block(local[0], local[1], force[block, :], own, derived.time, numeric)
        solution |= dict(
            zip(block, found.xreplace({v: k for k, v in symbols.items()}), strict=True)
        )
    return Formulas({derived.states[i]: solution[i] for i in range(n)}, "coordinate", declared)


def _exact(value: Any) -> sp.Expr:
    return (
        sp.Integer(value) if isinstance(value, float) and value.is_integer() else sp.sympify(value)
    )
