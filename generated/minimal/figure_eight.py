"""figure_eight. Exported by modelc.

    b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
    b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
    b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
    b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
    b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
    b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
    r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
    r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
    r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
"""

import numpy as np

STATES = (
    "b0_x",
    "b0_y",
    "b1_x",
    "b1_y",
    "b2_x",
    "b2_y",
    "b0_x_dot",
    "b0_y_dot",
    "b1_x_dot",
    "b1_y_dot",
    "b2_x_dot",
    "b2_y_dot",
)
PARAMS = {"m_b0": 1.0, "m_b1": 1.0, "m_b2": 1.0, "G": 1.0}


def initial(params=None):
    _parameters(params)
    return np.array([0.97000435669734, -0.24308753153583, -0.97000435669734, 0.24308753153583,
        0, 0, 0.46620368572052, 0.43236573046051, 0.46620368572052, 0.43236573046051,
        -0.93240737144104, -0.86473146092102], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m_b0, m_b1, m_b2, G = p["m_b0"], p["m_b1"], p["m_b2"], p["G"]
    [b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot, b2_x_dot,
        b2_y_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    b0_x_minus_b1_x = b0_x - b1_x
    b0_y_minus_b1_y = b0_y - b1_y
    r01_squared = b0_x_minus_b1_x**2 + b0_y_minus_b1_y**2
    r01 = np.sqrt(r01_squared)
    b0_x_minus_b2_x = b0_x - b2_x
    b0_y_minus_b2_y = b0_y - b2_y
    r02_squared = b0_x_minus_b2_x**2 + b0_y_minus_b2_y**2
    r02 = np.sqrt(r02_squared)
    b1_x_minus_b2_x = b1_x - b2_x
    b1_y_minus_b2_y = b1_y - b2_y
    r12_squared = b1_x_minus_b2_x**2 + b1_y_minus_b2_y**2
    r12 = np.sqrt(r12_squared)
    b0_x_ddot = -(G * m_b1 * b0_x_minus_b1_x / r01**3 + G * m_b2 * b0_x_minus_b2_x / r02**3)
    b0_y_ddot = -(G * m_b1 * b0_y_minus_b1_y / r01**3 + G * m_b2 * b0_y_minus_b2_y / r02**3)
    b1_x_ddot = G * m_b0 * b0_x_minus_b1_x / r01**3 - G * m_b2 * b1_x_minus_b2_x / r12**3
    b1_y_ddot = G * m_b0 * b0_y_minus_b1_y / r01**3 - G * m_b2 * b1_y_minus_b2_y / r12**3
    b2_x_ddot = G * m_b0 * b0_x_minus_b2_x / r02**3 + G * m_b1 * b1_x_minus_b2_x / r12**3
    b2_y_ddot = G * m_b0 * b0_y_minus_b2_y / r02**3 + G * m_b1 * b1_y_minus_b2_y / r12**3
    return np.stack(np.broadcast_arrays(b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot, b2_x_dot,
        b2_y_dot, b0_x_ddot, b0_y_ddot, b1_x_ddot, b1_y_ddot, b2_x_ddot, b2_y_ddot), axis=-1)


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
