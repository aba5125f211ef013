"""rolling_disc. Exported by modelc.

    x'' = lambda_roll_x/m
    y'' = lambda_roll_y/m - g*sin(slope)
    heading'' = 0
    spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
    x' - r*cos(heading)*spin' = 0
    y' - r*sin(heading)*spin' = 0
"""

import numpy as np

STATES = ("x", "y", "heading", "spin", "x_dot", "y_dot", "heading_dot", "spin_dot")
PARAMS = {"m": 1.0, "r": 0.3, "g": 9.81, "slope": 0.2}


def initial(params=None):
    y = np.stack(np.broadcast_arrays(0, 0, 0, 0, 0.6, 0, 1, 2), axis=-1)
    for _ in range(30):
        y = _correct_start(0.0, y, params)
    if not np.all(_is_consistent(0.0, y, params)):
        raise ValueError("With these parameters, no initial state was found on the constraints.")
    return y


@np.errstate(all="ignore")  # np.where evaluates the branch that is not taken too
def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m, r, g, slope = p["m"], p["r"], p["g"], p["slope"]
    [_, _, heading, _, x_dot, y_dot, heading_dot,
        spin_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    cos_heading = np.cos(heading)
    roll_x_miss = x_dot - r * spin_dot * cos_heading
    sin_heading = np.sin(heading)
    roll_y_miss = y_dot - r * spin_dot * sin_heading
    r_cos_heading = r * cos_heading
    v1 = r_cos_heading / (0.5 * m * r**2)
    v2 = 1 / m + r_cos_heading * v1
    v3 = np.where(v2 == 0, 1.0, v2)
    r_sin_heading = r * sin_heading
    v4 = r_sin_heading * v1
    v5 = v4 / v3
    v6 = r_sin_heading / (0.5 * m * r**2)
    v7 = 1 / m + r_sin_heading * v6
    v8 = np.where(v7 == 0, 1.0, v7) - v5 * v4
    v9 = (roll_y_miss - v5 * roll_x_miss) / v8
    v10 = roll_x_miss / v3 - v5 * v9
    spin_dot_projected = spin_dot + v1 * v10 + v6 * v9
    v11 = r * heading_dot * spin_dot_projected * sin_heading
    g_m_sin_slope_over_m = g * m * np.sin(slope) / m
    lambda_roll_y = ((g_m_sin_slope_over_m + r * heading_dot * spin_dot_projected * cos_heading
        + v5 * v11) / v8)
    minus_lambda_roll_x = v11 / v3 + v5 * lambda_roll_y
    x_dot_projected = x_dot - 1 / m * v10
    y_dot_projected = y_dot - 1 / m * v9
    x_ddot = -1 / m * minus_lambda_roll_x
    y_ddot = 1 / m * lambda_roll_y - g_m_sin_slope_over_m
    spin_ddot = v1 * minus_lambda_roll_x - v6 * lambda_roll_y
    return np.stack(np.broadcast_arrays(x_dot_projected, y_dot_projected, heading_dot,
        spin_dot_projected, x_ddot, y_ddot, 0, spin_ddot), axis=-1)


def step(t, y, dt, params=None):
    """One step of the classical Runge-Kutta method, projected onto the constraints."""
    dt = float(dt)
    k1 = rhs(t, y, params)
    k2 = rhs(t + dt / 2, y + dt / 2 * k1, params)
    k3 = rhs(t + dt / 2, y + dt / 2 * k2, params)
    k4 = rhs(t + dt, y + dt * k3, params)
    y = y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return _correct_velocities(t + dt, y, params)


@np.errstate(all="ignore")
def _correct_velocities(t, y, params=None):
    """The nearest velocities that the constraints allow."""
    p = _parameters(params)
    m, r = p["m"], p["r"]
    [x, y, heading, spin, x_dot, y_dot, heading_dot,
        spin_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    cos_heading = np.cos(heading)
    roll_x_miss = x_dot - r * spin_dot * cos_heading
    sin_heading = np.sin(heading)
    roll_y_miss = y_dot - r * spin_dot * sin_heading
    r_cos_heading = r * cos_heading
    v1 = r_cos_heading / (0.5 * m * r**2)
    v2 = 1 / m + r_cos_heading * v1
    v3 = np.where(v2 == 0, 1.0, v2)
    r_sin_heading = r * sin_heading
    v4 = r_sin_heading * v1
    v5 = v4 / v3
    v6 = r_sin_heading / (0.5 * m * r**2)
    v7 = 1 / m + r_sin_heading * v6
    v8 = (roll_y_miss - v5 * roll_x_miss) / (np.where(v7 == 0, 1.0, v7) - v5 * v4)
    v9 = roll_x_miss / v3 - v5 * v8
    x_dot_projected = x_dot - 1 / m * v9
    y_dot_projected = y_dot - 1 / m * v8
    spin_dot_projected = spin_dot + v1 * v9 + v6 * v8
    return np.stack(np.broadcast_arrays(x, y, heading, spin, x_dot_projected, y_dot_projected,
        heading_dot, spin_dot_projected), axis=-1)


def _correct_start(t, y, params=None):
    """A Newton step in the initial values that were not given."""
    p = _parameters(params)
    r = p["r"]
    [x, y, heading, spin, x_dot, y_dot, heading_dot,
        spin_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    roll_x_miss = x_dot - r * spin_dot * np.cos(heading)
    roll_y_miss = y_dot - r * spin_dot * np.sin(heading)
    return np.stack(np.broadcast_arrays(x, y, heading, spin, x_dot - roll_x_miss, y_dot
        - roll_y_miss, heading_dot, spin_dot), axis=-1)


def _is_consistent(t, y, params):
    """Whether the constraints hold to half of the digits."""
    p = _parameters(params)
    r = p["r"]
    [_, _, heading, _, x_dot, y_dot, heading_dot,
        spin_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    cos_heading = np.cos(heading)
    r_spin_dot_cos_heading = r * spin_dot * cos_heading
    roll_x_miss = x_dot - r_spin_dot_cos_heading
    J1_4 = -r * cos_heading
    sin_heading = np.sin(heading)
    r_spin_dot_sin_heading = r * spin_dot * sin_heading
    roll_y_miss = y_dot - r_spin_dot_sin_heading
    J2_4 = -r * sin_heading
    abs_x_dot = np.abs(x_dot)
    abs_y_dot = np.abs(y_dot)
    v1 = abs_x_dot + abs_y_dot + np.abs(heading_dot) + np.abs(spin_dot)
    return (np.logical_and(np.abs(roll_x_miss) <= 1e-08 * (abs_x_dot
        + np.abs(r_spin_dot_cos_heading) + v1 * (1 + np.abs(J1_4))),
        np.abs(roll_y_miss) <= 1e-08 * (abs_y_dot + np.abs(r_spin_dot_sin_heading)
        + v1 * (1 + np.abs(J2_4)))))


def _parameters(params):
    p = PARAMS | {str(name): value for name, value in (params or {}).items()}
    if len(p) > len(PARAMS):
        raise ValueError(f"Unknown parameter {list(p)[-1]!r}. Choose from {list(PARAMS)}.")
    return {name: np.float64(value) for name, value in p.items()}
