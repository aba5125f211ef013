"""A planet around a fixed sun, started at its closest approach.

The orbit is an ellipse with semi-major axis a and eccentricity e. Its period is 2π√(a³/GM).
"""

import sympy as sp

import modelc as mc

x, y = mc.coordinates("x y")
GM, a, e = sp.symbols("GM a e")

model = mc.lagrangian(
    (x.diff() ** 2 + y.diff() ** 2) / 2 + GM / sp.sqrt(x**2 + y**2),
    [x, y],
    name="kepler",
    params={GM: 1, a: 1, e: 0.5},
    initial={x: a * (1 - e), y.diff(): sp.sqrt(GM * (1 + e) / (a * (1 - e)))},
    duration=20,
    points={"sun": (0, 0), "planet": (x, y)},
    shapes=[mc.Disc("sun", 0.04)],
    labels={
        x: "position across",
        y: "position up",
        GM: "G times the sun's mass",
        a: "semi-major axis",
        e: "eccentricity",
    },
)
