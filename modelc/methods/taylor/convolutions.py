"""The sums Σ a[j]·b[k - j] for 0 < j < k, which are most of a Taylor step's work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from modelc.ir.builder import Builder
from modelc.ir.graph import ZERO, Node, apply, integer, real, select
from modelc.ir.program import Array

Pair = tuple[int, int]  # the numbers of two series

_MOST_SIDE_BY_SIDE = 14  # sums, which leaves registers for their factors
_FEWEST_IN_VECTORS = 25  # sums; fewer do not repay moving their factors into vectors and out
_BLOCK = 8  # vectors are filled up to this width


class Convolutions(Protocol):
    def sums(self, f: Builder, k: Node) -> Sequence[Node]: ...

    def store(self, k: Node, coefficients: Sequence[Node]) -> dict[Node, Node]:
        """Where coefficient k of each series goes."""


def convolutions_for(
    f: Builder, pairs: Sequence[Pair], series: int, orders: int, lanes: int
) -> Convolutions:
    if lanes == 1 and len(pairs) >= _FEWEST_IN_VECTORS:
        return _InVectors(f, pairs, orders)
    return _SideBySide(f, pairs, series, orders)


class _SideBySide:
    """One loop serves several sums, from both of their ends, so it loads each coefficient once."""

    def __init__(self, f: Builder, pairs: Sequence[Pair], series: int, orders: int) -> None:
        self._pairs, self._count = pairs, series
        self._history = f.scratch("history", orders * series)

    def _at(self, order: Node, series: int) -> Node:
        return self._history[order * self._count + series]

    def sums(self, f: Builder, k: Node) -> Sequence[Node]:
        half = f.let("half", integer(apply("floor", 0.5 * real(k))))
        inner = f.let("inner", k - 1 - half)  # the last j that is below k - j
        loops = -(-len(self._pairs) // _MOST_SIDE_BY_SIDE)
        totals: list[Node] = []
        for loop in range(loops):
            pairs = self._pairs[len(totals) : (loop + 1) * len(self._pairs) // loops]
            own = [f.variable("total", 0.0) for _ in pairs]
            with f.when(inner < half):
                # A square has each product twice, so it is summed by halves.
                f.assign(
                    own,
                    [
                        (0.5 if a == b else 1) * self._at(half, a) * self._at(half, b)
                        for a, b in pairs
                    ],
                )
            f.comment("The newest coefficients come last, so the loop need not wait for them.")
            for done in f.range(inner, name="done"):
                low = f.let("low", inner - done)
                high = f.let("high", k - low)
                both = [
                    total
                    + self._at(low, a) * self._at(high, b)
                    + (ZERO if a == b else self._at(high, a) * self._at(low, b))
                    for total, (a, b) in zip(own, pairs, strict=True)
                ]
                f.assign(own, both)
            totals += [
                f.let("sum", (1 + (a == b)) * x) for x, (a, b) in zip(own, pairs, strict=True)
            ]
        return totals

    def store(self, k: Node, coefficients: Sequence[Node]) -> dict[Node, Node]:
        return {self._at(k, series): value for series, value in enumerate(coefficients)}


class _InVectors:
    """Each sum has its own copy of its two series, so that many sums share a vector."""

    def __init__(self, f: Builder, pairs: Sequence[Pair], orders: int) -> None:
        self._pairs, self._width = pairs, -(-len(pairs) // _BLOCK) * _BLOCK
        self._sums = f.scratch("sums", self._width)
        self._sides: list[Array] = [
            f.scratch(name, orders * self._width) for name in ("left", "right")
        ]

    def sums(self, f: Builder, k: Node) -> Sequence[Node]:
        (left, right), width = self._sides, self._width
        for m in f.range(width, name="m", parallel=True):
            total = f.variable("total", 0.0)
            for low in f.range(k - 1, start=2, name="j"):
                f.set(total, total + left[low * width + m] * right[(k - low) * width + m])
            f.comment("The newest coefficients come last, so the loop need not wait for them.")
            newest = (k - 1) * width + m
            ends = select(k > 2, left[newest] * right[width + m], 0.0)
            f.set(self._sums[m], select(k > 1, total + ends + left[width + m] * right[newest], 0.0))
        return list(self._sums)[: len(self._pairs)]

    def store(self, k: Node, coefficients: Sequence[Node]) -> dict[Node, Node]:
        padding = [ZERO] * (self._width - len(self._pairs))
        return {
            array[k * self._width + m]: value
            for side, array in enumerate(self._sides)
            for m, value in enumerate(
                [*(coefficients[pair[side]] for pair in self._pairs), *padding]
            )
        }
