"""Solve for the initial values that the user left open, so that the constraints hold."""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import indices_in, state
from modelc.ir.graph import ONE, ZERO, Node, maximum, select, total
from modelc.ir.linear import UnrolledLDL
from modelc.ir.program import Array, Function, table
from modelc.motion.flow import Context, System
from modelc.motion.projector import Projector

_ATTEMPTS, _ITERATIONS, _HALVINGS = 10, 60, 30
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def assembly(system: System) -> Function:
    """(t, y, free, p, gaps) -> whether all holds. Only the states with free[i] = 1 change.

    `gaps` gets the misses that are too large, and else zeros: one for each constraint's
    positions, one for each one's velocities, and one for each impact.
    """
    dynamics, count = system.dynamics, len(system.dynamics.constraints)
    f = Builder("assemble", "Change the free initial values as little as meets the constraints.")
    t, y, free = f.scalar("t"), f.output("y", system.n), f.input("free", system.n)
    context = system.own_context(f)
    gaps = f.output("gaps", 2 * count + len(dynamics.contacts))
    positions = [ZERO if c.position is None else c.position for c in dynamics.constraints]
    levels = [
        (positions, list(dynamics.rates)),
        ([c.velocity for c in dynamics.constraints], dynamics.solved),
    ]
    for level, (residuals, unknowns) in enumerate(levels if count else []):
        _Level(system, residuals, unknowns).solve(f, t, y, free, context, gaps, level * count)
    if dynamics.contacts:
        f.call(_overlaps(system, 2 * count, gaps.size), t, y, *context, gaps)
    return f.finish(f.sum("misses", gaps.size, lambda i: abs(gaps[i])).eq(0))


def _tolerance(system: System) -> float:
    """Values typed to eight digits pass."""
    return math.sqrt(system.target.epsilon)


def _overlaps(system: System, first: int, size: int) -> Function:
    f, t, y = system.begin("overlaps", "Each gap that is negative.")
    out = f.output("gaps", size)
    gaps = [c.gap.position for c in system.dynamics.contacts if c.gap.position is not None]
    slack = system.target.epsilon * total(abs(state(i)) for i in range(system.n)) + 1e-30
    overlaps = [
        select(g >= -_tolerance(system) * noise - 1e3 * slack, 0.0, g)
        for g, noise in zip(gaps, magnitudes(gaps), strict=True)
    ]
    f.assign([out[i] for i in range(first, size)], overlaps)
    return system.bind(f.finish(), t, y)


class _Level:
    """The constraints on the positions, or those on the velocities."""

    def __init__(self, system: System, residuals: Sequence[Node], unknowns: Sequence[int]) -> None:
        self.system, self.count = system, len(residuals)
        involved = indices_in(residuals, "state").intersection(unknowns)
        self.nudges = table(
            "nudges",
            (-0.5 - i * _GOLDEN_RATIO % 1 if i in involved else 0.0 for i in range(system.n)),
        )
        f, t, y = system.begin(
            "assembly_step", "A Newton step; the misses, their weights and sizes."
        )
        free, change = f.input("free", system.n), f.output("change", system.n)
        report = f.output("report", 3 * self.count)
        rows = jacobian(residuals, [state(i) for i in unknowns])
        masked = [{j: x * free[unknowns[j]] for j, x in row.items()} for row in rows]
        identity = UnrolledLDL({(j, j): ONE for j in range(len(unknowns))}, len(unknowns))
        steps, _ = Projector(f, identity, len(unknowns), masked, system.target.epsilon).correction(
            residuals
        )
        by_state = dict(zip(unknowns, steps, strict=True))
        lengths = [total(abs(x) for x in row.values()) for row in rows]
        largest = ZERO
        for i in sorted(involved):
            largest = maximum(largest, abs(state(i)))
        sizes = [
            noise + largest * length
            for noise, length in zip(magnitudes(residuals), lengths, strict=True)
        ]
        weights = [select(length > 0, 1 / length, 1.0) for length in lengths]
        f.assign(
            [*change, *report],
            [*(by_state.get(i, ZERO) for i in range(system.n)), *residuals, *weights, *sizes],
        )
        self.step = system.bind(f.finish(), t, y)

    def solve(
        self, f: Builder, t: Node, y: Array, free: Array, context: Context, gaps: Array, first: int
    ) -> None:
        """Damped Newton iteration from the guess, and from points around it if that is stuck."""
        n, count = self.system.n, self.count
        guess, now, trial, change, other = (
            f.scratch(name, n) for name in ("guess", "now", "trial", "change", "other")
        )
        report, tried = f.scratch("report", 3 * count), f.scratch("tried", 3 * count)
        f.copy(guess, y)
        extent = f.variable("extent", 0.0)
        for i in f.range(n):
            f.set(extent, maximum(extent, abs(y[i])))
        attempt, nudge, is_met = (
            f.variable("attempt", 0),
            f.variable("nudge", 0.0),
            f.variable("is_met", False),
        )
        with f.repeat_while(~is_met & (attempt < _ATTEMPTS)):
            f.fill(now, lambda i: guess[i] + nudge * free[i] * self.nudges[i])
            iteration, improves = f.variable("iteration", 0), f.variable("improves", True)
            with f.repeat_while(improves & (iteration < _ITERATIONS)):
                f.call(self.step, t, now, *context, free, change, report)
                merit = f.sum("merit", count, lambda k: (report[k] * report[count + k]) ** 2)
                share = f.variable("share", 1.0)
                f.assign([improves, iteration], [False, iteration + 1])
                with f.repeat_while(~improves & (merit > 0) & (share > 0.5**_HALVINGS)):
                    f.fill(trial, lambda i: now[i] + share * change[i])
                    f.call(self.step, t, trial, *context, free, other, tried)
                    new = f.sum("new_merit", count, lambda k: (tried[k] * report[count + k]) ** 2)
                    f.assign([improves, share], [new < (1 - 0.1 * share) * merit, 0.5 * share])
                with f.when(improves):
                    f.copy(now, trial)
            f.call(self.step, t, now, *context, free, change, report)
            for k in f.range(count, name="k"):
                allowed = _tolerance(self.system) * report[2 * count + k] + 1e-30
                f.set(report[k], select(abs(report[k]) <= allowed, 0.0, report[k]))
            f.set(is_met, f.sum("misses", count, lambda k: abs(report[k])).eq(0))
            with f.when(is_met | attempt.eq(0)):
                f.copy(y, now)
                for k in f.range(count, name="k"):
                    f.set(gaps[first + k], report[k])
            start = 0.05 * select(extent > 0, extent, 1.0)
            f.assign([attempt, nudge], [attempt + 1, select(attempt.eq(0), start, -1.7 * nudge)])
