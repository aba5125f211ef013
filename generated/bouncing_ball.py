"""Model bouncing_ball, exported by modelc. Export it again rather than edit it.

    y'' = -g

States:     y, y_dot
Parameters: m = 1, g = 9.81, e = 0.8
Events:     floor
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side

    import bouncing_ball
    t, y = bouncing_ball.simulate(10, dt=0.01)
    y1 = bouncing_ball.step(0.0, bouncing_ball.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

import numpy as np

STATES = ("y", "y_dot")
PARAMS = {"m": 1.0, "g": 9.81, "e": 0.8}
OUTPUTS = ()
EVENTS = ("floor",)
POINTS = {"left": 2, "right": 2, "ball": 2}


def initial(params=None):
    """The initial state."""
    return _initial(0.0, _parameters(params))


def rhs(t, y, params=None):
    """dy/dt. It fits scipy.integrate.solve_ivp as it is."""
    return _each(_evaluate_rhs, t, y, _parameters(params), (len(STATES),))


def step(t, y, dt, params=None):
    """The state after one step. Events are not looked for."""

    def one(t, y, p, out):
        out[:] = y
        return _take_step(t, out, np.float64(dt), p)

    return _each(one, t, y, _parameters(params), (len(STATES),))


def outputs(t, y, params=None):
    """The outputs by name."""
    values = _each(_compute_outputs, t, y, _parameters(params), (len(OUTPUTS),))
    return {name: values[..., i][()] for i, name in enumerate(OUTPUTS)}


def points(t, y, params=None):
    """The position of each point of the drawing, by name."""
    values = _each(_compute_points, t, y, _parameters(params), (sum(POINTS.values()),))
    parts = np.split(values, np.cumsum(list(POINTS.values()))[:-1], axis=-1)
    return {name: parts[i] for i, name in enumerate(POINTS)}


def advance(t, y, t1, dt, params=None):
    """(t, y, event) at t1, or at the terminal event that came first."""
    with np.errstate(all="ignore"):
        run = _begin(t, y, t1, dt, _parameters(params))
        run.budget = math.inf
        _resume(run)
    _check(run.status, run.t)
    return float(run.t), run.y, EVENTS[run.event - 1] if run.event else None


def simulate(t1, *, t0=0, dt=None, y0=None, params=None):
    """(t, y): the start and every step, up to t1 or a terminal event."""
    p = _parameters(params)
    with np.errstate(all="ignore"):
        run = _begin(t0, _initial(t0, p) if y0 is None else y0, t1, dt, p)
        times, states = [run.t], [run.y.copy()]
        while run.status == 0:
            _resume(run)
            if run.t != times[-1]:
                times.append(run.t)
                states.append(run.y.copy())
    result = np.array(times), np.array(states)
    _check(run.status, run.t, result)
    return result


class IntegrationError(RuntimeError):
    """A failed run: `t` is the time it reached, and `trajectory` the (t, y) computed so far."""


# The model and its method.


_free_states = np.array([
    0.0, 1.0
])


def _derivative(t, y, p, dydt):
    """The right-hand side, dy/dt."""
    y_dot = y[1]
    g = p[1]
    dydt[0] = y_dot
    dydt[1] = -g


def _lacks_inertia(t, y, p):
    """Whether a mass is zero."""
    m = p[0]
    return m == 0.0


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    _derivative(t, y, p, dydt)
    is_massless = _lacks_inertia(t, y, p)
    return -2 if is_massless else 0


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1 = np.empty(2)
    k2 = np.empty(2)
    k3 = np.empty(2)
    k4 = np.empty(2)
    stage = np.empty(2)
    _derivative(t, y, p, k1)
    for i in range(2):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, k2)
    for i in range(2):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, k3)
    for i in range(2):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, k4)
    for i in range(2):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    is_massless = _lacks_inertia(t, y, p)
    return -2 if is_massless else 0


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0] = 1.0
    y[1] = 0.0


def _overlaps(t, y, p, gaps):
    """Each gap that is negative."""
    y_2 = y[0]
    y_dot = y[1]
    v1 = abs(y_2)
    v2 = y_2 >= -(1.4901161193847656e-08 * v1 + 2.220446049250313e-13 * (v1 + abs(y_dot)))
    gaps[0] = 0.0 if v2 else y_2


def _make_consistent(t, y, free, p, missed_gaps):
    """Change the free initial values as little as is needed."""
    _overlaps(t, y, p, missed_gaps)
    missed = 0.0
    for i in range(1):
        missed = missed + abs(missed_gaps[i])
    return missed == 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    missed_gaps = np.empty(1)
    is_met = _make_consistent(t, y, _free_states, p, missed_gaps)
    return 0 if is_met else -7


def _compute_outputs(t, y, p, out):
    """The outputs."""


def _compute_points(t, y, p, out):
    """The points."""
    y_2 = y[0]
    out[0] = -0.5
    out[1] = 0.0
    out[2] = 0.5
    out[3] = 0.0
    out[4] = 0.0
    out[5] = y_2


def _lacks_inertia_2(t, y, p, unmet, resting):
    """Whether a mass is zero."""
    m = p[0]
    return m == 0.0


def _motion(t, y, p, unmet, resting, dydt, forces, gap_accelerations):
    """dy/dt, the multipliers, and the rates of the guards."""
    y_dot = y[1]
    m = p[0]
    g = p[1]
    resting0 = resting[0]
    v1 = resting0 != 0.0
    v2 = 1.0 if v1 else 0.0
    v3 = 1.0 / m
    v4 = v2 * v3
    v5 = y_dot if v1 else 0.0
    v6 = v2 * v4
    v7 = np.divide(1.0, 1.0 if v6 == 0.0 else 1.0000000000958786 * v6)
    v8 = v4 * (v5 * v7)
    v9 = v8 + v4 * ((v5 - v2 * v8) * v7)
    v10 = g * m * v3
    v11 = -v10 if v1 else 0.0
    v12 = v11 * v7
    v13 = v4 * v12
    v14 = (v11 - v2 * v13) * v7
    v15 = v13 + v4 * v14
    v16 = (v11 - v2 * v15) * v7
    dydt[0] = y_dot - (v9 + v4 * ((v5 - v2 * v9) * v7))
    dydt[1] = -(v10 + (v15 + v4 * v16))
    forces[0] = -(v12 + v14 + v16)
    gap_accelerations[0] = -(v10 + (v15 + v4 * v16))


def _derivative_2(t, y, p, unmet, resting, dydt):
    """The right-hand side, dy/dt."""
    forces = np.empty(1)
    gap_accelerations = np.empty(1)
    _motion(t, y, p, unmet, resting, dydt, forces, gap_accelerations)


def _measure_gap(t, y, dydt, p, value, slope, size):
    """Each guard's value, slope and size."""
    y_2 = y[0]
    value[0] = y_2
    slope[0] = dydt[0]
    size[0] = abs(y_2)


