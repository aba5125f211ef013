"""Find the constraints that restrict no speed wherever the holonomic ones hold.

One kind is kept by the kinematics, as a quaternion's norm is. The other restates the rate of a
holonomic constraint. Within a step the state is slightly off the constraints, and the row of such
a one is then small but not zero: it would act as a whole constraint in a random direction.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import Constraint, Dynamics, state, varies
from modelc.ir.graph import ZERO, Node, dependents, total
from modelc.ir.ops import evaluate
from modelc.lowering.surfaces import can_jump

_SAMPLES, _NEWTON_STEPS = 16, 40
_MET = 1e-14  # of a constraint's size: some tens of roundings
_CANCELLED = 1e-8  # of a sum's terms; far above rounding, and far below what chance gives


class _Samples:
    """Random states on the holonomic constraints, at the default parameters and near them."""

    def __init__(self, dynamics: Dynamics, guess: Sequence[float], defaults: Sequence[Any]) -> None:
        random = np.random.default_rng(0)
        # Of many sizes, since a constraint may exist only near the guess.
        spread = random.normal(size=(len(guess), _SAMPLES)) * np.logspace(-3, 0.5, _SAMPLES)
        self._y, self._t = np.array(guess)[:, None] + spread, random.uniform(0, 1, _SAMPLES)
        nearby = 1 + np.arange(_SAMPLES) % 2 * random.uniform(0, 0.1, (len(defaults), _SAMPLES))
        self._p = [(value or 1.0) * factor for value, factor in zip(defaults, nearby, strict=True)]
        positions = [c.position for c in dynamics.constraints if c.position is not None]
        count = len(dynamics.rates)
        self.normals = jacobian(positions, [state(i) for i in range(count)])
        for _ in range(_NEWTON_STEPS):
            misses = self.of(positions)
            self.are_met = (np.abs(misses) <= _MET * self.of(magnitudes(positions))).all(axis=1)
            if self.are_met.all():
                break
            inverse = np.linalg.pinv(
                np.nan_to_num(self.matrix(self.normals, count), posinf=0, neginf=0)
            )
            steps = (inverse @ misses[..., None])[..., 0]
            self._y[:count] -= np.where(self.are_met, 0.0, steps.T)

    def of(self, nodes: Sequence[Node]) -> Any:
        """By sample and node."""
        values = evaluate(nodes, {"time": [self._t], "state": self._y, "parameter": self._p})
        return np.reshape([np.broadcast_to(v, _SAMPLES) for v in values], (-1, _SAMPLES)).T

    def matrix(self, rows: Sequence[Any], width: int) -> Any:
        flat = self.of([row.get(j, ZERO) for row in rows for j in range(width)])
        return flat.reshape(_SAMPLES, len(rows), width)

    def cancels(self, left: Any, size: Any) -> bool:
        usable = self.are_met & (size > 0)
        return bool(usable.any() and (np.abs(left) <= _CANCELLED * size)[usable].all())


def implied(
    dynamics: Dynamics, guess: Sequence[float], defaults: Sequence[Any]
) -> list[Constraint]:
    holonomic = [c for c in dynamics.constraints if c.position is not None]
    others = [c for c in dynamics.constraints if c.position is None]
    if not holonomic or not (others or any(rate.args for rate in dynamics.rates.values())):
        return []
    found, width = [], len(dynamics.solved) + 1
    with np.errstate(all="ignore"):
        samples = _Samples(dynamics, guess, defaults)
        for c, normal in zip(holonomic, samples.normals, strict=True):
            size = total(abs(entry * dynamics.rates[i]) for i, entry in normal.items())
            found += [c] * samples.cancels(*samples.of([c.velocity, size]).T)
        # With a column for its value, a row that is a combination of others says nothing new.
        known = [{**c.row, width - 1: c.velocity} for c in holonomic if c not in found]
        basis = np.nan_to_num(samples.matrix(known, width), posinf=0, neginf=0)
        onto_basis = np.linalg.pinv(basis) @ basis
        for c in others:
            row = samples.matrix([{**c.row, width - 1: c.velocity}], width)
            sizes = np.linalg.norm([row - row @ onto_basis, row], axis=(2, 3))
            found += [c] * samples.cancels(*sizes)
    # Samples say nothing of what lies beyond a jump.
    return [c for c in found if not any(map(can_jump, dependents([c.velocity], varies)))]
