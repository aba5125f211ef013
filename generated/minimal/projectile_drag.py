"""projectile_drag. Exported by modelc.

    x'' = -c*v*x'/m
    y'' = -c*v*y'/m - g
    v = sqrt(x'**2 + y'**2)

Events are left out: landing. A full export handles them.
"""

import numpy as np

STATES = ("x", "y", "x_dot", "y_dot")
PARAMS = {"m": 1.0, "g": 9.81, "c": 0.02, "v0": 20.0, "angle": 0.7853981633974483}


def initial(params=None):
    p = _parameters(params)
    v0, angle = p["v0"], p["angle"]
    return np.stack(np.broadcast_arrays(0, 0, v0 * np.cos(angle), v0 * np.sin(angle)), axis=-1)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, g, c = p["m"], p["g"], p["c"]
    _, _, x_dot, y_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    v_squared = x_dot**2 + y_dot**2
    v = np.sqrt(v_squared)
    x_ddot = -c / m * v * x_dot
    y_ddot = -(c / m * v * y_dot + g)
    return np.stack(np.broadcast_arrays(x_dot, y_dot, x_ddot, y_ddot), axis=-1)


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
