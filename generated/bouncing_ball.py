"""Model bouncing_ball, exported by modelc. Export it again rather than edit it.

    y'' = -g

States:     y, y_dot
Parameters: m = 1, g = 9.81, e = 0.8
Events:     floor
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side

    t, y = bouncing_ball.simulate(10, dt=0.01)
    y1 = bouncing_ball.step(0.0, bouncing_ball.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("y", "y_dot")
PARAMS = {"m": 1.0, "g": 9.81, "e": 0.8}
OUTPUTS = ()
EVENTS = ("floor",)
POINTS = {"left": 2, "right": 2, "ball": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, TOO_MANY_EVENTS, UNSOLVED_CONTACTS, CONTRADICTION, BAD_ARGUMENT = 0, 1, -1, -2, -4, -5, -6, -7, -8


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    y_dot, g = y[1], p[1]
    dydt[0] = y_dot
    dydt[1] = -g


def _lacks_inertia(p):
    """Whether a mass is zero."""
    m = p[0]
    return m == 0.0


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return SINGULAR if _lacks_inertia(p) else OK


def _free_motion(y, p, dydt):
    """dy/dt while nothing rests or sticks."""
    y_dot, g = y[1], p[1]
    dydt[0] = y_dot
    dydt[1] = -g


def _contact_geometry(y, p, held, velocities, offsets, gradients, responses):
    """The rows, and the responses to their forces."""
    y_dot, m = y[1], p[0]
    gradients[:] = 0.0
    responses[:] = 0.0
    gradients[1] = 1.0
    velocities[0] = y_dot
    offsets[0] = 0.0
    if held[0] > 0.0:
        force = gradients[1]
        responses[1] = force * (1.0 / m)


def _linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix):
    """How the multipliers of the loaded rows act."""
    _free_motion(y, p, free_rates)
    _contact_geometry(y, p, held, velocities, offsets, gradients, responses)
    matrix[0] = 0.0
    if held[0] > 0.0:
        entry = 0.0
        size = 0.0
        for i in range(2):
            v1 = gradients[i] * responses[i]
            entry = entry + v1
            size = size + abs(v1)
        matrix[0] = 0.0 if abs(entry) < 1.4590863174395355e-13 * abs(size) else entry


def _hold(held, offsets, gradients, responses, matrix, x, multipliers):
    """Add the responses that bring each loaded row to zero."""
    factors, more = np.empty((2, 1))
    factors[0] = matrix[0]
    multipliers[0] = 0.0
    more[0] = 0.0
    # The loaded rows are independent, so elimination needs no exchanges.
    v1 = held[0] > 0.0
    if v1:
        factors[0] = 1.0 if factors[0] == 0.0 else factors[0]
    for refinement in range(2):
        if v1:
            along = 0.0
            for i in range(2):
                along = along + gradients[i] * x[i]
            more[0] = -(offsets[0] + along)
        if v1:
            more[0] = more[0] / factors[0]
            multipliers[0] = multipliers[0] + more[0]
            for i in range(2):
                x[i] = x[i] + more[0] * responses[i]


def _held_motion(y, p, held, dydt, forces, loads):
    """The motion, with what rests or sticks held on its surface."""
    free_rates = np.empty(2)
    velocities, offsets = np.empty((2, 1))
    gradients, responses = np.empty((2, 2))
    matrix = np.empty(1)
    forces[0] = 0.0
    loads[0] = 0.0
    if held[0] != 0.0:
        _linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix)
        dydt[:] = free_rates
        _hold(held, offsets, gradients, responses, matrix, dydt, forces)
        loads[0] = forces[0]
        if held[0] == -1.0:
            along = 0.0
            for i in range(2):
                along = along + gradients[i] * dydt[i]
            loads[0] = offsets[0] + along
    else:
        _free_motion(y, p, dydt)


def _derivative_2(y, p, held, dydt):
    """The right-hand side, dy/dt."""
    forces, loads = np.empty((2, 1))
    _held_motion(y, p, held, dydt, forces, loads)


def _rates(y, p, held, is_frozen, dydt):
    """dy/dt: in a run, with each switch held on its side."""
    if is_frozen:
        _derivative_2(y, p, held, dydt)
    else:
        _derivative(y, p, dydt)


def _method_step(y, dt, p, held, is_frozen, k1):
    """One step of the classical Runge-Kutta method, in place."""
    k2, k3, k4, stage = np.empty((4, 2, *y.shape[1:]))
    stage[:] = y + 0.5 * dt * k1
    _rates(stage, p, held, is_frozen, k2)
    stage[:] = y + 0.5 * dt * k2
    _rates(stage, p, held, is_frozen, k3)
    stage[:] = y + dt * k3
    _rates(stage, p, held, is_frozen, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _take_step(t, y, dt, p):
    held = np.empty((1, *y.shape[1:]))
    k1 = np.empty((2, *y.shape[1:]))
    held[0] = 0.0
    _derivative(y, p, k1)
    _method_step(y, dt, p, held, False, k1)
    return SINGULAR if _lacks_inertia(p) else OK


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0], y[1] = 1.0, 0.0


def _overlaps(y, gaps):
    """Each gap that is negative."""
    y_2, y_dot = y[0], y[1]
    abs_y_2 = abs(y_2)
    v1 = 1.4901161193847656e-08 * abs_y_2 + 2.220446049250313e-13 * (abs_y_2 + abs(y_dot))
    gaps[0] = 0.0 if y_2 >= -v1 else y_2


def _make_consistent(y, missed_gaps):
    """Change the free initial values as little as is needed."""
    _overlaps(y, missed_gaps)
    missed = 0.0
    missed = missed + abs(missed_gaps[0])
    return missed == 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    missed_gaps = np.empty(1)
    is_met = _make_consistent(y, missed_gaps)
    return OK if is_met else CONTRADICTION


def _compute_points(t, y, p, out):
    y_2 = y[0]
    out[0], out[1], out[2], out[3] = -0.5, 0.0, 0.5, 0.0
    out[4] = 0.0
    out[5] = y_2


def _lacks_inertia_2(p):
    """Whether a mass is zero."""
    m = p[0]
    return m == 0.0


def _measure_gap(y, dydt, value, slope, size):
    """Each guard's value, slope and size."""
    y_2 = y[0]
    value[0] = y_2
    slope[0] = dydt[0]
    size[0] = abs(y_2)


