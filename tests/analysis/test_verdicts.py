"""The analyses say only what they have shown, in any units."""

import math
import warnings

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import modelc as mc
from tests.support import chain, close, first_order, k, particle, t, v, x, y, z

units = st.floats(-20, 20).map(lambda exponent: 10**exponent)
w = y.diff()


def orbit(gm, radius, drag=0):
    r, speed = sp.sqrt(x**2 + y**2), sp.sqrt(v**2 + w**2)
    lagrangian, start = (v**2 + w**2) / 2 + gm / r, {x: radius, w: math.sqrt(gm / radius)}
    forces = {x: -drag * speed * v, y: -drag * speed * w}
    return mc.lagrangian(lagrangian, [x, y], forces=forces, initial=start)


def test_check_on_a_year_in_metres():
    year = orbit(1.327e20, 1.496e11)
    verdict = mc.check(year, 3.156e7, dt=3600)
    assert verdict.ok and verdict.relative_error < 1e-9 and verdict.error > 1e-4
    assert not mc.check(year, 3.156e7, dt=3600, tol=1e-6)


def test_a_drift_of_phase_is_not_chaos():
    verdict = mc.check(orbit(1, 1), 6e4, dt=0.05, tol=1e-3)
    assert not verdict and "chaotic" not in verdict.message


@given(units, units)
def test_check_in_any_units(length, time):
    model, way = particle(-k * x, params={k: 1}), {"initial": {x: length}, "params": {k: time**-2}}
    coarse, fine = (mc.check(model, 100 * time, dt=dt * time, **way) for dt in (1, 0.01))
    assert fine and not coarse and "chaotic" not in coarse.message
    close(fine.relative_error / (100 * 0.01**4 / 120), 1, 0.05)  # RK4's error of phase


@pytest.mark.parametrize(
    "force", [100 * sp.sin(160 * sp.pi * t), sp.exp(-((1e4 * (t - 5.0031)) ** 2))], ids=str
)
def test_check_sees_what_every_halved_grid_misses(force):
    verdict = mc.check(particle(force - x), 10, dt=0.1)
    assert not verdict and "miss" in verdict.message


def test_check_at_rest_and_on_a_late_clock():
    assert mc.check(particle(-9.81 - 3.3 * x, -9.81 / 3.3), 10, dt=0.01)
    late = mc.check(particle(-100 * x, 1), (1.7e9, 1.7e9 + 10), dt=0.001)
    assert late and "miss" not in late.message


def test_check_calls_no_quadrature_chaotic_and_follows_growth():
    assert "chaotic" not in mc.check(first_order(sp.cos(160 * sp.pi * t)), 1, dt=0.1).message
    assert mc.check(first_order(x, start=[1]), 100, dt=0.1).holds_until < 5


def test_check_passes_no_wrong_order():
    verdict = mc.check(first_order(sp.sqrt(t), start=[1]), 1, dt=0.01, tol=1e-3)
    assert not verdict and verdict.error < 1e-3 and abs(verdict.order - 1.5) < 0.1


def test_check_passes_an_error_that_the_next_order_leads():
    verdict = mc.check(mc.load("cart_pole"), 10, dt=0.002)
    assert verdict and verdict.order > 4.7


def test_check_leaves_out_a_state_that_is_only_rounding():
    model = mc.newton([-x, 0.6 - 3 * (y - 0.1) + x * 0.3 - 0.1 * x * k], [x, y], params={k: 3})
    assert mc.check(model, 10, dt=0.01, initial={x: 1, y: 0.3})


@given(units, units, st.floats(-200, -5))
def test_no_drag_is_too_small(length, time, exponent):
    gm = length**3 / time**2
    assert list(mc.conserved(orbit(gm, length))) == ["energy", "angular_momentum"]
    assert not mc.conserved(orbit(gm, length, 10**exponent / length))


def test_a_satellite_in_the_upper_air():
    assert not mc.conserved(orbit(3.986e14, 6.778e6, 1e-10))
    assert list(mc.conserved(orbit(3.986e14, 6.778e6))) == ["energy", "angular_momentum"]


@pytest.mark.parametrize(
    "flaw",
    [
        1e-40 * sp.sin(x),
        (1 + (x - 1e6) ** 2) ** -8,
        sp.exp(-((x - 1e9) ** 2)),
        mc.interpolate(x, [1e6, 2e6, 3e6], [0, 1, 0]),
        sp.cos(x - y + 1e-30 * sp.sin(x)),
    ],
    ids=["small", "rational", "exponential", "table", "nested"],
)
def test_no_term_is_too_small_or_too_far(flaw):
    pair = (v**2 + 3 * w**2) / 2 - 0.7 * (x - y) ** 2
    assert list(mc.conserved(mc.lagrangian(pair, [x, y]))) == ["energy", "momentum"]
    assert list(mc.conserved(mc.lagrangian(pair + flaw, [x, y]))) == ["energy"]


