"""Each function means one thing on every target, and random models agree with SymPy."""

import itertools
import math

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy.physics.mechanics import LagrangesMethod

import modelc as mc
from modelc.ir.ops import OPS
from modelc.lowering.functions import FUNCTIONS
from tests.support import TARGETS, close, every_target, particle, t, x, y

UNARY = [
    f for f in FUNCTIONS
    if issubclass(f, sp.Function) and 1 in f.nargs and f not in (sp.Max, sp.Min)
]  # fmt: skip
EXPRESSIONS = [
    *(f(x) for f in UNARY),
    *(x**n for n in (2, -3, 0.5, -1.5, sp.Rational(1, 3), 19)),
    x + y,
    x - y,
    x * y,
    x / y,
    x**y,
    sp.atan2(x, y),
    sp.Mod(x, y),
    sp.Max(x, y),
    sp.Min(x, y),
    sp.Heaviside(x, 1),
    sp.Piecewise(
        (1, (x < y) & (x >= 0)), (2, (x <= y) | sp.Eq(x, 1)), (3, sp.Ne(y, 1) & (x > 0)), (4, True)
    ),
    mc.interpolate(x, [-1, 0, 0.5, 3], [2, 1, 4, 0]),
]
ALL_FUNCTIONS = mc.ode(
    [sp.Eq(x.diff(), 0), sp.Eq(y.diff(), 0)]
    + [sp.Eq(sp.Function(f"f{i}")(t).diff(), e) for i, e in enumerate(EXPRESSIONS)]
)


def states(values):
    pairs = list(itertools.product(values, repeat=2))
    return np.hstack([pairs, np.zeros((len(pairs), len(EXPRESSIONS)))])


def exact(expr, a, b):
    """By SymPy's own arithmetic; NaN where the value is not real, None at a pole."""
    try:
        value = sp.sympify(expr.xreplace({x: sp.Float(a, 30), y: sp.Float(b, 30)})).evalf(30)
    except (ZeroDivisionError, TypeError):
        return None
    return None if not value.is_finite else float(value) if value.is_real else math.nan


def test_every_library_function_is_reachable():
    assert {name for name, op in OPS.items() if op.libm} - {f.__name__ for f in FUNCTIONS} == {
        "pow",
        "sqrt",
        "fmod",
    }


@every_target
def test_values_match_sympy(target):
    points = states([-2.5, -1, -0.25, 0, 0.05, 1, 1.75])
    for point, row in zip(points, target(ALL_FUNCTIONS).rhs(0, points), strict=True):
        for expr, value in zip(EXPRESSIONS, row[2:], strict=True):
            if (expected := exact(expr, *point[:2])) is not None:
                assert value == pytest.approx(expected, rel=1e-14, abs=1e-15, nan_ok=True), (
                    expr,
                    point[:2],
                )


@pytest.mark.parametrize("name", ["py", "js", "c"])
def test_targets_agree_on_zeros_infinities_and_nan(name):
    points = states([-math.inf, -1, 0, 1, 30, 1e300, math.inf, math.nan])
    np.testing.assert_allclose(
        TARGETS[name](ALL_FUNCTIONS).rhs(0, points),
        mc.compile(ALL_FUNCTIONS).rhs(0, points),
        rtol=1e-13,
    )


def test_lanes_agree_with_single_runs():
    model = particle(
        sp.tanh(x) * sp.erf(x)
        + sp.Mod(x, 0.7)
        - sp.Abs(x) ** 1.3
        + sp.atan2(x, 2)
        + sp.sin(1e10 * t)
    )
    starts = np.linspace(-2, 2, 19)
    swept = mc.sweep(model, 1, dt=0.1, initial={x: starts}).final
    np.testing.assert_array_equal(
        swept, [mc.simulate(model, 1, dt=0.1, initial={x: s}).final for s in starts]
    )


def test_derivatives_match_differences():
    stepper = mc.compile(ALL_FUNCTIONS)
    for point in states([-1.7, 0.06, 0.45, 1.3])[[1, 2, 4, 7, 8, 11, 13, 14]]:
        for j, column in enumerate(stepper.jacobian(0, point, wrt=[x, y]).T):
            h = 1e-7 * np.eye(len(point))[j]
            slope = (stepper.rhs(0, point + h) - stepper.rhs(0, point - h)) / 2e-7
            real = np.isfinite(slope)
            close(column[real], slope[real], 1e-5)


@every_target
def test_mod_takes_the_sign_of_its_divisor(target):
    assert target(particle(-2 * sp.Mod(x, 1))).rhs(0, [-0.25, 0])[1] == -1.5


