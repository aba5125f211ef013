"""A point mass on a light rod.

The angle is measured from the downward vertical. Small swings have the period 2π√(l/g), and
larger ones take longer.
"""

import sympy as sp

import modelc as mc

theta = mc.coordinates("theta")
m, l, g = sp.symbols("m l g")

model = mc.lagrangian(
    m * (l * theta.diff()) ** 2 / 2 + m * g * l * sp.cos(theta),
    theta,
    name="pendulum",
    params={m: 1, l: 1, g: 9.81},
    initial={theta: 1},
    duration=10,
    points={"pivot": (0, 0), "bob": (l * sp.sin(theta), -l * sp.cos(theta))},
    links=[("pivot", "bob")],
    shapes=[mc.Box("pivot", (0.3 * l, 0.05 * l))],
    labels={theta: "angle, rad", m: "mass, kg", l: "length, m", g: "gravity, m/s²"},
)
