"""The op table: what each operation means, its derivative, its bounds, and where it is not smooth.

All arithmetic is IEEE 754 and real. A negative base under a fractional power is NaN, `min` and
`max` pass a NaN on, `sign(0)` is 0, and `mod` takes the sign of its divisor. At a kink the
derivative is the mean of its two sides.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

import numpy as np

from modelc.ir import ranges
from modelc.ir.graph import ONE, ZERO, Node, apply, compare, make, scale, select
from modelc.ir.ranges import Bounds, monotone

# A chain rule takes (tangent of one operand, result, *operands) to the result's tangent. It is
# linear and scalar, so it carries an adjoint the other way as well.
ChainRule = Callable[..., Node]


@dataclass(frozen=True)
class Edge:
    """Where an op is not smooth: its value `jumps` there, or else only its slope does.

    That is where `guard(*operands)` is zero or, if it `repeats`, a whole number. An op without a
    guard has no surface to find: it follows its operands, or differs only at single points.
    `on_side(side, *operands)` continues one side of the `surface` across it.
    """

    jumps: bool
    guard: Callable[..., Node] | None = None
    on_side: Callable[..., Node] | None = None
    repeats: bool = False

    def surface(self, guard: Node) -> Node:
        """A function that changes sign at each edge."""
        return apply("sin", math.pi * guard) if self.repeats else guard


class Hazard(Flag):
    """What else a method must beware of."""

    NONE = 0
    EXPONENTIAL = auto()  # a series for it needs short steps, even where it is negligible
    PARTIAL = auto()  # it does not exist for every real operand
    BRANCH_POINT = auto()  # it ends at a finite value, so nothing warns a series of the end


SMOOTH = None
_FOLLOWS = Edge(jumps=True)
_ENDS = Hazard.PARTIAL | Hazard.BRANCH_POINT


@dataclass(frozen=True)
class Op:
    numpy: Callable[..., Any]
    chain: tuple[ChainRule | None, ...]
    bounds: Bounds
    edge: Edge | None
    hazards: Hazard = Hazard.NONE
    libm: bool = False  # the C library has it under the same name
    definition: Callable[..., Node] | None = None  # in simpler ops, for every target

    @property
    def arity(self) -> int:
        return len(self.chain)


Slope = Callable[[Node, Node], Node]  # of the operand x and the result r


def _libm(
    numpy: Callable[..., Any], slope: Slope, bounds: Bounds, hazards: Hazard = Hazard.NONE
) -> Op:
    """A function whose slope is finite wherever its value is."""
    return Op(numpy, (lambda d, r, x: d * slope(x, r),), bounds, SMOOTH, hazards, libm=True)


def _steep(numpy: Callable[..., Any], slope: Slope, bounds: Bounds, hazards: Hazard) -> Op:
    """A function whose slope can be infinite, where a zero tangent must still give zero."""
    return Op(numpy, (lambda d, r, x: scale(d, slope(x, r)),), bounds, SMOOTH, hazards, libm=True)


def _exponential(numpy: Callable[..., Any], slope: Slope, bounds: Bounds) -> Op:
    return _libm(numpy, slope, bounds, Hazard.EXPONENTIAL)


def _discrete(numpy: Callable[..., Any], *signs: int) -> Op:
    return Op(numpy, (None,) * len(signs), Bounds(monotone(*signs)), _FOLLOWS)


def _equality(numpy: Callable[..., Any]) -> Op:
    return Op(numpy, (None, None), Bounds(ranges.between(0, 1)), _FOLLOWS)


def _ordering(numpy: Callable[..., Any], name: str, sign: int) -> Op:
    edge = Edge(True, lambda a, b: a - b, lambda side, a, b: compare(name, side, 0))
    return Op(numpy, (None, None), Bounds(monotone(sign, -sign)), edge)


def _floor_on_side(side: Node, x: Node) -> Node:
    """The nearest cell that is even on the positive side, and odd on the negative one."""
    odd = select(side < 0, ONE, ZERO)
    return select(side.eq(0), apply("floor", x), 2 * apply("floor", 0.5 * (x - odd) + 0.25) + odd)


def may_overflow(node: Node, depth: int = 4) -> bool:
    """Whether it grows exponentially, as the denominator of a logistic function does."""
    if node.op in ("exp", "sinh", "cosh"):
        return True
    is_arithmetic = node.op in ("add", "sub", "mul", "neg", "pow")
    return depth > 0 and is_arithmetic and any(may_overflow(a, depth - 1) for a in node.args)


def _div_by_divisor(d: Node, r: Node, a: Node, b: Node) -> Node:
    return -scale(r / b, d) if may_overflow(b) else -(d * (r / b))


def _pow_by_base(d: Node, r: Node, x: Node, n: Node) -> Node:
    if n.op == "const" and n.value >= 1 and n.value % 1 == 0:
        return d * (n * x ** (n - 1))
    slope = scale(n, x ** (n - 1))
    return (
        scale(slope, d) if n.op == "const" and n.value < 0 and may_overflow(x) else scale(d, slope)
    )


def _pow_by_exponent(d: Node, r: Node, x: Node, n: Node) -> Node:
    return scale(d, scale(r, apply("log", x)))


def _if_larger(d: Node, a: Node, b: Node) -> Node:
    return select(a > b, d, select(a < b, ZERO, 0.5 * d))


def _mod(a: Node, b: Node) -> Node:
    rest = apply("fmod", a, b)
    return select(((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0)), rest + b, rest)


def _gaussian(x: Node) -> Node:
    return 2 / math.sqrt(math.pi) * apply("exp", -(x**2))


def _elementwise(function: Callable[[float], float]) -> Callable[..., Any]:
    return np.vectorize(function, otypes=[float])


_RISING = Bounds(monotone(1))
_GROWING = Bounds(monotone(1), ranges.is_wide)
_WAVE = Bounds(ranges.between(-1, 1), ranges.is_wide)
_LEVELLING = Bounds(monotone(1), ranges.levels_off)
_ARC = Bounds(monotone(1, domain=(-1, 1)), ranges.nears_one)
_PRODUCT, _REMAINDER = Bounds(ranges.corners), Bounds(ranges.remainder)
_QUOTIENT = Bounds(ranges.quotient, lambda a, b: ranges.spans_decades(b), {1: lambda a, b: abs(b)})
_POWER = Bounds(
    ranges.power, ranges.is_coarse_power, {0: lambda x, n: select(n < 0, abs(x), math.inf)}
)
_ROOT = Bounds(monotone(1, domain=(0, math.inf)), ranges.spans_decades)
_TANGENT = Bounds(ranges.tangent, ranges.is_coarse_tangent, {0: lambda x: abs(apply("cos", x))})

OPS: dict[str, Op] = {
    "add": Op(np.add, (lambda d, r, a, b: d, lambda d, r, a, b: d), Bounds(monotone(1, 1)), SMOOTH),
    "sub": Op(
        np.subtract, (lambda d, r, a, b: d, lambda d, r, a, b: -d), Bounds(monotone(1, -1)), SMOOTH
    ),
    "mul": Op(np.multiply, (lambda d, r, a, b: d * b, lambda d, r, a, b: a * d), _PRODUCT, SMOOTH),
    "div": Op(np.divide, (lambda d, r, a, b: d / b, _div_by_divisor), _QUOTIENT, SMOOTH),
    "neg": Op(np.negative, (lambda d, r, a: -d,), Bounds(monotone(-1)), SMOOTH),
    "scale": Op(
        lambda a, b: np.where(a == 0, 0.0, a * b),
        (lambda d, r, a, b: scale(d, b), lambda d, r, a, b: scale(a, d)),
        _PRODUCT,
        SMOOTH,
        definition=lambda a, b: select(a.eq(0), ZERO, a * b),
    ),
    # Zero in place of a value below a limit. That only tidies up rounding, so the slope stays.
    "flush": Op(
        lambda x, limit: np.where(np.abs(x) < limit, 0.0, x),
        (lambda d, r, x, limit: d, None),
        Bounds(lambda f, x, limit: x.including([ZERO])),
        SMOOTH,
    ),
    "pow": Op(np.power, (_pow_by_base, _pow_by_exponent), _POWER, SMOOTH, _ENDS, libm=True),
    "sqrt": _steep(np.sqrt, lambda x, r: 0.5 / r, _ROOT, _ENDS),
    "exp": _exponential(np.exp, lambda x, r: r, _GROWING),
    "log": _steep(np.log, lambda x, r: 1 / x, _ROOT, Hazard.PARTIAL),
    "sin": _libm(np.sin, lambda x, r: apply("cos", x), _WAVE),
    "cos": _libm(np.cos, lambda x, r: -apply("sin", x), _WAVE),
    "tan": _libm(np.tan, lambda x, r: 1 + r**2, _TANGENT),
    "asin": _steep(np.arcsin, lambda x, r: ((1 - x) * (1 + x)) ** -0.5, _ARC, _ENDS),
    "acos": _steep(
        np.arccos,
        lambda x, r: -(((1 - x) * (1 + x)) ** -0.5),
        Bounds(monotone(-1, domain=(-1, 1)), ranges.nears_one),
        _ENDS,
    ),
    "atan": _libm(np.arctan, lambda x, r: 1 / (1 + x**2), _LEVELLING),
    "sinh": _exponential(np.sinh, lambda x, r: apply("cosh", x), _GROWING),
    "cosh": _exponential(
        np.cosh, lambda x, r: apply("sinh", x), Bounds(ranges.even, ranges.is_wide)
    ),
    "tanh": _exponential(
        np.tanh, lambda x, r: 1 - r**2, Bounds(monotone(1), ranges.saturates(-19, 19))
    ),
    "asinh": _libm(np.arcsinh, lambda x, r: (x**2 + 1) ** -0.5, _LEVELLING),
    "acosh": _steep(
        np.arccosh,
        lambda x, r: ((x - 1) * (x + 1)) ** -0.5,
        Bounds(monotone(1, domain=(1, math.inf)), ranges.nears_one),
        _ENDS,
    ),
    "atanh": _steep(np.arctanh, lambda x, r: 1 / ((1 - x) * (1 + x)), _ARC, Hazard.PARTIAL),
    "erf": _exponential(
        _elementwise(math.erf),
        lambda x, r: _gaussian(x),
        Bounds(monotone(1), ranges.saturates(-6, 6, gaussian=True)),
    ),
    "erfc": _exponential(
        _elementwise(math.erfc),
        lambda x, r: -_gaussian(x),
        Bounds(monotone(-1), ranges.saturates(-6, 28, gaussian=True)),
    ),
    "atan2": Op(
        np.arctan2,
        (
            lambda d, r, y, x: scale(d, x / (x**2 + y**2)),
            lambda d, r, y, x: -scale(d, y / (x**2 + y**2)),
        ),
        Bounds(ranges.angle, ranges.nears_origin),
        Edge(True, lambda y, x: y),
        libm=True,
    ),
    "abs": Op(
        np.abs,
        (lambda d, r, x: d * apply("sign", x),),
        Bounds(ranges.even),
        Edge(False, lambda x: x, lambda side, x: select(side < 0, -x, x)),
    ),
    "floor": Op(
        np.floor, (None,), _RISING, Edge(True, lambda x: x, _floor_on_side, True), libm=True
    ),
    "fmod": Op(
        np.fmod,
        (None, None),
        Bounds(lambda f, a, b: ranges.Range(-b.far, b.far)),
        Edge(True, lambda a, b: a / b, repeats=True),
        libm=True,
    ),
    "mod": Op(
        np.mod,
        (lambda d, r, a, b: d, lambda d, r, a, b: -d * apply("floor", a / b)),
        _REMAINDER,
        Edge(
            True, lambda a, b: a / b, lambda side, a, b: a - b * _floor_on_side(side, a / b), True
        ),
        definition=_mod,
    ),
    "sign": Op(
        np.sign,
        (None,),
        _RISING,
        Edge(True, lambda x: x, lambda side, x: side),
        definition=lambda x: select(x > 0, ONE, select(x < 0, -ONE, x)),
    ),
    "max": Op(
        np.maximum,
        (lambda d, r, a, b: _if_larger(d, a, b), lambda d, r, a, b: _if_larger(d, b, a)),
        Bounds(monotone(1, 1)),
        Edge(False, lambda a, b: a - b, lambda side, a, b: select(side > 0, a, b)),
        definition=lambda a, b: select((a > b) | a.ne(a), a, b),
    ),
    "min": Op(
        np.minimum,
        (lambda d, r, a, b: _if_larger(d, b, a), lambda d, r, a, b: _if_larger(d, a, b)),
        Bounds(monotone(1, 1)),
        Edge(False, lambda a, b: a - b, lambda side, a, b: select(side < 0, a, b)),
        definition=lambda a, b: select((a < b) | a.ne(a), a, b),
    ),
    "select": Op(
        np.where,
        (
            None,
            lambda d, r, condition, a, b: select(condition, d, ZERO),
            lambda d, r, condition, a, b: select(condition, ZERO, d),
        ),
        Bounds(ranges.choice),
        _FOLLOWS,
    ),
    "lt": _ordering(np.less, "lt", -1),
    "le": _ordering(np.less_equal, "le", -1),
    "gt": _ordering(np.greater, "gt", 1),
    "ge": _ordering(np.greater_equal, "ge", 1),
    "eq": _equality(np.equal),
    "ne": _equality(np.not_equal),
    "and": _discrete(np.logical_and, 1, 1),
    "or": _discrete(np.logical_or, 1, 1),
    "not": _discrete(np.logical_not, -1),
    "to_real": _discrete(lambda a: np.asarray(a, dtype=float), 1),
    "to_int": _discrete(lambda a: np.asarray(a).astype(int), 1),
}


def edge_of(node: Node) -> Edge | None:
    return OPS[node.op].edge if node.op in OPS else None


def can_jump(node: Node) -> bool:
    edge = edge_of(node)
    return edge is not None and edge.jumps


def hazards_of(node: Node) -> Hazard:
    if node.op not in OPS or is_whole_power(node):
        return Hazard.NONE
    return OPS[node.op].hazards


def is_whole_power(node: Node) -> bool:
    return node.op == "pow" and node.args[1].op == "const" and node.args[1].value % 1 == 0


_LARGEST_MULTIPLIED_POWER = 16


def whole_power(base: Node, exponent: int) -> Node:
    result = ONE
    while exponent:
        result = result * base if exponent % 2 else result
        base, exponent = base * base, exponent // 2
    return result


def expand_power(node: Node) -> Node:
    """Whole and half powers as products and square roots, which are faster than `pow`.

    This comes after all differentiation: x·√x has no derivative at 0 by the product rule.
    """
    if node.op != "pow" or node.args[1].op != "const":
        return node
    base, exponent = node.args[0], node.args[1].value
    if not abs(exponent) <= _LARGEST_MULTIPLIED_POWER or exponent % 0.5:
        return node
    result = whole_power(base, int(abs(exponent)))
    if exponent % 1:
        result = result * make("sqrt", (base,), base.kind)
    return result if exponent > 0 else 1 / result


def expand(node: Node) -> Node:
    """What only differentiation needs as one op, in those that targets know."""
    if node.op == "flush":
        return select(abs(node.args[0]) < node.args[1], 0.0, node.args[0])
    return expand_power(node)
