"""double_pendulum. Exported by modelc.

    l1**2*(m1 + m2)*theta1'' + l1*l2*m2*cos(theta1 - theta2)*theta2'' = -l1*l2*m2*sin(theta1
        - theta2)*theta2'**2 - g*l1*(m1 + m2)*sin(theta1)
    l1*l2*m2*cos(theta1 - theta2)*theta1'' + l2**2*m2*theta2'' = l1*l2*m2*sin(theta1
        - theta2)*theta1'**2 - g*l2*m2*sin(theta2)
"""

import numpy as np

STATES = ("theta1", "theta2", "theta1_dot", "theta2_dot")
PARAMS = {"m1": 1.0, "m2": 1.0, "l1": 1.0, "l2": 1.0, "g": 9.81}


def initial(params=None):
    _parameters(params)
    return np.array([2, 2.5, 0, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m1, m2, l1, l2, g = p["m1"], p["m2"], p["l1"], p["l2"], p["g"]
    theta1, theta2, theta1_dot, theta2_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    M11 = l1**2 * (m1 + m2)
    theta1_minus_theta2 = theta1 - theta2
    M12 = l1 * l2 * m2 * np.cos(theta1_minus_theta2)
    M22 = m2 * l2**2
    sin_theta1_minus_theta2 = np.sin(theta1_minus_theta2)
    f1 = (-(l1 * l2 * m2 * theta2_dot**2 * sin_theta1_minus_theta2
        + g * l1 * (m1 + m2) * np.sin(theta1)))
    f2 = l1 * l2 * m2 * theta1_dot**2 * sin_theta1_minus_theta2 - g * l2 * m2 * np.sin(theta2)
    determinant = M11 * M22 - M12 * M12
    theta1_ddot = (M22 * f1 - M12 * f2) / determinant
    theta2_ddot = (M11 * f2 - M12 * f1) / determinant
    return np.stack(np.broadcast_arrays(theta1_dot, theta2_dot, theta1_ddot, theta2_ddot),
        axis=-1)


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
