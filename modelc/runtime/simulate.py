"""One run."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from modelc.errors import IntegrationError, ModelError
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Kernel
from modelc.runtime import failures
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.trajectory import Occurrences, Stats, Trajectory
from modelc.runtime.values import Start, check_memory

Progress = Callable[[float], object]

_STEPS_BEFORE_STIFFNESS_CHECK = 200_000
_KEEP_FEWER = "Keep fewer samples with t_eval, or none with t_eval=[]."


def simulate(
    model: Model,
    t: Any,
    *,
    dt: float | None = None,
    method: str | None = None,
    rtol: float = 1e-9,
    atol: Any = 1e-12,
    t_eval: Any = None,
    initial: Any = None,
    params: Any = None,
    max_dt: float | None = None,
    max_steps: int | None = None,
    progress: Progress | None = None,
) -> Trajectory:
    """Run a model in native code, to the end time `t` or over `t=(t0, t1)`.

    With `dt` the method is RK4 by default; without, an adaptive one that holds `rtol` and `atol`.
    Every step is kept unless `t_eval` lists the times wanted. `initial` and `params` override
    the model's values. `progress` is called now and then with the share that is done.
    """
    compiled = compiled_of(model)
    plan = Plan(compiled, t, dt, method, rtol, atol, t_eval, max_dt, max_steps)
    p, y = Start(compiled, initial, params).single(plan.t0)
    return SingleRun(model, plan, p, y).finish(progress)


class SingleRun:
    def __init__(
        self, model: Model, plan: Plan, p: Floats, y: Floats, kernel: Kernel | None = None
    ) -> None:
        self.model, self.plan, self.p, self.y0 = model, plan, p, y
        self.compiled = compiled_of(model)
        self.row_bytes = 8 * (len(y) + 1)
        self.spare_rows = max(2, 2**14 // self.row_bytes)
        rows = plan.fewest_steps + 1 if plan.t_eval is None else len(plan.t_eval)
        check_memory(rows * self.row_bytes, f"Keeping {rows:,} samples", _KEEP_FEWER)
        kernel = kernel or self.compiled.run(plan.method, 1)
        rows += self.spare_rows
        self.batch = Batch(
            kernel, plan, p[None], y[None], rows=rows, log_rows=self.spare_rows, is_drained=True
        )
        self.chunks: list[Floats] = []
        self.occurrences: list[list[Floats]] = [[] for _ in self.compiled.dynamics.events]
        self.kept_rows = 0

    def finish(self, progress: Progress | None = None) -> Trajectory:
        plan, batch = self.plan, self.batch
        check_at = _STEPS_BEFORE_STIFFNESS_CHECK if plan.is_adaptive else 2**62
        while batch.first("status") == Status.RUNNING:
            self._make_room()
            batch.resume(most=check_at - batch.first("steps"))
            done = (batch.first("t") - plan.t0) / (plan.t1 - plan.t0)
            if batch.first("steps") >= check_at:
                check_at = self._check_stiffness(done)
            if progress:
                progress(done)
        if batch.first("status") < 0:
            raise self._failure(failures.explain(self.compiled, plan, batch))
        return self._trajectory()

    def _check_stiffness(self, done: float) -> int:
        """Stop a stiff run that cannot finish, or warn of it. Returns when to look again."""
        steps: int = self.batch.first("steps")
        if not failures.is_stiff(self.compiled, self.plan, self.batch):
            return 2 * steps
        message = failures.stiff(self.plan, self.batch)
        if steps > done * self.plan.max_steps:
            raise self._failure(message)
        warnings.warn(message, RuntimeWarning, stacklevel=4)
        return 2**62

    def _failure(self, message: str) -> IntegrationError:
        return IntegrationError(message, self.batch.first("t"), self._trajectory())

    def _make_room(self) -> None:
        batch = self.batch
        self._drain_log()
        rows = batch.first("rows")
        try:
            if rows and rows == batch.first("step_rows"):
                self.kept_rows += rows
                check_memory(3 * self.kept_rows * self.row_bytes, "Keeping more steps", _KEEP_FEWER)
                self.chunks.append(batch.samples[0, :, :, 0])
                batch.renew_samples(
                    max(self.spare_rows, self.kept_rows // 2)
                    if self.plan.is_adaptive
                    else 8 * self.spare_rows
                )
            elif self.occurrences:
                check_memory(
                    3 * self.kept_rows * self.row_bytes, "Keeping more events", "Shorten the run."
                )
        except ModelError as error:
            raise self._failure(str(error)) from None

    def _drain_log(self) -> None:
        batch = self.batch
        for number, found in enumerate(self.occurrences):
            if count := int(batch.field("logged")[0, number, 0]):
                found.append(batch.log[0, number * batch.log_rows :][:count, :, 0].copy())
                batch.field("logged")[0, number, 0] = 0
                self.kept_rows += count

    def _trajectory(self) -> Trajectory:
        batch, plan = self.batch, self.plan
        self._drain_log()
        rows = batch.samples[0, : batch.first("rows"), :, 0]
        rows = np.concatenate([*self.chunks, rows]) if self.chunks else rows
        final, t_final = batch.read("y")[0].copy(), batch.first("t")
        is_terminal = batch.first("status") == Status.EVENT
        if plan.t_eval is None:
            repeats = np.flatnonzero(rows[1:, 0] == rows[:-1, 0])
            rows = np.delete(rows, repeats, axis=0) if repeats.size else rows
        else:
            rows[:, 0] = plan.t_eval[: len(rows)]
            if is_terminal and plan.t_eval.size:
                rows = np.vstack([rows[rows[:, 0] != t_final], [t_final, *final]])
        events = {}
        for event, found in zip(self.compiled.dynamics.events, self.occurrences, strict=True):
            table = np.concatenate(found) if found else np.empty((0, batch.width))
            events[event.name] = Occurrences(table[:, 0], table[:, 1:])
        rejected = batch.first("rejected") if plan.is_adaptive else 0
        stats = Stats(batch.first("steps"), rejected, batch.first("evaluations"), plan.method)
        ending = (
            self.compiled.dynamics.events[batch.first("event") - 1].name if is_terminal else None
        )
        resample = (
            partial(_resample, self.model, plan, self.p, self.y0)
            if plan.is_adaptive and plan.t_eval is None
            else None
        )
        return Trajectory(
            self.model,
            self.p,
            rows[:, 0],
            rows[:, 1:],
            final,
            t_final,
            events,
            stats,
            ending,
            resample,
        )


def _resample(model: Model, plan: Plan, p: Floats, y0: Floats, times: Floats) -> Trajectory:
    """The same run again, with the same steps, sampled on its interpolant."""
    plan = copy.copy(plan)
    plan.t_eval = times
    try:
        return SingleRun(model, plan, p, y0).finish()
    except IntegrationError as error:
        return cast(Trajectory, error.trajectory)
