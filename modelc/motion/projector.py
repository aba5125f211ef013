"""The smallest change, in the measure of the mass matrix, that satisfies linear constraints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Dynamics
from modelc.ir.graph import ZERO, Node, select, total
from modelc.ir.linear import Factors, factor
from modelc.ir.ops import evaluate

Row = Mapping[int, Node]

# Each pass leaves of the error about the damping times the mass ratio: 1e-4 at a ratio of 1e6.
_PASSES = 3
_DAMPING_EXPONENT = 0.64  # of machine epsilon, which gives 1e-10 in double precision


def row_times(row: Row, x: Sequence[Node]) -> Node:
    return total(entry * x[j] for j, entry in row.items())


class Projector:
    """Factors S = J M⁻¹ Jᵀ, damped so that redundant rows and singular positions do no harm.

    A row that is zero is left out, which is how a contact is switched off.
    """

    def __init__(self, f: Builder, mass: Factors, n: int, rows: Sequence[Row], epsilon: float):
        self._rows, self._n = rows, n
        responses = [mass.solve([row.get(j, ZERO) for j in range(n)]) for row in rows]
        self._responses = [{j: x for j, x in enumerate(r) if x is not ZERO} for r in responses]
        schur = {}
        for k, row in enumerate(rows):
            for other in range(k):
                if not row.keys().isdisjoint(self._responses[other]):
                    schur[k, other] = row_times(row, responses[other])
            own = row_times(row, responses[k])
            schur[k, k] = select(own.eq(0), 1.0, own * (1 + epsilon**_DAMPING_EXPONENT))
        self._schur = factor(f, schur, len(rows), symmetric=True)

    def correction(self, residuals: Sequence[Node]) -> tuple[list[Node], list[Node]]:
        """The change x with J·x = -residuals, and the multipliers λ in M·x = Jᵀλ."""
        change, multipliers = [ZERO] * self._n, [ZERO] * len(self._rows)
        for _ in range(_PASSES):
            left = [
                r + row_times(row, change) for r, row in zip(residuals, self._rows, strict=True)
            ]
            for k, share in enumerate(self._schur.solve(left)):
                multipliers[k] = multipliers[k] - share
                for j, response in self._responses[k].items():
                    change[j] = change[j] - response * share
        return change, multipliers


def with_definite_mass(dynamics: Dynamics) -> Dynamics:
    """Give massless coordinates the inertia ρ·JᵀJ, which changes no constrained motion."""
    if not dynamics.constraints or _is_regular(dynamics):
        return dynamics
    mass, force = dict(dynamics.mass), list(dynamics.force)
    trace = total(entry for (i, j), entry in mass.items() if i == j)
    for constraint in dynamics.constraints:
        size = total(entry**2 for entry in constraint.row.values())
        weight = select(size.eq(0), 0.0, select(trace.eq(0), 1.0, trace) / size)
        for i, first in constraint.row.items():
            force[i] = force[i] - weight * first * constraint.bias
            for j, second in constraint.row.items():
                mass[i, j] = mass.get((i, j), ZERO) + weight * (first * second)
    return replace(dynamics, mass=mass, force=force)


def _is_regular(dynamics: Dynamics) -> bool:
    random, n = np.random.default_rng(0), len(dynamics.solved)
    sample = {
        "time": [0.3],
        "state": random.uniform(0.2, 0.9, len(dynamics.states)),
        "parameter": random.uniform(0.5, 1, len(dynamics.params)),
    }
    matrix = np.zeros((n, n))
    for key, value in zip(
        dynamics.mass, evaluate(list(dynamics.mass.values()), sample), strict=True
    ):
        matrix[key] = value
    sizes = np.sqrt(np.abs(np.diag(matrix)))
    if not np.isfinite(matrix).all():
        return True
    return bool(sizes.all()) and np.linalg.matrix_rank(matrix / np.outer(sizes, sizes), 1e-12) == n
