"""So many constraints that they share one projector."""

from itertools import pairwise

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.motion import many_rows
from tests.support import CExport, chain, close

_RODS = 20
_ANGLES = np.linspace(1, 0.2, _RODS)


def cartesian(angles):
    return np.cumsum(np.stack([np.sin(angles), -np.cos(angles)], axis=1), axis=0).ravel()


def linkage(places, rods, **common):
    """Unit masses at these places, with g = 1. Rods join two of them, or one and the origin."""
    q = mc.coordinates(f"q0:{len(places)}")
    points, start = ([*zip(own[::2], own[1::2], strict=True), (0, 0)] for own in (q, places))

    def squared(ends, i, j):
        return sum((a - b) ** 2 for a, b in zip(ends[i], ends[j], strict=True))

    lagrangian = sp.Add(*(x.diff() ** 2 / 2 for x in q)) - sp.Add(*q[1::2])
    constraints = [squared(points, *rod) - squared(start, *rod) for rod in rods]
    common = common or {"initial": dict(zip(q, places, strict=True))}
    return mc.lagrangian(lagrangian, q, constraints=constraints, **common)


@pytest.fixture(scope="module")
def swung():
    """By the same chain in angles."""
    start = np.append(_ANGLES, 0 * _ANGLES)
    return cartesian(mc.simulate(chain(_RODS), 1, initial=start, rtol=1e-12).final[:_RODS])


@pytest.mark.parametrize("repeats", [0, 3], ids=["independent", "redundant"])
def test_a_chain_of_rods_in_any_order(swung, repeats):
    rods = np.random.default_rng(0).permutation([*pairwise(range(-1, _RODS))])
    model = linkage(cartesian(_ANGLES), [*rods, *rods[:repeats]])
    close(mc.simulate(model, 1).final[: 2 * _RODS], swung, 1e-8)
    close(CExport(model).advance(0, model.y0, 1, 0.005)[1][: 2 * _RODS], swung, 1e-8)


def test_a_start_a_sweep_and_a_steps_jacobian(swung):
    places = cartesian(_ANGLES)
    given = {f"q{i}": x for i, x in enumerate(places) if i % 2 == 0}
    guess = {f"q{i}": 1.01 * x for i, x in enumerate(places) if i % 2}
    model = linkage(places, [*pairwise(range(-1, _RODS))], initial=given, guess=guess)
    close(model.y0[: 2 * _RODS], places)
    close(mc.sweep(model, 1, dt=0.005, initial=[model.y0] * 2).final[1, : 2 * _RODS], swung, 1e-8)
    stepper, nudges = mc.compile(model), 1e-6 * np.eye(4 * _RODS)
    ahead, behind = (stepper.step(0, model.y0 + way * nudges, 0.01) for way in (1, -1))
    close(stepper.step_jacobian(0, model.y0, 0.01), (ahead - behind).T / 2e-6, 1e-7)


def test_a_truss_in_loops_swings_as_one_rigid_body(monkeypatch):
    monkeypatch.setattr(many_rows, "unrolls", lambda *_, **__: False)
    points = np.array([[1 + i // 2, i % 2 + 0.1 * i] for i in range(24)])
    rods = [(i, j) for i in range(24) for j in (i - 1, i - 2) if j >= 0] + [(0, -1), (1, -1)]
    model = linkage(points.ravel(), rods)
    turning = -points[:, 0].sum() / (points**2).sum()
    expected = turning * np.stack([-points[:, 1], points[:, 0]], axis=1).ravel()
    close(mc.compile(model).rhs(0, np.append(points, 0 * points))[48:], expected, 1e-9)
