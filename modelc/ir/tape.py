"""A graph as tables that a loop works through, for work that is rare.

Its code holds each kind of op once, so it costs no time to compile, however large the graph is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from modelc.ir.builder import Builder
from modelc.ir.graph import Kind, Node, integer, make, real, symbol
from modelc.ir.program import Array, table

OPERANDS = [symbol("operand", k) for k in range(3)]


class Instruction(NamedTuple):
    """An op on `OPERANDS`. Truth values are stored as 0 and 1."""

    op: Node
    is_watched: bool = False


Entry = tuple[Instruction, Sequence[Node]]  # and the nodes that are its operands


def plain_entry(node: Node) -> Entry:
    """A literal exponent is a part of the instruction."""
    is_literal = node.op == "pow" and node.args[1].op == "const"
    operands = node.args[:1] if is_literal else node.args
    args = [x > 0.5 if a.kind is Kind.BOOL else x for a, x in zip(operands, OPERANDS, strict=False)]
    return Instruction(make(node.op, (*args, *node.args[len(args) :]), node.kind)), operands


def entries_under(
    roots: Iterable[Node], entry_of: Callable[[Node], Entry | None]
) -> dict[Node, Entry | None]:
    """Operands come first. A node without an entry is a leaf."""
    found: dict[Node, Entry | None] = {}
    stack: list[tuple[Node, Entry | None]] = [(root, None) for root in reversed(list(roots))]
    while stack:
        node, entry = stack.pop()
        if node in found:
            continue
        if entry is None and (new := entry_of(node)):
            stack += [(node, new), *((operand, None) for operand in reversed(new[1]))]
        else:
            found[node] = entry
    return found


class Tape:
    """Each node has a slot, which a later one takes over. The `leaves` have the first ones."""

    def __init__(self, roots: Sequence[Node], entry_of: Callable[[Node], Entry | None]) -> None:
        found = entries_under(roots, entry_of)
        entries = {node: entry for node, entry in found.items() if entry}
        self.leaves = [node for node in found if node not in entries]
        slots, free = {leaf: i for i, leaf in enumerate(self.leaves)}, list[int]()
        last_reader = {arg: node for node, (_, args) in entries.items() for arg in args}
        last_reader |= {root: root for root in roots}
        self.size, rows = len(slots), []
        self._instructions: dict[Instruction, tuple[int, int]] = {}  # its code and its arity
        for node, (instruction, args) in entries.items():
            free += [slots[arg] for arg in dict.fromkeys(args) if last_reader[arg] is node]
            slots[node] = free.pop() if free else self.size
            self.size = max(self.size, slots[node] + 1)
            code, _ = self._instructions.setdefault(
                instruction, (len(self._instructions), len(args))
            )
            rows.append([code, slots[node], *(slots[arg] for arg in args)])
        self._length, self._width = len(rows), max(map(len, rows), default=2)
        self._rows = table(
            "tape", (x for row in rows for x in row + [0] * (self._width - len(row)))
        )
        self._roots = table("root_slots", (slots[root] for root in roots))

    @property
    def leaf_values(self) -> list[Node]:
        return [real(leaf) for leaf in self.leaves]

    def slot_of_root(self, index: Node) -> Node:
        return integer(self._roots[index])

    def play(
        self,
        f: Builder,
        columns: Sequence[Array],
        execute: Callable[[Instruction, list[list[Node]]], Sequence[Node]],
    ) -> Iterator[tuple[Node, Sequence[Node]]]:
        """A loop that gives each entry's slot, and what `execute` makes of its operands."""
        for k in f.range(self._length, name="k"):
            code, slot, *places = (
                f.let(name, integer(self._rows[k * self._width + j]))
                for j, name in enumerate(["code", "slot", "a", "b", "c"][: self._width])
            )
            operands: list[list[Node]] = [
                [f.let(f"{place.name}_{column.name}", column[place]) for column in columns]
                for place in places
            ]
            results = [f.variable(f"new_{column.name}", 0.0) for column in columns]
            for instruction, (number, arity) in self._instructions.items():
                with f.when(code.eq(number)):
                    f.assign(results, execute(instruction, operands[:arity]))
            yield slot, results
