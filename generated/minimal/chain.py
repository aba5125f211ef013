"""chain. Exported by modelc."""

import numpy as np

STATES = (
    "theta1",
    "theta2",
    "theta3",
    "theta4",
    "theta5",
    "theta1_dot",
    "theta2_dot",
    "theta3_dot",
    "theta4_dot",
    "theta5_dot",
)
PARAMS = {"m": 1.0, "l": 0.4, "g": 9.81}


def initial(params=None):
    _parameters(params)
    return np.array([1.5707963267948966, 1.5707963267948966, 1.5707963267948966,
        1.5707963267948966, 1.5707963267948966, 0, 0, 0, 0, 0], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, l, g = p["m"], p["l"], p["g"]
    [theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot, theta4_dot,
        theta5_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    M11 = 5 * m * l**2
    M22 = 4 * m * l**2
    theta1_minus_theta2 = theta1 - theta2
    M12 = M22 * np.cos(theta1_minus_theta2)
    M33 = 3 * m * l**2
    theta1_minus_theta3 = theta1 - theta3
    M13 = M33 * np.cos(theta1_minus_theta3)
    M44 = 2 * m * l**2
    theta1_minus_theta4 = theta1 - theta4
    M14 = M44 * np.cos(theta1_minus_theta4)
    M55 = m * l**2
    theta1_minus_theta5 = theta1 - theta5
    M15 = M55 * np.cos(theta1_minus_theta5)
    theta2_minus_theta3 = theta2 - theta3
    M23 = M33 * np.cos(theta2_minus_theta3)
    theta2_minus_theta4 = theta2 - theta4
    M24 = M44 * np.cos(theta2_minus_theta4)
    theta2_minus_theta5 = theta2 - theta5
    M25 = M55 * np.cos(theta2_minus_theta5)
    theta3_minus_theta4 = theta3 - theta4
    M34 = M44 * np.cos(theta3_minus_theta4)
    theta3_minus_theta5 = theta3 - theta5
    M35 = M55 * np.cos(theta3_minus_theta5)
    theta4_minus_theta5 = theta4 - theta5
    M45 = M55 * np.cos(theta4_minus_theta5)
    sin_theta1_minus_theta2 = np.sin(theta1_minus_theta2)
    sin_theta1_minus_theta3 = np.sin(theta1_minus_theta3)
    sin_theta1_minus_theta4 = np.sin(theta1_minus_theta4)
    sin_theta1_minus_theta5 = np.sin(theta1_minus_theta5)
    f1 = (-(M22 * theta2_dot**2 * sin_theta1_minus_theta2
        + M33 * theta3_dot**2 * sin_theta1_minus_theta3
        + M44 * theta4_dot**2 * sin_theta1_minus_theta4
        + M55 * theta5_dot**2 * sin_theta1_minus_theta5 + 5 * g * l * m * np.sin(theta1)))
    sin_theta2_minus_theta3 = np.sin(theta2_minus_theta3)
    sin_theta2_minus_theta4 = np.sin(theta2_minus_theta4)
    sin_theta2_minus_theta5 = np.sin(theta2_minus_theta5)
    f2 = (M22 * theta1_dot**2 * sin_theta1_minus_theta2
        - M33 * theta3_dot**2 * sin_theta2_minus_theta3
        - M44 * theta4_dot**2 * sin_theta2_minus_theta4
        - M55 * theta5_dot**2 * sin_theta2_minus_theta5 - 4 * g * l * m * np.sin(theta2))
    sin_theta3_minus_theta4 = np.sin(theta3_minus_theta4)
    sin_theta3_minus_theta5 = np.sin(theta3_minus_theta5)
    f3 = (M33 * theta1_dot**2 * sin_theta1_minus_theta3
        + M33 * theta2_dot**2 * sin_theta2_minus_theta3
        - M44 * theta4_dot**2 * sin_theta3_minus_theta4
        - M55 * theta5_dot**2 * sin_theta3_minus_theta5 - 3 * g * l * m * np.sin(theta3))
    sin_theta4_minus_theta5 = np.sin(theta4_minus_theta5)
    f4 = (M44 * theta1_dot**2 * sin_theta1_minus_theta4
        + M44 * theta2_dot**2 * sin_theta2_minus_theta4
        + M44 * theta3_dot**2 * sin_theta3_minus_theta4
        - M55 * theta5_dot**2 * sin_theta4_minus_theta5 - 2 * g * l * m * np.sin(theta4))
    f5 = (M55 * theta1_dot**2 * sin_theta1_minus_theta5
        + M55 * theta2_dot**2 * sin_theta2_minus_theta5
        + M55 * theta3_dot**2 * sin_theta3_minus_theta5
        + M55 * theta4_dot**2 * sin_theta4_minus_theta5 - g * l * m * np.sin(theta5))
    accelerations = _solve([[M11, M12, M13, M14, M15, f1], [M12, M22, M23, M24, M25, f2],
        [M13, M23, M33, M34, M35, f3], [M14, M24, M34, M44, M45, f4],
        [M15, M25, M35, M45, M55, f5]])
    theta1_ddot = accelerations[0]
    theta2_ddot = accelerations[1]
    theta3_ddot = accelerations[2]
    theta4_ddot = accelerations[3]
    theta5_ddot = accelerations[4]
    return np.stack(np.broadcast_arrays(theta1_dot, theta2_dot, theta3_dot, theta4_dot,
        theta5_dot, theta1_ddot, theta2_ddot, theta3_ddot, theta4_ddot, theta5_ddot), axis=-1)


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


def _solve(rows):
    """x in M x = f, where each row holds a row of M and then its entry of f."""
    both = np.stack(np.broadcast_arrays(*(entry for row in rows for entry in row)), axis=-1)
    both = both.reshape(*both.shape[:-1], len(rows), len(rows) + 1)
    return np.moveaxis(np.linalg.solve(both[..., :-1], both[..., -1:])[..., 0], -1, 0)
