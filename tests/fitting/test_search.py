"""Starts that are far off, and the verdict on what is found."""

import re

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.fitting.test_files import DATA
from tests.fitting.test_fitting import ringing
from tests.support import particle, v, x

c, k, l = sp.symbols("c k l")
theta = mc.coordinates("theta")
SPRING = particle(-k * x - c * v, 1, params={k: 1, c: 0})
PENDULUM = mc.newton(
    -9.81 / l * sp.sin(theta) - c * theta.diff(),
    theta,
    params={l: 1, c: 0.1},
    outputs={"x": l * sp.sin(theta), "y": -l * sp.cos(theta)},
)
TIMES = np.linspace(0, 20, 500)


def measured(values, noise, seed=0):
    return {"t": TIMES, "x": values + np.random.default_rng(seed).normal(0, noise, len(TIMES))}


@pytest.mark.parametrize("seed", range(3))
def test_a_stiffness_four_hundred_times_off_in_heavy_noise(seed):
    found = mc.fit(SPRING, measured(np.cos(20 * TIMES), 0.5, seed), [k, x])
    assert found.ok and abs(found.values[k] - 400) < 4 * found.stderr[k] < 1


def test_a_slow_swing():
    found = mc.fit(PENDULUM, DATA / "slow_swing.csv", [l, c, theta, theta.diff()])
    assert found.ok and found.values[l] == pytest.approx(7.2, abs=0.01)


def test_a_column_that_disagrees_does_not_cost_the_other():
    options = {"params": {l: 1.45}, "initial": {theta: 0.3}}
    found = mc.fit(PENDULUM, DATA / "two_columns.txt", [l, c, theta, theta.diff()], **options)
    assert found.values[l] == pytest.approx(1.45, abs=0.004)
    assert not found.ok and "its zero and its scale" in found.message


def test_a_lead_in_gets_the_window_that_mends_it():
    arguments = SPRING.replace(params={k: 15}), DATA / "lead_in.csv", [k, c, x, v]
    whole = mc.fit(*arguments, columns={0: "t", 1: x})
    assert not whole.ok and "window=(1.2, None)" in whole.message
    found = mc.fit(*arguments, columns={0: "t", 1: x}, window=(1.2, None))
    assert found.ok and found.values[k] == pytest.approx(20, abs=0.01)
    with pytest.raises(mc.ModelError, match="fewer than two times"):
        mc.fit(*arguments, columns={0: "t", 1: x}, window=(50, None))


def test_the_message_says_when_model_and_data_part():
    data = measured(np.where(TIMES < 15, np.cos(2 * TIMES), 0), 0.01)
    found = mc.fit(SPRING, data, [k])
    assert not found.ok
    assert float(re.search(r"part from t = ([\d.]+)", found.message)[1]) == pytest.approx(
        15, abs=0.7
    )
    assert mc.fit(SPRING, data, [k], window=(None, 14.9)).values[k] == pytest.approx(4, abs=1e-3)


def test_the_residual_is_judged_against_sigma():
    data, start = measured(np.cos(2 * TIMES), 0.05), {"params": {k: 4}}
    assert mc.fit(SPRING, data, [k], sigma=0.05, **start).ok
    found = mc.fit(SPRING, data, [k], sigma=0.02, **start)
    assert not found.ok and "times its sigma" in found.message


@pytest.mark.parametrize(
    "values, options",
    [
        (np.cos(2 * TIMES) + 0.05 * np.cos(9 * TIMES), {}),
        (np.cos(2 * TIMES + TIMES**2 / 50), {}),
        (np.cos(2 * TIMES), {"bounds": {k: (0.5, 3)}}),
    ],
    ids=["a second tone", "a chirp", "out of bounds"],
)
def test_a_wrong_minimum_is_not_ok_and_no_worse_than_the_start(values, options):
    data = measured(values, 0.01)
    found = mc.fit(SPRING, data, [k], params={k: 2.9}, **options)
    assert not found.ok
    assert np.sum(found.residuals**2) <= np.sum((data["x"] - np.cos(2.9**0.5 * TIMES)) ** 2)


def test_noise_alone_is_not_ok():
    times, noise = np.arange(100) / 20, np.random.default_rng(2).normal(0, 0.1, 100)
    found = mc.fit(SPRING, {"t": times, "x": noise}, [k, c, x], params={k: 30, c: 0.3})
    assert not found.ok and "another motion" in found.message


def test_several_glitches_are_named_and_can_be_masked():
    data = measured(np.cos(2 * TIMES) / 10, 1e-3)
    data["x"][3::125] = 5
    found = mc.fit(SPRING, data, [k, x], params={k: 4})
    assert not found.ok and "4 samples dominate" in found.message
    data["x"] = np.ma.masked_equal(data["x"], 5)
    assert mc.fit(SPRING, data, [k, x], params={k: 4}).values[k] == pytest.approx(4, abs=1e-3)


@pytest.mark.parametrize("seed", [5, 8])
def test_an_alias_that_fits_better_by_chance(seed):
    times = np.linspace(0, 8, 12)
    values = ringing(times, 4, 0.3) + np.random.default_rng(seed).normal(0, 0.05, 12)
    found = mc.fit(SPRING, {"t": times, "x": values}, [k, c, x], params={k: 4.4, c: 0.2})
    assert found.ok and found.values[k] == pytest.approx(4, abs=0.2)


def test_honest_noise_that_is_not_white_is_ok():
    times = np.linspace(0, 40, 200)
    exact, factors = ringing(times, 4, 0.3), np.random.default_rng(3).normal(1, 0.2, 200)
    for values in (exact * factors, np.round(5 * exact) / 5):
        found = mc.fit(SPRING, {"t": times, "x": values}, [k, c, x], params={k: 4.4, c: 0.2})
        assert found.ok and found.values[k] == pytest.approx(4, abs=0.05)