def _coefficients(p, restitution, kinetic, static):
    """Each contact's restitution and friction."""
    e = p[2]
    restitution[0] = e
    kinetic[0], static[0] = 0.0, 0.0


def _displacement(speeds, shift):
    """How far the given speeds go in a unit of time."""
    shift[0] = speeds[1]


def _resolve_impacts(run, touches, gaps, struck):
    """Change the velocities until no touching gap closes."""
    restitution, kinetic, static = np.empty((3, 1))
    free_rates = np.empty(2)
    velocities, offsets = np.empty((2, 1))
    gradients, responses = np.empty((2, 2))
    matrix, included, rates, sizes, multipliers, results, rebounds, plastic = np.empty((8, 1))
    change = np.empty(2)
    shift = np.empty(1)
    _coefficients(run.p, restitution, kinetic, static)
    if not (restitution[0] >= 0.0 and kinetic[0] >= 0.0 and static[0] >= kinetic[0]):
        run.status = BAD_ARGUMENT
    run.held[0] = touches[0]
    _linearise_contacts(run.y, run.p, run.held, free_rates, velocities, offsets, gradients, responses, matrix)
    run.held[0] = 0.0
    struck[0] = 0.0
    included[0] = 0.0
    rates[0] = 0.0
    sizes[0] = 0.0
    multipliers[0] = 0.0
    results[0] = 0.0
    again = run.status >= 0
    rounds = 0
    while again:
        v1 = touches[0] > 0.0
        if v1:
            terms = 0.0
            for i in range(2):
                terms = terms + abs(gradients[i] * run.y[i])
            sizes[0] = np.maximum(sizes[0], terms + abs(velocities[0]))
        is_passive = True
        has_plastic = False
        rebounds[0] = 0.0
        e = 0.0 if rounds > 20000 and restitution[0] < 1.0 else restitution[0]
        closing = -run.direction * velocities[0]
        closes = v1 and closing > 2.220446049250313e-13 * sizes[0] + 1.4916681462400413e-154
        included[0] = 1.0 if closes else 0.0
        plastic[0] = touches[0] if e == 0.0 else 0.0
        if closes:
            struck[0] = np.maximum(struck[0], closing)
            rebounds[0] = closing * (np.divide(1.0, e) if run.direction < 0.0 else e)
            is_passive = is_passive and closing >= rebounds[0]
            has_plastic = has_plastic or e == 0.0
            if run.direction < 0.0 and (e == 0.0 or (rounds > 0 and e != 1.0)):
                run.status = UNSOLVED_CONTACTS
        # Plastic contacts pass no wave on, so all that touch act as one.
        included[0] = 1.0 if has_plastic and plastic[0] > 0.0 else included[0]
        any = 0.0
        any = np.maximum(any, included[0])
        again = any > 0.0
        if again:
            low = 0.0
            high = 1.0
            share = 1.0
            tries = 0
            is_settled = run.status < 0
            while not is_settled:
                rates[0] = run.direction * velocities[0] - share * rebounds[0]
                wanted = (-rates[0] / matrix[0] if matrix[0] > 0.0 else math.inf) if included[0] > 0.0 and rates[0] < 0.0 else 0.0
                multipliers[0] = 0.0 if wanted >= math.inf else wanted
                results[0] = rates[0] + matrix[0] * multipliers[0]
                is_solved = not (wanted >= math.inf)
                fits = is_solved
                is_settled = (fits and tries == 0) or tries > 44
                if is_settled and not is_solved:
                    run.status = UNSOLVED_CONTACTS
                low = share if fits else low
                high = high if fits else share
                share = 0.5 * (low + high) if tries < 44 else low
                tries = tries + 1
            if run.status >= 0:
                for i in range(2):
                    new = run.y[i]
                    terms = abs(run.y[i])
                    if included[0] > 0.0:
                        v2 = run.direction * multipliers[0] * responses[i]
                        new = new + v2
                        terms = terms + abs(v2)
                    run.y[i] = 0.0 if abs(new) < 1.4590863174395355e-13 * abs(terms) else new
                velocities[0] = velocities[0] + run.direction * (results[0] - rates[0])
            if rounds > 40000:
                run.status = TOO_MANY_EVENTS
            rounds = rounds + 1
            again = run.status >= 0
    if rounds > 0:
        change[:] = 0.0
        if struck[0] > 0.0:
            push = -gaps[0] / matrix[0] if gaps[0] < 0.0 and matrix[0] > 0.0 else 0.0
            for i in range(2):
                change[i] = change[i] + push * responses[i]
        _displacement(change, shift)
        v3 = run.y[0] + shift[0]
        run.y[0] = 0.0 if abs(v3) < 1.4590863174395355e-13 * abs(run.y[0]) else v3


