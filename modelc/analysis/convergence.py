"""Is the step small enough, and how do methods compare?"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from time import perf_counter
from typing import Any

import numpy as np

from modelc.analysis import discrepancy
from modelc.analysis.discrepancy import EPSILON, Units, differences
from modelc.errors import IntegrationError, ModelError, unknown_name
from modelc.mechanics.trees import as_list
from modelc.methods.catalogue import METHODS
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.pictures import label_of
from modelc.runtime.plan import Plan, positive, round_down
from modelc.runtime.simulate import simulate
from modelc.runtime.trajectory import Trajectory
from modelc.threads import cached_property
from modelc.view import plots

_MOST_COMPARED_VALUES = 400_000
_MOST_WORK_TO_CONFIRM = 4e7  # steps times states
_RELATIVE_TOLERANCE = 1e-6
_ROUNDINGS = 16  # for each root of a step: a difference within these is only rounding
_AMPLIFIED = 1e3  # and one within so many times that may be rounding which the motion has magnified
_ORDER_SLACK = 0.7  # further from its own order, a method is not yet converging as it should
_ODD_SHARE = math.sqrt(5) - 2  # of dt: a step whose grid shares no period with the halved ones
_REFERENCE_STEPS = 10**6  # at most, beyond those of the run itself


def _attempt(model: Model, t: Any, **options: Any) -> tuple[Trajectory, str | None]:
    """A run as far as it goes, and why it failed, if it did."""
    try:
        return simulate(model, t, **options), None
    except IntegrationError as error:
        return error.trajectory, str(error)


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
    relative_error: float = math.nan

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.message).replace(chr(10), '<br>')}</p>"


class _Halving:
    """Runs at dt, dt/2 and dt/4, compared on the coarsest grid. Without `tol`, errors are relative.

    All three can miss the same thing, such as a drive whose period divides the step. So a run of
    another kind is their `witness`.
    """

    def __init__(
        self, model: Model, plan: Plan, dt: float, tol: float | None, options: Mapping[str, Any]
    ) -> None:
        self.dt, self.span, self.nominal = dt, (plan.t0, plan.t1), METHODS[plan.method].order
        steps = max(1, math.ceil(abs(plan.t1 - plan.t0) / dt - 1e-9))
        stride = 1 + steps * len(model.states) // _MOST_COMPARED_VALUES
        self.grid = np.append(plan.t0 + plan.direction * dt * np.arange(0, steps, stride), plan.t1)
        # A dt longer than the run would make all three runs the same single step.
        used = min(dt, abs(plan.t1 - plan.t0)) or dt
        run = partial(_attempt, model, self.span, method=plan.method, t_eval=self.grid, **options)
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
        return abs(self.order - self.nominal) > _ORDER_SLACK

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


def _find_step(
    plan: Plan, trial: _Halving, halving: Callable[[float], _Halving]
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


def _findings(trial: _Halving) -> Iterator[str]:
    seen = f"observed order {trial.order:.1f}, expected {trial.nominal}"
    seen = "it is only rounding" if math.isnan(trial.order) else seen
    seen = seen if trial.witness is None else "dt, dt/2 and dt/4 all miss a part of the motion"
    error = f"{trial.error(relative=False):.2g}"
    if trial.units is trial.relative:
        error += f", or {trial.error():.2g} of a state's size"
    yield f"The error is about {error}, against a tolerance of {trial.tol:g} ({seen})."
    if trial.has_wrong_order and trial.error() <= trial.tol:
        yield (
            "At that order the estimate cannot be trusted: the step is too long to follow "
            "something, or the equations have a kink."
        )


def check(
    model: Model,
    t: Any,
    *,
    dt: float,
    method: str = "rk4",
    tol: float | None = None,
    initial: Any = None,
    params: Any = None,
) -> Verdict:
    """Rerun at dt/2 and dt/4, and say whether the error at `dt` is small enough in every state.

    That is 1e-6 of the state's size, or else an absolute `tol`.
    """
    compiled, tol = compiled_of(model), None if tol is None else positive(tol, "tol")
    plan = Plan(compiled, t, positive(dt, "dt"), method)
    if plan.is_adaptive:
        raise ModelError(
            f"check examines a fixed step, but {method} chooses its own. Rerun it with a smaller "
            "rtol instead."
        )
    halving = partial(
        _Halving, model, plan, tol=tol, options={"initial": initial, "params": params}
    )
    trial = halving(plan.dt)
    energy = trial.coarse.energy if compiled.motion.has_energy else None
    drift = None if energy is None else float(np.abs(energy - energy[0]).max())
    ok, holds = trial.passes, trial.holds_until
    verdict = "small enough" if ok else "too large"
    lines = [f"dt = {plan.dt:g} is {verdict} for {plan.method} on {model.name}."]
    if trial.failure:
        lines.append(f"The run failed: {trial.failure}")
    else:
        lines += _findings(trial)
        lines += [] if drift is None else [f"The energy changes by up to {drift:.2g}."]
    suggested: float | None = plan.dt
    if not ok:
        lines += [f"The result holds up to t = {holds:.4g}."] * (trial.error() > trial.tol)
        way = trial.fine, trial.span, params, trial.most_steps
        if not trial.failure and (growth := discrepancy.chaotic_growth(*way)):
            lines.append(
                "The motion is chaotic or unstable: a tiny change of the start grows "
                f"{growth:.0e} times or more."
            )
        suggested, advice = _find_step(plan, trial, halving)
        lines.append(advice)
    error, relative = trial.error(relative=False), trial.error(relative=True)
    return Verdict(ok, error, trial.order, drift, suggested, holds, "\n".join(lines), relative)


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

    reference = partial(discrepancy.reference, model, t, options=options)
    entries = {}
    for plan in plans:
        compiled.run(plan.method, 1)
        began = perf_counter()
        run, failure = _attempt(model, t, dt=dt, method=plan.method, **options)
        seconds = perf_counter() - began
        error = math.inf if failure else float(differences(run, reference(run.t), Units())[1].max())
        entries[plan.method] = Entry(error, run.stats.evaluations, seconds, run, failure)
    return Comparison(entries, reference(np.linspace(plans[0].t0, plans[0].t1, 2001)))
