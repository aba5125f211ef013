"""A model's values at the times of some measurements, and their derivatives by the free names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from modelc.errors import IntegrationError
from modelc.fitting.measurements import Measurements
from modelc.ir.differentiate import along, forward
from modelc.ir.dynamics import TIME, group_of, indices_in, parameter
from modelc.ir.graph import ONE, ZERO, Node, symbol, walk
from modelc.ir.ops import evaluate
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.elements import Event
from modelc.mechanics.options import Options
from modelc.motion.sensitivity import has_sensitivities
from modelc.native.kernel import Floats, Invocation
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.quantities import Quantities, graph_of
from modelc.runtime.simulate import SingleRun
from modelc.runtime.values import Start

_RTOL = 1e-10
_SLOPE_SLACK = 100  # times its state's tolerance, for a derivative: it only steers the search
_STEPS_PER_SAMPLE, _SPARE_STEPS = 20, 100_000
_DIFFERENCE = 1e-5  # relative, where derivatives have to be taken by central differences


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
    def __init__(self, model: Model, data: Measurements, free: Sequence[str], method: str) -> None:
        self.model, self.free, self.method = _unstoppable(model), free, method
        self._data = data
        self.compiled = compiled = compiled_of(self.model)
        self.nodes = [graph_of(compiled, quantity) for quantity in data.quantities]
        # Clock times such as 1.7e9 would cost digits, and matter only to a model that holds time.
        guards = [node for event in compiled.dynamics.events for node in event.graphs]
        timed = TIME in walk([*compiled.dynamics.roots, *self.nodes, *guards])
        self.origin = 0.0 if timed else float(data.t[0])
        self.t0 = float(data.t[0]) - self.origin
        self._directions = tuple(compiled.declared.param_index.get(name, -1) for name in free)
        self.is_exact = has_sensitivities(compiled.dynamics, self._directions)
        self._slopes = forward(self.nodes, _seed)
        self._seeds = np.equal.outer(np.arange(len(model.params)), self._directions).astype(float)

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.model, self._data, self.free, self.method)

    def _start(self, x: Floats) -> tuple[Floats, Floats]:
        values = dict(zip(self.free, x.tolist(), strict=True))
        params = {name: value for name, value in values.items() if name in self.model.params}
        initial = {name: value for name, value in values.items() if name not in params}
        return Start(self.compiled, initial, params).single(self.t0)

    def _run(self, times: Floats, p: Floats, y: Floats, scales: Floats | None = None) -> Floats:
        """With the `scales` of the free values, the state goes on with its derivatives by them."""
        span, most = (self.t0, times[-1]), _STEPS_PER_SAMPLE * len(times) + _SPARE_STEPS
        plan = Plan(self.compiled, span, None, self.method, _RTOL, t_eval=times, max_steps=most)
        if scales is None:
            return SingleRun(self.model, plan, p, y).finish().y
        plan.atol = np.append(plan.atol, np.repeat(_SLOPE_SLACK / scales, len(plan.atol)))
        run = SingleRun(self.model, plan, p, y, self.compiled.run(self.method, 1, self._directions))
        while run.batch.is_running:
            run.batch.resume()
        if run.batch.first("status") < 0:
            self._run(times, p, y[: len(self.model.states)])
            raise IntegrationError(
                "The run's derivatives by the free values are not finite. Start from other values.",
                run.batch.first("t"),
            )
        return run.batch.samples[0, : len(times), 1:, 0]

    def values(self, x: Floats, t: Floats) -> Floats:
        """By sample and column."""
        (p, y0), times = self._start(x), t - self.origin
        y = self._run(times, p, y0)
        return np.column_stack(Quantities(self.compiled, times, y, p.tolist()).of(self.nodes))

    def with_slopes(self, x: Floats, t: Floats, scales: Floats) -> tuple[Floats, Floats]:
        """Those, and their derivatives by sample, column and free name."""
        if not self.is_exact:
            return self.values(x, t), _differences(lambda z: self.values(z, t), x, scales)
        (p, y0), times, n = self._start(x), t - self.origin, len(self.model.states)
        start = np.append(y0, self._initial_slopes(x, p, scales).T)
        extended = self._run(times, p, start, scales)
        tables = {"state": extended}
        if indices_in(self.nodes, "rate"):
            tables["rate"] = np.empty(extended.shape)
            arrays = [times, np.ascontiguousarray(extended), p[None], tables["rate"]]
            kernel = self.compiled.sensitivity_rates(self._directions)
            Invocation(kernel, "rhs", len(times), arrays)()
        symbols: dict[str, Any] = {"time": [times], "parameter": p}
        symbols["d_parameter"] = self._seeds[..., None]
        for group, table in tables.items():
            symbols[group] = table[:, :n].T
            symbols[f"d_{group}"] = table[:, n:].reshape(len(times), len(x), n).T
        results, count = evaluate([*self.nodes, *self._slopes], symbols), len(self.nodes)
        values = [np.broadcast_to(value, len(times)) for value in results[:count]]
        slopes = [np.broadcast_to(slope, (len(x), len(times))).T for slope in results[count:]]
        return np.stack(values, axis=1), np.stack(slopes, axis=1)

    def _initial_slopes(self, x: Floats, p: Floats, scales: Floats) -> Floats:
        if self.compiled.dynamics.constraints:
            return _differences(lambda z: self._start(z)[1], x, scales)
        declared = self.compiled.declared
        slopes = np.zeros((len(declared.states), len(x)))
        given = self.compiled.lowering.initial_formulas.items()
        formulas = {i: node for i, node in given if declared.states[i] not in self.free}
        for k, (name, direction) in enumerate(zip(self.free, self._directions, strict=True)):
            if direction < 0:
                slopes[declared.state_index[name], k] = 1
            elif formulas:
                changes = along(list(formulas.values()), {parameter(direction): ONE})
                slopes[list(formulas), k] = evaluate(changes, {"parameter": p})
        return slopes


def _seed(leaf: Node) -> Node:
    group = group_of(leaf)
    return symbol(f"d_{group}", leaf.value[1]) if group in ("state", "rate", "parameter") else ZERO


def _differences(function: Any, x: Floats, scales: Floats) -> Floats:
    steps = _DIFFERENCE * np.where(np.abs(x) > 1e-3 * scales, np.abs(x), 1e-3 * scales)
    slopes = [(function(x + h) - function(x - h)) / (2 * h.sum()) for h in np.diag(steps)]
    return np.stack(slopes, axis=-1)
