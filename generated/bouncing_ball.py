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

STATES = ('y', 'y_dot')
PARAMS = {'m': 1.0, 'g': 9.81, 'e': 0.8}
OUTPUTS = ()
EVENTS = ('floor',)
POINTS = {'left': 2, 'right': 2, 'ball': 2}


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


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    _derivative(t, y, p, dydt)
    return 0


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
    return 0


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0] = 1.0
    y[1] = 0.0


def _overlaps(t, y, p, gaps):
    """Each gap that is negative."""
    y_2 = y[0]
    y_dot = y[1]
    v1 = abs(y_2)
    v2 = 1.4901161193847656e-08 * v1 + 1000.0 * (2.220446049250313e-16 * (v1 + abs(y_dot)) + 1e-30)
    gaps[0] = 0.0 if y_2 >= -v2 else y_2


def _assemble(t, y, free, p, gaps):
    """Change the free initial values as little as meets the constraints."""
    _overlaps(t, y, p, gaps)
    misses = 0.0
    for i in range(1):
        misses = misses + abs(gaps[i])
    return misses == 0.0


def _complete_state(t, p, y):
    """Solve for the initial values that constraints decide, if any."""
    gaps = np.empty(1)
    is_met = _assemble(t, y, _free_states, p, gaps)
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


def _guards(t, y, dydt, p, value, slope, noise):
    """Each guard's value, slope and size."""
    y_2 = y[0]
    value[0] = y_2
    slope[0] = dydt[0]
    noise[0] = abs(y_2)


def _motion(t, y, p, mode, dydt):
    """dy/dt, then the multipliers and the guards' rates."""
    y_dot = y[1]
    m = p[0]
    g = p[1]
    rests = mode[1] != 0.0
    v1 = 1.0 if rests else 0.0
    v2 = 1.0 / m
    v3 = v1 * v2
    v4 = y_dot if rests else 0.0
    v5 = v1 * v3
    v6 = np.divide(1.0, 1.0 if v5 == 0.0 else 1.0000000000958786 * v5)
    v7 = v3 * (v4 * v6)
    v8 = v7 + v3 * ((v4 - v1 * v7) * v6)
    v9 = g * m * v2
    v10 = -v9 if rests else 0.0
    v11 = v10 * v6
    v12 = v3 * v11
    v13 = (v10 - v1 * v12) * v6
    v14 = v12 + v3 * v13
    v15 = (v10 - v1 * v14) * v6
    dydt[0] = y_dot - (v8 + v3 * ((v4 - v1 * v8) * v6))
    dydt[1] = -(v9 + (v14 + v3 * v15))
    dydt[2] = -(v11 + v13 + v15)
    dydt[3] = -(v9 + (v14 + v3 * v15))
    v16 = 0.0 if m == 0.0 else (-1.0 if m < 0.0 else 1.0)
    mode[0] = v16 if v16 == mode[0] or mode[0] == 2.0 else 0.0


def _gap_speeds(t, y, p, mode, speeds):
    """Each gap's speed, its size, and the restitution."""
    y_dot = y[1]
    e = p[2]
    speeds[0] = y_dot
    speeds[1] = abs(y_dot)
    speeds[2] = e


def _correct_positions(t, y, p, mode, size, change):
    """A Newton step, then the relative error before it."""
    y_2 = y[0]
    m = p[0]
    rests = mode[1] != 0.0
    v1 = 1.0 if rests else 0.0
    v2 = v1 * (1.0 / m)
    v3 = y_2 if rests else 0.0
    v4 = v1 * v2
    v5 = np.divide(1.0, 1.0 if v4 == 0.0 else 1.0000000000958786 * v4)
    v6 = v2 * (v3 * v5)
    v7 = v6 + v2 * ((v3 - v1 * v6) * v5)
    v8 = abs(v3)
    v9 = 0.0 if v3 == 0.0 else np.divide(v8, v8 + abs(abs(y_2) if rests else 0.0) + size)
    change[0] = -(v7 + v2 * ((v3 - v1 * v7) * v5))
    change[1] = 0.0
    change[2] = np.maximum(0.0, v9)


