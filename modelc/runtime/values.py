"""Turn a call's arguments into numbers, for one run or for many."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np

from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.arguments import as_mapping, brief, unit_advice, without_unit
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import (
    PLAIN_NUMBERS,
    as_number,
    is_plain,
)
from modelc.mechanics.systems import name_of
from modelc.native.kernel import Floats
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


def is_column(declared: Declaration, value: Any) -> bool:
    return bool(getattr(value, "is_Matrix", False) and value.shape == (len(declared.states), 1))


def state_array(declared: Declaration, value: Any, what: str) -> Floats:
    array = real_array(value, what)
    if is_column(declared, value) and array.size > 1:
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


def overrides(given: Any, what: str, *, arrays: bool) -> dict[str, Any]:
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


def number_or_array(value: Any, what: str, *, arrays: bool) -> Number:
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
    for name, given in overrides(params, "params", arrays=arrays).items():
        if name in declared.state_index:
            raise ModelError(f"'{name}' is a state, not a parameter. Give it in initial.")
        if name not in values:
            raise unknown_name("parameter", name, values)
        if _is_nan(given) and declared.param_index[name] in compiled.lowering.cancelled:
            continue  # as in the params of a run without a value for it
        values[name] = number_or_array(given, f"The parameter {name}", arrays=arrays)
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


def positive(value: Any, what: str) -> float:
    number = as_number(value, what)
    if number <= 0:
        hint = " To run backward, give t=(t0, t1) with t1 < t0." * (number < 0 and what == "dt")
        raise ModelError(f"{what} must be positive, not {number:g}.{hint}")
    return number


def whole_number(value: Any, what: str, least: int) -> int:
    number = as_number(value, what)
    if number < least or number % 1:
        raise ModelError(f"{what} must be a whole number, at least {least}, not {brief(value)}.")
    return min(int(number), 2**62)


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    exponent = math.floor(math.log10(value))
    rounds = [float(f"{digit}e{e}") for digit in (1, 2, 5) for e in (exponent - 1, exponent)]
    return max(x for x in rounds if x <= value)
