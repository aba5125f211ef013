import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import chain, close, every_target, integrate, particle, t, v, x, y

k, m, c = sp.symbols("k m c")
F = mc.coordinates("F")


def test_velocity_in_a_force():
    by_force = mc.lagrangian(v**2 / 2 - 5 * x**2 / 2, x, forces={x: -2 * v}, initial={x: 1, v: -1})
    by_dissipation = mc.lagrangian(
        v**2 / 2 - 5 * x**2 / 2, x, dissipation=v**2, initial={"x": 1, "x_dot": -1}
    )
    for model in (by_force, by_dissipation):
        run = mc.simulate(model, 3, dt=1e-3)
        close(run["x"], np.exp(-run.t) * np.cos(2 * run.t), 1e-10)


@every_target
def test_time_in_the_lagrangian_and_at_each_stage(target):
    model = mc.lagrangian(v**2 / 2 - x**2 / 2 + x * sp.sin(2 * t), x)
    close(integrate(target(model), [0, 0], math.pi / 2, math.pi / 400)[0], 2 / 3, 1e-9)


@every_target
@pytest.mark.parametrize(
    "names",
    [
        "in I lambda E gamma",
        "N S double pow Math",
        "np dt y x0 p",
        "M_PI NAN errno sin run",
        "θ é __proto__ a*/b </script>",
        '"""\n ??/ \\ @end@ $x$',
    ],
)
def test_names_that_mean_something_else(target, names):
    first, *rest = names.split(" ")
    q, (inertia, a, b, drag) = sp.Function(first)(t), map(sp.Symbol, rest)
    model = mc.lagrangian(
        inertia * q.diff() ** 2 / 2 - a * b * q**2 / 2, q, forces={q: -drag * q.diff()},
        params={inertia: 2, a: 2, drag: 2, b: 4}, name=names,
    )  # fmt: skip
    close(integrate(target(model), [1, 0], 1, 0.005)[0], -0.07064455, 1e-8)


@every_target
def test_a_parameter_does_not_hide_a_constant(target):
    model = particle(sp.E + sp.Symbol("e"), params={"e": 0})
    close(integrate(target(model), [0, 0], 1, 0.5)[0], math.e / 2)


@every_target
def test_latex_in_names(target):
    q, (a, b) = sp.Function(r"\theta_{1}")(t), map(sp.Symbol, ("m_{1}", "m_1"))
    model = mc.lagrangian(a * q.diff() ** 2 / 2 - b * q**2 / 2, q, params={a: 1, b: 4})
    close(integrate(target(model), [1, 0], 1, 0.005)[0], math.cos(2), 1e-9)


@every_target
def test_floats_keep_every_digit(target):
    assert target(particle(0.1 + 0.2)).rhs(0, [0, 0])[1] == 0.1 + 0.2


@pytest.mark.parametrize("make", [mc.compile, mc.lambdify])
@pytest.mark.parametrize("n", [4, 10, 20])
def test_long_chains(make, n):
    close(make(chain(n)).rhs(0, [math.pi / 2] * n + [0] * n)[n:], [-1] + [0] * (n - 1), 1e-11)


def test_loop_and_unrolled_solves_agree_with_numpy():
    n, random = 23, np.random.default_rng(0)
    q, speed = random.normal(size=(2, n))
    weights = n - np.maximum.outer(np.arange(n), np.arange(n))
    mass = weights * np.cos(q[:, None] - q)
    force = -(weights * np.sin(q[:, None] - q)) @ speed**2 - (n - np.arange(n)) * np.sin(q)
    model, state = chain(n), np.append(q, speed)
    close(mc.compile(model).rhs(0, state)[n:], np.linalg.solve(mass, force), 1e-10)
    close(
        mc.sweep(model, 1e-3, dt=1e-3, initial=[state]).final[0],
        mc.compile(model).step(0, state, 1e-3),
    )


