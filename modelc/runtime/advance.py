"""A stepper's `advance`: a run that keeps only its end, for one state or for a batch of them."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError
from modelc.mechanics.options import as_number, is_plain
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats
from modelc.native.solo import Solo
from modelc.runtime.ensemble import Ensemble, Outcomes
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.single_run import SingleRun, short_run
from modelc.runtime.trajectory import Trajectory
from modelc.runtime.values import Broadcast, columns, plain_parameters, plain_state

_CHUNK_BYTES = 2**19  # of a batch's records, so that they stay in the processor's cache
_DONE = int(Status.DONE)  # quicker to compare


class Advance:
    """It keeps its buffers from call to call. Threads may share it."""

    def __init__(self, model: Model, method: str) -> None:
        self._model, self._compiled, self._method = model, compiled_of(model), method
        self._is_adaptive = self._compiled.methods.named(method).adaptive
        names = [None, *(event.name for event in self._compiled.dynamics.events)]
        self._endings = np.array(names, dtype=object)  # by the record's `event`
        self._idle_runs: list[Solo] = []
        self._idle_batches: list[Batch] = []

    def __call__(self, t: Any, y: Any, t1: Any, dt: Any, params: Any) -> tuple[Any, Floats, Any]:
        state, p = plain_state(y), plain_parameters(self._compiled, params)
        dt = 0.0 if dt is None else dt
        if state is not None and p is not None and is_plain(t) and is_plain(t1) and is_plain(dt):
            try:
                return self._one(t, state, t1, dt, p)
            except struct.error:
                pass  # The state is not what the model needs, and `Broadcast` says why.
        given = Broadcast(self._compiled, t, y, dt, params, t1=t1)
        if given.shape:
            return self._many(given)
        return self._one(
            float(given.t), given.y.tolist(), float(given.t1), float(given.dt), given.params
        )

    def _plan(self, t: float, t1: float, dt: float) -> Plan:
        return Plan(self._compiled, (t, t1), dt or None, self._method, t_eval=())

    def _one(
        self, t: float, y: Sequence[float], t1: float, dt: float, p: Sequence[float]
    ) -> tuple[float, Floats, Any]:
        try:
            run = self._idle_runs.pop()
        except IndexError:
            run = short_run(self._compiled.run(self._method, 1), len(self._model.states), len(p))
            # Each start replaces these times, and no sample is ever due at NaN.
            run.set_up(self._plan(0.0, 1.0, 1.0).settings, math.nan)
        run.start(t, y, p, t1, dt)
        result: tuple[float, Floats, Any]
        # A start at zero gives an adaptive run no size to go by, which may call for a warning.
        if run.first("status") == _DONE and (not self._is_adaptive or any(y)):
            result = run.first("t"), run.y.copy(), None
        else:
            whole = self._finished(t, y, t1, dt, p, run)
            result = whole.t_final, whole.final, whole.event
        self._idle_runs.append(run)
        return result

    def _finished(
        self, t: float, y: Sequence[float], t1: float, dt: float, p: Any, begun: Solo | None
    ) -> Trajectory:
        plan = self._plan(t, t1, dt)
        for name, value in zip(self._model.states, y, strict=True):
            as_number(value, f"The initial value of {name}")
        return SingleRun(
            self._model, plan, np.array(p), np.array(y, dtype=float), begun=begun
        ).finish()

    def _many(self, given: Broadcast) -> tuple[Floats, Floats, Any]:
        shape, n = given.shape, given.y.shape[-1]
        count = math.prod(shape)
        y = np.broadcast_to(given.y, (*shape, n)).reshape(count, n)
        p = columns(given.params, shape, slice(0, count))
        for name, values in given.varied.items():
            if not np.isfinite(values).all():
                raise ModelError(f"The parameter {name} must be finite in every member.")
        final, t_final = np.empty((count, n)), np.empty(count)
        codes, events = np.empty((2, count), dtype=np.int64)
        for span, members in _by_span(given):
            plan = self._plan(*span)
            for part, batch in self._batches(members):
                batch.begin(plan.settings, plan.native_times(), p[part], y[part])
                batch.finish()
                final[part], t_final[part] = batch.read("y"), batch.read("t")[:, 0]
                codes[part], events[part] = (batch.read(name)[:, 0] for name in ("status", "event"))
        if (codes < 0).any():
            logs = np.empty((count, self._compiled.logs, 0, n + 1))
            ends = Outcomes(final, t_final, codes.astype(np.int8), np.empty((count, 0, n)), logs)
            raise self._failure(given, y, p, ends)
        endings = self._endings[np.where(codes == Status.EVENT, events, 0)]
        return t_final.reshape(shape), final.reshape(*shape, n), endings.reshape(shape)

    def _batches(self, members: range | Any) -> Iterator[tuple[Any, Batch]]:
        """The members chunk by chunk, each with a batch that has room for it."""
        kernel = self._compiled.run_in_lanes(self._method)
        most = kernel.lanes * max(1, _CHUNK_BYTES // (8 * kernel.lanes * kernel.record_size))
        chunks = -(-len(members) // most)
        size = kernel.lanes * -(-len(members) // (chunks * kernel.lanes))
        try:
            batch = self._idle_batches.pop()
        except IndexError:
            batch = None
        if batch is None or batch.groups * kernel.lanes != size:
            batch = Batch(kernel, size, times=0, rows=0, log_rows=0)
        for first in range(0, len(members), size):
            own = members[first : first + size]
            yield slice(own.start, own.stop) if isinstance(own, range) else own, batch
        self._idle_batches.append(batch)

    def _failure(self, given: Broadcast, y: Floats, p: Floats, ends: Outcomes) -> IntegrationError:
        """The first member that failed runs again alone, which finds the cause."""
        failed = np.flatnonzero(ends.codes < 0)
        k, place = failed[0], np.unravel_index(failed[0], given.shape)
        t, t1, dt = (
            float(np.broadcast_to(x, given.shape)[place]) for x in (given.t, given.t1, given.dt)
        )
        ensemble = Ensemble(self._model, given.shape, given.params, given.varied, None, ends)
        cause = f"Its status is {ensemble.status[place]}."
        try:
            self._finished(t, y[k].tolist(), t1, dt, p[k], None)
        except (ModelError, IntegrationError) as error:
            cause = str(error)
        return IntegrationError(
            f"{len(failed):,} of {len(y):,} members failed, first {list(map(int, place))}: {cause} "
            "Where each ended is in this error's trajectory.",
            float(ends.t_final[k]),
            ensemble,
        )


def _by_span(given: Broadcast) -> Iterator[tuple[Sequence[float], range | Any]]:
    """Members that share lanes must share t, t1 and dt. Gives each such three, with its members."""
    times, count = (given.t, given.t1, given.dt), math.prod(given.shape)
    if count and all(x.ndim == 0 or (x == x.flat[0]).all() for x in times):
        yield [float(x.flat[0]) for x in times], range(count)
    elif count:
        table = np.stack([np.broadcast_to(x, given.shape).ravel() for x in times], axis=1)
        spans, which, sizes = np.unique(table, axis=0, return_inverse=True, return_counts=True)
        members = np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(sizes)[:-1])
        yield from zip(spans.tolist(), members, strict=True)