def _loaded_gaps(y, held, extent, gaps, error):
    """Each loaded gap, and the largest as a relative error."""
    y_2 = y[0]
    v1 = y_2 if held[0] > 0.0 else 0.0
    gaps[0] = v1
    error[0] = np.maximum(0.0, 0.0 if v1 == 0.0 else np.divide(abs(v1), abs(y_2) + extent))


def _project_on_contacts(y, p, unmet, held):
    """Close the loaded gaps, and stop each loaded row."""
    free_rates = np.empty(2)
    velocities, offsets = np.empty((2, 1))
    gradients, responses = np.empty((2, 2))
    matrix, multipliers = np.empty((2, 1))
    change = np.empty(2)
    error, gaps, shift = np.empty((3, 1))
    if held[0] > 0.0:
        count = 0
        extent = 0.0
        extent = np.maximum(extent, abs(y[0]))
        error[0] = math.inf
        while error[0] > 2.220446049250313e-14 and count < 12:
            _linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix)
            error[0] = 0.0
            count = count + 1
            change[:] = 0.0
            _hold(held, velocities, gradients, responses, matrix, change, multipliers)
            for i in range(2):
                v1 = y[i] + change[i]
                y[i] = 0.0 if abs(v1) < 1.4590863174395355e-13 * abs(y[i]) else v1
            _loaded_gaps(y, held, extent, gaps, error)
            change[:] = 0.0
            _hold(held, gaps, gradients, responses, matrix, change, multipliers)
            _displacement(change, shift)
            v2 = y[0] + shift[0]
            y[0] = 0.0 if abs(v2) < 1.4590863174395355e-13 * abs(y[0]) else v2
        if error[0] > 1.4901161193847656e-08:
            unmet[0] = 1.0


