"""Rewrite formulas so that another library's derivatives of them are ours.

A library that differentiates `where(c, a, b)` multiplies the slope of the branch not taken by
zero, and zero times NaN is NaN. Selecting, unlike multiplying, does drop a NaN. So each value
enters a branch that could hold one through a selection of its own.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from modelc.ir.dynamics import group_of
from modelc.ir.graph import (
    ONE,
    ZERO,
    Kind,
    Node,
    apply,
    dependents,
    is_finite,
    select,
    substitute,
    transform,
    walk,
)
from modelc.ir.ops import Hazard, hazards_of, is_whole_power, may_overflow


def for_differentiation(roots: Sequence[Node]) -> list[Node]:
    return transform(transform(roots, _as_selection), _gated)


def _as_selection(node: Node) -> Node:
    """With the mean of both slopes at a kink, and no infinite slope of a length that is zero."""
    if node.op in ("max", "min"):
        a, b = node.args
        first, second = (a > b, a < b) if node.op == "max" else (a < b, a > b)
        return select(first, a, select(second, b, 0.5 * (a + b)))
    if node.op == "abs":
        return select(node.args[0].eq(0), ZERO, node.args[0] * apply("sign", node.args[0]))
    if node.op == "div" and may_overflow(node.args[1]):  # as a logistic function's does
        return select(abs(node.args[1]).eq(math.inf) & is_finite(node.args[0]), ZERO, node)
    if is_whole_power(node) and node.args[1].value < 0 and may_overflow(node.args[0]):
        return select(abs(node.args[0]).eq(math.inf), ZERO, node)
    if node.op == "pow" and node.args[1].op != "const":
        base, exponent = node.args
        return select(base.eq(0) & (exponent > 0), select(exponent.eq(1), base, ZERO), node)
    is_root = node.op == "pow" and node.args[1].op == "const" and 0 < node.args[1].value < 1
    return select(node.args[0].eq(0), ZERO, node) if is_root and _is_a_size(node.args[0]) else node


def _is_a_size(node: Node, depth: int = 12) -> bool:
    """Whether it is built of squares and absolute values, so that it only touches zero."""
    if is_whole_power(node):
        return bool(node.args[1].value % 2 == 0)
    if node.op == "select":
        return node.args[1] is ZERO
    if node.op in ("add", "mul", "div") and depth:
        inner = [_is_a_size(arg, depth - 1) for arg in node.args]
        return all(inner) if node.op == "add" else any(inner)
    return False


def _can_fail(node: Node) -> bool:
    is_reciprocal = is_whole_power(node) and node.args[1].value < 0
    return (
        node.op in ("div", "atan2", "mod", "solve")
        or is_reciprocal
        or hazards_of(node) is not Hazard.NONE
    )


def _gated(node: Node) -> Node:
    if node.op != "select" or node.kind is not Kind.REAL:
        return node
    condition, then, otherwise = node.args
    return select(condition, _entered(then, condition, True), _entered(otherwise, condition, False))


def _entered(branch: Node, condition: Node, is_taken_if: bool) -> Node:
    risky = dependents([branch], _can_fail)
    inputs = dependents([branch], lambda node: group_of(node) is not None)
    edge = (
        arg
        for node in walk([branch])
        if node in risky and node.kind is Kind.REAL
        for arg in node.args
    )
    entering = [arg for arg in edge if arg not in risky and arg in inputs and arg.kind is Kind.REAL]
    gates = {x: select(condition, *((x, ONE) if is_taken_if else (ONE, x))) for x in entering}
    return substitute([branch], gates)[0]
