"""Model slider_crank, exported by modelc. Export it again rather than edit it.

    theta'' = 2*r*lambda_rod*x*sin(theta)/J
    x'' = -2*(r*cos(theta) - x)*lambda_rod/m
    r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0

States:     theta, x, theta_dot, x_dot
Parameters: J = 0.1, m = 1, r = 0.3, l = 1
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side, some of them in loops

    t, y = slider_crank.simulate(10, dt=0.01)
    y1 = slider_crank.step(0.0, slider_crank.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("theta", "x", "theta_dot", "x_dot")
PARAMS = {"J": 0.1, "m": 1.0, "r": 0.3, "l": 1.0}
OUTPUTS = ()
EVENTS = ()
POINTS = {"axle": 2, "pin": 2, "piston": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, CONTRADICTION, BAD_ARGUMENT = 0, 1, -1, -2, -4, -7, -8


_nudges = np.array([
    -0.5, -1.118033988749895, 0.0, 0.0
])


_nudges_2 = np.array([
    0.0, 0.0, -0.7360679774997898, -1.3541019662496847
])


_free_states = np.array([
    0.0, 1.0, 0.0, 1.0
])


def _motion(y, p, dydt, multipliers):
    """dy/dt, the multipliers, and the rates of the guards."""
    theta, x, theta_dot, x_dot = y[0], y[1], y[2], y[3]
    J, m, r = p[0], p[1], p[2]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = 2.0 * (x - r * cos_theta)
    r_squared = r * r
    v2 = 2.0 * sin_theta
    v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2)
    v4 = v3 * (1.0 / J)
    v5 = (x_dot + r * (theta_dot * sin_theta)) * v1 + r_squared * (theta_dot * cos_theta * v2)
    v6 = v1 * (1.0 / m)
    v7 = v3 * v4 + v1 * v6
    v8 = np.divide(1.0, _where(v7 == 0.0, 1.0, 1.0000000000958786 * v7))
    v9 = v5 * v8
    v10 = v4 * v9
    v11 = v6 * v9
    v12 = (v5 - (v3 * v10 + v1 * v11)) * v8
    v13 = v10 + v4 * v12
    v14 = v11 + v6 * v12
    v15 = (v5 - (v3 * v13 + v1 * v14)) * v8
    v16 = theta_dot - (v13 + v4 * v15)
    v17 = x_dot - (v14 + v6 * v15)
    v18 = v16 * cos_theta
    v19 = v16 * sin_theta
    v20 = v17 + r * v19
    v21 = r * (v16 * v18) * v1 + v20 * (2.0 * v20) + r_squared * (v18 * (2.0 * v18) - v16 * v19 * v2)
    v22 = v21 * v8
    v23 = v4 * v22
    v24 = v6 * v22
    v25 = (v21 - (v3 * v23 + v1 * v24)) * v8
    v26 = v23 + v4 * v25
    v27 = v24 + v6 * v25
    v28 = (v21 - (v3 * v26 + v1 * v27)) * v8
    dydt[0] = v16
    dydt[1] = v17
    dydt[2] = -(v26 + v4 * v28)
    dydt[3] = -(v27 + v6 * v28)
    multipliers[0] = -(v22 + v25 + v28)


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    multipliers = np.empty((1, *y.shape[1:]))
    _motion(y, p, dydt, multipliers)


def _lacks_inertia(p):
    """Whether a mass is zero."""
    J, m = p[0], p[1]
    return J == 0.0 or m == 0.0


def _evaluate_rhs(t, y, p, dydt):
    unmet = np.empty((1, *y.shape[1:]))
    unmet[0] = 0.0
    _derivative(y, p, dydt)
    return SINGULAR if _lacks_inertia(p) else _where(unmet[0] != 0.0, SINGULAR, OK)


def _method_step(y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 4))
    _derivative(y, p, k1)
    stage[:] = y + 0.5 * dt * k1
    _derivative(stage, p, k2)
    stage[:] = y + 0.5 * dt * k2
    _derivative(stage, p, k3)
    stage[:] = y + dt * k3
    _derivative(stage, p, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _correct_positions(y, p, size, is_first, change, error):
    """A Newton step, and the relative error before it."""
    theta, x, J, m = y[0], y[1], p[0], p[1]
    r, l = p[2], p[3]
    cos_theta = np.cos(theta)
    r_cos_theta = r * cos_theta
    x_minus_r_cos_theta = x - r_cos_theta
    x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta
    l_squared = l * l
    r_squared = r * r
    sin_theta = np.sin(theta)
    sin_theta_squared = sin_theta * sin_theta
    r_squared_sin_theta_squared = r_squared * sin_theta_squared
    v1 = x_minus_r_cos_theta_squared - l_squared + r_squared_sin_theta_squared
    v2 = abs(v1)
    abs_r = abs(r)
    abs_theta = abs(theta)
    v3 = abs(abs_r * cos_theta) + abs(r * (abs(cos_theta) + abs(-abs_theta * sin_theta)))
    v4 = 2.0 * x_minus_r_cos_theta
    v5 = abs(x_minus_r_cos_theta_squared) + abs((abs(x) + (abs(r_cos_theta) + v3)) * v4)
    v6 = 2.0 * sin_theta
    v7 = abs(sin_theta_squared) + abs((abs(sin_theta) + abs(abs_theta * cos_theta)) * v6)
    v8 = abs((abs(r_squared) + abs(abs_r * (2.0 * r))) * sin_theta_squared) + abs(r_squared * v7)
    v9 = v5 + (abs(l_squared) + abs(abs(l) * (2.0 * l))) + (abs(r_squared_sin_theta_squared) + v8)
    v10 = r * sin_theta * v4 + r_squared * (cos_theta * v6)
    error[0] = np.maximum(0.0, 0.0 if v1 == 0.0 else np.divide(v2, v9 + size * (abs(v10) + abs(v4))))
    if is_first or v2 > 2.220446049250313e-16 * v9:
        v11 = v10 * (1.0 / J)
        v12 = v4 * (1.0 / m)
        v13 = v10 * v11 + v4 * v12
        v14 = np.divide(1.0, 1.0 if v13 == 0.0 else 1.0000000000958786 * v13)
        v15 = v1 * v14
        v16 = v11 * v15
        v17 = v12 * v15
        v18 = (v1 - (v10 * v16 + v4 * v17)) * v14
        v19 = v16 + v11 * v18
        v20 = v17 + v12 * v18
        v21 = (v1 - (v10 * v19 + v4 * v20)) * v14
        change[0] = -(v19 + v11 * v21)
        change[1] = -(v20 + v12 * v21)
    else:
        change[:] = 0.0


def _correct_velocities(y, p, change, error):
    """Their change, and the relative error after it."""
    theta, x, theta_dot, x_dot = y[0], y[1], y[2], y[3]
    J, m, r = p[0], p[1], p[2]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = 2.0 * (x - r * cos_theta)
    r_squared = r * r
    v2 = 2.0 * sin_theta
    v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2)
    v4 = v3 * (1.0 / J)
    v5 = (x_dot + r * (theta_dot * sin_theta)) * v1 + r_squared * (theta_dot * cos_theta * v2)
    v6 = v1 * (1.0 / m)
    v7 = v3 * v4 + v1 * v6
    v8 = np.divide(1.0, 1.0 if v7 == 0.0 else 1.0000000000958786 * v7)
    v9 = v5 * v8
    v10 = v4 * v9
    v11 = v6 * v9
    v12 = (v5 - (v3 * v10 + v1 * v11)) * v8
    v13 = v10 + v4 * v12
    v14 = v11 + v6 * v12
    v15 = (v5 - (v3 * v13 + v1 * v14)) * v8
    change[0] = -(v13 + v4 * v15)
    change[1] = -(v14 + v6 * v15)
    error[0] = 0.0


def _project(y, p, unmet):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(4)
    error = np.empty(1)
    size = 0.0
    for i in range(2):
        size = np.maximum(size, abs(y[i]))
    count = 0
    error[0] = math.inf
    while (count < 2 or error[0] > 2.220446049250313e-14) and count < 12:
        _correct_positions(y, p, size, count == 0, change, error)
        for i in range(2):
            y[i] = y[i] + change[i]
        count = count + 1
    if error[0] > 1.4901161193847656e-08:
        unmet[0] = 1.0
    _correct_velocities(y, p, change, error)
    for i in range(2):
        y[2 + i] = y[2 + i] + change[i]


def _take_step(t, y, dt, p):
    unmet = np.empty(1)
    unmet[0] = 0.0
    _method_step(y, dt, p)
    _project(y, p, unmet)
    return SINGULAR if _lacks_inertia(p) else (SINGULAR if unmet[0] != 0.0 else OK)


def _declared_state(p, y):
    """The initial values, as declared."""
    r, l = p[2], p[3]
    y[0] = 1.0
    y[1] = l + r
    y[2], y[3] = 4.0, 0.0


def _start_step(y, p, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    theta, x, r, l = y[0], y[1], p[2], p[3]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    r_cos_theta = r * cos_theta
    x_minus_r_cos_theta = x - r_cos_theta
    v1 = 2.0 * x_minus_r_cos_theta
    r_squared = r * r
    v2 = 2.0 * sin_theta
    v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2)
    v4 = v3 * free[0]
    x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta
    l_squared = l * l
    sin_theta_squared = sin_theta * sin_theta
    r_squared_sin_theta_squared = r_squared * sin_theta_squared
    v5 = x_minus_r_cos_theta_squared - l_squared + r_squared_sin_theta_squared
    v6 = v1 * free[1]
    v7 = v4 * v4 + v6 * v6
    v8 = np.divide(1.0, 1.0 if v7 == 0.0 else 1.0000000000958786 * v7)
    v9 = v5 * v8
    v10 = v4 * v9
    v11 = v6 * v9
    v12 = (v5 - (v4 * v10 + v6 * v11)) * v8
    v13 = v10 + v4 * v12
    v14 = v11 + v6 * v12
    v15 = (v5 - (v4 * v13 + v6 * v14)) * v8
    v16 = abs(v3) + abs(v1)
    abs_x = abs(x)
    abs_r = abs(r)
    abs_theta = abs(theta)
    v17 = abs(abs_r * cos_theta) + abs(r * (abs(cos_theta) + abs(-abs_theta * sin_theta)))
    v18 = abs(x_minus_r_cos_theta_squared) + abs((abs_x + (abs(r_cos_theta) + v17)) * v1)
    v19 = abs(sin_theta_squared) + abs((abs(sin_theta) + abs(abs_theta * cos_theta)) * v2)
    v20 = abs((abs(r_squared) + abs(abs_r * (2.0 * r))) * sin_theta_squared) + abs(r_squared * v19)
    v21 = v18 + (abs(l_squared) + abs(abs(l) * (2.0 * l))) + (abs(r_squared_sin_theta_squared) + v20)
    change[0] = -(v13 + v4 * v15)
    change[1] = -(v14 + v6 * v15)
    change[2], change[3] = 0.0, 0.0
    values[0] = v5
    weights[0] = np.divide(1.0, v16) if v16 > 0.0 else 1.0
    allowed[0] = 1.4901161193847656e-08 * (v21 + np.maximum(np.maximum(0.0, abs_theta), abs_x) * v16)


def _start_step_2(y, p, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    theta, x, theta_dot, x_dot = y[0], y[1], y[2], y[3]
    r = p[2]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    r_cos_theta = r * cos_theta
    v1 = 2.0 * (x - r_cos_theta)
    r_squared = r * r
    v2 = 2.0 * sin_theta
    v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2)
    v4 = v3 * free[2]
    theta_dot_sin_theta = theta_dot * sin_theta
    r_theta_dot_sin_theta = r * theta_dot_sin_theta
    v5 = x_dot + r_theta_dot_sin_theta
    v6 = v5 * v1
    theta_dot_cos_theta = theta_dot * cos_theta
    v7 = theta_dot_cos_theta * v2
    v8 = r_squared * v7
    v9 = v6 + v8
    v10 = v1 * free[3]
    v11 = v4 * v4 + v10 * v10
    v12 = np.divide(1.0, 1.0 if v11 == 0.0 else 1.0000000000958786 * v11)
    v13 = v9 * v12
    v14 = v4 * v13
    v15 = v10 * v13
    v16 = (v9 - (v4 * v14 + v10 * v15)) * v12
    v17 = v14 + v4 * v16
    v18 = v15 + v10 * v16
    v19 = (v9 - (v4 * v17 + v10 * v18)) * v12
    v20 = abs(v1)
    v21 = abs(v3) + v20
    abs_x_dot = abs(x_dot)
    abs_r = abs(r)
    abs_theta_dot = abs(theta_dot)
    abs_theta = abs(theta)
    v22 = abs(sin_theta) + abs(abs_theta * cos_theta)
    v23 = abs(theta_dot_sin_theta) + (abs(abs_theta_dot * sin_theta) + abs(theta_dot * v22))
    v24 = abs(r_theta_dot_sin_theta) + (abs(abs_r * theta_dot_sin_theta) + abs(r * v23))
    v25 = abs(cos_theta) + abs(-abs_theta * sin_theta)
    v26 = 2.0 * (abs(x) + (abs(r_cos_theta) + (abs(abs_r * cos_theta) + abs(r * v25))))
    v27 = abs(theta_dot_cos_theta) + (abs(abs_theta_dot * cos_theta) + abs(theta_dot * v25))
    v28 = abs(v7) + (abs(v27 * v2) + abs(theta_dot_cos_theta * (abs(v2) + abs(2.0 * v22))))
    v29 = abs(v8) + (abs((abs(r_squared) + abs(abs_r * (2.0 * r))) * v7) + abs(r_squared * v28))
    v30 = abs(v6) + (abs((abs_x_dot + v24) * v1) + abs(v5 * (v20 + abs(v26)))) + v29 + np.maximum(np.maximum(0.0, abs_theta_dot), abs_x_dot) * v21
    change[0], change[1] = 0.0, 0.0
    change[2] = -(v17 + v4 * v19)
    change[3] = -(v18 + v10 * v19)
    values[0] = v9
    weights[0] = np.divide(1.0, v21) if v21 > 0.0 else 1.0
    allowed[0] = 1.4901161193847656e-08 * v30


def _make_consistent(y, free, p, missed_positions, missed_velocities):
    """Change the free initial values as little as is needed."""
    guess, now, trial, change, unused = np.empty((5, 4))
    values, weights, allowed, tried_values, tried_weights, tried_allowed, negligible = np.empty((7, 1))
    guess_2, now_2, trial_2, change_2, unused_2 = np.empty((5, 4))
    values_2, weights_2, allowed_2, tried_values_2, tried_weights_2, tried_allowed_2, negligible_2 = np.empty((7, 1))
    guess[:] = y
    extent = 0.0
    for i in range(4):
        extent = np.maximum(extent, abs(y[i]))
    attempt = 0
    nudge = 0.0
    is_met = False
    while not is_met and attempt < 10:
        for i in range(4):
            now[i] = guess[i] + nudge * free[i] * _nudges[i]
        _start_step(now, p, free, change, values, weights, allowed)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        v1 = abs(values[0])
        negligible[0] = 4.930380657631324e-32 * v1 if v1 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step(now, p, free, change, values, weights, allowed)
            merit = 0.0
            v2 = values[0] * weights[0]
            merit = merit + v2 * v2
            share = 1.0
            improves = False
            iteration = iteration + 1
            extent_2 = 0.0
            for i in range(4):
                extent_2 = np.maximum(extent_2, abs(change[i]))
            extent_3 = 0.0
            for i in range(4):
                extent_3 = np.maximum(extent_3, abs(now[i]))
            extent_3_over_extent_2 = np.divide(extent_3, extent_2)
            v3 = (extent_3_over_extent_2 if extent_3_over_extent_2 < 1.0 else 1.0) if extent_3_over_extent_2 > 0.0 else 1.0
            shortest = 9.313225746154785e-10 * v3
            while not improves and merit > 0.0 and share > shortest:
                trial[:] = now + share * change
                _start_step(trial, p, free, unused, tried_values, tried_weights, tried_allowed)
                merit_2 = 0.0
                v4 = tried_values[0] * weights[0]
                merit_2 = merit_2 + v4 * v4
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                now[:] = trial
        _start_step(now, p, free, change, values, weights, allowed)
        values[0] = 0.0 if abs(values[0]) <= allowed[0] + negligible[0] else values[0]
        missed = 0.0
        missed = missed + abs(values[0])
        is_met = missed == 0.0
        if is_met or attempt == 0:
            y[:] = now
            missed_positions[0] = values[0]
        v5 = 0.05 * (extent if extent > 0.0 else 1.0) if attempt == 0 else -1.7 * nudge
        attempt = attempt + 1
        nudge = v5
    guess_2[:] = y
    extent_2 = 0.0
    for i in range(4):
        extent_2 = np.maximum(extent_2, abs(y[i]))
    attempt_2 = 0
    nudge_2 = 0.0
    is_met_2 = False
    while not is_met_2 and attempt_2 < 10:
        for i in range(4):
            now_2[i] = guess_2[i] + nudge_2 * free[i] * _nudges_2[i]
        _start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        v6 = abs(values_2[0])
        negligible_2[0] = 4.930380657631324e-32 * v6 if v6 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2)
            merit = 0.0
            v7 = values_2[0] * weights_2[0]
            merit = merit + v7 * v7
            share = 1.0
            improves = False
            iteration = iteration + 1
            extent_3 = 0.0
            for i in range(4):
                extent_3 = np.maximum(extent_3, abs(change_2[i]))
            extent_4 = 0.0
            for i in range(4):
                extent_4 = np.maximum(extent_4, abs(now_2[i]))
            extent_4_over_extent_3 = np.divide(extent_4, extent_3)
            v8 = (extent_4_over_extent_3 if extent_4_over_extent_3 < 1.0 else 1.0) if extent_4_over_extent_3 > 0.0 else 1.0
            shortest = 9.313225746154785e-10 * v8
            while not improves and merit > 0.0 and share > shortest:
                trial_2[:] = now_2 + share * change_2
                _start_step_2(trial_2, p, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2)
                merit_2 = 0.0
                v9 = tried_values_2[0] * weights_2[0]
                merit_2 = merit_2 + v9 * v9
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                now_2[:] = trial_2
        _start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2)
        values_2[0] = 0.0 if abs(values_2[0]) <= allowed_2[0] + negligible_2[0] else values_2[0]
        missed = 0.0
        missed = missed + abs(values_2[0])
        is_met_2 = missed == 0.0
        if is_met_2 or attempt_2 == 0:
            y[:] = now_2
            missed_velocities[0] = values_2[0]
        v10 = 0.05 * (extent_2 if extent_2 > 0.0 else 1.0) if attempt_2 == 0 else -1.7 * nudge_2
        attempt_2 = attempt_2 + 1
        nudge_2 = v10
    missed = 0.0
    missed = missed + abs(missed_positions[0])
    missed_2 = 0.0
    missed_2 = missed_2 + abs(missed_velocities[0])
    return missed + missed_2 == 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    missed_positions, missed_velocities = np.empty((2, 1))
    is_met = _make_consistent(y, _free_states, p, missed_positions, missed_velocities)
    return OK if is_met else CONTRADICTION


def _compute_points(t, y, p, out):
    theta, x, r = y[0], y[1], p[2]
    out[0], out[1] = 0.0, 0.0
    out[2] = r * np.cos(theta)
    out[3] = r * np.sin(theta)
    out[4] = x
    out[5] = 0.0


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.t_start = run.t
    run.direction = -1.0 if run.t_end < run.t else 1.0
    run.unmet[0] = 0.0
    shortest = 8.881784197001252e-16 * np.maximum(abs(run.t), abs(run.t_end))
    if run.dt > shortest and abs(run.dt + abs(run.t_end - run.t)) < math.inf:
        steps = np.divide(abs(run.t_end - run.t), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-steps))
    else:
        run.status = BAD_ARGUMENT
    finite = True
    for i in range(4):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = NONFINITE
    if _lacks_inertia(run.p):
        run.status = SINGULAR
    if run.status == OK:
        run.y_new[:] = run.y
        _project(run.y, run.p, run.unmet)
        finite_2 = True
        for i in range(4):
            finite_2 = finite_2 and abs(run.y[i]) < math.inf
        if not finite_2:
            # Projecting failed, so keep the state from before.
            run.y[:] = run.y_new
            run.status = NONFINITE
    if run.status == OK:
        run.status = DONE if run.t == run.t_end else OK


def _proceed(run):
    """Try a step, or go on to the next event within it."""
    run.t_new = run.t_end if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
    whole = run.direction * run.dt
    span = run.t_new - run.t
    rounding = 4.440892098500626e-16 * (abs(run.t) + abs(run.t_start) + run.dt)
    run.h = whole if rounding >= abs(span - whole) else span
    run.y_new[:] = run.y
    _method_step(run.y_new, run.h, run.p)
    if run.status == OK:
        _project(run.y_new, run.p, run.unmet)
    finite = True
    for i in range(4):
        finite = finite and abs(run.y_new[i]) < math.inf
    run.status = SINGULAR if run.unmet[0] != 0.0 else (OK if finite else NONFINITE)
    if run.status == OK:
        run.y[:] = run.y_new
        run.t = run.t_new
        run.steps = run.steps + 1
        run.grid_index = run.grid_index + 1
        run.status = DONE if run.t == run.t_end else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)


def initial(params=None):
    """The initial state."""
    return _initial(0.0, params)


def rhs(t, y, params=None):
    """dy/dt. It fits scipy.integrate.solve_ivp as it is."""
    return _at_once(_evaluate_rhs, t, y, params)


def step(t, y, dt, params=None):
    """The state after one step. Events are not looked for."""
    return _each(lambda t, _, p, y: _take_step(t, y, np.float64(float(dt)), p), t, y, params)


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
    return float(run.t), run.y, None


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
    run = SimpleNamespace(y=np.array(y, dtype=float), p=_parameters(params), status=OK, steps=0,
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(4), unmet=np.zeros(1),
        grid_index=0, grid_count=0)
    run.t, run.t_end, run.dt = np.float64(t), np.float64(t1), np.float64(dt or 0)
    with np.errstate(all="ignore"):
        _start(run)
        while True:
            if states is not None:
                states.setdefault(run.t, run.y.copy())
            if run.status != OK:
                return run
            _proceed(run)


def _check(status, t, trajectory=None):
    if status is not None and status < OK:
        message = {
            NONFINITE: "the state is no longer finite",
            SINGULAR: "the mass matrix is singular, or the constraints cannot be met",
            TOO_MANY_STEPS: "the run took too many steps",
            CONTRADICTION: "the initial state breaks a constraint or a gap",
            BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding",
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


def _each(function, t, y, params, size=None):
    """Call a function of one state for each state in y."""
    y, p = np.asarray(y, dtype=float), _parameters(params)
    if y.shape[-1:] != (len(STATES),):
        raise ValueError(f"y has shape {y.shape}, but its last axis must hold {STATES}.")
    times = np.broadcast_to(np.asarray(t, dtype=float), y.shape[:-1])
    out = y.copy() if size is None else np.empty((*times.shape, size))
    with np.errstate(all="ignore"):
        for index in np.ndindex(times.shape):
            _check(function(times[index], y[index], p, out[index]), times[index])
    return out


def _where(condition, a, b):
    if isinstance(condition, np.ndarray):
        return np.where(condition, a, b)
    return a if condition else b
