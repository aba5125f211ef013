"""A box thrown onto a floor, with Coulomb friction at each of its four corners.

It bounces, tumbles from corner to corner, slides, and comes to rest on one side.
"""

import sympy as sp

import modelc as mc

x, y, theta = mc.coordinates("x y theta")
m, g, w, h, e, mu = sp.symbols("m g w h e mu")

centre, turn = sp.Matrix([x, y]), sp.rot_ccw_axis3(theta)[:2, :2]
sides = {"a": (-1, -1), "b": (1, -1), "c": (1, 1), "d": (-1, 1)}
corners = {name: centre + turn * sp.Matrix([i * w, j * h]) / 2 for name, (i, j) in sides.items()}

model = mc.newton(
    [0, -m * g, 0],
    [x, y, theta],
    mass=[m, m, m * (w**2 + h**2) / 12],
    name="tumbling_box",
    params={m: 1, g: 9.81, w: 0.5, h: 0.3, e: 0.3, mu: 0.5},
    initial={y: 1, theta: 0.3, x.diff(): 3, theta.diff(): -4},
    events={
        name: mc.Impact(corner[1], e, friction=mu, slip=corner[0].diff(mc.t))
        for name, corner in corners.items()
    },
    duration=3,
    points={"box": centre},
    shapes=[mc.Box("box", (w, h), theta)],
    labels={
        x: "distance, m",
        y: "height, m",
        theta: "angle, rad",
        m: "mass, kg",
        g: "gravity, m/s²",
        w: "width, m",
        h: "height of the box, m",
        e: "restitution",
        mu: "friction",
    },
)
