"""Model rolling_disc, exported by modelc. Export it again rather than edit it.

    x'' = lambda_roll_x/m
    y'' = -g*sin(slope) + lambda_roll_y/m
    heading'' = 0
    spin'' = -2*lambda_roll_x*cos(heading)/(m*r) - 2*lambda_roll_y*sin(heading)/(m*r)
    -r*cos(heading)*spin' + x' = 0
    -r*sin(heading)*spin' + y' = 0

States:     x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot
Parameters: m = 1, r = 0.3, g = 9.81, slope = 0.2
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side, some of them in loops

    import rolling_disc
    t, y = rolling_disc.simulate(10, dt=0.01)
    y1 = rolling_disc.step(0.0, rolling_disc.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

import numpy as np

STATES = ('x', 'y', 'heading', 'spin', 'x_dot', 'y_dot', 'heading_dot', 'spin_dot')
PARAMS = {'m': 1.0, 'r': 0.3, 'g': 9.81, 'slope': 0.2}
OUTPUTS = ()
EVENTS = ()
POINTS = {'back': 2, 'front': 2}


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
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
])


_nudges_2 = np.array([
    0.0, 0.0, 0.0, 0.0, -0.9721359549995796, -0.5901699437494745, 0.0, -0.8262379212492643
])


_free_states = np.array([
    1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0
])


def _motion(t, y, p, mode, dydt):
    """dy/dt, then the multipliers and the guards' rates."""
    heading = y[2]
    x_dot = y[4]
    y_dot = y[5]
    heading_dot = y[6]
    spin_dot = y[7]
    m = p[0]
    r = p[1]
    g = p[2]
    slope = p[3]
    v1 = 1.0 / m
    v2 = r * spin_dot
    cos_heading = np.cos(heading)
    v3 = x_dot - v2 * cos_heading
    v4 = r * cos_heading
    v5 = m * (r * r)
    v6 = 0.5 * v5
    v7 = 1.0 / v6
    v8 = v4 * v7
    v9 = v1 + v4 * v8
    v10 = np.divide(1.0, 1.0 if v9 == 0.0 else 1.0000000000958786 * v9)
    sin_heading = np.sin(heading)
    v11 = r * sin_heading
    v12 = v11 * v8
    v13 = v12 * v10
    v14 = y_dot - v2 * sin_heading
    v15 = v11 * v7
    v16 = v1 + v11 * v15
    v17 = 1.0 / ((1.0 if v16 == 0.0 else 1.0000000000958786 * v16) - v13 * v12)
    v18 = (v14 - v13 * v3) * v17
    v19 = v3 * v10 - v13 * v18
    v20 = v1 * v19
    v21 = v8 * v19 + v15 * v18
    v22 = v3 - (v20 + v4 * v21)
    v23 = v1 * v18
    v24 = (v14 - (v23 + v11 * v21) - v13 * v22) * v17
    v25 = v22 * v10 - v13 * v24
    v26 = v20 + v1 * v25
    v27 = v21 + v8 * v25 + v15 * v24
    v28 = v3 - (v26 + v4 * v27)
    v29 = v23 + v1 * v24
    v30 = (v14 - (v29 + v11 * v27) - v13 * v28) * v17
    v31 = v28 * v10 - v13 * v30
    v32 = spin_dot + (v27 + v8 * v31 + v15 * v30)
    v33 = r * v32
    v34 = v33 * (heading_dot * sin_heading)
    v35 = m * g * np.sin(slope) * v1
    v36 = v35 + v33 * (heading_dot * cos_heading)
    v37 = (v36 + v13 * v34) * v17
    v38 = v34 * v10 + v13 * v37
    v39 = v1 * v38
    v40 = v8 * v38 - v15 * v37
    v41 = v34 - (v39 + v4 * v40)
    v42 = v1 * v37
    v43 = (v42 - v11 * v40 - v36 - v13 * v41) * v17
    v44 = v41 * v10 - v13 * v43
    v45 = v39 + v1 * v44
    v46 = v40 + v8 * v44 + v15 * v43
    v47 = v34 - (v45 + v4 * v46)
    v48 = v42 - v1 * v43
    v49 = (v48 - v11 * v46 - v36 - v13 * v47) * v17
    v50 = v47 * v10 - v13 * v49
    dydt[0] = x_dot - (v26 + v1 * v31)
    dydt[1] = y_dot - (v29 + v1 * v30)
    dydt[2] = heading_dot
    dydt[3] = v32
    dydt[4] = -(v45 + v1 * v50)
    dydt[5] = v48 - v1 * v49 - v35
    dydt[6] = 0.0
    dydt[7] = v46 + v8 * v50 + v15 * v49
    dydt[8] = -(v38 + v44 + v50)
    dydt[9] = v37 - v43 - v49
    v51 = 0.25 * v5
    v52 = m < 0.0
    v53 = -1.0 if v52 else 1.0
    v54 = -v53 if v52 else v53
    v55 = -v54 if v51 < 0.0 else v54
    v56 = 0.0 if m == 0.0 or v51 == 0.0 or v6 == 0.0 else (-v55 if v6 < 0.0 else v55)
    mode[0] = v56 if v56 == mode[0] or mode[0] == 2.0 else 0.0


