"""Which states the constraints decide near a state, and how those follow the others."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np

from modelc.analysis.steady.balance import Balance
from modelc.limits import TINY
from modelc.native.kernel import Floats

_CANCELLED = 1e-12  # of its terms: what is left of a sum that is zero, after a few eliminations
_LEAST_PIVOT = 1e-9  # of its row; a row without one repeats the others
_PREFERENCE = 1e4  # outweighs a difference of units, but not a pivot that has all but vanished


def product(a: Floats, b: Floats) -> Floats:
    """Of matrices, with zero where the terms cancel."""
    result = a @ b
    return np.where(np.abs(result) <= _CANCELLED * (np.abs(a) @ np.abs(b)), 0.0, result)


def _eliminate(matrix: Floats, row: int, column: int) -> None:
    """A step of Gauss-Jordan elimination, in place."""
    pivot_row = matrix[row] / matrix[row, column]
    change = np.outer(matrix[:, column], pivot_row)
    matrix[:] = np.where(np.abs(matrix - change) <= _CANCELLED * np.abs(change), 0, matrix - change)
    matrix[row] = pivot_row


class Reduction:
    """The `dependent` states are chosen at one state, and serve at others nearby.

    A state that the constraints hold with constant coefficients, as rolling does the velocity of
    the centre, is taken first: that choice holds everywhere. A coordinate takes its speed with it.
    """

    def __init__(self, balance: Balance, y: Floats) -> None:
        self._balance, dynamics, n = balance, balance.dynamics, len(y)
        matrix, self._pivots = balance.constraint_matrix(y), dict[int, int]()  # rows by column
        weights = np.full(n, _PREFERENCE)
        for row in balance.gradients:
            weights[[j for j, entry in row.items() if entry.op != "const"]] = 1.0
        for is_speed in (False, True):
            columns = np.flatnonzero(np.isin(range(n), dynamics.solved) == is_speed)[::-1]
            rows = [i for i, own in enumerate(balance.is_on_speeds) if own == is_speed]
            lengths = np.abs(matrix[:, columns]).max(axis=1, initial=TINY)
            while rows:
                sizes = np.abs(matrix[rows][:, columns]) / lengths[rows, None]
                scores = np.where(sizes > _LEAST_PIVOT, sizes, 0.0) * weights[columns]
                if not scores.any():
                    break
                j, i = np.unravel_index(np.argmax(scores.T.astype(np.float32)), scores.T.shape)
                self._pivots[column := int(columns[j])] = row_number = rows.pop(i)
                _eliminate(matrix, row_number, column)
                if not is_speed and dynamics.rates[column].op == "symbol":
                    weights[dynamics.rates[column].value[1]] = _PREFERENCE**2
        self.dependent = sorted(self._pivots)
        self.independent = [i for i in range(n) if i not in self._pivots]

    def under(self, balance: Balance) -> Reduction:
        """The same choice, with other values of the parameters."""
        other = copy.copy(self)
        other._balance = balance
        return other

    def lift(self, y: Floats, inputs: Sequence[str] = (), t: float = 0.0) -> Floats:
        """How all states and the inputs change with the independent states and the inputs."""
        matrix, size = self._balance.constraint_matrix(y, inputs, t), len(y) + len(inputs)
        result = np.eye(size)
        with np.errstate(all="ignore"):
            for column, row in self._pivots.items():
                _eliminate(matrix, row, column)
        result[list(self._pivots)] = 0.0 - matrix[list(self._pivots.values())]
        return np.delete(result, self.dependent, axis=1)

    def reduced(self, y: Floats, inputs: Sequence[str] = (), t: float = 0.0) -> Floats:
        """[A B] in the independent states."""
        whole = self._balance.jacobian(y, t, wrt=[*self._balance.model.states, *inputs])
        return product(whole[self.independent], self.lift(y, inputs, t))
