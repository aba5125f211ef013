"""Random states and parameter values, at which a claim about a model is tested.

Every switch, table and exponential takes random values too, so that a force which acts only
somewhere, or for a moment, is not missed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from modelc.analysis.identities import Level, vanishes
from modelc.ir.differentiate import magnitudes
from modelc.ir.evaluate import evaluate_samples
from modelc.ir.graph import Node, symbol, transform
from modelc.ir.ops import Hazard, edge_of, hazards_of
from modelc.mechanics.systems import name_of
from modelc.native.kernel import Floats
from modelc.native.pipeline import Compiled
from modelc.runtime.start import make_consistent
from modelc.runtime.values import parameter_values

SAMPLES = 300
_DECADES = 30  # each way, over which a place is sought where the equations exist


class Samples:
    """Random states that meet the constraints, and graphs evaluated on them."""

    def __init__(self, compiled: Compiled, params: Any, centre: Any, sizes: Floats) -> None:
        dynamics, self.random = compiled.dynamics, np.random.default_rng(0)
        fixed = {name_of(key) for key in params or ()}
        fixed |= {name for name, x in compiled.declared.assumed.items() if x.is_integer}
        self.p = np.empty((len(dynamics.params), SAMPLES))
        values = parameter_values(compiled, params, needs_all=False)
        for row, name, value in zip(self.p, dynamics.params, values, strict=True):
            spread = np.where(np.arange(SAMPLES) % 2, self.random.uniform(0.9, 1.1, SAMPLES), 1.0)
            row[:] = value if name in fixed else value * spread
            if np.isnan(value) or (value == 0 and name not in fixed):
                row[:] = self.random.uniform(0.5, 1.5, SAMPLES)
        y = self.random.normal(size=(SAMPLES, len(dynamics.states)))
        y *= sizes * self.random.permutation(np.logspace(-1, 1, SAMPLES))[:, None]
        y += centre
        self.t = self.random.uniform(0, 10, SAMPLES)
        if dynamics.constraints:
            missed = make_consistent(compiled, self.t, y, set(), self.p.T.copy())
            y[np.hstack([missed.positions, missed.velocities]).any(axis=1)] = np.nan
        self.y = y.T
        self._drawn: dict[object, Node] = {}
        self._draws: list[Floats] = []

    def _draw(self, key: object, *, is_sign: bool) -> Node:
        if key not in self._drawn:
            self._drawn[key] = symbol("drawn", len(self._draws))
            values = self.random.uniform(0.1, 0.9, SAMPLES)
            self._draws.append(np.sign(values - 0.5) if is_sign else values)
        return self._drawn[key]

    def _randomised(self, node: Node) -> Node:
        edge = edge_of(node)
        if node.op == "load" or Hazard.EXPONENTIAL in hazards_of(node) or (edge and edge.repeats):
            return self._draw((node.op, node), is_sign=False)
        if edge and edge.guard and edge.on_side:
            guard, mirrored = edge.guard(*node.args), edge.guard(*node.args[::-1])
            if mirrored is not guard and mirrored in self._drawn:
                return edge.on_side(-self._drawn[mirrored], *node.args)
            return edge.on_side(self._draw(guard, is_sign=True), *node.args)
        return node

    def __call__(self, nodes: Sequence[Node], *, randomised: bool = True) -> Floats:
        """One column for each node."""
        nodes = transform(nodes, self._randomised) if randomised else nodes
        symbols = {"time": [self.t], "state": self.y, "parameter": self.p, "drawn": self._draws}
        return evaluate_samples(nodes, symbols, SAMPLES).T

    def vanishes(self, target: Node, levels: Sequence[Level], *, randomised: bool = True) -> bool:
        """Whether that can be shown in high precision."""
        rule = self._randomised if randomised else self._untabulated
        (target,) = transform([target], rule)
        levels = [(transform(equations, rule), unknowns) for equations, unknowns in levels]
        groups: dict[str, Any] = {
            "time": [self.t],
            "state": self.y,
            "parameter": self.p,
            "drawn": self._draws,
        }
        leaves = {
            symbol(name, i): row for name, rows in groups.items() for i, row in enumerate(rows)
        }
        return vanishes(target, levels, leaves)

    def _untabulated(self, node: Node) -> Node:
        return self._randomised(node) if node.op == "load" else node

    def sizes(self, nodes: Sequence[Node]) -> Floats:
        """What the rounding errors of those values are proportional to."""
        return self(magnitudes(transform(nodes, self._randomised)), randomised=False)

    def matrix(self, rows: Sequence[Any], width: int) -> Floats:
        """From one mapping of column to node for each row."""
        result = np.zeros((SAMPLES, len(rows), width))
        for i, row in enumerate(rows):
            result[:, i, list(row)] = self(list(row.values()))
        return result


def regions_to_try(compiled: Compiled) -> Iterator[tuple[Any, Floats]]:
    """The centre and the spread of the samples, since the equations may not exist everywhere."""
    start = np.array(compiled.lowering.initial_numbers)
    given = np.abs(start)
    orders = np.array([order for _, order in compiled.declared.slots])
    typical = np.array([given[orders == order].max() or 1.0 for order in orders])
    sizes = np.where(given > 0, given, typical)
    yield 0.0, sizes
    yield 0.0, np.ones(len(given))
    decades = np.random.default_rng(0).uniform(-_DECADES, _DECADES, (SAMPLES, orders.max() + 1))
    yield 0.0, 10 ** decades[:, orders]
    yield start, sizes * 10 ** (-np.abs(decades[:, :1]) / 3)
