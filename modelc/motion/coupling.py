"""Which states each rate depends on: the sparsity of the Jacobian."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from modelc.ir.differentiate import inputs_under
from modelc.ir.dynamics import Dynamics, indices_in, state
from modelc.ir.graph import Node, symbol, walk
from modelc.ir.matrices.sparsity import Pattern, members


def states_under(roots: Sequence[Node], n: int) -> list[int]:
    """For each root, as bits."""
    bits = inputs_under(walk(roots), [state(i) for i in range(n)])
    return [bits[root] for root in roots]


def coupling(dynamics: Dynamics, sliding: Sequence[Node]) -> Pattern | None:
    """None where all may depend on all. `sliding` are the guards of switches that can stick.

    States whose rates come from one solve form a group, and each depends on all that any does.
    """
    if dynamics.pairs or dynamics.tree is not None:
        return None
    n, groups, links = len(dynamics.states), list[int](), list(_links(dynamics, sliding))
    graphs = [node for _, own in links for node in own]
    under = dict(zip(graphs, states_under(graphs, n), strict=True))
    reads = [0] * n
    for states, own in links:
        for i in states:
            reads[i] |= _union(under[node] for node in own)
        joined = _union(1 << i for i in states)
        if joined.bit_count() > 1:
            met = [group for group in groups if group & joined]
            groups = [*(g for g in groups if not g & joined), _union([joined, *met])]
    # Forces see the velocities as projected onto the constraints.
    projection = _union(under[node] for row in dynamics.constraints for node in row.graphs)
    reads = [bits | projection if bits & projection else bits for bits in reads]
    for group in groups:
        shared = _union(reads[i] for i in members(group))
        for i in members(group):
            reads[i] = shared
    return reads


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _links(dynamics: Dynamics, sliding: Sequence[Node]) -> Iterator[tuple[list[int], list[Node]]]:
    """States whose rates are found together, with graphs that go into those."""
    solved, sources = dynamics.solved, [*dynamics.rates.items()]
    sources += zip(solved, dynamics.force, strict=True)
    yield from (([i], [node]) for i, node in sources)
    yield from (([solved[i], solved[j]], [entry]) for (i, j), entry in dynamics.mass.items())
    yield from (([solved[j] for j in row.row], row.graphs) for row in dynamics.rows)
    for contact in dynamics.contacts:
        if friction := contact.friction:
            pushed = [solved[j] for j in (*contact.gap.row, *friction.slip.row)]
            yield pushed, [friction.kinetic, friction.static]
    if sliding:
        sources += [(solved[i], entry) for (i, _), entry in dynamics.mass.items()]
        sides = [symbol("sliding_side", j) for j in range(len(sliding))]
        bits = inputs_under(walk(node for _, node in sources), sides)
        for j, guard in enumerate(sliding):
            pushed = [i for i, node in sources if bits[node] >> j & 1]
            yield [*pushed, *indices_in([guard], "state")], [guard]
