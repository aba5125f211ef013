"""Lyapunov exponents, from tangents that a native run keeps orthonormal."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from modelc import limits
from modelc.analysis.equilibration import balancing_scales
from modelc.analysis.steady.balance import Balance
from modelc.analysis.steady.reduction import Reduction
from modelc.errors import IntegrationError, ModelError
from modelc.mechanics.options import as_number
from modelc.motion.roughness import Roughness
from modelc.motion.sensitivity import BY_NO_PARAMETER
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Kernel
from modelc.runtime import failures
from modelc.runtime.ensemble import Outcomes
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan, time_span
from modelc.runtime.scheduler import Job, Scheduler
from modelc.runtime.single_run import Progress
from modelc.runtime.start import Start
from modelc.runtime.tangents import (
    method_for_tangents,
    tangent_settings,
    unseen_jump,
    with_tangents,
)
from modelc.runtime.values import whole_number

_MEMBERS_TRIED = 64  # of a sweep, for one whose start gives the states their weights


@dataclass(frozen=True)
class _Exponents(Job):
    """Its `plan` is the part that counts, and each outcome's `final` holds the exponents."""

    transient: Plan | None
    weights: Floats
    seeds: Floats
    coincidences: list[int] = field(default_factory=list)  # of each batch: the runs that had one

    def batch(self, kernel: Kernel, p: Floats, y: Floats, go_on: Callable[[Batch], bool]) -> Batch:
        batch, n = Batch(kernel, len(y), times=0, rows=0, log_rows=0), y.shape[1]
        batch.go_on, tangents = go_on, np.broadcast_to(self.seeds, (len(y), *self.seeds.shape))
        for plan in filter(None, (self.transient, self.plan)):
            settings = tangent_settings(plan, kernel) | {"weights": self.weights}
            batch.begin(settings, plan.native_times(), p, with_tangents(kernel, y, tangents))
            batch.finish()
            is_done = batch.read("status") == Status.DONE
            if not is_done.any():
                break
            y = np.where(is_done, batch.read("y")[:, :n], np.nan)
            tangents = batch.read("y")[:, n : n + self.seeds.size].reshape(tangents.shape)
            # One that the transient has wiped out gets another chance.
            tangents = np.where(
                tangents.any(axis=2, keepdims=True), tangents, self.seeds + self.seeds[::-1] / 3
            )
        causes = batch.read("rough_cause")
        self.coincidences.append(int((causes > Roughness.GRAZING).any(axis=1).sum()))
        return batch

    def warn_of_coincidences(self) -> None:
        """A graze is passed over: a long run has some, and each changes the average but little."""
        if count := sum(self.coincidences):
            warnings.warn(
                f"Events coincide in {'a run' if count == 1 else f'{count:,} runs'}, where "
                "nearby runs would meet them in turn, so the exponents may be wrong. Move the "
                "start slightly, off any symmetry.",
                RuntimeWarning,
                stacklevel=3,
            )

    def run(
        self, kernel: Kernel, p: Floats, y: Floats, is_broken: Any, go_on: Callable[[Batch], bool]
    ) -> Outcomes:
        batch = self.batch(kernel, p, np.where(is_broken[:, None], np.nan, y), go_on)
        outcomes = self.allocate(len(y))
        outcomes.codes[:], outcomes.final[:] = batch.read("status")[:, 0], self.exponents(batch)
        return outcomes

    def exponents(self, batch: Batch) -> Floats:
        rates = -np.sort(-batch.read("growth")) / abs(self.plan.t1 - self.plan.t0)
        return np.where(batch.read("status") == Status.DONE, rates, np.nan)


def _measure(model: Model, t: float, p: Floats, y: Floats) -> tuple[Floats, int]:
    """Weights that make the states comparable in any units, and how many are independent."""
    balance = Balance(model, dict(zip(model.params, p.tolist(), strict=True)))
    slopes = np.nan_to_num(balance.jacobian(y, t), posinf=0, neginf=0)
    return 1 / balancing_scales(slopes), len(Reduction(balance, y).independent)


