"""Model compass_walker, exported by modelc. Export it again rather than edit it.

    theta'' = -sin(gamma - theta)
    phi'' = sin(phi)*theta'**2 - sin(gamma - theta) - sin(phi)*cos(gamma - theta)
    s' = 0

States:     theta, phi, theta_dot, phi_dot, s
Parameters: gamma = 0.009
Events:     strike, fall
Method:     rk4 (the classical Runge-Kutta method)
Cost:       8 operations in the right-hand side

    t, y = compass_walker.simulate(10, dt=0.01)
    y1 = compass_walker.step(0.0, compass_walker.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("theta", "phi", "theta_dot", "phi_dot", "s")
PARAMS = {"gamma": 0.009}
OUTPUTS = ()
EVENTS = ("strike", "fall")
POINTS = {"standing": 2, "swinging": 2, "hip": 2}
OK, DONE, STOPPED, NONFINITE, TOO_MANY_STEPS, TOO_MANY_EVENTS, BAD_ARGUMENT = 0, 1, 2, -1, -4, -5, -8


_tape = np.array([
    0.0, 1.0, 1.0, 2.0, 1.0, 1.0, 0.0, 1.0, 2.0, 2.0, 2.0, 0.0
])


_root_slots = np.array([
    1.0, 2.0
])


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    theta, phi, theta_dot, phi_dot = y[0], y[1], y[2], y[3]
    gamma = p[0]
    gamma_minus_theta = gamma - theta
    sin_gamma_minus_theta = np.sin(gamma_minus_theta)
    v1 = sin_gamma_minus_theta - (theta_dot * theta_dot - np.cos(gamma_minus_theta)) * np.sin(phi)
    dydt[0] = theta_dot
    dydt[1] = phi_dot
    dydt[2] = -sin_gamma_minus_theta
    dydt[3] = -v1
    dydt[4] = 0.0


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return OK


def _method_step(y, dt, p, k1):
    """One step of the classical Runge-Kutta method, in place."""
    k2, k3, k4, stage = np.empty((4, 5, *y.shape[1:]))
    stage[:] = y + 0.5 * dt * k1
    _derivative(stage, p, k2)
    stage[:] = y + 0.5 * dt * k2
    _derivative(stage, p, k3)
    stage[:] = y + dt * k3
    _derivative(stage, p, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _take_step(t, y, dt, p):
    k1 = np.empty((5, *y.shape[1:]))
    _derivative(y, p, k1)
    _method_step(y, dt, p, k1)
    return OK


def _declared_state(p, y):
    """The initial values, as declared."""
    gamma = p[0]
    v1 = np.power(gamma, 0.3333333333333333)
    v2 = 1.941912 * v1 - 0.541674 * gamma
    v3 = 1.345974644911 * gamma - 1.0148461240680002 * v1
    y[0] = 0.970956 * v1 - 0.270837 * gamma
    y[1] = v2
    y[2] = v3
    y[3] = (1.0 - np.cos(v2)) * v3
    y[4] = 0.0


def _compute_points(t, y, p, out):
    theta, phi, s, gamma = y[0], y[1], y[4], p[0]
    cos_gamma = np.cos(gamma)
    sin_gamma = np.sin(gamma)
    cos_theta = np.cos(theta)
    phi_minus_theta = phi - theta
    v1 = cos_theta - np.cos(phi_minus_theta)
    sin_theta = np.sin(theta)
    v2 = s - (np.sin(phi_minus_theta) + sin_theta)
    s_minus_sin_theta = s - sin_theta
    out[0] = cos_gamma * s
    out[1] = -sin_gamma * s
    out[2] = sin_gamma * v1 + cos_gamma * v2
    out[3] = cos_gamma * v1 - sin_gamma * v2
    out[4] = cos_gamma * s_minus_sin_theta + sin_gamma * cos_theta
    out[5] = cos_gamma * cos_theta - sin_gamma * s_minus_sin_theta


def _measure_crossing(y, dydt, value, slope, size):
    """Each guard's value, slope and size."""
    theta, phi = y[0], y[1]
    v1 = 2.0 * theta
    cos_theta = np.cos(theta)
    sin_theta = np.sin(theta)
    abs_theta = abs(theta)
    value[0] = phi - v1
    value[1] = cos_theta
    slope[0] = dydt[1] - 2.0 * dydt[0]
    slope[1] = -dydt[0] * sin_theta
    size[0] = abs(phi) + (abs(v1) + abs(2.0 * abs_theta))
    size[1] = abs(cos_theta) + abs(-abs_theta * sin_theta)


