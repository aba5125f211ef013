"""Model slider_crank, exported by modelc. Export it again rather than edit it.

    theta'' = 2*r*lambda_rod*x*sin(theta)/J
    x'' = -2*(r*cos(theta) - x)*lambda_rod/m
    r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0

States:     theta, x, theta_dot, x_dot
Parameters: J = 0.1, m = 1, r = 0.3, l = 1
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side, some of them in loops

    import slider_crank
    t, y = slider_crank.simulate(10, dt=0.01)
    y1 = slider_crank.step(0.0, slider_crank.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

import numpy as np

STATES = ("theta", "x", "theta_dot", "x_dot")
PARAMS = {"J": 0.1, "m": 1.0, "r": 0.3, "l": 1.0}
OUTPUTS = ()
EVENTS = ()
POINTS = {"axle": 2, "pin": 2, "piston": 2}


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


_nudges = np.array([
    -0.5, -1.118033988749895, 0.0, 0.0
])


_nudges_2 = np.array([
    0.0, 0.0, -0.7360679774997898, -1.3541019662496847
])


_free_states = np.array([
    0.0, 1.0, 0.0, 1.0
])


def _motion(t, y, p, unmet, dydt, multipliers):
    """dy/dt, the multipliers, and the rates of the guards."""
    theta = y[0]
    x = y[1]
    theta_dot = y[2]
    x_dot = y[3]
    J = p[0]
    m = p[1]
    r = p[2]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = 2.0 * (x - r * cos_theta)
    v2 = r * r
    v3 = 2.0 * sin_theta
    v4 = r * sin_theta * v1 + v2 * (cos_theta * v3)
    v5 = v4 * (1.0 / J)
    v6 = (x_dot + r * (theta_dot * sin_theta)) * v1 + v2 * (theta_dot * cos_theta * v3)
    v7 = v1 * (1.0 / m)
    v8 = v4 * v5 + v1 * v7
    v9 = np.divide(1.0, 1.0 if v8 == 0.0 else 1.0000000000958786 * v8)
    v10 = v6 * v9
    v11 = v5 * v10
    v12 = v7 * v10
    v13 = (v6 - (v4 * v11 + v1 * v12)) * v9
    v14 = v11 + v5 * v13
    v15 = v12 + v7 * v13
    v16 = (v6 - (v4 * v14 + v1 * v15)) * v9
    v17 = theta_dot - (v14 + v5 * v16)
    v18 = x_dot - (v15 + v7 * v16)
    v19 = v17 * cos_theta
    v20 = v17 * sin_theta
    v21 = v18 + r * v20
    v22 = r * (v17 * v19) * v1 + v21 * (2.0 * v21) + v2 * (v19 * (2.0 * v19) - v17 * v20 * v3)
    v23 = v22 * v9
    v24 = v5 * v23
    v25 = v7 * v23
    v26 = (v22 - (v4 * v24 + v1 * v25)) * v9
    v27 = v24 + v5 * v26
    v28 = v25 + v7 * v26
    v29 = (v22 - (v4 * v27 + v1 * v28)) * v9
    dydt[0] = v17
    dydt[1] = v18
    dydt[2] = -(v27 + v5 * v29)
    dydt[3] = -(v28 + v7 * v29)
    multipliers[0] = -(v23 + v26 + v29)


def _derivative(t, y, p, unmet, dydt):
    """The right-hand side, dy/dt."""
    multipliers = np.empty(1)
    _motion(t, y, p, unmet, dydt, multipliers)


def _lacks_inertia(t, y, p, unmet):
    """Whether a mass is zero."""
    J = p[0]
    m = p[1]
    return J == 0.0 or m == 0.0


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    unmet = np.empty(1)
    unmet[0] = 0.0
    _derivative(t, y, p, unmet, dydt)
    is_massless = _lacks_inertia(t, y, p, unmet)
    return -2 if is_massless else (-2 if unmet[0] != 0.0 else 0)


def _correct_positions(t, y, p, unmet, size, change, error):
    """A Newton step, and the relative error before it."""
    theta = y[0]
    x = y[1]
    J = p[0]
    m = p[1]
    r = p[2]
    l = p[3]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = r * cos_theta
    v2 = x - v1
    v3 = 2.0 * v2
    v4 = r * r
    v5 = 2.0 * sin_theta
    v6 = r * sin_theta * v3 + v4 * (cos_theta * v5)
    v7 = v6 * (1.0 / J)
    v8 = v2 * v2
    v9 = l * l
    v10 = sin_theta * sin_theta
    v11 = v4 * v10
    v12 = v8 - v9 + v11
    v13 = v3 * (1.0 / m)
    v14 = v6 * v7 + v3 * v13
    v15 = np.divide(1.0, 1.0 if v14 == 0.0 else 1.0000000000958786 * v14)
    v16 = v12 * v15
    v17 = v7 * v16
    v18 = v13 * v16
    v19 = (v12 - (v6 * v17 + v3 * v18)) * v15
    v20 = v17 + v7 * v19
    v21 = v18 + v13 * v19
    v22 = (v12 - (v6 * v20 + v3 * v21)) * v15
    v23 = abs(r)
    v24 = abs(theta)
    v25 = abs(v1) + (abs(v23 * cos_theta) + abs(r * (abs(cos_theta) + abs(-v24 * sin_theta))))
    v26 = abs((abs(v4) + abs(v23 * (2.0 * r))) * v10) + abs(v4 * (abs(v10) + abs((abs(sin_theta) + abs(v24 * cos_theta)) * v5)))
    v27 = abs(v8) + abs((abs(x) + v25) * v3) + (abs(v9) + abs(abs(l) * (2.0 * l))) + (abs(v11) + v26)
    change[0] = -(v20 + v7 * v22)
    change[1] = -(v21 + v13 * v22)
    error[0] = np.maximum(0.0, 0.0 if v12 == 0.0 else np.divide(abs(v12), v27 + size * (abs(v6) + abs(v3))))


def _correct_velocities(t, y, p, unmet, change, error):
    """Their change, and the relative error after it."""
    theta = y[0]
    x = y[1]
    theta_dot = y[2]
    x_dot = y[3]
    J = p[0]
    m = p[1]
    r = p[2]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = 2.0 * (x - r * cos_theta)
    v2 = r * r
    v3 = 2.0 * sin_theta
    v4 = r * sin_theta * v1 + v2 * (cos_theta * v3)
    v5 = v4 * (1.0 / J)
    v6 = (x_dot + r * (theta_dot * sin_theta)) * v1 + v2 * (theta_dot * cos_theta * v3)
    v7 = v1 * (1.0 / m)
    v8 = v4 * v5 + v1 * v7
    v9 = np.divide(1.0, 1.0 if v8 == 0.0 else 1.0000000000958786 * v8)
    v10 = v6 * v9
    v11 = v5 * v10
    v12 = v7 * v10
    v13 = (v6 - (v4 * v11 + v1 * v12)) * v9
    v14 = v11 + v5 * v13
    v15 = v12 + v7 * v13
    v16 = (v6 - (v4 * v14 + v1 * v15)) * v9
    change[0] = -(v14 + v5 * v16)
    change[1] = -(v15 + v7 * v16)
    error[0] = 0.0


def _project(t, y, p, unmet):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(4)
    error = np.empty(1)
    size = 0.0
    for i in range(2):
        size = np.maximum(size, abs(y[i]))
    count = 0
    error[0] = math.inf
    while (count < 2 or error[0] > 2.220446049250313e-14) and count < 12:
        _correct_positions(t, y, p, unmet, size, change, error)
        for i in range(2):
            y[i] = y[i] + change[i]
        count = count + 1
    if error[0] > 1.4901161193847656e-08:
        unmet[0] = 1.0
    _correct_velocities(t, y, p, unmet, change, error)
    for i in range(2):
        y[2 + i] = y[2 + i] + change[i]


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    unmet = np.empty(1)
    k1 = np.empty(4)
    k2 = np.empty(4)
    k3 = np.empty(4)
    k4 = np.empty(4)
    stage = np.empty(4)
    unmet[0] = 0.0
    _derivative(t, y, p, unmet, k1)
    for i in range(4):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, unmet, k2)
    for i in range(4):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, unmet, k3)
    for i in range(4):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, unmet, k4)
    for i in range(4):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    _project(t + dt, y, p, unmet)
    is_massless = _lacks_inertia(t, y, p, unmet)
    return -2 if is_massless else (-2 if unmet[0] != 0.0 else 0)


def _declared_state(p, y):
    """The initial values, as declared."""
    r = p[2]
    l = p[3]
    y[0] = 1.0
    y[1] = l + r
    y[2] = 4.0
    y[3] = 0.0


def _start_step(t, y, p, unmet, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    theta = y[0]
    x = y[1]
    r = p[2]
    l = p[3]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = r * cos_theta
    v2 = x - v1
    v3 = 2.0 * v2
    v4 = r * r
    v5 = 2.0 * sin_theta
    v6 = r * sin_theta * v3 + v4 * (cos_theta * v5)
    v7 = v6 * free[0]
    v8 = v2 * v2
    v9 = l * l
    v10 = sin_theta * sin_theta
    v11 = v4 * v10
    v12 = v8 - v9 + v11
    v13 = v3 * free[1]
    v14 = v7 * v7 + v13 * v13
    v15 = np.divide(1.0, 1.0 if v14 == 0.0 else 1.0000000000958786 * v14)
    v16 = v12 * v15
    v17 = v7 * v16
    v18 = v13 * v16
    v19 = (v12 - (v7 * v17 + v13 * v18)) * v15
    v20 = v17 + v7 * v19
    v21 = v18 + v13 * v19
    v22 = (v12 - (v7 * v20 + v13 * v21)) * v15
    v23 = abs(v6) + abs(v3)
    v24 = abs(x)
    v25 = abs(r)
    v26 = abs(theta)
    v27 = abs(v1) + (abs(v25 * cos_theta) + abs(r * (abs(cos_theta) + abs(-v26 * sin_theta))))
    v28 = abs((abs(v4) + abs(v25 * (2.0 * r))) * v10) + abs(v4 * (abs(v10) + abs((abs(sin_theta) + abs(v26 * cos_theta)) * v5)))
    v29 = abs(v8) + abs((v24 + v27) * v3) + (abs(v9) + abs(abs(l) * (2.0 * l))) + (abs(v11) + v28)
    change[0] = -(v20 + v7 * v22)
    change[1] = -(v21 + v13 * v22)
    change[2] = 0.0
    change[3] = 0.0
    values[0] = v12
    weights[0] = np.divide(1.0, v23) if v23 > 0.0 else 1.0
    allowed[0] = 1.4901161193847656e-08 * (v29 + np.maximum(np.maximum(0.0, v26), v24) * v23)


def _start_step_2(t, y, p, unmet, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    theta = y[0]
    x = y[1]
    theta_dot = y[2]
    x_dot = y[3]
    r = p[2]
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    v1 = r * cos_theta
    v2 = 2.0 * (x - v1)
    v3 = r * r
    v4 = 2.0 * sin_theta
    v5 = r * sin_theta * v2 + v3 * (cos_theta * v4)
    v6 = v5 * free[2]
    v7 = theta_dot * sin_theta
    v8 = r * v7
    v9 = x_dot + v8
    v10 = v9 * v2
    v11 = theta_dot * cos_theta
    v12 = v11 * v4
    v13 = v3 * v12
    v14 = v10 + v13
    v15 = v2 * free[3]
    v16 = v6 * v6 + v15 * v15
    v17 = np.divide(1.0, 1.0 if v16 == 0.0 else 1.0000000000958786 * v16)
    v18 = v14 * v17
    v19 = v6 * v18
    v20 = v15 * v18
    v21 = (v14 - (v6 * v19 + v15 * v20)) * v17
    v22 = v19 + v6 * v21
    v23 = v20 + v15 * v21
    v24 = (v14 - (v6 * v22 + v15 * v23)) * v17
    v25 = abs(v2)
    v26 = abs(v5) + v25
    v27 = abs(x_dot)
    v28 = abs(r)
    v29 = abs(theta_dot)
    v30 = abs(theta)
    v31 = abs(sin_theta) + abs(v30 * cos_theta)
    v32 = abs(v28 * v7) + abs(r * (abs(v7) + (abs(v29 * sin_theta) + abs(theta_dot * v31))))
    v33 = abs(cos_theta) + abs(-v30 * sin_theta)
    v34 = v25 + abs(2.0 * (abs(x) + (abs(v1) + (abs(v28 * cos_theta) + abs(r * v33)))))
    v35 = abs((abs(v11) + (abs(v29 * cos_theta) + abs(theta_dot * v33))) * v4) + abs(v11 * (abs(v4) + abs(2.0 * v31)))
    v36 = abs(v13) + (abs((abs(v3) + abs(v28 * (2.0 * r))) * v12) + abs(v3 * (abs(v12) + v35)))
    v37 = abs(v10) + (abs((v27 + (abs(v8) + v32)) * v2) + abs(v9 * v34)) + v36 + np.maximum(np.maximum(0.0, v29), v27) * v26
    change[0] = 0.0
    change[1] = 0.0
    change[2] = -(v22 + v6 * v24)
    change[3] = -(v23 + v15 * v24)
    values[0] = v14
    weights[0] = np.divide(1.0, v26) if v26 > 0.0 else 1.0
    allowed[0] = 1.4901161193847656e-08 * v37


def _make_consistent(t, y, free, p, missed_positions, missed_velocities):
    """Change the free initial values as little as is needed."""
    unmet = np.empty(1)
    guess = np.empty(4)
    now = np.empty(4)
    trial = np.empty(4)
    change = np.empty(4)
    unused = np.empty(4)
    values = np.empty(1)
    weights = np.empty(1)
    allowed = np.empty(1)
    tried_values = np.empty(1)
    tried_weights = np.empty(1)
    tried_allowed = np.empty(1)
    negligible = np.empty(1)
    guess_2 = np.empty(4)
    now_2 = np.empty(4)
    trial_2 = np.empty(4)
    change_2 = np.empty(4)
    unused_2 = np.empty(4)
    values_2 = np.empty(1)
    weights_2 = np.empty(1)
    allowed_2 = np.empty(1)
    tried_values_2 = np.empty(1)
    tried_weights_2 = np.empty(1)
    tried_allowed_2 = np.empty(1)
    negligible_2 = np.empty(1)
    unmet[0] = 0.0
    for i in range(4):
        guess[i] = y[i]
    extent = 0.0
    for i in range(4):
        extent = np.maximum(extent, abs(y[i]))
    attempt = 0
    nudge = 0.0
    is_met = False
    while not is_met and attempt < 10:
        for i in range(4):
            now[i] = guess[i] + nudge * free[i] * _nudges[i]
        _start_step(t, now, p, unmet, free, change, values, weights, allowed)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        for i in range(1):
            v1 = abs(values[i])
            negligible[i] = 4.930380657631324e-32 * v1 if v1 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step(t, now, p, unmet, free, change, values, weights, allowed)
            merit = 0.0
            for i in range(1):
                v2 = values[i] * weights[i]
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
            v3 = np.divide(extent_3, extent_2)
            shortest = 9.313225746154785e-10 * ((v3 if v3 < 1.0 else 1.0) if v3 > 0.0 else 1.0)
            while not improves and merit > 0.0 and share > shortest:
                for i in range(4):
                    trial[i] = now[i] + share * change[i]
                _start_step(t, trial, p, unmet, free, unused, tried_values, tried_weights, tried_allowed)
                merit_2 = 0.0
                for i in range(1):
                    v4 = tried_values[i] * weights[i]
                    merit_2 = merit_2 + v4 * v4
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(4):
                    now[i] = trial[i]
        _start_step(t, now, p, unmet, free, change, values, weights, allowed)
        for i in range(1):
            values[i] = 0.0 if abs(values[i]) <= allowed[i] + negligible[i] else values[i]
        missed = 0.0
        for i in range(1):
            missed = missed + abs(values[i])
        is_met = missed == 0.0
        if is_met or attempt == 0:
            for i in range(4):
                y[i] = now[i]
            for i in range(1):
                missed_positions[i] = values[i]
        v5 = 0.05 * (extent if extent > 0.0 else 1.0) if attempt == 0 else -1.7 * nudge
        attempt = attempt + 1
        nudge = v5
    for i in range(4):
        guess_2[i] = y[i]
    extent_2 = 0.0
    for i in range(4):
        extent_2 = np.maximum(extent_2, abs(y[i]))
    attempt_2 = 0
    nudge_2 = 0.0
    is_met_2 = False
    while not is_met_2 and attempt_2 < 10:
        for i in range(4):
            now_2[i] = guess_2[i] + nudge_2 * free[i] * _nudges_2[i]
        _start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        for i in range(1):
            v6 = abs(values_2[i])
            negligible_2[i] = 4.930380657631324e-32 * v6 if v6 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2)
            merit = 0.0
            for i in range(1):
                v7 = values_2[i] * weights_2[i]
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
            v8 = np.divide(extent_4, extent_3)
            shortest = 9.313225746154785e-10 * ((v8 if v8 < 1.0 else 1.0) if v8 > 0.0 else 1.0)
            while not improves and merit > 0.0 and share > shortest:
                for i in range(4):
                    trial_2[i] = now_2[i] + share * change_2[i]
                _start_step_2(t, trial_2, p, unmet, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2)
                merit_2 = 0.0
                for i in range(1):
                    v9 = tried_values_2[i] * weights_2[i]
                    merit_2 = merit_2 + v9 * v9
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(4):
                    now_2[i] = trial_2[i]
        _start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2)
        for i in range(1):
            values_2[i] = 0.0 if abs(values_2[i]) <= allowed_2[i] + negligible_2[i] else values_2[i]
        missed = 0.0
        for i in range(1):
            missed = missed + abs(values_2[i])
        is_met_2 = missed == 0.0
        if is_met_2 or attempt_2 == 0:
            for i in range(4):
                y[i] = now_2[i]
            for i in range(1):
                missed_velocities[i] = values_2[i]
        v10 = 0.05 * (extent_2 if extent_2 > 0.0 else 1.0) if attempt_2 == 0 else -1.7 * nudge_2
        attempt_2 = attempt_2 + 1
        nudge_2 = v10
    missed = 0.0
    for i in range(1):
        missed = missed + abs(missed_positions[i])
    missed_2 = 0.0
    for i in range(1):
        missed_2 = missed_2 + abs(missed_velocities[i])
    return missed + missed_2 == 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    missed_positions = np.empty(1)
    missed_velocities = np.empty(1)
    is_met = _make_consistent(t, y, _free_states, p, missed_positions, missed_velocities)
    return 0 if is_met else -7


def _compute_outputs(t, y, p, out):
    """The outputs."""


def _compute_points(t, y, p, out):
    """The points."""
    theta = y[0]
    x = y[1]
    r = p[2]
    out[0] = 0.0
    out[1] = 0.0
    out[2] = r * np.cos(theta)
    out[3] = r * np.sin(theta)
    out[4] = x
    out[5] = 0.0


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.status = 0
    run.event = 0
    run.steps = 0
    run.evaluations = 0
    run.has_slope = False
    run.t_start = run.t
    run.t_new = run.t
    run.h = 0.0
    run.direction = -1.0 if run.t_end < run.t else 1.0
    run.unmet[0] = 0.0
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
    for i in range(4):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    is_massless = _lacks_inertia(run.t, run.y, run.p, run.unmet)
    if is_massless:
        run.status = -2
    if run.status == 0:
        run.has_slope = False
        for i in range(4):
            run.y_new[i] = run.y[i]
        _project(run.t, run.y, run.p, run.unmet)
        finite_2 = True
        for i in range(4):
            finite_2 = finite_2 and abs(run.y[i]) < math.inf
        if not finite_2:
            # Projecting failed, so keep the state from before.
            for i in range(4):
                run.y[i] = run.y_new[i]
            run.status = -1
    v3 = 1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else run.status)
    run.status = v3 if run.status == 0 else run.status


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(4)
    k3 = np.empty(4)
    k4 = np.empty(4)
    stage = np.empty(4)
    work = 0
    while run.status == 0 and work < run.budget:
        work = work + 1
        if not run.has_slope:
            _derivative(run.t, run.y, run.p, run.unmet, run.slope)
            run.evaluations = run.evaluations + 1
            run.has_slope = True
        run.grid_time = run.t_end if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        run.has_new_slope = False
        v1 = run.t_new - run.t
        v2 = run.direction * run.dt
        v3 = abs(v1 - v2) <= 4.440892098500626e-16 * (abs(run.t) + abs(run.t_start) + run.dt)
        run.h = v2 if v3 else v1
        for i in range(4):
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.unmet, k2)
        for i in range(4):
            stage[i] = run.y[i] + 0.5 * run.h * k2[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.unmet, k3)
        for i in range(4):
            stage[i] = run.y[i] + run.h * k3[i]
        _derivative(run.t_new, stage, run.p, run.unmet, k4)
        for i in range(4):
            run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        run.evaluations = run.evaluations + 3
        if run.status == 0:
            _project(run.t_new, run.y_new, run.p, run.unmet)
        finite = True
        for i in range(4):
            finite = finite and abs(run.y_new[i]) < math.inf
        failure = -2 if run.unmet[0] != 0.0 else (0 if finite else -1)
        run.status = failure
        if run.status == 0:
            for i in range(4):
                run.y[i] = run.y_new[i]
            run.t = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                for i in range(4):
                    run.slope[i] = run.slope_new[i]
            run.grid_index = run.grid_index + (1 if run.t == run.grid_time else 0)
            v4 = 1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else run.status)
            run.status = v4 if run.status == 0 else run.status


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
        self.y = np.zeros(4)
        self.p = np.zeros(4)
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
        self.y_new = np.zeros(4)
        self.slope = np.zeros(4)
        self.slope_new = np.zeros(4)
        self.has_slope = False
        self.has_new_slope = False
        self.unmet = np.zeros(1)
        self.max_steps = 0
        self.budget = 0
        self.term1 = np.zeros(4)
        self.term2 = np.zeros(4)
        self.term3 = np.zeros(4)
        self.grid_index = 0
        self.grid_count = 0
        self.grid_time = 0.0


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
