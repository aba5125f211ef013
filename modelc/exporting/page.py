"""What the live page needs to know of a model: its step, its pace and its sliders."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError, unknown_name
from modelc.mechanics.options import as_number
from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import as_list
from modelc.methods.catalogue import METHODS
from modelc.runtime.model import Model, compiled_of, notation_of, short_equations
from modelc.runtime.plan import positive, round_down
from modelc.runtime.simulate import simulate
from modelc.runtime.values import Start
from modelc.typeset.mathml import MathML
from modelc.view.page import PageSettings, Slider

_MOST_SLIDERS_OF_A_KIND = 12
_MOST_STEPS = 200_000  # over the model's duration
_STEPS_FOR_ONE_OF_DOP853 = {1: 400, 2: 60}  # by order; 10 for higher ones


def _default_step(model: Model, method: str, duration: float) -> float:
    """A share of the short steps that a tight adaptive run takes early on."""
    try:
        run = simulate(model, duration / 4, method="dop853", max_steps=20_000)
    except IntegrationError as error:
        run = error.trajectory
    steps = np.diff(run.t)[4:]
    is_smooth = steps.size > 8 and not any(len(found.t) for found in run.events.values())
    natural = float(np.quantile(steps, 0.25)) if is_smooth else duration
    step = natural / _STEPS_FOR_ONE_OF_DOP853.get(METHODS[method].order, 10)
    return round_down(min(max(step, duration / _MOST_STEPS), duration / 1000))


def _range(value: float, *, is_state: bool) -> tuple[float, float]:
    if is_state:
        reach = max(float(f"{2 * abs(value):.1g}"), 1.0 if not value else 0.0)
        return -reach, reach
    low, high = sorted((float(f"{value / 10:.2g}"), float(f"{value * 2:.2g}")))
    return (low, high) if value else (-1.0, 1.0)


def page_settings(model: Model, method: str, dt: Any, speed: Any, sliders: Any) -> PageSettings:
    compiled = compiled_of(model)
    declared = compiled.declared
    p, y0 = Start(compiled, None, None).single()
    duration = abs(model.duration or 10.0)
    values = dict(zip([*model.params, *model.states], [*p.tolist(), *y0.tolist()], strict=True))
    # Values that follow from the parameters or from the constraints get no slider by default.
    formulas = compiled.lowering.initial_formulas
    states = [name for i, name in enumerate(model.states) if i not in formulas]
    if compiled.dynamics.constraints:
        states = [name for name in states if declared.state_index[name] in declared.initial]
    names = list(model.params)[:_MOST_SLIDERS_OF_A_KIND]
    names += states if len(states) <= _MOST_SLIDERS_OF_A_KIND else []
    ranges = {name: _range(values[name], is_state=name in model.states) for name in names}
    for contact in compiled.dynamics.contacts:
        if contact.restitution.op == "symbol" and contact.restitution.value[0] == "parameter":
            ranges[compiled.dynamics.params[contact.restitution.value[1]]] = (0.0, 1.0)
    if not isinstance(sliders, Mapping | None):
        raise ModelError("sliders must be a mapping of names to (low, high).")
    for key, given in (sliders or {}).items():
        name = name_of(key)
        if name not in values:
            raise unknown_name("slider", name, values)
        ends = [as_number(end, f"An end of the slider {name}") for end in as_list(given)]
        if len(ends) != 2 or not ends[0] < ends[1]:
            raise ModelError(f"The slider {name} needs (low, high) with low < high.")
        ranges[name] = (ends[0], ends[1])
    natural_speed = 1.0 if 2 <= duration <= 60 else round_down(duration / 15)
    notation = notation_of(model)
    equations, meanings = notation.abbreviated(short_equations(model))
    return PageSettings(
        title=model.name,
        method=METHODS[method].title,
        dt=_default_step(model, method, duration) if dt is None else positive(dt, "dt"),
        speed=natural_speed if speed is None else positive(speed, "speed"),
        duration=duration,
        coordinates=declared.coordinate_count,
        links=list(declared.options.links),
        sliders=[Slider(k, values[k], *ends, k in model.states) for k, ends in ranges.items()],
        equations=[MathML(notation).breakable_parts(eq) for eq in (*equations, *meanings)],
    )
