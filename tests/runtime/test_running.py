"""Arguments, results, failures and limits of simulate and the steppers."""

import csv
import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

import modelc as mc
from tests.support import OSCILLATOR, close, k, particle, t, v, x, y

both_steppers = pytest.mark.parametrize("make", [mc.compile, mc.lambdify])


@pytest.mark.parametrize(
    "end, dt, steps",
    [(0.3, 0.1, 3), (0.07, 0.01, 7), (0.25, 0.1, 3), (-0.3, 0.1, 3), (0, 0.1, 0), (1e-12, 1, 1)],
)
def test_rounding_in_the_time_grid(end, dt, steps):
    result = mc.simulate(OSCILLATOR, end, dt=dt)
    assert (result.stats.steps, len(result.t), result.t[-1], result.t_final) == (
        steps,
        steps + 1,
        end,
        end,
    )


def test_output_times():
    assert list(mc.simulate(OSCILLATOR, 0.3, dt=0.1, t_eval=0.1 * np.arange(4)).t) == list(
        0.1 * np.arange(4)
    )
    bare = mc.simulate(OSCILLATOR, 1, t_eval=[])
    assert bare.y.shape == (0, 2)
    close(bare.final[0], math.cos(2), 1e-9)


def test_a_run_is_its_steps():
    stepper, state = mc.compile(OSCILLATOR), OSCILLATOR.y0
    for i in range(100):
        state = stepper.step(i * 0.01, state, 0.01)
    np.testing.assert_array_equal(state, mc.simulate(OSCILLATOR, 1, dt=0.01).final)


def test_quantities_along_a_run():
    result = pickle.loads(pickle.dumps(mc.simulate(OSCILLATOR, 2, params={k: 9})))
    for key in ("force", "a", x.diff(t, 2), -k * x):
        close(result[key], -9 * np.cos(3 * result.t), 1e-8)
    close(result.energy, 4.5, 1e-8)
    assert result[k].shape == result.t.shape
    with pytest.raises(mc.ModelError, match="Did you mean 'force'"):
        result["forse"]


@both_steppers
def test_constant_entries_in_a_batch(make):
    start = np.array([[0.0, 0], [0, 1], [0, 2]])
    close(make(particle(-10)).step(0, start, 1)[:, 0], [-5, -4, -3])
    assert not start[:, 0].any()


@both_steppers
def test_any_layout_and_real_dtype(make):
    stepper, base = make(OSCILLATOR), np.arange(24).reshape(3, 4, 2)
    expected = np.stack([base[..., 1], -4 * base[..., 0]], axis=-1)
    for states in (
        base,
        base.astype(np.float32),
        np.asfortranarray(base),
        base.astype(">f8"),
        base.tolist(),
        np.repeat(base, 2, axis=2)[..., ::2],
    ):
        close(stepper.rhs(0, states), expected)
    assert stepper.step(0, np.empty((0, 2)), 0.1).shape == (0, 2)
    close(stepper.rhs(0, [1, 0], {k: np.array([1, 2])})[:, 1], [-1, -2])
    close(stepper.outputs(0, [2, 0], {k: 3})["a"], -6)
    close(
        solve_ivp(stepper.rhs, (0, 1), [1, 0], rtol=1e-10, atol=1e-10).y[0, -1], math.cos(2), 1e-8
    )


@both_steppers
@pytest.mark.parametrize(
    "args",
    [
        (0, [1], 0.1),
        (0, [1, 2, 3], 0.1),
        (0, np.array([1j, 0]), 0.1),
        (0, [np.complex128(1j), 0], 0.1),
        (0, "ab", 0.1),
        (0, ["1", "2"], 0.1),
        (0, [1, 0], math.nan),
        (None, [1, 0], 0.1),
        (0, [1, 0], 0.1, [4]),
        (0, [1, 0], 0.1, {"q": 1}),
    ],
    ids=str,
)
def test_bad_step_arguments(make, args):
    with pytest.raises(mc.ModelError):
        make(OSCILLATOR).step(*args)


def test_overrides_do_not_linger_and_missing_values_are_named():
    stepper = mc.compile(OSCILLATOR)
    assert [stepper.rhs(0.0, [1.0, 0.0], p)[1] for p in ({k: 9.0}, None, {"k": 2}, {})] == [
        -9,
        -4,
        -2,
        -4,
    ]
    blank = mc.compile(particle(-k * x))
    assert blank.rhs(0, [1, 0], {k: 3})[1] == -3
    with pytest.raises(mc.ModelError, match="No value for the parameter k"):
        blank.rhs(0, [1, 0])


