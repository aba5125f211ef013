"""Break a long line of code where a person would: between terms, and outside brackets."""

from __future__ import annotations

import re

WIDTH = 96
_SHORTEST = 40  # characters that a line has before any break is good enough

# A string or a comment, which may hold anything; a bracket; or a space that a break can replace.
_MARKS = re.compile(
    r'"(?:\\.|[^"\\])*"'
    r"|(?<![\w')])'(?:\\.|[^'\\])*'|/\*.*?\*/|[][(){}]|(?<=,) | (?=[-+] |&& |\|\| )"
)


def wrapped(line: str, indent: int, least_depth: int = 0) -> list[str]:
    """Python can break a line only at a `least_depth` of one bracket."""
    depth, breaks = 0, []
    for mark in _MARKS.finditer(line):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == " " and depth >= least_depth:
            breaks.append((mark.start(), depth))
    lines: list[str] = []
    start = 0
    while True:
        margin = indent + 4 * bool(lines)
        ahead = [(place - start, depth) for place, depth in breaks if place > start]
        if len(line) - start + margin <= WIDTH or not ahead:
            return [*lines, " " * margin + line[start:]]
        fitting = [item for item in ahead if item[0] + margin <= WIDTH] or ahead[:1]
        length, _ = min(fitting, key=lambda item: (item[0] < _SHORTEST, item[1], -item[0]))
        lines.append(" " * margin + line[start : start + length])
        start += length + 1