def _approach(t, y, p, unmet, resting, speed, size, restitution):
    """Each gap's speed, its size, and the restitution."""
    y_dot = y[1]
    e = p[2]
    speed[0] = y_dot
    size[0] = abs(y_dot)
    restitution[0] = e


def _correct_positions(t, y, p, unmet, resting, size, change, error):
    """A Newton step, and the relative error before it."""
    y_2 = y[0]
    m = p[0]
    resting0 = resting[0]
    v1 = resting0 != 0.0
    v2 = 1.0 if v1 else 0.0
    v3 = v2 * (1.0 / m)
    v4 = y_2 if v1 else 0.0
    v5 = v4 if v1 else 0.0
    v6 = v2 * v3
    v7 = np.divide(1.0, 1.0 if v6 == 0.0 else 1.0000000000958786 * v6)
    v8 = v3 * (v5 * v7)
    v9 = v8 + v3 * ((v5 - v2 * v8) * v7)
    v10 = abs(v4)
    v11 = 0.0 if v4 == 0.0 else np.divide(v10, v10 + abs(abs(y_2) if v1 else 0.0) + size)
    change[0] = -(v9 + v3 * ((v5 - v2 * v9) * v7))
    error[0] = np.maximum(0.0, v11)


def _correct_velocities(t, y, p, unmet, resting, change, error):
    """Their change, and the relative error after it."""
    y_dot = y[1]
    m = p[0]
    resting0 = resting[0]
    v1 = resting0 != 0.0
    v2 = 1.0 if v1 else 0.0
    v3 = v2 * (1.0 / m)
    v4 = y_dot if v1 else 0.0
    v5 = v2 * v3
    v6 = np.divide(1.0, 1.0 if v5 == 0.0 else 1.0000000000958786 * v5)
    v7 = v3 * (v4 * v6)
    v8 = v7 + v3 * ((v4 - v2 * v7) * v6)
    change[0] = -(v8 + v3 * ((v4 - v2 * v8) * v6))
    error[0] = 0.0


