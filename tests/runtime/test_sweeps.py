"""Many runs at once: in lanes, on threads and on executors."""

import math
import os
import signal
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import ADAPTIVE, OSCILLATOR, close, k, particle, run, t, v, x, y


def test_members_that_are_put_in_the_order_of_their_pace_come_back_in_their_own():
    omega, times = np.random.default_rng(0).uniform(1, 30, 99), np.array([1, 20])
    model = OSCILLATOR.replace(events=[mc.Event(x)])
    result = mc.sweep(model, 20, params={k: omega**2}, t_eval=times, max_events=1, threads=1)
    close(result["x"], np.cos(omega[:, None] * times), 1e-6)
    close(result.final, result.y[:, 1])
    close(result.events[0].t[:, 0], np.pi / 2 / omega, 1e-9)


def test_sweep_broadcasts(tmp_path):
    stiffness, start, times = (
        np.array([1, 4, 9.0])[:, None],
        np.linspace(1, 2, 7),
        np.array([0, 0.5, 1]),
    )
    result = mc.sweep(
        OSCILLATOR, 1, dt=1e-3, params={k: stiffness}, initial={x: start}, t_eval=times
    )
    assert (result.final.shape, result.y.shape, result.status.shape) == (
        (3, 7, 2),
        (3, 7, 3, 2),
        (3, 7),
    )
    exact = start[:, None] * np.cos(np.sqrt(stiffness)[..., None] * times)
    close(result["x"], exact, 1e-10)
    close(result["a"], -stiffness[..., None] * exact, 1e-10)
    result.save(tmp_path / "sweep.csv")
    result.save(tmp_path / "sweep.npz")
    assert (tmp_path / "sweep.csv").read_text().splitlines()[0] == "k,x(0),t,x,x_dot,status"
    np.testing.assert_array_equal(np.load(tmp_path / "sweep.npz")["y"], result.y)
    assert mc.sweep(OSCILLATOR, 1, initial={x: []}).final.shape == (0, 2)
    with pytest.raises(mc.ModelError, match="broadcast"):
        mc.sweep(OSCILLATOR, 1, params={k: [1, 2]}, initial={x: [1, 2, 3]})
    with pytest.raises(mc.ModelError, match="memory"):
        mc.sweep(OSCILLATOR, 1, params={k: np.ones((10**6, 1))}, initial={x: np.ones(10**6)})


@pytest.mark.parametrize(
    "way",
    [{"dt": 0.01}, {"dt": 0.01, "method": "gauss4"}, *({"method": m} for m in ADAPTIVE)],
    ids=str,
)
def test_a_member_equals_its_single_run_whatever_its_neighbours_do(way):
    events = {
        "zero": mc.Event(x),
        "kick": mc.Event(x + 0.5, direction=-1, reset={v: -v / 2}),
        "far": mc.Event(v + 3, terminal=True),
    }
    model, times = (
        particle(-x + k * x**3 + 1e-3 * sp.sqrt(9 - x), events=events, params={k: 1}),
        np.linspace(0, 6, 13),
    )
    starts = np.array([0.1, 5, 0.9, math.nan, -7, 0.4] * 4)
    result = mc.sweep(model, 6, initial={x: starts}, t_eval=times, max_events=3, threads=2, **way)
    assert (
        result.ok.tolist() == [True, False, True, False, True, True] * 4
        and result.status[4] == "event"
    )
    assert np.isnan(result.y[1, -1]).all()
    for i in (0, 2, 4, 23):
        single = mc.simulate(model, 6, initial={x: starts[i]}, t_eval=times, **way)
        close(result.final[i], single.final, 1e-10)
        close(result.events["zero"].t[i], [*single.events["zero"].t, *[math.nan] * 3][:3], 1e-10)
    alone = mc.sweep(model, 6, initial={x: starts[::-1][:7]}, threads=1, **way)
    np.testing.assert_array_equal(alone.final, result.final[::-1][:7])


@pytest.mark.parametrize("way", [{"dt": 0.01}, {}], ids=str)
def test_contacts_friction_and_switches_in_lanes(way):
    force = [-x - k * sp.sign(v) + sp.Heaviside(t - 4 * k), -1]
    model = mc.newton(
        force, [x, y], initial={x: 3, y: k}, params={k: 1}, events=[mc.Impact(y, 0.4)]
    )
    values = np.linspace(0.1, 2, 21)
    singles = [mc.simulate(model, 9, params={k: value}, **way).final for value in values]
    close(mc.sweep(model, 9, params={k: values}, **way).final, singles, 1e-8)


def test_sweep_memory_follows_its_output():
    starts = np.linspace(0, 1, 200_000)
    mc.sweep(OSCILLATOR, 1, dt=0.5)
    tracemalloc.start()
    result = mc.sweep(OSCILLATOR, 1, dt=0.01, initial={x: starts}, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * result.final.nbytes


SWEEP = {"t": 20, "dt": 1e-3, "initial": {"theta1": np.linspace(0, 3, 3000)}}


def test_sweep_on_a_process_pool():
    model = mc.load("double_pendulum")
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        np.testing.assert_array_equal(
            mc.sweep(model, executor=pool, **SWEEP).final, mc.sweep(model, **SWEEP).final
        )


def test_sweep_on_dask_survives_a_killed_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    model, killed = mc.load("double_pendulum"), []
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))

        def kill_once(done):
            if 0 < done < 1 and not killed:
                killed.append(os.kill(victim, signal.SIGKILL))

        result = mc.sweep(model, executor=client, progress=kill_once, **SWEEP)
        printed = run(
            sys.executable,
            "-m",
            "modelc",
            "sweep",
            "pendulum",
            "--vary",
            "l=1:2:5",
            "--scheduler",
            cluster.scheduler_address,
        )
    assert killed and "5 done" in printed
    np.testing.assert_array_equal(result.final, mc.sweep(model, **SWEEP).final)


def test_a_sampled_sweep_saves_every_sample(tmp_path):
    result = mc.sweep(particle(-10), 2, initial={v: [0, 1, 2]}, t_eval=[1, 2])
    result.save(tmp_path / "sweep.csv")
    table = np.genfromtxt(tmp_path / "sweep.csv", delimiter=",", skip_header=1)
    close(table[:, :3], [[u, s, u * s - 5 * s**2] for u in (0, 1, 2) for s in (1, 2)])
    assert list(result.to_pandas()) == ["x_dot(0)", "t", "x", "x_dot", "status"]
