"""What must vanish at a state of rest, and how far from zero rounding can leave it."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.analysis.steady.angles import angles
from modelc.ir.differentiate import along, jacobian, magnitudes
from modelc.ir.dynamics import parameter, state
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import ONE, ZERO, Node, walk
from modelc.motion.mass import constrained_inverse, mass_at
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, compiled_of
from modelc.runtime.start import Start, make_consistent
from modelc.runtime.stepper import Arguments
from modelc.threads import cached_property

TOLERANCE = 1e-8  # of a state or a parameter, as if it were typed to half of its digits
_ROUNDING = 1e-14  # of a sum's terms: some tens of roundings
_OTHER_TIMES = (0.37, 2.9, 41.3)
_FAR_TIMES = np.geomspace(1.1e-30, 1.3e30, 181)  # three in a decade, for any unit of time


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
        held = [(c.name, node) for c in constraints for node in c.levels]
        self.names = [f"the rate of {name}" for name in model.states]
        self.names += [f"the {name}" for name, _ in held]
        self._constraints = [node for _, node in held]
        self.is_on_speeds = [x is c.velocity for c in constraints for x in c.levels]
        numbers = range(len(model.states))
        self.gradients = jacobian(self._constraints, [state(i) for i in numbers] if held else [])
        declared, rates = self.compiled.declared, self.dynamics.rates
        is_lowest = np.array([order == 0 for _, order in declared.slots])
        is_coordinate = np.array(
            [unknown < declared.coordinate_count for unknown, _ in declared.slots]
        )
        is_extra = np.isin(numbers, list(declared.extra_states))
        # A coordinate with a speed of its own; and a state that neither is nor has such a speed.
        self.is_position = is_lowest & is_coordinate & np.isin(numbers, list(rates)) & ~is_extra
        self.is_first_order = is_extra | (is_lowest & is_coordinate & ~self.is_position)

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.model.params, self.p.tolist(), strict=True))

    @cached_property
    def is_angle(self) -> Any:
        return angles(self.dynamics, self.p)

    def is_whole(self, name: str) -> bool:
        return bool(getattr(self.compiled.declared.assumed.get(name), "is_integer", False))

    def at(self, p: Floats) -> Balance:
        """The same with other values of the parameters."""
        if np.array_equal(p, self.p):
            return self
        other = copy.copy(self)
        other.p = p
        other.params = other.values
        return other

    def __copy__(self) -> Balance:
        """Without this, `copy` would go through `__reduce__` and build everything again."""
        other = object.__new__(Balance)
        vars(other).update(vars(self))
        return other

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

    def with_dependent_speeds(self, y: Floats, given: Any) -> Floats:
        """Speeds that a mapping omits are solved for, if that makes them meet the constraints."""
        if not (isinstance(given, Mapping) and self._constraints):
            return y
        held = {self.compiled.declared.state_number(key, "guess") for key in given}
        held |= set(range(len(y))) - set(self.dynamics.solved)
        missed = make_consistent(
            self.compiled, np.zeros(1), moved := y[None].copy(), held, self.p[None]
        )
        return y if missed.velocities.any() or not np.isfinite(moved).all() else moved[0]

    def evaluate(self, nodes: Sequence[Node], y: Floats, t: float = 0.0) -> Floats:
        return np.array(
            evaluate(nodes, {"time": [t], "state": y, "parameter": self.p}), dtype=float
        )

    def phases(self, y: Floats) -> Floats:
        """What the equations take sines and cosines of."""
        waves = (node for node in walk(self.dynamics.roots) if node.op in ("sin", "cos"))
        return self.evaluate([node.args[0] for node in waves], y)

    def rates(self, y: Floats, t: Any = 0.0) -> Floats:
        return Arguments(self.model, t, y, 0.0, self.params).rates()

    def residual(self, y: Floats, t: float = 0.0) -> Floats:
        return np.concatenate([self.rates(y, t), self.evaluate(self._constraints, y, t)])

    def jacobian(self, y: Floats, t: float = 0.0, *, wrt: Any = None, params: Any = None) -> Floats:
        return Arguments(self.model, t, y, 0.0, params or self.params).jacobian(wrt)

    def constraint_matrix(self, y: Floats, params: Sequence[str] = (), t: float = 0.0) -> Floats:
        """Their derivatives by the states, and then by these parameters."""
        matrix = np.zeros((len(self.gradients), len(y) + len(params)))
        for line, row in zip(matrix, self.gradients, strict=True):
            line[list(row)] = self.evaluate(list(row.values()), y, t)
        for column, name in enumerate(params, len(y)):
            seed = {parameter(self.compiled.declared.param_index[name]): ONE}
            matrix[:, column] = self.evaluate(along(self._constraints, seed), y, t)
        return matrix

    def matrix(self, y: Floats, params: Sequence[str] = ()) -> Floats:
        """The same of the whole residual."""
        wrt = [*self.model.states, *params] if params else None
        return np.vstack([self.jacobian(y, wrt=wrt), self.constraint_matrix(y, params)])

    @property
    def times(self) -> tuple[float, ...]:
        return (0.0, *_OTHER_TIMES) if self.compiled.dynamics.is_timed else (0.0,)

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
        allowed = TOLERANCE * slopes @ np.abs(y) + self.rounding(y)
        by_params = self.jacobian(y, wrt=list(self.model.params))
        allowed[: len(y)] += (
            TOLERANCE * np.abs(np.nan_to_num(by_params, posinf=0, neginf=0)) @ np.abs(self.p)
        )
        return np.asarray(allowed)

    def disturbance(self, y: Floats) -> float | None:
        """A time, however early or late, at which something drives the state from its rest."""
        if len(self.times) == 1:
            return None
        rates = self.rates(y, _FAR_TIMES)
        driven = _FAR_TIMES[(np.abs(rates) > self.allowed(y)[: len(y)]).any(axis=1)]
        return float(driven[0]) if driven.size else None

    def imbalance(self, y: Floats, may_move: Any = None) -> str | None:
        """What is not zero, if it is more than is allowed. A state that moves is seen at t = 0."""
        allowed = self.allowed(y)
        if may_move is not None:
            allowed[: len(y)][may_move] = np.inf
        for contact in self.compiled.dynamics.contacts:
            gap, size = self.evaluate([contact.guard, *magnitudes([contact.guard])], y)
            if gap < -TOLERANCE * size:
                return (
                    f"the {contact.gap.name} is {gap:.3g}, and rest on a contact needs a constraint"
                )
        for t in self.times if may_move is None else (0.0,):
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