def _project(t, y, p, unmet, resting):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(2)
    error = np.empty(1)
    size = 0.0
    for i in range(1):
        size = np.maximum(size, abs(y[i]))
    count = 0
    error[0] = math.inf
    while (count < 2 or error[0] > 2.220446049250313e-14) and count < 12:
        _correct_positions(t, y, p, unmet, resting, size, change, error)
        for i in range(1):
            y[i] = y[i] + change[i]
        count = count + 1
    if error[0] > 1.4901161193847656e-08:
        unmet[0] = 1.0
    _correct_velocities(t, y, p, unmet, resting, change, error)
    for i in range(1):
        y[1 + i] = y[1 + i] + change[i]


def _settle(run):
    """Resolve impacts, and choose the mode of each contact and switch."""
    on_gap = np.empty(1)
    plastic = np.empty(2)
    dydt = np.empty(2)
    forces = np.empty(1)
    gap_accelerations = np.empty(1)
    _derivative_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.slope)
    _measure_gap(run.origin + run.elapsed, run.y, run.slope, run.p, run.gap_value, run.gap_slope, run.gap_size)
    for i in range(1):
        v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.gap_slope[i])
        v2 = 8.0 * (2.220446049250313e-16 * run.gap_size[i] + v1)
        run.gap_band[i] = np.maximum(run.gap_band[i], v2 if v2 < math.inf else 0.0)
    for i in range(1):
        run.gap_band[i] = np.maximum(run.gap_band[i], -run.gap_value[i]) + 1.821831989445408e-231
    for i in range(1):
        on_gap[i] = 1.0 if abs(run.gap_value[i]) <= run.gap_band[i] else 0.0
    again = True
    rounds = 0
    if not (run.fired[0] != 0.0):
        for i in range(2):
            run.before_event[i] = run.y[i]
    run.fastest = 0.0
    run.strongest = 0.0
    for i in range(1):
        run.gap_struck[i] = 0.0
    for i in range(1):
        run.gap_unwatched_until[i] = run.elapsed
    _approach(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.approach_speed, run.approach_size, run.approach_restitution)
    while again and rounds < 20000:
        again = False
        rounds = rounds + 1
        for c in range(1):
            closing = -run.direction * run.approach_speed[c]
            if on_gap[c] != 0.0 and closing > 2.220446049250313e-13 * (run.approach_size[c] + run.fastest):
                again = True
                run.gap_struck[c] = np.maximum(run.gap_struck[c], closing)
                run.fastest = np.maximum(run.fastest, closing)
                # A plastic impact is a projection; a bounce goes on past it.
                for i in range(2):
                    plastic[i] = run.y[i]
                run.resting[c] = 1.0
                _project(run.origin + run.elapsed, plastic, run.p, run.unmet, run.resting)
                run.resting[c] = 0.0
                for i in range(2):
                    run.y[i] = plastic[i] + (run.approach_restitution[c] if i >= 1 else 0.0) * (plastic[i] - run.y[i])
                _approach(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.approach_speed, run.approach_size, run.approach_restitution)
    if again:
        run.status = -6
    _measure_gap(run.origin + run.elapsed, run.y, run.slope, run.p, run.gap_value, run.gap_slope, run.gap_size)
    # Each that is on its surface chooses in turn, until none changes its mind.
    changed = True
    sweeps = 0
    while changed and sweeps < 10:
        changed = False
        sweeps = sweeps + 1
        for i in range(1):
            if on_gap[i] != 0.0:
                rested = run.resting[i]
                run.resting[i] = 0.0
                _motion(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, dydt, forces, gap_accelerations)
                pressing = -gap_accelerations[i]
                v3 = abs(pressing)
                run.strongest = np.maximum(run.strongest, v3)
                v4 = 2.220446049250313e-13 * (run.approach_size[i] + run.fastest)
                negligible = 128.0 * v3 * run.gap_band[i] + v4 * v4
                v5 = 2.220446049250313e-13 * run.strongest
                v6 = pressing > v5 or (pressing >= -v5 and run.direction * run.approach_speed[i] < 0.0)
                run.resting[i] = 1.0 if v6 and negligible >= run.approach_speed[i] * run.approach_speed[i] else 0.0
                changed = changed or run.resting[i] != rested
                run.gap_unwatched_until[i] = run.elapsed + (1.5 * run.direction * run.dt if pressing < 0.0 else 0.0)
                if negligible >= run.gap_struck[i] * run.gap_struck[i]:
                    run.gap_struck[i] = 0.0
    if changed and run.status >= 0:
        run.status = -6
    if run.status >= 0:
        _project(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting)