@pytest.mark.parametrize(
    "options, words",
    [
        ({"dt": 0}, "positive"),
        ({"dt": -0.1}, "backward"),
        ({"dt": math.nan}, "finite"),
        ({"dt": 1e-300}, "max_steps"),
        ({"dt": 1e-9, "t": 9}, "memory"),
        ({"dt": 1e-3, "t": (1e15, 1e15 + 1)}, "rounding"),
        ({"t": math.inf}, "finite"),
        ({"t": [0, 1, 2]}, "t_eval"),
        ({"t": "1"}, "finite"),
        ({"method": "rk4"}, "needs dt"),
        ({"method": "RK45"}, "Did you mean"),
        ({"t_eval": [0.5, 0.2]}, "sorted"),
        ({"t_eval": [2]}, "outside"),
        ({"t_eval": [[0]]}, "one-dimensional"),
        ({"rtol": -1}, "negative"),
        ({"rtol": 0, "atol": 0}, "both zero"),
        ({"rtol": 1e-30}, "double precision"),
        ({"max_dt": 1e-20}, "max_steps"),
        ({"max_steps": 0}, "at least 1"),
        ({"initial": [1]}, "shape"),
        ({"initial": {"xdot": 1}}, "Did you mean 'x_dot'"),
        ({"initial": {x: math.nan}}, "finite"),
        ({"initial": {k: 1}}, "params"),
        ({"params": {k: [1, 2]}}, "mc.sweep"),
        ({"params": {k: 1j}}, "real"),
        ({"params": {k: "1"}}, "real"),
    ],
    ids=str,
)
def test_bad_run_arguments(options, words):
    with pytest.raises(mc.ModelError, match=words):
        mc.simulate(OSCILLATOR, **{"t": 1, **options})


@pytest.mark.parametrize(
    "way", [{"dt": 0.1}, {}, {"dt": 0.1, "method": "gauss4"}, {"method": "radau"}], ids=str
)
def test_a_coordinate_pole(way):
    a, b = mc.coordinates("a b")
    model = mc.lagrangian(
        (a.diff() ** 2 + (sp.sin(a) * b.diff()) ** 2) / 2, [a, b], initial={a.diff(): 1}
    )
    with pytest.raises(
        mc.IntegrationError, match="mass matrix is singular at t = 0: b has no inertia when a = 0"
    ):
        mc.simulate(model, 1, **way)
    assert mc.sweep(model, 1, initial={a: [0, 1]}, **way).status.tolist() == ["singular", "done"]
    for make in (mc.compile, mc.lambdify):
        with pytest.raises(mc.IntegrationError, match="b has no inertia"):
            make(model).step(0.0, [0, 0, 1, 0], 0.1)


@pytest.mark.parametrize("way", [{"dt": 0.03}, {}], ids=str)
def test_other_singular_masses(way):
    rank_one = mc.lagrangian((0.3 * v + 0.7 * y.diff()) ** 2 - x, [x, y])
    for model in (
        mc.newton(1, x, mass=1 - t),
        rank_one,
        mc.load("pendulum").replace(params={"m": 0}),
    ):
        with pytest.raises(mc.IntegrationError, match=r"singular|vanished"):
            mc.simulate(model, 2, **way)


def test_a_failed_run_keeps_what_it_computed():
    with pytest.raises(mc.IntegrationError, match="non-finite") as caught:
        mc.simulate(particle(2 * x**3, 1, 1), 2, dt=0.01)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.trajectory.t[-1] == error.t > 0.99 and np.isfinite(error.trajectory.y).all()
    with pytest.raises(mc.IntegrationError, match="max_steps") as caught:
        mc.simulate(OSCILLATOR, 1000, max_steps=5)
    assert len(caught.value.trajectory.t) == 6


def test_max_dt_bounds_every_step():
    assert np.diff(mc.simulate(OSCILLATOR, 50, max_dt=0.01).t).max() < 0.01 * (1 + 1e-9)


def test_saved_runs_round_trip(tmp_path):
    result = mc.simulate(
        OSCILLATOR.replace(outputs={'=1+1,"': x}, events={"zero": mc.Event(x)}), 1, dt=0.1
    )
    result.save(tmp_path / "run.csv")
    result.save(tmp_path / "run.npz")
    header, *rows = csv.reader((tmp_path / "run.csv").read_text().splitlines())
    assert header == ["t", "x", "x_dot", "force", "a", "'=1+1,\""]
    np.testing.assert_array_equal(np.array(rows, dtype=float), result.to_pandas())
    with np.load(tmp_path / "run.npz", allow_pickle=False) as stored:
        assert (stored["format_version"], list(stored["states"]), list(stored["event_names"])) == (
            1,
            ["x", "x_dot"],
            ["zero"],
        )
        np.testing.assert_array_equal(stored["y"], result.y)
        assert all(stored[key].dtype != object for key in stored)
