"""The projector for many sparse constraints: functions that rates, projections and starts share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from modelc.ir.builder import Builder
from modelc.ir.dynamics import Constraint
from modelc.ir.graph import ZERO, Node, Operand, symbol
from modelc.ir.matrices.linear import Factors, Matrix, UnrolledLDL, unrolls
from modelc.ir.matrices.sparsity import elimination_of
from modelc.ir.matrices.systems import Sparse, most_sparse_updates
from modelc.ir.program import Array, Function
from modelc.motion.projector import PASSES, Projector, responses_to, row_times, schur_complement

_MOST_INLINED_ENTRIES = 64  # of the rows; for so few, passing them costs more than it saves
_SOUND_PIVOT = 1e-3  # of its diagonal entry; a smaller one may be that of a redundant row

Rows = Sequence[Mapping[int, Node]]
_Key = tuple[tuple[tuple[int, Node], ...], ...]  # rows, in a form that can be hashed


def projector_for(
    f: Builder, mass: Factors | None, n: int, rows: Sequence[Constraint], damping: Operand
) -> Projector | SharedProjector:
    plain = [c.row for c in rows]
    if sum(map(len, plain)) > _MOST_INLINED_ENTRIES:
        slots: dict[Node, int] = {}
        keys = [_structure(matrix, slots) for matrix in (plain, responses_to(plain, mass, n))]
        if functions := _functions_for(*keys, n, len(slots)):
            return SharedProjector(f, functions, list(slots), damping)
    return Projector(f, mass, n, rows, damping)


def _structure(matrix: Rows, slots: dict[Node, int]) -> _Key:
    """With a numbered symbol for each distinct entry that is not a number."""

    def numbered(entry: Node) -> Node:
        if entry.op == "neg":
            return -numbered(entry.args[0])
        return (
            entry if entry.op == "const" else symbol("entry", slots.setdefault(entry, len(slots)))
        )

    return tuple(tuple((j, numbered(entry)) for j, entry in row.items()) for row in matrix)


class SharedProjector:
    """As a `Projector`, but it damps only if a pivot is small, and else needs a single pass."""

    def __init__(
        self, f: Builder, functions: _Functions, values: Sequence[Node], damping: Operand
    ) -> None:
        self._f, self._functions = f, functions
        entries, factors = (
            f.scratch("entries", functions.entries.size),
            f.scratch("factors", functions.schur.size),
        )
        self._arrays = entries, factors
        f.assign([entries[k] for k in range(len(values))], values)
        self._is_damped = f.result_of("is_damped", functions.factor, entries, 0.0, factors)
        with f.when(self._is_damped):
            f.call(functions.factor, entries, damping, factors)

    def correction(self, residuals: Sequence[Node]) -> tuple[list[Node], list[Node]]:
        f, functions = self._f, self._functions
        given, out = f.scratch("residuals", len(residuals)), functions.results(f.scratch)
        f.assign(given, residuals)
        f.call(functions.solve, *self._arrays, given, *out)
        with f.when(self._is_damped):
            f.call(functions.refine, *self._arrays, given, *out)
        return list(out[0]), list(out[1])


class _Schur(Protocol):
    """A way to keep the factors of J M⁻¹ Jᵀ in an array of `size` numbers."""

    size: int

    def factor(self, f: Builder, matrix: Matrix, factors: Array) -> list[Node]:
        """From the lower triangle. Returns the inverse of each row's pivot."""

    def solve(self, f: Builder, factors: Array, rhs: Sequence[Node], out: Array) -> None: ...


class _Unrolled:
    """As straight-line code, which for a chain is several times quicker than loops.

    Values are computed in the order of the pivots, so that a chain's two ends take turns.
    """

    def __init__(self, matrix: Matrix, turns: Sequence[int]) -> None:
        self._turns, self._structure = turns, UnrolledLDL(_reordered(matrix, turns), len(turns))
        self._order = sorted(range(len(turns)), key=turns.__getitem__)
        self.size = len(self._structure.values)

    def _places(self, factors: Array) -> list[Node]:
        """The pivots' inverses lie in the order of the rows."""
        return [factors[i] for i in (*self._order, *range(len(self._order), self.size))]

    def factor(self, f: Builder, matrix: Matrix, factors: Array) -> list[Node]:
        values = UnrolledLDL(_reordered(matrix, self._turns), len(self._turns)).values
        f.assign(self._places(factors), values)
        return [factors[i] for i in range(len(self._turns))]

    def solve(self, f: Builder, factors: Array, rhs: Sequence[Node], out: Array) -> None:
        stored, halfway = (
            self._structure.with_values(self._places(factors)),
            f.scratch("halfway", out.size),
        )
        f.assign(halfway, stored.forward([rhs[i] for i in self._order]))
        x = stored.backward(list(halfway))
        f.assign([out[i] for i in reversed(self._order)], reversed(x))


