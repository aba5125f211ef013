"""The jump in velocity where gaps close, by Newton's law of restitution and Coulomb's of friction.

The gaps that are closing at an instant are resolved together, and then those that this sets
closing. So a rod that lands flat stays flat, and Newton's cradle passes its motion on.
"""

from __future__ import annotations

from modelc.events import tolerances as tol
from modelc.events.contacts.problem import ContactProblem, Loads
from modelc.events.contacts.tangents import carry_through_impacts
from modelc.ir.builder import Builder
from modelc.ir.dynamics import varies
from modelc.ir.graph import FALSE, Node, dependents, maximum, real, select
from modelc.ir.matrices.complementarity import unless_cancelled
from modelc.ir.program import Array, Function
from modelc.motion.binding import Formula
from modelc.motion.contacts.projection import displace
from modelc.motion.contacts.rows import ContactRows, Linearised, each
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class Impacts:
    def __init__(self, run: Run, rows: ContactRows, problem: ContactProblem) -> None:
        self._run, self._rows, self._problem = run, rows, problem
        self._contacts = run.flow.surfaces.contacts

    @cached_property
    def _coefficients(self) -> Function:
        f = Formula(self._run.flow, "coefficients", "Each contact's restitution and friction.")
        restitution, kinetic, static = (
            f.output(name, len(self._contacts)) for name in ("restitution", "kinetic", "static")
        )
        for c, contact in enumerate(self._contacts):
            f.assign([restitution[c], kinetic[c], static[c]], contact.coefficients)
        return f.finish()

    def _checked_restitution(self, f: Builder, touches: Array) -> Array:
        run, count = self._run, len(self._contacts)
        e, kinetic, static = (f.scratch(n, count) for n in ("restitution", "kinetic", "static"))
        f.call(self._coefficients, run.now, run.y, *run.context, e, kinetic, static)
        # A coefficient that depends on the state means nothing while its gap is open.
        always = not dependents([node for c in self._contacts for node in c.coefficients], varies)
        for c in f.range(count, name="c"):
            is_valid = (e[c] >= 0) & (kinetic[c] >= 0) & (static[c] >= kinetic[c])
            with f.when(~is_valid if always else ~is_valid & (touches[c] > 0)):
                run.end(f, Status.BAD_COEFFICIENT)
            if self._rows.frictions:
                with f.when((run.direction < 0) & (static[c] > 0) & (touches[c] > 0)):
                    run.end(f, Status.IRREVERSIBLE)
        return e

    @cached_property
    def resolve(self) -> Function:
        """(touches, gaps, struck): the rows of contacts that touch, and how fast each closed."""
        run, rows, problem, held = self._run, self._rows, self._problem, self._run.modes.held
        f = Builder("resolve_impacts", "Change the velocities until no touching gap closes.")
        touches, gaps = f.input("touches", rows.count), f.input("gaps", rows.first_slip)
        struck = f.output("struck", rows.first_slip)
        restitution = self._checked_restitution(f, touches)
        at, loads = rows.sizes.remade(f.scratch), problem.sizes.remade(f.scratch)
        f.copy(held, touches)
        f.call(rows.linearise, run.now, run.y, *run.context, *at)
        f.clear(held, struck, *loads)
        if run.flow.directions:
            f.copy(first := f.scratch("first", run.flow.n), run.y)
        again, rounds = f.variable("again", run.status >= 0), f.variable("rounds", 0)
        with f.repeat_while(again):
            for k in each(f, touches):
                size = rows.size_along_gradient(f, at, k, run.y) + abs(at.velocities[k])
                f.set(loads.sizes[k], maximum(loads.sizes[k], size))
            problem.spread(f, at, touches, loads.sizes)
            rebounds, is_passive = self._choose(f, at, loads, touches, struck, restitution, rounds)
            f.set(again, f.largest("any", rows.first_slip, lambda c: loads.included[c]) > 0)
            with f.when(again):
                share = self._find_impulses(f, at, loads, rebounds, is_passive)
                if run.flow.directions:
                    carry_through_impacts(f, run, at, loads, first, self._coefficients, share)
                self._apply(f, at, loads)
                with f.when(rounds > 2 * tol.MOST_IMPACTS):
                    run.end(f, Status.TOO_MANY_EVENTS)
                f.update({rounds: rounds + 1, again: run.status >= 0})
        with f.when(rounds > 0):
            self._undo_overshoot(f, at, gaps, struck)
        return f.finish()

    def _undo_overshoot(self, f: Builder, at: Linearised, gaps: Array, struck: Array) -> None:
        """An impact is located just past its zero. Left there, a gap would sink ever deeper."""
        run, rows, change = self._run, self._rows, f.scratch("change", self._rows.n)
        f.clear(change)
        for c in each(f, struck, "c"):
            mobility = at.matrix[c * rows.count + c]
            push = f.let("push", select((gaps[c] < 0) & (mobility > 0), -gaps[c] / mobility, 0.0))
            for i in f.range(rows.n):
                f.set(change[i], change[i] + push * at.responses[c * rows.width + i])
        displace(f, rows, run.now, run.y, run.context, change)

    def _choose(
        self,
        f: Builder,
        at: Linearised,
        loads: Loads,
        touches: Array,
        struck: Array,
        restitution: Array,
        rounds: Node,
    ) -> tuple[Array, Node]:
        """Include the rows of this round. Returns the speeds that their gaps are to open at, and
        whether no restitution exceeds 1.
        """
        run, count = self._run, self._rows.first_slip
        rebounds, plastic = f.scratch("rebounds", self._rows.count), f.scratch("plastic", count)
        is_passive, has_plastic = f.variable("is_passive", True), f.variable("has_plastic", False)
        f.clear(rebounds)
        for c in f.range(count, name="c"):
            # Endless impacts that each lose energy have a plastic one as their limit.
            collapses = (rounds > tol.MOST_IMPACTS) & (restitution[c] < 1)
            e = f.let("e", select(collapses, 0.0, restitution[c]))
            closing = f.let("closing", -run.direction * at.velocities[c])
            slowest = tol.MANY_ROUNDINGS * run.epsilon * loads.sizes[c] + run.tiny**0.5
            closes = f.let("closes", (touches[c] > 0) & (closing > slowest))
            f.update(
                {loads.included[c]: real(closes), plastic[c]: select(e.eq(0), touches[c], 0.0)}
            )
            with f.when(closes):
                f.set(struck[c], maximum(struck[c], closing))
                f.set(rebounds[c], closing * select(run.direction < 0, 1 / e, e))
                f.update(
                    {
                        is_passive: is_passive & (rebounds[c] <= closing),
                        has_plastic: has_plastic | e.eq(0),
                    }
                )
                with f.when((run.direction < 0) & (e.eq(0) | ((rounds > 0) & e.ne(1)))):
                    run.end(f, Status.IRREVERSIBLE)
        f.comment("Plastic contacts pass no wave on, so all that touch act as one.")
        for c in f.range(count, name="c"):
            f.set(loads.included[c], select(has_plastic & (plastic[c] > 0), 1.0, loads.included[c]))
        for _, k, gap in self._rows.slips(f):
            f.set(loads.included[k], loads.included[gap])
        return rebounds, is_passive

    def _find_impulses(
        self, f: Builder, at: Linearised, loads: Loads, rebounds: Array, is_passive: Node
    ) -> Node:
        """With friction or unequal restitutions, Newton's law can add energy, or ask a wedged body
        for a rebound that no impulse gives. The rebounds are then lowered together, by bisection.

        Returns the share of them that is left.
        """
        run, way = self._run, self._run.direction
        low, high, share = f.variable("low", 0.0), f.variable("high", 1.0), f.variable("share", 1.0)
        tries, is_settled = f.variable("tries", 0), f.variable("is_settled", run.status < 0)
        with f.repeat_while(~is_settled):
            f.fill(loads.rates, lambda k: way * at.velocities[k] - share * rebounds[k])
            is_solved = self._problem.solve(f, at, loads, tol.IMPACT_ROUNDINGS * run.epsilon)
            fits = f.let("fits", is_solved & ~(is_passive & self._adds_energy(f, at, loads)))
            f.set(is_settled, (fits & tries.eq(0)) | (tries > tol.BISECTIONS))
            with f.when(is_settled & ~is_solved):
                run.end(f, Status.UNSOLVED_CONTACTS)
            f.update({low: select(fits, share, low), high: select(fits, high, share)})
            f.set(share, select(tries < tol.BISECTIONS, 0.5 * (low + high), low))
            f.set(tries, tries + 1)
        return low

    def _adds_energy(self, f: Builder, at: Linearised, loads: Loads) -> Node:
        """Each impulse works with the mean of its row's velocities before and after."""
        if self._rows.first_switch == 1:
            return FALSE
        work, size = f.variable("work", 0.0), f.variable("size", 0.0)
        for k in each(f, loads.included):
            impulse, change = loads.multipliers[k], loads.results[k] - loads.rates[k]
            mean = self._run.direction * at.velocities[k] + 0.5 * change
            f.update({work: work + impulse * mean, size: size + abs(impulse) * loads.sizes[k]})
        return work > tol.MANY_ROUNDINGS * self._run.epsilon * size

    def _apply(self, f: Builder, at: Linearised, loads: Loads) -> None:
        run, rows, way = self._run, self._rows, self._run.direction
        with f.when(run.status >= 0):
            for i in f.range(rows.n):
                new, terms = f.variable("new", run.y[i]), f.variable("terms", abs(run.y[i]))
                for k in each(f, loads.included):
                    change = way * loads.multipliers[k] * at.responses[k * rows.width + i]
                    f.update({new: new + change, terms: terms + abs(change)})
                f.set(run.y[i], unless_cancelled(new, terms, run.epsilon))
            for k in f.range(rows.count, name="k"):
                f.set(
                    at.velocities[k], at.velocities[k] + way * (loads.results[k] - loads.rates[k])
                )
