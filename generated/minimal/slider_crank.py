"""slider_crank. Exported by modelc.

    theta'' = 2*r*lambda_rod*x*sin(theta)/J
    x'' = -2*(r*cos(theta) - x)*lambda_rod/m
    r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0
"""

import numpy as np

STATES = ("theta", "x", "theta_dot", "x_dot")
PARAMS = {"J": 0.1, "m": 1.0, "r": 0.3, "l": 1.0}


def initial(params=None):
    y = np.stack(np.broadcast_arrays(1, 1.1297029035247306, 4, -1.1789171776193315), axis=-1)
    for _ in range(30):
        y = _correct_start(0.0, y, params)
    if not np.all(_is_consistent(0.0, y, params)):
        raise ValueError("With these parameters, no initial state was found on the constraints.")
    return y


@np.errstate(all="ignore")  # np.where evaluates the branch that is not taken too
def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    J, m, r = p["J"], p["m"], p["r"]
    theta, x, theta_dot, x_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    sin_theta = np.sin(theta)
    J1_1 = 2 * r * sin_theta * x
    cos_theta = np.cos(theta)
    J1_2 = 2 * x - 2 * r * cos_theta
    v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m
    v2 = np.where(v1 == 0, 1.0, v1)
    v3 = (2 * r * theta_dot * sin_theta * x - 2 * r * x_dot * cos_theta + 2 * x_dot * x) / v2
    theta_dot_projected = theta_dot - J1_1 / J * v3
    x_dot_projected = x_dot - J1_2 / m * v3
    minus_lambda_rod = ((2 * r * theta_dot_projected**2 * cos_theta * x
        + 4 * r * theta_dot_projected * x_dot_projected * sin_theta
        + 2 * x_dot_projected**2) / v2)
    theta_ddot = -J1_1 / J * minus_lambda_rod
    x_ddot = -J1_2 / m * minus_lambda_rod
    return np.stack(np.broadcast_arrays(theta_dot_projected, x_dot_projected, theta_ddot,
        x_ddot), axis=-1)


def step(t, y, dt, params=None):
    """One step of the classical Runge-Kutta method, projected onto the constraints."""
    dt = float(dt)
    k1 = rhs(t, y, params)
    k2 = rhs(t + dt / 2, y + dt / 2 * k1, params)
    k3 = rhs(t + dt / 2, y + dt / 2 * k2, params)
    k4 = rhs(t + dt, y + dt * k3, params)
    y = y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    for _ in range(4):
        y = _correct_positions(t + dt, y, params)
    return _correct_velocities(t + dt, y, params)


@np.errstate(all="ignore")
def _correct_positions(t, y, params=None):
    """A Newton step of the positions towards the constraints."""
    p = _parameters(params)
    J, m, r, l = p["J"], p["m"], p["r"], p["l"]
    theta, x, theta_dot, x_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    rod_miss = r**2 * sin_theta**2 - l**2 + (x - r * cos_theta)**2
    J1_1 = 2 * r * sin_theta * x
    J1_2 = 2 * x - 2 * r * cos_theta
    v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m
    v2 = rod_miss / np.where(v1 == 0, 1.0, v1)
    return np.stack(np.broadcast_arrays(theta - J1_1 / J * v2, x - J1_2 / m * v2, theta_dot,
        x_dot), axis=-1)


@np.errstate(all="ignore")
def _correct_velocities(t, y, params=None):
    """The nearest velocities that the constraints allow."""
    p = _parameters(params)
    J, m, r = p["J"], p["m"], p["r"]
    theta, x, theta_dot, x_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    sin_theta = np.sin(theta)
    J1_1 = 2 * r * sin_theta * x
    cos_theta = np.cos(theta)
    J1_2 = 2 * x - 2 * r * cos_theta
    v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m
    v2 = ((2 * r * theta_dot * sin_theta * x - 2 * r * x_dot * cos_theta
        + 2 * x_dot * x) / np.where(v1 == 0, 1.0, v1))
    theta_dot_projected = theta_dot - J1_1 / J * v2
    x_dot_projected = x_dot - J1_2 / m * v2
    return np.stack(np.broadcast_arrays(theta, x, theta_dot_projected, x_dot_projected),
        axis=-1)


@np.errstate(all="ignore")
def _correct_start(t, y, params=None):
    """A Newton step in the initial values that were not given."""
    p = _parameters(params)
    r, l = p["r"], p["l"]
    theta, x, theta_dot, x_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    sin_theta = np.sin(theta)
    cos_theta = np.cos(theta)
    rod_miss = r**2 * sin_theta**2 - l**2 + (x - r * cos_theta)**2
    J1_2 = 2 * x - 2 * r * cos_theta
    v1 = np.where(J1_2 * J1_2 == 0, 1.0, J1_2 * J1_2)
    return np.stack(np.broadcast_arrays(theta, x - J1_2 * rod_miss / v1, theta_dot, x_dot
        - J1_2 * (2 * r * theta_dot * sin_theta * x - 2 * r * x_dot * cos_theta
        + 2 * x_dot * x) / v1), axis=-1)


def _is_consistent(t, y, params):
    """Whether the constraints hold to half of the digits."""
    p = _parameters(params)
    r, l = p["r"], p["l"]
    theta, x, theta_dot, x_dot = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    sin_theta = np.sin(theta)
    r_squared_sin_theta_squared = r**2 * sin_theta**2
    cos_theta = np.cos(theta)
    x_minus_r_cos_theta_squared = (x - r * cos_theta)**2
    rod_miss = r_squared_sin_theta_squared - l**2 + x_minus_r_cos_theta_squared
    J1_1 = 2 * r * sin_theta * x
    J1_2 = 2 * x - 2 * r * cos_theta
    abs_J1_1_plus_abs_J1_2 = np.abs(J1_1) + np.abs(J1_2)
    v1 = 2 * r * theta_dot * sin_theta * x
    v2 = 2 * r * x_dot * cos_theta
    v3 = (np.logical_and(np.abs(rod_miss) <= 1e-08 * (np.abs(r_squared_sin_theta_squared)
        + np.abs(l**2) + np.abs(x_minus_r_cos_theta_squared)
        + (np.abs(theta) + np.abs(x)) * abs_J1_1_plus_abs_J1_2),
        np.abs(v1 - v2 + 2 * x_dot * x) <= 1e-08 * (np.abs(v1) + np.abs(v2)
        + np.abs(2 * x_dot * x) + (np.abs(theta_dot)
        + np.abs(x_dot)) * abs_J1_1_plus_abs_J1_2)))
    return (v3)


def _parameters(params):
    p = PARAMS | {str(name): value for name, value in (params or {}).items()}
    if len(p) > len(PARAMS):
        raise ValueError(f"Unknown parameter {list(p)[-1]!r}. Choose from {list(PARAMS)}.")
    return {name: np.float64(value) for name, value in p.items()}