def _settle(run):
    """Resolve impacts, and choose the mode of each contact and switch."""
    touches = np.empty(1)
    free_rates = np.empty(2)
    velocities, offsets = np.empty((2, 1))
    gradients, responses = np.empty((2, 2))
    matrix, included, rates, sizes, multipliers, results, is_loaded, negligible, speeds, remainder = np.empty((10, 1))
    _derivative_2(run.y, run.p, run.held, run.slope)
    _measure_gap(run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size)
    v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.gap_slope[0])
    v2 = 8.0 * (2.220446049250313e-16 * run.gap_size[0] + v1)
    run.gap_band[0] = np.maximum(run.gap_band[0], v2 if v2 < math.inf else 0.0)
    run.gap_band[0] = np.maximum(run.gap_band[0], -run.gap_value[0]) + 1.821831989445408e-231
    touches[0] = 0.0
    touches[0] = 1.0 if run.gap_value[0] <= 64.0 * run.gap_band[0] else 0.0
    _resolve_impacts(run, touches, run.gap_value, run.gap_struck)
    # A switch that is passed through may change the forces, and so what they hold.
    changed = True
    sweeps = 0
    while changed and sweeps < 10:
        changed = False
        sweeps = sweeps + 1
        run.held[0] = 0.0
        included[0] = 0.0
        rates[0] = 0.0
        sizes[0] = 0.0
        multipliers[0] = 0.0
        results[0] = 0.0
        is_loaded[0] = 0.0
        included[0] = touches[0]
        run.held[0] = included[0]
        has_failed = False
        _linearise_contacts(run.y, run.p, run.held, free_rates, velocities, offsets, gradients, responses, matrix)
        if included[0] > 0.0:
            along = 0.0
            for i in range(2):
                along = along + gradients[i] * free_rates[i]
            rates[0] = offsets[0] + along
            terms = 0.0
            for i in range(2):
                terms = terms + abs(gradients[i] * free_rates[i])
            sizes[0] = terms + abs(offsets[0])
        speeds[0] = 0.0
        if included[0] > 0.0:
            terms = 0.0
            for i in range(2):
                terms = terms + abs(gradients[i] * run.y[i])
            speeds[0] = terms + abs(velocities[0])
        v3 = 2.2737367544323206e-13 * np.maximum(abs(run.elapsed), abs(run.t_new)) * sizes[0]
        v4 = 2.220446049250313e-13 * speeds[0] + v3
        negligible[0] = 128.0 * sizes[0] * run.gap_band[0] + v4 * v4 + 2.2250738585072014e-308
        if run.direction * velocities[0] > 0.0 and velocities[0] * velocities[0] > negligible[0]:
            included[0] = 0.0
        if run.gap_struck[0] * run.gap_struck[0] <= negligible[0]:
            run.gap_struck[0] = 0.0
        wanted = (-rates[0] / matrix[0] if matrix[0] > 0.0 else math.inf) if included[0] > 0.0 and rates[0] < 0.0 else 0.0
        multipliers[0] = 0.0 if wanted >= math.inf else wanted
        results[0] = rates[0] + matrix[0] * multipliers[0]
        is_loaded[0] = 1.0 if wanted > 0.0 and not (wanted >= math.inf) else 0.0
        is_solved = not (wanted >= math.inf)
        has_failed = not is_solved
        if has_failed and run.status >= 0:
            run.status = UNSOLVED_CONTACTS
        remainder[0] = matrix[0]
        run.held[0] = 0.0
        for turn in range(2):
            if included[0] > 0.0:
                support = 1.0
                v5 = is_loaded[0] > 0.0 or (not (turn == 0) and abs(results[0]) <= 1.833426431250518e-11 * sizes[0])
                if v5 and support > 0.0 and run.held[0] <= 0.0:
                    own = abs(remainder[0] / matrix[0])
                    v6 = abs(results[0]) <= 1.833426431250518e-11 * own * sizes[0] and own > 1.4901161193847656e-08
                    is_new = (turn == 0 and (0.0 if abs(own) < 1.4590863174395355e-13 else own) > 0.0) or v6
                    run.held[0] = 1.0 if is_new else -1.0
        if included[0] > 0.0:
            v7 = abs(matrix[0]) if run.held[0] > 0.0 else 1.0
            run.load_margins[0] = 3.666852862501036e-11 * (sizes[0] / v7 if v7 > 0.0 else 0.0)
        if included[0] > 0.0 and run.held[0] == 0.0:
            run.gap_unwatched_until[0] = run.elapsed + 1.5 * run.direction * run.dt
    if changed and run.status >= 0:
        run.status = UNSOLVED_CONTACTS
    if run.status >= 0:
        _project_on_contacts(run.y, run.p, run.unmet, run.held)


def _motion(y, p, held, dydt, forces, loads):
    """dy/dt, the multipliers, and the rates of the guards."""
    _held_motion(y, p, held, dydt, forces, loads)