def _derivative(t, y, p, mode, dydt):
    """The right-hand side, dy/dt."""
    observed = np.empty(10)
    _motion(t, y, p, mode, observed)
    for i in range(8):
        dydt[i] = observed[i]


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    mode = np.empty(1)
    mode[0] = 2.0
    _derivative(t, y, p, mode, dydt)
    return 0 if mode[0] != 0.0 else -2


def _correct_velocities(t, y, p, mode, change):
    """The change that meets them, then the relative error left."""
    heading = y[2]
    x_dot = y[4]
    y_dot = y[5]
    heading_dot = y[6]
    spin_dot = y[7]
    m = p[0]
    r = p[1]
    v1 = 1.0 / m
    v2 = r * spin_dot
    cos_heading = np.cos(heading)
    v3 = v2 * cos_heading
    v4 = x_dot - v3
    v5 = r * cos_heading
    v6 = 1.0 / (0.5 * (m * (r * r)))
    v7 = v5 * v6
    v8 = v1 + v5 * v7
    v9 = np.divide(1.0, 1.0 if v8 == 0.0 else 1.0000000000958786 * v8)
    sin_heading = np.sin(heading)
    v10 = r * sin_heading
    v11 = v10 * v7
    v12 = v11 * v9
    v13 = v2 * sin_heading
    v14 = y_dot - v13
    v15 = v10 * v6
    v16 = v1 + v10 * v15
    v17 = 1.0 / ((1.0 if v16 == 0.0 else 1.0000000000958786 * v16) - v12 * v11)
    v18 = (v14 - v12 * v4) * v17
    v19 = v4 * v9 - v12 * v18
    v20 = v1 * v19
    v21 = v7 * v19 + v15 * v18
    v22 = v4 - (v20 + v5 * v21)
    v23 = v1 * v18
    v24 = (v14 - (v23 + v10 * v21) - v12 * v22) * v17
    v25 = v22 * v9 - v12 * v24
    v26 = v20 + v1 * v25
    v27 = v21 + v7 * v25 + v15 * v24
    v28 = v4 - (v26 + v5 * v27)
    v29 = v23 + v1 * v24
    v30 = (v14 - (v29 + v10 * v27) - v12 * v28) * v17
    v31 = v28 * v9 - v12 * v30
    v32 = v26 + v1 * v31
    v33 = v29 + v1 * v30
    v34 = v27 + v7 * v31 + v15 * v30
    v35 = v4 - (v32 + v5 * v34)
    v36 = abs(x_dot)
    v37 = abs(spin_dot)
    v38 = abs(v2) + (abs(abs(r) * spin_dot) + abs(r * v37))
    v39 = abs(heading)
    v40 = abs(v38 * cos_heading) + abs(v2 * (abs(cos_heading) + abs(-v39 * sin_heading)))
    v41 = abs(y_dot)
    v42 = v36 + v41 + abs(heading_dot) + v37
    v43 = 0.0 if v35 == 0.0 else np.divide(abs(v35), v36 + (abs(v3) + v40) + v42 * (1.0 + abs(-v5)))
    v44 = v14 - (v33 + v10 * v34)
    v45 = abs(v38 * sin_heading) + abs(v2 * (abs(sin_heading) + abs(v39 * cos_heading)))
    v46 = 0.0 if v44 == 0.0 else np.divide(abs(v44), v41 + (abs(v13) + v45) + v42 * (1.0 + abs(-v10)))
    change[0] = 0.0
    change[1] = 0.0
    change[2] = 0.0
    change[3] = 0.0
    change[4] = -v32
    change[5] = -v33
    change[6] = 0.0
    change[7] = v34
    change[8] = np.maximum(np.maximum(0.0, v43), v46)


