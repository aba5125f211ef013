"""Find the events that set a held value in turn, as a thermostat's do."""

from __future__ import annotations

from collections.abc import Sequence

from modelc.ir.dynamics import Crossing, Dynamics, indices_in
from modelc.ir.graph import ZERO, Node


def relays_among(crossings: Sequence[Crossing], dynamics: Dynamics) -> frozenset[int]:
    """The numbers of those that steer their own guard by a held value which another resets too.

    A reset that is computed from the value it replaces is a bounce or a count, and sets nothing.
    """
    return frozenset(
        event.number
        for event in crossings
        for i, value in event.resets.items()
        if i not in indices_in([value], "state")
        and any(i in other.resets for other in crossings if other is not event)
        and _is_held(i, dynamics)
        and i in indices_in(_deciding_the_rate(event.guard, dynamics), "state")
    )


def _is_held(i: int, dynamics: Dynamics) -> bool:
    # A free body's velocity or momentum is constant too, but a wall that resets it makes a bounce.
    first_extra = len(dynamics.states) - dynamics.extras
    moving = [rate for j, rate in dynamics.rates.items() if j < first_extra]
    if dynamics.pairs or (i < first_extra and i in indices_in(moving, "state")):
        return False
    if i in dynamics.rates:
        return dynamics.rates[i] is ZERO
    row = dynamics.solved.index(i)
    return dynamics.force[row] is ZERO and all(j == row for k, j in dynamics.mass if k == row)


def _deciding_the_rate(guard: Node, dynamics: Dynamics) -> list[Node]:
    read = indices_in([guard], "state")
    rows = {row for row, i in enumerate(dynamics.solved) if i in read}
    # A force acts on all that the mass matrix or a constraint couples to its row.
    couplings = [*map(set, dynamics.mass), *(set(c.row) for c in dynamics.constraints)]
    while more := {row for coupled in couplings if coupled & rows for row in coupled} - rows:
        rows |= more
    rates = [dynamics.rates[i] for i in read if i in dynamics.rates]
    masses = [entry for (row, _), entry in dynamics.mass.items() if row in rows]
    return [*rates, *masses, *(dynamics.force[row] for row in rows)]
