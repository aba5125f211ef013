"""Linear solves inside programs: unrolled on the matrix's sparsity when small, else as loops."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from modelc.ir.builder import Builder
from modelc.ir.graph import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Kind,
    Node,
    Operand,
    any_of,
    make,
    select,
    total,
)
from modelc.ir.matrices.systems import dense_system
from modelc.ir.program import Array, Function

Matrix = Mapping[tuple[int, int], Node]  # the nonzero entries, by row and column

_MOST_UNROLLED_UPDATES = 400
_LARGEST_UNROLLED_LU = 6
_ROW_ALIGNMENT = 8


class Factors(Protocol):
    def solve(self, rhs: Sequence[Node]) -> list[Node]: ...

    def orientation(self, tolerance: Operand) -> Node:
        """The sign of the determinant, or 0 if a pivot was lost to rounding."""


def factor(f: Builder | None, matrix: Matrix, n: int, symmetric: bool) -> Factors:
    """Factor a matrix, adding to `f` the statements that this takes, if any.

    Without a builder there can be no loops, so a large matrix is left to a library.
    """
    if n == 2 and (0, 1) in matrix and (1, 0) in matrix:
        return _TwoByTwo(matrix)
    if unrolls(matrix, n, symmetric):
        return UnrolledLDL(matrix, n)
    if n <= _LARGEST_UNROLLED_LU and not _needs_no_pivot(matrix, n, symmetric):
        return _UnrolledLU(matrix, n)
    if f is None:
        return ByLibrary(matrix, n)
    return _LoopLDL(f, matrix, n) if _needs_no_pivot(matrix, n, symmetric) else _LU(f, matrix, n)


def is_diagonal(matrix: Matrix) -> bool:
    return all(i == j for i, j in matrix)


def _needs_no_pivot(matrix: Matrix, n: int, symmetric: bool) -> bool:
    return is_diagonal(matrix) or (symmetric and all((i, i) in matrix for i in range(n)))


def elimination_updates(matrix: Matrix, n: int) -> int:
    """How many products L D Lᵀ takes, with its fill-in."""
    below: list[set[int]] = [set() for _ in range(n)]
    for i, j in matrix:
        if i > j:
            below[j].add(i)
    updates = 0
    for rows in below:
        updates += len(rows) * (len(rows) + 1) // 2
        if rows:
            below[min(rows)] |= rows - {min(rows)}
    return updates


def unrolls(matrix: Matrix, n: int, symmetric: bool) -> bool:
    """Whether elimination is short enough to write out."""
    return (
        _needs_no_pivot(matrix, n, symmetric)
        and elimination_updates(matrix, n) <= _MOST_UNROLLED_UPDATES + 4 * n
    )


def sign_of_pivots(pivots: Sequence[Node], sizes: Sequence[Node], tolerance: Operand) -> Node:
    lost = any_of(
        pivot.eq(0) if pivot is size else abs(pivot) <= tolerance * abs(size)
        for pivot, size in zip(pivots, sizes, strict=True)
    )
    sign = ONE
    for pivot in pivots:
        sign = select(pivot < 0, -sign, sign)
    return select(lost, ZERO, sign)


class _TwoByTwo:
    """Cramer's rule, whose one division need not wait for another."""

    def __init__(self, matrix: Matrix) -> None:
        self._entries = a, b, c, d = [matrix.get((i, j), ZERO) for i in (0, 1) for j in (0, 1)]
        self._determinant = a * d - b * c

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        (a, b, c, d), (x, y), inverse = self._entries, rhs, 1 / self._determinant
        return [(d * x - b * y) * inverse, (a * y - c * x) * inverse]

    def orientation(self, tolerance: Operand) -> Node:
        return sign_of_pivots([self._determinant], [self._entries[0] * self._entries[3]], tolerance)


