"""Is the step small enough, and how do methods compare?"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from time import perf_counter
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError, StiffError, unknown_name
from modelc.mechanics.trees import as_list
from modelc.methods.catalogue import METHODS
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.pictures import label_of
from modelc.runtime.plan import Plan, positive, round_down
from modelc.runtime.simulate import simulate
from modelc.runtime.trajectory import Trajectory
from modelc.view import plots

_MOST_COMPARED_VALUES = 400_000
_MOST_WORK_TO_CONFIRM = 4e7  # steps times states
_EPSILON = float(np.finfo(float).eps)
_CHAOTIC_GROWTH = 1e5


def _attempt(model: Model, t: Any, **options: Any) -> tuple[Trajectory, str | None]:
    """A run as far as it goes, and why it failed, if it did."""
    try:
        return simulate(model, t, **options), None
    except IntegrationError as error:
        return error.trajectory, str(error)


def _differences(a: Trajectory, b: Trajectory) -> tuple[Floats, Floats]:
    """The times that two runs share and the largest difference at each; their ends count too."""
    count = min(len(run.t) - (run.event is not None) for run in (a, b))
    times, gaps = a.t[:count], np.abs(a.y[:count] - b.y[:count]).max(axis=1)
    for event in compiled_of(a.model).dynamics.jumps:
        ours, theirs = a.events[event.name].t, b.events[event.name].t
        # Between two runs' times for one event, a jump would count in place of their error.
        pairs = min(len(ours), len(theirs))
        low, high = np.sort([ours[:pairs], theirs[:pairs]], axis=0)
        slack, order = 1e-12 * np.abs(times).max(initial=0), np.argsort(times)
        firsts = np.searchsorted(times[order], low - slack)
        stops = np.searchsorted(times[order], high + slack, "right")
        for i in np.flatnonzero(stops > firsts):
            between = order[firsts[i] : stops[i]]
            gaps[between] = np.minimum(gaps[between], high[i] - low[i])
    if a.event is None and b.event is None:
        return times, gaps
    end = max(np.abs(a.final - b.final).max(), abs(a.t_final - b.t_final))
    return np.append(times, a.t_final), np.append(gaps, end)


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of `mc.check`. It is true if `ok`, and prints in plain words."""

    ok: bool
    error: float
    order: float  # NaN where the error is only rounding
    energy_drift: float | None
    suggested_dt: float | None  # None if no step can pass
    holds_until: float
    message: str

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.message).replace(chr(10), '<br>')}</p>"


class _Halving:
    """Runs at dt, dt/2 and dt/4, compared on the coarsest grid."""

    def __init__(self, model: Model, plan: Plan, dt: float, options: Mapping[str, Any]) -> None:
        self.dt, span = dt, (plan.t0, plan.t1)
        steps = max(1, math.ceil(abs(plan.t1 - plan.t0) / dt - 1e-9))
        stride = 1 + steps * len(model.states) // _MOST_COMPARED_VALUES
        self.grid = np.append(plan.t0 + plan.direction * dt * np.arange(0, steps, stride), plan.t1)
        # A dt longer than the run would make all three runs the same single step.
        used = min(dt, abs(plan.t1 - plan.t0)) or dt
        attempts = [
            _attempt(model, span, dt=used / k, method=plan.method, t_eval=self.grid, **options)
            for k in (1, 2, 4)
        ]
        self.coarse, middle, self.fine = (run for run, _ in attempts)
        self.failure = next((why for _, why in attempts if why), None)
        self.times, gaps = _differences(self.coarse, self.fine)
        first, second = (
            _differences(*pair)[1].max() for pair in ((self.coarse, middle), (middle, self.fine))
        )
        rounding = 16 * _EPSILON * np.abs(self.fine.y).max() * math.sqrt(steps)
        is_measurable = first > rounding and second > 0 and not self.failure
        self.order = math.log2(first / second) if is_measurable else math.nan
        nominal = METHODS[plan.method].order
        self.errors = gaps / (
            1 - 4.0 ** -(nominal if math.isnan(self.order) else min(max(self.order, 1), nominal))
        )
        self.error = math.inf if self.failure else float(self.errors.max())

    def holds_until(self, tol: float) -> float:
        bad = np.flatnonzero(self.errors > tol)
        return float(self.times[max(bad[0] - 1, 0) if bad.size else -1])


