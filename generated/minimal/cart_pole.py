"""cart_pole. Exported by modelc.

    (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
    l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)
"""

import numpy as np

STATES = ("x", "theta", "x_dot", "theta_dot")
PARAMS = {"M": 1.0, "m": 0.1, "l": 0.5, "g": 9.81, "F": 0.0}


def initial(params=None):
    _parameters(params)
    return np.array([0, 0.1, 0, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    M, m, l, g, F = p["M"], p["m"], p["l"], p["g"], p["F"]
    _, theta, x_dot, theta_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    M11 = M + m
    M12 = l * m * np.cos(theta)
    M22 = m * l**2
    sin_theta = np.sin(theta)
    f1 = l * m * theta_dot**2 * sin_theta + F
    f2 = g * l * m * sin_theta
    determinant = M11 * M22 - M12 * M12
    x_ddot = (M22 * f1 - M12 * f2) / determinant
    theta_ddot = (M11 * f2 - M12 * f1) / determinant
    return np.stack(np.broadcast_arrays(x_dot, theta_dot, x_ddot, theta_ddot), axis=-1)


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
