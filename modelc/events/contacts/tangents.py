"""Carry a run's tangents through one round of impacts.

The solver has found which rows take an impulse, and which slips stick. Nearby motions do the same,
so for them the round is a linear solve, and that is differentiated.
"""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contacts.problem import Loads
from modelc.ir.builder import Builder
from modelc.ir.graph import Node, apply, real, select
from modelc.ir.program import Array, Function
from modelc.motion.contacts.held import hold
from modelc.motion.contacts.rows import ContactRows, Linearised
from modelc.motion.roughness import Roughness
from modelc.motion.run import Run


def carry_through_impacts(
    f: Builder, run: Run, at: Linearised, loads: Loads, first: Array, coefficients: Function,
    share: Node,
) -> None:  # fmt: skip
    """Before the impulses are applied. `first` is the state before the instant's first round.

    The rebounds of the closing gaps have been lowered to that `share` of Newton's.
    """
    rows, flow = run.flow.contact_rows, run.flow
    assert rows and run.roughness
    context, y = run.copy_of_context(f), f.scratch("y", flow.n)
    modes, bounces = context.modes, f.scratch("bounces", rows.first_slip)
    f.fill(modes.held, lambda k: loads.included[k] * loads.is_loaded[k])
    for s, k, gap in rows.slips(f):
        most = at.kinetic[s] * loads.multipliers[gap]
        # Friction that is zero still has the direction in which it would act.
        skid = select(most > 0, -loads.multipliers[k] / most, apply("sign", loads.results[k]))
        f.set(modes.held[k], modes.held[k] * modes.held[gap])
        f.set(modes.skid[s], select(modes.held[k] > 0, 0.0, skid))
    f.fill(bounces, lambda c: loads.included[c] * real(run.direction * at.velocities[c] < 0))
    f.copy(y, run.y)
    carried = flow.carried(_impact(rows, coefficients), ["y", "first"], at_events=True)
    f.call(
        carried,
        run.now,
        y,
        *context,
        first,
        bounces,
        share,
        run.direction,
        left := f.scratch("left", 1),
    )
    for i in f.range(flow.n, start=rows.n, parallel=True):
        f.set(run.y[i], y[i])
    with f.when(abs(left[0]) > tol.PARTING_SHARE):
        run.roughness.note(f, Roughness.WEDGED, run.now, 0.0)


def _impact(rows: ContactRows, coefficients: Function) -> Function:
    """(t, y, *context, first, bounces, share, direction, left)

    A share below 1 is the one at which the impulses do no work. A step of Newton's method towards
    that is `left`: it hardly changes the share, but gives it the right derivative.
    """
    f, m, n = (
        Builder("impact", "The velocities after the loaded rows' impulses."),
        rows.count,
        rows.n,
    )
    t, y, context = f.scalar("t"), f.output("y", rows.binder.n), rows.binder.accept_context(f)
    first, bounces = f.input("first", rows.binder.n), f.input("bounces", rows.first_slip)
    share, direction, left = f.scalar("share"), f.scalar("direction"), f.output("left", 1)
    e, *frictions = (f.scratch(name, rows.first_slip) for name in ("e", "kinetic", "static"))
    at, rebounds = rows.sizes.remade(f.scratch), f.scratch("rebounds", m)
    f.call(coefficients, t, first, *context, e, *frictions)
    f.call(rows.linearise, t, y, *context, *at)
    f.clear(rebounds)
    for c in f.range(rows.first_slip, name="c"):
        factor = select(direction < 0, 1 / e[c], e[c])
        f.set(rebounds[c], select(bounces[c] > 0, factor * at.velocities[c], 0.0))

    # The changes and the impulses that stop the loaded rows, and those that make them rebound.
    changes = [f.scratch("change", n) for _ in range(2)]
    impulses = [f.scratch("impulses", m) for _ in range(2)]
    for offsets, change, own in zip((at.velocities, rebounds), changes, impulses, strict=True):
        f.clear(change)
        hold(f, rows, at, context.modes.held, offsets, change, own)
        for s, k, gap in rows.slips(f):
            f.set(own[k], own[k] + rows.drag(at, s, context.modes) * own[gap])
    work, slope = f.variable("work", 0.0), f.variable("slope", 0.0)
    for k in f.range(rows.first_switch, name="k"):
        stop, rise = (rows.times_gradient(f, at, k, change) for change in changes)
        impulse, mean = (
            impulses[0][k] + share * impulses[1][k],
            at.velocities[k] + (stop + share * rise) / 2,
        )
        f.update(
            {work: work + impulse * mean, slope: slope + impulses[1][k] * mean + impulse * rise / 2}
        )
    step = f.let("step", select((share < 1) & (share > 0), work / slope, 0.0))
    f.set(left[0], step)
    for i in f.range(n):
        f.set(y[i], y[i] + changes[0][i] + (share - step) * changes[1][i])
    return f.finish()
