"""A flywheel that drives a piston through a light rod.

The rod is a constraint between the crank's angle and the piston's position. The piston's initial
position and speed follow from it.
"""

import sympy as sp

import modelc as mc

theta, x = mc.coordinates("theta x")
J, m, r, l = sp.symbols("J m r l")

pin_x, pin_y = r * sp.cos(theta), r * sp.sin(theta)

model = mc.lagrangian(
    J * theta.diff() ** 2 / 2 + m * x.diff() ** 2 / 2,
    [theta, x],
    constraints={"rod": (x - pin_x) ** 2 + pin_y**2 - l**2},
    name="slider_crank",
    params={J: 0.1, m: 1, r: 0.3, l: 1},
    initial={theta: 1, theta.diff(): 4},
    guess={x: r + l},
    duration=10,
    points={"axle": (0, 0), "pin": (pin_x, pin_y), "piston": (x, 0)},
    links=[("axle", "pin"), ("pin", "piston")],
    shapes=[mc.Disc("axle", 1.25 * r, theta), mc.Box("piston", (0.8 * r, 0.7 * r))]
    + [mc.Line((l - 1.4 * r, side * r), (l + 1.6 * r, side * r)) for side in (-0.38, 0.38)]
    + [mc.Line((l + 1.6 * r, -0.38 * r), (l + 1.6 * r, 0.38 * r))],
    labels={
        theta: "crank's angle, rad",
        x: "piston's position, m",
        J: "flywheel's inertia, kg·m²",
        m: "piston's mass, kg",
        r: "crank's radius, m",
        l: "rod's length, m",
    },
)
