"""Roll long statements up into loops, where they do the same to many different operands.

A row of springs, a cloth or a chain of rods repeats a few formulas hundreds of times. As loops over
index tables those compile in no time, and fit the processor's cache for instructions.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise

from modelc.ir.graph import Kind, Node, constant, integer, substitute, walk
from modelc.ir.passes.formulas import Formula, formulas_of, is_element
from modelc.ir.program import (
    LONGEST_STRIDE,
    Array,
    Assign,
    For,
    Function,
    Statement,
    Variable,
    When,
    While,
    index_table,
    storage,
    table,
)

_FEWEST_NODES = 400  # in a statement; a shorter one is quick to compile as it is
_FEWEST_PASSES = 16  # of a loop
_LEAST_SHARE = 1 / 3  # of a statement's work that loops must take, to repay storing their inputs

_Group = list[Formula]


def rolled(function: Function) -> Function:
    """With the same results, but that a product and a sum may no longer be rounded as one."""
    scratch = list(function.scratch)

    def block(body: Sequence[Statement], stored: dict[Node, Node]) -> list[Statement]:
        """`stored` gives the place of each value that an earlier statement's loops have left."""
        result: list[Statement] = []
        for s in body:
            if isinstance(s, Assign):
                result += _Rolling(s, stored, scratch).statements
            elif isinstance(s, When):
                branches = (block(inner, dict(stored)) for inner in (s.body, s.otherwise))
                result.append(When(s.condition, *branches))
            elif isinstance(s, While) or (isinstance(s, For) and not s.parallel):
                result.append(replace(s, body=block(s.body, dict(stored))))
            else:
                result.append(s)
        return result

    if len(function.nodes) < _FEWEST_NODES:
        return function
    return replace(function, body=block(function.body, {}), scratch=scratch)


def _schedule(formulas: Sequence[Formula]) -> list[tuple[bool, _Group]]:
    """Groups in an order to compute them in, each with whether it is a loop.

    What has the longest way to the end goes first. So what follows a recurrence waits for all of
    it, and can then make one loop.
    """
    by_root = {formula.root: formula for formula in formulas if formula.target is None}
    readers, heights = defaultdict[Formula, _Group](list), dict.fromkeys(formulas, 0)
    waits = {}
    for formula in reversed(formulas):
        sources = [by_root[node] for node in formula.inputs if node in by_root]
        waits[formula] = len(sources)
        for source in sources:
            readers[source].append(formula)
            heights[source] = max(heights[source], heights[formula] + 1)
    numbers = {formula: k for k, formula in enumerate(formulas)}
    ready: dict[Hashable, dict[Formula, None]] = defaultdict(dict)
    queue: list[tuple[int, int]] = []

    def offer(formula: Formula) -> None:
        ready[formula.shape][formula] = None
        heapq.heappush(queue, (-heights[formula], numbers[formula]))

    for formula in (formula for formula in formulas if not waits[formula]):
        offer(formula)
    groups: list[tuple[bool, _Group]] = []
    while queue:
        first = formulas[heapq.heappop(queue)[1]]
        if first not in (alike := ready[first.shape]):
            continue
        is_loop = len(alike) >= _FEWEST_PASSES
        group = list(alike) if is_loop else [first]
        if is_loop or not groups or groups[-1][0]:
            groups.append((is_loop, []))
        groups[-1][1].extend(group)
        for formula in group:
            del alike[formula]
            for reader in readers[formula]:
                waits[reader] -= 1
                if not waits[reader]:
                    offer(reader)
    return [(is_loop, sorted(group, key=numbers.__getitem__)) for is_loop, group in groups]


