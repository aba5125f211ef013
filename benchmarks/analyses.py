"""Questions of a whole run: a Lyapunov spectrum, and a fit."""

import math

import numpy as np
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit
from timing import Row, agree, race

import modelc as mc

_RTOL = 1e-9


def _spectrum_by_scipy(duration, interval=0.5):
    """The variational equations by hand, with a QR step after each interval."""

    def slope(_, state):
        x, y, z = state[:3]
        jacobian = np.array([[-10, 10, 0], [28 - z, -1, -x], [y, x, -8 / 3]])
        rates = [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]
        return np.concatenate([rates, (jacobian @ state[3:].reshape(3, 3)).ravel()])

    state, growth = np.append([1.0, 1.0, 20.0], np.eye(3)), np.zeros(3)
    for _ in range(round(duration / interval)):
        state = solve_ivp(slope, (0, interval), state, "DOP853", rtol=_RTOL, atol=1e-12).y[:, -1]
        q, r = np.linalg.qr(state[3:].reshape(3, 3))
        state[3:], growth = q.ravel(), growth + np.log(np.abs(np.diag(r)))
    return growth / duration


def lorenz_spectrum(duration=100):
    x, y, z = mc.coordinates("x y z")
    rates = {x: 10 * (y - x), y: x * (28 - z) - y, z: x * y - 8 * z / 3}
    model = mc.ode([sp.Eq(q.diff(), rate) for q, rate in rates.items()], initial=[1, 1, 20])
    runs = lambda: mc.lyapunov(model, duration, rtol=_RTOL), lambda: _spectrum_by_scipy(duration)
    agree(runs[0](), runs[1](), 0.1)  # The two runs part, so their averages differ.
    yield Row(
        f"Lorenz's Lyapunov spectrum over {duration} time units",
        "Variational equations under `solve_ivp`, the same tolerance",
        *race(*runs, rounds=3),
    )


def fit():
    model, times = mc.load("pendulum"), np.linspace(0, 20, 1000)
    theta, (c, g, l) = model.coordinates[0], sp.symbols("c g l")
    model = mc.newton(
        -g / l * sp.sin(theta) - c * theta.diff(),
        theta,
        params={g: 9.81, l: 1.02, c: 0.05},
        initial={theta: 1},
    )

    def predict(t, length, damping, angle):
        def slope(_, y):
            return [y[1], -9.81 / length * math.sin(y[0]) - damping * y[1]]

        return solve_ivp(slope, (0, t[-1]), [angle, 0], "DOP853", t, rtol=1e-10, atol=1e-12).y[0]

    angles = predict(times, 1, 0.1, 1) + np.random.default_rng(0).normal(0, 0.01, len(times))
    runs = [
        lambda: list(mc.fit(model, {"t": times, "theta": angles}, [l, c, theta]).values.values()),
        lambda: curve_fit(predict, times, angles, [1.02, 0.05, angles[0]])[0],
    ]
    agree(runs[0](), runs[1](), 1e-6)
    yield Row(
        "Fit of three values to 1,000 samples",
        "`curve_fit` over `solve_ivp`",
        *race(*runs, rounds=3),
    )


BENCHMARKS = [lorenz_spectrum, fit]
