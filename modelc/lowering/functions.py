"""Each supported SymPy function, in the ops of the graph."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import lru_cache, partial, reduce

import sympy as sp

from modelc.ir.graph import ONE, ZERO, Node, apply, maximum, minimum, real, scale, select
from modelc.ir.ops import OPS
from modelc.ir.program import Array, table
from modelc.ir.search import Search
from modelc.mechanics.elements import Table, segments


def _heaviside(x: Node, at_zero: Node) -> Node:
    sign = apply("sign", x)
    step = 0.5 * (1 + sign)
    return step if at_zero is real(0.5) else select(sign.eq(0), at_zero, step)


def _sinc(x: Node) -> Node:
    # The series keeps the derivatives accurate near zero as well.
    series = 1 - x**2 / 6 * (1 - x**2 / 20 * (1 - x**2 / 42 * (1 - x**2 / 72)))
    return select(abs(x) < 0.1, series, apply("sin", x) / x)


def _folded(join: Callable[[Node, Node], Node]) -> Callable[..., Node]:
    return lambda *args: reduce(join, args)


def _of_reciprocal(op: str) -> Callable[[Node], Node]:
    return lambda x: apply(op, 1 / x)


def _reciprocal_of(op: str) -> Callable[[Node], Node]:
    return lambda x: 1 / apply(op, x)


_SAME_NAME = [
    name for name, op in OPS.items() if op.libm and isinstance(getattr(sp, name, 0), type)
]

FUNCTIONS: dict[type, Callable[..., Node]] = {
    **{getattr(sp, name): partial(apply, name) for name in _SAME_NAME},
    sp.sec: _reciprocal_of("cos"),
    sp.csc: _reciprocal_of("sin"),
    sp.cot: lambda x: apply("cos", x) / apply("sin", x),
    sp.sech: _reciprocal_of("cosh"),
    sp.csch: _reciprocal_of("sinh"),
    sp.coth: _reciprocal_of("tanh"),
    sp.asec: _of_reciprocal("acos"),
    sp.acsc: _of_reciprocal("asin"),
    sp.acot: lambda x: apply("atan2", select(x < 0, -ONE, ONE), abs(x)),
    sp.asech: _of_reciprocal("acosh"),
    sp.acsch: _of_reciprocal("asinh"),
    sp.acoth: _of_reciprocal("atanh"),
    sp.sinc: _sinc,
    sp.Abs: abs,
    sp.sign: partial(apply, "sign"),
    sp.Heaviside: _heaviside,
    sp.Max: _folded(maximum),
    sp.Min: _folded(minimum),
    sp.Mod: partial(apply, "mod"),
    sp.frac: lambda x: apply("mod", x, 1),
    sp.ceiling: lambda x: -apply("floor", -x),
    sp.re: lambda x: x,
    sp.im: lambda x: ZERO,
    sp.conjugate: lambda x: x,
    sp.UnevaluatedExpr: lambda x: x,
    sp.Lt: operator.lt,
    sp.Le: operator.le,
    sp.Gt: operator.gt,
    sp.Ge: operator.ge,
    sp.Eq: Node.eq,
    sp.Ne: Node.ne,
    sp.And: _folded(operator.and_),
    sp.Or: _folded(operator.or_),
    sp.Xor: _folded(lambda a, b: (a | b) & ~(a & b)),
    sp.Not: operator.invert,
    sp.ITE: lambda condition, a, b: (condition & a) | (~condition & b),
}


def angle_by_cases(y: Node, x: Node) -> Node:
    """atan2, with a comparison for its jump on the negative x axis. No branch reaches that."""
    behind = select(y >= 0, math.pi, -math.pi) - apply("atan2", y, abs(x))
    return select(x < 0, behind, apply("atan2", y, abs(x)))


@lru_cache(maxsize=64)
def _columns(points: Table) -> tuple[Array, Array, Array]:
    """Padded to a power of two, for the binary search."""
    size = 1 << len(points.xs).bit_length()
    knots, heights, slopes = (c + c[-1:] * (size - len(c)) for c in segments(points.xs, points.ys))
    return table("knots", knots), table("heights", heights), table("slopes", slopes)


def lookup(x: Node, points: Table) -> tuple[Node, Node]:
    """A table's value and slope."""
    knots, values, slopes = _columns(points)
    segment = Search(x, knots, len(points.xs)).segment
    value = values[segment] + scale(slopes[segment], x - knots[segment])
    return select(x.ne(x), x, value), slopes[segment]


def lookup_by_cases(x: Node, points: Table) -> tuple[Node, Node]:
    """The same with a comparison for each point, so that a run locates each as a switch."""
    value, slope = real(points.ys[0]), ZERO
    for start, height, own in list(zip(*segments(points.xs, points.ys), strict=True))[1:]:
        value = select(x >= start, height + float(own) * (x - start), value)
        slope = select(x >= start, float(own), slope)
    return value, slope
