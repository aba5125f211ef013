"""Read the options that several commands share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

from modelc import loading
from modelc.errors import ModelError
from modelc.mechanics.options import as_number
from modelc.runtime.memory import allocating
from modelc.runtime.model import Model, by_kind, compiled_of
from modelc.runtime.quantities import graph_of
from modelc.runtime.values import whole_number


def split(option: str, text: str, form: str) -> tuple[str, str]:
    name, separator, value = text.rpartition("=")
    if not (separator and name.strip() and value.strip()):
        raise ModelError(f"{option} takes {form}, not '{text}'.")
    return name.strip(), value.strip()


def _number(text: str, what: str) -> float:
    """A number, or a multiple of π such as -3*pi/4."""
    try:
        if angle := re.fullmatch(r"([+-]?)(?:([\d.]+)\*?)?pi(?:/([\d.]+))?", text.strip()):
            return float(angle[1] + (angle[2] or "1")) * np.pi / float(angle[3] or 1)
        return as_number(float(text), what)
    except (ValueError, ZeroDivisionError):
        raise ModelError(f"{what} must be a finite number, not '{text}'.") from None


def load(source: str, settings: Sequence[str] | None) -> Model:
    model = loading.load(source)
    pairs = [split("--set", setting, "NAME=VALUE") for setting in settings or ()]
    values = {name: _number(value, f"The value of {name}") for name, value in pairs}
    return model.replace(**by_kind(model, values)) if values else model


def end_time(model: Model, end: float | None) -> float:
    if end is not None:
        return end
    if model.duration is None:
        raise ModelError(f"The model {model.name} has no duration. Give an end time with -t.")
    return model.duration


def window(text: str | None) -> list[float | None] | None:
    if text is None:
        return None
    if text.count(":") != 1:
        raise ModelError(f"--window takes T0:T1, as in 1.2:8 or 1.2:, not '{text}'.")
    return [_number(end, "An end of --window") if end.strip() else None for end in text.split(":")]


def column(model: Model, text: str) -> tuple[str | int, Any]:
    """HEADER=NAME, or HEADER=FACTOR*NAME for a column in other units. A number is a position."""
    label, quantity = split("--column", text, "HEADER=NAME or HEADER=FACTOR*NAME")
    header = int(label) if label.isdecimal() else label
    factor, star, name = quantity.partition("*")
    if not star or quantity in model.symbols:
        return header, quantity
    compiled, name = compiled_of(model), name.strip()
    graph_of(compiled, name)  # Refuses an unknown name.
    symbol = compiled.declared.time if name == "t" else model.symbols.get(name, sp.Symbol(name))
    return header, _number(factor, f"The factor in --column {text}") * symbol


def grid(axes: Sequence[str]) -> dict[str, Any]:
    values = {}
    for position, axis in enumerate(axes):
        name, text = split("--vary", axis, "NAME=LO:HI:COUNT")
        if text.count(":") != 2 or name in values:
            raise ModelError(f"--vary takes NAME=LO:HI:COUNT, once for each name; not '{axis}'.")
        low, high, number = (
            _number(part, f"Each part of --vary {axis}") for part in text.split(":")
        )
        count = whole_number(number, f"The count in --vary {axis}", 1)
        with allocating(16 * count, f"--vary {axis}", "Use a smaller count."):
            spaced = np.linspace(low, high, count)
        values[name] = spaced.reshape(-1, *[1] * (len(axes) - 1 - position))
    return values
