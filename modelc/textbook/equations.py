"""The equations as a textbook shows them, as SymPy objects, text and LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from modelc.mechanics.trees import is_function_of_time, replace_leaves
from modelc.textbook.derivation import Derivation
from modelc.threads import cached_property

_LARGEST_SOLVED_MATRIX = 3


def _equation(left: sp.Expr, right: sp.Expr) -> sp.Eq:
    return sp.Eq(left, right, evaluate=False)


class Textbook(Derivation):
    @cached_property
    def _total_force(self) -> list[sp.Expr]:
        names = self.declared.options.constraints
        multipliers = [sp.Function(f"lambda_{name}")(self.time) for name in names]
        rows = list(zip(multipliers, self.constraint_rows, strict=True))
        return [
            force + sp.Add(*(multiplier * self.tidy(row[i]) for multiplier, row in rows))
            for i, force in enumerate(self.force)
        ]

    @cached_property
    def _is_diagonal(self) -> bool:
        rows = enumerate(self.mass)
        return all((entry != 0) == (i == j) for i, row in rows for j, entry in enumerate(row))

    @cached_property
    def _dynamic(self) -> list[sp.Eq]:
        unknown = [self.slopes[i] for i in self.solved]
        rows = zip(self.mass, self._total_force, strict=True)
        if self._is_diagonal:
            return [_equation(unknown[i], self.tidy(f, row[i])) for i, (row, f) in enumerate(rows)]
        return [
            _equation(sp.Add(*(m * a for m, a in zip(row, unknown, strict=True))), force)
            for row, force in rows
        ]

    @cached_property
    def equations(self) -> list[sp.Eq]:
        rates = [(self.slopes[i], rate) for i, rate in self.rates.items()]
        return [*(_equation(*sides) for sides in rates if sides[0] != sides[1]), *self._dynamic]

    @cached_property
    def constraint_equations(self) -> list[sp.Eq]:
        return [_equation(expr, sp.S.Zero) for expr in self.declared.options.constraints.values()]

    @cached_property
    def first_order(self) -> list[sp.Eq]:
        """Each derivative that is a state becomes a function of its own, such as x_dot(t)."""
        dynamic = self._dynamic
        if not self._is_diagonal and len(self.solved) <= _LARGEST_SOLVED_MATRIX:
            matrix = sp.Matrix(self.mass)
            determinant = matrix.det(method="laplace")
            above = matrix.adjugate(method="laplace") * sp.Matrix(self._total_force)
            if determinant != 0:
                pairs = zip(self.solved, above, strict=True)
                dynamic = [_equation(self.slopes[i], top / determinant) for i, top in pairs]
        renamed = {
            x: sp.Function(name)(self.time)
            for x, name in zip(self.states, self.declared.states, strict=True)
            if isinstance(x, sp.Derivative)
        }
        changes = [sp.Derivative(renamed.get(x, x), self.time) for x in self.states]
        renamed |= {self.slopes[i]: changes[i] for i in self.solved}
        rows = {i: (changes[i], *replace_leaves([e], renamed)) for i, e in self.rates.items()}
        for i, equation in zip(self.solved, dynamic, strict=True):
            rows[i] = tuple(replace_leaves(equation.args, renamed))
        return [_equation(*rows[i]) for i in range(len(self.states))]


class _Text(StrPrinter):
    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sp.Eq):
            return f"{self._print(expr.lhs)} = {self._print(expr.rhs)}"
        if isinstance(expr, sp.Derivative):
            return self._print(expr.expr) + "'" * int(expr.derivative_count)
        if isinstance(expr, sp.Float):
            return f"{float(expr):.12g}"
        return str(expr.name if is_function_of_time(expr) else super()._print(expr, **options))


class _Latex(LatexPrinter):
    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sp.Derivative) and expr.derivative_count <= 3:
            head, mark, tail = self._print(expr.expr).partition("_")
            text = "\\" + "d" * int(expr.derivative_count) + f"ot{{{head}}}{mark}{tail}"
        elif is_function_of_time(expr) and not isinstance(expr, sp.Derivative):
            text = self._print(sp.Symbol(expr.name))
        else:
            return str(super()._print(expr, **options))
        return f"{text}^{{{options['exp']}}}" if options.get("exp") else text

    def _print_Pow(self, expr: sp.Pow) -> str:
        if is_function_of_time(expr.base) and expr.exp.is_Integer and expr.exp > 0:
            return f"{self._print(expr.base)}^{{{expr.exp}}}"
        return str(super()._print_Pow(expr))


def as_text(expr: sp.Basic) -> str:
    """With primes for time derivatives, and no (t)."""
    return str(_Text().doprint(expr))


def as_latex(expr: sp.Basic) -> str:
    """With dots for time derivatives, and no (t)."""
    return str(_Latex().doprint(expr))


def aligned_latex(equations: Sequence[sp.Eq]) -> str:
    rows = [f"{as_latex(eq.lhs)} &= {as_latex(eq.rhs)}" for eq in equations]
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"
