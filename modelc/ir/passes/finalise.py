"""The last pass before any target: expand powers, and drop what nothing reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from modelc.ir.graph import Node, transform
from modelc.ir.ops import expand
from modelc.ir.passes.rolling import rolled
from modelc.ir.program import (
    Array,
    Assign,
    Call,
    For,
    Function,
    Program,
    Statement,
    Variable,
    When,
    While,
    flatten,
    map_expressions,
    storage,
)


def finalise(program: Program, *, rolls: bool = False) -> Program:
    """With `rolls`, repeated formulas become loops. Exports do without, since they are read."""
    finished: dict[Function, Function] = {}
    for function in program.functions:
        own = drop_unread(_expand(function, finished))
        finished[function] = rolled(own) if rolls else own
    return Program({name: finished[f] for name, f in program.entries.items()}, program.record)


def _expand(function: Function, finished: dict[Function, Function]) -> Function:
    done: dict[Node, Node] = {}
    expanded = map_expressions(function, lambda roots: transform(roots, expand, done))
    for statement in flatten(expanded.body):
        if isinstance(statement, Call):
            statement.function = finished[statement.function]
    return expanded


def drop_unread(function: Function) -> Function:
    while True:
        live = {*function.read, *function.params}
        stores = [s for s in flatten(function.body) if isinstance(s, Assign)]
        places = [storage(target) for store in stores for target in store.targets]
        places += [call.result for call in function.calls if call.result is not None]
        dead = {place for place in places if place not in live and not place.in_record}
        if not dead:
            function.scratch = [array for array in function.scratch if array in live]
            return function
        function = replace(function, body=_without(function.body, dead))


def _without(body: Sequence[Statement], dead: set[Variable | Array]) -> list[Statement]:
    kept: list[Statement] = []
    for s in body:
        if isinstance(s, Assign):
            pairs = [p for p in zip(s.targets, s.values, strict=True) if storage(p[0]) not in dead]
            if pairs:
                kept.append(Assign([p[0] for p in pairs], [p[1] for p in pairs], s.declares))
        elif isinstance(s, When):
            kept.append(When(s.condition, _without(s.body, dead), _without(s.otherwise, dead)))
        elif isinstance(s, While | For):
            kept.append(replace(s, body=_without(s.body, dead)))
        elif isinstance(s, Call) and s.result in dead:
            kept.append(replace(s, result=None))
        else:
            kept.append(s)
    return kept
