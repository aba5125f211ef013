"""States of rest, found numerically with the exact Jacobian."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError, listing
from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import TIME, state
from modelc.ir.graph import Node, walk
from modelc.ir.ops import evaluate
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.stepper import Arguments
from modelc.runtime.values import Start

_TOLERANCE = 1e-8
_OTHER_TIMES = (0.37, 2.9, 41.3)


class Balance:
    """What must vanish at an equilibrium: dy/dt, and the constraints."""

    def __init__(self, model: Model, params: Any) -> None:
        self.model, self.params = model, params
        self.compiled = compiled_of(model)
        self.p = np.array(Start(self.compiled, None, params).params, dtype=float)
        constraints = self.compiled.dynamics.constraints
        pairs = [(c.name, node) for c in constraints for node in (c.position, c.velocity)]
        held = [(name, node) for name, node in pairs if node is not None]
        self.names = [f"the rate of {name}" for name in model.states]
        self.names += [f"the {name}" for name, _ in held]
        self._constraints = [node for _, node in held]
        self._rows = jacobian(
            self._constraints, [state(i) for i in range(len(model.states))] if held else []
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Balance, (self.model, self.params)

    def state(self, values: Any, what: str) -> Floats:
        """A mapping, in which omitted states are 0, or an array."""
        if isinstance(values, Mapping | None):
            number = self.compiled.declared.state_number
            given = {number(key, what): value for key, value in (values or {}).items()}
            values = {name: given.get(i, 0.0) for i, name in enumerate(self.model.states)}
        return Start(self.compiled, values, self.params).as_given(slice(0, 1))[1].ravel()

    def _evaluate(self, nodes: Sequence[Node], y: Floats, t: float = 0.0) -> Floats:
        return np.array(
            evaluate(nodes, {"time": [t], "state": y, "parameter": self.p}), dtype=float
        )

    def residual(self, y: Floats, t: float = 0.0) -> Floats:
        rates = Arguments(self.model, t, y, 0.0, self.params).rates()
        return np.concatenate([rates, self._evaluate(self._constraints, y, t)])

    def jacobian(self, y: Floats, t: float = 0.0, *, wrt: Any = None, params: Any = None) -> Floats:
        return Arguments(self.model, t, y, 0.0, params or self.params).jacobian(wrt)

    def constraint_matrix(self, y: Floats) -> Floats:
        matrix = np.zeros((len(self._rows), len(y)))
        for line, row in zip(matrix, self._rows, strict=True):
            line[list(row)] = self._evaluate(list(row.values()), y)
        return matrix

    def matrix(self, y: Floats) -> Floats:
        return np.vstack([self.jacobian(y), self.constraint_matrix(y)])

    @property
    def times(self) -> tuple[float, ...]:
        return (0.0, *_OTHER_TIMES) if TIME in walk(self.compiled.dynamics.roots) else (0.0,)

    def imbalance(self, y: Floats) -> str | None:
        """What is not zero, if it is more than small relative changes of the inputs explain."""
        slopes = np.abs(np.nan_to_num(self.matrix(y), posinf=0, neginf=0))
        sizes = slopes.sum(axis=1) * (np.abs(y).max() or 1.0)
        if self._constraints:
            # Their forces carry the rounding of every coordinate to every other.
            solved = list(self.compiled.dynamics.solved)
            sizes[solved] = sizes[solved].max()
        allowed = _TOLERANCE * slopes @ np.abs(y) + 1e-14 * sizes
        by_params = self.jacobian(y, wrt=list(self.model.params))
        allowed[: len(y)] += (
            _TOLERANCE * np.abs(np.nan_to_num(by_params, posinf=0, neginf=0)) @ np.abs(self.p)
        )
        for contact in self.compiled.dynamics.contacts:
            gap, size = self._evaluate([contact.guard, *magnitudes([contact.guard])], y)
            if gap < -_TOLERANCE * size:
                return (
                    f"the {contact.gap.name} is {gap:.3g}, and rest on a contact needs a constraint"
                )
        for t in self.times:
            residual = self.residual(y, t)
            if (bad := np.flatnonzero(~(np.abs(residual) <= allowed))).size:
                return f"{self.names[bad[0]]} is {residual[bad[0]]:.3g}" + (
                    f" at t = {t:g}" if t else ""
                )
        return None


def equilibrium(model: Model, guess: Any = None, *, params: Any = None) -> Mapping[Any, float]:
    """A state at rest near `guess`, by state name. States that `guess` omits start at 0."""
    from scipy.optimize import least_squares

    balance = Balance(model, params)
    y = balance.state(guess, "guess")
    is_free = np.array([order == 0 for _, order in balance.compiled.declared.slots])
    y[~is_free], start = 0.0, y[is_free]

    def placed(x: Floats) -> Floats:
        y[is_free] = x
        return y

    def residual(x: Floats) -> Floats:
        try:
            return balance.residual(placed(x))
        except IntegrationError:
            return np.full(len(balance.names), np.nan)

    def matrix(x: Floats) -> Floats:
        return np.nan_to_num(balance.matrix(placed(x))[:, is_free], posinf=0, neginf=0)

    if not np.isfinite(residual(start)).all():
        raise ModelError(
            "The equations are singular or not finite at the guess, in which omitted states are "
            "0. Give another guess."
        )
    with np.errstate(all="ignore"):
        x, tolerances = start, {"ftol": 1e-14, "xtol": 1e-14, "gtol": None}
        if residual(start).any():
            x = least_squares(residual, start, matrix, max_nfev=200, **tolerances).x
        for _ in range(100):
            trial = x - np.linalg.lstsq(matrix(x), residual(x), rcond=1e-12)[0]
            if not np.linalg.norm(residual(trial)) < np.linalg.norm(residual(x)):
                break
            x = trial
    cleaned = np.where(np.abs(x) <= 1e-13 * max(np.abs(x).max(), np.abs(start).max()), 0.0, x)
    for candidate in (cleaned, x):
        if np.isfinite(residual(candidate)).all() and balance.imbalance(placed(candidate)) is None:
            return Named(dict(zip(model.states, y.tolist(), strict=True)), "state")
    names = [name for name, free in zip(model.states, is_free, strict=True) if free]
    place = listing((f"{name} = {value:.3g}" for name, value in zip(names, x, strict=True)), 6)
    raise ModelError(
        f"No equilibrium was found near the guess: the search ended at {place}, where "
        f"{balance.imbalance(placed(x))}. Try another guess. A driven, falling or orbiting body "
        "has none; a steady rotation is at rest in coordinates that turn with it."
    )


def nearest_rest(model: Model) -> Mapping[Any, float]:
    """The equilibrium found from the origin, or else from the initial state."""
    with suppress(ModelError):
        return equilibrium(model)
    return equilibrium(model, model.y0)
