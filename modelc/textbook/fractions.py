"""Take out common factors and cancel them, in bounded time."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import sympy as sp

from modelc.mechanics.trees import printed_size

_MOST_PARTS = 3_000
_MOST_PARTS_FOR_A_GCD = 120  # the time for one is not bounded by any modest power of the size

Tidy = Callable[[sp.Expr], sp.Expr]


def _powers(term: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """Each factor's rational exponent, leaving out the number in front."""
    powers = {}
    for factor in sp.Mul.make_args(term.as_coeff_Mul()[1]):
        base, exponent = factor.args if factor.is_Pow and factor.exp.is_Rational else (factor, 1)
        powers[base] = sp.S(exponent)
    return powers


def factored(expr: sp.Expr, tidy: Tidy) -> sp.Expr:
    """What all terms share, over their common denominator, times the sum of what is left."""
    if expr.is_Mul:
        return sp.Mul(*(factored(factor, tidy) for factor in expr.args))
    if not expr.is_Add:
        return expr
    powers = [_powers(term) for term in expr.args]
    bases = dict.fromkeys(base for each in powers for base in each if base != 1)
    least = {base: min(each.get(base, sp.S.Zero) for each in powers) for base in bases}
    # A root comes out only where all terms have it, so that none is left with a new one. So does
    # a plain divisor, since I/R² + m reads as well as anything.
    shared = {
        base: exponent
        for base, exponent in least.items()
        if exponent
        and (base.is_Add or all(base in each for each in powers))
        and all((each.get(base, 0) - exponent).is_Integer for each in powers)
    }
    if shared:
        rests = (
            sp.Mul(
                term.as_coeff_Mul()[0],
                *(b ** (each.get(b, 0) - shared.get(b, 0)) for b in {**shared, **each}),
            )
            for term, each in zip(expr.args, powers, strict=True)
        )
        rest = tidy(sp.Add(*rests))
        inner = (
            rest
            if any(exponent < 0 for exponent in shared.values()) and rest.is_Add
            else factored(rest, tidy)
        )
        return sp.Mul(*(base**exponent for base, exponent in shared.items()), *_primitive(inner))
    return sp.Mul(*_primitive(expr), evaluate=False) if _primitive(expr)[0] != 1 else expr


def _primitive(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The number that a sum's terms share, with its sign if all are negative, and the rest."""
    if not expr.is_Add:
        return sp.S.One, expr
    number, rest = expr.primitive()
    return (
        (-number, -rest)
        if all(term.could_extract_minus_sign() for term in rest.args)
        else (number, rest)
    )


def shares_a_divisor(expr: sp.Expr) -> bool:
    divisors = [{b for b, n in _powers(term).items() if n < 0} for term in sp.Add.make_args(expr)]
    return len(divisors) > 1 and bool(set.intersection(*divisors))


def _sums(expr: sp.Expr) -> sp.Expr:
    return sp.Mul(*(factor for factor in sp.Mul.make_args(expr) if factor.is_Add))


def _product(*factors: sp.Expr) -> sp.Expr:
    """SymPy would multiply a lone number into a sum."""
    number, rest = reduce(
        lambda a, b: (a[0] * b[0], a[1] * b[1]), (f.as_coeff_Mul() for f in factors)
    )
    is_kept_apart = rest.is_Add and abs(number) != 1
    return sp.Mul(number, rest, evaluate=False) if is_kept_apart else number * rest


def quotient(above: sp.Expr, below: sp.Expr, tidy: Tidy) -> sp.Expr:
    """One fraction in its lowest terms."""
    if printed_size([above, below]) > _MOST_PARTS:
        return above / below
    above, below = factored(above, tidy), factored(below, tidy)
    top, bottom = _sums(above), _sums(below)
    is_small = printed_size([top, bottom]) <= _MOST_PARTS_FOR_A_GCD
    if (
        is_small
        and 1 not in (top, bottom)
        and not sp.Tuple(top, bottom).has(sp.Float, sp.Piecewise)
    ):
        shared, *rests = sp.cofactors(top, bottom)
        if shared.is_Add:
            left, right = (factored(tidy(rest), tidy) for rest in rests)
            above, below = _product(above / top, left), _product(below / bottom, right)
    number, rest = below.as_coeff_Mul()
    return _product(above, 1 / number, 1 / rest)
