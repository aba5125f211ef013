"""The option `odes`, the rates of control inputs, and the added accelerations of particles."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from sympy.physics import mechanics as me

import modelc as mc
from tests.support import close, every_target, integrate, particle, t, v, x, y, z

i, u, p = mc.coordinates("i u p")
k = sp.Symbol("k")
# A mass on a spring, driven by a motor whose voltage u is held.
MOTOR = np.array([[0, 1, 0, 0], [-1, 0, 2, 0], [0, -2, -3, 1], [0, 0, 0, 0]])


def motor(speed):
    return {"odes": {i: u - 3 * i - 2 * speed, u: 0}, "initial": {x: 1, u: 5}}


def kane():
    frame, point, w = me.ReferenceFrame("N"), me.Point("P"), me.dynamicsymbols("w")
    point.set_vel(frame, w * frame.x)
    method = me.KanesMethod(frame, [x], [w], [v - w])
    method.kanes_equations([me.Particle("m", point, 1)], [(point, (2 * i - x) * frame.x)])
    return mc.from_mechanics(method, **motor(v))


LAGRANGIAN = mc.lagrangian((v**2 - x**2) / 2, x, forces={x: 2 * i}, **motor(v))
WAYS_IN = {
    "lagrangian": lambda: LAGRANGIAN,
    "newton": lambda: mc.newton(2 * i - x, x, **motor(v)),
    "hamiltonian": lambda: mc.hamiltonian((p**2 + x**2) / 2 - 2 * i * x, {x: p}, **motor(v)),
    "kane": kane,
    "ode": lambda: mc.ode(v.diff() + x - 2 * i, **motor(v)),
    "to_hamiltonian": LAGRANGIAN.to_hamiltonian,
    "pickled": lambda: pickle.loads(pickle.dumps(LAGRANGIAN)),
    "linearized": lambda: mc.linearize(LAGRANGIAN, at=[0, 0, 0, 0]).model.replace(
        initial=[1, 0, 0, 5]
    ),
}


@pytest.mark.parametrize("way_in", WAYS_IN.values(), ids=WAYS_IN)
def test_extra_states_follow_all_others(way_in):
    model = way_in()
    assert model.states[2:] == ("i", "u") and model.coordinates == (x,)
    close(mc.simulate(model, 2).final, expm(2 * MOTOR) @ [1, 0, 0, 5], 1e-8)
    close(mc.lambdify(model).rhs(0, [1, 2, 3, 4]), MOTOR @ [1, 2, 3, 4])
    assert "i' = " in str(model.derivation)


def test_extra_states_are_rescaled():
    scaled = mc.rescale(LAGRANGIAN, time=2, scales={x: 3, i: 5})
    close(mc.simulate(scaled, 1).final * [3, 1.5, 5, 1], expm(2 * MOTOR) @ [1, 0, 0, 5], 1e-8)


@every_target
def test_constraints_hold_beside_extra_states(target):
    """A bead on a circle whose radius i follows a held value, and so keeps its angular momentum."""
    model = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2,
        [x, y],
        constraints=[x**2 + y**2 - i**2],
        odes={i: u - i, u: 0},
        initial={x: 1, y: 0, y.diff(): 1, i: 1, u: 2},
    )
    stepper = target(model)
    a, b, da, db, radius, _ = integrate(stepper, stepper.initial(), 1.0, 0.005)
    close([math.hypot(a, b), radius, a * db - b * da], [2 - 1 / math.e] * 2 + [1], 1e-8)


def test_a_mass_may_depend_on_an_extra_state():
    model = mc.lagrangian(i * v**2 / 2, x, odes={i: 1, z: i.diff() * v}, initial=[0, 1, 1, 0])
    close(mc.simulate(model, 3).final, [math.log(4), 1 / 4, 4, math.log(4)], 1e-8)
    close(mc.lambdify(model).rhs(0, [0, 3, 2, 0]), [3, -1.5, 1, 3])


def test_what_is_conserved_goes_by_the_extra_states():
    assert not mc.conserved(LAGRANGIAN)
    assert list(mc.conserved(mc.lagrangian(v**2 / 2 - u * x**2, x, odes={u: 0}))) == ["energy"]


@pytest.mark.parametrize(
    "attempt, words",
    [
        (lambda: particle(0, odes={v: 1}), "state itself"),
        (lambda: particle(0, odes={x: 1}), "a state already"),
        (lambda: particle(-x, odes={i: v.diff()}), "holds an acceleration"),
        (lambda: particle(u, odes={u: 0}, inputs={u: 1}), "a state and an input"),
        (lambda: mc.simulate(LAGRANGIAN, 1, dt=0.1, method="verlet"), "extra state i"),
        (lambda: particle(z, inputs={z: t, z.diff(): 0}), "Leave z_dot out"),
    ],
)
def test_bad_extra_states_are_explained(attempt, words):
    with pytest.raises(mc.ModelError, match=words):
        attempt()


@pytest.mark.parametrize("make", [mc.compile, mc.lambdify])
def test_the_rate_of_a_control_input_is_an_input_of_its_own(make):
    damper = particle(z - x + 2 * (z.diff() - v), inputs={z: 0, z.diff(): 0})
    close(make(damper).rhs(0, [0, 0], {"z": 1, "z_dot": 3}), [0, 7])
    shaken = mc.lagrangian((v + z.diff()) ** 2 / 2, x, inputs={z: 0, z.diff(): 0, "z_ddot": 0})
    close(make(shaken).rhs(0, [0, 0], {"z_ddot": 3}), [0, -3])
    winch = mc.lagrangian(z**2 * v**2 / 2, x, inputs={z: 2, z.diff(): 3})
    close(make(winch).rhs(0, [0, 1]), [1, -3])


def field(position, velocity):
    return [velocity[1] - k * velocity[0], -velocity[0] - position[1]]


def bodies(count, acceleration=field):
    places = np.random.default_rng(0).normal(size=(2, count, 2))
    return mc.particles(
        np.arange(1, count + 1),
        *places,
        potential=lambda r, a, b: a * b * r**2 / 100,
        acceleration=acceleration,
        params={k: 0.3},
    )


def slopes(_, state):
    place, speed = state.reshape(2, -1, 2)
    masses = np.arange(1, len(place) + 1)
    pull = (masses @ place - masses.sum() * place) / 50
    added = np.c_[speed[:, 1] - 0.3 * speed[:, 0], -speed[:, 0] - place[:, 1]]
    return np.ravel([speed, pull + added])


@pytest.mark.parametrize("count", [2, 12])
def test_particles_take_an_added_acceleration(count):
    model = bodies(count)
    expected = solve_ivp(slopes, (0, 2), model.y0, rtol=1e-11, atol=1e-11).y[:, -1]
    close(mc.simulate(model, 2).final, expected, 1e-7)
    close(mc.lambdify(model).rhs(0, model.y0), slopes(0, model.y0))


def test_an_acceleration_of_one_body_can_stick_it_and_is_not_stepped_over():
    pushes = {"b0": lambda r, w: -sp.sign(w[0]), "b1": lambda r, w: sp.exp(-((t - 50) ** 2))}
    model = mc.particles([1, 1], [0, 5], [2, 0], potential=lambda r, a, b: 0, acceleration=pushes)
    close(mc.simulate(model, 100).final[[0, 2, 3]], [2, 0, math.sqrt(math.pi)], 1e-8)


def test_a_wall_in_a_field_turns_every_body_back():
    places = -np.arange(20, 100, 10)
    model = mc.particles(
        [1] * 8,
        places,
        [1] * 8,
        potential=lambda r, a, b: 0,
        acceleration=lambda r, w: 20 * r[0] * sp.exp(-(r[0] ** 2)),
    )
    close(mc.simulate(model, 200).final[8:], -1, 1e-6)


def test_a_field_keeps_only_some_momenta():
    model = bodies(2, lambda r, w: [0, -k])
    assert list(mc.conserved(model)) == ["momentum"]
    with pytest.raises(mc.ModelError, match="1 components for bodies in 2"):
        bodies(2, lambda r, w: -k)
