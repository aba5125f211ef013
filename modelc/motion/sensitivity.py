"""A flow extended by tangents: the derivatives of its state with respect to some quantities."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, Surfaces
from modelc.ir.graph import ZERO, Node, real
from modelc.ir.matrices.sparsity import Pattern
from modelc.ir.program import Array, Function, table
from modelc.motion.binding import Target
from modelc.motion.flow import Flow
from modelc.threads import cached_property

BY_NO_PARAMETER = -1  # the direction of a tangent that only starts from a change of the state


class Sensitivities(Flow):
    """The state, then a tangent for each direction, which is the number of a parameter.

    Where events can end a step, one more follows: the *timing* tangent, by the time of the event.
    It means something only while that event is applied. Guards read only the state itself.
    """

    def __init__(
        self, dynamics: Dynamics, surfaces: Surfaces, directions: Sequence[int], lanes: int = 1
    ) -> None:
        super().__init__(dynamics, Target(lanes=lanes), surfaces)
        self._base, self.directions = Flow(dynamics, self.target, surfaces), directions
        self.has_timing = surfaces.has_events or bool(surfaces.clocks)
        self._seeds = table("directions", [*directions, BY_NO_PARAMETER])
        self._columns = len(directions) + self.has_timing
        self.n *= 1 + self._columns

    def each_tangent(
        self, f: Builder, *, with_timing: bool = False
    ) -> Iterator[tuple[Node, Array]]:
        """A loop that gives each one's number, and the parameters' derivatives in its direction."""
        dp = f.scratch("dp", self.p.size)
        for k in f.range(self._columns if with_timing else len(self.directions), name="k"):
            for j in f.range(dp.size, name="j"):
                f.set(dp[j], real(self._seeds[k].eq(j)))
            yield k, dp

    def carried(
        self,
        function: Function,
        states: Collection[str],
        others: Collection[str] = (),
        *,
        at_events: bool = False,
    ) -> Function:
        n, is_timed = self._base.n, at_events and self.has_timing
        f = Builder(f"{function.name}_and_tangents", function.summary)
        args: list[Node | Array] = []
        parts: dict[str, tuple[Array, Array, Array]] = {}  # the whole, its value, and one tangent
        for param in function.params:
            if not isinstance(param, Array):
                args.append(f.scalar(param.name, param.kind))
            elif param.name in states or param.name in others:
                size = n if param.name in states else param.size
                whole = f.accept(Array(param.name, size * (1 + self._columns), param.writable))
                parts[param.name] = whole, f.scratch("own", size), f.scratch("tangent", size)
                args.append(parts[param.name][1])
            else:
                args.append(f.accept(Array(param.name, param.size, param.writable)))
        # The edges of a window are the times of clocks, and so move with the event.
        windows = {p.name: f.scratch("shift", 2) for p in function.params if "window" in p.name}
        for k, dp in self.each_tangent(f, with_timing=is_timed):
            slopes: dict[str, Node | Array] = {"p": dp}
            if is_timed:
                slopes |= {"t": (dt := real(k.eq(len(self.directions)))), **windows}
                f.update({edge: dt for shift in windows.values() for edge in shift})
            for name, (whole, own, tangent) in parts.items():
                slopes[name] = tangent
                for i in f.range(own.size * (name != "dydt"), parallel=True):
                    f.update({own[i]: whole[i], tangent[i]: whole[(k + 1) * own.size + i]})
            in_order = [slopes[param.name] for param in function.params if param.name in slopes]
            f.call(self.tangents.of(function, slopes), *args, *in_order, hot=True)
            for whole, own, tangent in parts.values():
                for i in f.range(own.size * whole.writable, parallel=True):
                    f.set(whole[(k + 1) * own.size + i], tangent[i])
        for whole, own, _ in (part for part in parts.values() if part[0].writable):
            f.copy(whole, own)
            for i in f.range(own.size * (self.has_timing and not is_timed), parallel=True):
                f.set(whole[self._columns * own.size + i], ZERO)
        return f.finish()

    @cached_property
    def derivative(self) -> Function:
        return self.carried(self._base.derivative, ["y", "dydt"])

    @cached_property
    def coupling(self) -> Pattern | None:
        """A derivative's rate depends on the same of its own kind, and on those states."""
        own, firsts = self._base.coupling, range(0, self.n, self._base.n)
        return own and [bits | bits << first for first in firsts for bits in own]

    @cached_property
    def project_on_constraints(self) -> Function | None:
        own = self._base.project_on_constraints
        return own and self.carried(own, ["y"], at_events=True)

    @cached_property
    def project_on_all(self) -> Function | None:
        if not self.modes.held.size:
            return self.project_on_constraints
        assert self._base.project_on_all
        return self.carried(self._base.project_on_all, ["y"], at_events=True)
