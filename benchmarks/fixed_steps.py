"""RK4 on the double pendulum, and on other shipped models, against compiled peers."""

import ctypes
import math
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import sympy as sp
from timing import Row, agree, build, laps, race

import modelc as mc

MODEL = mc.load("double_pendulum")
P, Y0, DT = np.array(list(MODEL.params.values())), np.array([1, 0.5, 0, 0]), 1e-3
BY_HAND = Path(__file__).with_name("by_hand.c")
NATIVE = ["-O3", "-march=native"]


@numba.njit(fastmath=True, inline="always", error_model="numpy")
def slope(a, b, u, v, p):
    m1, m2, l1, l2, g = p
    s, c = math.sin(a - b), math.cos(a - b)
    first = -m2 * l2 * v * v * s - (m1 + m2) * g * math.sin(a)
    second = l1 * u * u * s - g * math.sin(b)
    inverse = 1 / (m1 + m2 * s * s)
    return (
        u,
        v,
        (first - m2 * c * second) * inverse / l1,
        ((m1 + m2) * second - c * first) * inverse / l2,
    )


def numba_rk4(f):
    """For four states, kept in scalars so that nothing is allocated."""

    @numba.njit(fastmath=True, error_model="numpy")
    def run(states, h, steps, p):
        final = np.empty_like(states)
        for m in range(len(states)):
            a, b, u, v = states[m]
            for _ in range(steps):
                k1 = f(a, b, u, v, p)
                k2 = f(
                    a + h / 2 * k1[0], b + h / 2 * k1[1], u + h / 2 * k1[2], v + h / 2 * k1[3], p
                )
                k3 = f(
                    a + h / 2 * k2[0], b + h / 2 * k2[1], u + h / 2 * k2[2], v + h / 2 * k2[3], p
                )
                k4 = f(a + h * k3[0], b + h * k3[1], u + h * k3[2], v + h * k3[3], p)
                a += h / 6 * (k1[0] + 2 * k2[0] + 2 * k3[0] + k4[0])
                b += h / 6 * (k1[1] + 2 * k2[1] + 2 * k3[1] + k4[1])
                u += h / 6 * (k1[2] + 2 * k2[2] + 2 * k3[2] + k4[2])
                v += h / 6 * (k1[3] + 2 * k2[3] + 2 * k3[3] + k4[3])
            final[m] = a, b, u, v
        return final

    return run


def python_rk4(model):
    """`lambdify` with `math` on the solved equations, and an RK4 function."""
    states = [sp.Function(name)(mc.t) for name in model.states]
    rates = [
        eq.rhs.subs({model.symbols[k]: value for k, value in model.params.items()})
        for eq in model.first_order
    ]
    f = sp.lambdify([states], rates, "math", cse=True)

    def step(y, h):
        k1 = f(y)
        k2 = f([a + h / 2 * k for a, k in zip(y, k1, strict=False)])
        k3 = f([a + h / 2 * k for a, k in zip(y, k2, strict=False)])
        k4 = f([a + h * k for a, k in zip(y, k3, strict=False)])
        return [
            a + h / 6 * (p + 2 * q + 2 * r + s)
            for a, p, q, r, s in zip(y, k1, k2, k3, k4, strict=False)
        ]

    return step


def call_c(function, states, *args):
    result = states.copy()
    function(
        result.ctypes,
        *(ctypes.c_long(a) if isinstance(a, int) else ctypes.c_double(a) for a in args),
        P.ctypes,
    )
    return result


def one_trajectory():
    steps, jitted, c = 200_000, numba_rk4(slope), build([BY_HAND], *NATIVE)
    runs = [
        lambda: mc.simulate(MODEL, steps * DT, dt=DT, initial=Y0, t_eval=[]).final,
        lambda: jitted(Y0[None], DT, steps, tuple(P))[0],
        lambda: call_c(c.one, Y0, DT, steps),
    ]
    for run in runs[1:]:
        agree(runs[0](), run(), 1e-8)
    ours, *peers = race(*runs, per=steps)
    for peer, theirs in zip(("numba, fastmath", "C, -O3 -march=native"), peers, strict=True):
        yield Row("Double pendulum, one trajectory, a step", peer, ours, theirs)


