"""Radau IIA, for stiff models, as in Hairer and Wanner's Solving ODEs II, section IV.8."""

from __future__ import annotations

import math

import numpy as np

from modelc.ir.builder import Builder
from modelc.ir.graph import (
    Kind,
    Node,
    apply,
    dot,
    maximum,
    minimum,
    operation_count,
    real,
    select,
    sqrt,
)
from modelc.ir.matrices.systems import System, system_for
from modelc.ir.program import Array, Function, Variable
from modelc.methods.collocation import Collocation
from modelc.methods.scheme import AdaptiveScheme
from modelc.methods.tableaus import RADAU, ROOT_6
from modelc.motion.run import Run, Step
from modelc.threads import cached_property

_FEWEST_ITERATIONS = 2  # that show how fast they converge
_MOST_ITERATIONS = 8  # past this, a shorter step is cheaper
# Hairer and Wanner's bounds on the iteration's error, as a share of the step's tolerance.
_LOOSEST_ITERATION, _ROUNDINGS = 0.03, 10
# In tolerances. A fast motion that is larger is real, as after a switch, and a long step would
# damp it away even if it is an oscillation.
_MOST_EXCUSED = 100
_DIVERGED = 10.0  # the error given to a step whose iteration failed, which about halves it
_SAME_STEP = 1e-6  # a step's size is rounded with its times, which is no reason to factor again
_IDLE_GROWTH = 1.2  # a step that could grow by no more keeps its size, and so its factors
_MOST_LEFT = 0.05  # of an error, by an iteration with an old Jacobian
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples have no pattern that a model's could match

_NODES = [float(c) for c in RADAU.c]
_ERROR_WEIGHTS = (float(-13 - 7 * ROOT_6) / 3, float(-13 + 7 * ROOT_6) / 3, -1 / 3)
# Of the inverse of the method's matrix. The third is the conjugate of the second.
_REAL_EIGENVALUE = 3 + 3 ** (2 / 3) - 3 ** (1 / 3)
_COMPLEX_EIGENVALUE = complex(9 - _REAL_EIGENVALUE, 3 ** (5 / 6) + 3 ** (7 / 6)) / 2


def _eigenvectors(eigenvalue: complex) -> tuple[list[complex], list[complex]]:
    """The right one, and the left one scaled so that their product is the eigenvalue."""
    singular = (
        np.array([[float(row[k]) for k in range(3)] for row in RADAU.a]) - np.eye(3) / eigenvalue
    )
    right, left = np.cross(*singular[:2]), np.cross(*singular.T[:2])
    right = right / right[2]
    return right.tolist(), (left * eigenvalue / sum(left * right)).tolist()


def _lagrange(k: int, theta: Node) -> Node:
    """The cubic that is 1 at one node, and 0 at the others and at the start."""
    others = [0.0, *(c for j, c in enumerate(_NODES) if j != k)]
    return math.prod(
        (theta - c for c in others), start=real(1 / math.prod(_NODES[k] - c for c in others))
    )


