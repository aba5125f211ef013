"""A consistent start: solve for the initial values left open, so that the constraints hold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import Dynamics, indices_in, state
from modelc.ir.graph import ONE, ZERO, Node, is_finite, select, total
from modelc.ir.program import Array, Bundle, Function, table
from modelc.ir.ranges import lesser
from modelc.motion.binding import Context, Formula
from modelc.motion.flow import Flow
from modelc.motion.many_rows import projector_for
from modelc.motion.projector import damping, row_length

_ATTEMPTS = 10
# An iteration may only halve the miss: onto a singular position, or from a guess in other units.
_ITERATIONS = 160
# Of a Newton step, or of the state if that is smaller. If this does not help, it is stuck.
_SHORTEST_SHARE = 0.5**30
_WANTED_DECREASE = 0.1  # of the squared misses, for each whole step (Armijo's rule)
# A stuck attempt is followed by one from a point off the guess: first by this share of its size,
# then each time further and on the other side.
_FIRST_NUDGE, _NEXT_NUDGE = 0.05, -1.7
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples never repeat, so a nudge breaks symmetry
_STATE_ROUNDINGS = 1e3  # that a gap may be below zero by, as a run can leave it


@dataclass(frozen=True)
class Misses(Bundle):
    """By how much a start misses each constraint and gap; zero where that is within tolerance."""

    positions: Array
    velocities: Array
    gaps: Array

    @staticmethod
    def sizes(dynamics: Dynamics) -> tuple[int, int, int]:
        return len(dynamics.constraints), len(dynamics.constraints), len(dynamics.contacts)

    @staticmethod
    def of(dynamics: Dynamics) -> Misses:
        positions, velocities, gaps = Misses.sizes(dynamics)
        return Misses.sized(positions=positions, velocities=velocities, gaps=gaps)


@dataclass(frozen=True)
class _Residuals(Bundle):
    values: Array
    weights: Array  # which turn each into a distance
    allowed: Array


def consistent_start(flow: Flow, *, for_tangents: bool = False) -> Function:
    """(t, y, free, p, *misses) -> whether all holds. Only the states with free[i] = 1 change.

    With `for_tangents` it always ends on a Newton step. That step's derivative puts the tangents
    onto the constraints, even where the state meets them already.
    """
    dynamics = flow.dynamics
    f = Builder("make_consistent", "Change the free initial values as little as is needed.")
    t, y, free = f.scalar("t"), f.output("y", flow.n), f.input("free", flow.n)
    context, misses = flow.own_context(f), Misses.of(dynamics).remade(f.output, "missed_")
    if constraints := dynamics.constraints:
        positions = [ZERO if c.position is None else c.position for c in constraints]
        velocities = [c.velocity for c in constraints]
        for level, missed in (
            (_Level(flow, positions, range(dynamics.positions)), misses.positions),
            (_Level(flow, velocities, dynamics.solved), misses.velocities),
        ):
            level.solve(f, t, y, free, context, missed)
            if for_tangents:
                level.take_a_step(f, t, y, free, context)
    if dynamics.contacts:
        f.call(_overlaps(flow), t, y, *context, misses.gaps)
    return f.finish(total(_sum_of_sizes(f, array) for array in misses).eq(0))


def _sum_of_sizes(f: Builder, array: Array) -> Node:
    return f.sum("missed", array.size, lambda i: abs(array[i]))


def _extent(f: Builder, array: Array) -> Node:
    return f.largest("extent", array.size, lambda i: abs(array[i]))


def _allowed(flow: Flow, size: Node) -> Node:
    """Values typed to half of the digits pass."""
    return flow.target.epsilon**0.5 * size


def _overlaps(flow: Flow) -> Function:
    f = Formula(flow, "overlaps", "Each gap that is negative.")
    gaps = [contact.guard for contact in flow.dynamics.contacts]
    rounding = _STATE_ROUNDINGS * flow.target.epsilon * total(abs(state(i)) for i in range(flow.n))
    pairs = zip(gaps, magnitudes(gaps), strict=True)
    overlaps = [select(gap >= -_allowed(flow, size) - rounding, 0.0, gap) for gap, size in pairs]
    f.assign(f.output("gaps", len(gaps)), overlaps)
    return f.finish()


class _Level:
    """The constraints on the positions, or those on the velocities."""

    def __init__(self, flow: Flow, residuals: Sequence[Node], unknowns: Sequence[int]) -> None:
        self._epsilon = flow.target.epsilon
        self._n, count = flow.n, len(residuals)
        self._sizes = _Residuals.sized(values=count, weights=count, allowed=count)
        involved = indices_in(residuals, "state").intersection(unknowns)
        nudges = (-0.5 - i * _GOLDEN_RATIO % 1 if i in involved else 0.0 for i in range(flow.n))
        self._nudges = table("nudges", nudges)

        f = Formula(flow, "start_step", "A Newton step, and the residuals before it.")
        free, change = f.input("free", flow.n), f.output("change", flow.n)
        out = self._sizes.remade(f.output)
        normals = jacobian(residuals, [state(i) for i in unknowns])
        rows = [replace(c, row=n) for c, n in zip(flow.dynamics.constraints, normals, strict=True)]
        movable = [
            replace(c, row={j: x * free[unknowns[j]] for j, x in c.row.items()}) for c in rows
        ]
        projector = projector_for(f, None, len(unknowns), movable, damping(flow.target.epsilon))
        steps = dict(zip(unknowns, projector.correction(residuals)[0], strict=True))
        results = {change[i]: steps.get(i, ZERO) for i in range(flow.n)}
        extent = f.largest_of("sizes", [abs(state(i)) for i in sorted(involved)])
        for k, (length, size) in enumerate(
            zip(map(row_length, rows), magnitudes(residuals), strict=True)
        ):
            results[out.values[k]] = residuals[k]
            results[out.weights[k]] = select(length > 0, 1 / length, 1.0)
            results[out.allowed[k]] = _allowed(flow, size + extent * length)
        f.update(results)
        self._step = f.finish()

    def take_a_step(self, f: Builder, t: Node, y: Array, free: Array, context: Context) -> None:
        change = f.scratch("change", self._n)
        f.call(self._step, t, y, *context, free, change, *self._sizes.remade(f.scratch))
        f.fill(y, lambda i: y[i] + change[i])

    def solve(
        self, f: Builder, t: Node, y: Array, free: Array, context: Context, misses: Array
    ) -> None:
        """Damped Newton iteration from the guess, and from points around it if that is stuck."""
        names = ("guess", "now", "trial", "change", "unused")
        guess, now, trial, change, unused = (f.scratch(name, self._n) for name in names)
        left, tried = self._sizes.remade(f.scratch), self._sizes.remade(f.scratch, "tried_")

        negligible = f.scratch("negligible", misses.size)

        def merit(values: Array) -> Node:
            return f.sum("merit", values.size, lambda k: (values[k] * left.weights[k]) ** 2)

        f.copy(guess, y)
        extent = _extent(f, y)
        attempt, nudge = f.variable("attempt", 0), f.variable("nudge", 0.0)
        is_met = f.variable("is_met", False)
        with f.repeat_while(~is_met & (attempt < _ATTEMPTS)):
            f.fill(now, lambda i: guess[i] + nudge * free[i] * self._nudges[i])
            f.call(self._step, t, now, *context, free, change, *left)
            f.comment(
                "Where every size is zero, a miss passes once it is negligible beside the first."
            )
            f.fill(
                negligible,
                lambda k: select(
                    is_finite(left.values[k]), self._epsilon**2 * abs(left.values[k]), 0.0
                ),
            )
            iteration, improves = f.variable("iteration", 0), f.variable("improves", True)
            with f.repeat_while(improves & (iteration < _ITERATIONS)):
                f.call(self._step, t, now, *context, free, change, *left)
                before, share = merit(left.values), f.variable("share", 1.0)
                f.update({improves: False, iteration: iteration + 1})
                length, size = (_extent(f, array) for array in (change, now))
                shortest = f.let(
                    "shortest",
                    _SHORTEST_SHARE * select(size / length > 0, lesser(size / length, ONE), 1.0),
                )
                with f.repeat_while(~improves & (before > 0) & (share > shortest)):
                    f.fill(trial, lambda i: now[i] + share * change[i])
                    f.call(self._step, t, trial, *context, free, unused, *tried)
                    is_better = merit(tried.values) < (1 - _WANTED_DECREASE * share) * before
                    f.update({improves: is_better, share: 0.5 * share})
                with f.when(improves):
                    f.copy(now, trial)
            f.call(self._step, t, now, *context, free, change, *left)
            values = left.values
            f.fill(
                values,
                lambda k: select(abs(values[k]) <= left.allowed[k] + negligible[k], 0.0, values[k]),
            )
            f.set(is_met, _sum_of_sizes(f, values).eq(0))
            with f.when(is_met | attempt.eq(0)):
                f.copy(y, now)
                f.copy(misses, values)
            first = _FIRST_NUDGE * select(extent > 0, extent, 1.0)
            f.update(
                {attempt: attempt + 1, nudge: select(attempt.eq(0), first, _NEXT_NUDGE * nudge)}
            )
