"""Find the first time at which any of several guards leaves its interval."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from modelc.ir.builder import Builder
from modelc.ir.dynamics import varies
from modelc.ir.graph import Kind, Node, any_of, clamp, dependents, maximum, minimum, select
from modelc.ir.ops import FADING
from modelc.ir.program import Array, Function
from modelc.motion.run import Run

Probe = Callable[[Builder, Node, Array, Array, Array], None]  # time -> values, slopes, noise

SLIGHT = 1e-7  # of the step attempted: the coarsest that anything is ever located
_MOST_PIECES = 500  # in one call, so that the driver can return in between
_FEWEST_PIECES = 256  # in a run, for guards that can be flat beside a bump
_MOST_CRAWLS = 50
_CHECKPOINT = math.sqrt(2) - 1  # irrational, so that no periodic guard hides from it


class Scanner:
    """Signs at the ends of a step miss double crossings, and so does any fixed set of samples.

    So it advances piece by piece. A piece is clear if the cubic through its ends' values and
    slopes stays inside the interval, with a margin for that cubic's error at a point between.
    Otherwise it is shortened, which also homes in on a crossing.
    """

    def __init__(self, run: Run, name: str, guards: Sequence[Node], probe: Probe) -> None:
        self.run, self._name, self.count, self.probe = run, name, len(guards), probe
        moving = dependents(guards, varies)
        self._can_hide = any(node.op in (*FADING, "max", "min") for node in moving)
        record = run.record
        self.time = record.scalar(f"{name}_time")  # how far it has looked
        self.clear_until = record.scalar(f"{name}_clear_until")
        self.piece = record.scalar(f"{name}_piece")
        self.crawls = record.scalar(f"{name}_crawls", Kind.INT)  # calls in a row
        # No piece is shorter. It is 0 unless rounding holds the run up.
        self.grain = record.scalar(f"{name}_grain")
        self.value, self.slope, self.noise, self.low, self.high = (
            record.array(f"{name}_{part}", self.count)
            for part in ("value", "slope", "noise", "low", "high")
        )

    def is_outside(self, i: Node | int, value: Node | None = None) -> Node:
        value = self.value[i] if value is None else value
        return (value < self.low[i]) | (value > self.high[i])

    def confine(self, f: Builder, i: Node | int, side: Node, band: Node | float) -> None:
        """To one side of zero, or for side 0 to a band around it."""
        tiny = self.run.system.target.tiny
        low = select(side > 0, tiny, select(side < 0, -math.inf, -band))
        high = select(side < 0, -tiny, select(side > 0, math.inf, band))
        f.assign([self.low[i], self.high[i]], [low, high])

    @cached_property
    def scan(self) -> Function:
        """(stop) -> whether a guard is outside at `time`, which is `stop` if all was clear."""
        run = self.run
        f = Builder(f"scan_{self._name}", "Look ahead until a guard leaves its interval.")
        stop = f.variable("stop", f.scalar("until"))
        began = f.let("began", self.time)
        ends = [f.scratch(name, self.count) for name in ("value", "slope", "noise")]
        middles = [
            f.scratch(name, self.count) for name in ("middle", "middle_slope", "middle_noise")
        ]
        found, pieces = f.variable("found", False), f.variable("pieces", 0)
        reach, caution, coarseness = (
            f.variable(*v) for v in (("reach", math.inf), ("caution", 1e-3), ("coarseness", 1.0))
        )
        with f.repeat_while(~found & run.is_before(self.time, stop) & (pieces < _MOST_PIECES)):
            spacing = maximum(abs(self.time), abs(run.t)) + 1e3 * run.epsilon * abs(
                run.t_new - run.t
            )
            resolution = coarseness * run.epsilon * spacing + run.system.target.tiny
            finest = f.let("finest", resolution + self.grain)
            wanted = minimum(self.piece, reach)
            if self._can_hide:
                wanted = minimum(wanted, abs(run.t_end - run.t_start) / _FEWEST_PIECES)
            length = f.let("length", minimum(maximum(wanted, finest), abs(stop - self.time)))
            end = f.let(
                "end",
                select(length >= abs(stop - self.time), stop, self.time + run.direction * length),
            )
            width = f.let("width", end - self.time)
            self.probe(f, end, *ends)
            self.probe(f, self.time + _CHECKPOINT * width, *middles)
            is_clear, share = self._judge(f, width, ends, middles[0])
            crosses = f.let("crosses", share <= 1)
            f.set(pieces, pieces + 1)
            with f.when(is_clear | (length <= finest)):
                f.assign(
                    [self.clear_until, self.time, found, reach, caution, self.piece, coarseness],
                    [
                        self.time,
                        end,
                        crosses,
                        math.inf,
                        1e-3,
                        maximum(self.piece, 2 * length),
                        select(is_clear, 1.0, 2 * coarseness),
                    ],
                )
                f.set(self.grain, select(length > 1e3 * self.grain, 0.0, self.grain))
                for kept, new in zip((self.value, self.slope, self.noise), ends, strict=True):
                    f.copy(kept, new)
            with f.otherwise():
                with f.when(crosses):
                    f.comment(
                        "Aim just short of the crossing, and shorter each time that this fails."
                    )
                    f.assign(
                        [stop, reach, caution],
                        [end, length * share * (1 - caution), minimum(8 * caution, 0.5)],
                    )
                with f.otherwise():
                    f.set(self.piece, 0.5 * length)
        pace, slight = abs(self.time - began) / _MOST_PIECES, SLIGHT * abs(run.h)
        is_slow = pieces.eq(_MOST_PIECES) & (pace < slight)
        f.set(self.crawls, select(is_slow, self.crawls + 1, 0))
        with f.when(self.crawls > _MOST_CRAWLS):
            f.comment("A guard that is all rounding error holds it to a crawl.")
            f.set(self.grain, minimum(4 * pace, slight))
        return f.finish(found)

    def _judge(
        self, f: Builder, width: Node, ends: list[Array], middle: Array
    ) -> tuple[Node, Node]:
        """Whether the piece is clear, and the share of it before a crossing, or 2 for none."""
        value, slope, noise = ends
        is_clear, share = f.variable("is_clear", True), f.variable("share", 2.0)
        u, v = _CHECKPOINT, 1 - _CHECKPOINT
        for i in f.range(self.count):
            first, last = self.value[i], value[i]
            # The cubic lies within the hull of its ends and these two Bézier points.
            second, third = (
                first + width * self.slope[i] * (1 / 3),
                last - width * slope[i] * (1 / 3),
            )
            cubic = v**3 * first + 3 * u * v * v * second + 3 * u * u * v * third + u**3 * last
            margin = 4 * abs(middle[i] - cubic) - 16 * self.run.epsilon * (noise[i] + abs(first))
            may_leave = (minimum(second, third) - margin < self.low[i]) | (
                maximum(second, third) + margin > self.high[i]
            )
            leaves = self.is_outside(i, last)
            bound = select(last < self.low[i], self.low[i], self.high[i])
            secant = (bound - first) / (last - first)
            # A guard that peels off its bound, as a contact that lets go, starts more gently than
            # any cubic, and so close to the bound that the interpolant's own error would cross it.
            clearance = minimum(abs(first - self.low[i]), abs(first - self.high[i]))
            peels = clearance + abs(second - first) <= 1e-6 * abs(last - first)
            may_leave = (peels & self.is_outside(i, middle[i] + 0.3 * (last - first))) | (
                ~peels & may_leave
            )
            # A crossing may lie before the edge of a guard's domain, so that is homed in on too.
            exist = [x.eq(x) for x in (first, middle[i], last)]
            may_leave |= any_of(exist) & ~(exist[0] & exist[1] & exist[2])
            own = select(peels, 0.5, select(secant > 0, clamp(secant, 1e-6, 1.0), 1e-3))
            f.assign(
                [is_clear, share],
                [is_clear & ~may_leave & ~leaves, select(leaves, minimum(share, own), share)],
            )
        return is_clear, share
