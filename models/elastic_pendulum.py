"""A mass that swings on a spring of rest length l.

When it bounces twice as fast as it swings, as here, the two motions trade their energy.
"""

import sympy as sp

import modelc as mc

r, theta = mc.coordinates("r theta")
m, k, l, g = sp.symbols("m k l g")

T = m * (r.diff() ** 2 + (r * theta.diff()) ** 2) / 2
V = k * (r - l) ** 2 / 2 - m * g * r * sp.cos(theta)

model = mc.lagrangian(
    T - V,
    [r, theta],
    name="elastic_pendulum",
    params={m: 1, k: 29.43, l: 1, g: 9.81},
    initial={r: 1.7, theta: 0.1},
    duration=20,
    points={"pivot": (0, 0), "bob": (r * sp.sin(theta), -r * sp.cos(theta))},
    links=[("pivot", "bob")],
    shapes=[mc.Line((-0.4 * l, 0), (0.4 * l, 0))],
    labels={
        r: "spring's length, m",
        theta: "angle, rad",
        m: "mass, kg",
        k: "stiffness, N/m",
        l: "rest length, m",
        g: "gravity, m/s²",
    },
)