def test_plain_symbols_as_coordinates():
    q, u, time = sp.Symbol("q"), sp.Symbol("u"), sp.Symbol("t", positive=True)
    model = mc.lagrangian(u**2 / 2 + q * time, {q: u}, initial={u: 1})
    assert model.states == ("q", "q_dot") and model.symbols["q_dot"] == u
    run = mc.simulate(model, 2)
    close([run[q][-1], run[u][-1], run[q + u][-1]], [2 + 8 / 6, 3, 5 + 8 / 6])
    assert model.equations[0].rhs == time


def test_time_is_the_coordinates_own_argument():
    tau = sp.Symbol("tau")
    q = sp.Function("q")(tau)
    model = mc.newton(tau * t, q, params={t: 6})
    close(mc.simulate(model, 2).final, [8, 12])


def test_ode_of_mixed_orders():
    model = mc.ode([sp.Eq(x.diff(t, 3), y), sp.Eq(y.diff(), -y)], initial={y: 1})
    assert model.states == ("x", "y", "x_dot", "x_ddot")
    assert model.energy is None
    close(mc.simulate(model, 1).final[:2], [0.5 - math.exp(-1), math.exp(-1)], 1e-9)
    assert len(model.first_order) == 4


@pytest.mark.parametrize("make", [mc.compile, mc.lambdify])
def test_mass_matrices_that_need_pivoting(make):
    bateman = mc.lagrangian(v * y.diff() - 4 * x * y, [x, y])
    close(make(bateman).rhs(0, [1, 2, 0, 0]), [0, 0, -4, -8])
    skew = mc.ode([sp.Eq(x.diff() + 2 * y.diff(), 5), sp.Eq(3 * x.diff() + y.diff(), 5)])
    close(make(skew).rhs(0, [0, 0]), [1, 2])


@pytest.mark.parametrize("make", [mc.compile, mc.lambdify])
def test_inputs(make):
    base = mc.lagrangian((v + F.diff()) ** 2 / 2, x, inputs={F: sp.sin(2 * t)})
    close(make(base).rhs(0.3, [0, 0])[1], 4 * math.sin(0.6))
    feedback = mc.lagrangian(v**2 / 2 + F * x, x, inputs={F: -k * x}, params={k: 3})
    assert feedback.equations[0].rhs == F
    close(make(feedback).rhs(0, [2, 0])[1], -6)
    held = mc.newton(F, x, inputs={F: 2})
    assert held.params == {"F": 2}
    close([make(held).rhs(0, [0, 0], p)[1] for p in (None, {F: 5}, {"F": 7})], [2, 5, 7])
    close(make(held.replace(inputs={F: t})).rhs(4, [0, 0])[1], 4)


def test_unevaluated_derivatives():
    model = mc.lagrangian(sp.Derivative(x**2, t) ** 2 / 2, x)
    for make in (mc.compile, mc.lambdify):
        close(make(model).rhs(0, [2, 3])[1], -9 / 2)


def test_replace_merges_and_leaves_the_original():
    spring = mc.load("spring")
    stiffer = spring.replace(params={"k": 900}, initial={"x_dot": 2}, name="other")
    assert (stiffer.params, list(stiffer.y0), stiffer.name) == (
        {"m": 1, "k": 900, "c": 0.25},
        [1, 2],
        "other",
    )
    assert spring.params[k] == 400
    with pytest.raises(AttributeError, match="replace"):
        spring.name = "changed"


def test_parameters_are_ordered_as_declared_then_by_name():
    assert list(particle(-k * x - c * v + m, params={m: 1}).params.items()) == [
        ("m", 1),
        ("c", None),
        ("k", None),
    ]


def _step_all(model, native, lambdified):
    return [s.step(0, model.y0, 0.1) for s in (mc.compile(model), native, lambdified)]


def test_pickling_to_a_spawned_process():
    model = mc.load("double_pendulum")
    args = (model, mc.compile(model), mc.lambdify(model))
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        np.testing.assert_array_equal(pool.submit(_step_all, *args).result(), _step_all(*args))


