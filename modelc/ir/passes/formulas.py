"""Cut a statement's graph into formulas, and tell which are alike but for their inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from modelc.ir.graph import Kind, Node, walk

_DEEPEST = 24  # levels of operations; what is deeper is a long sum, whose terms may still be alike


def is_element(node: Node) -> bool:
    return node.op == "load" and node.args[0].op == "const"


def _is_never_looped(node: Node) -> bool:
    """Straight-line code packs sines into vectors, and each look-up goes to a place of its own."""
    return node.op in ("sin", "cos") or (node.op == "load" and not is_element(node))


@dataclass(eq=False)
class Formula:
    """A node, with all under it that nothing else reads. It goes to a `target`, if it has one."""

    root: Node
    target: Node | None
    inputs: Sequence[Node]  # numbers, elements of arrays, and the roots of other formulas
    size: int
    shape: Hashable


def formulas_of(values: Sequence[Node], targets: Sequence[Node | None]) -> list[Formula]:
    """Each comes after those that it reads. A value without a target is to be read later."""
    order = walk(values)
    roots = _roots(order, values, targets)
    found = [_formula(node, None, roots) for node in order if node in roots]
    pairs = zip(values, targets, strict=True)
    return found + [_formula(v, target, roots) for v, target in pairs if target is not None]


def _is_worth_storing(node: Node) -> bool:
    is_cheap = is_element(node) or node.op == "neg" or not node.args
    return node.kind is Kind.REAL and not is_cheap


def _roots(
    order: Sequence[Node], values: Sequence[Node], targets: Sequence[Node | None]
) -> set[Node]:
    """The nodes that several formulas read, and those under and above a sine or a long sum."""
    counts = Counter([*values, *(arg for node in order for arg in node.args)])
    depths: dict[Node, int] = {}
    for node in order:
        depths[node] = 1 + max((depths[arg] * (counts[arg] == 1) for arg in node.args), default=0)
    several = -1
    owners = {
        value: k if counts[value] == 1 and targets[k] is not None else several
        for k, value in enumerate(values)
    }
    roots: set[Node] = set()
    for node in reversed(order):
        stands_alone = _is_never_looped(node) or depths[node] > _DEEPEST
        if _is_worth_storing(node) and (owners[node] == several or stands_alone):
            owners[node] = len(values) + len(roots)
            roots.add(node)
        owner = several if stands_alone else owners[node]
        for arg in node.args:
            owners[arg] = owner if owners.get(arg, owner) == owner else several
    return roots


class _Inputs(Container[Node]):
    """Where the formula for a root ends."""

    def __init__(self, roots: set[Node], own: Node | None) -> None:
        self._roots, self._own = roots, own

    def __contains__(self, node: Any) -> bool:
        is_number = node.op == "const" and node.kind is Kind.REAL
        return is_number or is_element(node) or (node in self._roots and node is not self._own)


def _formula(root: Node, target: Node | None, roots: set[Node]) -> Formula:
    inner = walk([root], _Inputs(roots, root if target is None else None))
    numbers = {node: k for k, node in enumerate(inner)}
    inputs = [
        x for x in dict.fromkeys(arg for node in inner for arg in node.args) if x not in numbers
    ]
    inputs = inputs if inner else [root]
    numbers |= {node: -1 - k for k, node in enumerate(inputs)}
    shape = (
        None if target is None else target.value,
        *(node.value if node.op == "load" else node.op == "const" for node in inputs),
        *(
            (node.op, node.value, *map(numbers.get, node.args)) if node.args else node
            for node in inner
        ),
    )
    is_alone = any(map(_is_never_looped, inner))
    return Formula(root, target, inputs, len(inner), object() if is_alone else shape)
