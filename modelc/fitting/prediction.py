"""A model's values at the times of some measurements, and their derivatives by the free names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from modelc.fitting.measurements import Measurements
from modelc.ir.dynamics import TIME
from modelc.ir.graph import walk
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.elements import Event
from modelc.mechanics.options import Options
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, by_kind, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.quantities import Quantities, graph_of
from modelc.runtime.single_run import SingleRun
from modelc.runtime.start import Start
from modelc.runtime.sweep import sweep
from modelc.runtime.tangents import TangentRun, Variations

_RTOL = 1e-10
_SLOPE_SLACK = 100  # times its state's tolerance, for a derivative: it only steers the search
_STEPS_PER_SAMPLE, _SPARE_STEPS = 20, 100_000
_ROUGH_RTOL, _ROUGH_STEPS = 1e-4, 500  # enough to tell a good start by its first dozens of swings


def _unstoppable(model: Model) -> Model:
    """Without events that only record or stop: a trial run must reach the end of the data."""
    compiled = compiled_of(model)
    options = compiled.declared.options
    idle = {e.name for e in compiled.dynamics.crossings if not e.changes_motion}
    events = {name: event for name, event in options.events.items() if name not in idle}
    if not (idle or any(event.terminal for event in compiled.dynamics.crossings)):
        return model
    for name, event in events.items():
        if isinstance(event, Event):
            events[name] = Event(
                event.expr, direction=event.direction, reset=event.reset, when=event.when
            )
    # As outputs, their expressions keep every parameter in the model.
    parts = Options(events=options.events).expressions
    outputs = {**options.outputs, **{f"<event part {i}>": part for i, part in enumerate(parts)}}
    options = replace(options, events=events, outputs=outputs, functions={})
    return Model(Declaration(compiled.declared.system, options))


class Predictor:
    """`params` replace the model's own, without the compilation that a new model would need."""

    def __init__(
        self, model: Model, data: Measurements, free: Sequence[str], method: str, params: Any = ()
    ) -> None:
        self.model, self.free, self.method = _unstoppable(model), free, method
        self._data, self._params = data, dict(params)
        self.compiled = compiled = compiled_of(self.model)
        self.nodes = [graph_of(compiled, quantity) for quantity in data.quantities]
        # Clock times such as 1.7e9 would cost digits, and matter only to a model that holds time.
        guards = [node for event in compiled.dynamics.events for node in event.graphs]
        timed = TIME in walk([*compiled.dynamics.roots, *self.nodes, *guards])
        self.origin = 0.0 if timed else float(data.t[0])
        self.t0 = float(data.t[0]) - self.origin
        self._by = Variations(compiled, free)

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.model, self._data, self.free, self.method, self._params)

    def _given(self, x: Any) -> dict[str, Any]:
        return by_kind(self.model, self._params | dict(zip(self.free, x, strict=True)))

    def _prepared(self, x: Floats, t: Floats) -> tuple[Start, Plan, Floats, Floats]:
        times, start = t - self.origin, Start(self.compiled, **self._given(x.tolist()))
        span, most = (self.t0, times[-1]), _STEPS_PER_SAMPLE * len(times) + _SPARE_STEPS
        plan = Plan(self.compiled, span, None, self.method, _RTOL, t_eval=times, max_steps=most)
        return start, plan, *start.single(self.t0)

    def values(self, x: Floats, t: Floats) -> Floats:
        """By sample and column."""
        run = SingleRun(self.model, *self._prepared(x, t)[1:]).finish()
        params = list(run.params.values())
        return np.column_stack(Quantities(self.compiled, run.t, run.y, params).of(self.nodes))

    def with_slopes(self, x: Floats, t: Floats) -> tuple[Floats, Floats]:
        """Those, and their derivatives by sample, column and free name."""
        start, plan, p, y = self._prepared(x, t)
        seeds, directions = self._by.at_start(start, self.t0, p, y), self._by.directions
        run = TangentRun(self.model, plan, p, y, directions, seeds, steers=True, slack=_SLOPE_SLACK)
        found = run.finish()
        return self._by.of_quantities(self.nodes, found.t, found.y, p, run.tangents)

    def roughly(self, xs: Floats, t: Floats) -> Floats:
        """By row of `xs`, sample and column; NaN from where a run fails or takes too many steps."""
        method, times = "radau" if self.method == "radau" else "dopri5", t - self.origin
        runs = sweep(
            self.model, (self.t0, times[-1]), method=method, rtol=_ROUGH_RTOL, t_eval=times,
            max_steps=_ROUGH_STEPS, **self._given(xs.T),
        )  # fmt: skip
        return np.stack([runs[quantity] for quantity in self._data.quantities], axis=-1)
