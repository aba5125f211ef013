"""Which values get a slider on the live page, and over what range."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError, unknown_name
from modelc.ir.dynamics import group_of, state
from modelc.ir.graph import walk
from modelc.mechanics.arguments import as_list
from modelc.mechanics.options import as_number
from modelc.mechanics.systems import name_of
from modelc.motion.kinship import alike_states
from modelc.runtime.model import Model, by_kind, compiled_of
from modelc.runtime.simulate import simulate
from modelc.runtime.start import Start
from modelc.runtime.trajectory import Trajectory
from modelc.threads import cached_property
from modelc.view.page.document import Slider

_MOST_OF_A_KIND = 12
_PROBES = 20  # values tried over a range
_START_SHARE, _START_STEPS = 1e-3, 20  # of the duration, and at most: how far a start is tried
_WHOLE_WORK = 20_000  # steps times states, at most, of a whole run
_STALL = 1e-6  # a run has stalled if so many of its last steps cover less than this share of it
_NUDGE = 1e-6  # far above rounding, and too little to change a real motion
_LEAST_PEAK = 1e-20  # below this it is rounding that no nudge shows, as of a body that sticks
_HALF_TURN = 3.14


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


class _Ranges:
    def __init__(self, model: Model, duration: float) -> None:
        self._model, self._duration, self._compiled = model, duration, compiled_of(model)
        dynamics = self._compiled.dynamics
        self._stops = [event for event in dynamics.crossings if event.terminal == 1]
        self._start, self._whole = self._run({}, is_whole=False), self._run({}, is_whole=True)
        # A run must start on the side of each stop from which the declared one comes.
        self._sides = [np.sign(g[-1]) for g in self._guards(self._start)] if self._start else []
        waves = (node for node in walk(dynamics.roots) if node.op in ("sin", "cos"))
        self._angles = {node.args[0] for node in waves}

    def _run(self, values: Mapping[str, float], *, is_whole: bool) -> Trajectory | None:
        """The start of a run, or as much as a moment's work covers. None if it fails or stalls."""
        model, given = self._model, by_kind(self._model, values)
        t, steps = _START_SHARE * self._duration, _START_STEPS
        if is_whole:
            t, steps = self._duration, _START_STEPS + _WHOLE_WORK // len(model.states)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They are about values that the user did not give.
                return simulate(model, t, method="dop853", max_steps=steps, **given)
        except ModelError:
            return None
        except IntegrationError as error:
            part: Trajectory | None = error.trajectory
        if part is None or part.stats.steps < steps:
            return None
        return None if is_whole and np.ptp(part.t[-_START_STEPS:]) < _STALL * part.t[-1] else part

    @cached_property
    def _peaks(self) -> Any:
        """Of each state in the declared run. It is 0 for one that moves only by rounding."""
        model = self._model
        if self._whole is None:
            return np.zeros(len(model.states))
        given = {**self._whole.params, **dict(zip(model.states, model.y0, strict=True))}
        held = {*model.params, *(model.states[i] for i in self._compiled.declared.initial)}
        values = enumerate((name, value) for name, value in given.items() if name in held)
        nudged = {name: value * (1 + _NUDGE * math.sqrt(2 + i)) for i, (name, value) in values}
        runs = self._whole, self._run(nudged, is_whole=True) or self._whole
        peaks, others = (abs(run.y).max(axis=0) for run in runs)
        kin, largest = alike_states(self._compiled.dynamics, by_rows=True), np.zeros(len(peaks))
        np.maximum.at(largest, kin, peaks)
        is_real = (others < 10 * peaks) & (peaks > _NUDGE**2 * largest[kin] + _LEAST_PEAK)
        return np.where(is_real, peaks, 0.0)

    def _guards(self, run: Trajectory) -> list[Any]:
        return run._quantities.of([stop.guard for stop in self._stops])

    def _starts(self, name: str, value: float) -> bool:
        """Whether a run gets going, and not from beyond an event that is there to stop it."""
        if (run := self._run({name: value}, is_whole=False)) is None:
            return False
        kept = slice(-1 if run.event is not None else None)  # a stop lies just past its zero
        guards = zip(self._guards(run), self._sides, strict=True)
        return all((side * guard[kept] >= 0).all() for guard, side in guards)

    def _wished(self, name: str, value: float) -> tuple[float, float]:
        dynamics, states = self._compiled.dynamics, self._model.states
        if name in states:
            index = states.index(name)
            reach = _rounded(2 * abs(value) or self._peaks[index], 1) or 1.0
            reach = max(_HALF_TURN, abs(value)) if state(index) in self._angles else reach
            return -reach, reach
        for restitution in (contact.restitution for contact in dynamics.contacts):
            if (
                group_of(restitution) == "parameter"
                and dynamics.params[restitution.value[1]] == name
            ):
                return 0.0, max(1.0, value)
        end = _rounded(2 * value, 2)
        return (min(0.0, end), max(0.0, end)) if value else (-1.0, 1.0)

    def of(self, slider: Slider) -> tuple[float, float]:
        """From its value outwards, as far as runs can start and go on."""
        name, value = slider.name, slider.value
        low, high = self._wished(name, value)
        probes = [_rounded(x, 3) for x in np.linspace(low, high, _PROBES + 1)]
        if slider.step:
            probes = [value + slider.step * round((x - value) / slider.step) for x in probes]
        ends = []
        for outwards in ([x for x in probes if x < value][::-1], [x for x in probes if x > value]):
            good = list(takewhile(lambda x: not self._start or self._starts(name, x), outwards))
            # Only an end is run in whole. A mass of 0, say, may start and then fail.
            lasting = (
                x for x in good[::-1] if not self._whole or self._run({name: x}, is_whole=True)
            )
            ends.append(next(lasting, value))
        return ends[0], ends[1]


