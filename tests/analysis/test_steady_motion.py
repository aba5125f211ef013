import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.linalg import solve_continuous_are
from sympy.physics import mechanics as me

import modelc as mc
from tests.support import close, first_order, particle, v, x, y, z

F, k = sp.symbols("F k")
r, phi = mc.coordinates("r phi")
CAR = mc.newton(F - 0.4 * v**2, x, mass=1000, params={F: 0})
ORBIT = mc.lagrangian((r.diff() ** 2 + (r * phi.diff()) ** 2) / 2 + 1 / r, [r, phi], initial={r: 1})


def assert_can_be_regulated(linear):
    a, b = linear.A, linear.B
    gain = b.T @ solve_continuous_are(a, b, np.eye(len(a)), np.eye(b.shape[1]))
    assert np.linalg.eigvals(a - b @ gain).real.max() < -1e-3


def test_a_cruising_car():
    cruise = pickle.loads(pickle.dumps(mc.trim(CAR, hold={v: 30}, free=[F])))
    close(cruise.params[F], 360)
    linear = mc.linearize(CAR, cruise, [F], minimal=True)
    assert linear.states == ("x_dot",) and linear.stability == "stable"
    close([linear.A, linear.B], [[[-0.024]], [[0.001]]])
    close(mc.trim(CAR, params={F: 360}).state[v], 30)


def test_outputs_keep_the_coordinates_that_they_need():
    outputs = {"x": x, "a": "x_ddot", "power": F * v}
    linear = mc.linearize(CAR, {v: 30}, [F], params={F: 360}, outputs=outputs, minimal=True)
    assert linear.states == ("x", "x_dot")
    close(np.hstack([linear.C, linear.D]), [[1, 0, 0], [0, -0.024, 0.001], [0, 360, 30]])
    system = linear.to_control()
    assert system.input_labels == ["F"] and system.state_labels == ["x", "x_dot"]
    close(system(1j)[0], [0.001 / (1j * (1j + 0.024))])


def test_a_circular_orbit():
    linear = mc.linearize(ORBIT, {r: 1, phi.diff(): 1})
    close(linear.frequencies, [0, 1])
    assert linear.frequencies[0] == 0 and linear.stability == "marginal"
    close(mc.trim(ORBIT, hold={r: 4}, guess={phi.diff(): 1}).state[phi.diff()], 1 / 8)
    with pytest.raises(mc.ModelError, match="not an equilibrium"):
        mc.linearize(ORBIT, {r: 1, phi.diff(): 1.1})


def test_a_top_in_steady_precession():
    found = mc.trim(mc.load("spinning_top"), hold={"theta": 0.6, "psi_dot": 35}).state
    close(
        found["phi_dot"], np.roots([(0.3 - 0.1) * np.cos(0.6), -0.1 * 35, 9.81 * 0.5]).min(), 1e-9
    )


def test_a_disc_rolls_at_any_speed():
    disc, level = mc.load("rolling_disc"), {"slope": 0}
    guess = {"heading": 0.0, "x_dot": 0.6, "spin_dot": 2.0}
    found = mc.equilibrium(disc, guess, params=level)
    assert dict(found) == dict.fromkeys(disc.states, 0) | guess
    found = mc.equilibrium(disc, {"heading": 0.5, "spin_dot": 2}, params=level)
    close([found["x_dot"], found["y_dot"]], 0.6 * np.array([np.cos(0.5), np.sin(0.5)]))
    assert not mc.linearize(disc, found, params=level).eigenvalues.any()


