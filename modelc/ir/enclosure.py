"""How far some graphs may stray, within a step, from what its two ends suggest.

A node's values and rates at the ends give a cubic. Its hull stands for the node's range, with a
margin for the cubic's error at a point between, where the inputs lie on their own cubics. That
fails for an op that is coarse on its operands' ranges, as exp is on a wide one. Such a node is in
doubt by all that it can do there, and bounds on slopes carry the doubt on to the roots.

Looking for a coarse op is quick, and is done in every step. The rest is on a tape.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along, magnitudes
from modelc.ir.dynamics import TIME, moves, rates_of_change
from modelc.ir.graph import (
    ONE,
    ZERO,
    Kind,
    Node,
    Operand,
    any_of,
    apply,
    dependents,
    real,
    rebuild,
    select,
    substitute,
    symbol,
    walk,
)
from modelc.ir.ops import OPS, can_jump, edge_of
from modelc.ir.program import Array, Bundle, Function
from modelc.ir.ranges import Range, greater, lesser, never
from modelc.ir.search import Search
from modelc.ir.tape import OPERANDS, Entry, Instruction, Tape, entries_under, plain_entry
from modelc.threads import cached_property

CHECKPOINT = math.sqrt(2) - 1  # where in a step a cubic is tested; no period lines up with it
CUBIC_SAFETY = 4  # its error elsewhere can exceed that at the checkpoint


def at_checkpoint(h: Node, first: Node, first_rate: Node, last: Node, last_rate: Node) -> Node:
    """The cubic with these values and rates at the ends of a step."""
    u, v = CHECKPOINT, 1 - CHECKPOINT
    slopes = u * v * v * first_rate - u * u * v * last_rate
    return first + u * u * (3 - 2 * u) * (last - first) + h * slopes


@dataclass(frozen=True)
class Enclosed(Bundle):
    """Each root's range within a step, and its doubt."""

    low: Array
    high: Array
    doubt: Array

    @staticmethod
    def scratch(f: Builder, count: int) -> Enclosed:
        return Enclosed.sized(low=count, high=count, doubt=count).remade(f.scratch)


class _Course(NamedTuple):
    """A node over one step. Epsilon times `size` is its rounding error at the start."""

    first: Node
    first_rate: Node
    last: Node
    last_rate: Node
    middle: Node = ZERO  # at the checkpoint
    low: Node = ZERO
    high: Node = ZERO
    doubt: Node = ZERO
    size: Node = ZERO

    @property
    def range(self) -> Range:
        return Range(self.low, self.high)

    def in_hull(self, h: Node) -> _Course:
        """With the range of the cubic's Bézier points, of which the inner two get the margin."""
        second, third = self.first + h / 3 * self.first_rate, self.last - h / 3 * self.last_rate
        margin = greater(CUBIC_SAFETY * abs(self.middle - at_checkpoint(h, *self[:4])), ZERO)
        inner = lesser(second, third) - margin, greater(second, third) + margin
        ends = Range(self.first, self.first).including([self.last])
        low, high = lesser(inner[0], ends.low), greater(inner[1], ends.high)
        return self._replace(low=low, high=high)


