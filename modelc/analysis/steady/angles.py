"""Which states are angles."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from modelc.ir.differentiate import magnitudes
from modelc.ir.dynamics import Dynamics
from modelc.ir.evaluate import evaluate_samples
from modelc.ir.graph import real
from modelc.native.kernel import Floats

_SAMPLES, _SAME = 8, 1e-12  # random states at which an angle's turn must change nothing, relatively


def angles(dynamics: Dynamics, p: Floats) -> Any:
    """Those that the equations and the events cannot tell from a whole turn more."""
    n = len(dynamics.states)
    graphs = [*dynamics.roots, *(node for event in dynamics.events for node in event.graphs)]
    graphs = [real(node) for node in graphs]
    y = np.random.default_rng(0).uniform(0.2, 0.9, (n, 1, _SAMPLES))
    turned = (y + math.tau * np.eye(n, n + 1, 1)[..., None]).reshape(n, -1)
    symbols = {"time": [0.3], "state": turned, "parameter": p}
    found = evaluate_samples([*graphs, *magnitudes(graphs)], symbols, turned.shape[1])
    values, sizes = found.reshape(2, len(graphs), n + 1, _SAMPLES)
    with np.errstate(all="ignore"):
        is_same = np.abs(values[:, 1:] - values[:, :1]) <= _SAME * sizes[:, 1:]
    return is_same.all(axis=(0, 2))
