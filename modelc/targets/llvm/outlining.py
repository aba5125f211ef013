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
_LITERAL = re.compile(r"(?<!splat \(double )\b0x[0-9A-F]{16}\b")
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
            left += _call_of(module, "\n".join(body), arguments)
            left += [line for name in made if _LEFT in users[name] for line in load(name)]
    return left


def _call_of(module: Module, body: str, arguments: Mapping[str, str]) -> list[str]:
    needed = dict.fromkeys(_NAME.findall(body))
    passed = "".join(f", {arguments[name]} {name}" for name in needed if name in arguments)
    piece = f"@piece.{len(module.definitions)}"
    body, numbers = _with_numbers_in_a_table(body)
    table = f"[{len(numbers)} x double] [{', '.join(numbers)}]"
    module.definitions[piece] = (
        f"{piece}.numbers = private constant {table}\n"
        f"define internal void {piece}(ptr %numbers{passed}) noinline {AS_IT_IS} #0 {{\n"
        f"{body}\nret void\n}}"
    )
    # If LLVM could see which table it is, it would put the literals back.
    hide, hidden = module.intrinsic("launder.invariant.group.p0", "ptr", "ptr"), f"%{piece[1:]}"
    return [
        f"{hidden} = call ptr {hide}(ptr {piece}.numbers)",
        f"call void {piece}(ptr {hidden}{passed})",
    ]


def _with_numbers_in_a_table(body: str) -> tuple[str, list[str]]:
    """Fetching instructions limits long code, and each literal needs one more for its address."""
    lines: list[str] = []
    places: dict[str, int] = {}

    def loaded(literal: re.Match[str]) -> str:
        name, place = f"%number.{len(lines)}", places.setdefault(literal[0], len(places))
        lines.append(f"{name}.at = getelementptr double, ptr %numbers, i64 {place}")
        lines.append(f"{name} = load double, ptr {name}.at, align 8")
        return name

    for line in body.splitlines():
        lines.append(_LITERAL.sub(loaded, line))
    return "\n".join(lines), [f"double {literal}" for literal in places]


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
