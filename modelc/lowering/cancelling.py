"""Find the parameters that cancel from the motion, as a pendulum's mass does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from modelc.ir.dynamics import Dynamics, indices_in, parameter, rate
from modelc.ir.graph import Node
from modelc.ir.homogeneity import degrees


def cancelled(dynamics: Dynamics, candidates: Iterable[int], shown: Sequence[Node]) -> list[int]:
    """Those that only multiply whole equations, and that nothing `shown` with a run holds."""
    others = [*shown, *dynamics.rates.values(), *dynamics.outputs.values()]
    others += [node for row in dynamics.rows for node in row.graphs]
    others += [node for event in dynamics.events for node in event.graphs]
    if dynamics.pairs:
        others += dynamics.roots
    inertial = dynamics.mass_times([rate(i) for i in dynamics.solved])
    rows = list(zip(dynamics.force, inertial, strict=False))
    # A constraint's force acts on several equations, so all of them must scale alike.
    groups = [[*dynamics.force, *inertial]] if dynamics.rows else rows
    needed = indices_in(others, "parameter") | set(
        range(dynamics.pairs.count if dynamics.pairs else 0)
    )

    def cancels(index: int) -> bool:
        found = (degrees(group, {parameter(index)}) for group in groups)
        return all(len(each) <= 1 and None not in each for each in found)

    return [index for index in candidates if index not in needed and cancels(index)]
