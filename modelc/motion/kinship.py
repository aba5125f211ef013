"""What the form of the equations says of the states' sizes, whatever their units."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from itertools import pairwise
from operator import and_, or_

from modelc.ir.dynamics import TIME, Dynamics, group_of, indices_in, moves
from modelc.ir.graph import ONE, Kind, Node, dependents, walk
from modelc.ir.ops import OPS

_MOST_PASSES = 8  # a disturbance that takes more to spread runs along a chain, where none regrows


def alike_states(dynamics: Dynamics, *, by_rows: bool = False) -> list[int]:
    """For each state, the first one that must have the same unit.

    Those are states that one sum holds with equal coefficients, angles, and their rates.
    `by_rows` adds those that one constraint or contact ties, which share their rounding.
    """
    n = len(dynamics.states)
    if dynamics.pairs:
        return [0] * (n // 2) + [n // 2] * (n // 2)
    first = list(range(n))

    def find(i: int) -> int:
        while first[i] != i:
            first[i] = i = first[first[i]]
        return i

    def join(i: int, j: int) -> None:
        while find(i) != find(j):
            low, high = sorted((find(i), find(j)))
            first[high] = low
            rates = [dynamics.rates.get(k, ONE) for k in (i, j)]
            if all(group_of(node) == "state" for node in rates):
                i, j = (node.value[1] for node in rates)

    roots = dynamics.roots
    moving, angle = dependents(roots, moves), None
    terms: dict[Node, dict[Node, int]] = defaultdict(dict)  # of each sum: a state by coefficient
    for node in walk(roots):
        if group_of(node) == "state":
            terms[node] = {ONE: node.value[1]}
        elif node.op == "mul" and node.args[0] not in moving and ONE in terms[node.args[1]]:
            terms[node] = {node.args[0]: terms[node.args[1]][ONE]}
        elif node.op in ("add", "sub", "neg"):
            terms[node] = terms[node.args[0]] | terms[node.args[-1]]
            for coefficient, i in terms[node.args[0]].items():
                join(i, terms[node][coefficient])
        elif node.op in ("sin", "cos") and ONE in terms[node.args[0]]:
            angle = terms[node.args[0]][ONE] if angle is None else angle
            join(angle, terms[node.args[0]][ONE])
    for row in dynamics.rows if by_rows else ():
        places = sorted(indices_in([row.position], "state")) if row.position is not None else []
        for i, j in [*pairwise(places), *pairwise(dynamics.solved[k] for k in row.row)]:
            join(i, j)
    return [find(i) for i in range(n)]


def may_regrow(dynamics: Dynamics) -> set[int]:
    """The states that can dwindle towards zero and then come back, as a population can.

    Such a one stays at zero, with some others, whatever the time or a state in its rate does.
    """
    if dynamics.pairs or dynamics.rows or not dynamics.has_diagonal_mass:
        return set()
    n, rates = len(dynamics.states), dict(dynamics.rates)
    rates |= dict(zip(dynamics.solved, dynamics.force, strict=True))
    order, everything = walk(rates.values()), (2 << n) - 1
    # Bit j stands for a start where only state j is not zero, and bit n for one where none is.
    stirred = [1 << i for i in range(n)]
    for _ in range(_MOST_PASSES):
        nonzero: dict[Node, int] = {}
        reads: dict[Node, int] = {}
        for node in order:
            if group_of(node) == "state":
                nonzero[node], reads[node] = stirred[node.value[1]], 1 << node.value[1]
            else:
                parts = (nonzero[arg] for arg in _factors(node))
                is_sum = node.op in ("add", "sub", "max", "min", "select")
                nonzero[node] = reduce(or_, parts) if is_sum else reduce(and_, parts, everything)
                nonzero[node] *= not (node.op == "const" and node.value == 0)
                reads[node] = reduce(or_, (reads[arg] for arg in node.args), (node is TIME) << n)
        spread = [stirred[i] | nonzero[rates[i]] for i in range(n)]
        if spread == stirred:
            return {i for i in range(n) if reads[rates[i]] & ~stirred[i]}
        stirred = spread
    return set()


def _factors(node: Node) -> tuple[Node, ...]:
    """The operands that make it zero: each alone, or for a sum, all together."""
    if node.op in ("add", "sub", "max", "min", "mul", "scale", "select"):
        return node.args[-2:]
    if node.op == "pow":
        return node.args[: node.args[1].op != "const" or node.args[1].value > 0]
    is_unary = node.op in OPS and node.kind is Kind.REAL and len(node.args) == 1
    passes_zero = is_unary and node.op not in ("log", "acosh") and OPS[node.op].numpy(0.0) == 0
    return node.args[: node.op == "div" or bool(passes_zero)]
