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


def over_numpy(slope, axis=-1):
    """The state is the last axis, as ours is, or the first, where each part is contiguous."""

    def f(y):
        if axis == 0 or y.ndim == 1:
            return np.array(slope(*y, np.sin, np.cos))
        return np.stack(slope(*y.T, np.sin, np.cos), axis=-1)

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


def exported(model):
    with tempfile.TemporaryDirectory() as folder:
        return runpy.run_path(str(mc.export(model, f"{folder}/m.py")))["step"]


def row(work, ours, peer, theirs, calls):
    """Each of the two is a step function and a start. The peer's may be transposed."""
    runs = looped(*ours, calls), looped(*theirs, calls)
    is_transposed = np.shape(ours[1]) != np.shape(theirs[1])
    agree(runs[0](), np.transpose(runs[1]()) if is_transposed else runs[1](), 1e-9)
    return Row(work, f"By hand over {peer}", *race(*runs, per=calls, rounds=41))


def steps_in_python():
    for slope, by_math in (
        (pendulum, pendulum_over_math),
        (double_pendulum, double_pendulum_over_math),
    ):
        model, name = mc.load(slope.__name__), f"`{slope.__name__}`"
        one, step, by_numpy = model.y0, mc.lambdify(model).step, over_numpy(slope)
        many = one + np.random.default_rng(0).uniform(-1, 1, (BATCH, len(one)))
        yield row(f"`lambdify`, {name}, one state", (step, one), "NumPy", (by_numpy, one), 500)
        with_math, plain = mc.lambdify(model, modules="math").step, tuple(one.tolist())
        yield row(
            'The same, `modules="math"`',
            (with_math, one),
            "`math`, in tuples",
            (by_math, plain),
            2000,
        )
        yield row("The same, 10,000 states", (step, many), "NumPy", (by_numpy, many), 5)
        transposed = over_numpy(slope, 0), many.T.copy()
        yield row("The same", (step, many), "NumPy, transposed", transposed, 5)
        yield row(
            "The same by the Python export", (exported(model), many), "NumPy", (by_numpy, many), 5
        )


BENCHMARKS = [steps_in_python]
