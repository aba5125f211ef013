"""Find where a right-hand side is not smooth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelc.ir.dynamics import TIME, Dynamics, group_of, indices_in
from modelc.ir.graph import Kind, Node, compare, dependents, select, substitute, walk
from modelc.ir.ops import evaluate

_ORDERINGS = ("lt", "le", "gt", "ge")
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
    """

    def __init__(self, dynamics: Dynamics) -> None:
        jumps = _jumps([] if dynamics.pairs else dynamics.roots)
        pushed = set(dynamics.solved)
        if not jumps.keys().isdisjoint(walk(dynamics.rates.values())):
            pushed |= dynamics.rates.keys()
        slides = {g for g in jumps.values() if not pushed.isdisjoint(indices_in([g], "state"))}
        guards = sorted(dict.fromkeys(jumps.values()), key=lambda guard: guard not in slides)
        gaps = [c.gap.position for c in dynamics.contacts if c.gap.position is not None]
        surfaces = _same_surfaces([*gaps, *guards] if guards else [], dynamics)
        firsts = dict.fromkeys(surfaces[guard][0] for guard in guards)
        self.guards = [guard for guard in firsts if guard not in gaps]
        self.sliding = len(slides.intersection(self.guards))
        number = {guard: j for j, guard in enumerate([*self.guards, *gaps])}
        self._uses = {n: (number[surfaces[g][0]], surfaces[g][1]) for n, g in jumps.items()}

    def freeze(self, roots: Sequence[Node], sides: Sequence[Node]) -> list[Node]:
        """With each guard, then each gap, held on the given side, so that a step stays smooth."""
        if not self._uses:
            return list(roots)
        held = {}
        for node, (j, sign) in self._uses.items():
            held[node] = (
                sign * sides[j] if node.op == "sign" else compare(node.op, sign * sides[j], 0)
            )
        frozen = substitute(roots, held)
        if not any(node.op in _PARTIAL_FUNCTIONS for node in walk(roots)):
            return frozen
        # A branch such as (-x)**1.5 does not exist beyond its switch.
        return [select(new.ne(new), old, new) for new, old in zip(frozen, roots, strict=True)]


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


def _same_surfaces(guards: Sequence[Node], dynamics: Dynamics) -> dict[Node, tuple[Node, float]]:
    """For each guard, the first that it is a multiple of, and the sign of that multiple."""
    if not guards:
        return {}
    random, trials = np.random.default_rng(0), 64
    sample = {
        "time": random.uniform(0, 10, (1, trials)),
        "state": random.normal(size=(len(dynamics.states), trials)) * np.logspace(-4, 4, trials),
        "parameter": random.uniform(0.5, 2, (len(dynamics.params), trials)),
    }
    firsts: dict[tuple[str, ...], tuple[Node, float]] = {}
    result = {}
    with np.errstate(all="ignore"):
        for guard, values in zip(guards, evaluate(guards, sample), strict=True):
            shape = values / values[0]
            own = (guard, float(np.sign(values[0])))
            key = tuple(f"{x:.10e}" for x in shape)
            first, sign = firsts.setdefault(key, own) if np.isfinite(shape).all() else own
            result[guard] = (first, 1.0 if first is guard else sign * own[1])
    return result
