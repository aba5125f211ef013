"""One pendulum hung from another.

Both angles are measured from the downward vertical. At high energy the motion is chaotic: runs
that start a hair apart soon look nothing alike.
"""

import sympy as sp

import modelc as mc

theta1, theta2 = mc.coordinates("theta1 theta2")
m1, m2, l1, l2, g = sp.symbols("m1 m2 l1 l2 g")

x1, y1 = l1 * sp.sin(theta1), -l1 * sp.cos(theta1)
x2, y2 = x1 + l2 * sp.sin(theta2), y1 - l2 * sp.cos(theta2)
T = m1 * (x1.diff(mc.t) ** 2 + y1.diff(mc.t) ** 2) / 2
T += m2 * (x2.diff(mc.t) ** 2 + y2.diff(mc.t) ** 2) / 2
V = m1 * g * y1 + m2 * g * y2

model = mc.lagrangian(
    T - V,
    [theta1, theta2],
    name="double_pendulum",
    params={m1: 1, m2: 1, l1: 1, l2: 1, g: 9.81},
    initial={theta1: 2, theta2: 2.5},
    duration=10,
    points={"pivot": (0, 0), "elbow": (x1, y1), "tip": (x2, y2)},
    links=[("pivot", "elbow"), ("elbow", "tip")],
    labels={
        theta1: "upper angle, rad",
        theta2: "lower angle, rad",
        m1: "elbow's mass, kg",
        m2: "tip's mass, kg",
        l1: "upper rod, m",
        l2: "lower rod, m",
        g: "gravity, m/s²",
    },
)
