"""Differentiation in SymPy, for the displayed equations and for `lambdify`.

It shares nothing with the graph's differentiation, so each checks the other.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy as sp

from modelc.mechanics.elements import Lookup
from modelc.mechanics.trees import fold, is_function_of_time, rebuilt

_FLAT = (sp.sign, sp.floor, sp.ceiling, sp.Heaviside, sp.im)
_IDENTITY = (sp.re, sp.conjugate, sp.frac, sp.UnevaluatedExpr)


def _partial(expr: sp.Expr, i: int) -> sp.Expr:
    """By operand i, with every symbol real and jumps left out."""
    args = expr.args
    if expr.is_Add or isinstance(expr, _IDENTITY):
        return sp.S.One
    if expr.is_Mul:
        return sp.Mul(*args[:i], *args[i + 1 :])
    if expr.is_Pow:
        return expr * sp.log(args[0]) if i else args[1] * args[0] ** (args[1] - 1)
    if isinstance(expr, _FLAT):
        return sp.S.Zero
    if isinstance(expr, sp.Abs):
        return sp.sign(args[0], evaluate=False)
    if isinstance(expr, sp.Mod):
        return -sp.floor(args[0] / args[1]) if i else sp.S.One
    return expr.fdiff() if isinstance(expr, Lookup) else expr.fdiff(i + 1)


def differentiate(
    roots: Sequence[sp.Expr], direction: Mapping[sp.Expr, sp.Expr], time: sp.Symbol | None = None
) -> list[sp.Expr]:
    """The derivatives along `direction`. With `time`, functions of it move as well."""

    def rule(expr: sp.Basic, slopes: list[sp.Expr]) -> sp.Expr:
        if not slopes:
            moves = time is not None and (expr == time or is_function_of_time(expr))
            return direction.get(expr, expr.diff(time) if moves else sp.S.Zero)
        if isinstance(expr, sp.Tuple):
            return slopes[0]
        if not isinstance(expr, sp.Expr) or all(slope is sp.S.Zero for slope in slopes):
            return sp.S.Zero
        if isinstance(expr, sp.Piecewise):
            return sp.Piecewise(*zip(slopes, (piece.cond for piece in expr.args), strict=True))
        return sp.Add(*(_partial(expr, i) * s for i, s in enumerate(slopes) if s is not sp.S.Zero))

    return fold(roots, rule)


def jacobian(roots: Sequence[sp.Expr], inputs: Sequence[sp.Expr]) -> list[list[sp.Expr]]:
    columns = [differentiate(roots, {x: sp.S.One}) for x in inputs]
    return [[column[i] for column in columns] for i in range(len(roots))]


def carry_out_derivatives(
    roots: Sequence[sp.Expr], direction: Mapping[sp.Expr, sp.Expr], time: sp.Symbol
) -> list[sp.Expr]:
    """Evaluate each `Derivative` of a whole expression that the user left standing."""

    def rule(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
        if not (isinstance(expr, sp.Derivative) and args):
            return rebuilt(expr, args)
        result = args[0]
        for x in expr.variables:
            moving = (direction, time) if x == time else ({x: sp.S.One}, None)
            (result,) = differentiate([result], *moving)
        return result

    return fold(roots, rule)
