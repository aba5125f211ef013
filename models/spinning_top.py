"""A heavy symmetric top on a fixed tip, in Euler angles.

It precesses (phi) and nods (theta) while it spins (psi). The momenta of phi and psi are conserved.
"""

import sympy as sp

import modelc as mc

phi, theta, psi = mc.coordinates("phi theta psi")
I1, I3, m, g, l = sp.symbols("I1 I3 m g l")

T = I1 * (theta.diff() ** 2 + (phi.diff() * sp.sin(theta)) ** 2) / 2
T += I3 * (psi.diff() + phi.diff() * sp.cos(theta)) ** 2 / 2
axis = sp.Matrix([sp.sin(theta) * sp.sin(phi), -sp.sin(theta) * sp.cos(phi), sp.cos(theta)])

model = mc.lagrangian(
    T - m * g * l * sp.cos(theta),
    [phi, theta, psi],
    name="spinning_top",
    params={I1: 0.3, I3: 0.1, m: 1, g: 9.81, l: 0.5},
    initial={theta: 0.6, psi.diff(): 35},
    duration=5,
    points={"tip": (0, 0, 0), "centre": l * axis},
    links=[("tip", "centre")],
)
