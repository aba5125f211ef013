"""Take out of a program all that a reader would ask the purpose of, and that has none.

That is empty functions and branches, unused arguments and fields, fields that never change, and
loops of one pass. The compiler of native code does this by itself.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Mapping, MutableMapping, Sequence
from dataclasses import replace
from typing import Any

from modelc.ir.graph import FALSE, Kind, Node, constant, rebuild, transform
from modelc.ir.passes.finalise import drop_unread
from modelc.ir.program import (
    Array,
    Assign,
    Call,
    Comment,
    For,
    Function,
    Program,
    Record,
    Statement,
    Variable,
    When,
    While,
    expressions,
    flatten,
    places_read,
    storage,
)

Known = MutableMapping[Node, Node]  # what each node has become


def lean(program: Program, shown: Collection[str], settings: Mapping[str, Any]) -> Program:
    """The caller reads or writes the fields `shown`, and leaves the `settings` as given.

    It starts with a record of zeros. An entry that does nothing and returns zero is left out.
    """
    entries = dict(program.entries)
    entries["start"] = _without_clearing(entries["start"])
    program = Program(entries, program.record)
    while True:
        before = _size(program)
        program = _Pass(program, shown, settings).result
        if _size(program) == before:
            break
    entries = {name: f for name, f in program.entries.items() if not _does_nothing(f)}
    touched = {place for function in Program(entries).functions for place in function.touched}
    record = Record()
    record.fields = {
        name: x for name, x in program.record.fields.items() if x in touched or name in shown
    }
    return Program(entries, record)


def _size(program: Program) -> int:
    return sum(
        len(f.params) + len(f.nodes) + len(f.touched) + len(list(flatten(f.body)))
        for f in program.functions
    )


def _is_zero(node: Node) -> bool:
    return node.op == "const" and not node.value


def _is_empty(body: Sequence[Statement]) -> bool:
    return all(isinstance(s, Comment) for s in body)


def _does_nothing(function: Function) -> bool:
    return _is_empty(function.body) and (function.result is None or _is_zero(function.result))


def _without_clearing(start: Function) -> Function:
    """A field needs no zero before anything else has been stored in it."""
    body, stored = list[Statement](), set[Variable | Array]()
    for s in start.body:
        if isinstance(s, Assign) and not s.declares:
            pairs = zip(s.targets, s.values, strict=True)
            kept = [(x, v) for x, v in pairs if x in stored or not (_is_field(x) and _is_zero(v))]
            s = Assign([x for x, _ in kept], [value for _, value in kept])
        body.append(s)
        stored.update(
            place for f in Program({"": replace(start, body=[s])}).functions for place in f.touched
        )
    return replace(start, body=body)


def _is_field(node: Node) -> bool:
    return isinstance(node, Variable) and node.in_record


class _Pass:
    def __init__(
        self, program: Program, shown: Collection[str], settings: Mapping[str, Any]
    ) -> None:
        fields = program.record.fields
        read, changed = _uses(program)
        own = [place for name, place in fields.items() if name not in shown]
        self._unread = {place for place in own if place not in read}
        # A real zero is not put in, since it would absorb a NaN that it multiplies.
        self._constants: dict[Node, Node] = {
            x: constant(settings.get(x.name, False if x.kind is Kind.BOOL else 0))
            for x in own
            if isinstance(x, Variable) and x not in changed and x.kind is not Kind.REAL
        }
        self._done: dict[Function, tuple[Function, list[bool]]] = {}
        entries = set(program.entries.values())
        for function in program.functions:
            self._done[function] = self._function(function, keeps_params=function in entries)
        made = {name: self._done[function][0] for name, function in program.entries.items()}
        self.result = Program(made, program.record)

    def _function(self, function: Function, *, keeps_params: bool) -> tuple[Function, list[bool]]:
        """And which of its arguments it still takes."""
        known: Known = dict(self._constants)
        body = self._block(function.body, known)
        result = None if function.result is None else _now([function.result], known)[0]
        function = drop_unread(replace(function, body=body, result=result))
        touched = set(function.touched)
        takes = [keeps_params or param in touched for param in function.params]
        params = [param for param, is_taken in zip(function.params, takes, strict=True) if is_taken]
        return replace(function, params=params), takes

    def _block(self, body: Sequence[Statement], known: Known) -> list[Statement]:
        return [new for statement in body for new in self._statement(statement, known)]

    def _statement(self, s: Statement, known: Known) -> list[Statement]:
        if isinstance(s, Assign):
            return self._assign(s, known)
        if isinstance(s, Call):
            return self._call(s, known)
        if isinstance(s, When):
            (condition,) = _now([s.condition], known)
            if condition.op == "const":
                return self._block(s.body if condition.value else s.otherwise, known)
            body, otherwise = self._block(s.body, known), self._block(s.otherwise, known)
            body = _without_asking_again(condition, body)
            if _is_empty(body):
                condition, body, otherwise = ~condition, otherwise, []
            return (
                []
                if _is_empty(body)
                else [When(condition, body, [] if _is_empty(otherwise) else otherwise)]
            )
        if isinstance(s, While):
            (condition,) = _now([s.condition], known)
            return [] if condition is FALSE else [While(condition, self._block(s.body, known))]
        if isinstance(s, For):
            start, stop = _now([s.start, s.stop], known)
            passes = stop.value - start.value if start.op == stop.op == "const" else 2
            body = self._block(s.body, ChainMap({s.counter: start} if passes == 1 else {}, known))
            if passes < 1 or _is_empty(body):
                return []
            return body if passes == 1 else [replace(s, start=start, stop=stop, body=body)]
        return [s]

    def _assign(self, s: Assign, known: Known) -> list[Statement]:
        values = _now(s.values, known)
        if s.declares and s.targets[0].stable and values[0].op == "const":
            known[s.targets[0]] = values[0]
            return []
        targets = [rebuild(x, tuple(_now(x.args, known))) for x in s.targets]
        kept = [
            (x, value)
            for x, value in zip(targets, values, strict=True)
            if x is not value and storage(x) not in self._unread and x not in self._constants
        ]
        return [Assign([x for x, _ in kept], [v for _, v in kept], s.declares)] if kept else []

    def _call(self, s: Call, known: Known) -> list[Statement]:
        function, takes = self._done[s.function]
        result = s.result
        if result is not None and function.result is not None and function.result.op == "const":
            known[result], result = function.result, None
        if _is_empty(function.body) and result is None:
            return []
        args = [arg for arg, is_taken in zip(s.args, takes, strict=True) if is_taken]
        args = [arg if isinstance(arg, Array) else _now([arg], known)[0] for arg in args]
        return [Call(function, args, result, s.hot)]


def _without_asking_again(condition: Node, body: Sequence[Statement]) -> list[Statement]:
    """In a block that runs on a condition, which holds until something that it reads is stored."""
    for i, s in enumerate(body):
        if isinstance(s, When) and s.condition is condition:
            return [*body[:i], *s.body, *body[i + 1 :]]
        for inner in flatten([s]):
            stored = {storage(x) for x in inner.targets} if isinstance(inner, Assign) else set()
            if isinstance(inner, Call) or stored & places_read([condition]):
                return list(body)
    return list(body)


def _now(nodes: Sequence[Node], known: Known) -> list[Node]:
    return transform(nodes, lambda node: node, known)


def _uses(program: Program) -> tuple[set[Variable | Array], set[Variable | Array]]:
    """The fields that anything but themselves reads, and those that become anything but zero."""
    read: set[Variable | Array] = set()
    changed: set[Variable | Array] = set()
    for function in program.functions:
        roots = [] if function.result is None else [function.result]
        for s in flatten(function.body):
            if isinstance(s, Call):
                read.update(arg for arg in s.args if isinstance(arg, Array))
            if not isinstance(s, Assign):
                roots += expressions(s)
                continue
            for target, value in zip(s.targets, s.values, strict=True):
                changed.update([] if _is_zero(value) else [storage(target)])
                roots += target.args
                if _is_field(target):
                    read.update(places_read([value]) - {storage(target)})
                else:
                    roots.append(value)
        read.update(places_read(roots))
    return read, changed
