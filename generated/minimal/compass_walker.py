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
    p = _parameters(params)
    gamma = p["gamma"]
    v1 = np.power(gamma, 0.3333333333333333)
    v2 = 1.941912 * v1 - 0.541674 * gamma
    v3 = 1.345974644911 * gamma - 1.0148461240680002 * v1
    return np.stack(np.broadcast_arrays(0.970956 * v1 - 0.270837 * gamma, v2, v3,
        (1 - np.cos(v2)) * v3, 0), axis=-1)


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
