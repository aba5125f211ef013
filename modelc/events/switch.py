"""Switches: the jumps and located kinks in the state. A step ends where it crosses one."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from modelc.events import tolerances as tol
from modelc.events.guards import Instant, ModeGuards
from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian
from modelc.ir.dynamics import state
from modelc.ir.graph import FALSE, Node, apply, constant, maximum, minimum, select, total
from modelc.ir.program import Array, table
from modelc.motion.binding import Observation
from modelc.motion.run import Run
from modelc.motion.status import Status

Allowance = Callable[[Node], Node]  # the error that a step may make in the state of that number


class _Sided(ModeGuards):
    """A guard that is `passed_over` has side 0, on which its op is itself, and is not watched."""

    def __init__(
        self,
        run: Run,
        name: str,
        nodes: Sequence[Node],
        allowance: Allowance | None,
        side: Array,
        held: Array | None = None,
    ) -> None:
        super().__init__(run, name, nodes, held)
        self.side, self._allowance = side, allowance
        repeats = [guard in run.flow.surfaces.repeating_guards for guard in nodes]
        self._repeats = table(f"{name}_repeats", repeats)
        self._passed_over = self.field("passed_over") if any(repeats) else None

    def take_sides(self, f: Builder) -> None:
        value = self.now.value
        f.fill(self.side, lambda j: select(value[j].eq(0), self.side[j], apply("sign", value[j])))
        if self._passed_over:
            f.clear(self._passed_over)

    def _is_too_fine(self, f: Builder, j: Node, rate: Node, above: Array, below: Array) -> Node:
        """Whether these are very many stairs, each of which changes less than the tolerance."""
        if not (self._passed_over and self._allowance):
            return FALSE
        allowance, per_time = self._allowance, f.let("stairs", abs(rate) / math.pi)
        jump = f.largest("jump", above.size, lambda i: abs(above[i] - below[i]) / allowance(i))
        is_fine = (jump < per_time) & (per_time * self.run.span > tol.MANY_STAIRS)
        f.set(self._passed_over[j], select(is_fine, self._repeats[j], 0.0))
        return self._passed_over[j].ne(0)

    def _free_if_passed_over(self, f: Builder, j: Node) -> None:
        if self._passed_over:
            with f.when(self._passed_over[j].ne(0)):
                self.confine(f, j, -math.inf, math.inf)

    def _try_sides(self, f: Builder, j: Node) -> tuple[Observation, Observation]:
        """The motion with a switch above its surface, and below."""
        flow = self.run.flow
        above, below = (flow.observation.remade(f.scratch, name) for name in ("above_", "below_"))
        for sign, out in ((1.0, above), (-1.0, below)):
            f.set(self.side[j], sign)
            self.run.observe(f, out)
        return above, below

    def _side_to_take(self, old: Node, above: Node, below: Node) -> Node:
        """From the guard's rate on each side. Where both lead away, it stays where it was."""
        above, below = self.run.direction * above, self.run.direction * below
        return select((above > 0) & (below < 0) & old.ne(0), old, apply("sign", above + below))


class Switches(_Sided):
    """Those that the motion passes through."""

    def __init__(self, run: Run, allowance: Allowance | None) -> None:
        super().__init__(run, "switch", run.flow.surfaces.switches, allowance, run.modes.side)

    def choose(self, f: Builder, j: Node, changed: Node) -> None:
        old = f.let("old_side", self.side[j])
        above, below = self._try_sides(f, j)
        up, down = above.side_rates[j], below.side_rates[j]
        is_fine = self._is_too_fine(f, j, up, above.dydt, below.dydt)
        f.set(self.side[j], select(is_fine, 0.0, self._side_to_take(old, up, down)))
        f.set(changed, changed | self.side[j].ne(old))

    def _errors(self, f: Builder, allowance: Allowance) -> Array:
        """What a step's error in the states comes to in each guard."""
        run, errors = self.run, f.scratch("errors", self.count)
        rows = jacobian(self.nodes, [state(i) for i in range(len(run.flow.dynamics.states))])
        # Stairs get none: it would move every one of them the same way.
        repeating = run.flow.surfaces.repeating_guards
        rows = [
            {} if guard in repeating else row for guard, row in zip(self.nodes, rows, strict=True)
        ]
        sums = [total(abs(x) * allowance(constant(i)) for i, x in row.items()) for row in rows]
        read = self.reader("allow", "The error of each guard.", sums, Array("out", self.count))
        f.call(read, run.now, run.y, run.slope, run.p, errors)
        return errors

    def arm(self, f: Builder) -> None:
        # Beside constraints a switch may be a corner of one, and sliding past that gains energy.
        allowance = None if self.run.flow.motion.rows else self._allowance
        errors = allowance and self._errors(f, allowance)
        for j in f.range(self.count, name="j"):
            slack: Node | float = 0.0
            if errors:
                # A motion along a kink crosses it by its own error, which is not worth a stop.
                error = f.let("error", tol.KINK_ERROR * errors[j])
                reach = abs(self.now.value[j]) + tol.LOOK_AHEAD * abs(
                    self.now.slope[j] * self.run.h
                )
                slack = select(reach <= tol.ALONG_KINK * error, error, 0.0)
            self.confine_to_mode(f, j, self.side[j], slack)
            self._free_if_passed_over(f, j)


