"""Say why a run failed, in the user's terms, and what to do about it."""

from __future__ import annotations

import numpy as np

from modelc.errors import IntegrationError, StiffError, listing
from modelc.ir.dynamics import Crossing, indices_in, rate
from modelc.ir.evaluate import evaluate
from modelc.motion.mass import mass_at, with_definite_mass
from modelc.motion.status import Status
from modelc.native.batch import Batch
from modelc.native.kernel import Floats, Invocation
from modelc.native.pipeline import Compiled
from modelc.runtime.plan import Plan

# Somewhat inside each method's limit of stability on the negative real axis.
_STIFF_BEYOND = {"dopri5": 2.3, "dop853": 4.3, "taylor": 5.0}
_MOST_STATES_FOR_EIGENVALUES = 400
_BLOWN_UP = 1e8  # a state that has grown so much is more likely to have blown up than to be stiff
_RECENT_STEPS = 30  # an event within so many steps of the end shows that events set the pace
_JUST_AFTER = 1e-12  # of the time, so that a jump in time has happened
_NO_SPEED = (
    "The mass matrix is singular everywhere: L is of the first degree in the velocities, as an arc "
    "length is, so it fixes a path but no speed along it. For a geodesic use L², which gives the "
    "same path at constant speed; or take one coordinate as the time."
)


def _state(compiled: Compiled, y: Floats, indices: list[int] | None = None) -> str:
    shown = range(len(y)) if indices is None else indices
    return listing((f"{compiled.declared.states[i]} = {y[i]:.6g}" for i in shown), most=6)


def of_state(compiled: Compiled, status: int, t: float, y: Floats, p: Floats) -> str:
    """For a singular mass matrix, or constraints that cannot be met."""
    dynamics, declared = with_definite_mass(compiled.dynamics), compiled.declared
    if status == Status.UNMET_CONSTRAINTS:
        names = listing(row.name for row in dynamics.rows)
        return (
            f"The constraints ({names}) cannot be met after t = "
            f"{t:.9g}, where {_state(compiled, y)}: the mechanism locks, or they contradict each "
            "other. Check its dimensions, or take smaller steps."
        )
    if compiled.lowering.leaves_speed_open:
        return _NO_SPEED
    directions = np.linalg.svd(np.nan_to_num(mass_at(dynamics, t, y, p)))[2]
    weakest = int(np.argmax(np.abs(directions[-1])))
    name = declared.unknowns.names[declared.slots[dynamics.solved[weakest]][0]]
    row = [dynamics.mass_times([rate(i) for i in dynamics.solved])[weakest]]
    states, params = sorted(indices_in(row, "state")), sorted(indices_in(row, "parameter"))
    if states:
        cause = f" when {_state(compiled, y, states)}"
        remedy = "Stay away from that pole, or use Cartesian coordinates with a constraint"
    else:
        values = listing(f"{dynamics.params[i]} = {p[i]:g}" for i in params)
        cause = f" with {values}" if params else ""
        remedy = "Give it a mass of its own that does not vanish, or leave it out"
    return f"The mass matrix is singular at t = {t:.9g}: {name} has no inertia{cause}. {remedy}."


def is_stiff(compiled: Compiled, plan: Plan, batch: Batch) -> bool:
    """Whether an explicit method's step is held down by stability rather than by accuracy."""
    n = len(compiled.declared.states)
    y = batch.read("y")[:, :n]
    if plan.method not in _STIFF_BEYOND or n > _MOST_STATES_FOR_EIGENVALUES:
        return False
    matrix = np.zeros((1, n, n))
    kernel = compiled.entry_points("jacobian")
    arrays = [batch.read("t"), y, batch.read("p"), np.array([0]), np.array([n]), matrix]
    Invocation(kernel, "jacobian", 1, [np.ascontiguousarray(array) for array in arrays])()
    decay = -plan.direction * np.linalg.eigvals(np.nan_to_num(matrix[0], posinf=0, neginf=0)).real
    step = min(max(abs(batch.first("h")), batch.first("proposal")), plan.max_dt)
    return bool(step * decay.max() > _STIFF_BEYOND[plan.method])


def stiff(plan: Plan, batch: Batch) -> str:
    return (
        f"The model is stiff near t = {batch.first('t'):.6g}: stability holds {plan.method} to "
        f"steps of about {abs(batch.first('h')):.2g}, and it has taken {batch.first('steps'):,}. "
        'Use method="radau".'
    )


