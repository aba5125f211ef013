"""A damped pendulum under a periodic torque.

As the torque's amplitude A grows past 1.06, the period doubles again and again, and the motion
turns chaotic.
"""

import sympy as sp

import modelc as mc

theta = mc.coordinates("theta")
m, l, g, c, A, omega = sp.symbols("m l g c A omega")

model = mc.lagrangian(
    m * (l * theta.diff()) ** 2 / 2 + m * g * l * sp.cos(theta),
    theta,
    forces={theta: A * sp.cos(omega * mc.t)},
    dissipation=c * theta.diff() ** 2 / 2,
    name="driven_pendulum",
    params={m: 1, l: 1, g: 1, c: 0.5, A: 1.2, omega: 2 / 3},
    initial={theta: 0.2},
    duration=100,
    points={"pivot": (0, 0), "bob": (l * sp.sin(theta), -l * sp.cos(theta))},
    links=[("pivot", "bob")],
    shapes=[mc.Disc("pivot", 0.14 * l, angle=theta - sp.pi / 2)],
    labels={
        theta: "angle, rad",
        m: "mass",
        l: "length",
        g: "gravity",
        c: "damping",
        A: "torque's amplitude",
        omega: "torque's angular frequency",
        "pivot": "motor",
    },
)
