"""A run's times, method and tolerances, checked before anything is compiled or allocated."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from modelc import limits
from modelc.driver.control import GRID_SLACK, STEP_ROUNDINGS
from modelc.errors import ModelError
from modelc.limits import EPSILON
from modelc.mechanics.options import PLAIN_NUMBERS, as_number
from modelc.native.kernel import Floats
from modelc.native.pipeline import Compiled
from modelc.runtime.values import positive, real_array, whole_number

_IMMUTABLE = PLAIN_NUMBERS | {str, type(None)}
_TIME_SLACK = 1e-12  # of the run: output times made by adding up steps may overshoot it by this


def time_span(t: Any) -> tuple[float, float]:
    if type(t) in PLAIN_NUMBERS:
        return 0.0, as_number(t, "The end time")
    ends = list(t) if isinstance(t, tuple | list) or getattr(t, "ndim", 0) > 0 else [0.0, t]
    if len(ends) != 2:
        raise ModelError(
            f"t is the end time or (t0, t1), not {len(ends)} values. Give output times as t_eval."
        )
    start, end = as_number(ends[0], "The start time"), as_number(ends[1], "The end time")
    as_number(end - start, "The length of the run")
    return start, end


class Plan:
    follows_size = False  # in a plan that was pickled without it

    def __init__(
        self,
        compiled: Compiled,
        t: Any,
        dt: Any = None,
        method: str | None = None,
        rtol: Any = limits.RTOL,
        atol: Any = None,
        t_eval: Any = None,
        max_dt: Any = None,
        max_steps: Any = None,
    ) -> None:
        self.t0, self.t1 = time_span(t)
        self.dt = 0.0 if dt is None else positive(dt, "dt")
        self.follows_size = atol is None
        atol = limits.ATOL if atol is None else atol
        self.rtol, self.atol = _tolerances(rtol, atol, len(compiled.declared.states))
        if method is None:
            method = "rk4" if self.dt else compiled.methods.default_adaptive(self.rtol)
        self.method = method
        self.is_adaptive = compiled.methods.named(method).adaptive
        self.max_dt = (
            math.inf if max_dt is None or max_dt == math.inf else positive(max_dt, "max_dt")
        )
        default = limits.ADAPTIVE_STEPS if self.is_adaptive else limits.FIXED_STEPS
        self.max_steps = default if max_steps is None else whole_number(max_steps, "max_steps", 1)
        if not (self.is_adaptive or self.dt):
            raise ModelError(
                f"The method {method} takes fixed steps, so it needs dt. Give dt, or leave the "
                "method out."
            )
        if self.max_dt < self.dt and not self.is_adaptive:
            raise ModelError(
                f"dt = {self.dt:g} is larger than max_dt = {self.max_dt:g}. Fixed steps need only "
                "dt."
            )
        self.fewest_steps = self._fewest_steps()
        self.t_eval = None if t_eval is None else self._output_times(t_eval)

    @property
    def direction(self) -> float:
        return -1.0 if self.t1 < self.t0 else 1.0

    def share_before(self, t: Any) -> Any:
        return (t - self.t0) / (self.t1 - self.t0) if self.t1 != self.t0 else 1.0

    @property
    def _rounding(self) -> float:
        return STEP_ROUNDINGS * EPSILON * max(abs(self.t0), abs(self.t1))

    def _fewest_steps(self) -> int:
        name, size = ("max_dt", self.max_dt) if self.is_adaptive else ("dt", self.dt)
        steps = abs(self.t1 - self.t0) / size - max(GRID_SLACK, 0.5 * self._rounding / size)
        if not steps <= self.max_steps:
            raise ModelError(
                f"{name} = {size:g} would take {abs(self.t1 - self.t0) / size:.3g} steps, more "
                f"than max_steps = {self.max_steps:,}. Use a larger {name}, or raise max_steps."
            )
        if size <= self._rounding:
            raise ModelError(
                f"{name} = {size:g} is lost in rounding at times near "
                f"{max(self.t0, self.t1, key=abs):g}. Use a larger {name}, or count time from the "
                "start of the run."
            )
        return max(1, math.ceil(steps))

    def _output_times(self, t_eval: Any) -> Floats:
        if type(t_eval) in (list, tuple) and not t_eval:
            return np.empty(0)
        times = real_array(t_eval, "t_eval").copy()
        if times.shape == (0,):
            return times
        if times.ndim != 1 or not np.isfinite(times).all():
            raise ModelError("t_eval must be a one-dimensional list of finite times.")
        if (self.direction * np.diff(times) < 0).any():
            raise ModelError(
                f"t_eval must be sorted from {self.t0:g} towards {self.t1:g}. Sort it."
            )
        low, high = sorted((self.t0, self.t1))
        slack = self._rounding + _TIME_SLACK * (high - low)
        outside = times[(times < low - slack) | (times > high + slack)]
        if outside.size:
            raise ModelError(
                f"t_eval holds {float(outside[0])!r}, outside the run from {self.t0:g} to "
                f"{self.t1:g}. Drop it, or lengthen the run."
            )
        return times

    @property
    def settings(self) -> dict[str, Any]:
        """As fields of the run's record."""
        fields: dict[str, Any] = {
            "t": self.t0,
            "t_end": self.t1,
            "dt": self.dt,
            "max_steps": self.max_steps,
        }
        if self.is_adaptive:
            fields |= {
                "rtol": self.rtol,
                "atol": self.atol,
                "max_dt": self.max_dt,
                "follows_size": self.follows_size,
            }
        return fields

    def native_times(self) -> Floats | float:
        """The output times, moved inside the run by any rounding, then one never reached."""
        never = self.direction * math.inf
        if self.t_eval is None or not self.t_eval.size:
            return never
        low, high = sorted((self.t0, self.t1))
        return np.append(np.clip(self.t_eval, low, high), never)


def plan_for(compiled: Compiled, *arguments: Any) -> Plan:
    """Runs that differ only in their parameters and their start share one."""
    if not _IMMUTABLE.issuperset(map(type, arguments)):
        return Plan(compiled, *arguments)
    last: tuple[Any, Plan] | None = compiled.last_plan
    if last is None or last[0] != arguments:
        last = compiled.last_plan = arguments, Plan(compiled, *arguments)
    return last[1]


def _tolerances(rtol: Any, atol: Any, n: int) -> tuple[float, Floats]:
    relative, absolute = as_number(rtol, "rtol"), real_array(atol, "atol")
    each = absolute.ravel().tolist()
    if absolute.shape not in ((), (n,)) or not all(map(math.isfinite, each)):
        raise ModelError(f"atol must be one finite number, or one for each of the {n} states.")
    if min(relative, *each) < 0 or relative == min(each) == 0:
        raise ModelError("rtol and atol must not be negative, and not both zero.")
    if 0 < relative < 0.4 * EPSILON:
        raise ModelError(
            f"rtol = {relative:g} is below what double precision can hold. Use 1e-16 or more."
        )
    return max(relative, EPSILON), np.array(each * (n // len(each)))
