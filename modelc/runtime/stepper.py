"""Native step functions."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, ModelError, listing
from modelc.mechanics.arguments import as_list
from modelc.mechanics.systems import Equations, Hamiltonian, name_of
from modelc.motion.mass import mass_at
from modelc.motion.status import Status
from modelc.native.kernel import Floats, Invocation, Kernel
from modelc.runtime import failures
from modelc.runtime.advance import Advance
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.one_state import Columns, Quick, for_one_state
from modelc.runtime.quantities import Quantities
from modelc.runtime.start import Start
from modelc.runtime.values import (
    Broadcast,
    columns,
    common_shape,
    real_array,
    state_array,
    unset_parameters,
)
from modelc.threads import cached_property

_MOST_BOUND_JACOBIANS = 16  # choices of `wrt` that keep their buffers


class Arguments:
    """A stepper call's arguments, broadcast against each other, one row for each state."""

    def __init__(self, model: Model, t: Any, y: Any, dt: Any, params: Any) -> None:
        self.compiled = compiled_of(model)
        given = Broadcast(self.compiled, t, y, dt, params)
        self.params, self.shape = given.params, given.shape
        self.count, n = math.prod(self.shape), given.y.shape[-1]
        self.y = np.ascontiguousarray(np.broadcast_to(given.y, (*self.shape, n))).reshape(
            self.count, n
        )
        self.t, self.dt = (np.broadcast_to(x, self.shape).flatten() for x in (given.t, given.dt))
        self.p = columns(self.params, self.shape, slice(0, self.count if given.varied else 1))

    def shaped(self, rows: Floats) -> Floats:
        return rows.reshape((*self.shape, *rows.shape[1:]))

    def failure(self, member: int, status: int = Status.SINGULAR) -> IntegrationError:
        t, p = float(self.t[member]), self.p[member % len(self.p)]
        return IntegrationError(failures.of_state(self.compiled, status, t, self.y[member], p), t)

    def call(
        self, kernel: Kernel, name: str, before: Sequence[Floats], after: Sequence[Any]
    ) -> None:
        """An entry point whose arguments are `before`, the constants, and `after`."""
        p = np.zeros((len(self.p), kernel.constants_size))
        p[:, : self.p.shape[1]] = self.p
        Invocation(kernel, "prepare", len(p), [p])()
        statuses = Invocation(kernel, name, self.count, [*before, p, *after])()
        if statuses.any():
            member = int(np.argmax(statuses != 0))
            raise self.failure(member, statuses[member, 0])

    def rates(self, kernel: Kernel | None = None) -> Floats:
        dydt = np.empty_like(self.y)
        self.call(kernel or self.compiled.entry_points("rhs"), "rhs", [self.t, self.y], [dydt])
        return self.shaped(dydt)

    def jacobian(self, wrt: Any = None, method: str | None = None) -> Floats:
        """Of the rates, or else of a step of the method."""
        columns = Columns.of(self.compiled, wrt)
        matrix = np.empty((self.count, self.y.shape[1], columns.count))
        name, dt = ("step_jacobian", [self.dt]) if method else ("jacobian", [])
        kernel = self.compiled.entry_points(name, method=method)
        self.call(kernel, name, [self.t, self.y, *dt], [*columns.arguments, matrix])
        return self.shaped(matrix if columns.picks is None else matrix[..., columns.picks])


class BaseStepper:
    """What the native and the lambdified stepper share."""

    def __init__(self, model: Model, method: str) -> None:
        self._compiled = compiled_of(model)
        self._method = self._compiled.methods.named(method)
        self.model, self.method = model, method

    def initial(self, params: Any = None) -> Floats:
        """The initial state."""
        return Start(self._compiled, None, params, needs_all=False).single()[1]

    def outputs(self, t: Any, y: Any, params: Any = None) -> Mapping[Any, Any]:
        """The outputs by name."""
        given, outputs = Arguments(self.model, t, y, 0.0, params), self._compiled.dynamics.outputs
        t, y = given.shaped(given.t), given.shaped(given.y)
        values = Quantities(self._compiled, t, y, given.params).of(list(outputs.values()))
        return Named({name: v[()] for name, v in zip(outputs, values, strict=True)}, "output")

    def __repr__(self) -> str:
        return f"{type(self).__name__} for {self.model.name}, method {self.method}"


