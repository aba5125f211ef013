"""The CUDA export against a native sweep on every core. Without a GPU, there are no rows."""

import sys
from pathlib import Path

import numpy as np
from loky import cpu_count
from timing import Row, agree, race

import modelc as mc

sys.path.append(str(Path(__file__).parent.parent))
from tests.platforms.launch import CudaExport, has_gpu

_MEMBERS = 2**20


def _race(name, method, dtype, end, dt, tolerance):
    model = mc.load(name)
    starts = model.y0 * np.random.default_rng(0).uniform(0.2, 0.5, (_MEMBERS, len(model.states)))
    export = CudaExport(model, method, dtype)

    def ours():
        return export.advance(starts, end, dt or 0)[1]

    def native():
        return mc.sweep(model, end, dt=dt, method=method, initial=starts).final

    agree(ours(), native(), tolerance)
    work = f"{_MEMBERS:,} of `{name}` to t = {end}, `{method}`, {dtype}"
    return Row(work, f"`mc.sweep` on {cpu_count()} cores", *race(ours, native, rounds=3))


def on_a_gpu():
    if has_gpu():
        yield _race("double_pendulum", "rk4", "float64", 10, 1e-3, 1e-6)
        yield _race("double_pendulum", "rk4", "float32", 10, 1e-2, 0.02)
        yield _race("double_pendulum", "dop853", "float64", 10, None, 1e-5)
        yield _race("bouncing_ball", "dop853", "float64", 10, None, 1e-7)


BENCHMARKS = [on_a_gpu]
