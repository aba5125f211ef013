import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

import modelc as mc
from modelc.methods import tableaus
from modelc.methods.catalogue import METHODS
from tests.support import ADAPTIVE, FIXED, close, particle, t, v, x, y

TABLEAUS = {
    name: value for name, value in vars(tableaus).items() if isinstance(value, tableaus.Tableau)
}


@cache
def trees(order):
    """Rooted trees, each a sorted tuple of its subtrees."""
    if order == 1:
        return [()]
    grafts = (
        tuple(sorted((*rest, branch)))
        for k in range(1, order)
        for branch in trees(k)
        for rest in trees(order - k)
    )
    return sorted(set(grafts))


def size(tree):
    return 1 + sum(map(size, tree))


def density(tree):
    return size(tree) * math.prod(map(density, tree))


def weight(tableau, row, tree):
    @cache
    def stage(i, tree):
        return math.prod(
            sum(a * stage(j, branch) for j, a in tableau.a[i].items()) for branch in tree
        )

    return sum(b * stage(i, tree) for i, b in row.items())


@pytest.mark.parametrize("tableau", TABLEAUS.values(), ids=TABLEAUS)
def test_order_conditions(tableau):
    def miss(order):
        return max(
            abs(weight(tableau, tableau.b, tree) - Fraction(1, density(tree)))
            for tree in trees(order)
        )

    assert all(miss(order) < 1e-26 for order in range(1, tableau.order + 1))
    assert miss(tableau.order + 1) > 1e-8
    for row, order in zip(tableau.errors, {5: [4], 8: [5, 3]}.get(tableau.order, []), strict=False):
        assert all(
            abs(weight(tableau, row, tree)) < 1e-26
            for k in range(1, order + 1)
            for tree in trees(k)
        )


# Nonlinear and time-dependent, with the solution x = 1 + sin 2t.
EXACT = 1 + sp.sin(2 * t)
FORCED = particle(-(x**3) + EXACT.diff(t, 2) + EXACT**3, 1, 2)


def truth(times):
    return np.stack([1 + np.sin(2 * times), 2 * np.cos(2 * times)], axis=-1)


@pytest.mark.parametrize("method", METHODS)
def test_measured_order(method):
    order = METHODS[method].order
    # At order 16, the error reaches rounding after a few steps, unless they are long for the
    # solution. So that one integrates a circle, whose series converges for any step.
    model, end = (particle(-x, 1), 12) if order > 8 else (FORCED, 2)
    exact, stepper = (
        [math.cos(end), -math.sin(end)] if order > 8 else truth(2.0),
        mc.compile(model, method),
    )

    def error(count):
        state = model.y0
        for k in range(count):
            state = stepper.step(end * k / count, state, end / count)
        return np.linalg.norm(state - exact)

    count = {16: 4, 8: 16, 5: 160}.get(order, 400)
    assert math.log2(error(count) / error(2 * count)) == pytest.approx(
        order, abs=0.2 if order < 8 else 0.4
    )


def test_taylors_step_is_the_series_up_to_its_order():
    """x' = x² from 1 has the series 1 + h + h² + ..., so each missing or extra term would show."""
    stepper = mc.compile(mc.ode(sp.Eq(v, x**2)), "taylor")
    close(stepper.step(0, [1], 0.9), [sum(0.9**k for k in range(METHODS["taylor"].order + 1))])


@pytest.mark.parametrize("method", FIXED)
def test_interpolant_keeps_the_order_and_changes_no_step(method):
    times = np.linspace(0, 2, 997)
    coarse, fine = (
        mc.simulate(FORCED, 2, dt=dt, method=method, t_eval=times) for dt in (0.01, 0.005)
    )
    errors = [np.abs(run.y - truth(times)).max() for run in (coarse, fine)]
    assert math.log2(errors[0] / errors[1]) == pytest.approx(METHODS[method].order, abs=0.2)
    np.testing.assert_array_equal(
        coarse.final, mc.simulate(FORCED, 2, dt=0.01, method=method).final
    )


@pytest.mark.parametrize("method", ADAPTIVE)
@pytest.mark.parametrize("span", [(0, 3), (3, -1)])
def test_adaptive_methods_hold_their_tolerance_between_steps(method, span):
    times, options = np.linspace(*span, 500), {"method": method, "initial": truth(span[0])}
    for rtol in (1e-6, 1e-11):
        run = mc.simulate(FORCED, span, rtol=rtol, atol=rtol, t_eval=times, **options)
        close(run.y, truth(times), 200 * rtol)
    np.testing.assert_array_equal(
        run.final, mc.simulate(FORCED, span, rtol=rtol, atol=rtol, **options).final
    )