def _reordered(lower: Matrix, turns: Sequence[int]) -> Matrix:
    return {(max(turns[i], turns[j]), min(turns[i], turns[j])): x for (i, j), x in lower.items()}


class _Looped:
    """As loops over index tables, for a mesh, whose elimination fills in much."""

    def __init__(self, system: Sparse) -> None:
        self._system, self.size = system, system.size

    def factor(self, f: Builder, matrix: Matrix, factors: Array) -> list[Node]:
        place = self._system.place
        f.clear(factors)
        f.update(
            {factors[place(*at)]: x for (i, j), x in matrix.items() for at in ((i, j), (j, i))}
        )
        f.call(self._system.factor(1), factors)
        return [factors[place(i, i)] for i in range(self._system.n)]

    def solve(self, f: Builder, factors: Array, rhs: Sequence[Node], out: Array) -> None:
        f.assign(out, rhs)
        f.call(self._system.solve(1), factors, out)


@lru_cache(maxsize=4)
def _functions_for(rows: _Key, responses: _Key, n: int, slots: int) -> _Functions | None:
    """None if J M⁻¹ Jᵀ is dense."""
    entries = Array("entries", max(slots, 1), writable=False)
    plain, moves = [
        [{j: _in_array(x, entries) for j, x in row} for row in matrix]
        for matrix in (rows, responses)
    ]
    lower, count = schur_complement(plain, moves, symbol("damping")), len(rows)
    pattern = [0] * count
    for i, j in lower:
        pattern[i] |= 1 << j
        pattern[j] |= 1 << i
    if (elimination := elimination_of(pattern, most_sparse_updates(count) + count)) is None:
        return None
    turns = sorted(range(count), key=elimination.order.__getitem__)
    if unrolls(_reordered(lower, turns), count, symmetric=True):
        return _Functions(entries, plain, moves, n, _Unrolled(lower, turns))
    return _Functions(entries, plain, moves, n, _Looped(Sparse(pattern, elimination, 1)))


def _in_array(entry: Node, entries: Array) -> Node:
    if entry.op == "neg":
        return -_in_array(entry.args[0], entries)
    return entry if entry.op == "const" else entries[entry.value[1]]


class _Functions:
    """For one structure of J and of its responses M⁻¹Jᵀ."""

    def __init__(self, entries: Array, rows: Rows, responses: Rows, n: int, schur: _Schur) -> None:
        self.entries, self.schur = entries, schur
        self._rows, self._responses, self._n = rows, responses, n
        self.factor, self.solve = self._factor(), self._solve()
        self.refine = self._refine()

    def results(self, make: Callable[[str, int], Array]) -> tuple[Array, Array]:
        return make("change", self._n), make("multipliers", len(self._rows))

    def _factor(self) -> Function:
        f = Builder("factor_constraints", "Factor J M^-1 J'; true if a pivot is small.")
        _, damping = f.accept(self.entries), f.scalar("damping")
        entries = schur_complement(self._rows, self._responses, damping)
        # Stored first, so that they can come from loops, and diagonal by diagonal.
        places, matrix = (
            sorted(entries, key=lambda at: at[0] - at[1]),
            f.scratch("matrix", len(entries)),
        )
        f.assign(matrix, map(entries.__getitem__, places))
        lower = dict(zip(places, matrix, strict=True))
        inverses = enumerate(self.schur.factor(f, lower, f.output("factors", self.schur.size)))
        return f.finish(
            f.any_holds(
                "is_small", [~(abs(x * lower[i, i]) < 1 / _SOUND_PIVOT) for i, x in inverses]
            )
        )

    def _arguments(self, f: Builder) -> tuple[Array, Array, Array, Array]:
        f.accept(self.entries)
        given = f.input("factors", self.schur.size), f.input("residuals", len(self._rows))
        return *given, *self.results(f.output)

    def _solve(self) -> Function:
        f = Builder(
            "solve_constraints", "The change that removes the residuals, and its multipliers."
        )
        factors, residuals, change, multipliers = self._arguments(f)
        self.schur.solve(f, factors, [-x for x in residuals], multipliers)
        changes = [ZERO] * self._n
        for multiplier, response in zip(multipliers, self._responses, strict=True):
            for j, entry in response.items():
                changes[j] += entry * multiplier
        f.assign(change, changes)
        return f.finish()

    def _refine(self) -> Function:
        f = Builder("refine_constraints", "Remove the error that damping has left in a change.")
        factors, residuals, *out = self._arguments(f)
        left, more = (
            f.scratch("left", residuals.size),
            self.results(lambda name, size: f.scratch(f"more_{name}", size)),
        )
        change = list(out[0])
        for _ in f.range(PASSES - 1, name="refinement"):
            f.assign(
                left,
                [r + row_times(row, change) for r, row in zip(residuals, self._rows, strict=True)],
            )
            f.call(self.solve, self.entries, factors, left, *more)
            for own, added in zip(out, more, strict=True):
                for i in f.range(own.size, parallel=True):
                    f.set(own[i], own[i] + added[i])
        return f.finish()
