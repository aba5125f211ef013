import math

import numpy as np
import pytest
import sympy as sp
from scipy.linalg import solve_continuous_are
from scipy.special import roots_laguerre

import modelc as mc
from tests.support import MODELS, chain, close, particle, t, v, x, y, z

k, c, g, l, m, w = sp.symbols("k c g l m w")
theta = mc.coordinates("theta")
PENDULUM, OSCILLATOR = mc.load("pendulum"), particle(-x, 1)


@pytest.mark.parametrize(
    "method, dt, order",
    [("euler", 1e-3, 1), ("heun", 0.05, 2), ("rk4", 0.2, 4), ("verlet", 0.05, 2)],
)
def test_check_estimates_the_true_error_and_suggests_a_step_that_passes(method, dt, order):
    verdict, run = (
        mc.check(OSCILLATOR, 5, dt=dt, method=method, tol=1e-5),
        mc.simulate(OSCILLATOR, 5, dt=dt, method=method),
    )
    assert verdict.error == pytest.approx(
        np.abs(run.y - np.c_[np.cos(run.t), -np.sin(run.t)]).max(), rel=0.02
    )
    assert verdict.order == pytest.approx(order, abs=0.2)
    assert verdict.energy_drift == pytest.approx(np.abs(run.energy - 0.5).max())
    assert not verdict.ok and "too large" in repr(verdict)
    assert mc.check(OSCILLATOR, 5, dt=verdict.suggested_dt, method=method, tol=1e-5).ok


def test_check_on_exact_unstable_and_chaotic_runs():
    assert mc.check(mc.load("projectile"), 10, dt=0.1).ok
    unstable = mc.check(mc.load("spring"), 200, dt=0.5)
    assert (
        unstable.error == math.inf and mc.check(mc.load("spring"), 200, dt=unstable.suggested_dt).ok
    )
    assert not mc.check(OSCILLATOR, 2, dt=100).ok
    chaotic = mc.check(mc.load("double_pendulum"), 100, dt=1e-3)
    assert not chaotic.ok and chaotic.suggested_dt is None and 1 < chaotic.holds_until < 30
    assert "chaotic" in repr(chaotic) and "holds up to" in repr(chaotic)


def test_compare():
    result = mc.compare(OSCILLATOR, 5, ["euler", "heun", "rk4"], dt=0.1)
    for entry, stages in zip(result.values(), (1, 2, 4), strict=True):
        run = entry.trajectory
        assert entry.error == pytest.approx(
            np.abs(run.y - np.c_[np.cos(run.t), -np.sin(run.t)]).max(), rel=1e-5
        )
        assert entry.evaluations == 50 * stages
    assert "heun" in repr(result) and len(result.plot().lines) == 4


def test_equilibria():
    close(mc.equilibrium(PENDULUM, {"theta": 3})[theta], math.pi)
    close(
        list(mc.equilibrium(mc.load("elastic_pendulum"), {"r": 1, "theta": 0.3}).values()),
        [4 / 3, 0, 0, 0],
    )
    close(mc.equilibrium(mc.load("cart_pole"), {"x": 2, "theta": 0.2})["x"], 2)
    close(
        list(
            mc.equilibrium(
                mc.ode([sp.Eq(v, x * (2 - y)), sp.Eq(y.diff(), y * (x - 3))]), {x: 2, y: 1.5}
            ).values()
        ),
        [3, 2],
    )
    close(mc.equilibrium(particle(-(x**3)), {x: 1})[x], 0)
    for name in ("projectile", "driven_pendulum", "kepler"):
        with pytest.raises(mc.ModelError, match="No equilibrium"):
            mc.equilibrium(mc.load(name), mc.load(name).y0)


def test_small_angle_pendulum_keeps_its_symbols():
    down, up = mc.linearize(PENDULUM), mc.linearize(PENDULUM, {theta: math.pi})
    assert down.model.equations == [sp.Eq(theta.diff(t, 2), -g * theta / l)]
    assert up.model.equations[0].rhs == g * theta / l
    close(down.A, [[0, 1], [-9.81, 0]])
    assert (down.stability, up.stability, down.B.shape) == ("marginal", "unstable", (2, 0))
    with pytest.raises(mc.ModelError, match="not an equilibrium"):
        mc.linearize(PENDULUM, {theta: 1e-3})


