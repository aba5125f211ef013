"""`mc.simulate`."""

from __future__ import annotations

from typing import Any

from modelc import limits
from modelc.runtime import doubts
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import plan_for
from modelc.runtime.single_run import Progress, SingleRun
from modelc.runtime.single_run import _resample as _resample  # Older pickles look for it here.
from modelc.runtime.start import Start
from modelc.runtime.tangents import TangentRun, Variations, method_for_tangents
from modelc.runtime.trajectory import Trajectory


def simulate(
    model: Model,
    t: Any,
    *,
    dt: float | None = None,
    method: str | None = None,
    rtol: float = limits.RTOL,
    atol: Any = None,
    t_eval: Any = None,
    initial: Any = None,
    params: Any = None,
    max_dt: float | None = None,
    max_steps: int | None = None,
    progress: Progress | None = None,
    wrt: Any = None,
) -> Trajectory:
    """Run a model in native code, to the end time `t` or over `t=(t0, t1)`.

    With `dt` the method is RK4 by default; without, an adaptive one that holds `rtol` and `atol`.
    By default `atol` follows each state's size. Every step is kept unless `t_eval` lists the times
    wanted. `initial` and `params` override the model's values. `progress` is called now and then
    with the share that is done. With `wrt`, the run's `sensitivity` holds its derivatives by those
    parameters and initial values.
    """
    compiled = compiled_of(model)
    method = method if wrt is None else method_for_tangents(method, dt)
    plan = plan_for(compiled, t, dt, method, rtol, atol, t_eval, max_dt, max_steps)
    start = Start(compiled, initial, params)
    p, y = start.single(plan.t0)
    doubts.warn_of_mass_ratio(compiled, p)
    if wrt is None:
        return SingleRun(model, plan, p, y, unset=start.unset).finish(progress)
    by = Variations(compiled, wrt)
    seeds = by.at_start(start, plan.t0, p, y)
    run = TangentRun(model, plan, p, y, by.directions, seeds, names=by.names, unset=start.unset)
    trajectory = run.finish(progress)
    run.warn_of_doubts()
    return trajectory
