"""The equations as people read them."""

import pytest
import sympy as sp

import modelc as mc
from tests.support import MODELS, chain, particle, t, v, x, y

k, c, m, g, l = sp.symbols("k c m g l")


def test_pendulum_reads_as_in_a_textbook():
    model, theta = mc.load("pendulum"), mc.coordinates("theta")
    assert model.equations == [sp.Eq(theta.diff(t, 2), -g * sp.sin(theta) / l)]
    assert "theta'' = -g*sin(theta)/l" in repr(model)
    assert r"\ddot{\theta}" in model._repr_latex_()
    rate = mc.coordinates("theta_dot")
    assert model.first_order == [
        sp.Eq(theta.diff(), rate),
        sp.Eq(rate.diff(), -g * sp.sin(theta) / l),
    ]
    assert model.energy == m * l**2 * theta.diff() ** 2 / 2 - m * g * l * sp.cos(theta)


def test_double_pendulum_coupling():
    model = mc.load("double_pendulum")
    s = model.symbols
    assert model.mass_matrix[0, 1] == s["l1"] * s["l2"] * s["m2"] * sp.cos(
        s["theta1"] - s["theta2"]
    )
    assert model.mass_matrix[0, 0] == s["l1"] ** 2 * (s["m1"] + s["m2"])


def test_ten_link_chain_is_tidy():
    model = chain(10)
    q = model.coordinates
    assert model.mass_matrix[2, 7] == 3 * sp.cos(q[2] - q[7])
    assert len(sp.Add.make_args(model.forcing[0])) == 10


def test_a_stretch_stays_one_factor():
    assert "k*(l - r)/m" in repr(mc.load("elastic_pendulum"))


@pytest.mark.parametrize(
    "name", [n for n in MODELS if n not in ("chain", "slider_crank", "rolling_disc")]
)
def test_first_order_form_gives_the_native_right_hand_side(name):
    model = mc.load(name)
    state = model.y0 + 0.1
    values = {sp.Function(n)(t): s for n, s in zip(model.states, state, strict=True)}
    values |= {model.symbols[n]: value for n, value in model.params.items()} | {t: 0.3}
    shown = [float(eq.rhs.xreplace(values)) for eq in model.first_order]
    assert shown == pytest.approx(mc.compile(model).rhs(0.3, state), rel=1e-9, abs=1e-12)


R = sp.sqrt(x**2 + y**2)


@pytest.mark.parametrize(
    "forces, potential",
    [
        ([-k * x - c * v + sp.sin(t), -g], k * x**2 / 2 + g * y),
        ([-k * (x - y), k * (x - y)], k * (x - y) ** 2 / 2),
        ([-k * x / R**3, -k * y / R**3], -k / R),
        ([-k * (R - l) * x / R, -k * (R - l) * y / R], k * R**2 / 2 - k * l * R),
        ([-sp.sin(x - y), sp.sin(x - y)], -sp.cos(x - y)),
        ([-y - x**3, x], x**4 / 4),
    ],
)
def test_newton_energy_has_the_potential_of_the_forces_that_have_one(forces, potential):
    energy = mc.newton(forces, [x, y], mass=m).energy
    assert sp.simplify(energy - m * (v**2 + y.diff() ** 2) / 2 - potential) == 0


def test_energy_of_a_one_sided_spring_is_conserved():
    run = mc.simulate(particle(-4 * x * sp.Heaviside(-x), 1, -1), 3, dt=0.01)
    assert run.energy == pytest.approx(0.5, abs=1e-8)


def test_constraints_show_their_multipliers():
    assert "lambda_rod" in repr(mc.load("slider_crank"))
