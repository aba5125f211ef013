"""The derivatives of a run, against those of its closed form."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

import modelc as mc
from modelc.methods.catalogue import METHODS
from tests.support import close, first_order, particle, t, v, x, y

a, b, e, h, k = sp.symbols("a b e h k")
BALL = particle(-1, h, events=[mc.Impact(x, e)], params={e: 0.5, h: 0.5})


def assert_has_the_derivatives(model, end, formulas, tol=1e-8, **options):
    """`formulas` are the state at the end, in the parameters."""
    symbols = [model.symbols[name] for name in model.params]
    values = dict(zip(symbols, model.params.values(), strict=True)) | {t: end}
    run, exact = mc.simulate(model, end, wrt=symbols, **options), sp.Matrix(formulas)
    close(run.final, np.array(exact.subs(values), float)[:, 0], tol)
    close(run.sensitivity[-1], np.array(exact.jacobian(symbols).subs(values), float), tol)


def with_speed(position):
    return [position, position.diff(t)]


@pytest.mark.parametrize("method", [name for name in METHODS if name != "taylor"])
def test_a_bounce_under_every_method(method):
    is_adaptive = METHODS[method].adaptive
    run = mc.simulate(BALL, 1.5, method=method, dt=None if is_adaptive else 1e-3, wrt=[e, h])
    assert run.sensitivity.shape == (len(run.t), 2, 2) and run.wrt == ("e", "h")
    close(run.sensitivity[-1], [[0.5, 0.25], [1, 1.5]], 5e-3 if "euler" in method else 1e-8)


def test_every_sample_by_a_parameter_and_both_initial_values():
    times = np.linspace(0, 5, 11)
    spring = particle(-k * x, 1, params={k: 4})
    run = pickle.loads(pickle.dumps(mc.simulate(spring, 5, t_eval=times, wrt=[k, "x", v])))
    by_k = -times * np.sin(2 * times) / 4
    close(run.sensitivity[:, 0].T, [by_k, np.cos(2 * times), np.sin(2 * times) / 2], 1e-8)
    with pytest.raises(AttributeError, match="wrt"):
        _ = mc.simulate(spring, 1).sensitivity


FALL, CHARGE = sp.sqrt(2 * h / a), sp.log(a / (a - 1))
CYCLE = sp.log((a - b) / (a - 1))
CASES = {
    "a force that switches": (
        particle(-a * sp.sign(x), h, params={a: 2, h: 1}),
        1.5,
        with_speed(-a * FALL * (t - FALL) + a * (t - FALL) ** 2 / 2),
    ),
    "a threshold that is a parameter": (
        first_order(sp.Piecewise((1, x < b), (a, True)), params={a: 3, b: 0.5}),
        2,
        [b + a * (t - b)],
    ),
    "friction that stops it": (
        particle(-a * sp.sign(v), 0, b, params={a: 2, b: 3}),
        4,
        [b**2 / (2 * a), 0],
    ),
    "friction that lets go": (
        particle(b * t - a * sp.sign(v), params={a: 2, b: 3}),
        2,
        with_speed(b * (t - a / b) ** 3 / 6),
    ),
    "a switch in time": (
        particle(sp.Piecewise((a, t < b), (0, True)), params={a: 2, b: 0.7}),
        2,
        with_speed(a * b**2 / 2 + a * b * (t - b)),
    ),
    "a clock": (
        particle(0, events=[mc.Every(b, start=b, reset={v: v + a})], params={a: 2, b: 0.7}),
        2.5,
        with_speed(a * (3 * t - 6 * b)),
    ),
    "three resets": (
        first_order(a - x, events=[mc.Event(x - 1, reset={x: b})], params={a: 2, b: 0.2}),
        2.1,
        [a + (b - a) * sp.exp(CHARGE + 2 * CYCLE - t)],
    ),
    "an event that stops it": (
        particle(-a, h, events=[mc.Event(x, terminal=True)], params={a: 2, h: 1}),
        5,
        [0, -a * FALL],
    ),
    "a moving wall": (
        particle(0, 1, -a, events=[mc.Impact(x - b * t, e)], params={a: 2, b: 0.5, e: 0.6}),
        2,
        with_speed(b * t + e * (a + b) * (t - 1 / (a + b))),
    ),
    "bounces that end in rest": (BALL, 5, [0, 0]),
    "lifting off": (
        particle(b * t - a, events=[mc.Impact(x, 0)], params={a: 2, b: 3}),
        2,
        with_speed(b * (t - a / b) ** 3 / 6),
    ),
    "a landing with friction": (
        mc.newton(
            [0, -a],
            [x, y],
            initial={y: h, v: 5},
            events=[mc.Impact(y, 0, friction=b, slip=v)],
            params={a: 2, b: 0.3, h: 1},
        ),
        2,
        [5 * t - b * a * (t**2 - FALL**2) / 2, 0, 5 - b * a * t, 0],
    ),
    "a bounce whose friction is zero": (
        mc.newton(
            [0, -1],
            [x, y],
            initial={y: 0.5, v: 1},
            events=[mc.Impact(y, 1, friction=b, slip=v)],
            params={b: 0},
        ),
        2,
        [t - 2 * b * (t - 1), 0.5, 1 - 2 * b, 0],
    ),
    "a belt that it touches again in each swing": (
        particle(-k * x - a * sp.sign(v - 0.3), 0, 0.3, params={k: 1, a: 0.7}),
        20,
        with_speed(a / k + 0.3 / sp.sqrt(k) * sp.sin(sp.sqrt(k) * (t - a / k / 0.3))),
    ),
    "backwards in time": (
        particle(-a * sp.sign(x), h, params={a: 2, h: 1}),
        -1.5,
        with_speed(a * FALL * (t + FALL) + a * (t + FALL) ** 2 / 2),
    ),
}


@pytest.mark.parametrize("model, end, formulas", CASES.values(), ids=CASES)
def test_through_each_kind_of_event(model, end, formulas):
    assert_has_the_derivatives(model, end, formulas)


def test_through_a_start_that_constraints_complete():
    """A pendulum in x and y, against the variational equations of its angle."""
    rod = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2 - y,
        [x, y],
        constraints=[x**2 + y**2 - a**2],
        initial={x: 0.6},
        guess={y: -1},
        params={a: 1},
    )

    def rates(_, state):
        angle, speed, by_x, its_rate, by_a, own_rate = state
        stiffness = np.cos(angle)
        pull = np.sin(angle) - stiffness * by_a
        return [speed, -np.sin(angle), its_rate, -stiffness * by_x, own_rate, pull]

    start = [np.arcsin(0.6), 0, 1 / 0.8, 0, -0.6 / 0.8, 0]
    angle, _, by_x, _, by_a, _ = solve_ivp(rates, (0, 3), start, rtol=1e-12, atol=1e-12).y[:, -1]
    along, out = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
    found = mc.simulate(rod, 3, wrt=[x, a]).sensitivity
    close(found[0, :2], [[1, 0], [0.75, -1.25]])
    close(found[-1, :2].T, [along * by_x, along * by_a + out], 1e-7)


SWING = particle(-x, 0, a, events={"wall": mc.Impact(1 - x, 0.5)}, params={a: 1})


@pytest.mark.parametrize("speed", [1 - 1e-15, 1, 1 + 1e-15])
def test_a_grazing_event_has_no_derivative(speed):
    with pytest.warns(RuntimeWarning, match=r"t = 1\.570.*grazes.*'wall'"):
        run = mc.simulate(SWING, 3, t_eval=[1, 3], params={a: speed}, wrt=[a])
    close(run.sensitivity[0, :, 0], [np.sin(1), np.cos(1)], 1e-8)
    assert np.isnan(run.sensitivity[1]).all() and np.isfinite(run.y).all()


def test_either_side_of_a_graze_has_one():
    assert_has_the_derivatives(SWING.replace(params={a: 0.999}), 3, with_speed(a * sp.sin(t)))
    since = t - sp.asin(1 / a)
    rebound = sp.cos(since) - sp.sqrt(a**2 - 1) / 2 * sp.sin(since)
    assert_has_the_derivatives(SWING.replace(params={a: 1.001}), 3, with_speed(rebound), 1e-6)


def test_events_that_a_change_would_part():
    events = [mc.Event(x - a, reset={y: 2 * y}), mc.Event(x - 1, reset={y: y + 1})]
    model = first_order(1, b, events=events, params={a: 1, b: 1})
    with pytest.warns(RuntimeWarning, match="no derivative by a "):
        found = mc.simulate(model, 2, wrt=[a, b]).sensitivity[-1]
    assert np.isnan(found[:, 0]).all() and np.isfinite(found[:, 1]).all()


def test_a_failed_run_keeps_its_derivatives():
    with pytest.raises(mc.IntegrationError) as failure:
        mc.simulate(first_order(a * x**2, start=[1], params={a: 1}), 2, t_eval=[0.5, 2], wrt=[a])
    close(failure.value.trajectory.sensitivity[0], [[2]], 1e-8)


@pytest.mark.parametrize(
    "options, words",
    [({"wrt": ["mass"]}, "mass"), ({"wrt": [e], "method": "taylor"}, "taylor")],
)
def test_mistakes(options, words):
    with pytest.raises(mc.ModelError, match=words):
        mc.simulate(BALL, 1, **options)


@pytest.mark.parametrize("by", ["x", "k"])
def test_a_derivative_that_sets_in_from_zero(by):
    """A ball on Hertz's contact. Its energy is conserved, and so is the derivative of that."""
    ball = particle(k * sp.Max(-x, 0) ** 1.5 - 1, 1, params={k: 300})
    run = mc.simulate(ball, 3, wrt=[by])
    close(run.sensitivity[-1, 0] + run.final[1] * run.sensitivity[-1, 1], by == "x", 1e-7)