def explain(
    compiled: Compiled, plan: Plan, batch: Batch, y0: Floats
) -> tuple[str, type[IntegrationError]]:
    """The message for a single run that has failed, and the kind of error."""
    is_slow = batch.first("status") in (Status.STEP_TOO_SMALL, Status.TOO_MANY_STEPS)
    has_grown = np.abs(batch.read("y")[0, : len(y0)]).max() > _BLOWN_UP * np.abs(y0).max()
    has_blown_up = has_grown and batch.first("status") == Status.STEP_TOO_SMALL
    if is_slow and is_stiff(compiled, plan, batch) and not has_blown_up:
        return stiff(plan, batch), StiffError
    return _cause(compiled, plan, batch), IntegrationError


def _cause(compiled: Compiled, plan: Plan, batch: Batch) -> str:
    status, t = Status(batch.first("status")), batch.first("t")
    (y,), (p,) = batch.read("y")[:, : len(compiled.declared.states)], batch.read("p")
    if status in (Status.SINGULAR, Status.UNMET_CONSTRAINTS):
        return of_state(compiled, status, t, y, p)
    if compiled.lowering.leaves_speed_open:
        return _NO_SPEED
    if status is Status.NONFINITE:
        return _nonfinite(compiled, plan, batch)
    if status is Status.TOO_MANY_EVENTS:
        return _accumulating(compiled, t, batch.first("event"))
    if status is Status.GAP_JUMPED:
        contact = compiled.dynamics.events[batch.first("event") - 1]
        after = t + plan.direction * _JUST_AFTER * abs(t)
        (size,) = evaluate([contact.guard], {"time": [after], "state": y, "parameter": p})
        return (
            f"The gap of impact {contact.name!r} jumped to {size:.6g} at t = {t:.9g}, where "
            f"{_state(compiled, y)}. A step up has no slope to bounce off. Make it a steep ramp."
        )
    if status is Status.UNSOLVED_CONTACTS:
        return _unsolved(compiled, t, y)
    if status is Status.IRREVERSIBLE:
        return (
            f"The run cannot go back past t = {t:.9g}, where {_state(compiled, y)}: a contact with "
            "friction, a plastic impact or a chain of impacts has no one past. Run forward."
        )
    if status is Status.BAD_COEFFICIENT:
        return _bad_coefficient(compiled, t, y, p)
    if status is Status.BAD_PERIOD:
        event = compiled.dynamics.events[batch.first("event") - 1]
        assert isinstance(event, Crossing) and event.schedule
        (period,) = evaluate([event.schedule.period], {"parameter": p})
        return (
            f"The period of the event {event.name!r} is {period:g}. It must be positive, and not "
            f"lost in rounding at times near {max(plan.t0, plan.t1, key=abs):g}."
        )
    if status is Status.STEP_TOO_SMALL:
        name = _fastest(compiled, plan, batch)
        return (
            f"The step size vanished at t = {t:.12g}, where {_state(compiled, y)}. {name} "
            "changes fastest: the solution probably blows up or meets a singularity, such as a "
            "collision. End the run earlier, stop it with an event, or soften the force."
        )
    return _too_slow(compiled, plan, batch)


def _unsolved(compiled: Compiled, t: float, y: Floats) -> str:
    if compiled.dynamics.frictions:
        cause = (
            "Sliding friction can pull a body into a contact harder than any force pushes it out "
            "(Painlevé's paradox), or it may be wedged. Lower the friction"
        )
    else:
        cause = "A body may be crushed between two. Smooth a switch, as with tanh(v/ε) for sign(v)"
    return (
        f"At t = {t:.9g} the contacts or switches interact so that no motion obeys them all, with "
        f"{_state(compiled, y)}. {cause}, or model a contact as a stiff spring."
    )


def _bad_coefficient(compiled: Compiled, t: float, y: Floats, p: Floats) -> str:
    found = []
    for contact in compiled.dynamics.contacts:
        symbols = {"time": [t], "state": y, "parameter": p}
        e, kinetic, static = evaluate(contact.coefficients, symbols)
        if not e >= 0:
            found.append(f"The restitution of impact {contact.name!r} is {e:g}")
        elif not static >= kinetic >= 0:
            found.append(
                f"The friction of impact {contact.name!r} is {kinetic:g}, static {static:g}"
            )
    return (
        f"{'. '.join(found[:1])} at t = {t:.9g}. Restitution and friction must not be negative, "
        "and static friction must be at least the sliding one."
    )


