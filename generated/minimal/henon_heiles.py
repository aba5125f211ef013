"""henon_heiles. Exported by modelc.

    x' = px
    y' = py
    px' = -2*x*y - x
    py' = y**2 - x**2 - y

Events are left out: section. A full export handles them.
"""

import numpy as np

STATES = ("x", "y", "px", "py")
PARAMS = {"E": 0.125, "y0": 0.1}


def initial(params=None):
    p = _parameters(params)
    E, y0 = p["E"], p["y0"]
    return np.stack(np.broadcast_arrays(0, y0,
        np.sqrt(2 * E + 0.6666666666666666 * y0**3 - y0**2), 0), axis=-1)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    _parameters(params)
    x, y, px, py = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    px_dot = -(2 * x * y + x)
    py_dot = y**2 - x**2 - y
    return np.stack(np.broadcast_arrays(px, py, px_dot, py_dot), axis=-1)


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