class Stepper(BaseStepper):
    """A model's right-hand side and step in native code. Threads may share one.

    `y` has shape (..., n) and is left unchanged. `params` is a mapping of overrides.
    """

    def __init__(self, model: Model, method: str) -> None:
        super().__init__(model, method)
        self._kernel = self._compiled.entry_points("rhs", "step", method=method, hoists=True)
        self._rhs, self._step = (
            for_one_state(self._compiled, self._kernel, name) for name in ("rhs", "step")
        )
        self._advance = Advance(model, method)
        self._jacobians: dict[Any, Quick] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Stepper, (self.model, self.method)

    def rhs(self, t: Any, y: Any, params: Any = None) -> Floats:
        """dy/dt. It fits `scipy.integrate.solve_ivp` as it is."""
        if (result := self._rhs(t, y, 0.0, params)) is not None:
            return result
        return Arguments(self.model, t, y, 0.0, params).rates(self._kernel)

    def step(self, t: Any, y: Any, dt: Any, params: Any = None) -> Floats:
        """The state after one step, projected onto any constraints. Events are not looked for."""
        if (result := self._step(t, y, dt, params)) is not None:
            return result
        given = Arguments(self.model, t, y, dt, params)
        after = given.y.copy()
        given.call(self._kernel, "step", [given.t, after, given.dt], [])
        return given.shaped(after)

    def advance(
        self, t: Any, y: Any, t1: Any, dt: Any, params: Any = None
    ) -> tuple[Any, Floats, Any]:
        """`(t, y, event)` at `t1`, with events handled, or at an earlier terminal `event`.

        A batch runs in SIMD lanes, and gives an array of each, with an entry for each member.
        """
        return self._advance(t, y, t1, dt, params)

    def _derivative(
        self, method: str | None, t: Any, y: Any, dt: Any, params: Any, wrt: Any
    ) -> Floats:
        key = method if wrt is None else (method, *map(name_of, as_list(wrt)))
        if (quick := self._jacobians.get(key)) is None:
            columns, name = (
                Columns.of(self._compiled, wrt),
                "step_jacobian" if method else "jacobian",
            )
            kernel = self._compiled.entry_points(name, method=method)
            if len(self._jacobians) >= _MOST_BOUND_JACOBIANS:
                self._jacobians.clear()
            quick = self._jacobians[key] = for_one_state(self._compiled, kernel, name, columns)
        if (result := quick(t, y, dt, params)) is not None:
            return result
        return Arguments(self.model, t, y, dt, params).jacobian(wrt, method)

    def jacobian(self, t: Any, y: Any, params: Any = None, wrt: Any = None) -> Floats:
        """The exact derivative of `rhs` by the states, or by states and parameters in `wrt`."""
        return self._derivative(None, t, y, 0.0, params, wrt)

    def step_jacobian(self, t: Any, y: Any, dt: Any, params: Any = None, wrt: Any = None) -> Floats:
        """The exact derivative of `step` by the states, or by states and parameters in `wrt`."""
        return self._derivative(self.method, t, y, dt, params, wrt)

    def mass_matrix(self, t: Any, y: Any, params: Any = None) -> Floats:
        """M in M·a = f, as `model.mass_matrix` has it."""
        given, n = Arguments(self.model, t, y, 0.0, params), acceleration_count(self.model, params)
        matrix = np.empty((given.count, n, n))
        kernel = self._compiled.entry_points("mass_matrix", hoists=True)
        given.call(kernel, "mass_matrix", [given.t, given.y], [matrix])
        return given.shaped(matrix)

    @cached_property
    def _inverse(self) -> Kernel:
        warn_of_negative_masses(self.model)
        return self._compiled.entry_points("inverse_dynamics", hoists=True)

    def inverse_dynamics(self, t: Any, y: Any, accelerations: Any, params: Any = None) -> Floats:
        """The generalised forces M·a - f that must be added to give those accelerations.

        With 0 for them, at rest, that is what holds the model still against gravity.
        """
        n, wanted = (
            acceleration_count(self.model, params),
            real_array(accelerations, "accelerations"),
        )
        if wanted.shape[-1:] not in ((), (n,)):
            raise ModelError(
                f"accelerations has shape {wanted.shape}, but its last axis must hold the {n} "
                f"accelerations of {self.model.name}."
            )
        y = state_array(self._compiled.declared, y, "y")
        shape = common_shape(
            {"y's leading axes": y.shape[:-1], "accelerations'": wanted.shape[:-1]}
        )
        given = Arguments(self.model, t, np.broadcast_to(y, (*shape, y.shape[-1])), 0.0, params)
        wanted = np.ascontiguousarray(np.broadcast_to(wanted, (*given.shape, n))).reshape(-1, n)
        given.call(
            self._inverse,
            "inverse_dynamics",
            [given.t, given.y],
            [wanted, forces := np.empty_like(wanted)],
        )
        return given.shaped(forces)


def acceleration_count(model: Model, params: Any = None) -> int:
    """Of a model whose M and f have values."""
    compiled = compiled_of(model)
    if isinstance(compiled.declared.system, Hamiltonian):
        raise ModelError(
            f"{model.name} has momenta and no accelerations, so it has no inverse dynamics. "
            "Declare it with mc.lagrangian."
        )
    dynamics, unset = compiled.dynamics, unset_parameters(compiled, params)
    if names := listing(dynamics.params[i] for i in unset):
        raise ModelError(
            f"Masses and forces need a value for {names}, though the motion does not. Give it in "
            "params."
        )
    return len(dynamics.solved)


def warn_of_negative_masses(model: Model) -> None:
    dynamics, system = compiled_of(model).dynamics, compiled_of(model).declared.system
    if isinstance(system, Equations) and not system.mechanical:
        y, p = np.ones(len(dynamics.states)), [x or 1.0 for x in model.params.values()]
        with np.errstate(all="ignore"):
            is_reversed = (np.diag(mass_at(dynamics, 0.0, y, p)) < 0).any()
        if is_reversed:
            warnings.warn(
                f"An equation of {model.name} has a negative mass, so its force has the opposite "
                "sign. Write each as Eq(m * a, F), with the accelerations on the left.",
                stacklevel=3,
            )


def compile(model: Model, method: str = "rk4") -> Stepper:
    """Compile a model's right-hand side and step to native code."""
    return Stepper(model, method)
