"""`solve` with gyroscopic coupling and with constraints."""

import numpy as np
import pytest
import sympy as sp
from scipy.linalg import expm

import modelc as mc
from tests.support import close, particle, t, v, x, y

c, g, k, m, M, W = sp.symbols("c g k m M W")
u = y.diff()


def assert_is(formulas, expected):
    assert [sp.simplify(a - b) for a, b in zip(formulas.values(), expected, strict=True)] == [0, 0]


def test_a_charge_in_a_magnetic_field():
    circling = mc.newton([u, -v], [x, y], initial={v: 1})
    assert_is(mc.solve(circling), [sp.sin(t), sp.cos(t) - 1])
    drifting = mc.newton([W * u, g - W * v], [x, y], params={W: 2, g: 3})
    cycloid = [g / W**2 * (W * t - sp.sin(W * t)), g / W**2 * (1 - sp.cos(W * t))]
    assert_is(mc.solve(drifting), cycloid)


def test_atwoods_machine():
    machine = mc.lagrangian(
        m * v**2 / 2 + M * u**2 / 2 + m * g * x + M * g * y,
        [x, y],
        constraints=[x + y - 3],
        initial={x: 1},
        params={m: 1, M: 2, g: 9.81},
    )
    drop = (m - M) / (m + M) * g * t**2 / 2
    assert_is(mc.solve(machine), [1 + drop, 2 - drop])


@pytest.mark.parametrize("damping", [0, sp.Rational(1, 10), 0.3])
def test_foucaults_pendulum(damping):
    """Without damping the formula is in the parameters, and holds for others."""
    stiffness, spin = (4, sp.Rational(1, 2)) if damping else (k, W)
    forces = [
        2 * spin * u - stiffness * x - damping * v,
        -2 * spin * v - stiffness * y - damping * u,
    ]
    model = mc.newton(forces, [x, y], initial={x: 1}, params={} if damping else {k: 9, W: 0.01})
    matrix = np.array(
        [[0, 0, 1, 0], [0, 0, 0, 1], [-4, 0, -damping, 1], [0, -4, -1, -damping]], float
    )
    found = [own.subs({k: 4, W: 0.5, t: 3}) for own in mc.solve(model).values()]
    close(np.array(found, float), expm(3 * matrix)[:2, 0])


def test_a_slow_root_keeps_its_digits():
    creeping = particle(-k * x - c * v, 1, params={k: 1, c: 1e9})
    close(sp.lambdify([t, k, c], mc.solve(creeping)[x])(1e9, 1.0, 1e9), np.exp(-1))
    forces = [W * u - k * x, -W * v - k * y]
    trapped = mc.newton(forces, [x, y], initial={x: 1}, params={k: 1, W: 1e9})
    close(sp.lambdify([t, k, W], mc.solve(trapped)[x])(1e9, 1.0, 1e9), np.cos(1))


def test_a_slow_root_of_a_damped_gyroscopic_pair():
    forces = [W * u - x - c * v, -W * v - y - c * u]
    formula = mc.solve(mc.newton(forces, [x, y], initial={x: 1}, params={W: 0.1, c: 100}))[y]
    fast = max(np.roots([1, 1e4 + 0.01j, 1]), key=abs)
    rates = [own.args[0] for own in formula.atoms(sp.exp, sp.sin)]
    found = sp.lambdify([t, W, c], rates)(1.0, 0.01, 1e4)
    expected = [part for root in (fast, 1 / fast) for part in (root.real, root.imag)]
    np.testing.assert_allclose(np.sort(np.abs(found)), np.sort(np.abs(expected)), 1e-12)


def test_a_constraint_that_is_not_linear():
    with pytest.raises(mc.ModelError, match="not linear"):
        mc.solve(mc.load("slider_crank"))
