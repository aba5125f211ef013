"""A system extended by the derivatives of its state with respect to some quantities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, indices_in
from modelc.ir.graph import select
from modelc.ir.program import Function, table
from modelc.lowering.surfaces import StateSwitches, time_switches
from modelc.motion.binding import Target
from modelc.motion.flow import System


def has_sensitivities(dynamics: Dynamics, params: Sequence[int]) -> bool:
    """They are wrong across a jump whose time depends on what is varied."""
    moved = indices_in([switch.guard for switch in time_switches(dynamics)], "parameter")
    jumps = dynamics.jumps or dynamics.momenta or StateSwitches(dynamics).guards
    return not (jumps or moved.intersection(params))


class Sensitivities(System):
    """The state, then its derivative in each direction: by a parameter, or for -1 by none."""

    def __init__(self, dynamics: Dynamics, directions: Sequence[int]) -> None:
        dynamics = replace(dynamics, events=())
        super().__init__(dynamics, Target(hoists=False), frozen=True)
        self._base = System(dynamics, self.target, frozen=True)
        self._directions = table("directions", directions)
        self.n *= 1 + len(directions)

    @cached_property
    def has_inertia(self) -> Function | None:
        return self._base.has_inertia

    def _extended(self, function: Function, *, in_place: bool) -> Function:
        n, count = self._base.n, len(self.dynamics.params)
        f = Builder(f"{function.name}_and_slopes", function.summary)
        t, y, context = (
            f.scalar("t"),
            (f.output if in_place else f.input)("y", self.n),
            self.accept_context(f),
        )
        out = y if in_place else f.output("dydt", self.n)
        own, dy, dp, result, slope = (
            f.scratch(*a)
            for a in (("own", n), ("dy", n), ("dp", count), ("result", n), ("slope", n))
        )
        tangent = self.tangents.of(function, ["y", "p", "dydt"])
        for k in f.range(self._directions.size, name="k"):
            for i in f.range(n, parallel=True):
                f.assign([own[i], dy[i]], [y[i], y[(k + 1) * n + i]])
            for j in f.range(count, name="j"):
                f.set(dp[j], select(self._directions[k].eq(j), 1.0, 0.0))
            f.call(
                tangent,
                t,
                own,
                *context,
                *([dy, dp] if in_place else [result, dy, dp, slope]),
                hot=True,
            )
            for i in f.range(n, parallel=True):
                f.set(out[(k + 1) * n + i], (dy if in_place else slope)[i])
        f.copy(out, own if in_place else result)
        return f.finish()

    @cached_property
    def derivative(self) -> Function:
        return self._extended(self._base.derivative, in_place=False)

    @cached_property
    def project(self) -> Function | None:
        return self._base.project and self._extended(self._base.project, in_place=True)
