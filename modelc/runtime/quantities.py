"""Evaluate states, outputs and expressions along computed results."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from modelc.errors import ModelError, unknown_name
from modelc.ir.dynamics import TIME, Pairs, indices_in, rate, state
from modelc.ir.graph import Node
from modelc.ir.ops import evaluate
from modelc.mechanics.systems import derivative_name
from modelc.mechanics.trees import as_expression
from modelc.native.kernel import Floats, Invocation
from modelc.native.pipeline import Compiled
from modelc.runtime.values import Number, columns


def rate_names(compiled: Compiled) -> dict[str, int]:
    """The highest derivatives, such as x_ddot, each with the state that it is the rate of."""
    declared = compiled.declared
    return {
        derivative_name(declared.unknowns.names[unknown], order + 1): index
        for index, (unknown, order) in enumerate(declared.slots)
        if order + 1 == declared.unknowns.orders[unknown]
    }


def graph_of(compiled: Compiled, key: Any) -> Node:
    """A state, an output, a parameter, an input or the time by name, or any expression."""
    declared, outputs = compiled.declared, compiled.dynamics.outputs
    name = key.name if isinstance(key, sp.Symbol | AppliedUndef) else key
    if isinstance(name, str) and name in outputs:
        return outputs[name]
    if isinstance(key, str):
        if key in declared.state_index:
            return state(declared.state_index[key])
        if key in declared.params or key in declared.inputs:
            key = declared.parameter_symbol(key)
        elif key in ("t", declared.time.name):
            return TIME
        elif key in (rates := rate_names(compiled)):
            return rate(rates[key])
        else:
            raise unknown_name("state or output", key, [*declared.states, *rates, *outputs])
    return compiled.lowering.graphs([as_expression(key, "The quantity asked for")])[0]


class Quantities:
    """`t` and each of `params` broadcast against the leading axes of `y`."""

    def __init__(self, compiled: Compiled, t: Number, y: Floats, params: Sequence[Number]) -> None:
        self._compiled, self.t, self._y, self._params = compiled, t, y, params
        self._shape = y.shape[:-1]

    def __getitem__(self, key: Any) -> Floats:
        declared = self._compiled.declared
        if isinstance(key, str):
            if key in declared.state_index:
                return self._y[..., declared.state_index[key]]
            if key == "energy" and key not in (*declared.options.outputs, *declared.params):
                return self.energy()
        return self.of([graph_of(self._compiled, key)])[0]

    def of(self, nodes: Sequence[Node]) -> list[Floats]:
        symbols = {
            "time": [self.t],
            "state": np.moveaxis(self._y, -1, 0),
            "parameter": self._params,
        }
        if indices_in(nodes, "rate"):
            symbols["rate"] = np.moveaxis(self._observed, -1, 0)
        return [
            np.array(np.broadcast_to(value, self._shape), dtype=float)
            for value in evaluate(nodes, symbols)
        ]

    @cached_property
    def _observed(self) -> Floats:
        """dy/dt, then the multipliers of the constraints and of the contacts."""
        dynamics, n = self._compiled.dynamics, self._y.shape[-1]
        y = np.ascontiguousarray(self._y).reshape(-1, n)
        everyone = slice(0, len(y))
        out = np.empty((len(y), n + len(dynamics.constraints) + len(dynamics.contacts)))
        kernel = self._compiled.observer()
        arrays = [
            columns([self.t], self._shape, everyone),
            y,
            columns(self._params, self._shape, everyone),
            out,
        ]
        Invocation(kernel, "observe", len(y), arrays, np.zeros((1, kernel.record_size)))()
        out[~np.isfinite(y).all(axis=1)] = np.nan
        return out.reshape(*self._shape, out.shape[1])

    def energy(self) -> Floats:
        pairs = self._compiled.dynamics.pairs
        if pairs:
            return self._pair_energy(pairs)
        if self._compiled.lowering.energy is None:
            raise ModelError(
                "This model's declaration defines no energy. Give one as an output, or use "
                "run[expr]."
            )
        return self.of([self._compiled.lowering.energy])[0]

    def _pair_energy(self, pairs: Pairs) -> Floats:
        count = pairs.count
        places, speeds = np.moveaxis(
            self._y.reshape(*self._shape, 2, count, pairs.dimensions), -3, 0
        )
        masses = np.stack(np.broadcast_arrays(*self._params[:count]), axis=-1)
        energy = (masses * (speeds**2).sum(axis=-1)).sum(axis=-1) / 2
        symbols = {
            "time": [np.expand_dims(self.t, -1)],
            "parameter": [np.expand_dims(v, -1) for v in self._params],
        }
        for i in range(count - 1):
            squared = ((places[..., i + 1 :, :] - places[..., i : i + 1, :]) ** 2).sum(axis=-1)
            pair = [squared, masses[..., i : i + 1], masses[..., i + 1 :]]
            (potential,) = evaluate([pairs.potential], {**symbols, "pair": pair})
            energy = energy + np.broadcast_to(potential, squared.shape).sum(axis=-1)
        return np.asarray(energy)

    def reaction(self, name: str | int | None) -> Floats:
        dynamics = self._compiled.dynamics
        rows = [*dynamics.constraints, *(contact.gap for contact in dynamics.contacts)]
        names = [
            *self._compiled.declared.options.constraints,
            *(contact.name for contact in dynamics.contacts),
        ]
        if name is not None and name not in names:
            raise unknown_name("constraint", name, names)
        force = np.zeros(
            (
                *self._shape,
                self._compiled.declared.coordinate_count
                if dynamics.pairs
                else len(dynamics.solved),
            )
        )
        for k in range(len(rows)) if name is None else [names.index(name)]:
            multiplier = self._observed[..., len(dynamics.states) + k]
            for j, entry in zip(rows[k].row, self.of(list(rows[k].row.values())), strict=True):
                force[..., j] += multiplier * entry
        return force
