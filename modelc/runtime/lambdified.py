"""Step functions on `sympy.lambdify`, from SymPy's own derivation of the equations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy as sp

from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.systems import Particles
from modelc.mechanics.trees import refusing_too_deep
from modelc.methods.catalogue import METHODS
from modelc.motion.projector import constrained_inverse
from modelc.native.kernel import Floats
from modelc.runtime.model import Model
from modelc.runtime.stepper import Arguments, BaseStepper
from modelc.textbook.calculus import differentiate, jacobian
from modelc.textbook.derivation import Derivation
from modelc.textbook.numeric import numeric_function

Evaluator = Callable[[Floats, Floats, Floats], Floats]  # of rows of times, states and parameters

MODULES = ("numpy", "scipy", "math")  # all served by NumPy, so that batches always work
_NEWTON_STEPS = 4  # of a projection: each squares a step's drift
_EPSILON = float(np.finfo(float).eps)


class Lambdified(BaseStepper):
    """`rhs` and `step` in NumPy, for `y` of shape (..., n), which is left unchanged."""

    def __init__(self, model: Model, method: str, modules: str) -> None:
        super().__init__(model, method)
        if self._method.tableau is None or self._method.adaptive:
            fixed = listing(name for name, m in METHODS.items() if m.tableau and not m.adaptive)
            raise ModelError(
                f"mc.lambdify takes the explicit fixed-step methods ({fixed}). For {method}, use "
                "mc.compile."
            )
        first = modules[0] if isinstance(modules, list | tuple) and modules else modules
        self._modules = getattr(first, "__name__", first)
        if self._modules not in MODULES:
            raise unknown_name("module", modules, MODULES)
        self._tableau = self._method.tableau
        self._times = [float(c) for c in self._tableau.c]
        declared = self._compiled.declared
        self._params = [declared.parameter_symbol(name) for name in declared.params]
        self._is_constrained = bool(declared.options.constraints)
        self._bodies = self._compiled.motion.bodies
        if isinstance(declared.system, Particles):
            self._prepare_pairs(declared.system)
        else:
            implied = self._compiled.lowering.implied
            self._prepare(Derivation(declared, tidied=False, implied=implied))

    def __reduce__(self) -> tuple[Any, ...]:
        return Lambdified, (self.model, self.method, self._modules)

    def _prepare(self, derived: Derivation) -> None:
        def evaluator(exprs: Sequence[Any], *shape: int) -> Evaluator:
            flat = [e for row in exprs for e in row] if len(shape) == 2 else exprs
            function = numeric_function(
                [derived.time, *derived.states, *self._params], derived.without_inputs(flat)
            )

            def evaluate(t: Floats, y: Floats, p: Floats) -> Floats:
                table = np.empty((len(flat), len(y)))
                for row, value in zip(table, function(t, *y.T, *p.T), strict=True):
                    row[:] = value
                return table.T.reshape(len(y), *shape)

            return evaluate

        self._explicit, self._solved = list(derived.rates), derived.solved
        n, m = len(self._solved), len(derived.constraints)
        self._rates = evaluator(list(derived.rates.values()), len(self._explicit))
        self._mass, self._force = evaluator(derived.mass, n, n), evaluator(derived.force, n)
        if self._is_constrained:
            gaps = [sp.S.Zero if gap is None else gap for gap, _ in derived.constraints]
            speeds = [speed for _, speed in derived.constraints]
            self._rows = evaluator(derived.constraint_rows, m, n)
            self._bias = evaluator(derived.time_derivative(speeds), m)
            self._gaps, self._speeds = evaluator(gaps, m), evaluator(speeds, m)
            self._normals = evaluator(jacobian(gaps, derived.coordinates), m, len(self._explicit))

    def _prepare_pairs(self, system: Particles) -> None:
        (slope,) = differentiate([system.potential], {system.pair[0]: sp.S.One})
        pulls = [sp.factor_terms(2 * slope) / mass for mass in system.pair[1:]]
        self._pulls = numeric_function([system.unknowns.time, *system.pair, *self._params], pulls)

    def _pair_slope(self, t: Floats, y: Floats, p: Floats) -> Floats:
        half = y.shape[1] // 2
        places = y[:, :half].reshape(len(y), self._bodies, half // self._bodies)
        accelerations = np.zeros_like(places)
        for i in range(self._bodies - 1):
            apart = places[:, i + 1 :] - places[:, i : i + 1]
            pair = (apart**2).sum(axis=2), p[:, i : i + 1], p[:, i + 1 : self._bodies]
            first, second = self._pulls(t[:, None], *pair, *p.T[..., None])
            accelerations[:, i] += (np.expand_dims(first, -1) * apart).sum(axis=1)
            accelerations[:, i + 1 :] -= np.expand_dims(second, -1) * apart
        return np.hstack([y[:, half:], accelerations.reshape(len(y), half)])

    def _slope(self, given: Arguments, t: Floats, y: Floats) -> Floats:
        p = given.p
        if self._bodies:
            return self._pair_slope(t, y, p)
        mass, slope = self._mass(t, y, p), np.empty_like(y)
        if self._is_constrained:
            y, rows = y.copy(), self._rows(t, y, p)
            y[:, self._solved] += _constrained(mass, rows, 0.0, self._speeds(t, y, p))
            force, bias = self._force(t, y, p), self._bias(t, y, p)
            slope[:, self._solved] = _constrained(mass, rows, force, bias)
        else:
            slope[:, self._solved] = _solve(given, mass, self._force(t, y, p))
        slope[:, self._explicit] = self._rates(t, y, p)
        return slope

    def _project(self, t: Floats, y: Floats, p: Floats) -> None:
        count = len(self._explicit)
        euclidean = np.tile(np.eye(count), (len(y), 1, 1))
        for _ in range(_NEWTON_STEPS):
            metric = self._mass(t, y, p) if count == len(self._solved) else euclidean
            y[:, :count] += _constrained(metric, self._normals(t, y, p), 0.0, self._gaps(t, y, p))
        mass, rows = self._mass(t, y, p), self._rows(t, y, p)
        y[:, self._solved] += _constrained(mass, rows, 0.0, self._speeds(t, y, p))

    def rhs(self, t: Any, y: Any, params: Any = None) -> Floats:
        """dy/dt. It fits `scipy.integrate.solve_ivp` as it is."""
        given = Arguments(self.model, t, y, 0.0, params)
        with np.errstate(all="ignore"):
            return given.shaped(self._slope(given, given.t, given.y))

    def step(self, t: Any, y: Any, dt: Any, params: Any = None) -> Floats:
        """The state after one step, projected onto any constraints. Events are not looked for."""
        given = Arguments(self.model, t, y, dt, params)
        slopes: list[Floats] = []

        def moved(weights: Any) -> Floats:
            slope = sum(float(weight) * slopes[j] for j, weight in weights.items())
            return given.y + given.dt[:, None] * slope

        with np.errstate(all="ignore"):
            for c, weights in zip(self._times, self._tableau.a, strict=True):
                slopes.append(self._slope(given, given.t + c * given.dt, moved(weights)))
            after = moved(self._tableau.b)
            if self._is_constrained:
                self._project(given.t + given.dt, after, given.p)
        return given.shaped(after)


def _solve(given: Arguments, mass: Floats, force: Floats) -> Floats:
    n = force.shape[1]
    diagonal = np.diagonal(mass, axis1=1, axis2=2)
    is_diagonal = not mass[:, ~np.eye(n, dtype=bool)].any()
    is_singular = (diagonal == 0).any(axis=1)
    if not is_diagonal:
        rows, columns = (np.abs(mass).max(axis=axis, keepdims=True) for axis in (2, 1))
        sizes = np.linalg.svd(np.nan_to_num(mass / np.sqrt(rows * columns)), compute_uv=False)
        is_singular = np.isfinite(mass).all(axis=(1, 2)) & (sizes[:, -1] <= n * _EPSILON)
    if is_singular.any():
        raise given.failure(int(np.argmax(is_singular)))
    solved = force / diagonal if is_diagonal else np.linalg.solve(mass, force[..., None])[..., 0]
    return np.asarray(solved, dtype=float)


def _constrained(mass: Floats, rows: Floats, force: Any, offset: Floats) -> Floats:
    """x in M·x = force + Jᵀλ and J·x = -offset, where J may have redundant rows."""
    count, _, n = rows.shape
    known = np.hstack([np.broadcast_to(force, (count, n)), -offset])
    return np.asarray((constrained_inverse(mass, rows)[1] @ known[..., None])[:, :n, 0])


@refusing_too_deep()
def lambdify(model: Model, method: str = "rk4", modules: str = "numpy") -> Lambdified:
    """Build a model's right-hand side and step on `sympy.lambdify`, without LLVM."""
    return Lambdified(model, method, modules)
