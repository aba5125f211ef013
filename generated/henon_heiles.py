"""Model henon_heiles, exported by modelc. Export it again rather than edit it.

    x' = px
    y' = py
    px' = -2*x*y - x
    py' = y**2 - x**2 - y

States:     x, y, px, py
Parameters: E = 0.125, y0 = 0.1
Events:     section
Method:     rk4 (the classical Runge-Kutta method)
Cost:       7 operations in the right-hand side

    import henon_heiles
    t, y = henon_heiles.simulate(10, dt=0.01)
    y1 = henon_heiles.step(0.0, henon_heiles.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

import numpy as np

STATES = ("x", "y", "px", "py")
PARAMS = {"E": 0.125, "y0": 0.1}
OUTPUTS = ()
EVENTS = ("section",)
POINTS = {"star": 2}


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


def _derivative(t, y, p, dydt):
    """The right-hand side, dy/dt."""
    x = y[0]
    y_2 = y[1]
    px = y[2]
    py = y[3]
    dydt[0] = px
    dydt[1] = py
    dydt[2] = -(y_2 + 0.5) * (2.0 * x)
    dydt[3] = -(x * x - y_2 * y_2 + y_2)


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    _derivative(t, y, p, dydt)
    return 0


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1 = np.empty(4)
    k2 = np.empty(4)
    k3 = np.empty(4)
    k4 = np.empty(4)
    stage = np.empty(4)
    _derivative(t, y, p, k1)
    for i in range(4):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, k2)
    for i in range(4):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, k3)
    for i in range(4):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, k4)
    for i in range(4):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    return 0


def _declared_state(p, y):
    """The initial values, as declared."""
    E = p[0]
    y0 = p[1]
    v1 = y0 * y0
    y[0] = 0.0
    y[1] = y0
    y[2] = np.sqrt(2.0 * E - v1 + 0.6666666666666666 * (y0 * v1))
    y[3] = 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    return 0


def _compute_outputs(t, y, p, out):
    """The outputs."""


def _compute_points(t, y, p, out):
    """The points."""
    x = y[0]
    y_2 = y[1]
    out[0] = x
    out[1] = y_2


def _measure_crossing(t, y, dydt, p, value, slope, size):
    """Each guard's value, slope and size."""
    x = y[0]
    value[0] = x
    slope[0] = dydt[0]
    size[0] = abs(x)


