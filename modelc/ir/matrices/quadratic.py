"""The part of a graph that is quadratic in some unknowns, with the sharing that it was written in.

A kinetic energy is a sum of products of velocities of bodies. Each of those is linear in those of
the body before it, and in the speed of one joint. Multiplying that out would give the mass matrix,
and lose the structure.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from modelc.ir.graph import ONE, ZERO, Node, real, total, walk
from modelc.ir.ops import OPS

Row = Mapping[int, Node]  # coefficients, by the number of a variable


class Product(NamedTuple):
    weight: Node
    first: int
    second: int


@dataclass(frozen=True)
class QuadraticForm:
    """The sum of its `products`. The first `size` variables are the unknowns, and have empty rows.

    Each later variable is the combination of earlier ones that its row gives.
    """

    size: int
    rows: Sequence[Row]
    products: Sequence[Product]

    @property
    def graphs(self) -> list[Node]:
        coefficients = (c for row in self.rows for c in row.values())
        return list(dict.fromkeys([*coefficients, *(p.weight for p in self.products)]))

    def with_graphs(self, new: Mapping[Node, Node]) -> QuadraticForm:
        rows = [{x: new[c] for x, c in row.items()} for row in self.rows]
        products = [p._replace(weight=new[p.weight]) for p in self.products]
        return QuadraticForm(self.size, rows, products)

    def gradient(self, unknowns: Sequence[Node]) -> list[Node]:
        """Its Hessian times a vector."""
        values = list(unknowns)
        for row in self.rows[self.size :]:
            values.append(total(c * values[x] for x, c in row.items()))
        slopes = [ZERO] * len(values)
        for weight, first, second in self.products:
            slopes[first] += weight * values[second]
            slopes[second] += weight * values[first]
        for z in reversed(range(self.size, len(values))):
            for x, c in self.rows[z].items():
                slopes[x] += c * slopes[z]
        return slopes[: self.size]


def quadratic_part(root: Node, unknowns: Sequence[Node]) -> QuadraticForm | None:
    """None unless the root is a polynomial of the second degree in the unknowns, as written."""
    order, degree = walk([root]), dict.fromkeys(unknowns, 1)
    for node in order:
        if node not in degree:
            degree[node] = _degree(node, [degree[arg] for arg in node.args])
            if degree[node] > 2:
                return None

    def partials(node: Node) -> Iterator[tuple[Node, Node]]:
        """Operands of a lower degree add nothing to the Hessian."""
        for rule, arg in zip(OPS[node.op].chain, node.args, strict=True):
            if rule and degree[arg] == degree[node]:
                yield arg, rule(ONE, node, *node.args)

    weights, pairs = {root: ONE} if degree[root] == 2 else {}, []
    for node in (node for node in reversed(order) if node in weights):
        factors = node.args[:1] * 2 if node.op == "pow" else node.args
        if all(degree[factor] == 1 for factor in factors):
            pairs.append((weights[node], *factors))
        else:
            for arg, partial in partials(node):
                weights[arg] = weights.get(arg, ZERO) + weights[node] * partial

    number = {unknown: i for i, unknown in enumerate(unknowns)}
    rows: list[dict[int, Node]] = [{} for _ in unknowns]
    needed = set(walk(factor for _, *factors in pairs for factor in factors))
    for node in order:
        if node in needed and degree[node] == 1 and node not in number:
            number[node], row = len(rows), dict[int, Node]()
            for arg, partial in partials(node):
                row[number[arg]] = row.get(number[arg], ZERO) + partial
            rows.append(row)
    products = [Product(weight, number[a], number[b]) for weight, a, b in reversed(pairs)]
    return QuadraticForm(len(unknowns), rows, products)


def _degree(node: Node, operands: Sequence[int]) -> int:
    """3 stands for any other dependence."""
    if not any(operands):
        return 0
    if node.op in ("add", "sub", "neg"):
        return max(operands)
    if node.op == "mul":
        return sum(operands)
    if node.op == "div" and not operands[1]:
        return operands[0]
    return 2 * operands[0] if node.op == "pow" and node.args[1] is real(2) else 3