def _watch(run, time, y, dydt, gap_value, gap_slope, gap_size):
    """Each guard, or for one that is held, the load that holds it."""
    now_dydt = np.empty(2)
    now_forces = np.empty(1)
    now_gap_accelerations = np.empty(1)
    soon_dydt = np.empty(2)
    soon_forces = np.empty(1)
    soon_gap_accelerations = np.empty(1)
    ahead = np.empty(2)
    _measure_gap(run.origin + time, y, dydt, run.p, gap_value, gap_slope, gap_size)
    if run.direction * time < run.direction * run.gap_unwatched_until[0]:
        gap_value[0] = 1.0
        gap_slope[0] = 0.0
    if run.resting[0] != 0.0:
        v1 = 1.4901161193847656e-08 * np.minimum(abs(run.last_elapsed - run.t_start), run.events_piece)
        v2 = run.direction * np.maximum(v1, 3.552713678800501e-15 * abs(time))
        v3 = time + v2
        later = time - v2 if run.direction * run.last_elapsed < run.direction * v3 else v3
        for i in range(2):
            ahead[i] = y[i] + (later - time) * dydt[i]
        _motion(run.origin + time, y, run.p, run.unmet, run.resting, now_dydt, now_forces, now_gap_accelerations)
        _motion(run.origin + later, ahead, run.p, run.unmet, run.resting, soon_dydt, soon_forces, soon_gap_accelerations)
        for i in range(1):
            if run.resting[i] != 0.0:
                gap_value[i] = now_forces[i]
                gap_slope[i] = (soon_forces[i] - now_forces[i]) / (later - time)
                gap_size[i] = abs(now_forces[i])


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    for i in range(1):
        run.resting[i] = 0.0
    _settle(run)
    _derivative_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.slope)
    _watch(run, run.elapsed, run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size)
    run.events_time = run.elapsed
    run.events_piece = math.inf
    run.fired[0] = 1.0 if run.gap_struck[0] > 0.0 else 0.0
    for i in range(1):
        v1 = 1.7763568394002505e-15 * run.gap_size[i] if abs(run.gap_value[i]) <= 1.4901161193847656e-08 * run.gap_size[i] else 0.0
        run.gap_low[i] = np.minimum(run.gap_value[i], 0.0) - v1
        run.gap_high[i] = math.inf
        run.gap_band[i] = 0.0
        if run.resting[i] != 0.0:
            run.gap_low[i] = np.minimum(run.gap_value[i], 0.0) - 3.666852862501036e-11 * abs(run.gap_value[i])


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.origin = run.t if 2.0 * abs(run.t_end - run.t) <= abs(run.t) else 0.0
    run.elapsed = run.t - run.origin
    run.last_elapsed = run.t_end - run.origin
    run.status = 0
    run.event = 0
    run.steps = 0
    run.evaluations = 0
    run.has_slope = False
    run.t_start = run.elapsed
    run.t_new = run.elapsed
    run.h = 0.0
    run.direction = -1.0 if run.last_elapsed < run.elapsed else 1.0
    for i in range(1):
        run.resting[i] = 0.0
    run.unmet[0] = 0.0
    v1 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
    if run.dt > 8.881784197001252e-16 * v1 and abs(run.dt) < math.inf:
        v2 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
        v3 = np.divide(abs(run.last_elapsed - run.elapsed), run.dt) - np.maximum(1e-09, np.divide(4.440892098500626e-16 * v2, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-v3))
    else:
        run.status = -8
    run.stops = 0
    run.last_cut = 0
    run.lap_effort = 0
    run.slow_laps = 0
    run.lap_steps = 0
    run.lap_stops = 0
    run.lap_began = run.elapsed
    run.lap_ground = 0.0
    if not (abs(run.last_elapsed - run.elapsed) < math.inf):
        run.status = -8
    finite = True
    for i in range(2):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    is_massless = _lacks_inertia_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting)
    if is_massless:
        run.status = -2
    for i in range(1):
        run.gap_band[i] = 0.0
    for i in range(1):
        run.fired[i] = 0.0
    run.events_slow_scans = 0
    run.events_least_piece = 0.0
    run.events_piece = math.inf
    run.stalls = 0
    run.chatter = 0
    run.is_scanning = False
    if run.status == 0:
        run.has_slope = False
        for i in range(2):
            run.y_new[i] = run.y[i]
        _restart(run)
        for number in range(1):
            if run.fired[number] != 0.0:
                run.fired[number] = 0.0
        finite_2 = True
        for i in range(2):
            finite_2 = finite_2 and abs(run.y[i]) < math.inf
        if not finite_2:
            # Projecting failed, so keep the state from before.
            for i in range(2):
                run.y[i] = run.y_new[i]
            run.status = -1
    v4 = 1 if run.elapsed == run.last_elapsed else (-4 if run.steps >= run.max_steps else run.status)
    run.status = v4 if run.status == 0 else run.status


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative_2(run.origin + run.t_new, run.y_new, run.p, run.unmet, run.resting, run.slope_new)
    run.evaluations = run.evaluations + 1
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
        for i in range(2):
            y[i] = run.y_new[i]


