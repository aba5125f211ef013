"""Floquet's multipliers of a closed cycle, and how far each can be trusted."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from modelc.analysis.orbits.cycles import RTOL, Cycles, Shot
from modelc.analysis.orbits.shooting import Shooting
from modelc.errors import IntegrationError
from modelc.native.kernel import Floats

_COARSER = 10  # the tolerance of a second run, whose difference shows the first one's error
_SHAKES, _MARGIN = 16, 3  # random errors of that size, and the factor on what they do
_LEAST_DOUBT = 1e-9  # of a multiplier: the cycle itself is closed no better
_SHARP, _NOTABLE = 1e-6, 1e-2  # doubts beyond which another place is tried, and the user is told


class Multipliers(NamedTuple):
    """Largest first. Those that their error cannot tell from 1 or from 0 are exactly that."""

    values: Any
    doubts: Floats

    @property
    def doubt(self) -> float:
        return float((self.doubts / np.maximum(np.abs(self.values), 1)).max())

    @property
    def is_blurred(self) -> bool:
        """What a doubtful 1 may hide matters only if no other multiplier shows an instability."""
        is_notable = self.doubts > _NOTABLE * np.maximum(np.abs(self.values), 1)
        return bool((is_notable & ((self.values != 1) | self.are_stable)).any())

    @property
    def are_stable(self) -> bool:
        return bool((np.abs(self.values) <= 1 + self.doubts).all())


def _of_matrix(matrix: Floats, errors: Floats) -> Multipliers:
    """Those at 1 come in chains, which an error scatters by its root. Shaking it shows how far."""
    from scipy.optimize import linear_sum_assignment

    values, random = np.linalg.eigvals(matrix), np.random.default_rng(0)
    errors, doubts = errors + _COARSER * RTOL * np.abs(matrix).max(), np.zeros(len(values))
    for shaken in np.linalg.eigvals(matrix + errors * random.normal(size=(_SHAKES, *errors.shape))):
        distances = np.abs(values[:, None] - shaken)
        doubts = np.maximum(doubts, _MARGIN * distances[linear_sum_assignment(distances**2)])
    doubts += _LEAST_DOUBT * np.abs(values)
    values[np.abs(values - 1) <= np.minimum(doubts, np.abs(values))] = 1
    values[np.abs(values) <= np.minimum(doubts, _SHARP)] = 0
    order = np.lexsort((-values.imag, -np.abs(values)))
    return Multipliers((values if values.imag.any() else values.real)[order], doubts[order])


def _from(cycles: Cycles, t: float, y: Floats, period: float, sizes: Floats) -> Multipliers:
    """The second cycle starts where the first ends, so what is left of the miss counts too."""
    reduction, matrices = cycles.reduction(y), []
    for rtol in (RTOL, _COARSER * RTOL):
        path, run = cycles.run((t, t + period), y, reduction.lift(y, t=t), rtol=rtol)
        own = sizes[reduction.independent]
        matrices.append(run.final_tangents[reduction.independent] * own / own[:, None])
        y = y + cycles.closure(path.final - y)
    return _of_matrix(matrices[0], np.abs(matrices[1] - matrices[0]))


def multipliers(cycles: Cycles, t: float, shot: Shot, sizes: Floats) -> Multipliers:
    """They are the same from anywhere on the cycle, but least blurred from where it is slow."""
    found = _from(cycles, t, shot.y, shot.period, sizes)
    if found.doubt > _SHARP:
        with suppress(IntegrationError):
            times = cycles.run((t, t + shot.period), shot.y, shot.lift)[0].t
            slowest = times[np.argmax(np.diff(times)) :][:2].mean()
            y = cycles.run((t, slowest), shot.y, shot.lift)[0].final
            if there := Shooting(cycles, slowest, is_free=False).close(y, shot.period):
                other = _from(cycles, slowest, there.y, shot.period, sizes)
                return min(found, other, key=lambda own: own.doubt)
    return found
