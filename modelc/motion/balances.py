"""The equations of motion as sums that vanish, in which an error can be traced to the states."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from modelc.ir.builder import Builder
from modelc.ir.differentiate import along
from modelc.ir.dynamics import Dynamics, parameter, rate
from modelc.ir.graph import ONE, ZERO, Node, integer, select, total
from modelc.ir.program import table


class Balance(NamedTuple):
    """An error in the `residual` is one in the rates of some states, times their `weights`."""

    residual: Node
    weights: Mapping[int, Node]


def balances(dynamics: Dynamics, multipliers: Sequence[Node] = ()) -> list[Balance]:
    solved, forces = dynamics.solved, list(dynamics.force)
    found = [Balance(node, {i: ONE}) for i, node in dynamics.rates.items()]
    for constraint, multiplier in zip(dynamics.rows, multipliers, strict=False):
        for j, entry in constraint.row.items():
            forces[j] += entry * multiplier
    inertial, diagonal = dynamics.mass_times([rate(i) for i in solved]), dynamics.mass_diagonal
    for k, i in enumerate(solved):
        if k in diagonal:
            weights = {i: diagonal[k]}
        else:
            weights = {solved[j]: entry for (row, j), entry in dynamics.mass.items() if row == k}
        found.append(Balance(forces[k] - inertial[k], weights))
    for constraint in dynamics.rows:
        row = {solved[j]: entry for j, entry in constraint.row.items()}
        residual = select(constraint.active, constraint.bias + _times_rates(row), ZERO)
        found += [Balance(residual, row)] * bool(row)
    return found


def of_tangents(own: Sequence[Balance], directions: Sequence[int], n: int) -> list[Balance]:
    """What drives each tangent by a parameter; even a pulse whose height is zero does."""
    found = []
    for k, direction in enumerate(directions, 1):
        changes = along([balance.residual for balance in own], {parameter(direction): ONE})
        for change, balance in zip(changes, own, strict=True):
            weights = {k * n + i: weight for i, weight in balance.weights.items()}
            found += [Balance(change, weights)] * (change is not ZERO)
    return found


def _times_rates(row: Mapping[int, Node]) -> Node:
    return total(entry * rate(i) for i, entry in row.items())


class Ledger:
    """Some balances as one list of `roots`, with the tables to loop over their weights."""

    def __init__(self, entries: Sequence[Balance]) -> None:
        self.count = len(entries)
        weights = [(k, *item) for k, entry in enumerate(entries) for item in entry.weights.items()]
        self.roots = [*(entry.residual for entry in entries), *(node for _, _, node in weights)]
        self._owners = table("weight_balances", (k for k, _, _ in weights))
        self._states = table("weight_states", (i for _, i, _ in weights))

    def weights(self, f: Builder) -> Iterator[tuple[Node, Node, Node]]:
        """A loop that gives each one's place among the roots, its balance and its state."""
        for w in f.range(self._owners.size, name="w"):
            owner, state = integer(self._owners[w]), integer(self._states[w])
            yield self.count + w, f.let("balance", owner), f.let("state", state)