def _watch(y, dydt, crossing_value, crossing_slope, crossing_size):
    """Each guard, or for one that is held, the load that holds it."""
    _measure_crossing(y, dydt, crossing_value, crossing_slope, crossing_size)


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    _derivative(run.y, run.p, run.slope)
    _watch(run.y, run.slope, run.crossing_value, run.crossing_slope, run.crossing_size)
    run.events_time = run.elapsed
    run.events_piece = math.inf
    for i in range(2):
        v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.crossing_slope[i])
        v2 = 8.0 * (2.220446049250313e-16 * run.crossing_size[i] + v1)
        run.crossing_band[i] = np.maximum(run.crossing_band[i], v2 if v2 < math.inf else 0.0)
        v3 = abs(run.crossing_value[i]) <= run.crossing_band[i] and run.crossing_side[i] * run.crossing_value[i] <= 0.0
        run.crossing_side[i] = 0.0 if v3 or run.crossing_value[i] != run.crossing_value[i] else np.sign(run.crossing_value[i])
        v4 = abs(run.crossing_value[i]) <= run.crossing_band[i] and run.crossing_side[i] * run.crossing_value[i] <= 0.0
        v5 = abs(run.crossing_heading[i]) > 1.0 and run.crossing_heading[i] * (run.direction * run.crossing_slope[i]) < 0.0
        v6 = (-(1.0 if run.chatter > 0 else 0.0) if v5 else 1.0) * np.sign(run.crossing_heading[i])
        run.crossing_heading[i] = v6 if v4 else 0.0
        v7 = run.crossing_side[i] > 0.0
        v8 = run.crossing_side[i] < 0.0
        run.crossing_low[i] = 2.2250738585072014e-308 if v7 else (-math.inf if v8 else -run.crossing_band[i])
        run.crossing_high[i] = -2.2250738585072014e-308 if v8 else (math.inf if v7 else run.crossing_band[i])


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.origin = run.t if 2.0 * abs(run.t_end - run.t) <= abs(run.t) else 0.0
    run.elapsed = run.t - run.origin
    run.last_elapsed = run.t_end - run.origin
    run.t_start = run.elapsed
    run.t_new = run.elapsed
    run.direction = -1.0 if run.last_elapsed < run.elapsed else 1.0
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
    for i in range(5):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = NONFINITE
    run.crossing_band[:] = 0.0
    run.crossing_side[:] = 0.0
    run.crossing_heading[:] = 0.0
    run.fired[:] = 0.0
    run.events_piece = math.inf
    if run.status == OK:
        run.has_slope = False
        _restart(run)
        for number in range(2):
            if run.fired[number] != 0.0:
                run.fired[number] = 0.0
    if run.status == OK:
        run.status = DONE if run.elapsed == run.last_elapsed else OK


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative(run.y_new, run.p, run.slope_new)
    run.has_new_slope = True
    for i in range(5):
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
    for i in range(5):
        v1 = 1.0 - theta
        v2 = run.term2[i] + theta * run.term3[i]
        v3 = run.term1[i] + v1 * v2
        y[i] = run.y[i] + theta * v3
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse
    if time == run.t_new:
        y[:] = run.y_new


def _probe(run, time, crossing_value, crossing_slope, crossing_size):
    """What is watched, at a time within the step."""
    y, dydt = np.empty((2, 5))
    _interpolate(run, time, y, dydt)
    _watch(y, dydt, crossing_value, crossing_slope, crossing_size)


def _operands_crossing(y, dydt, out):
    """What bounds on the guards need to know of one instant."""
    theta = y[0]
    out[0] = theta
    out[1] = dydt[0]


def _inputs_crossing(y, dydt, out):
    """What bounds on the guards need to know of one instant."""
    theta, phi = y[0], y[1]
    out[0] = phi
    out[1] = 2.0
    out[2] = theta
    out[3] = dydt[1]
    out[4] = 0.0
    out[5] = dydt[0]


