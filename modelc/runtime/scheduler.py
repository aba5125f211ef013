"""Share a sweep's members out in chunks: to lanes, to threads, and to other machines."""

from __future__ import annotations

import math
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np
from loky import cpu_count

from modelc.errors import IntegrationError, ModelError
from modelc.mechanics.arguments import brief
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Kernel
from modelc.runtime.ensemble import Ensemble, Outcomes
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.single_run import Progress
from modelc.runtime.start import Start

_CHUNK_BYTES = 2**20  # of records and buffers, so that a chunk stays in the processor's cache
_TURNS = 4  # chunks for each thread at least, since some members take longer than others
_POLL_SECONDS = 0.1
_PACING_STEPS = 8  # that show how long a member will take
_PACING_MARGIN = 4  # times their cost, since they overstate how much the members differ
_LEAST_SHARE = 1e-12  # of a run, for a member that has not moved yet
# An executor's chunks: long enough to repay sending them, and of whole vectors on any processor.
_REMOTE_SECONDS, _REMOTE_BYTES, _FIRST_REMOTE_SIZE, _WIDEST_LANES = 0.25, 2**25, 64, 16
_REMOTE_CHUNKS_IN_FLIGHT = 256


@dataclass(frozen=True)
class Job:
    """What every member of a sweep has in common."""

    plan: Plan
    max_events: int
    states: int
    events: int

    @property
    def samples(self) -> int:
        return 0 if self.plan.t_eval is None else len(self.plan.t_eval)

    @property
    def member_bytes(self) -> int:
        return 8 * (self.states + 1) * (1 + self.samples + self.events * self.max_events)

    def chunk_size(self, kernel: Kernel) -> int:
        group_bytes = kernel.lanes * (8 * kernel.record_size + self.member_bytes)
        return kernel.lanes * max(1, _CHUNK_BYTES // group_bytes)

    def allocate(self, count: int) -> Outcomes:
        n = self.states
        return Outcomes(
            np.empty((count, n)),
            np.empty(count),
            np.full(count, Status.RUNNING, dtype=np.int8),
            np.empty((count, self.samples, n)),
            np.empty((count, self.events, self.max_events, n + 1)),
        )

    def run(
        self, kernel: Kernel, p: Floats, y: Floats, is_broken: Any, go_on: Callable[[Batch], bool]
    ) -> Outcomes:
        # A NaN state ends a member at its start.
        is_void = is_broken[:, None] | ~np.isfinite(p).all(axis=1, keepdims=True)
        room = {"times": self.samples, "rows": self.samples, "log_rows": self.max_events}
        batch = Batch(kernel, len(y), **room)
        batch.go_on = go_on
        y = np.where(is_void, np.nan, y)
        batch.begin(self.plan.settings, self.plan.native_times(), p, y)
        if (order := self._by_pace(batch)) is not None:
            batch.begin(self.plan.settings, self.plan.native_times(), p[order], y[order])
        batch.finish()
        samples = batch.by_member(batch.samples)[..., 1:]
        samples[np.arange(self.samples) >= batch.read("rows")] = np.nan
        shape = (len(y), self.events, self.max_events, self.states + 1)
        log = batch.by_member(batch.log).reshape(shape)
        log[np.arange(self.max_events) >= batch.read("logged")[..., None]] = np.nan
        found = [batch.read("y"), batch.read("t")[:, 0], batch.read("status")[:, 0], samples, log]
        as_given = slice(None) if order is None else np.argsort(order)
        outcomes = Outcomes(*(x[as_given] for x in found))
        outcomes.codes = np.where(is_broken, Status.CONTRADICTION, outcomes.codes)
        return outcomes

    def _by_pace(self, batch: Batch) -> Any:
        """Lanes wait for their slowest member. This orders members so that alike ones share them.

        It goes by their first steps, and is None unless that repays taking those again.
        """
        if not self.plan.is_adaptive or batch.groups < 2 or not batch.go_on(batch):
            return None
        if (left := _PACING_STEPS - batch.field("steps").max()) > 0:
            batch.resume(most=left)
        if not batch.go_on(batch):
            return None
        is_running, lanes = batch.read("status")[:, 0] == Status.RUNNING, batch.kernel.lanes
        done = np.where(is_running, self.plan.share_before(batch.read("t")[:, 0]), 1.0)
        # In lengths of what has been done, and so with 1 as the price of starting again.
        work = 1 / np.maximum(done, _LEAST_SHARE)
        order, firsts = np.argsort(work, kind="stable"), np.arange(0, len(work), lanes)
        now, ordered = (np.maximum.reduceat(x, firsts).mean() for x in (work, work[order]))
        return order if now - ordered > _PACING_MARGIN else None


def _start_thread(pool: Executor, work: Callable[[int], None], worker: int) -> Future[None]:
    try:
        return pool.submit(work, worker)
    except RuntimeError as error:
        remedy = "Lower threads, or raise the process's limit on memory or threads."
        raise ModelError(f"The system refused a thread for the sweep. {remedy}") from error


def _place(whole: Outcomes, part: slice, outcomes: Outcomes) -> None:
    for field in fields(Outcomes):
        getattr(whole, field.name)[part] = getattr(outcomes, field.name)


def _parts(start: int, stop: int, size: int) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


@lru_cache(maxsize=8)
def _unpickled(model: bytes) -> Any:
    return pickle.loads(model)


class _Stop(threading.Event):
    """It stops workers in this process. Another process gets a new one, which is never set."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stop, ()


def _run_remotely(model: bytes, job: Job, stop: _Stop, *members: Any) -> tuple[Outcomes, float]:
    """On a worker, which compiles for its own processor. Also gives the seconds of work."""
    kernel = compiled_of(_unpickled(model)).run_in_lanes(job.plan.method)
    began, outcomes = perf_counter(), job.allocate(len(members[0]))
    for part in _parts(0, len(members[0]), job.chunk_size(kernel)):
        p, y, is_broken = (array[part] for array in members)
        _place(outcomes, part, job.run(kernel, p, y, is_broken, lambda _: not stop.is_set()))
    return outcomes, perf_counter() - began


class Scheduler:
    def __init__(
        self, model: Model, job: Job, start: Start, progress: Progress | None, t0: float
    ) -> None:
        self._t0 = t0
        self.model, self.job, self.start, self.count = model, job, start, math.prod(start.shape)
        self.progress = progress or (lambda _: None)
        self.outcomes, self.stop = job.allocate(self.count), _Stop()

    def ensemble(self) -> Ensemble:
        start, times = self.start, self.job.plan.t_eval
        params = [math.nan if i in start.unset else value for i, value in enumerate(start.params)]
        return Ensemble(self.model, start.shape, params, start.varied, times, self.outcomes)

    def _members(self, part: slice) -> tuple[Floats, Floats, Any]:
        p, y, missed = self.start.members(part, self._t0)
        return p, y, missed.is_broken

    def run_here(self, kernel: Kernel, threads: int | None) -> None:
        job, plan, groups = self.job, self.job.plan, math.ceil(self.count / kernel.lanes)
        cores = 1 if threads == 1 else cpu_count()  # within a container's quota
        threads = min(threads or cores, groups, _TURNS * cores)
        # As many chunks for each thread, so that none idles at the end.
        turns = math.ceil(self.count / (threads * job.chunk_size(kernel)))
        turns = max(turns, _TURNS) if threads > 1 else turns
        size = kernel.lanes * math.ceil(groups / (threads * turns))
        parts, lock = _parts(0, self.count, size), threading.Lock()
        finished, partial = [0] * threads, [0.0] * threads

        def work(worker: int) -> None:
            def go_on(batch: Batch) -> bool:
                partial[worker] = batch.members * plan.share_before(batch.first("t"))
                return not self.stop.is_set()

            while not self.stop.is_set():
                with lock:
                    part = next(parts, None)
                if part is None:
                    return
                _place(self.outcomes, part, job.run(kernel, *self._members(part), go_on))
                finished[worker], partial[worker] = finished[worker] + part.stop - part.start, 0.0

        with ThreadPoolExecutor(threads) as pool:
            try:
                pending = {_start_thread(pool, work, worker) for worker in range(threads)}
                while pending:
                    done, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
                    for future in done:
                        future.result()
                    self.progress((sum(finished) + sum(partial)) / self.count)
            finally:
                self.stop.set()

    def run_on(self, executor: Executor) -> None:
        """Chunks start small, and are then sized by the time that the finished ones took."""
        task = (_run_remotely, pickle.dumps(self.model), self.job, self.stop)
        largest = max(1, _REMOTE_BYTES // self.job.member_bytes)
        pending: dict[Future[tuple[Outcomes, float]], slice] = {}
        size, sent, finished, seconds = min(_FIRST_REMOTE_SIZE, largest), 0, 0, 1e-6
        try:
            while finished < self.count:
                most = _REMOTE_CHUNKS_IN_FLIGHT if finished else 2
                while sent < self.count and len(pending) < most:
                    part = slice(sent, sent := min(sent + size, self.count))
                    members = self._members(part)
                    with self._keeping_results():
                        pending[executor.submit(*task, *members)] = part
                for future in wait(pending, _POLL_SECONDS, FIRST_COMPLETED).done:
                    with self._keeping_results():
                        part, (outcomes, spent) = pending.pop(future), future.result()
                    _place(self.outcomes, part, outcomes)
                    finished, seconds = finished + part.stop - part.start, seconds + spent
                    vectors = math.ceil(_REMOTE_SECONDS * finished / seconds / _WIDEST_LANES)
                    size = min(_WIDEST_LANES * vectors, largest)
                self.progress(finished / self.count)
        finally:
            self.stop.set()
            for future in pending:
                future.cancel()

    @contextmanager
    def _keeping_results(self) -> Iterator[None]:
        """Executors have errors of many kinds for being closed or broken."""
        try:
            yield
        except Exception as error:
            outcomes, left = self.outcomes, self.outcomes.codes == Status.RUNNING
            for array in (outcomes.final, outcomes.t_final, outcomes.y, outcomes.log):
                array[left] = np.nan
            raise IntegrationError(
                f"The executor gave up with {left.sum():,} of {self.count:,} members unfinished "
                f"({brief(repr(error))}): it was closed, or lost its workers. Open a new one, or "
                "leave executor out. The others are in this error's trajectory.",
                trajectory=self.ensemble(),
            ) from error
