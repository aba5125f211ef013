"""Derivations, momenta, Hamiltonians, and functions left open."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import chain, close, particle, t, v, x, y

m, k, l, g, c, e, B = sp.symbols("m k l g c e B")
theta, r, phi, F = mc.coordinates("theta r phi F")
V = sp.Function("V")
CENTRAL = m * (r.diff() ** 2 + r**2 * phi.diff() ** 2) / 2 - V(r)


def test_the_pendulums_derivation():
    steps = [line.strip() for line in str(mc.load("pendulum").derivation).splitlines()]
    assert [line for line in steps if "=" in line] == [
        "L = l**2*m*theta'**2/2 + g*l*m*cos(theta)",
        "dL/dtheta = -g*l*m*sin(theta)",
        "dL/dtheta' = l**2*m*theta'",
        "d/dt(dL/dtheta') = l**2*m*theta''",
        "l**2*m*theta'' + g*l*m*sin(theta) = 0",
        "theta'' = -g*sin(theta)/l",
        "theta' = theta_dot",
        "theta_dot' = -g*sin(theta)/l",
    ]


def test_a_derivation_shows_forces_and_multipliers():
    assert "Q_theta = 2*r*lambda_rod*x*sin(theta)" in str(mc.load("slider_crank").derivation)
    assert "Q_x = F" in str(mc.load("cart_pole").derivation)
    typeset = mc.load("pendulum").derivation._repr_latex_()
    assert r"\frac{\partial L}{\partial \dot{\theta}}" in typeset


def test_what_a_declaration_lacks_is_none():
    model = particle(-x)
    assert model.lagrangian is model.momenta is model.hamiltonian is None
    assert "x'' = -x" in str(model.derivation)
    with pytest.raises(mc.ModelError, match="no Lagrangian"):
        model.to_hamiltonian()


def test_hamiltonians_of_the_books():
    p_x, p_y, p_r, p_phi = mc.coordinates("p_x p_y p_r p_phi")
    central = mc.lagrangian(CENTRAL, [r, phi])
    assert central.lagrangian == CENTRAL
    assert central.momenta == [m * r.diff(), m * r**2 * phi.diff()]
    assert central.hamiltonian == p_r**2 / (2 * m) + p_phi**2 / (2 * m * r**2) + V(r)
    charge = mc.lagrangian(m * (v**2 + y.diff() ** 2) / 2 + e * B * x * y.diff(), [x, y])
    assert sp.expand(charge.hamiltonian - (p_x**2 + (p_y - e * B * x) ** 2) / (2 * m)) == 0
    fast = mc.lagrangian(-m * c**2 * sp.sqrt(1 - v**2 / c**2) - k * x, x).hamiltonian
    assert fast.subs({m: 1, c: 2, p_x: 1.5, x: 1, k: 7}) == pytest.approx(5 + 7)


@pytest.mark.parametrize(
    "model",
    [
        mc.load("double_pendulum").replace(initial={"theta1_dot": 1}),
        mc.load("spinning_top"),
        mc.load("driven_pendulum"),
        mc.load("cart_pole").replace(params={"F": 1}),
        mc.load("figure_eight"),
        mc.lagrangian(-sp.sqrt(1 - v**2) - x**2, x, initial={v: 0.6}),
        mc.lagrangian(k**2 / 2 + sp.cos(l), {l: k}, initial={k: 1}, dissipation=k**2),
        mc.lagrangian(
            (2 + x**2) * v**2 - x**2, x, initial={v: 2}, outputs={"a": x.diff(t, 2)},
            events=[mc.Event(x - 0.3, direction=1, reset={v: -v / 2, x: 0.1})],
        ),
    ],
    ids=lambda model: model.name,
)  # fmt: skip
def test_the_model_in_the_momenta_moves_alike(model):
    canonical, n = model.to_hamiltonian(), len(model.coordinates)
    assert canonical.states[n:] == tuple(f"p_{name}" for name in model.states[:n])
    old, new = (mc.simulate(each, 1, t_eval=[0, 1]) for each in (model, canonical))
    close(new.y[:, :n], old.y[:, :n], 1e-7)
    close(new.energy, old.energy, 1e-7)
    close(new.y[:, n:].T, [old[p] for p in model.momenta], 1e-7)
    for name in model._declared.options.outputs:
        close(new[name], old[name], 1e-7)


@pytest.mark.parametrize(
    "words, model",
    [
        ("neither quadratic", mc.lagrangian(v**4 + v**2, x)),
        ("neither quadratic", mc.lagrangian(sp.Piecewise((v**2, v > 0), (2 * v**2, True)), x)),
        ("couples 6", chain(6)),
        ("no constraints", mc.load("slider_crank")),
        ("p_x needs that name", mc.lagrangian(v**2 * sp.Symbol("p_x"), x)),
    ],
)
def test_what_has_no_hamiltonian_form(words, model):
    with pytest.raises(mc.ModelError, match=words):
        model.to_hamiltonian()


def test_an_open_potential_is_shown_and_then_given():
    model = mc.lagrangian(CENTRAL, [r, phi], params={m: 1}, initial={r: 1, phi.diff(): 2})
    assert model.equations[0].rhs == r * phi.diff() ** 2 - V(r).diff(r) / m
    assert "V'(r)/m" in repr(model) and r"V'{\left(r\right)}" in model._repr_latex_()
    for use in (lambda: mc.simulate(model, 1), lambda: model.y0, lambda: mc.lambdify(model)):
        with pytest.raises(mc.ModelError, match=r"function V is not defined.*functions=\{V"):
            use()
    for given in ({V: lambda r: -k / r}, {"V": sp.Lambda(l, -k / l)}, {V(r): -k / r}):
        orbit = pickle.loads(pickle.dumps(model.replace(functions=given, params={k: 4})))
        close(mc.simulate(orbit, 1).final, [1, 2, 0, 2], 1e-8)
    spring = orbit.replace(functions={V: lambda r: 2 * r**2})
    assert list(spring.params) == ["m"]
    close(mc.simulate(spring.to_hamiltonian(), 1).final, [1, 2, 0, 2], 1e-8)


def test_open_functions_of_expressions_and_their_derivatives():
    distance = sp.sqrt(x**2 + y**2)
    model = mc.newton([-V(distance).diff(x), -V(distance).diff(y)], [x, y])
    assert repr(model.equations).startswith("x'' = -V'(r)*x/r\n")
    by_subs = model.equations[0].rhs.replace(V, lambda r: r**4).doit()
    assert sp.simplify(by_subs + 4 * x * (x**2 + y**2)) == 0
    given = model.replace(functions={V: lambda r: r**4})
    close(mc.compile(given).rhs(0, [1, 2, 0, 0]), [0, 0, -20, -40])
    field = mc.lagrangian((v**2 + y.diff() ** 2) / 2 - V(x, y), [x, y])
    assert field.equations[1].rhs == -V(x, y).diff(y)
    assert r"\frac{\partial V}{\partial y}" in field._repr_latex_()
    plain = mc.hamiltonian(k**2 / 2 + V(l), {l: k}, functions={V: lambda q: q**3})
    close(mc.compile(plain).rhs(0, [2, 1]), [1, -12])


def test_an_open_input():
    model = particle(F - x, inputs={F: None})
    assert model.equations[0].rhs == F - x and not model.params
    with pytest.raises(mc.ModelError, match=r"function F .*inputs=\{F"):
        mc.simulate(model, 1)
    for given in ({"inputs": {F: t}}, {"functions": {F: lambda t: t}}):
        close(mc.simulate(model.replace(**given), 1).final[0], 1 - math.sin(1), 1e-8)


def test_common_factors_cancel():
    lam, crank = mc.coordinates("lambda_rod"), mc.load("slider_crank")
    s = crank.symbols
    assert crank.equations[0].rhs == 2 * s["r"] * x * sp.sin(theta) * lam / s["J"]


@pytest.mark.parametrize("seed", range(6))
def test_tidying_keeps_the_value(seed):
    random = np.random.default_rng(seed)
    parts = [x, y, m, k, sp.sin(x), sp.cos(x), 1 + x**2, sp.sqrt(1 + y**2), m + k, 1 / (2 + y), 0.5]

    def product():
        return sp.Mul(*(parts[i] for i in random.integers(len(parts), size=2)))

    kinetic = (product() + product()) * v**2 + product() * y.diff() ** 2
    kinetic += product() * v * y.diff() / 7 * (seed % 2)
    model = mc.lagrangian(
        kinetic - product() * x, [x, y], params={m: 2, k: 3}, outputs={"o": m * k}
    )
    state = random.uniform(0.3, 1, 4)
    values = dict(zip(mc.coordinates("x y x_dot y_dot"), state, strict=True)) | {m: 2, k: 3}
    shown = [float(eq.rhs.xreplace(values)) for eq in model.first_order]
    close(shown, mc.compile(model).rhs(0, state), 1e-9)


def test_nested_open_functions():
    U = sp.Function("U")
    model = mc.lagrangian(v**2 / 2 - V(U(x)), x)
    assert repr(model.equations) == "x'' = -U'(x)*V'(U(x))"
    given = model.replace(functions={V: lambda u: u**2, U: sp.sin})
    close(mc.compile(given).rhs(0, [1, 0])[1], -math.sin(2))
    twice = sp.latex(mc.lagrangian(v**2 / 2 - V(x, k) + V(x, l), x))
    assert "x, k" in twice and "x, l" in twice


def test_an_integral_over_a_coordinate_or_of_a_given_function():
    for integral, force in [
        (sp.Integral(1 / (1 + x**2), x), 1 / 5),
        (sp.Integral(V(x), x), 8),
        (sp.Integral(V(x), (x, 0, x)), 8),
        (sp.Integral(V(k), (k, 0, x)), 8),
    ]:
        functions = {V: lambda u: u**3} if integral.has(V) else None
        model = mc.lagrangian(v**2 / 2 + integral, x, functions=functions)
        close(mc.compile(model).rhs(0, [2, 0])[1], force)
    with pytest.raises(mc.ModelError, match="while a function is left open"):
        mc.lagrangian(v**2 / 2 + sp.Integral(V(x), x), x)
