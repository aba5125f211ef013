"""The forms that people already have in their notebooks."""

import math
import pickle

import numpy as np
import pint
import pytest
import sympy as sp
from sympy.physics import biomechanics
from sympy.physics import mechanics as me

import modelc as mc
from tests.support import PythonExport, close, particle, t, v, x, y

m, k, l, g, c = sp.symbols("m k l g c")
theta, i, j, F = mc.coordinates("theta i j F")
f = sp.Function("f")
SWING = m * (l * theta.diff()) ** 2 / 2 + m * g * l * sp.cos(theta)


def test_equations_as_matrices_or_solved():
    u = sp.Matrix([x, y])
    rates = sp.Matrix([[0, 1], [-1, 0]]) * u
    solved = sp.solve(u.diff(t) - rates, list(u.diff(t)))
    for given in (
        sp.Eq(u.diff(t), rates),
        [sp.Eq(sp.Derivative(u, t), rates, evaluate=False)],
        solved,
        [solved],
    ):
        close(
            mc.simulate(mc.ode(given, initial={x: 1}), 1).final, [math.cos(1), -math.sin(1)], 1e-8
        )
    assert mc.ode(solved, [y, x]).equations == [sp.Eq(y.diff(), -x), sp.Eq(v, y)]


def test_an_order_that_the_equations_leave_open():
    cart = v**2 + v * theta.diff() * sp.cos(theta) + theta.diff() ** 2 / 2 + sp.cos(theta)
    equations = sp.euler_equations(cart, [x, theta], t)
    model = mc.ode(equations)
    assert model.states[:2] == ("theta", "x")
    for use in (
        lambda: mc.simulate(model, 1, initial=[0, 1, 0, 0]),
        lambda: mc.sweep(model, 1, initial=np.zeros((2, 4))),
        lambda: model.replace(initial=[0, 1, 0, 0]),
    ):
        with pytest.warns(UserWarning, match=r"\(theta, x, theta_dot, x_dot\).*coordinates="):
            use()


@pytest.mark.filterwarnings("error")
def test_coordinates_settle_the_order():
    cart = v**2 + v * theta.diff() * sp.cos(theta) + theta.diff() ** 2 / 2 + sp.cos(theta)
    model = mc.ode(sp.euler_equations(cart, [x, theta], t), coordinates=[x, theta])
    runs = (
        mc.simulate(a, 1, initial=[0, 1, 0, 0]) for a in (model, mc.lagrangian(cart, [x, theta]))
    )
    close(*(run.final for run in runs), 1e-8)


def test_an_algebraic_unknown_becomes_an_output():
    equations = [sp.Eq(v, 1 + j), sp.Eq(y.diff(), 1), sp.Eq(i.diff(), x - y), sp.Eq(i + j, 1)]
    model = mc.ode(equations, events=[mc.Event(j)], outputs={"twice": 2 * j})
    run = mc.simulate(model, 2)
    assert model.states == ("x", "y", "i")
    close([run["j"], run[j], run["twice"] / 2], [np.cos(run.t)] * 3, 1e-8)
    close(run.events[0].t, [math.pi / 2], 1e-8)
    chained = mc.ode([sp.Eq(j, 2 * i), sp.Eq(i, -x / 2), sp.Eq(v, j)], initial={x: 1})
    close(mc.simulate(chained, 1)["j"][-1], -math.exp(-1), 1e-8)


def test_conditions_as_for_dsolve():
    conditions = {f(0): 0, f(t).diff(t).subs(t, 0): 1}
    model = mc.ode(f(t).diff(t, 2) + f(t), initial=conditions)
    close(mc.simulate(model, 1).final[0], math.sin(1), 1e-8)
    close(mc.simulate(model, 1, initial={f(0): 1}).final[0], math.sin(1) + math.cos(1), 1e-8)
    close(mc.simulate(model, (1, 2), initial={f(1): 0, "f_dot": 1}).final[0], math.sin(1), 1e-8)
    for use in (mc.simulate, mc.sweep):
        with pytest.raises(mc.ModelError, match=r"f\(1\) is a value at t = 1"):
            use(model, 2, initial={f(1): 2})
    with pytest.warns(UserWarning, match="written for t = 0"):
        mc.simulate(model, (1, 2))


