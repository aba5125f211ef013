"""Small oscillations about an equilibrium."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import sympy as sp

from modelc.analysis import kinks
from modelc.analysis.equilibria import Balance, cleaned, warn_if_disturbed
from modelc.analysis.formulas import surviving_values
from modelc.analysis.modes import Spectrum
from modelc.errors import IntegrationError, ModelError, listing, unknown_name
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import Options
from modelc.mechanics.systems import Equations, name_of
from modelc.mechanics.trees import as_list, refusing_too_deep, replace_leaves
from modelc.native.kernel import Floats
from modelc.runtime.model import Model
from modelc.textbook.calculus import differentiate
from modelc.textbook.derivation import Derivation
from modelc.threads import cached_property

_MOST_MODES_SHOWN = 24
# Relative changes of the inputs, with what their effect is multiplied by to give an entry's noise.
# The first shows what the inputs' rounding does, and the second what the arithmetic's does.
_NUDGES = ((1e-9, 2e-15 / 1e-9), (1e-15, 2.0))


class Linearization:
    """δy' = A·δy + B·δu, and what follows from it.

    `frequencies` are those of the oscillations, damping included, in rad/s and ascending; a free
    motion counts as 0. Column i of `shapes` is mode i in the coordinates, and `damping[i]` its
    damping ratio. `stability` follows the largest real part of the `eigenvalues`.
    """

    _is_a_limit = False  # in one that was pickled without it

    def __init__(
        self, balance: Balance, y: Floats, exact: Mapping[int, sp.Expr], inputs: Sequence[str]
    ) -> None:
        self._balance, self._y, self._exact, self._inputs = balance, y, exact, inputs
        self._values = dict(zip(balance.model.params, balance.p.tolist(), strict=True))
        self.at = dict(zip(balance.model.states, y.tolist(), strict=True))
        self._kinked, limit = kinks.examine(balance, y)
        self._is_a_limit = limit is not None
        self.A = _cleaned_jacobian(balance, y) if limit is None else limit
        self.B = balance.jacobian(y, wrt=list(inputs))
        spectrum = Spectrum(
            self.A, balance.constraint_matrix(y), balance.compiled.declared.coordinate_count
        )
        self.eigenvalues, self.shapes = spectrum.eigenvalues, spectrum.shapes
        self.stability = spectrum.stability
        self.frequencies = spectrum.poles.imag
        self.damping = 0.0 - spectrum.poles.real / np.maximum(np.abs(spectrum.poles), 1e-300)

    @cached_property
    @refusing_too_deep()
    def model(self) -> Model:
        """The linear model of the deviations, under the same names, with symbolic parameters."""
        declared = self._balance.model._declared
        derived = Derivation(declared, tidied=True, implied=self._balance.compiled.lowering.implied)
        self._warn_if_local()
        if self._is_a_limit:
            warnings.warn(
                "The equations are smooth here only as a whole, like cos(Abs(x)), so this model "
                "lacks terms that A has. Write them without Abs or a root.",
                stacklevel=4,
            )
        values = self._values
        point = {
            x: self._exact.get(i, _recognised(self._y[i])) for i, x in enumerate(derived.states)
        }
        point |= {
            declared.parameter_symbol(name): _recognised(values[name]) for name in self._inputs
        }
        deviations = {x: sp.Dummy() for x in point}

        def at_point(exprs: Sequence[sp.Expr]) -> list[sp.Expr]:
            return replace_leaves(derived.without_inputs(exprs), point)

        def first_order(exprs: Sequence[sp.Expr]) -> list[sp.Expr]:
            changes = at_point(differentiate(derived.without_inputs(exprs), deviations))
            return replace_leaves(changes, {d: x for x, d in deviations.items()})

        force = sp.Matrix(derived.force)
        if derived.constraints:
            rows = sp.Matrix([at_point(row) for row in derived.constraint_rows])
            numeric = rows.xreplace(
                {declared.parameter_symbol(k): v for k, v in values.items()}
            ).subs(declared.time, 0)
            load = sp.Matrix(at_point(derived.force))
            force += _holding_forces(sp.Matrix(derived.constraint_rows), rows, numeric, load)
        accelerations = sp.Matrix([derived.slopes[i] for i in derived.solved])
        residuals = sp.Matrix([at_point(row) for row in derived.mass]) * accelerations - sp.Matrix(
            first_order(list(force))
        )
        has_rates = any(rate != derived.slopes[i] for i, rate in derived.kinematics.items())
        rates = first_order(list(derived.kinematics.values())) if has_rates else []
        extras = first_order(list(derived.extra_rates.values()))
        is_mechanical = declared.is_mechanical or bool(self._balance.compiled.motion.bodies)
        system = Equations(declared.system.unknowns, list(residuals), rates, is_mechanical)
        constraints = first_order(
            [speed if gap is None else gap for gap, speed in derived.constraints]
        )
        options = Options(
            name=f"{declared.options.name}_linear",
            duration=declared.options.duration,
            constraints={
                name: c
                for name, c in zip(declared.options.constraints, constraints, strict=True)
                if c != 0
            },
            initial=self._deviations(declared),
            odes=dict(zip(declared.options.odes, extras, strict=True)),
        )
        unset = {list(values)[i]: None for i in self._balance.unset}
        kept = {**values, **unset, **dict.fromkeys(self._inputs, 0.0)}
        options = surviving_values(declared, kept, system.expressions, options)
        return Model(Declaration(system, options))

    def _warn_if_local(self) -> None:
        """Coefficients taken at a number are wrong once a parameter moves the equilibrium."""
        balance, y, values = self._balance, self._y, self._values
        if any(value.free_symbols for value in self._exact.values()):
            return
        nearby = balance.jacobian(y * (1 + 1e-3))
        if np.allclose(nearby, self.A, 1e-9, 1e-12 * np.abs(self.A).max()):
            return
        moving = [
            name
            for name, value in values.items()
            if name not in self._inputs
            and not _is_whole(balance, name)
            and Balance(balance.model, values | {name: 1.01 * value}).imbalance(y)
        ]
        if moving:
            warnings.warn(
                f"This equilibrium moves with {listing(moving)}, so the linear model holds only at "
                "their present values. For one that holds at all, give `at` as expressions.",
                stacklevel=5,
            )

    def _deviations(self, declared: Declaration) -> dict[str, float]:
        """The original's start, as a deviation. Constraints would not hold there, so then none."""
        if declared.options.constraints:
            return {}
        y0 = self._balance.model.replace(params=self._values, events=[]).y0
        return dict(zip(declared.states, (y0 - self._y).tolist(), strict=True))

    def __repr__(self) -> str:
        place = (
            listing(f"{name} = {value:.6g}" for name, value in self.at.items() if value)
            or "the origin"
        )
        lines = [f"{self._balance.model.name} at {place}: {self.stability}"]
        for i, frequency in enumerate(self.frequencies[:_MOST_MODES_SHOWN]):
            entries = zip(
                self._balance.model.states, np.round(self.shapes[:, i], 4) + 0, strict=False
            )
            shape = listing(
                (f"{name} {value if value.imag else value.real:.4g}" for name, value in entries), 6
            )
            damping = f", damping ratio {self.damping[i]:.4g}" if self.damping[i] else ""
            lines.append(f"  mode {i + 1}: {frequency:.7g} rad/s{damping}; shape {shape}")
        if (
            rates := self.eigenvalues[(self.eigenvalues.imag == 0) & (self.eigenvalues != 0)].real
        ).size:
            lines.append(
                f"  growth rates without oscillation: {listing(f'{rate:.7g}' for rate in rates)}"
            )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def _holding_forces(
    rows: sp.Matrix, rows_at_rest: sp.Matrix, numeric: sp.Matrix, load: sp.Matrix
) -> sp.Matrix:
    """Jᵀλ with λ fixed at its value at rest: a rod's tension is what stiffens a pendulum."""
    matrix, chosen = np.array(numeric, dtype=float), list[int]()
    for k in range(len(matrix)):
        chosen += [k] * bool(
            np.linalg.matrix_rank(matrix[[*chosen, k]], 1e-9 * np.abs(matrix).max()) > len(chosen)
        )
    independent = rows_at_rest[chosen, :]
    return -rows[chosen, :].T * (independent * independent.T).LUsolve(independent * load)


