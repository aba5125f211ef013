"""One walk from SymPy expressions to graphs."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import sympy as sp

from modelc import limits
from modelc.errors import ModelError
from modelc.ir.differentiate import along, forward
from modelc.ir.dynamics import TIME, group_of, indices_in, rate, state
from modelc.ir.graph import ONE, ZERO, Node, apply, constant, real, select, substitute, symbol, walk
from modelc.lowering.functions import FUNCTIONS, angle_by_cases, lookup, lookup_by_cases
from modelc.lowering.sums import PartialSums, flat_sum
from modelc.mechanics.arguments import brief
from modelc.mechanics.declaration import Declaration
from modelc.mechanics.elements import NO_CURVATURE, Lookup, LookupSlope, Table
from modelc.mechanics.spelling import without_false_kinks
from modelc.mechanics.trees import fold, is_leaf

_HIGHEST_INPUT_ORDER = 16


class Converter:
    """Converts expressions in one model's symbols. Inputs stay symbols until `fill_inputs`."""

    def __init__(self, declaration: Declaration, *, shows_jumps: bool = False) -> None:
        self.declared = declaration
        self._shows_jumps = shows_jumps  # of tables and of atan2, as switches that a run locates
        self._input_names = list(declaration.options.inputs)
        self._parameter_names = list(declaration.params)
        self._input_values: dict[Node, Node] = {}
        self._being_filled: set[Node] = set()
        self.missing_rates: dict[str, None] = {}  # of held inputs, which have been taken as zero
        self.differentiated: dict[Node, str] = {}  # by the user in time, with what that was
        self.in_gap = False  # A contact has to meet each corner of its surface.
        self.sums: PartialSums | None = None  # without, terms are added in SymPy's order

    def convert(self, exprs: Sequence[sp.Basic]) -> list[Node]:
        return self.as_spelt(without_false_kinks(exprs))

    def as_spelt(self, exprs: Sequence[sp.Basic]) -> list[Node]:
        return self._ordered([node for node, _ in fold(exprs, self._rule)])

    def _ordered(self, nodes: list[Node]) -> list[Node]:
        return self.sums.ordered(nodes) if self.sums else nodes

    def _rule(self, expr: sp.Basic, results: list[tuple[Any, bool]]) -> tuple[Any, bool]:
        """The node, and whether it changes during a run."""
        if is_leaf(expr):
            leaf = self._leaf(expr)
            return leaf, group_of(leaf) != "parameter"
        if not results:
            return _atom(expr), False
        changes = any(changing for _, changing in results)
        if expr.is_Add or expr.is_Mul:
            # Constant operands come first, so that their sum or product can be hoisted.
            args = [node for node, _ in sorted(results, key=operator.itemgetter(1))]
            if expr.is_Add:
                return (flat_sum(args) if self.sums else reduce(operator.add, args)), changes
            if self.sums and args[0].op == "const":
                return args[0] * _product(args[1:]), changes
            return _product(args), changes
        return self._function(expr, [node for node, _ in results]), changes

    def _leaf(self, leaf: sp.Basic) -> Node:
        group, place = self.declared.locate(leaf)
        if group == "input":
            return self._input(*place)
        return ZERO if group == "zero" else symbol(group, place)

    def _input(self, name: str, order: int) -> Node:
        return symbol("input", self._input_names.index(name) * _HIGHEST_INPUT_ORDER + order)

    def _function(self, expr: sp.Basic, args: list[Any]) -> Any:
        if expr.is_Pow:
            return apply("exp", args[1]) if expr.base is sp.E else args[0] ** args[1]
        if isinstance(expr, sp.Tuple):
            return args
        if isinstance(expr, sp.Piecewise):
            result = real(math.nan)
            for value, condition in reversed(args):
                result = select(condition, value, result)
            return result
        if isinstance(expr, Lookup):
            return self._lookup(*args)[isinstance(expr, LookupSlope)]
        if isinstance(expr, sp.Derivative):
            (result,) = self._ordered(args[:1])
            for x in expr.variables:
                (leaf,) = self.convert([x])
                if leaf is TIME:
                    self.differentiated[result] = brief(expr.expr)
                (result,) = (
                    self.total_derivative([result])
                    if leaf is TIME
                    else along([result], {leaf: ONE})
                )
            return result
        if isinstance(expr, sp.log) and len(args) == 2:
            return apply("log", args[0]) / apply("log", args[1])
        if isinstance(expr, sp.atan2) and self._shows_jumps:
            return angle_by_cases(*args)
        if type(expr) in FUNCTIONS:
            return FUNCTIONS[type(expr)](*args)
        remedy = "Write it in elementary functions, or tabulate it with mc.interpolate."
        if isinstance(expr, sp.DiracDelta):
            remedy = (
                "Give an impulse as an mc.Event with a reset, and a kink with Max or Piecewise."
            )
        elif isinstance(expr, sp.Sum | sp.Integral | sp.Product | sp.Subs):
            remedy = (
                "SymPy's doit() leaves it standing. Give its limits as numbers, or write out its "
                "value. An integral over time is a further state of mc.ode."
            )
        raise ModelError(f"{type(expr).__name__} is not supported, in {brief(expr)}. {remedy}")

    def _lookup(self, x: Node, points: Table) -> tuple[Node, Node]:
        is_located = self._shows_jumps and len(points.xs) <= limits.POINTS_IN_A_GAP
        if not ((self.in_gap or is_located) and indices_in([x], "state")):
            return lookup(x, points)
        if len(points.xs) > limits.POINTS_IN_A_GAP:
            raise ModelError(
                f"A table in an impact's gap takes up to {limits.POINTS_IN_A_GAP} points, not "
                f"{len(points.xs):,}. Thin it out, or fit a smooth curve to it."
            )
        return lookup_by_cases(x, points)

    def check_input_derivatives(self, roots: Sequence[Node]) -> None:
        """Note them, but refuse a table's second derivative, which is nothing but impulses."""
        for name, lower in self._lower_derivatives(roots):
            if len(lower) > 1 and any(node.op == "load" for node in walk(lower[:1])):
                raise ModelError(f"The input {name} is a table. {NO_CURVATURE}")
        self.note_derivatives(roots)

    def note_derivatives(self, roots: Sequence[Node]) -> None:
        """Those of inputs and extra states, as `differentiated`."""
        for i in indices_in(roots, "rate").intersection(self.declared.extra_states):
            self.differentiated[state(i)] = self.declared.states[i]
        for name, lower in self._lower_derivatives(roots):
            self.differentiated |= {x: f"the input {name}" + "'" * k for k, x in enumerate(lower)}

    def _lower_derivatives(self, roots: Sequence[Node]) -> Iterator[tuple[str, list[Node]]]:
        """For each derivative of an input: its name, and its values at the orders below."""
        for leaf in (node for node in walk(roots) if group_of(node) == "input"):
            number, order = divmod(leaf.value[1], _HIGHEST_INPUT_ORDER)
            name = self._input_names[number]
            yield name, self.fill_inputs([self._input(name, k) for k in range(order)])

    def total_derivative(self, roots: Sequence[Node], frozen: Sequence[Node] = ()) -> list[Node]:
        """d/dt. The derivative of a state that is not itself a state is its `rate` symbol."""
        return forward(roots, self._change_of, dict.fromkeys(frozen, ZERO))

    def _change_of(self, leaf: Node) -> Node:
        group = group_of(leaf)
        if group == "state":
            unknown, order = self.declared.slots[leaf.value[1]]
            following = self.declared.slot_index.get((unknown, order + 1))
            return rate(leaf.value[1]) if following is None else state(following)
        if group == "rate":
            raise ModelError("The model needs the derivative of an acceleration. Use mc.ode.")
        if group == "input":
            return symbol(group, leaf.value[1] + 1)
        if group == "parameter":
            name = self._parameter_names[leaf.value[1]]
            return self._input(name, 1) if name in self.declared.options.inputs else ZERO
        return ONE if leaf is TIME else ZERO

    def fill_inputs(self, roots: Sequence[Node]) -> list[Node]:
        if not self._input_names:
            return list(roots)
        inputs = [node for node in walk(roots) if group_of(node) == "input"]
        return substitute(roots, {leaf: self._input_value(leaf) for leaf in inputs})

    def _input_value(self, leaf: Node) -> Node:
        number, order = divmod(leaf.value[1], _HIGHEST_INPUT_ORDER)
        name, order = self.declared.input_for(self._input_names[number], order)
        if name not in self.declared.inputs:
            if order:
                self.missing_rates[self.declared.missing_rate(name, order)] = None
            return ZERO if order else symbol("parameter", self.declared.param_index[name])
        if leaf in self._being_filled:
            raise ModelError(f"The input {name} is defined in terms of itself. Make it a state.")
        if leaf not in self._input_values:
            self._being_filled.add(leaf)
            self.note_derivatives(given := self.convert([self.declared.inputs[name]]))
            value = self.fill_inputs(given)
            for _ in range(order):
                value = self.fill_inputs(self.total_derivative(value))
            self._being_filled.remove(leaf)
            self._input_values[leaf] = value[0]
        return self._input_values[leaf]


def _atom(expr: sp.Basic) -> Any:
    if isinstance(expr, Table):
        return expr
    if expr is sp.true or expr is sp.false:
        return constant(bool(expr))
    if expr.is_Number or expr.is_NumberSymbol:
        return real(float(expr))
    if expr is sp.I or expr is sp.zoo:
        cause = "the imaginary unit I" if expr is sp.I else "a division by zero"
        raise ModelError(f"The model holds {cause}, but everything must be real and finite.")
    raise ModelError(f"{brief(expr)} is not supported in a model. Use plain symbols and numbers.")


def _product(factors: Sequence[Node]) -> Node:
    """Whole negative powers become one division."""
    above, below = ONE, ONE
    for factor in factors:
        exponent = factor.args[1].value if factor.op == "pow" else None
        if isinstance(exponent, float) and exponent < 0 and exponent % 1 == 0:
            below = below * factor.args[0] ** -exponent
        else:
            above = above * factor
    return above / below