def test_indexed_parameters_and_sums():
    K, n = sp.IndexedBase("k"), sp.Symbol("n")
    force = -sp.Sum(K[n] * x ** (n + 1), (n, 0, 1))
    model = particle(force, 1, params={K[0]: 4, "k[1]": 0})
    assert dict(model.params) == {"k[0]": 4, "k[1]": 0} and model.symbols[K[0]] == K[0]
    assert "k_{0}" in sp.latex(model) and model.params[K[0]] == 4
    close(mc.sweep(model, 1, params={K[0]: [1, 9]}).final[:, 0], np.cos([1, 3]), 1e-8)
    for stepper in (mc.lambdify(model), PythonExport(pickle.loads(pickle.dumps(model)))):
        close(stepper.rhs(0, [2, 0], {"k[1]": 1}), [0, -12])
    close(mc.linearize(model).frequencies, [2])
    assert mc.solve(particle(-K[0] * x, 1, params={K[0]: 4}))[x].subs({K[0]: 4}) == sp.cos(2 * t)


def test_what_doit_resolves():
    curve = biomechanics.TendonForceLengthDeGroote2016.with_defaults(x)
    s = sp.Symbol("s")
    for force, value in [
        (curve, 0.2 * math.exp(33.93669377311689 * (1 - 0.995)) - 0.25),
        (sp.Integral(s**2, (s, 0, x)), 1 / 3),
        (sp.Subs(s**2, s, x + 1), 4),
        (sp.Determinant(sp.Matrix([[x, 1], [1, 3]])), 2),
    ]:
        close(mc.compile(particle(force)).rhs(0, [1, 0])[1], value)


def test_columns_pairs_and_arrays():
    energy = np.array([v**2 / 2 - k * x**2 / 2])
    for L in (energy, energy[None], sp.Array(energy), sp.Matrix(energy)):
        model = mc.lagrangian(L, x, params=[(k, 4)], initial=sp.Matrix([k / 4, 0]))
        close(mc.simulate(model, 1).final[0], math.cos(2), 1e-8)
    for use in (mc.simulate, mc.sweep):
        result = use(model, 1, initial=sp.Matrix([0, k]), params=zip([k], [1], strict=True))
        close(result.final[0], math.sin(1), 1e-8)
    close(mc.compile(model).rhs(0, sp.Matrix([1, 2]), [("k", 3)]), [2, -3])


def test_vectors_and_points_are_drawn_in_the_fixed_frame():
    N, A = me.ReferenceFrame("N"), me.ReferenceFrame("A")
    A.orient_axis(N, N.z, x)
    origin = me.Point("O")
    origin.set_vel(N, 0)
    bob = origin.locatenew("P", 2 * A.x)
    points = {"o": origin, "bob": bob, "tip": bob.locatenew("Q", N.y), "vector": A.y}
    drawn = PythonExport(particle(0, points=points)).points(0, [math.pi / 2, 0])
    close(list(drawn.values()), [[0, 0], [0, 2], [0, 3], [-1, 0]])
    close(PythonExport(particle(0, points={"p": A.x + N.z})).points(0, [0, 0])["p"], [1, 0, 1])


def test_a_parameter_that_cancels_needs_no_value():
    model = mc.lagrangian(SWING, theta, params={l: 1, g: 4}, initial={theta: 1e-5})
    assert model.params["m"] is None
    run, sweep = mc.simulate(model, 1), mc.sweep(model, 1, params={g: [4, 9]})
    close([run.final[0], *sweep.final[:, 0]] / np.cos([2, 2, 3]), 1e-5, 1e-12)
    close(run["theta_ddot"], -4 * run["theta"])
    for stepper in (mc.compile(model), mc.lambdify(model), PythonExport(model)):
        for params in (None, {"m": 3}):
            close(stepper.rhs(0, [math.pi / 2, 0], params), [0, -4])
    assert math.isnan(run.params["m"]) and mc.check(model, 1, dt=0.01).ok
    for use in (lambda: run.energy, lambda: run[m * theta], lambda: sweep["energy"]):
        with pytest.raises(mc.ModelError, match="needs a value for m"):
            use()
    close(mc.simulate(model, 1, params=run.params).final, run.final)
    assert mc.linearize(model).model.params["m"] is None
    close(mc.simulate(model, 1, params={m: 2}).energy, -8, 1e-8)
    with pytest.raises(mc.ModelError, match="No value for the parameter m"):
        mc.simulate(model.replace(forces={theta: 1}), 1)


