"""A shot in a vacuum, from level ground until it lands.

Its path is a parabola with the range v0² sin(2·angle)/g.
"""

import sympy as sp

import modelc as mc

x, y = mc.coordinates("x y")
m, g, v0, angle = sp.symbols("m g v0 angle")

model = mc.newton(
    [0, -m * g],
    [x, y],
    mass=m,
    name="projectile",
    params={m: 1, g: 9.81, v0: 20, angle: sp.pi / 4},
    initial={x.diff(): v0 * sp.cos(angle), y.diff(): v0 * sp.sin(angle)},
    events={"landing": mc.Event(y, direction=-1, terminal=True)},
    duration=10,
    points={"ball": (x, y)},
    shapes=[mc.Line((-1000, 0), (1000, 0)), mc.Box((0, -0.25), (2, 0.5))],
    labels={
        x: "distance, m",
        y: "height, m",
        m: "mass, kg",
        g: "gravity, m/s²",
        v0: "launch speed, m/s",
        angle: "elevation, rad",
    },
)
