"""Warn of what a declaration asks for, and its derived equations leave out."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from modelc.errors import listing
from modelc.ir.dynamics import Dynamics, indices_in
from modelc.ir.graph import Kind, Node, dependents, walk
from modelc.lowering.jumps import place_of_a_jump
from modelc.mechanics.declaration import Declaration


def warn_of_omissions(
    dynamics: Dynamics,
    declared: Declaration,
    differentiated: Mapping[Node, str],
    missing_rates: Collection[str],
) -> None:
    messages = [*_impulses(dynamics, declared, differentiated), *_corners(dynamics, declared)]
    messages += _branches_at_rest(dynamics)
    if missing_rates:
        messages.append(
            f"The model needs {listing(missing_rates)}, the rate of a control input, which counts "
            f"as 0. Give it in inputs, as {{{next(iter(missing_rates))!r}: 0}}."
        )
    for message in dict.fromkeys(messages):
        warnings.warn(message, stacklevel=2)


def warn_of_kicks(dynamics: Dynamics, momenta: Sequence[Node]) -> None:
    """A reset of a state whose derivative drives another is an impulse on that other."""
    names, drives = dynamics.states, _drives(dynamics, momenta)
    for event in (event for event in dynamics.crossings if event.changes_motion):
        kicks = ((i, j) for i, j in drives if i in event.resets and j not in event.resets)
        for i, j in islice(kicks, 1):
            warnings.warn(
                f"The event {event.name!r} resets {names[i]}, whose derivative is in the equation "
                f"of {names[j]}. That is an impulse, which the equations leave out. Give "
                f"{names[j]} a reset in that event too, even if to itself.",
                stacklevel=2,
            )


def _drives(dynamics: Dynamics, momenta: Sequence[Node]) -> list[tuple[int, int]]:
    """Pairs of states of which the first's rate is in the second's equation, but not in turn."""
    solved, first_extra = dynamics.solved, len(dynamics.states) - dynamics.extras
    found = [
        (i, solved[j])
        for j, momentum in enumerate(momenta if dynamics.extras else ())
        for i in sorted(indices_in([momentum], "state"))
        if i >= first_extra
    ]
    if not dynamics.symmetric:
        found += [(solved[j], solved[i]) for i, j in dynamics.mass if (j, i) not in dynamics.mass]
    return found


def _impulses(
    dynamics: Dynamics, declared: Declaration, differentiated: Mapping[Node, str]
) -> Iterator[str]:
    resets = {i: e.name for e in dynamics.crossings for i in e.resets if i in declared.extra_states}
    for value, what in differentiated.items():
        causes = [
            f"at the event {resets[i]!r}" for i in indices_in([value], "state") & resets.keys()
        ]
        if name := place_of_a_jump(value, declared, timed=True):
            causes.append(f"as {name} crosses a switch")
        if causes:
            yield (
                f"The model holds the derivative of {what}, which jumps {causes[0]}. That is an "
                "impulse, which the equations leave out. Make the jump a steep ramp, or add the "
                "impulse as a reset of the velocity."
            )
    for c in dynamics.constraints:
        if c.position is None:
            continue
        is_reset = not indices_in([c.position], "state").isdisjoint(resets)
        if is_reset or place_of_a_jump(c.position, declared, timed=True):
            yield (
                f"The {c.name} jumps. The coordinates jump with it, but the impulse of any damper "
                "or friction on the way is left out. Make the jump a steep ramp."
            )


def _corners(dynamics: Dynamics, declared: Declaration) -> Iterator[str]:
    for c in dynamics.constraints:
        if c.position is not None:
            places = (place_of_a_jump(x, declared, where=[c.position]) for x in c.row.values())
            if name := next(filter(None, places), None):
                yield (
                    f"The {c.name} has a corner, which {name} may reach. Passing it is an "
                    "inelastic impact, which loses energy. To keep the energy, round the corner."
                )


def _branches_at_rest(dynamics: Dynamics) -> Iterator[str]:
    """Sticking is found from the two sides of a switch, and never from a branch exactly on it."""
    if not dynamics.surfaces.sliding:
        return
    nodes = walk(dynamics.force)
    sticking = [indices_in([guard], "state") for guard in dynamics.surfaces.sliding]
    steps = dependents(dynamics.force, lambda node: node.op in ("sign", "floor"))
    exact = {
        node
        for node in nodes
        if node.op in ("eq", "ne") and node not in steps and indices_in([node], "state") in sticking
    }
    for node in (node for node in nodes if node.op == "select" and node.kind is Kind.REAL):
        condition, then, otherwise = node.args
        at_rest = then if condition.op == "eq" else otherwise
        # A plain number there only says what sign(0) is.
        if exact.intersection(_parts(condition)) and not (
            condition in exact and at_rest.op == "const"
        ):
            yield (
                "A force has a branch for a velocity that is exactly zero, which a run does not "
                "take: it finds sticking from the sliding force alone. For a higher static "
                "friction, use mc.Impact(..., friction=, static_friction=, slip=)."
            )
            return


def _parts(condition: Node) -> list[Node]:
    inner = [arg for arg in condition.args if arg.kind is Kind.BOOL]
    return [condition, *(part for arg in inner for part in _parts(arg))]
