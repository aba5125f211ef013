"""By which power a graph scales when some of its inputs do."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from modelc.ir.graph import ZERO, Node, walk


def degrees(roots: Sequence[Node], inputs: Collection[Node]) -> set[float | None]:
    """Of the roots that are not zero. None stands for any whose form does not show one."""
    found: dict[Node, float | None] = {}
    for node in walk(roots):
        parts = [found[arg] for arg in node.args]
        known = [part for part in parts if part is not None]
        found[node] = None if len(known) < len(parts) else _degree(node, known, node in inputs)
    return {found[root] for root in roots if root is not ZERO}


def _degree(node: Node, parts: Sequence[float], is_input: bool) -> float | None:
    if not any(parts):
        return float(is_input)
    if node.op in ("mul", "scale"):
        return parts[0] + parts[1]
    if node.op == "div":
        return parts[0] - parts[1]
    if node.op == "pow" and node.args[1].op == "const":
        return parts[0] * float(node.args[1].value)
    if node.op in ("add", "sub", "neg") or (node.op == "select" and not parts[0]):
        terms = list(zip(node.args, parts, strict=True))[node.op == "select" :]
        alike = {part for arg, part in terms if arg is not ZERO}
        return alike.pop() if len(alike) == 1 else None
    return None
