"""The commands that run a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import Progress

import modelc as mc
from modelc.cli import options
from modelc.errors import IntegrationError, ModelError, listing
from modelc.files import checked_path
from modelc.runtime.model import Model, by_kind, compiled_of
from modelc.runtime.pictures import FILM_SUFFIXES, PICTURE_SUFFIXES, save_picture
from modelc.runtime.saving import DATA_SUFFIXES
from modelc.runtime.trajectory import Trajectory

_SECONDS_BEFORE_BAR = 0.5
_SUMMARY_SAMPLES = 201
_MOST_PAIR_TERMS = 10**7  # for the energy in a summary


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """On a terminal only, and only once the work has proved long."""
    console, began = Console(stderr=True), perf_counter()
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task(title, total=1)

    def update(done: float) -> None:
        bar.update(task, completed=done)
        if perf_counter() - began > _SECONDS_BEFORE_BAR:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def run(
    model: Model,
    end: float | None,
    dt: float | None,
    method: str | None,
    rtol: float,
    samples: int | None,
    output: Path | None,
) -> None:
    end = options.end_time(model, end)
    if output:
        checked_path(output, (*DATA_SUFFIXES, *PICTURE_SUFFIXES, *FILM_SUFFIXES))
    if not (samples or output):
        pairs = max(compiled_of(model).motion.bodies, 1) ** 2
        samples = max(2, min(_SUMMARY_SAMPLES, _MOST_PAIR_TERMS // pairs))
    times = np.linspace(0, end, samples) if samples and np.isfinite(end) else None
    began = perf_counter()
    try:
        with _progress_bar("Running") as progress:
            result = mc.simulate(
                model, end, dt=dt, method=method, rtol=rtol, t_eval=times, progress=progress
            )
    except IntegrationError as error:
        if output and len(error.trajectory.t) > 1:
            _save_run(error.trajectory, output)
        raise
    _summarise(result, perf_counter() - began)
    if output:
        _save_run(result, output)


def _summarise(result: Trajectory, seconds: float) -> None:
    model, stats = result.model, result.stats
    ending = "" if result.event is None else f", where the event {result.event!r} ended it"
    print(
        f"{model.name}: {stats.steps:,} step{'s' * (stats.steps != 1)} of {stats.method} to t = "
        f"{result.t_final:.9g}{ending}"
    )
    final = (f"{k} = {v:.9g}" for k, v in zip(model.states, result.final, strict=True))
    print("  final state: ", listing(final, 18))
    if counts := [f"{name}: {len(found.t):,}" for name, found in result.events.items()]:
        print("  events:      ", listing(counts))
    if result._quantities.has_energy:
        energy = result.energy
        drift = float(np.abs(energy - energy[0]).max())
        print(f"  energy drift: {drift:.3g} at most, from {energy[0]:.9g} to {energy[-1]:.9g}")
    print(f"  time taken:   {seconds:.2f} s, compiling included")


def _save_run(result: Trajectory, output: Path) -> None:
    suffix, points = output.suffix.lower(), list(compiled_of(result.model).lowering.points)

    def draw(axes: Sequence[Any]) -> None:
        result.plot(ax=axes[0])
        if points:
            result.plot(*points, ax=axes[1]).set_title("paths")

    if suffix in DATA_SUFFIXES:
        result.save(output)
    elif suffix in FILM_SUFFIXES:
        result.animate(output)
    else:
        save_picture(draw, 2 if points else 1, output)
    print(f"Wrote {output}")


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ModelError(
            '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ModelError(f"No Dask scheduler answers at '{address}': {error}") from error


def sweep(
    model: Model, axes: Sequence[str], end: float | None, dt: float | None, method: str | None,
    output: Path | None, plot: str | None, threads: int | None, scheduler: str | None,
) -> None:  # fmt: skip
    end, values = options.end_time(model, end), by_kind(model, options.grid(axes))
    suffix = checked_path(output, (*DATA_SUFFIXES, *PICTURE_SUFFIXES)).suffix if output else ""
    is_picture = suffix.lower() in PICTURE_SUFFIXES
    if is_picture and len(axes) > 2:
        raise ModelError("A picture shows one or two --vary axes. Write a .csv or an .npz instead.")
    with ExitStack() as stack:
        client = stack.enter_context(_dask_client(scheduler)) if scheduler else None
        began, progress = perf_counter(), stack.enter_context(_progress_bar("Sweeping"))
        where: dict[str, Any] = {"threads": threads, "executor": client, "progress": progress}
        result = mc.sweep(model, end, dt=dt, method=method, **where, **values)
    print(result)
    if result.ok.any():
        for name, column in list(zip(model.states, result.final[result.ok].T, strict=True))[:12]:
            print(f"  final {name}: from {column.min():.6g} to {column.max():.6g}")
    print(f"  time taken: {perf_counter() - began:.2f} s, compiling included")
    if output:
        if is_picture:
            save_picture(lambda axes: result.plot(*filter(None, [plot]), ax=axes[0]), 1, output)
        else:
            result.save(output)
        print(f"Wrote {output}")
    if not result.ok.any():
        raise IntegrationError("Every member failed. Run one with `modelc run` to see why.")


def _report(result: Any, output: Path | None) -> None:
    print(result)
    if output:
        save_picture(lambda axes: result.plot(ax=axes[0]), 1, output)
        print(f"Wrote {output}")


def compare(
    model: Model, end: float | None, dt: float, methods: Sequence[str] | None, output: Path | None
) -> None:
    if output:
        checked_path(output, PICTURE_SUFFIXES)
    names = [name for given in methods or ("euler", "heun", "rk4") for name in given.split(",")]
    _report(mc.compare(model, options.end_time(model, end), names, dt=dt), output)


def fit(
    model: Model,
    data: Path,
    free: Sequence[str],
    columns: Sequence[str] | None,
    reading: Mapping[str, Any],
    output: Path | None,
) -> bool:
    if output:
        checked_path(output, PICTURE_SUFFIXES)
    names = [
        name for given in free for name in ([given] if given in model.symbols else given.split(","))
    ]
    mapping = dict(options.column(model, text) for text in columns or ())
    result = mc.fit(model, data, names, columns=mapping or None, **reading)
    _report(result, output)
    return result.ok
