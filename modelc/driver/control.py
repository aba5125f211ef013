"""The choice of step size: a fixed grid, or control of an error estimate."""

from __future__ import annotations

import math
from functools import partial

from modelc.driver.lookout import Lookout
from modelc.events.tolerances import TICK_ROUNDINGS, WIDEST_TICK
from modelc.ir.builder import Builder
from modelc.ir.graph import (
    FALSE,
    TRUE,
    Kind,
    Node,
    apply,
    clamp,
    integer,
    is_finite,
    maximum,
    minimum,
    real,
    select,
    sqrt,
)
from modelc.ir.program import Array
from modelc.ir.ranges import lesser
from modelc.methods.scheme import AdaptiveScheme, Scheme
from modelc.motion.run import Run
from modelc.motion.status import Status

GRID_SLACK = 1e-9  # an end this share of a step past the grid takes no step of its own
STEP_ROUNDINGS = 4  # of the time; a shorter step would hardly move it
# The step-size rule of Hairer, Nørsett and Wanner, Solving ODEs I, section II.4.
_SAFETY, _MOST_SHRINKING, _MOST_GROWTH = 0.9, 0.2, 10.0
# A doubtful step is halved. The next may grow by little, and each later one by the square of that.
_DOUBT_SHRINKING, _GROWTH_AFTER_DOUBT = 0.5, 1.2
_STRUGGLING = 2  # rejections in a row, after which rounding is measured and the run may give up
# A step that an event ends within this share may be taken again, at so many times that length.
EARLY_SHARE, _RETAKEN_LENGTH = 0.05, 4
_INTERPOLATION_ROUNDINGS = 100  # that the large weights of a high-order interpolant come to
_STRETCH = 1.01  # a step may grow by this to reach the end, rather than leave a sliver
# The first step, by the same book. A trial step changes the state by a share of itself, or if state
# or rate is negligible (in tolerances) takes a share of the run. The real one aims at that share of
# the tolerance, and is at most so many trials long.
_FIRST_SHARE, _NEGLIGIBLE, _BLIND_SHARE, _MOST_TRIALS = 0.01, 1e-5, 1e-6, 100


def _finish_attempt(f: Builder, run: Run, is_good: Node) -> Node:
    """Project a good new state, and say which failure, if any, the attempt met."""
    if run.flow.project:
        with f.when(is_good):
            run.project(f, run.t_new, run.y_new)
    nonfinite = select(f.all_finite(run.y_new), Status.RUNNING, Status.NONFINITE)
    return run.flow.failure(run.modes, nonfinite)


class FixedGrid:
    """Steps end on t0 + k·dt, so that rounding does not build up, and the last on the end time."""

    def __init__(self, run: Run, scheme: Scheme) -> None:
        self.run, self.scheme = run, scheme
        self.index = run.record.scalar("grid_index", Kind.INT)
        is_sampled = any(e.is_sampler for e in run.flow.surfaces.ticks)
        self.count = run.record.scalar("grid_count", Kind.INT, uniform=not is_sampled)
        can_be_cut = run.flow.surfaces.has_events or run.flow.surfaces.clocks
        self._target = run.record.scalar("grid_time") if can_be_cut else run.t_new
        self._first = run.record.scalar("grid_first") if is_sampled else run.t_start

    def start(self, f: Builder) -> None:
        self.count_from_here(f)

    def count_from_here(self, f: Builder) -> None:
        """A sampler's tick does that too, so that the steps after it are those of a new run."""
        run = self.run
        if self._first is not run.t_start:
            f.set(self._first, run.t)
        shortest = STEP_ROUNDINGS * run.epsilon * maximum(abs(run.now), abs(run.clock(run.t_end)))
        shortest = f.let("shortest", shortest)
        with f.when((run.dt > shortest) & is_finite(run.dt + abs(run.t_end - run.t))):
            slack = maximum(GRID_SLACK, 0.5 * shortest / run.dt)
            steps = f.let("steps", abs(run.t_end - run.t) / run.dt - slack)
            f.update({self.index: 1, self.count: integer(-apply("floor", -steps))})
        with f.otherwise():
            run.end(f, Status.BAD_ARGUMENT)

    def aim(self, f: Builder) -> None:
        run = self.run
        on_grid = self._first + real(self.index) * (run.direction * run.dt)
        f.set(self._target, select(self.index >= self.count, run.t_end, on_grid))
        if self._target is not run.t_new:
            f.set(run.t_new, self._target)

    def attempt(self, f: Builder) -> Node:
        run = self.run
        # A whole step is exactly dt, as a stepper's is, whatever the rounding of its two ends.
        whole, span = f.let("whole", run.direction * run.dt), f.let("span", run.t_new - run.t)
        rounding = f.let("rounding", 2 * run.epsilon * (abs(run.t) + abs(run.t_start) + run.dt))
        f.set(run.h, select(abs(span - whole) <= rounding, whole, span))
        run.count(f, self.scheme.take(f, run.step))
        f.set(run.status, _finish_attempt(f, run, run.is_running))
        return run.is_running

    def commit(self, f: Builder) -> None:
        run = self.run
        is_whole = TRUE if self._target is run.t_new else run.t.eq(self._target)
        if run.flow.surfaces.ticks:
            # Ticks are often meant to lie on the grid, and then need no sliver of a step more.
            rounding = lesser(TICK_ROUNDINGS * run.epsilon * abs(run.now), WIDEST_TICK * run.dt)
            is_whole = abs(run.t - self._target) <= rounding
        f.set(self.index, self.index + select(is_whole, 1, 0))


