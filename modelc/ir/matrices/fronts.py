"""The order in which to eliminate a quadratic form's unknowns, so that each meets few variables.

The outermost joint goes first. All that it moves is rewritten in its speed, and in the fewest
variables through which the other speeds act on that: its *front*. For a tree of rigid bodies, that
is the velocity of the body that carries the joint, and this is the articulated-body algorithm.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from modelc.ir.matrices.quadratic import QuadraticForm, Row

# A rigid body has 6 speeds, or 12 as a position and a rotation matrix. A form with far wider fronts
# is no tree, and is left to a dense solve.
_WIDEST_FRONT = 32
_LOOK_AHEAD = 7  # unknowns, past which no front is sought: more than a free body has


class Stage(NamedTuple):
    """The elimination of one unknown."""

    unknown: int
    products: Sequence[int]  # of the form, in which it is the outermost unknown
    expanded: Sequence[int]  # the variables that are replaced by their rows, in this order
    front: Sequence[int]
    heir: int | None  # the unknown whose stage takes over what is left on the front


def stages_of(form: QuadraticForm) -> list[Stage] | None:
    """None if a front is too wide."""
    order = _outermost_first(form)
    # For each variable, the turn of the outermost unknown in it.
    turn = sorted(range(form.size), key=order.__getitem__)
    for row in form.rows[form.size :]:
        turn.append(min(turn[x] for x in row))
    products, held = defaultdict[int, list[int]](list), defaultdict[int, set[int]](set)
    for k, (_, *factors) in enumerate(form.products):
        products[first := min(turn[x] for x in factors)].append(k)
        held[first].update(factors)

    def is_still(now: int, x: int) -> bool:
        return turn[x] > now or x < form.size

    stages = []
    for now, unknown in enumerate(order):
        variables = held.pop(now, set()) - {unknown}
        moved = _above(variables, form.rows, partial(is_still, now))
        tops = variables.union(*(form.rows[x] for x in moved)) - moved - {unknown}
        front = _minimum_cut(sorted(tops), _nearby(tops, form.rows, turn))
        if front is None:
            return None
        expanded = moved | _above(tops, form.rows, set(front).__contains__)
        heir = min((turn[x] for x in front), default=None)
        if heir is not None:
            held[heir].update(front)
        own = products.pop(now, []), sorted(expanded, reverse=True), front
        stages.append(Stage(unknown, *own, None if heir is None else order[heir]))
    return stages


def _outermost_first(form: QuadraticForm) -> list[int]:
    """The speed of an inner joint passes through more sums on its way to the last body."""
    sums = [0] * len(form.rows)
    for z, row in reversed(list(enumerate(form.rows))):
        for x in row:
            sums[x] = max(sums[x], sums[z] + (len(row) > 1))
    return sorted(range(form.size), key=lambda i: (sums[i], -i))


def _above(tops: Collection[int], rows: Sequence[Row], ends: Callable[[int], bool]) -> set[int]:
    """The variables on the paths from the tops down to the ends, without those."""
    found, pending = set(), list(tops)
    while pending:
        if (x := pending.pop()) not in found and not ends(x):
            found.add(x)
            pending += rows[x]
    return found


def _nearby(tops: Collection[int], rows: Sequence[Row], turn: Sequence[int]) -> dict[int, Row]:
    """The rows under the tops that hold one of the next few unknowns."""
    found: dict[int, Row] = {}
    pending, turns = sorted((turn[x], x) for x in tops), set[int]()
    while pending:
        own, x = heapq.heappop(pending)
        turns.add(own)
        if len(turns) > _LOOK_AHEAD:
            break
        if rows[x] and x not in found:
            found[x] = rows[x]
            for operand in rows[x]:
                heapq.heappush(pending, (turn[operand], operand))
    return found


def _minimum_cut(tops: Sequence[int], rows: Mapping[int, Row]) -> list[int] | None:
    """The fewest variables that lie on all paths from the tops down; of such sets, the highest.

    By Menger's theorem, it has as many as there are paths that share no variable. So this adds
    such paths until none is left. A path enters variable x at 2x, and leaves it at 2x + 1.
    """
    used: set[tuple[int, int]] = set()
    came_by: dict[int, int] = {}  # for the end of each used edge, its start
    for _ in range(_WIDEST_FRONT + 1):
        queue = [2 * x for x in tops]
        before: dict[int, int | None] = dict.fromkeys(queue)
        for here in queue:
            x, is_leaving = divmod(here, 2)
            if is_leaving and x not in rows:
                break
            onward = [2 * operand for operand in rows[x]] if is_leaving else []
            onward += [here + 1] * (not is_leaving and (here, here + 1) not in used)
            onward += [came_by[here]] if (came_by.get(here), here) in used else []
            for there in onward:
                if there not in before:
                    before[there] = here
                    queue.append(there)
        else:
            return sorted(at // 2 for at in before if at % 2 == 0 and at + 1 not in before)
        while (start := before[here]) is not None:
            if (here, start) in used:
                used.remove((here, start))
            else:
                used.add((start, here))
                came_by[here] = start
            here = start
    return None
