"""Turn a call's `params` and `initial` into numbers, for one run or for many."""

from __future__ import annotations

import math
import warnings
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from modelc.errors import ModelError, listing, unknown_name
from modelc.ir.ops import evaluate
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import (
    PLAIN_NUMBERS,
    as_number,
    by_state,
    check_times,
    is_plain,
    warn_of_guessed_order,
)
from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import as_mapping, brief, unit_advice, without_unit
from modelc.native.kernel import Floats, Invocation
from modelc.native.pipeline import Compiled

Number = float | Floats


def real_array(value: Any, what: str) -> Floats:
    """Any real array, in any layout, as float64."""
    try:
        array = np.asarray(without_unit(value))
        if array.dtype.kind not in "biufO" or (
            array.dtype.kind == "O" and any(x is None or isinstance(x, str) for x in array.flat)
        ):
            raise TypeError
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise ModelError(
            f"{what} must be real numbers in a regular array, not {brief(value)}."
            + unit_advice(value)
        ) from None


def _is_column(declared: Declaration, value: Any) -> bool:
    return bool(getattr(value, "is_Matrix", False) and value.shape == (len(declared.states), 1))


def state_array(declared: Declaration, value: Any, what: str) -> Floats:
    array = real_array(value, what)
    if _is_column(declared, value) and array.size > 1:
        return array.ravel()
    if array.shape[-1:] != (len(declared.states),):
        raise ModelError(
            f"{what} has shape {array.shape}, but its last axis must hold the "
            f"{len(declared.states)} states: {listing(declared.states)}."
        )
    return array


def plain_state(y: Any) -> Sequence[float] | None:
    """Quickly, or None if it needs `state_array`. Its length is not checked."""
    if type(y) is np.ndarray:
        return y.tolist() if y.ndim == 1 else None
    return y if type(y) in (list, tuple) and PLAIN_NUMBERS.issuperset(map(type, y)) else None


def _overrides(given: Any, what: str, *, arrays: bool) -> dict[str, Any]:
    given = {} if given is None else as_mapping(given)
    if not isinstance(given, Mapping):
        raise ModelError(f"{what} must be a mapping of names to values, not {brief(given)}.")
    result = {name_of(key): value for key, value in given.items()}
    if len(result) < len(given):
        raise ModelError(f"{what} names one thing twice, as a string and as a symbol. Keep one.")
    for name, value in result.items():
        if not arrays and isinstance(value, list | tuple | np.ndarray) and np.size(value) != 1:
            raise ModelError(
                f"{what}['{name}'] is an array, but one run takes one number. Use mc.sweep."
            )
    return result


def _number(value: Any, what: str, *, arrays: bool) -> Number:
    if arrays and not np.isscalar(value) and (array := real_array(value, what)).ndim:
        return array
    return as_number(value, what)


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def plain_parameters(compiled: Compiled, params: Any) -> list[float] | None:
    """Quickly, or None if they are not all finite numbers under the names of parameters."""
    declared, lowering = compiled.declared, compiled.lowering
    values: list[Any] = lowering.default_values.copy()
    if params is not None:
        if type(params) is not dict:
            return None
        for key, value in params.items():
            name = key if type(key) is str else declared.parameter_names.get(key, "")
            place = declared.param_index.get(name)
            if place is None or not is_plain(value) or (key is not name and name in params):
                return None
            values[place] = value = float(value)
            if name in declared.assumed:
                declared.check_assumptions(name, value)
    return None if lowering.lacks_defaults and None in values else values


