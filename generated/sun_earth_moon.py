"""Model sun_earth_moon, exported by modelc. Export it again rather than edit it.

    sun_x'' = G*m_earth*(earth_x - sun_x)/r12**3 + G*m_moon*(moon_x - sun_x)/r13**3
    sun_y'' = G*m_earth*(earth_y - sun_y)/r12**3 + G*m_moon*(moon_y - sun_y)/r13**3
    sun_z'' = G*m_earth*(earth_z - sun_z)/r12**3 + G*m_moon*(moon_z - sun_z)/r13**3
    earth_x'' = -G*m_moon*(earth_x - moon_x)/r23**3 - G*m_sun*(earth_x - sun_x)/r12**3
    earth_y'' = -G*m_moon*(earth_y - moon_y)/r23**3 - G*m_sun*(earth_y - sun_y)/r12**3
    earth_z'' = -G*m_moon*(earth_z - moon_z)/r23**3 - G*m_sun*(earth_z - sun_z)/r12**3
    moon_x'' = G*m_earth*(earth_x - moon_x)/r23**3 - G*m_sun*(moon_x - sun_x)/r13**3
    moon_y'' = G*m_earth*(earth_y - moon_y)/r23**3 - G*m_sun*(moon_y - sun_y)/r13**3
    moon_z'' = G*m_earth*(earth_z - moon_z)/r23**3 - G*m_sun*(moon_z - sun_z)/r13**3
    r12 = sqrt((sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2)
    r13 = sqrt((sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2)
    r23 = sqrt((earth_x - moon_x)**2 + (earth_y - moon_y)**2 + (earth_z - moon_z)**2)

States:     sun_x, sun_y, sun_z, earth_x, earth_y, earth_z, moon_x, moon_y, moon_z,
            sun_x_dot, sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot, earth_z_dot,
            moon_x_dot, moon_y_dot, moon_z_dot
Parameters: m_sun = 1, m_earth = 3.00348959633e-06, m_moon = 3.69430370015e-08, G =
            0.000295912208286
Method:     rk4 (the classical Runge-Kutta method)
Cost:       39 operations in the right-hand side, some of them in loops

    t, y = sun_earth_moon.simulate(10, dt=0.01)
    y1 = sun_earth_moon.step(0.0, sun_earth_moon.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = (
    "sun_x",
    "sun_y",
    "sun_z",
    "earth_x",
    "earth_y",
    "earth_z",
    "moon_x",
    "moon_y",
    "moon_z",
    "sun_x_dot",
    "sun_y_dot",
    "sun_z_dot",
    "earth_x_dot",
    "earth_y_dot",
    "earth_z_dot",
    "moon_x_dot",
    "moon_y_dot",
    "moon_z_dot",
)
PARAMS = {
    "m_sun": 1.0,
    "m_earth": 3.003489596325073e-06,
    "m_moon": 3.694303700152955e-08,
    "G": 0.0002959122082855911,
}
OUTPUTS = ()
EVENTS = ()
POINTS = {"sun": 2, "earth": 2, "moon": 2}
OK, DONE, NONFINITE, TOO_MANY_STEPS, BAD_ARGUMENT = 0, 1, -1, -4, -8


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    xs, ys, zs, axs, ays, azs = np.empty((6, 3, *y.shape[1:]))
    G = p[3]
    for i in range(3):
        xs[i] = y[3 * i]
        ys[i] = y[3 * i + 1]
        zs[i] = y[3 * i + 2]
        axs[i], ays[i], azs[i] = 0.0, 0.0, 0.0
    for i in range(3):
        ax = 0.0
        ay = 0.0
        az = 0.0
        xi = np.copy(xs[i])[()]
        yi = np.copy(ys[i])[()]
        zi = np.copy(zs[i])[()]
        for j in range(i + 1, 3):
            dx = xs[j] - xi
            dy = ys[j] - yi
            dz = zs[j] - zi
            v1 = dx * dx + dy * dy + dz * dz
            v2 = 1.0 / (v1 * np.sqrt(v1))
            v3 = G * p[j] * v2
            v4 = G * p[i] * v2
            ax = ax + v3 * dx
            ay = ay + v3 * dy
            az = az + v3 * dz
            axs[j] = axs[j] - v4 * dx
            ays[j] = ays[j] - v4 * dy
            azs[j] = azs[j] - v4 * dz
        axs[i] = axs[i] + ax
        ays[i] = ays[i] + ay
        azs[i] = azs[i] + az
    for i in range(3):
        dydt[9 + 3 * i] = axs[i]
        dydt[10 + 3 * i] = ays[i]
        dydt[11 + 3 * i] = azs[i]
    for i in range(9):
        dydt[i] = y[9 + i]


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return OK


def _method_step(y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1, k2, k3, k4, stage = np.empty((5, 18, *y.shape[1:]))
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
    y[0], y[1], y[2], y[3] = 0.0045025081562338936, 0.0007670747009323788, 0.00026605680517702713, 0.12052723712321094
    y[4], y[5], y[6], y[7] = -0.9258142430168586, -0.40152700992377033, 0.11971905979529945, -0.9278088730184789
    y[8] = -0.4026142725846084
    y[9] = -3.5174820964518867e-07
    y[10] = 5.17762539958483e-06
    y[11] = 2.229101854391665e-06
    y[12], y[13], y[14], y[15] = 0.01680396477146918, 0.0017503438737857637, 0.0007592424991579872, 0.017405049588128312
    y[16], y[17] = 0.0015828984131706122, 0.0006736803541840011


def _compute_points(t, y, p, out):
    sun_x, sun_y, sun_z, earth_x = y[0], y[1], y[2], y[3]
    earth_y, earth_z, moon_x, moon_y = y[4], y[5], y[6], y[7]
    moon_z = y[8]
    out[0] = sun_x
    out[1] = 0.3977771520580026 * sun_z + 0.9174820637487279 * sun_y
    out[2] = earth_x
    out[3] = 0.3977771520580026 * earth_z + 0.9174820637487279 * earth_y
    out[4] = moon_x
    out[5] = 0.3977771520580026 * moon_z + 0.9174820637487279 * moon_y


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
    finite = 0.0
    for i in range(18):
        finite = finite + (1.0 if abs(run.y[i]) < math.inf else 0.0)
    if not (finite == 18.0):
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
    finite = 0.0
    for i in range(18):
        finite = finite + (1.0 if abs(run.y_new[i]) < math.inf else 0.0)
    run.status = OK if finite == 18.0 else NONFINITE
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
        t_start=0.0, direction=0.0, h=0.0, t_new=0.0, y_new=np.zeros(18), grid_index=0,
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