class ErrorControl:
    """The next step is the last one times (1/error)^(1/order), unless the method has its own."""

    def __init__(self, run: Run, scheme: AdaptiveScheme) -> None:
        self.run, self.scheme, record = run, scheme, run.record
        self._max_dt = record.scalar("max_dt", uniform=True)
        self._proposal = record.scalar("proposal")  # 0 until the first step has been chosen
        self._rejected = record.scalar("rejected", Kind.INT)
        self._retries = record.scalar("retries", Kind.INT)  # in a row
        self._lookout = Lookout(run, scheme)
        is_watched = self._lookout.is_needed
        self._most_growth = record.scalar("most_growth") if is_watched else real(_MOST_GROWTH)
        self._smallest = STEP_ROUNDINGS * run.epsilon * abs(run.t) + run.tiny
        self._is_proposed = False
        # A rejected attempt may have met a singularity that a shorter one avoids.
        checks = (array for array in (run.modes.mass_sign, run.modes.unmet) if array.size)
        self._saved = {array[0]: record.scalar(f"saved_{array.name}") for array in checks}

    def start(self, f: Builder) -> None:
        f.update({self._proposal: self.run.dt, self._rejected: 0, self.scheme.is_retry: False})
        f.set(self._retries, 0)
        if not self._most_growth.stable:
            f.set(self._most_growth, _MOST_GROWTH)
        self.scheme.tolerance.start(f)
        with f.when(~((self.run.dt >= 0) & is_finite(self.run.t_end - self.run.t))):
            self.run.end(f, Status.BAD_ARGUMENT)

    def aim(self, f: Builder) -> None:
        run, proposal = self.run, self._proposal
        f.assign(self._saved.values(), self._saved)
        h = f.let("length", lesser(proposal, lesser(self._max_dt, run.span)))
        may_jump, duration = self._lookout.holds_a_jump, partial(self.scheme.duration, h)
        self.scheme.tolerance.update(
            f, h, duration, self._retries >= _STRUGGLING, may_jump=may_jump
        )
        if (own := self.scheme.propose(f)) is not None:
            self._is_proposed, own = True, f.let("own", own)
            is_capped = self.scheme.is_retry | (run.steps.eq(0) & (proposal > 0))
            is_capped |= self._most_growth < _MOST_GROWTH
            f.set(proposal, select(is_capped, minimum(own, proposal), own))
        else:
            with f.when(proposal.eq(0)):
                self._choose_first_step(f)
        size = minimum(maximum(proposal, self._smallest), self._max_dt)
        lands = abs(run.t_end - run.t) <= minimum(_STRETCH * size, self._max_dt)
        f.set(run.t_new, select(lands, run.t_end, run.t + run.direction * size))

    def _choose_first_step(self, f: Builder) -> None:
        """From the size of the solution and of its first two derivatives."""
        run, tolerance, left = self.run, self.scheme.tolerance, abs(self.run.t_end - self.run.t)
        norm = partial(tolerance.norm, scale=tolerance.scale_ahead)
        size = f.let("size", norm(f, "sizes", run.y))
        speed = f.let("speed", norm(f, "speeds", run.slope))
        is_known = (size > _NEGLIGIBLE) & (speed > _NEGLIGIBLE) & is_finite(speed)
        guess = select(is_known, _FIRST_SHARE * size / speed, _BLIND_SHARE * left)
        trial = f.let("trial", minimum(guess, 0.5 * left))
        f.fill(run.y_new, lambda i: run.y[i] + run.direction * trial * run.slope[i])
        run.evaluate(f, run.t + run.direction * trial, run.y_new, run.slope_new)
        f.fill(run.slope_new, lambda i: run.slope_new[i] - run.slope[i])
        change = f.let("change", maximum(speed, norm(f, "bends", run.slope_new) / trial))
        best = minimum(
            _MOST_TRIALS * trial, (_FIRST_SHARE / change) ** (1 / self.scheme.error_order)
        )
        f.set(self._proposal, select(best > 0, best, trial))

    def attempt(self, f: Builder) -> Node:
        run, scheme, proposal = self.run, self.scheme, self._proposal
        f.set(run.h, run.t_new - run.t)
        f.update(self._saved)
        error = f.let("error", scheme.attempt(f))
        doubtful, growth = self._lookout.is_doubtful(f, error <= 1), self._most_growth
        is_good = f.let("is_good", (error <= 1) & ~doubtful)
        failure = f.let("failure", _finish_attempt(f, run, is_good))
        accepted = f.let("accepted", is_good & failure.eq(Status.RUNNING) & run.h.ne(0))
        ideal = _SAFETY / _root(error, scheme.error_order)
        factor = select(ideal >= 0, clamp(ideal, _MOST_SHRINKING, growth), _MOST_SHRINKING)
        with f.when(accepted):
            was_cut_short = abs(run.h) < 0.5 * minimum(proposal, self._max_dt)
            if self._is_proposed:
                size = abs(run.h) * growth
            else:
                size = abs(run.h) * select(
                    scheme.is_retry, minimum(factor, 1.0), scheme.steadied(factor)
                )
            f.set(proposal, select(was_cut_short, maximum(size, proposal), size))
        with f.otherwise():
            shrinking = select(doubtful, _DOUBT_SHRINKING, _MOST_SHRINKING)
            f.set(proposal, abs(run.h) * select(error > 1, factor, shrinking))
            f.update({self._rejected: self._rejected + 1, **self._saved})
            with f.when(~(abs(run.h) > 2 * self._smallest) & (self._retries >= _STRUGGLING)):
                cause = select(error.eq(error), Status.STEP_TOO_SMALL, Status.NONFINITE)
                f.set(run.status, select(failure < 0, failure, cause))
        f.update(
            {scheme.is_retry: ~accepted, self._retries: select(accepted, 0, self._retries + 1)}
        )
        if doubtful is not FALSE:
            eased = select(accepted, lesser(growth**2, real(_MOST_GROWTH)), growth)
            f.set(growth, select(doubtful, _GROWTH_AFTER_DOUBT, eased))
        return accepted

    def is_too_long_for(self, f: Builder, time: Node, y: Array) -> Node:
        """Whether the step goes on to such sizes that its rounding spoils the state at a time."""
        run, tolerance = self.run, self.scheme.tolerance
        share = f.let("share", _INTERPOLATION_ROUNDINGS * run.epsilon * (time - run.t) / run.h)
        worst = f.largest(
            "spoilt", y.size, lambda i: share * abs(run.y_new[i]) / tolerance.scale(i, y)
        )
        return (worst > 1) & (_RETAKEN_LENGTH * abs(time - run.t) > self._smallest)

    def retake(self, f: Builder, time: Node) -> None:
        """Reject the step that was accepted, for one that ends somewhat after that time."""
        length = _RETAKEN_LENGTH * abs(time - self.run.t)
        f.update({self._proposal: length, self._rejected: self._rejected + 1})
        f.set(self.scheme.is_retry, True)

    def commit(self, f: Builder) -> None:
        self.scheme.commit(f)


def _root(x: Node, n: int) -> Node:
    """By square roots where it can, which are quicker than a power."""
    if not math.log2(n).is_integer():
        return x ** (1 / n)
    return x if n == 1 else _root(sqrt(x), n // 2)
