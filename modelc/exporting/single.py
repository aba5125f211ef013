"""Warn of a model whose numbers leave the range of single precision."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.ir.dynamics import group_of
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import ZERO, Kind, Node, dependents, transform, walk
from modelc.ir.ops import Hazard, expand_power, hazards_of
from modelc.motion.dense import DenseMotion
from modelc.motion.pairs import PairMotion
from modelc.native.kernel import Floats
from modelc.runtime.model import Model, compiled_of

_SINGLE = np.finfo(np.float32)
_ROOM = 1e3  # for a value that changes during a run


def warn_of_single_range(model: Model, defaults: Sequence[float]) -> None:
    """At the default parameters and the initial state."""
    found = next(_out_of_range(model, np.array(defaults)), None)
    if found is not None:
        warnings.warn(
            f"{found[0]} is {found[1]:.3g}, but float32 holds only sizes from {_SINGLE.tiny:.0e} "
            f"to {_SINGLE.max:.0e}, so this export may compute with 0 or infinity in its place. "
            "Use units that bring the values nearer to 1, or export in float64.",
            RuntimeWarning,
            stacklevel=3,
        )


def _out_of_range(model: Model, p: Floats) -> Iterator[tuple[str, float]]:
    compiled = compiled_of(model)
    dynamics, motion = compiled.dynamics, compiled.motion
    try:
        y = model.y0
    except ModelError:
        y = np.array(compiled.lowering.initial_numbers)
    for name, value in zip([*model.params, *model.states], [*p, *y], strict=True):
        yield from ((name, x) for x in _outside(value))

    symbols: dict[str, Any] = {"time": [0.0], "state": y, "parameter": p}
    roots = dynamics.roots
    if isinstance(motion, DenseMotion) and motion.accelerations and not dynamics.contacts:
        roots = [*dynamics.rates.values(), *motion.accelerations]
    elif len(dynamics.solved) == 2 and not dynamics.pairs:  # whose solve multiplies two masses
        a, b, c, d = (dynamics.mass.get((i, j), ZERO) for i in (0, 1) for j in (0, 1))
        roots += [a * d - b * c, *(m * f for m in (a, d) for f in dynamics.force)]
    roots += [event.guard for event in dynamics.events]
    if isinstance(motion, PairMotion):
        places, roots = y[: len(y) // 2].reshape(motion.bodies, -1), motion.accelerations
        symbols["state"] = (places[1:] - places[0]).T
        symbols["pair"] = [None, p[0], p[1 : motion.bodies]]
    roots = transform(roots, expand_power)
    nodes = [node for node in walk(roots) if node.kind is Kind.REAL]
    moving = dependents(roots, lambda node: group_of(node) in ("time", "state"))
    fading = dependents(roots, _fades)
    for node, value in zip(nodes, evaluate(nodes, symbols), strict=True):
        if node not in fading:
            what = "A value in the equations" + " at the start" * (node in moving)
            yield from ((what, x) for x in _outside(value, _ROOM if node in moving else 1.0))


def _fades(node: Node) -> bool:
    """Such a function leaves every range by design, and a formula has to bear that anyway."""
    return Hazard.EXPONENTIAL in hazards_of(node)


def _outside(values: Any, room: float = 1.0) -> list[float]:
    values = np.atleast_1d(values)
    sizes = np.abs(values)
    is_outside = (sizes < float(_SINGLE.tiny)) | (sizes * room > float(_SINGLE.max))
    return list(values[is_outside & (sizes > 0) & (sizes < np.inf)])
