"""A pole that stands on a cart, which a force F pushes along.

The pole is a point mass m on a light rod, and its angle is measured from the upright. F is a
control input, which a controller sets at each step. Without one, the pole falls.
"""

import sympy as sp

import modelc as mc

x, theta, F = mc.coordinates("x theta F")
M, m, l, g = sp.symbols("M m l g")

tip = sp.Matrix([x + l * sp.sin(theta), l * sp.cos(theta)])
velocity = tip.diff(mc.t)

model = mc.lagrangian(
    M * x.diff() ** 2 / 2 + m * velocity.dot(velocity) / 2 - m * g * tip[1],
    [x, theta],
    forces={x: F},
    inputs={F: 0},
    name="cart_pole",
    params={M: 1, m: 0.1, l: 0.5, g: 9.81},
    initial={theta: 0.1},
    duration=10,
    points={"cart": (x, 0), "tip": tip},
    links=[("cart", "tip")],
    shapes=[
        mc.Line((-1000 * l, -0.36 * l), (1000 * l, -0.36 * l)),
        mc.Box("cart", (0.9 * l, 0.36 * l)),
        *(mc.Disc((x + side * l, -0.25 * l), 0.11 * l, -x / (0.11 * l)) for side in (-0.28, 0.28)),
    ],
    labels={
        x: "cart's position, m",
        theta: "pole's angle, rad",
        F: "push on the cart, N",
        M: "cart's mass, kg",
        m: "tip's mass, kg",
        l: "pole's length, m",
        g: "gravity, m/s²",
    },
)
