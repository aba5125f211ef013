"""The tree form against the dense one, and against a chain's mass matrix in closed form."""

import math

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import modelc as mc
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import operation_count
from modelc.lowering import lagrange
from modelc.motion.mass import mass_at
from modelc.runtime.model import compiled_of
from tests.motion.trees import STYLES, random_tree
from tests.support import CExport, chain, close, every_export, t


def in_both_forms(declare):
    """The tree and the dense form, whichever of them is less work."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lagrange, "_operations", lambda own: 10**3 * isinstance(own.mass, dict))
        tree = declare()
        patch.setattr(lagrange, "_as_tree", lambda *_: None)
        dense = declare()
    assert is_tree(tree) and not is_tree(dense)
    return tree, dense


def is_tree(model):
    return compiled_of(model).dynamics.tree is not None


def accelerations(model):
    dynamics = compiled_of(model).dynamics
    return dynamics.tree.factors.solve(dynamics.force)


def rods(lengths, masses, **common):
    """Point masses in relative angles, from the downward vertical, with g = 1."""
    q, terms = mc.coordinates(f"q0:{len(lengths)}"), []
    angle = rate = across = up = depth = 0
    for own, length, mass in zip(q, lengths, masses, strict=True):
        angle, rate = angle + own, rate + own.diff()
        across, up = across + length * sp.cos(angle) * rate, up + length * sp.sin(angle) * rate
        depth += length * sp.cos(angle)
        terms.append(mass * ((across**2 + up**2) / 2 + depth))
    return mc.lagrangian(sp.Add(*terms), q, **common)


def closed_form(y):
    """The accelerations of `chain`."""
    q, u = np.split(y, 2)
    beyond = len(q) - np.arange(len(q))
    weights, apart = np.minimum.outer(beyond, beyond), np.subtract.outer(q, q)
    force = -(weights * np.sin(apart)) @ u**2 - beyond * np.sin(q)
    return np.linalg.solve(weights * np.cos(apart), force)


@pytest.mark.parametrize("style", STYLES)
@settings(max_examples=max(3, settings().max_examples // 5))
@given(seed=st.integers(0, 10**6))
def test_random_trees_agree_with_the_dense_form(style, seed):
    count = 4 + seed % (5 if style in STYLES[:2] else 2)
    declared = random_tree(seed, style, count)
    tree, dense = in_both_forms(lambda: mc.lagrangian(**declared))
    y, p = np.random.default_rng(seed).uniform(-0.4, 1, 2 * count), list(tree.params.values())
    symbols, plain = {"time": [0.4], "state": y, "parameter": p}, compiled_of(dense).dynamics
    mass, own = mass_at(plain, 0.4, y, p), compiled_of(tree).dynamics
    expected = np.linalg.solve(mass, evaluate(plain.force, symbols))
    close(evaluate(accelerations(tree), symbols), expected, 1e-9)
    close(mass_at(own, 0.4, y, p), mass)
    close(evaluate([own.mass_diagonal[i] for i in range(count)], symbols), np.diag(mass))
    close(evaluate([own.mass[place] for place in own.mass], symbols), [mass[at] for at in own.mass])


def test_the_form_with_fewer_operations_is_chosen():
    assert [is_tree(chain(n)) for n in (2, 4, 12, 30)] == [False, False, True, True]


@pytest.mark.parametrize("lengths", [[1], [0.5], [1, 2, 0.25], sp.symbols("a b")], ids=str)
def test_the_work_grows_as_the_number_of_links(lengths):
    models = (rods((list(lengths) * n)[:n], [0.5] * n) for n in (12, 24, 48))
    few, more, most = (operation_count(accelerations(model)) for model in models)
    assert most - more <= 2.05 * (more - few) and most < 150 * 48


def test_more_links_than_a_dense_form_takes():
    model, y = chain(210), np.random.default_rng(0).uniform(-1, 1, 420)
    close(mc.compile(model).rhs(0, y)[210:], closed_form(y), 1e-8)


def test_what_is_no_tree_keeps_its_limit():
    q = mc.coordinates("q0:201")
    speed = sp.Add(*(x.diff() for x in q))
    with pytest.raises(mc.ModelError, match=r"couples 201 velocities.*tree"):
        mc.lagrangian(sp.cosh(speed) + sp.Add(*(x.diff() ** 2 for x in q)), q)


@pytest.mark.parametrize("method", ["rk4", "taylor", "radau", "gauss4"])
def test_methods_and_their_jacobians(method):
    tree, dense = in_both_forms(lambda: chain(4, initial={"q0": 1, "q3": -1}))
    dt = None if method in ("taylor", "radau") else 0.005
    run = mc.simulate(tree, 2, method=method, dt=dt)
    close(run.final, mc.simulate(dense, 2, method="dop853", rtol=1e-12).final, 1e-7)
    close(run.energy, run.energy[0], 1e-8)


def test_gauss4_at_steps_so_short_that_the_last_links_hardly_move():
    run = mc.simulate(rods([1] * 8, [1] * 8, initial={"q0": 1}), 0.2, dt=1e-3, method="gauss4")
    close(run.energy, run.energy[0])


def test_jacobians():
    stepper, y = mc.compile(chain(12)), np.random.default_rng(0).uniform(-1, 1, 24)
    differences = [closed_form(y + d) - closed_form(y - d) for d in 1e-6 * np.eye(24)]
    close(stepper.jacobian(0, y)[12:], np.transpose(differences) / 2e-6, 1e-6)


def test_a_constraint_a_contact_and_friction():
    q = mc.coordinates("q0:5")
    options = {
        "constraints": [sp.sin(q[0]) + sp.sin(q[1]) - sp.sin(t) / 2],
        "events": [mc.Impact(0.5 + sum(map(sp.sin, q)), 0.5)],
        "forces": {q[2]: -sp.sign(q[2].diff()) / 3},
        "initial": {q[3]: 1.5, q[4]: 1, q[4].diff(): -3},
    }
    tree, dense = (mc.simulate(model, 5) for model in in_both_forms(lambda: chain(5, **options)))
    assert len(tree.events[0].t) == len(dense.events[0].t) > 0
    close(tree.final, dense.final, 1e-6)
    close(tree.reaction(0)[-1], dense.reaction(0)[-1], 1e-6)


@every_export
def test_exports(export):
    y = np.random.default_rng(0).uniform(-1, 1, 24)
    close(export(chain(12)).rhs(0, y)[12:], closed_form(y), 1e-10)


def test_a_singular_mass_matrix_is_reported():
    m = sp.symbols("m0:8")
    model = rods([1] * 8, m, params=dict.fromkeys(m, 1))
    rhs, bent = mc.compile(model).rhs, np.linspace(0.3, 1, 16)
    assert is_tree(model)
    with pytest.raises(mc.IntegrationError, match="q7 has no inertia"):
        rhs(0, bent, {m[7]: 0})
    # One joint without mass is held by the next, unless their rods are in line. Two never are.
    assert np.isfinite(rhs(0, bent, {m[3]: 0})).all()
    for y, massless in ((bent * (np.arange(16) != 4), m[3:4]), (bent, m[3:5])):
        with pytest.raises(mc.IntegrationError, match="singular"):
            rhs(0, y, dict.fromkeys(massless, 0))
    exported, p = CExport(model), np.array([*[1.0] * 7, 0])
    assert exported.call("rhs", 0, bent, p, np.empty(16)) == -2


def test_a_tree_that_is_always_singular_is_left_to_the_dense_form():
    """A constraint can then stand in for the missing mass."""
    q = mc.coordinates("q0:8")
    model = rods(
        [1] * 8, [1, 1, 1, 0, 0, 1, 1, 1], constraints=[q[4] - 1], initial={q[3]: 0.5, q[5]: 0.5}
    )
    assert not is_tree(model)
    run = mc.simulate(model, 0.3)
    close(run.energy, run.energy[0], 1e-8)


def test_a_mass_that_cancels_needs_no_value():
    model = rods([1] * 9, [sp.Symbol("m")] * 9)
    y = np.zeros(18)
    y[0] = math.pi / 2
    assert is_tree(model)
    close(mc.compile(model).rhs(0, y)[9:], [-1, 1, *[0] * 7])
