"""Complex arithmetic on real expressions."""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp


class Pair(NamedTuple):
    """A complex number. SymPy's own would have to be told that every symbol is real."""

    real: sp.Expr
    imag: sp.Expr = sp.S.Zero

    def plus(self, other: Pair, sign: int = 1) -> Pair:
        return Pair(self.real + sign * other.real, self.imag + sign * other.imag)

    def times(self, other: Pair) -> Pair:
        (a, b), (c, d) = self, other
        return Pair(a * c - b * d, a * d + b * c)

    def inverse(self) -> Pair:
        a, b = self
        if a == 0 or b == 0:
            return Pair(1 / a) if b == 0 else Pair(a, -1 / b)
        return Pair(a / (a**2 + b**2), -b / (a**2 + b**2))
