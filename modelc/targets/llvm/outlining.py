"""Cut long straight-line code into functions of their own.

The time that LLVM takes for a function grows faster than its length, and that for many short ones
only with their number. A value that is needed outside its piece goes through the workspace, as it
would have gone through the stack.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, groupby, pairwise

from modelc.targets.llvm.layout import Module

_LONGEST_RUN, _PIECE = 2000, 1000  # lines
# A piece has no loops or common subexpressions, so only the code generator need work on it.
AS_IT_IS = "optnone"
_LEFT = -1  # as the number of a piece: all that is not cut out
_NAME = re.compile(r"%[\w.]+")
_ELEMENTS = re.compile(r"(?:<(\d+) x )?(?:double|i64|i32|i1|ptr)")


def outlined(
    module: Module,
    lines: Sequence[str],
    types: Mapping[str, str],
    arguments: Mapping[str, str],
    reloads: Mapping[str, Sequence[str]],
) -> list[str]:
    """The lines that are left, with calls for the others.

    `types` are those of the values that the lines define, and `arguments` those of all else that
    they may name. A value with `reloads` is read again by those lines, wherever it is needed.
    """
    pieces = list(_pieces(lines))
    if not any(is_cut for is_cut, _ in pieces):
        return list(lines)
    names = [[_NAME.findall(line) for line in own] for _, own in pieces]
    users: dict[str, set[int]] = defaultdict(set)
    for k, (is_cut, _) in enumerate(pieces):
        for name in chain.from_iterable(names[k]):
            users[name].add(k if is_cut else _LEFT)
    shared = [name for name in types if len(users[name]) > 1 and name not in reloads]
    sizes = [sum(int(count or 1) for count in _ELEMENTS.findall(types[name])) for name in shared]
    slots = dict(zip(shared, accumulate(sizes, initial=module.reserve(sum(sizes))), strict=False))

    def access(name: str, line: str) -> list[str]:
        place = f"{name}.at = getelementptr double, ptr %work, i64 {slots[name]}"
        return [place, f"{line}, ptr {name}.at, align 8"]

    def load(name: str) -> Sequence[str]:
        return reloads.get(name) or access(name, f"{name} = load {types[name]}")

    left: list[str] = []
    for (is_cut, own), mentioned in zip(pieces, names, strict=True):
        body, made, present = [] if is_cut else left, list[str](), set[str]()
        for line, read in zip(own, mentioned, strict=True):
            result = read.pop(0) if line.startswith("%") else ""
            for name in read if is_cut else ():
                if name in types and name not in present:
                    present.add(name)
                    body += load(name)
            body.append(line)
            present.add(result)
            made.append(result)
            if result in slots:
                body += access(result, f"store {types[result]} {result}")
        if is_cut:
            left.append(_call_of(module, "\n".join(body), arguments))
            left += [line for name in made if _LEFT in users[name] for line in load(name)]
    return left


def _call_of(module: Module, body: str, arguments: Mapping[str, str]) -> str:
    needed = dict.fromkeys(_NAME.findall(body))
    passed = ", ".join(f"{arguments[name]} {name}" for name in needed if name in arguments)
    piece = f"@piece.{len(module.definitions)}({passed})"
    module.definitions[piece] = (
        f"define internal void {piece} noinline {AS_IT_IS} #0 {{\n{body}\nret void\n}}"
    )
    return f"call void {piece}"


def _pieces(lines: Sequence[str]) -> Iterator[tuple[bool, Sequence[str]]]:
    """Runs of lines, each with whether it is to be cut out."""
    for is_flow, group in groupby(
        lines, lambda line: line.startswith(("br ", "ret ")) or line.endswith(":")
    ):
        run = list(group)
        if is_flow or len(run) <= _LONGEST_RUN:
            yield False, run
        else:
            # An address stays with the line that uses it.
            ends = [k for k, line in enumerate(run, 1) if "getelementptr" not in line]
            cuts = [0, *ends[_PIECE:-1:_PIECE], len(run)]
            yield from ((True, run[first:last]) for first, last in pairwise(cuts))
