"""Explicit Runge-Kutta methods, from their tableaus."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from modelc.ir.builder import Builder
from modelc.ir.graph import Node, select, sqrt, total
from modelc.ir.program import Array
from modelc.methods.scheme import AdaptiveScheme, Scheme
from modelc.methods.tableaus import Row, Tableau
from modelc.motion.flow import Flow
from modelc.motion.run import Run, Step

_MOST_INLINED_STAGES = 4  # more would cost more in compiling than they gain in running
_LARGEST_DENOMINATOR = 8  # that reads better outside the sum
_COEFFICIENT_ERROR = 1e-20  # above that of the 30-digit tableaus
_THIRD_ORDER_WEIGHT = 0.01  # in DOP853's blend of its two estimates, as Hairer has it
_HOPELESS = 1e30  # a sum of squared errors that the blend would overflow on, in single precision


def weighted(row: Row, slopes: Sequence[Array], i: Node, h: Node) -> Node:
    """h·Σ weight·slope, with a small common denominator taken out, as in h/6·(k1 + 2·k2 + ...)."""
    denominator = math.lcm(*(weight.denominator for weight in row.values()))
    if denominator > _LARGEST_DENOMINATOR or len(row) == 1:
        common = next(iter(row.values())) if len(row) == 1 else Fraction(1)
        step = float(common) * h
    else:
        common, step = Fraction(1, denominator), h / denominator
    return step * total(float(weight / common) * slopes[j][i] for j, weight in row.items())


def stage_time(step: Step, c: Fraction) -> Node:
    return step.t_new if abs(c - 1) < _COEFFICIENT_ERROR else step.t + float(c) * step.h


class Explicit(Scheme):
    def __init__(self, flow: Flow, tableau: Tableau) -> None:
        super().__init__(flow)
        self.tableau = tableau

    def step(self, f: Builder, step: Step) -> int:
        later = range(1, self.tableau.stages)
        stages = step.stages or [f.scratch(f"k{s + 1}", self.flow.n) for s in later]
        slopes = [step.slope, *stages]
        self._evaluate_stages(f, step, slopes, later)
        f.fill(step.y_new, lambda i: step.y[i] + weighted(self.tableau.b, slopes, i, step.h))
        return len(later)

    def _evaluate_stages(
        self, f: Builder, step: Step, slopes: Sequence[Array], stages: Iterable[int]
    ) -> None:
        stage = f.scratch("stage", self.flow.n)
        hot = self.tableau.stages <= _MOST_INLINED_STAGES
        for s in stages:
            for i in f.range(self.flow.n, parallel=True):
                f.set(stage[i], step.y[i] + weighted(self.tableau.a[s], slopes, i, step.h))
            time = stage_time(step, self.tableau.c[s])
            f.call(self.flow.derivative, time, stage, *step.context, slopes[s], hot=hot)


class Embedded(Explicit, AdaptiveScheme):
    """A pair of methods whose difference estimates the error. The end's slope is reused."""

    gives_slope = True

    def __init__(self, flow: Flow, tableau: Tableau) -> None:
        super().__init__(flow, tableau)
        self.error_order = tableau.error_order
        self.interpolant_terms = 3 + len(tableau.interpolant)

    def attach(self, run: Run) -> None:
        super().attach(run)
        shared = {0: run.slope, self.tableau.stages: run.slope_new}
        self.slopes = [
            shared[s] if s in shared else run.record.array(f"k{s + 1}", self.flow.n)
            for s in range(len(self.tableau.a))
        ]

    def attempt(self, f: Builder) -> Node:
        run, n = self.run, self.flow.n
        run.count(f, self.take(f, replace(run.step, stages=self.slopes[1 : self.tableau.stages])))
        run.evaluate(f, run.t_new, run.y_new, run.slope_new)
        sums = [f.variable("squares", 0.0) for _ in self.tableau.errors]
        for i in f.range(n, parallel=True):
            per_tolerance = 1 / self.tolerance.scale(i, run.y_new)
            errors = [
                weighted(row, self.slopes, i, run.h) * per_tolerance for row in self.tableau.errors
            ]
            f.assign(sums, [old + error**2 for old, error in zip(sums, errors, strict=True)])
        if len(sums) == 1:
            return sqrt(sums[0] / n)
        # A fifth-order estimate, scaled by its ratio to a third-order one, behaves as h⁸.
        blended = sums[0] / sqrt(n * (sums[0] + _THIRD_ORDER_WEIGHT * sums[1]))
        return select(sums[0].eq(0), 0.0, select(sums[0] > _HOPELESS, sums[0], blended))

    def fit_interpolant(self, f: Builder) -> None:
        super().fit_interpolant(f)
        run, extra = self.run, range(self.tableau.stages + 1, len(self.tableau.a))
        self._evaluate_stages(f, run.step, self.slopes, extra)
        run.count(f, len(extra))
        for i in f.range(self.flow.n, parallel=True):
            values = [weighted(row, self.slopes, i, run.h) for row in self.tableau.interpolant]
            f.assign([term[i] for term in self.terms[3:]], values)