def _recognised(value: float) -> sp.Expr:
    """Whole numbers and multiples of π/12 exactly, so that sin(π) vanishes."""
    twelfths = round(value / math.pi * 12)
    if twelfths and abs(value - twelfths * math.pi / 12) < 1e-12 * abs(value) < 1e-9:
        return twelfths * sp.pi / 12
    is_whole = abs(value - round(value)) <= 1e-13 * abs(value)
    return sp.Integer(round(value)) if is_whole else sp.Float(value)


def _cleaned_jacobian(balance: Balance, y: Floats) -> Floats:
    """A, in which an entry that rounding of the inputs explains is zero."""
    names, a = list(balance.model.params), balance.jacobian(y)
    if not np.isfinite(a).all():
        raise ModelError(
            "The equations have no finite derivative at this state, so they cannot be linearised "
            "there."
        )
    if any(
        not np.allclose(balance.jacobian(y, t), a, rtol=1e-9, atol=0) for t in balance.times[1:]
    ):
        raise ModelError(
            "The linearised equations change with time, so they have no eigenvalues. Set the "
            "drive to zero in params."
        )
    random, noise = np.random.default_rng(0), np.zeros_like(a)
    for share, weight in _NUDGES * 4:
        p = balance.p * (1 + share * random.normal(size=len(names)))
        whole = [_is_whole(balance, name) for name in names]
        params = dict(zip(names, np.where(whole, balance.p, p), strict=True))
        moved = balance.jacobian(y * (1 + share * random.normal(size=len(y))), params=params)
        noise = np.fmax(noise, np.abs(moved - a) * weight)
    return np.where(np.abs(a) <= noise, 0.0, a)


