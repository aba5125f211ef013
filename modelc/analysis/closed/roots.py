"""The roots of a characteristic polynomial, as real and imaginary parts that keep their digits."""

from __future__ import annotations

import math
from collections.abc import Sequence

import sympy as sp

from modelc.analysis.closed.oscillator import Numeric, no_closed_form, vanishes
from modelc.analysis.closed.pair import Pair

DIGITS = 50  # for roots that are plain numbers, so that close ones can be subtracted
_LONGEST_TIDIED = 600  # operations; factoring more can take minutes


class Radicals:
    """Square roots stand as symbols, so that what is rational in them can be cancelled."""

    def __init__(self, numeric: Numeric) -> None:
        self._numeric, self._squares = numeric, dict[sp.Dummy, sp.Expr]()
        self.quotients: dict[sp.Expr, sp.Expr] = {}  # for differences of nested roots

    def written(self, expr: sp.Expr) -> sp.Expr:
        for symbol, square in reversed(self._squares.items()):
            expr = expr.xreplace({symbol: sp.sqrt(square)})
        return expr

    def value(self, expr: sp.Expr) -> float:
        return self._numeric(self.written(sp.sympify(expr))).real

    def is_zero(self, expr: sp.Expr) -> bool:
        return vanishes(sp.Add.make_args(sp.expand(expr)), self.value)

    def _reduced(self, polynomial: sp.Expr, symbol: sp.Dummy) -> tuple[sp.Expr, sp.Expr]:
        """As a + b·symbol."""
        parts = [sp.S.Zero, sp.S.Zero]
        for (power,), coefficient in sp.Poly(polynomial, symbol).terms():
            parts[power % 2] += coefficient * self._squares[symbol] ** (power // 2)
        return parts[0], parts[1]

    def tidy(self, expr: sp.Expr) -> sp.Expr:
        """As a + b·root, without a root in any denominator, where it might cancel."""
        if expr.is_number and expr.has(sp.Float):
            return expr.evalf(DIGITS)
        if sp.count_ops(expr) > _LONGEST_TIDIED:
            return expr
        expr = sp.cancel(expr)
        if not (held := [symbol for symbol in self._squares if expr.has(symbol)]):
            return sp.factor(expr)
        (a, b), (c, d) = (self._reduced(part, held[-1]) for part in sp.fraction(expr))
        square = self._squares[held[-1]]
        size = c**2 - d**2 * square
        if d == 0 or self.is_zero(size):
            return self.tidy(a / c) + self.tidy(b / c) * held[-1] if d == 0 else expr
        return (
            self.tidy((a * c - b * d * square) / size)
            + self.tidy((b * c - a * d) / size) * held[-1]
        )

    def root(self, square: sp.Expr) -> sp.Expr:
        """The positive one, of what is positive at the parameters' values."""
        number, rest = sp.factor(square).as_coeff_Mul()
        outside, inside = sp.S.One, sp.S.One
        for base, power in (factor.as_base_exp() for factor in sp.Mul.make_args(rest)):
            pairs = sp.floor(power / 2) if power.is_Integer and abs(power) > 1 else 0
            outside, inside = outside * base**pairs, inside * base ** (power - 2 * pairs)
        whole, surd = sp.sqrt(abs(number)).as_coeff_Mul()
        outside, inside = outside * whole, inside * surd**2 * sp.sign(number)
        if inside != 1:
            known = [symbol for symbol, own in self._squares.items() if own == inside]
            self._squares[symbol := known[0] if known else sp.Dummy(positive=True)] = inside
            outside *= symbol
        return outside if self.value(outside) >= 0 else -outside

    def stable(self, expr: sp.Expr) -> sp.Expr:
        """Written out, with a + b as (a² - b²)/(a - b) where a root b would cancel a."""
        if expr in self.quotients:
            return self.written(self.quotients[expr])
        for symbol in reversed(self._squares):
            a, b = sp.expand_mul(expr).as_independent(symbol, as_Add=True)
            if b != 0 and self.value(a) * self.value(b) < 0:
                sign = 1 if self.value(a) > 0 else -1
                return self.written(self.tidy(sign * (a**2 - b**2))) / self.written(sign * (a - b))
        return self.written(expr)


def _quadratic(mean: sp.Expr, product: sp.Expr, radicals: Radicals) -> list[Pair]:
    square = mean**2 - product
    if radicals.is_zero(square):
        return [Pair(mean)] * 2
    if radicals.value(square) > 0:
        return [Pair(mean + sign * radicals.root(square)) for sign in (1, -1)]
    return [Pair(mean, sign * radicals.root(-square)) for sign in (1, -1)]


def _complex_root(x: sp.Expr, y: sp.Expr, radicals: Radicals) -> Pair:
    """Of x + i·y. Its smaller part comes from the larger, since it would be a difference."""
    is_positive = radicals.value(x) > 0
    size = x if is_positive else -x
    larger = radicals.root(size if y == 0 else (radicals.root(x**2 + y**2) + size) / 2)
    return Pair(larger, y / (2 * larger)) if is_positive else Pair(y / (2 * larger), larger)


def _quartic(coefficients: Sequence[sp.Expr], radicals: Radicals) -> list[Pair] | None:
    """Of s⁴ + a·s³ + b·s² + c·s + d, if it is a quadratic in s + r/s, or else in s².

    The first is that of a gyroscopic pair, also with damping that is the same in each direction.
    """
    a, b, c, d = coefficients
    r = radicals.tidy(c / a) if a != 0 else radicals.root(d) if radicals.value(d) > 0 else None
    if (a == 0 and c != 0) or (r is not None and radicals.tidy(r**2 - d) != 0):
        return None
    if r is None:
        squares = (root.real for root in _quadratic(-b / 2, d, radicals))
        return [root for square in squares for root in _quadratic(sp.S.Zero, -square, radicals)]
    # With no damping either sign of r will do. The one that is a factor's own gives fewer roots.
    r = min((r, -r), key=lambda own: sp.count_ops(sp.factor(b - 2 * own))) if a == 0 else r
    (mean, turn), other = _quadratic(-a / 4, (b - 2 * r) / 4, radicals)
    if turn == 0:
        return [root for half in (mean, other.real) for root in _quadratic(half, r, radicals)]
    # s = z ± √(z² - r), where z = mean + i·turn.
    shift = _complex_root(mean**2 - turn**2 - r, 2 * mean * turn, radicals)
    found = [Pair(mean, turn).plus(shift, sign) for sign in (1, -1)]
    small, large = sorted(found, key=lambda root: math.hypot(*map(radicals.value, root)))
    for part, quotient in zip(small, large.inverse().times(Pair(r)), strict=True):
        radicals.quotients |= {part: quotient, -part: -quotient}
    return [*found, *(Pair(root.real, -root.imag) for root in found)]


def roots_of(polynomial: sp.Expr, s: sp.Symbol, radicals: Radicals) -> list[Pair]:
    """Each as often as it repeats."""
    found: list[Pair] = []
    for factor, repeats in sp.factor_list(sp.numer(sp.together(polynomial)), s)[1]:
        own = [c / sp.LC(factor, s) for c in sp.Poly(factor, s).all_coeffs()[1:]]
        roots: list[Pair] | None = [Pair(-c) for c in own]
        if len(own) == 2:
            roots = _quadratic(-own[0] / 2, own[1], radicals)
        elif len(own) > 2:
            roots = _quartic(own, radicals) if len(own) == 4 else None
        if roots is None and factor.free_symbols == {s}:
            numbers = sp.Poly(factor, s).nroots(DIGITS, maxsteps=1000)
            roots = [Pair(*number.as_real_imag()) for number in numbers]
        if roots is None:
            raise no_closed_form(
                f"the frequencies are the roots of a polynomial of degree {len(own)}, which has "
                "formulas only with numbers in place of the parameters"
            )
        found += roots * repeats
    return found