def _probe(run, time, gap_value, gap_slope, gap_size):
    """What is watched, at a time within the step."""
    y = np.empty(2)
    dydt = np.empty(2)
    _interpolate(run, time, y, dydt)
    _watch(run, time, y, dydt, gap_value, gap_slope, gap_size)


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    end_value = np.empty(1)
    end_slope = np.empty(1)
    end_size = np.empty(1)
    middle_value = np.empty(1)
    middle_slope = np.empty(1)
    middle_size = np.empty(1)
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
        for i in range(1):
            v2 = np.minimum(abs(run.gap_value[i] - run.gap_low[i]), abs(run.gap_value[i] - run.gap_high[i]))
            v3 = run.gap_value[i] + 0.3333333333333333 * (width * run.gap_slope[i])
            v4 = end_value[i] - run.gap_value[i]
            v5 = v2 + abs(v3 - run.gap_value[i]) <= 1e-06 * abs(v4)
            v6 = middle_value[i] + 0.3 * v4
            v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i])
            v8 = width * (0.14213562373095048 * run.gap_slope[i] - 0.10050506338833469 * end_slope[i])
            v9 = 4.0 * abs(middle_value[i] - (run.gap_value[i] + 0.3725830020304794 * v4 + v8))
            v10 = v9 - 3.552713678800501e-15 * (end_size[i] + abs(run.gap_value[i]))
            v11 = np.minimum(v3, v7) - v10 < run.gap_low[i] or np.maximum(v3, v7) + v10 > run.gap_high[i]
            v12 = run.gap_value[i] == run.gap_value[i]
            v13 = middle_value[i] == middle_value[i]
            v14 = end_value[i] == end_value[i]
            v15 = (v5 and (v6 < run.gap_low[i] or v6 > run.gap_high[i])) or (not v5 and v11) or ((v12 or v13 or v14) and not (v12 and v13 and v14))
            v16 = end_value[i] < run.gap_low[i]
            v17 = v16 or end_value[i] > run.gap_high[i]
            v18 = ((run.gap_low[i] if v16 else run.gap_high[i]) - run.gap_value[i]) / v4
            v19 = 0.5 if v5 else (np.minimum(np.maximum(v18, 1e-06), 1.0) if v18 > 0.0 else 0.001)
            is_clear = is_clear and not v15 and not v17
            share = np.minimum(share, v19) if v17 else share
        crosses = share <= 1.0
        pieces = pieces + 1
        if is_clear or length <= finest:
            run.events_clear_until = run.events_time
            run.events_time = end
            found = crosses
            aim = math.inf
            caution = 0.001
            run.events_piece = np.maximum(run.events_piece, 2.0 * length)
            roundings = 1.0 if is_clear else 2.0 * roundings
            run.events_least_piece = 0.0 if length > 1000.0 * run.events_least_piece else run.events_least_piece
            for i in range(1):
                run.gap_value[i] = end_value[i]
            for i in range(1):
                run.gap_slope[i] = end_slope[i]
            for i in range(1):
                run.gap_size[i] = end_size[i]
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time this fails.
                # If such aims leave most of the bracket, aim ever further past it.
                creeps = aim == math.inf and length > 0.5 * bracket
                boost = 2.0 * boost if creeps else 1.0
                v20 = np.maximum(share * (1.0 - caution), np.minimum(boost * share, 0.5) if creeps else 0.0)
                aim = length * v20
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
    dydt = np.empty(2)
    after = np.empty(2)
    value = np.empty(1)
    slope = np.empty(1)
    size = np.empty(1)
    _interpolate(run, run.events_time, run.before_event, dydt)
    _project(run.origin + run.events_time, run.before_event, run.p, run.unmet, run.resting)
    for i in range(2):
        after[i] = run.before_event[i]
    ends_step = run.gap_value[0] < run.gap_low[0] or run.gap_value[0] > run.gap_high[0]
    step_end = run.t_new
    run.t_new = run.events_time
    if ends_step or not (run.status == 0):
        _measure_gap(run.origin + run.events_time, run.before_event, dydt, run.p, value, slope, size)
        for i in range(1):
            v1 = run.gap_value[i] < run.gap_low[i] or run.gap_value[i] > run.gap_high[i] or run.resting[i] != 0.0
            v2 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(slope[i])
            v3 = 8.0 * (2.220446049250313e-16 * size[i] + v2)
            run.gap_band[i] = (2.0 * abs(value[i]) if v1 else 0.0) + (v3 if v3 < math.inf else 0.0)
        progress = abs(run.t_new - run.elapsed)
        v4 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) + 4.930380657631324e-32 * abs(run.h)
        run.stalls = run.stalls + 1 if progress <= 1000.0 * v4 else 0
        run.chatter = run.chatter + 1 if progress <= 2e-07 * abs(run.h) else 0
        run.events_least_piece = 0.0
        if run.stalls > 200 or run.chatter > 300000:
            run.status = -5
        finite = True
        for i in range(2):
            finite = finite and abs(after[i]) < math.inf
        if not finite:
            run.status = -1
            for i in range(2):
                after[i] = run.before_event[i]
        for i in range(2):
            run.y_new[i] = after[i]
        ends_step = True
    else:
        run.t_new = step_end
    return ends_step


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(2)
    k3 = np.empty(2)
    k4 = np.empty(2)
    stage = np.empty(2)
    work = 0
    while run.status == 0 and work < run.budget:
        work = work + 1
        found = False
        if not run.is_scanning:
            if not run.has_slope:
                _derivative_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.slope)
                run.evaluations = run.evaluations + 1
                run.has_slope = True
            run.grid_time = run.last_elapsed if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
            run.t_new = run.grid_time
            run.has_new_slope = False
            v1 = run.t_new - run.elapsed
            v2 = run.direction * run.dt
            v3 = abs(v1 - v2) <= 4.440892098500626e-16 * (abs(run.elapsed) + abs(run.t_start) + run.dt)
            run.h = v2 if v3 else v1
            for i in range(2):
                stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
            _derivative_2(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, run.unmet, run.resting, k2)
            for i in range(2):
                stage[i] = run.y[i] + 0.5 * run.h * k2[i]
            _derivative_2(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, run.unmet, run.resting, k3)
            for i in range(2):
                stage[i] = run.y[i] + run.h * k3[i]
            _derivative_2(run.origin + run.t_new, stage, run.p, run.unmet, run.resting, k4)
            for i in range(2):
                run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
            run.evaluations = run.evaluations + 3
            if run.status == 0:
                _project(run.origin + run.t_new, run.y_new, run.p, run.unmet, run.resting)
            finite = True
            for i in range(2):
                finite = finite and abs(run.y_new[i]) < math.inf
            failure = -2 if run.unmet[0] != 0.0 else (0 if finite else -1)
            run.status = failure
            run.is_scanning = run.status == 0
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
                    for number in range(1):
                        if run.fired[number] != 0.0:
                            run.fired[number] = 0.0
            if interrupted or run.events_time == run.t_new:
                run.is_scanning = False
                for i in range(2):
                    run.y[i] = run.y_new[i]
                run.elapsed = run.t_new
                run.steps = run.steps + 1
                run.has_slope = run.has_new_slope
                if run.has_new_slope:
                    for i in range(2):
                        run.slope[i] = run.slope_new[i]
                run.grid_index = run.grid_index + (1 if run.elapsed == run.grid_time else 0)
                if interrupted:
                    run.lap_effort = run.lap_effort + 8
                    run.last_cut = run.steps
                if interrupted:
                    run.has_slope = False
                    for i in range(2):
                        run.y_new[i] = run.y[i]
                    _restart(run)
                    for number in range(1):
                        if run.fired[number] != 0.0:
                            run.fired[number] = 0.0
                    finite = True
                    for i in range(2):
                        finite = finite and abs(run.y[i]) < math.inf
                    if not finite:
                        # Projecting failed, so keep the state from before.
                        for i in range(2):
                            run.y[i] = run.y_new[i]
                        run.status = -1
                v4 = 1 if run.elapsed == run.last_elapsed else (-4 if run.steps >= run.max_steps else run.status)
                run.status = v4 if run.status == 0 else run.status
            v5 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
            run.lap_effort = run.lap_effort + v5
            run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
            if run.status == 0 and run.stops > run.max_steps:
                run.status = -4
        run.lap_effort = run.lap_effort + 1
        if run.status == 0 and run.lap_effort >= 982318:
            ground = abs(run.events_time - run.lap_began)
            # A pace that is falling is taken to go on falling as much over the same time.
            v6 = np.log(np.divide(run.lap_ground, ground)) * abs(run.last_elapsed - run.events_time)
            folds = v6 / ground
            left = abs(run.last_elapsed - run.events_time) * ((np.exp(folds) - 1.0) / folds if folds > 1.0 else 1.0)
            is_slow = False
            v7 = float(run.steps - run.lap_steps) * left <= float(run.max_steps - run.steps) * ground
            is_slow = is_slow or not v7
            run.lap_steps = run.steps
            v8 = float(run.stops - run.lap_stops) * left <= float(run.max_steps - run.stops) * ground
            is_slow = is_slow or not v8
            run.lap_stops = run.stops
            run.slow_laps = run.slow_laps + 1 if is_slow and ground <= 1.1 * run.lap_ground else 0
            run.lap_began = run.events_time
            run.lap_ground = ground
            run.lap_effort = 0
            if run.slow_laps >= 6:
                run.status = -4
    run.t = run.origin + run.elapsed