def lyapunov(
    model: Model,
    t: Any,
    *,
    count: int | None = None,
    skip: float = 0,
    initial: Any = None,
    params: Any = None,
    dt: float | None = None,
    method: str | None = None,
    rtol: float = limits.RTOL,
    atol: Any = None,
    max_steps: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Floats:
    """The largest `count` exponents, or all, descending: averages over a time `t` after `skip`.

    `initial` and `params` may hold arrays, as in a sweep. The exponents are then the last axis.
    """
    if np.size(t) > 2:
        raise ModelError("lyapunov takes one time t to average over. Call it once for each.")
    compiled, (t0, t1) = compiled_of(model), time_span(t)
    if (skip := as_number(skip, "skip")) < 0 or t1 == t0:
        raise ModelError("lyapunov needs a time t to average over, and a skip of 0 or more.")
    skip, method = math.copysign(skip, t1 - t0), method_for_tangents(method, dt)
    transient, plan = (
        Plan(compiled, span, dt, method, rtol, atol, [], None, max_steps)
        for span in ((t0, t0 + skip), (t0 + skip, t1 + skip))
    )
    start = Start(compiled, initial, params, arrays=True)
    size, n = math.prod(start.shape), len(model.states)
    if not size:
        raise ModelError("The arrays in initial and params are empty. Give at least one value.")
    start.check_time(t0)
    ps, ys, missed = start.members(slice(0, min(size, _MEMBERS_TRIED)), t0)
    if (is_void := missed.is_broken | ~np.isfinite(np.hstack([ps, ys])).all(axis=1)).all():
        start.check(missed)
        raise ModelError("The initial values and the parameters must be finite.")
    weights, most = _measure(model, t0, ps[np.argmin(is_void)], ys[np.argmin(is_void)])
    count = most if count is None else whole_number(count, "count", 1)
    if count > most:
        raise ModelError(f"count is {count}, but {model.name} has {most} independent states.")
    # Fewer tangents than states must not start in a subspace that misses the fastest growth.
    seeds = np.eye(n) if count == n else np.random.default_rng(0).normal(size=(count, n))
    job = _Exponents(plan, 0, count, 0, transient if skip else None, weights, seeds / weights)
    lanes = compiled.lanes_for(method) if size > 1 else 1
    kernel = compiled.run_with_tangents(method, (BY_NO_PARAMETER,) * count, lanes, orthonormal=True)
    if doubt := unseen_jump(compiled):
        warnings.warn(doubt, RuntimeWarning, stacklevel=2)
    if not start.shape:
        exponents = _of_one_run(model, job, kernel, ps, ys, progress)
        job.warn_of_coincidences()
        return exponents
    scheduler = Scheduler(model, job, start, progress, t0)
    scheduler.run_here(kernel, None if threads is None else whole_number(threads, "threads", 1))
    job.warn_of_coincidences()
    if failed := np.count_nonzero(scheduler.outcomes.codes != Status.DONE):
        warnings.warn(
            f"{failed:,} of {size:,} runs failed or were ended by an event, and their exponents "
            "are NaN. Run one of them alone to see why.",
            RuntimeWarning,
            stacklevel=2,
        )
    return scheduler.outcomes.final.reshape(*start.shape, count)


def _of_one_run(
    model: Model, job: _Exponents, kernel: Kernel, p: Floats, y: Floats, progress: Progress | None
) -> Floats:
    def go_on(batch: Batch) -> bool:
        if progress:
            progress(max(0.0, job.plan.share_before(batch.first("t"))))
        return True

    batch, compiled = job.batch(kernel, p, y, go_on), compiled_of(model)
    status, t = batch.first("status"), batch.first("t")
    if status == Status.EVENT:
        name = compiled.dynamics.events[batch.first("event") - 1].name
        raise IntegrationError(
            f"The event {name!r} ended the run at t = {t:.9g}, so it has no long-term exponents. "
            "Start elsewhere, or leave that event out.",
            t,
        )
    if status < 0:
        message, kind = failures.explain(compiled, job.plan, batch, y[0])
        raise kind(message, t)
    return np.asarray(job.exponents(batch)[0])