def test_an_equilibrium_is_the_nearest_of_its_family():
    pair = mc.newton([y - x - 1, x - y + 1], [x, y])
    close(list(mc.equilibrium(pair, {x: 3, y: 6}).values()), [4, 5, 0, 0])
    assert list(mc.equilibrium(pair, {x: 0.25, y: 1.25}).values()) == [0.25, 1.25, 0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_a_free_motion_has_a_frequency_of_exactly_zero(seed):
    masses, springs = np.random.default_rng(seed).uniform(0.1, 10, (2, 3))
    q = mc.coordinates("q0:3")
    kinetic = sum(m * own.diff() ** 2 for m, own in zip(masses, q, strict=True))
    potential = sum(c * (q[i] - q[i - 1]) ** 2 for i, c in enumerate(springs))
    linear = mc.linearize(mc.lagrangian((kinetic - potential) / 2, q))
    assert linear.frequencies[0] == 0 < linear.frequencies[1] and linear.stability == "marginal"


def test_a_constrained_model_suits_a_riccati_solver():
    upright = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2 - 4 * y,
        [x, y],
        constraints=[x**2 + y**2 - 1],
        forces={x: F},
        params={F: 0},
        initial={y: 1},
    )
    linear = mc.linearize(upright, {y: 1}, [F], minimal=True)
    assert linear.states == ("x", "x_dot")
    close(np.hstack([linear.A, linear.B]), [[0, 1, 0], [4, 0, 1]])
    assert_can_be_regulated(linear)


def satellite():
    """A body of inertias 1, 2 and 4 under three torques, with its attitude as a quaternion."""
    q, w, torques = me.dynamicsymbols("q0:4"), me.dynamicsymbols("w1:4"), sp.symbols("u1:4")
    frame, own, centre = me.ReferenceFrame("N"), me.ReferenceFrame("B"), me.Point("C")
    own.orient_quaternion(frame, q)
    own.set_ang_vel(frame, me.Vector([(sp.Matrix(w), own)]))
    centre.set_vel(frame, 0)
    turning = (sp.Quaternion(*q) * sp.Quaternion(0, *w) / 2).args
    method = me.KanesMethod(frame, q, w, [a.diff() - b for a, b in zip(q, turning, strict=True)])
    body = me.RigidBody("body", centre, own, 1, (me.inertia(own, 1, 2, 4), centre))
    method.kanes_equations([body], [(own, me.Vector([(sp.Matrix(torques), own)]))])
    norm, params = sum(a**2 for a in q) - 1, dict.fromkeys(torques, 0)
    return mc.from_mechanics(method, constraints=[norm], initial={q[0]: 1}, params=params)


def test_a_quaternion_model_suits_a_riccati_solver():
    model = satellite()
    options = {"inputs": ["u1", "u2", "u3"], "minimal": True}
    linear = mc.linearize(model, {"q0": 1}, outputs=["q1", "q2", "q3"], **options)
    assert linear.states == ("q1", "q2", "q3", "w1", "w2", "w3")
    close(linear.A, np.eye(6, k=3) / 2)
    assert_can_be_regulated(linear)
    spinning = mc.linearize(model, {"q0": 1, "w3": 2}, **options)
    assert spinning.states == ("w1", "w2", "w3")
    close(spinning.frequencies[-1], 2 * np.sqrt((4 - 1) * (4 - 2) / (1 * 2)))


def test_derivatives_of_a_spin_that_are_zero_but_for_rounding():
    start = {"q0": np.sqrt(0.95), "q1": 0.1, "q2": 0.2, "w3": 1}
    orbit = mc.periodic_orbit(satellite(), start)
    close(orbit.period, 4 * np.pi, 1e-9)


def test_an_attitude_of_first_order_may_turn():
    q = mc.coordinates("q0:4")
    turning = (sp.Quaternion(*q) * sp.Quaternion(0, x, y, z) / 2).args
    rates = zip([*q, x, y, z], [*turning, -x, -2 * y, F - z**2], strict=True)
    wheel = mc.ode([sp.Eq(a.diff(), b) for a, b in rates], params={F: 0})
    spin = mc.trim(wheel, hold={z: 3}, free=[F], guess={q[0]: 1})
    close([*spin.state.values(), spin.params[F]], [1, 0, 0, 0, 0, 0, 3, 9])
    close(mc.linearize(wheel, spin, minimal=True).A, np.diag([-1, -2, -6]))