# Arguments and failures.

_FAILURES = {
    -1: "the state is no longer finite",
    -2: "the mass matrix is singular, or the constraints cannot be met",
    -3: "the step size vanished",
    -4: "the run took too many steps",
    -5: "events accumulate",
    -6: "several contacts or switches interact in a way that is not solved",
    -7: "the initial state breaks a constraint or a gap",
    -8: "times must be finite, and dt positive and not lost in their rounding",
}


class _Run:
    """All that a run remembers between steps."""

    def __init__(self):
        self.t = 0.0
        self.y = np.zeros(2)
        self.p = np.zeros(3)
        self.t_end = 0.0
        self.dt = 0.0
        self.origin = 0.0
        self.elapsed = 0.0
        self.last_elapsed = 0.0
        self.status = 0
        self.event = 0
        self.steps = 0
        self.evaluations = 0
        self.t_start = 0.0
        self.direction = 0.0
        self.h = 0.0
        self.t_new = 0.0
        self.y_new = np.zeros(2)
        self.slope = np.zeros(2)
        self.slope_new = np.zeros(2)
        self.has_slope = False
        self.has_new_slope = False
        self.unmet = np.zeros(1)
        self.resting = np.zeros(1)
        self.max_steps = 0
        self.budget = 0
        self.stops = 0
        self.lap_effort = 0
        self.last_cut = 0
        self.slow_laps = 0
        self.lap_began = 0.0
        self.lap_ground = 0.0
        self.lap_steps = 0
        self.lap_stops = 0
        self.term1 = np.zeros(2)
        self.term2 = np.zeros(2)
        self.term3 = np.zeros(2)
        self.grid_index = 0
        self.grid_count = 0
        self.grid_time = 0.0
        self.fired = np.zeros(1)
        self.before_event = np.zeros(2)
        self.gap_value = np.zeros(1)
        self.gap_slope = np.zeros(1)
        self.gap_size = np.zeros(1)
        self.gap_low = np.zeros(1)
        self.gap_high = np.zeros(1)
        self.gap_band = np.zeros(1)
        self.gap_unwatched_until = np.zeros(1)
        self.approach_speed = np.zeros(1)
        self.approach_size = np.zeros(1)
        self.approach_restitution = np.zeros(1)
        self.fastest = 0.0
        self.strongest = 0.0
        self.gap_struck = np.zeros(1)
        self.events_time = 0.0
        self.events_clear_until = 0.0
        self.events_piece = 0.0
        self.events_slow_scans = 0
        self.events_least_piece = 0.0
        self.stalls = 0
        self.chatter = 0
        self.is_scanning = False


