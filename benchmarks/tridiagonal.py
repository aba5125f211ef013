"""RK4 for unit masses on unit rods, by hand. A state's axes are (place, velocity), mass, (x, y)."""

import numba
import numpy as np

jit = numba.njit(fastmath=True, error_model="numpy")


@jit
def _differences(points, out):
    for k in range(2):
        out[0, k] = points[0, k]
    for i in range(1, len(points)):
        for k in range(2):
            out[i, k] = points[i, k] - points[i - 1, k]


@jit
def _pull(rods, wanted, ratios, target):
    """Add to the target the forces along the rods that change each by what is wanted (Thomas)."""
    n = len(rods)
    inverse = 1 / (rods[0, 0] ** 2 + rods[0, 1] ** 2)
    wanted[0] *= inverse
    for i in range(1, n):
        off = -(rods[i, 0] * rods[i - 1, 0] + rods[i, 1] * rods[i - 1, 1])
        ratios[i - 1] = off * inverse
        inverse = 1 / (2 * (rods[i, 0] ** 2 + rods[i, 1] ** 2) - off * ratios[i - 1])
        wanted[i] = (wanted[i] - off * wanted[i - 1]) * inverse
    tension = x = y = 0.0
    for i in range(n - 1, -1, -1):
        tension = wanted[i] - ratios[i] * tension
        target[i, 0] += tension * rods[i, 0] - x
        target[i, 1] += tension * rods[i, 1] - y
        x, y = tension * rods[i, 0], tension * rods[i, 1]


@jit
def _slope(state, gravity, out, rods, rates, wanted, ratios):
    _differences(state[0], rods)
    _differences(state[1], rates)
    for i in range(len(rods)):
        out[0, i, 0], out[0, i, 1] = state[1, i, 0], state[1, i, 1]
        out[1, i, 0], out[1, i, 1] = 0.0, -gravity
        wanted[i] = -(rates[i, 0] ** 2 + rates[i, 1] ** 2)
    wanted[0] += gravity * rods[0, 1]
    _pull(rods, wanted, ratios, out[1])


@jit
def _project(state, rods, rates, wanted, ratios):
    """One Newton step suffices for the places."""
    _differences(state[0], rods)
    for i in range(len(rods)):
        wanted[i] = (1 - rods[i, 0] ** 2 - rods[i, 1] ** 2) / 2
    _pull(rods, wanted, ratios, state[0])
    _differences(state[0], rods)
    _differences(state[1], rates)
    for i in range(len(rods)):
        wanted[i] = -(rods[i, 0] * rates[i, 0] + rods[i, 1] * rates[i, 1])
    _pull(rods, wanted, ratios, state[1])


@jit
def run(start, gravity, h, steps):
    n, state, stage = start.shape[1], start.copy(), start.copy()
    k = np.empty((4, 2, n, 2))
    work = np.empty((n, 2)), np.empty((n, 2)), np.empty(n), np.zeros(n)
    y, z, slopes = state.reshape(-1), stage.reshape(-1), k.reshape(4, -1)
    for _ in range(steps):
        _slope(state, gravity, k[0], *work)
        for s, share in enumerate((0.5, 0.5, 1.0)):
            for i in range(y.size):
                z[i] = y[i] + share * h * slopes[s, i]
            _slope(stage, gravity, k[s + 1], *work)
        for i in range(y.size):
            y[i] += h / 6 * (slopes[0, i] + 2 * (slopes[1, i] + slopes[2, i]) + slopes[3, i])
        _project(state, *work)
    return state