def _slider(model: Model, name: str, value: float) -> Slider:
    """Without its range."""
    if name in model.states:
        return Slider(name, value, value, value, model.states.index(name))

    def allows(*values: float) -> bool:
        return any(compiled_of(model).declared.broken_assumption(name, x) is None for x in values)

    signs = [sign for sign in (-1, 0, 1) if allows(sign * 1.0, sign * 2.0, sign * 0.5)]
    step = 0 if allows(0.5, -0.5) else 1 if allows(value + 1, value - 1) else 2
    return Slider(name, value, value, value, None, signs, step)


def sliders_of(model: Model, duration: float, given: Any) -> list[Slider]:
    """Parameters, then initial values. `given` is the user's {name: (low, high)}."""
    compiled = compiled_of(model)
    declared, (p, y0) = compiled.declared, Start(compiled, None, None).single()
    values = dict(zip([*model.params, *model.states], [*p.tolist(), *y0.tolist()], strict=True))
    if not isinstance(given, Mapping | None):
        raise ModelError("sliders must be a mapping of names to (low, high).")
    chosen = {}
    for key, pair in (given or {}).items():
        if (name := name_of(key)) not in values:
            raise unknown_name("slider", name, values)
        chosen[name] = [as_number(end, f"An end of the slider {name}") for end in as_list(pair)]
        if len(chosen[name]) != 2 or not chosen[name][0] < chosen[name][1]:
            raise ModelError(f"The slider {name} needs (low, high) with low < high.")
    # Values that follow from the parameters or from the constraints get no slider by default.
    states = [x for i, x in enumerate(model.states) if i not in compiled.lowering.initial_formulas]
    if compiled.dynamics.constraints:
        states = [name for name in states if declared.state_index[name] in declared.initial]
    names = {*list(model.params)[:_MOST_OF_A_KIND], *chosen}
    names.update(states if len(states) <= _MOST_OF_A_KIND else ())
    ranges, sliders = _Ranges(model, duration), []
    for slider in (_slider(model, name, value) for name, value in values.items() if name in names):
        low, high = chosen.get(slider.name) or ranges.of(slider)
        if step := slider.step:  # inwards, to values that it can take
            low, high = low + (slider.value - low) % step, high - (high - slider.value) % step
        sliders.append(replace(slider, low=low, high=high))
    return sliders