def _correct_velocities(t, y, p, mode, change):
    """The change that meets them, then the relative error left."""
    y_dot = y[1]
    m = p[0]
    rests = mode[1] != 0.0
    v1 = 1.0 if rests else 0.0
    v2 = v1 * (1.0 / m)
    v3 = y_dot if rests else 0.0
    v4 = v1 * v2
    v5 = np.divide(1.0, 1.0 if v4 == 0.0 else 1.0000000000958786 * v4)
    v6 = v2 * (v3 * v5)
    v7 = v6 + v2 * ((v3 - v1 * v6) * v5)
    change[0] = 0.0
    change[1] = -(v7 + v2 * ((v3 - v1 * v7) * v5))
    change[2] = 0.0


def _project(t, y, p, mode):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(3)
    size = 0.0
    for i in range(1):
        size = np.maximum(size, abs(y[i]))
    count = 0
    error = math.inf
    while (count < 2 or error > 2.220446049250313e-14) and count < 12:
        _correct_positions(t, y, p, mode, size, change)
        for i in range(2):
            y[i] = y[i] + change[i]
        count = count + 1
        error = change[2]
    if error > 1.4901161193847656e-08:
        mode[0] = 0.0
    _correct_velocities(t, y, p, mode, change)
    for i in range(2):
        y[i] = y[i] + change[i]


def _settle(run):
    """Resolve impacts, and choose the mode of each contact and switch."""
    value = np.empty(1)
    slope = np.empty(1)
    noise = np.empty(1)
    observed = np.empty(4)
    is_near = np.empty(1)
    speeds = np.empty(3)
    plastic = np.empty(2)
    for i in range(4):
        observed[i] = 0.0
    _guards(run.t, run.y, observed, run.p, value, slope, noise)
    _motion(run.t, run.y, run.p, run.mode, observed)
    _guards(run.t, run.y, observed, run.p, value, slope, noise)
    for i in range(1):
        v1 = 2.220446049250313e-16 * np.maximum(abs(run.t), abs(run.t_new)) * abs(slope[i])
        v2 = 8.0 * (2.220446049250313e-16 * noise[i] + v1)
        run.band[i] = np.maximum(run.band[i], v2 if v2 < math.inf else 0.0)
    for i in range(1):
        run.freed_until[i] = run.t
    for i in range(1):
        run.band[i] = np.maximum(run.band[i], -value[i]) + 1e-30
        is_near[i] = 1.0 if value[i] <= run.band[i] else 0.0
    again = True
    rounds = 0
    fastest = 0.0
    for i in range(1):
        run.struck[i] = 0.0
    _gap_speeds(run.t, run.y, run.p, run.mode, speeds)
    while again and rounds < 20000:
        again = False
        rounds = rounds + 1
        for c in range(1):
            closing = -run.direction * speeds[c]
            if is_near[c] != 0.0 and closing > 2.220446049250313e-13 * (speeds[1 + c] + fastest):
                again = True
                fastest = np.maximum(fastest, closing)
                run.struck[c] = np.maximum(run.struck[c], closing)
                for i in range(2):
                    plastic[i] = run.y[i]
                run.mode[1 + c] = 1.0
                _project(run.t, plastic, run.p, run.mode)
                run.mode[1 + c] = 0.0
                for i in range(2):
                    run.y[i] = plastic[i] + (speeds[2 + c] if i >= 1 else 0.0) * (plastic[i] - run.y[i])
                _gap_speeds(run.t, run.y, run.p, run.mode, speeds)
    if again:
        run.status = -6
    for c in range(1):
        speeds[1 + c] = 2.220446049250313e-13 * (speeds[1 + c] + fastest)
    _motion(run.t, run.y, run.p, run.mode, observed)
    _guards(run.t, run.y, observed, run.p, value, slope, noise)
    changed = True
    sweeps = 0
    strongest = 0.0
    while changed and sweeps < 10:
        changed = False
        sweeps = sweeps + 1
        for c in range(1):
            if is_near[c] != 0.0:
                before = run.mode[1 + c]
                run.mode[1 + c] = 0.0
                _motion(run.t, run.y, run.p, run.mode, observed)
                pressing = -observed[3 + c]
                v3 = abs(pressing)
                strongest = np.maximum(strongest, v3)
                negligible = 128.0 * v3 * run.band[c] + speeds[1 + c] * speeds[1 + c]
                v4 = 2.220446049250313e-13 * strongest
                v5 = (pressing > v4 or (pressing >= -v4 and run.direction * speeds[c] < 0.0)) and negligible >= speeds[c] * speeds[c]
                run.mode[1 + c] = 1.0 if v5 else 0.0
                changed = changed or run.mode[1 + c] != before
                run.freed_until[c] = run.t + (1.5 * run.direction * run.dt if pressing < 0.0 else 0.0)
                if negligible >= run.struck[c] * run.struck[c]:
                    run.struck[c] = 0.0
    if changed:
        run.status = -6
    if run.status >= 0:
        _project(run.t, run.y, run.p, run.mode)


