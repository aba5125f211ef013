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

from modelc.analysis import discrepancy
from modelc.analysis.discrepancy import Units, differences
from modelc.analysis.halving import Halving, find_step
from modelc.errors import ModelError, unknown_name
from modelc.mechanics.arguments import as_list
from modelc.runtime.captions import Captions
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.trajectory import Trajectory
from modelc.runtime.values import positive
from modelc.view import plots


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


def _findings(trial: Halving) -> Iterator[str]:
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
    halving = partial(Halving, model, plan, tol=tol, options={"initial": initial, "params": params})
    trial = halving(plan.dt)
    energy = trial.coarse.energy if trial.coarse._quantities.has_energy else None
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
        suggested, advice = find_step(plan, trial, halving)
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

    def plot(self, y: Any = None, *, ax: Any = None, **style: Any) -> Any:
        """One quantity over time by each method, by default the first state. Returns the Axes."""
        model = self._reference.model
        y = model.states[0] if y is None else y
        curves = [plots.Curve(name, (e.trajectory.t, e.trajectory[y])) for name, e in self.items()]
        return plots.against_reference(
            ax,
            curves,
            (self._reference.t, self._reference[y]),
            Captions(model).axis(y),
            model.name,
            style,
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
        run, failure = discrepancy.attempt(model, t, dt=dt, method=plan.method, **options)
        seconds = perf_counter() - began
        error = math.inf if failure else float(differences(run, reference(run.t), Units())[1].max())
        entries[plan.method] = Entry(error, run.stats.evaluations, seconds, run, failure)
    return Comparison(entries, reference(np.linspace(plans[0].t0, plans[0].t1, 2001)))
