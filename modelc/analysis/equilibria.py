"""Operating points: states of rest, and of steady motion."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from modelc.analysis.steady.balance import Balance as Balance  # Older pickles look for it here.
from modelc.analysis.steady.balance import warn_if_disturbed
from modelc.analysis.steady.drift import Drift, sizes_of, steadiness
from modelc.analysis.steady.search import Search
from modelc.errors import IntegrationError, ModelError, listing, unknown_name
from modelc.mechanics.arguments import as_list
from modelc.mechanics.systems import name_of
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.values import overrides
from modelc.typeset.pages import Preformatted

_NUDGES = 4  # random starts, since a force such as v² or √x has no useful slope at zero


def _named_state(model: Model, y: Floats) -> Mapping[Any, float]:
    return Named(dict(zip(model.states, y.tolist(), strict=True)), "state")


def _where_it_ended(search: Search) -> str:
    values = zip(search.names, search.last, strict=True)
    place = listing((f"{name} = {value:.3g}" for name, value in values), 6) or "its start"
    return f"the search ended at {place}, where {search.fault(search.last)}"


def _drifts(balance: Balance, y: Floats) -> str:
    """The states of first order that move. No speed among the states shows that."""
    rates = balance.rates(y)
    is_moving = balance.is_first_order & (np.abs(rates) > balance.allowed(y)[: len(y)])
    names = balance.model.states
    return listing(f"{names[i]} changing at {rates[i]:.8g}" for i in np.flatnonzero(is_moving))


def _nudged(start: Floats) -> Iterator[Floats]:
    random = np.random.default_rng(0)
    return (start + sizes_of(start) * random.uniform(0.1, 1, len(start)) for _ in range(_NUDGES))


def _steady_near(balance: Balance, y: Floats, may_move: Any) -> Floats | None:
    """For a guess in which one of those states moves, in a way on which nothing depends."""
    with suppress(IntegrationError), np.errstate(all="ignore"):
        drift = Drift(balance, y)
        if drift.stations and drift.is_idle.any() and balance.is_first_order.all():
            return y
        is_moving = (balance.rates(y) != 0) & may_move
        if is_moving.any() and len(rows := steadiness(balance, y)) < len(y):
            return Search(balance, y, np.full(len(y), True), rows=rows).nearest()
    return None


def equilibrium(model: Model, guess: Any = None, *, params: Any = None) -> Mapping[Any, float]:
    """The state at rest that is nearest to `guess`, by state name. Omitted states start at 0.

    A guess may give a speed to a coordinate on which the motion does not depend. The result is
    then the nearest steady motion, with the speeds that constraints decide solved for.
    """
    balance = Balance(model, params)
    balance.warn_of_samplers()
    y = balance.state(guess, "guess")
    moving = balance.with_dependent_speeds(y, guess)
    if (steady := _steady_near(balance, moving, balance.is_position)) is not None:
        return _named_state(model, steady)
    is_free = np.array([order == 0 for _, order in balance.compiled.declared.slots])
    search = Search(balance, np.where(is_free, y, 0.0), is_free)
    if not np.isfinite(search.residual(search.start)).all():
        raise ModelError(
            "The equations are singular or not finite at the guess, in which omitted states are "
            "0. Give another guess."
        )
    if (found := search.nearest()) is None:
        ending = _where_it_ended(search)
        found = search.nearest(next(_nudged(search.start)))
    if found is not None:
        warn_if_disturbed(balance, y := search.placed(found)[1])
        return _named_state(model, y)
    # Equations of the first order do not say which states are speeds, so rest came first.
    is_first_order = balance.is_first_order
    if (
        is_first_order.all()
        and (steady := _steady_near(balance, moving, is_first_order)) is not None
    ):
        motion = f"a steady motion, with {_drifts(balance, steady)}"
        warnings.warn(f"No state of rest was found. This is {motion}.", stacklevel=2)
        return _named_state(model, steady)
    raise ModelError(
        f"No equilibrium was found near the guess: {ending}. Try another guess. A driven or "
        "falling body has none; for a steady motion, use mc.trim."
    )


def nearest_rest(model: Model) -> Mapping[Any, float]:
    """The equilibrium found from the origin, or else from the initial coordinates."""
    with suppress(ModelError):
        return equilibrium(model)
    orders = np.array([order for _, order in compiled_of(model).declared.slots])
    return equilibrium(model, np.where(orders == 0, model.y0, 0.0))


class Trim(Preformatted):
    """A steady motion: its `state`, and the `params` that keep it. Both suit `mc.linearize`."""

    def __init__(self, balance: Balance, y: Floats, free: list[str]) -> None:
        self._name, self._free = balance.model.name, free
        self.state = _named_state(balance.model, y)
        self._drifts = _drifts(balance, y)
        values = enumerate(zip(balance.model.params, balance.p.tolist(), strict=True))
        self.params: Mapping[Any, float] = Named(
            dict(item for i, item in values if i not in balance.unset), "parameter"
        )

    def __repr__(self) -> str:
        state = listing(f"{name} = {value:.8g}" for name, value in self.state.items())
        found = listing(f"{name} = {self.params[name]:.8g}" for name in self._free)
        details = (f"\n  with {part}" for part in (found, self._drifts) if part)
        return f"Steady motion of {self._name}: {state}" + "".join(details)


def _starts(search: Search, model: Model, given: Mapping[str, Any]) -> Iterator[Floats]:
    """The guess, then with the model's own values for what it omits, then points around that."""
    yield (start := search.start)
    own = dict(zip(model.states, compiled_of(model).lowering.initial_numbers, strict=True))
    own = {name: value for name, value in own.items() if name not in given}
    yield (start := np.array([own.get(n, x) for n, x in zip(search.names, start, strict=True)]))
    yield from _nudged(start)


