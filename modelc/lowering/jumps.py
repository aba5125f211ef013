"""Notice an expression that jumps, since differentiation drops the impulse."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from modelc.ir.differentiate import gradient, magnitudes
from modelc.ir.dynamics import TIME, indices_in, state
from modelc.ir.graph import Node, dependents, walk
from modelc.ir.ops import evaluate_samples
from modelc.lowering.surfaces import edges
from modelc.mechanics.declaration import Declaration

_TRIALS, _NEWTON_STEPS, _MOST_GUARDS = 8, 20, 16  # which keep declaring a model quick
# Across a surface, a continuous value differs in proportion to the distance, and a jump does not.
_NEAR, _NEARER, _KEPT_SHARE = 1e-7, 1e-10, 0.9
_SMALLEST_JUMP = 1e-13  # of the value's terms; below it, the difference may be rounding
_OFF_ZERO = 1e-60  # the size of a guard whose terms all vanish on its surface


def warn_of_jumps(energy: Node, declared: Declaration) -> None:
    if name := place_of_a_jump(energy, declared):
        warnings.warn(
            f"The model's energy jumps as {name} crosses a switch. A jump is an impulse, which the "
            "derived equations leave out. Make it continuous, or add an mc.Event or mc.Impact.",
            stacklevel=2,
        )


def place_of_a_jump(
    value: Node, declared: Declaration, *, timed: bool = False, where: Sequence[Node] = ()
) -> str | None:
    """The state, or if `timed` the time, across which a value jumps while all `where` are zero.

    It probes both sides of each switching surface, at the default parameters.
    """
    found = edges(walk([value])).values()
    guards = [guard - 1 if edge.repeats else guard for edge, guard in found if edge.jumps]
    if not guards:
        return None
    leaves = [*(state(i) for i in range(len(declared.states))), *[TIME] * timed]
    moving = dependents(guards, set(leaves).__contains__)
    # An amplitude that is zero or open by default must not hide a jump.
    fixed = indices_in(guards, "parameter")
    params = [
        1.0 if given is None or (given == 0 and i not in fixed) else given
        for i, given in enumerate(declared.params.values())
    ]

    def at(y: Any, nodes: Sequence[Node]) -> Any:
        symbols = {"state": y, "parameter": params, "time": [y[-1] if timed else 1.0]}
        return evaluate_samples(nodes, symbols, _TRIALS)

    for guard in [guard for guard in guards if guard in moving][:_MOST_GUARDS]:
        surfaces = [*where, guard]
        slopes = [gradient(surface, leaves) for surface in surfaces]
        y = np.random.default_rng(0).uniform(0.1, 1, (len(leaves), _TRIALS))
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                for surface, slope in zip(surfaces, slopes, strict=True):
                    normal = at(y, slope)
                    y = y - at(y, [surface]) * normal / (normal**2).sum(axis=0)
            reach, size, *sizes = at(y, magnitudes([guard, value, *where]))
            offset = normal / (normal**2).sum(axis=0) * np.maximum(reach, _OFF_ZERO)
            near, nearer = (
                abs(at(y + width * offset, [value]) - at(y - width * offset, [value]))[0]
                for width in (_NEAR, _NEARER)
            )
            allowed = _NEAR * (np.reshape(sizes, (-1, _TRIALS)) + 1)
            is_there = (np.abs(at(y, where)) <= allowed).all(axis=0)
        if np.any(is_there & (nearer > _KEPT_SHARE * near) & (near > _SMALLEST_JUMP * size)):
            names = [*declared.states, declared.time.name]
            return names[int(np.nanargmax(np.abs(np.nan_to_num(normal)).sum(axis=1)))]
    return None
