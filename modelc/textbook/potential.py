"""The potential of those forces that have one, without SymPy's open-ended integration."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import sympy as sp

from modelc.mechanics.open_functions import Head, Open
from modelc.mechanics.trees import leaves, printed_size
from modelc.textbook.calculus import differentiate
from modelc.textbook.tidy import Terms, spread

_SAME = 1e-13  # share by which two equal coefficients may differ through rounding

_ANTIDERIVATIVES: dict[type, Callable[[sp.Expr], sp.Expr]] = {
    sp.sin: lambda u: -sp.cos(u),
    sp.cos: sp.sin,
    sp.exp: sp.exp,
    sp.sinh: sp.cosh,
    sp.cosh: sp.sinh,
    sp.tan: lambda u: -sp.log(sp.Abs(sp.cos(u))),
    sp.tanh: lambda u: sp.log(sp.cosh(u)),
    sp.sign: sp.Abs,
    sp.Abs: lambda u: u * sp.Abs(u) / 2,
    sp.log: lambda u: u * sp.log(u) - u,
    sp.atan: lambda u: u * sp.atan(u) - sp.log(1 + u**2) / 2,
}
_MOST_PARTS = 400


def _by_substitution(force: sp.Expr, q: sp.Expr) -> Iterator[sp.Expr]:
    """Antiderivatives of a force of the form constant · f(u) · du/dq."""
    for factor in sp.Mul.make_args(force):
        if type(factor) in _ANTIDERIVATIVES:
            inner = factor.args[0]
            integral = _ANTIDERIVATIVES[type(factor)](inner)
        elif isinstance(factor, Open) and len(factor.args) == 2 and factor.args[0].orders[0]:
            head, inner = factor.args
            integral = Open(Head(head.function, (head.orders[0] - 1,)), inner)
        else:
            inner, n = factor.as_base_exp()
            integral = sp.log(inner**2) / 2 if n == -1 else inner ** (n + 1) / (n + 1)
            if q in leaves([n]):
                continue
        (slope,) = differentiate([inner], {q: sp.S.One})
        if slope != 0:
            ratio = force / factor / slope
            ratio = sp.cancel(ratio) if q in leaves([ratio]) else ratio
            if q not in leaves([ratio]):
                yield ratio * integral


def antiderivative(force: sp.Expr, q: sp.Expr) -> sp.Expr | None:
    if q not in leaves([force]):
        return force * q
    if printed_size([force]) > _MOST_PARTS:
        return None
    if force.has(sp.Piecewise, sp.Heaviside, sp.Max, sp.Min):
        return _piecewise_antiderivative(force, q)
    return next(_by_substitution(force, q), None)


def _piecewise_antiderivative(force: sp.Expr, q: sp.Expr) -> sp.Expr | None:
    x = sp.Dummy(real=True)
    reals = {s: sp.Dummy(real=True) for s in leaves([force]) if s != q} | {q: x}
    pieces = sp.piecewise_fold(force.xreplace(reals).rewrite(sp.Piecewise))
    if not isinstance(pieces, sp.Piecewise):
        return None
    if not all(_is_power(p.expr, x) for p in pieces.args):
        return None
    integral = sp.integrate(pieces, x)
    return (
        None if integral.has(sp.Integral) else integral.xreplace({v: k for k, v in reals.items()})
    )


def _is_power(expr: sp.Expr, x: sp.Symbol) -> bool:
    base = expr.as_independent(x, as_Add=False)[1].as_base_exp()[0]
    return bool(base.is_polynomial(x))


def _groups(terms: Terms, coordinates: Sequence[sp.Expr]) -> list[Terms]:
    """Terms that share their factors other than powers of coordinates: (x1 - x2)/r³, say."""
    groups: dict[sp.Expr, Terms] = defaultdict(dict)
    for product, number in terms.items():
        factors = [f for f in sp.Mul.make_args(product) if f.as_base_exp()[0] not in coordinates]
        shared = sp.Mul(*(f for f in factors if set(leaves([f])) & set(coordinates)))
        groups[product if shared == 1 else shared][product] = number
    singles = [{p: n} for group in groups.values() if len(group) > 1 for p, n in group.items()]
    return [*groups.values(), *singles]


def potential(
    forces: Sequence[sp.Expr], coordinates: Sequence[sp.Expr], excluded: Callable[[sp.Expr], bool]
) -> sp.Expr:
    """The sum of every potential whose whole gradient is among the forces' terms."""
    pools: list[Terms] = []
    for force in forces:
        terms = spread(force, leaves([force])) or {}
        pools.append({p: n for p, n in terms.items() if not any(map(excluded, leaves([p])))})
    found = []
    for q, pool in zip(coordinates, pools, strict=True):
        for group in _groups(pool, coordinates):
            if not group.keys() <= pool.keys():
                continue
            work = antiderivative(sp.factor_terms(sp.Add(*(n * p for p, n in group.items()))), q)
            if work is None:
                continue
            shares = [group if x == q else _gradient_terms(work, x) for x in coordinates]
            if all(_holds(p, share) for p, share in zip(pools, shares, strict=True)):
                found.append(-work)
                for other, share in zip(pools, shares, strict=True):
                    for product in share:
                        del other[product]
    return sp.Add(*found)


def _gradient_terms(work: sp.Expr, q: sp.Expr) -> Terms:
    (slope,) = differentiate([work], {q: sp.S.One})
    terms = spread(slope, leaves([slope]))
    return {slope: sp.S.One} if terms is None else terms


def _holds(pool: Terms, share: Terms) -> bool:
    return all(abs(pool.get(p, 0) - n) <= _SAME * abs(n) for p, n in share.items())