def _derivative_2(t, y, p, mode, dydt):
    """The right-hand side, dy/dt."""
    observed = np.empty(4)
    _motion(t, y, p, mode, observed)
    for i in range(2):
        dydt[i] = observed[i]


def _measure(run, time, y, dydt, value, slope, noise):
    """The values, slopes and sizes of what is being watched."""
    now = np.empty(4)
    soon = np.empty(4)
    ahead = np.empty(2)
    _guards(time, y, dydt, run.p, value, slope, noise)
    if run.direction * time < run.direction * run.freed_until[0]:
        value[0] = 1.0
        slope[0] = 0.0
    if run.mode[1] != 0.0:
        v1 = 1.4901161193847656e-08 * np.minimum(abs(run.t_end - run.t_start), run.events_piece)
        v2 = run.direction * np.maximum(v1, 3.552713678800501e-15 * abs(time))
        v3 = time + v2
        later = time - v2 if run.direction * run.t_end < run.direction * v3 else v3
        for i in range(2):
            ahead[i] = y[i] + (later - time) * dydt[i]
        _motion(time, y, run.p, run.mode, now)
        _motion(later, ahead, run.p, run.mode, soon)
        if run.mode[1] != 0.0:
            value[0] = now[2]
            slope[0] = (soon[2] - now[2]) / (later - time)
            noise[0] = abs(now[2])


def _restart(run):
    """Begin to watch the guards from a new state."""
    if not (run.fired[0] != 0.0):
        for i in range(2):
            run.before_event[i] = run.y[i]
    _settle(run)
    run.fired[0] = 1.0 if run.struck[0] > 0.0 else 0.0
    _derivative_2(run.t, run.y, run.p, run.mode, run.slope)
    _measure(run, run.t, run.y, run.slope, run.events_value, run.events_slope, run.events_noise)
    run.events_time = run.t
    run.events_piece = math.inf
    for i in range(1):
        side = 1.0
        if i >= 1:
            side = run.mode[1 + i - 1]
        v1 = 1.7763568394002505e-15 * run.events_noise[i]
        run.events_low[i] = -math.inf if side < 0.0 else np.minimum(run.events_value[i], 0.0) - v1
        run.events_high[i] = math.inf if side > 0.0 else np.maximum(run.events_value[i], 0.0) + v1
        run.band[i] = 0.0
    if run.mode[1] != 0.0:
        run.events_low[0] = np.minimum(run.events_value[0], 0.0) - 3.666852862501036e-11 * abs(run.events_value[0])


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.status = 0
    run.event = 0
    run.steps = 0
    run.evaluations = 0
    run.has_slope = False
    run.t_start = run.t
    run.t_new = run.t
    run.direction = -1.0 if run.t_end < run.t else 1.0
    for i in range(2):
        run.mode[i] = 0.0
    run.mode[0] = 2.0
    if run.dt > 8.881784197001252e-16 * np.maximum(abs(run.t), abs(run.t_end)) and abs(run.dt) < math.inf:
        v1 = np.divide(4.440892098500626e-16 * np.maximum(abs(run.t), abs(run.t_end)), run.dt)
        v2 = np.floor(-(np.divide(abs(run.t_end - run.t), run.dt) - np.maximum(1e-09, v1)))
        run.grid_index = 1
        run.grid_count = int(-v2)
    else:
        run.status = -8
    if not (abs(run.t_end - run.t) < math.inf):
        run.status = -8
    finite = True
    for i in range(2):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    for i in range(1):
        run.side[i] = 0.0
    for i in range(1):
        run.came_from[i] = 0.0
    for i in range(1):
        run.fired[i] = 0.0
    for i in range(1):
        run.band[i] = 0.0
    run.stalls = 0
    run.chatter = 0
    run.events_piece = math.inf
    run.is_scanning = False
    if run.status == 0:
        run.has_slope = False
        for i in range(1, 2):
            run.mode[i] = 0.0
        _restart(run)
        for number in range(1):
            if run.fired[number] != 0.0:
                run.fired[number] = 0.0
    run.status = (1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else 0)) if run.status == 0 else run.status


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative_2(run.t_new, run.y_new, run.p, run.mode, run.slope_new)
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
    theta = (time - run.t) * inverse
    for i in range(2):
        v1 = 1.0 - theta
        v2 = run.term2[i] + theta * run.term3[i]
        v3 = run.term1[i] + v1 * v2
        y[i] = run.y[i] + theta * v3
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse
    if time == run.t_new:
        for i in range(2):
            y[i] = run.y_new[i]