class _Rolling:
    """The `statements` that stand for one. Values pass between them through a new array."""

    def __init__(self, s: Assign, stored: dict[Node, Node], scratch: list[Array]) -> None:
        values = substitute(s.values, stored) if stored else s.values
        self.statements: list[Statement] = [replace(s, values=values)]
        if len(nodes := walk(values)) < _FEWEST_NODES:
            return
        # An element can be stored early only if the statement does not read its array.
        read = {storage(node) for node in nodes if node.op == "load"}
        early = [t if is_element(t) and t.value not in read else None for t in s.targets]
        formulas = formulas_of(values, early)
        groups = _schedule(formulas)
        looped = sum(f.size + 1 for is_loop, group in groups if is_loop for f in group)
        if looped < _LEAST_SHARE * sum(formula.size + 1 for formula in formulas):
            return

        # Each element is written once, before it is read, so it may count as a constant.
        self._array = Array("shared", 0, writable=False)
        self._places: dict[Node, Node] = {}
        late = [(t, v) for t, v, own in zip(s.targets, values, early, strict=True) if own is None]
        self._allocate(groups, [value for _, value in late])
        scratch.append(self._array)
        self.statements = []
        for is_loop, group in groups:
            self.statements += self._loops(group) if is_loop else [self._line(group)]
        if late:
            targets, rest = zip(*late, strict=True)
            self.statements.append(Assign(targets, substitute(rest, self._places), s.declares))
        stored |= {node: place for node, place in self._places.items() if node.stable}

    def _place(self, node: Node) -> None:
        if node not in self._places:
            self._places[node] = self._array[self._array.size]
            self._array.size += 1

    def _allocate(self, groups: Sequence[tuple[bool, _Group]], late: Sequence[Node]) -> None:
        """In the order of the loops' passes, so that they can share vectors."""
        homes = {
            f.root: k for k, (_, group) in enumerate(groups) for f in group if f.target is None
        }
        for k, (is_loop, group) in enumerate(groups):
            for column in (
                zip(*(f.inputs for f in group), strict=True)
                if is_loop
                else (f.inputs for f in group)
            ):
                for node in (node for node in column if homes.get(node, k) != k):
                    self._place(node)
            if is_loop:
                group.sort(key=self._indices)
                for formula in (formula for formula in group if formula.target is None):
                    self._place(formula.root)
        for node in walk(late, homes):
            for arg in (arg for arg in node.args if arg in homes):
                self._place(arg)
        for node in (node for node in late if node in homes):
            self._place(node)

    def _indices(self, formula: Formula) -> list[int]:
        elements = (
            self._places.get(node, node)
            for node in (formula.target, *formula.inputs)
            if node is not None
        )
        return [node.args[0].value for node in elements if is_element(node)]

    def _destination(self, formula: Formula) -> Node | None:
        return self._places.get(formula.root) if formula.target is None else formula.target

    def _line(self, group: _Group) -> Assign:
        own = {formula.root for formula in group if formula.target is None}
        inputs = {
            x: self._places[x]
            for f in group
            for x in f.inputs
            if x in self._places and x not in own
        }
        kept = {place: f.root for f in group if (place := self._destination(f)) is not None}
        return Assign(list(kept), substitute(list(kept.values()), inputs))

    def _loops(self, group: _Group) -> list[For]:
        """Every second or third pass may make a loop of its own, if that needs no index table."""
        for period in range(1, LONGEST_STRIDE + 1):
            parts = [group[first::period] for first in range(period)]
            columns = (own for part in parts for own in zip(*map(self._indices, part), strict=True))
            if all(_stride(indices) in range(LONGEST_STRIDE + 1) for indices in columns):
                return [self._loop(part, is_even=True) for part in parts]
        return [self._loop(group, is_even=False)]

    def _loop(self, group: _Group, *, is_even: bool) -> For:
        counter = Variable("k", Kind.INT, stable=True)

        def each(nodes: Sequence[Node]) -> Node:
            """What is one of the nodes in each pass."""
            if all(node is nodes[0] for node in nodes):
                return nodes[0]
            if nodes[0].op == "const":
                return table("numbers", (node.value for node in nodes))[counter]
            array: Array = nodes[0].value
            indices = [node.args[0].value for node in nodes]
            if (stride := _stride(indices)) is None:
                return array[integer(index_table("indices", indices)[counter])]
            return array[indices[0] + stride * counter]

        columns = zip(*(formula.inputs for formula in group), strict=True)
        inputs = {own[0]: each([self._places.get(node, node) for node in own]) for own in columns}
        target = each([place for f in group if (place := self._destination(f)) is not None])
        body: list[Statement] = [Assign([target], substitute([group[0].root], inputs))]
        return For(counter, constant(0), constant(len(group)), body, parallel=is_even)


def _stride(indices: Sequence[int]) -> int | None:
    steps = {b - a for a, b in pairwise(indices)}
    return steps.pop() if len(steps) == 1 else None