def test_deep_and_shared_expressions():
    a, b = x, sp.S.One
    for _ in range(400):
        a, b = sp.Add(k * a, -c * b, evaluate=False), sp.Add(c * a, k * b, evaluate=False)
    model = pickle.loads(pickle.dumps(particle(a, params={k: math.cos(0.01), c: math.sin(0.01)})))
    close(mc.compile(model).rhs(0, [2, 0])[1], 2 * math.cos(4) - math.sin(4))
    assert len(repr(model)) < 500


def test_functions_nested_beyond_sympys_depth_run_and_are_refused_for_display():
    force, value = x, 1.0
    for _ in range(1500):
        force, value = sp.sin(force, evaluate=False), math.sin(value)
    close(mc.compile(mc.newton(force, x)).rhs(0, [1, 0])[1], value)
    with pytest.raises(mc.ModelError, match="nested too deeply"):
        mc.rescale(mc.newton(force, x), 2)


def test_particles_have_named_coordinates_and_masses():
    model = mc.particles(
        [1, 0],
        [[0, 0], [1, 0]],
        [[0, 0], [0, 1]],
        potential=lambda r, a, b: -a * b / r,
        names=["sun", "dust"],
    )
    assert model.states[:4] == ("sun_x", "sun_y", "dust_x", "dust_y")
    assert model.params == {"m_sun": 1, "m_dust": 0}
    close(mc.simulate(model, 1).final[2:4], [math.cos(1), math.sin(1)], 1e-8)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("make", [mc.compile, mc.lambdify])
def test_pair_forces_against_a_direct_sum(make, dimensions):
    random = np.random.default_rng(1)
    masses, (places, speeds) = random.uniform(1, 2, 21), random.normal(size=(2, 21, dimensions))
    model = mc.particles(masses, places, speeds, potential=lambda r, a, b: sp.cos(r) + a * b * r**2)
    apart = places[None] - places[:, None]
    r = np.linalg.norm(apart, axis=2) + np.eye(21)
    forces = ((2 * np.outer(masses, masses) - np.sin(r) / r)[..., None] * apart).sum(axis=1)
    close(make(model).rhs(0, model.y0), np.append(speeds, forces / masses[:, None]), 1e-11)


def test_a_thousand_bodies_keep_their_momentum():
    random = np.random.default_rng(2)
    model = mc.particles(
        np.full(1000, 1e-3),
        *random.normal(size=(2, 1000, 3)),
        potential=lambda r, a, b: -a * b / sp.sqrt(r**2 + 0.01),
    )
    run = mc.simulate(model, 0.05, dt=0.01, method="verlet")
    close(
        run.final[3000:].reshape(-1, 3).sum(axis=0),
        model.y0[3000:].reshape(-1, 3).sum(axis=0),
        1e-10,
    )
    close(run.energy, run.energy[0], 1e-5)


def test_a_jump_in_the_potential_is_not_silent():
    with pytest.warns(UserWarning, match="jumps as x crosses"):
        mc.lagrangian(v**2 / 2 - sp.Heaviside(x - 1), x)


@pytest.mark.filterwarnings("error")
def test_a_kink_in_the_potential_is_no_jump():
    model = mc.lagrangian(v**2 / 2 - sp.Piecewise((x - 1, x > 1), (0, True)), x)
    close(mc.compile(model).rhs(0, [[2, 0], [0, 0]])[:, 1], [-1, 0])


