"""The same answer in other units, from another origin of time, and in another spelling or order."""

import math

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import modelc as mc
from tests.support import (
    ADAPTIVE,
    CExport,
    PythonExport,
    close,
    every_export,
    first_order,
    k,
    particle,
    t,
    v,
    x,
    y,
)

each_method = pytest.mark.parametrize("method", ADAPTIVE)
methods = st.sampled_from(["dopri5", "dop853", "radau", None])
units = st.floats(-20, 20).map(lambda exponent: 10**exponent)
metre, other_metre, second, origin = sp.symbols("metre other_metre second origin")

# Forces on a coordinate q of speed u, beside another at r, at the time s.
TERMS = [
    lambda q, u, r, s: -(q**3),
    lambda q, u, r, s: sp.sin(r - q),
    lambda q, u, r, s: -0.2 * u * abs(u),
    lambda q, u, r, s: sp.cos(2 * s) / 2,
    lambda q, u, r, s: -0.3 * sp.tanh(3 * u),
    lambda q, u, r, s: sp.exp(-4 * (s - 2) ** 2),
    lambda q, u, r, s: -2 * sp.Max(0, q - 0.2),
    lambda q, u, r, s: sp.Heaviside(s - 1) / 2,
    lambda q, u, r, s: r / (1 + q**2),
]
terms = st.lists(st.sampled_from(range(len(TERMS))), min_size=1, max_size=3, unique=True)
starts = st.lists(st.sampled_from([0, 0, 0.3, -0.7, 1]), min_size=4, max_size=4)


def forces(chosen, q, u, s):
    return [
        -q[i] + sum(TERMS[n](q[i], u[i], q[1 - i], s) for n in own) for i, own in enumerate(chosen)
    ]


def by_scipy(chosen, start, end):
    s, *state = symbols = sp.symbols("s q0:2 u0:2")
    rates = sp.lambdify(symbols, [*state[2:], *forces(chosen, state[:2], state[2:], s)])
    options = {"rtol": 1e-12, "atol": 1e-13, "max_step": 0.05}
    return solve_ivp(lambda s, y: rates(s, *y), (0, end), start, "DOP853", **options).y[:, -1]


def in_units(chosen, order=1):
    lengths = [metre, other_metre]
    q = [c / unit for c, unit in zip((x, y), lengths, strict=True)]
    plain = forces(chosen, q, [c.diff(t) * second for c in q], (t - origin) / second)
    scaled = [force * unit / second**2 for force, unit in zip(plain, lengths, strict=True)]
    outputs = {"unused": origin}
    params = {metre: 1, other_metre: 1, second: 1, origin: 0}
    return mc.newton(scaled[::order], [x, y][::order], params=params, outputs=outputs)


@given(st.tuples(terms, terms), starts, units, units, units, methods, st.sampled_from([1, -1]))
def test_any_units_and_order(chosen, start, first, other, time, method, order):
    sizes = np.array([first, other, first / time, other / time])
    names, params = ["x", "y", "x_dot", "y_dot"], {metre: first, other_metre: other, second: time}
    initial = dict(zip(names, start * sizes, strict=True))
    run = mc.simulate(
        in_units(chosen, order), 5 * time, method=method, initial=initial, params=params
    )
    close([run[name][-1] for name in names] / sizes, by_scipy(chosen, start, 5), 2e-6)


@given(st.tuples(terms, terms), starts, st.floats(-2e9, 2e9), methods)
def test_any_origin_of_time(chosen, start, shift, method):
    way = {"method": method, "initial": start, "params": {origin: shift}}
    run = mc.simulate(in_units(chosen), (shift, shift + 5), **way)
    close(run.final, by_scipy(chosen, start, 5), 2e-6 + 100 * math.ulp(shift))


SIZES = [
    abs,
    lambda q: sp.sqrt(q**2),
    lambda q: sp.Max(q, -q),
    lambda q: q * sp.sign(q),
    lambda q: sp.Piecewise((q, q > 0), (-q, True)),
    lambda q: sp.Matrix([q]).norm(),
]
sizes, more_sizes = (
    st.sampled_from(SIZES),
    st.sampled_from([*SIZES, lambda q: 2 * sp.Max(q, 0) - q]),
)


@given(sizes, more_sizes, st.booleans(), st.sampled_from([0, 0.5]), methods)
def test_any_spelling(size, other, expands, speed, method):
    """The potential is x²/2 + |x - 1/4|, and the kinetic energy only seems to have a kink."""
    lagrangian = size(v) ** 2 / 2 - other(x) ** 2 / 2 - other(x - 0.25)
    lagrangian = sp.expand(lagrangian) if expands else lagrangian
    run = mc.simulate(mc.lagrangian(lagrangian, x, initial={x: 1, v: speed}), 3, method=method)
    options = {"rtol": 1e-12, "atol": 1e-13}
    exact = solve_ivp(
        lambda _, s: [s[1], -s[0] - np.sign(s[0] - 0.25)], (0, 3), [1, speed], **options
    )
    close(run.final, exact.y[:, -1], 1e-7)