@pytest.mark.parametrize("n", [2, 20])
def test_chain_modes_are_laguerre_roots(n):
    result = mc.linearize(chain(n))
    close(result.frequencies**2, roots_laguerre(n)[0], 1e-10)
    assert result.stability == "marginal" and "model" not in vars(result)


def test_mode_shapes_damping_and_gyroscopic_terms():
    springs = mc.linearize(mc.load("coupled_springs"))
    close(springs.shapes, [[1, 1], [1, -1]])
    close(springs.frequencies**2, [10, 12])
    damped = mc.linearize(mc.load("spring"))
    close([damped.frequencies[0], damped.damping[0]], [math.sqrt(400 - 0.125**2), 0.125 / 20])
    assert damped.stability == "stable"
    hilltop = mc.lagrangian(
        (v**2 + y.diff() ** 2 + x**2 + y**2 + 3 * (x * y.diff() - y * v)) / 2, [x, y]
    )
    close(mc.linearize(hilltop).frequencies, [(3 - math.sqrt(5)) / 2, (3 + math.sqrt(5)) / 2])
    assert mc.linearize(hilltop).stability == "marginal"
    molecule = mc.linearize(
        mc.lagrangian((v**2 + 3 * y.diff() ** 2 - 0.3 * (x - y) ** 2) / 2, [x, y])
    )
    close(molecule.frequencies**2, [0, 0.4])
    assert molecule.stability == "marginal"


def test_modes_under_a_constraint():
    model = mc.newton([0, -g], [x, y], constraints=[x**2 + y**2 - l**2], params={g: 9, l: 4})
    rest = mc.equilibrium(model, {x: 0.5, y: -3})
    close(mc.linearize(model, rest).frequencies, [1.5])
    assert mc.linearize(model, {y: 4}).stability == "unstable"
    linear = mc.linearize(model, {y: -l}).model
    close(mc.simulate(linear, 1, initial={x: 1}, params={l: 1}).final[0], math.cos(3), 1e-8)


@pytest.mark.parametrize(
    "excess, verdict", [(1e-11, "unstable"), (0, "marginal"), (-1e-11, "marginal")]
)
def test_stability_close_to_a_threshold(excess, verdict):
    hoop = mc.lagrangian(v**2 / 2 + (w * sp.sin(x)) ** 2 / 2 + 9.81 * sp.cos(x), x)
    assert mc.linearize(hoop, params={w: math.sqrt(9.81) * (1 + excess)}).stability == verdict
    expected = {1e-11: "stable", 0: "marginal", -1e-11: "unstable"}[excess]
    assert mc.linearize(mc.load("spring"), params={"c": excess}).stability == expected


def test_a_regulator_from_a_and_b_balances_the_cart_pole():
    model = mc.load("cart_pole")
    linear, stepper = mc.linearize(model, inputs=["F"]), mc.compile(model)
    close(linear.B[:, 0], [0, 0, 1, -2])
    close(
        mc.compile(linear.model).rhs(0, [1, 2, 3, 4], {"F": 5}),
        linear.A @ [1, 2, 3, 4] + 5 * linear.B[:, 0],
    )
    gain, state = (
        linear.B.T @ solve_continuous_are(linear.A, linear.B, np.eye(4), np.eye(1)),
        np.array([0, 0.3, 0, 0]),
    )
    for i in range(2000):
        state = stepper.step(0.01 * i, state, 0.01, {"F": -(gain @ state)[0]})
    close(state, 0, 1e-4)


CONSERVED = {
    "spring": [],
    "driven_pendulum": [],
    "projectile_drag": [],
    "bouncing_ball": [],
    "cart_pole": [],
    "projectile": ["energy", "p_x"],
    "kepler": ["energy", "angular_momentum"],
    "spinning_top": ["energy", "p_phi", "p_psi"],
    **{name: [] for name in ("compass_walker", "servo", "tumbling_box")},
    "rolling_disc": ["energy", "p_heading"],
    "figure_eight": ["energy", "momentum_x", "momentum_y", "angular_momentum"],
    "sun_earth_moon": [
        "energy",
        *(f"{kind}_{axis}" for kind in ("momentum", "angular_momentum") for axis in "xyz"),
    ],
}


