"""Notice that the equations have no one derivative at a state."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from modelc.analysis.equilibria import Balance
from modelc.errors import IntegrationError
from modelc.ir.differentiate import magnitudes
from modelc.ir.dynamics import indices_in
from modelc.ir.graph import Node, walk
from modelc.ir.ops import Hazard, edge_of, hazards_of
from modelc.native.kernel import Floats

# Each side is probed at two distances. A smooth change shrinks with the distance, and a kink's
# does not. A state at zero has no size, so it moves by far less than any that could be meant.
_NEAR, _NEARER, _OFF_ZERO = 1e-8, 1e-10, 1e-70
_KEPT_SHARE = 0.5
_LEAST_CHANGE = 1e-9  # of a value; less may be rounding


def _guards(node: Node) -> list[Node]:
    """What is zero where the op may not be smooth."""
    if (edge := edge_of(node)) and edge.guard:
        return [edge.surface(edge.guard(*node.args))]
    return [node.args[0]] if node.op == "pow" and Hazard.BRANCH_POINT in hazards_of(node) else []


def states_on_a_kink(balance: Balance, y: Floats) -> list[int]:
    """Those in which the slope, or the rate itself, differs on the two sides."""
    guards = [guard for node in walk(balance.dynamics.roots) for guard in _guards(node)]
    values, sizes = balance.evaluate(guards, y), balance.evaluate(magnitudes(guards), y)
    touched = [guards[k] for k in np.flatnonzero(np.abs(values) <= _NEARER * sizes)]
    found = []
    for i in sorted(indices_in(touched, "state")):
        step = np.eye(len(y))[i] * (abs(y[i]) or _OFF_ZERO)
        with suppress(IntegrationError), np.errstate(all="ignore"):
            near, nearer = (_change(balance, y, width * step) for width in (_NEAR, _NEARER))
            found += [i] * bool(((nearer > _KEPT_SHARE * near) | np.isnan(nearer)).any())
    return found


def _change(balance: Balance, y: Floats, step: Floats) -> Floats:
    above, below = (
        np.append(balance.jacobian(side), balance.residual(side)) for side in (y + step, y - step)
    )
    change = np.abs(above - below)
    return np.where(change <= _LEAST_CHANGE * np.abs(above), 0.0, change)
