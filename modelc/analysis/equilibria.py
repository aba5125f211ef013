"""States of rest, found numerically with the exact Jacobian."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from modelc.analysis.identities import pseudoinverse
from modelc.errors import IntegrationError, ModelError, listing
from modelc.ir.differentiate import jacobian, magnitudes
from modelc.ir.dynamics import TIME, state
from modelc.ir.graph import ZERO, Node, walk
from modelc.ir.ops import evaluate
from modelc.motion.projector import constrained_inverse, mass_at
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.stepper import Arguments
from modelc.runtime.values import Start

_TOLERANCE = 1e-8
_ROUNDING = 1e-14  # of a sum's terms: some tens of roundings
_POLISHED = 0.01  # of that, so about one rounding
_OTHER_TIMES = (0.37, 2.9, 41.3)
_FAR_TIMES = np.geomspace(1.1e-30, 1.3e30, 181)  # three in a decade, for any unit of time
_NEWTON_STEPS, _HALVINGS = 200, 30


class Balance:
    """What must vanish at an equilibrium: dy/dt, and the constraints."""

    unset: Sequence[int] = ()  # in one that was pickled without it

    def __init__(self, model: Model, params: Any) -> None:
        self.model, self.params = model, params
        self.compiled = compiled_of(model)
        self.dynamics = self.compiled.motion.written_out()
        start = Start(self.compiled, None, params)
        self.p, self.unset = np.array(start.params, dtype=float), start.unset
        constraints = self.compiled.dynamics.constraints
        pairs = [(c.name, node) for c in constraints for node in (c.position, c.velocity)]
        held = [(name, node) for name, node in pairs if node is not None]
        self.names = [f"the rate of {name}" for name in model.states]
        self.names += [f"the {name}" for name, _ in held]
        self._constraints = [node for _, node in held]
        self._rows = jacobian(
            self._constraints, [state(i) for i in range(len(model.states))] if held else []
        )

    def warn_of_samplers(self) -> None:
        for event in (event for event in self.compiled.dynamics.surfaces.ticks if event.resets):
            warnings.warn(
                f"The resets of the clock {event.name!r} are left out, so what it sets counts as "
                "constant: this is the open loop. To close it, write its law into the forces.",
                stacklevel=4,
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

    def evaluate(self, nodes: Sequence[Node], y: Floats, t: float = 0.0) -> Floats:
        return np.array(
            evaluate(nodes, {"time": [t], "state": y, "parameter": self.p}), dtype=float
        )

    def residual(self, y: Floats, t: float = 0.0) -> Floats:
        rates = Arguments(self.model, t, y, 0.0, self.params).rates()
        return np.concatenate([rates, self.evaluate(self._constraints, y, t)])

    def jacobian(self, y: Floats, t: float = 0.0, *, wrt: Any = None, params: Any = None) -> Floats:
        return Arguments(self.model, t, y, 0.0, params or self.params).jacobian(wrt)

    def constraint_matrix(self, y: Floats) -> Floats:
        matrix = np.zeros((len(self._rows), len(y)))
        for line, row in zip(matrix, self._rows, strict=True):
            line[list(row)] = self.evaluate(list(row.values()), y)
        return matrix

    def matrix(self, y: Floats) -> Floats:
        return np.vstack([self.jacobian(y), self.constraint_matrix(y)])

    @property
    def times(self) -> tuple[float, ...]:
        return (0.0, *_OTHER_TIMES) if TIME in walk(self.compiled.dynamics.roots) else (0.0,)

    def rounding(self, y: Floats) -> Floats:
        """What rounding alone can leave of each residual."""
        dynamics, sizes = self.dynamics, np.zeros(len(y))
        solved, rows = list(dynamics.solved), dynamics.constraints

        def sizes_of(nodes: Sequence[Node]) -> Floats:
            return np.nan_to_num(self.evaluate(magnitudes(nodes), y), posinf=0)

        sizes[list(dynamics.rates)] = sizes_of(list(dynamics.rates.values()))
        if solved:
            mass = mass_at(dynamics, 0.0, y, self.p)
            normals = self.evaluate(
                [c.row.get(j, ZERO) for c in rows for j in range(len(solved))], y
            )
            (matrix,), (inverse,) = constrained_inverse(
                mass[None], normals.reshape(1, -1, len(solved))
            )
            loads = [*dynamics.force, *(-c.bias for c in rows)]
            terms = sizes_of(loads) + np.abs(matrix) @ np.abs(inverse @ self.evaluate(loads, y))
            sizes[solved] = np.nan_to_num(np.abs(inverse) @ terms)[: len(solved)]
            if rows:
                # Their forces carry the rounding of every load to every coordinate.
                inertia = np.sqrt(np.abs(mass).max(axis=1))
                inertia[inertia == 0] = inertia.max()
                sizes[solved] += (terms[: len(solved)] / inertia).max() / inertia
        return _ROUNDING * np.append(sizes, sizes_of(self._constraints))

    def allowed(self, y: Floats) -> Floats:
        """The residuals that rounding, or small relative changes of the inputs, explain."""
        slopes = np.abs(np.nan_to_num(self.matrix(y), posinf=0, neginf=0))
        allowed = _TOLERANCE * slopes @ np.abs(y) + self.rounding(y)
        by_params = self.jacobian(y, wrt=list(self.model.params))
        allowed[: len(y)] += (
            _TOLERANCE * np.abs(np.nan_to_num(by_params, posinf=0, neginf=0)) @ np.abs(self.p)
        )
        return np.asarray(allowed)

    def disturbance(self, y: Floats) -> float | None:
        """A time, however early or late, at which something drives the state from its rest."""
        if len(self.times) == 1:
            return None
        rates = Arguments(self.model, _FAR_TIMES, y, 0.0, self.params).rates()
        driven = _FAR_TIMES[(np.abs(rates) > self.allowed(y)[: len(y)]).any(axis=1)]
        return float(driven[0]) if driven.size else None

    def imbalance(self, y: Floats) -> str | None:
        """What is not zero, if it is more than is allowed."""
        allowed = self.allowed(y)
        for contact in self.compiled.dynamics.contacts:
            gap, size = self.evaluate([contact.guard, *magnitudes([contact.guard])], y)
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


def cleaned(y: Floats, size: float = 0.0) -> Floats:
    """With zero for each value that may be a rounding of the others, or of that size."""
    return np.where(np.abs(y) <= 10 * _ROUNDING * max(np.abs(y).max(), size), 0.0, y)


def warn_if_disturbed(balance: Balance, y: Floats) -> None:
    if (t := balance.disturbance(y)) is not None:
        warnings.warn(
            f"This state is at rest at t = 0, but a force that depends on time moves it at t = "
            f"{t:.3g}. For an equilibrium that lasts, set the drive to zero in params.",
            stacklevel=3,
        )


def equilibrium(model: Model, guess: Any = None, *, params: Any = None) -> Mapping[Any, float]:
    """A state at rest near `guess`, by state name. States that `guess` omits start at 0."""
    from scipy.optimize import least_squares

    balance = Balance(model, params)
    balance.warn_of_samplers()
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

    def unexplained(x: Floats) -> Floats:
        left = residual(x)
        return np.where(np.abs(left) <= _POLISHED * balance.rounding(placed(x)), 0.0, left)

    def polished(x: Floats) -> Floats:
        """By Newton's method, damped so that the next step would be shorter, whatever the units."""
        for _ in range(_NEWTON_STEPS):
            inverse = pseudoinverse(matrix(x)[None])[0]
            step = inverse @ unexplained(x)
            sizes = np.abs(x) + np.abs(step) + np.finfo(float).tiny
            trials = (x - step / 2**k for k in range(_HALVINGS * bool(step.any())))
            length = np.linalg.norm(step / sizes)
            better = (
                z for z in trials if np.linalg.norm(inverse @ unexplained(z) / sizes) < length
            )
            if (trial := next(better, None)) is None:
                break
            x = trial
        return x

    if not np.isfinite(residual(start)).all():
        raise ModelError(
            "The equations are singular or not finite at the guess, in which omitted states are "
            "0. Give another guess."
        )
    with np.errstate(all="ignore"):
        found, tolerances = start, {"ftol": 1e-14, "xtol": 1e-14, "gtol": None}
        if residual(start).any():
            found = least_squares(residual, start, matrix, max_nfev=200, **tolerances).x
        for x in map(polished, (found, start)):
            for candidate in (cleaned(x, np.abs(start).max()), x):
                is_finite = np.isfinite(residual(candidate)).all()
                if is_finite and balance.imbalance(placed(candidate)) is None:
                    warn_if_disturbed(balance, y)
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
