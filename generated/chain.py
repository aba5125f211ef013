"""Model chain, exported by modelc. Export it again rather than edit it.

States:     theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot,
            theta4_dot, theta5_dot
Parameters: m = 1, l = 0.4, g = 9.81
Method:     rk4 (the classical Runge-Kutta method)
Cost:       292 operations in the right-hand side

    t, y = chain.simulate(10, dt=0.01)
    y1 = chain.step(0.0, chain.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = (
    "theta1",
    "theta2",
    "theta3",
    "theta4",
    "theta5",
    "theta1_dot",
    "theta2_dot",
    "theta3_dot",
    "theta4_dot",
    "theta5_dot",
)
PARAMS = {"m": 1.0, "l": 0.4, "g": 9.81}
OUTPUTS = ()
EVENTS = ()
POINTS = {"pivot": 2, "bob1": 2, "bob2": 2, "bob3": 2, "bob4": 2, "bob5": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, BAD_ARGUMENT = 0, 1, -1, -2, -4, -8


def _derivative(y, p, mass_sign, dydt):
    """The right-hand side, dy/dt."""
    theta1, theta2, theta3, theta4 = y[0], y[1], y[2], y[3]
    theta5, theta1_dot, theta2_dot, theta3_dot = y[4], y[5], y[6], y[7]
    theta4_dot, theta5_dot, m, l = y[8], y[9], p[0], p[1]
    g = p[2]
    m_l_squared = m * (l * l)
    sin_theta5 = np.sin(theta5)
    cos_theta1 = np.cos(theta1)
    cos_theta5 = np.cos(theta5)
    sin_theta1 = np.sin(theta1)
    v1 = m_l_squared * (sin_theta5 * cos_theta1 - cos_theta5 * sin_theta1)
    theta5_dot_squared = theta5_dot * theta5_dot
    m_l_g = m * l * g
    m_g = m * g
    m_g_plus_m_g = m_g + m_g
    m_g_plus_m_g_plus_m_g = m_g + m_g_plus_m_g
    v2 = l * (m_g + m_g_plus_m_g_plus_m_g)
    v3 = 2.0 * m_l_squared
    sin_theta4 = np.sin(theta4)
    cos_theta4 = np.cos(theta4)
    v4 = v3 * (sin_theta4 * cos_theta1 - cos_theta4 * sin_theta1)
    theta4_dot_squared = theta4_dot * theta4_dot
    v5 = v1 * theta5_dot_squared - (m_l_g + v2) * sin_theta1 + v4 * theta4_dot_squared
    v6 = 3.0 * m_l_squared
    sin_theta3 = np.sin(theta3)
    cos_theta3 = np.cos(theta3)
    v7 = v6 * (sin_theta3 * cos_theta1 - cos_theta3 * sin_theta1)
    theta3_dot_squared = theta3_dot * theta3_dot
    v8 = 4.0 * m_l_squared
    sin_theta2 = np.sin(theta2)
    cos_theta2 = np.cos(theta2)
    v9 = v8 * (sin_theta2 * cos_theta1 - cos_theta2 * sin_theta1)
    theta2_dot_squared = theta2_dot * theta2_dot
    v10 = v5 + v7 * theta3_dot_squared + v9 * theta2_dot_squared
    v11 = 5.0 * m_l_squared
    v12 = 1.0 / v11
    v13 = v8 * (sin_theta1 * sin_theta2 + cos_theta1 * cos_theta2)
    v14 = v13 * v12
    v15 = m_l_squared * (sin_theta5 * cos_theta2 - sin_theta2 * cos_theta5)
    v16 = v3 * (sin_theta4 * cos_theta2 - sin_theta2 * cos_theta4)
    v17 = v6 * (sin_theta3 * cos_theta2 - sin_theta2 * cos_theta3)
    v18 = v15 * theta5_dot_squared - v2 * sin_theta2 + v16 * theta4_dot_squared + v17 * theta3_dot_squared
    theta1_dot_squared = theta1_dot * theta1_dot
    v19 = v18 - v9 * theta1_dot_squared - v14 * v10
    v20 = v8 - v14 * v13
    v21 = 1.0 / v20
    v22 = v6 * (sin_theta1 * sin_theta3 + cos_theta1 * cos_theta3)
    v23 = v22 * v12
    v24 = v6 * (sin_theta2 * sin_theta3 + cos_theta2 * cos_theta3) - v23 * v13
    v25 = v24 * v21
    v26 = m_l_squared * (sin_theta5 * cos_theta3 - sin_theta3 * cos_theta5)
    v27 = v3 * (sin_theta4 * cos_theta3 - sin_theta3 * cos_theta4)
    v28 = v26 * theta5_dot_squared - l * m_g_plus_m_g_plus_m_g * sin_theta3 + v27 * theta4_dot_squared
    v29 = v28 - v17 * theta2_dot_squared - v7 * theta1_dot_squared - v23 * v10 - v25 * v19
    v30 = v6 - v23 * v22 - v25 * v24
    v31 = 1.0 / v30
    v32 = v3 * (sin_theta1 * sin_theta4 + cos_theta1 * cos_theta4)
    v33 = v32 * v12
    v34 = v3 * (sin_theta2 * sin_theta4 + cos_theta2 * cos_theta4) - v33 * v13
    v35 = v34 * v21
    v36 = v3 * (sin_theta3 * sin_theta4 + cos_theta3 * cos_theta4) - v33 * v22 - v35 * v24
    v37 = v36 * v31
    v38 = m_l_squared * (sin_theta5 * cos_theta4 - sin_theta4 * cos_theta5)
    v39 = v38 * theta5_dot_squared - l * m_g_plus_m_g * sin_theta4 - v27 * theta3_dot_squared
    v40 = v39 - v16 * theta2_dot_squared - v4 * theta1_dot_squared - v33 * v10 - v35 * v19
    v41 = v40 - v37 * v29
    v42 = v3 - v33 * v32 - v35 * v34 - v37 * v36
    v43 = 1.0 / v42
    v44 = m_l_squared * (sin_theta1 * sin_theta5 + cos_theta1 * cos_theta5)
    v45 = v44 * v12
    v46 = m_l_squared * (sin_theta4 * sin_theta5 + cos_theta4 * cos_theta5) - v45 * v32
    v47 = m_l_squared * (sin_theta2 * sin_theta5 + cos_theta2 * cos_theta5) - v45 * v13
    v48 = v47 * v21
    v49 = m_l_squared * (sin_theta3 * sin_theta5 + cos_theta3 * cos_theta5) - v45 * v22
    v50 = v49 - v48 * v24
    v51 = v50 * v31
    v52 = v46 - v48 * v34 - v51 * v36
    v53 = v52 * v43
    v54 = m_l_g * sin_theta5 + v38 * theta4_dot_squared + v26 * theta3_dot_squared + v15 * theta2_dot_squared
    v55 = v54 + v1 * theta1_dot_squared + v45 * v10 + v48 * v19 + v51 * v29 + v53 * v41
    v56 = m_l_squared - v45 * v44 - v48 * v47 - v51 * v50 - v53 * v52
    v57 = v55 * (1.0 / v56)
    v58 = v41 * v43 + v53 * v57
    v59 = v29 * v31 - (v37 * v58 - v51 * v57)
    v60 = v19 * v21 - (v25 * v59 + v35 * v58 - v48 * v57)
    dydt[0] = theta1_dot
    dydt[1] = theta2_dot
    dydt[2] = theta3_dot
    dydt[3] = theta4_dot
    dydt[4] = theta5_dot
    dydt[5] = v10 * v12 - (v14 * v60 + v23 * v59 + v33 * v58 - v45 * v57)
    dydt[6] = v60
    dydt[7] = v59
    dydt[8] = v58
    dydt[9] = -v57
    v61 = ((v11 == 0.0) | (abs(v20) <= 5.329070518200751e-15 * abs(v8))) | (abs(v30) <= 5.329070518200751e-15 * abs(v6))
    v62 = (v61 | (abs(v42) <= 5.329070518200751e-15 * abs(v3))) | (abs(v56) <= 5.329070518200751e-15 * abs(m_l_squared))
    v63 = -1.0 if v11 < 0.0 else 1.0
    v64 = _where(v20 < 0.0, -v63, v63)
    v65 = _where(v30 < 0.0, -v64, v64)
    v66 = _where(v42 < 0.0, -v65, v65)
    v67 = _where(v62, 0.0, _where(v56 < 0.0, -v66, v66))
    mass_sign[0] = _where((v67 == mass_sign[0]) | (mass_sign[0] == 2.0), v67, 0.0)


def _evaluate_rhs(t, y, p, dydt):
    mass_sign = np.empty((1, *y.shape[1:]))
    mass_sign[0] = 2.0
    _derivative(y, p, mass_sign, dydt)
    return _where(mass_sign[0] == 0.0, SINGULAR, OK)


def _method_step(y, dt, p, mass_sign):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 10, *y.shape[1:]))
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
    y[0], y[1], y[2], y[3] = 1.5707963267948966, 1.5707963267948966, 1.5707963267948966, 1.5707963267948966
    y[4], y[5], y[6], y[7] = 1.5707963267948966, 0.0, 0.0, 0.0
    y[8], y[9] = 0.0, 0.0


def _compute_points(t, y, p, out):
    theta1, theta2, theta3, theta4 = y[0], y[1], y[2], y[3]
    theta5, l = y[4], p[1]
    l_sin_theta1 = l * np.sin(theta1)
    l_cos_theta1 = l * np.cos(theta1)
    v1 = l_sin_theta1 + l * np.sin(theta2)
    v2 = l_cos_theta1 + l * np.cos(theta2)
    v3 = v1 + l * np.sin(theta3)
    v4 = v2 + l * np.cos(theta3)
    v5 = v3 + l * np.sin(theta4)
    v6 = v4 + l * np.cos(theta4)
    out[0], out[1] = 0.0, 0.0
    out[2] = l_sin_theta1
    out[3] = -l_cos_theta1
    out[4] = v1
    out[5] = -v2
    out[6] = v3
    out[7] = -v4
    out[8] = v5
    out[9] = -v6
    out[10] = v5 + l * np.sin(theta5)
    out[11] = -(v6 + l * np.cos(theta5))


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
    for i in range(10):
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
    for i in range(10):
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
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(10), slope=np.zeros(10),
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