def _watch(run, time, y, dydt, gap_value, gap_slope, gap_size):
    """Each guard, or for one that is held, the load that holds it."""
    now_dydt = np.empty(2)
    now_forces, now_loads = np.empty((2, 1))
    soon_dydt = np.empty(2)
    soon_forces, soon_loads = np.empty((2, 1))
    ahead = np.empty(2)
    _measure_gap(y, dydt, gap_value, gap_slope, gap_size)
    if run.direction * time < run.direction * run.gap_unwatched_until[0]:
        gap_value[0], gap_slope[0] = 1.0, 0.0
    if run.held[0] != 0.0:
        v1 = np.maximum(abs(run.h), 0.0001220703125 * abs(run.last_elapsed - run.t_start))
        v2 = np.maximum(0.0001220703125 * np.minimum(v1, run.events_piece), 3.552713678800501e-15 * abs(time))
        v3 = run.direction * v2
        v4 = time + v3
        later = time - v3 if run.direction * run.last_elapsed < run.direction * v4 else v4
        ahead[:] = y + (later - time) * dydt
        _motion(y, run.p, run.held, now_dydt, now_forces, now_loads)
        _motion(ahead, run.p, run.held, soon_dydt, soon_forces, soon_loads)
        if run.held[0] != 0.0:
            gap_value[0] = now_loads[0]
            gap_slope[0] = (soon_loads[0] - now_loads[0]) / (later - time)
            gap_size[0] = abs(now_loads[0]) + run.load_margins[0] / 3.666852862501036e-11


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    if not (run.fired[0] != 0.0 or run.fired[1] != 0.0):
        run.before_event[:] = run.y
    run.gap_rested[0] = abs(run.held[0])
    run.gap_unwatched_until[0] = run.elapsed
    run.held[0] = 0.0
    _settle(run)
    _derivative_2(run.y, run.p, run.held, run.slope)
    _watch(run, run.elapsed, run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size)
    run.events_time = run.elapsed
    run.events_piece = math.inf
    run.fired[0] = 1.0 if run.gap_struck[0] > 0.0 else 0.0
    run.fired[1] = 1.0 if run.gap_rested[0] > 0.0 and run.held[0] == 0.0 else 0.0
    v1 = 1.7763568394002505e-15 * run.gap_size[0] if abs(run.gap_value[0]) <= 1.4901161193847656e-08 * run.gap_size[0] else 0.0
    run.gap_low[0] = np.minimum(run.gap_value[0], 0.0) - v1
    run.gap_high[0] = math.inf
    run.gap_band[0] = 0.0
    if run.held[0] != 0.0:
        run.gap_low[0] = np.minimum(run.gap_value[0], 0.0) - run.load_margins[0]
        run.gap_high[0] = np.maximum(run.gap_value[0], 0.0 if run.held[0] == -1.0 else math.inf) + run.load_margins[0]
        v2 = np.maximum(-run.gap_value[0], run.gap_value[0] - (0.0 if run.held[0] == -1.0 else math.inf))
        if v2 > 0.01 * (run.load_margins[0] / 3.666852862501036e-11) and run.status == OK:
            # The rows are so nearly singular that their solution does not hold.
            run.status = UNSOLVED_CONTACTS


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.origin = run.t if 2.0 * abs(run.t_end - run.t) <= abs(run.t) else 0.0
    run.elapsed = run.t - run.origin
    run.last_elapsed = run.t_end - run.origin
    run.t_start = run.elapsed
    run.t_new = run.elapsed
    run.direction = -1.0 if run.last_elapsed < run.elapsed else 1.0
    run.held[0] = 0.0
    run.unmet[0] = 0.0
    v1 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
    shortest = 8.881784197001252e-16 * v1
    if run.dt > shortest and abs(run.dt + abs(run.last_elapsed - run.elapsed)) < math.inf:
        steps = np.divide(abs(run.last_elapsed - run.elapsed), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-steps))
    else:
        run.status = BAD_ARGUMENT
    run.lap_began = run.elapsed
    finite = True
    for i in range(2):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = NONFINITE
    if _lacks_inertia_2(run.p):
        run.status = SINGULAR
    run.gap_band[0] = 0.0
    run.fired[:] = 0.0
    run.events_piece = math.inf
    if run.status == OK:
        run.has_slope = False
        run.y_new[:] = run.y
        _restart(run)
        for number in range(2):
            if run.fired[number] != 0.0:
                run.fired[number] = 0.0
        finite_2 = True
        for i in range(2):
            finite_2 = finite_2 and abs(run.y[i]) < math.inf
        if not finite_2:
            # Projecting failed, so keep the state from before.
            run.y[:] = run.y_new
            run.status = NONFINITE
    if run.status == OK:
        run.status = DONE if run.elapsed == run.last_elapsed else OK


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative_2(run.y_new, run.p, run.held, run.slope_new)
    run.has_new_slope = True
    for i in range(2):
        v1 = run.y_new[i] - run.y[i]
        v2 = run.h * run.slope[i] - v1
        v3 = v1 - run.h * run.slope_new[i] - v2
        run.term1[i] = v1
        run.term2[i] = v2
        run.term3[i] = v3 if abs(v3) < math.inf else 0.0


def _interpolate(run, time, y, dydt):
    """The state and its rate at a time within the step just taken."""
    inverse = np.divide(1.0, run.h)
    theta = (time - run.elapsed) * inverse
    for i in range(2):
        v1 = 1.0 - theta
        v2 = run.term2[i] + theta * run.term3[i]
        v3 = run.term1[i] + v1 * v2
        y[i] = run.y[i] + theta * v3
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse
    if time == run.t_new:
        y[:] = run.y_new


