"""Events at evenly spaced times. They are counted and never searched for, so none is lost."""

from __future__ import annotations

import math

from modelc.events import tolerances as tol
from modelc.ir.builder import Builder
from modelc.ir.dynamics import Crossing
from modelc.ir.graph import Kind, Node, any_of, apply, maximum, minimum, select
from modelc.ir.program import Function
from modelc.motion.binding import Formula
from modelc.motion.run import Run
from modelc.motion.status import Status
from modelc.threads import cached_property


class _Ticker:
    """One event's ticks, numbered in the direction of the run. `time` is that of the next."""

    def __init__(self, run: Run, event: Crossing) -> None:
        assert event.schedule
        self._run, self.event, self.schedule = run, event, event.schedule
        names = ("zero", "period", "number", "end", "time")
        self._zero, self._period, self._number, self._end, self.time = (
            run.record.scalar(f"tick_{event.number}_{name}") for name in names
        )

    def _reach(self, clock: Node, start: Node) -> Node:
        """How far rounding can move a tick."""
        rounding = self._run.epsilon * (abs(clock) + abs(start))
        return minimum(tol.TICK_ROUNDINGS * rounding, tol.WIDEST_TICK * self._period)

    def _slack(self, clock: Node, start: Node) -> Node:
        """By how much a tick may come before the end of a run, and yet count as on it."""
        added_up = tol.MANY_ROUNDINGS * self._run.epsilon * abs(clock)
        return maximum(self._reach(clock, start), minimum(added_up, tol.TICK_SHARE * self._period))

    def stop_past_last(self, f: Builder) -> None:
        """Move the end of a run that stops just after a tick so that no other run repeats it."""
        run = self._run
        last = f.let("last", self._zero + run.direction * (self._number - 1) * self._period)
        clear = last + run.direction * 2 * self._slack(run.clock(last), self._zero)
        is_near = run.is_before(last, run.t_new) & run.is_before(run.t_new, clear)
        f.set(run.t_new, select(is_near, clear, run.t_new))

    def _first_after(self, f: Builder, time: Node, start: Node) -> Node:
        """The first tick of a run from this time, and so the first that a run to it leaves."""
        run, clock = self._run, self._run.clock(time)
        slack = self._slack(clock, start)
        ahead = run.direction * (clock - start)
        if self.schedule.is_sampler:
            return f.let("first", -apply("floor", (slack - ahead) / self._period))
        return f.let("first", apply("floor", (ahead + slack) / self._period) + 1)

    def start(self, f: Builder, start: Node, period: Node) -> None:
        run = self._run
        f.set(self._period, period)
        latest = maximum(abs(run.now), abs(run.clock(run.t_end)))
        with f.when(~(period > run.epsilon * latest / tol.WIDEST_TICK)):
            run.end(f, Status.BAD_PERIOD, self.event.number)
        first, end = (self._first_after(f, time, start) for time in (run.t, run.t_end))
        if self.schedule.is_sampler:
            first = f.let("first", select(run.direction > 0, maximum(first, 0.0), first))
            end = select(run.direction > 0, end, minimum(end, 1.0))
        # A run that counts its time from a late origin counts its ticks from there too.
        skipped = f.let("skipped", select(run.origin.eq(0), 0.0, first))
        zero = start + run.direction * skipped * period - run.origin
        f.update({self._zero: zero, self._number: first - skipped, self._end: end - skipped})
        self._aim(f)

    def _aim(self, f: Builder) -> None:
        run = self._run
        time = f.let("time", self._zero + run.direction * self._number * self._period)
        is_at_end = run.direction * (run.t_end - time) <= self.reach(run.t_end)
        nearest = select(is_at_end, run.t_end, time)
        f.set(self.time, select(self._number < self._end, nearest, run.direction * math.inf))

    def reach(self, time: Node) -> Node:
        return self._reach(self._run.clock(time), self._zero)

    def is_due(self, time: Node) -> Node:
        return self._run.direction * (self.time - time) <= self.reach(time)

    def advance(self, f: Builder) -> None:
        f.set(self._number, self._number + 1)
        self._aim(f)


class Ticks:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._tickers = {event.number: _Ticker(run, event) for event in run.flow.surfaces.ticks}
        samplers = [own for own in self._tickers.values() if own.schedule.is_sampler]
        self.starts_runs = bool(samplers)
        # Whether a sampler has just changed the state. Fixed steps then count from there.
        self.has_sampled = (
            run.record.scalar("has_sampled", Kind.BOOL)
            if any(own.event.resets for own in samplers)
            else None
        )

    @cached_property
    def _schedules(self) -> Function:
        f = Formula(self._run.flow, "schedules", "The start and the period of each clock.")
        values = [
            x for own in self._tickers.values() for x in (own.schedule.start, own.schedule.period)
        ]
        f.assign(f.output("out", len(values)), values)
        return f.finish()

    def start(self, f: Builder) -> None:
        run, values = self._run, f.scratch("schedules", 2 * len(self._tickers))
        f.call(self._schedules, run.now, run.y, *run.context, values)
        for i, ticker in enumerate(self._tickers.values()):
            ticker.start(f, values[2 * i], values[2 * i + 1])
        if self.has_sampled is not None:
            f.set(self.has_sampled, False)

    def cut_step(self, f: Builder) -> None:
        """End the coming step on the next tick that has a reset, if it gets that far."""
        run = self._run
        for ticker in (own for own in self._tickers.values() if own.event.resets):
            f.set(run.t_new, select(ticker.is_due(run.t_new), ticker.time, run.t_new))

    def next_until(self, f: Builder, until: Node) -> Node:
        """The next tick, or that time if it comes first. No step goes past one with a reset."""
        for ticker in (own for own in self._tickers.values() if not own.event.resets):
            is_first = self._run.direction * (until - ticker.time) > ticker.reach(until)
            until = f.let("until", select(is_first, ticker.time, until))
        return until

    def stop_past_ticks(self, f: Builder) -> None:
        for ticker in (own for own in self._tickers.values() if own.schedule.is_sampler):
            ticker.stop_past_last(f)

    def any_due(self, time: Node) -> Node:
        return any_of(ticker.is_due(time) for ticker in self._tickers.values())

    def just_after(self, time: Node) -> Node:
        """A sample that misses a tick by rounding is taken at the tick, and so before its reset."""
        run = self._run
        reach = tol.TICK_ROUNDINGS * run.epsilon * abs(run.clock(time))
        return time + select(self.any_due(time), run.direction * reach, 0.0)

    def fires(self, f: Builder, event: Crossing, time: Node, may_be_due: Node) -> Node:
        """Whether its tick is due. If so, the next one becomes its aim."""
        ticker = self._tickers[event.number]
        is_due = f.let("is_due", ticker.is_due(time) & may_be_due)
        with f.when(is_due):
            ticker.advance(f)
            if self.has_sampled is not None and ticker.schedule.is_sampler and event.resets:
                f.set(self.has_sampled, True)
        return is_due
