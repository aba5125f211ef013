"""Any y' = A·y + b(t) whose characteristic roots are known, by inverting its Laplace transform."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sympy as sp

from modelc.analysis.closed.oscillator import Numeric, drives, no_closed_form
from modelc.analysis.closed.pair import Pair
from modelc.analysis.closed.roots import Radicals, roots_of

_MOST_STATES = 8  # that are coupled
_SAME_POLE = 1e-13  # relative

Series = list[Pair]  # the first coefficients of a power series


def _product(a: Series, b: Series) -> Series:
    result = [Pair(sp.S.Zero)] * len(a)
    for i, x in enumerate(a):
        for j, y in enumerate(b[: len(a) - i]):
            result[i + j] = result[i + j].plus(x.times(y))
    return result


def _merged(poles: Sequence[Pair], radicals: Radicals) -> list[list[Pair]]:
    """Those that are equal at the parameters' values, as at a resonance."""
    groups: dict[complex, list[Pair]] = {}
    for pole in poles:
        value = complex(*map(radicals.value, pole))
        same = (other for other in groups if abs(other - value) <= _SAME_POLE * abs(value))
        groups.setdefault(next(same, value), []).append(pole)
    return list(groups.values())


def _residues(
    numerator: Sequence[sp.Expr], poles: Sequence[Pair], radicals: Radicals
) -> Iterator[tuple[Pair, int, Pair]]:
    """The terms c·tᵐ·exp(λ·t) of a polynomial over ∏(s - pole), each as (c, m, λ)."""
    groups, one = _merged(poles, radicals), Pair(sp.S.One)
    for group in groups:
        pole, series = group[0], [Pair(sp.S.Zero)] * len(group)
        for coefficient in numerator:
            series = _product(series, [pole, one])
            series[0] = series[0].plus(Pair(coefficient))
        for other in (own[0] for own in groups if own is not group for _ in own):
            terms = [pole.plus(other, -1).inverse()]
            while len(terms) < len(group):
                terms.append(Pair(sp.S.Zero).plus(terms[-1].times(terms[0]), -1))
            series = _product(series, terms)
        for power, coefficient in enumerate(reversed(series)):
            yield coefficient.times(Pair(1 / sp.factorial(power))), power, pole


def by_residues(
    a: sp.Matrix, b: sp.Matrix, y0: sp.Matrix, count: int, t: sp.Symbol, numeric: Numeric
) -> list[sp.Expr]:
    """The first `count` states."""
    if a.rows > _MOST_STATES:
        raise no_closed_form(
            f"more than {_MOST_STATES} states are coupled, and have no normal modes"
        )
    has_floats, s, radicals = (
        any(x.has(sp.Float) for x in (a, b, y0)),
        sp.Dummy(),
        Radicals(numeric),
    )
    a, b, y0 = (
        x.xreplace({f: sp.Rational(str(float(f))) for f in x.atoms(sp.Float)}) for x in (a, b, y0)
    )
    # Faddeev and LeVerrier's recurrence gives the adjugate of s - A, highest power first.
    characteristic = [sp.cancel(c) for c in a.charpoly(s, simplify=sp.cancel).all_coeffs()]
    adjugate = [sp.eye(a.rows)]
    for c in characteristic[1:-1]:
        adjugate.append((a * adjugate[-1] + c * sp.eye(a.rows)).applyfunc(sp.cancel))
    poles = roots_of(sum(c * s**k for k, c in enumerate(characteristic[::-1])), s, radicals)
    # Each source is a vector, with a factor and the further poles of its transform.
    sources: list[tuple[sp.Matrix, Pair, list[Pair]]] = [(y0, Pair(sp.S.One), [])]
    for k, force in enumerate(b):
        for c, m, growth, w, phase in drives(force, t) if force != 0 else ():
            factor = Pair(sp.cos(phase), sp.sin(phase))
            sources.append(
                (sp.eye(a.rows)[:, k] * c * sp.factorial(m), factor, [Pair(growth, w)] * (m + 1))
            )
    formulas = []
    for i in range(count):
        # The real part of each term, by its shape in time and by its source.
        shares: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
        for vector, factor, more in sources:
            own: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
            numerator = [(matrix[i, :] * vector)[0] for matrix in adjugate]
            for c, m, (growth, w) in _residues(numerator, [*poles, *more], radicals):
                (x, y), sign = c.times(factor), -1 if radicals.value(w) < 0 else 1
                envelope, angle = (
                    t**m * sp.exp(radicals.stable(growth) * t),
                    radicals.stable(sign * w) * t,
                )
                own[envelope * sp.cos(angle)] += x
                own[envelope * sp.sin(angle)] -= sign * y
            for shape, share in own.items():
                shares[shape].append(radicals.written(radicals.tidy(share)) if shape != 0 else 0)
        formula = sp.Add(*(sp.Add(*parts) * shape for shape, parts in shares.items()))
        formulas.append(_rounded(formula) if has_floats or formula.has(sp.Float) else formula)
    return formulas


def _rounded(expr: sp.Expr) -> sp.Expr:
    """Fractions and long decimals as floats again. Exponents and whole numbers stay."""
    if expr.is_number and not expr.is_Integer:
        return sp.Float(sp.re(expr.evalf(30)), 15)
    if expr.is_Pow:
        return _rounded(expr.base) ** expr.exp
    return expr.func(*map(_rounded, expr.args)) if expr.args else expr
