"""The matrices of a linear model, for all states or for as few as will do."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.analysis.steady.balance import Balance
from modelc.analysis.steady.drift import Drift, sizes_of
from modelc.analysis.steady.modes import Spectrum
from modelc.analysis.steady.reduction import Reduction, product
from modelc.errors import ModelError, listing
from modelc.ir.graph import Node
from modelc.native.kernel import Floats
from modelc.runtime.tangents import Variations

_LIFT_ERROR = 1e-14  # relative, that solving the constraints leaves
_OUTPUT_ROUNDING = 1e-14  # of an output's terms


class StateSpace:
    """`system` is [A B] and `readout` is [C D], in the states that are `kept`."""

    def __init__(
        self,
        balance: Balance,
        y: Floats,
        drift: Drift,
        system: Floats,
        inputs: Sequence[str],
        outputs: Mapping[str, Node],
        *,
        minimal: bool,
    ) -> None:
        self._balance, self._y, self._inputs, self._outputs = balance, y, inputs, outputs
        self._whole, self._may_move, n = system, balance.is_position | drift.is_idle, len(y)
        self.system, self.readout, self.kept = system, self._readout(y, 0.0), list(range(n))
        self.is_reduced = minimal or bool(drift.turning)
        if not (minimal or drift.stations):
            return
        self._reduction = reduction = Reduction(balance, y)
        self._lift, free = reduction.lift(y, inputs), np.array(reduction.independent, int)
        self._reduced = product(system[free], self._lift)
        readout = product(self.readout, self._lift)
        is_core = self._needed(np.zeros(len(free), bool))
        is_needed = self._needed(readout[:, : len(free)].any(axis=0))
        if minimal:
            columns = np.append(is_needed, [True] * len(inputs)).astype(bool)
            self.system, self.readout = self._reduced[is_needed][:, columns], readout[:, columns]
            self.kept = free[is_needed].tolist()
        self._is_changing = self._check_steadiness(drift, is_core, readout)

    def _readout(self, y: Floats, t: float) -> Floats:
        balance, names = self._balance, [*self._balance.model.states, *self._inputs]
        if not self._outputs:
            return np.zeros((0, len(names)))
        by, tangents = Variations(balance.compiled, names), np.eye(len(y), len(names))
        nodes = list(self._outputs.values())
        _, slopes = by.of_quantities(nodes, np.array([t]), y[None], balance.p, tangents[None])
        return np.asarray(slopes[0])

    def _needed(self, is_read: Any) -> Any:
        """Of the independent states: all but the coordinates that nothing needed depends on."""
        balance, free = self._balance, self._reduction.independent
        acts = self._reduced[:, : len(free)] != 0
        is_idle = self._may_move[free] | (balance.is_first_order[free] & ~acts.any(axis=0))
        is_needed = is_read | ~is_idle
        while (more := acts[is_needed].any(axis=0) & ~is_needed).any():
            is_needed = is_needed | more
        return is_needed

    def _check_steadiness(self, drift: Drift, is_core: Any, readout: Floats) -> Any:
        """Returns which independent states have rows that change along the motion."""
        balance, y, reduction, inputs = self._balance, self._y, self._reduction, self._inputs
        free, names = np.array(reduction.independent, int), balance.model.states
        sizes = sizes_of(np.append(y[free], [balance.values[name] for name in inputs]))
        is_changing = drift.changing_rows(
            lambda state, t: reduction.reduced(state, inputs, t), balance.rounding(y)[free], sizes
        )
        if (broken := free[is_changing & is_core]).size:
            raise ModelError(
                f"The linearised equation of {names[broken[0]]} changes as the motion goes on, so "
                "there are no eigenvalues. Use coordinates that turn with it, or mc.periodic_orbit."
            )
        reads_differently = drift.changing_rows(
            lambda state, t: product(self._readout(state, t), reduction.lift(state, inputs, t)),
            _OUTPUT_ROUNDING * np.abs(readout) @ sizes,
            sizes,
        )
        rows = sorted({*free[is_changing], *drift.turning}.intersection(self.kept))
        if unsteady := [
            *(names[i] for i in rows),
            *np.compress(reads_differently, list(self._outputs)),
        ]:
            warnings.warn(
                f"The rows of {listing(unsteady)} change as the motion goes on, and hold at this "
                "instant only. With minimal=True and no output that needs them, they are left out.",
                stacklevel=5,
            )
        self.is_reduced |= bool(is_changing.any())
        return is_changing

    def spectrum(self, noise: Floats, *, minimal: bool) -> Spectrum:
        """`noise` is that of each entry of A, for all states."""
        balance, n = self._balance, len(self._y)
        count = balance.compiled.declared.coordinate_count
        if not self.is_reduced:
            return Spectrum(self._whole[:, :n], noise, count, balance.constraint_matrix(self._y))
        free, size = self._reduction.independent, len(self._reduced)
        steady = np.where(self._is_changing[:, None], 0.0, self._reduced[:, :size])
        lift = self._lift[:n, :size]
        noise = (noise + _LIFT_ERROR * np.abs(self._whole[:, :n]))[free] @ np.abs(lift)
        whole = Spectrum(steady, noise, count, lift=lift)
        if not minimal:
            return whole
        kept = np.isin(free, self.kept)
        own = Spectrum(steady[kept][:, kept], noise[kept][:, kept], count, lift=lift[:, kept])
        own.take_shapes_from(whole)
        return own
