"""Two legs that walk down a slope by gravity alone, with all of the mass at the hip.

It is the simplest walker of Garcia, Chatterjee, Ruina and Coleman (1998), in units of the leg's
length and of gravity. θ is the standing leg's angle from the slope's normal, and φ the angle
between the legs. At each heel strike they change roles, and the foot s moves on down the slope.
"""

import sympy as sp

import modelc as mc

theta, phi, s = mc.coordinates("theta phi s")
gamma = sp.Symbol("gamma")

tipping, spin = sp.sin(theta - gamma), theta.diff()
kept = sp.cos(2 * theta)
# It starts just after a strike, near its steady gait: that paper's series for a gentle slope.
stride = 0.970956 * sp.cbrt(gamma) - 0.270837 * gamma
pace = -1.045203 * stride + 1.062895 * gamma


def place(along: sp.Expr, above: sp.Expr) -> sp.Matrix:
    """From the slope's axes to the picture's."""
    return sp.rot_axis3(gamma)[:2, :2] * sp.Matrix([along, above])


model = mc.ode(
    [
        sp.Eq(spin.diff(), tipping),
        sp.Eq(phi.diff(mc.t, 2), tipping + (spin**2 - sp.cos(theta - gamma)) * sp.sin(phi)),
    ],
    [theta, phi],
    odes={s: 0},
    events={
        # Legs without knees also scuff the ground in mid-swing, which does not count.
        "strike": mc.Event(
            phi - 2 * theta,
            direction=1,
            when=theta < -0.05,
            reset={
                theta: -theta,
                phi: -2 * theta,
                theta.diff(): kept * spin,
                phi.diff(): kept * (1 - kept) * spin,
                s: s - 2 * sp.sin(theta),
            },
        ),
        "fall": mc.Event(sp.cos(theta), terminal=True),
    },
    name="compass_walker",
    params={gamma: 0.009},
    initial={
        theta: stride,
        phi: 2 * stride,
        theta.diff(): pace,
        phi.diff(): pace * (1 - sp.cos(2 * stride)),
    },
    duration=30,
    points={
        "standing": place(s, 0),
        "swinging": place(
            s - sp.sin(theta) + sp.sin(theta - phi), sp.cos(theta) - sp.cos(theta - phi)
        ),
        "hip": place(s - sp.sin(theta), sp.cos(theta)),
    },
    links=[("standing", "hip"), ("hip", "swinging")],
    shapes=[mc.Line(place(-1000, 0), place(1000, 0))],
    labels={
        theta: "standing leg's angle, rad",
        phi: "angle between the legs, rad",
        s: "standing foot's position",
        gamma: "slope, rad",
        "standing": "standing foot",
        "swinging": "swinging foot",
    },
)
