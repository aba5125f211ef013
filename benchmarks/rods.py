"""A hanging chain in Cartesian coordinates, with a constraint for each rod."""

import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from time import perf_counter

import numpy as np
import sympy as sp

import modelc as mc

_RODS, _GRAVITY, _DT, _STEPS = 200, 9.81, 1e-3, 500
_RELEASE = "47a1216"


def _declaration():
    places = [mc.coordinates(f"x{i} y{i}") for i in range(_RODS)]
    lagrangian = sp.Add(*((x.diff() ** 2 + y.diff() ** 2) / 2 - _GRAVITY * y for x, y in places))
    rods = [(c - a) ** 2 + (d - b) ** 2 - 1 for (a, b), (c, d) in pairwise([(0, 0), *places])]
    q = [x for place in places for x in place]
    start = np.outer(np.arange(1, _RODS + 1), [0.6, -0.8]).ravel()
    return (lagrangian, q), {"constraints": rods, "initial": dict(zip(q, start, strict=True))}


def _time_to_first_step():
    arguments, options = _declaration()
    began = perf_counter()
    mc.simulate(mc.lagrangian(*arguments, **options), _DT, dt=_DT)
    return perf_counter() - began


def _in_a_new_process(package):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(package), "MODELC_CACHE_DIR": cache}
        return float(subprocess.check_output([sys.executable, __file__], env=environment))


def rods_first_step():
    """It needs the project's history."""
    from timing import Row

    root = Path(__file__).parent.parent
    archive = subprocess.check_output(["git", "archive", _RELEASE, "modelc"], cwd=root)
    with tempfile.TemporaryDirectory() as release:
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        times = _in_a_new_process(root), _in_a_new_process(release)
    yield Row(f"{_RODS} rods as constraints, L to first step", f"modelc at {_RELEASE}", *times)


def rods_step():
    import tridiagonal
    from timing import Row, agree, race

    arguments, options = _declaration()
    model = mc.lagrangian(*arguments, **options)
    start = model.y0
    runs = [
        lambda: mc.simulate(model, _STEPS * _DT, dt=_DT, t_eval=[]).final,
        lambda: tridiagonal.run(start.reshape(2, _RODS, 2), _GRAVITY, _DT, _STEPS).ravel(),
    ]
    agree(runs[0](), runs[1](), 1e-8)
    peer = "A tridiagonal solve by hand, numba, fastmath"
    yield Row("That chain, an RK4 step with projection", peer, *race(*runs, per=_STEPS))


BENCHMARKS = [rods_first_step, rods_step]

if __name__ == "__main__":
    print(_time_to_first_step())