def _project(t, y, p, mode):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(9)
    _correct_velocities(t, y, p, mode, change)
    for i in range(8):
        y[i] = y[i] + change[i]
    if change[8] > 0.0001:
        mode[0] = 0.0


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    mode = np.empty(1)
    k1 = np.empty(8)
    k2 = np.empty(8)
    k3 = np.empty(8)
    k4 = np.empty(8)
    stage = np.empty(8)
    mode[0] = 2.0
    _derivative(t, y, p, mode, k1)
    for i in range(8):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, mode, k2)
    for i in range(8):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, mode, k3)
    for i in range(8):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, mode, k4)
    for i in range(8):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    _project(t + dt, y, p, mode)
    return 0 if mode[0] != 0.0 else -2


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0] = 0.0
    y[1] = 0.0
    y[2] = 0.0
    y[3] = 0.0
    y[4] = 0.0
    y[5] = 0.0
    y[6] = 1.0
    y[7] = 2.0


def _assembly_step(t, y, p, mode, free, change, report):
    """A Newton step; the misses, their weights and sizes."""
    change[0] = 0.0
    change[1] = 0.0
    change[2] = 0.0
    change[3] = 0.0
    change[4] = 0.0
    change[5] = 0.0
    change[6] = 0.0
    change[7] = 0.0
    report[0] = 0.0
    report[1] = 0.0
    report[2] = 1.0
    report[3] = 1.0
    report[4] = 0.0
    report[5] = 0.0


def _assembly_step_2(t, y, p, mode, free, change, report):
    """A Newton step; the misses, their weights and sizes."""
    heading = y[2]
    x_dot = y[4]
    y_dot = y[5]
    spin_dot = y[7]
    r = p[1]
    v1 = r * spin_dot
    cos_heading = np.cos(heading)
    v2 = v1 * cos_heading
    v3 = x_dot - v2
    v4 = r * cos_heading
    v5 = v4 * free[7]
    v6 = free[4] * free[4] + v5 * v5
    v7 = np.divide(1.0, 1.0 if v6 == 0.0 else 1.0000000000958786 * v6)
    sin_heading = np.sin(heading)
    v8 = r * sin_heading
    v9 = v8 * free[7]
    v10 = v9 * v5
    v11 = v10 * v7
    v12 = v1 * sin_heading
    v13 = y_dot - v12
    v14 = free[5] * free[5] + v9 * v9
    v15 = 1.0 / ((1.0 if v14 == 0.0 else 1.0000000000958786 * v14) - v11 * v10)
    v16 = (v13 - v11 * v3) * v15
    v17 = v3 * v7 - v11 * v16
    v18 = free[4] * v17
    v19 = v5 * v17 + v9 * v16
    v20 = v3 - (free[4] * v18 + v5 * v19)
    v21 = free[5] * v16
    v22 = (v13 - (free[5] * v21 + v9 * v19) - v11 * v20) * v15
    v23 = v20 * v7 - v11 * v22
    v24 = v18 + free[4] * v23
    v25 = v19 + v5 * v23 + v9 * v22
    v26 = v3 - (free[4] * v24 + v5 * v25)
    v27 = v21 + free[5] * v22
    v28 = (v13 - (free[5] * v27 + v9 * v25) - v11 * v26) * v15
    v29 = v26 * v7 - v11 * v28
    v30 = 1.0 + abs(-v4)
    v31 = 1.0 + abs(-v8)
    v32 = abs(x_dot)
    v33 = abs(spin_dot)
    v34 = abs(v1) + (abs(abs(r) * spin_dot) + abs(r * v33))
    v35 = abs(heading)
    v36 = abs(v34 * cos_heading) + abs(v1 * (abs(cos_heading) + abs(-v35 * sin_heading)))
    v37 = abs(y_dot)
    v38 = np.maximum(np.maximum(np.maximum(0.0, v32), v37), v33)
    v39 = abs(v34 * sin_heading) + abs(v1 * (abs(sin_heading) + abs(v35 * cos_heading)))
    change[0] = 0.0
    change[1] = 0.0
    change[2] = 0.0
    change[3] = 0.0
    change[4] = -(v24 + free[4] * v29)
    change[5] = -(v27 + free[5] * v28)
    change[6] = 0.0
    change[7] = v25 + v5 * v29 + v9 * v28
    report[0] = v3
    report[1] = v13
    report[2] = np.divide(1.0, v30) if v30 > 0.0 else 1.0
    report[3] = np.divide(1.0, v31) if v31 > 0.0 else 1.0
    report[4] = v32 + (abs(v2) + v36) + v38 * v30
    report[5] = v37 + (abs(v12) + v39) + v38 * v31


