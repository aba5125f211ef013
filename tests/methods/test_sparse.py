"""Implicit methods on large models, whose Jacobians are sparse."""

import math
from itertools import pairwise

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.linalg import expm

import modelc as mc
from modelc.ir.builder import Builder
from modelc.ir.matrices.sparsity import colours_of, elimination_of
from modelc.ir.matrices.systems import Dense, Sparse, system_for
from modelc.motion.binding import Target
from modelc.motion.flow import Flow
from modelc.runtime.model import compiled_of
from tests.ir.running import call
from tests.support import close, every_export, first_order, k, t, x, y, z


def as_pattern(matrix):
    return [sum(1 << int(j) for j in np.flatnonzero(row)) for row in matrix]


def row(n, damping=30):
    """Unit masses on springs from a wall. The first starts displaced."""
    q = mc.coordinates(f"q0:{n}")
    stretches = [b - a for a, b in pairwise([sp.S.Zero, *q])]
    return mc.lagrangian(
        sp.Add(*(a.diff() ** 2 - k * s**2 for a, s in zip(q, stretches, strict=True))) / 2,
        q,
        dissipation=sp.Add(*(damping * s.diff(t) ** 2 / 2 for s in stretches)),
        params={k: 100},
        initial={q[0]: 1},
    )


def exact_row(n, time, damping=30, stiffness=100):
    springs = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1) - np.diag(np.arange(n) == n - 1)
    matrix = np.block([[0 * springs, np.eye(n)], [-stiffness * springs, -damping * springs]])
    return expm(time * matrix)


@pytest.mark.parametrize("parts", [1, 2])
@pytest.mark.parametrize("kind, blocks", [("dense", 1), ("sparse", 1), ("sparse", 3)])
def test_systems_solve_as_numpy_does(kind, blocks, parts):
    random, n = np.random.default_rng(blocks), 20
    held = (random.random((n, n)) < 0.12) | np.eye(n, dtype=bool)
    values = random.normal(size=(2, blocks * n, blocks * n + 1))
    values = values[0] + 1j * (parts - 1) * values[1]
    matrix, b = values[:, :-1] * np.tile(held, (blocks, blocks)), values[:, -1]
    if kind == "dense":
        system, stored = Dense(n), matrix.ravel()
    else:
        system = Sparse(as_pattern(held), elimination_of(as_pattern(held), math.inf), blocks)
        matrix, stored = matrix + 6 * np.eye(len(b)), np.zeros(system.size, complex)
        for i, j in np.argwhere(matrix):
            stored[system.place(i, j)] = matrix[i, j]
    f = Builder("solve", "")
    factors, out = system.factors(f.output, parts), f.output("x", parts * len(b))
    f.call(system.factor(parts), *factors)
    f.call(system.solve(parts), *factors, out)
    split = [
        np.concatenate([z.real, z.imag][:parts]) for z in (stored, b, np.linalg.solve(matrix, b))
    ]
    swaps = [np.zeros(n)] * (len(factors) - 1)
    close(call(f.finish(), split[0], *swaps, split[1])[-1], split[2], 1e-10)


def test_a_band_takes_few_colours_no_fill_and_the_same_code_at_any_size():
    sizes = []
    for n in (100, 1000):
        pattern = [(7 << i >> 1) % (1 << n) for i in range(n)]
        system = system_for(n, pattern)
        assert (max(colours_of(pattern)), system.size) == (2, 3 * n - 2)
        sizes.append([len(function(2).nodes) for function in (system.factor, system.solve)])
    assert sizes[0] == sizes[1]
    assert isinstance(system_for(50, [2**50 - 1] * 50), Dense)


def test_the_coupling_covers_the_jacobian():
    """Through a mass matrix, a constraint, and a damper that reads a projected velocity."""
    a, b, c, d, e, f = q = mc.coordinates("a b c d e f")
    kinetic = sum(own.diff() ** 2 for own in q) + sp.cos(a) * a.diff() * b.diff()
    model = mc.lagrangian(
        kinetic - b**4 - f**2 * a**2,
        q,
        constraints=[c**2 + d**2 - 1],
        forces={e: c.diff()},
        guess={c: 1},
    )
    pattern = Flow(compiled_of(model).dynamics, Target()).coupling
    matrix = mc.compile(model).jacobian(0, np.linspace(0.3, 1, 12))
    assert all(not found & ~bits for found, bits in zip(as_pattern(matrix), pattern, strict=True))
    assert pattern[11] == 0b100001


