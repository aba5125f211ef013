"""A model in other units, such as dimensionless ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from modelc.analysis.formulas import surviving_values
from modelc.errors import ModelError, unknown_name
from modelc.mechanics.arguments import as_expression
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.elements import Action, Change, Event, Every, Impact
from modelc.mechanics.options import Options
from modelc.mechanics.systems import (
    Equations,
    Lagrangian,
    System,
    name_of,
    names_in,
    split_derivative,
)
from modelc.mechanics.trees import leaves, refusing_too_deep, replace_leaves
from modelc.runtime.model import Model, compiled_of
from modelc.textbook.derivation import Derivation
from modelc.textbook.tidy import spread

_UNIT = "<unit>"


class _Rescaling:
    def __init__(self, declared: Declaration, time: sp.Expr, scales: Mapping[str, sp.Expr]) -> None:
        self.declared, self.derived = declared, Derivation(declared, tidied=True)
        self.values = {
            declared.parameter_symbol(k): v for k, v in declared.params.items() if v is not None
        }
        # Square roots of the units combine only for symbols that are known to be positive.
        units = [x for x in leaves([time, *scales.values()]) if self.values.get(x, 1) > 0]
        self._positive = {x: sp.Dummy(positive=True) for x in units}
        self.time = time
        names = declared.unknowns.names
        self.units = [scales.get(names[i], sp.S.One) / time**order for i, order in declared.slots]

    def scaled(self, expr: sp.Expr, factor: sp.Expr = sp.S.One) -> sp.Expr:
        """`factor` times an expression, written in the new variables."""
        (expr,) = self.derived.evaluated([expr])
        new = {self.declared.time: self.time * self.declared.time}
        for leaf in leaves([expr]):
            group, place = self.declared.locate(leaf)
            if group in ("state", "rate"):
                new[leaf] = leaf * self.units[place] / (self.time if group == "rate" else 1)
            elif group == "input":
                new[leaf] = leaf / self.time ** split_derivative(leaf)[1]
        expr, factor = replace_leaves([*replace_leaves([expr], new), factor], self._positive)
        if not expr.is_Add or len(expr.args) < 200:
            expr = expr.replace(
                lambda e: e.is_Add and e is not expr and not e.has(sp.Piecewise), sp.factor_terms
            )
        terms = spread(
            expr, [*self.derived.states, *self.derived.slopes][len(self.derived.coordinates) :]
        ) or {expr: sp.S.One}
        result = sp.Add(*(number * (product * factor) for product, number in terms.items()))
        return replace_leaves([result], {dummy: x for x, dummy in self._positive.items()})[0]

    def constant_factor(self, expr: sp.Expr) -> sp.Expr:
        """The parameters that multiply the whole of an expression, or else its first term."""
        moving = [*self.derived.states, self.declared.time]
        for part in (sp.factor_terms(expr), sp.Add.make_args(expr)[0]):
            factor = part.as_independent(*moving, as_Add=False)[0].as_coeff_Mul()[1]
            if factor != 1:
                return factor
        return sp.S.One

    def whole_factor(self, expr: sp.Expr) -> sp.Expr:
        """An expression without its positive constant factor: the same zeros and signs."""
        factor, rest = sp.factor_terms(self.scaled(expr)).as_independent(
            *self.derived.states, self.declared.time, as_Add=False
        )
        is_positive = factor.xreplace(self.values).xreplace(self._positive).is_positive
        return rest if is_positive else factor * rest

    def system(self) -> System:
        derived, system = self.derived, self.derived.system
        speeds = [self.units[i] for i in derived.solved]
        inertias = [
            self.scaled(next(m for m in (row[i], *row, sp.S.One) if m != 0), speeds[i] ** 2)
            for i, row in enumerate(derived.mass)
        ]
        energy = self.constant_factor(inertias[0])
        if isinstance(system, Lagrangian):
            forces = [
                self.scaled(force, self.units[i] / energy) for i, force in enumerate(system.forces)
            ]
            lagrangian = self.scaled(derived.lagrangian, 1 / energy)
            dissipation = self.scaled(system.dissipation, self.time / energy)
            return Lagrangian(system.unknowns, lagrangian, forces, dissipation)
        residuals = sp.Matrix(derived.mass) * derived.accelerations - sp.Matrix(derived.force)
        has_rates = derived.has_kinematics
        rates = (
            [self.scaled(rate, self.time / self.units[i]) for i, rate in derived.kinematics.items()]
            if has_rates
            else []
        )

        def divided(energies: Sequence[sp.Expr]) -> list[sp.Expr]:
            return [
                self.scaled(r, u * self.time / e)
                for r, u, e in zip(residuals, speeds, energies, strict=True)
            ]

        # One unit of energy keeps action equal to reaction; one each may drop more parameters.
        choices = [divided([energy] * len(speeds))]
        impacts = self.declared.options.has_impacts
        if not (self.declared.options.constraints or impacts or has_rates):
            choices.append(divided([self.constant_factor(inertia) for inertia in inertias]))
        simplest = min(choices, key=lambda exprs: len(names_in(exprs)))
        return Equations(system.unknowns, simplest, rates, self.declared.is_mechanical)

    def _impact(self, given: Impact, fixed: Change) -> Impact:
        made = given._with_expressions(self.scaled)
        if given.slip is None:
            made.gap = fixed(self.whole_factor(given.gap))
        else:
            # Coulomb's law compares the forces along the two, so they keep one unit of length.
            made.gap, made.slip = fixed(made.gap), fixed(self.scaled(given.slip, self.time))
        return made

    def options(self, system: System) -> Options:
        declared, old = self.declared, self.declared.options
        constraints = {name: self.whole_factor(expr) for name, expr in old.constraints.items()}
        inputs = {name: self.scaled(expr) for name, expr in declared.inputs.items()}
        rates = declared.extra_states.items()
        odes = {declared.states[i]: self.scaled(e, self.time / self.units[i]) for i, e in rates}
        kept = names_in(
            [*system.expressions, *constraints.values(), *inputs.values(), *odes.values()]
        )
        gone = {
            x: sp.Float(value) if value % 1 else sp.Integer(value)
            for x, value in self.values.items()
            if name_of(x) not in kept
        }

        def fixed(expr: sp.Expr) -> sp.Expr:
            return replace_leaves([expr], gone)[0]

        def event(given: Action | Impact) -> Action | Impact:
            if isinstance(given, Impact):
                return self._impact(given, fixed)
            made = given._with_expressions(self.scaled)
            made.reset = {
                k: self.scaled(v, 1 / self.units[declared.state_number(k, "a reset")])
                for k, v in given.reset.items()
            }
            if isinstance(made, Every):
                made.start, made.period = made.start / self.time, made.period / self.time
            elif isinstance(made, Event) and isinstance(given, Event):
                made.expr = self.whole_factor(given.expr)
            return made._with_expressions(fixed)

        def start(values: Mapping[int, Any]) -> dict[str, sp.Expr]:
            return {
                declared.states[i]: fixed(self.scaled(sp.sympify(value), 1 / self.units[i]))
                for i, value in values.items()
            }

        duration = (
            None if old.duration is None else (old.duration / self.time).xreplace(self.values)
        )
        outputs = {name: expr for name, expr in old.outputs.items() if not name.startswith(_UNIT)}
        points = old.points.items()
        changed = {
            "duration": duration if duration is not None and sp.S(duration).is_number else None,
            "initial": start(declared.initial),
            "guess": start(declared.guess),
            "outputs": {name: fixed(self.scaled(expr)) for name, expr in outputs.items()},
            "points": {name: [fixed(self.scaled(axis)) for axis in axes] for name, axes in points},
            "shapes": [s._with_expressions(lambda e: fixed(self.scaled(e))) for s in old.shapes],
            "events": {name: event(given) for name, given in old.events.items()},
        }
        emptied = replace(
            old, params={}, initial={}, guess={}, outputs={}, functions={}, unused=(), duration=None
        )
        # What was said of the quantities may name their old units.
        labels = {name: text for name, text in old.labels.items() if name in old.points}
        emptied = replace(emptied, description="", labels=labels)
        options = replace(emptied, inputs=inputs, constraints=constraints, odes=odes).merged(
            changed
        )
        return surviving_values(declared, declared.params, system.expressions, options)


@refusing_too_deep()
def rescale(
    model: Model, time: Any = 1, scales: Mapping[Any, Any] | None = None, *, params: Any = None
) -> Model:
    """The model in t/`time` and x/`scales[x]`, under the same names.

    Parameters that drop out of the equations are gone; initial values, outputs and the drawing
    take their present values. A unit may hold a new symbol, if `params` gives it a value.
    """
    compiled_of(model)
    if not isinstance(scales, Mapping | None):
        raise ModelError("scales must be a mapping of coordinates to their units.")
    if params is not None:
        # As outputs, the units bring in any new parameter that `params` gives a value.
        units = [as_expression(given, "A unit") for given in (time, *(scales or {}).values())]
        named = {name_of(key) for key in params} if isinstance(params, Mapping) else set()
        new = {f"{_UNIT} {x}": x for x in leaves(units) if name_of(x) in named - set(model.params)}
        model = model.replace(params=params, outputs=new)
    declared = compiled_of(model).declared
    for name in declared.options.inputs:
        if isinstance(declared.parameter_symbol(name), sp.Derivative):
            raise ModelError(f"rescale does not take {name}, the rate of an input. Leave that out.")
    values = {declared.parameter_symbol(k): v for k, v in declared.params.items() if v is not None}

    def unit(given: Any, what: str) -> sp.Expr:
        expr = as_expression(given, what)
        compiled_of(model).lowering.in_parameters(expr, what)
        expr = replace_leaves(
            [expr], {x: declared.parameter_symbol(name_of(x)) for x in leaves([expr])}
        )[0]
        value = sp.sympify(expr.xreplace(values))
        if value.is_number and not value.is_positive:
            raise ModelError(f"{what} must be positive, but it is {value}.")
        return expr

    by_name = {
        name_of(key): unit(value, f"The scale of {name_of(key)}")
        for key, value in (scales or {}).items()
    }
    for name in by_name:
        if name not in declared.unknowns.names:
            raise unknown_name("coordinate in scales:", name, declared.unknowns.names)
    rescaling = _Rescaling(declared, unit(time, "The unit of time"), by_name)
    system = rescaling.system()
    return Model(Declaration(system, rescaling.options(system)))
