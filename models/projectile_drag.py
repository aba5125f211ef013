"""A shot through air, whose drag grows with the square of the speed.

It comes down more steeply than it went up, and the best angle is below 45 degrees.
"""

import sympy as sp

import modelc as mc

x, y = mc.coordinates("x y")
m, g, c, v0, angle = sp.symbols("m g c v0 angle")

velocity = sp.Matrix([x.diff(), y.diff()])
drag = -c * sp.sqrt(x.diff() ** 2 + y.diff() ** 2) * velocity

model = mc.newton(
    drag + sp.Matrix([0, -m * g]),
    [x, y],
    mass=m,
    name="projectile_drag",
    params={m: 1, g: 9.81, c: 0.02, v0: 20, angle: sp.pi / 4},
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
        c: "drag, kg/m",
        v0: "launch speed, m/s",
        angle: "elevation, rad",
    },
)
