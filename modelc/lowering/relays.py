"""Find the events that set a held value in turn, as a thermostat's do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from modelc.ir.dynamics import Crossing, Dynamics, indices_in, rate
from modelc.ir.graph import ZERO, Node


def relays_among(crossings: Sequence[Crossing], dynamics: Dynamics) -> dict[int, dict[int, Node]]:
    """By the number of each such event, the held values that it sets and another sets too.

    A reset that is computed from what its event replaces is a bounce or a count, and sets nothing.
    """
    settings = {
        event.number: {
            i: value
            for i, value in event.resets.items()
            if indices_in([value], "state").isdisjoint(event.resets) and _is_held(i, dynamics)
        }
        for event in crossings
        if event.changes_motion
    }
    setters = Counter(i for own in settings.values() for i in own)
    return {
        number: contested
        for number, own in settings.items()
        if (contested := {i: value for i, value in own.items() if setters[i] > 1})
    }


def _is_held(i: int, dynamics: Dynamics) -> bool:
    # A free body's velocity or momentum is constant too, but a wall that resets it makes a bounce.
    first_extra = len(dynamics.states) - dynamics.extras
    moving = [node for j, node in dynamics.rates.items() if j < first_extra]
    if dynamics.pairs or (i < first_extra and i in indices_in(moving, "state")):
        return False
    if i in dynamics.rates:
        return dynamics.rates[i] is ZERO
    row = dynamics.solved.index(i)
    inertial = dynamics.mass_times([rate(j) for j in dynamics.solved])[row]
    return dynamics.force[row] is ZERO and indices_in([inertial], "rate") <= {i}
