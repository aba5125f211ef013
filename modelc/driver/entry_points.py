"""The entry points of steppers and exports. Each takes all that it needs, and keeps nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from modelc.driver.shared_step import SharedStep
from modelc.ir.builder import Builder
from modelc.ir.dynamics import indices_in
from modelc.ir.graph import ZERO, Kind, Node, select
from modelc.ir.program import Array, Function, table
from modelc.methods.catalogue import Method
from modelc.motion import inverse
from modelc.motion.binding import Context, Formula
from modelc.motion.flow import Flow
from modelc.motion.run import Step
from modelc.motion.start import Misses, consistent_start
from modelc.motion.status import Status
from modelc.threads import cached_property

_MOST_LISTED_VALUES = 24  # initial ones, a line each; more go into a table


class EntryPoints:
    """Only `step` and `step_jacobian` need the method. A status is 0, or a failure."""

    def __init__(
        self, flow: Flow, method: Method | None = None, shared: SharedStep | None = None
    ) -> None:
        self.flow, self._method, self._shared = flow, method, shared

    def _status(self, f: Builder, t: Node, y: Array, context: Context) -> Node:
        is_massless = self.flow.lacks_inertia(f, t, y, context)
        return select(is_massless, Status.SINGULAR, self.flow.failure(context.modes))

    @cached_property
    def rhs(self) -> Function:
        """(t, y, p, dydt) -> status"""
        flow, f = self.flow, Builder("evaluate_rhs", "")
        t, y, context = f.scalar("t"), f.input("y", flow.n), flow.own_context(f)
        f.call(flow.derivative, t, y, *context, f.output("dydt", flow.n), hot=True)
        return f.finish(self._status(f, t, y, context))

    @cached_property
    def step(self) -> Function:
        """(t, y, dt, p) -> status"""
        return self._step(self._shared)

    def _step(self, shared: SharedStep | None) -> Function:
        assert self._method
        what = "" if shared else f"One step of {self._method.title}, in place."
        flow, f = self.flow, Builder("take_step", what)
        t, y, dt = f.scalar("t"), f.output("y", flow.n), f.scalar("dt")
        if shared:
            context = shared.alone(f, t, y, dt)
        else:
            scheme = self._method.scheme(flow)
            context, slope = flow.own_context(f), f.scratch("k1", flow.n)
            if scheme.needs_slope:
                f.call(flow.derivative, t, y, *context, slope, hot=True)
            scheme.step(f, Step(t, dt, t + dt, y, y, slope, None, context))
        if flow.project:
            f.call(flow.project, t + dt, y, *context)
        return f.finish(self._status(f, t, y, context))

    def values(self, name: str, make: Callable[[Formula], Sequence[Node]]) -> Function:
        """(t, y, p, out): expressions in the time, the state and its derivative."""
        f = Formula(self.flow, f"compute_{name}", "", modeless=True)
        nodes = make(f)
        if indices_in(nodes, "rate"):
            dydt = f.symbols["rate"] = f.scratch("dydt", self.flow.n)
            f.call(self.rhs, f.t, f.y, f.p, dydt)
        f.assign(f.output("out", len(nodes)), nodes)
        return f.finish()

    @property
    def energy(self) -> Function:
        return self.values("energy", lambda f: [self.flow.motion.energy(f)])

    @property
    def mass_matrix(self) -> Function:
        return inverse.mass_matrix(self.flow)

    @property
    def inverse_dynamics(self) -> Function:
        return inverse.inverse_dynamics(self.flow, self.rhs)

    @property
    def jacobian(self) -> Function:
        return self._columns("rhs_columns", self.rhs)

    @property
    def step_jacobian(self) -> Function:
        return self._columns("step_columns", self._step(None))

    def _columns(self, name: str, function: Function) -> Function:
        """(t, y, [dt,] p, first, count, matrix). Columns number the states, then the parameters."""
        assert not self.flow.target.hoists
        n, steps = self.flow.n, function is not self.rhs
        f = Builder(name, "Exact derivatives by `count` of the states and parameters, row-major.")
        t, y = f.scalar("t"), f.input("y", n)
        dt, p = [f.scalar("dt")] if steps else [], f.accept(self.flow.p)
        first, count = f.scalar("first", Kind.INT), f.scalar("count", Kind.INT)
        matrix, dp = f.output("matrix", 0), f.scratch("dp", p.size)
        value, dy, column = (f.scratch(name, n) for name in ("value", "dy", "column"))
        tangent = self.flow.tangents.of(function, ["y", "p", "dydt"])
        args: list[Node | Array]
        args = [t, value, *dt, p, dy, dp] if steps else [t, y, p, value, dy, dp, column]
        status = f.variable("status", Status.RUNNING)
        for j in f.range(count, name="j"):
            for seed, offset in ((dy, 0), (dp, n)):
                for i in f.range(seed.size):
                    f.set(seed[i], select((offset + i).eq(first + j), 1.0, 0.0))
            f.copy(value, y)
            f.set(status, f.result_of("outcome", tangent, *args))
            for i in f.range(n):
                f.set(matrix[i * count + j], (dy if steps else column)[i])
        return f.finish(status)

    @cached_property
    def make_consistent(self) -> Function:
        return consistent_start(self.flow)

    @property
    def start_tangent(self) -> Function:
        """The same, and after its arguments the tangents of y and p."""
        return self.flow.tangents.of(consistent_start(self.flow, for_tangents=True), ["y", "p"])

    def declared_state(self, numbers: Sequence[float], formulas: Mapping[int, Node]) -> Function:
        """(p, y)"""
        f = Builder("declared_state", "The initial values, as declared.")
        _, y = f.accept(self.flow.p), f.output("y", self.flow.n)
        if y.size > _MOST_LISTED_VALUES:
            f.copy(y, table("initial_values", numbers))
            f.update({y[i]: formula for i, formula in formulas.items()})
        else:
            f.assign(y, [formulas.get(i, number) for i, number in enumerate(numbers)])
        return self.flow.bind(f.finish(), ZERO)

    def complete_state(self, free: Iterable[bool]) -> Function:
        """(t, p, y) -> status"""
        f = Builder("complete_state", "Solve for any initial values that constraints decide.")
        t, p, y = f.scalar("t"), f.accept(self.flow.p), f.output("y", self.flow.n)
        if not (misses := list(Misses.of(self.flow.dynamics).remade(f.scratch, "missed_"))):
            return f.finish(Status.RUNNING)
        flags = table("free_states", free)
        is_met = f.result_of("is_met", self.make_consistent, t, y, flags, p, *misses)
        return f.finish(select(is_met, Status.RUNNING, Status.CONTRADICTION))
