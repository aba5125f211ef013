"""The Taylor-series method, with its coefficients from recurrences on the model's graph.

Coefficient k of any node is linear in its operands' coefficients k, plus convolutions of lower
ones. All the convolutions of one order are summed in one loop, which vectorises, and the
order is a run-time value, so the code is as short as one right-hand side's derivative.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.ir.builder import Builder
from modelc.ir.differentiate import chain
from modelc.ir.dynamics import TIME, group_of, rate, varies
from modelc.ir.graph import (
    ONE,
    ZERO,
    Kind,
    Node,
    apply,
    clamp,
    constant,
    integer,
    is_finite,
    maximum,
    minimum,
    operation_count,
    real,
    select,
    substitute,
    transform,
    walk,
)
from modelc.ir.linear import factor
from modelc.ir.ops import OPS, is_whole_power, may_overflow, whole_power
from modelc.ir.program import Array, Function
from modelc.methods.scheme import AdaptiveScheme
from modelc.motion.binding import Formula
from modelc.motion.protocol import Motion
from modelc.motion.run import Run, Step
from modelc.threads import cached_property

STEP_ORDER = 16  # of a single step, which has no tolerance to choose one by
_LOWEST_ORDER, _HIGHEST_ORDER = 8, 24
# The order for a tolerance. The least work lies near -ln(rtol)/2 (Jorba and Zou); it is higher
# here, since each step has a fixed cost and the convolutions are cheap.
_ORDER_SLOPE, _ORDER_OFFSET = 0.72, 3
# Past the first of each pair, compiling takes too long; past the second, longer than it gains.
_MOST_BODIES, _MOST_BODIES_BY_DEFAULT = 24, 10
_MOST_OPERATIONS, _MOST_OPERATIONS_BY_DEFAULT = 20_000, 1_000
_BLOCK = 8  # convolutions are padded to whole vectors
_SAFETY = 0.9  # of the step that the last terms allow, so that few are rejected
# A series that ends, or starts late, allows any step. One that is this share of the run at most,
# the golden section, has its defect tested at no round time, where that might vanish by design.
_LONGEST_SHARE = 0.382
_RESCALINGS, _RESCALING_EXPONENT = 12, 0.3  # after an overflow; enough to span every unit of time


def obstacle(motion: Motion) -> str | None:
    dynamics = motion.dynamics
    if dynamics.constraints or dynamics.contacts:
        return "it has constraints or impacts"
    if dynamics.surfaces.rough_part:
        return f"its equations are not smooth ({dynamics.surfaces.rough_part})"
    if motion.bodies > _MOST_BODIES:
        return f"it has more than {_MOST_BODIES} bodies"
    if operation_count(dynamics.roots) > _MOST_OPERATIONS:
        return f"its equations have more than {_MOST_OPERATIONS:,} operations"
    return None


def is_preferred(motion: Motion) -> bool:
    """Whether it compiles quickly, and a series can be trusted wherever the equations exist."""
    surfaces = motion.dynamics.surfaces
    if operation_count(motion.dynamics.roots) > _MOST_OPERATIONS_BY_DEFAULT or obstacle(motion):
        return False
    if motion.bodies:
        return motion.bodies <= _MOST_BODIES_BY_DEFAULT
    return not (surfaces.has_branch_point or surfaces.has_exponential)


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

    def __init__(self, series: Array, n: int, k: Node, per_k: Node, unit: Node, sums: Array):
        self._series, self._n, self._k, self._per_k = series, n, k, per_k
        self._sums = sums
        self.coefficients: dict[Node, Node] = {TIME: select(k.eq(1), unit, ZERO)}
        self.convolutions: dict[tuple[Node, Node, bool], int] = {}  # (a, b, is a weighted by j)
        self.starts: dict[Node, None] = {}  # the nodes whose value at order 0 is used

    def of(self, roots: Sequence[Node]) -> list[Node]:
        for node in walk(roots, self.coefficients):
            self.coefficients[node] = self._unless_overflown(node, self._coefficient(node))
        return [self.coefficients[root] for root in roots]

    def convolution(self, a: Node, b: Node, weighted: bool = False) -> Node:
        is_mirrored = not weighted and (b, a, False) in self.convolutions
        key = (b, a, False) if is_mirrored else (a, b, weighted)
        return self._sums[self.convolutions.setdefault(key, len(self.convolutions))]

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

    def factors(self) -> tuple[list[Node], list[Node]]:
        """Coefficient k of each convolution's two factors, which may call for more convolutions."""
        left: list[Node] = []
        right: list[Node] = []
        while len(left) < len(self.convolutions):
            for a, b, weighted in list(self.convolutions)[len(left) :]:
                first, second = self.of([a, b])
                left.append(real(self._k) * first if weighted else first)
                right.append(second)
        return left, right