class Enclosure:
    """Of roots in the time, the state and its rate. Other symbols are constant within a step.

    A sine has no narrow feature, so it is watched only under another watched op, unless
    `sines_matter`. If the graphs are `clocked`, steps end on the edges in time alone.
    """

    def __init__(
        self,
        roots: Sequence[Node],
        epsilon: Operand,
        *,
        sines_matter: bool = True,
        clocked: bool = True,
    ) -> None:
        self._epsilon, self._clocked = real(epsilon), clocked
        self._moving = dependents(roots, moves)
        self._in_state = dependents(roots, lambda node: moves(node) and node is not TIME)
        self._entries = entries_under(roots, self._entry)
        matter = set(roots if sines_matter else ())
        for node, entry in reversed(self._entries.items()):
            if entry and node.op in ("sin", "cos") and node not in matter:
                self._entries[node] = plain_entry(node)
            elif entry and (entry[0].is_watched or node in matter):
                matter.update(entry[1])
        self._watched = {n: e for n, e in self._entries.items() if e and e[0].is_watched}
        self.doubted: set[Node] = set()  # all that a doubt can reach
        for node, entry in self._entries.items():
            if entry and (node in self._watched or not self.doubted.isdisjoint(entry[1])):
                self.doubted.add(node)

    def _entry(self, node: Node) -> Entry | None:
        if self._moving.isdisjoint(node.args):
            return None
        is_clocked = self._clocked and self._in_state.isdisjoint(node.args)
        if node.op == "load":
            if is_clocked:
                return None
            search = Search.behind(node.args[0])
            return Instruction(node.value[search._replace(x=OPERANDS[0]).segment], True), [search.x]
        (op, _), operands = plain_entry(node)
        edge = edge_of(node)
        if edge and edge.guard and OPS[node.op].bounds.is_coarse is never:
            if is_clocked:
                return Instruction(op), operands
            guard = edge.guard(*node.args)
            for part in walk([guard], self._moving):
                if not self._moving.isdisjoint(part.args):
                    self._moving.add(part)
            return Instruction(op, True), [*operands, guard]
        moving = {x for x, arg in zip(OPERANDS, operands, strict=False) if arg in self._moving}
        return Instruction(op, not moving.isdisjoint(_deciding(op, len(operands)))), operands

    @property
    def holds_a_jump(self) -> bool:
        return any(can_jump(node) or node.op == "load" for node in self._watched)

    @cached_property
    def _operands(self) -> list[Node]:
        """Those whose range decides whether an op is coarse."""
        found: dict[Node, None] = {}
        for (op, _), operands in self._watched.values():
            deciding = _deciding(op, len(operands))
            found |= {
                arg: None for x, arg in zip(OPERANDS, operands, strict=False) if x in deciding
            }
        return list(found)

    @property
    def probes(self) -> list[Node]:
        """What `is_coarse` needs to know of each end of a step, and of its checkpoint."""
        return [*self._operands, *rates_of_change(self._operands)]

    def is_coarse(
        self, h: Node, first: Sequence[Node], last: Sequence[Node], middle: Sequence[Node]
    ) -> Node:
        count, unread = len(self._operands), _Course(ZERO, ZERO, ZERO, ZERO)
        courses = {
            node: _Course(first[i], first[count + i], last[i], last[count + i], middle[i]).in_hull(
                h
            )
            for i, node in enumerate(self._operands)
        }
        tests = (
            _is_coarse(op, [courses.get(arg, unread) for arg in operands])
            for (op, _), operands in self._watched.values()
        )
        return any_of(dict.fromkeys(tests))

    def bounding(self, name: str, roots: Sequence[Node]) -> tuple[list[Node], Function]:
        """The inputs to read at each end, and the function (h, first, last, *enclosed) of them."""
        tape = Tape(roots, self._entries.__getitem__)
        leaves, count = tape.leaf_values, len(tape.leaves)
        f = Builder(name, "Bound some expressions over a step, from their inputs at its ends.")
        h, first, last = f.scalar("h"), f.input("start", 2 * count), f.input("end", 2 * count)
        out = Enclosed.sized(low=len(roots), high=len(roots), doubt=len(roots)).remade(f.output)
        columns = [f.scratch(field, tape.size) for field in _Course._fields]
        for i in f.range(count):
            ends = first[i], first[count + i], last[i], last[count + i]
            leaf = _Course(*ends, at_checkpoint(h, *ends), size=abs(first[i]))
            f.assign([column[i] for column in columns], leaf.in_hull(h))
        for slot, results in tape.play(f, columns, self._execute):
            own = _Course(*results)
            hull = own.in_hull(h)
            low, high = Range(hull.low - own.doubt, hull.high + own.doubt).within(*own.range)
            f.assign([column[slot] for column in columns], own._replace(low=low, high=high))
        for i in f.range(len(roots)):
            root = _Course(*(column[tape.slot_of_root(i)] for column in columns))
            f.assign([array[i] for array in out], [root.low, root.high, root.doubt])
        return [*leaves, *rates_of_change(leaves)], f.finish()

    def _execute(self, instruction: Instruction, columns: list[list[Node]]) -> _Course:
        """An op's course from its operands', with the range that plain intervals give."""
        op, courses = instruction.op, [_Course(*operand) for operand in columns]
        of = dict(zip(OPERANDS, courses, strict=False))
        ranges = {x: course.range for x, course in of.items()}
        if op.op == "load":
            ranges[op] = Range(real(min(op.value.values)), real(max(op.value.values)))
        image = _image(op, ranges)
        carried = ZERO
        for x, course in of.items():
            steepest = _image(along([real(op)], {x: ONE})[0], ranges).far
            carried += select((course.doubt > 0) & (steepest > 0), steepest * course.doubt, 0.0)
        truths = [c for c, arg in zip(courses, op.args, strict=False) if arg.kind is Kind.BOOL]
        doubt = select(any_of(c.doubt > 0 for c in truths), image.width, carried)
        if instruction.is_watched:
            doubt += select(_is_coarse(op, courses), _own_doubt(op, courses, image), 0.0)
        if op.op == "div":
            # A numerator that cancels with the divisor, as in (1 - cos x)/x², leaves no pole.
            cancels = courses[0].range.far <= self._epsilon**0.5 * courses[0].size
            doubt = select(cancels & courses[0].doubt.eq(0), 0.0, doubt)

        def at(values: Mapping[Node, Node], rates: Mapping[Node, Node]) -> list[Node]:
            return substitute([real(op), *along([real(op)], rates)], values)

        firsts = {x: c.first for x, c in of.items()}
        first = at(firsts, {x: c.first_rate for x, c in of.items()})
        last = at({x: c.last for x, c in of.items()}, {x: c.last_rate for x, c in of.items()})
        (size,) = substitute(magnitudes([op], {x: c.size for x, c in of.items()}), firsts)
        (middle,) = substitute([real(op)], {x: c.middle for x, c in of.items()})
        return _Course._make([*first, *last, middle, *image, lesser(doubt, image.width), size])


