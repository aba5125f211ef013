"""Model cart_pole, exported by modelc. Export it again rather than edit it.

    (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
    l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)

States:     x, theta, x_dot, theta_dot
Parameters: M = 1, m = 0.1, l = 0.5, g = 9.81, F = 0
Method:     rk4 (the classical Runge-Kutta method)
Cost:       36 operations in the right-hand side

    t, y = cart_pole.simulate(10, dt=0.01)
    y1 = cart_pole.step(0.0, cart_pole.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("x", "theta", "x_dot", "theta_dot")
PARAMS = {"M": 1.0, "m": 0.1, "l": 0.5, "g": 9.81, "F": 0.0}
OUTPUTS = ()
EVENTS = ()
POINTS = {"cart": 2, "tip": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, BAD_ARGUMENT = 0, 1, -1, -2, -4, -8


def _derivative(y, p, mass_sign, dydt):
    """The right-hand side, dy/dt."""
    theta, x_dot, theta_dot, M = y[1], y[2], y[3], p[0]
    m, l, g, F = p[1], p[2], p[3], p[4]
    m_l_squared = m * (l * l)
    m_l = m * l
    sin_theta = np.sin(theta)
    v1 = m_l * sin_theta * (theta_dot * theta_dot) + F
    m_l_cos_theta = m_l * np.cos(theta)
    m_l_g_sin_theta = m_l * g * sin_theta
    M_plus_m = M + m
    M_plus_m_m_l_squared = M_plus_m * m_l_squared
    v2 = M_plus_m_m_l_squared - m_l_cos_theta * m_l_cos_theta
    v3 = 1.0 / v2
    dydt[0] = x_dot
    dydt[1] = theta_dot
    dydt[2] = (m_l_squared * v1 - m_l_cos_theta * m_l_g_sin_theta) * v3
    dydt[3] = (M_plus_m * m_l_g_sin_theta - m_l_cos_theta * v1) * v3
    v4 = _where(abs(v2) <= 2.6645352591003757e-15 * abs(M_plus_m_m_l_squared), 0.0, _where(v2 < 0.0, -1.0, 1.0))
    mass_sign[0] = _where((v4 == mass_sign[0]) | (mass_sign[0] == 2.0), v4, 0.0)


def _evaluate_rhs(t, y, p, dydt):
    mass_sign = np.empty((1, *y.shape[1:]))
    mass_sign[0] = 2.0
    _derivative(y, p, mass_sign, dydt)
    return _where(mass_sign[0] == 0.0, SINGULAR, OK)


def _method_step(y, dt, p, mass_sign):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 4, *y.shape[1:]))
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
    y[0], y[1], y[2], y[3] = 0.0, 0.1, 0.0, 0.0


def _compute_points(t, y, p, out):
    x, theta, l = y[0], y[1], p[2]
    out[0] = x
    out[1] = 0.0
    out[2] = l * np.sin(theta) + x
    out[3] = l * np.cos(theta)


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
    for i in range(4):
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
    for i in range(4):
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
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(4), slope=np.zeros(4),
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
