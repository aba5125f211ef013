"""Steps along a Taylor series, and the models that they suit."""

from __future__ import annotations

from collections.abc import Sequence

from modelc.ir.builder import Builder
from modelc.ir.graph import (
    ONE,
    Kind,
    Node,
    Operand,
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
    sqrt,
)
from modelc.ir.program import Array
from modelc.methods.scheme import AdaptiveScheme
from modelc.methods.taylor.recurrences import HIGHEST_ORDER, expansion
from modelc.motion.flow import Flow
from modelc.motion.protocol import Motion
from modelc.motion.run import Run, Step

STEP_ORDER = 16  # of a single step, which has no tolerance to choose one by
_LOWEST_ORDER = 8
# The order for a tolerance. The least work lies near -ln(rtol)/2 (Jorba and Zou); it is higher
# here, since each step has a fixed cost, and most so beside a few convolutions.
_ORDER_SLOPES, _ORDER_OFFSET, _FEW_CONVOLUTIONS = (0.76, 0.6), 3, 8
# Past the first of each pair, compiling takes too long; past the second, longer than it gains.
_MOST_BODIES, _MOST_BODIES_BY_DEFAULT = 24, 10
_MOST_OPERATIONS, _MOST_OPERATIONS_BY_DEFAULT = 20_000, 1_000
_MOST_SIDE_BY_SIDE = 8  # polynomials in one loop, which hides the latency of each
_PADE_REACH = 3.0  # of a base; up to this, the approximant is within 4% at the lowest order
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


def _rough_power(f: Builder, x: Node, small: Node) -> Node:
    """To a few per cent, by Padé's approximant of the eighth root's power where that is near 1.

    The C library's would take a sweep a fifth of its time, one member after the other.
    """
    root, exponent = f.let("root", sqrt(sqrt(sqrt(x)))), f.let("exponent", 8 * small)
    mean, change = root + 1, exponent * (root - 1)
    power = f.variable("power", (mean + change) / (mean - change))
    with f.when(~((root < _PADE_REACH) & (root > 1 / _PADE_REACH))):
        f.set(power, x**small)
    return power


class Taylor(AdaptiveScheme):
    """Time is measured in a `unit` near the step size, so that no coefficient overflows."""

    error_order = 16
    interpolant_terms = 0

    def __init__(self, flow: Flow) -> None:
        super().__init__(flow)
        self._expand, convolutions = expansion(flow)
        self._order_slope = _ORDER_SLOPES[convolutions > _FEW_CONVOLUTIONS]

    def attach(self, run: Run) -> None:
        super().attach(run)
        self.series = run.record.array("series", self.series_size)
        self.unit = run.record.scalar("unit")
        self.radius = run.record.scalar("radius")
        self.order = run.record.scalar("order", Kind.INT, uniform=True)

    def _evaluate(
        self, f: Builder, series: Array, order: Node, s: Node, y: Array, dyds: Array
    ) -> None:
        n = self.flow.n

        def horner(states: Sequence[Operand]) -> None:
            values = [f.variable("value", series[order * n + i]) for i in states]
            slopes = [f.variable("slope", 0.0) for _ in states]
            for done in f.range(order, name="done"):
                terms = zip(
                    values, (series[(order - 1 - done) * n + i] for i in states), strict=True
                )
                later = [slope * s + value for slope, value in zip(slopes, values, strict=True)]
                f.assign([*values, *slopes], [*(value * s + term for value, term in terms), *later])
            f.assign([array[i] for array in (y, dyds) for i in states], [*values, *slopes])

        if self.flow.target.lanes > 1 and n <= _MOST_SIDE_BY_SIDE:
            horner(range(n))
        else:
            for i in f.range(n, parallel=True):
                horner([i])

    def step(self, f: Builder, step: Step) -> int:
        series = f.scratch("series", self.series_size)
        f.call(self._expand, step.t, step.y, *step.context, step.h, STEP_ORDER, series)
        self._evaluate(f, series, constant(STEP_ORDER), ONE, step.y_new, step.slope)
        return STEP_ORDER

    @property
    def series_size(self) -> int:
        return (HIGHEST_ORDER + 1) * self.flow.n

    def prepare(self, f: Builder) -> None:
        f.set(self.radius, 0.0)

    def propose(self, f: Builder) -> Node:
        """The step at which the last two terms are within the tolerance."""
        run, n = self.run, self.flow.n
        with f.when(run.steps.eq(0) & ~self.is_retry):
            digits = -apply("log", maximum(self.tolerance.rtol, run.epsilon))
            order = apply("floor", self._order_slope * digits + _ORDER_OFFSET)
            order = integer(clamp(order, _LOWEST_ORDER, HIGHEST_ORDER))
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
            # The larger of the last two terms, with whichever order gives the shorter step.
            size = f.let("larger", maximum(*sizes))
            growth = _SAFETY * _rough_power(f, size, -0.5 / (real(self.order) - real(size > 1)))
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