def test_a_squared_norm_is_smooth():
    speed = sp.Matrix([sp.sin(x), -sp.cos(x)]).diff(t)
    model = mc.lagrangian(speed.norm() ** 2 / 2 + sp.cos(x), x, initial={x: math.pi / 2})
    close(mc.simulate(model, 1.8540746773).final, [0, -math.sqrt(2)], 1e-8)
    for square in (abs(x) ** 2, sp.sqrt(x**2) ** 2, sp.Matrix([x, 2 * x]).norm() ** 2 / 5):
        close(mc.linearize(mc.lagrangian(v**2 / 2 - 2 * square, x)).frequencies, [2])


def test_an_exponential_that_sympy_takes_apart():
    step = first_order(1 / (1 + sp.exp(-(t - 50.0) / 0.01)))
    close(mc.simulate(step, 60).final, 10, 1e-8)


def test_friction_as_sympy_spells_it():
    model = particle(-x - x * sp.sign(sp.sqrt(x**2) * v / x) / sp.sqrt(x**2), 4.5)
    close(mc.simulate(model, 20, t_eval=[math.pi, 20])[x], [-2.5, 0.5], 1e-8)


@each_method
def test_small_states(method):
    starts = np.array([1e-100, 1e-15, 1e-9, 1e20])
    runs = mc.sweep(particle(-x), 100, method=method, initial={x: starts})
    close(runs.final[:, 0] / starts, math.cos(100), 1e-7)
    logistic = first_order(x * (1 - x), start=[1e-15])
    run = mc.simulate(logistic, 100, method=method, t_eval=[35, 100])
    close(run[x], [1 / (1 + 1e15 * math.exp(-35)), 1], 1e-7)


def test_a_picofarad_charges():
    model = mc.ode([1000 * v + x / 1e-12 - sp.Heaviside(t - 1e-9)])
    for end, method in [(4e-9, None), (4e-9, "radau"), (1, "radau")]:
        close(
            mc.simulate(model, end, method=method).final / 1e-12, 1 - math.exp(1 - end / 1e-9), 1e-7
        )


@each_method
def test_what_dwindles_comes_back(method):
    seasonal = first_order(-30 * sp.sin(t) * x, start=[1])
    close(mc.simulate(seasonal, 2 * math.pi, method=method).final, 1, 1e-6)


@each_method
def test_states_that_are_only_rounding_stall_nothing(method):
    for unit in (1e-20, 1, 1e20):
        hanging = particle(-3 * (x - 0.1 * unit) + 0.6 * unit, 0.3 * unit)
        close(mc.simulate(hanging, 100, method=method, max_steps=3000).final / unit, [0.3, 0], 1e-9)
    ring = [[0, 0], *([math.cos(a), math.sin(a)] for a in np.arange(5) * 0.4 * math.pi)]
    bodies = mc.particles([1] * 6, ring, np.zeros((6, 2)), potential=lambda r, a, b: -1 / r)
    close(mc.simulate(bodies, 0.3, method=method, max_steps=3000).final[:2], 0, 1e-12)


@pytest.mark.parametrize("method", ["dopri5", "dop853", "radau"])
@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_a_force_that_sets_in_on_a_state_at_zero(method, unit):
    model = first_order(unit * sp.sqrt(sp.Max(t - 5, 0)))
    close(mc.simulate(model, 9, method=method).final / unit, 16 / 3, 1e-7)


def test_a_given_atol_is_used_as_it_is():
    small = particle(-x, 1e-15)
    assert mc.simulate(small, 100, method="dop853", atol=1e-12).stats.steps < 50
    module = PythonExport(small, method="dop853")
    assert len(module.simulate(100)[0]) > 200
    module.simulate.__globals__["ATOL"] = 1e-10
    assert len(module.simulate(100)[0]) < 50
    loose = CExport(small, flags=["-DM_ATOL=1e-12"], method="dop853")
    assert abs(loose.advance(0, small.y0, 100, 0)[1][0] / 1e-15 - math.cos(100)) > 1e-3


@every_export
def test_exports_follow_the_size(export):
    state = export(particle(-x), method="dopri5").advance(0, [1e-15, 0], 10, 0)[1]
    close(state[0] / 1e-15, math.cos(10), 1e-7)


def test_a_motion_below_the_finest_tolerance_warns():
    with pytest.warns(RuntimeWarning, match="Give atol"):
        mc.simulate(particle(1e-80 - x), 10, method="dop853")


