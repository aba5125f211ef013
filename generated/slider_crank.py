"""Model slider_crank, exported by modelc. Export it again rather than edit it.

    theta'' = 2*(r**2*sin(theta)*cos(theta) - r*(r*cos(theta) - x)*sin(theta))*lambda_rod/J
    x'' = -2*(r*cos(theta) - x)*lambda_rod/m
    -l**2 + r**2*sin(theta)**2 + (-r*cos(theta) + x)**2 = 0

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

STATES = ('theta', 'x', 'theta_dot', 'x_dot')
PARAMS = {'J': 0.1, 'm': 1.0, 'r': 0.3, 'l': 1.0}
OUTPUTS = ()
EVENTS = ()
POINTS = {'axle': 2, 'pin': 2, 'piston': 2}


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


def _motion(t, y, p, mode, dydt):
    """dy/dt, then the multipliers and the guards' rates."""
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
    dydt[4] = -(v23 + v26 + v29)
    v30 = -1.0 if J < 0.0 else 1.0
    v31 = 0.0 if J == 0.0 or m == 0.0 else (-v30 if m < 0.0 else v30)
    mode[0] = v31 if v31 == mode[0] or mode[0] == 2.0 else 0.0


def _derivative(t, y, p, mode, dydt):
    """The right-hand side, dy/dt."""
    observed = np.empty(5)
    _motion(t, y, p, mode, observed)
    for i in range(4):
        dydt[i] = observed[i]


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    mode = np.empty(1)
    mode[0] = 2.0
    _derivative(t, y, p, mode, dydt)
    return 0 if mode[0] != 0.0 else -2


def _correct_positions(t, y, p, mode, size, change):
    """A Newton step, then the relative error before it."""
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
    change[2] = 0.0
    change[3] = 0.0
    change[4] = np.maximum(0.0, 0.0 if v12 == 0.0 else np.divide(abs(v12), v27 + size * (abs(v6) + abs(v3))))


def _correct_velocities(t, y, p, mode, change):
    """The change that meets them, then the relative error left."""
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
    change[0] = 0.0
    change[1] = 0.0
    change[2] = -(v14 + v5 * v16)
    change[3] = -(v15 + v7 * v16)
    change[4] = 0.0


def _project(t, y, p, mode):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(5)
    size = 0.0
    for i in range(2):
        size = np.maximum(size, abs(y[i]))
    count = 0
    error = math.inf
    while (count < 2 or error > 2.220446049250313e-14) and count < 12:
        _correct_positions(t, y, p, mode, size, change)
        for i in range(4):
            y[i] = y[i] + change[i]
        count = count + 1
        error = change[4]
    if error > 1.4901161193847656e-08:
        mode[0] = 0.0
    _correct_velocities(t, y, p, mode, change)
    for i in range(4):
        y[i] = y[i] + change[i]


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    mode = np.empty(1)
    k1 = np.empty(4)
    k2 = np.empty(4)
    k3 = np.empty(4)
    k4 = np.empty(4)
    stage = np.empty(4)
    mode[0] = 2.0
    _derivative(t, y, p, mode, k1)
    for i in range(4):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, mode, k2)
    for i in range(4):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, mode, k3)
    for i in range(4):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, mode, k4)
    for i in range(4):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    _project(t + dt, y, p, mode)
    return 0 if mode[0] != 0.0 else -2


def _declared_state(p, y):
    """The initial values, as declared."""
    r = p[2]
    l = p[3]
    y[0] = 1.0
    y[1] = l + r
    y[2] = 4.0
    y[3] = 0.0


def _assembly_step(t, y, p, mode, free, change, report):
    """A Newton step; the misses, their weights and sizes."""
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
    report[0] = v12
    report[1] = np.divide(1.0, v23) if v23 > 0.0 else 1.0
    report[2] = v29 + np.maximum(np.maximum(0.0, v26), v24) * v23


def _assembly_step_2(t, y, p, mode, free, change, report):
    """A Newton step; the misses, their weights and sizes."""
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
    change[0] = 0.0
    change[1] = 0.0
    change[2] = -(v22 + v6 * v24)
    change[3] = -(v23 + v15 * v24)
    report[0] = v14
    report[1] = np.divide(1.0, v26) if v26 > 0.0 else 1.0
    report[2] = abs(v10) + (abs((v27 + (abs(v8) + v32)) * v2) + abs(v9 * v34)) + v36 + np.maximum(np.maximum(0.0, v29), v27) * v26


