"""Notice an expression that jumps, since differentiation drops the impulse."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from modelc.ir.differentiate import gradient, magnitudes
from modelc.ir.dynamics import TIME, indices_in, state
from modelc.ir.evaluate import evaluate_samples
from modelc.ir.graph import Node, dependents, walk
from modelc.lowering.surfaces import edges
from modelc.mechanics.declaration import Declaration

_TRIALS, _NEWTON_STEPS, _MOST_GUARDS = 8, 20, 16  # which keep declaring a model quick
# Across a surface, a continuous value differs in proportion to the distance, and a jump does not.
_NEAR, _NEARER, _KEPT_SHARE = 1e-7, 1e-10, 0.9
_SMALLEST_JUMP = 1e-13  # of the value's terms; below it, the difference may be rounding
_OFF_ZERO = 1e-60  # the size of a guard whose terms all vanish on its surface


class _Jump(NamedTuple):
    """Across the state or time named `place`. The values are by side, and then by trial."""

    place: str
    near: np.ndarray
    nearer: np.ndarray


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
    """The state, or if `timed` the time, across which a value jumps while all `where` are zero."""
    return next((jump.place for jump in _jumps(value, declared, timed, where)), None)


def jumps_onto_zero(value: Node, declared: Declaration) -> bool:
    """Whether it meets zero at a jump, and has the same sign on both sides, as t - floor(t) has."""
    for _, near, nearer in _jumps(value, declared, timed=True, where=()):
        vanishes = (np.abs(nearer) < (1 - _KEPT_SHARE) * np.abs(near)).any(axis=0)
        if np.any(vanishes & (np.sign(near).prod(axis=0) > 0)):
            return True
    return False


def _jumps(
    value: Node, declared: Declaration, timed: bool, where: Sequence[Node]
) -> Iterator[_Jump]:
    """It probes both sides of each switching surface, at the default parameters."""
    found = edges(walk([value])).values()
    guards = [guard - 1 if edge.repeats else guard for edge, guard in found if edge.jumps]
    if not guards:
        return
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
            sides = [
                np.vstack([at(y + way * width * offset, [value]) for way in (1, -1)])
                for width in (_NEAR, _NEARER)
            ]
            near, nearer = (abs(above - below) for above, below in sides)
            allowed = _NEAR * (np.reshape(sizes, (-1, _TRIALS)) + 1)
            is_there = (np.abs(at(y, where)) <= allowed).all(axis=0)
        is_jump = is_there & (nearer > _KEPT_SHARE * near) & (near > _SMALLEST_JUMP * size)
        if is_jump.any():
            names = [*declared.states, declared.time.name]
            place = names[int(np.nanargmax(np.abs(np.nan_to_num(normal)).sum(axis=1)))]
            yield _Jump(place, *(values[:, is_jump] for values in sides))
