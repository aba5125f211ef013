"""Whether a function can run on many states at once, with an array in place of each number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from modelc.ir.graph import Kind, Node, dependents
from modelc.ir.program import (
    Array,
    Assign,
    Call,
    For,
    Function,
    Statement,
    Variable,
    When,
    While,
    expressions,
    flatten,
    storage,
)


def is_shared(array: Array) -> bool:
    """Whether one serves all the states: the parameters, or a table."""
    return array.name == "p" or array.values is not None


class Batching:
    """`wide` holds, for each function that a batch reaches, the values that differ within it."""

    def __init__(self) -> None:
        self.wide: dict[Function, set[Node]] = {}

    def add(self, entry: Function) -> bool:
        """False if the path through it depends on the state, so that each needs its own call."""
        found: dict[Function, set[Node]] = {}
        is_straight = _is_straight(entry, {}, found)
        self.wide |= found if is_straight else {}
        return is_straight


def _is_straight(
    function: Function, flags: Mapping[Node, Node], found: dict[Function, set[Node]]
) -> bool:
    """`flags` holds the arguments that are known."""
    wide = found[function] = found.get(function) or _wide_values(function)

    def block(body: Sequence[Statement]) -> bool:
        return all(map(statement, body))

    def statement(s: Statement) -> bool:
        if isinstance(s, When) and s.condition in flags:
            return block(s.body if flags[s.condition].value else s.otherwise)
        if isinstance(s, When | While | For):
            inner = [*s.body, *(s.otherwise if isinstance(s, When) else ())]
            return wide.isdisjoint(expressions(s)) and block(inner)
        if isinstance(s, Call):
            pairs = list(zip(s.function.params, s.args, strict=True))
            given = {
                p: flags.get(a, a)
                for p, a in pairs
                if isinstance(p, Variable) and isinstance(a, Node)
            }
            arrays = [(p, a) for p, a in pairs if isinstance(p, Array) and isinstance(a, Array)]
            fits = all(is_shared(p) == is_shared(a) for p, a in arrays)
            fits &= all(p.kind is Kind.REAL or a not in wide for p, a in given.items())
            return fits and _is_straight(
                s.function, {p: a for p, a in given.items() if a.op == "const"}, found
            )
        return not isinstance(s, Assign) or wide.isdisjoint(i for x in s.targets for i in x.args)

    picks = any(
        n.op == "load" and n.args[0] in wide and n.value.values is None for n in function.nodes
    )
    return not picks and block(function.body)


def _wide_values(function: Function) -> set[Node]:
    sources: set[Node] = {
        p for p in function.params if isinstance(p, Variable) and p.kind is Kind.REAL
    }
    sources.update(n for n in function.nodes if n.op == "load" and not is_shared(n.value))
    for call in function.calls:
        if call.result is not None and call.function.result in _wide_values(call.function):
            sources.add(call.result)
    stores = [s for s in flatten(function.body) if isinstance(s, Assign)]
    while True:
        wide = dependents(function.nodes, sources.__contains__)
        pairs = (pair for s in stores for pair in zip(s.targets, s.values, strict=True))
        more = {
            x for x, value in pairs if value in wide and isinstance(storage(x), Variable)
        } - sources
        if not more:
            return wide
        sources |= more