def _bound_crossing(h, start, end, low, high, doubt):
    """Bound some expressions over a step, from their inputs at its ends."""
    first, first_rate, last, last_rate, middle, low_2, high_2, doubt_2, size = np.empty((9, 3))
    for i in range(3):
        v1 = start[i] + 0.3725830020304794 * (end[i] - start[i]) + h * (0.14213562373095048 * start[3 + i] - 0.10050506338833469 * end[3 + i])
        v2 = h / 3.0
        v3 = start[i] + v2 * start[3 + i]
        v4 = end[i] - v2 * end[3 + i]
        v5 = 4.0 * abs(v1 - v1)
        v6 = v5 if v5 > 0.0 else 0.0
        v7 = (v3 if v3 < v4 else v4) - v6
        v8 = end[i] if end[i] < start[i] else start[i]
        v9 = (v3 if v3 > v4 else v4) + v6
        v10 = end[i] if end[i] > start[i] else start[i]
        first[i] = start[i]
        first_rate[i] = start[3 + i]
        last[i] = end[i]
        last_rate[i] = end[3 + i]
        middle[i] = v1
        low_2[i] = v7 if v7 < v8 else v8
        high_2[i] = v9 if v9 > v10 else v10
        doubt_2[i] = 0.0
        size[i] = abs(start[i])
    for k in range(3):
        code = int(_tape[4 * k])
        slot = int(_tape[4 * k + 1])
        a = int(_tape[4 * k + 2])
        b = int(_tape[4 * k + 3])
        a_first = first[a]
        a_first_rate = first_rate[a]
        a_last = last[a]
        a_last_rate = last_rate[a]
        a_middle = middle[a]
        a_low = low_2[a]
        a_high = high_2[a]
        a_doubt = doubt_2[a]
        a_size = size[a]
        b_first = first[b]
        b_first_rate = first_rate[b]
        b_last = last[b]
        b_last_rate = last_rate[b]
        b_middle = middle[b]
        b_low = low_2[b]
        b_high = high_2[b]
        b_doubt = doubt_2[b]
        b_size = size[b]
        new_first = 0.0
        new_first_rate = 0.0
        new_last = 0.0
        new_last_rate = 0.0
        new_middle = 0.0
        new_low = 0.0
        new_high = 0.0
        new_doubt = 0.0
        new_size = 0.0
        if code == 0:
            a_first_b_first = a_first * b_first
            a_high_b_high = a_high * b_high
            a_high_b_low = a_high * b_low
            a_low_b_high = a_low * b_high
            a_low_b_low = a_low * b_low
            v11 = a_low_b_low if a_low_b_low < math.inf else math.inf
            v12 = a_low_b_high if a_low_b_high < v11 else v11
            v13 = a_high_b_low if a_high_b_low < v12 else v12
            v14 = a_high_b_high if a_high_b_high < v13 else v13
            v15 = a_low_b_low if a_low_b_low > -math.inf else -math.inf
            v16 = a_low_b_high if a_low_b_high > v15 else v15
            v17 = a_high_b_low if a_high_b_low > v16 else v16
            v18 = a_high_b_high if a_high_b_high > v17 else v17
            v19 = -b_low if b_high < -b_low else b_high
            v20 = -a_low if a_high < -a_low else a_high
            v21 = (v19 * a_doubt if a_doubt > 0.0 and v19 > 0.0 else 0.0) + (v20 * b_doubt if b_doubt > 0.0 and v20 > 0.0 else 0.0)
            v22 = v18 - v14
            v23 = v22 if v22 > 0.0 else 0.0
            new_first = a_first_b_first
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate
            new_last = a_last * b_last
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate
            new_middle = a_middle * b_middle
            new_low = v14
            new_high = v18
            new_doubt = v21 if v21 < v23 else v23
            new_size = abs(a_first_b_first) + (abs(a_size * b_first) + abs(a_first * b_size))
        if code == 1:
            a_low_minus_b_high = a_low - b_high
            a_high_minus_b_low = a_high - b_low
            v24 = a_doubt if a_doubt > 0.0 else 0.0
            v25 = v24 + (b_doubt if b_doubt > 0.0 else 0.0)
            v26 = a_high_minus_b_low - a_low_minus_b_high
            v27 = v26 if v26 > 0.0 else 0.0
            new_first = a_first - b_first
            new_first_rate = a_first_rate - b_first_rate
            new_last = a_last - b_last
            new_last_rate = a_last_rate - b_last_rate
            new_middle = a_middle - b_middle
            new_low = a_low_minus_b_high
            new_high = a_high_minus_b_low
            new_doubt = v25 if v25 < v27 else v27
            new_size = a_size + b_size
        if code == 2:
            cos_a_first = np.cos(a_first)
            sin_a_first = np.sin(a_first)
            v28 = a_doubt if a_doubt > 0.0 else 0.0
            a_high_minus_a_low = a_high - a_low
            v29 = 2.0 if (a_high_minus_a_low if a_high_minus_a_low > 0.0 else 0.0) > 2.0 else 0.0
            v30 = v28 + v29
            new_first = cos_a_first
            new_first_rate = -a_first_rate * sin_a_first
            new_last = np.cos(a_last)
            new_last_rate = -a_last_rate * np.sin(a_last)
            new_middle = np.cos(a_middle)
            new_low, new_high = -1.0, 1.0
            new_doubt = v30 if v30 < 2.0 else 2.0
            new_size = abs(cos_a_first) + abs(-a_size * sin_a_first)
        v31 = h / 3.0
        v32 = new_first + v31 * new_first_rate
        v33 = new_last - v31 * new_last_rate
        v34 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate)
        v35 = abs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v34))
        v36 = 4.0 * v35
        v37 = v36 if v36 > 0.0 else 0.0
        v38 = (v32 if v32 < v33 else v33) - v37
        v39 = new_last if new_last < new_first else new_first
        v40 = (v38 if v38 < v39 else v39) - new_doubt
        v41 = (v32 if v32 > v33 else v33) + v37
        v42 = new_last if new_last > new_first else new_first
        v43 = (v41 if v41 > v42 else v42) + new_doubt
        first[slot] = new_first
        first_rate[slot] = new_first_rate
        last[slot] = new_last
        last_rate[slot] = new_last_rate
        middle[slot] = new_middle
        low_2[slot] = v40 if new_low < v40 else new_low
        high_2[slot] = v43 if new_high > v43 else new_high
        doubt_2[slot] = new_doubt
        size[slot] = new_size
    for i in range(2):
        low[i] = low_2[int(_root_slots[i])]
        high[i] = high_2[int(_root_slots[i])]
        doubt[i] = doubt_2[int(_root_slots[i])]


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    end_value, end_slope, end_size, middle_value, middle_slope, middle_size = np.empty((6, 2))
    y, dydt, y_2, dydt_2, y_3, dydt_3 = np.empty((6, 5))
    operands, operands_2, operands_3 = np.empty((3, 2))
    inputs, inputs_2 = np.empty((2, 6))
    low, high, doubt = np.empty((3, 2))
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
        for i in range(2):
            v2 = np.minimum(abs(run.crossing_value[i] - run.crossing_low[i]), abs(run.crossing_value[i] - run.crossing_high[i]))
            v3 = run.crossing_value[i] + 0.3333333333333333 * (width * run.crossing_slope[i])
            v4 = end_value[i] - run.crossing_value[i]
            v5 = v2 + abs(v3 - run.crossing_value[i]) <= 1e-06 * abs(v4)
            v6 = middle_value[i] + 0.3 * v4
            v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i])
            v8 = 0.14213562373095048 * run.crossing_slope[i] - 0.10050506338833469 * end_slope[i]
            v9 = middle_value[i] - (run.crossing_value[i] + 0.3725830020304794 * v4 + width * v8)
            v10 = 4.0 * abs(v9) - 3.552713678800501e-15 * (end_size[i] + abs(run.crossing_value[i]))
            v11 = np.minimum(v3, v7) - v10 < run.crossing_low[i] or np.maximum(v3, v7) + v10 > run.crossing_high[i]
            v12 = (v5 and (v6 < run.crossing_low[i] or v6 > run.crossing_high[i])) or (not v5 and v11)
            v13 = run.crossing_value[i] == run.crossing_value[i]
            v14 = middle_value[i] == middle_value[i]
            v15 = end_value[i] == end_value[i]
            v16 = is_clear and not (v12 or ((v13 or v14 or v15) and not (v13 and v14 and v15)))
            v17 = end_value[i] < run.crossing_low[i]
            v18 = v17 or end_value[i] > run.crossing_high[i]
            v19 = (run.crossing_low[i] if v17 else run.crossing_high[i]) - run.crossing_value[i]
            v20 = v19 / v4
            v21 = 0.5 if v5 else (np.minimum(np.maximum(v20, 1e-06), 1.0) if v20 > 0.0 else 0.001)
            is_clear = v16 and not v18
            share = np.minimum(share, v21) if v18 else share
        if is_clear:
            _interpolate(run, run.events_time, y, dydt)
            _interpolate(run, end, y_2, dydt_2)
            _interpolate(run, run.events_time + 0.41421356237309515 * width, y_3, dydt_3)
            strays = False
            width_2 = end - run.events_time
            _operands_crossing(y, dydt, operands)
            _operands_crossing(y_2, dydt_2, operands_2)
            _operands_crossing(y_3, dydt_3, operands_3)
            v22 = width_2 / 3.0
            v23 = operands[0] + v22 * operands[1]
            v24 = operands_2[0] - v22 * operands_2[1]
            v25 = width_2 * (0.14213562373095048 * operands[1] - 0.10050506338833469 * operands_2[1])
            v26 = operands_3[0] - (operands[0] + 0.3725830020304794 * (operands_2[0] - operands[0]) + v25)
            v27 = 4.0 * abs(v26)
            v28 = v27 if v27 > 0.0 else 0.0
            v29 = (v23 if v23 > v24 else v24) + v28
            v30 = operands_2[0] if operands_2[0] > operands[0] else operands[0]
            v31 = (v23 if v23 < v24 else v24) - v28
            v32 = operands_2[0] if operands_2[0] < operands[0] else operands[0]
            v33 = (v29 if v29 > v30 else v30) - (v31 if v31 < v32 else v32)
            if (v33 if v33 > 0.0 else 0.0) > 2.0:
                _inputs_crossing(y, dydt, inputs)
                _inputs_crossing(y_2, dydt_2, inputs_2)
                _bound_crossing(width_2, inputs, inputs_2, low, high, doubt)
                for i in range(2):
                    v34 = low[i] < run.crossing_low[i] or low[i] > run.crossing_high[i] or (high[i] < run.crossing_low[i] or high[i] > run.crossing_high[i])
                    strays = strays or (doubt[i] > 0.0 and v34)
            is_clear = not strays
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
            run.crossing_value[:] = end_value
            run.crossing_slope[:] = end_slope
            run.crossing_size[:] = end_size
            if bracket < math.inf and length > finest:
                # Near a crossing, Newton's method converges faster than the secant.
                soonest = math.inf
                for i in range(2):
                    v35 = run.direction * run.crossing_slope[i]
                    v36 = (run.crossing_low[i] if v35 < 0.0 else run.crossing_high[i]) - run.crossing_value[i]
                    v37 = v36 / v35
                    soonest = v37 if v37 >= 0.0 and soonest > v37 else soonest
                aim = soonest * (1.0 - np.divide(soonest, bracket)) - 0.5 * finest if soonest < 0.2 * length else math.inf
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time this fails.
                # If such aims leave most of the bracket, aim ever further past it.
                creeps = aim == math.inf and length > 0.5 * bracket
                boost = 2.0 * boost if creeps else 1.0
                v38 = np.maximum(share * (1.0 - caution), np.minimum(boost * share, 0.5) if creeps else 0.0)
                aim = length * v38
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


