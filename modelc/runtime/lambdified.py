"""Step functions in Python and in array libraries, from SymPy's own derivation of the equations."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MethodType
from typing import Any

import numpy as np
import sympy as sp

from modelc.errors import ModelError, listing, unknown_name
from modelc.ir.dynamics import indices_in, rate, state
from modelc.ir.graph import Node, real, substitute
from modelc.limits import EPSILON
from modelc.mechanics.arguments import as_mapping
from modelc.mechanics.systems import name_of
from modelc.mechanics.trees import refusing_too_deep
from modelc.methods.catalogue import METHODS
from modelc.runtime.model import Model
from modelc.runtime.stepper import Arguments, BaseStepper
from modelc.runtime.values import Broadcast, parameter_values, plain_parameters
from modelc.textbook.derivation import Derivation
from modelc.unrolled.branches import for_differentiation
from modelc.unrolled.convert import initial_graphs, output_graphs
from modelc.unrolled.equations import Unrolled
from modelc.unrolled.functions import Code, whole_step
from modelc.unrolled.libraries import LIBRARIES
from modelc.unrolled.pairs import MOST_WRITTEN_OUT, PairSums

_SERVED_BY_NUMPY = ("numpy", "scipy", "math")  # so that batches always work
MODULES = tuple(dict.fromkeys([*_SERVED_BY_NUMPY, *LIBRARIES]))

Evaluate = Callable[[Any, Any, Any, Sequence[Any]], Any]  # of t, the state, dt and the parameters


class Lambdified(BaseStepper):
    """`rhs` and `step` for `y` of shape (..., n), which is left unchanged."""

    def __init__(self, model: Model, method: str, modules: str) -> None:
        super().__init__(model, method)
        if self._method.tableau is None or self._method.adaptive:
            fixed = listing(name for name, m in METHODS.items() if m.tableau and not m.adaptive)
            raise ModelError(
                f"mc.lambdify takes the explicit fixed-step methods ({fixed}). For {method}, use "
                "mc.compile."
            )
        first = modules[0] if isinstance(modules, list | tuple) and modules else modules
        self._modules = str(getattr(first, "__name__", first)).partition(".")[0]
        if self._modules not in MODULES:
            raise unknown_name("module", modules, MODULES)
        self._is_numpy = self._modules in _SERVED_BY_NUMPY
        self._spelling = "numpy" if self._is_numpy else self._modules
        self._library, self._tableau = LIBRARIES[self._spelling](), self._method.tableau
        declared = self._compiled.declared
        self._defaults = list(self._compiled.lowering.defaults.values())
        self._formulas: dict[float, Unrolled] = {}
        self._evaluators: dict[tuple[str, float], Evaluate] = {}
        self._batches: dict[str, Callable[[Broadcast], list[Any]]] = {}
        self._has_pair_sums = (
            self._compiled.motion.bodies > MOST_WRITTEN_OUT and self._spelling != "casadi"
        )
        if self._has_pair_sums:
            self._sums = PairSums(declared, self._tableau, self._spelling, self._library)
        elif self._is_numpy:
            # One state is far quicker in Python's floats than in NumPy's. As methods, they pickle.
            for name in ("rhs", "step"):
                if not (code := self._code(name, "math")).needs_arrays:
                    function = code.for_one_state(name, getattr(self, name), self._numbers)
                    vars(self)[name] = MethodType(function, self)
        else:
            self._unrolled(EPSILON)  # so that a model which cannot be written out is refused now

    def __reduce__(self) -> tuple[Any, ...]:
        return Lambdified, (self.model, self.method, self._modules)

    def _unrolled(self, epsilon: float) -> Unrolled:
        """The damping of redundant constraints depends on the precision."""
        if epsilon not in self._formulas:
            self._formulas[epsilon] = Unrolled(self._compiled.lowering, epsilon, for_people=False)
        return self._formulas[epsilon]

    def _code(self, name: str, spelling: str, epsilon: float = EPSILON) -> Code:
        def prepared(roots: Sequence[Node] | None) -> list[Node]:
            return list(roots or ()) if self._is_numpy else for_differentiation(roots or ())

        n, declared = len(self.model.states), self._compiled.declared
        if name == "outputs":  # of the states, and after them their rates
            nodes = output_graphs(Derivation(declared, tidied=False))
            roots = prepared(substitute(nodes, {rate(i): state(n + i) for i in range(n)}))
            return Code(roots, spelling, 2 * n, len(self._defaults))
        if name == "initial":
            formulas, numbers = (
                initial_graphs(Derivation(declared, tidied=False)),
                self._compiled.lowering.initial_numbers,
            )
            roots = prepared([formulas.get(i, real(x)) for i, x in enumerate(numbers)])
            return Code(roots, spelling, n, len(self._defaults))
        model = self._unrolled(epsilon)
        roots = prepared(model.rates)
        if name == "step":
            corrections = prepared(model.positions_corrected), prepared(model.velocities_corrected)
            roots = whole_step(self._tableau, roots, *corrections)
        return Code(roots + [model.is_singular] * self._is_numpy, spelling, n, len(self._defaults))

    def _numbers(self, params: Any) -> Sequence[float]:
        return plain_parameters(self._compiled, params) or parameter_values(self._compiled, params)

    def _evaluator(self, name: str, epsilon: float = EPSILON) -> Evaluate:
        if self._has_pair_sums and name in ("rhs", "step"):
            return self._sums.rhs if name == "rhs" else self._sums.step
        if (name, epsilon) not in self._evaluators:
            code, library = self._code(name, self._spelling, epsilon), self._library
            constants, values = code.constants(library.namespace), code.values(library.namespace)

            def evaluate(t: Any, y: Any, dt: Any, p: Sequence[Any]) -> Any:
                number = partial(library.number, like=y)
                return values(
                    t, dt, *library.parts(y), *constants(*p, number=number), number=number
                )

            self._evaluators[name, epsilon] = evaluate
        return self._evaluators[name, epsilon]

    def _for_batches(self, name: str) -> Callable[[Broadcast], list[Any]]:
        code, namespace = self._code(name, "numpy"), self._library.namespace
        constants, values = code.constants(namespace), code.for_a_batch(namespace)
        return lambda given: values(
            given.t, given.dt, given.y, given.shape, *constants(*map(np.float64, given.params))
        )

    def _in_numpy(self, name: str, t: Any, y: Any, dt: Any, params: Any) -> Any:
        given = Broadcast(self._compiled, t, y, dt, params)
        with np.errstate(all="ignore"):
            if self._has_pair_sums:
                p = list(map(np.float64, given.params))
                found = self._evaluator(name)(given.t, given.y, given.dt, p)
                return np.array(np.broadcast_to(found, (*given.shape, found.shape[-1])))
            if name not in self._batches:
                self._batches[name] = self._for_batches(name)
            *values, is_singular = self._batches[name](given)
        if np.count_nonzero(is_singular) and math.prod(given.shape):
            member = int(np.argmax(np.broadcast_to(is_singular, given.shape)))
            raise Arguments(self.model, t, y, dt, params).failure(member)
        result = np.empty((*given.shape, len(values)))
        for i, value in enumerate(values):
            result[..., i] = value
        return result

    def _in_library(self, name: str, t: Any, y: Any, dt: Any, params: Any) -> Any:
        """Its values pass unchecked, since they may be symbols."""
        library, states = self._library, self.model.states
        if library.size(y := library.state(y)) != len(states):
            raise ModelError(
                f"y has shape {tuple(y.shape)}, but its last axis must hold the {len(states)} "
                f"states: {listing(states)}."
            )
        given = as_mapping({} if params is None else params)
        own = _of_the_library(given)
        checked = {**given, **dict.fromkeys(own, 1.0)} if own else given
        p = parameter_values(self._compiled, checked, unchecked=set(map(name_of, own)))
        for key, value in own.items():
            p[self._compiled.declared.param_index[name_of(key)]] = value
        t, dt, *p = (library.number(value, y) for value in (t, dt, *p))
        like = library.parts(y)[0]

        def evaluated(name: str, y: Any) -> Any:
            found = self._evaluator(name, library.epsilon(y))(t, y, dt, p)
            return library.joined(found, like) if isinstance(found, list) else found

        if name != "outputs":
            return evaluated(name, y)
        needs_rates = indices_in(self._compiled.dynamics.outputs.values(), "rate")
        both = [*library.parts(y), *library.parts(evaluated("rhs", y) if needs_rates else y)]
        return library.parts(evaluated(name, library.joined(both, like)))

    def initial(self, params: Any = None) -> Any:
        """The initial state; as the library's own value, if a parameter is one."""
        if self._is_numpy or not _of_the_library(as_mapping(params)):
            return super().initial(params)
        if self._compiled.dynamics.constraints:
            raise ModelError(
                f"{self._modules} cannot see through the search for an initial state on the "
                "constraints. Give initial() plain numbers."
            )
        return self._in_library("initial", 0.0, [0.0] * len(self.model.states), 0.0, params)

    def rhs(self, t: Any, y: Any, params: Any = None) -> Any:
        """dy/dt. It fits `scipy.integrate.solve_ivp` as it is."""
        return (self._in_numpy if self._is_numpy else self._in_library)("rhs", t, y, 0.0, params)

    def step(self, t: Any, y: Any, dt: Any, params: Any = None) -> Any:
        """The state after one step, projected onto any constraints. Events are not looked for."""
        return (self._in_numpy if self._is_numpy else self._in_library)("step", t, y, dt, params)

    def outputs(self, t: Any, y: Any, params: Any = None) -> Mapping[Any, Any]:
        """The outputs by name."""
        names = self._compiled.dynamics.outputs
        if self._is_numpy:
            return super().outputs(t, y, params)
        values = self._in_library("outputs", t, y, 0.0, params) if names else []
        return dict(zip(names, values, strict=True))  # which JAX can look into


def _of_the_library(params: Any) -> dict[Any, Any]:
    items = params.items() if isinstance(params, Mapping) else ()
    return {
        key: value
        for key, value in items
        if not (np.isscalar(value) or isinstance(value, sp.Basic | None))
    }


@refusing_too_deep()
def lambdify(model: Model, method: str = "rk4", modules: str = "numpy") -> Lambdified:
    """Write a model's right-hand side and step as Python functions, without LLVM.

    With `modules` "jax", "torch" or "casadi" they are made of that library's own operations.
    """
    return Lambdified(model, method, modules)