@pytest.mark.parametrize("name", MODELS)
def test_conserved_quantities_are_constant_along_a_run(name):
    model = mc.load(name)
    found, run = mc.conserved(model), mc.simulate(model, 2, rtol=1e-12)
    assert list(found) == CONSERVED.get(name, ["energy"])
    for expr in found.values():
        close(run[expr], run[expr][0], 1e-9)


PLANE = (v**2 + y.diff() ** 2) / 2


@pytest.mark.parametrize(
    "model, names",
    [
        (
            mc.lagrangian(PLANE - (x - y) ** 4, [x, y], dissipation=(v - y.diff()) ** 2),
            ["momentum"],
        ),
        (
            mc.lagrangian(
                PLANE + z.diff() ** 2 / 2 - z, [x, y, z], constraints=[x**2 + y**2 + z**2 - 1]
            ),
            ["energy", "angular_momentum"],
        ),
        (
            mc.lagrangian(
                PLANE, [x, y], forces={x: sp.Piecewise((1, (t > 900) & (t < 901)), (0, True))}
            ),
            ["p_y"],
        ),
        (mc.lagrangian(PLANE, [x, y], forces={x: sp.exp(-((t - 99) ** 2))}), ["p_y"]),
        (mc.lagrangian(PLANE - sp.Max(0, x - 1000) ** 2, [x, y]), ["energy", "p_y"]),
        (
            mc.lagrangian(PLANE, [x, y], events=[mc.Impact(1 - x**2 - y**2)]),
            ["energy", "angular_momentum"],
        ),
        (mc.lagrangian(PLANE, [x, y], events=[mc.Impact(1 + t - x)]), ["p_y"]),
        (mc.lagrangian(PLANE, [x, y], events=[mc.Event(x - 1, reset={v: -v / 2})]), ["p_y"]),
        (mc.lagrangian(PLANE - x**2, [x, y], constraints=[y - x - sp.sin(t)]), []),
        (mc.newton([y.diff(), -v], [x, y]), ["energy"]),
        (particle(-x - 1e-9 * v), []),
    ],
)
def test_conserved_lists_only_what_survives(model, names):
    assert list(mc.conserved(model)) == names


def test_conserved_with_the_force_fixed_at_zero():
    assert list(mc.conserved(mc.load("cart_pole"), params={"F": 0})) == ["energy", "p_x"]


DRIVEN = particle(-k * x - c * v + sp.cos(w * t + 1) + t, 1, 2, params={k: 4, c: 0.3, w: 2})


@pytest.mark.parametrize(
    "model",
    [
        mc.load("projectile"),
        mc.load("spring"),
        mc.load("coupled_springs"),
        mc.linearize(mc.load("double_pendulum")).model,
        mc.newton(
            [-c * v, -g - c * y.diff()],
            [x, y],
            initial={v: 3, y.diff(): 4},
            params={c: 0.2, g: 9.81},
        ),
        *(DRIVEN.replace(params={c: value}) for value in (0.3, 0, 4, 9)),
        particle(-x + t**2 * sp.exp(-t) * sp.sin(t) ** 2 + t * sp.sin(t)),
        mc.ode([sp.Eq(v, -k * x + 1)], params={k: 2}),
        mc.hamiltonian(y**2 / (2 * m) + x**2, {x: y}, initial={y: 1}, params={m: 3}),
        mc.newton([y - x, 2 * (x - y)], [x, y], initial={v: 1}),
    ],
    ids=lambda model: model.name,
)
def test_closed_forms_match_integration(model):
    run = mc.simulate(model, 2, rtol=1e-12)
    solution = mc.solve(model)
    assert tuple(solution) == model.coordinates
    for coordinate, formula in solution.items():
        assert not formula.has(*model.coordinates)
        close(run[formula], run[coordinate], 1e-9)


def test_projectile_closed_form_is_the_textbooks():
    v0, angle = sp.symbols("v0 angle")
    assert mc.solve(mc.load("projectile"))["y"] == v0 * sp.sin(angle) * t - g * t**2 / 2


@pytest.mark.parametrize(
    "model",
    [
        PENDULUM,
        mc.load("bouncing_ball"),
        mc.load("figure_eight"),
        chain(8),
        particle(-t * x),
        particle(-sp.sign(x)),
        particle(sp.Heaviside(t - 1)),
    ],
)
def test_solve_says_when_it_finds_none(model):
    with pytest.raises(mc.ModelError, match="No closed form"):
        mc.solve(model)


