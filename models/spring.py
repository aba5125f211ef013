"""A mass on a lightly damped spring.

It oscillates at nearly √(k/m) = 20 rad/s, and its amplitude decays as exp(-ct/2m).
"""

import sympy as sp

import modelc as mc

x = mc.coordinates("x")
m, k, c = sp.symbols("m k c")

model = mc.newton(
    -k * x - c * x.diff(),
    x,
    mass=m,
    name="spring",
    params={m: 1, k: 400, c: 0.25},
    initial={x: 1},
    duration=10,
    points={"wall": (-2, 0), "mass": (x, 0)},
    links=[("wall", "mass")],
    shapes=[mc.Box("wall", (0.1, 0.9)), mc.Box("mass", 0.5), mc.Line((-2, -0.25), (1.5, -0.25))],
    labels={x: "shift, m", m: "mass, kg", k: "stiffness, N/m", c: "damping, N·s/m"},
)
