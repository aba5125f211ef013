"""Runge-Kutta methods as data, in exact or 30-digit arithmetic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

from modelc.methods import dop853

Row = Mapping[int, Fraction]  # the nonzero weights, by stage


@dataclass(frozen=True)
class Tableau:
    order: int
    a: Sequence[Row]
    b: Row
    # Only for an adaptive method, whose stage after the last weighted one is the step's end:
    errors: Sequence[Row] = ()
    error_order: int = 0  # the power of the step size in the error estimate
    interpolant: Sequence[Row] = ()  # terms beyond those of the cubic Hermite polynomial

    @property
    def c(self) -> list[Fraction]:
        return [sum(row.values(), Fraction(0)) for row in self.a]

    @property
    def stages(self) -> int:
        return max(self.b) + 1


def _row(weights: str) -> Row:
    return {stage: w for stage, w in enumerate(map(Fraction, weights.split())) if w}


def _rows(*rows: str) -> list[Row]:
    return [_row(row) for row in rows]


def _difference(a: Row, b: Row) -> Row:
    return {stage: a.get(stage, Fraction(0)) - b.get(stage, 0) for stage in sorted({*a, *b})}


def _root(n: int) -> Fraction:
    return Fraction(isqrt(n * 10**80), 10**40)


EULER = Tableau(1, _rows(""), _row("1"))
HEUN = Tableau(2, _rows("", "1"), _row("1/2 1/2"))
MIDPOINT = Tableau(2, _rows("", "1/2"), _row("0 1"))
RK4 = Tableau(4, _rows("", "1/2", "0 1/2", "0 0 1"), _row("1/6 1/3 1/3 1/6"))

_DOPRI5_STAGES = _rows(
    "",
    "1/5",
    "3/40 9/40",
    "44/45 -56/15 32/9",
    "19372/6561 -25360/2187 64448/6561 -212/729",
    "9017/3168 -355/33 46732/5247 49/176 -5103/18656",
    "35/384 0 500/1113 125/192 -2187/6784 11/84",
)
DOPRI5 = Tableau(
    5,
    _DOPRI5_STAGES,
    _DOPRI5_STAGES[6],
    errors=_rows("71/57600 0 -71/16695 71/1920 -17253/339200 22/525 -1/40"),
    error_order=5,
    interpolant=_rows(
        "-12715105075/11282082432 0 87487479700/32700410799 -10690763975/1880347072 "
        "701980252875/199316789632 -1453857185/822651844 69997945/29380423"
    ),
)

_DOP853_STAGES = _rows(*dop853.STAGES.split(";"))
DOP853 = Tableau(
    8,
    _DOP853_STAGES,
    _DOP853_STAGES[12],
    errors=[
        _row(dop853.FIFTH_ORDER_ERROR),
        _difference(_DOP853_STAGES[12], _row(dop853.THIRD_ORDER_WEIGHTS)),
    ],
    error_order=8,
    interpolant=_rows(*dop853.INTERPOLANT.split(";")),
)

ROOT_3, ROOT_6 = _root(3), _root(6)
_QUARTER = Fraction(1, 4)
GAUSS4 = Tableau(
    4,
    [{0: _QUARTER, 1: _QUARTER - ROOT_3 / 6}, {0: _QUARTER + ROOT_3 / 6, 1: _QUARTER}],
    _row("1/2 1/2"),
)

_RADAU_STAGES: list[Row] = [
    {0: (88 - 7 * ROOT_6) / 360, 1: (296 - 169 * ROOT_6) / 1800, 2: (-2 + 3 * ROOT_6) / 225},
    {0: (296 + 169 * ROOT_6) / 1800, 1: (88 + 7 * ROOT_6) / 360, 2: (-2 - 3 * ROOT_6) / 225},
    {0: (16 - ROOT_6) / 36, 1: (16 + ROOT_6) / 36, 2: Fraction(1, 9)},
]
RADAU = Tableau(5, _RADAU_STAGES, _RADAU_STAGES[2])
