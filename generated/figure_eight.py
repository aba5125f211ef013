"""Model figure_eight, exported by modelc. Export it again rather than edit it.

    b0_x'' = -G*m_b1*(b0_x - b1_x)/r12**3 - G*m_b2*(b0_x - b2_x)/r13**3
    b0_y'' = -G*m_b1*(b0_y - b1_y)/r12**3 - G*m_b2*(b0_y - b2_y)/r13**3
    b1_x'' = G*m_b0*(b0_x - b1_x)/r12**3 - G*m_b2*(b1_x - b2_x)/r23**3
    b1_y'' = G*m_b0*(b0_y - b1_y)/r12**3 - G*m_b2*(b1_y - b2_y)/r23**3
    b2_x'' = G*m_b0*(b0_x - b2_x)/r13**3 + G*m_b1*(b1_x - b2_x)/r23**3
    b2_y'' = G*m_b0*(b0_y - b2_y)/r13**3 + G*m_b1*(b1_y - b2_y)/r23**3
    r12 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
    r13 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
    r23 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)

States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
            b2_x_dot, b2_y_dot
Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
Method:     rk4 (the classical Runge-Kutta method)
Cost:       29 operations in the right-hand side, some of them in loops

    import figure_eight
    t, y = figure_eight.simulate(10, dt=0.01)
    y1 = figure_eight.step(0.0, figure_eight.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math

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
    xs = np.empty(3)
    ys = np.empty(3)
    axs = np.empty(3)
    ays = np.empty(3)
    G = p[3]
    for i in range(3):
        xs[i] = y[2 * i]
        ys[i] = y[2 * i + 1]
        axs[i] = 0.0
        ays[i] = 0.0
    for i in range(3):
        ax = 0.0
        ay = 0.0
        xi = xs[i]
        yi = ys[i]
        for j in range(i + 1, 3):
            dx = xs[j] - xi
            dy = ys[j] - yi
            v1 = dx * dx + dy * dy
            v2 = 1.0 / (v1 * np.sqrt(v1))
            v3 = G * p[j] * v2
            v4 = G * p[i] * v2
            ax = ax + v3 * dx
            ay = ay + v3 * dy
            axs[j] = axs[j] - v4 * dx
            ays[j] = ays[j] - v4 * dy
        dydt[2 * (3 + i)] = axs[i] + ax
        dydt[2 * (3 + i) + 1] = ays[i] + ay
    for i in range(6):
        dydt[i] = y[6 + i]


def _evaluate_rhs(t, y, p, dydt):
    """dy/dt. Returns 0, or a failure."""
    _derivative(t, y, p, dydt)
    return 0


def _take_step(t, y, dt, p):
    """One step of the classical Runge-Kutta method, in place."""
    k1 = np.empty(12)
    k2 = np.empty(12)
    k3 = np.empty(12)
    k4 = np.empty(12)
    stage = np.empty(12)
    _derivative(t, y, p, k1)
    for i in range(12):
        stage[i] = y[i] + 0.5 * dt * k1[i]
    v1 = t + 0.5 * dt
    _derivative(v1, stage, p, k2)
    for i in range(12):
        stage[i] = y[i] + 0.5 * dt * k2[i]
    _derivative(v1, stage, p, k3)
    for i in range(12):
        stage[i] = y[i] + dt * k3[i]
    _derivative(t + dt, stage, p, k4)
    for i in range(12):
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
    return 0


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0] = 0.97000435669734
    y[1] = -0.24308753153583
    y[2] = -0.97000435669734
    y[3] = 0.24308753153583
    y[4] = 0.0
    y[5] = 0.0
    y[6] = 0.46620368572052
    y[7] = 0.43236573046051
    y[8] = 0.46620368572052
    y[9] = 0.43236573046051
    y[10] = -0.93240737144104
    y[11] = -0.86473146092102


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    return 0


def _compute_outputs(t, y, p, out):
    """The outputs."""


def _compute_points(t, y, p, out):
    """The points."""
    b0_x = y[0]
    b0_y = y[1]
    b1_x = y[2]
    b1_y = y[3]
    b2_x = y[4]
    b2_y = y[5]
    out[0] = b0_x
    out[1] = b0_y
    out[2] = b1_x
    out[3] = b1_y
    out[4] = b2_x
    out[5] = b2_y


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
    for i in range(12):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = -1
    if run.status == 0:
        run.has_slope = False
    v3 = 1 if run.t == run.t_end else (-4 if run.steps >= run.max_steps else run.status)
    run.status = v3 if run.status == 0 else run.status


def _resume(run):
    """Go on until the run ends or the budget is spent."""
    k2 = np.empty(12)
    k3 = np.empty(12)
    k4 = np.empty(12)
    stage = np.empty(12)
    work = 0
    while run.status == 0 and work < run.budget:
        work = work + 1
        if not run.has_slope:
            _derivative(run.t, run.y, run.p, run.slope)
            run.evaluations = run.evaluations + 1
            run.has_slope = True
        run.grid_time = run.t_end if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        run.has_new_slope = False
        v1 = run.t_new - run.t
        v2 = run.direction * run.dt
        v3 = abs(v1 - v2) <= 4.440892098500626e-16 * (abs(run.t) + abs(run.t_start) + run.dt)
        run.h = v2 if v3 else v1
        for i in range(12):
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, k2)
        for i in range(12):
            stage[i] = run.y[i] + 0.5 * run.h * k2[i]
        _derivative(run.t + 0.5 * run.h, stage, run.p, k3)
        for i in range(12):
            stage[i] = run.y[i] + run.h * k3[i]
        _derivative(run.t_new, stage, run.p, k4)
        for i in range(12):
            run.y_new[i] = run.y[i] + run.h / 6.0 * (run.slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        run.evaluations = run.evaluations + 3
        finite = True
        for i in range(12):
            finite = finite and abs(run.y_new[i]) < math.inf
        failure = 0 if finite else -1
        run.status = failure
        if run.status == 0:
            for i in range(12):
                run.y[i] = run.y_new[i]
            run.t = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                for i in range(12):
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
        self.y = np.zeros(12)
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
        self.y_new = np.zeros(12)
        self.slope = np.zeros(12)
        self.slope_new = np.zeros(12)
        self.has_slope = False
        self.has_new_slope = False
        self.max_steps = 0
        self.budget = 0
        self.term1 = np.zeros(12)
        self.term2 = np.zeros(12)
        self.term3 = np.zeros(12)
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
