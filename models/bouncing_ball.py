"""A ball dropped on a floor, which gives back the share e of its speed.

The bounces shorten geometrically, so infinitely many are over in a finite time. Then it rests.
"""

import sympy as sp

import modelc as mc

y = mc.coordinates("y")
m, g, e = sp.symbols("m g e")

model = mc.newton(
    -m * g,
    y,
    mass=m,
    name="bouncing_ball",
    params={m: 1, g: 9.81, e: 0.8},
    initial={y: 1},
    events={"floor": mc.Impact(y, restitution=e)},
    duration=5,
    points={"left": (-0.5, 0), "right": (0.5, 0), "ball": (0, y)},
    shapes=[mc.Disc("ball", 0.06)],
    labels={
        y: "height, m",
        m: "mass, kg",
        g: "gravity, m/s²",
        e: "restitution",
        "left": "",
        "right": "",
    },
)
