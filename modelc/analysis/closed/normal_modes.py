"""Coupled coordinates that fall apart into oscillators."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import sympy as sp

from modelc.analysis.closed.oscillator import Numeric, no_closed_form, oscillator, quadratic_roots

_MOST_COUPLED = 3  # coordinates, where their coefficients are symbolic
_ROUNDING = 1e-14  # share of the largest eigenvalue below which one is zero
_DEFECTIVE = 1e10  # shapes with a worse condition number do not span the coordinates
_UNCOUPLED = 1e-12  # share of the largest modal entry that rounding leaves off the diagonal


def _roots(
    factor: sp.Expr, s: sp.Symbol, matrix: sp.Matrix, numeric: Numeric
) -> list[tuple[sp.Expr, sp.Expr]]:
    """Of a linear or quadratic factor: each in its plain form, and in one that does not cancel."""
    coefficients = [sp.factor(c) for c in sp.Poly(factor, s).monic().all_coeffs()[1:]]
    if len(coefficients) < 2:
        return [(-c, -c) for c in coefficients]
    mean, product = -coefficients[0] / 2, coefficients[1]
    squared = sp.factor(mean**2 - product)
    if matrix.rows == 2:  # In this form it does not cancel where the coupling is weak.
        squared = (matrix[0, 0] - matrix[1, 1]) ** 2 / 4 + matrix[0, 1] * matrix[1, 0]
    root = sp.sqrt(squared)
    return list(
        zip((mean + root, mean - root), quadratic_roots(mean, root, product, numeric), strict=True)
    )


def _mode_shapes(matrix: sp.Matrix, numeric: Numeric) -> tuple[list[sp.Expr], sp.Matrix]:
    n, s = matrix.rows, sp.Dummy()
    if n == 1:
        return [matrix[0]], sp.eye(1)
    if not matrix.free_symbols and (n > _MOST_COUPLED or matrix.has(sp.Float)):
        numbers, vectors = np.linalg.eig(np.array(matrix, dtype=float))
        return list(
            sp.Matrix(np.where(np.abs(numbers) > _ROUNDING * np.abs(numbers).max(), numbers, 0))
        ), sp.Matrix(vectors)
    if n > _MOST_COUPLED:
        raise no_closed_form(
            f"more than {_MOST_COUPLED} coordinates are coupled by symbolic coefficients"
        )
    matrix = matrix.applyfunc(lambda e: sp.nsimplify(e, rational=True))
    values, shapes = [], []
    for factor, _ in sp.factor_list(
        sp.together((matrix - s * sp.eye(n)).det(method="laplace")).as_numer_denom()[0], s
    )[1]:
        degree = sp.degree(factor, s)
        if degree > 2:
            raise no_closed_form("the frequencies are the roots of a cubic")
        for root, stable in _roots(factor, s, matrix, numeric):
            shifted = matrix - s * sp.eye(n)
            if degree == 1:
                found = shifted.subs(s, root).nullspace(simplify=sp.cancel)
            else:
                # Each column of the adjugate is the shape. The largest has lost the fewest digits.
                adjugate = shifted.adjugate(method="laplace").subs(s, root)
                found = [adjugate.col(np.argmax([abs(numeric(adjugate[i, i])) for i in range(n)]))]
            values += [stable] * len(found)
            shapes += found
    if len(values) < n:
        raise no_closed_form("the coupled coordinates have no normal modes")
    return values, sp.Matrix.hstack(*shapes)


def by_normal_modes(
    stiffness: sp.Matrix,
    damping: sp.Matrix,
    force: sp.Matrix,
    start: Sequence[sp.Matrix],
    t: sp.Symbol,
    numeric: Numeric,
) -> sp.Matrix:
    values, shapes = _mode_shapes(stiffness, numeric)
    table = np.array([[numeric(entry) for entry in row] for row in shapes.tolist()])
    if np.abs(table.imag).max() > 0 or np.linalg.cond(table) > _DEFECTIVE:
        raise no_closed_form("the coupled coordinates have no real normal modes")
    is_numeric = not shapes.free_symbols
    inverse = (
        shapes.inv()
        if is_numeric
        else shapes.adjugate(method="laplace") / shapes.det(method="laplace")
    )
    modal = inverse * damping * shapes
    sizes = np.abs([[numeric(entry) for entry in row] for row in modal.tolist()])
    if (sizes - np.diag(np.diag(sizes))).max() > _UNCOUPLED * sizes.max():
        raise no_closed_form("the damping or the velocity forces couple the normal modes")
    loads, starts = inverse * force, [inverse * given for given in start]
    modes = [(k, modal[i, i], loads[i], [s[i] for s in starts]) for i, k in enumerate(values)]
    return shapes * sp.Matrix([oscillator(*mode, t, numeric) for mode in modes])