@pytest.mark.parametrize("method", ["dopri5", "dop853"])
def test_evaluations_are_no_more_than_scipys(method):
    model = mc.load("kepler")
    peer = solve_ivp(
        mc.compile(model).rhs,
        (0, 20),
        model.y0,
        {"dopri5": "RK45", "dop853": "DOP853"}[method],
        rtol=1e-9,
        atol=1e-12,
    )
    assert mc.simulate(model, 20, method=method).stats.evaluations == pytest.approx(
        peer.nfev, rel=0.05
    )


@pytest.mark.parametrize(
    "method, per_step, extra",
    [("euler", 1, 0), ("rk4", 4, 0), ("verlet", 1, 1), ("yoshida4", 3, 0)],
)
def test_evaluation_counts(method, per_step, extra):
    assert (
        mc.simulate(FORCED, 1, dt=0.01, method=method).stats.evaluations == 100 * per_step + extra
    )


def test_symplectic_euler_updates_the_velocity_first():
    close(mc.compile(particle(-x), "symplectic_euler").step(0, [1, 0], 0.1), [0.99, -0.1])


@pytest.mark.parametrize(
    "name, method",
    [
        *(("kepler", m) for m in ("symplectic_euler", "verlet", "yoshida4", "gauss4")),
        ("double_pendulum", "gauss4"),
        ("henon_heiles", "verlet"),
    ],
)
def test_energy_error_stays_bounded_over_a_million_steps(name, method):
    energy = mc.simulate(mc.load(name), 1e4, dt=0.01, method=method).energy
    errors = np.abs(energy - energy[0])
    assert errors[-100_000:].max() < 2 * errors[:100_000].max() < 0.1


def test_gauss_is_symplectic_in_the_momenta():
    model = mc.lagrangian((2 + sp.cos(x)) * v**2 / 2 + sp.cos(x), x)
    stepper = mc.compile(model, "gauss4")
    after = stepper.step(0, [1, 2], 0.5)
    close(
        np.linalg.det(stepper.step_jacobian(0, [1, 2], 0.5)) * (2 + math.cos(after[0])),
        2 + math.cos(1),
    )


def test_leapfrog_refuses_a_velocity_force():
    model = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2 + (x * y.diff() - y * v) / 2, [x, y], initial={v: 1}
    )
    with pytest.raises(mc.ModelError, match="gauss4"):
        mc.simulate(model, 1, dt=0.1, method="verlet")
    close(mc.simulate(model, 1000, dt=0.1, method="gauss4").energy, 0.5)


VAN_DER_POL = particle(sp.Symbol("mu") * (1 - x**2) * v - x, 2, 0, params={"mu": 1000})


def test_van_der_pol_against_scipys_radau():
    def slope(_, s):
        return [s[1], 1000 * (1 - s[0] ** 2) * s[1] - s[0]]

    times = np.linspace(0, 2000, 11)
    peer = solve_ivp(slope, (0, 2000), [2, 0], "Radau", times, rtol=1e-8, atol=1e-10)
    run = mc.simulate(VAN_DER_POL, 2000, method="radau", rtol=1e-8, atol=1e-10, t_eval=times)
    close(run.y, peer.y.T, 1e-6)
    assert run.stats.steps < 4000