def _is_whole(balance: Balance, name: str) -> bool:
    return bool(getattr(balance.compiled.declared.assumed.get(name), "is_integer", False))


def linearize(
    model: Model, at: Any = None, inputs: Any = (), *, params: Any = None
) -> Linearization:
    """Linearise about the equilibrium `at`, in which omitted states are 0.

    `inputs` names the parameters that B is the derivative by. Values in `at` may be expressions in
    the parameters, and the symbolic model then holds for every value of those.
    """
    balance = Balance(model, params)
    balance.warn_of_samplers()
    y, names = balance.state(at, "at"), [name_of(key) for key in as_list(inputs)]
    for name in names:
        if name not in model.params:
            raise unknown_name("parameter in inputs:", name, model.params)
    try:
        imbalance = balance.imbalance(y)
    except IntegrationError as error:
        raise ModelError(f"Cannot linearise there. {error}") from None
    if imbalance and (tiny := np.flatnonzero(cleaned(y) != y)).size:
        y = cleaned(y)
        if not (imbalance := balance.imbalance(y)):
            warnings.warn(
                f"The state is an equilibrium only with {listing(model.states[i] for i in tiny)} "
                "taken as 0, so it is linearised there.",
                stacklevel=2,
            )
    if imbalance:
        raise ModelError(
            f"That state is not an equilibrium: {imbalance}. Find one with mc.equilibrium(model, "
            "guess)."
        )
    given = at.items() if isinstance(at, Mapping) else ()
    number = balance.compiled.declared.state_number
    exact = {number(key, "at"): value for key, value in given if isinstance(value, sp.Expr)}
    result = Linearization(balance, y, exact, names)
    warn_if_disturbed(balance, y)
    if kinked := [model.states[i] for i in result._kinked]:
        warnings.warn(
            f"This equilibrium is on a kink or a jump in {listing(kinked)}: the equations differ "
            "on its two sides, so no linear model holds there, and its stability may be wrong. "
            "Linearise each side's own equations, or simulate.",
            stacklevel=2,
        )
    return result