def test_sine_and_cosine_are_within_two_ulp():
    random = np.random.default_rng(0)
    with mpmath.workdps(60):
        near_zeros = [
            float(k * mpmath.pi / 2)
            for k in (*range(1, 60), *random.integers(1, 6e8, 300).tolist())
        ]
        angles = np.concatenate(
            [
                random.uniform(-8, 8, 4000),
                np.logspace(-300, 300, 300),
                np.logspace(0, 10, 600),
                near_zeros,
            ]
        )
        values = mc.compile(mc.ode([sp.Eq(x.diff(), sp.sin(x)), sp.Eq(y.diff(), sp.cos(x))])).rhs(
            0, np.c_[angles, angles]
        )
        for function, column in zip((mpmath.sin, mpmath.cos), values.T, strict=True):
            errors = [
                abs(function(a) - value) / math.ulp(value)
                for a, value in zip(angles.tolist(), column.tolist(), strict=True)
            ]
            assert max(errors) < 2


def test_no_digits_are_lost_near_a_pole_or_far_from_the_origin():
    sphere = mc.lagrangian((x.diff() ** 2 + (sp.sin(x) * y.diff()) ** 2) / 2, [x, y])
    close(mc.compile(sphere).rhs(0, [1e-9, 0, 1, 1])[3], -2e9)
    far = mc.lagrangian(x.diff() ** 2 / 2 - (x - 1e9) ** 4, x)
    assert mc.compile(far).rhs(0, [1e9 + 0.5, 0])[1] == -0.5


k = sp.Symbol("k")
NUMBERS = st.sampled_from([sp.Integer(2), sp.Rational(-1, 3), sp.Float(0.7), sp.pi, k])


def expressions(leaves, functions):
    def combine(children):
        pairs = st.tuples(children, children)
        return st.one_of(
            pairs.map(sum), pairs.map(lambda p: p[0] - p[1]), pairs.map(math.prod),
            pairs.map(lambda p: p[0] / (2 + p[1] ** 2)),
            st.tuples(st.sampled_from(functions), children).map(lambda p: p[0](p[1])),
        )  # fmt: skip

    return st.recursive(st.sampled_from(leaves) | NUMBERS, combine, max_leaves=6)


SMOOTH = [
    sp.sin,
    sp.cos,
    sp.tanh,
    sp.atan,
    lambda e: e**2,
    lambda e: sp.sqrt(1 + e**2),
    lambda e: sp.exp(-(e**2)),
]
POSITIONS = expressions([x, y, t, sp.sin(x), sp.cos(x), sp.sin(y), sp.cos(x - y)], SMOOTH)
STATE = st.integers(0, 2**31).map(lambda seed: np.random.default_rng(seed).uniform(-1, 1, 4))


@given(st.lists(POSITIONS, min_size=5, max_size=5), STATE)
def test_random_lagrangians_agree_with_sympy_mechanics(parts, state):
    a, b, potential, gauge, force = parts
    speeds = sp.Matrix([x, y, a, b]).diff(t)
    lagrangian = speeds.dot(speeds) / 2 + gauge * y.diff() - potential - k * x**2
    method = LagrangesMethod(lagrangian, [x, y])
    method.form_lagranges_equations()
    plain = sp.symbols("q0:4")
    matrices = [
        m.xreplace({x.diff(): plain[2], y.diff(): plain[3]}).xreplace(
            {x: plain[0], y: plain[1], k: 1.3}
        )
        for m in (method.mass_matrix, method.forcing + sp.Matrix([force, 0]))
    ]
    parts_at = sp.lambdify([t, plain], matrices)

    def slope(time, s):
        return np.append(
            s[2:], np.linalg.solve(*(np.array(m, dtype=float) for m in parts_at(time, s)))
        )

    expected = state + 0.01 * slope(0.205, state + 0.005 * slope(0.2, state))
    model = mc.lagrangian(lagrangian, [x, y], forces={x: force}, params={k: 1.3})
    for name in ("native", "lambdify", "py"):
        close(TARGETS[name](model, method="midpoint").step(0.2, state, 0.01), expected, 1e-10)
    close(
        mc.simulate(model, (0.2, 0.3), method="taylor", initial=state).final,
        mc.simulate(model, (0.2, 0.3), method="dop853", rtol=1e-12, initial=state).final,
        1e-7,
    )


ROUGH = [
    *SMOOTH,
    sp.erf,
    sp.asinh,
    sp.sinc,
    sp.Abs,
    lambda e: sp.Max(e, x),
    lambda e: sp.Min(e, 0.3),
    lambda e: sp.Mod(e, 0.77),
    lambda e: sp.Piecewise((sp.sqrt(x), x > 0), (e, True)),
    lambda e: sp.atan2(e, y),
    lambda e: sp.sign(y) * e,
]


@given(st.lists(expressions([x, y], ROUGH), min_size=4, max_size=4), STATE)
def test_random_expressions_agree_with_mpmath_on_every_target(exprs, state):
    unknowns = [x, y, *mc.coordinates("a b")]
    exprs = [e.xreplace({k: sp.Float(1.3)}) for e in exprs]
    expected = [exact(e, *state[:2]) for e in exprs]
    assume(None not in expected and not any(e.has(sp.I, sp.arg) for e in exprs))
    model = mc.ode([sp.Eq(u.diff(), e) for u, e in zip(unknowns, exprs, strict=True)])
    for target in TARGETS.values():
        close(target(model).rhs(0, state), expected, 1e-10)
