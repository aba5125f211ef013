"""The Taylor coefficients of the state, from recurrences on the model's graph.

Coefficient k of any node is linear in its operands' coefficients k, plus convolutions of lower
ones. The order is a run-time value, so the code is as short as one right-hand side's derivative.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.ir.differentiate import chain
from modelc.ir.dynamics import TIME, group_of, rate, varies
from modelc.ir.graph import (
    ONE,
    ZERO,
    Kind,
    Node,
    apply,
    real,
    select,
    substitute,
    symbol,
    transform,
    walk,
)
from modelc.ir.ops import OPS, is_whole_power, may_overflow, whole_power
from modelc.ir.program import Array, Function
from modelc.ir.rewrite import unshared
from modelc.methods.taylor.convolutions import Pair, convolutions_for
from modelc.motion.binding import Formula
from modelc.motion.flow import Flow, motion_of

HIGHEST_ORDER = 24


def expansion(flow: Flow) -> tuple[Function, int]:
    """(t, y, *context, unit, order, series), and how many convolutions that takes."""
    dynamics, n = flow.motion.written_out(), flow.n
    f = Formula(flow, "expand", "The Taylor coefficients of the state, row by row.")
    unit, order = f.scalar("unit"), f.scalar("order", Kind.INT, uniform=True)
    series = f.output("series", (HIGHEST_ORDER + 1) * n)
    accelerations = [rate(i) for i in dynamics.solved]
    # The series of sin(a - b) and its cosine take two convolutions, and their four products four.
    rates, force, inertial = (
        _constants_outside(transform(transform(list(nodes), unshared), _as_products))
        for nodes in (dynamics.rates.values(), dynamics.force, dynamics.mass_times(accelerations))
    )
    mass = motion_of(dynamics).factor(f)
    places, first = [*dynamics.rates, *dynamics.solved], mass.solve(force)
    f.assign([series[n + i] for i in places], [unit * slope for slope in (*rates, *first)])
    f.copy(series, f.y)

    k = f.counter("k")
    recurrences = _Recurrences(series, n, k, unit)
    # M·a = f, order by order, with the one factorisation of M. Each order's a is the unknown.
    unknowns = [symbol("unknown", j) for j in range(len(force))]
    recurrences.coefficients |= dict(zip(accelerations, unknowns, strict=True))
    misses = recurrences.of([a - b for a, b in zip(force, inertial, strict=True)])
    later, factors = recurrences.of(rates), recurrences.factors()
    known = dict(zip(accelerations, first, strict=True))
    starts = [node for node in recurrences.starts if node.args]
    known |= {
        node: f.let("start", x) for node, x in zip(starts, substitute(starts, known), strict=True)
    }
    convolutions = convolutions_for(
        f, list(recurrences.pairs), len(factors), HIGHEST_ORDER, flow.target.lanes
    )
    with f.count(k, 1, order):
        known |= {symbol("sum", m): x for m, x in enumerate(convolutions.sums(f, k))}
        solved = mass.solve(substitute(misses, known | dict.fromkeys(unknowns, ZERO)))
        known |= dict(zip(unknowns, solved, strict=True))
        ahead, slopes = unit * (1 / real(k + 1)), [*substitute(later, known), *solved]
        own = {
            series[(k + 1) * n + i]: ahead * slope for i, slope in zip(places, slopes, strict=True)
        }
        f.update(own | convolutions.store(k, substitute(factors, known)))
    return f.finish(), len(recurrences.pairs)


def _as_products(node: Node) -> Node:
    """The recurrence for a power divides by its base, which may well be zero."""
    if node.op == "scale":
        return node.args[0] * node.args[1]
    if is_whole_power(node) and node.args[1].value > 0:
        return whole_power(node.args[0], int(node.args[1].value))
    return node


def _constants_outside(roots: Sequence[Node]) -> list[Node]:
    """(c·a)·b as c·(a·b), so that products which differ by a constant share one convolution."""
    moving: set[Node] = set()

    def split(node: Node) -> tuple[Node, Node]:
        if node not in moving:
            return node, ONE
        is_scaled = node.op == "mul" and node.args[0] not in moving
        return (node.args[0], node.args[1]) if is_scaled else (ONE, node)

    def rule(node: Node) -> Node:
        if node.op == "mul" and not moving.isdisjoint(node.args):
            (c, a), (d, b) = map(split, node.args)
            node = (c * d) * (a * b)
        for part in walk([node], moving):
            if varies(part) or not moving.isdisjoint(part.args):
                moving.add(part)
        return node

    return transform(roots, rule)


class _Recurrences:
    """Builds coefficient k ≥ 1 of nodes, and collects the convolutions that this needs."""

    def __init__(self, series: Array, n: int, k: Node, unit: Node) -> None:
        self._series, self._n, self._k, self._per_k = series, n, k, 1 / real(k)
        self.coefficients: dict[Node, Node] = {TIME: select(k.eq(1), unit, ZERO)}
        self._factors: dict[
            tuple[Node, bool], int
        ] = {}  # a node, and whether its terms are times j
        self.pairs: dict[Pair, int] = {}  # of those factors: the convolutions
        self.starts: dict[Node, None] = {}  # the nodes whose value at order 0 is used

    def of(self, roots: Sequence[Node]) -> list[Node]:
        for node in walk(roots, self.coefficients):
            self.coefficients[node] = self._unless_overflown(node, self._coefficient(node))
        return [self.coefficients[root] for root in roots]

    def convolution(self, a: Node, b: Node, weighted: bool = False) -> Node:
        if b.op == "neg":  # as the slope of a cosine is, whose sine has a series already
            return -self.convolution(a, b.args[0], weighted)
        keys = (a, weighted), (b, False)
        low, high = sorted(self._factors.setdefault(key, len(self._factors)) for key in keys)
        return symbol("sum", self.pairs.setdefault((low, high), len(self.pairs)))

    def _coefficient(self, node: Node) -> Node:
        if group_of(node) == "state":
            return self._series[self._k * self._n + node.value[1]]
        moving = [self.coefficients[arg] for arg in node.args]
        if all(c is ZERO for c in moving):
            return ZERO
        if node.op in ("add", "sub", "neg"):
            return chain(node, moving)
        if node.op == "mul":
            a, b = node.args
            if a is b:
                return self.convolution(a, a) + self._start(2 * a) * moving[0]
            inner = ZERO if any(c is ZERO for c in moving) else self.convolution(a, b)
            return inner + moving[0] * self._start(b) + self._start(a) * moving[1]
        if node.op == "div":
            b = node.args[1]
            inner = ZERO if moving[1] is ZERO else self.convolution(b, node)
            return (moving[0] - (inner + self._start(node) * moving[1])) * self._start(1 / b)
        result = ZERO
        for arg, own, partial in zip(node.args, moving, _partials(node), strict=True):
            if own is not ZERO:
                result += (
                    self._per_k * self.convolution(arg, partial, True) + self._start(partial) * own
                )
        return result

    def _unless_overflown(self, node: Node, coefficient: Node) -> Node:
        """Far out on a tail such as that of 1/cosh, a quotient is zero at every order."""
        is_reciprocal = node.op == "pow" and node.args[1].op == "const" and node.args[1].value < 0
        if coefficient is ZERO or not (is_reciprocal or node.op == "div"):
            return coefficient
        divisor = node.args[0 if is_reciprocal else 1]
        if not may_overflow(divisor):
            return coefficient
        return select(abs(self._start(divisor)) < math.inf, coefficient, ZERO)

    def _start(self, node: Node) -> Node:
        self.starts[node] = None
        return node

    def factors(self) -> list[Node]:
        """Coefficient k of each factor of a convolution, which may call for more of those."""
        found: list[Node] = []
        while len(found) < len(self._factors):
            for node, weighted in list(self._factors)[len(found) :]:
                (coefficient,) = self.of([node])
                found.append(real(self._k) * coefficient if weighted else coefficient)
        return found


def _partials(node: Node) -> list[Node]:
    if node.op == "pow":
        base, exponent = node.args
        return [exponent * (node / base), node * apply("log", base)]
    slopes = [rule(ONE, node, *node.args) for rule in OPS[node.op].chain if rule]
    return transform(slopes, _as_products)
