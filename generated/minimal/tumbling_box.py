"""tumbling_box. Exported by modelc.

    x'' = 0
    y'' = -g
    theta'' = 0

Events are left out: a, b, c, d. A full export handles them.
"""

import numpy as np

STATES = ("x", "y", "theta", "x_dot", "y_dot", "theta_dot")
PARAMS = {"m": 1.0, "g": 9.81, "w": 0.5, "h": 0.3, "e": 0.3, "mu": 0.5}


def initial(params=None):
    _parameters(params)
    return np.array([0, 1, 0.3, 3, 0, -4], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    g = p["g"]
    _, _, _, x_dot, y_dot, theta_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    y_ddot = -g
    return np.stack(np.broadcast_arrays(x_dot, y_dot, theta_dot, 0, y_ddot, 0), axis=-1)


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
