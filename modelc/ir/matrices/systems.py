"""The linear systems of Newton's method, real or complex, as loops whose code does not grow.

A complex array holds all of its real parts, and then all of its imaginary ones.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, chain

from modelc.ir.builder import Builder
from modelc.ir.graph import ZERO, Node, integer, select
from modelc.ir.matrices.sparsity import Elimination, Pattern, colours_of, elimination_of, members
from modelc.ir.program import Array, Function, index_table

# An update through index tables costs about so many in a dense loop, which can also exchange rows.
_SPARSE_COST = 8
_FOR_ZERO = 1e-8  # stands in for a pivot that is zero, which costs half of the digits


@dataclass(frozen=True)
class Complex:
    """With an imaginary part of literal zero, its arithmetic comes out as that of a real."""

    re: Node
    im: Node = ZERO

    def __truediv__(self, other: Complex) -> Complex:
        return Complex(self.re / other.re) if self.im is other.im is ZERO else self * other.inverse

    def __mul__(self, other: Complex) -> Complex:
        (a, b), (c, d) = (self.re, self.im), (other.re, other.im)
        return Complex(a * c - b * d, a * d + b * c)

    def less(self, first: Complex, second: Complex) -> Complex:
        """Less a product, in the order that fuses each multiplication with an addition."""
        (a, b), (c, d) = (first.re, first.im), (second.re, second.im)
        return Complex(self.re - a * c + b * d, self.im - a * d - b * c)

    @property
    def size(self) -> Node:
        return abs(self.re) + abs(self.im)

    @property
    def inverse(self) -> Complex:
        if self.im is ZERO:
            return Complex(1 / self.re)
        re, im = (part * (1 / self.size) for part in (self.re, self.im))  # Squares could overflow.
        scale = 1 / (re * self.re + im * self.im)
        return Complex(re * scale, -im * scale)

    @property
    def parts(self) -> list[Node]:
        return [self.re] if self.im is ZERO else [self.re, self.im]


class _Numbers:
    """An array of `count` numbers, read and written as `Complex`."""

    def __init__(self, f: Builder, array: Array, count: int) -> None:
        self._f, self._array, self._offsets = f, array, range(0, array.size, count)

    def __getitem__(self, index: Node) -> Complex:
        return Complex(*(self._array[offset + index] for offset in self._offsets))

    def __setitem__(self, index: Node, value: Complex) -> None:
        self._f.assign(self[index].parts, value.parts)

    def exchange(self, i: Node, j: Node) -> None:
        self._f.assign(self[i].parts + self[j].parts, self[j].parts + self[i].parts)


def _named(f: Builder, name: str, value: Complex) -> Complex:
    return Complex(*(f.let(name, part) for part in value.parts))


def _less_products(f: Builder, first: Complex, loop: Iterator[tuple[Complex, Complex]]) -> Complex:
    left = Complex(*(f.variable("left", part) for part in first.parts))
    for pair in loop:
        f.assign(left.parts, left.less(*pair).parts)
    return left


class System(ABC):
    """A way to store an n × n matrix as `size` numbers, and to solve with it.

    `parts` is 1 for real numbers and 2 for complex ones.
    """

    n: int
    size: int
    exchanges_rows: bool
    colours: int
    updates: float  # that factoring takes, in those of a dense loop

    def __init__(self) -> None:
        self.factor, self.solve = cache(self._factor), cache(self._solve)

    def factors(
        self, make: Callable[[str, int], Array], parts: int = 1, name: str = "matrix"
    ) -> list[Array]:
        """The arrays that `factor` works in. The first holds the matrix."""
        matrix = make(name, parts * self.size)
        return [matrix, make(f"{name}_swaps", self.n)] if self.exchanges_rows else [matrix]

    @abstractmethod
    def diagonal(self, i: Node) -> Node:
        """Where that entry is stored."""

    @abstractmethod
    def row(self, f: Builder, i: Node) -> Iterator[tuple[Node, Node]]:
        """A loop that gives the place and the column of each entry."""

    @abstractmethod
    def has_colour(self, column: Node, colour: Node) -> Node: ...

    @abstractmethod
    def coloured(self, f: Builder, colour: Node) -> Iterator[tuple[Node, Node]]:
        """A loop that gives the place and the row of each entry in the columns of a colour."""

    @abstractmethod
    def _factor(self, parts: int) -> Function:
        """(*factors)"""

    @abstractmethod
    def _solve(self, parts: int) -> Function:
        """(*factors, x)"""


def most_sparse_updates(n: int) -> float:
    """That take no longer than dense factors."""
    return n**3 / 3 / _SPARSE_COST


def system_for(n: int, pattern: Pattern | None, blocks: int = 1) -> System:
    """Sparse or dense, whichever is less work, for `blocks` × `blocks` copies of the pattern."""
    if pattern is not None:
        pattern = [bits | 1 << i for i, bits in enumerate(pattern)]
        is_sparse = _SPARSE_COST * sum(bits.bit_count() for bits in pattern) < n**2
        if is_sparse and (elimination := elimination_of(pattern, most_sparse_updates(n))):
            return Sparse(pattern, elimination, blocks)
    return dense_system(n * blocks)


@lru_cache(maxsize=16)
def dense_system(n: int) -> Dense:
    """Shared, so that a program holds its functions once."""
    return Dense(n)


class Dense(System):
    """Row by row, with partial pivoting."""

    exchanges_rows = True

    def __init__(self, n: int) -> None:
        super().__init__()
        self.n = self.colours = n
        self.size, self.updates = n * n, n**3 / 3

    def diagonal(self, i: Node) -> Node:
        return i * (self.n + 1)

    def row(self, f: Builder, i: Node) -> Iterator[tuple[Node, Node]]:
        return ((i * self.n + j, j) for j in f.range(self.n, name="j"))

    def has_colour(self, column: Node, colour: Node) -> Node:
        return column.eq(colour)

    def coloured(self, f: Builder, colour: Node) -> Iterator[tuple[Node, Node]]:
        return ((i * self.n + colour, i) for i in f.range(self.n))

    def _factor(self, parts: int) -> Function:
        f = Builder("lu_factor", "Overwrite a matrix with its LU factors, noting the row swaps.")
        n = self.n
        a, swaps = _Numbers(f, f.output("a", parts * n * n), n * n), f.output("swaps", n)
        for j in f.range(n, name="j"):
            best, largest = f.variable("best", j), f.variable("largest", a[j * n + j].size)
            for i in f.range(n, start=j + 1):
                larger = f.let("larger", a[i * n + j].size > largest)
                f.set(best, select(larger, i, best))
                f.set(largest, select(larger, a[i * n + j].size, largest))
            f.set(swaps[j], best)
            with f.when(best.ne(j)):
                for k in f.range(n, name="k"):
                    a.exchange(j * n + k, best * n + k)
            for i in f.range(n, start=j + 1):
                multiplier = _named(f, "multiplier", a[i * n + j] / a[j * n + j])
                a[i * n + j] = multiplier
                for k in f.range(n, start=j + 1, name="k", parallel=True):
                    a[i * n + k] = a[i * n + k].less(multiplier, a[j * n + k])
        return f.finish()

    def _solve(self, parts: int) -> Function:
        f, n = Builder("lu_solve", "Overwrite x with the solution, given the factors."), self.n
        a, swaps = _Numbers(f, f.input("a", parts * n * n), n * n), f.input("swaps", n)
        x = _Numbers(f, f.output("x", parts * n), n)
        for j in f.range(n, name="j"):
            x.exchange(j, f.let("other", integer(swaps[j])))
            x[j] = _less_products(f, x[j], ((a[j * n + k], x[k]) for k in f.range(j, name="k")))
        for done in f.range(n, name="done"):
            j = n - 1 - done
            terms = ((a[j * n + k], x[k]) for k in f.range(n, start=j + 1, name="k"))
            x[j] = _less_products(f, x[j], terms) / a[j * n + j]
        return f.finish()


class Sparse(System):
    """The entries that elimination fills, row by row in the order of the pivots.

    No rows are exchanged. The matrices are near the identity for a short step, and Newton's method
    makes up for the digits that a long one loses.
    """

    exchanges_rows = False

    def __init__(self, pattern: Pattern, elimination: Elimination, blocks: int) -> None:
        super().__init__()
        self.updates = _SPARSE_COST * elimination.updates * blocks**3
        elimination, count = elimination.in_blocks(blocks), len(pattern)
        order, lower = elimination.order, elimination.lower
        rows = [[*lower[i], i, *elimination.upper[i]] for i in order]
        starts = list(accumulate(map(len, rows), initial=0))
        self.n, self.size = len(order), starts[-1]
        turns = sorted(range(self.n), key=order.__getitem__)
        self._rows = dict(zip(order, zip(starts, rows, strict=False), strict=True))
        self._order = index_table("pivot_order", order)
        self._columns = index_table("columns", chain.from_iterable(rows))
        self._firsts = index_table("row_starts", (starts[k] for k in turns))
        self._pivots = index_table("diagonal", (starts[k] + len(lower[order[k]]) for k in turns))
        self._ends = index_table("row_ends", (starts[k + 1] for k in turns))

        own = colours_of(pattern)
        colours = [blocks * own[j] + block for block in range(blocks) for j in range(count)]
        self.colours = max(colours) + 1
        entries: list[list[int]] = [[] for _ in range(self.colours)]
        for i, row, start in zip(order, rows, starts, strict=False):
            given = set(members(pattern[i % count]))
            for place, j in enumerate(row, start):
                if j % count in given:
                    entries[colours[j]] += place, i
        self._colours = index_table("colours", colours)
        self._entries = index_table("coloured_entries", chain.from_iterable(entries))
        ends = accumulate((len(own) // 2 for own in entries), initial=0)
        self._colour_starts = index_table("colour_starts", ends)

    def diagonal(self, i: Node) -> Node:
        return integer(self._pivots[i])

    def place(self, i: int, j: int) -> int:
        start, columns = self._rows[i]
        return start + columns.index(j)

    def _between(self, f: Builder, start: Node, stop: Node) -> Iterator[tuple[Node, Node]]:
        for place in f.range(f.let("stop", stop), start=start, name="place"):
            yield place, f.let("column", integer(self._columns[place]))

    def row(self, f: Builder, i: Node) -> Iterator[tuple[Node, Node]]:
        return self._between(f, integer(self._firsts[i]), integer(self._ends[i]))

    def _lower(self, f: Builder, i: Node) -> Iterator[tuple[Node, Node]]:
        return self._between(f, integer(self._firsts[i]), self.diagonal(i))

    def _upper(self, f: Builder, i: Node) -> Iterator[tuple[Node, Node]]:
        return self._between(f, self.diagonal(i) + 1, integer(self._ends[i]))

    def has_colour(self, column: Node, colour: Node) -> Node:
        return integer(self._colours[column]).eq(colour)

    def coloured(self, f: Builder, colour: Node) -> Iterator[tuple[Node, Node]]:
        start, stop = (integer(self._colour_starts[colour + k]) for k in (0, 1))
        for k in f.range(stop, start=start, name="k"):
            yield integer(self._entries[2 * k]), integer(self._entries[2 * k + 1])

    def _factor(self, parts: int) -> Function:
        f = Builder("sparse_factor", "Overwrite a matrix with its LU factors, the pivots inverted.")
        a = _Numbers(f, f.output("a", parts * self.size), self.size)
        spread = _Numbers(f, f.scratch("spread", parts * self.n), self.n)  # one row, by column
        for turn in f.range(self.n, name="turn"):
            i = f.let("i", integer(self._order[turn]))
            for place, j in self.row(f, i):
                spread[j] = a[place]
            for place, k in self._lower(f, i):
                a[place] = multiplier = _named(f, "multiplier", spread[k] * a[self.diagonal(k)])
                for other, j in self._upper(f, k):
                    spread[j] = spread[j].less(multiplier, a[other])
            pivot = replace(spread[i], re=select(spread[i].size.eq(0), _FOR_ZERO, spread[i].re))
            a[self.diagonal(i)] = pivot.inverse
            for place, j in self._upper(f, i):
                a[place] = spread[j]
        return f.finish()

    def _solve(self, parts: int) -> Function:
        f = Builder("sparse_solve", "Overwrite x with the solution, given the factors.")
        a = _Numbers(f, f.input("a", parts * self.size), self.size)
        x = _Numbers(f, f.output("x", parts * self.n), self.n)
        for is_forward in (True, False):
            for turn in f.range(self.n, name="turn"):
                i = f.let("i", integer(self._order[turn if is_forward else self.n - 1 - turn]))
                row = (self._lower if is_forward else self._upper)(f, i)
                left = _less_products(f, x[i], ((a[place], x[j]) for place, j in row))
                x[i] = left if is_forward else left * a[self.diagonal(i)]
        return f.finish()
