"""The mass matrix as numbers, and how one that is singular under constraints is made regular."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from modelc.ir.dynamics import Dynamics
from modelc.ir.evaluate import evaluate, evaluate_samples
from modelc.ir.graph import ZERO, select, symbol, total

_RANK_TOLERANCE = 1e-13  # some hundreds of roundings, in a matrix whose entries are scaled to 1


def constrained_inverse(mass: Any, rows: Any) -> tuple[Any, Any]:
    """For stacks of NumPy matrices: K = [[M, Jᵀ], [J, 0]], and its inverse. Rows may be redundant.

    K·(x, -λ) = (force, -offset) is M·x = force + Jᵀλ with J·x = -offset.
    """
    count, m, _ = rows.shape
    matrix = np.block([[mass, rows.transpose(0, 2, 1)], [rows, np.zeros((count, m, m))]])
    is_finite = np.isfinite(matrix).all(axis=(1, 2), keepdims=True)
    inertia = np.abs(mass).max(axis=2)
    inertia = np.where(inertia > 0, inertia, inertia.max(axis=1, keepdims=True))
    per_coordinate = np.where(inertia > 0, inertia, 1.0) ** -0.5
    lengths = np.linalg.norm(rows * per_coordinate[:, None], axis=2)
    scales = np.hstack([per_coordinate, 1 / np.where(lengths > 0, lengths, 1.0)])
    scales = scales[:, :, None] * scales[:, None, :]
    inverse = np.linalg.pinv(np.where(is_finite, matrix * scales, 0.0), _RANK_TOLERANCE)
    return matrix, np.where(is_finite, inverse * scales, np.nan)


def with_definite_mass(dynamics: Dynamics) -> Dynamics:
    """Give massless coordinates the inertia ρ·JᵀJ, which changes no constrained motion."""
    is_definite = not dynamics.constraints or dynamics.tree is not None or _is_regular(dynamics)
    return dynamics if is_definite else with_added_inertia(dynamics)


def with_added_inertia(dynamics: Dynamics) -> Dynamics:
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


def mass_at(dynamics: Dynamics, t: float, y: Any, p: Any) -> Any:
    """M as a NumPy matrix."""
    n, symbols = len(dynamics.solved), {"time": [t], "state": y, "parameter": p}
    if dynamics.tree is not None:
        columns = dynamics.mass_times([symbol("unit", j) for j in range(n)])
        return evaluate_samples(columns, symbols | {"unit": np.eye(n)}, n)
    matrix, values = np.zeros((n, n)), evaluate(list(dynamics.mass.values()), symbols)
    for place, value in zip(dynamics.mass, values, strict=True):
        matrix[place] = value
    return matrix


def _is_regular(dynamics: Dynamics) -> bool:
    """At random values, for which roots and logarithms are likely to exist."""
    random = np.random.default_rng(0)
    y = random.uniform(0.2, 0.9, len(dynamics.states))
    matrix = mass_at(dynamics, 0.3, y, random.uniform(0.5, 1, len(dynamics.params)))
    if not np.isfinite(matrix).all():
        return True
    sizes = np.sqrt(np.abs(np.diag(matrix)))
    if not sizes.all():
        return False
    rank = np.linalg.matrix_rank(matrix / np.outer(sizes, sizes), 10 * _RANK_TOLERANCE)
    return bool(rank == len(matrix))
