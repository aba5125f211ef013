"""The functions whose zeros interrupt a run: users' events, gaps, and switches in the state."""

from __future__ import annotations

from functools import cached_property

from modelc.ir.builder import Builder
from modelc.ir.differentiate import forward, magnitudes
from modelc.ir.dynamics import TIME, Crossing, group_of, rate
from modelc.ir.graph import ONE, ZERO, Node
from modelc.ir.program import Function
from modelc.motion.flow import System


class Guards:
    """Numbered in that order: the crossings, then from `gaps` on, then from `switches` on."""

    def __init__(self, system: System) -> None:
        self.system = system
        events = list(enumerate(system.dynamics.events))
        self.crossings = [(number, e) for number, e in events if isinstance(e, Crossing)]
        self.contact_numbers = [number for number, e in events if not isinstance(e, Crossing)]
        self.nodes = [event.guard for _, event in self.crossings]
        self.gaps = len(self.nodes)
        self.nodes += [c.gap.position for c in system.contacts if c.gap.position is not None]
        self.switches = len(self.nodes)
        self.nodes += system.guards
        self.count = len(self.nodes)

    @cached_property
    def measure(self) -> Function:
        """(t, y, dydt, p, value, slope, noise); noise times epsilon is the rounding error."""
        system = self.system
        f = Builder("guards", "Each guard's value, slope and size.")
        t, y = f.scalar("t"), f.input("y", system.n, system.dynamics.states)
        dydt, _ = f.input("dydt", system.n), f.accept(system.constants.array)
        outputs = [f.output(name, self.count) for name in ("value", "slope", "noise")]
        values = [*self.nodes, *forward(self.nodes, _change_of), *magnitudes(self.nodes)]
        f.assign([entry for array in outputs for entry in array], values)
        return system.bind(f.finish(), t, y, rate=dydt)


def _change_of(leaf: Node) -> Node:
    if group_of(leaf) == "state":
        return rate(leaf.value[1])
    return ONE if leaf is TIME else ZERO