def _assemble(t, y, free, p, gaps):
    """Change the free initial values as little as meets the constraints."""
    mode = np.empty(1)
    guess = np.empty(4)
    now = np.empty(4)
    trial = np.empty(4)
    change = np.empty(4)
    other = np.empty(4)
    report = np.empty(3)
    tried = np.empty(3)
    guess_2 = np.empty(4)
    now_2 = np.empty(4)
    trial_2 = np.empty(4)
    change_2 = np.empty(4)
    other_2 = np.empty(4)
    report_2 = np.empty(3)
    tried_2 = np.empty(3)
    mode[0] = 2.0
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
        iteration = 0
        improves = True
        while improves and iteration < 60:
            _assembly_step(t, now, p, mode, free, change, report)
            merit = 0.0
            for i in range(1):
                v1 = report[i] * report[1 + i]
                merit = merit + v1 * v1
            share = 1.0
            improves = False
            iteration = iteration + 1
            while not improves and merit > 0.0 and share > 9.313225746154785e-10:
                for i in range(4):
                    trial[i] = now[i] + share * change[i]
                _assembly_step(t, trial, p, mode, free, other, tried)
                new_merit = 0.0
                for i in range(1):
                    v2 = tried[i] * report[1 + i]
                    new_merit = new_merit + v2 * v2
                improves = new_merit < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(4):
                    now[i] = trial[i]
        _assembly_step(t, now, p, mode, free, change, report)
        for k in range(1):
            report[k] = 0.0 if abs(report[k]) <= 1.4901161193847656e-08 * report[2 + k] + 1e-30 else report[k]
        misses = 0.0
        for i in range(1):
            misses = misses + abs(report[i])
        is_met = misses == 0.0
        if is_met or attempt == 0:
            for i in range(4):
                y[i] = now[i]
            for k in range(1):
                gaps[k] = report[k]
        v3 = 0.05 * (extent if extent > 0.0 else 1.0) if attempt == 0 else -1.7 * nudge
        attempt = attempt + 1
        nudge = v3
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
        iteration = 0
        improves = True
        while improves and iteration < 60:
            _assembly_step_2(t, now_2, p, mode, free, change_2, report_2)
            merit = 0.0
            for i in range(1):
                v4 = report_2[i] * report_2[1 + i]
                merit = merit + v4 * v4
            share = 1.0
            improves = False
            iteration = iteration + 1
            while not improves and merit > 0.0 and share > 9.313225746154785e-10:
                for i in range(4):
                    trial_2[i] = now_2[i] + share * change_2[i]
                _assembly_step_2(t, trial_2, p, mode, free, other_2, tried_2)
                new_merit = 0.0
                for i in range(1):
                    v5 = tried_2[i] * report_2[1 + i]
                    new_merit = new_merit + v5 * v5
                improves = new_merit < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(4):
                    now_2[i] = trial_2[i]
        _assembly_step_2(t, now_2, p, mode, free, change_2, report_2)
        for k in range(1):
            report_2[k] = 0.0 if abs(report_2[k]) <= 1.4901161193847656e-08 * report_2[2 + k] + 1e-30 else report_2[k]
        misses = 0.0
        for i in range(1):
            misses = misses + abs(report_2[i])
        is_met_2 = misses == 0.0
        if is_met_2 or attempt_2 == 0:
            for i in range(4):
                y[i] = now_2[i]
            for k in range(1):
                gaps[1 + k] = report_2[k]
        v6 = 0.05 * (extent_2 if extent_2 > 0.0 else 1.0) if attempt_2 == 0 else -1.7 * nudge_2
        attempt_2 = attempt_2 + 1
        nudge_2 = v6
    misses = 0.0
    for i in range(2):
        misses = misses + abs(gaps[i])
    return misses == 0.0


def _complete_state(t, p, y):
    """Solve for the initial values that constraints decide, if any."""
    gaps = np.empty(2)
    is_met = _assemble(t, y, _free_states, p, gaps)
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
    run.direction = -1.0 if run.t_end < run.t else 1.0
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
    for i in range(4):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    if run.status == 0:
        run.has_slope = False
        _project(run.t, run.y, run.p, run.mode)
    run.status = (1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else 0)) if run.status == 0 else run.status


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
            _derivative(run.t, run.y, run.p, run.mode, run.slope)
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
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.mode, k2)
        for i in range(4):
            stage[i] = run.y[i] + 0.5 * run.h * k2[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.mode, k3)
        for i in range(4):
            stage[i] = run.y[i] + run.h * k3[i]
        _derivative(run.t_new, stage, run.p, run.mode, k4)
        for i in range(4):
            run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        run.evaluations = run.evaluations + 3
        if run.status == 0:
            _project(run.t_new, run.y_new, run.p, run.mode)
        finite = True
        for i in range(4):
            finite = finite and abs(run.y_new[i]) < math.inf
        trouble = (0 if finite else -1) if run.mode[0] != 0.0 else -2
        run.status = trouble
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
            run.status = (1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else 0)) if run.status == 0 else run.status
    if run.status == -1:
        # Not every method evaluates the start of a step, where the cause may lie.
        _derivative(run.t, run.y, run.p, run.mode, run.slope)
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
        self.mode = np.zeros(1)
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
