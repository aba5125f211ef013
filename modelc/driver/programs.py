"""The functions that a stepper or an export offers, gathered into programs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from modelc.driver.loop import Driver
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, indices_in
from modelc.ir.finalise import finalise
from modelc.ir.graph import ZERO, Kind, Node, select
from modelc.ir.program import Array, Function, Program, Record, table
from modelc.methods.catalogue import METHODS, Method
from modelc.motion.binding import Target
from modelc.motion.flow import Context, System
from modelc.motion.run import Step
from modelc.motion.start import assembly
from modelc.motion.status import Status


class Members:
    """Functions that stand alone: each takes all it needs, and keeps nothing between calls."""

    def __init__(self, system: System, method: Method) -> None:
        self.system, self.method, self.n = system, method, system.n

    def _status(self, f: Builder, t: Node, y: Array, context: Context) -> Node:
        is_regular = self.system.is_regular(context)
        if self.system.has_inertia and self.system.target.hoists:
            is_regular &= f.result_of("moves", self.system.has_inertia, t, y, *context)
        return select(is_regular, 0, int(Status.SINGULAR))

    @cached_property
    def rhs(self) -> Function:
        f = Builder("evaluate_rhs", "dy/dt. Returns 0, or a failure.")
        t, y, context = f.scalar("t"), f.input("y", self.n), self.system.own_context(f)
        f.call(self.system.derivative, t, y, *context, f.output("dydt", self.n), hot=True)
        return f.finish(self._status(f, t, y, context))

    @cached_property
    def step(self) -> Function:
        system, scheme = self.system, self.method.scheme(self.system)
        f = Builder("take_step", f"One step of {self.method.title}, in place.")
        t, y, dt, context = (
            f.scalar("t"),
            f.output("y", self.n),
            f.scalar("dt"),
            system.own_context(f),
        )
        slope = f.scratch("k1", self.n)
        if scheme.needs_slope:
            f.call(system.derivative, t, y, *context, slope, hot=True)
        scheme.step(f, Step(t, dt, t + dt, y, y, slope, None, context))
        if system.project:
            f.call(system.project, t + dt, y, *context)
        return f.finish(self._status(f, t, y, context))

    def values(self, name: str, summary: str, nodes: Sequence[Node]) -> Function:
        """(t, y, p, out): expressions in the time, the state and its derivative."""
        f = Builder(name, summary)
        t, y = f.scalar("t"), f.input("y", self.n, self.system.dynamics.states)
        p, dydt = f.accept(self.system.constants.array), f.scratch("dydt", self.n)
        if indices_in(nodes, "rate"):
            f.call(self.rhs, t, y, p, dydt)
        f.assign(f.output("out", len(nodes)), nodes)
        return self.system.bind(f.finish(), t, y, rate=dydt)

    @cached_property
    def jacobian(self) -> Function:
        return self._columns("rhs_columns", self.rhs)

    @cached_property
    def step_jacobian(self) -> Function:
        return self._columns("step_columns", self.step)

    def _columns(self, name: str, function: Function) -> Function:
        """(t, y, [dt,] p, first, count, matrix). Columns number the states, then the parameters."""
        assert not self.system.target.hoists, "hoisted values would hide the parameters"
        n, steps = self.n, function is not self.rhs
        f = Builder(name, "Exact derivatives by `count` of the states and parameters, row-major.")
        t, y = f.scalar("t"), f.input("y", n)
        dt = [f.scalar("dt")] if steps else []
        p = f.accept(self.system.constants.array)
        first, count, matrix = (
            f.scalar("first", Kind.INT),
            f.scalar("count", Kind.INT),
            f.output("matrix", 0),
        )
        value, dy, dp, column = (
            f.scratch(*a) for a in (("value", n), ("dy", n), ("dp", p.size), ("column", n))
        )
        tangent, status = (
            self.system.tangents.of(function, ["y", "p", "dydt"]),
            f.variable("status", 0),
        )
        for j in f.range(count, name="j"):
            for seed, offset in ((dy, 0), (dp, n)):
                for i in f.range(seed.size):
                    f.set(seed[i], select((offset + i).eq(first + j), 1.0, 0.0))
            f.copy(value, y)
            args: list[Node | Array]
            args = [t, value, *dt, p, dy, dp] if steps else [t, y, p, value, dy, dp, column]
            f.set(status, f.result_of("outcome", tangent, *args))
            for i in f.range(n):
                f.set(matrix[i * count + j], (dy if steps else column)[i])
        return f.finish(status)

    @cached_property
    def assemble(self) -> Function:
        return assembly(self.system)

    def initial(
        self, numbers: Sequence[float], formulas: Mapping[int, Node], free: Iterable[bool]
    ) -> dict[str, Function]:
        """(p, y): the declared values. `assemble` (t, p, y) -> status completes them."""
        dynamics = self.system.dynamics
        f = Builder("declared_state", "The initial values, as declared.")
        p, y = f.accept(self.system.constants.array), f.output("y", self.n)
        if self.n > 24:
            f.copy(y, table("initial_values", numbers))
            f.assign([y[i] for i in formulas], formulas.values())
        else:
            f.assign(y, [formulas.get(i, number) for i, number in enumerate(numbers)])
        declared = self.system.constants.bind(f.finish(), ZERO, {})
        f = Builder(
            "complete_state", "Solve for the initial values that constraints decide, if any."
        )
        t, p, y = f.scalar("t"), f.accept(p), f.output("y", self.n)
        status: Node | int = 0
        if dynamics.constraints or dynamics.contacts:
            gaps = f.scratch("gaps", 2 * len(dynamics.constraints) + len(dynamics.contacts))
            is_met = f.result_of("is_met", self.assemble, t, y, table("free_states", free), p, gaps)
            status = select(is_met, 0, int(Status.CONTRADICTION))
        return {"initial": declared, "assemble": f.finish(status)}


def stepper_program(
    dynamics: Dynamics, method: Method, names: Sequence[str], *, hoists: bool
) -> Program:
    """Some of `Members`, with `prepare`, which completes `p` for them."""
    members = Members(System(dynamics, Target(hoists)), method)
    entries = {name: getattr(members, name) for name in names}
    return finalise(
        Program({**entries, "prepare": members.system.constants.preparation()}, Record())
    )


def run_program(system: System, method: Method) -> Program:
    """`start` and `resume`, which record into buffers."""
    driver = Driver(method.scheme(system), records=True)
    resume, start = driver.resume, driver.start
    assert driver.recorder
    f = Builder("begin", "Prepare the constants, and start.")
    buffers = driver.recorder.accept_buffers(f)
    _prepare(f, driver)
    f.call(start, *buffers)
    return finalise(Program({"start": f.finish(), "resume": resume}, driver.run.record))


def export_program(
    dynamics: Dynamics,
    method: Method,
    target: Target,
    initial: tuple[Sequence[float], Mapping[int, Node], Sequence[bool]],
    values: Mapping[str, Sequence[Node]],
    *,
    jacobians: bool,
) -> Program:
    """All that an exported file holds. Each of `values` becomes a function of that name."""
    frozen = System(dynamics, target, frozen=True, kinks=method.adaptive)
    members = Members(System(dynamics, target) if frozen.has_modes else frozen, method)
    entries = {"rhs": members.rhs, "step": members.step, **members.initial(*initial)}
    entries |= {
        name: members.values(f"compute_{name}", f"The {name}.", nodes)
        for name, nodes in values.items()
    }
    if jacobians:
        entries |= {"jacobian": members.jacobian, "step_jacobian": members.step_jacobian}
    driver = Driver(method.scheme(frozen), records=False)
    return finalise(
        Program({**entries, "start": driver.start, "resume": driver.resume}, driver.run.record)
    )


def observer_program(dynamics: Dynamics) -> Program:
    """`observe(t, y, p, out)`: dy/dt and the multipliers, with modes chosen as in a run."""
    system = System(dynamics, Target(), frozen=True)
    driver = Driver(METHODS["euler"].scheme(system), records=False)
    run, start, observe = driver.run, driver.start, system.observe
    f = Builder("observe_state", "Settle the modes at a state, and evaluate the motion there.")
    t, y, p = f.scalar("t"), f.input("y", system.n), f.input("p", len(dynamics.params))
    out = f.output("out", system.gap_accelerations)
    f.assign([run.t, run.t_end, run.dt], [t, t + (1 + abs(t)), 1 + abs(t)])
    f.copy(run.y, y)
    f.copy(run.p, p)
    _prepare(f, driver)
    f.call(start)
    observed = f.scratch("observed", system.observed)
    f.call(observe, t, run.y, *run.context, observed)
    f.copy(out, observed)
    return finalise(Program({"observe": f.finish()}, run.record))


def _prepare(f: Builder, driver: Driver) -> None:
    constants = driver.system.constants
    driver.run.p.size = constants.array.size
    f.call(constants.preparation(), driver.run.p)
