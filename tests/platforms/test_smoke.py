"""What `make windows` and `make arm` run, beside the tests of every op."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

import modelc as mc
from modelc.native import kernel
from tests.support import METHODS, PythonExport, chain, close, particle, t, v, x, y


def double_pendulum_by_scipy(model, start):
    rhs = mc.lambdify(model).rhs
    return solve_ivp(rhs, (0, 1), start, "DOP853", rtol=1e-11, atol=1e-12).y[:, -1]


def test_a_default_run_and_sweep_of_the_double_pendulum():
    model, starts = mc.load("double_pendulum"), np.linspace(0.1, 2, 37)
    close(mc.simulate(model, 1).final, double_pendulum_by_scipy(model, model.y0), 1e-7)
    for way in ({}, {"dt": 1e-3}):
        swept = mc.sweep(model, 1, initial={"theta1": starts}, threads=2, **way)
        close(swept.final[-1], double_pendulum_by_scipy(model, [2, *model.y0[1:]]), 1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method):
    run = mc.simulate(particle(-x, 1), 1, dt=1e-4, method=method)
    close(run.final, [math.cos(1), -math.sin(1)], 1e-3 if METHODS[method].order == 1 else 1e-8)


def test_a_model_whose_frames_span_many_pages_of_the_stack():
    model = chain(12, initial={"q11_dot": 1})
    close(mc.simulate(model, 0.2, dt=1e-3).energy, 0.5 - 78, 1e-9)
    swept = mc.sweep(model, 0.2, dt=1e-3, initial={"q11_dot": [1, 2]})
    close(swept["energy"], [0.5 - 78, 2 - 78], 1e-9)


def test_every_kind_of_event_in_a_run_and_in_lanes():
    forces = [-x - sp.sign(v) + sp.Heaviside(t - 9), -1]
    events = {"floor": mc.Impact(y, restitution=0.5), "zero": mc.Event(x)}
    model = mc.newton(forces, [x, y], initial={x: 4.5, y: 0.5}, events=events)
    run = mc.simulate(model, 10)
    close(run.final, [0.5, 0, 0, 0], 1e-7)
    close(run.events["floor"].t[:3], [1, 2, 2.5], 1e-9)
    close(run.events["zero"].t[0], math.acos(-1 / 3.5), 1e-8)
    close(mc.sweep(model, 8, dt=0.01, initial={x: [4.5, 2.5]}).final[:, 0], [0.5, -0.5], 1e-7)


def test_constraints_and_pairs():
    rod = mc.newton([0, -1], [x, y], constraints=[x**2 + y**2 - 1], initial={x: 1})
    close(mc.simulate(rod, 7.41629871).final, [1, 0, 0, 0], 1e-7)
    places = np.linspace(-1, 1, 20)
    springs = mc.particles([1] * 20, places, [0] * 20, potential=lambda r, a, b: r**2 / 40)
    close(mc.simulate(springs, 1).final[:20], places * math.cos(1), 1e-8)


def test_failures_are_errors():
    with pytest.raises(mc.IntegrationError, match="vanished"):
        mc.simulate(particle(2 * x**3, 1, 1), 2)
    with pytest.raises(mc.ModelError, match="memory"):
        mc.simulate(particle(0), 1, dt=1e-12, max_steps=10**13)


def test_the_cache_and_files(tmp_path, monkeypatch):
    monkeypatch.setenv("MODELC_CACHE_DIR", str(tmp_path))
    for _ in range(2):
        kernel._engines.clear()
        run = mc.simulate(particle(2), 3, dt=1)
        assert run.final[0] == 9
        monkeypatch.setattr(kernel, "object_code", None)
    for _ in range(2):
        run.save(tmp_path / "run.csv")
    assert np.loadtxt(tmp_path / "run.csv", delimiter=",", skiprows=1)[-1, 1] == 9
    close(PythonExport(run.model).simulate(3, dt=1)[1][-1], [9, 6])
