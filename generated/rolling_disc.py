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

    import rolling_disc
    t, y = rolling_disc.simulate(10, dt=0.01)
    y1 = rolling_disc.step(0.0, rolling_disc.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

import numpy as np

STATES = ("x", "y", "heading", "spin", "x_dot", "y_dot", "heading_dot", "spin_dot")
PARAMS = {"m": 1.0, "r": 0.3, "g": 9.81, "slope": 0.2}
OUTPUTS = ()
EVENTS = ()
POINTS = {"back": 2, "front": 2}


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


def _motion(t, y, p, unmet, dydt, multipliers):
    """dy/dt, the multipliers, and the rates of the guards."""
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
    v5 = 1.0 / (0.5 * (m * (r * r)))
    v6 = v4 * v5
    v7 = v1 + v4 * v6
    v8 = np.divide(1.0, 1.0 if v7 == 0.0 else 1.0000000000958786 * v7)
    sin_heading = np.sin(heading)
    v9 = r * sin_heading
    v10 = v9 * v6
    v11 = v10 * v8
    v12 = y_dot - v2 * sin_heading
    v13 = v9 * v5
    v14 = v1 + v9 * v13
    v15 = 1.0 / ((1.0 if v14 == 0.0 else 1.0000000000958786 * v14) - v11 * v10)
    v16 = (v12 - v11 * v3) * v15
    v17 = v3 * v8 - v11 * v16
    v18 = v1 * v17
    v19 = v6 * v17 + v13 * v16
    v20 = v3 - (v18 + v4 * v19)
    v21 = v1 * v16
    v22 = (v12 - (v21 + v9 * v19) - v11 * v20) * v15
    v23 = v20 * v8 - v11 * v22
    v24 = v18 + v1 * v23
    v25 = v19 + v6 * v23 + v13 * v22
    v26 = v3 - (v24 + v4 * v25)
    v27 = v21 + v1 * v22
    v28 = (v12 - (v27 + v9 * v25) - v11 * v26) * v15
    v29 = v26 * v8 - v11 * v28
    v30 = spin_dot + (v25 + v6 * v29 + v13 * v28)
    v31 = r * v30
    v32 = v31 * (heading_dot * sin_heading)
    v33 = m * g * np.sin(slope) * v1
    v34 = v33 + v31 * (heading_dot * cos_heading)
    v35 = (v34 + v11 * v32) * v15
    v36 = v32 * v8 + v11 * v35
    v37 = v1 * v36
    v38 = v6 * v36 - v13 * v35
    v39 = v32 - (v37 + v4 * v38)
    v40 = v1 * v35
    v41 = (v40 - v9 * v38 - v34 - v11 * v39) * v15
    v42 = v39 * v8 - v11 * v41
    v43 = v37 + v1 * v42
    v44 = v38 + v6 * v42 + v13 * v41
    v45 = v32 - (v43 + v4 * v44)
    v46 = v40 - v1 * v41
    v47 = (v46 - v9 * v44 - v34 - v11 * v45) * v15
    v48 = v45 * v8 - v11 * v47
    dydt[0] = x_dot - (v24 + v1 * v29)
    dydt[1] = y_dot - (v27 + v1 * v28)
    dydt[2] = heading_dot
    dydt[3] = v30
    dydt[4] = -(v43 + v1 * v48)
    dydt[5] = v46 - v1 * v47 - v33
    dydt[6] = 0.0
    dydt[7] = v44 + v6 * v48 + v13 * v47
    multipliers[0] = -(v36 + v42 + v48)
    multipliers[1] = v35 - v41 - v47


def _derivative(t, y, p, unmet, dydt):
    """The right-hand side, dy/dt."""
    multipliers = np.empty(2)
    _motion(t, y, p, unmet, dydt, multipliers)


def _lacks_inertia(t, y, p, unmet):
    """Whether a mass is zero."""
    m = p[0]
    r = p[1]
    v1 = m == 0.0
    v2 = v1 or r == 0.0
    return v1 or v2 or v2


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    unmet = np.empty(1)
    unmet[0] = 0.0
    _derivative(t, y, p, unmet, dydt)
    is_massless = _lacks_inertia(t, y, p, unmet)
    return -2 if is_massless else (-2 if unmet[0] != 0.0 else 0)


def _correct_velocities(t, y, p, unmet, change, error):
    """Their change, and the relative error after it."""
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
    change[0] = -v32
    change[1] = -v33
    change[2] = 0.0
    change[3] = v34
    error[0] = np.maximum(np.maximum(0.0, v43), v46)


def _project(t, y, p, unmet):
    """Move the state onto the constraints: positions, then velocities."""
    change = np.empty(8)
    error = np.empty(1)
    _correct_velocities(t, y, p, unmet, change, error)
    for i in range(4):
        y[4 + i] = y[4 + i] + change[i]
    if error[0] > 0.0001:
        unmet[0] = 1.0


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    unmet = np.empty(1)
    k1 = np.empty(8)
    k2 = np.empty(8)
    k3 = np.empty(8)
    k4 = np.empty(8)
    stage = np.empty(8)
    unmet[0] = 0.0
    _derivative(t, y, p, unmet, k1)
    for i in range(8):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, unmet, k2)
    for i in range(8):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, unmet, k3)
    for i in range(8):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, unmet, k4)
    for i in range(8):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    _project(t + dt, y, p, unmet)
    is_massless = _lacks_inertia(t, y, p, unmet)
    return -2 if is_massless else (-2 if unmet[0] != 0.0 else 0)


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


