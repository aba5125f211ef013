"""Model spinning_top, exported by modelc. Export it again rather than edit it.

    I3*cos(theta)*psi''
        + (I1*sin(theta)**2 + I3*cos(theta)**2)*phi'' = I3*sin(theta)*psi'*theta'
        + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
    I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
        + g*l*m*sin(theta)
    I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'

States:     phi, theta, psi, phi_dot, theta_dot, psi_dot
Parameters: I1 = 0.3, I3 = 0.1, m = 1, g = 9.81, l = 0.5
Method:     rk4 (the classical Runge-Kutta method)
Cost:       64 operations in the right-hand side

    import spinning_top
    t, y = spinning_top.simulate(10, dt=0.01)
    y1 = spinning_top.step(0.0, spinning_top.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

import numpy as np

STATES = ("phi", "theta", "psi", "phi_dot", "theta_dot", "psi_dot")
PARAMS = {"I1": 0.3, "I3": 0.1, "m": 1.0, "g": 9.81, "l": 0.5}
OUTPUTS = ()
EVENTS = ()
POINTS = {"tip": 3, "centre": 3}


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


def _derivative(t, y, p, mass_sign, dydt):
    """The right-hand side, dy/dt."""
    theta = y[1]
    phi_dot = y[3]
    theta_dot = y[4]
    psi_dot = y[5]
    I1 = p[0]
    I3 = p[1]
    m = p[2]
    g = p[3]
    l = p[4]
    sin_theta = np.sin(theta)
    v1 = I3 * sin_theta
    v2 = I1 - I3
    cos_theta = np.cos(theta)
    v3 = cos_theta * sin_theta
    v4 = theta_dot * phi_dot
    v5 = v1 * (theta_dot * psi_dot) - 2.0 * v2 * v3 * v4
    v6 = 2.0 * (0.5 * I3 * (cos_theta * cos_theta) + 0.5 * I1 * (sin_theta * sin_theta))
    v7 = 1.0 / v6
    v8 = I3 * cos_theta
    v9 = v8 * v7
    v10 = I3 - v9 * v8
    v11 = (v1 * v4 - v9 * v5) * (1.0 / v10)
    v12 = v2 * v3 * (phi_dot * phi_dot) - v1 * (phi_dot * psi_dot) + g * l * m * sin_theta
    dydt[0] = phi_dot
    dydt[1] = theta_dot
    dydt[2] = psi_dot
    dydt[3] = v5 * v7 - v9 * v11
    dydt[4] = v12 * (1.0 / I1)
    dydt[5] = v11
    v13 = -1.0 if v6 < 0.0 else 1.0
    v14 = -v13 if I1 < 0.0 else v13
    v15 = 0.0 if v6 == 0.0 or I1 == 0.0 or abs(v10) <= 3.552713678800501e-15 * abs(I3) else (-v14 if v10 < 0.0 else v14)
    mass_sign[0] = v15 if v15 == mass_sign[0] or mass_sign[0] == 2.0 else 0.0


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    mass_sign = np.empty(1)
    mass_sign[0] = 2.0
    _derivative(t, y, p, mass_sign, dydt)
    return -2 if mass_sign[0] == 0.0 else 0


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    mass_sign = np.empty(1)
    k1 = np.empty(6)
    k2 = np.empty(6)
    k3 = np.empty(6)
    k4 = np.empty(6)
    stage = np.empty(6)
    mass_sign[0] = 2.0
    _derivative(t, y, p, mass_sign, k1)
    for i in range(6):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, mass_sign, k2)
    for i in range(6):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, mass_sign, k3)
    for i in range(6):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, mass_sign, k4)
    for i in range(6):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    return -2 if mass_sign[0] == 0.0 else 0


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0] = 0.0
    y[1] = 0.6
    y[2] = 0.0
    y[3] = 0.0
    y[4] = 0.0
    y[5] = 35.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    return 0


def _compute_outputs(t, y, p, out):
    """The outputs."""


def _compute_points(t, y, p, out):
    """The points."""
    phi = y[0]
    theta = y[1]
    l = p[4]
    sin_theta = np.sin(theta)
    out[0] = 0.0
    out[1] = 0.0
    out[2] = 0.0
    out[3] = l * np.sin(phi) * sin_theta
    out[4] = -l * np.cos(phi) * sin_theta
    out[5] = l * np.cos(theta)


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
    run.mass_sign[0] = 2.0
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
    for i in range(6):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    if run.status == 0:
        run.has_slope = False
    v3 = 1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else run.status)
    run.status = v3 if run.status == 0 else run.status


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(6)
    k3 = np.empty(6)
    k4 = np.empty(6)
    stage = np.empty(6)
    work = 0
    while run.status == 0 and work < run.budget:
        work = work + 1
        if not run.has_slope:
            _derivative(run.t, run.y, run.p, run.mass_sign, run.slope)
            run.evaluations = run.evaluations + 1
            run.has_slope = True
        run.grid_time = run.t_end if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        run.has_new_slope = False
        v1 = run.t_new - run.t
        v2 = run.direction * run.dt
        v3 = abs(v1 - v2) <= 4.440892098500626e-16 * (abs(run.t) + abs(run.t_start) + run.dt)
        run.h = v2 if v3 else v1
        for i in range(6):
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.mass_sign, k2)
        for i in range(6):
            stage[i] = run.y[i] + 0.5 * run.h * k2[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, run.mass_sign, k3)
        for i in range(6):
            stage[i] = run.y[i] + run.h * k3[i]
        _derivative(run.t_new, stage, run.p, run.mass_sign, k4)
        for i in range(6):
            run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        run.evaluations = run.evaluations + 3
        finite = True
        for i in range(6):
            finite = finite and abs(run.y_new[i]) < math.inf
        failure = -2 if run.mass_sign[0] == 0.0 else (0 if finite else -1)
        run.status = failure
        if run.status == 0:
            for i in range(6):
                run.y[i] = run.y_new[i]
            run.t = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                for i in range(6):
                    run.slope[i] = run.slope_new[i]
            run.grid_index = run.grid_index + (1 if run.t == run.grid_time else 0)
            v4 = 1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else run.status)
            run.status = v4 if run.status == 0 else run.status
    if run.status == -1:
        _derivative(run.t, run.y, run.p, run.mass_sign, run.slope)
        run.status = -2 if run.mass_sign[0] == 0.0 else run.status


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
        self.y = np.zeros(6)
        self.p = np.zeros(5)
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
        self.y_new = np.zeros(6)
        self.slope = np.zeros(6)
        self.slope_new = np.zeros(6)
        self.has_slope = False
        self.has_new_slope = False
        self.mass_sign = np.zeros(1)
        self.max_steps = 0
        self.budget = 0
        self.term1 = np.zeros(6)
        self.term2 = np.zeros(6)
        self.term3 = np.zeros(6)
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
