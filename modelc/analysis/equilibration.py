"""Linear algebra for matrices whose rows and columns have any units."""

from __future__ import annotations

import numpy as np

from modelc.native.kernel import Floats

RANK_TOLERANCE = 1e-11  # of the largest singular value: well above what rounding leaves


def equilibrating(matrix: Floats) -> tuple[Floats, Floats]:
    """Factors for the rows and the columns that bring the largest entry of each near to 1."""
    rows, columns = (
        np.ones((len(matrix), matrix.shape[1], 1)),
        np.ones((len(matrix), 1, matrix.shape[2])),
    )
    for _ in range(10):
        sizes = np.abs(matrix * rows * columns)
        for factors, axis in ((rows, 2), (columns, 1)):
            largest = sizes.max(axis=axis, keepdims=True, initial=0)
            factors /= np.sqrt(np.where(largest > 0, largest, 1))
    return rows, columns


def pseudoinverse(matrix: Floats) -> Floats:
    """Of a stack of matrices."""
    rows, columns = equilibrating(matrix)
    inverse = np.linalg.pinv(np.nan_to_num(matrix * rows * columns), RANK_TOLERANCE)
    return np.asarray(inverse * (rows * columns).transpose(0, 2, 1))


def null_space(matrix: Floats) -> Floats:
    """Orthonormal columns, for one matrix."""
    (rows,), (columns,) = equilibrating(matrix[None])
    _, sizes, directions = np.linalg.svd(np.nan_to_num(matrix * rows * columns))
    rank = np.sum(sizes > RANK_TOLERANCE * sizes.max(initial=0))
    return np.asarray(np.linalg.qr((directions[rank:] * columns).T)[0])


def independent_rows(matrix: Floats) -> list[int]:
    """Those that the rows before them do not repeat."""
    (rows,), (columns,) = equilibrating(matrix[None])
    scaled, chosen = matrix * rows * columns, list[int]()
    for i in range(len(matrix) if matrix.size else 0):
        if np.linalg.matrix_rank(scaled[[*chosen, i]], RANK_TOLERANCE) > len(chosen):
            chosen.append(i)
    return chosen


def balancing_scales(matrix: Floats) -> Floats:
    """Units for the states of y' = A·y, in which each row of A is about as long as its column."""
    from scipy.linalg import matrix_balance

    if not matrix.size:
        return np.ones(0)
    with np.errstate(invalid="ignore"):  # SciPy casts the scales to integers too, and drops those.
        return np.asarray(matrix_balance(matrix, permute=False, separate=True)[1][0])
