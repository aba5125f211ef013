"""The Sun, the Earth and the Moon as point masses, in au, days and solar masses.

The state is that of JPL's ephemeris DE405 on 28 June 1969 (JD 2440400.5), in equatorial axes
about the barycentre of the solar system. The drawing looks down on the ecliptic, with the Sun 15
times too large. To see the Moon's orbit, follow the Earth and zoom in.
"""

import numpy as np
import sympy as sp

import modelc as mc

# Position and velocity of the Sun, of the Earth-Moon barycentre, and of the Moon from the Earth.
sun = np.array([
    [0.450250815623389356e-02, 0.767074700932378838e-03, 0.266056805177027132e-03],
    [-0.351748209645188673e-06, 0.517762539958483020e-05, 0.222910185439166520e-05],
])  # fmt: skip
barycentre = np.array([
    [0.120517417295400386e00, -0.925838478939452814e00, -0.401540220801811010e00],
    [0.168112683039926443e-01, 0.174830931338161642e-02, 0.758202868990537761e-03],
])  # fmt: skip
lunar = np.array([
    [-0.808177327911484191e-03, -0.199463000162039940e-02, -0.108726266083810177e-02],
    [0.601084816659129854e-03, -0.167445460615151469e-03, -0.855621449739861630e-04],
])  # fmt: skip
GM_SUN, GM_PAIR = 0.295912208285591095e-03, 0.899701134671249882e-09
MOON_SHARE = 1 / (1 + 81.30056)
OBLIQUITY = 0.4090928

earth = barycentre - MOON_SHARE * lunar
positions, velocities = np.stack([sun, earth, earth + lunar], axis=1)
G, names = sp.Symbol("G"), ["sun", "earth", "moon"]
places = {name: mc.coordinates(f"{name}_x {name}_y {name}_z") for name in names}

model = mc.particles(
    [1, (1 - MOON_SHARE) * GM_PAIR / GM_SUN, MOON_SHARE * GM_PAIR / GM_SUN],
    positions,
    velocities,
    potential=lambda r, m1, m2: -G * m1 * m2 / r,
    names=names,
    name="sun_earth_moon",
    params={G: GM_SUN},
    duration=365.25,
    points={
        name: (x, y * sp.cos(OBLIQUITY) + z * sp.sin(OBLIQUITY))
        for name, (x, y, z) in places.items()
    },
    shapes=[mc.Disc("sun", 0.07)],
    labels={G: "constant of gravitation", "t": "days"}
    | {name: name.title() for name in names}
    | {f"m_{name}": f"mass of the {name.title()}" for name in names},
)