def _watch(run, time, y, dydt, crossing_value, crossing_slope, crossing_size):
    """Each guard, or for one that is held, the load that holds it."""
    _measure_crossing(run.origin + time, y, dydt, run.p, crossing_value, crossing_slope, crossing_size)


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    _derivative(run.origin + run.elapsed, run.y, run.p, run.slope)
    _watch(run, run.elapsed, run.y, run.slope, run.crossing_value, run.crossing_slope, run.crossing_size)
    run.events_time = run.elapsed
    run.events_piece = math.inf
    for i in range(1):
        v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.crossing_slope[i])
        v2 = 8.0 * (2.220446049250313e-16 * run.crossing_size[i] + v1)
        run.crossing_band[i] = np.maximum(run.crossing_band[i], v2 if v2 < math.inf else 0.0)
        v3 = abs(run.crossing_value[i]) <= run.crossing_band[i] and run.crossing_side[i] * run.crossing_value[i] <= 0.0
        run.crossing_side[i] = 0.0 if v3 or run.crossing_value[i] != run.crossing_value[i] else np.sign(run.crossing_value[i])
        v4 = abs(run.crossing_value[i]) <= run.crossing_band[i] and run.crossing_side[i] * run.crossing_value[i] <= 0.0
        v5 = v4 and run.crossing_came_from[i] * (run.direction * run.crossing_slope[i]) >= 0.0
        run.crossing_came_from[i] = run.crossing_came_from[i] if v5 else 0.0
        v6 = run.crossing_side[i] > 0.0
        v7 = run.crossing_side[i] < 0.0
        run.crossing_low[i] = 2.2250738585072014e-308 if v6 else (-math.inf if v7 else -run.crossing_band[i])
        run.crossing_high[i] = -2.2250738585072014e-308 if v7 else (math.inf if v6 else run.crossing_band[i])


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.origin = run.t if 2.0 * abs(run.t_end - run.t) <= abs(run.t) else 0.0
    run.elapsed = run.t - run.origin
    run.last_elapsed = run.t_end - run.origin
    run.status = 0
    run.event = 0
    run.steps = 0
    run.evaluations = 0
    run.has_slope = False
    run.t_start = run.elapsed
    run.t_new = run.elapsed
    run.h = 0.0
    run.direction = -1.0 if run.last_elapsed < run.elapsed else 1.0
    v1 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
    if run.dt > 8.881784197001252e-16 * v1 and abs(run.dt) < math.inf:
        v2 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
        v3 = np.divide(abs(run.last_elapsed - run.elapsed), run.dt) - np.maximum(1e-09, np.divide(4.440892098500626e-16 * v2, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-v3))
    else:
        run.status = -8
    run.stops = 0
    run.last_cut = 0
    run.lap_effort = 0
    run.slow_laps = 0
    run.lap_steps = 0
    run.lap_stops = 0
    run.lap_began = run.elapsed
    run.lap_ground = 0.0
    if not (abs(run.last_elapsed - run.elapsed) < math.inf):
        run.status = -8
    finite = True
    for i in range(4):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    for i in range(1):
        run.crossing_band[i] = 0.0
    for i in range(1):
        run.crossing_side[i] = 0.0
    for i in range(1):
        run.crossing_came_from[i] = 0.0
    for i in range(1):
        run.fired[i] = 0.0
    run.events_slow_scans = 0
    run.events_least_piece = 0.0
    run.events_piece = math.inf
    run.stalls = 0
    run.chatter = 0
    run.is_scanning = False
    if run.status == 0:
        run.has_slope = False
        _restart(run)
        for number in range(1):
            if run.fired[number] != 0.0:
                run.fired[number] = 0.0
    v4 = 1 if run.elapsed == run.last_elapsed else (-4 if run.steps >= run.max_steps else run.status)
    run.status = v4 if run.status == 0 else run.status


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative(run.origin + run.t_new, run.y_new, run.p, run.slope_new)
    run.evaluations = run.evaluations + 1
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
        for i in range(4):
            y[i] = run.y_new[i]


