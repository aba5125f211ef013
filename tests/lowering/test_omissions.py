"""What the derived equations leave out is said."""

import warnings

import pytest
import sympy as sp

import modelc as mc
from tests.support import particle, t, v, x, y

u = mc.coordinates("u")
k = sp.Symbol("k")
TABLE = mc.interpolate(x, [-2, 0, 1, 3], [1, 0, 0.2, 2])
RAMP = sp.Piecewise((0, t < 1), (t - 1, True))


def bead(height):
    return mc.newton([0, -1], [x, y], constraints=[y - height], initial={x: 1})


def filtered(step, order=1, **common):
    return mc.ode(v.diff() + v + x - u - u.diff(t, order), inputs={u: step}, **common)


def kicked(step):
    return mc.hamiltonian(y**2 / 2 - x * u.diff(), {x: y}, inputs={u: step})


def on_a_base(**reset):
    """The base's speed u is sampled, and x is measured from the base."""
    return mc.lagrangian((v + u) ** 2 / 2, x, odes={u: 0}, events=[mc.Every(1, reset=reset)])


def following(**reset):
    equations = [sp.Eq(v, u.diff() - x), sp.Eq(u.diff(), 0)]
    return mc.ode(equations, events=[mc.Every(1, reset=reset)])


def blown(step):
    wind = {"acceleration": lambda *_: [u.diff()], "inputs": {u: step}}
    return mc.particles([1, 1], [[0], [1]], [[0], [0]], potential=lambda r, *_: r**2, **wind)


def static(at_rest):
    return particle(t / 10 + sp.Piecewise(at_rest, (-0.3 * sp.sign(v), True)))


@pytest.mark.parametrize(
    "declare, words",
    [
        (lambda: filtered(sp.Heaviside(t - 1)), "input u, which jumps as t.*impulse"),
        (lambda: filtered(k * sp.sign(sp.sin(t)), params={k: 0}), "impulse"),
        (lambda: filtered(sp.floor(t)), "impulse"),
        (lambda: filtered(RAMP, 2), "input u', which jumps"),
        (lambda: particle(sp.Derivative(sp.Heaviside(t - 1e-9), t)), "impulse"),
        (lambda: particle(0, odes={y: u.diff()}, inputs={u: sp.sign(x - 3)}), "jumps as x"),
        (
            lambda: particle(u.diff(), odes={u: 0}, events=[mc.Every(1, reset={u: 1})]),
            "the event 0",
        ),
        (lambda: mc.newton(0, x, constraints=[x - sp.Heaviside(t - 1)]), "constraint 0 jumps"),
        (lambda: kicked(sp.Heaviside(t - 1)), "input u, which jumps"),
        (lambda: blown(sp.Heaviside(t - 1)), "input u, which jumps"),
        (lambda: particle(y, inputs={y: u.diff(), u: sp.floor(t)}), "input u, which jumps"),
        (lambda: on_a_base(u=1), "resets u.*equation of x_dot.*impulse"),
        (lambda: following(u=1), r"resets u.*equation of x\b.*impulse"),
        (lambda: filtered(0), "needs u_dot"),
        (lambda: mc.lagrangian(u**2 * v**2, x, inputs={u: 1}), "needs u_dot"),
        (lambda: mc.newton(0, x, constraints=[x - u], inputs={u: 0, u.diff(): 0}), "needs u_ddot"),
        (lambda: bead(sp.Abs(x) / 2), "corner.*loses energy"),
        (lambda: bead(TABLE), "corner"),
        (lambda: mc.lagrangian((v**2 + TABLE.diff(t) ** 2) / 2 - TABLE, x), "energy jumps"),
        (lambda: static((0, sp.Eq(v, 0) & (t < 5))), "exactly zero"),
        (lambda: static((-sp.Min(t / 10, 0.5), sp.Eq(v, 0))), "static_friction"),
    ],
)
def test_an_omission_is_warned_of(declare, words):
    with pytest.warns(UserWarning, match=words):
        declare()


@pytest.mark.parametrize(
    "declare",
    [
        lambda: filtered(RAMP),
        lambda: filtered(mc.interpolate(t, [0, 0.5, 2], [0, 1, 0])),
        lambda: filtered(sp.Heaviside(t - 1), 0),
        lambda: mc.lagrangian((v + u.diff()) ** 2 / 2, x, inputs={u: RAMP}),
        lambda: mc.lagrangian(v**2 / 2 + u * x, x, inputs={u: 0}),
        lambda: kicked(RAMP),
        lambda: blown(RAMP),
        lambda: on_a_base(u=1, x_dot=v + u - 1),
        lambda: following(x=1),
        lambda: bead(x * sp.Abs(x)),
        lambda: mc.newton([0, -1], [x, y], constraints=[sp.Abs(y) - 1], guess={y: 1}),
        lambda: static((0, sp.Eq(v, 0))),
        lambda: particle(1 - 2 * sp.Heaviside(v, 0)),
    ],
)
def test_what_is_whole_is_not(declare):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        declare()
    assert not caught
