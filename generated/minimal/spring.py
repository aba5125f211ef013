"""spring: x'' = -(c*x' + k*x)/m. Exported by modelc."""

import numpy as np

STATES = ("x", "x_dot")
PARAMS = {"m": 1.0, "k": 400.0, "c": 0.25}


def initial(params=None):
    _parameters(params)
    return np.array([1, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, k, c = p["m"], p["k"], p["c"]
    x, x_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    x_ddot = -(c * x_dot + k * x) / m
    return np.stack(np.broadcast_arrays(x_dot, x_ddot), axis=-1)


def step(t, y, dt, params=None):
    """One step of the classical Runge-Kutta method."""
    dt = float(dt)
    k1 = rhs(t, y, params)
    k2 = rhs(t + dt / 2, y + dt / 2 * k1, params)
    k3 = rhs(t + dt / 2, y + dt / 2 * k2, params)
    k4 = rhs(t + dt, y + dt * k3, params)
    return y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


def _parameters(params):
    p = PARAMS | {str(name): value for name, value in (params or {}).items()}
    if len(p) > len(PARAMS):
        raise ValueError(f"Unknown parameter {list(p)[-1]!r}. Choose from {list(PARAMS)}.")
    return {name: np.float64(value) for name, value in p.items()}