def _growth(model: Model, plan: Plan, trial: _Halving, params: Any) -> float:
    """How much a tiny change of the start has grown by the end."""
    y0 = trial.fine.y[0]
    nudge = 1e-13 * (np.abs(y0).max() or 1.0)
    moved = y0 + nudge * np.cos(np.arange(len(y0)))
    try:
        way: dict[str, Any] = {"dt": trial.dt / 4, "method": plan.method, "t_eval": trial.grid}
        other = simulate(model, (plan.t0, plan.t1), initial=moved, params=params, **way)
    except (IntegrationError, ModelError):
        return 1.0
    return float(_differences(trial.fine, other)[1].max() / nudge)


def _find_step(
    model: Model, plan: Plan, trial: _Halving, tol: float, options: Mapping[str, Any]
) -> tuple[float | None, str]:
    order, span = METHODS[plan.method].order, abs(plan.t1 - plan.t0)
    for _ in range(12):
        is_regular = abs(trial.order - order) < 0.5
        wanted = 0.8 * (tol / trial.error) ** (1 / order)
        dt = round_down(
            min(trial.dt, span) * (wanted if is_regular else min(max(wanted, 0.1), 0.5))
        )
        if span / dt * len(model.states) > _MOST_WORK_TO_CONFIRM:
            if (
                is_regular
                and span / dt <= plan.max_steps
                and tol > 100 * _EPSILON * np.abs(trial.fine.y).max()
            ):
                return (
                    dt,
                    f"By extrapolation dt = {dt:g} would pass; that is {span / dt:.2g} steps, so "
                    "consider a method of higher order.",
                )
            break
        trial = _Halving(model, plan, dt, options)
        if trial.error <= tol:
            return dt, f"dt = {dt:g} passes."
    return None, (
        f"No step down to {trial.dt:g} passes; with that one the result holds up to t = "
        f"{trial.holds_until(tol):.4g}. Shorten the run, or loosen tol."
    )


def check(
    model: Model,
    t: Any,
    *,
    dt: float,
    method: str = "rk4",
    tol: float = 1e-6,
    initial: Any = None,
    params: Any = None,
) -> Verdict:
    """Rerun at dt/2 and dt/4, and say whether the error at `dt` is within `tol`, in every state."""
    compiled, tol = compiled_of(model), positive(tol, "tol")
    plan = Plan(compiled, t, positive(dt, "dt"), method)
    if plan.is_adaptive:
        raise ModelError(
            f"check examines a fixed step, but {method} chooses its own. Rerun it with a smaller "
            "rtol instead."
        )
    options = {"initial": initial, "params": params}
    trial = _Halving(model, plan, plan.dt, options)
    energy = trial.coarse.energy if compiled.motion.has_energy else None
    drift = None if energy is None else float(np.abs(energy - energy[0]).max())
    ok, holds = trial.error <= tol, trial.holds_until(tol)
    verdict = "small enough" if ok else "too large"
    lines = [f"dt = {plan.dt:g} is {verdict} for {plan.method} on {model.name}."]
    if trial.failure:
        lines.append(f"The run failed: {trial.failure}")
    else:
        seen = f"observed order {trial.order:.1f}, expected {METHODS[plan.method].order}"
        seen = "it is only rounding" if math.isnan(trial.order) else seen
        lines.append(
            f"The error is about {trial.error:.2g}, against a tolerance of {tol:g} ({seen})."
        )
        lines += [] if drift is None else [f"The energy changes by up to {drift:.2g}."]
    suggested: float | None = plan.dt
    if not ok:
        lines.append(f"The result holds up to t = {holds:.4g}.")
        if not trial.failure and (growth := _growth(model, plan, trial, params)) > _CHAOTIC_GROWTH:
            lines.append(
                "The motion is chaotic or unstable: a tiny change of the start grows "
                f"{growth:.0e} times or more."
            )
        suggested, advice = _find_step(model, plan, trial, tol, options)
        lines.append(advice)
    return Verdict(ok, trial.error, trial.order, drift, suggested, holds, "\n".join(lines))


