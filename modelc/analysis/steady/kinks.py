"""Notice that the equations have no one derivative at a state, or not the chain rule's."""

from __future__ import annotations

import numpy as np

from modelc.analysis.steady.balance import Balance
from modelc.errors import IntegrationError
from modelc.ir.differentiate import magnitudes
from modelc.ir.dynamics import indices_in
from modelc.ir.graph import Node, walk
from modelc.ir.ops import Hazard, edge_of, hazards_of
from modelc.native.kernel import Floats

# Each side is probed at two distances. A smooth change shrinks with the distance, and a kink's
# does not. A state at zero has no size, so it moves by far less than any that could be meant.
_NEAR, _NEARER, _OFF_ZERO = 1e-8, 1e-10, 1e-70
_KEPT_SHARE, _DIRECTIONS = 0.5, 4
_LEAST_CHANGE = 1e-9  # of a value; less may be rounding


def _guards(node: Node) -> list[Node]:
    """What is zero where the op may not be smooth."""
    if (edge := edge_of(node)) and edge.guard:
        return [edge.surface(edge.guard(*node.args))]
    return [node.args[0]] if node.op == "pow" and Hazard.BRANCH_POINT in hazards_of(node) else []


def examine(balance: Balance, y: Floats) -> tuple[list[int], Floats | None]:
    """The states in which the slope, or the rate itself, differs on the two sides.

    Without any, the chain rule may still be wrong at the very point, as for cos|x|. The matrix
    that all sides agree on then comes second.
    """
    guards = [guard for node in walk(balance.dynamics.roots) for guard in _guards(node)]
    values, sizes = balance.evaluate(guards, y), balance.evaluate(magnitudes(guards), y)
    touched = [guards[k] for k in np.flatnonzero(np.abs(values) <= _NEARER * sizes)]
    suspects = sorted(indices_in(touched, "state"))
    if not suspects:
        return [], None
    steps = np.diag(np.where(y == 0, _OFF_ZERO, np.abs(y)))[suspects]
    try:
        with np.errstate(all="ignore"):
            kinked = [
                i for i, step in zip(suspects, steps, strict=True) if _differs(balance, y, step)
            ]
            if kinked:
                return kinked, None
            directions = np.random.default_rng(0).normal(size=(_DIRECTIONS, len(steps))) @ steps
            near, nearer = (balance.jacobian(y + w * directions) for w in (_NEAR, _NEARER))
    except IntegrationError:
        return suspects, None
    own, least = balance.jacobian(y), _LEAST_CHANGE * np.abs(nearer).max(axis=(0, 2))[:, None]
    gaps = [np.abs(matrices - own).max(axis=0) for matrices in (near, nearer)]
    is_wrong = ~(gaps[1] <= np.maximum(_KEPT_SHARE * gaps[0], least))
    if not is_wrong.any():
        return [], None
    if not (np.ptp(nearer, axis=0) <= least)[is_wrong].all():
        return suspects, None
    return [], np.where(is_wrong, nearer.mean(axis=0), own)


def _differs(balance: Balance, y: Floats, step: Floats) -> bool:
    near, nearer = (_change(balance, y, width * step) for width in (_NEAR, _NEARER))
    return bool(((nearer > _KEPT_SHARE * near) | np.isnan(nearer)).any())


def _change(balance: Balance, y: Floats, step: Floats) -> Floats:
    above, below = (
        np.append(balance.jacobian(side), balance.residual(side)) for side in (y + step, y - step)
    )
    change = np.abs(above - below)
    return np.where(change <= _LEAST_CHANGE * np.abs(above), 0.0, change)
