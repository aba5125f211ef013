"""Lemke's method for the linear complementarity problem: z ≥ 0, w = M·z + q ≥ 0 and zᵀw = 0.

It adds an artificial unknown times a `cover` to w, large enough for z = 0 to do, and follows the
solution while that unknown falls to zero, with one pivot at each bend. The path never returns to a
bend, so it ends: at a solution, or on a ray. Where M is copositive, a ray shows that there is none.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.graph import Node, Operand, apply, integer, maximum, real, select
from modelc.ir.program import Array, Bundle, Function

# A sum that falls below this power of epsilon, as a share of its terms, is rounding and nothing
# else. That is some hundreds of roundings in double precision, and some tens in single.
_CANCELLED_EXPONENT = 0.82
_PIVOTS_PER_UNKNOWN = 50  # a path takes one or two; only rounding could make it go round in circles
_ARTIFICIAL = 0.0  # its label; z[i] has i + 1, and w[i] the negative of that


def unless_cancelled(value: Node, size: Node, epsilon: Operand) -> Node:
    """Exactly zero in place of what rounding leaves of terms that cancel."""
    return apply("flush", value, epsilon**_CANCELLED_EXPONENT * abs(size))


@dataclass(frozen=True)
class Problem(Bundle):
    """Only the rows and unknowns that are `posed` take part."""

    posed: Array
    tableau: Array  # each row holds that of M, then the cover, then q
    z: Array
    is_basic: Array  # 1 where z is solved for, and w is held at zero

    @staticmethod
    def of_size(size: int) -> Problem:
        return Problem.sized(posed=size, tableau=size * (size + 2), z=size, is_basic=size)


def lemke(size: int, epsilon: Operand) -> Function:
    """(tolerance, *problem) -> whether it is solved, to within that many times the cover."""
    f = Builder("lemke", "Solve a linear complementarity problem by pivoting.")
    tolerance, problem = f.scalar("tolerance"), Problem.of_size(size).remade(f.output)
    a, width = problem.tableau, size + 2
    basic, nonbasic = f.scratch("basic", size), f.scratch("nonbasic", size + 1)
    for i in f.range(size):
        f.update({basic[i]: -real(i + 1), nonbasic[i]: real(i + 1)})
    f.set(nonbasic[size], _ARTIFICIAL)

    f.comment("The artificial unknown replaces the w that needs most of it.")
    row, column = f.variable("row", 0), f.variable("column", size)
    artificial = f.variable("artificial", 0.0)
    for i in f.range(size):
        with f.when(problem.posed[i].ne(0)):
            q, cover = a[i * width + size + 1], a[i * width + size]
            with f.when(-q > artificial * cover):
                f.update({row: i, artificial: -q / cover})
    home, pivots = f.let("home", row), f.variable("pivots", 0)
    is_blocked = f.variable("is_blocked", True)
    f.set(artificial, select(artificial > tolerance, artificial, 0.0))
    with f.repeat_while((artificial > 0) & is_blocked):
        leaving = f.let("leaving", basic[row])
        f.assign([basic[row], nonbasic[column]], [nonbasic[column], leaving])
        _exchange(f, problem, row, column, epsilon)
        f.set(artificial, select(row.eq(home) & (pivots > 0), 0.0, a[home * width + size + 1]))
        f.comment("The complement of what has left grows, until a basic unknown reaches zero.")
        for j in f.range(size + 1, name="j"):
            f.set(column, select(nonbasic[j].eq(-leaving), j, column))
        room = f.variable("room", math.inf)
        for i in f.range(size):
            with f.when(problem.posed[i].ne(0)):
                value, fall = maximum(a[i * width + size + 1], 0.0), -a[i * width + column]
                with f.when((fall > 0) & (value / fall < room)):
                    f.update({row: i, room: value / fall})
        f.comment("In a tie the artificial one leaves, so that the rest are a basis by themselves.")
        fall = f.let("fall", -a[home * width + column])
        f.set(row, select((fall > 0) & (artificial - room * fall <= tolerance), home, row))
        is_short = pivots < _PIVOTS_PER_UNKNOWN * size
        f.update({is_blocked: (room < math.inf) & is_short, pivots: pivots + 1})

    f.clear(problem.z, problem.is_basic)
    for i in f.range(size):
        with f.when(basic[i] > 0):
            j = f.let("j", integer(basic[i]) - 1)
            f.update({problem.z[j]: a[i * width + size + 1], problem.is_basic[j]: 1.0})
    # Rows that repeat each other can contradict each other by rounding, which ends on a ray too.
    return f.finish(artificial <= epsilon**0.5)


def _exchange(f: Builder, problem: Problem, row: Node, column: Node, epsilon: Operand) -> None:
    """Solve a row for the unknown of a column, and put that into the other rows."""
    a, size = problem.tableau, problem.z.size
    width = size + 2
    solved, inverse = f.scratch("solved", width), f.let("inverse", 1 / a[row * width + column])
    for j in f.range(width, name="j"):
        f.set(solved[j], select(j.eq(column), inverse, -a[row * width + j] * inverse))
    for i in f.range(size):
        with f.when(problem.posed[i].ne(0)):
            weight = f.let("weight", select(i.eq(row), 1.0, a[i * width + column]))
            for j in f.range(width, name="j"):
                kept = f.let("kept", select(i.eq(row) | j.eq(column), 0.0, a[i * width + j]))
                f.set(a[i * width + j], unless_cancelled(kept + weight * solved[j], kept, epsilon))
