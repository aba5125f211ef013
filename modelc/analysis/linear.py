"""Small deviations from an equilibrium or a steady motion."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from modelc.analysis.equilibration import independent_rows
from modelc.analysis.equilibria import Trim
from modelc.analysis.formulas import surviving_values
from modelc.analysis.steady import kinks
from modelc.analysis.steady.balance import Balance, cleaned, warn_if_disturbed
from modelc.analysis.steady.drift import Drift
from modelc.analysis.steady.noise import jacobian_and_noise
from modelc.analysis.steady.state_space import StateSpace
from modelc.errors import IntegrationError, ModelError, listing, unknown_name
from modelc.ir.graph import Node
from modelc.limits import TINY
from modelc.mechanics.arguments import as_expression, as_list
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import Options
from modelc.mechanics.systems import Equations, name_of
from modelc.mechanics.trees import is_leaf, refusing_too_deep, replace_leaves
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, notation_of
from modelc.runtime.quantities import graph_of
from modelc.runtime.values import overrides
from modelc.textbook.calculus import differentiate
from modelc.textbook.derivation import Derivation
from modelc.threads import cached_property
from modelc.typeset.pages import Preformatted
from modelc.typeset.printing import Text

_MOST_MODES_SHOWN = 24
# A matrix is the same at a state this share away if it changes by less than the second share.
_NEARBY, _UNCHANGED = 1e-3, 1e-9
_ROUNDING = 1e-12  # share of a value that the search for an equilibrium may leave
_WHOLE = 1e-13  # the same for a whole number to be taken as exact


class Linearization(Preformatted):
    """δy' = A·δy + B·δu in the `states` and `inputs`, and C·δy + D·δu for the `outputs`.

    `frequencies` are those of the oscillations, damping included, in rad/s and ascending; a free
    motion counts as 0. Column i of `shapes` is mode i in the coordinates, and `damping[i]` its
    damping ratio. `stability` follows the largest real part of the `eigenvalues`.
    """

    _is_a_limit = _turns = False  # in one that was pickled without them

    def __init__(
        self,
        balance: Balance,
        y: Floats,
        drift: Drift,
        exact: Mapping[int, sp.Expr],
        inputs: Sequence[str],
        outputs: Mapping[str, Node],
        minimal: bool,
    ) -> None:
        self._balance, self._y, self._exact, self._inputs = balance, y, exact, inputs
        self._values, names = balance.values, balance.model.states
        self.at = dict(zip(names, y.tolist(), strict=True))
        self._kinked, limit = kinks.examine(balance, y)
        self._is_a_limit, self._turns = limit is not None, bool(drift.turning)
        a, noise = (
            jacobian_and_noise(balance, y, is_moving=bool(drift.stations))
            if limit is None
            else (limit, 0 * limit)
        )
        system = np.hstack([a, balance.jacobian(y, wrt=list(inputs))])
        space = StateSpace(balance, y, drift, system, inputs, outputs, minimal=minimal)
        self.states = tuple(names[i] for i in space.kept)
        self.inputs, self.outputs = tuple(inputs), tuple(outputs)
        (self.A, self.B), (self.C, self.D) = (
            map(np.array, np.hsplit(matrix, [len(space.kept)]))
            for matrix in (space.system, space.readout)
        )
        spectrum = space.spectrum(noise, minimal=minimal)
        self.eigenvalues, self.shapes = spectrum.eigenvalues, spectrum.shapes
        self.stability = spectrum.stability
        self.frequencies = spectrum.poles.imag
        self.damping = 0.0 - spectrum.poles.real / np.maximum(np.abs(spectrum.poles), TINY)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle has no outputs."""
        n, m = state["B"].shape
        vars(self).update(states=tuple(state["at"]), inputs=tuple(state["_inputs"]), outputs=())
        vars(self).update({"C": np.zeros((0, n)), "D": np.zeros((0, m))} | state)

    def to_control(self) -> Any:
        """A `StateSpace` of python-control. Without outputs, the states are its outputs."""
        try:
            import control
        except ImportError as error:
            raise ModelError(
                "to_control needs python-control. Install it with: pip install control"
            ) from error
        c, d = (self.C, self.D) if self.outputs else (np.eye(len(self.A)), np.zeros(self.B.shape))
        names = {
            "states": self.states,
            "inputs": self.inputs,
            "outputs": self.outputs or self.states,
        }
        # A dot there parts a system's name from a signal's.
        labels = {kind: [name.replace(".", "_") for name in own] for kind, own in names.items()}
        return control.ss(self.A, self.B, c, d, **labels)

    @cached_property
    @refusing_too_deep()
    def model(self) -> Model:
        """The linear model of the deviations, under the same names, with symbolic parameters."""
        if self._turns:
            raise ModelError(
                "Some equations change as this motion turns, so there is no linear model of all "
                "states. Use A and B with minimal=True."
            )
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
        mass = sp.Matrix([at_point(row) for row in derived.mass])
        residuals = mass * derived.accelerations - sp.Matrix(first_order(list(force)))
        rates = first_order(list(derived.kinematics.values())) if derived.has_kinematics else []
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
        nearby = balance.jacobian(y * (1 + _NEARBY))
        if np.allclose(nearby, self.A, _UNCHANGED, _ROUNDING * np.abs(self.A).max()):
            return
        moving = [
            name
            for name, value in values.items()
            if name not in self._inputs
            and not balance.is_whole(name)
            and Drift(Balance(balance.model, values | {name: 1.01 * value}), y).fault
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


def _holding_forces(
    rows: sp.Matrix, rows_at_rest: sp.Matrix, numeric: sp.Matrix, load: sp.Matrix
) -> sp.Matrix:
    """Jᵀλ with λ fixed at its value at rest: a rod's tension is what stiffens a pendulum."""
    chosen = independent_rows(np.array(numeric, dtype=float))
    independent = rows_at_rest[chosen, :]
    return -rows[chosen, :].T * (independent * independent.T).LUsolve(independent * load)


def _recognised(value: float) -> sp.Expr:
    """Whole numbers and multiples of π/12 exactly, so that sin(π) vanishes."""
    twelfths = round(value / math.pi * 12)
    if twelfths and abs(value - twelfths * math.pi / 12) < _ROUNDING * abs(value) < _UNCHANGED:
        return twelfths * sp.pi / 12
    is_whole = abs(value - round(value)) <= _WHOLE * abs(value)
    return sp.Integer(round(value)) if is_whole else sp.Float(value)


def _label(model: Model, key: Any) -> str:
    if isinstance(key, str) or is_leaf(key := as_expression(key, "An output")):
        return name_of(key)
    return str(Text(notation_of(model)).doprint(key))


def linearize(
    model: Model,
    at: Any = None,
    inputs: Any = (),
    *,
    params: Any = None,
    outputs: Any = (),
    minimal: bool = False,
) -> Linearization:
    """Linearise about the equilibrium or steady motion `at`, in which omitted states are 0.

    `at` may be a trim, which brings its parameters. `inputs` names the parameters that B is the
    derivative by, and `outputs` are the names or expressions that C and D give. A `minimal` form
    lacks the states that constraints decide, and the coordinates on which neither the motion nor
    an output depends. Values in `at` may be expressions in the parameters, and the symbolic model
    then holds for every value of those.
    """
    if isinstance(at, Trim):
        at, params = at.state, {**at.params, **overrides(params, "params", arrays=True)}
    balance = Balance(model, params)
    balance.warn_of_samplers()
    y, names = balance.state(at, "at"), [name_of(key) for key in as_list(inputs)]
    for name in names:
        if name not in model.params:
            raise unknown_name("parameter in inputs:", name, model.params)
    if not isinstance(outputs, Mapping):
        outputs = {_label(model, key): key for key in as_list(outputs)}
    read = {str(name): graph_of(balance.compiled, key) for name, key in outputs.items()}
    try:
        drift = Drift(balance, y := balance.with_dependent_speeds(y, at))
    except IntegrationError as error:
        raise ModelError(f"Cannot linearise there. {error}") from None
    if drift.fault and (tiny := np.flatnonzero(cleaned(y) != y)).size:
        y = cleaned(y)
        if not (drift := Drift(balance, y)).fault:
            warnings.warn(
                f"The state is an equilibrium only with {listing(model.states[i] for i in tiny)} "
                "taken as 0, so it is linearised there.",
                stacklevel=2,
            )
    if drift.fault:
        raise ModelError(
            f"That state is not an equilibrium: {drift.fault}. Find one with mc.equilibrium(model, "
            "guess), or a steady motion with mc.trim, whose params belong to its state."
        )
    given = at.items() if isinstance(at, Mapping) else ()
    number = balance.compiled.declared.state_number
    exact = {number(key, "at"): value for key, value in given if isinstance(value, sp.Expr)}
    result = Linearization(balance, y, drift, exact, names, read, minimal)
    if not drift.stations:
        warn_if_disturbed(balance, y)
    if kinked := [model.states[i] for i in result._kinked]:
        warnings.warn(
            f"This equilibrium is on a kink or a jump in {listing(kinked)}: the equations differ "
            "on its two sides, so no linear model holds there, and its stability may be wrong. "
            "Linearise each side's own equations, or simulate.",
            stacklevel=2,
        )
    return result
