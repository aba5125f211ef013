"""spinning_top. Exported by modelc.

    (I1*sin(theta)**2 + I3*cos(theta)**2)*phi''
        + I3*cos(theta)*psi'' = I3*sin(theta)*psi'*theta'
        + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
    I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
        + g*l*m*sin(theta)
    I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'
"""

import numpy as np

STATES = ("phi", "theta", "psi", "phi_dot", "theta_dot", "psi_dot")
PARAMS = {"I1": 0.3, "I3": 0.1, "m": 1.0, "g": 9.81, "l": 0.5}


def initial(params=None):
    _parameters(params)
    return np.array([0, 0.6, 0, 0, 0, 35], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    I1, I3, m, g, l = p["I1"], p["I3"], p["m"], p["g"], p["l"]
    _, theta, _, phi_dot, theta_dot, psi_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    M11 = I1 * sin_theta**2 + I3 * cos_theta**2
    M13 = I3 * cos_theta
    f1 = (I3 * psi_dot * theta_dot * sin_theta
        + 2 * (I3 - I1) * phi_dot * theta_dot * cos_theta * sin_theta)
    f2 = ((I1 - I3) * phi_dot**2 * cos_theta * sin_theta - I3 * phi_dot * psi_dot * sin_theta
        + g * l * m * sin_theta)
    f3 = I3 * phi_dot * theta_dot * sin_theta
    psi_ddot = (f3 - M13 / M11 * f1) / (I3 - M13 / M11 * M13)
    phi_ddot = f1 / M11 - M13 / M11 * psi_ddot
    theta_ddot = f2 / I1
    return np.stack(np.broadcast_arrays(phi_dot, theta_dot, psi_dot, phi_ddot, theta_ddot,
        psi_ddot), axis=-1)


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
