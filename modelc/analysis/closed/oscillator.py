"""One coordinate with constant coefficients, driven by polynomials, exponentials and sines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import sympy as sp
from sympy.simplify.fu import TR8

from modelc.analysis.closed.pair import Pair
from modelc.errors import ModelError

_HIGHEST_POWER = 8

Numeric = Callable[[sp.Expr], complex]
_CANCELLED = 1e-13  # a sum below this share of its terms is zero but for rounding


def no_closed_form(reason: str) -> ModelError:
    return ModelError(
        f"No closed form was found: {reason}. Use mc.simulate, or mc.linearize for small motions."
    )


def vanishes(terms: Sequence[sp.Expr], numeric: Numeric) -> bool:
    values = [numeric(term) for term in terms]
    return abs(sum(values)) <= _CANCELLED * sum(map(abs, values))


def quadratic_roots(
    mean: sp.Expr, root: sp.Expr, product: sp.Expr, numeric: Numeric
) -> list[sp.Expr]:
    """mean + root and mean - root. The one that would cancel is their product over the other."""
    roots = [mean + root, mean - root]
    if (sign := numeric(mean * root).real) and product != 0:
        roots[sign > 0] = product / roots[sign < 0]
    return roots


def drives(
    force: sp.Expr, t: sp.Symbol
) -> Iterator[tuple[sp.Expr, int, sp.Expr, sp.Expr, sp.Expr]]:
    """Each term as c·tᵐ·exp(a·t)·cos(w·t + phase)."""
    found: dict[tuple[int, sp.Expr, sp.Expr, sp.Expr], list[sp.Expr]] = defaultdict(list)
    waves = force.atoms(sp.sin, sp.cos)
    force = force.rewrite((sp.sinh, sp.cosh), sp.exp)
    if (
        any(
            p.exp.is_Number and abs(p.exp) > _HIGHEST_POWER and p.has(t)
            for p in force.atoms(sp.Pow)
        )
        or len(waves) > 12
    ):
        raise no_closed_form("the driving force is too long")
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
                raise no_closed_form(
                    "the driving force is not made of polynomials, exponentials and sines"
                )
        wave = sp.S.Zero if wave is None else wave
        found[m, a, wave.diff(t), wave.subs(t, 0)].append(c)
    for shape, own in found.items():
        yield sp.factor(sp.Add(*own)) if own[1:] else own[0], *shape


def _particular(
    coefficients: Sequence[sp.Expr], force: sp.Expr, t: sp.Symbol, numeric: Numeric
) -> sp.Expr:
    """For k·x + b·x' + mass·x'' = force, by undetermined coefficients, resonance included."""
    k, b, mass = coefficients
    result = sp.S.Zero
    for c, m, a, w, phase in drives(force, t):
        # With x = exp(z·t)·u, the polynomial u obeys P(z)·u + P'(z)·u' + mass·u'' = tᵐ.
        parts = [
            ([k, b * a, mass * a**2, -mass * w**2], [b * w, 2 * mass * a * w]),
            ([b, 2 * mass * a], [2 * mass * w]),
            ([mass], []),
        ]
        vanish = (all(vanishes(terms, numeric) for terms in pair) for pair in parts)
        skipped = next(i for i, does in enumerate(vanish) if not does)
        lead, *rest = [Pair(sp.Add(*real), sp.Add(*imag)) for real, imag in parts[skipped:]]
        found: dict[int, Pair] = {}
        for power in range(m, -1, -1):
            left = Pair(sp.Integer(power == m))
            for order, coefficient in enumerate(rest[: m - power], 1):
                term = coefficient.times(found[power + order])
                left = left.plus(term.times(Pair(sp.ff(power + order, order))), -1)
            x, y = found[power] = lead.inverse().times(left)
            oscillation = x * sp.cos(w * t + phase) - y * sp.sin(w * t + phase)
            growth = t ** (power + skipped) / sp.ff(power + skipped, skipped) * sp.exp(a * t)
            result += c * growth * oscillation
    return result


def oscillator(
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
    if vanishes([k], numeric) and not vanishes([b], numeric):
        return forced + x0 + v0 / b * (1 - sp.exp(-b * t))
    squared, slope = k - b**2 / 4, v0 + b * x0 / 2
    if vanishes([k, -(b**2) / 4], numeric):
        return forced + sp.exp(-b * t / 2) * (x0 + slope * t)
    if numeric(squared).real > 0:
        w = sp.sqrt(squared)
        return forced + sp.exp(-b * t / 2) * (x0 * sp.cos(w * t) + slope / w * sp.sin(w * t))
    w = sp.sqrt(-squared)
    rates = quadratic_roots(-b / 2, w, k, numeric)
    return forced + sp.Add(
        *(
            (x0 + sign * slope / w) * sp.exp(rate * t) / 2
            for sign, rate in zip((1, -1), rates, strict=True)
        )
    )