def _probe(run, time, value, slope, noise):
    """What is being watched, at a time within the step."""
    y = np.empty(2)
    dydt = np.empty(2)
    _interpolate(run, time, y, dydt)
    _measure(run, time, y, dydt, value, slope, noise)


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    value = np.empty(1)
    slope = np.empty(1)
    noise = np.empty(1)
    middle = np.empty(1)
    middle_slope = np.empty(1)
    middle_noise = np.empty(1)
    stop = until
    began = run.events_time
    found = False
    pieces = 0
    reach = math.inf
    caution = 0.001
    coarseness = 1.0
    while not found and run.direction * run.events_time < run.direction * stop and pieces < 500:
        v1 = np.maximum(abs(run.events_time), abs(run.t)) + 2.220446049250313e-13 * abs(run.t_new - run.t)
        finest = 2.220446049250313e-16 * coarseness * v1 + 2.2250738585072014e-308 + run.events_grain
        length = np.minimum(np.maximum(np.minimum(run.events_piece, reach), finest), abs(stop - run.events_time))
        end = stop if length >= abs(stop - run.events_time) else run.events_time + run.direction * length
        width = end - run.events_time
        _probe(run, end, value, slope, noise)
        _probe(run, run.events_time + 0.41421356237309515 * width, middle, middle_slope, middle_noise)
        is_clear = True
        share = 2.0
        for i in range(1):
            v2 = np.minimum(abs(run.events_value[i] - run.events_low[i]), abs(run.events_value[i] - run.events_high[i]))
            v3 = run.events_value[i] + 0.3333333333333333 * (width * run.events_slope[i])
            v4 = value[i] - run.events_value[i]
            v5 = v2 + abs(v3 - run.events_value[i]) <= 1e-06 * abs(v4)
            v6 = middle[i] + 0.3 * v4
            v7 = value[i] - 0.3333333333333333 * (width * slope[i])
            v8 = 0.2010101267766692 * run.events_value[i] + 0.4264068711928514 * v3 + 0.30151519016500405 * v7
            v9 = 4.0 * abs(middle[i] - (v8 + 0.0710678118654753 * value[i])) - 3.552713678800501e-15 * (noise[i] + abs(run.events_value[i]))
            v10 = np.minimum(v3, v7) - v9 < run.events_low[i] or np.maximum(v3, v7) + v9 > run.events_high[i]
            v11 = (v5 and (v6 < run.events_low[i] or v6 > run.events_high[i])) or (not v5 and v10)
            v12 = run.events_value[i] == run.events_value[i]
            v13 = middle[i] == middle[i]
            v14 = value[i] == value[i]
            v15 = is_clear and not (v11 or ((v12 or v13 or v14) and not (v12 and v13 and v14)))
            v16 = value[i] < run.events_low[i]
            v17 = v16 or value[i] > run.events_high[i]
            v18 = ((run.events_low[i] if v16 else run.events_high[i]) - run.events_value[i]) / v4
            v19 = 0.5 if v5 else (np.minimum(np.maximum(v18, 1e-06), 1.0) if v18 > 0.0 else 0.001)
            is_clear = v15 and not v17
            share = np.minimum(share, v19) if v17 else share
        crosses = share <= 1.0
        pieces = pieces + 1
        if is_clear or length <= finest:
            run.events_clear_until = run.events_time
            run.events_time = end
            found = crosses
            reach = math.inf
            caution = 0.001
            run.events_piece = np.maximum(run.events_piece, 2.0 * length)
            coarseness = 1.0 if is_clear else 2.0 * coarseness
            run.events_grain = 0.0 if length > 1000.0 * run.events_grain else run.events_grain
            for i in range(1):
                run.events_value[i] = value[i]
            for i in range(1):
                run.events_slope[i] = slope[i]
            for i in range(1):
                run.events_noise[i] = noise[i]
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time that this fails.
                stop = end
                reach = length * share * (1.0 - caution)
                caution = np.minimum(8.0 * caution, 0.5)
            else:
                run.events_piece = 0.5 * length
    run.events_crawls = run.events_crawls + 1 if pieces == 500 and abs(run.events_time - began) / 500.0 < 1e-07 * abs(run.h) else 0
    if run.events_crawls > 50:
        # A guard that is all rounding error holds it to a crawl.
        run.events_grain = np.minimum(4.0 * (abs(run.events_time - began) / 500.0), 1e-07 * abs(run.h))
    return found