def parameter_values(
    compiled: Compiled,
    params: Any,
    *,
    arrays: bool = False,
    needs_all: bool = True,
    unchecked: Container[str] = (),
) -> list[Any]:
    declared = compiled.declared
    if needs_all and (plain := plain_parameters(compiled, params)) is not None:
        return plain
    values: dict[str, Any] = compiled.lowering.defaults if needs_all else dict(declared.params)
    for name, given in _overrides(params, "params", arrays=arrays).items():
        if name in declared.state_index:
            raise ModelError(f"'{name}' is a state, not a parameter. Give it in initial.")
        if name not in values:
            raise unknown_name("parameter", name, values)
        if _is_nan(given) and declared.param_index[name] in compiled.lowering.cancelled:
            continue  # as in the params of a run without a value for it
        values[name] = _number(given, f"The parameter {name}", arrays=arrays)
        if name in declared.assumed and name not in unchecked:
            declared.check_assumptions(name, values[name])
    missing = [name for name, value in values.items() if value is None]
    if missing and needs_all:
        raise ModelError(
            f"No value for the parameter{'s' * (len(missing) > 1)} {listing(missing)}. "
            f"Give one with params={{{missing[0]!r}: ...}}."
        )
    return [math.nan if value is None else value for value in values.values()]


def common_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = listing(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ModelError(
            f"These shapes do not broadcast together: {listed}. For a grid, give each array its "
            "own axis, as in a[:, None]."
        ) from None


def _finite(value: Any, name: str) -> Any:
    if type(value) is float and math.isfinite(value):
        return np.float64(value)
    if not np.isfinite(array := real_array(value, name)).all():
        raise ModelError(f"{name} must be finite, not {array}.")
    return array


def unset_parameters(compiled: Compiled, params: Any) -> list[int]:
    """Those that have no value, and run with a stand-in because they cancel."""
    unset = compiled.lowering.cancelled
    if not (unset and params):
        return unset
    named = {name_of(key) for key, value in as_mapping(params).items() if not _is_nan(value)}
    return [i for i in unset if list(compiled.declared.params)[i] not in named]


class Broadcast:
    """A stepper call's arguments, checked, and the `shape` of the states that they make."""

    def __init__(
        self, compiled: Compiled, t: Any, y: Any, dt: Any, params: Any, t1: Any = 0.0
    ) -> None:
        self.y = state_array(compiled.declared, y, "y")
        self.params = parameter_values(compiled, params, arrays=True)
        self.t, self.t1, self.dt = _finite(t, "t"), _finite(t1, "t1"), _finite(dt, "dt")
        times = {"t": self.t, "t1": self.t1, "dt": self.dt}
        named = zip(compiled.declared.params, self.params, strict=True)
        self.varied = {name: value for name, value in named if isinstance(value, np.ndarray)}
        shapes = {name: value.shape for name, value in (times | self.varied).items() if value.ndim}
        self.shape = self.y.shape[:-1]
        if shapes:
            self.shape = common_shape({"y's leading axes": self.shape, **shapes})


def columns(values: Sequence[Number], shape: tuple[int, ...], part: slice) -> Floats:
    """Some members of the broadcast values, one row each."""
    table = np.empty((part.stop - part.start, len(values)))
    table[:] = [0.0 if isinstance(value, np.ndarray) else value for value in values]
    for j, value in enumerate(values):
        if isinstance(value, np.ndarray):
            spread = np.broadcast_to(value, shape)
            flat = spread.reshape(-1) if spread.flags.c_contiguous else spread.flat
            table[:, j] = flat[part]
    return table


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
    counts = [*[len(compiled.dynamics.constraints)] * 2, len(compiled.dynamics.contacts)]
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
        if isinstance(initial, Mapping) or _is_column(declared, initial):
            initial, self._times = by_state(initial, "initial", declared.states)
        else:
            whole = state_array(declared, initial, "initial")
            if whole.ndim > 1 and not arrays:
                raise ModelError(
                    f"initial has shape {whole.shape}, but one run takes one state. Use mc.sweep."
                )
            parts = np.moveaxis(whole, -1, 0) if whole.ndim > 1 else whole.tolist()
            initial = dict(zip(declared.states, parts, strict=True))
        for name, value in _overrides(initial, "initial", arrays=arrays).items():
            index, what = declared.state_number(name, "initial"), f"The initial value of {name}"
            self.held.add(index)
            self.formulas.pop(index, None)
            if getattr(value, "is_number", True):
                self.given[index] = _number(value, what, arrays=arrays)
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
