"""The equations as one step sees them: every switch frozen on one side, so that they are smooth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from modelc.ir.dynamics import Contact, Dynamics, Friction, Surfaces
from modelc.ir.graph import Node, rebuild, select, symbol, walk
from modelc.ir.ops import Hazard, edge_of, hazards_of
from modelc.motion.mixing import are_entangled, mixed


def frozen(dynamics: Dynamics, surfaces: Surfaces) -> Dynamics:
    """It reads the modes as symbols. A contact's rows are active while they are held."""
    sides = {guard: symbol("side", j) for j, guard in enumerate(surfaces.switches)}
    sides |= {guard: symbol("sliding_side", j) for j, guard in enumerate(surfaces.sliding)}
    sides |= {c.guard: 1 - abs(symbol("held", k)) for k, c in enumerate(surfaces.contacts)}
    governed = surfaces.governed.items()
    on = {node: sign * sides[guard] for node, (guard, sign) in governed if guard in sides}
    if not (on or surfaces.contacts):
        return dynamics

    new: dict[Node, Node] = {}
    for node in walk(dynamics.roots):
        args, edge = tuple(new[arg] for arg in node.args), edge_of(node)
        if node in on and edge and edge.on_side:
            new[node] = edge.on_side(on[node], *args)
        else:
            new[node] = rebuild(node, args)
    if any(Hazard.PARTIAL in hazards_of(node) for node in new) and on:
        # A branch such as (-x)**1.5 does not exist beyond its switch, so the other one stands in.
        new = {root: select(new[root].ne(new[root]), root, new[root]) for root in dynamics.roots}
    result = _with_graphs(dynamics, surfaces, new)
    if not are_entangled(result):
        return result
    means = mixed([new[root] for root in dynamics.roots])
    return _with_graphs(dynamics, surfaces, dict(zip(dynamics.roots, means, strict=True)))


def _with_graphs(dynamics: Dynamics, surfaces: Surfaces, new: Mapping[Node, Node]) -> Dynamics:
    mass = dynamics.mass
    if dynamics.tree is None:  # A tree holds no switch.
        mass = {place: new[entry] for place, entry in mass.items()}
    return replace(
        dynamics,
        rates={i: new[rate] for i, rate in dynamics.rates.items()},
        mass=mass,
        force=[new[force] for force in dynamics.force],
        constraints=[constraint.with_graphs(new) for constraint in dynamics.constraints],
        events=list(_contacts(surfaces, new)),
    )


def _contacts(surfaces: Surfaces, new: Mapping[Node, Node]) -> Iterator[Contact]:
    row = len(surfaces.contacts)  # of the next slip
    for k, contact in enumerate(surfaces.contacts):
        gap = replace(contact.gap.with_graphs(new), active=symbol("held", k).ne(0))
        if friction := contact.friction:
            slip = replace(friction.slip.with_graphs(new), active=symbol("held", row).ne(0))
            friction, row = Friction(slip, new[friction.kinetic], new[friction.static]), row + 1
        yield replace(contact, guard=new[contact.guard], gap=gap, friction=friction)