def test_robertson_kinetics_against_scipys_radau():
    z = mc.coordinates("z")
    rates = [-0.04 * x + 1e4 * y * z, 0.04 * x - 1e4 * y * z - 3e7 * y**2, 3e7 * y**2]
    model = mc.ode(
        [sp.Eq(u.diff(), r) for u, r in zip((x, y, z), rates, strict=True)], initial={x: 1}
    )
    peer = solve_ivp(mc.lambdify(model).rhs, (0, 1e5), [1, 0, 0], "Radau", rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(
        mc.simulate(model, 1e5, method="radau").final, peer.y[:, -1], rtol=1e-6
    )


@pytest.mark.parametrize("method", ["dopri5", "dop853", "taylor"])
def test_an_explicit_method_that_stalls_names_radau(method):
    with pytest.raises(mc.IntegrationError, match=r"is stiff.*radau"):
        mc.simulate(VAN_DER_POL, 1e6, method=method, params={"mu": 1e6}, t_eval=[])
    with pytest.warns(RuntimeWarning, match="radau"):
        mc.simulate(VAN_DER_POL, 3000, method=method, t_eval=[])


@pytest.mark.parametrize("method", ["dopri5", "dop853", "radau"])
class TestForcesThatAreNotSmooth:
    @pytest.mark.parametrize(
        "model",
        [
            mc.lagrangian(v**2 / 2 - 2 * sp.Max(0, -x) ** 2, x, initial={x: 1, v: -1}),
            particle(-4 * x * sp.Heaviside(-x), 1, -1),
        ],
    )
    def test_kink(self, method, model):
        close(mc.simulate(model, 3, method=method).final[0], 2 - math.pi / 2, 1e-7)
        close(mc.compile(model).jacobian(0, [[-1, 0], [1, 0]])[:, 1, 0], [-4, 0])

    def test_branch_not_taken(self, method):
        force = sp.Piecewise(((-x) ** sp.Rational(3, 2), x < 0), (0, True))
        potential = sp.Piecewise(((-x) ** sp.Rational(5, 2) * 2 / 5, x < 0), (0, True))
        for model in (
            particle(force, 1, -1),
            mc.lagrangian(v**2 / 2 - potential, x, initial={x: 1, v: -1}),
        ):
            close(mc.simulate(model, 6, method=method).final[0], 1.78193454, 1e-7)
            close(mc.compile(model).jacobian(0, [1, 0]), [[0, 1], [0, 0]])

    def test_drag_from_rest(self, method):
        speed = sp.sqrt(v**2 + y.diff() ** 2)
        model = mc.newton([-speed * v, -1 - speed * y.diff()], [x, y])
        close(mc.simulate(model, 1, method=method).final[1], -math.log(math.cosh(1)), 1e-8)
        close(mc.compile(model).jacobian(0, np.zeros(4))[2:], 0)

    def test_a_narrow_barrier_is_not_stepped_over(self, method):
        model = particle(sp.Piecewise((-100, (x > 50) & (x < 50.001)), (0, True)), 0, 1)
        close(mc.simulate(model, 100, method=method).final[1], math.sqrt(0.8), 1e-8)


@pytest.mark.parametrize("method", [*ADAPTIVE, None])
def test_nan_and_the_end_of_the_interval(method):
    with pytest.raises(mc.IntegrationError, match="x_dot became non-finite") as error:
        mc.simulate(particle(-sp.sqrt(x), -1, 1), 1, method=method)
    assert error.value.t == 0
    close(mc.simulate(particle(sp.sqrt(1 - t)), 1, method=method).final[0], 0.4, 1e-8)
    with pytest.raises(mc.IntegrationError, match="vanished") as error:
        mc.simulate(particle(2 * x**3, 1, 1), 2, method=method)
    run = error.value.trajectory
    close(error.value.t, 1, 1e-6)
    close(run["x"][run.t < 0.9], 1 / (1 - run.t[run.t < 0.9]), 1e-6)


def test_taylor_is_not_fooled_by_vanishing_terms():
    close(mc.simulate(particle(t**30), 1.5, method="taylor").final[1], 1.5**31 / 31, 1e-8)


@pytest.mark.parametrize("unit", [1e-18, 1e18])
def test_any_unit_of_time(unit):
    for method in ADAPTIVE:
        close(
            mc.simulate(
                particle(-x / unit**2, 1), 10 * unit, method=method, atol=[1e-12, 1e-12 / unit]
            ).final[0],
            math.cos(10),
            1e-7,
        )


def test_taylor_takes_every_smooth_function():
    force = (
        sp.tan(x / 4)
        + sp.asin(x / 3)
        + sp.erf(v)
        - sp.log(2 + x) * sp.sinh(x)
        + (2 + x) ** sp.sin(t) / sp.cosh(v)
        + sp.atanh(x / 4)
        - 3 * x
    )
    model = particle(force, 0.3, 0.2)
    close(
        mc.simulate(model, 2, method="taylor", rtol=1e-13).final,
        solve_ivp(mc.lambdify(model).rhs, (0, 2), model.y0, "DOP853", rtol=1e-13, atol=1e-13).y[
            :, -1
        ],
        1e-10,
    )


def test_the_default_method_suits_the_model():
    assert mc.simulate(mc.load("pendulum"), 1).stats.method == "taylor"
    assert mc.simulate(particle(sp.Abs(x)), 1).stats.method == "dop853"
    with pytest.raises(mc.ModelError, match=r"not smooth.*dop853"):
        mc.simulate(particle(sp.Abs(x)), 1, method="taylor")


@pytest.mark.parametrize(
    "name, method",
    [
        *(("double_pendulum", m) for m in ("rk4", "gauss4", "radau", "dop853", "taylor")),
        ("figure_eight", "verlet"),
        ("slider_crank", "rk4"),
        ("rolling_disc", "heun"),
    ],
)
def test_jacobians_match_central_differences(name, method):
    model = mc.load(name)
    stepper, state, n = mc.compile(model, method), mc.simulate(model, 0.3).final, len(model.states)
    values, names = np.append(state, list(model.params.values())), [*model.states, *model.params]
    for function, exact, args in (
        (stepper.rhs, stepper.jacobian, ()),
        (stepper.step, stepper.step_jacobian, (0.02,)),
    ):
        ends = [
            [
                function(0.1, z[:n], *args, dict(zip(model.params, z[n:], strict=True)))
                for z in values + h * np.eye(len(names))
            ]
            for h in (1e-6, -1e-6)
        ]
        close(exact(0.1, state, *args, wrt=names), np.subtract(*ends).T / 2e-6, 1e-6)
    close(
        stepper.jacobian(0.1, state, wrt=names[::-2]),
        stepper.jacobian(0.1, state, wrt=names)[:, ::-2],
    )