def many_trajectories():
    count, steps, jitted = 16_384, 500, numba_rk4(slope)
    c = build([BY_HAND], *NATIVE, "-ffast-math", "-DVECTOR", "-mprefer-vector-width=512", "-lmvec")
    states = np.c_[np.random.default_rng(0).uniform(-3, 3, (count, 2)), np.zeros((count, 2))]

    def in_c(part):
        return call_c(c.many, np.ascontiguousarray(part.T), len(part), DT, steps).T

    def in_c_on_two_threads():
        with ThreadPoolExecutor(2) as pool:
            return np.vstack(list(pool.map(in_c, np.split(states, 8))))

    runs = [
        lambda: mc.sweep(MODEL, steps * DT, dt=DT, initial=states, threads=1).final,
        lambda: mc.sweep(MODEL, steps * DT, dt=DT, initial=states, threads=2).final,
        lambda: in_c(states),
        in_c_on_two_threads,
        lambda: jitted(states, DT, steps, tuple(P)),
    ]
    for run in runs[1:]:
        agree(runs[0](), run(), 1e-10)
    times = laps(*runs, per=count * steps, rounds=11)
    ours, best_of_two, vectorised, _, scalar = times.min(axis=0).tolist()
    yield Row("The same, 16,384 trajectories", "numba, fastmath", ours, scalar)
    yield Row("The same", "C, vectorised with libmvec", ours, vectorised)
    # On a shared host one core has a quiet moment far more often than two, which skews best times.
    one, two, c_on_one, c_on_two, _ = np.median(times, axis=0).tolist()
    note = (
        f"medians; {ours / best_of_two:.2f}× by best times; the C gains {c_on_one / c_on_two:.2f}×"
    )
    yield Row("The same on two threads", "modelc, one thread", two, one, note)


def other_models():
    for name in ("elastic_pendulum", "kepler", "cart_pole", "coupled_springs"):
        model, steps = mc.load(name), 200_000
        states, params = (
            [sp.Function(s)(mc.t) for s in model.states],
            [model.symbols[k] for k in model.params],
        )
        f = sp.lambdify(
            [*states, params], tuple(eq.rhs for eq in model.first_order), "math", cse=True
        )
        jitted, p = (
            numba_rk4(numba.njit(f, fastmath=True, error_model="numpy")),
            tuple(map(float, model.params.values())),
        )
        runs = [
            lambda m=model, n=steps: mc.simulate(m, n * 1e-4, dt=1e-4, t_eval=[]).final,
            lambda m=model, n=steps, run=jitted, p=p: run(m.y0[None], 1e-4, n, p)[0],
            lambda m=model, n=steps: mc.sweep(
                m, n * 1e-4 / 256, dt=1e-4, initial=np.tile(m.y0, (4096, 1)), threads=1
            ),
        ]
        agree(runs[0](), runs[1](), 1e-7)
        ours, theirs, swept = race(*runs, per=steps)
        yield Row(f"`{name}`, one trajectory, a step", "numba, fastmath", ours, theirs)
        yield Row(f"`{name}`, in a sweep", "numba, fastmath", swept / 16, theirs)


def step_from_python():
    for name in ("pendulum", "double_pendulum"):
        model, calls = mc.load(name), 20_000
        native, plain = mc.compile(model).step, python_rk4(model)

        def ours(y=model.y0, step=native, calls=calls):
            for _ in range(calls):
                y = step(0.0, y, 1e-4)
            return y

        def theirs(y=model.y0, step=plain, calls=calls):
            y = y.tolist()
            for _ in range(calls):
                y = step(y, 1e-4)
            return y

        agree(ours(), theirs(), 1e-9)
        yield Row(
            f"One `step` call from Python, `{name}`",
            "`lambdify` with `math`, in a Python loop",
            *race(ours, theirs, per=calls),
        )


EXPORT_LOOPS = """
#include "m.h"
void one(double *y, double h, long n, const double *p) {
    double t = 0;
    m_advance(&t, y, n * h, h, p);
}
void by_calls(double *y, double h, long n, const double *p) { while (n--) m_step(0, y, h, p); }
"""
HAND_LOOP = """
void one(double *, double, long, const double *);
void by_calls(double *y, double h, long n, const double *p) { while (n--) one(y, h, 1, p); }
"""


def exported_c():
    steps = 200_000
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.c"), Path(folder, "theirs.c")
        ours.write_text(EXPORT_LOOPS)
        theirs.write_text(HAND_LOOP)
        programs = [[mc.export(MODEL, f"{folder}/m.c"), ours], [BY_HAND, theirs]]
        for flags in (["-O2"], NATIVE):
            libraries = [build(sources, *flags) for sources in programs]
            for member, name in (("advance", "one"), ("step", "by_calls")):
                functions = [getattr(library, name) for library in libraries]
                runs = [lambda f=function: call_c(f, Y0, DT, steps) for function in functions]
                agree(runs[0](), runs[1](), 1e-8)
                work = f"Exported C, `{member}`, {' '.join(flags)}"
                yield Row(work, "C by hand, the same flags", *race(*runs, per=steps, rounds=15))


BENCHMARKS = [one_trajectory, many_trajectories, other_models, step_from_python, exported_c]