def _assemble(t, y, free, p, gaps):
    """Change the free initial values as little as meets the constraints."""
    mode = np.empty(1)
    guess = np.empty(8)
    now = np.empty(8)
    trial = np.empty(8)
    change = np.empty(8)
    other = np.empty(8)
    report = np.empty(6)
    tried = np.empty(6)
    guess_2 = np.empty(8)
    now_2 = np.empty(8)
    trial_2 = np.empty(8)
    change_2 = np.empty(8)
    other_2 = np.empty(8)
    report_2 = np.empty(6)
    tried_2 = np.empty(6)
    mode[0] = 2.0
    for i in range(8):
        guess[i] = y[i]
    extent = 0.0
    for i in range(8):
        extent = np.maximum(extent, abs(y[i]))
    attempt = 0
    nudge = 0.0
    is_met = False
    while not is_met and attempt < 10:
        for i in range(8):
            now[i] = guess[i] + nudge * free[i] * _nudges[i]
        iteration = 0
        improves = True
        while improves and iteration < 60:
            _assembly_step(t, now, p, mode, free, change, report)
            merit = 0.0
            for i in range(2):
                v1 = report[i] * report[2 + i]
                merit = merit + v1 * v1
            share = 1.0
            improves = False
            iteration = iteration + 1
            while not improves and merit > 0.0 and share > 9.313225746154785e-10:
                for i in range(8):
                    trial[i] = now[i] + share * change[i]
                _assembly_step(t, trial, p, mode, free, other, tried)
                new_merit = 0.0
                for i in range(2):
                    v2 = tried[i] * report[2 + i]
                    new_merit = new_merit + v2 * v2
                improves = new_merit < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(8):
                    now[i] = trial[i]
        _assembly_step(t, now, p, mode, free, change, report)
        for k in range(2):
            report[k] = 0.0 if abs(report[k]) <= 1.4901161193847656e-08 * report[4 + k] + 1e-30 else report[k]
        misses = 0.0
        for i in range(2):
            misses = misses + abs(report[i])
        is_met = misses == 0.0
        if is_met or attempt == 0:
            for i in range(8):
                y[i] = now[i]
            for k in range(2):
                gaps[k] = report[k]
        v3 = 0.05 * (extent if extent > 0.0 else 1.0) if attempt == 0 else -1.7 * nudge
        attempt = attempt + 1
        nudge = v3
    for i in range(8):
        guess_2[i] = y[i]
    extent_2 = 0.0
    for i in range(8):
        extent_2 = np.maximum(extent_2, abs(y[i]))
    attempt_2 = 0
    nudge_2 = 0.0
    is_met_2 = False
    while not is_met_2 and attempt_2 < 10:
        for i in range(8):
            now_2[i] = guess_2[i] + nudge_2 * free[i] * _nudges_2[i]
        iteration = 0
        improves = True
        while improves and iteration < 60:
            _assembly_step_2(t, now_2, p, mode, free, change_2, report_2)
            merit = 0.0
            for i in range(2):
                v4 = report_2[i] * report_2[2 + i]
                merit = merit + v4 * v4
            share = 1.0
            improves = False
            iteration = iteration + 1
            while not improves and merit > 0.0 and share > 9.313225746154785e-10:
                for i in range(8):
                    trial_2[i] = now_2[i] + share * change_2[i]
                _assembly_step_2(t, trial_2, p, mode, free, other_2, tried_2)
                new_merit = 0.0
                for i in range(2):
                    v5 = tried_2[i] * report_2[2 + i]
                    new_merit = new_merit + v5 * v5
                improves = new_merit < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(8):
                    now_2[i] = trial_2[i]
        _assembly_step_2(t, now_2, p, mode, free, change_2, report_2)
        for k in range(2):
            report_2[k] = 0.0 if abs(report_2[k]) <= 1.4901161193847656e-08 * report_2[4 + k] + 1e-30 else report_2[k]
        misses = 0.0
        for i in range(2):
            misses = misses + abs(report_2[i])
        is_met_2 = misses == 0.0
        if is_met_2 or attempt_2 == 0:
            for i in range(8):
                y[i] = now_2[i]
            for k in range(2):
                gaps[2 + k] = report_2[k]
        v6 = 0.05 * (extent_2 if extent_2 > 0.0 else 1.0) if attempt_2 == 0 else -1.7 * nudge_2
        attempt_2 = attempt_2 + 1
        nudge_2 = v6
    misses = 0.0
    for i in range(4):
        misses = misses + abs(gaps[i])
    return misses == 0.0


