"""The equations as one step sees them: every switch frozen on one side, so that they are smooth."""

from __future__ import annotations

from dataclasses import replace

from modelc.ir.dynamics import Dynamics, Surfaces
from modelc.ir.graph import Node, rebuild, select, symbol, walk
from modelc.ir.ops import Hazard, edge_of, hazards_of


def frozen(dynamics: Dynamics, surfaces: Surfaces) -> Dynamics:
    """It reads the modes as symbols. Each gap becomes a constraint that holds while it rests."""
    resting = [symbol("resting", c) for c in range(len(surfaces.contacts))]
    contacts = list(zip(surfaces.contacts, resting, strict=True))
    gaps = [replace(contact.gap, active=rests.ne(0)) for contact, rests in contacts]
    dynamics = replace(dynamics, constraints=[*dynamics.constraints, *gaps])
    sides = {guard: symbol("side", j) for j, guard in enumerate(surfaces.switches)}
    sides |= {guard: symbol("slip", j) for j, guard in enumerate(surfaces.sliding)}
    sides |= {contact.guard: 1 - rests for contact, rests in contacts}
    governed = surfaces.governed.items()
    on = {node: sign * sides[guard] for node, (guard, sign) in governed if guard in sides}
    if not on:
        return dynamics

    new: dict[Node, Node] = {}
    for node in walk(dynamics.roots):
        args, edge = tuple(new[arg] for arg in node.args), edge_of(node)
        if node in on and edge and edge.on_side:
            new[node] = edge.on_side(on[node], *args)
        else:
            new[node] = rebuild(node, args)
    if any(Hazard.PARTIAL in hazards_of(node) for node in new):
        # A branch such as (-x)**1.5 does not exist beyond its switch, so the other one stands in.
        new = {root: select(new[root].ne(new[root]), root, new[root]) for root in dynamics.roots}
    return replace(
        dynamics,
        rates={i: new[rate] for i, rate in dynamics.rates.items()},
        mass={place: new[entry] for place, entry in dynamics.mass.items()},
        force=[new[force] for force in dynamics.force],
        constraints=[constraint.with_graphs(new) for constraint in dynamics.constraints],
    )