def _probe(run, time, gap_value, gap_slope, gap_size):
    """What is watched, at a time within the step."""
    y, dydt = np.empty((2, 2))
    _interpolate(run, time, y, dydt)
    _watch(run, time, y, dydt, gap_value, gap_slope, gap_size)


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    end_value, end_slope, end_size, middle_value, middle_slope, middle_size = np.empty((6, 1))
    stop = until
    began = run.events_time
    found = False
    pieces = 0
    aim = math.inf
    caution = 0.001
    bracket = math.inf
    boost = 1.0
    roundings = 1.0
    while not found and run.direction * run.events_time < run.direction * stop and pieces < 500:
        v1 = np.maximum(abs(run.events_time), abs(run.elapsed)) + 2.220446049250313e-13 * abs(run.t_new - run.elapsed)
        finest = 2.220446049250313e-16 * roundings * v1 + 2.2250738585072014e-308 + run.events_least_piece
        length = np.minimum(np.maximum(np.minimum(run.events_piece, aim), finest), abs(stop - run.events_time))
        end = stop if length >= abs(stop - run.events_time) else run.events_time + run.direction * length
        width = end - run.events_time
        _probe(run, end, end_value, end_slope, end_size)
        _probe(run, run.events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size)
        is_clear = True
        share = 2.0
        v2 = np.minimum(abs(run.gap_value[0] - run.gap_low[0]), abs(run.gap_value[0] - run.gap_high[0]))
        v3 = run.gap_value[0] + 0.3333333333333333 * (width * run.gap_slope[0])
        v4 = end_value[0] - run.gap_value[0]
        v5 = v2 + abs(v3 - run.gap_value[0]) <= 1e-06 * abs(v4)
        v6 = middle_value[0] + 0.3 * v4
        v7 = end_value[0] - 0.3333333333333333 * (width * end_slope[0])
        v8 = width * (0.14213562373095048 * run.gap_slope[0] - 0.10050506338833469 * end_slope[0])
        v9 = 4.0 * abs(middle_value[0] - (run.gap_value[0] + 0.3725830020304794 * v4 + v8))
        v10 = v9 - 3.552713678800501e-15 * (end_size[0] + abs(run.gap_value[0]))
        v11 = np.minimum(v3, v7) - v10 < run.gap_low[0] or np.maximum(v3, v7) + v10 > run.gap_high[0]
        v12 = run.gap_value[0] == run.gap_value[0]
        v13 = middle_value[0] == middle_value[0]
        v14 = end_value[0] == end_value[0]
        v15 = (v5 and (v6 < run.gap_low[0] or v6 > run.gap_high[0])) or (not v5 and v11) or ((v12 or v13 or v14) and not (v12 and v13 and v14))
        v16 = end_value[0] < run.gap_low[0]
        v17 = v16 or end_value[0] > run.gap_high[0]
        v18 = ((run.gap_low[0] if v16 else run.gap_high[0]) - run.gap_value[0]) / v4
        v19 = 0.5 if v5 else (np.minimum(np.maximum(v18, 1e-06), 1.0) if v18 > 0.0 else 0.001)
        is_clear = is_clear and not v15 and not v17
        share = np.minimum(share, v19) if v17 else share
        crosses = share <= 1.0
        pieces = pieces + 1
        if is_clear or length <= finest:
            run.events_time = end
            found = crosses
            aim = math.inf
            caution = 0.001
            run.events_piece = np.maximum(run.events_piece, 2.0 * length)
            roundings = 1.0 if is_clear else 2.0 * roundings
            run.events_least_piece = 0.0 if length > 1000.0 * run.events_least_piece else run.events_least_piece
            run.gap_value[0] = end_value[0]
            run.gap_slope[0] = end_slope[0]
            run.gap_size[0] = end_size[0]
            if bracket < math.inf and length > finest:
                # Near a crossing, Newton's method converges faster than the secant.
                soonest = math.inf
                v20 = run.direction * run.gap_slope[0]
                v21 = ((run.gap_low[0] if v20 < 0.0 else run.gap_high[0]) - run.gap_value[0]) / v20
                soonest = v21 if v21 >= 0.0 and soonest > v21 else soonest
                aim = soonest * (1.0 - np.divide(soonest, bracket)) - 0.5 * finest if soonest < 0.2 * length else math.inf
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time this fails.
                # If such aims leave most of the bracket, aim ever further past it.
                creeps = aim == math.inf and length > 0.5 * bracket
                boost = 2.0 * boost if creeps else 1.0
                v22 = np.maximum(share * (1.0 - caution), np.minimum(boost * share, 0.5) if creeps else 0.0)
                aim = length * v22
                stop = end
                bracket = length
                caution = caution if creeps else np.minimum(8.0 * caution, 0.5)
            else:
                run.events_piece = 0.5 * length
    run.events_slow_scans = run.events_slow_scans + 1 if pieces == 500 and abs(run.events_time - began) / 500.0 < 1e-07 * abs(run.h) else 0
    if run.events_slow_scans > 50:
        # No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = np.minimum(4.0 * (abs(run.events_time - began) / 500.0), 1e-07 * abs(run.h))
    return found


def _handle_events(run):
    """Fire the events found; true if that ends the step."""
    dydt, after = np.empty((2, 2))
    value, slope, size = np.empty((3, 1))
    _interpolate(run, run.events_time, run.before_event, dydt)
    _project_on_contacts(run.before_event, run.p, run.unmet, run.held)
    after[:] = run.before_event
    ends_step = run.gap_value[0] < run.gap_low[0] or run.gap_value[0] > run.gap_high[0]
    step_end = run.t_new
    run.t_new = run.events_time
    if ends_step or not (run.status == OK):
        _measure_gap(run.before_event, dydt, value, slope, size)
        v1 = run.gap_value[0] < run.gap_low[0] or run.gap_value[0] > run.gap_high[0] or run.held[0] != 0.0
        v2 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(slope[0])
        v3 = 8.0 * (2.220446049250313e-16 * size[0] + v2)
        run.gap_band[0] = (2.0 * abs(value[0]) if v1 else 0.0) + (v3 if v3 < math.inf else 0.0)
        progress = abs(run.t_new - run.last_event)
        run.last_event = run.t_new
        v4 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) + 4.930380657631324e-32 * abs(run.h)
        run.stalls = run.stalls + 1 if progress <= 1000.0 * v4 else 0
        run.chatter = run.chatter + 1 if progress <= 2e-07 * abs(run.h) else 0
        run.events_least_piece = 0.0
        if run.stalls > 200 or run.chatter > 300000:
            run.status = TOO_MANY_EVENTS
        finite = True
        for i in range(2):
            finite = finite and abs(after[i]) < math.inf
        if not finite:
            run.status = NONFINITE
            after[:] = run.before_event
        run.y_new[:] = after
        ends_step = True
    else:
        run.t_new = step_end
    return ends_step


