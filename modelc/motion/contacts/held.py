"""The motion while some rows are loaded: their multipliers keep their velocities at zero."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

from modelc.ir.builder import Builder
from modelc.ir.dynamics import moves
from modelc.ir.graph import Node, any_of, dependents, largest, select
from modelc.ir.program import Array, Function
from modelc.motion.binding import Modes
from modelc.motion.contacts.rows import FREE, IDLE, ContactRows, Linearised, each

# Of Newton's method, and the power of epsilon below which a change leaves an error of rounding.
_NEWTON_STEPS, _SETTLED_EXPONENT = 30, 0.5
_PASSES = 2  # the second removes the rounding error of the first, which would make a body creep
# A share acts up to this far from a half. That is past 0 and 1, so that leaving them is smooth.
_SHARE_REACH = 1.5


def held_motion(rows: ContactRows) -> Function:
    """(t, y, *context, dydt, [reactions,] forces, loads), as `Observation` describes them."""
    f = Builder("held_motion", "The motion, with what rests or sticks held on its surface.")
    t, y, context = f.scalar("t"), f.input("y", rows.binder.n), rows.binder.accept_context(f)
    dydt, held = f.output("dydt", rows.n), context.modes.held
    reactions = [f.output("reactions", len(rows.motion.rows))] if rows.motion.rows else []
    forces, loads = f.output("forces", rows.count), f.output("loads", rows.count)
    f.clear(forces, loads)
    with f.when(any_of(flag.ne(FREE) for flag in held)):
        at = rows.sizes.remade(f.scratch)
        for _ in until_shares_settle(f, rows, context.modes, forces):
            f.call(rows.linearise, t, y, *context, *at, hot=True)
            f.copy(dydt, at.free_rates)
            hold(f, rows, at, held, at.offsets, dydt, forces)
        if rows.curved_guards:
            f.comment("Where a guard is flat its share is unbounded, but the force is not.")
            most = largest(abs(forces[k] - 0.5) for k in rows.curved_guards)
            with f.when((excess := f.let("excess", most / _SHARE_REACH)) > 1):
                f.fill(dydt, lambda i: at.free_rates[i] + (dydt[i] - at.free_rates[i]) / excess)
        for out in reactions:
            write_reactions(f, rows, at, forces, out)
        f.copy(loads, forces)
        add_sliding_friction(f, rows, at, context.modes, forces)
        for s, k, gap in rows.slips(f):
            f.set(loads[k], at.static[s] * forces[gap] - abs(forces[k]))
            if any(dependents([own.kinetic], moves) for own in rows.frictions):
                f.comment("A friction that turns negative ends the step, as a lift-off does.")
                f.set(loads[gap], select(at.kinetic[s] < 0, -abs(loads[gap]), loads[gap]))
        for k in f.range(rows.count, name="k"):
            with f.when(held[k].eq(IDLE)):
                f.set(loads[k], at.offsets[k] + rows.times_gradient(f, at, k, dydt))
    with f.otherwise():
        f.call(rows.free, t, y, *context, dydt, *reactions, hot=True)
    return f.finish()


def add_sliding_friction(
    f: Builder, rows: ContactRows, at: Linearised, modes: Modes, forces: Array
) -> None:
    for s, k, gap in rows.slips(f):
        f.set(forces[k], forces[k] + rows.drag(at, s, modes) * forces[gap])


def write_reactions(
    f: Builder, rows: ContactRows, at: Linearised, forces: Array, out: Array
) -> None:
    f.copy(out, at.free_reactions)
    for k in f.range(rows.count, name="k"):
        for i in f.range(out.size):
            f.set(out[i], out[i] + forces[k] * at.responses[k * rows.width + rows.n + i])


def until_shares_settle(
    f: Builder, rows: ContactRows, modes: Modes, multipliers: Array
) -> Iterator[None]:
    """A loop round a solve: Newton's method for entangled switches, and else one pass."""
    share = modes.share
    if not share.size:
        yield
        return
    change, passes = f.variable("change", math.inf), f.variable("passes", 0)
    with f.repeat_while((change > rows.epsilon**_SETTLED_EXPONENT) & (passes < _NEWTON_STEPS)):
        yield
        moved = f.largest(
            "moved", share.size, lambda j: abs(multipliers[rows.first_switch + j] - share[j])
        )
        f.fill(share, lambda j: multipliers[rows.first_switch + j])
        f.update({change: moved, passes: passes + 1})
    f.clear(share)
    with f.when(change > rows.epsilon**_SETTLED_EXPONENT):
        f.set(modes.unmet[0], 1.0)


def hold(
    f: Builder, rows: ContactRows, at: Linearised, held: Array, offsets: Array, x: Array, out: Array
) -> None:
    """Change x until each loaded row's offset, plus its gradient times x, is zero.

    `out` gets the multipliers that do so.
    """
    solver = _holder(rows.count, rows.n, rows.width)
    f.call(solver, held, offsets, at.gradients, at.responses, at.matrix, x, out, hot=True)


@lru_cache(maxsize=16)
def _holder(m: int, n: int, width: int) -> Function:
    f = Builder("hold", "Add the responses that bring each loaded row to zero.")
    held, offsets, gradients = (
        f.input("held", m),
        f.input("offsets", m),
        f.input("gradients", m * n),
    )
    responses, matrix = f.input("responses", m * width), f.input("matrix", m * m)
    x, multipliers = f.output("x", n), f.output("multipliers", m)
    a, more = f.scratch("factors", m * m), f.scratch("more", m)

    def rate(k: Node) -> Node:
        return offsets[k] + f.sum("along", n, lambda i: gradients[k * n + i] * x[i])

    f.copy(a, matrix)
    f.clear(multipliers, more)
    f.comment("The loaded rows are independent, so elimination needs no exchanges.")
    for k in each(f, held):
        # A switch without a jump, as in friction under no load, has no share to find.
        f.set(a[k * m + k], select(a[k * m + k].eq(0), 1.0, a[k * m + k]))
        for i in each(f, held, "i", k + 1):
            f.set(a[i * m + k], a[i * m + k] / a[k * m + k])
            for j in f.range(m, start=k + 1, name="j"):
                f.set(a[i * m + j], a[i * m + j] - a[i * m + k] * a[k * m + j])
    for _ in f.range(_PASSES, name="refinement"):
        for k in each(f, held):
            f.set(more[k], -rate(k))
            for j in f.range(k, name="j"):
                f.set(more[k], more[k] - a[k * m + j] * more[j])
        for done in f.range(m, name="done"):
            with f.when(held[k := m - 1 - done] > 0):
                for j in f.range(m, start=k + 1, name="j"):
                    f.set(more[k], more[k] - a[k * m + j] * more[j])
                f.set(more[k], more[k] / a[k * m + k])
                f.set(multipliers[k], multipliers[k] + more[k])
                for i in f.range(n):
                    f.set(x[i], x[i] + more[k] * responses[k * width + i])
    return f.finish()
