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
from modelc.native.kernel import Floats, Kernel
from modelc.native.solo import Solo
from modelc.runtime import doubts, failures
from modelc.runtime.memory import allocating
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.occurrences import Occurrences
from modelc.runtime.plan import Plan
from modelc.runtime.trajectory import Stats, Trajectory

Progress = Callable[[float], object]

_STEPS_BEFORE_STIFFNESS_CHECK = 200_000
_RUNNING, _STOPPED = int(Status.RUNNING), int(Status.EVENT)  # quicker to compare
_SPARE_BYTES = 2**14  # in a buffer, for steps and events beyond those that are certain
_COPIES = 3  # of what is kept: itself, the next buffer, and the array that they are joined into
_KEEP_FEWER = "Keep fewer samples with t_eval, or none with t_eval=[]."


def _spare_rows(states: int) -> int:
    return max(2, _SPARE_BYTES // (8 * (states + 1)))


def short_run(kernel: Kernel, states: int, params: int) -> Solo:
    """With room for any run that keeps little, so that it can serve one after another."""
    spare = _spare_rows(states)
    return Solo(kernel, params, times=spare, rows=2 * spare, log_rows=spare)


class SingleRun:
    def __init__(
        self,
        model: Model,
        plan: Plan,
        p: Floats,
        y: Floats,
        kernel: Kernel | None = None,
        unset: Sequence[int] = (),
        begun: Solo | None = None,
    ) -> None:
        """A run that has `begun` in a `short_run` is taken over. `y` may go on with tangents."""
        self.model, self.plan, self.p, self._start = model, plan, p, y
        self.y0 = y[: len(model.states)]
        self.compiled, self.unset = compiled_of(model), unset
        self.row_bytes, self.spare_rows = 8 * (len(y) + 1), _spare_rows(len(y))
        self.chunks: list[Floats] = []
        self.occurrences: list[list[Floats]] = [[] for _ in range(self.compiled.logs)]
        self.kept_rows = 0
        self._idle: list[Solo] | None = None  # where the buffers go back to, if they are lent
        self.batch = begun or self._begin(kernel or self.compiled.run(plan.method, 1))

    def _begin(self, kernel: Kernel) -> Solo:
        plan, spare = self.plan, self.spare_rows
        times = 0 if plan.t_eval is None else len(plan.t_eval)
        rows = plan.fewest_steps + 1 if plan.t_eval is None else times
        if rows > spare:
            with allocating(rows * self.row_bytes, f"Keeping {rows:,} samples", _KEEP_FEWER):
                batch = Solo(kernel, len(self.p), times=times, rows=rows + spare, log_rows=spare)
        else:
            self._idle = self.compiled.idle_runs[kernel]
            try:
                batch = self._idle.pop()
            except IndexError:
                batch = short_run(kernel, len(self._start), len(self.p))
        if batch.purpose is not plan:
            step_rows = len(batch.rows) if plan.t_eval is None else 0
            batch.set_up(self._settings() | {"step_rows": step_rows}, plan.native_times())
            batch.purpose = plan
        batch.start(plan.t0, self._start.tolist(), self.p.tolist(), plan.t1, plan.dt)
        return batch

    def _settings(self) -> dict[str, Any]:
        return self.plan.settings

    def finish(self, progress: Progress | None = None) -> Trajectory:
        plan, batch = self.plan, self.batch
        check_at = _STEPS_BEFORE_STIFFNESS_CHECK if plan.is_adaptive else 2**62
        while True:
            status, steps = batch.first("status"), batch.first("steps")
            if status == _RUNNING and steps >= check_at:
                check_at = self._check_stiffness(plan.share_before(batch.first("t")))
            if progress and steps:
                progress(plan.share_before(batch.first("t")))
            if status != _RUNNING:
                break
            self._make_room()
            batch.resume(most=check_at - steps)
        if status < 0:
            message, kind = failures.explain(self.compiled, plan, batch, self.y0)
            if status in (Status.BAD_COEFFICIENT, Status.BAD_PERIOD) and not steps:
                raise ModelError(message)
            raise self._failure(message, kind)
        doubts.warn_of_faint_motion(plan, batch, self.y0)
        trajectory = self._trajectory()
        if self._idle is not None and not self.chunks:
            self._idle.append(batch)
        return trajectory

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
                    full, more = batch.rows, (self.kept_rows + rows) // 2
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

    def _without_repeats(self, rows: Floats, is_terminal: bool) -> Floats:
        """An event within rounding of a step's end makes one sample, of the state after it."""
        times = rows[:, 0]
        if is_terminal or self.compiled.cuts_steps:
            rounding = limits.SAME_TIME * np.abs(times[1:] - times[:1]) + np.spacing(
                np.abs(times[1:])
            )
            is_repeat = np.abs(np.diff(times)) <= rounding
        else:
            is_repeat = times[1:] == times[:-1]
        if not np.count_nonzero(is_repeat):
            return rows
        first, rows = times[0], np.delete(rows, np.flatnonzero(is_repeat), axis=0)
        rows[0, 0] = first
        return rows

    def _trajectory(self) -> Trajectory:
        batch, plan, first = self.batch, self.plan, self.batch.first
        rows, final, t_final = batch.rows[: first("rows")], batch.y.copy(), first("t")
        if self.chunks:
            rows = np.concatenate([*self.chunks, rows])
        elif self._idle is not None:
            rows = rows.copy()
        is_terminal = first("status") == _STOPPED
        if plan.t_eval is None:
            if is_terminal or self.compiled.cuts_steps or plan.t0:  # A late clock is coarse.
                rows = self._without_repeats(rows, is_terminal)
        elif plan.t_eval.size:
            rows[:, 0] = plan.t_eval[: len(rows)]
            if is_terminal:
                rows = np.vstack([rows[rows[:, 0] != t_final], [t_final, *final]])
        self._drain_log()
        events, n = [], len(self.y0)
        for found in self.occurrences:
            table = np.concatenate(found) if found else np.empty((0, batch.width))
            events.append(Occurrences(table[:, 0], table[:, 1 : n + 1]))
        rejected = first("rejected") if plan.is_adaptive else 0
        stats = Stats(first("steps"), rejected, first("evaluations"), plan.method)
        ending = self.compiled.dynamics.events[first("event") - 1].name if is_terminal else None
        resample, p = None, self.p.copy()
        if plan.is_adaptive and plan.t_eval is None:
            resample = partial(_resample, self.model, plan, self.p, self.y0, unset=self.unset)
        for i in self.unset:
            p[i] = np.nan
        t, y = rows[:, 0], rows[:, 1 : n + 1]
        run = Trajectory(self.model, p, t, y, final[:n], t_final, events, stats, ending, resample)
        return self._with_tangents(run, rows[:, 1:], final)

    def _with_tangents(self, trajectory: Trajectory, rows: Floats, final: Floats) -> Trajectory:
        return trajectory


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
