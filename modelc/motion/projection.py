"""Move a state back onto the constraints, from which a step lets it drift."""

from __future__ import annotations

import math
from dataclasses import replace

from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import state
from modelc.ir.graph import ZERO, Kind, Node, Operand, maximum, select, total
from modelc.ir.program import Function
from modelc.motion.binding import Binder, Formula
from modelc.motion.many_rows import projector_for
from modelc.motion.projector import damping, row_length, row_times
from modelc.motion.protocol import Motion

_FEWEST_CORRECTIONS = 2  # each reports the error from before it, so the first is always checked
MOST_CORRECTIONS = 12  # Newton's method needs far fewer, unless the mechanism has locked
CONVERGED = 100  # roundings of a constraint's own size
_CONTRADICTION = 1e-4  # relative; above what the damped solve leaves near a singular position


def projection(binder: Binder, motion: Motion) -> Function:
    f = Builder("project", "Move the state onto the constraints: positions, then velocities.")
    t, y, context = f.scalar("t"), f.output("y", binder.n), binder.accept_context(f)
    positions, epsilon = motion.dynamics.positions, binder.target.epsilon
    change, error = f.scratch("change", binder.n), f.scratch("error", 1)
    if any(c.position is not None for c in motion.rows):
        size, count = (
            f.largest("size", positions, lambda i: abs(y[i]), parallel=True),
            f.variable("count", 0),
        )
        f.set(error[0], math.inf)
        unfinished = (count < _FEWEST_CORRECTIONS) | (error[0] > CONVERGED * epsilon)
        with f.repeat_while(unfinished & (count < MOST_CORRECTIONS)):
            f.call(
                _position_correction(binder, motion),
                t,
                y,
                *context,
                size,
                count.eq(0),
                change,
                error,
            )
            f.fill(y, lambda i: y[i] + change[i], positions)
            f.set(count, count + 1)
        with f.when(error[0] > epsilon**0.5):
            f.set(context.modes.unmet[0], 1.0)
    f.call(_velocity_correction(binder, motion), t, y, *context, change, error)
    for i in f.range(len(motion.dynamics.solved), parallel=True):
        f.set(y[positions + i], y[positions + i] + change[i])
    if any(c.position is None for c in motion.rows):
        with f.when(error[0] > _CONTRADICTION):
            f.set(context.modes.unmet[0], 1.0)
    return f.finish()


def _damping(binder: Binder, motion: Motion) -> Operand:
    return damping(binder.target.epsilon, motion.dynamics)


def relative(miss: Node, size: Node) -> Node:
    return select(miss.eq(0), 0.0, abs(miss) / size)


def _position_correction(binder: Binder, motion: Motion) -> Function:
    f = Formula(binder, "correct_positions", "A Newton step, and the relative error before it.")
    count, size = motion.dynamics.positions, f.scalar("size")
    is_first = f.scalar("is_first", Kind.BOOL)
    change, error = f.output("change", count), f.output("error", 1)
    rows = [c for c in motion.rows if c.position is not None]
    misses = [c.position for c in rows if c.position is not None]
    if not motion.is_second_order:
        # M and J then go with other speeds than the positions' rates.
        normals = jacobian(misses, [state(i) for i in range(count)])
        rows = [replace(c, row=normal) for c, normal in zip(rows, normals, strict=True)]
    sizes = magnitudes(misses)
    parts = zip(misses, sizes, rows, strict=True)
    errors = [relative(miss, own + size * row_length(c)) for miss, own, c in parts]
    f.set(error[0], f.largest_of("errors", errors))
    # The first step is always taken, since its derivative is what projects a tangent.
    shown = [
        abs(miss) > binder.target.epsilon * own for miss, own in zip(misses, sizes, strict=True)
    ]
    shows = f.any_holds("shows", shown)
    with f.when(is_first | shows):
        mass = motion.factor(f) if motion.is_second_order else None
        projector = projector_for(f, mass, count, rows, _damping(binder, motion))
        f.assign(change, projector.correction(misses)[0])
    with f.otherwise():
        f.clear(change)
    return f.finish()


def _velocity_correction(binder: Binder, motion: Motion) -> Function:
    f = Formula(binder, "correct_velocities", "Their change, and the relative error after it.")
    solved, rows = motion.dynamics.solved, motion.rows
    change, error = f.output("change", len(solved)), f.output("error", 1)
    projector = projector_for(f, motion.factor(f), len(solved), rows, _damping(binder, motion))
    steps, _ = projector.correction([c.velocity for c in rows])
    speed = total(abs(state(i)) for i in solved)
    worst = ZERO
    for c in (c for c in rows if c.position is None):
        size = magnitudes([c.velocity])[0] + speed * row_length(c)
        worst = maximum(worst, relative(c.velocity + row_times(c.row, steps), size))
    f.assign([*change, *error], [*steps, worst])
    return f.finish()
