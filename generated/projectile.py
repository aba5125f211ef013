"""Model projectile, exported by modelc. Export it again rather than edit it.

    x'' = 0
    y'' = -g

States:     x, y, x_dot, y_dot
Parameters: m = 1, g = 9.81, v0 = 20, angle = 0.785398163397
Events:     landing
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side

    t, y = projectile.simulate(10, dt=0.01)
    y1 = projectile.step(0.0, projectile.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("x", "y", "x_dot", "y_dot")
PARAMS = {"m": 1.0, "g": 9.81, "v0": 20.0, "angle": 0.7853981633974483}
OUTPUTS = ()
EVENTS = ("landing",)
POINTS = {"ball": 2}
OK, DONE, STOPPED, NONFINITE, SINGULAR, TOO_MANY_STEPS, TOO_MANY_EVENTS, BAD_ARGUMENT = 0, 1, 2, -1, -2, -4, -5, -8


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    x_dot, y_dot, g = y[2], y[3], p[1]
    dydt[0] = x_dot
    dydt[1] = y_dot
    dydt[2] = 0.0
    dydt[3] = -g


def _lacks_inertia(p):
    """Whether a mass is zero."""
    m = p[0]
    return m == 0.0


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return SINGULAR if _lacks_inertia(p) else OK


def _method_step(y, dt, p, k1):
    """One step of the classical Runge-Kutta method, in place."""
    k2, k3, k4, stage = np.empty((4, 4, *y.shape[1:]))
    stage[:] = y + 0.5 * dt * k1
    _derivative(stage, p, k2)
    stage[:] = y + 0.5 * dt * k2
    _derivative(stage, p, k3)
    stage[:] = y + dt * k3
    _derivative(stage, p, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _take_step(t, y, dt, p):
    k1 = np.empty((4, *y.shape[1:]))
    _derivative(y, p, k1)
    _method_step(y, dt, p, k1)
    return SINGULAR if _lacks_inertia(p) else OK


def _declared_state(p, y):
    """The initial values, as declared."""
    v0, angle = p[2], p[3]
    y[0], y[1] = 0.0, 0.0
    y[2] = v0 * np.cos(angle)
    y[3] = v0 * np.sin(angle)


def _compute_points(t, y, p, out):
    x, y_2 = y[0], y[1]
    out[0] = x
    out[1] = y_2


def _measure_crossing(y, dydt, value, slope, size):
    """Each guard's value, slope and size."""
    y_2 = y[1]
    value[0] = y_2
    slope[0] = dydt[1]
    size[0] = abs(y_2)


def _watch(y, dydt, crossing_value, crossing_slope, crossing_size):
    """Each guard, or for one that is held, the load that holds it."""
    _measure_crossing(y, dydt, crossing_value, crossing_slope, crossing_size)


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    _derivative(run.y, run.p, run.slope)
    _watch(run.y, run.slope, run.crossing_value, run.crossing_slope, run.crossing_size)
    run.events_time = run.elapsed
    run.events_piece = math.inf
    v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.crossing_slope[0])
    v2 = 8.0 * (2.220446049250313e-16 * run.crossing_size[0] + v1)
    run.crossing_band[0] = np.maximum(run.crossing_band[0], v2 if v2 < math.inf else 0.0)
    v3 = abs(run.crossing_value[0]) <= run.crossing_band[0] and run.crossing_side[0] * run.crossing_value[0] <= 0.0
    run.crossing_side[0] = 0.0 if v3 or run.crossing_value[0] != run.crossing_value[0] else np.sign(run.crossing_value[0])
    run.crossing_heading[0] = 0.0
    v4 = run.crossing_side[0] > 0.0
    v5 = run.crossing_side[0] < 0.0
    run.crossing_low[0] = 2.2250738585072014e-308 if v4 else (-math.inf if v5 else -run.crossing_band[0])
    run.crossing_high[0] = -2.2250738585072014e-308 if v5 else (math.inf if v4 else run.crossing_band[0])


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
    for i in range(4):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = NONFINITE
    if _lacks_inertia(run.p):
        run.status = SINGULAR
    run.crossing_band[0] = 0.0
    run.crossing_side[0] = 0.0
    run.crossing_heading[0] = 0.0
    run.fired[0] = 0.0
    run.events_piece = math.inf
    if run.status == OK:
        run.has_slope = False
        _restart(run)
        if run.fired[0] != 0.0:
            run.fired[0] = 0.0
    if run.status == OK:
        run.status = DONE if run.elapsed == run.last_elapsed else OK


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative(run.y_new, run.p, run.slope_new)
    run.has_new_slope = True
    for i in range(4):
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
    for i in range(4):
        v1 = 1.0 - theta
        v2 = run.term2[i] + theta * run.term3[i]
        v3 = run.term1[i] + v1 * v2
        y[i] = run.y[i] + theta * v3
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse
    if time == run.t_new:
        y[:] = run.y_new


