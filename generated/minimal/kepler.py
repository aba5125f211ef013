"""kepler. Exported by modelc.

    x'' = -GM*x/r**3
    y'' = -GM*y/r**3
    r = sqrt(x**2 + y**2)
"""

import numpy as np

STATES = ("x", "y", "x_dot", "y_dot")
PARAMS = {"GM": 1.0, "a": 1.0, "e": 0.5}


def initial(params=None):
    p = _parameters(params)
    GM, a, e = p["GM"], p["a"], p["e"]
    return np.stack(np.broadcast_arrays(a * (1 - e), 0, 0,
        np.sqrt(GM * (e + 1) / (a * (1 - e)))), axis=-1)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    GM = p["GM"]
    x, y, x_dot, y_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    r_squared = x**2 + y**2
    r = np.sqrt(r_squared)
    x_ddot = -GM * x / r**3
    y_ddot = -GM * y / r**3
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