def test_gauss_solves_for_a_small_state_beside_a_large_one():
    model = first_order(0, -1e20 * y**2, start=[1, 1e-20])
    close(mc.simulate(model, 1, dt=0.05, method="gauss4").final[1] / 1e-20, 0.5, 1e-8)


@given(units, units, st.sampled_from([{}, {"dt": 0.013}]))
def test_a_ball_bounces_to_rest_in_any_units(length, time, way):
    ball = particle(-k, params={k: 2}, events=[mc.Impact(x, restitution=0.5)])
    way = {name: dt * time for name, dt in way.items()}
    run = mc.simulate(ball, 4 * time, initial={x: length}, params={k: 2 * length / time**2}, **way)
    close(run.events[0].t[:20] / time, 3 - 2 * 0.5 ** np.arange(20), 1e-9)
    close(run.final / [length, length / time], 0)


@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_steps_and_poles_of_guards_in_any_units(unit):
    step = sp.Piecewise((0, x < 1), (unit, True))
    slider = mc.newton([0, -unit], [x, y], initial={v: 1}, events=[mc.Impact(y - step)])
    with pytest.raises(mc.IntegrationError, match="jumped"):
        mc.simulate(slider, 2)
    poles = first_order(1, events=[mc.Event(unit * sp.tan(math.pi * x / 44))])
    close(mc.simulate(poles, 100).events[0].t, [22, 44, 66, 88], 1e-9)


@pytest.mark.parametrize("length", [1e-20, 1e20])
@pytest.mark.parametrize("guess", [{}, {y: -1}], ids=str)
def test_a_constrained_start_in_any_units(length, guess):
    rod = [x**2 + y**2 - length**2]
    model = mc.newton([0, -length], [x, y], constraints=rod, initial={x: 0.6 * length}, guess=guess)
    close(model.y0[1] / length, -0.8)
    close(np.hypot(*mc.newton([0, -1], [x, y], constraints=rod, guess=guess).y0[:2]) / length, 1)


def hanging_pair(heavy):
    rods = {"top": x + 1, "lower": y - x + 1}
    return mc.lagrangian(
        (v**2 + heavy * y.diff() ** 2) / 2 - x - heavy * y, [x, y], constraints=rods
    )


def test_a_light_body_holds_a_heavy_one():
    close(mc.simulate(hanging_pair(1e10), 1).reaction("top")[:, 0], 1e10 + 1)
    with pytest.warns(RuntimeWarning, match="Masses differ"):
        mc.simulate(hanging_pair(1e14), 1)


@pytest.mark.parametrize("way", [{}, {"dt": 1e-4}], ids=str)
def test_a_ball_keeps_its_height_on_a_late_clock(way):
    ball = particle(-9.81, 1e-6, events=[mc.Impact(x)])
    height, speed = mc.simulate(ball, (1.8e9, 1.8e9 + 1), **way).final
    close((height + speed**2 / (2 * 9.81)) / 1e-6, 1, 1e-6)


def test_and_in_single_precision_at_the_end_of_an_hour():
    game = CExport(particle(-9.81, events=[mc.Impact(x)]), dtype="float32")
    time, state = 3540, [0.01, 0]
    for _ in range(3600):
        time, state, _ = game.advance(time, state, time + 1 / 60, 1 / 60)
    close((state[0] + state[1] ** 2 / (2 * 9.81)) / 0.01, 1, 0.01)


def test_single_precision_warns_of_its_range(tmp_path):
    cube = (x**2 + y**2) ** 1.5
    orbit = mc.newton(
        [-k * x / cube, -k * y / cube], [x, y], params={k: 1.3e20}, initial={x: 1.5e13}
    )
    for model in (particle(k, params={k: 1e-50}), particle(1e-50 * t), orbit):
        with pytest.warns(RuntimeWarning, match="float32 holds only"):
            mc.export(model, tmp_path / "m.c", dtype="float32")
    mc.export(orbit.replace(initial={x: 1.5e9}), tmp_path / "m.c", dtype="float32")


def test_a_jump_of_the_energy_is_noticed_in_small_units():
    with pytest.warns(UserWarning, match="energy jumps"):
        mc.lagrangian(1e-30 * v**2 - 1e-19 * sp.Heaviside(x - 1e-10), x)


@given(units, units)
def test_a_fit_from_zero_in_any_units(length, time):
    times = np.linspace(0, 10, 200)
    swing = np.exp(-0.1 * times) * np.sin(math.sqrt(0.99) * times) / math.sqrt(0.99)
    params = {k: 0, second: time}
    model = particle(-x / second**2 - k * v, 0, 0.5 * length / time, params=params)
    result = mc.fit(model, {"t": times * time, "x": swing * length}, [k, x, v])
    assert result.ok
    close(
        list(result.values.values()) * np.array([time, 1 / length, time / length]),
        [0.2, 0, 1],
        1e-6,
    )