def test_steady_motions_of_first_order():
    locked = first_order(1 + sp.sin(y - x), 1.5 + sp.sin(x - y))
    found = mc.trim(locked, hold={x: 0}, guess={y: 0.2})
    close(found.state[y], np.arcsin(0.25))
    close(mc.linearize(locked, found).eigenvalues, [-np.sqrt(15) / 2, 0])
    motor = first_order(y, z - y, 12 - z - y)
    with pytest.warns(UserWarning, match="x changing at 6"):
        close(list(mc.equilibrium(motor, {y: 5, z: 5}).values()), [0, 6, 6])
    lane = first_order(10 * sp.cos(z), 10 * sp.sin(z), -y - z)
    with pytest.warns(UserWarning, match="x changing at 10"):
        close(list(mc.equilibrium(lane, {y: 0.1}).values()), [0, 0, 0])


def test_what_is_not_steady_in_first_order():
    nutating = first_order(y * z / 2, -x * z / 2, 0)
    close(list(mc.equilibrium(nutating, {x: 0.3, z: 2}).values()), [0, 0, 2])
    tank = first_order((F - 0.3) / 2, params={F: 0})
    close(mc.trim(tank, hold={x: 3}, free=[F]).params[F], 0.3)
    assert "x changing at -0.15" in repr(mc.trim(tank))


def test_steady_cornering():
    rates = {x: sp.cos(phi), y: sp.sin(phi), phi: r, r: F - 2 * r}
    car = mc.ode([sp.Eq(q.diff(), rate) for q, rate in rates.items()], params={F: 0})
    close(mc.trim(car, hold={r: 0.2}, free=[F]).params[F], 0.4)


@pytest.mark.parametrize("guess, turns", [(1.5, 0), (1.65, 1), (4.6, 1), (4.8, 2), (7.85, 2)])
def test_no_nearer_equilibrium_is_leapt_over(guess, turns):
    close(mc.equilibrium(particle(-sp.sin(x)), {x: guess})[x], turns * np.pi)


def test_guesses_without_a_useful_slope():
    close(mc.equilibrium(first_order(1 - sp.sqrt(x)))[x], 1)
    close(mc.trim(ORBIT, hold={r: 1e-10}, guess={phi.diff(): 1}).state[phi.diff()], 1e15)


def test_a_slow_rate_that_rounding_would_hide():
    linear = mc.linearize(particle(-x - 1e8 * v))
    assert (
        linear.eigenvalues == pytest.approx([-1e8, -1e-8], 1e-9, 0) and linear.stability == "stable"
    )


def test_the_speed_of_two_carts_on_a_spring():
    train = mc.newton([F + y - x - v, x - y - 2 * y.diff()], [x, y], params={F: 0})
    found = mc.trim(train, hold={v: 2}, free=[F])
    close([found.params[F], found.state[x] - found.state[y], found.state[y.diff()]], [6, 4, 2])


@pytest.mark.parametrize(
    "model, options, words",
    [
        (CAR, {"hold": {v: 30}}, "x_dot is -0.36.*free more"),
        (CAR, {"hold": {"speed": 30}, "free": [F]}, "speed"),
        (CAR, {"hold": {v: 30}, "free": [k]}, "parameter in free"),
        (particle(F - x, params={F: 0}), {"hold": {v: 1}, "free": [F]}, "No steady motion"),
    ],
)
def test_a_trim_that_cannot_be(model, options, words):
    with pytest.raises(mc.ModelError, match=words):
        mc.trim(model, **options)


def test_a_motion_through_a_changing_field_is_not_steady():
    with pytest.raises(mc.ModelError, match="not an equilibrium"):
        mc.linearize(particle(-sp.sin(x)), {v: 1})
    with pytest.raises(mc.ModelError, match="changes as the motion goes on"):
        mc.linearize(mc.newton([0, -y * (2 + sp.cos(x))], [x, y]), {v: 1})