@dataclass(frozen=True)
class Entry:
    """One method's run. `error` is the largest over states and time, and infinite if it failed."""

    error: float
    evaluations: int
    seconds: float
    trajectory: Trajectory
    failure: str | None


class Comparison(Mapping[str, Entry]):
    """The result of `mc.compare`: an entry for each method. It prints as a table."""

    def __init__(self, entries: Mapping[str, Entry], reference: Trajectory) -> None:
        self._entries, self._reference = entries, reference

    def __getitem__(self, method: str) -> Entry:
        if method not in self._entries:
            raise unknown_name("method in this comparison:", method, self._entries)
        return self._entries[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _rows(self) -> list[tuple[str, ...]]:
        rows = []
        for name, e in self._entries.items():
            error = f"failed at t = {e.trajectory.t_final:.4g}" if e.failure else f"{e.error:.2e}"
            rows.append((name, error, f"{e.evaluations:,}", f"{e.seconds:.2g}"))
        return [("method", "error", "evaluations", "seconds"), *rows]

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self._rows(), strict=True)]
        return "\n".join(
            row[0].ljust(widths[0])
            + "".join(c.rjust(w + 3) for c, w in zip(row[1:], widths[1:], strict=True))
            for row in self._rows()
        )

    def _repr_html_(self) -> str:
        rows = [
            "".join(f"<t{'d' if i else 'h'}>{cell}</t{'d' if i else 'h'}>" for cell in row)
            for i, row in enumerate(self._rows())
        ]
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"

    def plot(self, y: Any = None, *, ax: Any = None) -> Any:
        """One quantity over time by each method, by default the first state. Returns the Axes."""
        model = self._reference.model
        y = model.states[0] if y is None else y
        curves = [plots.Curve(name, (e.trajectory.t, e.trajectory[y])) for name, e in self.items()]
        return plots.against_reference(
            ax, curves, (self._reference.t, self._reference[y]), label_of(y), model.name
        )


def compare(
    model: Model,
    t: Any,
    methods: Sequence[str] = ("euler", "heun", "rk4"),
    *,
    dt: float,
    initial: Any = None,
    params: Any = None,
) -> Comparison:
    """Run several methods at one step, and measure each against a run at a very tight tolerance."""
    compiled, options = compiled_of(model), {"initial": initial, "params": params}
    plans = [Plan(compiled, t, positive(dt, "dt"), method) for method in as_list(methods)]
    if not plans:
        raise ModelError('compare needs at least one method, such as ["euler", "rk4"].')

    def reference(times: Floats) -> Trajectory:
        run = partial(simulate, model, t, t_eval=times, **options)
        try:
            return run(method="dop853", rtol=1e-13, atol=1e-15, max_steps=150_000)
        except IntegrationError as error:
            method = "radau" if isinstance(error, StiffError) else "dop853"
        return run(method=method, rtol=1e-12, atol=1e-14)

    entries = {}
    for plan in plans:
        compiled.run(plan.method, 1)
        began = perf_counter()
        run, failure = _attempt(model, t, dt=dt, method=plan.method, **options)
        seconds = perf_counter() - began
        error = math.inf if failure else float(_differences(run, reference(run.t))[1].max())
        entries[plan.method] = Entry(error, run.stats.evaluations, seconds, run, failure)
    return Comparison(entries, reference(np.linspace(plans[0].t0, plans[0].t1, 2001)))