class UnrolledLDL:
    """L D Lᵀ of a symmetric matrix as a graph, from its lower triangle."""

    def __init__(self, matrix: Matrix, n: int) -> None:
        self._diagonal = [matrix.get((j, j), ZERO) for j in range(n)]
        columns: list[dict[int, Node]] = [{} for _ in range(n)]
        for (i, j), entry in sorted(matrix.items(), key=lambda item: item[0]):
            if i >= j:
                columns[j][i] = entry
        self._pivots: list[Node] = []
        self._lower: list[dict[int, Node]] = []
        for j, column in enumerate(columns):
            self._pivots.append(column.pop(j, ZERO))
            self._lower.append({i: entry * (1 / self._pivots[j]) for i, entry in column.items()})
            for i, multiplier in self._lower[j].items():
                for k, entry in column.items():
                    if k <= i:
                        columns[k][i] = columns[k].get(i, ZERO) - multiplier * entry
        self._inverses = [1 / pivot for pivot in self._pivots]

    @property
    def values(self) -> list[Node]:
        """All that a solve needs: the inverses of the pivots, then L."""
        return [*self._inverses, *(m for column in self._lower for m in column.values())]

    def with_values(self, values: Sequence[Node]) -> UnrolledLDL:
        """To solve with those as they have been stored."""
        other, given = copy.copy(self), iter(values)
        other._inverses = [next(given) for _ in self._inverses]
        other._lower = [{i: next(given) for i in column} for column in self._lower]
        return other

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        return self.backward(self.forward(rhs))

    def forward(self, rhs: Sequence[Node]) -> list[Node]:
        x = list(rhs)
        for j, column in enumerate(self._lower):
            for i, multiplier in column.items():
                x[i] = x[i] - multiplier * x[j]
        return x

    def backward(self, halfway: Sequence[Node]) -> list[Node]:
        x = list(halfway)
        for j, column in reversed(list(enumerate(self._lower))):
            if column or x[j] is not ZERO:
                x[j] = x[j] * self._inverses[j] - total(m * x[i] for i, m in column.items())
        return x

    def orientation(self, tolerance: Operand) -> Node:
        return sign_of_pivots(self._pivots, self._diagonal, tolerance)


class _UnrolledLU:
    """Elimination with partial pivoting as a graph: rows change places by selection."""

    def __init__(self, matrix: Matrix, n: int) -> None:
        rows = [[matrix.get((i, j), ZERO) for j in range(n)] for i in range(n)]
        removed = [[ZERO] * n for _ in range(n)]  # the size of what was taken from each entry
        self._moves: list[tuple[int, int, Node, bool]] = []  # exchanges, and multiples taken off
        self._sign = ONE
        for j in range(n):
            for i in (i for i in range(j + 1, n) if rows[i][j] is not ZERO):
                is_larger = TRUE if rows[j][j] is ZERO else abs(rows[i][j]) > abs(rows[j][j])
                for table in (rows, removed):
                    pairs = [
                        _exchanged(is_larger, *pair)
                        for pair in zip(table[j], table[i], strict=True)
                    ]
                    table[j], table[i] = (list(row) for row in zip(*pairs, strict=True))
                self._moves.append((j, i, is_larger, True))
                self._sign = select(is_larger, -self._sign, self._sign)
            for i in (i for i in range(j + 1, n) if rows[i][j] is not ZERO):
                self._moves.append((j, i, share := rows[i][j] / rows[j][j], False))
                rows[i][j] = ZERO
                for k in range(j + 1, n):
                    rows[i][k] -= share * rows[j][k]
                    removed[i][k] += abs(share * rows[j][k])
        self._rows, self._removed = rows, [removed[j][j] for j in range(n)]

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        x = list(rhs)
        for j, i, value, is_exchange in self._moves:
            x[j], x[i] = (
                _exchanged(value, x[j], x[i]) if is_exchange else (x[j], x[i] - value * x[j])
            )
        for j, row in reversed(list(enumerate(self._rows))):
            x[j] = (x[j] - total(row[k] * x[k] for k in range(j + 1, len(x)))) / row[j]
        return x

    def orientation(self, tolerance: Operand) -> Node:
        pivots = [row[j] for j, row in enumerate(self._rows)]
        return self._sign * sign_of_pivots(pivots, self._removed, tolerance)


def _exchanged(condition: Node, a: Node, b: Node) -> tuple[Node, Node]:
    return select(condition, b, a), select(condition, a, b)


class ByLibrary:
    """The op `solve` takes the rows of [M | rhs]. Its items are x, then whether M is singular."""

    def __init__(self, matrix: Matrix, n: int) -> None:
        self._rows = [[matrix.get((i, j), ZERO) for j in range(n)] for i in range(n)]
        self._is_singular = ZERO

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        entries = (entry for row, b in zip(self._rows, rhs, strict=True) for entry in (*row, b))
        solved = make("solve", tuple(entries), Kind.REAL, len(rhs))
        *x, self._is_singular = (make("item", (solved,), Kind.REAL, i) for i in range(len(rhs) + 1))
        return x

    def orientation(self, tolerance: Operand) -> Node:
        """Only whether it is zero, after a solve."""
        return 1 - self._is_singular