def test_a_value_for_a_parameter_that_sympy_has_cancelled():
    with pytest.warns(UserWarning, match="does not hold m"):
        model = particle(-m * g / m, params={m: 2, g: 4})
    close(mc.simulate(model.replace(params={m: 5}), 1, params={m: 3}).final, [-2, -4])


def test_replace_takes_forces_and_dissipation():
    free = mc.lagrangian((v**2 + y.diff() ** 2) / 2, [x, y], forces={x: F, y: k}, inputs={F: t})
    pushed = free.replace(forces={x: 2}, dissipation=c * v**2 / 2)
    assert [eq.rhs for eq in pushed.equations] == [2 - c * v, k]
    assert not pushed.replace(forces=[0, 1], dissipation=0).params


def test_a_quantity_means_the_same_in_a_sweep():
    units, model = pint.UnitRegistry(), mc.load("pendulum")
    one = mc.simulate(model, 0, initial={theta: 30 * units.degree}).final[0]
    for angles in (np.array([30, 60]) * units.degree, [30 * units.degree, 60 * units.degree]):
        close([one, *mc.sweep(model, 0, initial={theta: angles})[theta]], np.radians([30, 30, 60]))
    for use, length in ((mc.simulate, 2 * units.cm), (mc.sweep, [2, 3] * units.cm)):
        with pytest.raises(mc.ModelError, match="no units"):
            use(model, 1, params={l: length})


def great_circle(speed):
    length = sp.sqrt(v**2 + sp.sin(x) ** 2 * y.diff() ** 2)
    return mc.simulate(mc.lagrangian(length, [x, y], initial={x: 1, v: speed, y.diff(): speed}), 1)


ADVICE = {
    r"f\(1\) is a value at t = 1": lambda: mc.ode(f(t).diff(t) + f(t), initial={f(1): 2}),
    "delay equation": lambda: particle(-x.subs(t, t - 2)),
    "input at another time": lambda: particle(F + F.subs(t, t - 2), inputs={F: t}),
    "fixes a path but no speed": lambda: great_circle(1),
    "For a geodesic": lambda: great_circle(0),
    "further state": lambda: particle(sp.Integral(x, t)),
    "No equation can be solved for j": lambda: mc.ode([v - sp.sin(j), j + sp.cos(j) - x]),
    "ties the states": lambda: mc.ode([v - j * x, y.diff() - j * y, x**2 + y**2 - 1]),
    "List each of those once": lambda: mc.ode([v - y, y.diff() + x], [x]),
    "2 solutions": lambda: mc.ode(sp.solve(v**2 - x, v, dict=True)),
    "Only a Lagrangian": lambda: particle(1).replace(forces={x: 1}),
    "Unknown function 'g'": lambda: particle(f(x), functions={"g": sp.sin}),
    "must take the arguments": lambda: particle(f(x), functions={f: np.sin}),
    "what its arguments are": lambda: particle(f(x), functions={f: x**2}),
    "in terms of itself": lambda: particle(f(x), functions={f: lambda u: f(u) + 1}),
    "index that is not a number": lambda: particle(sp.IndexedBase("k")[l]),
    "a value for each of x, x_dot": lambda: mc.newton(1, x, initial=[1]),
    "no units": lambda: particle(1).replace(initial=[1, 0] * pint.UnitRegistry().cm),
    "Did you mean 'k'": lambda: particle(k, params={k: 1, "kk": 2}),
    r"P.pos_from\(O\)": lambda: particle(0, points={"p": me.Point("O").locatenew("P", 0)}),
}


@pytest.mark.parametrize("words", ADVICE)
def test_a_refusal_names_the_real_cause(words):
    with pytest.raises(mc.ModelcError, match=words):
        ADVICE[words]()
