"""A declaration's equations of motion in SymPy, in the user's own symbols."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import Any

import sympy as sp

from modelc import limits
from modelc.errors import ModelError
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.spelling import without_false_kinks
from modelc.mechanics.systems import (
    Equations,
    Hamiltonian,
    Lagrangian,
    Particles,
    split_derivative,
)
from modelc.mechanics.trees import is_symbol, leaves, replace_leaves
from modelc.textbook.calculus import carry_out_derivatives, differentiate, jacobian
from modelc.textbook.potential import potential
from modelc.textbook.tidy import tidy
from modelc.threads import cached_property


class Derivation:
    """y' = `rates` for some states, and `mass`·u' = `force` for the `solved` states u.

    With `tidied`, the results are put in textbook form, which takes longer. The constraints named
    in `implied` restrict no speed, and so have no row.
    """

    def __init__(
        self, declaration: Declaration, *, tidied: bool, implied: Collection[Any] = ()
    ) -> None:
        self.declared = declaration
        self.tidied, self._implied = tidied, implied
        unknowns = declaration.unknowns
        self.time = declaration.time
        self.states = [declaration.state_symbol(i) for i in range(len(declaration.states))]
        self.slopes = [unknowns.symbol(i, order + 1) for i, order in declaration.slots]
        self.motion = dict(zip(self.states, self.slopes, strict=True))
        self.coordinates = self.states[: declaration.coordinate_count]
        speeds = self.states[len(self.coordinates) : len(self.states) - unknowns.extras]
        self._fast = {*speeds, *self.slopes}
        self._moving = {*self.states, *self.slopes, self.time}
        self.solved = declaration.solved

    @cached_property
    def system(self) -> Lagrangian | Hamiltonian | Equations:
        given = self.declared.system
        return _written_out(self.declared, given) if isinstance(given, Particles) else given

    @property
    def accelerations(self) -> sp.Matrix:
        """The rates of the solved states, as a column."""
        return sp.Matrix([self.slopes[i] for i in self.solved])

    @property
    def has_kinematics(self) -> bool:
        """Whether a coordinate's rate is more than its own velocity, as with Kane's speeds."""
        return any(rate != self.slopes[i] for i, rate in self.kinematics.items())

    def tidy(self, expr: sp.Expr, divisor: sp.Expr = sp.S.One) -> sp.Expr:
        return tidy(expr, self._fast, self._moving, divisor) if self.tidied else expr / divisor

    def evaluated(self, exprs: Sequence[sp.Expr]) -> list[sp.Expr]:
        return carry_out_derivatives(without_false_kinks(exprs), self.motion, self.time)

    def time_derivative(self, exprs: Sequence[sp.Expr]) -> list[sp.Expr]:
        """d/dt, without the terms in the solved states' own derivatives."""
        still = {self.states[i]: sp.S.Zero for i in self.solved}
        return differentiate(
            exprs, still | {self.states[i]: e for i, e in self.rates.items()}, self.time
        )

    def without_inputs(
        self, exprs: Sequence[sp.Expr], kept: Callable[[sp.Basic], bool] = lambda _: False
    ) -> list[sp.Expr]:
        """With each input replaced by what it stands for, but for those that are `kept`."""
        new = {}
        for leaf in leaves(exprs):
            base, order = split_derivative(leaf)
            name, order = self.declared.input_for(base.name, order)
            if name in self.declared.inputs and not kept(leaf):
                value = self.without_inputs(self.evaluated([self.declared.inputs[name]]))
                for _ in range(order):
                    value = self.without_inputs(differentiate(value, self.motion, self.time))
                new[leaf] = value[0]
            elif order and name in self.declared.params:
                new[leaf] = sp.S.Zero
        return replace_leaves(exprs, new)

    @cached_property
    def lagrangian(self) -> sp.Expr:
        assert isinstance(self.system, Lagrangian)
        return self.tidy(self.evaluated([self.system.lagrangian])[0])

    @cached_property
    def momenta(self) -> list[sp.Expr]:
        return jacobian([self.lagrangian], [self.states[i] for i in self.solved])[0]

    @cached_property
    def applied_forces(self) -> list[sp.Expr]:
        """The generalised forces of a Lagrangian system, dissipation included."""
        assert isinstance(self.system, Lagrangian)
        dissipation, *forces = self.evaluated([self.system.dissipation, *self.system.forces])
        (drag,) = jacobian([dissipation], [self.states[i] for i in self.solved])
        return [force - d for force, d in zip(forces, drag, strict=True)]

    @cached_property
    def rates(self) -> dict[int, sp.Expr]:
        return self.kinematics | self.extra_rates

    @cached_property
    def extra_rates(self) -> dict[int, sp.Expr]:
        given = self.declared.extra_states
        rates = dict(zip(given, self.evaluated(list(given.values())), strict=True))
        for _ in given:
            known = {self.slopes[i]: rate for i, rate in (self.kinematics | rates).items()}
            rates = dict(zip(given, replace_leaves(list(rates.values()), known), strict=True))
        return rates

    @cached_property
    def kinematics(self) -> dict[int, sp.Expr]:
        if isinstance(self.system, Hamiltonian):
            momenta = [self.states[i] for i in self.solved]
            (slopes,) = jacobian(self.evaluated([self.system.hamiltonian]), momenta)
            return dict(enumerate(map(self.tidy, slopes)))
        if isinstance(self.system, Equations) and self.system.rates:
            return dict(enumerate(self.system.rates))
        slopes = self.slopes[: len(self.system.unknowns.states)]
        return {i: slope for i, slope in enumerate(slopes) if i not in self.solved}

    @cached_property
    def _mass_and_force(self) -> tuple[list[list[sp.Expr]], list[sp.Expr]]:
        system, n = self.system, len(self.solved)
        if isinstance(system, Hamiltonian):
            (slopes,) = jacobian(self.evaluated([system.hamiltonian]), self.coordinates)
            return sp.eye(n).tolist(), [-slope for slope in slopes]
        accelerations = [self.slopes[i] for i in self.solved]
        if isinstance(system, Equations):
            residuals = self.evaluated(system.residuals)
        else:
            (pulls,) = jacobian([self.lagrangian], self.coordinates)
            changes = self.time_derivative(self.momenta)
            terms = zip(changes, pulls, self.applied_forces, strict=True)
            residuals = [change - pull - applied for change, pull, applied in terms]
        mass = jacobian(residuals, accelerations)
        if isinstance(system, Lagrangian):
            inertia = jacobian(self.momenta, [self.states[i] for i in self.solved])
            rows = zip(mass, inertia, strict=True)
            mass = [[a + b for a, b in zip(*pair, strict=True)] for pair in rows]
        known = {self.slopes[i]: rate for i, rate in self.extra_rates.items()}
        at_rest = replace_leaves(residuals, known | dict.fromkeys(accelerations, sp.S.Zero))
        return mass, [-residual for residual in at_rest]

    @cached_property
    def mass(self) -> list[list[sp.Expr]]:
        return [[self.tidy(entry) for entry in row] for row in self._mass_and_force[0]]

    @cached_property
    def force(self) -> list[sp.Expr]:
        return [self.tidy(entry) for entry in self._mass_and_force[1]]

    @cached_property
    def constraints(self) -> list[tuple[sp.Expr | None, sp.Expr]]:
        """Each constraint on the positions, if it is holonomic, and on the velocities."""
        given, speeds = self.declared.options.constraints, {self.states[i] for i in self.solved}
        exprs = self.without_inputs(self.evaluated(list(given.values())))
        exprs = replace_leaves(exprs, {self.slopes[i]: rate for i, rate in self.rates.items()})
        found = []
        for name, expr in zip(given, exprs, strict=True):
            position = expr if speeds.isdisjoint(leaves([expr])) else None
            (rate,) = (
                [expr] if position is None else self.without_inputs(self.time_derivative([expr]))
            )
            found.append((position, sp.S.Zero if name in self._implied else rate))
        return found

    @cached_property
    def constraint_rows(self) -> list[list[sp.Expr]]:
        return jacobian([c[1] for c in self.constraints], [self.states[i] for i in self.solved])

    @cached_property
    def energy(self) -> sp.Expr | None:
        system = self.system
        speeds = [self.states[i] for i in self.solved]
        if isinstance(system, Hamiltonian):
            return system.hamiltonian
        if isinstance(system, Lagrangian):
            doubled = sp.Add(*(v * p for v, p in zip(speeds, self.momenta, strict=True)))
            return self.tidy(doubled - self.lagrangian)
        if not system.mechanical or system.rates:
            return system.energy
        entries = ((m, i, j) for i, row in enumerate(self.mass) for j, m in enumerate(row))
        kinetic = sp.Add(*(m * speeds[i] * speeds[j] / 2 for m, i, j in entries))
        return kinetic + self.potential

    @cached_property
    def potential(self) -> sp.Expr:
        def excluded(leaf: sp.Expr) -> bool:
            return leaf not in self.coordinates and (leaf in self._moving or not is_symbol(leaf))

        return potential(self._mass_and_force[1], self.coordinates, excluded)


def _written_out(declaration: Declaration, system: Particles) -> Lagrangian:
    count, d = len(system.bodies), system.dimensions
    if count > limits.DISPLAY_BODIES:
        raise ModelError(
            f"Symbolic forms are written out for up to {limits.DISPLAY_BODIES} bodies, not "
            f"{count}. Runs, and run.energy, work for any number."
        )
    symbol = system.unknowns.symbol
    masses = [declaration.parameter_symbol(f"m_{body}") for body in system.bodies]
    terms = [masses[i // d] * symbol(i, 1) ** 2 / 2 for i in range(count * d)]
    for i, j in combinations(range(count), 2):
        squared = sp.Add(*((symbol(i * d + k) - symbol(j * d + k)) ** 2 for k in range(d)))
        pair = dict(zip(system.pair, (squared, masses[i], masses[j]), strict=True))
        terms.append(-replace_leaves([system.potential], pair)[0])
    added = system.accelerations or [sp.S.Zero] * (count * d)
    forces = [masses[i // d] * acceleration for i, acceleration in enumerate(added)]
    return Lagrangian(system.unknowns, sp.Add(*terms), forces, sp.S.Zero)