@given(st.lists(st.floats(0.1, 10), min_size=3, max_size=3), units)
def test_rounded_coefficients_break_no_law(springs, unit):
    a, b, c = (unit * spring for spring in springs)
    forces = [a * (y - x) + c * (z - x), a * (x - y) + b * (z - y), b * (y - z) + c * (x - z)]
    assert "momentum" in mc.conserved(mc.newton(forces, [x, y, z]))


def test_an_energy_that_jumps_is_not_conserved():
    assert not mc.conserved(mc.lagrangian(v**2 - (1 + sp.Heaviside(t - 1)) * x**2, x))


def test_an_asymmetry_just_above_rounding():
    assert list(mc.conserved(mc.lagrangian(v**2 + w**2 - x**2 - (1 + 1e-13) * y**2, [x, y]))) == [
        "energy"
    ]


def test_laws_where_the_equations_exist_only_near_the_start():
    trough = sp.sqrt(1e-4 - (sp.sqrt(x**2 + y**2) - 500) ** 2)
    model = mc.lagrangian(v**2 + w**2 + trough, [x, y], initial={x: 500})
    assert list(mc.conserved(model)) == ["energy", "angular_momentum"]


def test_a_faint_drag_under_a_constraint():
    for drag, laws in [(0, ["energy", "angular_momentum"]), (1e-30, [])]:
        forces, ring = {x: -drag * v, y: -drag * w}, [x**2 + y**2 - 0.3]
        bead = mc.lagrangian((v**2 + w**2) / 2, [x, y], forces=forces, constraints=ring)
        assert list(mc.conserved(bead)) == laws


def test_laws_where_the_equations_exist_only_at_small_speeds():
    assert list(mc.conserved(mc.lagrangian(-sp.sqrt(1 - 1e20 * v**2), x))) == ["energy", "p_x"]
    assert list(mc.conserved(chain(4))) == ["energy"]


@given(units, units, units)
def test_equilibria_in_any_units(first, second, rate):
    a, b = sp.symbols("a b")
    model = first_order(k * (a - x**3 / a**2), b * (2 - sp.exp(y / b)), params={a: 1, b: 1, k: 1})
    params = {a: first, b: second, k: rate}
    rest = mc.equilibrium(model, {x: 2 * first}, params=params)
    close([rest[x] / first, rest[y] / second], [1, math.log(2)])
    close(
        np.sort(mc.linearize(model, rest, params=params).eigenvalues) / sorted([-3 * rate, -2]), 1
    )
    with pytest.raises(mc.ModelError, match="not an equilibrium"):
        mc.linearize(model, {x: rest[x], y: 1.01 * rest[y]}, params=params)


def test_a_small_offset_is_no_equilibrium():
    model = particle(5e-15 - x)
    with pytest.raises(mc.ModelError, match="not an equilibrium"):
        mc.linearize(model)
    assert mc.equilibrium(model)[x] == 5e-15


def test_a_late_drive_is_mentioned():
    with pytest.warns(UserWarning, match="moves it at"):
        mc.linearize(particle(sp.Heaviside(t - 1e6) - x))


@pytest.mark.parametrize(
    "rate, place",
    [
        (-x + 1.5 * sp.Max(x, 0), 0),
        (abs(x - 3e-9), 3e-9),
        (-sp.sign(x), 0),
        (mc.interpolate(x, [0, 1, 2], [1, 0, 1]), 1),
    ],
    ids=["max", "abs", "sign", "table"],
)
def test_linearize_on_a_kink(rate, place):
    with pytest.warns(UserWarning, match="kink or a jump in x"):
        mc.linearize(first_order(rate), {x: place})


def test_linearize_beside_a_kink_or_on_a_false_one():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        close(mc.linearize(particle(-x - v * abs(v) + sp.Max(x - 1e-20, 0))).frequencies, [1])


@pytest.mark.parametrize("size", [abs(x), sp.Matrix([x, y]).norm()], ids=["abs", "norm"])
def test_linearize_through_a_smooth_function_of_a_kink(size):
    kinetic = (v**2 + w**2 - 9 * y**2) / 2
    result = mc.linearize(mc.lagrangian(kinetic + 4 * sp.cos(size), [x, y]))
    close(result.frequencies, [2, math.sqrt(9 + 4 * size.has(y))])
    assert mc.linearize(mc.lagrangian(kinetic + sp.cosh(size), [x, y])).stability == "unstable"


def test_a_slow_rate_beside_a_fast_one():
    for coupling in (0, 1):
        result = mc.linearize(first_order(-1e12 * x + coupling * y, coupling * x + 1e-4 * y))
        assert result.stability == "unstable"
        close(result.eigenvalues / [-1e12, 1e-4], 1, 1e-7)
    close(mc.linearize(mc.newton([-1e24 * x, -1e-12 * y], [x, y])).frequencies / [1e-6, 1e12], 1)
