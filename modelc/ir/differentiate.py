"""Forward and reverse differentiation of graphs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from modelc import limits
from modelc.errors import ModelError
from modelc.ir.graph import (
    ONE,
    ZERO,
    Kind,
    Node,
    dependents,
    minimum,
    scale,
    select,
    symbol,
    total,
    walk,
)
from modelc.ir.ops import OPS, may_overflow

_LEAVES = ("const", "symbol", "variable", "load")


def chain(node: Node, tangents: Sequence[Node]) -> Node:
    """The tangent of a node, given those of its operands."""
    if node.op == "select":
        return select(node.args[0], tangents[1], tangents[2])
    return total(
        rule(tangent, node, *node.args)
        for rule, tangent in zip(OPS[node.op].chain, tangents, strict=True)
        if rule and tangent is not ZERO
    )


def forward(
    roots: Sequence[Node], seed: Callable[[Node], Node], done: dict[Node, Node] | None = None
) -> list[Node]:
    """The derivatives of `roots` in the direction that `seed` gives to each leaf."""
    done = {} if done is None else done
    for node in walk(roots, done):
        if node.kind is not Kind.REAL or node.op == "const":
            done[node] = ZERO
        elif node.op in _LEAVES:
            done[node] = seed(node)
        else:
            done[node] = chain(node, [done[arg] for arg in node.args])
    return [done[root] for root in roots]


def along(roots: Sequence[Node], direction: Mapping[Node, Node]) -> list[Node]:
    return forward(roots, lambda leaf: direction.get(leaf, ZERO))


def varied(roots: Sequence[Node]) -> list[Node]:
    """Their derivatives in the symbols `d_state`, `d_parameter` and so on, at a fixed time."""

    def seed(leaf: Node) -> Node:
        is_varied = leaf.op == "symbol" and leaf.value[0] != "time"
        return symbol(f"d_{leaf.value[0]}", leaf.value[1]) if is_varied else ZERO

    return forward(roots, seed)


def inputs_under(order: Sequence[Node], inputs: Sequence[Node]) -> dict[Node, int]:
    """For each node, the inputs that its derivative can depend on, as a set of bits."""
    bits = {leaf: 1 << i for i, leaf in enumerate(inputs)}
    for node in order:
        operands = [bits[arg] for arg in node.args] if node.kind is Kind.REAL else []
        bits[node] = reduce(operator.or_, operands, bits.get(node, 0))
    return bits


def widest_coupling(root: Node, inputs: Sequence[Node]) -> int:
    """The most inputs that meet in one nonlinear operation: a dense block of the Hessian."""
    bits = inputs_under(walk([root]), inputs)
    nonlinear = [
        node
        for node in bits
        if node.op not in ("add", "sub", "neg", "select")
        and (node.op not in ("mul", "div") or (bits[node.args[1]] and bits[node.args[0]]))
    ]
    return max((bits[node].bit_count() for node in nonlinear), default=0)


def _check_size(order: Sequence[Node], inputs: Sequence[Node]) -> None:
    """Count a Jacobian's operations first, which is far quicker than making them."""
    bits = inputs_under(order, inputs)
    work = sum(
        bits[node].bit_count()
        for node in order
        if node.op != "add" or bits[node.args[0]] & bits[node.args[1]]
    )
    if work > limits.GRAPH_NODES:
        raise ModelError(
            f"The model's derivatives need more than {limits.GRAPH_NODES:,} operations. "
            "Use fewer coupled coordinates, or mc.particles for many alike bodies."
        )


def jacobian(roots: Sequence[Node], inputs: Sequence[Node]) -> list[dict[int, Node]]:
    """Each root's nonzero derivatives by input number, from one sparse forward sweep."""
    rows: dict[Node, dict[int, Node]] = {leaf: {i: ONE} for i, leaf in enumerate(inputs)}
    order = walk(roots, rows)
    _check_size(order, inputs)
    for node in order:
        operands = [rows[arg] for arg in node.args]
        row: dict[int, Node] = {}
        if node.op == "add" and operands[0].keys().isdisjoint(operands[1]):
            row = operands[0] | operands[1]
        elif node.op not in _LEAVES and node.kind is Kind.REAL:
            columns = {column: None for operand in operands for column in operand}
            for column in columns:
                entry = chain(node, [operand.get(column, ZERO) for operand in operands])
                if entry is not ZERO:
                    row[column] = entry
        rows[node] = row
    return [dict(sorted(rows[root].items())) for root in roots]


def gradient(root: Node, inputs: Sequence[Node]) -> list[Node]:
    """The derivatives of one root by all `inputs`, from one reverse sweep."""
    active = dependents([root], set(inputs).__contains__)
    adjoints = {root: ONE}
    in_branch: set[Node] = set()
    for node in reversed(walk([root])):
        adjoint = adjoints.get(node, ZERO)
        if adjoint is ZERO or node.op in _LEAVES:
            continue
        for rule, arg in zip(OPS[node.op].chain, node.args, strict=True):
            if rule is None or arg not in active:
                continue
            if node in in_branch and node.op != "select":
                # A branch not taken has a zero adjoint, which must mask a NaN in its partials.
                share = scale(adjoint, rule(ONE, node, *node.args))
            else:
                share = rule(adjoint, node, *node.args)
            # So must the zero adjoint of a divisor that has overflowed.
            divides = node.op in ("div", "pow") and may_overflow(arg)
            if node in in_branch or node.op == "select" or divides:
                in_branch.add(arg)
            adjoints[arg] = adjoints.get(arg, ZERO) + share
    return [adjoints.get(leaf, ZERO) for leaf in inputs]


def magnitudes(
    roots: Sequence[Node], given: Mapping[Node, Node] | None = None, kept: Node | None = None
) -> list[Node]:
    """For each root, the size that machine epsilon multiplies to give its rounding error.

    A leaf's size is its value, unless it is `given`. With `kept`, no operand's size counts for
    more than that many times its distance from a pole, so that a blow-up never looks like rounding.
    """
    sizes = dict(given or {})
    for node in walk(roots, sizes):
        if node.kind is not Kind.REAL or node.op == "const":
            sizes[node] = ZERO
        elif node.op in _LEAVES:
            sizes[node] = abs(node)
        elif node.op in ("add", "sub", "neg"):
            sizes[node] = total(abs(a) if a.op == "const" else sizes[a] for a in node.args)
        else:
            op, operands = OPS[node.op], [sizes[arg] for arg in node.args]
            for k, distance in op.bounds.poles.items():
                if kept is not None and operands[k] is not ZERO:
                    operands[k] = minimum(operands[k], kept * distance(*node.args))
            sizes[node] = abs(node) + total(
                abs(rule(size, node, *node.args))
                for rule, size in zip(op.chain, operands, strict=True)
                if rule and size is not ZERO
            )
    return [sizes[root] for root in roots]
