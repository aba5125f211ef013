"""First estimates of a period: the times at which a run comes back near a state."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from modelc.analysis.orbits.cycles import Cycles, out_of_steps
from modelc.errors import IntegrationError
from modelc.motion.kinship import alike_states
from modelc.native.kernel import Floats
from modelc.runtime.plan import Plan
from modelc.runtime.single_run import SingleRun
from modelc.runtime.trajectory import Trajectory

_GROWTH, _MOST_TRIES = 4, 24  # of a run's length, until it shows what is looked for
_MOST_STEPS = 30_000
_ENOUGH_RETURNS, _MOST_TRIED = 12, 4
_FURTHEST = 0.5  # of the run's range: a pass at a greater distance is no return
_NEAREST = 3e-3  # and one that is nearer counts as that near, which the samples cannot better
_LOOK_BACK = 100  # times in which the state changes markedly
_SAMPLES_PER_STEP = 8


def lengths(cycles: Cycles, y: Floats) -> Iterator[float]:
    """Ever longer times, from one in which the state changes markedly."""
    slopes = np.nan_to_num(cycles.balance.jacobian(y), posinf=0, neginf=0)
    speeds = np.abs(cycles.rates(0.0, y))[y != 0] / np.abs(y[y != 0])
    pace = np.abs(np.linalg.eigvals(slopes)).max() or np.median([*speeds[speeds > 0], 1.0])
    return (float(_GROWTH**k / pace) for k in range(_MOST_TRIES))


def plain_run(cycles: Cycles, y: Floats, length: float, times: Floats | None = None) -> Trajectory:
    """As far as it gets."""
    plan = Plan(cycles.compiled, length, None, cycles.method, t_eval=times, max_steps=_MOST_STEPS)
    try:
        return SingleRun(cycles.model, plan, cycles.p, y).finish()
    except IntegrationError as error:
        assert isinstance(error.trajectory, Trajectory)
        return error.trajectory


def finely(cycles: Cycles, y: Floats, run: Trajectory) -> Trajectory:
    places = np.arange(_SAMPLES_PER_STEP * (len(run.t) - 1) + 1) / _SAMPLES_PER_STEP
    return plain_run(cycles, y, run.t[-1], np.interp(places, np.arange(len(run.t)), run.t))


def jump_times(cycles: Cycles, run: Trajectory) -> Floats:
    found = [run.events[event.name].t for event in cycles.compiled.dynamics.jumps]
    return np.sort(np.concatenate([[], *found]))


def distances(cycles: Cycles, rows: Floats, y: Floats) -> Floats:
    """Of each row from y, by state, as shares of the rows' range."""
    kin, sizes = alike_states(cycles.compiled.dynamics), np.zeros(len(y))
    offsets = cycles.closure(rows - y)
    np.maximum.at(sizes, kin, np.ptp(offsets, axis=0))
    return np.asarray(offsets / np.where(sizes[kin] > 0, sizes[kin], 1.0))


def _passes(cycles: Cycles, run: Trajectory, first: int) -> list[tuple[float, float]]:
    """The time and distance of each near return to a sample, along the chords between others."""
    offsets, times = distances(cycles, run.y, run.y[first])[first:], run.t[first:] - run.t[first]
    chords = np.diff(offsets, axis=0)
    with np.errstate(all="ignore"):
        shares = np.clip(np.nan_to_num(-(offsets[:-1] * chords).sum(1) / (chords**2).sum(1)), 0, 1)
    apart = np.linalg.norm(offsets[:-1] + shares[:, None] * chords, axis=1)
    has_left = np.maximum.accumulate(apart) > 2 * apart
    is_least = (apart[1:-1] < apart[:-2]) & (apart[1:-1] <= apart[2:])
    found = 1 + np.flatnonzero(is_least & has_left[1:-1] & (apart[1:-1] < _FURTHEST))
    return [(times[k] + shares[k] * (times[k + 1] - times[k]), apart[k]) for k in found]


def _clear_of_jumps(cycles: Cycles, run: Trajectory) -> int:
    """An early sample that no jump is near, since a cycle cannot be closed across one."""
    edges = np.append(0.0, jump_times(cycles, run)[:5])
    if len(edges) < 2:
        return 0
    k = np.argmax(np.diff(edges) >= 0.5 * np.diff(edges).max())
    return int(min(np.searchsorted(run.t, edges[k : k + 2].mean()), len(run.t) - 1))


def ending(run: Trajectory) -> str:
    is_spent = run.stats.steps + run.stats.rejected >= _MOST_STEPS
    return out_of_steps(run.t_final) if is_spent else f"by t = {run.t_final:.6g}"


def other_places(cycles: Cycles, guess: Floats, run: Trajectory) -> Iterator[Floats]:
    """Where the guess's run gets to, and where it came from: near a cycle that repels."""
    if run.event is None and np.isfinite(run.final).all():
        yield run.final
    if not cycles.compiled.dynamics.jumps:
        past = plain_run(cycles, guess, -_LOOK_BACK * next(lengths(cycles, guess)))
        if past.event is None and np.isfinite(past.final).all():
            yield past.final


def returns(cycles: Cycles, y: Floats) -> tuple[Floats, list[float], Trajectory]:
    """A state on the run from y, the likeliest periods from there, and that run."""
    for length in lengths(cycles, y):
        run = plain_run(cycles, y, length)
        fine = finely(cycles, y, run) if len(run.t) > 1 else run
        found = _passes(cycles, fine, first := _clear_of_jumps(cycles, fine))
        if len(found) >= _ENOUGH_RETURNS or run.t_final < length:
            break
    found.sort(key=lambda own: own[0] * max(own[1], _NEAREST))
    return fine.y[first], [time for time, _ in found[:_MOST_TRIED]], run
