"""The parameters and the consistent initial state of a run, or of each member of a sweep."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from modelc.errors import ModelError, listing
from modelc.ir.evaluate import evaluate
from modelc.mechanics.arguments import as_mapping
from modelc.mechanics.options import (
    by_state,
    check_times,
    warn_of_guessed_order,
)
from modelc.motion.start import Misses
from modelc.native.kernel import Floats, Invocation
from modelc.native.pipeline import Compiled
from modelc.runtime.values import (
    Number,
    columns,
    common_shape,
    is_column,
    number_or_array,
    overrides,
    parameter_values,
    state_array,
    unset_parameters,
)


class Missed(NamedTuple):
    """By how much each start misses each constraint and gap; zero where it is within tolerance."""

    positions: Floats
    velocities: Floats
    gaps: Floats

    @property
    def is_broken(self) -> Any:
        return np.hstack(self).any(axis=1)


def make_consistent(compiled: Compiled, t: Floats, y: Floats, held: set[int], p: Floats) -> Missed:
    """Change the states that are not `held` in each row of `y`, so that the constraints hold."""
    counts = Misses.sizes(compiled.dynamics)
    missed = Missed(*(np.zeros((len(y), count)) for count in counts))
    if any(counts):
        free = np.array([[float(i not in held) for i in range(y.shape[1])]])
        arrays = [t, y, free, p, *(part for part in missed if part.size)]
        Invocation(compiled.entry_points("make_consistent"), "make_consistent", len(y), arrays)()
    return missed


class Start:
    """The parameters and initial values of a run, or of every member of a sweep."""

    def __init__(
        self,
        compiled: Compiled,
        initial: Any,
        params: Any,
        *,
        arrays: bool = False,
        needs_all: bool = True,
    ) -> None:
        self._compiled = compiled
        declared = compiled.declared
        params = params if params is None or type(params) is dict else as_mapping(params)
        self.params = parameter_values(compiled, params, arrays=arrays, needs_all=needs_all)
        self.unset = unset_parameters(compiled, params)
        self.given: dict[int, Number] = {}
        self.formulas = dict(compiled.lowering.initial_formulas)
        self._times: Mapping[Any, Any] = {}
        self.held = set(declared.initial)
        if initial is not None:
            self._take(as_mapping(initial), arrays=arrays)
        self.varied: dict[str, Floats] = {}
        self.shape: tuple[int, ...] = ()
        if arrays:
            values = [*zip(declared.params, self.params, strict=True)]
            values += [(declared.states[i], value) for i, value in self.given.items()]
            self.varied = {name: value for name, value in values if isinstance(value, np.ndarray)}
            self.shape = common_shape({name: value.shape for name, value in self.varied.items()})

    def _take(self, initial: Any, *, arrays: bool) -> None:
        declared = self._compiled.declared
        warn_of_guessed_order(declared.system, initial, stacklevel=5)
        if isinstance(initial, Mapping) or is_column(declared, initial):
            initial, self._times = by_state(initial, "initial", declared.states)
        else:
            whole = state_array(declared, initial, "initial")
            if whole.ndim > 1 and not arrays:
                raise ModelError(
                    f"initial has shape {whole.shape}, but one run takes one state. Use mc.sweep."
                )
            parts = np.moveaxis(whole, -1, 0) if whole.ndim > 1 else whole.tolist()
            initial = dict(zip(declared.states, parts, strict=True))
        for name, value in overrides(initial, "initial", arrays=arrays).items():
            index, what = declared.state_number(name, "initial"), f"The initial value of {name}"
            self.held.add(index)
            self.formulas.pop(index, None)
            if getattr(value, "is_number", True):
                self.given[index] = number_or_array(value, what, arrays=arrays)
            else:
                self.formulas[index] = self._compiled.lowering.in_parameters(value, what)

    def check_time(self, t: float) -> None:
        """Values written as x(0) hold at that time and no other."""
        check_times(self._times, t)
        declared = self._compiled.declared
        if t and declared.options.starts_at_zero and declared.initial.keys() - self.given.keys():
            warnings.warn(
                f"The model's initial values are written for t = 0, but this run takes them at "
                f"t = {t:g}. Start at 0, or give initial.",
                stacklevel=3,
            )

    def as_given(self, part: slice) -> tuple[Floats, Floats]:
        """Some members' parameters, and their states before the constraints are applied."""
        numbers = enumerate(self._compiled.lowering.initial_numbers)
        p = columns(self.params, self.shape, part)
        y = columns([self.given.get(i, number) for i, number in numbers], self.shape, part)
        values = evaluate(list(self.formulas.values()), {"parameter": p.T})
        for i, value in zip(self.formulas, values, strict=True):
            y[:, i] = value
        return p, y

    def members(self, part: slice, t: float) -> tuple[Floats, Floats, Missed]:
        """The same with the constraints applied, and by how much they are still missed."""
        p, y = self.as_given(part)
        return p, y, make_consistent(self._compiled, np.array([t]), y, self.held, p)

    def single(self, t: float = 0.0) -> tuple[Floats, Floats]:
        """The parameters and the initial state of one run."""
        self.check_time(t)
        dynamics = self._compiled.dynamics
        if not (self.formulas or dynamics.constraints or dynamics.surfaces.contacts):
            numbers: list[Any] = self._compiled.lowering.initial_numbers.copy()
            for i, value in self.given.items():
                numbers[i] = value
            return np.array(self.params), np.array(numbers)
        (p,), (y,), missed = self.members(slice(0, 1), t)
        declared = self._compiled.declared
        if np.isnan(p).any() and not np.isfinite(np.hstack([y[None], *missed])).all():
            names = listing(np.array(list(declared.params))[np.isnan(p)])
            raise ModelError(f"The initial state needs a value for {names}. Give it in params.")
        if not np.isfinite(y).all():
            name = declared.states[int(np.argmin(np.isfinite(y)))]
            raise ModelError(
                f"The initial value of {name} is not finite. Check its formula and the parameters."
            )
        self.check(missed)
        return p, y

    def check(self, missed: Missed) -> None:
        """Raise if the first start is broken."""
        dynamics = self._compiled.dynamics
        for level in ("positions", "velocities") if dynamics.constraints else ():
            if (misses := np.abs(getattr(missed, level)[0])).any():
                held = listing(dynamics.states[i] for i in sorted(self.held))
                worst = dynamics.constraints[misses.argmax()]
                raise ModelError(
                    f"The initial {level} contradict the {worst.name}: it is missed by "
                    f"{misses.max():.6g}. Values given in initial are held ({held or 'none'}); "
                    "move those that should be solved for to guess, or give a better guess."
                )
        for contact, gap in zip(dynamics.contacts, missed.gaps[0], strict=True):
            if gap:
                raise ModelError(
                    f"The {contact.gap.name} starts at {gap:.6g}, but it must not be negative. "
                    "Change the initial values."
                )
