"""Find where a right-hand side is not smooth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelc.ir.dynamics import TIME, Dynamics, group_of, indices_in
from modelc.ir.graph import (
    Kind,
    Node,
    compare,
    dependents,
    rebuild,
    select,
    substitute,
    symbol,
    walk,
)
from modelc.ir.ops import evaluate

_ORDERINGS = ("lt", "le", "gt", "ge")
_MOST_KINKS = 256
_PARTIAL_FUNCTIONS = ("pow", "log", "asin", "acos", "acosh", "atanh")


@dataclass(frozen=True)
class TimeSwitch:
    guard: Node
    at_every_integer: bool  # else at zero only


def time_switches(dynamics: Dynamics) -> list[TimeSwitch]:
    """The jumps and kinks that depend on time alone."""
    found = []
    for node in walk(dynamics.roots):
        if node.op in ("sign", "abs", "floor"):
            found.append(TimeSwitch(node.args[0], node.op == "floor"))
        elif node.op in (*_ORDERINGS, "min", "max"):
            found.append(TimeSwitch(node.args[0] - node.args[1], False))
        elif node.op == "mod":
            found.append(TimeSwitch(node.args[0] / node.args[1], True))
    guards = [switch.guard for switch in found]
    timed = dependents(guards, lambda node: node is TIME)
    others = dependents(guards, lambda node: group_of(node) in ("state", "pair"))
    return list(dict.fromkeys(s for s in found if s.guard in timed and s.guard not in others))


class StateSwitches:
    """The surfaces in the state space across which the right-hand side may jump.

    The first `sliding` of them can be pushed into from both sides, as dry friction is. A switch
    on a contact's gap is not among them: the gap is 0 while the contact rests and else positive,
    whatever rounding makes of it.

    With `kinks`, Min and Max count too: an adaptive step could pass over all of a force that acts
    only somewhere.
    """

    def __init__(self, dynamics: Dynamics, *, kinks: bool = False) -> None:
        roots = [] if dynamics.pairs else dynamics.roots
        jumps, bends = _jumps(roots), _bends(roots)
        pushed = set(dynamics.solved)
        if not jumps.keys().isdisjoint(walk(dynamics.rates.values())):
            pushed |= dynamics.rates.keys()
        slides = {g for g in jumps.values() if not pushed.isdisjoint(indices_in([g], "state"))}
        extremes = [guard for node, guard in bends.items() if node.op != "abs"]
        located = [*jumps.values(), *(extremes if kinks and len(extremes) <= _MOST_KINKS else [])]
        guards = sorted(dict.fromkeys(located), key=lambda guard: guard not in slides)
        gaps = [c.gap.position for c in dynamics.contacts if c.gap.position is not None]
        surfaces = _same_surfaces([*gaps, *guards, *bends.values()] if guards else [])
        firsts = dict.fromkeys(surfaces[guard][0] for guard in guards)
        self.guards = [guard for guard in firsts if guard not in gaps]
        self.sliding = len(slides.intersection(self.guards))
        number = {guard: j for j, guard in enumerate([*self.guards, *gaps])}
        self._uses = {
            node: (number[surfaces[guard][0]], surfaces[guard][1])
            for node, guard in (jumps | bends).items()
            if guards and surfaces[guard][0] in (number if node in jumps else self.guards)
        }

    def freeze(self, roots: Sequence[Node], sides: Sequence[Node]) -> list[Node]:
        """With each guard, then each gap, held on the given side, so that a step stays smooth."""
        if not self._uses:
            return list(roots)
        done: dict[Node, Node] = {}
        for node in walk(roots):
            args = tuple(done[arg] for arg in node.args)
            if node in self._uses:
                j, sign = self._uses[node]
                done[node] = _on_side(node.op, args, sign * sides[j])
            else:
                done[node] = rebuild(node, args)
        frozen = [done[root] for root in roots]
        if not any(node.op in _PARTIAL_FUNCTIONS for node in walk(roots)):
            return frozen
        # A branch such as (-x)**1.5 does not exist beyond its switch.
        return [select(new.ne(new), old, new) for new, old in zip(frozen, roots, strict=True)]


def _on_side(op: str, args: Sequence[Node], side: Node) -> Node:
    if op in ("sign", "abs"):
        return side if op == "sign" else select(side < 0, -args[0], args[0])
    if op in ("max", "min"):
        return select(side < 0 if op == "min" else side > 0, *args)
    return compare(op, side, 0)


def _bends(roots: Sequence[Node]) -> dict[Node, Node]:
    """Each kink in the state, with its guard."""
    moving = dependents(roots, lambda node: group_of(node) == "state")
    return {
        node: node.args[0] if node.op == "abs" else node.args[0] - node.args[1]
        for node in walk(roots)
        if node in moving and node.op in ("abs", "max", "min")
    }


def _jumps(roots: Sequence[Node]) -> dict[Node, Node]:
    """Each sign or comparison that makes a real value jump, with its guard."""
    nodes = walk(roots)
    deciding = {n.args[0] for n in nodes if n.op == "select" and n.kind is Kind.REAL}
    for node in reversed(nodes):
        if node in deciding and node.op in ("and", "or", "not"):
            deciding.update(node.args)
    moving = dependents(roots, lambda node: group_of(node) == "state")
    return {
        node: node.args[0] if node.op == "sign" else node.args[0] - node.args[1]
        for node in nodes
        if node in moving and (node.op == "sign" or (node in deciding and node.op in _ORDERINGS))
    }


def _same_surfaces(guards: Sequence[Node]) -> dict[Node, tuple[Node, float]]:
    """For each guard, the first that it is a multiple of, and the sign of that multiple.

    All but arithmetic takes random values, so that only what is equal by algebra is found equal.
    """
    opaque = [
        node
        for node in walk(guards)
        if node.kind is Kind.REAL
        and node.op not in ("const", "add", "sub", "mul", "div", "neg")
        and not (node.op == "pow" and node.args[1].op == "const" and node.args[1].value % 1 == 0)
    ]
    plain = substitute(guards, {node: symbol("sample", i) for i, node in enumerate(opaque)})
    sample = np.random.default_rng(0).normal(size=(len(opaque), 16)) * np.logspace(-4, 4, 16)
    firsts: dict[tuple[str, ...], tuple[Node, float]] = {}
    result = {}
    with np.errstate(all="ignore"):
        for guard, values in zip(guards, evaluate(plain, {"sample": sample}), strict=True):
            values = np.broadcast_to(values, 16)
            shape = values / values[0]
            own = (guard, float(np.sign(values[0])))
            key = tuple(f"{x:.10e}" for x in shape)
            first, sign = firsts.setdefault(key, own) if np.isfinite(shape).all() else own
            result[guard] = (first, 1.0 if first is guard else sign * own[1])
    return result
