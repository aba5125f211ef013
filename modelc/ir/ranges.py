"""Interval arithmetic on graphs: the kinds of rule that a row of the op table chooses from."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from typing import NamedTuple

from modelc.ir.graph import FALSE, ONE, ZERO, Node, apply, real, select

# A step resolves a function that changes by no more than this many e-folds or radians in it.
WIDEST = 2.0
_HIGHEST_PLAIN_POWER = 8  # every method sees a polynomial of such a degree coming
_INFINITY = real(math.inf)


def lesser(new: Node, old: Node) -> Node:
    """A `new` value that is NaN does not count."""
    return select(new < old, new, old)


def greater(new: Node, old: Node) -> Node:
    return select(new > old, new, old)


class Range(NamedTuple):
    low: Node
    high: Node

    @property
    def width(self) -> Node:
        return ZERO if self.low is self.high else greater(self.high - self.low, ZERO)

    @property
    def near(self) -> Node:
        """The least distance from zero."""
        return greater(self.low, greater(-self.high, ZERO))

    @property
    def far(self) -> Node:
        return abs(self.low) if self.low is self.high else greater(-self.low, self.high)

    @property
    def holds_zero(self) -> Node:
        return (self.low <= 0) & (self.high >= 0)

    def including(self, points: Iterable[Node]) -> Range:
        return reduce(lambda r, x: Range(lesser(x, r.low), greater(x, r.high)), points, self)

    def within(self, low: Node, high: Node) -> Range:
        return Range(greater(self.low, low), lesser(self.high, high))

    def unless(self, condition: Node, other: Range) -> Range:
        return Range(*(select(condition, b, a) for a, b in zip(self, other, strict=True)))


_NOTHING, _EVERYTHING = Range(_INFINITY, -_INFINITY), Range(-_INFINITY, _INFINITY)

Function = Callable[..., Node]
Image = Callable[..., Range]  # takes the op as a function, then each operand's range


def never(*_operands: Range) -> Node:
    return FALSE


@dataclass(frozen=True)
class Bounds:
    """What an op can do while its operands stay in some ranges.

    It `is_coarse` there if it can do so much that a step's samples may miss some of it. An op with
    an edge and no rule of its own is coarse where it may meet that edge. `poles` gives, for some
    operands, their distance from a value that makes the result infinite.
    """

    image: Image
    is_coarse: Callable[..., Node] = never
    poles: Mapping[int, Function] = field(default_factory=dict)


# Images


def monotone(*signs: int, domain: tuple[float, float] | None = None) -> Image:
    """It rises with each operand of sign +1, and falls with each of sign -1."""

    def image(f: Function, *operands: Range) -> Range:
        inside = [x.within(*map(real, domain)) if domain else x for x in operands]
        ends = (x[::sign] for x, sign in zip(inside, signs, strict=True))
        return Range(*(f(*corner) for corner in zip(*ends, strict=True)))

    return image


def between(low: float, high: float) -> Image:
    return lambda *_: Range(real(low), real(high))


def even(f: Function, x: Range) -> Range:
    return Range(f(x.near), f(x.far))


def corners(f: Function, *operands: Range) -> Range:
    return _NOTHING.including(f(*corner) for corner in product(*map(dict.fromkeys, operands)))


def quotient(f: Function, a: Range, b: Range) -> Range:
    return corners(f, a, b).unless(b.holds_zero, _EVERYTHING)


def power(f: Function, x: Range, n: Range) -> Range:
    bases = (*x, greater(x.low, lesser(x.high, ZERO)))
    values = _NOTHING.including(f(base, e) for e in dict.fromkeys(n) for base in bases)
    return values.unless(x.holds_zero & (n.low < 0) & (values.low < 0), _EVERYTHING)


def tangent(f: Function, x: Range) -> Range:
    return Range(*map(f, x)).unless(_meets_a_right_angle(x), _EVERYTHING)


def angle(f: Function, y: Range, x: Range) -> Range:
    return corners(f, y, x).unless(y.holds_zero & (x.low <= 0), between(-math.pi, math.pi)())


def remainder(_f: Function, _a: Range, b: Range) -> Range:
    return b.including([ZERO])


def choice(_f: Function, condition: Range, a: Range, b: Range) -> Range:
    return a.including(b).unless(condition.low > 0, a).unless(condition.high < 1, b)


# Coarseness


def is_wide(x: Range) -> Node:
    return x.width > WIDEST


def spans_decades(x: Range, exponent: Node = ONE) -> Node:
    """Whether x to that power changes by too large a factor."""
    if exponent.op == "const":
        return x.far * math.exp(-WIDEST / exponent.value) > x.near
    return x.far * apply("exp", -WIDEST / exponent) > x.near


def is_coarse_power(x: Range, n: Range) -> Node:
    if n.low.op != "const":
        return spans_decades(x, n.far) | (n.width * abs(apply("log", x.far)) > WIDEST)
    is_plain = n.low.value % 1 == 0 and 0 < n.low.value <= _HIGHEST_PLAIN_POWER
    return FALSE if is_plain else spans_decades(x, abs(n.low))


def nears_one(x: Range) -> Node:
    """For a function that ends where its operand is 1 or -1."""
    return spans_decades(Range(x.near - 1, x.far - 1))


def levels_off(x: Range) -> Node:
    """For a function that bends near zero, and is gentler the further it is from there."""
    return 1 + x.far > math.exp(WIDEST / 2) * (1 + x.near)


def saturates(low: float, high: float, *, gaussian: bool = False) -> Callable[[Range], Node]:
    """For a function that is constant to rounding outside these limits."""

    def is_coarse(x: Range) -> Node:
        e_folds = x.width * greater(x.far, ONE) if gaussian else x.width
        return (e_folds > WIDEST) & (x.high > low) & (x.low < high)

    return is_coarse


def _meets_a_right_angle(x: Range) -> Node:
    first, last = (apply("floor", end / math.pi + 0.5) for end in x)
    return first.ne(last)


def is_coarse_tangent(x: Range) -> Node:
    return is_wide(x) | _meets_a_right_angle(x)


def nears_origin(y: Range, x: Range) -> Node:
    return x.width + y.width > WIDEST * (x.near + y.near)
