"""A pole that stands on a cart, which a force F pushes along.

The pole is a point mass m on a light rod, and its angle is measured from the upright. F is a
control input: pass it in params at each step.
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
)