def _store(f: Builder, matrix: Matrix, rows: int, stride: int) -> Array:
    array = f.scratch("matrix", rows * stride)
    f.clear(array)
    f.assign([array[i * stride + j] for i, j in matrix], matrix.values())
    return array


def _solve_in_place(
    f: Builder, solver: Function, factors: Sequence[Array], rhs: Sequence[Node]
) -> list[Node]:
    x = f.scratch("x", len(rhs))
    f.assign(x, rhs)
    f.call(solver, *factors, x)
    return [f.let("x", entry) for entry in x]


class _LoopLDL:
    def __init__(self, f: Builder, matrix: Matrix, n: int) -> None:
        self._f, self._n = f, n
        self._stride = -(-n // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
        self._diagonal = [matrix[j, j] for j in range(n)]
        upper = {(j, i): entry for (i, j), entry in matrix.items() if i >= j}
        self._array = _store(f, upper, n, self._stride)
        self._pivots = f.scratch("pivots", n)
        self._factor, self._solve = _ldl_functions(n, self._stride)
        f.call(self._factor, self._array, self._pivots)

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        return _solve_in_place(self._f, self._solve, (self._array, self._pivots), rhs)

    def orientation(self, tolerance: Operand) -> Node:
        return sign_of_pivots(list(self._pivots), self._diagonal, tolerance)


@lru_cache(maxsize=16)
def _ldl_functions(n: int, stride: int) -> tuple[Function, Function]:
    f = Builder("ldl_factor", "Overwrite an upper triangle with its factor U in U' D U.")
    a, pivots = f.output("a", n * stride), f.output("pivots", n)
    weights = f.scratch("weights", n)
    for j in f.range(n, name="j"):
        for k in f.range(j, name="k"):
            f.set(weights[k], a[k * stride + j] * pivots[k])
        # Whole aligned blocks, summed in registers. What lands left of the diagonal is not used.
        for block in f.range(stride // _ROW_ALIGNMENT, name="block"):
            first = block * _ROW_ALIGNMENT
            with f.when(first + _ROW_ALIGNMENT > j):
                for i in f.range(_ROW_ALIGNMENT, parallel=True):
                    entry = f.variable("entry", a[j * stride + first + i])
                    for k in f.range(j, name="k"):
                        f.set(entry, entry - weights[k] * a[k * stride + first + i])
                    f.set(a[j * stride + first + i], entry)
        f.set(pivots[j], a[j * stride + j])
        inverse = f.let("inverse", 1 / pivots[j])
        for i in f.range(stride, parallel=True):
            f.set(a[j * stride + i], a[j * stride + i] * inverse)
    factor_function = f.finish()

    f = Builder("ldl_solve", "Overwrite x with the solution, given the factors.")
    a, pivots, x = f.input("a", n * stride), f.input("pivots", n), f.output("x", n)
    for j in f.range(n, name="j"):
        known = f.let("known", x[j])
        for i in f.range(n, start=j + 1):
            f.set(x[i], x[i] - a[j * stride + i] * known)
    f.fill(x, lambda i: x[i] / pivots[i])
    for done in f.range(n, name="done"):
        j = n - 1 - done
        known = f.let("known", x[j])
        for i in f.range(j):
            f.set(x[i], x[i] - a[i * stride + j] * known)
    return factor_function, f.finish()


class _LU:
    def __init__(self, f: Builder, matrix: Matrix, n: int) -> None:
        self._f, self._n = f, n
        self._array, self._swaps = _store(f, matrix, n, n), f.scratch("swaps", n)
        system = dense_system(n)
        self._solve = system.solve(1)
        f.call(system.factor(1), self._array, self._swaps)

    def solve(self, rhs: Sequence[Node]) -> list[Node]:
        return _solve_in_place(self._f, self._solve, (self._array, self._swaps), rhs)

    def orientation(self, tolerance: Operand) -> Node:
        f, a, n = self._f, self._array, self._n
        sign, lost = f.variable("sign", 1.0), f.variable("lost", FALSE)
        for j in f.range(n, name="j"):
            removed = f.variable("removed", 0.0)
            for k in f.range(j, name="k"):
                f.set(removed, removed + abs(a[j * n + k] * a[k * n + j]))
            f.set(lost, lost | (abs(a[j * n + j]) <= tolerance * removed))
            flipped = select(a[j * n + j] < 0, -sign, sign)
            f.set(sign, flipped * select(self._swaps[j].eq(j), 1.0, -1.0))
        return select(lost, ZERO, sign)
