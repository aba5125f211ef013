"""A chain of five equal links, released from the horizontal.

Each link is a point mass on a light rod. As the chain falls, its free end whips round.
"""

from itertools import pairwise

import sympy as sp

import modelc as mc

angles = mc.coordinates("theta1:6")
m, l, g = sp.symbols("m l g")

L, x, y, points = 0, 0, 0, {"pivot": (0, 0)}
for number, theta in enumerate(angles, 1):
    x, y = x + l * sp.sin(theta), y - l * sp.cos(theta)
    L += m * (x.diff(mc.t) ** 2 + y.diff(mc.t) ** 2) / 2 - m * g * y
    points[f"bob{number}"] = (x, y)

model = mc.lagrangian(
    L,
    angles,
    name="chain",
    params={m: 1, l: 0.4, g: 9.81},
    initial=dict.fromkeys(angles, sp.pi / 2),
    duration=5,
    points=points,
    links=list(pairwise(points)),
    labels={m: "mass of each link, kg", l: "length of each link, m", g: "gravity, m/s²"}
    | {theta: f"angle of link {number}, rad" for number, theta in enumerate(angles, 1)}
    | {f"bob{number}": str(number) for number in range(1, 6)},
)
