"""The Legendre transform: from a Lagrangian to H, and to the same model in the momenta."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.elements import Action, Impact
from modelc.mechanics.open_functions import in_sympys_form
from modelc.mechanics.systems import (
    Equations,
    Hamiltonian,
    System,
    names_in,
    unknowns_of,
    with_expressions,
)
from modelc.mechanics.trees import leaves, postorder, replace_leaves
from modelc.textbook.calculus import jacobian
from modelc.textbook.derivation import Derivation
from modelc.textbook.fractions import quotient
from modelc.textbook.tidy import tidy

_LARGEST_INVERTED = 5  # coupled coordinates; the inverse's length grows as their factorial


class Legendre:
    """For an L that is quadratic in the velocities or, as in relativity, the root of that."""

    def __init__(self, derived: Derivation) -> None:
        self._derived, self._declared = derived, derived.declared
        self._speeds = [derived.states[i] for i in derived.solved]
        names = [f"p_{name}" for name in self._declared.system.unknowns.names]
        for name in names:
            if name in (*self._declared.states, *self._declared.params, *self._declared.inputs):
                raise ModelError(f"The momentum {name} needs that name, which is taken. Rename it.")
        is_plain = derived.coordinates[0].is_Symbol
        self.momenta = [sp.Symbol(n) if is_plain else sp.Function(n)(derived.time) for n in names]
        # Each is a momentum less its value at rest. It is not multiplied out, as p - qA is not.
        self._kinetic = [sp.Dummy() for _ in names]
        offsets = self._at_rest(derived.momenta)
        kinetic = dict(
            zip(
                self._kinetic,
                (p - a for p, a in zip(self.momenta, offsets, strict=True)),
                strict=True,
            )
        )
        (self.hamiltonian,) = replace_leaves([self._in_kinetic_momenta()], kinetic)

    def _at_rest(self, exprs: Sequence[sp.Expr]) -> list[sp.Expr]:
        return replace_leaves(exprs, dict.fromkeys(self._speeds, sp.S.Zero))

    def _moves(self, *exprs: sp.Expr) -> bool:
        return not set(self._speeds).isdisjoint(leaves(exprs))

    def _hessian(self, expr: sp.Expr) -> sp.Matrix | None:
        """None unless the expression is quadratic in the velocities."""
        matrix = sp.Matrix(jacobian(jacobian([expr], self._speeds)[0], self._speeds))
        matrix = matrix.applyfunc(self._derived.tidy)
        is_smooth = not any(
            p.is_Function and self._moves(p) for p in postorder([expr]) if p not in self._speeds
        )
        return matrix if is_smooth and not self._moves(*matrix) else None

    def _in_kinetic_momenta(self) -> sp.Expr:
        derived, lagrangian = self._derived, self._derived.lagrangian
        if (mass := self._hessian(lagrangian)) is not None:
            return self._inverse_form(mass, 2) + derived.tidy(-self._at_rest([lagrangian])[0])
        # L = a·√(b + v·Q·v) + (linear terms) gives H = -a·√b·√(1 - p·Q⁻¹·p/a²) + ...
        roots = [
            p for p in postorder([lagrangian]) if p.is_Pow and p.exp is sp.S.Half and self._moves(p)
        ]
        if len(set(roots)) == 1:
            root, mark = roots[0], sp.Dummy()
            marked = lagrangian.xreplace({root: mark})
            ((a,),), rest = jacobian([marked], [mark]), marked.xreplace({mark: sp.S.Zero})
            form, (b, *slopes) = (
                self._hessian(root.base),
                self._at_rest([root.base, *jacobian([root.base], self._speeds)[0]]),
            )
            is_linear = (others := self._hessian(rest)) is not None and others.is_zero_matrix
            is_plain = not (self._moves(a) or a.has(mark) or any(slope != 0 for slope in slopes))
            if form is not None and is_linear and is_plain and b != 0:
                inside = 1 + self._inverse_form(form, -(a**2) / 2)
                return -a * sp.sqrt(b) * sp.sqrt(inside) + derived.tidy(-self._at_rest([rest])[0])
        raise ModelError(
            "The momenta cannot be solved for the velocities here: L is neither quadratic in them "
            "nor the root of such a form with a constant term. model.energy is H in the "
            "velocities; if you know it in the momenta, give it to mc.hamiltonian."
        )

    def _inverse_form(self, matrix: sp.Matrix, divisor: sp.Expr) -> sp.Expr:
        """p·matrix⁻¹·p / divisor, with one fraction for each group of coupled coordinates."""
        moving = {*self._derived.states, *self._kinetic, self._derived.time}

        def tidied(expr: sp.Expr) -> sp.Expr:
            return tidy(expr, self._kinetic, moving)

        terms = []
        for group in matrix.connected_components():
            if len(group) > _LARGEST_INVERTED:
                raise ModelError(
                    f"H needs the inverse of a mass matrix that couples {len(group)} coordinates, "
                    f"and is written out for up to {_LARGEST_INVERTED}. model.energy is H in the "
                    "velocities, and model.momenta gives the momenta."
                )
            block, p = matrix[group, group], sp.Matrix([self._kinetic[i] for i in group])
            determinant = self._derived.tidy(block.det(method="laplace"))
            if determinant == 0:
                raise ModelError(
                    "The mass matrix is singular, so the momenta do not decide the velocities and "
                    "there is no H. Give each coordinate a kinetic energy of its own."
                )
            above = tidied(p.dot(block.adjugate(method="laplace") * p) if group[1:] else p[0] ** 2)
            terms.append(
                quotient(
                    above, sp.Mul(divisor, determinant, evaluate=not determinant.is_Add), tidied
                )
            )
        return sp.Add(*terms)

    def declaration(self) -> Declaration:
        """The whole model, in the coordinates and the momenta."""
        derived, declared, old = self._derived, self._declared, self._declared.options
        if old.constraints or old.has_impacts:
            raise ModelError(
                "A model in the momenta takes no constraints or impacts. Write L in independent "
                "coordinates, or leave those out with model.replace(constraints=[], events=[])."
            )
        (speeds,) = jacobian([self.hamiltonian], self.momenta)
        new = dict(zip(self._speeds, speeds, strict=True))
        new |= {derived.motion[v]: sp.Derivative(e, derived.time) for v, e in new.items()}

        def converted(expr: sp.Expr) -> sp.Expr:
            return replace_leaves(derived.evaluated([expr]), new)[0]

        events = {name: self._event(event) for name, event in old.events.items()}
        initial, is_timed = self._initial()
        options = replace(old, events=events, initial=initial, guess={}, functions={})
        options = replace(options, starts_at_zero=old.starts_at_zero or is_timed)
        options = options.with_expressions(lambda expr: _public(converted(expr)))
        system = self._system(speeds, [converted(force) for force in derived.applied_forces])
        return Declaration(with_expressions(system, _public), options, declared.params)

    def _system(self, speeds: Sequence[sp.Expr], forces: Sequence[sp.Expr]) -> System:
        coordinates, h = self._derived.coordinates, self.hamiltonian
        objects = [*coordinates, *self.momenta]
        unknowns = replace(unknowns_of(objects, [1] * len(objects)), time=self._derived.time)
        if all(force == 0 for force in forces):
            return Hamiltonian(unknowns, h)
        rates = [sp.Derivative(p, self._derived.time) for p in self.momenta]
        rows = zip(rates, jacobian([h], coordinates)[0], forces, strict=True)
        return Equations(
            unknowns, [rate + slope - force for rate, slope, force in rows], speeds, energy=h
        )

    def _event(self, event: Action | Impact) -> Action:
        """A reset of the velocities, or of the positions, is one of the momenta as well."""
        assert isinstance(event, Action)
        derived, number = self._derived, self._declared.state_number
        after = {derived.states[number(k, "a reset")]: value for k, value in event.reset.items()}
        before = derived.without_inputs(derived.momenta)
        changes = zip(self.momenta, before, replace_leaves(before, after), strict=True)
        reset = {x: value for x, value in after.items() if x not in self._speeds}
        reset |= {p: value for p, old, value in changes if value != old}
        made = copy.copy(event)
        made.reset = reset
        return made

    def _initial(self) -> tuple[dict[str, float | sp.Expr], bool]:
        """The values, and whether they hold only at t = 0."""
        derived, declared = self._derived, self._declared
        given = declared.start_values
        start = {x: sp.S(given.get(i, 0) or 0) for i, x in enumerate(derived.states)}
        momenta = derived.without_inputs(derived.momenta)
        values = replace_leaves(momenta, start | {derived.time: sp.S.Zero})
        initial = {declared.states[i]: v for i, v in given.items() if i not in derived.solved}
        for p, value in zip(self.momenta, values, strict=True):
            if not set(declared.open_inputs).isdisjoint(names_in([value])):
                raise ModelError(
                    f"The initial value of {p.name} depends on an input that is left open. Give "
                    "that in inputs first; model.hamiltonian does not need it."
                )
            if value.has(sp.nan, sp.zoo, sp.I):
                if not given:  # there is no start to convert
                    return {}, False
                raise ModelError(
                    f"{p.name} has no value at the initial state. Give another in initial."
                )
            if value != 0:
                initial[p.name] = float(value) if value.is_number else value
        return initial, derived.time in leaves(momenta)


def _public(expr: sp.Expr) -> sp.Expr:
    return in_sympys_form([expr])[0]
