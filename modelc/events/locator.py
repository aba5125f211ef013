"""Find the first time at which any guard leaves its interval."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from modelc.events import tolerances as tol
from modelc.events.guards import Guards, Instant, Reading
from modelc.ir.builder import Builder
from modelc.ir.enclosure import CHECKPOINT, CUBIC_SAFETY, at_checkpoint
from modelc.ir.graph import Kind, Node, any_of, clamp, maximum, minimum, select
from modelc.ir.program import Array, Function
from modelc.motion.run import Run
from modelc.threads import cached_property

Probe = Callable[[Builder, Node, Sequence[Reading]], None]  # reads each kind of guard at a time
Course = Callable[[Builder, Node], Instant]  # gives the motion at a time
# Is shown a kind of guard over a piece that is clear: its reading at the end, the start, the width.
Watcher = Callable[[Builder, Guards, Reading, Node, Node], None]

_NO_CROSSING = 2.0  # as a share of a piece


class Locator:
    """Signs at the ends of a step miss double crossings, and so does any fixed set of samples.

    So it advances piece by piece. A piece is clear if the cubic through its ends' values and
    slopes stays inside the interval, with a margin for that cubic's error at a point between.
    Nor may the guard's enclosure leave that in doubt. Otherwise the piece is shortened, which also
    homes in on a crossing.
    """

    def __init__(
        self, run: Run, name: str, kinds: Sequence[Guards], probe: Probe, course: Course
    ) -> None:
        self._course = course
        self._run, self._name, self._kinds, self._probe = run, name, kinds, probe
        record = run.record
        self.time = record.scalar(f"{name}_time")  # how far it has looked
        self.clear_until = record.scalar(f"{name}_clear_until")  # where its last piece began
        self.piece = record.scalar(f"{name}_piece")  # the length to try next
        self._slow_scans = record.scalar(f"{name}_slow_scans", Kind.INT)  # in a row
        self._least_piece = record.scalar(f"{name}_least_piece")  # 0 unless rounding holds it up
        self.on_clear: Watcher | None = None
        self._coarsest = tol.COARSEST_LOCATION * abs(run.h)

    def start(self, f: Builder) -> None:
        f.update({self._slow_scans: 0, self._least_piece: 0.0, self.piece: math.inf})

    def look_from(self, f: Builder, time: Node) -> None:
        """The guards' readings `now` must be those at that time."""
        f.update({self.time: time, self.piece: math.inf})

    def coarsen(self, f: Builder, condition: Node, progress: Node) -> None:
        """Locate less exactly than before while the condition holds, and else to rounding."""
        coarser = minimum(2 * maximum(progress, self._least_piece), self._coarsest)
        f.set(self._least_piece, select(condition, coarser, 0.0))

    @cached_property
    def scan(self) -> Function:
        """(until) -> whether a guard is outside at `time`. If none is, it may stop short."""
        run, time = self._run, self.time
        f = Builder(f"scan_{self._name}", "Look ahead until a guard leaves its interval.")
        if not self._kinds:
            f.set(time, f.scalar("until"))
            return f.finish(False)
        stop, began = f.variable("stop", f.scalar("until")), f.let("began", time)
        ends = [kind.now.remade(f.scratch, "end_") for kind in self._kinds]
        middles = [kind.now.remade(f.scratch, "middle_") for kind in self._kinds]
        found, pieces = f.variable("found", False), f.variable("pieces", 0)
        aim, caution = f.variable("aim", math.inf), f.variable("caution", tol.FIRST_CAUTION)
        bracket, boost = f.variable("bracket", math.inf), f.variable("boost", 1.0)
        roundings = f.variable("roundings", 1.0)  # of the time, in the shortest piece
        with f.repeat_while(~found & run.is_before(time, stop) & (pieces < tol.PIECES_PER_SCAN)):
            # Near t = 0, times are spaced far more finely than anything in the step is known.
            size = maximum(abs(time), abs(run.t))
            size += tol.MANY_ROUNDINGS * run.epsilon * abs(run.t_new - run.t)
            finest = f.let("finest", roundings * run.epsilon * size + run.tiny + self._least_piece)
            wanted, left = minimum(self.piece, aim), abs(stop - time)
            length = f.let("length", minimum(maximum(wanted, finest), left))
            end = f.let("end", select(length >= left, stop, time + run.direction * length))
            width = f.let("width", end - time)
            self._probe(f, end, ends)
            self._probe(f, time + CHECKPOINT * width, middles)
            is_clear, share = f.variable("is_clear", True), f.variable("share", _NO_CROSSING)
            for kind, last, middle in zip(self._kinds, ends, middles, strict=True):
                self._judge(f, kind, width, last, middle.value, is_clear, share)
            if watched := [kind for kind in self._kinds if kind.enclosure.doubted]:
                with f.when(is_clear):
                    instants = [self._course(f, t) for t in (time, end, time + CHECKPOINT * width)]
                    f.set(is_clear, ~any_of(kind.may_stray(f, *instants) for kind in watched))
            crosses = f.let("crosses", share <= 1)
            f.set(pieces, pieces + 1)
            with f.when(is_clear | (length <= finest)):
                if self.on_clear:
                    for kind, last in zip(self._kinds, ends, strict=True):
                        self.on_clear(f, kind, last, time, width)
                f.update({self.clear_until: time, time: end, found: crosses})
                f.update({aim: math.inf, caution: tol.FIRST_CAUTION})
                f.set(self.piece, maximum(self.piece, 2 * length))
                f.set(roundings, select(is_clear, 1.0, 2 * roundings))
                is_free = length > tol.MANY_ROUNDINGS * self._least_piece
                f.set(self._least_piece, select(is_free, 0.0, self._least_piece))
                for kind, last in zip(self._kinds, ends, strict=True):
                    for kept, new in zip(kind.now, last, strict=True):
                        f.copy(kept, new)
                # After a finest piece it would creep, along a guard that rounding has made flat.
                with f.when((bracket < math.inf) & (length > finest)):
                    f.comment("Near a crossing, Newton's method converges faster than the secant.")
                    near = self._time_to_a_bound(f)
                    short = near * (1 - tol.NEWTON_CAUTION * near / bracket) - 0.5 * finest
                    f.set(aim, select(near < tol.NEWTON_SHARE * length, short, math.inf))
            with f.otherwise():
                with f.when(crosses):
                    f.comment("Aim just short of the crossing, and shorter each time this fails.")
                    f.comment("If such aims leave most of the bracket, aim ever further past it.")
                    creeps = f.let("creeps", aim.eq(math.inf) & (length > 0.5 * bracket))
                    f.set(boost, select(creeps, 2 * boost, 1.0))
                    past = select(creeps, minimum(boost * share, 0.5), 0.0)
                    f.set(aim, length * maximum(share * (1 - caution), past))
                    warier = minimum(tol.CAUTION_GROWTH * caution, tol.MOST_CAUTION)
                    f.update({stop: end, bracket: length, caution: select(creeps, caution, warier)})
                with f.otherwise():
                    f.set(self.piece, 0.5 * length)
        pace = abs(time - began) / tol.PIECES_PER_SCAN
        is_slow = pieces.eq(tol.PIECES_PER_SCAN) & (pace < self._coarsest)
        f.set(self._slow_scans, select(is_slow, self._slow_scans + 1, 0))
        with f.when(self._slow_scans > tol.SLOW_SCANS):
            f.comment("No piece of a guard that is all rounding is clear, so force longer ones.")
            f.set(self._least_piece, minimum(tol.PACE_GROWTH * pace, self._coarsest))
        return f.finish(found)

    def _time_to_a_bound(self, f: Builder) -> Node:
        """The shortest that any guard takes, at its present slope."""
        soonest = f.variable("soonest", math.inf)
        for guards in self._kinds:
            for i in f.range(guards.count):
                slope = self._run.direction * guards.now.slope[i]
                wait = (
                    select(slope < 0, guards.low[i], guards.high[i]) - guards.now.value[i]
                ) / slope
                f.set(soonest, select((wait >= 0) & (wait < soonest), wait, soonest))
        return soonest

    def _judge(
        self,
        f: Builder,
        guards: Guards,
        width: Node,
        end: Reading,
        middle: Array,
        is_clear: Node,
        share: Node,
    ) -> None:
        """Update whether the piece is clear, and the share of it that comes before a crossing."""
        now = guards.now
        for i in f.range(guards.count):
            first, last, low, high = now.value[i], end.value[i], guards.low[i], guards.high[i]
            # The cubic lies within the hull of its ends and these two Bézier points.
            second = first + width * now.slope[i] * (1 / 3)
            third = last - width * end.slope[i] * (1 / 3)
            cubic = at_checkpoint(width, first, now.slope[i], last, end.slope[i])
            rounding = tol.CUBIC_ROUNDINGS * self._run.epsilon * (end.size[i] + abs(first))
            margin = CUBIC_SAFETY * abs(middle[i] - cubic) - rounding
            lowest, highest = minimum(second, third) - margin, maximum(second, third) + margin
            # A guard that leaves its bound tangentially, as when a contact lets go, starts more
            # gently than any cubic. Its hull always crosses the bound, so its middle decides.
            clearance = minimum(abs(first - low), abs(first - high))
            is_tangent = clearance + abs(second - first) <= tol.TANGENT_SHARE * abs(last - first)
            dips = guards.is_outside(i, middle[i] + tol.TANGENT_LAG * (last - first))
            may_leave = (is_tangent & dips) | (~is_tangent & ((lowest < low) | (highest > high)))
            # A crossing may lie before the edge of a guard's domain, so that is homed in on too.
            exist = [x.eq(x) for x in (first, middle[i], last)]
            may_leave |= any_of(exist) & ~(exist[0] & exist[1] & exist[2])
            leaves = guards.is_outside(i, last)
            secant = (select(last < low, low, high) - first) / (last - first)
            estimate = select(secant > 0, clamp(secant, tol.SHORTEST_AIM, 1.0), tol.FIRST_CAUTION)
            nearest = minimum(share, select(is_tangent, 0.5, estimate))
            stays = is_clear & ~may_leave & ~leaves
            f.update({is_clear: stays, share: select(leaves, nearest, share)})