BAD_DECLARATIONS = {
    "'k'": lambda: particle(k + sp.Symbol("k", positive=True)),
    "'t'": lambda: particle(sp.Symbol("t", real=True)),
    "'x_dot'": lambda: particle(sp.Symbol("x_dot")),
    "'x'": lambda: particle(sp.Symbol("x")),
    "y has no inertia": lambda: mc.lagrangian(v**2 - y**2, [x, y]),
    "besselj is not supported": lambda: particle(sp.besselj(0, x)),
    "DiracDelta": lambda: particle(sp.DiracDelta(t - 1)),
    "imaginary": lambda: particle(sp.I * x),
    "the string": lambda: mc.lagrangian("x**2", x),
    "1 entries for 2": lambda: mc.newton(-x, [x, y]),
    "neither a coordinate nor an input": lambda: particle(F),
    "plain symbol": lambda: mc.lagrangian(k**2, k),
    "Did you mean 'stiffness'": lambda: particle(sp.Symbol("stiffness"), params={"stifness": 1}),
    "Did you mean 'initial'": lambda: mc.newton(1, x, intial={x: 1}),
    "is a state": lambda: particle(1, params={x: 1}),
    "positive=True": lambda: particle(sp.Symbol("g", positive=True), params={"g": -1}),
    "finite real": lambda: particle(k, params={k: 1j}),
    "parameters only": lambda: mc.newton(1, x, initial={x: t}),
    "Two states": lambda: mc.newton([1, 1], [x, x]),
    "holds an acceleration": lambda: mc.lagrangian(x.diff(t, 2) ** 2, x),
    "not linear in their highest": lambda: mc.ode([sp.Eq(v**2, x)]),
    "1 equations for 2": lambda: mc.ode([sp.Eq(v, y.diff())]),
    "in terms of itself": lambda: particle(F, inputs={F: F + t}),
    "point in links": lambda: particle(1, points={"a": (x, 0)}, links=[("a", "b")]),
    "shape": lambda: mc.particles([1, 1], [[0, 0]], [[0, 0]], potential=lambda r, a, b: r),
    "potential must be": lambda: mc.particles(
        [1], [[0]], [[0]], potential=lambda r, a, b: np.sqrt(r)
    ),
    "20,000 bodies": lambda: mc.particles([1] * 20_001, [], [], potential=None),
    "must increase": lambda: mc.interpolate(x, [0, 2, 1], [0, 0, 0]),
    "not linear in the velocities": lambda: particle(1, constraints=[v**2 - 1]),
    "Did you mean 'pendulum'": lambda: mc.load("pendlum"),
}


@pytest.mark.parametrize("words", BAD_DECLARATIONS)
def test_bad_declarations(words):
    with pytest.raises(mc.ModelError, match=words):
        BAD_DECLARATIONS[words]()


def test_model_files(tmp_path):
    def write(text):
        (tmp_path / "mine.py").write_text("import modelc as mc\nx = mc.coordinates('x')\n" + text)
        return tmp_path / "mine.py"

    assert mc.load(write("model = mc.newton(-x, x)")).name == "mine"
    several = write("a = mc.newton(-x, x)\nb = mc.newton(x, x)")
    assert mc.load(f"{several}:b").equations[0].rhs == x
    for text, words in [
        (several.read_text(), "several models: a, b"),
        ("", "no model"),
        ("1 / 0", "line 3: ZeroDivisionError"),
        ("exit(0)", "SystemExit"),
        ("def", "SyntaxError"),
    ]:
        with pytest.raises(mc.ModelError, match=words):
            mc.load(write(text))


def test_a_parameter_goes_with_the_last_part_that_held_it():
    shot = mc.load("projectile").replace(initial={"x_dot": 3, "y_dot": 4})
    assert list(shot.params) == ["m", "g"] and shot.y0.tolist() == [0, 0, 3, 4]


def test_an_equation_in_product_form():
    model = mc.ode([sp.Eq(sp.Derivative((1 + t) * v, t), 1)])
    close(mc.simulate(model, 1).final, [1 - math.log(2), 0.5], 1e-9)


def test_too_many_coupled_velocities_are_refused_but_as_many_free_ones_are_not():
    q = mc.coordinates("q0:201")
    with pytest.raises(mc.ModelError, match="couples 201 velocities"):
        mc.lagrangian(sp.Add(*(a.diff() for a in q)) ** 2, q)
    free = mc.lagrangian(k * sp.Add(*(a.diff() ** 2 for a in q)), q)
    assert len(free.states) == 402