def _complete_state(t, p, y):
    """Solve for the initial values that constraints decide, if any."""
    gaps = np.empty(4)
    is_met = _assemble(t, y, _free_states, p, gaps)
    return 0 if is_met else -7


def _compute_outputs(t, y, p, out):
    """The outputs."""


def _compute_points(t, y, p, out):
    """The points."""
    x = y[0]
    y_2 = y[1]
    heading = y[2]
    r = p[1]
    v1 = r * np.cos(heading)
    v2 = r * np.sin(heading)
    out[0] = x - v1
    out[1] = y_2 - v2
    out[2] = v1 + x
    out[3] = v2 + y_2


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
    for i in range(8):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    if run.status == 0:
        run.has_slope = False
        _project(run.t, run.y, run.p, run.mode)
    run.status = (1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else 0)) if run.status == 0 else run.status


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(8)
    k3 = np.empty(8)
    k4 = np.empty(8)
    stage = np.empty(8)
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
        for i in range(8):
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.mode, k2)
        for i in range(8):
            stage[i] = run.y[i] + 0.5 * run.h * k2[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.mode, k3)
        for i in range(8):
            stage[i] = run.y[i] + run.h * k3[i]
        _derivative(run.t_new, stage, run.p, run.mode, k4)
        for i in range(8):
            run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        run.evaluations = run.evaluations + 3
        if run.status == 0:
            _project(run.t_new, run.y_new, run.p, run.mode)
        finite = True
        for i in range(8):
            finite = finite and abs(run.y_new[i]) < math.inf
        trouble = (0 if finite else -1) if run.mode[0] != 0.0 else -2
        run.status = trouble
        if run.status == 0:
            for i in range(8):
                run.y[i] = run.y_new[i]
            run.t = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                for i in range(8):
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
        self.y = np.zeros(8)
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
        self.y_new = np.zeros(8)
        self.slope = np.zeros(8)
        self.slope_new = np.zeros(8)
        self.has_slope = False
        self.has_new_slope = False
        self.mode = np.zeros(1)
        self.max_steps = 0
        self.budget = 0
        self.term1 = np.zeros(8)
        self.term2 = np.zeros(8)
        self.term3 = np.zeros(8)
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
