"""Two masses between two walls, joined by a weak spring.

The normal modes have the squared frequencies k/m and (k + 2kc)/m. Their beat carries the energy
from one mass to the other and back.
"""

import sympy as sp

import modelc as mc

x1, x2 = mc.coordinates("x1 x2")
m, k, kc = sp.symbols("m k kc")

T = m * (x1.diff() ** 2 + x2.diff() ** 2) / 2
V = k * x1**2 / 2 + k * x2**2 / 2 + kc * (x2 - x1) ** 2 / 2

model = mc.lagrangian(
    T - V,
    [x1, x2],
    name="coupled_springs",
    params={m: 1, k: 10, kc: 1},
    initial={x1: 0.5},
    duration=40,
    points={"left": (-3, 0), "first": (x1 - 1, 0), "second": (x2 + 1, 0), "right": (3, 0)},
    links=[("left", "first"), ("first", "second"), ("second", "right")],
    shapes=[mc.Box(wall, (0.15, 1.2)) for wall in ("left", "right")]
    + [mc.Box(mass, 0.6) for mass in ("first", "second")]
    + [mc.Line((-3, -0.3), (3, -0.3))],
    labels={
        x1: "first's shift, m",
        x2: "second's shift, m",
        m: "each mass, kg",
        k: "outer springs, N/m",
        kc: "middle spring, N/m",
        "left": "",
        "right": "",
    },
)
