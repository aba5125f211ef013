"""The equations as a textbook shows them, in SymPy."""

from __future__ import annotations

import sympy as sp

from modelc.mechanics.trees import printed_size, replace_leaves
from modelc.textbook.derivation import Derivation
from modelc.textbook.fractions import factored, quotient, shares_a_divisor
from modelc.threads import cached_property
from modelc.typeset.notation import Notation

_LARGEST_SOLVED_MATRIX = 3
_LONGEST_DIVISOR = (
    600  # parts; cancelling in more would take long, and gain nothing that one can read
)


def equation(left: sp.Expr, right: sp.Expr) -> sp.Eq:
    return sp.Eq(left, right, evaluate=False)


class Textbook(Derivation):
    @cached_property
    def notation(self) -> Notation:
        return Notation.of(self.declared)

    def divided(self, above: sp.Expr, below: sp.Expr) -> sp.Expr:
        """As one fraction, unless `below` is a plain product that cancels from some terms."""
        if printed_size([below]) > _LONGEST_DIVISOR:
            return above / below
        factors = sp.Mul.make_args(simplest := factored(below, self.tidy))
        if not any(factor.as_base_exp()[0].is_Add for factor in factors):
            terms = self.tidy(above, simplest)
            if simplest.is_number or not shares_a_divisor(terms):
                return terms
        return quotient(self._short(above), below, self.tidy)

    @cached_property
    def constraint_forces(self) -> list[sp.Expr]:
        names = self.declared.options.constraints
        multipliers = [sp.Function(f"lambda_{name}")(self.time) for name in names]
        rows = list(zip(multipliers, self.constraint_rows, strict=True))
        return [
            sp.Add(*(multiplier * self.tidy(row[i]) for multiplier, row in rows))
            for i in range(len(self.solved))
        ]

    @cached_property
    def _total_force(self) -> list[sp.Expr]:
        return [own + added for own, added in zip(self.force, self.constraint_forces, strict=True)]

    @cached_property
    def is_diagonal(self) -> bool:
        rows = enumerate(self.mass)
        return all((entry != 0) == (i == j) for i, row in rows for j, entry in enumerate(row))

    @cached_property
    def dynamic(self) -> list[sp.Eq]:
        unknown = [self.slopes[i] for i in self.solved]
        rows = zip(self.mass, self._total_force, strict=True)
        if self.is_diagonal:
            return [
                equation(unknown[i], self.divided(f, row[i])) for i, (row, f) in enumerate(rows)
            ]
        return [
            equation(sp.Add(*(m * a for m, a in zip(row, unknown, strict=True))), force)
            for row, force in rows
        ]

    @cached_property
    def equations(self) -> list[sp.Eq]:
        rates = [(self.slopes[i], rate) for i, rate in self.kinematics.items()]
        extras = [equation(self.slopes[i], rate) for i, rate in self.extra_rates.items()]
        return [
            *(equation(*sides) for sides in rates if sides[0] != sides[1]),
            *self.dynamic,
            *extras,
        ]

    @cached_property
    def constraint_equations(self) -> list[sp.Eq]:
        given = self.evaluated(list(self.declared.options.constraints.values()))
        return [equation(expr, sp.S.Zero) for expr in given]

    def _short(self, expr: sp.Expr) -> sp.Expr:
        return self.tidy(expr) if printed_size([expr]) <= _LONGEST_DIVISOR else expr

    @cached_property
    def first_order(self) -> list[sp.Eq]:
        """Each derivative that is a state becomes a function of its own, such as x_dot(t)."""
        dynamic = self.dynamic
        if not self.is_diagonal and len(self.solved) <= _LARGEST_SOLVED_MATRIX:
            matrix = sp.Matrix(self.mass)
            determinant = self._short(matrix.det(method="laplace"))
            above = matrix.adjugate(method="laplace") * sp.Matrix(self._total_force)
            if determinant != 0:
                is_short = printed_size(list(above)) <= _LONGEST_DIVISOR
                pairs = zip(self.solved, above, strict=True)
                dynamic = [
                    equation(
                        self.slopes[i],
                        self.divided(self._short(top), determinant)
                        if is_short
                        else top / determinant,
                    )
                    for i, top in pairs
                ]
        renamed = {
            x: sp.Function(name)(self.time)
            for x, name in zip(self.states, self.declared.states, strict=True)
            if isinstance(x, sp.Derivative)
        }
        changes = [sp.Derivative(renamed.get(x, x), self.time) for x in self.states]
        renamed |= {self.slopes[i]: changes[i] for i in self.solved}
        rows = {i: (changes[i], *replace_leaves([e], renamed)) for i, e in self.rates.items()}
        for i, row in zip(self.solved, dynamic, strict=True):
            rows[i] = tuple(replace_leaves(row.args, renamed))
        return [equation(*rows[i]) for i in range(len(self.states))]
