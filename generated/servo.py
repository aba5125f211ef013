"""Model servo, exported by modelc. Export it again rather than edit it.

    theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
    i' = (V - k*theta' - R*i)/L
    z' = 0
    V' = 0

States:     theta, theta_dot, i, z, V
Parameters: m = 0.5, l = 0.3, g = 9.81, k = 0.5, R = 2, L = 0.02, target = 2, Kp = 20, Ki =
            40, Kd = 2, Vmax = 12, T = 0.01
Events:     sample
Method:     rk4 (the classical Runge-Kutta method)
Cost:       15 operations in the right-hand side

    t, y = servo.simulate(10, dt=0.01)
    y1 = servo.step(0.0, servo.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("theta", "theta_dot", "i", "z", "V")
PARAMS = {
    "m": 0.5,
    "l": 0.3,
    "g": 9.81,
    "k": 0.5,
    "R": 2.0,
    "L": 0.02,
    "target": 2.0,
    "Kp": 20.0,
    "Ki": 40.0,
    "Kd": 2.0,
    "Vmax": 12.0,
    "T": 0.01,
}
OUTPUTS = ()
EVENTS = ("sample",)
POINTS = {"axle": 2, "hand": 2, "target": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, BAD_ARGUMENT = 0, 1, -1, -2, -4, -8


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    theta, theta_dot, i, V = y[0], y[1], y[2], y[4]
    m, l, g, k = p[0], p[1], p[2], p[3]
    R, L = p[4], p[5]
    m_l_squared = m * (l * l)
    dydt[0] = theta_dot
    dydt[1] = k / m_l_squared * i - m * l * g / m_l_squared * np.sin(theta)
    dydt[2] = (V - (R * i + k * theta_dot)) / L
    dydt[3], dydt[4] = 0.0, 0.0


def _lacks_inertia(p):
    """Whether a mass is zero."""
    m, l = p[0], p[1]
    return m == 0.0 or l == 0.0


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return SINGULAR if _lacks_inertia(p) else OK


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
    return SINGULAR if _lacks_inertia(p) else OK


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0], y[1], y[2], y[3] = 0.0, 0.0, 0.0, 0.0
    y[4] = 0.0


def _compute_points(t, y, p, out):
    theta, l, target = y[0], p[1], p[6]
    v1 = 1.3 * l
    out[0], out[1] = 0.0, 0.0
    out[2] = l * np.sin(theta)
    out[3] = -l * np.cos(theta)
    out[4] = v1 * np.sin(target)
    out[5] = -v1 * np.cos(target)


def _schedules(p, out):
    """The start and the period of each clock."""
    T = p[11]
    out[0] = 0.0
    out[1] = T


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    run.events_time = run.elapsed


def _reset(y, p, after):
    """The changes that an event makes to the state."""
    theta, theta_dot, z, target = y[0], y[1], y[3], p[6]
    Kp, Ki, Kd, Vmax = p[7], p[8], p[9], p[10]
    T = p[11]
    target_minus_theta = target - theta
    after[3] = T * target_minus_theta + z
    after[4] = np.maximum(-Vmax, np.minimum(Vmax, Ki * z + Kp * target_minus_theta - Kd * theta_dot))


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    schedules = np.empty(2)
    after = np.empty(5)
    run.origin = run.t if 2.0 * abs(run.t_end - run.t) <= abs(run.t) else 0.0
    run.elapsed = run.t - run.origin
    run.last_elapsed = run.t_end - run.origin
    run.t_start = run.elapsed
    run.t_new = run.elapsed
    run.direction = -1.0 if run.last_elapsed < run.elapsed else 1.0
    run.grid_first = run.elapsed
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
    if _lacks_inertia(run.p):
        run.status = SINGULAR
    run.fired[0] = 0.0
    _schedules(run.p, schedules)
    run.tick_0_period = schedules[1]
    v2 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
    if not (schedules[1] > 2.220446049250313e-16 * v2 / 0.25):
        run.status = BAD_ARGUMENT
        run.event = 1
    v3 = run.origin + run.elapsed
    v4 = abs(v3)
    v5 = np.minimum(1.7763568394002505e-15 * (v4 + abs(schedules[0])), 0.25 * run.tick_0_period)
    v6 = np.maximum(v5, np.minimum(2.220446049250313e-13 * v4, 1e-06 * run.tick_0_period))
    first = -np.floor((v6 - run.direction * (v3 - schedules[0])) / run.tick_0_period)
    v7 = run.origin + run.last_elapsed
    v8 = abs(v7)
    v9 = np.minimum(1.7763568394002505e-15 * (v8 + abs(schedules[0])), 0.25 * run.tick_0_period)
    v10 = np.maximum(v9, np.minimum(2.220446049250313e-13 * v8, 1e-06 * run.tick_0_period))
    first_2 = -np.floor((v10 - run.direction * (v7 - schedules[0])) / run.tick_0_period)
    first_3 = np.maximum(first, 0.0) if run.direction > 0.0 else first
    skipped = 0.0 if run.origin == 0.0 else first_3
    run.tick_0_zero = schedules[0] + run.direction * skipped * schedules[1] - run.origin
    run.tick_0_number = first_3 - skipped
    run.tick_0_end = (first_2 if run.direction > 0.0 else np.minimum(first_2, 1.0)) - skipped
    time = run.tick_0_zero + run.direction * run.tick_0_number * run.tick_0_period
    v11 = 1.7763568394002505e-15 * (abs(run.origin + run.last_elapsed) + abs(run.tick_0_zero))
    v12 = run.direction * (run.last_elapsed - time) <= np.minimum(v11, 0.25 * run.tick_0_period)
    run.tick_0_time = (run.last_elapsed if v12 else time) if run.tick_0_number < run.tick_0_end else math.inf * run.direction
    if run.status == OK:
        run.has_slope = False
        _restart(run)
        if run.fired[0] != 0.0:
            run.fired[0] = 0.0
    v13 = 1.7763568394002505e-15 * (abs(run.origin + run.elapsed) + abs(run.tick_0_zero))
    v14 = run.direction * (run.tick_0_time - run.elapsed) <= np.minimum(v13, 0.25 * run.tick_0_period)
    if run.status == OK and v14:
        run.before_event[:] = run.y
        after[:] = run.y
        v15 = 1.7763568394002505e-15 * (abs(run.origin + run.elapsed) + abs(run.tick_0_zero))
        is_due = run.direction * (run.tick_0_time - run.elapsed) <= np.minimum(v15, 0.25 * run.tick_0_period)
        if is_due:
            run.tick_0_number = run.tick_0_number + 1.0
            time_2 = run.tick_0_zero + run.direction * run.tick_0_number * run.tick_0_period
            v16 = 1.7763568394002505e-15 * (abs(run.origin + run.last_elapsed) + abs(run.tick_0_zero))
            v17 = run.direction * (run.last_elapsed - time_2) <= np.minimum(v16, 0.25 * run.tick_0_period)
            run.tick_0_time = (run.last_elapsed if v17 else time_2) if run.tick_0_number < run.tick_0_end else math.inf * run.direction
            run.has_sampled = True
        if is_due:
            run.fired[0] = 1.0
            _reset(run.before_event, run.p, after)
        finite_2 = True
        for i in range(5):
            finite_2 = finite_2 and abs(after[i]) < math.inf
        if not finite_2:
            run.status = NONFINITE
            after[:] = run.before_event
        run.y[:] = after
        run.has_slope = False
        _restart(run)
        if run.fired[0] != 0.0:
            run.fired[0] = 0.0
    if run.has_sampled:
        run.grid_first = run.elapsed
        v18 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
        shortest_2 = 8.881784197001252e-16 * v18
        if run.dt > shortest_2 and abs(run.dt + abs(run.last_elapsed - run.elapsed)) < math.inf:
            steps = np.divide(abs(run.last_elapsed - run.elapsed), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest_2, run.dt))
            run.grid_index = 1
            run.grid_count = int(-np.floor(-steps))
        else:
            run.status = BAD_ARGUMENT
        run.has_sampled = False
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


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    run.events_time = until
    return False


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


def _handle_events(run):
    """Fire the events found; true if that ends the step."""
    dydt, after = np.empty((2, 5))
    _interpolate(run, run.events_time, run.before_event, dydt)
    after[:] = run.before_event
    ends_step = False
    step_end = run.t_new
    run.t_new = run.events_time
    v1 = 1.7763568394002505e-15 * (abs(run.origin + run.events_time) + abs(run.tick_0_zero))
    is_due = run.direction * (run.tick_0_time - run.events_time) <= np.minimum(v1, 0.25 * run.tick_0_period)
    if is_due:
        run.tick_0_number = run.tick_0_number + 1.0
        time = run.tick_0_zero + run.direction * run.tick_0_number * run.tick_0_period
        v2 = 1.7763568394002505e-15 * (abs(run.origin + run.last_elapsed) + abs(run.tick_0_zero))
        v3 = run.direction * (run.last_elapsed - time) <= np.minimum(v2, 0.25 * run.tick_0_period)
        run.tick_0_time = (run.last_elapsed if v3 else time) if run.tick_0_number < run.tick_0_end else math.inf * run.direction
        run.has_sampled = True
    if is_due:
        run.fired[0] = 1.0
        _reset(run.before_event, run.p, after)
        ends_step = True
    if ends_step or not (run.status == OK):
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
        run.grid_time = run.last_elapsed if run.grid_index >= run.grid_count else run.grid_first + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        v1 = 1.7763568394002505e-15 * (abs(run.origin + run.t_new) + abs(run.tick_0_zero))
        v2 = run.direction * (run.tick_0_time - run.t_new) <= np.minimum(v1, 0.25 * run.tick_0_period)
        run.t_new = run.tick_0_time if v2 else run.t_new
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
        _scan_events(run, run.t_new)
        found = False
    if run.is_scanning:
        v3 = 1.7763568394002505e-15 * (abs(run.origin + run.events_time) + abs(run.tick_0_zero))
        v4 = run.direction * (run.tick_0_time - run.events_time) <= np.minimum(v3, 0.25 * run.tick_0_period)
        found = found or v4
        interrupted = False
        if found or run.events_time == run.last_elapsed:
            ends_step = _handle_events(run)
            interrupted = ends_step
            if not interrupted:
                if run.fired[0] != 0.0:
                    run.fired[0] = 0.0
        if interrupted or run.events_time == run.t_new:
            run.is_scanning = False
            run.y[:] = run.y_new
            run.elapsed = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                run.slope[:] = run.slope_new
            v5 = 1.7763568394002505e-15 * abs(run.origin + run.elapsed)
            v6 = 0.25 * run.dt
            run.grid_index = run.grid_index + (1 if abs(run.elapsed - run.grid_time) <= (v5 if v5 < v6 else v6) else 0)
            if interrupted:
                run.lap_effort = run.lap_effort + 8
            if interrupted:
                run.has_slope = False
                _restart(run)
                if run.fired[0] != 0.0:
                    run.fired[0] = 0.0
            if run.has_sampled:
                run.grid_first = run.elapsed
                v7 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
                shortest = 8.881784197001252e-16 * v7
                if run.dt > shortest and abs(run.dt + abs(run.last_elapsed - run.elapsed)) < math.inf:
                    steps = np.divide(abs(run.last_elapsed - run.elapsed), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest, run.dt))
                    run.grid_index = 1
                    run.grid_count = int(-np.floor(-steps))
                else:
                    run.status = BAD_ARGUMENT
                run.has_sampled = False
            if run.status == OK:
                run.status = DONE if run.elapsed == run.last_elapsed else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)
        v8 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
        run.lap_effort = run.lap_effort + v8
        run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
        if run.status == OK and run.stops > 10000000000:
            run.status = TOO_MANY_STEPS
    run.lap_effort = run.lap_effort + 1
    if run.status == OK and run.lap_effort >= 902527:
        ground = abs(run.events_time - run.lap_began)
        # A pace that is falling is taken to go on falling as much over the same time.
        v9 = np.log(np.divide(run.lap_ground, ground)) * abs(run.last_elapsed - run.events_time)
        folds = v9 / ground
        left = abs(run.last_elapsed - run.events_time) * ((np.exp(folds) - 1.0) / folds if folds > 1.0 else 1.0)
        is_slow = False
        v10 = float(run.steps - run.lap_steps) * left <= float(10000000000 - run.steps) * ground
        is_slow = is_slow or not v10
        run.lap_steps = run.steps
        v11 = float(run.stops - run.lap_stops) * left <= float(10000000000 - run.stops) * ground
        is_slow = is_slow or not v11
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
        term3=np.zeros(5), grid_index=0, grid_count=0, grid_time=0.0, grid_first=0.0,
        fired=np.zeros(1), before_event=np.zeros(5), tick_0_zero=0.0, tick_0_period=0.0,
        tick_0_number=0.0, tick_0_end=0.0, tick_0_time=0.0, has_sampled=False, events_time=0.0,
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
            SINGULAR: "the mass matrix is singular",
            TOO_MANY_STEPS: "the run took too many steps",
            BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding, and so must a period be",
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
