"""driven_pendulum. Exported by modelc.

    theta'' = (A*cos(omega*t) - c*theta' - g*l*m*sin(theta))/(l**2*m)
"""

import numpy as np

STATES = ("theta", "theta_dot")
PARAMS = {"m": 1.0, "l": 1.0, "g": 1.0, "c": 0.5, "A": 1.2, "omega": 0.6666666666666666}


def initial(params=None):
    _parameters(params)
    return np.array([0.2, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, l, g, c, A, omega = p["m"], p["l"], p["g"], p["c"], p["A"], p["omega"]
    theta, theta_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    t = np.float64(t)
    theta_ddot = ((A * np.cos(omega * t) - c * theta_dot
        - g * l * m * np.sin(theta)) / (l**2 * m))
    return np.stack(np.broadcast_arrays(theta_dot, theta_ddot), axis=-1)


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