def test_radau_past_the_old_limit_alone_and_in_a_sweep():
    close(mc.simulate(row(520), 1, method="radau").final, exact_row(520, 1)[:, 0], 1e-8)
    result = mc.sweep(row(30), 1, method="radau", params={k: [1, 1e4]})
    close(result.final, [exact_row(30, 1, stiffness=own)[:, 0] for own in (1, 1e4)], 1e-8)


@pytest.mark.parametrize("method", ["gauss4", "radau"])
def test_a_sparse_step_and_its_jacobian(method):
    stepper, exact = mc.compile(row(30, damping=1), method), exact_row(30, 1e-3, damping=1)
    start = np.random.default_rng(0).normal(size=60)
    close(stepper.step(0, start, 1e-3), exact @ start, 1e-9)
    close(stepper.step_jacobian(0, start, 1e-3), exact, 1e-9)


def test_a_sparse_step_is_right_or_loud_where_it_would_need_to_exchange_rows():
    q, start = mc.coordinates("u0:60"), np.random.default_rng(1).normal(size=60)
    ring = mc.ode(
        [sp.Eq(a.diff(), 4 * a + k * b) for a, b in pairwise([q[-1], *q])], q, params={k: 1}
    )
    # At dt = 1 the first pivot is 1 - 4/4.
    h = 4 * np.eye(60) + np.roll(np.eye(60), 1, axis=1)
    exact = np.linalg.solve(
        12 * np.eye(60) - 6 * h + h @ h, (12 * np.eye(60) + 6 * h + h @ h) @ start
    )
    close(mc.simulate(ring, 1, dt=1, method="gauss4", initial=start).final, exact, 1e-7)
    with pytest.raises(mc.IntegrationError, match="dt is too large"):
        mc.simulate(ring, 300, dt=300, method="gauss4", initial=start, params={k: 100})


def test_robertson_at_late_times():
    """The first species then dwindles as 2083.33/t."""
    rates = -0.04 * x + 1e4 * y * z, 0.04 * x - 1e4 * y * z - 3e7 * y**2, 3e7 * y**2
    run = mc.simulate(first_order(*rates, start=[1]), 1e15, method="radau", max_steps=10_000)
    close(run.final[0] * 1e15, 6250 / 3, 1e-2)


@every_export
def test_sparse_exports(export):
    model = row(30)
    final = export(model, method="radau").advance(0, model.y0, 0.02, 0)[1]
    close(final, exact_row(30, 0.02)[:, 0], 1e-8)


def test_a_cloth():
    side, places = 5, np.array(mc.coordinates("p0:75")).reshape(25, 3)
    start = np.array([[i // side, i % side, 0] for i in range(25)], dtype=float)
    springs = np.array(
        [(i, j) for i in range(25) for j in range(i) if abs(start[i] - start[j]).sum() == 1]
    )
    lengths = [
        sp.sqrt(sum(own**2 for own in places[i] - places[j]), evaluate=False) for i, j in springs
    ]
    potential = 500 * (sum((length - 1) ** 2 for length in lengths) + sum(places[0] ** 2))
    q = list(places.ravel())
    model = mc.lagrangian(
        sum(own.diff() ** 2 / 2 for own in q) - potential - sum(places[:, 2]),
        q,
        initial=dict(zip(q, start.ravel(), strict=True)),
    )

    def slope(_, state):
        at = state[:75].reshape(25, 3)
        apart, force = at[springs[:, 0]] - at[springs[:, 1]], np.tile([0, 0, -1.0], (25, 1))
        pulls = 1000 * apart * (1 - 1 / np.linalg.norm(apart, axis=1, keepdims=True))
        np.add.at(force, springs, np.stack([-pulls, pulls], axis=1))
        force[0] -= 1000 * at[0]
        return np.append(state[75:], force)

    expected = solve_ivp(slope, (0, 1), model.y0, "DOP853", rtol=1e-11, atol=1e-12).y[:, -1]
    close(mc.simulate(model, 1, method="radau").final, expected, 1e-7)


@pytest.mark.parametrize(
    "stiffness, free_for",
    [
        (1e9 * (1 - sp.Heaviside(t - 0.5)), 1.5),
        # From the asymptotic form of the exponential integral.
        (1e9 * sp.exp(-40 * t), 2 - (math.log(1e9 / 40) + np.euler_gamma) / 40),
    ],
    ids=["at once", "smoothly"],
)
def test_an_old_jacobian_does_not_hide_that_stiffness_has_gone(stiffness, free_for):
    """While it is stiff, x is held at zero. Afterwards it grows as the time does."""
    model = first_order(1 - stiffness * x, sp.cos(t), start=(0, 0))
    close(mc.simulate(model, 2, method="radau", rtol=1e-7).final[0], free_for, 1e-6)
