"""Find every switch, kink and guard of a model, once, from the rows of the op table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from modelc.ir.differentiate import along, magnitudes
from modelc.ir.dynamics import (
    TIME,
    Clock,
    Dynamics,
    Schedule,
    Surfaces,
    group_of,
    indices_in,
    varies,
)
from modelc.ir.evaluate import evaluate_samples
from modelc.ir.graph import ONE, ZERO, Kind, Node, dependents, substitute, symbol, walk
from modelc.ir.ops import Edge, Hazard, can_jump, edge_of, hazards_of, is_whole_power
from modelc.limits import EPSILON, TINY
from modelc.lowering.relays import relays_among

Guards = dict[Node, Node]  # of the ops that have an edge

_MOST_KINKS = 256  # each costs a reading in every step, and a stop when it is crossed
# Two guards count as one if they agree at every sample to a few roundings. The samples span so
# many decades that each term is the largest in some, whatever the units.
_SAMPLES, _DECADES, _ROUNDING = 64, 30, 16 * EPSILON


def edges(nodes: Iterable[Node]) -> dict[Node, tuple[Edge, Node]]:
    """Each of the nodes that has a surface of its own, with its edge and its guard."""
    found = ((node, edge_of(node)) for node in nodes)
    return {node: (edge, edge.guard(*node.args)) for node, edge in found if edge and edge.guard}


def _without_factors(guard: Node) -> Node:
    """Those that do not change in a run, and so move none of its zeros."""
    changing = dependents([guard], varies)
    while guard.op in ("mul", "div", "neg"):
        moving = [arg for arg in guard.args if arg in changing]
        if len(moving) != 1 or (guard.op == "div" and moving[0] is guard.args[1]):
            break
        guard = moving[0]
    return guard


def wave_for_remainder(guard: Node) -> Node | None:
    """A remainder only touches zero, so this stands for it: it has the same zeros, and crosses."""
    core = _without_factors(guard)
    edge = edge_of(core)
    return edge.surface(core.args[0] / core.args[1]) if edge and core.op == "mod" else None


def schedule_of(guard: Node) -> Schedule | None:
    """The zeros of a sine or cosine whose phase grows evenly in time, as that for Mod(t, T)."""
    wave = _without_factors(guard)
    if wave.op not in ("sin", "cos") or indices_in([wave], "state"):
        return None
    (speed,), (phase,) = along(wave.args, {TIME: ONE}), substitute(wave.args, {TIME: ZERO})
    is_rough = any(map(edge_of, dependents(wave.args, varies)))
    if speed is ZERO or is_rough or dependents([speed], varies):
        return None
    start = (math.pi / 2 * (wave.op == "cos") - phase) / speed
    return Schedule(start, abs(math.pi / speed), is_sampler=False)


def classify(dynamics: Dynamics) -> Surfaces:
    """An op that changes during a run is `rough` if it has an edge."""
    changing = dependents(dynamics.roots, varies)
    nodes = [node for node in walk(dynamics.roots) if node in changing]
    rough = [node for node in nodes if edge_of(node)]
    own_guards = edges(rough)
    suspects = [*rough, *(guard for _, guard in own_guards.values())]
    in_state = dependents(suspects, lambda node: group_of(node) in ("state", "pair"))
    timed = dependents(suspects, lambda node: node is TIME) - in_state
    clocks = {Clock(g, edge.repeats): None for edge, g in own_guards.values() if g in timed}

    # A comparison is located only if it chooses a real value, as a table's search does not.
    choosing = _conditions(node for node in rough if node.kind is Kind.REAL)
    jumps: Guards = {}
    bends: Guards = {}  # ops whose slope alone jumps
    stairs: Guards = {}  # ops that jump again and again
    # One op of a pair potential has a surface for each pair, and those are not located.
    located = in_state - dependents(suspects, lambda node: group_of(node) == "pair")
    for node, (edge, guard) in own_guards.items():
        if node in located and edge.on_side and (node.kind is Kind.REAL or node in choosing):
            (stairs if edge.repeats else jumps if edge.jumps else bends)[node] = edge.surface(guard)
    found = _switches(dynamics, jumps, bends, stairs)

    guards = [*(event.guard for event in dynamics.events), *(clock.guard for clock in clocks)]
    guards += [*found.sliding, *found.switches, *found.kinks, *found.stairs]
    crossings = [event for event in dynamics.crossings if not event.schedule]
    return replace(
        found,
        crossings=crossings,
        relays=relays_among(crossings, dynamics),
        ticks=[event for event in dynamics.crossings if event.schedule],
        contacts=dynamics.contacts,
        clocks=list(clocks),
        jumping_guards=frozenset(dependents(guards, can_jump).intersection(guards)),
        repeating_guards=frozenset(stairs.values()),
        rough_part=_name_of_first(rough) if rough else None,
        jumps_with_state=any(map(can_jump, in_state)),
        has_exponential=any(Hazard.EXPONENTIAL in hazards_of(node) for node in nodes),
        has_branch_point=_has_branch_point(nodes),
    )


def unlocated_jump(dynamics: Dynamics) -> str | None:
    """The name of something that makes the equations jump with the state, unseen by a run."""
    nodes = walk(dynamics.roots)
    in_state = dependents(nodes, lambda node: group_of(node) in ("state", "pair"))
    in_pairs = dependents(nodes, lambda node: group_of(node) == "pair")
    for node in (node for node in nodes if node in in_state and node.kind is Kind.REAL):
        # A table's own value holds its slope only times the way from the last knot.
        slopes = [arg for arg in node.args if arg.op == "load" and arg.value.name == "slopes"]
        is_value = node.op == "scale" and any(arg.op == "load" for arg in node.args[1].args)
        if any(slope in in_state for slope in slopes) and not is_value:
            return "the slope of a table"
        if node.op == "atan2" and node.args[1].op != "abs":
            return "atan2"
        is_choice = node.op == "select" and node.args[0].op not in ("eq", "ne")
        if node in in_pairs and (is_choice or (node.op != "select" and can_jump(node))):
            return "the pair potential"
    if any(root.op == "load" and root in in_state for root in dynamics.roots):
        return "the slope of a table"
    repeating = [node for node, (edge, _) in edges(in_state).items() if edge.repeats]
    return "floor or Mod" if set(repeating) - dynamics.surfaces.governed.keys() else None


def _switches(dynamics: Dynamics, jumps: Guards, bends: Guards, stairs: Guards) -> Surfaces:
    """One guard for each distinct surface in the state, sorted by what can happen on it."""
    if len(bends) + len(stairs) > _MOST_KINKS:
        kinks, stairs = [], {}
    else:
        kinks = [*stairs.values(), *bends.values()]
    if not (jumps or kinks):
        return Surfaces()
    rates = set(walk(dynamics.rates.values()))

    def sliding(ops: Guards) -> list[Node]:
        """The motion can slide along a surface only if the jump is in the rate of its guard."""
        pushed = {*dynamics.solved, *(() if rates.isdisjoint(ops) else dynamics.rates)}
        return [guard for guard in ops.values() if pushed & indices_in([guard], "state")]

    gaps = [contact.guard for contact in dynamics.contacts]
    in_order = [sliding(jumps), list(jumps.values()), sliding(stairs), kinks]
    same = _same_surfaces([*gaps, *chain.from_iterable(in_order)], bends.values())
    taken = set(gaps)

    def distinct(guards: Iterable[Node]) -> list[Node]:
        new = {same[guard][0]: None for guard in guards if same[guard][0] not in taken}
        taken.update(new)
        return list(new)

    # A jump on a gap goes by whether the contact rests, whatever rounding makes of the gap.
    off_gaps = {node: guard for node, guard in bends.items() if same[guard][0] not in gaps}
    governed = {node: same[guard] for node, guard in (jumps | stairs | off_gaps).items()}
    slides, switches, sliding_stairs, kinks = map(distinct, in_order)
    return Surfaces(
        sliding=slides, switches=switches, kinks=kinks, stairs=sliding_stairs, governed=governed
    )


def _conditions(nodes: Iterable[Node]) -> set[Node]:
    """The truth values that the nodes read, and those that they in turn are made of."""
    found: set[Node] = set()
    while new := {arg for node in nodes for arg in node.args if arg.kind is Kind.BOOL} - found:
        found |= new
        nodes = new
    return found


def _name_of_first(rough: Sequence[Node]) -> str:
    """As the user wrote it."""
    if any(node.op == "load" for node in walk(rough)):
        return "interpolate"
    return rough[0].op if edges(rough[:1]) and rough[0].kind is Kind.REAL else "Piecewise"


def _has_branch_point(nodes: Sequence[Node]) -> bool:
    """A root of something that is also divided by does not count: the pole warns of it."""
    powers = [node.args for node in nodes if node.op == "pow"]
    poles = {base for base, exponent in powers if exponent.op == "const" and exponent.value < 0}
    return any(
        Hazard.BRANCH_POINT in hazards_of(node) and not (node.op == "pow" and node.args[0] in poles)
        for node in nodes
    )


def _same_surfaces(located: list[Node], others: Iterable[Node]) -> dict[Node, tuple[Node, float]]:
    """For each guard, the first located one that it is a multiple of, and that multiple's sign.

    All but arithmetic takes random values, so that only what is equal by algebra is found equal.
    """
    guards, count = list(dict.fromkeys([*located, *others])), len(set(located))
    arithmetic = ("const", "add", "sub", "mul", "div", "neg")
    reals = [node for node in walk(guards) if node.kind is Kind.REAL]
    opaque = [node for node in reals if node.op not in arithmetic and not is_whole_power(node)]
    plain = substitute(guards, {node: symbol("sample", i) for i, node in enumerate(opaque)})
    random, shape = np.random.default_rng(0), (len(opaque), _SAMPLES)
    sample = random.normal(size=shape) * 10 ** random.uniform(-_DECADES, _DECADES, shape)
    found = evaluate_samples([*plain, *magnitudes(plain)], {"sample": sample}, _SAMPLES)
    values, sizes = np.split(found, 2)
    result: dict[Node, tuple[Node, float]] = {}
    with np.errstate(all="ignore"):
        is_usable = (sizes < np.inf) & (np.abs(values) > TINY**0.5)
        errors = np.where(is_usable, _ROUNDING * sizes / np.abs(values), np.inf)  # relative
        for i, guard in enumerate(guards):
            before = min(i, count)
            ratios, error = values[i] / values[:before], errors[i] + errors[:before]
            ratio = ratios[np.arange(before), error.argmin(axis=1), None]  # where it is surest
            differs = (np.abs(ratios / ratio - 1) > 2 * error).any(axis=1)
            alike = np.flatnonzero(~differs & ((error < 1).sum(axis=1) > 1)).tolist()
            first, sign = result[guards[alike[0]]] if alike else (guard, 1.0)
            result[guard] = first, sign * (float(np.sign(ratio[alike[0], 0])) if alike else 1.0)
    return result
