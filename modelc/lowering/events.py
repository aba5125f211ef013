"""A declaration's events, clocks and impacts as graphs."""

from __future__ import annotations

import math
import warnings

from modelc.errors import ModelError
from modelc.ir.differentiate import jacobian
from modelc.ir.dynamics import TIME, Constraint, Contact, Crossing, Friction, Schedule, indices_in
from modelc.ir.graph import ONE, ZERO, apply, walk
from modelc.lowering.expressions import Expressions
from modelc.lowering.jumps import jumps_onto_zero
from modelc.lowering.surfaces import edges, schedule_of, wave_for_remainder
from modelc.mechanics.elements import ONE_TANGENT, Action, Event, Every, Impact


def lower_event(
    model: Expressions, number: int, name: str | int, event: Action | Impact
) -> Crossing | Contact:
    if isinstance(event, Impact):
        return _contact(model, number, name, event)
    what = f"The event {name!r}"
    gate, *values = model.without_rates([event._gate, *event.reset.values()], what)
    states = [model.declared.state_number(key, "a reset") for key in event.reset]
    resets = dict(zip(states, values, strict=True))
    condition = gate.args[0] if gate.args[1:] == (ONE, ZERO) else gate.ne(0)
    schedule: Schedule | None
    if isinstance(event, Every):
        start, period = (
            model.in_parameters(getattr(event, part), f"The {part} of event {name!r}")
            for part in ("start", "period")
        )
        guard, direction = apply("sin", math.pi * (TIME - start) / period), 0
        schedule = Schedule(start, period, is_sampler=True)
    else:
        assert isinstance(event, Event)
        (guard,), direction = model.without_rates([event.expr], what), event.direction
        if (wave := wave_for_remainder(guard)) is not None:
            if direction:
                warnings.warn(
                    f"{what} is a remainder, which never changes sign. It fires at every zero, "
                    "whatever its direction.",
                    stacklevel=2,
                )
            guard, direction = wave, 0
        elif jumps_onto_zero(guard, model.declared):
            warnings.warn(
                f"{what} meets zero at a jump without changing sign, so it may not fire there. "
                "Use mc.Every, or one event for each plain Mod(a, b), with any condition in when.",
                stacklevel=2,
            )
        schedule = None if direction else schedule_of(guard)
    terminal = int(event.terminal)
    return Crossing(name, number, guard, direction, resets, terminal, condition, schedule)


def _contact(model: Expressions, number: int, name: str | int, event: Impact) -> Contact:
    model.converter.in_gap = True
    gap = model.constraint(f"gap of impact {name!r}", event.gap)
    friction = _friction(model, name, event)
    model.converter.in_gap = False
    if gap.position is None:
        raise ModelError(f"The gap of impact {name!r} holds a velocity. Write it in positions.")
    if model.declared.extra_states and not gap.row:
        raise ModelError(
            f"The gap of impact {name!r} holds no coordinate, so no force can keep it open. To "
            "limit an extra state, use Max or Min in its rate, or an mc.Event with a reset."
        )
    steps = [guard for edge, guard in edges(walk([gap.position])).values() if edge.repeats]
    if indices_in(steps, "state"):
        raise ModelError(
            f"The gap of impact {name!r} holds floor or Mod of a coordinate, whose edges "
            "are not located. Write it with Piecewise or mc.interpolate."
        )
    (restitution,) = model.without_rates([event.restitution], f"The event {name!r}")
    return Contact(name, number, gap.position, gap, restitution, friction)


def _friction(model: Expressions, name: str | int, event: Impact) -> Friction | None:
    if event.slip is None:
        return None
    what = f"slip of impact {name!r}"
    (velocity,) = model.without_rates([event.slip], f"The {what}")
    (row,) = jacobian([velocity], model.speeds)
    if not row:
        raise ModelError(
            f"The {what} holds no velocity. It is the tangential velocity of the contact "
            "point, such as x.diff(), and not its position."
        )
    if not indices_in(row.values(), "state").isdisjoint(model.solved):
        raise ModelError(f"The {what} is not linear in the velocities. {ONE_TANGENT}")
    static = event.friction if event.static_friction is None else event.static_friction
    coefficients = model.without_rates([event.friction, static], f"The friction of impact {name!r}")
    slip = Constraint(what, None, velocity, row, *model.drift([velocity]))
    return Friction(slip, *coefficients)
