"""Arguments, results, failures and limits of simulate, sweep and the steppers."""

import csv
import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from support import ADAPTIVE, close, particle, run, t, v, x, y

import modelc as mc
from modelc.runtime import kernel

k = sp.Symbol("k")
OSCILLATOR = particle(-k * x, 1, params={k: 4}, outputs={"force": -k * x, "a": x.diff(t, 2)})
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


@pytest.mark.parametrize(
    "call",
    [
        "simulate(m, 1e7, dt=1e-3",
        "simulate(m, 1e9, max_steps=10**12",
        "sweep(m, 1e7, dt=1e-3, initial={'theta': [1] * 999}",
    ],
)
def test_ctrl_c_stops_a_run(call):
    script = (
        "import modelc as mc; m = mc.load('pendulum');"
        f"mc.{call}, t_eval=[], progress=lambda _: print(flush=True))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_threads_share_a_stepper():
    stepper, barrier = mc.compile(OSCILLATOR), threading.Barrier(4)

    def work(stiffness):
        barrier.wait()
        return {stepper.rhs(0.0, [stiffness, 0.0], {"k": stiffness})[1] for _ in range(3000)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [1.0, 2.0, 3.0, 4.0])) == [{-1}, {-4}, {-9}, {-16}]


def test_changing_values_never_recompiles(monkeypatch):
    mc.simulate(OSCILLATOR, 1, dt=0.1)
    monkeypatch.setattr(kernel, "Engine", None)
    close(
        mc.simulate(OSCILLATOR.replace(params={k: 1}, initial={x: 2}), 1, dt=0.001).final[0],
        2 * math.cos(1),
    )


def test_old_engines_are_freed_but_a_stepper_keeps_its_own(monkeypatch):
    monkeypatch.setattr(kernel, "_MOST_ENGINES", 2)
    kernel._engines.clear()
    first = mc.compile(particle(0.123))
    gc.collect()
    before = sum(isinstance(item, kernel.Engine) for item in gc.get_objects())
    for i in range(8):
        mc.compile(particle(i + 0.5))
    gc.collect()
    assert sum(isinstance(item, kernel.Engine) for item in gc.get_objects()) <= before + 2
    assert first.rhs(0, [0, 0])[1] == 0.123


def test_the_disk_cache(tmp_path, monkeypatch):
    def fresh_run():
        kernel._engines.clear()
        return mc.simulate(particle(2), 3, dt=1).final[0]

    monkeypatch.setenv("MODELC_CACHE_DIR", str(tmp_path))
    assert fresh_run() == 9
    (entry,) = tmp_path.iterdir()
    with monkeypatch.context() as without_llvm:
        without_llvm.setattr(kernel, "object_code", None)
        assert fresh_run() == 9
    good = entry.read_bytes()
    for damaged in (b"", good[:-9], good[:99] + b"junk" + good[103:]):
        entry.write_bytes(damaged)
        assert fresh_run() == 9 and entry.read_bytes() == good
    (tmp_path / "mine.txt").write_text("not the cache's")
    monkeypatch.setenv("MODELC_CACHE_MB", "0")
    mc.compile(particle(2.5))
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
    monkeypatch.setenv("MODELC_CACHE_DIR", str(tmp_path / "mine.txt" / "impossible"))
    assert fresh_run() == 9


def test_processes_share_a_cold_cache(tmp_path):
    script = "import modelc as mc; print(mc.simulate(mc.load('kepler'), 1).final.tolist())"
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(
            lambda _: run(
                sys.executable, "-c", script, env={**os.environ, "MODELC_CACHE_DIR": str(tmp_path)}
            ),
            range(3),
        )
    assert len(set(results)) == 1 and len(list(tmp_path.iterdir())) == 1


def test_a_sampled_sweep_saves_every_sample(tmp_path):
    result = mc.sweep(particle(-10), 2, initial={v: [0, 1, 2]}, t_eval=[1, 2])
    result.save(tmp_path / "sweep.csv")
    table = np.genfromtxt(tmp_path / "sweep.csv", delimiter=",", skip_header=1)
    close(table[:, :3], [[u, s, u * s - 5 * s**2] for u in (0, 1, 2) for s in (1, 2)])
    assert list(result.to_pandas()) == ["x_dot(0)", "t", "x", "x_dot", "status"]
