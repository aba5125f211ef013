"""Model rolling_disc, exported by modelc. Export it again rather than edit it.

    x'' = lambda_roll_x/m
    y'' = lambda_roll_y/m - g*sin(slope)
    heading'' = 0
    spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
    x' - r*cos(heading)*spin' = 0
    y' - r*sin(heading)*spin' = 0

States:     x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot
Parameters: m = 1, r = 0.3, g = 9.81, slope = 0.2
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side, some of them in loops

    t, y = rolling_disc.simulate(10, dt=0.01)
    y1 = rolling_disc.step(0.0, rolling_disc.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("x", "y", "heading", "spin", "x_dot", "y_dot", "heading_dot", "spin_dot")
PARAMS = {"m": 1.0, "r": 0.3, "g": 9.81, "slope": 0.2}
OUTPUTS = ()
EVENTS = ()
POINTS = {"back": 2, "front": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, CONTRADICTION, BAD_ARGUMENT = 0, 1, -1, -2, -4, -7, -8


_nudges = np.array([
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
])


_nudges_2 = np.array([
    0.0, 0.0, 0.0, 0.0, -0.9721359549995796, -0.5901699437494745, 0.0, -0.8262379212492643
])


_free_states = np.array([
    1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0
])


def _motion(y, p, dydt, multipliers):
    """dy/dt, the multipliers, and the rates of the guards."""
    heading, x_dot, y_dot, heading_dot = y[2], y[4], y[5], y[6]
    spin_dot, m, r, g = y[7], p[0], p[1], p[2]
    slope = p[3]
    v1 = 1.0 / m
    r_spin_dot = r * spin_dot
    cos_heading = np.cos(heading)
    v2 = x_dot - r_spin_dot * cos_heading
    r_cos_heading = r * cos_heading
    v3 = 1.0 / (0.5 * (m * (r * r)))
    v4 = r_cos_heading * v3
    v5 = v1 + r_cos_heading * v4
    v6 = np.divide(1.0, _where(v5 == 0.0, 1.0, 1.0000000000958786 * v5))
    sin_heading = np.sin(heading)
    r_sin_heading = r * sin_heading
    v7 = r_sin_heading * v4
    v8 = v7 * v6
    v9 = y_dot - r_spin_dot * sin_heading
    v10 = r_sin_heading * v3
    v11 = v1 + r_sin_heading * v10
    v12 = 1.0 / (_where(v11 == 0.0, 1.0, 1.0000000000958786 * v11) - v8 * v7)
    v13 = (v9 - v8 * v2) * v12
    v14 = v2 * v6 - v8 * v13
    v15 = v1 * v14
    v16 = v4 * v14 + v10 * v13
    v17 = v2 - (v15 + r_cos_heading * v16)
    v18 = v1 * v13
    v19 = (v9 - (v18 + r_sin_heading * v16) - v8 * v17) * v12
    v20 = v17 * v6 - v8 * v19
    v21 = v15 + v1 * v20
    v22 = v16 + v4 * v20 + v10 * v19
    v23 = v2 - (v21 + r_cos_heading * v22)
    v24 = v18 + v1 * v19
    v25 = (v9 - (v24 + r_sin_heading * v22) - v8 * v23) * v12
    v26 = v23 * v6 - v8 * v25
    v27 = spin_dot + (v22 + v4 * v26 + v10 * v25)
    v28 = r * v27
    v29 = v28 * (heading_dot * sin_heading)
    v30 = m * g * np.sin(slope) * v1
    v31 = v30 + v28 * (heading_dot * cos_heading)
    v32 = (v31 + v8 * v29) * v12
    v33 = v29 * v6 + v8 * v32
    v34 = v1 * v33
    v35 = v4 * v33 - v10 * v32
    v36 = v29 - (v34 + r_cos_heading * v35)
    v37 = v1 * v32
    v38 = (v37 - r_sin_heading * v35 - v31 - v8 * v36) * v12
    v39 = v36 * v6 - v8 * v38
    v40 = v34 + v1 * v39
    v41 = v35 + v4 * v39 + v10 * v38
    v42 = v29 - (v40 + r_cos_heading * v41)
    v43 = v37 - v1 * v38
    v44 = (v43 - r_sin_heading * v41 - v31 - v8 * v42) * v12
    v45 = v42 * v6 - v8 * v44
    dydt[0] = x_dot - (v21 + v1 * v26)
    dydt[1] = y_dot - (v24 + v1 * v25)
    dydt[2] = heading_dot
    dydt[3] = v27
    dydt[4] = -(v40 + v1 * v45)
    dydt[5] = v43 - v1 * v44 - v30
    dydt[6] = 0.0
    dydt[7] = v41 + v4 * v45 + v10 * v44
    multipliers[0] = -(v33 + v39 + v45)
    multipliers[1] = v32 - v38 - v44


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    multipliers = np.empty((2, *y.shape[1:]))
    _motion(y, p, dydt, multipliers)


def _lacks_inertia(p):
    """Whether a mass is zero."""
    m, r = p[0], p[1]
    v1 = m == 0.0
    v2 = v1 or r == 0.0
    return v1 or v2 or v2


def _evaluate_rhs(t, y, p, dydt):
    unmet = np.empty((1, *y.shape[1:]))
    unmet[0] = 0.0
    _derivative(y, p, dydt)
    return SINGULAR if _lacks_inertia(p) else _where(unmet[0] != 0.0, SINGULAR, OK)


def _method_step(y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 8))
    _derivative(y, p, k1)
    stage[:] = y + 0.5 * dt * k1
    _derivative(stage, p, k2)
    stage[:] = y + 0.5 * dt * k2
    _derivative(stage, p, k3)
    stage[:] = y + dt * k3
    _derivative(stage, p, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _correct_velocities(y, p, change, error):
    """Their change, and the relative error after it."""
    heading, x_dot, y_dot, heading_dot = y[2], y[4], y[5], y[6]
    spin_dot, m, r = y[7], p[0], p[1]
    v1 = 1.0 / m
    r_spin_dot = r * spin_dot
    cos_heading = np.cos(heading)
    r_spin_dot_cos_heading = r_spin_dot * cos_heading
    v2 = x_dot - r_spin_dot_cos_heading
    r_cos_heading = r * cos_heading
    v3 = 1.0 / (0.5 * (m * (r * r)))
    v4 = r_cos_heading * v3
    v5 = v1 + r_cos_heading * v4
    v6 = np.divide(1.0, 1.0 if v5 == 0.0 else 1.0000000000958786 * v5)
    sin_heading = np.sin(heading)
    r_sin_heading = r * sin_heading
    v7 = r_sin_heading * v4
    v8 = v7 * v6
    r_spin_dot_sin_heading = r_spin_dot * sin_heading
    v9 = y_dot - r_spin_dot_sin_heading
    v10 = r_sin_heading * v3
    v11 = v1 + r_sin_heading * v10
    v12 = 1.0 / ((1.0 if v11 == 0.0 else 1.0000000000958786 * v11) - v8 * v7)
    v13 = (v9 - v8 * v2) * v12
    v14 = v2 * v6 - v8 * v13
    v15 = v1 * v14
    v16 = v4 * v14 + v10 * v13
    v17 = v2 - (v15 + r_cos_heading * v16)
    v18 = v1 * v13
    v19 = (v9 - (v18 + r_sin_heading * v16) - v8 * v17) * v12
    v20 = v17 * v6 - v8 * v19
    v21 = v15 + v1 * v20
    v22 = v16 + v4 * v20 + v10 * v19
    v23 = v2 - (v21 + r_cos_heading * v22)
    v24 = v18 + v1 * v19
    v25 = (v9 - (v24 + r_sin_heading * v22) - v8 * v23) * v12
    v26 = v23 * v6 - v8 * v25
    v27 = v21 + v1 * v26
    v28 = v24 + v1 * v25
    v29 = v22 + v4 * v26 + v10 * v25
    v30 = v2 - (v27 + r_cos_heading * v29)
    abs_x_dot = abs(x_dot)
    abs_spin_dot = abs(spin_dot)
    v31 = abs(r_spin_dot) + (abs(abs(r) * spin_dot) + abs(r * abs_spin_dot))
    abs_heading = abs(heading)
    v32 = abs(v31 * cos_heading) + abs(r_spin_dot * (abs(cos_heading) + abs(-abs_heading * sin_heading)))
    abs_y_dot = abs(y_dot)
    v33 = abs_x_dot + abs_y_dot + abs(heading_dot) + abs_spin_dot
    v34 = abs_x_dot + (abs(r_spin_dot_cos_heading) + v32) + v33 * (1.0 + abs(-r_cos_heading))
    v35 = v9 - (v28 + r_sin_heading * v29)
    v36 = abs(v31 * sin_heading) + abs(r_spin_dot * (abs(sin_heading) + abs(abs_heading * cos_heading)))
    v37 = abs_y_dot + (abs(r_spin_dot_sin_heading) + v36) + v33 * (1.0 + abs(-r_sin_heading))
    change[0] = -v27
    change[1] = -v28
    change[2] = 0.0
    change[3] = v29
    error[0] = np.maximum(np.maximum(0.0, 0.0 if v30 == 0.0 else np.divide(abs(v30), v34)), 0.0 if v35 == 0.0 else np.divide(abs(v35), v37))


def _project(y, p, unmet):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(8)
    error = np.empty(1)
    _correct_velocities(y, p, change, error)
    for i in range(4):
        y[4 + i] = y[4 + i] + change[i]
    if error[0] > 0.0001:
        unmet[0] = 1.0


def _take_step(t, y, dt, p):
    unmet = np.empty(1)
    unmet[0] = 0.0
    _method_step(y, dt, p)
    _project(y, p, unmet)
    return SINGULAR if _lacks_inertia(p) else (SINGULAR if unmet[0] != 0.0 else OK)


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0], y[1], y[2], y[3] = 0.0, 0.0, 0.0, 0.0
    y[4], y[5], y[6], y[7] = 0.0, 0.0, 1.0, 2.0


def _start_step(change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    change[0], change[1], change[2], change[3] = 0.0, 0.0, 0.0, 0.0
    change[4], change[5], change[6], change[7] = 0.0, 0.0, 0.0, 0.0
    values[0], weights[0], allowed[0], values[1] = 0.0, 1.0, 0.0, 0.0
    weights[1], allowed[1] = 1.0, 0.0


def _start_step_2(y, p, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    heading, x_dot, y_dot, spin_dot = y[2], y[4], y[5], y[7]
    r = p[1]
    r_spin_dot = r * spin_dot
    cos_heading = np.cos(heading)
    r_spin_dot_cos_heading = r_spin_dot * cos_heading
    v1 = x_dot - r_spin_dot_cos_heading
    r_cos_heading = r * cos_heading
    v2 = r_cos_heading * free[7]
    v3 = free[4] * free[4] + v2 * v2
    v4 = np.divide(1.0, 1.0 if v3 == 0.0 else 1.0000000000958786 * v3)
    sin_heading = np.sin(heading)
    r_sin_heading = r * sin_heading
    v5 = r_sin_heading * free[7]
    v6 = v5 * v2
    v7 = v6 * v4
    r_spin_dot_sin_heading = r_spin_dot * sin_heading
    v8 = y_dot - r_spin_dot_sin_heading
    v9 = free[5] * free[5] + v5 * v5
    v10 = 1.0 / ((1.0 if v9 == 0.0 else 1.0000000000958786 * v9) - v7 * v6)
    v11 = (v8 - v7 * v1) * v10
    v12 = v1 * v4 - v7 * v11
    v13 = free[4] * v12
    v14 = v2 * v12 + v5 * v11
    v15 = v1 - (free[4] * v13 + v2 * v14)
    v16 = free[5] * v11
    v17 = (v8 - (free[5] * v16 + v5 * v14) - v7 * v15) * v10
    v18 = v15 * v4 - v7 * v17
    v19 = v13 + free[4] * v18
    v20 = v14 + v2 * v18 + v5 * v17
    v21 = v1 - (free[4] * v19 + v2 * v20)
    v22 = v16 + free[5] * v17
    v23 = (v8 - (free[5] * v22 + v5 * v20) - v7 * v21) * v10
    v24 = v21 * v4 - v7 * v23
    v25 = 1.0 + abs(-r_cos_heading)
    abs_x_dot = abs(x_dot)
    abs_spin_dot = abs(spin_dot)
    v26 = abs(r_spin_dot) + (abs(abs(r) * spin_dot) + abs(r * abs_spin_dot))
    abs_heading = abs(heading)
    v27 = abs(v26 * cos_heading) + abs(r_spin_dot * (abs(cos_heading) + abs(-abs_heading * sin_heading)))
    abs_y_dot = abs(y_dot)
    v28 = np.maximum(np.maximum(np.maximum(0.0, abs_x_dot), abs_y_dot), abs_spin_dot)
    v29 = 1.0 + abs(-r_sin_heading)
    v30 = abs(v26 * sin_heading) + abs(r_spin_dot * (abs(sin_heading) + abs(abs_heading * cos_heading)))
    change[0], change[1], change[2], change[3] = 0.0, 0.0, 0.0, 0.0
    change[4] = -(v19 + free[4] * v24)
    change[5] = -(v22 + free[5] * v23)
    change[6] = 0.0
    change[7] = v20 + v2 * v24 + v5 * v23
    values[0] = v1
    weights[0] = np.divide(1.0, v25) if v25 > 0.0 else 1.0
    allowed[0] = 1.4901161193847656e-08 * (abs_x_dot + (abs(r_spin_dot_cos_heading) + v27) + v28 * v25)
    values[1] = v8
    weights[1] = np.divide(1.0, v29) if v29 > 0.0 else 1.0
    allowed[1] = 1.4901161193847656e-08 * (abs_y_dot + (abs(r_spin_dot_sin_heading) + v30) + v28 * v29)


def _make_consistent(y, free, p, missed_positions, missed_velocities):
    """Change the free initial values as little as is needed."""
    guess, now, trial, change, unused = np.empty((5, 8))
    values, weights, allowed, tried_values, tried_weights, tried_allowed, negligible = np.empty((7, 2))
    guess_2, now_2, trial_2, change_2, unused_2 = np.empty((5, 8))
    values_2, weights_2, allowed_2, tried_values_2, tried_weights_2, tried_allowed_2, negligible_2 = np.empty((7, 2))
    guess[:] = y
    extent = 0.0
    for i in range(8):
        extent = np.maximum(extent, abs(y[i]))
    attempt = 0
    nudge = 0.0
    is_met = False
    while not is_met and attempt < 10:
        for i in range(8):
            now[i] = guess[i] + nudge * free[i] * _nudges[i]
        _start_step(change, values, weights, allowed)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        for i in range(2):
            v1 = abs(values[i])
            negligible[i] = 4.930380657631324e-32 * v1 if v1 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step(change, values, weights, allowed)
            merit = 0.0
            for i in range(2):
                v2 = values[i] * weights[i]
                merit = merit + v2 * v2
            share = 1.0
            improves = False
            iteration = iteration + 1
            extent_2 = 0.0
            for i in range(8):
                extent_2 = np.maximum(extent_2, abs(change[i]))
            extent_3 = 0.0
            for i in range(8):
                extent_3 = np.maximum(extent_3, abs(now[i]))
            extent_3_over_extent_2 = np.divide(extent_3, extent_2)
            v3 = (extent_3_over_extent_2 if extent_3_over_extent_2 < 1.0 else 1.0) if extent_3_over_extent_2 > 0.0 else 1.0
            shortest = 9.313225746154785e-10 * v3
            while not improves and merit > 0.0 and share > shortest:
                trial[:] = now + share * change
                _start_step(unused, tried_values, tried_weights, tried_allowed)
                merit_2 = 0.0
                for i in range(2):
                    v4 = tried_values[i] * weights[i]
                    merit_2 = merit_2 + v4 * v4
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                now[:] = trial
        _start_step(change, values, weights, allowed)
        for i in range(2):
            values[i] = 0.0 if abs(values[i]) <= allowed[i] + negligible[i] else values[i]
        missed = 0.0
        for i in range(2):
            missed = missed + abs(values[i])
        is_met = missed == 0.0
        if is_met or attempt == 0:
            y[:] = now
            missed_positions[:] = values
        v5 = 0.05 * (extent if extent > 0.0 else 1.0) if attempt == 0 else -1.7 * nudge
        attempt = attempt + 1
        nudge = v5
    guess_2[:] = y
    extent_2 = 0.0
    for i in range(8):
        extent_2 = np.maximum(extent_2, abs(y[i]))
    attempt_2 = 0
    nudge_2 = 0.0
    is_met_2 = False
    while not is_met_2 and attempt_2 < 10:
        for i in range(8):
            now_2[i] = guess_2[i] + nudge_2 * free[i] * _nudges_2[i]
        _start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        for i in range(2):
            v6 = abs(values_2[i])
            negligible_2[i] = 4.930380657631324e-32 * v6 if v6 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2)
            merit = 0.0
            for i in range(2):
                v7 = values_2[i] * weights_2[i]
                merit = merit + v7 * v7
            share = 1.0
            improves = False
            iteration = iteration + 1
            extent_3 = 0.0
            for i in range(8):
                extent_3 = np.maximum(extent_3, abs(change_2[i]))
            extent_4 = 0.0
            for i in range(8):
                extent_4 = np.maximum(extent_4, abs(now_2[i]))
            extent_4_over_extent_3 = np.divide(extent_4, extent_3)
            v8 = (extent_4_over_extent_3 if extent_4_over_extent_3 < 1.0 else 1.0) if extent_4_over_extent_3 > 0.0 else 1.0
            shortest = 9.313225746154785e-10 * v8
            while not improves and merit > 0.0 and share > shortest:
                trial_2[:] = now_2 + share * change_2
                _start_step_2(trial_2, p, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2)
                merit_2 = 0.0
                for i in range(2):
                    v9 = tried_values_2[i] * weights_2[i]
                    merit_2 = merit_2 + v9 * v9
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                now_2[:] = trial_2
        _start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2)
        for i in range(2):
            values_2[i] = 0.0 if abs(values_2[i]) <= allowed_2[i] + negligible_2[i] else values_2[i]
        missed = 0.0
        for i in range(2):
            missed = missed + abs(values_2[i])
        is_met_2 = missed == 0.0
        if is_met_2 or attempt_2 == 0:
            y[:] = now_2
            missed_velocities[:] = values_2
        v10 = 0.05 * (extent_2 if extent_2 > 0.0 else 1.0) if attempt_2 == 0 else -1.7 * nudge_2
        attempt_2 = attempt_2 + 1
        nudge_2 = v10
    missed = 0.0
    for i in range(2):
        missed = missed + abs(missed_positions[i])
    missed_2 = 0.0
    for i in range(2):
        missed_2 = missed_2 + abs(missed_velocities[i])
    return missed + missed_2 == 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    missed_positions, missed_velocities = np.empty((2, 2))
    is_met = _make_consistent(y, _free_states, p, missed_positions, missed_velocities)
    return OK if is_met else CONTRADICTION


def _compute_points(t, y, p, out):
    x, y_2, heading, r = y[0], y[1], y[2], p[1]
    r_cos_heading = r * np.cos(heading)
    r_sin_heading = r * np.sin(heading)
    out[0] = x - r_cos_heading
    out[1] = y_2 - r_sin_heading
    out[2] = r_cos_heading + x
    out[3] = r_sin_heading + y_2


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
    for i in range(8):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = NONFINITE
    if _lacks_inertia(run.p):
        run.status = SINGULAR
    if run.status == OK:
        run.y_new[:] = run.y
        _project(run.y, run.p, run.unmet)
        finite_2 = True
        for i in range(8):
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
    for i in range(8):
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
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(8), unmet=np.zeros(1),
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
