"""Switches that multiply each other, as sign(u)·sign(v) does.

What each adds to the motion then depends on the others' shares. So the equations take those as a
mode, and are the mean over all sides with each switch on its other one for its share of the time.
"""

from __future__ import annotations

import operator
from collections.abc import Container, Sequence
from functools import reduce

from modelc.ir.dynamics import Dynamics, group_of, indices_in
from modelc.ir.graph import Kind, Node, dependents, rebuild, substitute, symbol, walk


def _is_linear(node: Node, sources: Container[Node]) -> bool:
    """In those of its operands that are among the sources."""
    held = [arg in sources for arg in node.args]
    if node.op in ("mul", "scale"):
        return not all(held)
    if node.op in ("div", "select"):
        return not held[node.op == "div"]
    return node.op in ("add", "sub", "neg")


def are_entangled(frozen: Dynamics) -> bool:
    """Whether the jumps of the switches that can stick, and of the contacts, fail to add up."""
    inertia = [*frozen.inertia, *(x for row in frozen.rows for x in row.row.values())]
    if (
        indices_in(inertia, "sliding_side")
        and len(indices_in(frozen.roots, "sliding_side")) + len(frozen.contacts) > 1
    ):
        return True
    sides: dict[Node, int] = {}  # the switches under each node that has any, as bits
    for node in walk(frozen.roots):
        own = 1 << node.value[1] if group_of(node) == "sliding_side" else 0
        if bits := reduce(operator.or_, (sides.get(arg, 0) for arg in node.args), own):
            if bits.bit_count() > 1 and not _is_linear(node, sides):
                return True
            sides[node] = bits
    return False


def mixed(roots: Sequence[Node]) -> list[Node]:
    """A linear op takes the mean of its operands, so only the others are written twice."""
    for j in sorted(indices_in(roots, "sliding_side")):
        side, share = symbol("sliding_side", j), symbol("share", j)
        under = dependents(roots, {side}.__contains__)
        order = [node for node in walk(roots) if node in under and node.kind is Kind.REAL]
        mean: dict[Node, Node] = {}
        for node, other in zip(order, substitute(order, {side: -side}), strict=True):
            if _is_linear(node, under):
                mean[node] = rebuild(node, tuple(mean.get(arg, arg) for arg in node.args))
            else:
                mean[node] = node + share * (other - node)
        roots = [mean.get(root, root) for root in roots]
    return list(roots)