def _start_step(t, y, p, unmet, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
    change[0] = 0.0
    change[1] = 0.0
    change[2] = 0.0
    change[3] = 0.0
    change[4] = 0.0
    change[5] = 0.0
    change[6] = 0.0
    change[7] = 0.0
    values[0] = 0.0
    weights[0] = 1.0
    allowed[0] = 0.0
    values[1] = 0.0
    weights[1] = 1.0
    allowed[1] = 0.0


def _start_step_2(t, y, p, unmet, free, change, values, weights, allowed):
    """A Newton step, and the residuals before it."""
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
    v31 = abs(x_dot)
    v32 = abs(spin_dot)
    v33 = abs(v1) + (abs(abs(r) * spin_dot) + abs(r * v32))
    v34 = abs(heading)
    v35 = abs(v33 * cos_heading) + abs(v1 * (abs(cos_heading) + abs(-v34 * sin_heading)))
    v36 = abs(y_dot)
    v37 = np.maximum(np.maximum(np.maximum(0.0, v31), v36), v32)
    v38 = 1.0 + abs(-v8)
    v39 = abs(v33 * sin_heading) + abs(v1 * (abs(sin_heading) + abs(v34 * cos_heading)))
    change[0] = 0.0
    change[1] = 0.0
    change[2] = 0.0
    change[3] = 0.0
    change[4] = -(v24 + free[4] * v29)
    change[5] = -(v27 + free[5] * v28)
    change[6] = 0.0
    change[7] = v25 + v5 * v29 + v9 * v28
    values[0] = v3
    weights[0] = np.divide(1.0, v30) if v30 > 0.0 else 1.0
    allowed[0] = 1.4901161193847656e-08 * (v31 + (abs(v2) + v35) + v37 * v30)
    values[1] = v13
    weights[1] = np.divide(1.0, v38) if v38 > 0.0 else 1.0
    allowed[1] = 1.4901161193847656e-08 * (v36 + (abs(v12) + v39) + v37 * v38)


def _make_consistent(t, y, free, p, missed_positions, missed_velocities):
    """Change the free initial values as little as is needed."""
    unmet = np.empty(1)
    guess = np.empty(8)
    now = np.empty(8)
    trial = np.empty(8)
    change = np.empty(8)
    unused = np.empty(8)
    values = np.empty(2)
    weights = np.empty(2)
    allowed = np.empty(2)
    tried_values = np.empty(2)
    tried_weights = np.empty(2)
    tried_allowed = np.empty(2)
    negligible = np.empty(2)
    guess_2 = np.empty(8)
    now_2 = np.empty(8)
    trial_2 = np.empty(8)
    change_2 = np.empty(8)
    unused_2 = np.empty(8)
    values_2 = np.empty(2)
    weights_2 = np.empty(2)
    allowed_2 = np.empty(2)
    tried_values_2 = np.empty(2)
    tried_weights_2 = np.empty(2)
    tried_allowed_2 = np.empty(2)
    negligible_2 = np.empty(2)
    unmet[0] = 0.0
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
        _start_step(t, now, p, unmet, free, change, values, weights, allowed)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        for i in range(2):
            v1 = abs(values[i])
            negligible[i] = 4.930380657631324e-32 * v1 if v1 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step(t, now, p, unmet, free, change, values, weights, allowed)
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
            v3 = np.divide(extent_3, extent_2)
            shortest = 9.313225746154785e-10 * ((v3 if v3 < 1.0 else 1.0) if v3 > 0.0 else 1.0)
            while not improves and merit > 0.0 and share > shortest:
                for i in range(8):
                    trial[i] = now[i] + share * change[i]
                _start_step(t, trial, p, unmet, free, unused, tried_values, tried_weights, tried_allowed)
                merit_2 = 0.0
                for i in range(2):
                    v4 = tried_values[i] * weights[i]
                    merit_2 = merit_2 + v4 * v4
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(8):
                    now[i] = trial[i]
        _start_step(t, now, p, unmet, free, change, values, weights, allowed)
        for i in range(2):
            values[i] = 0.0 if abs(values[i]) <= allowed[i] + negligible[i] else values[i]
        missed = 0.0
        for i in range(2):
            missed = missed + abs(values[i])
        is_met = missed == 0.0
        if is_met or attempt == 0:
            for i in range(8):
                y[i] = now[i]
            for i in range(2):
                missed_positions[i] = values[i]
        v5 = 0.05 * (extent if extent > 0.0 else 1.0) if attempt == 0 else -1.7 * nudge
        attempt = attempt + 1
        nudge = v5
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
        _start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2)
        # Where every size is zero, a miss passes once it is negligible beside the first.
        for i in range(2):
            v6 = abs(values_2[i])
            negligible_2[i] = 4.930380657631324e-32 * v6 if v6 < math.inf else 0.0
        iteration = 0
        improves = True
        while improves and iteration < 160:
            _start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2)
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
            v8 = np.divide(extent_4, extent_3)
            shortest = 9.313225746154785e-10 * ((v8 if v8 < 1.0 else 1.0) if v8 > 0.0 else 1.0)
            while not improves and merit > 0.0 and share > shortest:
                for i in range(8):
                    trial_2[i] = now_2[i] + share * change_2[i]
                _start_step_2(t, trial_2, p, unmet, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2)
                merit_2 = 0.0
                for i in range(2):
                    v9 = tried_values_2[i] * weights_2[i]
                    merit_2 = merit_2 + v9 * v9
                improves = merit_2 < (1.0 - 0.1 * share) * merit
                share = 0.5 * share
            if improves:
                for i in range(8):
                    now_2[i] = trial_2[i]
        _start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2)
        for i in range(2):
            values_2[i] = 0.0 if abs(values_2[i]) <= allowed_2[i] + negligible_2[i] else values_2[i]
        missed = 0.0
        for i in range(2):
            missed = missed + abs(values_2[i])
        is_met_2 = missed == 0.0
        if is_met_2 or attempt_2 == 0:
            for i in range(8):
                y[i] = now_2[i]
            for i in range(2):
                missed_velocities[i] = values_2[i]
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
    missed_positions = np.empty(2)
    missed_velocities = np.empty(2)
    is_met = _make_consistent(t, y, _free_states, p, missed_positions, missed_velocities)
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
    for i in range(8):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    is_massless = _lacks_inertia(run.t, run.y, run.p, run.unmet)
    if is_massless:
        run.status = -2
    if run.status == 0:
        run.has_slope = False
        for i in range(8):
            run.y_new[i] = run.y[i]
        _project(run.t, run.y, run.p, run.unmet)
        finite_2 = True
        for i in range(8):
            finite_2 = finite_2 and abs(run.y[i]) < math.inf
        if not finite_2:
            # Projecting failed, so keep the state from before.
            for i in range(8):
                run.y[i] = run.y_new[i]
            run.status = -1
    v3 = 1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else run.status)
    run.status = v3 if run.status == 0 else run.status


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
        for i in range(8):
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.unmet, k2)
        for i in range(8):
            stage[i] = run.y[i] + 0.5 * run.h * k2[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.unmet, k3)
        for i in range(8):
            stage[i] = run.y[i] + run.h * k3[i]
        _derivative(run.t_new, stage, run.p, run.unmet, k4)
        for i in range(8):
            run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        run.evaluations = run.evaluations + 3
        if run.status == 0:
            _project(run.t_new, run.y_new, run.p, run.unmet)
        finite = True
        for i in range(8):
            finite = finite and abs(run.y_new[i]) < math.inf
        failure = -2 if run.unmet[0] != 0.0 else (0 if finite else -1)
        run.status = failure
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
        self.unmet = np.zeros(1)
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
