"""Decide together, at one instant, which gaps rest and which contacts and switches stick."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contact import Gaps, Slips
from modelc.events.contact_problem import ContactProblem, Loads
from modelc.events.firings import Firings
from modelc.events.guards import HeldRows
from modelc.events.impacts import Impacts
from modelc.events.switch import Allowance, SlidingSwitches
from modelc.ir.builder import Builder
from modelc.ir.dynamics import indices_in
from modelc.ir.graph import Node, apply, maximum, real, select
from modelc.ir.program import Array
from modelc.motion.binding import Observation
from modelc.motion.contact_rows import FREE, IDLE, LOADED, ContactRows, Linearised, each
from modelc.motion.run import Run
from modelc.motion.status import Status


class Holding:
    """Its methods are the parts of one function, in their order. `touches` flags the rows of the
    contacts that touch, and `on_surface` the switches that are on theirs.
    """

    def __init__(
        self, run: Run, rows: ContactRows, firings: Firings, allowance: Allowance | None
    ) -> None:
        self._run, self._rows, self._problem = run, rows, ContactProblem(rows)
        self._margins = margins = run.record.array("load_margins", rows.count)
        self.gaps = self.slips = self.sliding = None
        if rows.contacts:
            self.gaps = Gaps(run, firings, HeldRows(0, margins), adaptive=allowance is not None)
        if rows.frictions:
            self.slips = Slips(run, rows, HeldRows(rows.first_slip, margins))
        if run.flow.surfaces.sliding:
            self.sliding = SlidingSwitches(run, allowance, HeldRows(rows.first_switch, margins))
        self.kinds = [kind for kind in (self.gaps, self.slips, self.sliding) if kind]
        frozen = run.flow.motion.dynamics
        self._forces_see_rest = bool(indices_in(frozen.roots, "held"))

    def resolve_impacts(self, f: Builder) -> Array:
        """Returns `touches`."""
        rows, gaps, touches = self._rows, self.gaps, f.scratch("touches", self._rows.count)
        f.clear(touches)
        if gaps:
            f.fill(touches, lambda c: real(gaps.is_on_surface(c)), gaps.count)
            for _, k, gap in rows.slips(f):
                f.set(touches[k], touches[gap])
            f.call(Impacts(self._run, rows, self._problem).resolve, touches, gaps.struck)
        return touches

    def choose(self, f: Builder, touches: Array, on_surface: Array, changed: Node) -> Array:
        """Set the modes, and note a change that calls for more. Returns the rows that took part."""
        run, rows, held = self._run, self._rows, self._run.modes.held
        at, loads = rows.sizes.remade(f.scratch), self._problem.sizes.remade(f.scratch)
        negligible = f.scratch("negligible", rows.first_slip)  # a speed, squared
        f.clear(held, run.modes.skid, *loads)
        f.copy(loads.included, touches)
        if sliding := self.sliding:
            for j in each(f, on_surface, "j"):
                f.set(loads.included[rows.first_switch + j], real(sliding.may_stick(f, j)))
        if slips := self.slips:
            for s, k, _ in rows.slips(f):
                with f.when(~slips.is_on_surface(s)):
                    f.set(run.modes.skid[s], apply("sign", slips.now.value[s]))
                    f.set(loads.included[k], 0.0)
        f.copy(held, loads.included)
        has_failed = f.variable("has_failed", False)
        for _ in rows.until_shares_settle(f, run.modes, loads.multipliers):
            f.call(rows.linearise, run.now, run.y, *run.context, *at)
            self._pose(f, at, loads)
            self._leave_out_bounces(f, at, loads, negligible)
            tolerance = run.epsilon**tol.RELEASE_EXPONENT / tol.SIZE_SLACK
            f.set(has_failed, ~self._problem.solve(f, at, loads, tolerance))
        if slips:
            with f.when(has_failed):
                f.comment("What the last of many bounces leaves of a slip is no reason to give up.")
                for s, k, gap in rows.slips(f):
                    is_slow = at.velocities[k] ** 2 <= tol.SIZE_SLACK**2 * negligible[gap]
                    with f.when((loads.included[gap] > loads.included[k]) & is_slow):
                        f.update(
                            {slips.band[s]: abs(at.velocities[k]), has_failed: False, changed: True}
                        )
        with f.when(has_failed & (run.status >= 0)):
            run.end(f, Status.UNSOLVED_CONTACTS)
        self._take_modes(f, at, loads)
        if self._forces_see_rest:
            f.comment("The forces took each gap that touches for resting. Some have opened.")
            for c in f.range(rows.first_slip, name="c"):
                with f.when((touches[c] > 0) & held[c].eq(FREE)):
                    f.update({touches[c]: 0.0, changed: True})
            for _, k, gap in rows.slips(f):
                f.set(touches[k], touches[gap])
        return loads.included

    def share_loads(self, f: Builder, seen: Observation) -> None:
        """Where rows repeat each other, a run loads as few as it can. For a report, spread their
        forces as evenly as their bounds allow, which is what equally stiff contacts tend to.

        That solution is the limit of a problem with some compliance, whose bias each pass removes.
        """
        run, rows, held, m = self._run, self._rows, self._run.modes.held, self._rows.count
        if run.modes.share.size or m == 1:
            return
        with f.when(f.largest("any_idle", m, lambda k: -held[k]) > 0):
            at, loads = rows.sizes.remade(f.scratch), self._problem.sizes.remade(f.scratch)
            compliance, rates = f.scratch("compliance", m), f.scratch("rates", m)
            f.clear(*loads)
            f.fill(held, lambda k: abs(held[k]))
            f.copy(loads.included, held)
            for s, k, _ in rows.slips(f):
                f.set(run.modes.skid[s], select(held[k] > 0, 0.0, run.modes.skid[s]))
            f.call(rows.linearise, run.now, run.y, *run.context, *at)
            self._pose(f, at, loads)
            f.copy(rates, loads.rates)
            for k in f.range(m, name="k"):
                f.set(compliance[k], run.epsilon**0.5 * abs(at.matrix[k * m + k]))
                f.set(at.matrix[k * m + k], at.matrix[k * m + k] + compliance[k])
                f.set(loads.multipliers[k], select(k >= rows.first_switch, 0.5, 0.0) * held[k])
            for _ in f.range(tol.SHARING_PASSES, name="refinement"):
                f.fill(loads.rates, lambda k: rates[k] - compliance[k] * loads.multipliers[k])
                self._problem.solve(f, at, loads, 0.0)
            is_balanced = f.variable("is_balanced", True)
            for k in each(f, held):
                miss = f.variable("miss", rates[k] - compliance[k] * loads.multipliers[k])
                for j in f.range(m, name="j"):
                    f.set(miss, miss + at.matrix[k * m + j] * loads.multipliers[j])
                allowed = tol.MANY_ROUNDINGS * run.epsilon**tol.RELEASE_EXPONENT * loads.sizes[k]
                f.set(is_balanced, is_balanced & (abs(miss) <= allowed))
            with f.when(is_balanced):
                f.copy(seen.forces, loads.multipliers)
                rows.write_reactions(f, at, seen.forces, seen.multipliers)
                rows.add_sliding_friction(f, at, run.modes, seen.forces)

    def _pose(self, f: Builder, at: Linearised, loads: Loads) -> None:
        run, rows, m = self._run, self._rows, self._rows.count
        for k in each(f, loads.included):
            f.set(loads.rates[k], at.offsets[k] + rows.times_gradient(f, at, k, at.free_rates))
            size = rows.size_along_gradient(f, at, k, at.free_rates)
            f.set(loads.sizes[k], size + abs(at.offsets[k]))
        for k in f.range(m, start=rows.first_switch, name="k"):
            # A switch's rate counts towards its own side, as the run proceeds.
            sign = f.let("sign", run.direction * run.modes.slip[k - rows.first_switch])
            f.set(loads.rates[k], sign * loads.rates[k])
            f.set(loads.sizes[k], loads.sizes[k] + abs(at.matrix[k * m + k]))
            for j in f.range(m, name="j"):
                f.set(at.matrix[k * m + j], sign * at.matrix[k * m + j])
        self._problem.spread(f, at, loads.included, loads.sizes)

    def _leave_out_bounces(
        self, f: Builder, at: Linearised, loads: Loads, negligible: Array
    ) -> None:
        """A gap may rest only if its next bounce would be lost in rounding."""
        if not (gaps := self.gaps):
            return
        rows, speeds = self._rows, f.scratch("speeds", self._rows.count)
        f.clear(speeds)
        for k in each(f, loads.included):
            f.set(
                speeds[k], rows.size_along_gradient(f, at, k, self._run.y) + abs(at.velocities[k])
            )
        self._problem.spread(f, at, loads.included, speeds)
        for c in f.range(gaps.count, name="c"):
            lowest = 2 * loads.sizes[c] * tol.LOWEST_BOUNCE * gaps.band[c]
            slowest = tol.MANY_ROUNDINGS * self._run.epsilon * speeds[c]
            f.set(negligible[c], lowest + slowest**2)
            with f.when(at.velocities[c] ** 2 > negligible[c]):
                f.set(loads.included[c], 0.0)
            with f.when(gaps.struck[c] ** 2 <= negligible[c]):
                f.set(gaps.struck[c], 0.0)
        for _, k, gap in self._rows.slips(f):
            f.set(loads.included[k], loads.included[k] * loads.included[gap])

    def _take_modes(self, f: Builder, at: Linearised, loads: Loads) -> None:
        run, rows, modes, margins = self._run, self._rows, self._run.modes, self._margins
        self._load_independent_rows(f, at, loads)
        for k in each(f, loads.included):
            unit = select(modes.held[k] > 0, abs(at.matrix[k * rows.count + k]), 1.0)
            f.set(
                margins[k],
                run.epsilon**tol.RELEASE_EXPONENT * select(unit > 0, loads.sizes[k] / unit, 0.0),
            )
        if gaps := self.gaps:
            for c in f.range(gaps.count, name="c"):
                with f.when((loads.included[c] > 0) & modes.held[c].eq(FREE)):
                    gaps.note_opening(f, c)
        for s, k, gap in rows.slips(f):
            with f.when(modes.held[gap] <= 0):
                f.update({modes.held[k]: FREE, modes.skid[s]: 0.0})
            with f.otherwise(), f.when(loads.included[k] > 0):
                leaning = select(loads.bounds[k].eq(0), 0.0, -loads.bounds[k] / at.static[s])
                skid = select(modes.held[k].eq(FREE), apply("sign", loads.results[k]), leaning)
                f.set(modes.skid[s], select(modes.held[k] > 0, 0.0, skid))
                with f.when(modes.held[k] > 0):
                    f.set(margins[k], maximum(margins[k], at.static[s] * margins[gap]))
        for j in f.range(modes.slip.size, name="j"):
            with f.when(loads.bounds[rows.first_switch + j] > 0):
                f.set(modes.slip[j], -modes.slip[j])

    def _load_independent_rows(self, f: Builder, at: Linearised, loads: Loads) -> None:
        """The solver's own first, and then each that is still, unless those before it repeat it."""
        rows, held, m = self._rows, self._run.modes.held, self._rows.count
        a = f.scratch("remainder", m * m)
        f.copy(a, at.matrix)
        f.clear(held)
        for is_first in (turn.eq(0) for turn in f.range(2, name="turn")):
            for k in each(f, loads.included):
                support = f.variable("support", 1.0)  # a slip needs its gap to be loaded
                for _, row, gap in rows.slips(f):
                    f.set(support, select(row.eq(k), held[gap], support))
                is_wanted = (loads.is_loaded[k] > 0) | (
                    ~is_first & self._problem.is_still(loads, k)
                )
                with f.when(is_wanted & (support > 0) & (held[k] <= 0)):
                    share = select(is_first, 0.0, self._run.epsilon**tol.RELEASE_EXPONENT)
                    is_new = f.let("is_new", abs(a[k * m + k]) > share * abs(at.matrix[k * m + k]))
                    f.set(held[k], select(is_new, LOADED, IDLE))
                    for i in f.range(m):
                        with f.when(is_new & i.ne(k) & a[i * m + k].ne(0)):
                            weight = f.let("weight", a[i * m + k] / a[k * m + k])
                            for j in f.range(m, name="j"):
                                f.set(a[i * m + j], a[i * m + j] - weight * a[k * m + j])
