"""Put expressions into the form a textbook gives, in bounded time."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

import sympy as sp

from modelc.mechanics.trees import fold, is_symbol, leaves, printed_size, replace_leaves

_MOST_TERMS = 12_000
_MOST_PARTS = 100_000
_MOST_PARTS_OPENED = 200

Terms = dict[sp.Expr, sp.Expr]  # each product of factors, with its number


def spread(expr: sp.Expr, variables: Collection[sp.Expr]) -> Terms | None:
    """Multiply out the sums that hold `variables`; None if there would be too many terms."""
    if printed_size([expr]) > _MOST_PARTS:
        return None
    masks: dict[sp.Expr, sp.Dummy] = {}

    def rule(part: sp.Expr, args: list[tuple[sp.Expr, float, bool]]) -> tuple[sp.Expr, float, bool]:
        holds = any(arg[2] for arg in args) if args else part in variables
        if part.is_Add and (holds or part is expr):
            return sp.Add(*(a[0] for a in args)), sum(a[1] for a in args), holds
        if part.is_Mul:
            return sp.Mul(*(a[0] for a in args)), math.prod(a[1] for a in args), holds
        if part.is_Pow and part.exp == 2:
            return args[0][0] ** 2, args[0][1] * (args[0][1] + 1) / 2, holds
        if part.is_Number or not isinstance(part, sp.Expr):
            return part, 1, holds
        number = sp.S.One
        if part.is_Add:
            number, part = part.primitive()
            number, part = (-number, -part) if part.could_extract_minus_sign() else (number, part)
        return number * masks.setdefault(part, sp.Dummy()), 1, holds

    ((masked, count, _),) = fold([expr], rule)
    if count > _MOST_TERMS:
        return None
    products = sp.Add.make_args(sp.expand(masked, power_base=False, power_exp=False, log=False))
    terms: Terms = defaultdict(lambda: sp.S.Zero)
    numbers, bare = zip(*(product.as_coeff_Mul() for product in products), strict=True)
    unmasked = replace_leaves(bare, {mask: part for part, mask in masks.items()})
    for number, product in zip(numbers, unmasked, strict=True):
        sign, factors = product.as_coeff_Mul()
        terms[factors] += sign * number
    return {factors: number for factors, number in terms.items() if not number.is_zero}


def _cofunction(wave: sp.Expr) -> sp.Expr:
    return (sp.cos if isinstance(wave, sp.sin) else sp.sin)(wave.args[0])


def _merge_pair(terms: Terms, product: sp.Expr, squares_only: bool) -> bool:
    """Join a term with its partner by sin² + cos² = 1, or by an angle-sum formula."""
    waves = []
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(product)):
        if isinstance(base, sp.sin | sp.cos) and exponent.is_Integer:
            waves += [base] * min(int(exponent), 2)
    for first, second in combinations(waves, 2):
        if (first == second) != squares_only or first == _cofunction(second):
            continue
        rest = product / (first * second)
        partner = rest * _cofunction(first) * _cofunction(second)
        mine, theirs = terms[product], terms.get(partner, sp.S.Zero)
        if not (mine * theirs > 0 if squares_only else abs(mine) == abs(theirs)):
            continue
        sign = 1 if mine * theirs > 0 else -1
        shared = min(mine, sign * theirs, key=abs)
        a, b = first.args[0], second.args[0]
        if type(first) is not type(second):
            joined = sp.sin(a + sign * b) * (1 if isinstance(first, sp.sin) else sign)
        else:
            joined = sp.cos(a - sign * b) * (1 if isinstance(first, sp.cos) else sign)
        number, factors = (shared * joined * rest).as_coeff_Mul()
        for key, change in ((product, -shared), (partner, -sign * shared), (factors, number)):
            terms[key] = terms.get(key, sp.S.Zero) + change
            if terms[key].is_zero:
                del terms[key]
        return True
    return False


def _merge_with_one(terms: Terms, product: sp.Expr) -> None:
    """1 - cos² as sin², and the other way round."""
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(product)):
        if isinstance(base, sp.sin | sp.cos) and exponent == 2 and product in terms:
            rest = product / base**2
            joined = rest * _cofunction(base) ** 2
            if terms.get(rest) == -terms[product] and joined not in terms:
                terms[joined] = terms.pop(rest)
                del terms[product]


def tidy(
    expr: sp.Expr,
    velocities: Collection[sp.Expr],
    moving: Collection[sp.Expr],
    divisor: sp.Expr = sp.S.One,
) -> sp.Expr:
    """`expr / divisor`, with like terms collected and their constant coefficients factored."""
    terms = spread(expr, velocities)
    if terms is None:
        return expr / divisor
    collected = _collected(terms, moving, divisor)
    # A stretch such as r - l stays one factor, unless terms cancel once it is multiplied out.
    if len(terms) > 1 and printed_size([collected]) <= _MOST_PARTS_OPENED:
        opened = spread(collected, leaves([collected]))
        if opened is not None and len(opened) <= _MOST_PARTS_OPENED:
            other = _collected(opened, moving, sp.S.One)
            if printed_size([other]) < printed_size([collected]):
                return other
    return collected


def _collected(terms: Terms, moving: Collection[sp.Expr], divisor: sp.Expr) -> sp.Expr:
    for squares_only in (True, False):
        while [p for p in list(terms) if p in terms and _merge_pair(terms, p, squares_only)]:
            pass
    for product in list(terms):
        _merge_with_one(terms, product)
    constants: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
    varies: dict[sp.Expr, bool] = {}
    for product, number in terms.items():
        factors = sp.Mul.make_args(product)
        for factor in factors:
            if factor not in varies:
                varies[factor] = any(x in moving or not is_symbol(x) for x in leaves([factor]))
        motion = sp.Mul(*(factor for factor in factors if varies[factor]))
        constants[motion].append(_whole(number) * sp.Mul(*(f for f in factors if not varies[f])))
    return sp.Add(
        *(
            sp.Mul(sp.factor_terms(sp.Add(*parts)) if parts[1:] else parts[0], motion, 1 / divisor)
            for motion, parts in constants.items()
        )
    )


def _whole(number: sp.Expr) -> sp.Expr:
    """1.0 as 1, since 2 * 0.5 * m should read m."""
    return sp.Integer(number) if number.is_Float and abs(float(number)) == 1 else number