def _handle_events(run):
    """Fire the events at the time found; true if that ends the step."""
    dydt = np.empty(2)
    after = np.empty(2)
    value = np.empty(1)
    slope = np.empty(1)
    noise = np.empty(1)
    _interpolate(run, run.events_time, run.before_event, dydt)
    _project(run.events_time, run.before_event, run.p, run.mode)
    for i in range(2):
        after[i] = run.before_event[i]
    interrupts = run.events_value[0] < run.events_low[0] or run.events_value[0] > run.events_high[0]
    step_end = run.t_new
    run.t_new = run.events_time
    if interrupts or not (run.status == 0):
        _guards(run.events_time, run.before_event, dydt, run.p, value, slope, noise)
        for i in range(1):
            v1 = run.events_value[i] < run.events_low[i] or run.events_value[i] > run.events_high[i]
            v2 = 2.220446049250313e-16 * np.maximum(abs(run.t), abs(run.t_new)) * abs(slope[i])
            v3 = 8.0 * (2.220446049250313e-16 * noise[i] + v2)
            run.band[i] = (2.0 * abs(value[i]) if v1 else 0.0) + (v3 if v3 < math.inf else 0.0)
        run.band[0] = run.band[0] + (2.0 * abs(value[0]) if run.mode[1] != 0.0 else 0.0)
        progress = abs(run.t_new - run.t)
        v4 = abs(run.h)
        v5 = 2.220446049250313e-16 * np.maximum(abs(run.t), abs(run.t_new)) + 4.930380657631324e-32 * v4
        run.stalls = run.stalls + 1 if progress <= 1000.0 * v5 else 0
        run.chatter = run.chatter + 1 if progress <= 2e-07 * v4 else 0
        run.events_grain = 0.0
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
        interrupts = True
    else:
        run.t_new = step_end
    return interrupts


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(2)
    k3 = np.empty(2)
    k4 = np.empty(2)
    stage = np.empty(2)
    work = 0
    while run.status == 0 and work < run.budget:
        work = work + 1
        if not run.is_scanning:
            if not run.has_slope:
                _derivative_2(run.t, run.y, run.p, run.mode, run.slope)
                run.evaluations = run.evaluations + 1
                run.has_slope = True
            run.grid_time = run.t_end if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
            run.t_new = run.grid_time
            run.has_new_slope = False
            v1 = run.t_new - run.t
            v2 = run.direction * run.dt
            v3 = abs(v1 - v2) <= 4.440892098500626e-16 * (abs(run.t) + abs(run.t_start) + run.dt)
            run.h = v2 if v3 else v1
            for i in range(2):
                stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
            _derivative_2(run.t + 0.5 * run.h, stage, run.p, run.mode, k2)
            for i in range(2):
                stage[i] = run.y[i] + 0.5 * run.h * k2[i]
            _derivative_2(run.t + 0.5 * run.h, stage, run.p, run.mode, k3)
            for i in range(2):
                stage[i] = run.y[i] + run.h * k3[i]
            _derivative_2(run.t_new, stage, run.p, run.mode, k4)
            for i in range(2):
                run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
            run.evaluations = run.evaluations + 3
            if run.status == 0:
                _project(run.t_new, run.y_new, run.p, run.mode)
            finite = True
            for i in range(2):
                finite = finite and abs(run.y_new[i]) < math.inf
            trouble = (0 if finite else -1) if run.mode[0] != 0.0 else -2
            run.status = trouble
            run.is_scanning = run.status == 0
            if run.is_scanning:
                _fit_interpolant(run)
        if run.is_scanning:
            found = _scan_events(run, run.t_new)
            interrupted = False
            if found or run.events_time == run.t_end:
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
                run.t = run.t_new
                run.steps = run.steps + 1
                run.has_slope = run.has_new_slope
                if run.has_new_slope:
                    for i in range(2):
                        run.slope[i] = run.slope_new[i]
                run.grid_index = run.grid_index + (1 if run.t == run.grid_time else 0)
                if interrupted:
                    run.has_slope = False
                    for i in range(1, 2):
                        run.mode[i] = 0.0
                    _restart(run)
                    for number in range(1):
                        if run.fired[number] != 0.0:
                            run.fired[number] = 0.0
                run.status = (1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else 0)) if run.status == 0 else run.status
    if run.status == -1:
        # Not every method evaluates the start of a step, where the cause may lie.
        _derivative_2(run.t, run.y, run.p, run.mode, run.slope)
        if not (run.mode[0] != 0.0):
            run.status = -2


