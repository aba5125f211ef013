"""Estimate a fixed step's error by halving it, and look for a step that is small enough."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from modelc.analysis import discrepancy
from modelc.analysis.discrepancy import Units, differences
from modelc.driver.control import GRID_SLACK
from modelc.errors import IntegrationError, ModelError
from modelc.limits import EPSILON
from modelc.methods.catalogue import METHODS
from modelc.native.kernel import Floats
from modelc.runtime.model import Model
from modelc.runtime.plan import Plan
from modelc.runtime.trajectory import Trajectory
from modelc.runtime.values import round_down
from modelc.threads import cached_property

_MOST_COMPARED_VALUES = 400_000
_MOST_WORK_TO_CONFIRM = 4e7  # steps times states
_RELATIVE_TOLERANCE = 1e-6
_ROUNDINGS = 16  # for each root of a step: a difference within these is only rounding
_AMPLIFIED = 1e3  # and one within so many times that may be rounding which the motion has magnified
# Further from its own order, a method is not converging as it should. One more is no fault: RK4's
# loss of energy is of fifth order, and often outweighs the rest.
_ORDER_SLACK, _ORDER_EXCESS = 0.7, 1.3
_ODD_SHARE = math.sqrt(5) - 2  # of dt: a step whose grid shares no period with the halved ones
_REFERENCE_STEPS = 10**6  # at most, beyond those of the run itself


class Halving:
    """Runs at dt, dt/2 and dt/4, compared on the coarsest grid. Without `tol`, errors are relative.

    All three can miss the same thing, such as a drive whose period divides the step. So a run of
    another kind is their `witness`.
    """

    def __init__(
        self, model: Model, plan: Plan, dt: float, tol: float | None, options: Mapping[str, Any]
    ) -> None:
        self.dt, self.span, self.nominal = dt, (plan.t0, plan.t1), METHODS[plan.method].order
        steps = max(1, math.ceil(abs(plan.t1 - plan.t0) / dt - GRID_SLACK))
        stride = 1 + steps * len(model.states) // _MOST_COMPARED_VALUES
        self.grid = np.append(plan.t0 + plan.direction * dt * np.arange(0, steps, stride), plan.t1)
        # A dt longer than the run would make all three runs the same single step.
        used = min(dt, abs(plan.t1 - plan.t0)) or dt
        run = partial(
            discrepancy.attempt, model, self.span, method=plan.method, t_eval=self.grid, **options
        )
        attempts = [run(dt=used / k) for k in (1, 2, 4)]
        self.coarse, middle, self.fine = (run for run, _ in attempts)
        self.failure = next((why for _, why in attempts if why), None)
        self._odd_run = partial(run, dt=used * _ODD_SHARE)
        self._options, self.most_steps = options, _REFERENCE_STEPS + steps
        self.relative = discrepancy.own_units(self.fine, options["params"])
        self.tol, self.units = (
            (_RELATIVE_TOLERANCE, self.relative) if tol is None else (tol, Units())
        )

        pairs = (self.coarse, middle), (middle, self.fine)
        first, second = (differences(*pair, self.relative)[1].max() for pair in pairs)
        rounding = _ROUNDINGS * EPSILON * math.sqrt(steps)
        is_measurable = first > rounding and second > 0 and not self.failure
        self.order = math.log2(first / second) if is_measurable else math.nan
        if self.has_wrong_order and first < _AMPLIFIED * rounding:
            self.order = math.nan

    @property
    def has_wrong_order(self) -> bool:
        excess = self.order - self.nominal
        return excess < -_ORDER_SLACK or excess > _ORDER_EXCESS

    @cached_property
    def witness(self) -> tuple[Trajectory, Units] | None:
        """That run and its units, if it shows that the three have missed something."""
        if self.failure:
            return None
        try:
            way = self.span, self.grid, self._options, self.most_steps
            other = discrepancy.reference(self.fine.model, *way)
        except IntegrationError:
            other = self._odd_run()[0]
        units = discrepancy.own_units(other, self._options["params"], discrepancy.REFERENCE_ERROR)
        own, theirs = (differences(run, self.fine, units)[1].max() for run in (self.coarse, other))
        # On a late clock, a sample is off by the rounding of its time.
        speed = (np.abs(np.diff(other.y, axis=0)) / units.states).max(initial=0) / self.dt
        blur = discrepancy.REFERENCE_ERROR + _ROUNDINGS * EPSILON * np.abs(self.span).max() * speed
        return (other, units) if theirs > own + blur else None

    def errors(self, *, relative: bool, so_far: bool = False) -> tuple[Floats, Floats]:
        """The times, and the error of the coarsest run at each: perhaps over the peaks so far."""
        truth, units = self.witness or (self.fine, self.relative)
        if so_far:
            # Looking a little ahead gives a size to a state that starts at zero.
            ahead = np.arange(len(self.grid)) + 1 + len(self.grid) // 100
            peaks = np.maximum.accumulate(np.abs(truth.y))[np.minimum(ahead, len(truth.y) - 1)]
            units = Units(
                np.where((peaks > 0) & (units.states < np.inf), peaks, units.states), units.time
            )
        times, gaps = differences(self.coarse, truth, units if relative else Units())
        order = self.nominal if math.isnan(self.order) else min(max(self.order, 1), self.nominal)
        return times, gaps if self.witness else gaps / (1 - 4.0**-order)

    def error(self, *, relative: bool | None = None) -> float:
        """By default, the one that is judged."""
        relative = self.units is self.relative if relative is None else relative
        return math.inf if self.failure else float(self.errors(relative=relative)[1].max())

    @property
    def passes(self) -> bool:
        if (
            self.has_wrong_order
            or differences(self.coarse, self.fine, self.units)[1].max() > self.tol
        ):
            return False
        return self.error() <= self.tol

    @property
    def holds_until(self) -> float:
        times, errors = self.errors(relative=self.units is self.relative, so_far=not self.passes)
        bad = np.flatnonzero(errors > self.tol)
        return float(times[max(bad[0] - 1, 0) if bad.size else -1])


def find_step(
    plan: Plan, trial: Halving, halving: Callable[[float], Halving]
) -> tuple[float | None, str]:
    span, states = abs(plan.t1 - plan.t0), trial.fine.y.shape[1]
    for _ in range(12):
        is_regular = abs(trial.order - trial.nominal) < _ORDER_SLACK and trial.witness is None
        wanted = 0.8 * (trial.tol / trial.error()) ** (1 / trial.nominal)
        dt = round_down(
            min(trial.dt, span) * (wanted if is_regular else min(max(wanted, 0.1), 0.5))
        )
        if span / dt * states > _MOST_WORK_TO_CONFIRM:
            rounding = 100 * EPSILON * (np.abs(trial.fine.y) / trial.units.states).max()
            if is_regular and span / dt <= plan.max_steps and trial.tol > rounding:
                return (
                    dt,
                    f"By extrapolation dt = {dt:g} would pass; that is {span / dt:.2g} steps, so "
                    "consider a method of higher order.",
                )
            break
        try:
            trial = halving(dt)
        except ModelError:  # The step is lost in the rounding of the time.
            break
        if trial.passes:
            return dt, f"dt = {dt:g} passes."
    if trial.error() <= trial.tol:
        return None, f"No step down to {trial.dt:g} shows the method's order. Leave dt out."
    return None, (
        f"No step down to {trial.dt:g} passes; with that one the result holds up to t = "
        f"{trial.holds_until:.4g}. Shorten the run, or loosen tol."
    )
