"""Whole programs: of a stepper, of a run, of an export."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from modelc import limits
from modelc.driver.entry_points import EntryPoints
from modelc.driver.loop import Driver
from modelc.driver.shared_step import SharedStep
from modelc.events.clock import Clocks
from modelc.events.contacts.sharing import share_loads
from modelc.events.firings import Firings
from modelc.events.momenta import Momenta
from modelc.events.settling import Settling
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics, indices_in
from modelc.ir.passes.finalise import finalise
from modelc.ir.passes.lean import lean
from modelc.ir.program import Function, Program
from modelc.methods.catalogue import Method
from modelc.motion.binding import Formula, Target
from modelc.motion.flow import Flow
from modelc.motion.run import Run

_FIELDS_OF_THE_CALLER = (
    "t",
    "y",
    "p",
    "t_end",
    "dt",
    "status",
    "rtol",
    "atol",
    "max_dt",
    "follows_size",
)


def stepper_program(flow: Flow, method: Method | None, names: Sequence[str]) -> Program:
    """Some of the `EntryPoints`, with `prepare`, which completes `p` for them."""
    points = EntryPoints(flow, method)
    entries = {name: getattr(points, name) for name in names}
    return finalise(Program({**entries, "prepare": flow.preparation()}), rolls=True)


def run_program(flow: Flow, method: Method, *, orthonormal: bool = False) -> Program:
    """`start` and `resume`, which record into buffers."""
    driver = Driver(method.scheme(flow), records=True, orthonormal=orthonormal)
    resume, start = driver.resume, driver.start
    assert driver.recorder
    f = Builder("begin", "Prepare the constants, start, and go on for the first budget.")
    buffers = driver.recorder.accept_buffers(f)
    driver.run.p.size = flow.p.size
    f.call(flow.preparation(), driver.run.p)
    f.call(start, *buffers)
    f.call(resume, *buffers)
    return finalise(Program({"start": f.finish(), "resume": resume}, driver.run.record), rolls=True)


def export_program(
    dynamics: Dynamics,
    method: Method,
    target: Target,
    choose: Callable[[EntryPoints], Mapping[str, Function]],
) -> Program:
    """The entry points chosen, and a `start` and a `proceed` that record nothing."""
    flow = Flow(dynamics, target, dynamics.surfaces.located(adaptive=method.adaptive))
    plain = Flow(dynamics, target) if flow.has_modes else flow
    shared = SharedStep(plain, flow, method) if SharedStep.suits(plain, flow, method) else None
    entries = choose(EntryPoints(plain, method, shared))
    driver = Driver(method.scheme(flow), records=False, shared=shared)
    entries = {**entries, "start": driver.start, "proceed": driver.one_pass}
    if flow.contact_rows and indices_in(dynamics.outputs.values(), "rate"):
        del entries["outputs"]
        entries["settled_outputs"] = _settled_outputs(driver.run)
    most_steps = limits.ADAPTIVE_STEPS if method.adaptive else limits.FIXED_STEPS
    program = finalise(Program(entries, driver.run.record))
    shown = [*_FIELDS_OF_THE_CALLER, *["event"] * bool(dynamics.events)]
    return lean(program, shown, {"max_steps": most_steps})


def _settled_outputs(run: Run) -> Function:
    """An acceleration depends on what rests or sticks, which a run settles as it starts."""
    flow, outputs = run.flow, list(run.flow.dynamics.outputs.values())
    inner = Formula(flow, "compute_outputs", "")
    dydt = inner.symbols["rate"] = inner.input("dydt", flow.n)
    inner.assign(inner.output("out", len(outputs)), outputs)
    f = Builder("settled_outputs", "The outputs at the state of a run that has started.")
    f.call(flow.derivative, run.now, run.y, *run.context, dydt := f.scratch("dydt", dydt.size))
    f.call(inner.finish(), run.now, run.y, *run.context, dydt, f.output("out", len(outputs)))
    return f.finish()


def observer_program(flow: Flow) -> Program:
    """`observe(t, y, p, dydt, multipliers)`, with the modes that a run from there would have."""
    dynamics = flow.dynamics
    run = Run(flow)
    f = Builder("observe_state", "Settle the modes at a state, and evaluate the motion there.")
    t = f.scalar("t")
    f.copy(run.y, f.input("y", flow.n))
    f.copy(run.p, f.input("p", flow.p.size))
    f.update({run.t: t, run.t_start: t, run.t_new: t, run.t_end: t + (1 + abs(t))})
    f.update({run.direction: 1.0, run.status: 0})
    flow.clear_modes(f, run.modes)
    if flow.surfaces.clocks:
        Clocks(run).start(f)
        if dynamics.momenta:
            Momenta(run).enter(f, t, run.y)
    settling = Settling(run, Firings(run, None), None)
    for kind in settling.kinds:
        kind.start(f)
    settling.restart(f)
    if flow.directions:
        _observe_tangents(f, run)
        return finalise(Program({"observe": f.finish()}, run.record), rolls=True)
    run.observe(f, seen := flow.observation.remade(f.scratch))
    if flow.contact_rows and flow.surfaces.contacts:
        share_loads(f, run, flow.contact_rows, seen)
    count = len(dynamics.rows)
    f.copy(f.output("dydt", flow.n), seen.dydt)
    f.assign(f.output("multipliers", count), [*seen.multipliers, *seen.forces][:count])
    return finalise(Program({"observe": f.finish()}, run.record), rolls=True)


def _observe_tangents(f: Builder, run: Run) -> None:
    flow, count = run.flow, len(run.flow.dynamics.rows)
    one = Builder("observe_rows", "dy/dt, and the multipliers of the constraints and contacts.")
    t, y, context = one.scalar("t"), one.input("y", flow.n), flow.accept_context(one)
    one.call(flow.observe, t, y, *context, *(seen := flow.observation.remade(one.scratch)))
    one.copy(one.output("dydt", seen.dydt.size), seen.dydt)
    one.assign(one.output("multipliers", count), [*seen.multipliers, *seen.forces][:count])
    out = f.output("dydt", flow.n), f.output("multipliers", count * flow.n // seen.dydt.size)
    carried = flow.carried(one.finish(), ["y", "dydt"], ["multipliers"])
    f.call(carried, run.now, run.y, *run.context, *out)