def _is_coarse(op: Node, operands: Sequence[_Course]) -> Node:
    """An op that has an edge is given its guard as a last operand."""
    if op.op == "load":
        # A method sees one corner of a table if the step's ends lie on its two sides.
        search, x = Search.behind(op.args[0]), operands[0]
        ends = (x.low, x.high, x.first, x.last)
        low, high, first, last = (search._replace(x=end).segment for end in ends)
        return high - low > select(first.eq(last), 0, 1)
    rule, edge, guard = OPS[op.op].bounds.is_coarse, edge_of(op), operands[-1]
    if edge and edge.repeats:
        return apply("floor", guard.low).ne(apply("floor", guard.high))
    if edge and edge.guard and rule is never:
        return guard.range.holds_zero & (guard.low < guard.high)
    literals = (Range(arg, arg) for arg in op.args[len(operands) :])
    return rule(*(operand.range for operand in operands), *literals)


def _deciding(op: Node, arity: int) -> set[Node]:
    """The operands that the op's coarseness depends on."""
    highs = [symbol("high", k) for k in range(arity)]
    courses = [
        _Course(x, ZERO, x, ZERO, low=x, high=high)
        for x, high in zip(OPERANDS, highs, strict=False)
    ]
    return set(walk([_is_coarse(op, courses)])).intersection(OPERANDS)


def _own_doubt(op: Node, operands: Sequence[_Course], image: Range) -> Node:
    """A kink departs from a smooth function only as far as its guard goes beyond it, and a
    staircase from a ramp only by one stair.
    """
    edge, guard = edge_of(op), operands[-1]
    if edge and not edge.jumps:
        return 2 * lesser(-guard.low, guard.high)
    return ONE if op.op == "floor" else image.width


def _image(root: Node, known: Mapping[Node, Range]) -> Range:
    """By plain interval arithmetic."""
    ranges = dict(known)
    for node in walk([root], ranges):
        if node.op == "const":
            ranges[node] = Range(real(node), real(node))
        else:
            operands = (ranges[arg] for arg in node.args)
            ranges[node] = OPS[node.op].bounds.image(partial(_on_reals, node), *operands)
    return ranges[root]


def _on_reals(node: Node, *operands: Node) -> Node:
    pairs = zip(operands, node.args, strict=True)
    return real(rebuild(node, tuple(x > 0.5 if a.kind is Kind.BOOL else x for x, a in pairs)))
