"""`mc.lambdify` and the Python exports, against RK4 written by hand over NumPy and over `math`."""

import math
import runpy
import tempfile

import numpy as np
from timing import Row, agree, race

import modelc as mc

DT, BATCH = 1e-3, 10_000
G = 9.81
M1 = M2 = L1 = L2 = 1.0


def pendulum(theta, omega, sin, cos):
    return omega, -G / L1 * sin(theta)


def double_pendulum(a, b, u, v, sin, cos):
    s, c = sin(a - b), cos(a - b)
    first = -M2 * L2 * v * v * s - (M1 + M2) * G * sin(a)
    second = L1 * u * u * s - G * sin(b)
    inverse = 1 / (M1 + M2 * s * s)
    return (
        u,
        v,
        (first - M2 * c * second) * inverse / L1,
        ((M1 + M2) * second - c * first) * inverse / L2,
    )


def over_numpy(slope):
    """The states lie along the first axis, where each is contiguous."""

    def f(y):
        return np.array(slope(*y, np.sin, np.cos))

    def step(t, y, h):
        k1 = f(y)
        k2 = f(y + h / 2 * k1)
        k3 = f(y + h / 2 * k2)
        k4 = f(y + h * k3)
        return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)

    return step


def pendulum_over_math(t, y, h, f=pendulum, sin=math.sin, cos=math.cos):
    a, u = y
    a1, u1 = f(a, u, sin, cos)
    a2, u2 = f(a + h / 2 * a1, u + h / 2 * u1, sin, cos)
    a3, u3 = f(a + h / 2 * a2, u + h / 2 * u2, sin, cos)
    a4, u4 = f(a + h * a3, u + h * u3, sin, cos)
    return a + h / 6 * (a1 + 2 * a2 + 2 * a3 + a4), u + h / 6 * (u1 + 2 * u2 + 2 * u3 + u4)


def double_pendulum_over_math(t, y, h, f=double_pendulum, sin=math.sin, cos=math.cos):
    a, b, u, v = y
    half = h / 2
    a1, b1, u1, v1 = f(a, b, u, v, sin, cos)
    a2, b2, u2, v2 = f(a + half * a1, b + half * b1, u + half * u1, v + half * v1, sin, cos)
    a3, b3, u3, v3 = f(a + half * a2, b + half * b2, u + half * u2, v + half * v2, sin, cos)
    a4, b4, u4, v4 = f(a + h * a3, b + h * b3, u + h * u3, v + h * v3, sin, cos)
    return (
        a + h / 6 * (a1 + 2 * a2 + 2 * a3 + a4),
        b + h / 6 * (b1 + 2 * b2 + 2 * b3 + b4),
        u + h / 6 * (u1 + 2 * u2 + 2 * u3 + u4),
        v + h / 6 * (v1 + 2 * v2 + 2 * v3 + v4),
    )


def looped(step, y, calls):
    def run(y=y):
        for _ in range(calls):
            y = step(0.0, y, DT)
        return y

    return run


def exported(model, **options):
    with tempfile.TemporaryDirectory() as folder:
        return runpy.run_path(str(mc.export(model, f"{folder}/m.py", **options)))["step"]


def steps_in_python():
    for slope, by_math in (
        (pendulum, pendulum_over_math),
        (double_pendulum, double_pendulum_over_math),
    ):
        model, by_numpy = mc.load(slope.__name__), over_numpy(slope)
        one = model.y0
        many = one + np.random.default_rng(0).uniform(-1, 1, (BATCH, len(one)))
        hand = {"NumPy": (by_numpy, one, 2000), "`math`": (by_math, tuple(one.tolist()), 2000)}
        batch = by_numpy, np.ascontiguousarray(many.T), 10
        for work, step, y, peer, (theirs, start, calls), target in [
            ("`lambdify`, one state", mc.lambdify(model).step, one, "NumPy", hand["NumPy"], 1),
            (
                '`modules="math"`',
                mc.lambdify(model, modules="math").step,
                one,
                "`math`",
                hand["`math`"],
                1,
            ),
            ("`lambdify`, 10,000 states", mc.lambdify(model).step, many, "NumPy", batch, 1),
            ("Python export, 10,000 states", exported(model), many, "NumPy", batch, None),
            (
                "Minimal export, 10,000 states",
                exported(model, minimal=True),
                many,
                "NumPy",
                batch,
                None,
            ),
        ]:
            runs = looped(step, y, calls), looped(theirs, start, calls)
            agree(runs[0](), np.transpose(runs[1]()), 1e-9)
            yield Row(
                f"{work}, `{model.name}`",
                f"RK4 by hand over {peer}",
                *race(*runs, per=calls, rounds=25),
                target,
            )


BENCHMARKS = [steps_in_python]
