"""Native step functions."""

from __future__ import annotations

import math
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modelc.errors import IntegrationError, unknown_name
from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import as_list
from modelc.motion.status import Status
from modelc.native.kernel import Floats, Invocation, Kernel
from modelc.runtime import failures
from modelc.runtime.model import Model, Named, compiled_of
from modelc.runtime.plan import Plan
from modelc.runtime.quantities import Quantities
from modelc.runtime.simulate import SingleRun
from modelc.runtime.values import (
    Broadcast,
    Start,
    columns,
    parameter_values,
    state_array,
)
from modelc.unrolled.functions import PLAIN_NUMBERS


class Arguments:
    """A stepper call's arguments, broadcast against each other, one row for each state."""

    def __init__(self, model: Model, t: Any, y: Any, dt: Any, params: Any) -> None:
        self.compiled = compiled_of(model)
        given = Broadcast(self.compiled, t, y, dt, params)
        self.params, self.shape = given.params, given.shape
        self.count, n = math.prod(self.shape), given.y.shape[-1]
        self.y = np.broadcast_to(given.y, (*self.shape, n)).copy().reshape(self.count, n)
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
        declared, n = self.compiled.declared, self.y.shape[1]
        places = declared.state_index | {key: n + i for key, i in declared.param_index.items()}
        wanted = list(declared.states) if wrt is None else [name_of(key) for key in as_list(wrt)]
        for key in wanted:
            if key not in places:
                raise unknown_name("state or parameter in wrt:", key, places)
        chosen = np.array([places[key] for key in wanted], dtype=np.int64)
        first, count = (int(chosen.min()), int(np.ptp(chosen)) + 1) if wanted else (0, 0)
        matrix = np.empty((self.count, n, count))
        name, dt = ("step_jacobian", [self.dt]) if method else ("jacobian", [])
        kernel = self.compiled.entry_points(name, method=method)
        self.call(
            kernel, name, [self.t, self.y, *dt], [np.array([first]), np.array([count]), matrix]
        )
        return self.shaped(matrix[..., chosen - first])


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


class _Workbench:
    """Buffers bound once to `rhs` and `step`, since taking addresses costs more than a step."""

    def __init__(self, kernel: Kernel, n: int) -> None:
        self.buffer = bytearray(8 * (2 * n + 2))
        t, dt, y, dydt = np.split(np.frombuffer(self.buffer)[None], [1, 2, n + 2], axis=1)
        self.y: Floats = y[0]
        self.dydt: Floats = dydt[0]
        self.p = np.zeros(kernel.constants_size)
        self.prepare = Invocation(kernel, "prepare", 1, [self.p[None]])
        self.rhs = Invocation(kernel, "rhs", 1, [t, y, self.p[None], dydt])
        self.step = Invocation(kernel, "step", 1, [t, y, dt, self.p[None]])
        self.rhs_status, self.step_status = (
            memoryview(call.results[0].data) for call in (self.rhs, self.step)
        )
        self.values: Sequence[Any] | None = None

    def load(self, values: Sequence[Any]) -> None:
        self.p[: len(values)] = self.values = values
        self.prepare()


class Stepper(BaseStepper):
    """A model's right-hand side and step in native code. Threads may share one.

    `y` has shape (..., n) and is left unchanged. `params` is a mapping of overrides.
    """

    def __init__(self, model: Model, method: str) -> None:
        super().__init__(model, method)
        self._kernel = self._compiled.entry_points("rhs", "step", method=method, hoists=True)
        self._defaults = list(self._compiled.lowering.defaults.values())
        self._lacks_defaults = None in self._defaults
        self._pack = struct.Struct(f"{len(model.states) + 2}d").pack_into
        self._idle: list[_Workbench] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Stepper, (self.model, self.method)

    def _workbench(self, t: Any, y: Any, dt: Any, params: Any) -> _Workbench | None:
        """Loaded with one state, or None if the arguments need the general path."""
        values: Sequence[Any] = self._defaults
        if params is not None or self._lacks_defaults:
            values = parameter_values(self._compiled, params, arrays=True)
            if any(type(value) is not float for value in values):
                return None
        try:
            bench = self._idle.pop()
        except IndexError:
            bench = _Workbench(self._kernel, len(self.model.states))
        try:
            if type(y) is np.ndarray:
                y = y.tolist() if y.ndim == 1 else None
            elif type(y) not in (list, tuple) or not PLAIN_NUMBERS.issuperset(map(type, y)):
                y = None
            if type(t) in PLAIN_NUMBERS and type(dt) in PLAIN_NUMBERS and t - t == dt - dt:
                self._pack(bench.buffer, 0, t, dt, *y)
                if values is not bench.values:
                    bench.load(values)
                return bench
        except (TypeError, struct.error):
            pass
        self._idle.append(bench)
        return None

    def rhs(self, t: Any, y: Any, params: Any = None) -> Floats:
        """dy/dt. It fits `scipy.integrate.solve_ivp` as it is."""
        if bench := self._workbench(t, y, 0.0, params):
            bench.rhs.entry(bench.rhs.address)
            result, failed = bench.dydt.copy(), bench.rhs_status[0]
            self._idle.append(bench)
            if not failed:
                return result
        return Arguments(self.model, t, y, 0.0, params).rates(self._kernel)

    def step(self, t: Any, y: Any, dt: Any, params: Any = None) -> Floats:
        """The state after one step, projected onto any constraints. Events are not looked for."""
        if bench := self._workbench(t, y, dt, params):
            bench.step.entry(bench.step.address)
            result, failed = bench.y.copy(), bench.step_status[0]
            self._idle.append(bench)
            if not failed:
                return result
        given = Arguments(self.model, t, y, dt, params)
        after = given.y.copy()
        given.call(self._kernel, "step", [given.t, after, given.dt], [])
        return given.shaped(after)

    def advance(
        self, t: float, y: Any, t1: float, dt: float | None, params: Any = None
    ) -> tuple[float, Floats, str | int | None]:
        """`(t, y, event)` at `t1`, with events handled, or at an earlier terminal `event`."""
        dt = None if self._method.adaptive and dt == 0 else dt
        plan = Plan(self._compiled, (t, t1), dt, self.method, t_eval=())
        whole = state_array(self._compiled.declared, y, "y")
        by_name = dict(zip(self.model.states, whole.T, strict=True))
        (p,), (state,) = Start(self._compiled, by_name, params).as_given(slice(0, 1))
        run = SingleRun(self.model, plan, p, state).finish()
        return run.t_final, run.final, run.event

    def jacobian(self, t: Any, y: Any, params: Any = None, wrt: Any = None) -> Floats:
        """The exact derivative of `rhs` by the states, or by states and parameters in `wrt`."""
        return Arguments(self.model, t, y, 0.0, params).jacobian(wrt)

    def step_jacobian(self, t: Any, y: Any, dt: Any, params: Any = None, wrt: Any = None) -> Floats:
        """The exact derivative of `step` by the states, or by states and parameters in `wrt`."""
        return Arguments(self.model, t, y, dt, params).jacobian(wrt, self.method)


def compile(model: Model, method: str = "rk4") -> Stepper:
    """Compile a model's right-hand side and step to native code."""
    return Stepper(model, method)