class SlidingSwitches(_Sided):
    """Those that stick where both sides push back to the surface, as dry friction does."""

    def __init__(self, run: Run, allowance: Allowance | None) -> None:
        modes = run.modes
        super().__init__(
            run, "sliding", run.flow.surfaces.sliding, allowance, modes.slip, modes.stuck
        )

    def load(self, observation: Observation) -> Array:
        return observation.shares

    def choose(self, f: Builder, j: Node, changed: Node) -> None:
        run, side, stuck = self.run, self.side[j], self.held[j]
        old_side, was_stuck = f.let("old_side", side), f.let("was_stuck", stuck)
        f.set(stuck, 0.0)
        above, below = self._try_sides(f, j)
        up, down = above.slip_rates[j], below.slip_rates[j]
        returns = (run.direction * up <= 0) & (run.direction * down >= 0) & up.ne(down)
        is_fine = self._is_too_fine(f, j, up, above.dydt, below.dydt)
        with f.when(returns & ~is_fine):
            f.comment("It sticks. An impulse of the jump itself puts it exactly on the surface.")
            f.update({side: 1.0, stuck: 1.0})
            self.measure(f, Instant(run.t, run.y, above.dydt), self.now)
            impulse = f.let("impulse", self.now.value[j] / (up - down))
            f.fill(run.y, lambda i: run.y[i] - impulse * (above.dydt[i] - below.dydt[i]))
        with f.otherwise():
            f.set(side, select(is_fine, 0.0, self._side_to_take(old_side, up, down)))
        f.set(changed, changed | side.ne(old_side) | stuck.ne(was_stuck))

    def check_independence(self, f: Builder) -> None:
        """Stuck switches are mixed as if their jumps added up. Stop if they do not."""
        run, count = self.run, self.count
        if count < 2:
            return
        with f.when(f.sum("stuck_count", count, lambda j: self.held[j]) > 1):
            stuck, left, size = (f.scratch(name, count) for name in ("stuck", "left", "size"))
            base, flipped = (run.flow.observation.remade(f.scratch, n) for n in ("", "flipped_"))
            f.copy(stuck, self.held)
            f.clear(self.held, left, size)
            run.observe(f, base)
            f.comment("Flip each alone, then all together.")
            for trial in f.range(count + 1, name="trial"):
                for j in f.range(count, name="j"):
                    with f.when(stuck[j].ne(0)):
                        f.set(self.side[j], select(trial.eq(j) | trial.eq(count), -1.0, 1.0))
                run.observe(f, flipped)
                for j in f.range(count, name="j"):
                    jump = flipped.slip_rates[j] - base.slip_rates[j]
                    f.set(left[j], left[j] + select(trial.eq(count), -jump, jump))
                    f.set(size[j], size[j] + abs(jump))
            for j in f.range(count, name="j"):
                with f.when(stuck[j].ne(0)):
                    f.update({self.side[j]: 1.0, self.held[j]: 1.0})
                    with f.when(~(abs(left[j]) <= run.epsilon**0.5 * size[j])):
                        run.end(f, Status.UNSOLVED_CONTACTS)

    def arm(self, f: Builder) -> None:
        margin = self.run.epsilon**tol.RELEASE_EXPONENT
        for j in f.range(self.count, name="j"):
            self.confine_to_mode(f, j, self.side[j])
            self._free_if_passed_over(f, j)
            with f.when(self.held[j].ne(0)):
                share = self.now.value[j]
                self.confine(f, j, minimum(share, 0.0) - margin, maximum(share, 1.0) + margin)
