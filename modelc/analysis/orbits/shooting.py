"""Close a cycle by Newton's method."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from modelc.analysis.orbits.cycles import RTOL, Cycles, Shot
from modelc.errors import IntegrationError
from modelc.motion.kinship import alike_states
from modelc.native.kernel import Floats

_ITERATIONS, _HALVINGS = 60, 8
# A cycle is closed if it misses by less than this many times a run's tolerance, grown as the cycle
# makes errors grow; but never by more than the second share of its size.
_CLOSED, _WIDEST_MISS = 1e3, 1e-6
_SHRUNK, _CLOSED_IF_SHRUNK = 1e-2, 30  # the same for one that has shrunk to that share on the way
# Directions in which the miss changes by less are left alone, so that the search stays near the
# guess in a family of orbits. If that leads nowhere, it leaves more alone.
_FLAT = (1e-8, 1e-3)
_LONGEST_WAIT = 4  # periods, for a trial to reach the section
_MOST_STRETCH = 0.25  # of the period, in one iteration
_MOSTLY = 10  # a miss that is so many times larger along the path is mended by the period alone
_FORGETTING = 0.1  # a state's size shrinks no faster, so that one can go to zero
_LEAST_SHARE = 1e-6  # of what the others can do to a state: it is no smaller, but for rounding


class Shooting:
    """Without a `section`, the period is fixed unless it `is_free`. `best` is the nearest miss."""

    def __init__(
        self,
        cycles: Cycles,
        t: float,
        *,
        is_free: bool,
        section: int | None = None,
        then: float = 0.0,
    ) -> None:
        self._cycles, self._t, self._is_free = cycles, t, is_free
        self._section, self._then = section, then
        self.best: tuple[float, Shot] | None = None
        self.failure = ""

    def shoot(self, y: Floats | None, period: float) -> Shot | None:
        if y is None or (y := self._cycles.consistent(y, self._t)) is None:
            return None
        length = period if self._section is None else _LONGEST_WAIT * period
        try:
            return self._cycles.shoot(self._t, y, length, self._section, self._then)
        except IntegrationError as error:
            self.failure = str(error).rstrip(".")
            return None

    def _resize(self, shot: Shot, before: Floats | float) -> None:
        kin, sizes = alike_states(self._cycles.compiled.dynamics), np.zeros(len(shot.y))
        np.maximum.at(sizes, kin, np.maximum(shot.extent, _LEAST_SHARE * np.abs(shot.y)))
        sizes = np.maximum(sizes[kin], _FORGETTING * before)
        sizes = np.maximum(sizes, _LEAST_SHARE * np.abs(shot.slopes) @ sizes[shot.independent])
        self.sizes = np.where(sizes > 0, sizes, 1.0)

    def _miss(self, shot: Shot, order: float = 2) -> float:
        """Where time is free, against the cycle's own size: else shrinking to rest would pass."""
        miss = float(np.linalg.norm(shot.miss / self.sizes, order))
        reach = (shot.extent / self.sizes)[~self._cycles.is_cyclic].max(initial=0)
        return (miss / reach if reach else np.inf) if self._is_free else miss

    def _trials(self, shot: Shot) -> Iterator[tuple[Floats, float]]:
        sizes, closes, t = self.sizes, ~self._cycles.is_cyclic, self._t
        own, miss = sizes[shot.independent], shot.miss / sizes
        matrix = (shot.slopes - shot.lift) * own / sizes[:, None] * closes[:, None]
        across, per_time = np.eye(len(miss)), np.zeros(len(miss))
        if self._is_free and self._section is None:
            # The period mends the miss along the path, and the start does not slide along it.
            ahead, behind = (
                self._cycles.rates(t, y) / sizes * closes for y in (shot.y + shot.miss, shot.y)
            )
            per_time = ahead / (ahead @ ahead)
            across -= np.outer(ahead, per_time)
            if np.linalg.norm(miss) > _MOSTLY * np.linalg.norm(across @ miss):
                yield np.zeros(len(miss)), -per_time @ miss
            behind = behind[shot.independent]
            matrix -= np.outer(matrix @ behind, behind / (behind @ behind))
        left, strengths, right = np.linalg.svd(across @ matrix, full_matrices=False)
        # Off a family, its direction is flat only to the order of the miss.
        flats = [float(np.linalg.norm(miss)), *_FLAT]
        least = max(_FLAT[0], 10 * RTOL * strengths.max())
        for count in dict.fromkeys(np.sum(strengths > max(flat, least)) for flat in flats):
            is_kept = np.arange(len(strengths)) < count
            step = -right[is_kept].T @ (left[:, is_kept].T @ miss / strengths[is_kept])
            stretch = -per_time @ (miss + matrix @ step)
            excess = max(
                1.0,
                abs(stretch) / (_MOST_STRETCH * shot.period),
                np.abs(step).max() * self._is_free,
            )
            for k in range(_HALVINGS):
                yield shot.lift @ (step * own) / (excess * 2**k), stretch / (excess * 2**k)

    def close(self, y: Floats | None, period: float) -> Shot | None:
        """The closed cycle that Newton's method leads to, if it does."""
        if (first := self.shoot(y, period)) is None:
            return None
        shot = first
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            for iteration in range(_ITERATIONS):
                self._resize(shot, self.sizes if iteration else 0.0)
                miss, is_closed = self._miss(shot), self.is_closed(shot)
                is_nearest = self._miss(shot, np.inf) < (self.best[0] if self.best else np.inf)
                if is_nearest and not self._has_shrunk(shot, first):
                    self.best = self._miss(shot, np.inf), shot
                if miss <= RTOL:
                    break
                for change, stretch in self._trials(shot):
                    trial = self.shoot(shot.y + change, shot.period + stretch)
                    if (
                        is_better := trial
                        and self._miss(trial) < (0.5 if is_closed else 0.99) * miss
                    ) or is_closed:
                        break
                if not (trial and is_better):
                    break
                shot = trial
            if self._is_free and not self._cycles.moves(shot):
                return None
            slack = _CLOSED_IF_SHRUNK if self._has_shrunk(shot, first) else _CLOSED
            return shot if self.is_closed(shot, slack) else None
        return None

    def _has_shrunk(self, shot: Shot, first: Shot) -> bool:
        """Where damping fades with the size, as that of v³ does, any tiny swing all but closes."""
        is_small = shot.extent <= _SHRUNK * first.extent
        return bool(self._is_free and is_small[~self._cycles.is_cyclic].all())

    def is_closed(self, shot: Shot, slack: float = _CLOSED) -> bool:
        growth = np.abs(shot.slopes * self.sizes[shot.independent] / self.sizes[:, None]).max()
        return bool(self._miss(shot, np.inf) <= min(slack * RTOL * max(growth, 1), _WIDEST_MISS))
