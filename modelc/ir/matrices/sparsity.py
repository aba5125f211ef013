"""Where a square matrix has entries, before and after elimination, and how to find their values."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

Pattern = Sequence[int]  # each row's columns, as a set of bits


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


@dataclass(frozen=True)
class Elimination:
    """The pivots, all on the diagonal, in their order; and each one's row of L and of U."""

    order: Sequence[int]
    lower: Sequence[Sequence[int]]  # in the order of the pivots
    upper: Sequence[Sequence[int]]

    @property
    def updates(self) -> int:
        return sum(len(self.upper[k]) for row in self.lower for k in row)

    def in_blocks(self, blocks: int) -> Elimination:
        """For so many copies of each unknown, one block after the other, which are all coupled."""
        n = len(self.order)

        def copies(unknowns: Sequence[int]) -> list[int]:
            return [i + block * n for i in unknowns for block in range(blocks)]

        rows = [(block, i, copies([i])) for block in range(blocks) for i in range(n)]
        lower = [copies(self.lower[i]) + own[:block] for block, i, own in rows]
        upper = [own[block + 1 :] + copies(self.upper[i]) for block, i, own in rows]
        return Elimination(copies(self.order), lower, upper)


def elimination_of(pattern: Pattern, most_updates: float) -> Elimination | None:
    """Each pivot is the one that updates the fewest entries (Markowitz's rule).

    Of equal ones the longest waiting goes first. A chain is then eliminated from both of its ends,
    which a processor can work on at once.
    """
    n = len(pattern)
    rows = [set(members(bits & ~(1 << i))) for i, bits in enumerate(pattern)]
    columns: list[set[int]] = [set() for _ in rows]
    for i, row in enumerate(rows):
        for j in row:
            columns[j].add(i)

    def cost(i: int) -> int:
        return len(rows[i]) * len(columns[i])

    ticket, lower = count(), [list[int]() for _ in rows]
    queue = sorted((cost(i), next(ticket), i) for i in range(n))
    order: dict[int, None] = {}
    while queue:
        updates, _, k = heapq.heappop(queue)
        if k in order or updates != cost(k):
            continue
        order[k], most_updates = None, most_updates - updates
        if most_updates < 0:
            return None
        for i in columns[k]:
            lower[i].append(k)
            rows[i] |= rows[k]
            rows[i] -= {i, k}
        for j in rows[k]:
            columns[j] |= columns[k]
            columns[j] -= {j, k}
        for i in sorted(rows[k] | columns[k]):
            heapq.heappush(queue, (cost(i), next(ticket), i))
    return Elimination(list(order), lower, [sorted(row) for row in rows])


def colours_of(pattern: Pattern) -> list[int]:
    """For each column. No row has two of one colour, so one derivative gives all their entries."""
    rivals = [0] * len(pattern)
    for bits in pattern:
        for j in members(bits):
            rivals[j] |= bits
    holders: list[int] = []  # the columns of each colour, as bits
    colours = []
    for j, bits in enumerate(rivals):
        colour = next((c for c, held in enumerate(holders) if not held & bits), len(holders))
        holders += [0] * (colour == len(holders))
        holders[colour] |= 1 << j
        colours.append(colour)
    return colours
