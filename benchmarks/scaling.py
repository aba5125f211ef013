"""Print the table of docs/limits.md: time and memory at a usual size, and at ten times that."""

import multiprocessing
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from time import perf_counter

import chains
import numpy as np
import sympy as sp

import modelc as mc

# Each job builds its input, and returns the work to measure.


def kept_steps(count):
    model = mc.load("double_pendulum")
    mc.simulate(model, 1, dt=0.1)
    return lambda: mc.simulate(model, count * 1e-4, dt=1e-4)


def sweep_members(count):
    model, angles = mc.load("double_pendulum"), np.linspace(0, 3, count)
    mc.sweep(model, 1, dt=0.1, initial={"theta1": [0, 1]})
    return lambda: mc.sweep(model, 1, dt=0.01, initial={"theta1": angles})


def coordinates_in_a_row_of_springs(count, method=None):
    q = mc.coordinates(f"q0:{count}")
    kinetic = sp.Add(*(x.diff() ** 2 / 2 for x in q))
    lagrangian = kinetic - sp.Add(*((a - b) ** 2 / 2 + (a - b) ** 4 / 4 for a, b in pairwise(q)))
    return lambda: mc.simulate(
        mc.lagrangian(lagrangian, q, initial={q[0]: 1}), 1, dt=0.01, method=method
    )


def links_in_relative_angles(count):
    chain = chains.planar(count, relative=True)
    return lambda: mc.simulate(chain.model(), 1e-3, dt=1e-3)


def spatial_links_in_body_frames(count):
    chain = chains.spatial(count, chains.in_body_frames)
    return lambda: mc.simulate(chain.model(), 1e-3, dt=1e-3)


def masses_in_a_row_by_radau(count):
    return coordinates_in_a_row_of_springs(count, method="radau")


def terms_in_a_force(count):
    x = mc.coordinates("x")
    force = sp.Add(*(sp.sin(k * x) / k**3 for k in range(1, count + 1)))
    return lambda: mc.simulate(mc.newton(-force, x, initial={x: 1}), 1, dt=0.01)


def depth_of_a_force(depth):
    force = x = mc.coordinates("x")
    for _ in range(depth):
        force = sp.sin(force, evaluate=False)
    return lambda: mc.simulate(mc.newton(force, x, initial={x: 1}), 1, dt=0.01)


def bodies_whose_pairs_grow_a_hundredfold(count):
    places = np.random.default_rng(0).normal(size=(count, 3))

    def run():
        model = mc.particles(np.ones(count), places, 0 * places, potential=lambda r, a, b: -1 / r)
        mc.simulate(model, 1e-4, dt=1e-6, method="verlet", t_eval=[])

    return run


def models_compiled_in_one_process(count):
    x = mc.coordinates("x")

    def run():
        for k in range(count):
            mc.compile(mc.newton(-(k + 2) * sp.sin(x), x)).step(0.0, [1.0, 0.0], 0.01)

    return run


JOBS = [
    (kept_steps, 10**6),
    (sweep_members, 10**5),
    (coordinates_in_a_row_of_springs, 100),
    (masses_in_a_row_by_radau, 100),
    (links_in_relative_angles, 10),
    (links_in_relative_angles, 100),
    (spatial_links_in_body_frames, 10),
    (terms_in_a_force, 500),
    (depth_of_a_force, 200),
    (bodies_whose_pairs_grow_a_hundredfold, 1000),
    (models_compiled_in_one_process, 100),
]


def _peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def measure(job, size):
    mc.simulate(mc.load("pendulum"), 1, dt=0.1)  # So that imports are not counted.
    work = job(size)
    before, began = _peak_megabytes(), perf_counter()
    work()
    return f"{size:,} | {perf_counter() - began:.2g} s | {_peak_megabytes() - before:.0f} MB"


if __name__ == "__main__":
    print("| Job | Size | Time | Memory | Size | Time | Memory |\n|---|---|---|---|---|---|---|")
    for job, size in JOBS:
        cells = [job.__name__.replace("_", " ").capitalize()]
        for factor in (1, 10):
            spawn = multiprocessing.get_context("spawn")
            with tempfile.TemporaryDirectory() as cache, ProcessPoolExecutor(1, spawn) as process:
                os.environ["MODELC_CACHE_DIR"] = cache
                cells.append(process.submit(measure, job, factor * size).result())
        print("| " + " | ".join(cells) + " |", flush=True)
