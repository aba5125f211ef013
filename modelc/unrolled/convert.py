"""SymPy's derived equations as graphs that keep their written order and their names."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import sympy as sp

from modelc.ir.graph import ONE, Kind, Node, make, real, total
from modelc.lowering.convert import Converter
from modelc.mechanics.elements import Table
from modelc.mechanics.trees import is_leaf
from modelc.textbook.derivation import Derivation
from modelc.typeset.notation import Notation


class NamingConverter(Converter):
    """`names` collects what the model calls a value: an input, a distance, an output."""

    def __init__(self, derived: Derivation, *, for_people: bool = False) -> None:
        super().__init__(derived.declared)
        self._derived, self._notation = derived, Notation.of(derived.declared)
        self._for_people = for_people
        self._abbreviations: dict[sp.Symbol, Node] = {}
        self.names: dict[Node, str] = {}

    def graphs(self, exprs: Sequence[sp.Expr]) -> list[Node]:
        return self.convert(self._derived.without_inputs(exprs, kept=self._is_plain_input))

    def _is_plain_input(self, leaf: sp.Basic) -> bool:
        return self._derived.tidied and not isinstance(leaf, sp.Derivative)

    def with_distances(self, exprs: Sequence[sp.Expr]) -> list[Node]:
        if not self._derived.tidied:
            return self.graphs(exprs)
        shorter, meanings = self._notation.abbreviated(exprs)
        for name, root in (meaning.args for meaning in meanings):
            (squared,) = self.graphs([root.base])
            self._abbreviations[name] = squared**0.5
            self.names |= {squared: f"{name}_squared", squared**0.5: name.name}
        return self.graphs(shorter)

    def _rule(self, expr: sp.Basic, results: list[tuple[Any, bool]]) -> tuple[Any, bool]:
        if expr.is_Symbol and expr in self._abbreviations:
            return self._abbreviations[expr], True
        if is_leaf(expr) and getattr(expr, "name", None) in self.declared.inputs:
            (value,) = self.graphs(self._derived.evaluated([self.declared.inputs[expr.name]]))
            value = with_its_sign(value) if self._for_people else value
            self.names.setdefault(value, expr.name)
            return value, True
        changes = any(changing for _, changing in results)
        if expr.is_Add and self._derived.tidied:
            by_term = dict(zip(expr.args, results, strict=True))
            return total(by_term[term][0] for term in self._notation.terms(expr)), changes
        if expr.is_Mul:
            number = expr.args[0]
            if self._for_people and number.is_Rational and number.q > 2:
                return real(number.p) * _product(results[1:]) / number.q, changes
            return _product(results), changes
        return super()._rule(expr, results)

    def _lookup(self, x: Node, points: Table) -> tuple[Node, Node]:
        columns = points.xs, points.ys
        return make("lookup", (x,), Kind.REAL, columns), make(
            "lookup_slope", (x,), Kind.REAL, columns
        )


def _product(factors: Sequence[tuple[Node, bool]]) -> Node:
    """Constants first, as in -g / l * sin(theta), so that they can be multiplied out once."""
    constant, divisors, moving = ONE, {False: ONE, True: ONE}, []
    for node, changes in factors:
        exponent = node.args[1].value if node.op == "pow" else None
        if isinstance(exponent, float) and exponent < 0:
            divisors[changes] *= node.args[0] ** -exponent
        elif changes:
            moving.append(node)
        else:
            constant *= node
    if constant.op == "const" and abs(constant.value) == 1:
        return reduce(operator.mul, moving, constant) / (divisors[False] * divisors[True])
    return reduce(operator.mul, moving, constant / divisors[False]) / divisors[True]


def output_graphs(derived: Derivation) -> list[Node]:
    given = list(derived.declared.options.outputs.values())
    return NamingConverter(derived).graphs(derived.evaluated(given))


def initial_graphs(derived: Derivation) -> dict[int, Node]:
    given = derived.declared.start_values
    formulas = {i: value for i, value in given.items() if isinstance(value, sp.Expr)}
    return dict(
        zip(formulas, NamingConverter(derived).graphs(list(formulas.values())), strict=True)
    )


def with_its_sign(node: Node) -> Node:
    """For a value that gets a name: a product or a sum would take its sign away."""
    return make("whole", (node,), node.kind) if node.op == "neg" else node
