"""The op table: what each operation means, and its derivative.

All arithmetic is IEEE 754 and real. A negative base under a fractional power is NaN, `min` and
`max` pass a NaN on, `sign(0)` is 0, and `mod` takes the sign of its divisor. At a kink the
derivative is the mean of its two sides.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modelc.ir.graph import ONE, ZERO, Node, apply, make, scale, select, walk

# A chain rule takes (tangent of one operand, result, *operands) to the result's tangent. It is
# linear and scalar, so it carries an adjoint the other way as well.
ChainRule = Callable[..., Node]


@dataclass(frozen=True)
class Op:
    numpy: Callable[..., Any]
    chain: tuple[ChainRule | None, ...]
    libm: bool = False  # the C library has it under the same name
    definition: Callable[..., Node] | None = None  # in simpler ops, for every target
    smooth: bool = True

    @property
    def arity(self) -> int:
        return len(self.chain)


def _libm(numpy: Callable[..., Any], slope: Callable[[Node, Node], Node]) -> Op:
    """A function of x with result r, whose slope is finite wherever r is."""
    return Op(numpy, (lambda d, r, x: d * slope(x, r),), libm=True)


def _steep(numpy: Callable[..., Any], slope: Callable[[Node, Node], Node]) -> Op:
    """A function whose slope can be infinite, where a zero tangent must still give zero."""
    return Op(numpy, (lambda d, r, x: scale(d, slope(x, r)),), libm=True)


def _discrete(numpy: Callable[..., Any], arity: int) -> Op:
    return Op(numpy, (None,) * arity, smooth=False)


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


def _if_larger(d: Node, a: Node, b: Node) -> Node:
    return select(a > b, d, select(a < b, ZERO, 0.5 * d))


def _mod(a: Node, b: Node) -> Node:
    rest = apply("fmod", a, b)
    return select(((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0)), rest + b, rest)


def _gaussian(x: Node) -> Node:
    return 2 / math.sqrt(math.pi) * apply("exp", -(x**2))


def _elementwise(function: Callable[[float], float]) -> Callable[..., Any]:
    return np.vectorize(function, otypes=[float])


OPS: dict[str, Op] = {
    "add": Op(np.add, (lambda d, r, a, b: d, lambda d, r, a, b: d)),
    "sub": Op(np.subtract, (lambda d, r, a, b: d, lambda d, r, a, b: -d)),
    "mul": Op(np.multiply, (lambda d, r, a, b: d * b, lambda d, r, a, b: a * d)),
    "div": Op(np.divide, (lambda d, r, a, b: d / b, _div_by_divisor)),
    "neg": Op(np.negative, (lambda d, r, a: -d,)),
    "scale": Op(
        lambda a, b: np.where(a == 0, 0.0, a * b),
        (lambda d, r, a, b: scale(d, b), lambda d, r, a, b: scale(a, d)),
        definition=lambda a, b: select(a.eq(0), ZERO, a * b),
    ),
    "pow": Op(
        np.power,
        (_pow_by_base, lambda d, r, x, n: scale(d, scale(r, apply("log", x)))),
        libm=True,
    ),
    "sqrt": _steep(np.sqrt, lambda x, r: 0.5 / r),
    "exp": _libm(np.exp, lambda x, r: r),
    "log": _steep(np.log, lambda x, r: 1 / x),
    "sin": _libm(np.sin, lambda x, r: apply("cos", x)),
    "cos": _libm(np.cos, lambda x, r: -apply("sin", x)),
    "tan": _libm(np.tan, lambda x, r: 1 + r**2),
    "asin": _steep(np.arcsin, lambda x, r: ((1 - x) * (1 + x)) ** -0.5),
    "acos": _steep(np.arccos, lambda x, r: -(((1 - x) * (1 + x)) ** -0.5)),
    "atan": _libm(np.arctan, lambda x, r: 1 / (1 + x**2)),
    "sinh": _libm(np.sinh, lambda x, r: apply("cosh", x)),
    "cosh": _libm(np.cosh, lambda x, r: apply("sinh", x)),
    "tanh": _libm(np.tanh, lambda x, r: 1 - r**2),
    "asinh": _libm(np.arcsinh, lambda x, r: (x**2 + 1) ** -0.5),
    "acosh": _steep(np.arccosh, lambda x, r: ((x - 1) * (x + 1)) ** -0.5),
    "atanh": _steep(np.arctanh, lambda x, r: 1 / ((1 - x) * (1 + x))),
    "erf": _libm(_elementwise(math.erf), lambda x, r: _gaussian(x)),
    "erfc": _libm(_elementwise(math.erfc), lambda x, r: -_gaussian(x)),
    "atan2": Op(
        np.arctan2,
        (
            lambda d, r, y, x: scale(d, x / (x**2 + y**2)),
            lambda d, r, y, x: -scale(d, y / (x**2 + y**2)),
        ),
        libm=True,
        smooth=False,
    ),
    "abs": Op(np.abs, (lambda d, r, x: d * apply("sign", x),), smooth=False),
    "floor": Op(np.floor, (None,), libm=True, smooth=False),
    "fmod": Op(np.fmod, (None, None), libm=True, smooth=False),
    "mod": Op(
        np.mod,
        (lambda d, r, a, b: d, lambda d, r, a, b: -d * apply("floor", a / b)),
        definition=_mod,
        smooth=False,
    ),
    "sign": Op(
        np.sign,
        (None,),
        definition=lambda x: select(x > 0, ONE, select(x < 0, -ONE, x)),
        smooth=False,
    ),
    "max": Op(
        np.maximum,
        (lambda d, r, a, b: _if_larger(d, a, b), lambda d, r, a, b: _if_larger(d, b, a)),
        definition=lambda a, b: select((a > b) | a.ne(a), a, b),
        smooth=False,
    ),
    "min": Op(
        np.minimum,
        (lambda d, r, a, b: _if_larger(d, b, a), lambda d, r, a, b: _if_larger(d, a, b)),
        definition=lambda a, b: select((a < b) | a.ne(a), a, b),
        smooth=False,
    ),
    "select": Op(
        np.where,
        (
            None,
            lambda d, r, condition, a, b: select(condition, d, ZERO),
            lambda d, r, condition, a, b: select(condition, ZERO, d),
        ),
        smooth=False,
    ),
    "lt": _discrete(np.less, 2),
    "le": _discrete(np.less_equal, 2),
    "gt": _discrete(np.greater, 2),
    "ge": _discrete(np.greater_equal, 2),
    "eq": _discrete(np.equal, 2),
    "ne": _discrete(np.not_equal, 2),
    "and": _discrete(np.logical_and, 2),
    "or": _discrete(np.logical_or, 2),
    "not": _discrete(np.logical_not, 1),
    "to_real": _discrete(lambda a: np.asarray(a, dtype=float), 1),
    "to_int": _discrete(lambda a: np.asarray(a).astype(int), 1),
}

JUMPING = ("select", "sign", "floor", "mod")
# Functions that can be flat to rounding right beside where they change.
FADING = ("exp", "sinh", "cosh", "tanh", "erf", "erfc")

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


def evaluate(roots: Sequence[Node], symbols: Mapping[str, Any]) -> list[Any]:
    """Evaluate a graph with NumPy. `symbols[group][index]` is a number or an array."""
    order = walk(roots)
    last_reader = {arg: node for node in order for arg in node.args}
    kept = set(roots)
    values: dict[Node, Any] = {}
    with np.errstate(all="ignore"):
        for node in order:
            operands = [values[arg] for arg in node.args]
            if node.op == "const":
                values[node] = node.value
            elif node.op == "symbol":
                values[node] = symbols[node.value[0]][node.value[1]]
            elif node.op == "load":
                values[node] = np.asarray(node.value.values)[operands[0]]
            else:
                values[node] = OPS[node.op].numpy(*operands)
            for arg in node.args:
                if last_reader[arg] is node and arg not in kept:
                    values.pop(arg, None)
    return [values[root] for root in roots]