def _partials(node: Node) -> list[Node]:
    if node.op == "pow":
        base, exponent = node.args
        return [exponent * (node / base), node * apply("log", base)]
    slopes = [rule(ONE, node, *node.args) for rule in OPS[node.op].chain if rule]
    return transform(slopes, _as_products)


class Taylor(AdaptiveScheme):
    """Time is measured in a `unit` near the step size, so that no coefficient overflows."""

    error_order = 16
    interpolant_terms = 0

    def attach(self, run: Run) -> None:
        super().attach(run)
        self.series = run.record.array("series", self.series_size)
        self.unit = run.record.scalar("unit")
        self.radius = run.record.scalar("radius")
        self.order = run.record.scalar("order", Kind.INT, uniform=True)

    @cached_property
    def _expand(self) -> Function:
        dynamics, n = self.flow.motion.written_out(), self.flow.n
        f = Formula(self.flow, "expand", "The Taylor coefficients of the state, row by row.")
        unit, order = f.scalar("unit"), f.scalar("order", Kind.INT, uniform=True)
        series = f.output("series", self.series_size)
        rates, force, entries = (
            _constants_outside(transform(list(nodes), _as_products))
            for nodes in (dynamics.rates.values(), dynamics.force, dynamics.mass.values())
        )
        mass = dict(zip(dynamics.mass, entries, strict=True))
        factors = factor(f, mass, len(force), dynamics.symmetric)
        places, first = [*dynamics.rates, *dynamics.solved], factors.solve(force)
        f.assign([series[n + i] for i in places], [unit * slope for slope in (*rates, *first)])
        f.copy(series, f.y)

        k = f.counter("k")
        per_k, ahead = 1 / real(k), unit / real(k + 1)
        sums, left, right = (f.scratch(name, 0) for name in ("sums", "left", "right"))
        recurrences = _Recurrences(series, n, k, per_k, unit, sums)
        # M·a = f, order by order, with the one factorisation of M.
        loads = recurrences.of(force)
        for (i, j), change in zip(mass, recurrences.of(entries), strict=True):
            if change is not ZERO:
                loads[i] -= recurrences.convolution(mass[i, j], rate(j)) + change * first[j]
        later = recurrences.of(rates)
        recurrences.coefficients |= {rate(j): rate(j) for j in range(len(force))}
        lefts, rights = recurrences.factors()
        width = -(-len(lefts) // _BLOCK) * _BLOCK
        sums.size, left.size, right.size = width, _HIGHEST_ORDER * width, _HIGHEST_ORDER * width
        starts = {node: f.let("start", node) for node in recurrences.starts if node.args}
        with f.count(k, 1, order):
            for m in f.range(width, name="m", parallel=True):
                total = f.variable("total", 0.0)
                for low in f.range(k - 1, start=2, name="j"):
                    f.set(total, total + left[low * width + m] * right[(k - low) * width + m])
                f.comment("The newest coefficients come last, so the loop need not wait for them.")
                newest = (k - 1) * width + m
                ends = select(k > 2, left[newest] * right[width + m], 0.0)
                f.set(sums[m], select(k > 1, total + ends + left[width + m] * right[newest], 0.0))
            solved = factors.solve(substitute(loads, starts))
            known = starts | {rate(j): a for j, a in enumerate(solved)}
            padding = [ZERO] * (width - len(lefts))
            targets = [series[(k + 1) * n + i] for i in places]
            targets += [a[k * width + m] for a in (left, right) for m in range(width)]
            values = [ahead * c for c in (*substitute(later, starts), *solved)]
            f.assign(targets, values + substitute([*lefts, *padding, *rights, *padding], known))
        return f.finish()

    def _evaluate(
        self, f: Builder, series: Array, order: Node, s: Node, y: Array, dyds: Array
    ) -> None:
        n = self.flow.n
        for i in f.range(n, parallel=True):
            value, slope = f.variable("value", series[order * n + i]), f.variable("slope", 0.0)
            for done in f.range(order, name="done"):
                term = series[(order - 1 - done) * n + i]
                f.update({value: value * s + term, slope: slope * s + value})
            f.update({y[i]: value, dyds[i]: slope})

    def step(self, f: Builder, step: Step) -> int:
        series = f.scratch("series", self.series_size)
        f.call(self._expand, step.t, step.y, *step.context, step.h, STEP_ORDER, series)
        self._evaluate(f, series, constant(STEP_ORDER), ONE, step.y_new, step.slope)
        return STEP_ORDER

    @property
    def series_size(self) -> int:
        return (_HIGHEST_ORDER + 1) * self.flow.n

    def prepare(self, f: Builder) -> None:
        f.set(self.radius, 0.0)

    def propose(self, f: Builder) -> Node:
        """The step at which the last two terms are within the tolerance."""
        run, n = self.run, self.flow.n
        with f.when(run.steps.eq(0) & ~self.is_retry):
            digits = -apply("log", maximum(self.tolerance.rtol, run.epsilon))
            order = apply("floor", _ORDER_SLOPE * digits + _ORDER_OFFSET)
            order = integer(clamp(order, _LOWEST_ORDER, _HIGHEST_ORDER))
            f.update({self.unit: run.span, self.order: order})
        tries = f.variable("tries", 0)
        with f.repeat_while(~(self.radius > 0) & (tries < _RESCALINGS)):
            f.call(self._expand, run.now, run.y, *run.context, self.unit, self.order, self.series)
            run.count(f, self.order)
            per_unit = f.let("per_unit", 1 / self.unit)
            f.fill(run.slope, lambda i: self.series[n + i] * per_unit)
            sizes = [f.variable("size", 0.0) for _ in range(2)]
            for i in f.range(n, parallel=True):
                per_tolerance = 1 / self.tolerance.scale_ahead(i)
                terms = (self.series[(self.order - back) * n + i] for back in (0, 1))
                pairs = zip(sizes, terms, strict=True)
                f.assign(sizes, [old + (term * per_tolerance) ** 2 for old, term in pairs])
            logs = [apply("log", sizes[back]) / real(self.order - back) for back in (0, 1)]
            growth = f.let("growth", _SAFETY * apply("exp", -0.5 * maximum(*logs)))
            f.set(self.radius, minimum(growth * self.unit, _LONGEST_SHARE * run.span))
            with f.when(~(self.radius > 0)):
                shorter = self.unit * run.epsilon**_RESCALING_EXPONENT
                f.update({self.unit: shorter, tries: tries + 1})
        return select(self.radius > 0, self.radius, 0.0)

    def attempt(self, f: Builder) -> Node:
        """The error comes from the defect at the end."""
        run = self.run
        defect = f.scratch("defect", self.flow.n)
        self.interpolate(f, run.t_new, run.y_new, defect)
        run.evaluate(f, run.t_new, run.y_new, run.slope_new, hot=True)
        share = f.let("share", run.h / real(self.order + 1))
        f.fill(defect, lambda i: share * (defect[i] - run.slope_new[i]))
        return self.tolerance.norm(f, "squares", defect)

    def commit(self, f: Builder) -> None:
        f.set(self.unit, select(is_finite(self.radius) & (self.radius > 0), self.radius, self.unit))

    def fit_interpolant(self, f: Builder) -> None:
        pass

    def interpolate(self, f: Builder, time: Node, y: Array, dydt: Array) -> None:
        per_unit = f.let("per_unit", 1 / self.unit)
        self._evaluate(
            f, self.series, self.order, f.let("s", (time - self.run.t) * per_unit), y, dydt
        )
        f.fill(dydt, lambda i: dydt[i] * per_unit)
