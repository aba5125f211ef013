"""Notice a Lagrangian or Hamiltonian that jumps, since differentiation drops the impulse."""

from __future__ import annotations

import warnings

import numpy as np

from modelc.ir.differentiate import gradient
from modelc.ir.dynamics import indices_in, state
from modelc.ir.graph import COMPARISONS, Node, walk
from modelc.ir.ops import evaluate
from modelc.mechanics.declaration import Declaration

_TRIALS = 8
_MOST_GUARDS = 16


def warn_of_jumps(energy: Node, declared: Declaration) -> None:
    """Probe both sides of each switching surface in the states, at the default parameters."""
    nodes = walk([energy])
    guards = [node.args[0] for node in nodes if node.op == "sign"]
    guards += [node.args[0] - node.args[1] for node in nodes if node.op in COMPARISONS]
    guards += [node.args[0] - 1 for node in nodes if node.op == "floor"]
    guards = [guard for guard in guards if indices_in([guard], "state")][:_MOST_GUARDS]
    params = [np.nan if value is None else value for value in declared.params.values()]
    states = [state(i) for i in range(len(declared.states))]
    for guard in guards:
        graphs = [guard, *gradient(guard, states)]
        y = np.random.default_rng(0).uniform(0.1, 1, (len(states), _TRIALS))
        with np.errstate(all="ignore"):
            for _ in range(20):
                value, *slopes = evaluate(graphs, {"state": y, "parameter": params, "time": [1.0]})
                normal = np.array([np.broadcast_to(slope, _TRIALS) for slope in slopes])
                y = y - value * normal / (normal**2).sum(axis=0)
            offset = normal / np.linalg.norm(normal, axis=0) * (np.abs(y).max(axis=0) + 1)
            near, nearer = (
                np.subtract(
                    *(
                        evaluate(
                            [energy],
                            {"state": y + side * offset, "parameter": params, "time": [1.0]},
                        )[0]
                        for side in (width, -width)
                    )
                )
                for width in (1e-7, 1e-10)
            )
        if np.any((np.abs(nearer) > 0.9 * np.abs(near)) & (np.abs(near) > 1e-9)):
            name = declared.states[int(np.nanargmax(np.abs(np.nan_to_num(normal)).sum(axis=1)))]
            warnings.warn(
                f"The model's energy jumps as {name} crosses a switch. A jump is an impulse, "
                "which the derived equations leave out. Make it continuous, or add an mc.Event "
                "or mc.Impact.",
                stacklevel=2,
            )
            return
