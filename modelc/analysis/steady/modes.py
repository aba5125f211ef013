"""The eigenvalues and normal modes of a matrix, with rounding told apart from growth."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.analysis.equilibration import balancing_scales
from modelc.limits import EPSILON
from modelc.native.kernel import Floats

_ENTRY_ERROR = 100 * EPSILON  # relative, as a solve with the mass matrix leaves it
_SAFETY = 10  # a first-order bound falls short by the multiplicity of a scattered eigenvalue
_ALIKE = 1e-9  # unit-sized entries that differ by less do so by rounding


class Spectrum:
    """Of A, on the states that the rows of `constraints` allow.

    `errors` are those of A's entries. `lift` turns its states into the model's.
    """

    def __init__(
        self,
        a: Floats,
        errors: Floats,
        coordinates: int,
        constraints: Floats | None = None,
        lift: Floats | None = None,
    ) -> None:
        from scipy import linalg

        scales = balancing_scales(a)
        balanced, errors = (matrix * scales / scales[:, None] for matrix in (a, errors))
        rows = a[:0] if constraints is None else constraints * scales
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        normals = rows / np.where(lengths > 0, lengths, 1)
        basis = linalg.null_space(normals, _ALIKE) if rows.size else np.eye(len(a))
        reduced = basis.T @ balanced @ basis
        size, error = (float(np.linalg.norm(x, 2)) if a.size else 0.0 for x in (balanced, errors))
        noise = max((1e3 if rows.size else 4 * len(a)) * EPSILON * size, error)
        regular, still = _without_zeros(reduced, noise)
        empty = np.zeros(0, complex), regular, regular
        values, left, right = linalg.eig(regular, left=True) if regular.size else empty
        alignment = np.abs((left.conj() * right).sum(axis=0))
        doubt = np.minimum(noise / np.maximum(alignment, EPSILON), np.sqrt(noise * size))
        values = np.where(np.abs(values.real) > doubt, values.real, 0) + 1j * np.where(
            np.abs(values.imag) > doubt, values.imag, 0
        )
        everything = np.concatenate([np.zeros(len(reduced) - len(regular)), values])
        if a.size and not rows.size:
            for system in _eigensystems(balanced):
                everything = _with_slow_rates(everything, balanced, errors, *system)
        zeros = min(len(reduced) - len(regular), int(np.sum(everything == 0)))
        self.eigenvalues = everything[
            np.lexsort((everything.imag, everything.real, np.abs(everything.imag)))
        ]
        growth = everything.real.max(initial=-np.inf)
        self.stability = "unstable" if growth > 0 else "marginal" if growth == 0 else "stable"

        # A free motion has a double zero eigenvalue, and counts as one mode of frequency zero.
        swinging = sorted(everything[everything.imag > 0], key=lambda value: value.imag)
        self.poles = np.array([*[0j] * (zeros // 2), *swinging], dtype=complex)
        free = still[:, np.minimum(np.arange(zeros // 2), still.shape[1] - 1)]
        vectors = np.column_stack([free, _eigenvectors(reduced, swinging)])
        vectors = scales[:, None] * (basis @ vectors)
        self.shapes = _normalised((vectors if lift is None else lift @ vectors)[:coordinates])

    def take_shapes_from(self, whole: Spectrum) -> None:
        """That of more states, which has these modes and shows more coordinates in them."""
        self.shapes = whole.shapes[:, _nearest_each(whole.poles, self.poles)]


def _eigensystems(matrix: Floats) -> Iterator[tuple[NDArray[Any], ...]]:
    """Values, and left and right vectors. The inverse shows what rounding hides at the slow end."""
    from scipy import linalg

    yield linalg.eig(matrix, left=True)
    with suppress(np.linalg.LinAlgError, ValueError), np.errstate(all="ignore"):
        values, left, right = linalg.eig(np.linalg.inv(matrix), left=True)
        if np.isfinite(values := 1 / values).all():
            yield values, left, right


def _with_slow_rates(
    found: NDArray[Any], matrix: Floats, errors: Floats, values: Any, left: Any, right: Any
) -> NDArray[Any]:
    """Restore what was lost beside a far faster rate, where its own entries leave no doubt."""
    from scipy import optimize

    misses = np.abs(matrix @ right - right * values) + errors @ np.abs(right)
    misses += _ENTRY_ERROR * (np.abs(matrix) @ np.abs(right) + np.abs(right * values))
    with np.errstate(all="ignore"):
        doubt = (
            _SAFETY
            * (np.abs(left) * misses).sum(axis=0)
            / np.abs((left.conj() * right).sum(axis=0))
        )
    order = optimize.linear_sum_assignment(np.abs(found[:, None] - values) ** 2)[1]
    values, doubt = values[order], doubt[order]
    parts = ((found.real, values.real), (found.imag, values.imag))
    real, imag = (
        np.where(np.minimum(abs(new), abs(new - old)) > doubt, new, old) for old, new in parts
    )
    return np.asarray(real + 1j * imag)


def _without_zeros(matrix: Floats, noise: float) -> tuple[Floats, Floats]:
    """Split off the zero eigenvalues, which rounding scatters by √ε, and give the null space."""
    null = None
    while matrix.size:
        _, sizes, directions = np.linalg.svd(matrix)
        null = directions[sizes <= noise].T if null is None else null
        if sizes[-1] > noise:
            break
        kept = directions[sizes > noise]
        matrix = kept @ matrix @ kept.T
    return matrix, matrix if null is None else null


def _eigenvectors(matrix: Floats, wanted: list[complex]) -> NDArray[Any]:
    values, vectors = np.linalg.eig(matrix)
    return vectors[:, _nearest_each(values, wanted)]


def _nearest_each(values: Any, wanted: Any) -> list[int]:
    """For each wanted value, the place of the nearest one that has not been taken."""
    left, chosen = np.array(values, dtype=complex), []
    for value in wanted:
        chosen.append(int(np.argmin(np.abs(left - value))))
        left[chosen[-1]] = np.inf
    return chosen


def _normalised(shapes: NDArray[Any]) -> NDArray[Any]:
    """The first of each column's largest entries becomes 1."""
    sizes = np.abs(shapes)
    leads = shapes[
        np.argmax(sizes >= (1 - _ALIKE) * sizes.max(axis=0), axis=0), np.arange(shapes.shape[1])
    ]
    shapes = shapes / np.where(leads == 0, 1, leads)
    return np.asarray(shapes.real if np.abs(shapes.imag).max(initial=0) < _ALIKE else shapes)
