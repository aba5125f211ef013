"""A flow extended by the derivatives of its state with respect to some quantities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, Surfaces, indices_in
from modelc.ir.graph import select
from modelc.ir.matrices.sparsity import Pattern
from modelc.ir.program import Function, table
from modelc.motion.binding import Target
from modelc.motion.flow import Flow
from modelc.threads import cached_property


def has_sensitivities(dynamics: Dynamics, params: Sequence[int]) -> bool:
    """They need a saltation matrix, which they lack, at a jump whose time can move."""
    surfaces = dynamics.surfaces
    moved = indices_in([clock.guard for clock in surfaces.clocks], "parameter")
    jumps = dynamics.jumps or dynamics.momenta or surfaces.jumps_with_state
    return not (jumps or moved.intersection(params))


class Sensitivities(Flow):
    """The state, then its derivative in each direction: by a parameter, or for -1 by none.

    Guards and observations read only the state itself, which comes first.
    """

    def __init__(self, dynamics: Dynamics, surfaces: Surfaces, directions: Sequence[int]) -> None:
        dynamics, surfaces = replace(dynamics, events=()), replace(surfaces, crossings=(), ticks=())
        super().__init__(dynamics, Target(), surfaces)
        self._base = Flow(dynamics, self.target, surfaces)
        self._directions = table("directions", directions)
        self.n *= 1 + len(directions)

    def _extended(self, function: Function, *, in_place: bool) -> Function:
        n = self._base.n
        f = Builder(f"{function.name}_and_slopes", function.summary)
        t, y = f.scalar("t"), (f.output if in_place else f.input)("y", self.n)
        context = self.accept_context(f)
        out = y if in_place else f.output("dydt", self.n)
        own, dy, result, slope = (f.scratch(name, n) for name in ("own", "dy", "result", "slope"))
        dp, tangent = f.scratch("dp", self.p.size), self.tangents.of(function, ["y", "p", "dydt"])
        rest = [dy, dp] if in_place else [result, dy, dp, slope]
        for k in f.range(self._directions.size, name="k"):
            for i in f.range(n, parallel=True):
                f.update({own[i]: y[i], dy[i]: y[(k + 1) * n + i]})
            for j in f.range(dp.size, name="j"):
                f.set(dp[j], select(self._directions[k].eq(j), 1.0, 0.0))
            f.call(tangent, t, own, *context, *rest, hot=True)
            for i in f.range(n, parallel=True):
                f.set(out[(k + 1) * n + i], (dy if in_place else slope)[i])
        f.copy(out, own if in_place else result)
        return f.finish()

    @cached_property
    def derivative(self) -> Function:
        return self._extended(self._base.derivative, in_place=False)

    @cached_property
    def coupling(self) -> Pattern | None:
        """A derivative's rate depends on the same of its own kind, and on those states."""
        own, firsts = self._base.coupling, range(0, self.n, self._base.n)
        return own and [bits | bits << first for first in firsts for bits in own]

    @cached_property
    def project(self) -> Function | None:
        return self._base.project and self._extended(self._base.project, in_place=True)
