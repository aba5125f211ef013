"""`mc.sweep`: many runs at once."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from typing import Any

from modelc import limits
from modelc.errors import ModelError
from modelc.mechanics.arguments import brief
from modelc.motion.status import Status
from modelc.runtime import doubts
from modelc.runtime.ensemble import Ensemble
from modelc.runtime.memory import allocating
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.scheduler import Job, Scheduler
from modelc.runtime.single_run import Progress
from modelc.runtime.start import Start
from modelc.runtime.values import whole_number


def sweep(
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
    threads: int | None = None,
    executor: Any = None,
    max_events: int = 0,
    progress: Progress | None = None,
) -> Ensemble:
    """Run a model for every combination of the arrays in `initial` and `params`, as they broadcast.

    It takes `simulate`'s arguments, and keeps each member's end, its samples at `t_eval` and its
    first `max_events` events. One member's failure stops no other. It uses all cores or
    `threads`, or an `executor`: a `concurrent.futures.Executor` or a Dask `Client`.
    """
    compiled = compiled_of(model)
    plan = Plan(compiled, t, dt, method, rtol, atol, t_eval, max_dt, max_steps)
    max_events = whole_number(max_events, "max_events", 0)
    job = Job(plan, max_events, len(model.states), compiled.dynamics.logs)
    start = Start(compiled, initial, params, arrays=True)
    threads = None if threads is None else whole_number(threads, "threads", 1)
    count = math.prod(start.shape)
    if start.shape:
        start.check_time(plan.t0)
    else:
        start.single(plan.t0)
    doubts.warn_of_mass_ratio(compiled, start.params)
    remedy = "Sweep fewer at a time, or keep fewer samples and events."
    with allocating(count * job.member_bytes, f"The results of {count:,} members", remedy):
        scheduler = Scheduler(model, job, start, progress, plan.t0)
        if count and executor is None:
            scheduler.run_here(compiled.run_in_lanes(plan.method), threads)
        elif count:
            scheduler.run_on(_as_executor(executor))
        if count and (scheduler.outcomes.codes == Status.CONTRADICTION).all():
            start.check(start.members(slice(0, 1), plan.t0)[2])
        return scheduler.ensemble()


def _as_executor(executor: Any) -> Executor:
    if hasattr(executor, "get_executor"):
        # A Dask client's own futures do not work with concurrent.futures.wait.
        executor = executor.get_executor(pure=False)
    if not isinstance(executor, Executor):
        raise ModelError(
            "executor must be a concurrent.futures.Executor or a Dask Client, not "
            f"{brief(executor)}."
        )
    return executor
