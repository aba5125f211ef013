"""Each form of motion against the protocol, and a new one in its place."""

import math

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.ir.dynamics import state
from modelc.ir.graph import ONE
from modelc.motion import flow
from modelc.motion.binding import Formula, Target
from modelc.motion.dense import DenseMotion
from modelc.runtime.model import compiled_of
from tests.ir.running import call
from tests.support import CExport, chain, close, x, y


def springs(r, first, second):
    return r**2 / 2


@pytest.mark.parametrize(
    "model, mass",
    [
        (chain(2), [[2, 1], [1, 1]]),
        (mc.particles([2, 5], [0, 0], [0, 0], potential=springs), [[2, 0], [0, 5]]),
    ],
    ids=["dense", "pairs"],
)
def test_factor_solves_with_the_mass_matrix(model, mass):
    own = flow.Flow(compiled_of(model).dynamics, Target())
    f = Formula(own, "solve", "", modeless=True)
    f.assign(f.output("out", 2), own.motion.factor(f).solve([state(2), state(3)]))
    out = call(f.finish(), 0, [0, 0, 3, 4], [*model.params.values(), 0], [0, 0])[3]
    close(mass @ out, [3, 4])


def test_the_energy_of_pairs():
    places, speeds = np.random.default_rng(0).normal(size=(2, 40, 3))
    masses = np.arange(1, 41)
    model = mc.particles(masses, places, speeds, potential=springs)
    potential = ((places[:, None] - places) ** 2).sum() / 4
    close(mc.simulate(model, 1).energy, masses @ (speeds**2).sum(axis=1) / 2 + potential, 1e-8)


def test_a_form_needs_only_a_factor_of_its_own(monkeypatch):
    """This one is twice as heavy as declared, which shows that everything solves through it."""

    class Halving:
        def solve(self, rhs):
            return [entry / 2 for entry in rhs]

        def orientation(self, tolerance):
            return ONE

    class Heavier(DenseMotion):
        def factor(self, f):
            return Halving()

    monkeypatch.setattr(flow, "DenseMotion", Heavier)
    events = [mc.Impact(x, restitution=0.5)]
    model = mc.newton([-2, -2], [x, y], constraints=[x - y], initial={x: 0.5}, events=events)
    run = mc.simulate(model, 5)
    close(run.events[0].t[:3], [1, 2, 2.5], 1e-9)
    close(run.reaction(0)[-1], [-2, 2], 1e-9)


def test_a_singular_mass_and_an_unmet_constraint_have_their_own_messages():
    m = sp.Symbol("m")
    rod = mc.newton([0, -m], [x, y], mass=m, constraints=[x**2 + y**2 - 1], initial={x: 1})
    with pytest.raises(mc.IntegrationError, match="no inertia with m = 0"):
        mc.simulate(rod, 1, params={m: 0}, initial=[1, 0, 0, 0])
    torn = mc.newton([0, 0], [x, y], constraints=[x**2 + y**2 - 1, x - mc.t], initial={y: 1})
    with pytest.raises(mc.IntegrationError, match="cannot be met"):
        mc.compile(torn).step(0.9, [0.9, math.sqrt(0.19), 1, 0], 0.5)
    assert mc.sweep(torn, 2, dt=0.3).status == "singular"
    exported = CExport(torn)
    assert exported.advance(0, torn.y0, 2, 0.3)[2] == -2


def gravity(r, first, second):
    return -first * second / r


@pytest.mark.parametrize("lanes", [False, True])
def test_bodies_without_mass_anywhere_among_the_others(lanes):
    random = np.random.default_rng(0)
    places, masses = (
        random.normal(size=(41, 3)),
        random.uniform(1, 2, 41) * (np.arange(41) % 7 == 3),
    )
    places[1] = places[0]  # Two of them may be in one place.
    apart = places - places[:, None]
    distances = np.linalg.norm(apart, axis=2, keepdims=True)
    expected = (masses[:, None] * apart / np.where(distances, distances, 1) ** 3).sum(axis=1)
    model = mc.particles(masses, places, 0 * places, potential=gravity)
    if lanes:
        options = {"dt": 1, "method": "euler", "params": {"m_b20": [0, 1]}}
        found, other = mc.sweep(model, 1, **options).final[:, 123:]
        close((other - found)[:3], apart[0, 20] / distances[0, 20] ** 3)
    else:
        found = mc.compile(model).rhs(0, model.y0)[123:]
    close(found, expected.ravel())


def test_the_derivative_by_a_mass_that_is_zero():
    model = mc.particles([1, 0, 0], [0, 1, 3], [0, 0, 0], potential=gravity)
    close(mc.compile(model).jacobian(0, model.y0, wrt="m_b2")[3:, 0], [1 / 9, 1 / 4, 0])


def test_a_body_without_mass_passes_over_no_other():
    """It flies straight, but for the narrow well of a body that comes after it."""

    def well(r, first, second):
        return -first * second * sp.exp(-1e4 * r**2)

    model = mc.particles([0, 1], [[-50, 0.005], [0, 0]], [[100, 0], [0, 0]], potential=well)
    kick = -2 * 0.005 * math.sqrt(1e4 * math.pi) * math.exp(-0.25) / 100
    close(mc.simulate(model, 1).final[5], kick, 1e-5)
