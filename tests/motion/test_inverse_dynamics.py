import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.motion.trees import STYLES, random_tree
from tests.support import CExport, JavaScriptExport, PythonExport, close, t, v, x

STATE, WANTED = np.array([0.3, -0.8, 1.5, 0.7]), np.array([2.0, -1.0])


def double_pendulum(state, wanted):
    """M, and the torques, for unit masses and rods in absolute angles."""
    a, b, da, db = state
    mass = np.array([[2, np.cos(a - b)], [np.cos(a - b), 1]])
    bias = np.sin(a - b) * np.array([db**2, -(da**2)]) + 9.81 * np.array([2 * np.sin(a), np.sin(b)])
    return mass, mass @ wanted + bias


def through_c(model):
    exported = CExport(model, inverse_dynamics=True)
    mass, forces = np.zeros((2, 2)), np.zeros(2)
    assert exported.call("mass_matrix", 0, STATE, None, mass) == 0
    assert exported.call("inverse_dynamics", 0, STATE, WANTED, None, forces) == 0
    return mass, forces


@pytest.mark.parametrize("target", ["native", "py", "js", "c"])
def test_every_target(target):
    model = mc.load("double_pendulum")
    if target == "c":
        found = through_c(model)
    else:
        export = {"py": PythonExport, "js": JavaScriptExport}.get(target)
        stepper = export(model, inverse_dynamics=True) if export else mc.compile(model)
        found = stepper.mass_matrix(0, STATE), stepper.inverse_dynamics(0, STATE, WANTED)
    for own, expected in zip(found, double_pendulum(STATE, WANTED), strict=True):
        close(own, expected)


@pytest.mark.parametrize("is_native", [True, False])
def test_batches_and_gravity_compensation(is_native):
    model, random = mc.load("double_pendulum"), np.random.default_rng(0)
    stepper = mc.compile(model) if is_native else PythonExport(model, inverse_dynamics=True)
    states, wanted = random.normal(size=(11, 4)), random.normal(size=(11, 2))
    masses, torques = zip(*map(double_pendulum, states, wanted), strict=True)
    close(stepper.mass_matrix(0, states), masses)
    close(stepper.inverse_dynamics(0, states, wanted), torques)
    level = [np.pi / 2, np.pi / 2, 0, 0]
    close(stepper.inverse_dynamics(0, level, 0, {"g": 3}), [6, 3])


@pytest.mark.parametrize("style", STYLES)
def test_a_tree_needs_no_force_for_its_own_accelerations(style):
    stepper, random = (
        mc.compile(mc.lagrangian(**random_tree(1, style, 5))),
        np.random.default_rng(0),
    )
    state, extra = random.normal(size=10), random.normal(size=5)
    own = stepper.rhs(0.4, state)[5:]
    close(stepper.inverse_dynamics(0.4, state, own), 0, 1e-10)
    close(
        stepper.inverse_dynamics(0.4, state, own + extra),
        stepper.mass_matrix(0.4, state) @ extra,
        1e-10,
    )


def test_declared_forces_count_and_contacts_do_not():
    m, F = sp.symbols("m F")
    force = F * sp.cos(t) - 3 * v - 10
    model = mc.newton(force, x, mass=m, events=[mc.Impact(x, 0)], params={m: 2, F: 0})
    close(mc.compile(model).inverse_dynamics(0, [0, 1], [4], {F: 5}), [8 - 5 + 3 + 10])


def test_particles():
    places, speeds = [[-1, 0], [1, 0]], [[0, 1], [0, 0]]
    pair = mc.compile(mc.particles([2, 3], places, speeds, potential=lambda r, a, b: -a * b / r))
    close(pair.mass_matrix(0, pair.model.y0), np.diag([2, 2, 3, 3]))
    close(pair.inverse_dynamics(0, pair.model.y0, [0, 1, 0, 1]), [-1.5, 2, 1.5, 3])


def test_mistakes():
    with pytest.raises(mc.ModelError, match="2 accelerations"):
        mc.compile(mc.load("double_pendulum")).inverse_dynamics(0, STATE, [1, 2, 3])
    q, p = mc.coordinates("q p")
    with pytest.raises(mc.ModelError, match="accelerations"):
        mc.compile(mc.hamiltonian(p**2 + q**2, {q: p})).mass_matrix(0, [0, 0])


def test_a_mass_that_the_motion_does_not_need(tmp_path):
    m = sp.Symbol("m")
    model = mc.lagrangian(m * v**2 / 2 + m * sp.cos(x), x)
    close(mc.compile(model).mass_matrix(0, [1, 0], {m: 3}), [[3]])
    with pytest.raises(mc.ModelError, match="value for m"):
        mc.compile(model).mass_matrix(0, [1, 0])
    with pytest.raises(mc.ModelError, match="value for m"):
        mc.export(model, tmp_path / "m.c", inverse_dynamics=True)


def test_an_equation_with_its_force_on_the_left():
    with pytest.warns(UserWarning, match="opposite sign"):
        mc.compile(mc.ode([sp.Eq(-4 * x, 3 * v.diff())])).inverse_dynamics(0, [1, 0], [1])
