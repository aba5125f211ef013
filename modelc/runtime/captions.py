"""How quantities are named on an axis or a page: θ̇₁ for theta1_dot, with any label given."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy as sp

from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import is_leaf
from modelc.runtime.model import Model, notation_of
from modelc.typeset.printing import Unicode


class Captions:
    """A key is a name, an expression, or an array of values."""

    def __init__(self, model: Model) -> None:
        self._declared, self._printer = model._declared, Unicode(notation_of(model))

    def symbol(self, key: Any) -> str:
        if isinstance(key, np.ndarray):
            return "value"
        if isinstance(key, str):
            return self._printer.leaf(sp.Symbol(key))
        return self._printer.write(sp.sympify(key))

    def label(self, key: Any) -> str:
        is_named = isinstance(key, str) or (isinstance(key, sp.Basic) and is_leaf(key))
        name, time = name_of(key) if is_named else "", self._declared.time.name
        labels = self._declared.options.labels
        return labels.get(name) or (labels.get(time, "") if name == "t" else "")

    def meaning(self, name: str) -> str:
        """Its label. A velocity without one is the rate of a coordinate that has one."""
        base = name.removesuffix("_dot")
        is_rate = base != name and base in self._declared.state_index and self.label(base)
        return self.label(name) or (f"rate of {self.symbol(base)}" if is_rate else "")

    def axis(self, key: Any) -> str:
        label = self.label(key)
        return f"{self.symbol(key)}: {label}" if label else self.symbol(key)
