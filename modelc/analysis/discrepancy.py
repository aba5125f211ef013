"""How far two runs of one model are apart, and the accurate run that others are held against."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from modelc.errors import IntegrationError, ModelError, StiffError
from modelc.limits import EPSILON
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.simulate import simulate
from modelc.runtime.stepper import Arguments
from modelc.runtime.trajectory import Trajectory

REFERENCE_ERROR = 1e-10  # relative: what a reference run's own error may come to
_STEPS_BEFORE_STIFF = 150_000
_EVENT_SLACK = 1e-12  # of the run: a sample this near an event may lie on either side of it
_SHAKE, _SHAKES, _SHAKEN_SAMPLES = 1e3 * EPSILON, 4, 16  # more than rounding, in any long sum
_NUDGE, _SATURATED = 1e-10, 1e-2  # relative: well above a reference's error, and below its size
# Chaos multiplies a nudge by the first. Of that, the second half of the time gives the second,
# where a drift that grows as a power of the time gives 2 or 4.
_CHAOTIC_GROWTH, _LATE_GROWTH = 1e5, 30
_CHAOS_SAMPLES = 500
# Of a reference run, well below its allowed error; and of a second try, if that takes too long.
_FIRST_RTOL, _SECOND_RTOL = 1e-13, 1e-12


class Units(NamedTuple):
    """What a difference in each state, and in a time, is divided by. The first may go by sample."""

    states: Any = 1.0
    time: float = 1.0


def attempt(model: Model, t: Any, **options: Any) -> tuple[Trajectory, str | None]:
    """A run as far as it goes, and why it failed, if it did."""
    try:
        return simulate(model, t, **options), None
    except IntegrationError as error:
        return error.trajectory, str(error)


def differences(a: Trajectory, b: Trajectory, units: Units) -> tuple[Floats, Floats]:
    """The times that two runs share and the largest difference at each; their ends count too."""
    sizes = np.atleast_2d(units.states)
    count = min(len(run.t) - (run.event is not None) for run in (a, b))
    times, gaps = a.t[:count], (np.abs(a.y[:count] - b.y[:count]) / sizes[:count]).max(axis=1)
    for event in compiled_of(a.model).dynamics.jumps if count else ():
        ours, theirs = a.events[event.name].t, b.events[event.name].t
        # Between two runs' times for one event, a jump would count in place of their error.
        pairs = min(len(ours), len(theirs))
        low, high = np.sort([ours[:pairs], theirs[:pairs]], axis=0)
        slack = _EVENT_SLACK * np.ptp(times) + 4 * EPSILON * np.abs(times).max()
        order = np.argsort(times)
        firsts = np.searchsorted(times[order], low - slack)
        stops = np.searchsorted(times[order], high + slack, "right")
        for i in np.flatnonzero(stops > firsts):
            between = order[firsts[i] : stops[i]]
            gaps[between] = np.minimum(gaps[between], (high[i] - low[i]) / units.time)
    if a.event is None and b.event is None:
        return times, gaps
    end = (np.abs(a.final - b.final) / sizes[-1]).max()
    end = max(end, abs(a.t_final - b.t_final) / units.time)
    return np.append(times, a.t_final), np.append(gaps, end)


def own_units(run: Trajectory, params: Any, noise: float = _SHAKE) -> Units:
    """Each state's peak. One that is zero but for rounding has no size to go by, so is left out.

    That is one whose rate is within what a relative change of the states by `noise` makes of it.
    """
    span, sizes = abs(run.t_final - run.t[0]), np.abs([*run.y, run.final]).max(axis=0)
    rows = np.linspace(0, len(run.t) - 1, _SHAKEN_SAMPLES).astype(int)
    t, y, random = run.t[rows], run.y[rows], np.random.default_rng(0)
    is_noise, count = sizes == 0, -1
    try:
        rates = Arguments(run.model, t, y, 0.0, params).rates()
        while is_noise.sum() > count:
            count, shake = is_noise.sum(), np.where(is_noise, sizes, noise * np.abs(y))
            shaken = y + shake * random.normal(size=(_SHAKES, *y.shape))
            with np.errstate(all="ignore"):
                changes = Arguments(run.model, t, shaken, 0.0, params).rates() - rates
                change = np.median(np.abs(changes).max(axis=0), axis=0)
            is_noise |= (np.abs(rates).max(axis=0) <= change) & (sizes <= span * change)
    except IntegrationError:
        pass
    return Units(np.where(is_noise, np.inf, sizes), span or 1.0)


def reference(
    model: Model, t: Any, times: Floats, options: Mapping[str, Any], most: int | None = None
) -> Trajectory:
    """An adaptive run at a very tight tolerance, in at `most` so many steps."""
    run = partial(simulate, model, t, t_eval=times, **options)
    try:
        return run(method="dop853", rtol=_FIRST_RTOL, max_steps=_STEPS_BEFORE_STIFF)
    except IntegrationError as error:
        method = "radau" if isinstance(error, StiffError) else "dop853"
    return run(method=method, rtol=_SECOND_RTOL, max_steps=most)


def chaotic_growth(run: Trajectory, t: tuple[float, float], params: Any, most: int) -> float | None:
    """How much a tiny change of a run's start grows in truth, if it does so exponentially."""
    # Evenly spaced samples might all fall on a periodic state's zeros.
    shares = np.sort(np.random.default_rng(0).uniform(size=_CHAOS_SAMPLES))
    y0, times = run.y[0], t[0] + (t[1] - t[0]) * shares
    try:
        true = reference(run.model, t, times, {"initial": y0, "params": params}, most)
        units = own_units(true, params, REFERENCE_ERROR)
        sizes = np.where(y0 != 0, np.abs(y0), np.nan_to_num(units.states, posinf=0))
        moved = y0 + _NUDGE * sizes * np.cos(np.arange(len(y0)))
        other = reference(run.model, t, times, {"initial": moved, "params": params}, most)
    except (IntegrationError, ModelError):
        return None
    gaps = np.maximum.accumulate(differences(true, other, units)[1])
    last = min(int(np.searchsorted(gaps, _SATURATED)), len(gaps) - 1)
    is_chaotic = gaps[last] > max(_CHAOTIC_GROWTH * _NUDGE, _LATE_GROWTH * gaps[last // 2])
    return float(gaps[-1] / _NUDGE) if is_chaotic else None
