"""A star in a galaxy's plane, after Hénon and Heiles.

Orbits are regular at low energy E, and near 1/8 many turn chaotic. The triangle is where the
potential is 1/6: with more energy, a star can escape through its corners. The event "section"
records the Poincaré section x = 0.
"""

import sympy as sp

import modelc as mc

x, y, px, py = mc.coordinates("x y px py")
E, y0 = sp.symbols("E y0")

V = (x**2 + y**2) / 2 + x**2 * y - y**3 / 3
corners = [(0, 1), (-sp.sqrt(3) / 2, -0.5), (sp.sqrt(3) / 2, -0.5)]

model = mc.hamiltonian(
    (px**2 + py**2) / 2 + V,
    {x: px, y: py},
    name="henon_heiles",
    params={E: 0.125, y0: 0.1},
    initial={y: y0, px: sp.sqrt(2 * (E - V.subs({x: 0, y: y0})))},
    events={"section": mc.Event(x, direction=1)},
    duration=100,
    points={"star": (x, y)},
    shapes=[mc.Line(corners[i - 1], corners[i]) for i in range(3)],
    labels={
        x: "position across",
        y: "position up",
        px: "momentum across",
        py: "momentum up",
        E: "energy",
        y0: "initial y",
    },
)
