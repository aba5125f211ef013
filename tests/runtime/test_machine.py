"""Runs among other threads, processes and limits."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

import modelc as mc
from modelc.runtime import memory
from tests.support import OSCILLATOR, close, run, x

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and resource limits")

FORK = """
import os, signal, sys, threading, time
import modelc as mc
from modelc.driver.loop import Driver

model, inside, real = mc.newton(2, mc.coordinates("x")), threading.Event(), Driver._restart

def work():
    mc.export(model, sys.argv[1]) if sys.argv[1:] else mc.simulate(model, 1, dt=1)

def slowly(*args):
    if threading.current_thread() is not threading.main_thread():
        inside.set()
        time.sleep(0.5)
    return real(*args)

Driver._restart = slowly
threading.Thread(target=work).start()
inside.wait()
if os.fork() == 0:
    signal.alarm(60)
    print(mc.simulate(model, 3, dt=1).final[0], mc.simulate(model, 3, method="dopri5").t_final)
    sys.stdout.flush()
    os._exit(0)
os.wait()
"""


@linux_only
@pytest.mark.parametrize("exports", [False, True])
def test_a_fork_while_another_thread_compiles(tmp_path, exports):
    assert run(sys.executable, "-c", FORK, *[tmp_path / "m.py"] * exports) == "9.0 3.0\n"


def test_an_interrupted_sweep_frees_its_executors_threads():
    def interrupt(_):
        if time.monotonic() > deadline:
            raise KeyboardInterrupt

    pool, starts = ThreadPoolExecutor(1), np.linspace(0, 1, 200)
    mc.sweep(OSCILLATOR, 1, dt=0.1, initial={x: starts}, executor=pool)
    deadline = time.monotonic() + 0.2
    with pytest.raises(KeyboardInterrupt):  # the whole sweep would take hours
        mc.sweep(OSCILLATOR, 1e7, dt=1e-3, initial={x: starts}, executor=pool, progress=interrupt)
    assert pool.submit(int).result(timeout=60) == 0
    pool.shutdown()


def test_a_sweep_keeps_what_a_closed_executor_had_done():
    pool, starts = ThreadPoolExecutor(1), np.linspace(0, 1, 1000)
    sweep = {"dt": 0.001, "initial": {x: starts}, "executor": pool}
    with pytest.raises(mc.IntegrationError, match=r"unfinished.*was closed") as error:
        mc.sweep(OSCILLATOR, 1, progress=lambda done: done and pool.shutdown(), **sweep)
    part = error.value.trajectory
    assert set(part.status) == {"done", "unfinished"} and np.isnan(part.final[~part.ok]).all()
    close(part.final[part.ok, 0], starts[part.ok] * np.cos(2), 1e-9)


@pytest.mark.parametrize("is_running", [False, True])
def test_a_closed_dask_client(is_running):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        client = distributed.Client(cluster)
        if not is_running:
            client.close()
        sweep = {"dt": 1e-4, "initial": {x: np.zeros(9999)}, "executor": client}
        with pytest.raises(mc.IntegrationError, match="was closed"):
            mc.sweep(OSCILLATOR, 100, progress=lambda _: client.close(), **sweep)


CAPPED = """
import resource, numpy as np, psutil
import modelc as mc

model = mc.load("spring").replace(params={"c": 0})
mc.simulate(model, 1), mc.simulate(model, 1, dt=1), mc.sweep(model, 1, dt=1)
cap = psutil.Process().memory_info().vms + 2**28
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for job in (
    lambda: mc.simulate(model, 1e5, dt=1e-3),
    lambda: mc.sweep(model, 1, dt=1, initial={"x": np.zeros(10**5)}, t_eval=np.zeros(1000)),
    lambda: mc.simulate(model, 1e9, max_steps=10**12),
):
    try:
        job()
    except mc.ModelcError as error:
        assert "GiB of memory" in str(error)
        print(type(error).__name__, hasattr(error, "t") and len(error.trajectory.t) > 10**6)
"""


@linux_only
def test_a_capped_address_space():
    printed = run(sys.executable, "-c", CAPPED).split()
    assert printed == ["ModelError", "False", "ModelError", "False", "IntegrationError", "True"]


def test_a_containers_memory(tmp_path, monkeypatch):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "_LIMIT_FILES", [limit, tmp_path / "absent"])
    limit.write_text(f"{psutil.Process().memory_info().rss + 2**24}\n")
    with pytest.raises(mc.ModelError, match=r"GiB of memory.*t_eval"):
        mc.simulate(OSCILLATOR, 1, dt=1e-7)
    limit.write_text("max\n")
    assert len(mc.simulate(OSCILLATOR, 1, dt=1e-6).t) == 10**6 + 1


def test_threads_follow_the_cores_that_may_be_used(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    before, counts = threading.active_count(), []

    def count(_):
        counts.append(threading.active_count() - before)

    mc.sweep(OSCILLATOR, 1, dt=0.01, initial={x: np.zeros(10**4)}, progress=count)
    assert max(counts) == 1