def _proceed(run):
    """Try a step, or go on to the next event within it."""
    found = False
    if not run.is_scanning:
        if not run.has_slope:
            _derivative_2(run.y, run.p, run.held, run.slope)
            run.has_slope = True
        run.grid_time = run.last_elapsed if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        run.has_new_slope = False
        whole = run.direction * run.dt
        span = run.t_new - run.elapsed
        rounding = 4.440892098500626e-16 * (abs(run.elapsed) + abs(run.t_start) + run.dt)
        run.h = whole if rounding >= abs(span - whole) else span
        run.y_new[:] = run.y
        _method_step(run.y_new, run.h, run.p, run.held, True, run.slope)
        if run.status == OK:
            _project_on_contacts(run.y_new, run.p, run.unmet, run.held)
        finite = True
        for i in range(2):
            finite = finite and abs(run.y_new[i]) < math.inf
        run.status = SINGULAR if run.unmet[0] != 0.0 else (OK if finite else NONFINITE)
        run.is_scanning = run.status == OK
        if run.is_scanning:
            _fit_interpolant(run)
    if run.is_scanning:
        is_found = _scan_events(run, run.t_new)
        found = is_found
    if run.is_scanning:
        interrupted = False
        if found or run.events_time == run.last_elapsed:
            ends_step = _handle_events(run)
            interrupted = ends_step
            if not interrupted:
                for number in range(2):
                    if run.fired[number] != 0.0:
                        run.fired[number] = 0.0
        if interrupted or run.events_time == run.t_new:
            run.is_scanning = False
            run.y[:] = run.y_new
            run.elapsed = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                run.slope[:] = run.slope_new
            run.grid_index = run.grid_index + (1 if run.elapsed == run.grid_time else 0)
            if interrupted:
                run.lap_effort = run.lap_effort + 8
            if interrupted:
                run.has_slope = False
                run.y_new[:] = run.y
                _restart(run)
                for number in range(2):
                    if run.fired[number] != 0.0:
                        run.fired[number] = 0.0
                finite = True
                for i in range(2):
                    finite = finite and abs(run.y[i]) < math.inf
                if not finite:
                    # Projecting failed, so keep the state from before.
                    run.y[:] = run.y_new
                    run.status = NONFINITE
            if run.status == OK:
                run.status = DONE if run.elapsed == run.last_elapsed else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)
        v1 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
        run.lap_effort = run.lap_effort + v1
        run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
        if run.status == OK and run.stops > 10000000000:
            run.status = TOO_MANY_STEPS
    run.lap_effort = run.lap_effort + 1
    if run.status == OK and run.lap_effort >= 982318:
        ground = abs(run.events_time - run.lap_began)
        # A pace that is falling is taken to go on falling as much over the same time.
        v2 = np.log(np.divide(run.lap_ground, ground)) * abs(run.last_elapsed - run.events_time)
        folds = v2 / ground
        left = abs(run.last_elapsed - run.events_time) * ((np.exp(folds) - 1.0) / folds if folds > 1.0 else 1.0)
        is_slow = False
        v3 = float(run.steps - run.lap_steps) * left <= float(10000000000 - run.steps) * ground
        is_slow = is_slow or not v3
        run.lap_steps = run.steps
        v4 = float(run.stops - run.lap_stops) * left <= float(10000000000 - run.stops) * ground
        is_slow = is_slow or not v4
        run.lap_stops = run.stops
        run.slow_laps = run.slow_laps + 1 if is_slow and ground <= 1.1 * run.lap_ground else 0
        run.lap_began = run.events_time
        run.lap_ground = ground
        run.lap_effort = 0
        if run.slow_laps >= 6:
            run.status = TOO_MANY_STEPS
    run.t = run.origin + run.elapsed


def initial(params=None):
    """The initial state."""
    return _initial(0.0, params)


def rhs(t, y, params=None):
    """dy/dt. It fits scipy.integrate.solve_ivp as it is."""
    return _at_once(_evaluate_rhs, t, y, params)


def step(t, y, dt, params=None):
    """The state after one step. Events are not looked for."""
    return _at_once(lambda t, _, p, y: _take_step(t, y, np.float64(dt), p), t, y, params)


def outputs(t, y, params=None):
    return {}


def points(t, y, params=None):
    """The position of each point of the drawing, by name."""
    values = _at_once(_compute_points, t, y, params, sum(POINTS.values()))
    ends = np.cumsum(list(POINTS.values()))
    return {name: values[..., ends[i] - POINTS[name] : ends[i]] for i, name in enumerate(POINTS)}


