"""Find the best fit: from the given start and, if that leaves doubt, from the best of many."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from modelc.errors import IntegrationError, ModelError
from modelc.fitting.descent import Problem, Solution
from modelc.fitting.verdict import Verdict
from modelc.native.kernel import Floats

_DECADES = (1.5, 3, 3, 6)  # either way from the start, in each round of the search
_STARTS, _STARTS_AT_ONCE = 8192, 2048  # in a round
_KEPT, _FLIPPED = 0.35, 0.1  # the chances that a start keeps a value, or has its sign turned
_SAMPLES_PER_WINDOW, _WINDOW_GROWTH = 40, 3
_PER_WINDOW, _DESCENTS = 3, 9  # the best starts that are kept, and of all those, followed
_TIE = 5  # in the logarithm of the likelihood: the data cannot choose between fits that are nearer
_ALIAS_TIE = 15  # the same for a motion too fast for the samples, of which thousands were tried
_SAME_COST = 0.05  # and fits that are this near differ only by where their searches stopped
_OTHER_CURVE, _FAR_APART = 2, 50  # in χ²; the second is seven standard errors
_NEAR_START = 0.4  # in logarithms: a fit that is so near the start is the one that was meant
# Where the model is looked at between two samples, so that no frequency escapes, and how often.
_BETWEEN, _LOOKS = (0.293, 0.382, 0.5, 0.577), 200
_UNDERSAMPLED = 0.9  # of its spread: a sine's distance from the chord, at two samples a period
_STILL = 0.01  # of the data's spread: a model that moves less does not swing


def _random_starts(
    problem: Problem, centres: Floats, decades: float, random: np.random.Generator
) -> Floats:
    """A parameter is multiplied. An initial value, or a parameter at zero, is shifted."""
    shape, (low, high) = (_STARTS_AT_ONCE, len(problem.x0)), problem.bounds
    centre = centres[random.integers(len(centres), size=_STARTS_AT_ONCE)]
    is_state = np.isin(problem.predictor.free, problem.predictor.model.states)
    signs = np.where(random.random(shape) < _FLIPPED, -1, 1)
    scaled = problem.x0 * signs * 10 ** random.uniform(-decades, decades, shape)
    reach = 10 ** (random.uniform(-1, 1, shape) * np.where(is_state, decades / 3, decades))
    shifted = problem.x0 + problem.scales * reach * random.normal(size=shape)
    starts = np.where(is_state | (problem.x0 == 0), shifted, scaled)
    with np.errstate(all="ignore"):
        inside = low + (high - low) * random.random(shape)
    is_outside = (starts <= low) | (starts >= high)
    starts = np.where(is_outside, np.where(np.isfinite(inside), inside, centre), starts)
    return np.where(random.random(shape) < _KEPT * (shape[1] > 1), centre, starts)


def _promising(
    problem: Problem, centres: Floats, decades: float, random: np.random.Generator
) -> Iterator[tuple[Floats, int]]:
    """Starts that follow some first stretch of the data best, each with its number of samples.

    Few could follow a long run, and over a short one a slow motion shows nothing.
    """
    data, counts = problem.data, [len(problem.data.t)]
    while counts[-1] >= _WINDOW_GROWTH * (4 * len(problem.x0) + 4):
        counts.append(counts[-1] // _WINDOW_GROWTH)
    windows = [np.sort(random.permutation(count)[:_SAMPLES_PER_WINDOW]) for count in counts]
    rows, starts, scores = np.unique(np.concatenate([[counts[0] - 1], *windows])), [], []
    for _ in range(_STARTS // _STARTS_AT_ONCE):
        starts.append(_random_starts(problem, centres, decades, random))
        misses = (
            problem.predictor.roughly(starts[-1], data.t[rows]) - data.values[rows]
        ) / problem.units[rows]
        squares = np.where(problem.is_measured[rows], misses**2, 0.0).sum(axis=2)
        scores.append([squares[:, np.searchsorted(rows, own)].sum(axis=1) for own in windows])
    everything, ranked = np.vstack(starts), []
    for count, own, score in zip(
        counts, windows, np.nan_to_num(np.hstack(scores), nan=np.inf), strict=True
    ):
        samples = np.ma.masked_invalid(data.values[own] / problem.units[own])
        variation = float(np.ma.filled(((samples - samples.mean(axis=0)) ** 2).sum(), 0.0))
        for place, k in enumerate(np.argsort(score)[:_PER_WINDOW]):
            if score[k] < np.inf:
                ranked.append(((place, score[k] / (variation or np.inf)), k, count))
    return ((everything[k], count) for _, k, count in sorted(ranked)[:_DESCENTS])


def _is_undersampled(problem: Problem, x: Floats) -> bool:
    """Then a slower motion may pass through the same samples."""
    t = problem.data.t[:_LOOKS]
    shares = np.array([0, *_BETWEEN])
    times = np.append(t[:-1, None] + shares * np.diff(t)[:, None], t[-1])
    values = problem.predictor.values(x, times)
    samples, between = values[:: len(shares)], values[:-1].reshape(len(t) - 1, len(shares), -1)
    chords = samples[:-1, None] + shares[:, None] * np.diff(samples, axis=0)[:, None]
    strays = np.sqrt(np.mean((between - chords) ** 2, axis=0))
    spreads = np.maximum(values.std(axis=0), _STILL * problem.spreads)
    return bool((strays > _UNDERSAMPLED * spreads).any())


class Best(NamedTuple):
    """A `twin` passes through the same samples more slowly. A `rival` is another motion.

    What `is_alias` swings between the samples, and is far from the start.
    """

    found: Solution
    twin: Solution | None = None
    rival: Solution | None = None
    is_alias: bool = False


def _is_another_motion(problem: Problem, own: Solution, other: Solution) -> bool:
    """Its curve differs, and its values lie far outside the standard errors."""
    noise, foreseen = problem.noise(own.misses), np.nan_to_num(own.slopes) @ (other.x - own.x)
    differs = problem.squares(own.misses - other.misses, noise) > _OTHER_CURVE
    return differs and problem.squares(foreseen, noise) > _FAR_APART


def _choose(problem: Problem, found: list[Solution]) -> Best:
    """Of equally good fits, the one nearest the start.

    One that swings between the samples is taken only if the start is near it.
    """

    def distance(own: Solution) -> float:
        return float(np.abs(np.log(np.abs(own.x / problem.x0))[is_scaled]).max(initial=0))

    def change(own: Solution) -> float:
        return float(np.linalg.norm((own.x - problem.x0) / problem.scales))

    is_scaled = (problem.x0 != 0) & ~np.isin(problem.predictor.free, problem.predictor.model.states)
    best = min(found, key=lambda own: own.cost)
    near = [own for own in found if own.cost <= best.cost + _ALIAS_TIE and own.has_converged]
    slow = [own for own in near if not _is_undersampled(problem, own.x)]
    meant = [own for own in near if all(own is not x for x in slow) and distance(own) < _NEAR_START]
    least = min(own.cost for own in meant + slow or [best])
    slow, meant = ([own for own in group if own.cost <= least + _TIE] for group in (slow, meant))
    group = meant or slow or near or [best]
    least = min(own.cost for own in group)
    chosen = min((own for own in group if own.cost <= least + _SAME_COST), key=change)
    rival = next((own for own in meant + slow if _is_another_motion(problem, chosen, own)), None)
    twin, is_alias = slow[0] if meant and slow else None, bool(near and not meant + slow)
    return Best(problem.reweighed(chosen), twin, rival, is_alias)


def best_fit(problem: Problem, declared: Floats) -> Best:
    """It is no worse than the start, or than the `declared` values. See `_choose`."""
    found: list[Solution] = []
    failure: Exception | None = None

    def best() -> Solution:
        return min(found, key=lambda own: own.cost)

    def is_settled() -> bool:
        if not (found and Verdict(problem, best()).is_beyond_doubt):
            return False
        return any(
            own.cost <= best().cost + _TIE and not _is_undersampled(problem, own.x) for own in found
        )

    def descend(x: Floats, count: int, rival: Solution | None = None) -> None:
        nonlocal failure
        try:
            found.extend(filter(None, [problem.descend(x, count, rival)]))
        except (IntegrationError, ModelError) as error:
            failure = failure or error

    with np.errstate(all="ignore"):
        descend(problem.x0, problem.first_count)
        if isinstance(failure, ModelError):
            raise failure
        if is_settled():
            return Best(problem.reweighed(found[0]))
        for x in np.unique([problem.x0, declared], axis=0):
            descend(x, len(problem.data.t))
        random = np.random.default_rng(0)
        for decades in _DECADES:
            centres = np.array([problem.x0, best().x if found else declared])
            with warnings.catch_warnings(), suppress(ModelError):
                warnings.simplefilter("ignore")  # They would be of values that the user never gave.
                for x, count in _promising(problem, centres, decades, random):
                    descend(x, count, best() if found else None)
            if is_settled():
                break
        if not found:
            assert failure
            raise failure
        return _choose(problem, found)
