"""servo. Exported by modelc.

    theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
    i' = (V - k*theta' - R*i)/L
    z' = 0
    V' = 0

Events are left out: sample. A full export handles them.
"""

import numpy as np

STATES = ("theta", "theta_dot", "i", "z", "V")
PARAMS = {
    "m": 0.5,
    "l": 0.3,
    "g": 9.81,
    "k": 0.5,
    "R": 2.0,
    "L": 0.02,
    "target": 2.0,
    "Kp": 20.0,
    "Ki": 40.0,
    "Kd": 2.0,
    "Vmax": 12.0,
    "T": 0.01,
}


def initial(params=None):
    _parameters(params)
    return np.array([0, 0, 0, 0, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, l, g, k, R, L = p["m"], p["l"], p["g"], p["k"], p["R"], p["L"]
    theta, theta_dot, i_, _, V = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    theta_ddot = (k * i_ - g * l * m * np.sin(theta)) / (l**2 * m)
    i_dot = (V - k * theta_dot - R * i_) / L
    return np.stack(np.broadcast_arrays(theta_dot, theta_ddot, i_dot, 0, 0), axis=-1)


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
