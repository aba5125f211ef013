"""The Taylor-series method, with its coefficients from recurrences on the model's graph.

Coefficient k of any node is linear in its operands' coefficients k, plus convolutions of lower
ones. All the convolutions of one order are summed in one loop, which vectorises, and the
order is a run-time value, so the code is as short as one right-hand side's derivative.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from modelc.driver.control import AdaptiveScheme, ErrorControl
from modelc.ir.builder import Builder
from modelc.ir.differentiate import chain
from modelc.ir.dynamics import TIME, Dynamics, group_of, rate, varies
from modelc.ir.graph import (
    ONE,
    ZERO,
    Kind,
    Node,
    apply,
    clamp,
    constant,
    dependents,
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
from modelc.ir.ops import FADING, OPS, whole_power
from modelc.ir.program import Array, Function
from modelc.motion.pairs import pair_graph
from modelc.motion.run import Run, Step

STEP_ORDER = 16  # of a single step, which has no tolerance to choose one by
_LOWEST_ORDER, _HIGHEST_ORDER = 8, 24
_MOST_BODIES, _MOST_BODIES_BY_DEFAULT = 24, 10
_MOST_OPERATIONS, _MOST_OPERATIONS_BY_DEFAULT = 20_000, 1_000
_BLOCK = 8
# Branch points, and the makings of pulses and walls whose tails no series sees.
_UNSAFE_BY_DEFAULT = ("asin", "acos", "acosh", *FADING)
_FEWEST_WARY_STEPS, _WARY_SAMPLES = 64, 8


def _moving(dynamics: Dynamics) -> list[Node]:
    moving = dependents(dynamics.roots, varies)
    return [node for node in walk(dynamics.roots) if node in moving and node.args]


def obstacle(dynamics: Dynamics) -> str | None:
    if dynamics.constraints or dynamics.contacts:
        return "it has constraints or impacts"
    for node in _moving(dynamics):
        if node.op == "load" or not OPS[node.op].smooth:
            name = node.op if node.kind is Kind.REAL and node.op != "select" else "Piecewise"
            return f"its equations are not smooth ({'interpolate' if node.op == 'load' else name})"
    if dynamics.pairs and dynamics.pairs.count > _MOST_BODIES:
        return f"it has more than {_MOST_BODIES} bodies"
    if operation_count(dynamics.roots) > _MOST_OPERATIONS:
        return f"its equations have more than {_MOST_OPERATIONS:,} operations"
    return None


def is_preferred(dynamics: Dynamics) -> bool:
    """Whether it compiles quickly, and a series can be trusted wherever the equations exist."""
    if operation_count(dynamics.roots) > _MOST_OPERATIONS_BY_DEFAULT or obstacle(dynamics):
        return False
    if dynamics.pairs:
        return dynamics.pairs.count <= _MOST_BODIES_BY_DEFAULT
    powers = [node for node in _moving(dynamics) if node.op == "pow"]
    poles = {n.args[0] for n in powers if n.args[1].op == "const" and n.args[1].value < 0}
    has_branch_point = any(
        base not in poles and (exponent.op != "const" or exponent.value % 1)
        for base, exponent in (node.args for node in powers)
    )
    return not has_branch_point and all(n.op not in _UNSAFE_BY_DEFAULT for n in _moving(dynamics))


def _as_products(node: Node) -> Node:
    """The recurrence for a power divides by its base, which may well be zero."""
    if node.op == "scale":
        return node.args[0] * node.args[1]
    exponent = node.args[1].value if node.op == "pow" else None
    if isinstance(exponent, float) and exponent > 0 and exponent % 1 == 0:
        return whole_power(node.args[0], int(exponent))
    return node


def _constants_outside(roots: Sequence[Node]) -> list[Node]:
    """(c·a)·b as c·(a·b), so that products which differ by a constant share one convolution."""
    moving: set[Node] = set()

    def split(node: Node) -> tuple[Node, Node]:
        if node not in moving:
            return node, ONE
        return (
            (node.args[0], node.args[1])
            if node.op == "mul" and node.args[0] not in moving
            else (ONE, node)
        )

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
            self.coefficients[node] = self._coefficient(node)
        return [self.coefficients[root] for root in roots]

    def convolution(self, a: Node, b: Node, weighted: bool = False) -> Node:
        key = (
            (b, a, False)
            if not weighted and (b, a, False) in self.convolutions
            else (a, b, weighted)
        )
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
    proposes_steps = True
    interpolant_terms = 0

    def attach(self, run: Run) -> None:
        super().attach(run)
        self.series = run.record.array("series", self.series_size)
        self.unit = run.record.scalar("unit")
        self.radius = run.record.scalar("radius")
        self.is_wary = run.record.scalar("is_wary", Kind.BOOL)
        self.order = run.record.scalar("order", Kind.INT, uniform=True)

    @cached_property
    def _expand(self) -> Function:
        system, dynamics, n = self.system, self.system.dynamics, self.system.n
        f, t, y = system.begin("expand", "The Taylor coefficients of the state, row by row.")
        unit, order = f.scalar("unit"), f.scalar("order", Kind.INT, uniform=True)
        series = f.output("series", self.series_size)
        explicit = dict(enumerate(pair_graph(dynamics.pairs))) if dynamics.pairs else dynamics.rates
        rates, force, entries = (
            _constants_outside(transform(list(nodes), _as_products))
            for nodes in (explicit.values(), dynamics.force, dynamics.mass.values())
        )
        mass = dict(zip(dynamics.mass, entries, strict=True))
        factors = factor(f, mass, len(force), dynamics.symmetric)
        places, first = [*explicit, *dynamics.solved], factors.solve(force)
        f.assign([series[n + i] for i in places], [unit * slope for slope in (*rates, *first)])
        f.copy(series, y)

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
            f.assign(
                [
                    *(series[(k + 1) * n + i] for i in places),
                    *(a[k * width + m] for a in (left, right) for m in range(width)),
                ],
                [
                    *(ahead * c for c in (*substitute(later, starts), *solved)),
                    *substitute([*lefts, *padding, *rights, *padding], known),
                ],
            )
        return system.bind(f.finish(), t, y)

    def _evaluate(
        self, f: Builder, series: Array, order: Node, s: Node, y: Array, dyds: Array
    ) -> None:
        n = self.system.n
        for i in f.range(n, parallel=True):
            value, slope = f.variable("value", series[order * n + i]), f.variable("slope", 0.0)
            for done in f.range(order, name="done"):
                f.assign(
                    [value, slope],
                    [value * s + series[(order - 1 - done) * n + i], slope * s + value],
                )
            f.assign([y[i], dyds[i]], [value, slope])

    def step(self, f: Builder, step: Step) -> int:
        series = f.scratch("series", self.series_size)
        f.call(self._expand, step.t, step.y, *step.context, step.h, STEP_ORDER, series)
        self._evaluate(f, series, constant(STEP_ORDER), ONE, step.y_new, step.slope)
        return STEP_ORDER

    @property
    def series_size(self) -> int:
        return (_HIGHEST_ORDER + 1) * self.system.n

    def prepare(self, f: Builder) -> None:
        f.set(self.radius, 0.0)

    def propose(self, f: Builder, control: ErrorControl) -> Node:
        """The step at which the last two terms are within the tolerance.

        That can be trusted only if the terms fall off towards it. Where the middle ones are
        negligible too, the series says little of what lies ahead: steps then at most double.
        """
        run, n = self.run, self.system.n
        span = abs(run.t_end - run.t_start)
        with f.when(run.steps.eq(0) & ~control.is_retry):
            digits = -apply("log", maximum(control.rtol, run.epsilon))
            f.assign(
                [self.unit, self.order],
                [
                    span,
                    integer(
                        clamp(apply("floor", 0.72 * digits + 3), _LOWEST_ORDER, _HIGHEST_ORDER)
                    ),
                ],
            )
        tries = f.variable("tries", 0)
        with f.repeat_while(~(self.radius > 0) & (tries < 12)):
            f.call(self._expand, run.t, run.y, *run.context, self.unit, self.order, self.series)
            run.count(f, self.order)
            sizes = [f.variable("size", 0.0) for _ in range(3)]
            middle = f.let("middle", integer(0.5 * real(self.order)))
            for i in f.range(n, parallel=True):
                per_tolerance = 1 / control.scale(i)
                rows = (self.order, self.order - 1, middle, middle - 1)
                a, b, c, d = ((self.series[row * n + i] * per_tolerance) ** 2 for row in rows)
                f.assign(sizes, [sizes[0] + a, sizes[1] + b, sizes[2] + (c + d)])
            logs = [apply("log", sizes[back]) / real(self.order - back) for back in (0, 1)]
            growth = f.let("growth", 0.9 * apply("exp", -0.5 * maximum(*logs)))
            is_first = run.steps.eq(0)
            f.set(self.is_wary, is_first | (growth > 2) | (sizes[2] < 1e3))
            most = maximum(select(is_first, 0.0, 2 * self.unit), span / _FEWEST_WARY_STEPS)
            f.set(self.radius, minimum(growth * self.unit, minimum(most, span)))
            with f.when(~(self.radius > 0)):
                f.fill(run.slope, lambda i: self.series[n + i])
                f.assign([self.unit, tries], [self.unit * run.epsilon**0.3, tries + 1])
        return select(self.radius > 0, self.radius, 0.0)

    def attempt(self, f: Builder, control: ErrorControl) -> Node:
        """The error comes from the defect at the end, and in a wary step at points before it."""
        run = self.run
        error = f.variable("worst", 0.0)
        with f.when(self.is_wary):
            for j in f.range(_WARY_SAMPLES, name="j"):
                time = f.let("time", run.t + (real(j) + 0.382) / _WARY_SAMPLES * run.h)
                f.set(error, maximum(error, self._defect(f, control, time, hot=False)))
        return maximum(error, self._defect(f, control, run.t_new, hot=True))

    def _defect(self, f: Builder, control: ErrorControl, time: Node, *, hot: bool) -> Node:
        """It leaves the state and the slope at that time as the run's new ones."""
        run = self.run
        defect = f.scratch("defect", self.system.n)
        self.interpolate(f, time, run.y_new, defect)
        run.evaluate(f, time, run.y_new, run.slope_new, hot=hot)
        share = f.let("share", run.h / real(self.order + 1))
        f.fill(defect, lambda i: share * (defect[i] - run.slope_new[i]))
        return control.norm(f, "squares", defect, run.y_new)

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