# Arguments and failures.

_FAILURES = {
    -1: 'the state is no longer finite',
    -2: 'the mass matrix is singular, or the constraints cannot be met',
    -3: 'the step size vanished',
    -4: 'the run took too many steps',
    -5: 'events accumulate',
    -6: 'several contacts or switches interact in a way that is not solved',
    -7: 'the initial state breaks a constraint or a gap',
    -8: 'times must be finite, and dt positive and not lost in their rounding',
}


class _Run:
    """All that a run remembers between steps."""

    def __init__(self):
        self.t = 0.0
        self.y = np.zeros(2)
        self.p = np.zeros(3)
        self.t_end = 0.0
        self.dt = 0.0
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
        self.mode = np.zeros(2)
        self.max_steps = 0
        self.budget = 0
        self.term1 = np.zeros(2)
        self.term2 = np.zeros(2)
        self.term3 = np.zeros(2)
        self.grid_index = 0
        self.grid_count = 0
        self.grid_time = 0.0
        self.band = np.zeros(1)
        self.struck = np.zeros(1)
        self.freed_until = np.zeros(1)
        self.events_time = 0.0
        self.events_clear_until = 0.0
        self.events_piece = 0.0
        self.events_crawls = 0
        self.events_grain = 0.0
        self.events_value = np.zeros(1)
        self.events_slope = np.zeros(1)
        self.events_noise = np.zeros(1)
        self.events_low = np.zeros(1)
        self.events_high = np.zeros(1)
        self.side = np.zeros(1)
        self.came_from = np.zeros(1)
        self.fired = np.zeros(1)
        self.before_event = np.zeros(2)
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