def test_the_pendulum_in_natural_units():
    scaled = mc.rescale(PENDULUM, time=sp.sqrt(l / g))
    assert scaled.equations == [sp.Eq(theta.diff(t, 2), -sp.sin(theta))] and scaled.params == {}


@pytest.mark.parametrize(
    "name, time, scales, params",
    [
        ("spring", sp.sqrt(m / k), {"x": 2}, {"m", "k", "c"}),
        ("driven_pendulum", sp.sqrt(l / g), {}, None),
        (
            "kepler",
            sp.sqrt(sp.Symbol("a") ** 3 / sp.Symbol("GM")),
            dict.fromkeys("xy", sp.Symbol("a")),
            set(),
        ),
        ("bouncing_ball", 1 / sp.sqrt(g), {"y": 1}, {"e"}),
        ("slider_crank", 3, {"x": l}, None),
        ("henon_heiles", 2, {"x": 3, "py": 5}, set()),
        ("figure_eight", 2, {"b0_x": 3}, None),
    ],
)
def test_a_rescaled_model_has_the_same_motion(name, time, scales, params):
    model = mc.load(name)
    scaled = mc.rescale(model, time=time, scales=scales)
    unit, *sizes = (
        float(sp.sympify(e).subs(dict(model.params)))
        for e in (time, *(scales.get(s, 1) for s in model.states[: len(model.coordinates)]))
    )
    close(
        mc.simulate(scaled, 1.5 / unit).final[: len(sizes)] * sizes,
        mc.simulate(model, 1.5).final[: len(sizes)],
        1e-7,
    )
    assert params is None or set(scaled.params) == params


def test_a_linear_model_warns_if_its_equilibrium_would_move():
    place = [sp.sin(theta) * sp.cos(w * t), sp.sin(theta) * sp.sin(w * t), -sp.cos(theta)]
    kinetic = sum(axis.diff(t) ** 2 for axis in place) / 2
    hoop = mc.lagrangian(kinetic - g * place[2], theta, params={w: 2, g: 1})
    assert sp.expand(mc.linearize(hoop).model.equations[0].rhs - (w**2 - g) * theta) == 0
    with pytest.warns(UserWarning, match="moves with w, g"):
        assert mc.linearize(hoop, mc.equilibrium(hoop, {theta: 1})).model.states
    general = mc.linearize(hoop, {theta: sp.acos(g / w**2)}).model
    close(mc.linearize(general, params={w: 3}).frequencies, [math.sqrt(9 - 1 / 9)])


def test_rescaling_by_a_new_symbol():
    well = particle(-k / x**2, 6, params={k: 5})
    scaled = mc.rescale(well, sp.sqrt(l**3 / k), {x: l}, params={l: 2})
    assert scaled.equations[0].rhs == -1 / x**2 and not scaled.params
    close(scaled.y0, [3, 0])


def test_a_jump_on_a_grid_point_is_not_an_error():
    ball = particle(-1, 0.5, events=[mc.Impact(x, restitution=0.5)])
    assert mc.check(ball, 2.2, dt=0.01).error < 1e-10
    kicked = particle(-x, 1, events=[mc.Event(sp.sin(sp.pi * t), reset={v: v + 1})])
    assert mc.compare(kicked, 5.5, ["rk4"], dt=0.01)["rk4"].error < 1e-8


def test_no_equilibrium_lies_below_a_floor():
    with pytest.raises(mc.ModelError, match="gap of impact 0 is -1"):
        mc.equilibrium(particle(-1 - x, events=[mc.Impact(x)]))


def test_constrained_modes_at_a_large_mass_ratio():
    a, b = mc.coordinates("a b")
    rods, ratio = [x**2 + y**2 - 1, (a - x) ** 2 + (b - y) ** 2 - 1], 1e6
    model = mc.newton([0, -1, 0, -ratio], [x, y, a, b], mass=[1, 1, ratio, ratio], constraints=rods)
    root = math.sqrt(ratio * (1 + ratio))
    close(
        mc.linearize(model, {y: -1, b: -2}).frequencies ** 2,
        [1 + ratio - root, 1 + ratio + root],
        1e-6,
    )