def _too_slow(compiled: Compiled, plan: Plan, batch: Batch) -> str:
    t, steps = batch.first("t"), batch.first("steps")
    stops = batch.first("stops") if "stops" in batch.kernel.slots else 0
    if max(steps, stops) >= plan.max_steps:
        what = f"The run reached max_steps = {plan.max_steps:,} at t = {t:.9g} of {plan.t1:g}"
    else:
        what = (
            f"At its pace near t = {t:.9g}, the run cannot reach {plan.t1:g} within max_steps = "
            f"{plan.max_steps:,}"
        )
    last_cut = batch.first("last_cut") if "last_cut" in batch.kernel.slots else 0
    if stops > steps or (last_cut and steps - last_cut < _RECENT_STEPS):
        causes = [f"the event {event.name!r}" for event in compiled.dynamics.events]
        if rough := compiled.dynamics.surfaces.rough_part:
            causes.append(f"a switch in the equations ({rough})")
        return (
            f"{what}. It is stopped too often, by {listing(causes)}. Raise max_steps, shorten the "
            "run, or make the stops rarer, as by smoothing a switch."
        )
    if not plan.is_adaptive:
        return f"{what}. Raise max_steps."
    length = abs(batch.first("h"))
    return (
        f"{what}. {_fastest(compiled, plan, batch)} changes fastest, and holds its steps to about "
        f'{length:.2g}. Raise max_steps or loosen rtol; if the model is stiff, use method="radau".'
    )


def _fastest(compiled: Compiled, plan: Plan, batch: Batch) -> str:
    """The state whose rate is largest against its tolerance."""
    (y,), (slope,), (atol,) = (batch.read(name) for name in ("y", "slope", "present_atol"))
    with np.errstate(all="ignore"):
        change = np.abs(slope) / (atol + plan.rtol * np.abs(y))
    tangent, i = divmod(int(np.argmax(np.nan_to_num(change))), len(compiled.declared.states))
    return "A derivative of " * bool(tangent) + compiled.declared.states[i]


def _accumulating(compiled: Compiled, t: float, number: int) -> str:
    suspects = [compiled.dynamics.events[number - 1]] if number else compiled.dynamics.jumps
    if number - 1 in compiled.dynamics.surfaces.relays:
        remedy = "Give the relay two thresholds, or write it with sign, so that it can slide"
    elif any(isinstance(event, Crossing) for event in suspects):
        remedy = "For a body that bounces to rest use mc.Impact; otherwise make the event terminal"
    elif suspects and not compiled.dynamics.surfaces.jumps_with_state:
        remedy = "Lower the restitution, or make a contact a stiff spring"
    elif suspects:
        remedy = "For a body to rest in a corner, give each face an mc.Impact of its own"
    else:
        remedy = "Smooth it, as with tanh(v/ε) for sign(v)"
    which = (
        listing(f"event {event.name!r}" for event in suspects)
        or "a switch in the equations chatters"
    )
    return f"Events accumulate at t = {t:.9g} ({which}): there are too many to go on. {remedy}."


def _nonfinite(compiled: Compiled, plan: Plan, batch: Batch) -> str:
    (y,), (slope,), (y_new,) = (batch.read(name) for name in ("y", "slope", "y_new"))
    bad = ~np.isfinite(slope if not np.isfinite(slope).all() else y_new)
    n = len(compiled.declared.states)
    if len(y) > n and not bad[:n].any():
        return (
            f"The run's derivatives became non-finite after t = {batch.first('t'):.9g}, where "
            f"{_state(compiled, y[:n])}. A root has no slope at zero, so start beside that; in a "
            "chaotic run they overflow, so shorten it."
        )
    y, bad = y[:n], bad[:n]
    solved = [i for i in compiled.dynamics.solved if bad[i]]
    names = listing((compiled.declared.states[i] for i in solved or np.flatnonzero(bad)), most=4)
    remedy = "Look for an overflow, a division by zero, or a root or logarithm of a negative number"
    if not plan.is_adaptive and (batch.first("steps") or plan.method == "gauss4"):
        remedy += "; or dt is too large for the method to be stable"
    return (
        f"{names or 'The state'} became non-finite (NaN or infinite) after t = "
        f"{batch.first('t'):.9g}, where {_state(compiled, y)}. {remedy}."
    )
