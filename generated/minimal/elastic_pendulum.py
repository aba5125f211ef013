"""elastic_pendulum. Exported by modelc.

    r'' = r*theta'**2 + g*cos(theta) + k*(l - r)/m
    theta'' = -(2*r'*theta' + g*sin(theta))/r
"""

import numpy as np

STATES = ("r", "theta", "r_dot", "theta_dot")
PARAMS = {"m": 1.0, "k": 29.43, "l": 1.0, "g": 9.81}


def initial(params=None):
    _parameters(params)
    return np.array([1.7, 0.1, 0, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, k, l, g = p["m"], p["k"], p["l"], p["g"]
    r, theta, r_dot, theta_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    r_ddot = theta_dot**2 * r + g * np.cos(theta) + k / m * (l - r)
    theta_ddot = -(2 * r_dot * theta_dot + g * np.sin(theta)) / r
    return np.stack(np.broadcast_arrays(r_dot, theta_dot, r_ddot, theta_ddot), axis=-1)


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
