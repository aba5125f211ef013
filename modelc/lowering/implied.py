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
from modelc.ir.evaluate import evaluate_samples
from modelc.ir.graph import ZERO, Node, dependents, substitute, total
from modelc.ir.ops import can_jump

_SAMPLES, _NEWTON_STEPS = 16, 40
_MET = 1e-14  # of a constraint's size: some tens of roundings
_CANCELLED = 1e-8  # of a sum's terms; far above rounding, and far below what chance gives


class _Samples:
    """Random states on the holonomic constraints, at the default parameters and near them."""

    def __init__(self, dynamics: Dynamics, guess: Sequence[float], defaults: Sequence[Any]) -> None:
        random = np.random.default_rng(0)
        # Of many sizes, since a constraint may exist only near the guess.
        spread = random.normal(size=(len(guess), _SAMPLES)) * np.logspace(-3, 0.5, _SAMPLES)
        count = dynamics.positions
        spread *= np.abs(guess[:count]).max(initial=0) or 1.0
        spread[:count] += np.array(guess)[:count, None]
        self._y, self._t = spread, random.uniform(0, 1, _SAMPLES)
        nearby = 1 + np.arange(_SAMPLES) % 2 * random.uniform(0, 0.1, (len(defaults), _SAMPLES))
        self._p = [(value or 1.0) * factor for value, factor in zip(defaults, nearby, strict=True)]
        positions = [c.position for c in dynamics.constraints if c.position is not None]
        self.normals = jacobian(positions, [state(i) for i in range(count)])
        sizes = magnitudes(positions)
        for _ in range(_NEWTON_STEPS):
            misses = self.of(positions)
            self.are_met = (np.abs(misses) <= _MET * self.of(sizes)).all(axis=1)
            if self.are_met.all():
                break
            steps = (np.linalg.pinv(self.matrix(self.normals, count)) @ misses[..., None])[..., 0]
            self._y[:count] -= np.where(self.are_met, 0.0, steps.T)

    def of(self, nodes: Sequence[Node]) -> Any:
        """By sample and node."""
        symbols = {"time": [self._t], "state": self._y, "parameter": self._p}
        return evaluate_samples(nodes, symbols, _SAMPLES).T

    def matrix(self, rows: Sequence[Any], width: int) -> Any:
        flat = self.of([row.get(j, ZERO) for row in rows for j in range(width)])
        return np.nan_to_num(flat, posinf=0, neginf=0).reshape(_SAMPLES, len(rows), width)

    def cancels(self, left: Any, size: Any) -> bool:
        usable = self.are_met & (size > 0)
        return bool(usable.any() and (np.abs(left) <= _CANCELLED * size)[usable].all())


def implied(dynamics: Dynamics, guess: Sequence[float], params: Sequence[Any]) -> list[Constraint]:
    holonomic = [c for c in dynamics.constraints if c.position is not None]
    others = [c for c in dynamics.constraints if c.position is None]
    rates = list(dynamics.rates.values())[: dynamics.positions]
    if not holonomic or not (others or any(rate.args for rate in rates)):
        return []
    found, width = [], len(dynamics.solved)
    drifts = substitute(rates, {state(i): ZERO for i in dynamics.solved})
    with np.errstate(all="ignore"):
        samples = _Samples(dynamics, guess, params)
        for c, normal in zip(holonomic, samples.normals, strict=True):
            size = total(abs(entry * (rates[i] - drifts[i])) for i, entry in normal.items())
            found += [c] * samples.cancels(*samples.of([c.velocity, size]).T)
        # A constraint restates others if one combination of them gives its row and its value.
        known = [c for c in holonomic if c not in found]
        rows = samples.matrix([c.row for c in known], width)
        values = samples.of([c.velocity for c in known])
        for c in others:
            row, (value,) = samples.matrix([c.row], width), samples.of([c.velocity]).T
            weights = row @ np.linalg.pinv(rows)
            terms = weights[:, 0] * values
            has_row = samples.cancels(*np.linalg.norm([row - weights @ rows, row], axis=(2, 3)))
            has_value = samples.cancels(value - terms.sum(axis=1), np.abs(terms).sum(axis=1))
            found += [c] * (has_row and has_value)
    # Samples say nothing of what lies beyond a jump.
    return [c for c in found if not any(map(can_jump, dependents([c.velocity], varies)))]
