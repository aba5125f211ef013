"""One run."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from modelc import limits
from modelc.errors import IntegrationError, ModelError, StiffError
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Kernel
from modelc.runtime import doubts, failures
from modelc.runtime.memory import allocating
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.occurrences import Occurrences
from modelc.runtime.plan import Plan
from modelc.runtime.trajectory import Stats, Trajectory
from modelc.runtime.values import Start

Progress = Callable[[float], object]

_STEPS_BEFORE_STIFFNESS_CHECK = 200_000
_SPARE_BYTES = 2**14  # in a buffer, for steps and events beyond those that are certain
_COPIES = 3  # of what is kept: itself, the next buffer, and the array that they are joined into
_KEEP_FEWER = "Keep fewer samples with t_eval, or none with t_eval=[]."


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
) -> Trajectory:
    """Run a model in native code, to the end time `t` or over `t=(t0, t1)`.

    With `dt` the method is RK4 by default; without, an adaptive one that holds `rtol` and `atol`.
    By default `atol` follows each state's size. Every step is kept unless `t_eval` lists the times
    wanted. `initial` and `params` override the model's values. `progress` is called now and then
    with the share that is done.
    """
    compiled = compiled_of(model)
    plan = Plan(compiled, t, dt, method, rtol, atol, t_eval, max_dt, max_steps)
    start = Start(compiled, initial, params)
    p, y = start.single(plan.t0)
    doubts.warn_of_mass_ratio(compiled, p)
    return SingleRun(model, plan, p, y, unset=start.unset).finish(progress)


class SingleRun:
    def __init__(
        self,
        model: Model,
        plan: Plan,
        p: Floats,
        y: Floats,
        kernel: Kernel | None = None,
        unset: Sequence[int] = (),
    ) -> None:
        self.model, self.plan, self.p, self.y0 = model, plan, p, y
        self.compiled, self.unset = compiled_of(model), list(unset)
        self.row_bytes = 8 * (len(y) + 1)
        self.spare_rows = max(2, _SPARE_BYTES // self.row_bytes)
        rows = plan.fewest_steps + 1 if plan.t_eval is None else len(plan.t_eval)
        kernel = kernel or self.compiled.run(plan.method, 1)
        with allocating(rows * self.row_bytes, f"Keeping {rows:,} samples", _KEEP_FEWER):
            rows += self.spare_rows
            own = {"drains_log": True, "step_rows": rows if plan.t_eval is None else 0}
            start = (plan.settings | own, plan.native_times(), p[None], y[None])
            self.batch = Batch(kernel, *start, rows=rows, log_rows=self.spare_rows)
        self.chunks: list[Floats] = []
        self.occurrences: list[list[Floats]] = [[] for _ in range(self.compiled.dynamics.logs)]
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
        is_refused = batch.first("status") in (Status.BAD_COEFFICIENT, Status.BAD_PERIOD)
        if is_refused and not batch.first("steps"):
            raise ModelError(failures.explain(self.compiled, plan, batch, self.y0)[0])
        if batch.first("status") < 0:
            raise self._failure(*failures.explain(self.compiled, plan, batch, self.y0))
        doubts.warn_of_faint_motion(plan, batch, self.y0)
        return self._trajectory()

    def _check_stiffness(self, done: float) -> int:
        """Stop a stiff run that cannot finish, or warn of it. Returns when to look again."""
        steps: int = self.batch.first("steps")
        if not failures.is_stiff(self.compiled, self.plan, self.batch):
            return 2 * steps
        message = failures.stiff(self.plan, self.batch)
        if steps > done * self.plan.max_steps:
            raise self._failure(message, StiffError)
        warnings.warn(message, RuntimeWarning, stacklevel=4)
        return 2**62

    def _failure(self, message: str, kind: type[IntegrationError]) -> IntegrationError:
        return kind(message, self.batch.first("t"), self._trajectory())

    def _make_room(self) -> None:
        batch = self.batch
        self._drain_log()
        rows = batch.first("rows")
        is_full = rows and rows == batch.first("step_rows")
        if not (is_full or self.occurrences):
            return
        held = (self.kept_rows + rows * is_full) * self.row_bytes
        what = (
            ("Keeping more steps", _KEEP_FEWER) if is_full else ("More events", "Shorten the run.")
        )
        try:
            with allocating(_COPIES * held, *what, held=held):
                if is_full:
                    full, more = batch.samples[0, :, :, 0], (self.kept_rows + rows) // 2
                    # On a fixed grid only events add rows, so a few more will do.
                    more = more if self.plan.is_adaptive else 8 * self.spare_rows
                    batch.renew_samples(max(self.spare_rows, more))
                    self.chunks.append(full)
                    self.kept_rows += rows
        except ModelError as error:
            raise self._failure(str(error), IntegrationError) from None

    def _drain_log(self) -> None:
        batch = self.batch
        for number, found in enumerate(self.occurrences):
            if count := int(batch.field("logged")[0, number, 0]):
                found.append(batch.log[0, number * batch.log_rows :][:count, :, 0].copy())
                batch.field("logged")[0, number, 0] = 0
                self.kept_rows += count

    def _without_repeats(self, rows: Floats) -> Floats:
        """An event within rounding of a step's end makes one sample, of the state after it."""
        times = rows[:, 0]
        is_repeat = times[1:] == times[:-1]
        if self.compiled.dynamics.cuts_steps or self.batch.first("status") == Status.EVENT:
            rounding = limits.SAME_TIME * np.abs(times[1:] - times[:1]) + np.spacing(
                np.abs(times[1:])
            )
            is_repeat = np.abs(np.diff(times)) <= rounding
        if not is_repeat.any():
            return rows
        first, rows = times[0], np.delete(rows, np.flatnonzero(is_repeat), axis=0)
        rows[0, 0] = first
        return rows

    def _trajectory(self) -> Trajectory:
        batch, plan = self.batch, self.plan
        self._drain_log()
        rows = batch.samples[0, : batch.first("rows"), :, 0]
        rows = np.concatenate([*self.chunks, rows]) if self.chunks else rows
        final, t_final = batch.read("y")[0].copy(), batch.first("t")
        is_terminal = batch.first("status") == Status.EVENT
        if plan.t_eval is None:
            rows = self._without_repeats(rows)
        else:
            rows[:, 0] = plan.t_eval[: len(rows)]
            if is_terminal and plan.t_eval.size:
                rows = np.vstack([rows[rows[:, 0] != t_final], [t_final, *final]])
        empty = np.empty((0, batch.width))
        tables = (np.concatenate(found) if found else empty for found in self.occurrences)
        events = [Occurrences(table[:, 0], table[:, 1:]) for table in tables]
        rejected = batch.first("rejected") if plan.is_adaptive else 0
        stats = Stats(batch.first("steps"), rejected, batch.first("evaluations"), plan.method)
        ending = (
            self.compiled.dynamics.events[batch.first("event") - 1].name if is_terminal else None
        )
        can_resample = plan.is_adaptive and plan.t_eval is None
        resample = (
            partial(_resample, self.model, plan, self.p, self.y0, unset=self.unset)
            if can_resample
            else None
        )
        t, y, p = rows[:, 0], rows[:, 1:], self.p.copy()
        p[self.unset] = np.nan
        return Trajectory(self.model, p, t, y, final, t_final, events, stats, ending, resample)


def _resample(
    model: Model, plan: Plan, p: Floats, y0: Floats, times: Floats, unset: Sequence[int] = ()
) -> Trajectory:
    """The same run again, with the same steps, sampled on its interpolant."""
    plan = copy.copy(plan)
    plan.t_eval = times
    try:
        return SingleRun(model, plan, p, y0, unset=unset).finish()
    except IntegrationError as error:
        return cast(Trajectory, error.trajectory)
