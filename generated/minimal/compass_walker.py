"""compass_walker. Exported by modelc.

    theta'' = -sin(gamma - theta)
    phi'' = sin(phi)*theta'**2 - sin(gamma - theta) - sin(phi)*cos(gamma - theta)
    s' = 0

Events are left out: strike, fall. A full export handles them.
"""

import numpy as np

STATES = ("theta", "phi", "theta_dot", "phi_dot", "s")
PARAMS = {"gamma": 0.009}


def initial(params=None):
    _parameters(params)
    return np.array([0.2, 0.4, -0.2, -0.016, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    gamma = p["gamma"]
    theta, phi, theta_dot, phi_dot, _ = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    gamma_minus_theta = gamma - theta
    sin_gamma_minus_theta = np.sin(gamma_minus_theta)
    theta_ddot = -sin_gamma_minus_theta
    sin_phi = np.sin(phi)
    phi_ddot = (theta_dot**2 * sin_phi - sin_gamma_minus_theta
        - np.cos(gamma_minus_theta) * sin_phi)
    return np.stack(np.broadcast_arrays(theta_dot, phi_dot, theta_ddot, phi_ddot, 0), axis=-1)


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