def _condition(y):
    """Whether an event may fire."""
    theta = y[0]
    return theta < -0.05


def _reset(y, after):
    """The changes that an event makes to the state."""
    theta, theta_dot, s = y[0], y[2], y[4]
    v1 = 2.0 * theta
    v2 = np.cos(v1)
    after[0] = -theta
    after[1] = -v1
    after[2] = theta_dot * v2
    after[3] = (1.0 - v2) * theta_dot * v2
    after[4] = s - 2.0 * np.sin(theta)


def _handle_events(run):
    """Fire the events found; true if that ends the step."""
    dydt, after = np.empty((2, 5))
    earlier_value, earlier_slope, earlier_size, earlier_value_2, earlier_slope_2, earlier_size_2 = np.empty((6, 2))
    _interpolate(run, run.events_time, run.before_event, dydt)
    after[:] = run.before_event
    ends_step = False
    step_end = run.t_new
    run.t_new = run.events_time
    is_allowed = _condition(run.before_event)
    side = run.crossing_side[0]
    v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.crossing_slope[0])
    v2 = 8.0 * (2.220446049250313e-16 * run.crossing_size[0] + v1)
    near = v2 if v2 < math.inf else 0.0
    v3 = run.crossing_value[0] < run.crossing_low[0] or run.crossing_value[0] > run.crossing_high[0]
    v4 = near >= abs(run.crossing_value[0]) and side * run.direction * run.crossing_slope[0] < 0.0
    crosses = side != 0.0 and (v3 or v4)
    fires = crosses and side <= 0.0 and is_allowed
    if crosses:
        is_pole = False
        if side * run.direction * run.crossing_slope[0] > 0.0:
            # It changed sign against its slope: by rounding, or through a pole.
            _measure_crossing(run.y, run.slope, earlier_value, earlier_slope, earlier_size)
            v5 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(earlier_slope[0])
            v6 = 8.0 * (2.220446049250313e-16 * earlier_size[0] + v5)
            is_pole = abs(run.crossing_value[0]) > abs(earlier_value[0]) + 1000.0 * (v6 if v6 < math.inf else 0.0)
        v7 = abs(run.crossing_value[0])
        v8 = v7 <= 4.0 * near + 2.2250738585072014e-308 and not is_pole
        run.crossing_side[0] = 0.0 if v8 else -side
        run.crossing_band[0] = (2.0 * v7 if v8 else 0.0) + (0.0 if is_pole else near)
        run.crossing_heading[0] = 2.0 * side if fires and side * run.direction * run.crossing_slope[0] != 0.0 else 0.0
    else:
        if run.crossing_value[0] < run.crossing_low[0] or run.crossing_value[0] > run.crossing_high[0]:
            v9 = run.crossing_heading[0] * run.crossing_value[0] < 0.0 and run.crossing_heading[0] <= 0.0
            if v9 and is_allowed:
                # It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run.status = TOO_MANY_EVENTS
                run.event = 1
            run.crossing_side[0] = np.sign(run.crossing_value[0])
            run.crossing_heading[0], run.crossing_band[0] = 0.0, 0.0
    v10 = run.crossing_side[0] > 0.0
    v11 = run.crossing_side[0] < 0.0
    run.crossing_low[0] = 2.2250738585072014e-308 if v10 else (-math.inf if v11 else -run.crossing_band[0])
    run.crossing_high[0] = -2.2250738585072014e-308 if v11 else (math.inf if v10 else run.crossing_band[0])
    if fires:
        run.fired[0] = 1.0
        _reset(run.before_event, after)
        ends_step = True
    side_2 = run.crossing_side[1]
    v12 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.crossing_slope[1])
    v13 = 8.0 * (2.220446049250313e-16 * run.crossing_size[1] + v12)
    near_2 = v13 if v13 < math.inf else 0.0
    v14 = run.crossing_value[1] < run.crossing_low[1] or run.crossing_value[1] > run.crossing_high[1]
    v15 = near_2 >= abs(run.crossing_value[1]) and side_2 * run.direction * run.crossing_slope[1] < 0.0
    crosses_2 = side_2 != 0.0 and (v14 or v15)
    fires_2 = crosses_2
    if crosses_2:
        is_pole = False
        if side_2 * run.direction * run.crossing_slope[1] > 0.0:
            # It changed sign against its slope: by rounding, or through a pole.
            _measure_crossing(run.y, run.slope, earlier_value_2, earlier_slope_2, earlier_size_2)
            v16 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(earlier_slope_2[1])
            v17 = 8.0 * (2.220446049250313e-16 * earlier_size_2[1] + v16)
            is_pole = abs(run.crossing_value[1]) > abs(earlier_value_2[1]) + 1000.0 * (v17 if v17 < math.inf else 0.0)
        v18 = abs(run.crossing_value[1])
        v19 = v18 <= 4.0 * near_2 + 2.2250738585072014e-308 and not is_pole
        run.crossing_side[1] = 0.0 if v19 else -side_2
        run.crossing_band[1] = (2.0 * v18 if v19 else 0.0) + (0.0 if is_pole else near_2)
        run.crossing_heading[1] = 0.0
    else:
        if run.crossing_value[1] < run.crossing_low[1] or run.crossing_value[1] > run.crossing_high[1]:
            if run.crossing_heading[1] * run.crossing_value[1] < 0.0:
                # It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run.status = TOO_MANY_EVENTS
                run.event = 2
            run.crossing_side[1] = np.sign(run.crossing_value[1])
            run.crossing_heading[1], run.crossing_band[1] = 0.0, 0.0
    v20 = run.crossing_side[1] > 0.0
    v21 = run.crossing_side[1] < 0.0
    run.crossing_low[1] = 2.2250738585072014e-308 if v20 else (-math.inf if v21 else -run.crossing_band[1])
    run.crossing_high[1] = -2.2250738585072014e-308 if v21 else (math.inf if v20 else run.crossing_band[1])
    if fires_2:
        run.fired[1] = 1.0
        if run.status == OK:
            run.status = STOPPED
            run.event = 2
    if ends_step or not (run.status == OK):
        progress = abs(run.t_new - run.last_event)
        run.last_event = run.t_new
        v22 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) + 4.930380657631324e-32 * abs(run.h)
        run.stalls = run.stalls + 1 if progress <= 1000.0 * v22 else 0
        run.chatter = run.chatter + 1 if progress <= 2e-07 * abs(run.h) else 0
        run.events_least_piece = 0.0
        if run.stalls > 200 or run.chatter > 300000:
            run.status = TOO_MANY_EVENTS
        finite = True
        for i in range(5):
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
            _derivative(run.y, run.p, run.slope)
            run.has_slope = True
        run.grid_time = run.last_elapsed if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        run.has_new_slope = False
        whole = run.direction * run.dt
        span = run.t_new - run.elapsed
        rounding = 4.440892098500626e-16 * (abs(run.elapsed) + abs(run.t_start) + run.dt)
        run.h = whole if rounding >= abs(span - whole) else span
        run.y_new[:] = run.y
        _method_step(run.y_new, run.h, run.p, run.slope)
        finite = True
        for i in range(5):
            finite = finite and abs(run.y_new[i]) < math.inf
        run.status = OK if finite else NONFINITE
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
                _restart(run)
                for number in range(2):
                    if run.fired[number] != 0.0:
                        run.fired[number] = 0.0
            if run.status == OK:
                run.status = DONE if run.elapsed == run.last_elapsed else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)
        v1 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
        run.lap_effort = run.lap_effort + v1
        run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
        if run.status == OK and run.stops > 10000000000:
            run.status = TOO_MANY_STEPS
    run.lap_effort = run.lap_effort + 1
    if run.status == OK and run.lap_effort >= 927643:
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
    _declared_state(_parameters(params), y := np.empty(len(STATES)))
    return y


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
    start = initial(params) if y0 is None else y0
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
        h=0.0, t_new=0.0, y_new=np.zeros(5), slope=np.zeros(5), slope_new=np.zeros(5),
        has_slope=False, has_new_slope=False, stops=0, lap_effort=0, slow_laps=0, lap_began=0.0,
        lap_ground=0.0, lap_steps=0, lap_stops=0, term1=np.zeros(5), term2=np.zeros(5),
        term3=np.zeros(5), grid_index=0, grid_count=0, grid_time=0.0, fired=np.zeros(2),
        before_event=np.zeros(5), crossing_value=np.zeros(2), crossing_slope=np.zeros(2),
        crossing_size=np.zeros(2), crossing_low=np.zeros(2), crossing_high=np.zeros(2),
        crossing_band=np.zeros(2), crossing_side=np.zeros(2), crossing_heading=np.zeros(2),
        events_time=0.0, events_piece=0.0, events_slow_scans=0, events_least_piece=0.0,
        stalls=0, chatter=0, last_event=0.0, is_scanning=False)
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
            TOO_MANY_STEPS: "the run took too many steps",
            TOO_MANY_EVENTS: "events accumulate",
            BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding",
        }[status]
        kind = ValueError if status == BAD_ARGUMENT else IntegrationError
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
