"""What the live page needs to know of a model, and what it says of it."""

from __future__ import annotations

import re
from typing import Any

import sympy as sp

from modelc.driver.pace import rate_operations, step_operations
from modelc.exporting.full import full_files
from modelc.exporting.sliders import sliders_of
from modelc.ir.dynamics import indices_in
from modelc.motion.kinship import alike_states, may_regrow
from modelc.runtime.captions import Captions
from modelc.runtime.model import Model, compiled_of, notation_of, short_equations
from modelc.runtime.values import positive, round_down
from modelc.targets.languages import LANGUAGES
from modelc.typeset.mathml import MathML
from modelc.view.page.document import Quantity, Settings, Value, Words, web_page

# The first checks any other method. The second checks itself, since it is chosen for stiff models.
_REFERENCES = ("dop853", "radau")
_DEFAULT_DURATION = 10.0
_MOST_VALUES, _MOST_CURVES = 24, 6  # of the states, and as many of the outputs
_PAUSE_OPERATIONS = 1e6  # about a millisecond's, after which the scripts let a frame end


def live_page(
    model: Model,
    method: str = "rk4",
    dt: Any = None,
    speed: Any = None,
    sliders: Any = None,
    *,
    is_inline: bool = False,
) -> str:
    compiled, captions = compiled_of(model), Captions(model)
    chosen = compiled.methods.named(method)
    dynamics, drawing = compiled.dynamics, compiled.lowering.drawing
    duration, count = abs(model.duration or _DEFAULT_DURATION), len(model.states)
    natural_speed = 1.0 if 2 <= duration <= 60 else round_down(duration / 15)
    names = [*model.states, *dynamics.outputs]
    shown = [*range(count)[:_MOST_VALUES], *range(count, len(names))[:_MOST_VALUES]]
    coordinates = compiled.declared.coordinate_count
    second = min(coordinates if coordinates < count else 1, count - 1)
    settings = Settings(
        method=chosen.title,
        order=chosen.order,
        is_adaptive=chosen.adaptive,
        dt=None if dt is None else positive(dt, "dt"),
        speed=natural_speed if speed is None else positive(speed, "speed"),
        duration=duration,
        steps_per_pause=1
        + int(_PAUSE_OPERATIONS / step_operations(rate_operations(compiled.motion))),
        kin=alike_states(dynamics),
        partners=alike_states(dynamics, by_rows=True),
        touching=sorted(indices_in((x for c in dynamics.contacts for x in c.gap.levels), "state")),
        regrowing=sorted(may_regrow(dynamics)),
        scene=drawing.scene,
        sliders=sliders_of(model, duration, sliders),
        shown=[Value(i, captions.symbol(names[i])) for i in shown],
        time=captions.axis("t"),
        curves=[Value(i, captions.symbol(names[i])) for i in range(coordinates)[:_MOST_CURVES]],
        portrait=Value(second, captions.symbol(names[second] + "_dot" * (not second))),
        is_inline=is_inline,
    )

    def module(method: str, more: list[str]) -> str:
        return full_files(
            model, LANGUAGES[".js"], "page", method, "float64", more, is_for_page=True
        )[0]

    more = ["energy"] * compiled.motion.has_energy + ["pose"] * bool(drawing.graphs)
    reference = module(method if method in _REFERENCES else _REFERENCES[0], more)
    own = None if method in _REFERENCES else module(method, [])
    return web_page(reference, own, settings, _words(model, settings, names))


def _words(model: Model, settings: Settings, names: list[str]) -> Words:
    notation, captions = notation_of(model), Captions(model)
    equations, meanings = notation.abbreviated(short_equations(model))
    mathml = MathML(notation)

    def quantity(name: str, index: int = 0) -> Quantity:
        return Quantity(name, mathml.formula(sp.Symbol(name)), captions.meaning(name), index)

    return Words(
        title=model.name.replace("_", " "),
        description=[text for text in re.split(r"\n\s*\n", model.description.strip()) if text],
        values=[quantity(names[value.index], value.index) for value in settings.shown],
        sliders=[quantity(slider.name) for slider in settings.sliders],
        equations=[mathml.breakable(equation) for equation in (*equations, *meanings)],
        has_energy=compiled_of(model).motion.has_energy,
    )
