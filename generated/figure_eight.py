"""Model figure_eight, exported by modelc. Export it again rather than edit it.

    b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
    b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
    b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
    b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
    b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
    b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
    r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
    r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
    r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)

States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
            b2_x_dot, b2_y_dot
Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
Method:     rk4 (the classical Runge-Kutta method)
Cost:       29 operations in the right-hand side, some of them in loops

    t, y = figure_eight.simulate(10, dt=0.01)
    y1 = figure_eight.step(0.0, figure_eight.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = (
    "b0_x",
    "b0_y",
    "b1_x",
    "b1_y",
    "b2_x",
    "b2_y",
    "b0_x_dot",
    "b0_y_dot",
    "b1_x_dot",
    "b1_y_dot",
    "b2_x_dot",
    "b2_y_dot",
)
PARAMS = {"m_b0": 1.0, "m_b1": 1.0, "m_b2": 1.0, "G": 1.0}
OUTPUTS = ()
EVENTS = ()
POINTS = {"b0": 2, "b1": 2, "b2": 2}
OK, DONE, NONFINITE, TOO_MANY_STEPS, BAD_ARGUMENT = 0, 1, -1, -4, -8


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    xs, ys, axs, ays = np.empty((4, 3, *y.shape[1:]))
    G = p[3]
    for i in range(3):
        xs[i] = y[2 * i]
        ys[i] = y[2 * i + 1]
        axs[i], ays[i] = 0.0, 0.0
    for i in range(3):
        ax = 0.0
        ay = 0.0
        xi = np.copy(xs[i])[()]
        yi = np.copy(ys[i])[()]
        for j in range(i + 1, 3):
            dx = xs[j] - xi
            dy = ys[j] - yi
            dx_squared_plus_dy_squared = dx * dx + dy * dy
            v1 = 1.0 / (dx_squared_plus_dy_squared * np.sqrt(dx_squared_plus_dy_squared))
            v2 = G * p[j] * v1
            v3 = G * p[i] * v1
            ax = ax + v2 * dx
            ay = ay + v2 * dy
            axs[j] = axs[j] - v3 * dx
            ays[j] = ays[j] - v3 * dy
        axs[i] = axs[i] + ax
        ays[i] = ays[i] + ay
    for i in range(3):
        dydt[6 + 2 * i] = axs[i]
        dydt[7 + 2 * i] = ays[i]
    for i in range(6):
        dydt[i] = y[6 + i]


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return OK


def _method_step(y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 12, *y.shape[1:]))
    _derivative(y, p, k1)
    stage[:] = y + 0.5 * dt * k1
    _derivative(stage, p, k2)
    stage[:] = y + 0.5 * dt * k2
    _derivative(stage, p, k3)
    stage[:] = y + dt * k3
    _derivative(stage, p, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _take_step(t, y, dt, p):
    _method_step(y, dt, p)
    return OK


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0], y[1], y[2], y[3] = 0.97000435669734, -0.24308753153583, -0.97000435669734, 0.24308753153583
    y[4], y[5], y[6], y[7] = 0.0, 0.0, 0.46620368572052, 0.43236573046051
    y[8], y[9], y[10], y[11] = 0.46620368572052, 0.43236573046051, -0.93240737144104, -0.86473146092102


def _compute_points(t, y, p, out):
    b0_x, b0_y, b1_x, b1_y = y[0], y[1], y[2], y[3]
    b2_x, b2_y = y[4], y[5]
    out[0] = b0_x
    out[1] = b0_y
    out[2] = b1_x
    out[3] = b1_y
    out[4] = b2_x
    out[5] = b2_y


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.t_start = run.t
    run.direction = -1.0 if run.t_end < run.t else 1.0
    shortest = 8.881784197001252e-16 * np.maximum(abs(run.t), abs(run.t_end))
    if run.dt > shortest and abs(run.dt + abs(run.t_end - run.t)) < math.inf:
        steps = np.divide(abs(run.t_end - run.t), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-steps))
    else:
        run.status = BAD_ARGUMENT
    finite = True
    for i in range(12):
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
    _method_step(run.y_new, run.h, run.p)
    finite = True
    for i in range(12):
        finite = finite and abs(run.y_new[i]) < math.inf
    run.status = OK if finite else NONFINITE
    if run.status == OK:
        run.y[:] = run.y_new
        run.t = run.t_new
        run.steps = run.steps + 1
        run.grid_index = run.grid_index + 1
        run.status = DONE if run.t == run.t_end else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)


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
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(12), grid_index=0,
        grid_count=0)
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
