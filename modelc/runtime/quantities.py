"""Evaluate states, outputs and expressions along computed results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from modelc.errors import ModelError, listing, unknown_name
from modelc.ir.dynamics import TIME, indices_in, rate, state
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import Node, symbol
from modelc.mechanics.arguments import as_expression
from modelc.mechanics.trees import is_leaf
from modelc.native.kernel import Floats, Invocation, Kernel
from modelc.native.pipeline import Compiled
from modelc.runtime.values import Number, columns
from modelc.threads import cached_property

_WORK_AT_ONCE = 2**22  # samples times squared states, so that Ctrl-C gets its turn


def graph_of(compiled: Compiled, key: Any) -> Node:
    """A state, an output, a parameter, an input or the time by name, or any expression."""
    declared, outputs = compiled.declared, compiled.dynamics.outputs
    name = key.name if isinstance(key, sp.Symbol | AppliedUndef) and is_leaf(key) else key
    if isinstance(name, str) and name in outputs:
        return outputs[name]
    if isinstance(key, str):
        if key in declared.state_index:
            return state(declared.state_index[key])
        if key in declared.params or key in declared.inputs:
            key = declared.parameter_symbol(key)
        elif key in ("t", declared.time.name):
            return TIME
        elif key in (rates := declared.rate_names):
            return rate(rates[key])
        elif key in declared.multipliers:
            return symbol("multiplier", declared.multipliers[key])
        else:
            names = [*declared.states, *rates, *outputs, *declared.multipliers]
            raise unknown_name("state or output", key, names)
    return compiled.lowering.graphs([as_expression(key, "The quantity asked for")])[0]


class Quantities:
    """`t` and each of `params` broadcast against the leading axes of `y`."""

    def __init__(self, compiled: Compiled, t: Number, y: Floats, params: Sequence[Number]) -> None:
        self._compiled, self.t, self._y = compiled, t, y
        self._shape = y.shape[:-1]
        # A parameter that cancels from the motion may have had no value.
        self._unset = {i for i in compiled.lowering.cancelled if np.isnan(params[i]).all()}
        self._params = [1.0 if i in self._unset else value for i, value in enumerate(params)]

    def including(self, times: Floats) -> Quantities:
        """Of one run, with samples at these times too, between which the state goes straight."""
        sign, own = np.sign(times[-1] - times[0]), np.asarray(self.t)
        added = [np.interp(sign * times, sign * own, column) for column in self._y.T]
        t, y = np.append(own, times), np.vstack([self._y, np.transpose(added)])
        order = np.argsort(sign * t, kind="stable")
        params = [np.nan if i in self._unset else value for i, value in enumerate(self._params)]
        return Quantities(self._compiled, t[order], y[order], params)

    def _lacking(self, nodes: Sequence[Node | None]) -> list[str]:
        held = indices_in([n for n in nodes if n is not None], "parameter") if self._unset else ()
        return [self._compiled.dynamics.params[i] for i in sorted(self._unset.intersection(held))]

    def _require_values(self, nodes: Sequence[Node | None], what: str) -> None:
        if names := self._lacking(nodes):
            raise ModelError(
                f"{what} needs a value for {listing(names)}, though the motion does not. Run again "
                f"with params={{{names[0]!r}: ...}}."
            )

    @property
    def has_energy(self) -> bool:
        compiled = self._compiled
        return compiled.motion.has_energy and not self._lacking([compiled.dynamics.energy()])

    def __getitem__(self, key: Any) -> Floats:
        declared = self._compiled.declared
        if isinstance(key, str):
            if key in declared.state_index:
                return self._y[..., declared.state_index[key]]
            if key == "energy" and key not in (*declared.options.outputs, *declared.params):
                return self.energy()
        return self.of([graph_of(self._compiled, key)])[0]

    def of(self, nodes: Sequence[Node]) -> list[Floats]:
        self._require_values(nodes, "This quantity")
        states = np.moveaxis(self._y, -1, 0)
        symbols = {"time": [self.t], "state": states, "parameter": self._params}
        if indices_in(nodes, "rate"):
            symbols["rate"] = np.moveaxis(self._observed[0], -1, 0)
        if indices_in(nodes, "multiplier"):
            self._require_values(self._compiled.dynamics.roots, "A multiplier")
            symbols["multiplier"] = np.moveaxis(self._observed[1], -1, 0)
        values = evaluate(nodes, symbols)
        return [np.array(np.broadcast_to(value, self._shape), dtype=float) for value in values]

    def _at_each_sample(self, kernel: Kernel, name: str, *widths: int) -> list[Floats]:
        """The outputs of an entry point (t, y, p, *outputs)."""
        y = self._y.reshape(-1, self._y.shape[-1])
        outputs = [np.empty((len(y), width)) for width in widths]
        size = max(1, _WORK_AT_ONCE // (y.shape[1] + len(self._params)) ** 2)
        for first in range(0, len(y), size):
            part = slice(first, min(first + size, len(y)))
            t, p = (columns(values, self._shape, part) for values in ([self.t], self._params))
            arrays = [t, np.ascontiguousarray(y[part]), p, *(out[part] for out in outputs)]
            Invocation(kernel, name, len(t), arrays, np.zeros((1, kernel.record_size)))()
        is_missing = ~np.isfinite(y).all(axis=1)
        for out in outputs:
            out[is_missing] = np.nan
        return [out.reshape(*self._shape, out.shape[1]) for out in outputs]

    @cached_property
    def _observed(self) -> list[Floats]:
        """dy/dt, and the multipliers of the constraints, the gaps and the slips."""
        dynamics = self._compiled.dynamics
        widths = len(dynamics.states), len(dynamics.rows)
        return self._at_each_sample(self._compiled.observer(), "observe", *widths)

    def energy(self) -> Floats:
        if not self._compiled.motion.has_energy:
            raise ModelError(
                "This model's declaration defines no energy. Give one as an output, or use "
                "run[expr]."
            )
        self._require_values([self._compiled.dynamics.energy()], "The energy")
        return self._at_each_sample(self._compiled.entry_points("energy"), "energy", 1)[0][..., 0]

    def reaction(self, name: str | int | None) -> Floats:
        dynamics = self._compiled.dynamics
        rows = dynamics.rows
        names = list(self._compiled.declared.options.constraints)
        names += [contact.name for contact in dynamics.contacts]
        names += [contact.name for contact in dynamics.contacts if contact.friction]
        if name is not None and name not in names:
            raise unknown_name("constraint", name, dict.fromkeys(names))
        self._require_values(dynamics.roots, "A reaction")
        force = np.zeros((*self._shape, len(dynamics.solved)))
        chosen = [k for k, own in enumerate(names) if name in (None, own)]
        if name is not None and name in self._compiled.declared.options.constraints:
            chosen = chosen[:1]  # an event may have the same name, or the same number
        for k in chosen:
            multiplier = self._observed[1][..., k]
            for j, entry in zip(rows[k].row, self.of(list(rows[k].row.values())), strict=True):
                force[..., j] += multiplier * entry
        return force
