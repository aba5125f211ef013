import math
import pickle

import numpy as np
import pandas
import pytest
import sympy as sp

import modelc as mc
from tests.support import close, particle, t, v, x

k, c, g = sp.symbols("k c g")
SPRING = particle(-k * x - c * v, 1, params={k: 1, c: 0.1})


def ringing(times, stiffness=4, damping=0.05, start=1):
    w = math.sqrt(stiffness - damping**2 / 4)
    return (
        start
        * np.exp(-damping * times / 2)
        * (np.cos(w * times) + damping / (2 * w) * np.sin(w * times))
    )


@pytest.mark.parametrize("factor", [0.7, 1.3])
@pytest.mark.parametrize("seed", range(4))
def test_a_frequency_thirty_percent_off_over_twenty_periods(factor, seed):
    times = np.linspace(0, 20 * math.pi, 1000 if seed % 2 else 200)
    data = {
        "t": times,
        "x": ringing(times) + np.random.default_rng(seed).normal(0, 0.05, len(times)),
    }
    result = mc.fit(SPRING, data, [k, "c", x, v], params={k: 4 * factor**2})
    assert result.ok
    for name, truth in {"k": 4, "c": 0.05, "x": 1, "x_dot": 0}.items():
        assert abs(result.values[name] - truth) < 4 * result.stderr[name] < 0.2
    close(
        result.residuals, data["x"] - mc.simulate(result.model, times[-1], t_eval=times)["x"], 1e-7
    )


def test_standard_errors_match_the_scatter():
    times, random = np.linspace(0, 10, 80), np.random.default_rng(0)
    speed = (ringing(times + 1e-6) - ringing(times - 1e-6)) / 2e-6
    fits = [
        mc.fit(
            SPRING,
            {
                "t": times,
                "x": ringing(times) + random.normal(0, 0.01, 80),
                "x_dot": speed + random.normal(0, 0.2, 80),
            },
            [k, c, x],
            params={k: 4},
        )
        for _ in range(150)
    ]
    for name in ("k", "c", "x"):
        assert np.std([f.values[name] for f in fits]) == pytest.approx(
            np.mean([f.stderr[name] for f in fits]), rel=0.15
        )


def test_known_sigma_gives_the_errors_of_linear_regression():
    times = np.linspace(100, 102, 9)
    result = mc.fit(
        particle(g, params={g: 1}),
        pandas.DataFrame({"Time": times, "X": 1.5 * (times - 100) ** 2}),
        [g],
        sigma=0.1,
    )
    close(
        [result.values[g], result.stderr[g]],
        [3, 0.1 / np.linalg.norm((times - 100) ** 2 / 2)],
        1e-8,
    )


def test_parameters_that_the_data_cannot_tell_apart():
    model = mc.load("pendulum")
    run = mc.simulate(model, 5, dt=0.05, params={"l": 1.2})
    result = mc.fit(model, {"t": run.t, "theta": run["theta"]}, ["g", "l", "m", "theta"])
    assert result.unidentifiable == [("g", "l"), ("m",)] and "cannot tell g and l apart" in repr(
        result
    )
    assert result.stderr["g"] == math.inf > result.stderr["theta"] and not result.ok
    close(result.values["g"] / result.values["l"], 9.81 / 1.2, 1e-4)


def test_an_accelerometer_column_bounds_and_a_plot():
    times = np.linspace(0, 5, 60)
    data = {"Time (ms)": 1000 * times, "ax": -4 * np.cos(2 * times)}
    options = {"columns": {"Time (ms)": 1000 * t, "ax": x.diff(t, 2)}, "params": {k: 3, c: 0}}
    result = mc.fit(SPRING, data, [k], **options)
    close(result.values[k], 4, 1e-8)
    assert len(result.plot().lines) == 2
    close(mc.fit(SPRING, data, [k], bounds={k: (None, 3.9)}, **options).values[k], 3.9, 1e-6)


def test_fits_through_impacts_constraints_and_initial_formulas():
    times = np.linspace(0, 1, 50)
    fall = math.sqrt(2 / 9.81)
    heights = np.where(
        times < fall,
        1 - 9.81 * times**2 / 2,
        9.81 * (times - fall) * (0.7 * fall - (times - fall) / 2),
    )
    close(
        mc.fit(mc.load("bouncing_ball"), {"t": times, "y": heights}, ["e"]).values["e"], 0.7, 1e-6
    )
    shot = mc.fit(
        mc.load("projectile"),
        {"t": 3 * times, "x": 36 * times, "y": 48 * times - 9.81 * 4.5 * times**2},
        ["v0", "angle"],
        params={"v0": 5},
    )
    close(list(shot.values.values()), [20, math.atan2(4, 3)], 1e-7)
    crank = mc.load("slider_crank")
    measured = mc.simulate(crank, 1, t_eval=times, params={"r": 0.35, "J": 0.2})
    close(
        list(mc.fit(crank, {"t": times, "x": measured["x"]}, ["r", "J"]).values.values()),
        [0.35, 0.2],
        1e-6,
    )


def test_a_parameter_that_the_given_start_leaves_unused():
    times, given = np.linspace(0, 1, 20), {"initial": {"x_dot": 1, "y_dot": 9}, "params": {"v0": 3}}
    found = mc.fit(mc.load("projectile"), {"t": times, "y": 9 * times - 4 * times**2}, [g], **given)
    close(found.values[g], 8, 1e-9)


def test_a_model_that_does_not_follow_the_data_is_not_ok():
    times = np.linspace(0, 20, 200)
    assert not mc.fit(SPRING, {"t": times, "x": np.cos(5 * times)}, [c]).ok


def test_a_glitch_that_decides_the_fit_is_named():
    times = np.linspace(0, 20, 401)
    values = ringing(times) + np.random.default_rng(0).normal(0, 0.01, len(times))
    values[7] = 20
    result = mc.fit(SPRING, {"t": times, "x": values}, [k, c], params={k: 4})
    assert not result.ok and "x at t = 0.35" in result.message


def test_an_acceleration_is_not_taken_for_a_position():
    times = np.linspace(0, 5, 50)
    data = {"t": times, "x (m/s^2)": -4 * np.cos(2 * times)}
    options = {"params": {k: 3.5, c: 0}}
    with pytest.raises(mc.ModelError, match="'x_ddot'"):
        mc.fit(SPRING, data, [k], **options)
    close(mc.fit(SPRING, data, [k], columns={"x (m/s^2)": "x_ddot"}, **options).values[k], 4, 1e-8)


def test_results_pickle():
    times = np.linspace(0, 5, 50)
    found = mc.fit(SPRING, {"t": times, "x": ringing(times)}, [k, c], params={k: 3.9})
    found, linear = pickle.loads(pickle.dumps([found, mc.linearize(SPRING)]))
    close(found.values[k], 4, 1e-8)
    assert found.plot().lines and linear.model.states == SPRING.states