def trim(
    model: Model, hold: Any = None, free: Any = (), guess: Any = None, *, params: Any = None
) -> Trim:
    """A steady motion with the states in `hold`, found by varying the parameters in `free`.

    Coordinates on which the motion does not depend may be moving. The other states and the free
    parameters start from `guess`, and move as little as they can.
    """
    held, guessed = overrides(hold, "hold", arrays=True), overrides(guess, "guess", arrays=True)
    names, values = (
        [name_of(key) for key in as_list(free)],
        overrides(params, "params", arrays=True),
    )
    for name in (name for name in names if name not in model.params):
        raise unknown_name("parameter in free:", name, model.params)
    for name in (name for name in held if name not in model.states):
        if name in model.params:
            raise ModelError(f"{name} is a parameter, and hold takes states. Give it in params.")
        raise unknown_name("state in hold:", name, model.states)
    lacking = {name: 1.0 for name in names if model.params[name] is None}
    starts = {name: guessed.pop(name) for name in names if name in guessed}
    balance = Balance(model, lacking | values | starts)
    balance.warn_of_samplers()
    y = balance.with_dependent_speeds(balance.state(given := guessed | held, "guess"), given)
    is_free = ~np.isin(model.states, list(held))
    unknowns, ending = Search(balance, y, is_free, names), None
    # A level that is held should stay, if it can. A phase that is held may have to move on.
    levels = np.eye(len(y))[~is_free & balance.is_first_order]
    choices = [levels, levels[:0]] if len(levels) else [levels]
    for still, first in product(choices, _starts(unknowns, model, given)):
        with suppress(IntegrationError, ModelError):
            rows = steadiness(*unknowns.placed(first), names)
            rows = np.vstack([rows, still[~(still @ rows.T).any(axis=1)]])
            search = Search(balance, y, is_free, names, rows)
            if (found := search.nearest(first)) is not None:
                return Trim(*search.placed(found), names)
            if ending is None and np.isfinite(search.residual(first)).all():
                ending = _where_it_ended(search)
    raise ModelError(
        f"No steady motion was found near the guess: {ending or 'the equations are not finite'}. "
        "Try another guess, hold fewer states, or free more parameters."
    )
