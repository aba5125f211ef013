"""Switches: the jumps and located kinks in the state. A step ends where it crosses one."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence

from modelc.events import tolerances as tol
from modelc.events.guards import HeldRows, ModeGuards
from modelc.ir.builder import Builder
from modelc.ir.differentiate import jacobian
from modelc.ir.dynamics import state
from modelc.ir.graph import FALSE, Node, apply, constant, select, total
from modelc.ir.program import Array, table
from modelc.motion.binding import Observation
from modelc.motion.run import Run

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
        held: HeldRows | None = None,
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
        # Tangents need every jump, however small.
        if not (self._passed_over and self._allowance) or self.run.flow.directions:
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

    @abstractmethod
    def rates(self, observation: Observation) -> Array:
        """Of the guards."""

    def _take_side(self, f: Builder, j: Node, old: Node) -> tuple[Node, Node, Node]:
        """Go by the guard's rate on each side. Where both lead away, it stays where it was.

        Returns those two rates, and whether it is passed over.
        """
        run = self.run
        above, below = (run.flow.observation.remade(f.scratch, n) for n in ("above_", "below_"))
        for sign, out in ((1.0, above), (-1.0, below)):
            f.set(self.side[j], sign)
            run.observe(f, out)
        up, down = self.rates(above)[j], self.rates(below)[j]
        is_fine = self._is_too_fine(f, j, up, above.dydt, below.dydt)
        ahead, behind = run.direction * up, run.direction * down
        side = select((ahead > 0) & (behind < 0) & old.ne(0), old, apply("sign", ahead + behind))
        f.set(self.side[j], select(is_fine, 0.0, side))
        return up, down, is_fine

    def choose(self, f: Builder, j: Node, changed: Node) -> None:
        """Take the side that the motion leads to, given the other modes, and note a change."""
        self._take_side(f, j, old := f.let("old_side", self.side[j]))
        f.set(changed, changed | self.side[j].ne(old))


class Switches(_Sided):
    """Those that the motion passes through."""

    def __init__(self, run: Run, allowance: Allowance | None) -> None:
        super().__init__(run, "switch", run.flow.surfaces.switches, allowance, run.modes.side)

    def rates(self, observation: Observation) -> Array:
        return observation.side_rates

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
        allowance = None if self.run.flow.dynamics.rows else self._allowance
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

    def __init__(self, run: Run, allowance: Allowance | None, held: HeldRows) -> None:
        super().__init__(
            run, "sliding", run.flow.surfaces.sliding, allowance, run.modes.sliding_side, held
        )

    def rates(self, observation: Observation) -> Array:
        return observation.sliding_rates

    def may_stick(self, f: Builder, j: Node) -> Node:
        """Give it a side, and say whether the contact solver is to decide its fate.

        It is not if the side makes no difference to its guard, or if it is poised between two that
        lead away from it alike.
        """
        up, down, is_fine = self._take_side(f, j, f.let("old_side", self.side[j]))
        returns = self.run.direction * (up - down) < 0
        may = f.let("may_stick", ~is_fine & (returns | (up.ne(down) & self.side[j].ne(0))))
        f.set(self.side[j], select(may & self.side[j].eq(0), 1.0, self.side[j]))
        return may

    def arm(self, f: Builder) -> None:
        for j in f.range(self.count, name="j"):
            self.confine_to_mode(f, j, self.side[j])
            self._free_if_passed_over(f, j)
            self.confine_if_held(f, j, 1.0)
