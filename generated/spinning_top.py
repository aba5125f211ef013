"""Model spinning_top, exported by modelc. Export it again rather than edit it.

    (I1*sin(theta)**2 + I3*cos(theta)**2)*phi''
        + I3*cos(theta)*psi'' = I3*sin(theta)*psi'*theta'
        + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
    I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
        + g*l*m*sin(theta)
    I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'

States:     phi, theta, psi, phi_dot, theta_dot, psi_dot
Parameters: I1 = 0.3, I3 = 0.1, m = 1, g = 9.81, l = 0.5
Method:     rk4 (the classical Runge-Kutta method)
Cost:       64 operations in the right-hand side

    t, y = spinning_top.simulate(10, dt=0.01)
    y1 = spinning_top.step(0.0, spinning_top.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("phi", "theta", "psi", "phi_dot", "theta_dot", "psi_dot")
PARAMS = {"I1": 0.3, "I3": 0.1, "m": 1.0, "g": 9.81, "l": 0.5}
OUTPUTS = ()
EVENTS = ()
POINTS = {"tip": 3, "centre": 3}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, BAD_ARGUMENT = 0, 1, -1, -2, -4, -8


def _derivative(y, p, mass_sign, dydt):
    """The right-hand side, dy/dt."""
    theta, phi_dot, theta_dot, psi_dot = y[1], y[3], y[4], y[5]
    I1, I3, m, g = p[0], p[1], p[2], p[3]
    l = p[4]
    sin_theta = np.sin(theta)
    I3_sin_theta = I3 * sin_theta
    I1_minus_I3 = I1 - I3
    cos_theta = np.cos(theta)
    cos_theta_sin_theta = cos_theta * sin_theta
    theta_dot_phi_dot = theta_dot * phi_dot
    v1 = I3_sin_theta * (theta_dot * psi_dot) - 2.0 * I1_minus_I3 * cos_theta_sin_theta * theta_dot_phi_dot
    v2 = 2.0 * (0.5 * I3 * (cos_theta * cos_theta) + 0.5 * I1 * (sin_theta * sin_theta))
    v3 = 1.0 / v2
    I3_cos_theta = I3 * cos_theta
    v4 = I3_cos_theta * v3
    v5 = I3 - v4 * I3_cos_theta
    v6 = (I3_sin_theta * theta_dot_phi_dot - v4 * v1) * (1.0 / v5)
    v7 = I1_minus_I3 * cos_theta_sin_theta * (phi_dot * phi_dot) - I3_sin_theta * (phi_dot * psi_dot)
    dydt[0] = phi_dot
    dydt[1] = theta_dot
    dydt[2] = psi_dot
    dydt[3] = v1 * v3 - v4 * v6
    dydt[4] = (v7 + g * l * m * sin_theta) * (1.0 / I1)
    dydt[5] = v6
    v8 = _where(v2 < 0.0, -1.0, 1.0)
    v9 = -v8 if I1 < 0.0 else v8
    v10 = _where(((v2 == 0.0) | (I1 == 0.0)) | (abs(v5) <= 3.552713678800501e-15 * abs(I3)), 0.0, _where(v5 < 0.0, -v9, v9))
    mass_sign[0] = _where((v10 == mass_sign[0]) | (mass_sign[0] == 2.0), v10, 0.0)


def _evaluate_rhs(t, y, p, dydt):
    mass_sign = np.empty((1, *y.shape[1:]))
    mass_sign[0] = 2.0
    _derivative(y, p, mass_sign, dydt)
    return _where(mass_sign[0] == 0.0, SINGULAR, OK)


def _method_step(y, dt, p, mass_sign):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 6, *y.shape[1:]))
    _derivative(y, p, mass_sign, k1)
    stage[:] = y + 0.5 * dt * k1
    _derivative(stage, p, mass_sign, k2)
    stage[:] = y + 0.5 * dt * k2
    _derivative(stage, p, mass_sign, k3)
    stage[:] = y + dt * k3
    _derivative(stage, p, mass_sign, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _take_step(t, y, dt, p):
    mass_sign = np.empty((1, *y.shape[1:]))
    mass_sign[0] = 2.0
    _method_step(y, dt, p, mass_sign)
    return _where(mass_sign[0] == 0.0, SINGULAR, OK)


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0], y[1], y[2], y[3] = 0.0, 0.6, 0.0, 0.0
    y[4], y[5] = 0.0, 35.0


def _compute_points(t, y, p, out):
    phi, theta, l = y[0], y[1], p[4]
    sin_theta = np.sin(theta)
    out[0], out[1], out[2] = 0.0, 0.0, 0.0
    out[3] = l * np.sin(phi) * sin_theta
    out[4] = -l * np.cos(phi) * sin_theta
    out[5] = l * np.cos(theta)


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.t_start = run.t
    run.direction = -1.0 if run.t_end < run.t else 1.0
    run.mass_sign[0] = 2.0
    shortest = 8.881784197001252e-16 * np.maximum(abs(run.t), abs(run.t_end))
    if run.dt > shortest and abs(run.dt + abs(run.t_end - run.t)) < math.inf:
        steps = np.divide(abs(run.t_end - run.t), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-steps))
    else:
        run.status = BAD_ARGUMENT
    finite = True
    for i in range(6):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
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
    _method_step(run.y_new, run.h, run.p, run.mass_sign)
    finite = True
    for i in range(6):
        finite = finite and abs(run.y_new[i]) < math.inf
    run.status = SINGULAR if run.mass_sign[0] == 0.0 else (OK if finite else NONFINITE)
    if run.status == OK:
        run.y[:] = run.y_new
        run.t = run.t_new
        run.steps = run.steps + 1
        run.grid_index = run.grid_index + 1
        run.status = DONE if run.t == run.t_end else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)
    if run.status == NONFINITE:
        _derivative(run.y, run.p, run.mass_sign, run.slope)
        run.status = SINGULAR if run.mass_sign[0] == 0.0 else run.status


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
    return float(run.t), run.y, None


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
    run = SimpleNamespace(y=np.array(y, dtype=float), p=_parameters(params), status=OK, steps=0,
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(6), slope=np.zeros(6),
        mass_sign=np.zeros(1), grid_index=0, grid_count=0)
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


def _where(condition, a, b):
    if isinstance(condition, np.ndarray):
        return np.where(condition, a, b)
    return a if condition else b
