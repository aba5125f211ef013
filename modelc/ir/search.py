"""Find the segment of a look-up table. The binary search is unrolled, so it is a plain graph."""

from __future__ import annotations

from typing import NamedTuple

from modelc.ir.graph import Node, constant, select
from modelc.ir.program import Array


class Search(NamedTuple):
    """Segment 0 lies before all the `points`. `knots` are padded to a power of two."""

    x: Node
    knots: Array
    points: int

    @property
    def segment(self) -> Node:
        assert self.knots.values
        segment, jump = constant(0), self.knots.size // 2
        while jump:
            segment = select(self.x >= self.knots[segment + jump], segment + jump, segment)
            jump //= 2
        return select(self.x >= self.knots.values[-1], self.points, segment)

    @staticmethod
    def behind(segment: Node) -> Search:
        """The one that gave this segment."""
        _, points, last_choice = segment.args
        x, knot = last_choice.args[0].args
        return Search(x, knot.value, points.value)
