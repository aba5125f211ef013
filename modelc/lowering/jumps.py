"""Notice a Lagrangian or Hamiltonian that jumps, since differentiation drops the impulse."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from modelc.ir.differentiate import gradient, magnitudes
from modelc.ir.dynamics import indices_in, state
from modelc.ir.graph import Node, walk
from modelc.ir.ops import evaluate
from modelc.lowering.surfaces import edges
from modelc.mechanics.declaration import Declaration

_TRIALS, _NEWTON_STEPS, _MOST_GUARDS = 8, 20, 16  # which keep declaring a model quick
# Across a surface, a continuous energy differs in proportion to the distance, and a jump does not.
_NEAR, _NEARER, _KEPT_SHARE = 1e-7, 1e-10, 0.9
_SMALLEST_JUMP = 1e-13  # of the energy's terms; below it, the difference may be rounding
_OFF_ZERO = 1e-60  # the size of a guard whose terms all vanish on its surface


def warn_of_jumps(energy: Node, declared: Declaration) -> None:
    if name := state_of_a_jump(energy, declared):
        warnings.warn(
            f"The model's energy jumps as {name} crosses a switch. A jump is an impulse, which the "
            "derived equations leave out. Make it continuous, or add an mc.Event or mc.Impact.",
            stacklevel=2,
        )


def state_of_a_jump(energy: Node, declared: Declaration) -> str | None:
    """Probe both sides of each switching surface in the states, at the default parameters."""
    found = edges(walk([energy])).values()
    guards = [guard - 1 if edge.repeats else guard for edge, guard in found if edge.jumps]
    params = [np.nan if value is None else value for value in declared.params.values()]
    states = [state(i) for i in range(len(declared.states))]

    def at(y: Any, *nodes: Node) -> list[Any]:
        return evaluate(nodes, {"state": y, "parameter": params, "time": [1.0]})

    for guard in [guard for guard in guards if indices_in([guard], "state")][:_MOST_GUARDS]:
        graphs = [guard, *gradient(guard, states)]
        y = np.random.default_rng(0).uniform(0.1, 1, (len(states), _TRIALS))
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                value, *slopes = at(y, *graphs)
                normal = np.array([np.broadcast_to(slope, _TRIALS) for slope in slopes])
                y = y - value * normal / (normal**2).sum(axis=0)
            reach, size = at(y, *magnitudes([guard, energy]))
            offset = normal / (normal**2).sum(axis=0) * np.maximum(reach, _OFF_ZERO)
            near, nearer = (
                abs(at(y + width * offset, energy)[0] - at(y - width * offset, energy)[0])
                for width in (_NEAR, _NEARER)
            )
        if np.any((nearer > _KEPT_SHARE * near) & (near > _SMALLEST_JUMP * size)):
            return declared.states[int(np.nanargmax(np.abs(np.nan_to_num(normal)).sum(axis=1)))]
    return None