class Radau(Collocation, AdaptiveScheme):
    """Newton's matrix for the three stages splits into λ - h·J for a real and a complex λ.

    The Jacobian J is kept from step to step for as long as it serves, and so are the factors.
    """

    tableau = RADAU
    error_order = 4

    @cached_property
    def _system(self) -> System:
        return system_for(self.flow.n, self.flow.coupling)

    def attach(self, run: Run) -> None:
        super().attach(run)
        record, system = run.record, self._system
        self._jacobian = record.array("jacobian", system.size)
        self._diagonal = record.array("jacobian_diagonal", self.flow.n)
        self._is_fresh = record.scalar("jacobian_is_fresh", Kind.BOOL)  # it is of the step's start
        self._waste = record.scalar("wasted_iterations")  # since it was computed
        self._real = system.factors(record.array, 1, "real_factors")
        self._complex = system.factors(record.array, 2, "complex_factors")
        self._factored_h = record.scalar("factored_h")  # 0 without factors
        self.z = record.array("z", 3 * self.flow.n)
        # The step that z is of. Both are NaN if it is of none.
        self._z_start, self._z_end = record.scalar("z_start"), record.scalar("z_end")

    def operations(self, rates: float) -> float:
        return (
            self._system.colours * rates + 5 * self._system.updates
        )  # Complex ones count fourfold.

    def step(self, f: Builder, step: Step) -> Node:
        n = self.flow.n
        z, evaluations = self._stages(f, step, step.slope)
        f.fill(step.y_new, lambda i: step.y[i] + z[2 * n + i])
        return evaluations

    def prepare(self, f: Builder) -> None:
        """The Jacobian is renewed once the iterations that it wasted would have paid for that."""
        super().prepare(f)
        rates = operation_count(self.flow.dynamics.roots) + self.flow.motion.bodies**2
        price = self.operations(rates) / (3 * rates + 5 * self._system.size)
        f.set(self._is_fresh, False)
        with f.when(self.run.steps.eq(0)):
            f.update({self._waste: math.inf, self._z_start: math.nan, self._z_end: math.nan})
        is_stale = f.variable("is_stale", self._waste >= price)
        with f.when(~is_stale):
            self._compare_jacobian(f, is_stale)
        with f.when(is_stale):
            f.call(self._renew_jacobian)

    def _compare_jacobian(self, f: Builder, is_stale: Node) -> None:
        """With the true one: by how much of an error, in one direction, an iteration would leave.

        One that is too stiff would make the iteration seem to have converged, and the error small.
        """
        run, n = self.run, self.flow.n
        value, probe, exact = (f.scratch(name, n) for name in ("value", "probe", "exact"))
        for i in f.range(n):
            multiple = _GOLDEN_RATIO * real(i)
            f.set(probe[i], (1 + multiple - apply("floor", multiple)) * self.tolerance.scale(i))
        tangent = self.flow.tangents.of(self.flow.derivative, ["y", "dydt"])
        f.call(tangent, run.now, run.y, *run.context, value, probe, exact)
        for i in f.range(n):
            miss = f.variable("miss", exact[i])
            for place, j in self._system.row(f, i):
                f.set(miss, miss - self._jacobian[place] * probe[j])
            f.set(exact[i], self._factored_h * miss)
        f.call(self._system.solve(1), *self._real, exact)
        left = f.largest("left", n, lambda i: abs(exact[i]) / probe[i], parallel=True)
        f.set(is_stale, ~(left <= _MOST_LEFT))

    @cached_property
    def _renew_jacobian(self) -> Function:
        f = Builder("renew_jacobian", "The derivative of dy/dt by the state, at the step's start.")
        run, flow, jacobian = self.run, self.flow, self._jacobian
        args: list[Node | Array] = [run.now, run.y, *run.context]
        flow.tangents.fill_matrix(f, flow.derivative, args, "y", self._system, jacobian)
        f.comment("An infinite slope, as of a square root at zero, only slows the iteration.")
        f.fill(jacobian, lambda i: select(abs(jacobian[i]) < math.inf, jacobian[i], 0.0))
        for i in f.range(flow.n):
            f.set(self._diagonal[i], jacobian[self._system.diagonal(i)])
        f.update({self._is_fresh: True, self._waste: 0.0, self._factored_h: 0.0})
        return f.finish()

    def _factor(self, f: Builder) -> None:
        system, h, first, second = self._system, self.run.h, self._real[0], self._complex[0]
        for k in f.range(system.size, name="k", parallel=True):
            entry = -h * self._jacobian[k]
            f.update({first[k]: entry, second[k]: entry, second[system.size + k]: 0.0})
        for i in f.range(system.n):
            k = f.let("k", system.diagonal(i))
            shifts = _REAL_EIGENVALUE, _COMPLEX_EIGENVALUE.real, _COMPLEX_EIGENVALUE.imag
            entries = first[k], second[k], second[system.size + k]
            f.update({entry: entry + shift for entry, shift in zip(entries, shifts, strict=True)})
        f.call(system.factor(1), *self._real)
        f.call(system.factor(2), *self._complex)
        f.set(self._factored_h, h)

    def steadied(self, growth: Node) -> Node:
        return select((growth > 1) & (growth < _IDLE_GROWTH) & ~self._is_fresh, 1.0, growth)

    def attempt(self, f: Builder) -> Node:
        run, n, z = self.run, self.flow.n, self.z
        with f.when(self.is_retry & ~self._is_fresh):
            f.call(self._renew_jacobian)
        with f.when(~(abs(run.h - self._factored_h) < _SAME_STEP * abs(run.h))):
            self._factor(f)
        converged = self._iterate(f, self._guess(f))
        f.set(self._z_start, select(converged, run.t, math.nan))
        f.set(self._z_end, select(converged, run.t_new, math.nan))
        estimate, error = f.scratch("estimate", n), f.variable("error", 0.0)

        def filter_with(slope: Array) -> None:
            for i in f.range(n, parallel=True):
                stages = [z[s * n + i] for s in range(3)]
                f.set(estimate[i], run.h * slope[i] + dot(_ERROR_WEIGHTS, stages))
            f.call(self._system.solve(1), *self._real, estimate)
            f.set(error, self.tolerance.norm(f, "squares", estimate))

        filter_with(run.slope)
        with f.when((error > 1) & (error < _MOST_EXCUSED) & self.is_retry & converged):
            f.comment("Very stiff components inflate the estimate; a second filtering damps them.")
            f.fill(estimate, lambda i: run.y[i] + estimate[i])
            run.evaluate(f, run.t, estimate, run.slope_new)
            filter_with(run.slope_new)
        return select(converged, error, maximum(error, _DIVERGED))

    def _guess(self, f: Builder) -> Variable:
        """The stages lie on the polynomial of the step before, if that ended here; says if so."""
        run, n, z = self.run, self.flow.n, self.z
        is_guessed = f.variable("is_guessed", self._z_end.eq(run.t) & ~self.is_retry)
        with f.when(is_guessed):
            ratio = f.let("ratio", run.h / (self._z_end - self._z_start))
            weights = [
                [f.let("weight", _lagrange(k, 1 + c * ratio) - (k == 2)) for k in range(3)]
                for c in _NODES
            ]
            for i in f.range(n, parallel=True):
                stages = [z[s * n + i] for s in range(3)]
                f.assign(stages, [dot(row, stages) for row in weights])
        with f.otherwise():
            f.clear(z)
        return is_guessed

    def _solve_stages(self, f: Builder, r: Array) -> None:
        """Overwrite the stages' residuals with Newton's changes."""
        n = self.flow.n
        (real_right, real_left), (right, left) = map(
            _eigenvectors, (_REAL_EIGENVALUE, _COMPLEX_EIGENVALUE)
        )
        first, second = f.scratch("real_part", n), f.scratch("complex_part", 2 * n)
        inward = [[x.real for x in real_left], [x.real for x in left], [x.imag for x in left]]
        outward = [
            [a.real, 2 * b.real, -2 * b.imag] for a, b in zip(real_right, right, strict=True)
        ]

        def transform(rows: list[list[float]], *, is_inward: bool) -> None:
            for i in f.range(n, parallel=True):
                sides = [r[s * n + i] for s in range(3)], [first[i], second[i], second[n + i]]
                f.assign(sides[is_inward], [dot(row, sides[not is_inward]) for row in rows])

        transform(inward, is_inward=True)
        f.call(self._system.solve(1), *self._real, first)
        f.call(self._system.solve(2), *self._complex, second)
        transform(outward, is_inward=False)

    def _iterate(self, f: Builder, is_guessed: Variable) -> Variable:
        """Simplified Newton iteration, to the tolerance. It leaves the new state."""
        run, n, z = self.run, self.flow.n, self.z
        r = f.scratch("r", 3 * n)
        rtol, noise = self.tolerance.rtol, _ROUNDINGS * run.epsilon
        rounding = f.let("rounding", noise / maximum(rtol, _ROUNDINGS * noise))
        tolerance = f.let("tolerance", maximum(rounding, minimum(_LOOSEST_ITERATION, sqrt(rtol))))
        count, last = f.variable("count", 0), f.variable("last", math.inf)
        converged, diverged = f.variable("converged", False), f.variable("diverged", False)
        with f.repeat_while(~converged & ~diverged & (count < _MOST_ITERATIONS)):
            f.call(
                self.residual, run.now, run.h, run.step.t_new, run.y, run.slope, *run.context, z, r
            )
            self._solve_stages(f, r)
            f.fill(z, lambda i: z[i] - r[i])
            f.fill(run.y_new, lambda i: run.y[i] + z[2 * n + i])
            squares = f.variable("squares", 0.0)
            for i in f.range(n, parallel=True):
                # No iteration removes what is only rounding.
                scale = self.tolerance.scale(i, run.y_new) + self.tolerance.rounding[i] / rounding
                changes = [r[s * n + i] / scale for s in range(3)]
                f.set(squares, squares + dot(changes, changes))
            change = f.let("change", sqrt(squares / r.size))
            ratio = change / last
            settled = (count > 0) & (ratio < 1) & (ratio * change <= tolerance * (1 - ratio))
            f.update({converged: settled | (change <= rounding), diverged: ~(ratio < 1)})
            f.update({last: change, count: count + 1})
            run.count(f, 3)
            with f.when(diverged & ~converged & is_guessed):
                f.comment("The guess may be far off, or so good that only rounding is left to see.")
                f.clear(z)
                f.update({is_guessed: False, diverged: False, last: math.inf, count: 0})
        wasted = select(
            count < _MOST_ITERATIONS - 1, maximum(count - _FEWEST_ITERATIONS, 0), math.inf
        )
        f.set(self._waste, self._waste + wasted)
        return converged

    def slopes_at_ends(self, f: Builder) -> tuple[Array, Array]:
        h, (change, bend, twist) = self.run.h, self.terms
        first, last = f.scratch("first_slope", self.flow.n), f.scratch("last_slope", self.flow.n)
        self.fit_interpolant(f)
        f.fill(first, lambda i: (change[i] + bend[i]) / h)
        f.fill(last, lambda i: (change[i] - bend[i] - twist[i]) / h)
        return first, last

    def duration(self, h: Node, i: Node) -> Node:
        """A stiff state forgets an error within its own time constant."""
        return h / (1 + h * abs(self._diagonal[i]))

    def fit_interpolant(self, f: Builder) -> None:
        """The collocation polynomial; slopes at the ends would magnify stiff components' errors."""
        run, n = self.run, self.flow.n
        nodes = _NODES[:2]
        for i in f.range(n, parallel=True):
            change = run.y_new[i] - run.y[i]
            first, second = (
                (self.z[s * n + i] / c - change) / (1 - c) for s, c in enumerate(nodes)
            )
            twist = (second - first) / (nodes[1] - nodes[0])
            f.assign([term[i] for term in self.terms], [change, first - nodes[0] * twist, twist])