def _probe(run, time, crossing_value, crossing_slope, crossing_size):
    """What is watched, at a time within the step."""
    y = np.empty(4)
    dydt = np.empty(4)
    _interpolate(run, time, y, dydt)
    _watch(run, time, y, dydt, crossing_value, crossing_slope, crossing_size)


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    end_value = np.empty(1)
    end_slope = np.empty(1)
    end_size = np.empty(1)
    middle_value = np.empty(1)
    middle_slope = np.empty(1)
    middle_size = np.empty(1)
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
        for i in range(1):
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
        crosses = share <= 1.0
        pieces = pieces + 1
        if is_clear or length <= finest:
            run.events_clear_until = run.events_time
            run.events_time = end
            found = crosses
            aim = math.inf
            caution = 0.001
            run.events_piece = np.maximum(run.events_piece, 2.0 * length)
            roundings = 1.0 if is_clear else 2.0 * roundings
            run.events_least_piece = 0.0 if length > 1000.0 * run.events_least_piece else run.events_least_piece
            for i in range(1):
                run.crossing_value[i] = end_value[i]
            for i in range(1):
                run.crossing_slope[i] = end_slope[i]
            for i in range(1):
                run.crossing_size[i] = end_size[i]
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time this fails.
                # If such aims leave most of the bracket, aim ever further past it.
                creeps = aim == math.inf and length > 0.5 * bracket
                boost = 2.0 * boost if creeps else 1.0
                v22 = np.maximum(share * (1.0 - caution), np.minimum(boost * share, 0.5) if creeps else 0.0)
                aim = length * v22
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
    dydt = np.empty(4)
    after = np.empty(4)
    earlier_value = np.empty(1)
    earlier_slope = np.empty(1)
    earlier_size = np.empty(1)
    _interpolate(run, run.events_time, run.before_event, dydt)
    for i in range(4):
        after[i] = run.before_event[i]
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
    fires = crosses and side <= 0.0
    if crosses:
        is_pole = False
        if side * run.direction * run.crossing_slope[0] > 0.0:
            # It changed sign against its slope: by rounding, or through a pole.
            _measure_crossing(run.origin + run.elapsed, run.y, run.slope, run.p, earlier_value, earlier_slope, earlier_size)
            v5 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(earlier_slope[0])
            v6 = 8.0 * (2.220446049250313e-16 * earlier_size[0] + v5)
            is_pole = abs(run.crossing_value[0]) > abs(earlier_value[0]) + 1000.0 * (v6 if v6 < math.inf else 0.0)
        v7 = abs(run.crossing_value[0])
        v8 = v7 <= 4.0 * near + 2.2250738585072014e-308 and not is_pole
        run.crossing_side[0] = 0.0 if v8 else -side
        run.crossing_band[0] = (2.0 * v7 if v8 else 0.0) + (0.0 if is_pole else near)
        run.crossing_came_from[0] = side if fires and side * run.direction * run.crossing_slope[0] != 0.0 else 0.0
    else:
        if run.crossing_value[0] < run.crossing_low[0] or run.crossing_value[0] > run.crossing_high[0]:
            if run.crossing_came_from[0] * run.crossing_value[0] < 0.0:
                # A reset turned it back, yet it came out on the far side: Zeno's limit.
                run.status = -5
                run.event = 1
            run.crossing_side[0] = np.sign(run.crossing_value[0])
            run.crossing_came_from[0] = 0.0
            run.crossing_band[0] = 0.0
    v9 = run.crossing_side[0] > 0.0
    v10 = run.crossing_side[0] < 0.0
    run.crossing_low[0] = 2.2250738585072014e-308 if v9 else (-math.inf if v10 else -run.crossing_band[0])
    run.crossing_high[0] = -2.2250738585072014e-308 if v10 else (math.inf if v9 else run.crossing_band[0])
    if fires:
        run.fired[0] = 1.0
        run.crossing_came_from[0] = 0.0
    if ends_step or not (run.status == 0):
        progress = abs(run.t_new - run.elapsed)
        v11 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) + 4.930380657631324e-32 * abs(run.h)
        run.stalls = run.stalls + 1 if progress <= 1000.0 * v11 else 0
        run.chatter = run.chatter + 1 if progress <= 2e-07 * abs(run.h) else 0
        run.events_least_piece = 0.0
        if run.stalls > 200 or run.chatter > 300000:
            run.status = -5
        finite = True
        for i in range(4):
            finite = finite and abs(after[i]) < math.inf
        if not finite:
            run.status = -1
            for i in range(4):
                after[i] = run.before_event[i]
        for i in range(4):
            run.y_new[i] = after[i]
        ends_step = True
    else:
        run.t_new = step_end
    return ends_step


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(4)
    k3 = np.empty(4)
    k4 = np.empty(4)
    stage = np.empty(4)
    work = 0
    while run.status == 0 and work < run.budget:
        work = work + 1
        found = False
        if not run.is_scanning:
            if not run.has_slope:
                _derivative(run.origin + run.elapsed, run.y, run.p, run.slope)
                run.evaluations = run.evaluations + 1
                run.has_slope = True
            run.grid_time = run.last_elapsed if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
            run.t_new = run.grid_time
            run.has_new_slope = False
            v1 = run.t_new - run.elapsed
            v2 = run.direction * run.dt
            v3 = abs(v1 - v2) <= 4.440892098500626e-16 * (abs(run.elapsed) + abs(run.t_start) + run.dt)
            run.h = v2 if v3 else v1
            for i in range(4):
                stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
            _derivative(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, k2)
            for i in range(4):
                stage[i] = run.y[i] + 0.5 * run.h * k2[i]
            _derivative(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, k3)
            for i in range(4):
                stage[i] = run.y[i] + run.h * k3[i]
            _derivative(run.origin + run.t_new, stage, run.p, k4)
            for i in range(4):
                run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
            run.evaluations = run.evaluations + 3
            finite = True
            for i in range(4):
                finite = finite and abs(run.y_new[i]) < math.inf
            failure = 0 if finite else -1
            run.status = failure
            run.is_scanning = run.status == 0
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
                    for number in range(1):
                        if run.fired[number] != 0.0:
                            run.fired[number] = 0.0
            if interrupted or run.events_time == run.t_new:
                run.is_scanning = False
                for i in range(4):
                    run.y[i] = run.y_new[i]
                run.elapsed = run.t_new
                run.steps = run.steps + 1
                run.has_slope = run.has_new_slope
                if run.has_new_slope:
                    for i in range(4):
                        run.slope[i] = run.slope_new[i]
                run.grid_index = run.grid_index + (1 if run.elapsed == run.grid_time else 0)
                if interrupted:
                    run.lap_effort = run.lap_effort + 8
                    run.last_cut = run.steps
                if interrupted:
                    run.has_slope = False
                    _restart(run)
                    for number in range(1):
                        if run.fired[number] != 0.0:
                            run.fired[number] = 0.0
                v4 = 1 if run.elapsed == run.last_elapsed else (-4 if run.steps >= run.max_steps else run.status)
                run.status = v4 if run.status == 0 else run.status
            v5 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
            run.lap_effort = run.lap_effort + v5
            run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
            if run.status == 0 and run.stops > run.max_steps:
                run.status = -4
        run.lap_effort = run.lap_effort + 1
        if run.status == 0 and run.lap_effort >= 938086:
            ground = abs(run.events_time - run.lap_began)
            # A pace that is falling is taken to go on falling as much over the same time.
            v6 = np.log(np.divide(run.lap_ground, ground)) * abs(run.last_elapsed - run.events_time)
            folds = v6 / ground
            left = abs(run.last_elapsed - run.events_time) * ((np.exp(folds) - 1.0) / folds if folds > 1.0 else 1.0)
            is_slow = False
            v7 = float(run.steps - run.lap_steps) * left <= float(run.max_steps - run.steps) * ground
            is_slow = is_slow or not v7
            run.lap_steps = run.steps
            v8 = float(run.stops - run.lap_stops) * left <= float(run.max_steps - run.stops) * ground
            is_slow = is_slow or not v8
            run.lap_stops = run.stops
            run.slow_laps = run.slow_laps + 1 if is_slow and ground <= 1.1 * run.lap_ground else 0
            run.lap_began = run.events_time
            run.lap_ground = ground
            run.lap_effort = 0
            if run.slow_laps >= 6:
                run.status = -4
    run.t = run.origin + run.elapsed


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
        self.p = np.zeros(2)
        self.t_end = 0.0
        self.dt = 0.0
        self.origin = 0.0
        self.elapsed = 0.0
        self.last_elapsed = 0.0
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
        self.max_steps = 0
        self.budget = 0
        self.stops = 0
        self.lap_effort = 0
        self.last_cut = 0
        self.slow_laps = 0
        self.lap_began = 0.0
        self.lap_ground = 0.0
        self.lap_steps = 0
        self.lap_stops = 0
        self.term1 = np.zeros(4)
        self.term2 = np.zeros(4)
        self.term3 = np.zeros(4)
        self.grid_index = 0
        self.grid_count = 0
        self.grid_time = 0.0
        self.fired = np.zeros(1)
        self.before_event = np.zeros(4)
        self.crossing_value = np.zeros(1)
        self.crossing_slope = np.zeros(1)
        self.crossing_size = np.zeros(1)
        self.crossing_low = np.zeros(1)
        self.crossing_high = np.zeros(1)
        self.crossing_band = np.zeros(1)
        self.crossing_side = np.zeros(1)
        self.crossing_came_from = np.zeros(1)
        self.events_time = 0.0
        self.events_clear_until = 0.0
        self.events_piece = 0.0
        self.events_slow_scans = 0
        self.events_least_piece = 0.0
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