def _probe(run, time, crossing_value, crossing_slope, crossing_size):
    """What is watched, at a time within the step."""
    y, dydt = np.empty((2, 4))
    _interpolate(run, time, y, dydt)
    _watch(y, dydt, crossing_value, crossing_slope, crossing_size)


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    end_value, end_slope, end_size, middle_value, middle_slope, middle_size = np.empty((6, 1))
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
        v2 = np.minimum(abs(run.crossing_value[0] - run.crossing_low[0]), abs(run.crossing_value[0] - run.crossing_high[0]))
        v3 = run.crossing_value[0] + 0.3333333333333333 * (width * run.crossing_slope[0])
        v4 = end_value[0] - run.crossing_value[0]
        v5 = v2 + abs(v3 - run.crossing_value[0]) <= 1e-06 * abs(v4)
        v6 = middle_value[0] + 0.3 * v4
        v7 = end_value[0] - 0.3333333333333333 * (width * end_slope[0])
        v8 = 0.14213562373095048 * run.crossing_slope[0] - 0.10050506338833469 * end_slope[0]
        v9 = middle_value[0] - (run.crossing_value[0] + 0.3725830020304794 * v4 + width * v8)
        v10 = 4.0 * abs(v9) - 3.552713678800501e-15 * (end_size[0] + abs(run.crossing_value[0]))
        v11 = np.minimum(v3, v7) - v10 < run.crossing_low[0] or np.maximum(v3, v7) + v10 > run.crossing_high[0]
        v12 = (v5 and (v6 < run.crossing_low[0] or v6 > run.crossing_high[0])) or (not v5 and v11)
        v13 = run.crossing_value[0] == run.crossing_value[0]
        v14 = middle_value[0] == middle_value[0]
        v15 = end_value[0] == end_value[0]
        v16 = is_clear and not (v12 or ((v13 or v14 or v15) and not (v13 and v14 and v15)))
        v17 = end_value[0] < run.crossing_low[0]
        v18 = v17 or end_value[0] > run.crossing_high[0]
        v19 = (run.crossing_low[0] if v17 else run.crossing_high[0]) - run.crossing_value[0]
        v20 = v19 / v4
        v21 = 0.5 if v5 else (np.minimum(np.maximum(v20, 1e-06), 1.0) if v20 > 0.0 else 0.001)
        is_clear = v16 and not v18
        share = np.minimum(share, v21) if v18 else share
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
            run.crossing_value[0] = end_value[0]
            run.crossing_slope[0] = end_slope[0]
            run.crossing_size[0] = end_size[0]
            if bracket < math.inf and length > finest:
                # Near a crossing, Newton's method converges faster than the secant.
                soonest = math.inf
                v22 = run.direction * run.crossing_slope[0]
                v23 = (run.crossing_low[0] if v22 < 0.0 else run.crossing_high[0]) - run.crossing_value[0]
                v24 = v23 / v22
                soonest = v24 if v24 >= 0.0 and soonest > v24 else soonest
                aim = soonest * (1.0 - np.divide(soonest, bracket)) - 0.5 * finest if soonest < 0.2 * length else math.inf
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time this fails.
                # If such aims leave most of the bracket, aim ever further past it.
                creeps = aim == math.inf and length > 0.5 * bracket
                boost = 2.0 * boost if creeps else 1.0
                v25 = np.maximum(share * (1.0 - caution), np.minimum(boost * share, 0.5) if creeps else 0.0)
                aim = length * v25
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
    dydt, after = np.empty((2, 4))
    earlier_value, earlier_slope, earlier_size = np.empty((3, 1))
    _interpolate(run, run.events_time, run.before_event, dydt)
    after[:] = run.before_event
    ends_step = False
    step_end = run.t_new
    run.t_new = run.events_time
    side = run.crossing_side[0]
    v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.crossing_slope[0])
    v2 = 8.0 * (2.220446049250313e-16 * run.crossing_size[0] + v1)
    near = v2 if v2 < math.inf else 0.0
    v3 = run.crossing_value[0] < run.crossing_low[0] or run.crossing_value[0] > run.crossing_high[0]
    v4 = near >= abs(run.crossing_value[0]) and side * run.direction * run.crossing_slope[0] < 0.0
    crosses = side != 0.0 and (v3 or v4)
    fires = crosses and -side <= 0.0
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
        run.crossing_heading[0] = 0.0
    else:
        if run.crossing_value[0] < run.crossing_low[0] or run.crossing_value[0] > run.crossing_high[0]:
            if run.crossing_heading[0] * run.crossing_value[0] < 0.0 and -run.crossing_heading[0] <= 0.0:
                # It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run.status = TOO_MANY_EVENTS
                run.event = 1
            run.crossing_side[0] = np.sign(run.crossing_value[0])
            run.crossing_heading[0], run.crossing_band[0] = 0.0, 0.0
    v9 = run.crossing_side[0] > 0.0
    v10 = run.crossing_side[0] < 0.0
    run.crossing_low[0] = 2.2250738585072014e-308 if v9 else (-math.inf if v10 else -run.crossing_band[0])
    run.crossing_high[0] = -2.2250738585072014e-308 if v10 else (math.inf if v9 else run.crossing_band[0])
    if fires:
        run.fired[0] = 1.0
        if run.status == OK:
            run.status = STOPPED
            run.event = 1
    if ends_step or not (run.status == OK):
        finite = True
        for i in range(4):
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
        for i in range(4):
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
            run.grid_index = run.grid_index + (1 if run.elapsed == run.grid_time else 0)
            if interrupted:
                run.lap_effort = run.lap_effort + 8
            if interrupted:
                run.has_slope = False
                _restart(run)
                if run.fired[0] != 0.0:
                    run.fired[0] = 0.0
            if run.status == OK:
                run.status = DONE if run.elapsed == run.last_elapsed else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)
        v1 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
        run.lap_effort = run.lap_effort + v1
        run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
        if run.status == OK and run.stops > 10000000000:
            run.status = TOO_MANY_STEPS
    run.lap_effort = run.lap_effort + 1
    if run.status == OK and run.lap_effort >= 970873:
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
        h=0.0, t_new=0.0, y_new=np.zeros(4), slope=np.zeros(4), slope_new=np.zeros(4),
        has_slope=False, has_new_slope=False, stops=0, lap_effort=0, slow_laps=0, lap_began=0.0,
        lap_ground=0.0, lap_steps=0, lap_stops=0, term1=np.zeros(4), term2=np.zeros(4),
        term3=np.zeros(4), grid_index=0, grid_count=0, grid_time=0.0, fired=np.zeros(1),
        before_event=np.zeros(4), crossing_value=np.zeros(1), crossing_slope=np.zeros(1),
        crossing_size=np.zeros(1), crossing_low=np.zeros(1), crossing_high=np.zeros(1),
        crossing_band=np.zeros(1), crossing_side=np.zeros(1), crossing_heading=np.zeros(1),
        events_time=0.0, events_piece=0.0, events_slow_scans=0, events_least_piece=0.0,
        is_scanning=False)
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
    if status < OK:
        message = {
            NONFINITE: "the state is no longer finite",
            SINGULAR: "the mass matrix is singular",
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
