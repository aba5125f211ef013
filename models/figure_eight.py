"""Three equal masses that chase each other along one figure-eight curve.

The orbit is Chenciner and Montgomery's, and the initial values are Simó's.
"""

import sympy as sp

import modelc as mc

G = sp.Symbol("G")
x, y = 0.97000435669734, -0.24308753153583
u, v = -0.93240737144104, -0.86473146092102

model = mc.particles(
    masses=[1, 1, 1],
    positions=[(x, y), (-x, -y), (0, 0)],
    velocities=[(-u / 2, -v / 2), (-u / 2, -v / 2), (u, v)],
    potential=lambda r, m1, m2: -G * m1 * m2 / r,
    name="figure_eight",
    params={G: 1},
    duration=6.32591398292621,
    points={body: mc.coordinates(f"{body}_x {body}_y") for body in ("b0", "b1", "b2")},
    labels={G: "constant of gravitation"}
    | {f"m_b{i}": f"mass of body {i}" for i in range(3)}
    | {f"b{i}": f"body {i}" for i in range(3)}
    | {f"b{i}_{axis}": f"{axis} of body {i}" for i in range(3) for axis in "xy"},
)
