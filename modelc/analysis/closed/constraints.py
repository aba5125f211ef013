"""Linear constraints with constant coefficients, solved for the states that they decide."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import sympy as sp

from modelc.analysis.closed.oscillator import Numeric
from modelc.analysis.equilibration import independent_rows


class LinearConstraints:
    """Each of the `levels`, positions and then velocities, is (C, c) in C·y + c(t) = 0.

    They give y = `_lift`·z + `_offset` in the `independent` states z.
    """

    def __init__(
        self,
        levels: Sequence[tuple[sp.Matrix, sp.Matrix]],
        speeds: list[int],
        t: sp.Symbol,
        numeric: Numeric,
    ) -> None:
        self._levels, self._t, self._numeric, n = levels, t, numeric, levels[0][0].cols
        self._columns = [i for i in range(n) if i not in speeds], speeds
        dependent, matrix, rest = list[int](), sp.zeros(0, n), sp.zeros(0, 1)
        for (own, offset), columns in zip(levels, self._columns, strict=True):
            rows = self._independent(own[:, columns])
            # The last are taken, so that a coordinate and its velocity are dependent together.
            dependent += [columns[::-1][j] for j in self._independent(own[rows, columns[::-1]].T)]
            matrix, rest = matrix.col_join(own[rows, :]), rest.col_join(offset[rows, :])
        self.independent = [i for i in range(n) if i not in dependent]
        self._lift, self._offset = sp.eye(n)[:, self.independent], sp.zeros(n, 1)
        if dependent:
            solved = -matrix[:, dependent].inv() * matrix[:, self.independent].row_join(rest)
            for i, row in zip(dependent, solved.applyfunc(sp.factor_terms).tolist(), strict=True):
                self._lift[i, :], self._offset[i] = sp.Matrix(1, len(row) - 1, row[:-1]), row[-1]

    def _independent(self, matrix: sp.Matrix) -> list[int]:
        return independent_rows(np.reshape([self._numeric(x).real for x in matrix], matrix.shape))

    def consistent(self, y: sp.Matrix, held: Collection[int]) -> sp.Matrix:
        """The states that are not held move as little as they can, as at the start of a run."""
        y = sp.Matrix(y)
        for (own, offset), columns in zip(self._levels, self._columns, strict=True):
            free = [i for i in columns if i not in held]
            if rows := self._independent(own[:, free]):
                normals, misses = own[rows, free], (own * y + offset.subs(self._t, 0))[rows, :]
                for i, change in zip(
                    free, normals.T * (normals * normals.T).LUsolve(misses), strict=True
                ):
                    y[i] = sp.cancel(y[i] - change)
        return y

    def reduced(self, mass: sp.Matrix, a: sp.Matrix, b: sp.Matrix) -> tuple[sp.Matrix, ...]:
        """M·y' = A·y + b in the independent states. The constraints' forces do no work on those."""
        if len(self.independent) == a.rows:
            return mass, a, b
        speeds, along = self._columns[1], sp.eye(a.rows)[self.independent, :]
        for k, i in enumerate(self.independent):
            for j in speeds if i in speeds else ():
                along[k, j] = self._lift[j, k]
        rest = a * self._offset + b - mass * self._offset.diff(self._t)
        parts = mass * self._lift, a * self._lift, rest
        return tuple((along * part).applyfunc(sp.expand_mul) for part in parts)

    def coordinates(self, found: Sequence[sp.Expr], n: int) -> sp.Matrix:
        """All n, from the independent ones."""
        return self._lift[:n, : len(found)] * sp.Matrix(len(found), 1, found) + self._offset[:n, :]
