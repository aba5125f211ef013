"""Show, in as many digits as it takes, that an expression vanishes wherever some equations hold.

A model's numbers are rounded, so that 0.1 + 0.2 - 0.3 does not vanish. Each may therefore move by
a few of its own roundings, the same at every sample. No such move removes a term, however small.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from mpmath.ctx_mp import MPContext

from modelc.analysis.equilibration import RANK_TOLERANCE, equilibrating, pseudoinverse
from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import group_of
from modelc.ir.evaluate import evaluate_samples
from modelc.ir.graph import ZERO, Kind, Node, symbol, transform, walk
from modelc.ir.ops import OPS
from modelc.limits import TINY
from modelc.native.kernel import Floats

_SPARE_SAMPLES = 6  # beyond one for each number, so that moving the numbers fits no accident
_NEWTON_STEPS, _SOLVED = 12, 1e-12  # in double precision, before more digits come in
_FURTHEST_MOVE = 5e-15  # of a number: some tens of roundings
_LEAST_GAIN = 1e-3  # in each step of a residual that does vanish; it is usually 1e-12
# A term is no smaller than the square of the ratio of the smallest value to the largest.
_SPARE_DIGITS, _MOST_DIGITS = 40, 2_000
_EXACT_BITS = 10  # a number with no more on each side of the point is taken to be exact

Values = dict[Node, Any]  # of each leaf, by sample
Level = tuple[Sequence[Node], Sequence[Node]]  # some equations, and the leaves that they decide


def vanishes(target: Node, levels: Sequence[Level], samples: Mapping[Node, Floats]) -> bool:
    """At the samples, once each level in turn has been solved. Parameters count as numbers."""
    numbers: dict[Node, float] = {}

    def freed(node: Node) -> Node:
        is_number = node.op == "const" and node.kind is Kind.REAL and math.isfinite(node.value)
        if group_of(node) == "parameter" or (is_number and not _is_exact(node.value)):
            numbers[move := symbol("move", len(numbers))] = 0.0
            return node + node * move
        return node

    equations = [equation for level, _ in levels for equation in level]
    system = _System(transform([*equations, target], freed), levels, list(numbers))
    count = len(next(iter(samples.values())))
    values = {leaf: np.zeros(count) for leaf in [*system.unknowns, *numbers]} | dict(samples)
    with np.errstate(all="ignore"):
        usable = np.flatnonzero(system.solve_roughly(values))
        wanted = len(numbers) + _SPARE_SAMPLES
        if len(usable) < _SPARE_SAMPLES:
            return False
        # Most identities are exact, and a few samples show that.
        few, enough = (
            {leaf: column[usable[:size]] for leaf, column in values.items()}
            for size in (_SPARE_SAMPLES, wanted)
        )
        return system.converges(few, moving=False) or system.converges(enough, moving=True)


def _is_exact(number: float) -> bool:
    return bool(abs(number) <= 2**_EXACT_BITS and number * 2**_EXACT_BITS % 1 == 0)


class _System:
    """The equations and last the target, for Newton's method with a Jacobian of doubles."""

    def __init__(
        self, rows: Sequence[Node], levels: Sequence[Level], moves: Sequence[Node]
    ) -> None:
        self._rows, self._moves = rows, moves
        self.unknowns = [leaf for _, leaves in levels for leaf in leaves]
        self._slopes = jacobian(rows, [*self.unknowns, *moves])
        ends = np.cumsum([(0, 0), *((len(level), len(leaves)) for level, leaves in levels)], axis=0)
        self._blocks = [tuple(map(slice, a, b)) for a, b in pairwise(ends)]

    def _floats(self, nodes: Sequence[Node], values: Values) -> Floats:
        """By sample and node."""
        symbols: dict[str, dict[int, Any]] = {}
        for leaf, column in values.items():
            symbols.setdefault(leaf.value[0], {})[leaf.value[1]] = column
        return evaluate_samples(nodes, symbols, len(column)).T

    def _matrix(self, values: Values) -> Floats:
        places = [(i, j) for i, row in enumerate(self._slopes) for j in row]
        entries = self._floats([self._slopes[i][j] for i, j in places], values)
        matrix = np.zeros((len(entries), len(self._rows), len(self.unknowns) + len(self._moves)))
        matrix[:, [i for i, _ in places], [j for _, j in places]] = entries
        return np.nan_to_num(matrix, posinf=0, neginf=0)

    def _solver(self, matrix: Floats) -> Floats:
        """From the rows' residuals to the changes of the unknowns that meet the equations."""
        solver = np.zeros((len(matrix), len(self.unknowns), len(self._rows)))
        for rows, columns in self._blocks:
            left = np.eye(len(self._rows))[rows] + matrix[:, rows, : len(self.unknowns)] @ solver
            solver[:, columns] = -pseudoinverse(matrix[:, rows, columns]) @ left
        return solver

    def _sizes(self, values: Values, matrix: Floats, solver: Floats) -> Floats:
        """What each row's rounding goes by, that of the unknowns included."""
        own = self._floats(magnitudes(self._rows), values)[..., None]
        for rows, columns in self._blocks:
            # A solve spreads the rounding of each of its rows to all of them.
            factors, _ = equilibrating(matrix[:, rows, columns])
            own[:, rows] = (own[:, rows] * factors).max(axis=1, keepdims=True, initial=0) / factors
        slopes = np.abs(matrix[..., : len(self.unknowns)])
        return np.asarray(own + slopes @ (np.abs(solver) @ own))[..., 0]

    def solve_roughly(self, values: Values) -> Any:
        """In place. Returns the samples at which that worked."""
        for _ in range(_NEWTON_STEPS):
            residuals, matrix = self._floats(self._rows, values), self._matrix(values)
            solver = self._solver(matrix)
            is_small = np.abs(residuals) <= _SOLVED * self._sizes(values, matrix, solver)
            is_solved = is_small[:, :-1].all(axis=1) & np.isfinite(residuals).all(axis=1)
            if is_solved.mean() > 0.9:
                break
            changes = (solver @ np.nan_to_num(residuals)[..., None])[..., 0]
            values |= {x: values[x] + dx for x, dx in zip(self.unknowns, changes.T, strict=True)}
        return is_solved

    def converges(self, start: Values, *, moving: bool) -> bool:
        matrix, count = self._matrix(start), len(self.unknowns)
        solver = self._solver(matrix)
        sizes = self._sizes(start, matrix, solver)
        sizes = np.maximum(sizes, TINY**0.5)
        # What a change in each row does to the target, once the unknowns have made up for it.
        weights = (matrix[:, -1:, :count] @ solver + np.eye(len(self._rows))[-1]) / sizes[
            :, -1:, None
        ]
        by_moves = matrix[..., count:]
        effects = (weights @ by_moves)[:, 0] * moving
        lengths = np.linalg.norm(effects, axis=0)

        digits = MPContext()
        values = {leaf: np.array([digits.mpf(x) for x in column]) for leaf, column in start.items()}
        seen = [
            abs(x) for column in _precisely(self._rows, values, digits).values() for x in column
        ]
        seen = [x for x in seen if 0 < x < digits.inf] or [digits.one]
        decades = int(digits.log10(max(seen) / min(seen)))
        digits.dps = min(2 * decades, _MOST_DIGITS) + 2 * _SPARE_DIGITS
        goal, last = digits.mpf(10) ** (_SPARE_DIGITS // 2 - digits.dps), digits.inf
        while True:
            found = _precisely(self._rows, values, digits)
            residuals = np.array([found[row] for row in self._rows]).T
            if not all(isinstance(x, digits.mpf) and digits.isfinite(x) for x in residuals.flat):
                return False
            level = np.abs(residuals / sizes).max()
            if level <= goal or level > _LEAST_GAIN * last:
                return bool(level <= goal)
            last, scaled = level, (residuals / level).astype(float)[..., None]
            # A number that is too small to make up the residual is left alone for now.
            able = np.flatnonzero(lengths * _FURTHEST_MOVE / _LEAST_GAIN > level)
            moves = np.zeros(len(self._moves))
            fitted = np.linalg.lstsq(
                effects[:, able] / lengths[able], -(weights @ scaled)[:, 0, 0], RANK_TOLERANCE
            )
            moves[able] = fitted[0] / lengths[able]
            changes = (solver @ (scaled + by_moves @ moves[:, None]))[..., 0]
            for leaf, change in zip(
                [*self.unknowns, *self._moves], [*changes.T, *moves], strict=True
            ):
                values[leaf] = values[leaf] + np.asarray(change, object) * level
            if any(abs(values[move][0]) > _FURTHEST_MOVE for move in self._moves):
                return False


def _precisely(roots: Sequence[Node], leaves: Values, digits: Any) -> Values:
    """Every node, as arrays of mpmath's numbers. NumPy's own ops do for all but libm's."""
    values, count = dict(leaves), len(next(iter(leaves.values())))
    for node in walk([*roots, ZERO], values):
        operands = [values[arg] for arg in node.args]
        if node.op == "const":
            values[node] = np.full(count, digits.mpf(node.value), object)
        elif node.op in ("div", "pow") or OPS[node.op].libm:
            function = getattr(digits, {"div": "fdiv", "pow": "power"}.get(node.op, node.op))
            values[node] = np.frompyfunc(_or_nan(function, digits), len(operands), 1)(*operands)
        else:
            values[node] = OPS[node.op].numpy(*operands)
    return values


def _or_nan(function: Any, digits: Any) -> Any:
    def real_valued(*args: Any) -> Any:
        try:
            result = function(*args)
        except ZeroDivisionError:
            return digits.nan
        return result if isinstance(result, digits.mpf) else digits.nan

    return real_valued
