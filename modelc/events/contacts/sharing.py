"""Share the load among contacts that repeat each other, for a report of their reactions.

A run loads as few rows as it can. Equally stiff contacts tend instead to the forces of least
weighted norm within their bounds. That is the solution with a little compliance in each row, whose
bias is removed by solving again from the last result.
"""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contacts.problem import ContactProblem
from modelc.ir.builder import Builder
from modelc.ir.graph import select
from modelc.motion.binding import Observation
from modelc.motion.contacts.held import add_sliding_friction, write_reactions
from modelc.motion.contacts.rows import ContactRows, each
from modelc.motion.run import Run


def share_loads(f: Builder, run: Run, rows: ContactRows, seen: Observation) -> None:
    """It spoils the run's modes, and leaves `seen` as it is unless the new forces balance."""
    problem, held, m = ContactProblem(rows), run.modes.held, rows.count
    if run.modes.share.size or m == 1:
        return
    with f.when(f.largest("any_idle", m, lambda k: -held[k]) > 0):
        at, loads = rows.sizes.remade(f.scratch), problem.sizes.remade(f.scratch)
        compliance, rates = f.scratch("compliance", m), f.scratch("rates", m)
        f.clear(*loads)
        f.fill(held, lambda k: abs(held[k]))
        f.copy(loads.included, held)
        for s, k, _ in rows.slips(f):
            f.set(run.modes.skid[s], select(held[k] > 0, 0.0, run.modes.skid[s]))
        f.call(rows.linearise, run.now, run.y, *run.context, *at)
        problem.pose_forces(f, run, at, loads)
        f.copy(rates, loads.rates)
        for k in f.range(m, name="k"):
            f.set(compliance[k], run.epsilon**tol.REPEATED_EXPONENT * abs(at.matrix[k * m + k]))
            f.set(at.matrix[k * m + k], at.matrix[k * m + k] + compliance[k])
            f.set(loads.multipliers[k], select(k >= rows.first_switch, 0.5, 0.0) * held[k])
        for _ in f.range(tol.SHARING_PASSES, name="refinement"):
            f.fill(loads.rates, lambda k: rates[k] - compliance[k] * loads.multipliers[k])
            problem.solve(f, at, loads, 0.0)
        is_balanced = f.variable("is_balanced", True)
        for k in each(f, held):
            miss = f.variable("miss", rates[k] - compliance[k] * loads.multipliers[k])
            for j in f.range(m, name="j"):
                f.set(miss, miss + at.matrix[k * m + j] * loads.multipliers[j])
            allowed = tol.MANY_ROUNDINGS * run.epsilon**tol.RELEASE_EXPONENT * loads.sizes[k]
            f.set(is_balanced, is_balanced & (abs(miss) <= allowed))
        with f.when(is_balanced):
            f.copy(seen.forces, loads.multipliers)
            write_reactions(f, rows, at, seen.forces, seen.multipliers)
            add_sliding_friction(f, rows, at, run.modes, seen.forces)
