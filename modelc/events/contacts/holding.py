"""Decide together, at one instant, which gaps rest and which contacts and switches stick."""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contacts.guards import Gaps, Slips
from modelc.events.contacts.impacts import Impacts
from modelc.events.contacts.problem import ContactProblem, Loads
from modelc.events.firings import Firings
from modelc.events.guards import HeldRows
from modelc.events.switch import Allowance, SlidingSwitches
from modelc.ir.builder import Builder
from modelc.ir.dynamics import indices_in
from modelc.ir.graph import ONE, Node, apply, clamp, maximum, real, select
from modelc.ir.matrices.complementarity import unless_cancelled
from modelc.ir.program import Array
from modelc.motion.contacts.held import until_shares_settle
from modelc.motion.contacts.rows import FREE, IDLE, LOADED, ContactRows, Linearised, each
from modelc.motion.run import Run
from modelc.motion.status import Status


class Holding:
    """`touches` flags the rows of the contacts that touch, and `on_surface` such switches."""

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
            resolve = Impacts(self._run, rows, self._problem).resolve
            f.call(resolve, touches, gaps.now.value, gaps.struck)
        return touches

    def choose(self, f: Builder, touches: Array, on_surface: Array, changed: Node) -> Array:
        """Set the modes, and note a change that calls for more. Returns the rows that took part."""
        run, rows, held = self._run, self._rows, self._run.modes.held
        at, loads = rows.sizes.remade(f.scratch), self._problem.sizes.remade(f.scratch)
        negligible = f.scratch("negligible", rows.first_slip)  # a speed, squared
        f.clear(held, run.modes.skid, *loads)
        f.copy(loads.included, touches)
        if sliding := self.sliding:
            if self._forces_see_rest:
                f.fill(held, lambda c: IDLE * touches[c], rows.first_slip)
            for j in each(f, on_surface, "j"):
                f.set(loads.included[rows.first_switch + j], real(sliding.may_stick(f, j)))
        if slips := self.slips:
            for s, k, _ in rows.slips(f):
                with f.when(~slips.is_on_surface(s)):
                    f.set(run.modes.skid[s], apply("sign", slips.now.value[s]))
                    f.set(loads.included[k], 0.0)
        f.copy(held, loads.included)
        has_failed = f.variable("has_failed", False)
        for _ in until_shares_settle(f, rows, run.modes, loads.multipliers):
            f.call(rows.linearise, run.now, run.y, *run.context, *at)
            self._problem.pose_forces(f, run, at, loads)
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
            # Even where the positions have no size to round, the time of its flight has.
            shortest = 2 * tol.LOWEST_BOUNCE * tol.BAND_ROUNDINGS * self._run.time_rounding
            f.set(
                negligible[c], lowest + (slowest + shortest * loads.sizes[c]) ** 2 + self._run.tiny
            )
            # One that still closes was too slow to strike, and so has no next bounce.
            opens = self._run.direction * at.velocities[c] > 0
            with f.when(opens & (at.velocities[c] ** 2 > negligible[c])):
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
                # An idle slip keeps the share of the most friction that it has now.
                most = at.static[s] * loads.multipliers[gap]
                leaning = select(most > 0, clamp(-loads.multipliers[k] / most, -1, 1), 0.0)
                skid = select(modes.held[k].eq(FREE), apply("sign", loads.results[k]), leaning)
                f.set(modes.skid[s], select(modes.held[k] > 0, 0.0, skid))
                with f.when(modes.held[k] > 0):
                    f.set(margins[k], maximum(margins[k], at.static[s] * margins[gap]))
        for j in f.range(modes.sliding_side.size, name="j"):
            with f.when(loads.turns[rows.first_switch + j] > 0):
                f.set(modes.sliding_side[j], -modes.sliding_side[j])

    def _load_independent_rows(self, f: Builder, at: Linearised, loads: Loads) -> None:
        """The solver's own first, and then each that is still, unless those before it repeat it."""
        rows, held, m = self._rows, self._run.modes.held, self._rows.count
        a, epsilon = f.scratch("remainder", m * m), self._run.epsilon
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
                    own = f.let("own", abs(a[k * m + k] / at.matrix[k * m + k]))
                    # Holding a row that is nearly repeated would take forces out of all proportion.
                    is_cheap = self._problem.is_still(loads, k, own) & (
                        own > epsilon**tol.REPEATED_EXPONENT
                    )
                    is_needed = is_first & (unless_cancelled(own, ONE, epsilon) > 0)
                    is_new = f.let("is_new", is_needed | is_cheap)
                    f.set(held[k], select(is_new, LOADED, IDLE))
                    for i in f.range(m):
                        with f.when(is_new & i.ne(k) & a[i * m + k].ne(0)):
                            weight = f.let("weight", a[i * m + k] / a[k * m + k])
                            for j in f.range(m, name="j"):
                                f.set(a[i * m + j], a[i * m + j] - weight * a[k * m + j])
