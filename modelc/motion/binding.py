"""Tie a model's graphs to the arguments of a function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.dynamics import TIME, group_of
from modelc.ir.graph import Kind, Node, transform, walk
from modelc.ir.program import Array, Function, map_expressions


@dataclass(frozen=True)
class Target:
    """What a program needs to know of the place where it will run."""

    hoists: bool = True  # work on parameters alone is done once, at some cost in readability
    single_precision: bool = False

    @property
    def epsilon(self) -> float:
        return 2.0 ** (-23 if self.single_precision else -52)

    @property
    def tiny(self) -> float:
        """The smallest positive number at full precision."""
        return 2.0 ** (-126 if self.single_precision else -1022)


class Constants:
    """The array `p`: the parameters, then whatever has been hoisted out of the hot functions."""

    def __init__(self, names: Sequence[str], target: Target) -> None:
        self.array = Array("p", len(names), writable=False, labels=names)
        self._hoists = target.hoists
        self._slots: dict[Node, int] = {}

    def bind(self, function: Function, t: Node, arrays: Mapping[str, Array]) -> Function:
        """Replace the model's symbols in a function by `t` and by elements of arrays."""
        sources = {**arrays, "parameter": self.array}
        done = self._hoist(function) if self._hoists else {}

        def rule(node: Node) -> Node:
            if node.op != "symbol":
                return node
            return t if node is TIME else sources[node.value[0]][node.value[1]]

        return map_expressions(function, lambda roots: transform(roots, rule, done))

    def _hoist(self, function: Function) -> dict[Node, Node]:
        fixed: set[Node] = set()
        for node in function.nodes:
            if node.op == "const" or group_of(node) == "parameter":
                fixed.add(node)
            elif node.args and node.op != "load" and fixed.issuperset(node.args):
                fixed.update([node] if node.kind is Kind.REAL else [])
        inner = {arg for node in fixed for arg in node.args}
        needed = {arg for node in function.nodes if node not in fixed for arg in node.args}
        loads = {}
        for node in function.nodes:
            if node in fixed and node.args and (node in needed or node not in inner):
                if node not in self._slots:
                    self._slots[node] = self.array.size
                    self.array.size += 1
                loads[node] = self.array[self._slots[node]]
        return loads

    def preparation(self) -> Function:
        """Fills in the hoisted values. Build it after everything else has been bound."""
        f = Builder("prepare", "Compute what depends on the parameters alone.")
        p = f.output("p", self.array.size)
        loads = {n: p[n.value[1]] for n in walk(self._slots) if n.op == "symbol"}
        values = transform(list(self._slots), lambda node: node, loads)
        f.assign([p[slot] for slot in self._slots.values()], values)
        return f.finish()
