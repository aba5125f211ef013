"""A heavy symmetric top on a fixed tip, in Euler angles.

It precesses (φ) and nods (θ) while it spins (ψ). The momenta of φ and ψ are conserved.
"""

import sympy as sp

import modelc as mc

phi, theta, psi = mc.coordinates("phi theta psi")
I1, I3, m, g, l = sp.symbols("I1 I3 m g l")

T = I1 * (theta.diff() ** 2 + (phi.diff() * sp.sin(theta)) ** 2) / 2
T += I3 * (psi.diff() + phi.diff() * sp.cos(theta)) ** 2 / 2
axis = sp.Matrix([sp.sin(theta) * sp.sin(phi), -sp.sin(theta) * sp.cos(phi), sp.cos(theta)])
nodes = sp.Matrix([sp.cos(phi), sp.sin(phi), 0])


def rim(angle: sp.Expr) -> sp.Matrix:
    """A place on the edge of the drawn cone."""
    return l * axis + 0.7 * l * (sp.cos(angle) * nodes + sp.sin(angle) * axis.cross(nodes))


model = mc.lagrangian(
    T - m * g * l * sp.cos(theta),
    [phi, theta, psi],
    name="spinning_top",
    params={I1: 0.3, I3: 0.1, m: 1, g: 9.81, l: 0.5},
    initial={theta: 0.6, psi.diff(): 35},
    duration=5,
    points={"tip": (0, 0, 0), "centre": l * axis},
    shapes=[mc.Disc("centre", 0.7 * l, psi, axis), mc.Line("centre", 1.6 * l * axis)]
    + [mc.Disc(k * l * axis / 16, 0.7 * l * k / 16, axis=axis) for k in range(1, 16)]
    + [mc.Line("tip", rim(psi + k * sp.pi / 2)) for k in range(4)],
    labels={
        phi: "precession, rad",
        theta: "tilt, rad",
        psi: "spin, rad",
        I1: "inertia across, kg·m²",
        I3: "inertia about the axis, kg·m²",
        m: "mass, kg",
        g: "gravity, m/s²",
        l: "tip to centre, m",
    },
)
