"""Tie a model's graphs to the arguments of a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from modelc.ir.builder import Builder
from modelc.ir.dynamics import TIME, Dynamics, group_of
from modelc.ir.graph import Kind, Node, Operand, clamp, transform, walk
from modelc.ir.program import Array, Bundle, Function, map_expressions
from modelc.limits import EPSILON, TINY
from modelc.motion.status import Status


@dataclass(frozen=True)
class Target:
    """What a program needs to know of the place where it will run."""

    hoists: bool = False  # work on parameters alone is done once, which hides it from tangents
    is_export: bool = False
    lanes: int = 1  # trajectories that share each instruction
    epsilon: Operand = EPSILON
    tiny: Operand = TINY  # the smallest positive number at full precision

    def code(self, status: Status) -> Status:
        return status.exported if self.is_export else status


@dataclass(frozen=True)
class Modes(Bundle):
    """What the equations remember beside the state. A part that the model lacks is empty."""

    mass_sign: Array  # of the mass matrix's determinant; 0 once that has vanished or changed sign
    unmet: Array  # 1 once a projection has failed
    window: Array  # the earliest and the latest time between two clocks' switches
    side: Array  # of each switch: +1 or -1, or 0 on it
    sliding_side: Array  # the same for each switch that can slide
    share: Array  # of its other side, while a solve for entangled ones goes on; else 0
    skid: Array  # each slip's direction; for an idle one, its share of the most friction
    held: Array  # whether each of the `ContactRows` is free, loaded or idle


@dataclass(frozen=True)
class Observation(Bundle):
    """dy/dt, and what else events need to know of the motion at a state."""

    dydt: Array
    multipliers: Array  # of the constraints
    forces: Array  # the multipliers of the `ContactRows`
    # What shows when a held one must let go: a loaded gap's force, the friction that a slip has
    # to spare, or a switch's share; and an idle row's acceleration.
    loads: Array
    side_rates: Array  # of the switches' guards
    sliding_rates: Array  # of the guards of those that can slide


@dataclass(frozen=True)
class Context:
    """The arguments that follow the time and the state: the parameters, then the modes."""

    p: Array
    modes: Modes

    def __iter__(self) -> Iterator[Array]:
        return iter([self.p, *self.modes])


class Binder:
    """Makes functions that take one model's context.

    `p` holds the parameters, then whatever has been hoisted out of those functions.
    """

    def __init__(self, dynamics: Dynamics, target: Target, modes: Modes) -> None:
        self.dynamics, self.target, self.modes = dynamics, target, modes
        self.n = len(dynamics.states)
        self.p = Array("p", len(dynamics.params), writable=False, labels=dynamics.params)
        self._slots: dict[Node, int] = {}

    def accept_context(self, f: Builder) -> Context:
        for array in (self.p, *self.modes):
            f.accept(array)
        return Context(self.p, self.modes)

    def bind(self, function: Function, t: Node, **groups: Array | Sequence[Node]) -> Function:
        """Replace the model's symbols in a function by `t`, and by the elements of their groups."""
        sources = {**groups, "parameter": self.p}
        done = self._hoist(function) if self.target.hoists else {}

        def rule(node: Node) -> Node:
            if node.op != "symbol":
                return node
            return t if node is TIME else sources[node.value[0]][node.value[1]]

        return map_expressions(function, lambda roots: transform(roots, rule, done))

    def _hoist(self, function: Function) -> dict[Node, Node]:
        """A slot of `p` for each largest expression in the parameters alone."""
        fixed: set[Node] = set()
        for node in function.nodes:
            if node.op == "const" or group_of(node) == "parameter":
                fixed.add(node)
            elif node.args and node.op != "load" and fixed.issuperset(node.args):
                fixed.update([node] if node.kind is Kind.REAL else [])
        inner = {arg for node in fixed for arg in node.args}
        needed = {arg for node in function.nodes if node not in fixed for arg in node.args}
        loads = {}
        for node in function.nodes:
            if node in fixed and node.args and (node in needed or node not in inner):
                if node not in self._slots:
                    self._slots[node] = self.p.size
                    self.p.size += 1
                loads[node] = self.p[self._slots[node]]
        return loads

    def preparation(self) -> Function:
        """Fills in the hoisted values. Build it after everything else has been bound."""
        f = Builder("prepare", "Compute what depends on the parameters alone.")
        p = f.output("p", self.p.size)
        loads = {n: p[n.value[1]] for n in walk(self._slots) if n.op == "symbol"}
        values = transform(list(self._slots), lambda node: node, loads)
        f.assign([p[slot] for slot in self._slots.values()], values)
        return f.finish()


class Formula(Builder):
    """A function of (t, y, *context), whose statements may hold the model's own symbols.

    It sees the time clamped into the window, so that a stage that falls on a clock's switch gets
    the value from the side of its own step.
    """

    def __init__(self, binder: Binder, name: str, summary: str, *, modeless: bool = False) -> None:
        super().__init__(name, summary)
        self._binder, self.target, modes = binder, binder.target, binder.modes
        self.t: Node = self.scalar("t")
        self.y = self.input("y", binder.n, binder.dynamics.states)
        self.p = self.accept(binder.p) if modeless else binder.accept_context(self).p
        if modes.window.size:
            self.t = self.let("time", clamp(self.t, *modes.window))
        # Named, since a target shares work only on values that cannot change.
        self.symbols: dict[str, Array | Sequence[Node]] = {
            array.name: [self.let(f"{array.name}{j}", entry) for j, entry in enumerate(array)]
            for array in (modes.side, modes.sliding_side, modes.share, modes.held)
        }

    def finish(self, result: Operand | None = None, *, constant_slope: bool = False) -> Function:
        function = super().finish(result, constant_slope=constant_slope)
        return self._binder.bind(function, self.t, state=self.y, **self.symbols)
