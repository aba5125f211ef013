"""Steady motion: coordinates may move, as long as that changes nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from modelc.analysis.steady.balance import TOLERANCE, Balance
from modelc.analysis.steady.reduction import Reduction
from modelc.errors import IntegrationError, ModelError, listing
from modelc.limits import EPSILON
from modelc.native.kernel import Floats
from modelc.runtime.start import make_consistent

_PROBES, _PROBE_SHARE = 4, 0.3  # random states, each so far off, that show what a rate depends on
_NOISE = 1e4  # times a rate's rounding: an effect that is no larger is none
_RANK_TOLERANCE = 1e-7  # of an equilibrated matrix whose entries have that noise
# The motion is followed over these multiples of the time in which a coordinate doubles.
_FIRST_SHARE, _LAST_SHARE, _STATIONS = 1e-3, 1e4, 23
_SAME = 1e-6  # relative; the furthest station has lost four digits of any difference of coordinates


def sizes_of(y: Floats) -> Floats:
    return np.where(y == 0, 1.0, np.abs(y))


def _consistent(balance: Balance, t: Floats, states: Floats, free: Any) -> Any:
    """Solve for the free ones in each row. Returns the numbers of the rows that could be."""
    held = set(range(states.shape[1])) - set(free)
    missed = make_consistent(balance.compiled, t, states, held, balance.p[None])
    return np.flatnonzero(~np.hstack([missed.positions, missed.velocities]).any(axis=1))


def _effects(balance: Balance, reduction: Reduction, y: Floats, varied: Sequence[str]) -> Floats:
    """By probe: how each independent rate changes with each such state, or 0 for only rounding.

    The parameters that are `varied` take random values too, since one at zero can hide a force.
    """
    random, kept, found = np.random.default_rng(0), reduction.independent, []
    is_varied = np.isin(list(balance.model.params), varied)
    for _ in range(_PROBES):
        p, (state,) = (
            x + _PROBE_SHARE * sizes_of(x) * random.uniform(0.3, 1, x.shape)
            for x in (balance.p, y[None])
        )
        with suppress(IntegrationError, ModelError):
            probe = balance.at(np.where(is_varied, p, balance.p))
            if _consistent(probe, np.zeros(1), state[None], range(len(y))).size:
                matrix = reduction.under(probe).reduced(state)
                noise = _NOISE * probe.rounding(state)[kept, None] / sizes_of(state)[kept]
                if np.isfinite(matrix).all():
                    found.append(np.where(np.abs(matrix) <= noise, 0.0, matrix))
    return np.array(found) if found else np.ones((1, len(kept), len(kept)))


def _idle(effects: Floats, is_first_order: Any, is_angle: Any) -> Any:
    """The states of first order that may move for ever, as a coordinate with a speed may.

    Such a state acts on nothing. Or it is an angle, or one of four that other states turn as a
    quaternion, and acts only on idle ones. Fewer that turn may as well be an oscillation.
    """
    from scipy.sparse.csgraph import connected_components

    acts = np.asarray(effects.any(axis=0))
    labels = connected_components(acts, connection="strong")[1]
    is_idle = is_first_order & ~acts.any(axis=0)
    for label in np.unique(labels):
        own = labels == label
        block = effects[:, own][:, :, own]
        is_skew = np.allclose(block, -block.swapaxes(1, 2), _SAME, 0)
        is_turned = own.sum() == 4 and is_skew and not np.allclose(block, block[0], _SAME, 0)
        is_idle[own] |= is_first_order[own].all() and (
            is_turned or (is_angle[own].all() and not block.any())
        )
    while (is_needed := is_idle & acts[~is_idle].any(axis=0)).any():
        is_idle &= ~is_needed
    return is_idle


def steadiness(balance: Balance, y: Floats, varied: Sequence[str] = ()) -> Floats:
    """Rows that combine the rates into what must vanish in a steady motion.

    Those are the accelerations, and the velocity across each direction that they depend on.
    """
    reduction = Reduction(balance, y)
    kept, effects = np.array(reduction.independent, int), _effects(balance, reduction, y, varied)
    is_position = balance.is_position[kept]
    is_idle = balance.is_first_order[kept]
    if is_idle.any():  # Finding the angles is slow in a large model.
        is_idle = _idle(effects, is_idle, balance.is_angle[kept])
    is_driven = ~is_position & ~is_idle
    is_lone = balance.is_first_order[kept] & ~is_idle
    return np.vstack(
        [
            np.eye(len(y))[kept[is_driven & ~is_lone]],
            _across(effects[:, :, is_lone], kept[is_lone], y),
            _across(effects[:, is_driven][:, :, is_position], kept[is_position], y),
        ]
    )


def _across(effects: Floats, columns: Any, y: Floats) -> Floats:
    """Rows for the directions, among some states, in which a change has any of those effects."""
    pulls = np.vstack(list(effects)) * sizes_of(y)[columns]
    matters = pulls.any(axis=0)
    columns, pulls = columns[matters], pulls[pulls.any(axis=1)][:, matters]
    across = np.eye(len(columns))
    if pulls.size:
        pulls /= np.abs(pulls).max(axis=1, keepdims=True)
        lengths = np.abs(pulls).max(axis=0)
        _, strengths, directions = np.linalg.svd(pulls / lengths, full_matrices=False)
        if (rank := np.sum(strengths > _RANK_TOLERANCE)) < len(columns):
            across = directions[:rank] * lengths / sizes_of(y)[columns]
    rows = np.zeros((len(across), len(y)))
    rows[:, columns] = across
    return rows


class Drift:
    """The motion through a state, which is steady unless there is a `fault`.

    `stations` are times and states further along it. `turning` are the states whose rates change
    on the way, as those of x and y do on a circle.
    """

    def __init__(self, balance: Balance, y: Floats) -> None:
        self._balance, self._y, n = balance, y, len(y)
        self.stations: list[tuple[float, Floats]] = []
        self.turning: list[int] = []
        self.is_idle = np.zeros(n, bool)  # of the states of first order, if any of those moves
        self.fault = balance.imbalance(y)
        if self.fault is None:
            return
        self._rates, self._allowed = balance.residual(y)[:n], balance.allowed(y)[:n]
        self._dependent = Reduction(balance, y).dependent
        is_moving = np.abs(self._rates) > self._allowed
        self._may_move = balance.is_position | np.isin(range(n), self._dependent)
        together = np.zeros(n, bool)  # may move, as two locked phases do, but at a constant rate
        if (is_moving & balance.is_first_order).any():
            rows = steadiness(balance, y) != 0
            self.is_idle = ~rows.any(axis=0) & balance.is_first_order
            self._may_move |= self.is_idle
            together = rows[rows.sum(axis=1) > 1].any(axis=0) & balance.is_first_order
        self._moving = is_moving & (balance.is_position | balance.is_first_order)
        if (self._moving & (free := self._may_move | together)).any():
            self.fault = balance.imbalance(y, free) or self._follow()

    def _follow(self) -> str | None:
        balance, y, moving, n = self._balance, self._y, self._moving, len(self._y)
        doublings = (sizes_of(y) / np.where(moving, np.abs(self._rates), 1.0))[moving]
        times = np.geomspace(
            _FIRST_SHARE * doublings.min(), _LAST_SHARE * doublings.max(), _STATIONS
        )
        speeds = np.tile(np.where(moving, self._rates, 0.0), (_STATIONS, 1))
        slopes = np.abs(np.nan_to_num(balance.jacobian(y), posinf=0, neginf=0))
        turning, random = np.zeros(n, bool), np.random.default_rng(0)
        names = listing(np.compress(moving, balance.model.states))
        while True:
            states = y + times[:, None] * speeds
            free = [*np.flatnonzero(moving | turning), *self._dependent]
            if not (met := _consistent(balance, times, states, free)).size:
                return f"the constraints do not let {names} go on moving"
            try:
                rates = balance.rates(states[met], times[met])
            except IntegrationError:
                return f"the mass matrix becomes singular as {names} moves on"
            allowed = 2 * self._allowed + TOLERANCE * np.abs(states[met] - y) @ slopes.T
            changes = ~(np.abs(rates - self._rates) <= allowed).all(axis=0)
            if (broken := np.flatnonzero(changes & ~self._may_move)).size:
                first = np.flatnonzero(moving)[0]
                return (
                    f"{balance.names[first]} is {self._rates[first]:.3g}, and "
                    f"{balance.names[broken[0]]} changes as {names} moves on"
                )
            if not (new := changes & ~turning).any():
                break
            # Where these go is not known, so nothing may depend on it.
            turning |= new
            wander = new & ~np.isin(range(n), self._dependent)
            paces = sizes_of(y) / doublings.min() * random.normal(size=speeds.shape)
            speeds[:, wander] = paces[:, wander]
        self.stations = list(zip(times[met].tolist(), states[met], strict=True))
        self.turning = np.flatnonzero(turning).tolist()
        return None

    def changing_rows(self, matrix_at: Any, roundings: Floats, sizes: Floats) -> Any:
        """Which rows of a derivative, a function of (state, time), differ along the motion.

        `roundings` are of what it is the derivative of, and `sizes` of what it is by.
        """
        own = matrix_at(self._y, 0.0)
        roundings = roundings + EPSILON * np.abs(own) @ sizes
        allowed = _SAME * np.abs(own) + _NOISE * roundings[:, None] / sizes
        changes = np.zeros(len(own), bool)
        for t, state in self.stations:
            changes |= ~(np.abs(matrix_at(state, t) - own) <= allowed).all(axis=1)
        return changes