def _begin(t, y, t1, dt, p):
    if np.shape(y) != (len(STATES),):
        raise ValueError(f"A state has shape {(len(STATES),)}, not {np.shape(y)}.")
    run = _Run()
    run.t, run.t_end, run.dt = np.float64(t), np.float64(t1), np.float64(dt or 0)
    run.y[:], run.p[:] = y, p
    run.max_steps, run.budget = 10000000000, 1
    _start(run)
    return run


def _check(status, t, trajectory=None):
    if status is None or status >= 0:
        return
    message = f"At t = {t:.9g}, {_FAILURES[status]}."
    if status <= -7:
        raise ValueError(message)
    error = IntegrationError(message)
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


def _initial(t, p):
    y = np.empty(len(STATES))
    with np.errstate(all="ignore"):
        _declared_state(p, y)
        _check(_complete_state(np.float64(t), p, y), t)
    return y


def _each(function, t, y, p, shape):
    """Apply a function of one state to every state in y."""
    y = np.asarray(y, dtype=float)
    if y.shape[-1:] != (len(STATES),):
        raise ValueError(f"y has shape {y.shape}, but its last axis must hold {STATES}.")
    times = np.broadcast_to(np.asarray(t, dtype=float), y.shape[:-1])
    out = np.empty((*times.shape, math.prod(shape)))
    with np.errstate(all="ignore"):
        for index in np.ndindex(times.shape):
            _check(function(times[index], y[index], p, out[index]), times[index])
    return out.reshape(times.shape + shape)
