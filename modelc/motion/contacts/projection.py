"""Move a state back onto the contacts and switches that hold it, after a step's drift."""

from __future__ import annotations

import math

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along, magnitudes
from modelc.ir.dynamics import state
from modelc.ir.graph import ZERO, Node, any_of, largest, select, substitute
from modelc.ir.matrices.complementarity import unless_cancelled
from modelc.ir.program import Array, Function
from modelc.motion.binding import Context, Formula
from modelc.motion.contacts.held import hold
from modelc.motion.contacts.rows import ContactRows
from modelc.motion.projection import CONVERGED, MOST_CORRECTIONS, relative
from modelc.motion.projector import row_length

# Newton's step is trusted while a guard's slope changes by less than this share (Kantorovich).
_MOST_BEND = 0.5


def contact_projection(rows: ContactRows, onto_constraints: Function | None) -> Function:
    """(t, y, *context). It moves along the rows' own responses, so what sticks stays put."""
    binder, epsilon = rows.binder, rows.epsilon
    f = Builder("project_on_contacts", "Close the loaded gaps, and stop each loaded row.")
    t, y, context = f.scalar("t"), f.output("y", binder.n), binder.accept_context(f)
    held, positions = context.modes.held, rows.motion.dynamics.positions
    if onto_constraints:
        f.call(onto_constraints, t, y, *context)
    with f.when(any_of(flag > 0 for flag in held)):
        at, unused = rows.sizes.remade(f.scratch), f.scratch("multipliers", rows.count)
        change, error = f.scratch("change", rows.n), f.scratch("error", 1)
        count = f.variable("count", 0)
        # From before the corrections, which may leave nothing but rounding of the positions.
        extent = f.largest("extent", positions * bool(rows.contacts), lambda i: abs(y[i]))
        f.set(error[0], math.inf)
        with f.repeat_while((error[0] > CONVERGED * epsilon) & (count < MOST_CORRECTIONS)):
            f.call(rows.linearise, t, y, *context, *at, hot=True)
            f.update({error[0]: 0.0, count: count + 1})
            f.clear(change)
            hold(f, rows, at, held, at.velocities, change, unused)
            if overshoots := _overshoots(rows):
                f.comment("Where a guard is flat, Newton's step is unbounded. That drift stays.")
                with f.when(f.result_of("is_too_far", overshoots, t, y, *context, change)):
                    f.update({at.velocities[k]: 0.0 for k in rows.curved_guards})
                    f.clear(change)
                    hold(f, rows, at, held, at.velocities, change, unused)
            # What is stopped altogether is stopped exactly, so that it starts from rest next time.
            for i in f.range(rows.n):
                f.set(y[i], unless_cancelled(y[i] + change[i], y[i], epsilon))
            if rows.contacts:
                gaps = f.scratch("gaps", rows.count)
                f.call(_gaps(rows), t, y, *context, extent, gaps, error, hot=True)
                f.clear(change)
                hold(f, rows, at, held, gaps, change, unused)
                displace(f, rows, t, y, context, change)
                if onto_constraints:
                    f.call(onto_constraints, t, y, *context)
        if rows.contacts:
            with f.when(error[0] > epsilon**0.5):
                f.set(context.modes.unmet[0], 1.0)
    return f.finish()


def _overshoots(rows: ContactRows) -> Function | None:
    if not rows.curved_guards:
        return None
    f = Formula(rows.binder, "overshoots", "Whether a loaded guard bends much along a change.")
    change = f.input("change", rows.n)
    steps = {state(i): change[i] for i in range(rows.n)}
    slopes = along(list(rows.curved_guards.values()), steps)
    moved = substitute(slopes, {x: x + step for x, step in steps.items()})
    return f.finish(
        any_of(
            (rows.binder.modes.held[k] > 0) & ~(abs(after - before) <= _MOST_BEND * abs(before))
            for k, before, after in zip(rows.curved_guards, slopes, moved, strict=True)
        )
    )


def _gaps(rows: ContactRows) -> Function:
    f = Formula(rows.binder, "loaded_gaps", "Each loaded gap, and the largest as a relative error.")
    extent, out, error = f.scalar("extent"), f.output("gaps", rows.count), f.output("error", 1)
    gaps = [contact.guard for contact in rows.contacts]
    sizes = zip(magnitudes(gaps), rows.contacts, strict=True)
    scales = [size + extent * row_length(contact.gap) for size, contact in sizes]
    gaps = [select(rows.binder.modes.held[c] > 0, gap, ZERO) for c, gap in enumerate(gaps)]
    worst = largest(map(relative, gaps, scales))
    f.assign([*out, *error], [*gaps, *[ZERO] * (rows.count - len(gaps)), worst])
    return f.finish()


def displace(f: Builder, rows: ContactRows, t: Node, y: Array, context: Context, by: Array) -> None:
    """Move the positions as far as the speeds in `by` would in a unit of time."""
    shift = f.scratch("shift", rows.motion.dynamics.positions)
    f.call(rows.displacement, t, y, *context, by, shift, hot=True)
    for i in f.range(shift.size):
        f.set(y[i], unless_cancelled(y[i] + shift[i], y[i], rows.epsilon))