def test_a_contact_whose_derivative_is_zero_until_it_closes():
    """It lasts 2·B(2/5, 1/2)·2/5 of the deepest dent over the speed, by Hertz."""
    dent = (sp.Rational(5, 4) / k) ** 0.4
    ball = particle(k * sp.Max(-x, 0) ** 1.5, 1, -1, params={k: 1})
    leaving = t - 1 - 0.8 * float(sp.beta(0.4, 0.5)) * dent
    assert_has_the_derivatives(ball, 6, with_speed(leaving), 1e-7)


def test_an_event_leaves_an_uncoupled_state_alone():
    options = {"params": {a: 5e-10}, "initial": {x: 1e6, y.diff(): 2e-9}}
    model = mc.newton([-x, -a * sp.sign(y.diff())], [x, y], **options)
    close(mc.simulate(model, 6, wrt=[a]).sensitivity[-1, :, 0], [0, -8, 0, 0], 1e-8)


def test_what_a_parameter_at_zero_switches_off():
    pulse = particle(sp.Heaviside(t - 1) - sp.Heaviside(t - 1 - a), params={a: 0})
    with pytest.warns(RuntimeWarning, match="no derivative by a after t = 1"):
        mc.simulate(pulse, 2, wrt=[a])
    with pytest.warns(RuntimeWarning, match="restitution of 0"):
        mc.simulate(BALL, 2, params={e: 0}, wrt=[e])
