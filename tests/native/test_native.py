"""Native code in a process: Ctrl-C, threads, and the caches."""

import gc
import math
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import modelc as mc
from modelc.native import kernel
from tests.support import OSCILLATOR, close, k, particle, run, x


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
