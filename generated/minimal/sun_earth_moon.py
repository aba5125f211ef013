"""sun_earth_moon. Exported by modelc.

    sun_x'' = G*m_earth*(earth_x - sun_x)/r12**3 + G*m_moon*(moon_x - sun_x)/r13**3
    sun_y'' = G*m_earth*(earth_y - sun_y)/r12**3 + G*m_moon*(moon_y - sun_y)/r13**3
    sun_z'' = G*m_earth*(earth_z - sun_z)/r12**3 + G*m_moon*(moon_z - sun_z)/r13**3
    earth_x'' = -G*m_moon*(earth_x - moon_x)/r23**3 - G*m_sun*(earth_x - sun_x)/r12**3
    earth_y'' = -G*m_moon*(earth_y - moon_y)/r23**3 - G*m_sun*(earth_y - sun_y)/r12**3
    earth_z'' = -G*m_moon*(earth_z - moon_z)/r23**3 - G*m_sun*(earth_z - sun_z)/r12**3
    moon_x'' = G*m_earth*(earth_x - moon_x)/r23**3 - G*m_sun*(moon_x - sun_x)/r13**3
    moon_y'' = G*m_earth*(earth_y - moon_y)/r23**3 - G*m_sun*(moon_y - sun_y)/r13**3
    moon_z'' = G*m_earth*(earth_z - moon_z)/r23**3 - G*m_sun*(moon_z - sun_z)/r13**3
    r12 = sqrt((sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2)
    r13 = sqrt((sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2)
    r23 = sqrt((earth_x - moon_x)**2 + (earth_y - moon_y)**2 + (earth_z - moon_z)**2)
"""

import numpy as np

STATES = (
    "sun_x",
    "sun_y",
    "sun_z",
    "earth_x",
    "earth_y",
    "earth_z",
    "moon_x",
    "moon_y",
    "moon_z",
    "sun_x_dot",
    "sun_y_dot",
    "sun_z_dot",
    "earth_x_dot",
    "earth_y_dot",
    "earth_z_dot",
    "moon_x_dot",
    "moon_y_dot",
    "moon_z_dot",
)
PARAMS = {
    "m_sun": 1.0,
    "m_earth": 3.003489596325073e-06,
    "m_moon": 3.694303700152955e-08,
    "G": 0.0002959122082855911,
}


def initial(params=None):
    _parameters(params)
    return np.array([0.0045025081562338936, 0.0007670747009323788, 0.00026605680517702713,
        0.12052723712321094, -0.9258142430168586, -0.40152700992377033, 0.11971905979529945,
        -0.9278088730184789, -0.4026142725846084, -3.5174820964518867e-07, 5.17762539958483e-06,
        2.229101854391665e-06, 0.01680396477146918, 0.0017503438737857637,
        0.0007592424991579872, 0.017405049588128312, 0.0015828984131706122,
        0.0006736803541840011], dtype=float)


def rhs(t, y, params=None):
    """dy/dt. The state is the last axis of y."""
    p = _parameters(params)
    m_sun, m_earth, m_moon, G = p["m_sun"], p["m_earth"], p["m_moon"], p["G"]
    [sun_x, sun_y, sun_z, earth_x, earth_y, earth_z, moon_x, moon_y, moon_z, sun_x_dot,
        sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot, earth_z_dot, moon_x_dot, moon_y_dot,
        moon_z_dot] = np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    r12_squared = (sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2
    r12 = np.sqrt(r12_squared)
    r13_squared = (sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2
    r13 = np.sqrt(r13_squared)
    earth_x_minus_moon_x = earth_x - moon_x
    earth_y_minus_moon_y = earth_y - moon_y
    earth_z_minus_moon_z = earth_z - moon_z
    r23_squared = earth_x_minus_moon_x**2 + earth_y_minus_moon_y**2 + earth_z_minus_moon_z**2
    r23 = np.sqrt(r23_squared)
    earth_x_minus_sun_x = earth_x - sun_x
    moon_x_minus_sun_x = moon_x - sun_x
    sun_x_ddot = (G * m_earth * earth_x_minus_sun_x / r12**3
        + G * m_moon * moon_x_minus_sun_x / r13**3)
    earth_y_minus_sun_y = earth_y - sun_y
    moon_y_minus_sun_y = moon_y - sun_y
    sun_y_ddot = (G * m_earth * earth_y_minus_sun_y / r12**3
        + G * m_moon * moon_y_minus_sun_y / r13**3)
    earth_z_minus_sun_z = earth_z - sun_z
    moon_z_minus_sun_z = moon_z - sun_z
    sun_z_ddot = (G * m_earth * earth_z_minus_sun_z / r12**3
        + G * m_moon * moon_z_minus_sun_z / r13**3)
    earth_x_ddot = (-(G * m_moon * earth_x_minus_moon_x / r23**3
        + G * m_sun * earth_x_minus_sun_x / r12**3))
    earth_y_ddot = (-(G * m_moon * earth_y_minus_moon_y / r23**3
        + G * m_sun * earth_y_minus_sun_y / r12**3))
    earth_z_ddot = (-(G * m_moon * earth_z_minus_moon_z / r23**3
        + G * m_sun * earth_z_minus_sun_z / r12**3))
    moon_x_ddot = (G * m_earth * earth_x_minus_moon_x / r23**3
        - G * m_sun * moon_x_minus_sun_x / r13**3)
    moon_y_ddot = (G * m_earth * earth_y_minus_moon_y / r23**3
        - G * m_sun * moon_y_minus_sun_y / r13**3)
    moon_z_ddot = (G * m_earth * earth_z_minus_moon_z / r23**3
        - G * m_sun * moon_z_minus_sun_z / r13**3)
    return np.stack(np.broadcast_arrays(sun_x_dot, sun_y_dot, sun_z_dot, earth_x_dot,
        earth_y_dot, earth_z_dot, moon_x_dot, moon_y_dot, moon_z_dot, sun_x_ddot, sun_y_ddot,
        sun_z_ddot, earth_x_ddot, earth_y_ddot, earth_z_ddot, moon_x_ddot, moon_y_ddot,
        moon_z_ddot), axis=-1)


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
