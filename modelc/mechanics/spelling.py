"""Rewrite the kinks that are only spelling, such as |x|², before anything is differentiated.

The chain rule takes the slope of |x| at 0 to be 0, which would leave |x|² no curvature there.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations

import sympy as sp

from modelc.mechanics.trees import fold, rebuilt

_ROUNDING = 1e-15  # of a coefficient that SymPy has multiplied out
_EXTREME = 1e100  # a factor beyond it is no constant of nature


def without_false_kinks(exprs: Sequence[sp.Basic]) -> list[sp.Basic]:
    """The same values wherever they existed, since every symbol is real."""
    return fold(exprs, lambda expr, args: _respelled(rebuilt(expr, args)) if args else expr)


def _respelled(expr: sp.Basic) -> sp.Basic:
    if expr.is_Pow:
        return _power(expr)
    if expr.is_Mul:
        return _product(expr) if (joined := _with_factor_inside(expr)) is expr else joined
    if isinstance(expr, sp.Abs):
        return _absolute(expr.args[0], expr)
    if isinstance(expr, sp.sign):
        return _sign(expr)
    if isinstance(expr, sp.Max | sp.Min) and len(expr.args) == 2 and sp.Add(*expr.args) == 0:
        return _absolute(expr.args[0]) * (1 if isinstance(expr, sp.Max) else -1)
    return expr


def _is_even(number: sp.Basic) -> bool:
    return bool(number.is_Number and number.is_finite and float(number) % 2 == 0)


def _is_even_power(expr: sp.Basic) -> bool:
    return bool(expr.is_Pow and _is_even(expr.exp))


def _is_never_negative(root: sp.Basic) -> bool:
    def rule(expr: sp.Basic, holds: list[bool]) -> bool:
        if expr.is_Pow:
            return _is_even(expr.exp) or holds[0]
        if expr.is_Add or expr.is_Mul:
            return all(holds)
        return isinstance(expr, sp.Abs) or bool(expr.is_number and expr.is_nonnegative)

    return bool(fold([root], rule)[0])


def _absolute(expr: sp.Expr, written: sp.Expr | None = None) -> sp.Expr:
    """Factors that are never negative come outside."""
    sizes, others = sp.sift(sp.Mul.make_args(expr), _is_never_negative, binary=True)
    if written is not None and all(size.is_number for size in sizes):
        return written
    return sp.Mul(*sizes) * (sp.Abs(sp.Mul(*others), evaluate=False) if others else 1)


def _as_square(expr: sp.Expr) -> sp.Expr:
    """a² + 2ab + b² as (a + b)², and likewise with more terms. Anything else stays."""
    roots = []
    for term in sp.Add.make_args(expr):
        number, factors = term.as_coeff_mul(rational=False)
        if number > 0 and all(map(_is_even_power, factors)):
            roots.append(sp.sqrt(number) * sp.Mul(*(x.base ** (x.exp / 2) for x in factors)))
    if len(roots) < 2 or len(expr.args) != math.comb(len(roots) + 1, 2):
        return expr
    given, signs = expr.as_coefficients_dict(), dict[sp.Expr, int]()
    for a, b in combinations(roots, 2):
        number, factors = (2 * a * b).as_independent(*expr.free_symbols, as_Add=False)
        ratio = float(given.get(factors, 0) / number)
        sign = signs.setdefault(a, 1) * signs.setdefault(b, 1 if ratio > 0 else -1)
        if not abs(ratio - sign) <= _ROUNDING:
            return expr
    return sp.Add(*(signs[root] * root for root in roots)) ** 2


def _power(expr: sp.Pow) -> sp.Expr:
    base, exponent = expr.args
    if isinstance(base, sp.Abs) and _is_even(exponent):
        return base.args[0] ** int(exponent)
    if not exponent.is_Number or float(exponent) % 1 == 0:
        return expr
    number, rest = _as_square(base).as_coeff_Mul()
    squares = sp.Mul.make_args(rest)
    if not (number > 0 and all(map(_is_even_power, squares))):
        return expr
    roots = (_absolute(square.base) ** (square.exp * exponent) for square in squares)
    return number**exponent * sp.Mul(*map(_respelled, roots))


def _product(expr: sp.Mul) -> sp.Expr:
    """x/|x| is sign(x), and x²·sign(x)² is x²."""
    powers = dict(factor.as_base_exp() for factor in expr.args if _holds_a_kink(factor))
    for kink, m in powers.items():
        (x,) = kink.args
        n = dict(factor.as_base_exp() for factor in sp.Mul.make_args(expr)).get(x, sp.S.Zero)
        if not (m.is_Integer and n.is_Integer):
            continue
        if isinstance(kink, sp.sign):
            expr = expr / kink**m if m % 2 == 0 and n > 0 else expr
        elif m % 2 == 0 or n * m < 0:
            expr = expr / kink**m * x**m * sp.sign(x, evaluate=False) ** (m % 2)
    return expr


def _with_factor_inside(expr: sp.Mul) -> sp.Expr:
    """SymPy writes exp(1000.0·(x - 1)) as a number that no double can hold, times exp(1000.0·x)."""
    number, factors = expr.as_coeff_mul(rational=False)
    growing = next((factor for factor in factors if isinstance(factor, sp.exp)), None)
    if not number.is_Float or growing is None or 1 / _EXTREME < abs(number) < _EXTREME:
        return expr
    folds = round(float(sp.log(abs(number))))  # A whole number stays inside.
    others = (factor for factor in factors if factor is not growing)
    return sp.Mul(number / sp.exp(sp.Float(folds)), *others, sp.exp(growing.args[0] + folds))


def _holds_a_kink(factor: sp.Expr) -> bool:
    return isinstance(factor.base if factor.is_Pow else factor, sp.Abs | sp.sign)


def _sign(expr: sp.sign) -> sp.Expr:
    """A factor that is a sign comes outside, since it would make the guard jump."""
    factors = sp.Mul.make_args(expr.args[0])
    signs, others = sp.sift(factors, lambda factor: isinstance(factor, sp.sign), binary=True)
    return sp.Mul(*signs) * sp.sign(sp.Mul(*others)) if signs else expr