def advance(t, y, t1, dt, params=None):
    """(t, y, event) at t1, or at the terminal event that came first."""
    run = _run(t, y, t1, dt, params)
    _check(run.status, run.t)
    return float(run.t), run.y, EVENTS[run.event - 1] if run.event else None


def simulate(t1, *, t0=0, dt=None, y0=None, params=None):
    """(t, y): the start and every step, up to t1 or a terminal event."""
    start = _initial(t0, params) if y0 is None else y0
    run = _run(t0, start, t1, dt, params, states := {})
    result = np.array(list(states)), np.array(list(states.values()))
    _check(run.status, run.t, result)
    return result


class IntegrationError(RuntimeError):
    """A failed run: `t` is the time it reached, and `trajectory` the (t, y) computed so far."""


def _run(t, y, t1, dt, params, states=None):
    """Run to the end, and keep the state at each time in `states`."""
    if np.shape(y) != (len(STATES),):
        raise ValueError(f"A state has shape {(len(STATES),)}, not {np.shape(y)}.")
    run = SimpleNamespace(y=np.array(y, dtype=float), p=_parameters(params), origin=0.0,
        elapsed=0.0, last_elapsed=0.0, status=OK, event=0, steps=0, t_start=0.0, direction=0.0,
        h=0.0, t_new=0.0, y_new=np.zeros(2), slope=np.zeros(2), slope_new=np.zeros(2),
        has_slope=False, has_new_slope=False, unmet=np.zeros(1), held=np.zeros(1), stops=0,
        lap_effort=0, slow_laps=0, lap_began=0.0, lap_ground=0.0, lap_steps=0, lap_stops=0,
        term1=np.zeros(2), term2=np.zeros(2), term3=np.zeros(2), grid_index=0, grid_count=0,
        grid_time=0.0, fired=np.zeros(2), before_event=np.zeros(2), load_margins=np.zeros(1),
        gap_value=np.zeros(1), gap_slope=np.zeros(1), gap_size=np.zeros(1), gap_low=np.zeros(1),
        gap_high=np.zeros(1), gap_band=np.zeros(1), gap_unwatched_until=np.zeros(1),
        gap_struck=np.zeros(1), gap_rested=np.zeros(1), events_time=0.0, events_piece=0.0,
        events_slow_scans=0, events_least_piece=0.0, stalls=0, chatter=0, last_event=0.0,
        is_scanning=False)
    run.t, run.t_end, run.dt = np.float64(t), np.float64(t1), np.float64(dt or 0)
    with np.errstate(all="ignore"):
        _start(run)
        while True:
            if states is not None:
                # An event within rounding of a step's end makes one sample, of the state after it.
                last = next(reversed(states), math.inf)
                if abs(run.t - last) <= 1e-13 * abs(run.t - t):
                    del states[last]
                states[run.t] = run.y.copy()
            if run.status != OK:
                return run
            _proceed(run)


def _check(status, t, trajectory=None):
    if status < OK:
        message = {
            NONFINITE: "the state is no longer finite",
            SINGULAR: "the mass matrix is singular, or the constraints cannot be met",
            TOO_MANY_STEPS: "the run took too many steps",
            TOO_MANY_EVENTS: "events accumulate",
            UNSOLVED_CONTACTS: "the contacts or switches interact so that no motion obeys them all, or a run cannot go back over them",
            CONTRADICTION: "the initial state breaks a constraint or a gap",
            BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding; no restitution or friction may be negative",
        }[status]
        kind = ValueError if status in (BAD_ARGUMENT, CONTRADICTION) else IntegrationError
        error = kind(f"At t = {t:.9g}, {message}.")
        error.t, error.trajectory = float(t), trajectory
        raise error


def _parameters(params):
    values = {**PARAMS, **{str(name): value for name, value in (params or {}).items()}}
    for name, value in values.items():
        if name not in PARAMS:
            raise ValueError(f"Unknown parameter {name!r}. Choose from {list(PARAMS)}.")
        if value is None or not math.isfinite(value):
            raise ValueError(f"The parameter {name!r} needs a finite value in params.")
    return np.array(list(values.values()), dtype=float)


def _initial(t, params):
    y, p = np.empty(len(STATES)), _parameters(params)
    with np.errstate(all="ignore"):
        _declared_state(p, y)
        _check(_complete_state(np.float64(t), p, y), t)
    return y


def _at_once(function, t, y, params, size=None):
    """Call a function of one state for all of y, with an array in place of each number."""
    if np.shape(y)[-1:] != (len(STATES),):
        raise ValueError(f"y has shape {np.shape(y)}, but its last axis must hold {STATES}.")
    t, y = np.float64(t), np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    out = y.copy() if size is None else np.empty((size, *y.shape[1:]))
    with np.errstate(all="ignore"):
        if np.any(status := function(t, y, _parameters(params), out)):
            _check(np.min(status), np.min(np.where(status, t, math.inf)))
    return np.moveaxis(out, 0, -1).copy()
