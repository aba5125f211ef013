"""Graphs as lines of `name = expression`, in any spelling."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from modelc.ir.dynamics import varies
from modelc.ir.graph import Kind, Node, dependents, transform, walk
from modelc.ir.ops import OPS, is_whole_power
from modelc.targets.names import described
from modelc.targets.printer import ATOM, CHOICE, COMPARISON, PRODUCT, SUM, UNARY, Printer, Text
from modelc.targets.spellings import Spelling

_MOST_INLINED = 24  # operations in one line
_MOST_FACTORS = 4  # of a power that is written as a product
_MOST_REPEATED = 3  # operations
_PRODUCTS, _SUMS = ("mul", "div", "neg"), ("add", "sub")


class Line(NamedTuple):
    name: str
    code: str
    node: Node


def spelt_out(roots: Sequence[Node], spelling: Spelling) -> list[Node]:
    """With each op that the spelling lacks replaced by its definition."""

    def rule(node: Node) -> Node:
        definition = OPS[node.op].definition if node.op in OPS else None
        return definition(*node.args) if definition and not spelling.function(node.op) else node

    return transform(roots, rule)


class Formulas:
    """`known` holds the code of the symbols, and of whatever else has been computed already."""

    def __init__(self, spelling: Spelling, known: Mapping[Node, str]) -> None:
        self.spelling = spelling
        self._texts = {node: Text(code) for node, code in known.items()}
        self.tables: dict[object, str] = {}  # the names of those that lookups read
        self._regroups = False

    def for_people(
        self, roots: Sequence[Node], wishes: Mapping[Node, str], new_name: Callable[[str], str]
    ) -> tuple[list[Line], list[str]]:
        """Lines for what the model has a name for and for what is costly to repeat; the results."""
        self._regroups = True
        used = set(walk(roots))
        order = walk([*(node for node in wishes if node in used), *roots], self._texts)
        moving = dependents(roots, varies)

        def is_cheap(node: Node) -> bool:
            """A short product, or sum of parameters, reads better repeated than named."""
            parts = [part for part in walk([node], wishes) if part.args]
            return node.op == "item" or (
                len(parts) <= _MOST_REPEATED
                and all(
                    is_whole_power(part)
                    or part.op in _PRODUCTS
                    or (part.op in _SUMS and part not in moving)
                    for part in parts
                )
            )

        named = self._named(roots, order, wishes.__contains__, is_cheap)
        words = {node: text.code for node, text in self._texts.items()}
        numbers, lines = count(1), []
        for node in order:
            self._texts[node] = text = self._expression(node)
            if node in named:
                words[node] = new_name(
                    wishes.get(node) or described(node, words.get) or f"v{next(numbers)}"
                )
                lines.append(Line(words[node], text.code, node))
                self._texts[node] = Text(words[node])
        return lines, [self._texts[root].code for root in roots]

    def for_speed(
        self, roots: Sequence[Node], in_place: Container[Node] = ()
    ) -> tuple[list[Line], list[str]]:
        """A name is used again once its value is not needed, which frees that array at once.

        NumPy writes the nodes `in_place` into a row of `work`, one for each name.
        """
        order = walk(roots, self._texts)
        named = self._named(roots, order, in_place.__contains__, lambda node: not node.args)
        reads: dict[Node, list[Node]] = {}
        for node in order:
            inner = ([arg] if arg in named else reads.get(arg, []) for arg in node.args)
            reads[node] = list(dict.fromkeys(value for values in inner for value in values))
        last = {value: node for node in order if node in named for value in reads[node]}
        kept = {value for root in roots if root not in named for value in reads.get(root, [])}
        kept.update(roots)
        free, numbers = list[str](), count()
        lines: list[Line] = []
        for node in order:
            self._texts[node] = text = self._expression(node)
            if node in named:
                free += [
                    self._texts[x].code for x in reads[node] if x not in kept and last[x] is node
                ]
                name, code = free.pop() if free else f"v{next(numbers)}", text.code
                if node in in_place:
                    operands = ", ".join(self._texts[arg].code for arg in node.args)
                    code = f"np.{OPS[node.op].numpy.__name__}({operands}, out=work[{name[1:]}])"
                lines.append(Line(name, code, node))
                self._texts[node] = Text(lines[-1].name)
        return lines, [self._texts[root].code for root in roots]

    def _named(
        self,
        roots: Sequence[Node],
        order: Sequence[Node],
        is_wanted: Callable[[Node], bool],
        is_cheap: Callable[[Node], bool],
    ) -> set[Node]:
        readers = Counter([*roots, *(arg for node in order for arg in self._operands(node))])
        sizes: dict[Node, int] = {}
        named = set()
        for node in order:
            sizes[node] = 1 + sum(sizes.get(arg, 0) for arg in node.args if arg.args)
            is_shared = readers[node] > 1 and not is_cheap(node)
            if is_wanted(node) or is_shared or sizes[node] > _MOST_INLINED or node.op == "solve":
                named.add(node)
                sizes[node] = 0
        return named

    def _operands(self, node: Node) -> Iterator[Node]:
        yield from node.args
        if self._is_product(node):
            yield node.args[0]

    def _is_product(self, node: Node) -> bool:
        is_small = is_whole_power(node) and 0 < node.args[1].value <= _MOST_FACTORS
        return is_small and not self.spelling.has_power

    def number(self, value: float) -> str:
        spelling = self.spelling
        if spelling.suffix:
            with np.errstate(all="ignore"):
                value = float(str(np.float32(value)))
        if not math.isfinite(value):
            return spelling.nan if math.isnan(value) else "-" * (value < 0) + spelling.infinity
        return repr(value).removesuffix(".0" * spelling.whole_numbers) + spelling.suffix

    def _expression(self, node: Node) -> Text:
        spelling, op = self.spelling, node.op
        if op == "const":
            code = self.number(node.value) if node.kind is Kind.REAL else str(int(node.value))
            return Text(code, UNARY if code[0] == "-" else ATOM)
        operands = [self._texts[arg] for arg in node.args]
        if spelling.logic and op in spelling.logic:
            return Text(spelling.logic[op].format(*(_tight(node, x) for x in operands)), CHOICE)
        if op == "neg":
            is_bare = operands[0].precedence >= PRODUCT and operands[0].code[0] != "-"
            return Text("-" + (operands[0].code if is_bare else f"({operands[0].code})"), PRODUCT)
        if op == "whole":
            return operands[0]
        if op == "item":
            return Text(f"{operands[0].code}[{node.value}]")
        if self._is_product(node):
            return Text(" * ".join([operands[0].within(ATOM)] * int(node.args[1].value)), PRODUCT)
        if is_whole_power(node) and node.args[1].value > 0 and spelling.has_power:
            return Text(f"{operands[0].within(ATOM)}**{int(node.args[1].value)}", UNARY)
        if name := spelling.function(op):
            return Text(f"{name}({', '.join(self._arguments(node, operands))})")
        symbol, level = Printer.OPERATORS[op]
        # A reader needs no brackets in a·(b·c), though rounding does.
        is_loose = self._regroups and op in ("add", "mul") and operands[1].code[0] != "-"
        left = operands[0].within(level + (level == COMPARISON))
        return Text(f"{left} {symbol} {operands[1].within(level + (not is_loose))}", level)

    def _arguments(self, node: Node, operands: Sequence[Text]) -> list[str]:
        codes = [
            f"number({text.code})"
            if self.spelling.wraps_numbers and arg.op == "const"
            else text.code
            for arg, text in zip(node.args, operands, strict=True)
        ]
        if node.op in ("select", "pow") and self.spelling.has_power:  # or NumPy would take integers
            codes = [
                f"{code}.0" if code.lstrip("-").isdigit() and arg.kind is Kind.REAL else code
                for arg, code in zip(node.args, codes, strict=True)
            ]
        if node.op == "solve":
            width = node.value + 1
            rows = (", ".join(codes[i : i + width]) for i in range(0, len(codes), width))
            return ["[" + ", ".join(f"[{row}]" for row in rows) + "]"]
        if node.op in ("lookup", "lookup_slope"):
            name = self.tables.setdefault(node.value, f"TABLE{len(self.tables) + 1}")
            return [*codes, self.spelling.table.format(name, len(node.value[0]))]
        return codes


def _tight(node: Node, operand: Text) -> str:
    is_joining = node.op in ("and", "or", "select")
    return operand.within(COMPARISON if is_joining else SUM if node.op in ("eq", "ne") else ATOM)
