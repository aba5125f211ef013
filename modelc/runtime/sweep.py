"""Many runs at once: in SIMD lanes, on threads, and on other machines."""

from __future__ import annotations

import math
import os
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, fields
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.mechanics.trees import brief
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Kernel, sweep_lanes
from modelc.runtime.ensemble import Ensemble, Outcomes
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan, whole_number
from modelc.runtime.simulate import Progress
from modelc.runtime.values import Start, check_memory

_CHUNK_BYTES = 2**20  # of records and buffers, so that a chunk stays in the processor's cache
_REMOTE_SECONDS = 0.25
_REMOTE_BYTES = 2**25
_REMOTE_CHUNKS_IN_FLIGHT = 256


def sweep(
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
    job = Job(
        plan,
        whole_number(max_events, "max_events", 0),
        len(model.states),
        len(compiled.dynamics.events),
    )
    start = Start(compiled, initial, params, arrays=True)
    threads = _cores() if threads is None else whole_number(threads, "threads", 1)
    count = math.prod(start.shape)
    check_memory(
        count * job.member_bytes,
        f"The results of {count:,} members",
        "Sweep fewer at a time, or keep fewer samples and events.",
    )
    if not start.shape:
        start.single(plan.t0)
    scheduler = _Scheduler(job, start, count, progress)
    if count and executor is None:
        scheduler.run_here(compiled.run(plan.method, sweep_lanes()), threads)
    elif count:
        scheduler.run_on(_as_executor(executor), model)
    if count and (scheduler.outcomes.codes == Status.CONTRADICTION).all():
        start.check_gaps(start.members(slice(0, 1), plan.t0)[2][0])
    return Ensemble(model, start.shape, start.params, start.varied, plan.t_eval, scheduler.outcomes)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        return kernel.lanes * max(
            1, _CHUNK_BYTES // (kernel.lanes * (8 * kernel.record_size + self.member_bytes))
        )

    def allocate(self, count: int) -> Outcomes:
        n = self.states
        return Outcomes(
            np.empty((count, n)),
            np.empty(count),
            np.empty(count, dtype=np.int8),
            np.empty((count, self.samples, n)),
            np.empty((count, self.events, self.max_events, n + 1)),
        )

    def run(
        self, kernel: Kernel, p: Floats, y: Floats, gaps: Floats, go_on: Callable[[Batch], bool]
    ) -> Outcomes:
        # A NaN state ends a member at its start.
        is_broken = np.asarray(gaps.any(axis=1))
        is_void = is_broken[:, None] | ~np.isfinite(p).all(axis=1, keepdims=True)
        batch = Batch(
            kernel,
            self.plan,
            p,
            np.where(is_void, np.nan, y),
            rows=self.samples,
            log_rows=self.max_events,
        )
        while batch.is_running and go_on(batch):
            batch.resume()
        codes = np.where(is_broken, Status.CONTRADICTION, batch.read("status")[:, 0]).astype(
            np.int8
        )
        samples = batch.by_member(batch.samples)[..., 1:]
        samples[np.arange(self.samples) >= batch.read("rows")] = np.nan
        log = batch.by_member(batch.log).reshape(
            len(y), self.events, self.max_events, self.states + 1
        )
        log[np.arange(self.max_events) >= batch.read("logged")[..., None]] = np.nan
        return Outcomes(batch.read("y"), batch.read("t")[:, 0], codes, samples, log)


def _place(whole: Outcomes, part: slice, outcomes: Outcomes) -> None:
    for field in fields(Outcomes):
        getattr(whole, field.name)[part] = getattr(outcomes, field.name)


def _parts(start: int, stop: int, size: int) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


@lru_cache(maxsize=8)
def _unpickled(model: bytes) -> Any:
    return pickle.loads(model)


def _run_remotely(model: bytes, job: Job, *members: Floats) -> tuple[Outcomes, float]:
    """On a worker, which compiles for its own processor. Also gives the seconds of work."""
    kernel = compiled_of(_unpickled(model)).run(job.plan.method, sweep_lanes())
    began, outcomes = perf_counter(), job.allocate(len(members[0]))
    for part in _parts(0, len(members[0]), job.chunk_size(kernel)):
        p, y, gaps = (array[part] for array in members)
        _place(outcomes, part, job.run(kernel, p, y, gaps, lambda _: True))
    return outcomes, perf_counter() - began


class _Scheduler:
    def __init__(self, job: Job, start: Start, count: int, progress: Progress | None) -> None:
        self.job, self.start, self.count = job, start, count
        self.progress = progress or (lambda _: None)
        self.outcomes = job.allocate(count)

    def run_here(self, kernel: Kernel, threads: int) -> None:
        job, plan, groups = self.job, self.job.plan, math.ceil(self.count / kernel.lanes)
        threads = min(threads, groups, 4 * _cores())
        # As many chunks for each thread, so that none idles at the end; and several, since some
        # members take longer than others.
        turns = math.ceil(self.count / (threads * job.chunk_size(kernel)))
        turns = max(turns, 4) if threads > 1 else turns
        size = kernel.lanes * math.ceil(groups / (threads * turns))
        parts, lock, stop = _parts(0, self.count, size), threading.Lock(), threading.Event()
        finished, partial = [0] * threads, [0.0] * threads

        def work(worker: int) -> None:
            def go_on(batch: Batch) -> bool:
                partial[worker] = batch.members * (batch.first("t") - plan.t0) / (plan.t1 - plan.t0)
                return not stop.is_set()

            while not stop.is_set():
                with lock:
                    part = next(parts, None)
                if part is None:
                    return
                _place(
                    self.outcomes, part, job.run(kernel, *self.start.members(part, plan.t0), go_on)
                )
                finished[worker], partial[worker] = finished[worker] + part.stop - part.start, 0.0

        with ThreadPoolExecutor(threads) as pool:
            try:
                pending = {pool.submit(work, worker) for worker in range(threads)}
                while pending:
                    done, pending = wait(pending, 0.1, FIRST_COMPLETED)
                    for future in done:
                        future.result()
                    self.progress((sum(finished) + sum(partial)) / self.count)
            finally:
                stop.set()

    def run_on(self, executor: Executor, model: Model) -> None:
        """Chunks start small, and are then sized by the time that the finished ones took."""
        job, pickled = self.job, pickle.dumps(model)
        largest = max(1, _REMOTE_BYTES // job.member_bytes)
        pending: dict[Future[tuple[Outcomes, float]], slice] = {}
        size, sent, finished, seconds = min(64, largest), 0, 0, 0.0
        try:
            while finished < self.count:
                while sent < self.count and len(pending) < (
                    _REMOTE_CHUNKS_IN_FLIGHT if finished else 2
                ):
                    part = slice(sent, sent := min(sent + size, self.count))
                    pending[
                        executor.submit(
                            _run_remotely, pickled, job, *self.start.members(part, job.plan.t0)
                        )
                    ] = part
                for future in wait(pending, 0.1, FIRST_COMPLETED).done:
                    part, (outcomes, spent) = pending.pop(future), future.result()
                    _place(self.outcomes, part, outcomes)
                    finished, seconds = finished + part.stop - part.start, seconds + spent
                    size = min(
                        16 * math.ceil(_REMOTE_SECONDS * finished / max(seconds, 1e-6) / 16),
                        largest,
                    )
                self.progress(finished / self.count)
        finally:
            for future in pending:
                future.cancel()
