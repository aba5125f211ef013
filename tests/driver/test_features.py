"""Pulses, walls and guards of any shape, width and place, against their exact integrals."""

import math

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import modelc as mc
from tests.support import ADAPTIVE, close, every_export, first_order, particle, t, v, x, y

each_method = pytest.mark.parametrize("method", ADAPTIVE)
each_but_taylor = pytest.mark.parametrize("method", ["dopri5", "dop853", "radau"])
ROOT_PI = math.sqrt(math.pi)

# Each has its peak of 1 at 0. Then its area, and whether it is smooth.
SHAPES = {
    "gaussian": (lambda s: sp.exp(-(s**2)), ROOT_PI, True),
    "expanded": (lambda s: sp.exp(-sp.expand((s + 1) ** 2) + 2 * s + 1), ROOT_PI, True),
    "flat-topped": (lambda s: sp.exp(-(s**4)), 2 * math.gamma(1.25), True),
    "sech": (lambda s: sp.cosh(s) ** -2, 2, True),
    "rational": (lambda s: (1 + s**2) ** -4, 5 * math.pi / 16, True),
    "root": (lambda s: (1 + s**2) ** -3.5, 16 / 15, True),
    "tanh": (
        lambda s: (sp.tanh(s + 1) - sp.tanh(s - 1)) / (2 * math.tanh(1)),
        2 / math.tanh(1),
        True,
    ),
    "erf": (lambda s: (sp.erf(s + 1) - sp.erf(s - 1)) / (2 * math.erf(1)), 2 / math.erf(1), True),
    "power of two": (lambda s: 2 ** (-(s**2)), ROOT_PI / math.sqrt(math.log(2)), True),
    "laplace": (lambda s: sp.exp(-abs(s)), 2, False),
    "tent": (lambda s: (1 - abs(s) + abs(1 - abs(s))) / 2, 1, False),
    "cap": (lambda s: sp.Max(0, 1 - s**2), 4 / 3, False),
    "box": (lambda s: sp.Piecewise((1, s**2 < 1), (0, True)), 2, False),
    "table": (lambda s: mc.interpolate(s, [-1, 0, 2], [0, 1, 0]), 1.5, False),
}
shapes = st.sampled_from(sorted(SHAPES))
places, widths = st.floats(20, 80), st.floats(-4, -0.5).map(lambda e: 10**e)
centre, width = sp.symbols("centre width")


def bump(shape, of):
    return SHAPES[shape][0]((of - centre) / width)


def loss(shape, place, size):
    """What a formula loses if it is multiplied out, and a step at a table's corner."""
    return {"expanded": 3e-14 * (place / size) ** 2, "table": 2e-5}.get(shape, 0)


def allowed(method, shape):
    return method if method != "taylor" or SHAPES[shape][2] else None


@given(shapes, places, widths, st.sampled_from(ADAPTIVE), st.sampled_from([t, x]), st.booleans())
def test_a_pulse_has_its_area(shape, place, size, method, of, is_backward):
    model = first_order(1, bump(shape, of) / width, params={centre: place, width: size})
    span = (100, 0) if is_backward else (0, 100)
    run = mc.simulate(model, span, method=allowed(method, shape), initial=[span[0], 0])
    close(abs(run.final[1]), SHAPES[shape][1], 1e-6 + loss(shape, place, size))


@given(shapes, places, widths, st.sampled_from(ADAPTIVE))
def test_a_wall_turns_back_what_has_too_little_energy(shape, place, size, method):
    """A force of this shape takes its area from v²/2."""
    model = particle(
        -bump(shape, x) / (width * SHAPES[shape][1]), params={centre: place, width: size}
    )
    runs = mc.sweep(model, 200, method=allowed(method, shape), initial={v: [1, 2]})
    # The position may be off by rtol of itself, which counts against the wall's width.
    close(
        runs.final[:, 1],
        [-1, math.sqrt(2)],
        1e-6 + 1e-10 * place / size + loss(shape, place, size),
    )


@given(shapes, places, widths, st.sampled_from([{}, {"method": "radau"}, {"dt": 7}]))
def test_a_narrow_guard_fires_on_both_flanks(shape, place, size, way):
    events = [mc.Event(bump(shape, x) - 0.4)]
    run = mc.simulate(
        first_order(1, events=events, params={centre: place, width: size}), 100, **way
    )
    first, second = run.events[0].t
    assert place - 2 * size < first < place < second < place + 2 * size


@each_method
def test_a_kick_sets_an_oscillator_swinging(method):
    run = mc.simulate(particle(-x + sp.exp(-((t - 50) ** 2))), 100, method=method)
    close(np.hypot(*run.final), ROOT_PI * math.exp(-0.25), 1e-7)


@each_method
def test_walls_from_afar(method):
    hill = mc.lagrangian(v**2 / 2 - 10 * sp.exp(-(x**2)), x, initial={v: 1})
    starts = {x: -np.arange(10.0, 101)}
    close(mc.sweep(hill, 200, method=method, initial=starts).final[:, 1], -1, 1e-7)
    steep = mc.lagrangian(v**2 / 2 - x**-12, x, initial={x: 1000, v: -1})
    close(mc.simulate(steep, 1e4, method=method).final[1], 1, 1e-7)


@each_method
def test_a_pulse_that_starts_and_ends_at_zero(method):
    for rate, area in [(t * sp.exp(-(t**2)), 0.5), (t / (1 + t**2) ** 5, 0.125)]:
        close(mc.simulate(first_order(rate), 1e4, method=method).final, area, 1e-7)
    close(mc.simulate(first_order(t**8 * (1 - t) ** 8), 1, method=method).final * 218790, 1, 1e-7)


@each_method
@pytest.mark.parametrize("shape", ["sech", "cap", "table"])
def test_a_pulse_a_millionth_of_the_run(method, shape):
    model = first_order(1, bump(shape, x) / width, params={centre: 20, width: 1e-4})
    close(mc.simulate(model, 100, method=allowed(method, shape)).final[1], SHAPES[shape][1], 1e-6)


@each_method
def test_pulses_where_a_wave_or_a_long_polynomial_touches_zero(method):
    end = 20.5 * math.pi
    run = mc.simulate(first_order((1 + 1e12 * sp.sin(t) ** 2) ** -2), end, method=method)
    close(run.final * 2e6 / end, 1, 1e-6)
    square = sp.expand(((t - 1) * (t - 3) * (t - 9)) ** 2)
    slopes = np.array([16, 12, 48])  # of the cubic at its roots
    run = mc.simulate(first_order(sp.exp(-100.0 * square)), 20, method=method)
    close(run.final / (ROOT_PI / 10 / slopes).sum(), 1, 1e-4)


@each_but_taylor
def test_pulses_that_repeat(method):
    model = first_order(5 * sp.exp(-25 * (sp.Mod(t, 10) - 5) ** 2))
    close(mc.simulate(model, 1000, method=method).final, 100 * ROOT_PI, 1e-7)


@each_but_taylor
def test_abs_mod_and_floor_of_a_state(method):
    tent = particle(-10 * (1 - abs(x) + abs(1 - abs(x))), -20, 1)
    close(mc.simulate(tent, 40, method=method).final[1], -1, 1e-7)
    close(mc.simulate(first_order(10, sp.Mod(x, 1)), 1000, method=method).final[1], 500, 1e-8)
    far = first_order(10, sp.Mod(x, 1), start=[1e7])
    close(mc.simulate(far, 10, method=method).final[1], 5, 1e-6)
    close(mc.simulate(first_order(-1, sp.floor(x)), 10, method=method).final[1], -55, 1e-9)
    settles = first_order(-sp.floor(x) - 0.5, start=[2.5])
    close(mc.simulate(settles, 10, method=method, max_steps=200).final, 0, 1e-9)


@each_method
def test_narrow_guards(method):
    window = sp.Piecewise((1, (x > 37) & (x < 42)), (-1, True))
    events = [mc.Event(1 / (1 + (x - 37) ** 2) ** 8 - 0.5), mc.Event(window)]
    run, half = (
        mc.simulate(first_order(1, events=events), 100, method=method),
        (2**0.125 - 1) ** 0.5,
    )
    close([run.events[0].t, run.events[1].t], [[37 - half, 37 + half], [37, 42]])


@each_but_taylor
@pytest.mark.parametrize("size", [1, 0.01])
def test_a_body_breaks_away_gently(method, size):
    pulse = 2 * sp.exp(-(((t - 5.3) / size) ** 2))
    close(
        mc.simulate(particle(pulse - sp.sign(v)), 20, method=method).final[0] / size**2,
        1.772862,
        1e-6,
    )


@each_but_taylor
def test_a_thin_wall_from_a_table(method):
    wall = mc.lagrangian(v**2 / 2 - mc.interpolate(x, [-1e-3, 0, 1e-3], [0, 10, 0]), x)
    runs = mc.sweep(wall, 200, method=method, initial={x: [-10, -55, -100], v: 1})
    close(runs.final[:, 1], -1, 1e-5)


@each_but_taylor
@pytest.mark.parametrize("bits", [24, 40])
def test_stairs_too_fine_to_matter_are_not_located(method, bits):
    model = particle(-sp.floor(x * 2**bits + 0.5) / 2**bits, 1)
    close(mc.simulate(model, 10, method=method, max_steps=100_000).final[0], math.cos(10), 1e-7)


@each_method
def test_a_comb_loses_no_tooth(method):
    from scipy.special import i0e

    comb = first_order(sp.exp(-((sp.sin(t) / width) ** 2)) / width, params={width: 1})
    sizes = np.geomspace(1e-5, 1e-2, 16)
    runs = mc.sweep(comb, 30 * math.pi, method=method, params={width: sizes}, initial={x: 1})
    close(runs.final[:, 0], 1 + 30 * math.pi * i0e(0.5 / sizes**2) / sizes, 1e-6)


@each_but_taylor
def test_a_very_stiff_wall_after_a_long_flight(method):
    wall = particle(-1e12 * sp.Max(0, x), -1e4, 1)
    close(mc.simulate(wall, 2e4, method=method).final[1], -1, 1e-5)


@each_but_taylor
def test_a_bump_in_a_gap(method):
    events = [mc.Impact(y - 1 / (1 + (x - 370) ** 2))]
    model = mc.newton([0, 0], [x, y], initial={v: 1, y: 0.5}, events=events)
    close(mc.simulate(model, 1000, method=method).events[0].t, [369])


@each_but_taylor
def test_a_pulse_frees_what_is_held(method):
    pulse = 2 * sp.exp(-((t - 37) ** 2))
    close(mc.simulate(particle(pulse - sp.sign(v)), 100, method=method).final[0], 1.772862, 1e-6)
    resting = particle(pulse - 1, events=[mc.Impact(x, restitution=0)])
    top = mc.simulate(resting, 100, method=method, t_eval=np.linspace(37, 41, 4001))[x].max()
    close(top, 1.772862, 1e-6)


@each_method
def test_a_pair_potential_of_short_range(method):
    places = [[0, 0], [500, 0], [0, 300]]
    speeds = [[1, 0], [-1, 0], [0, 0]]
    bodies = mc.particles([1] * 3, places, speeds, potential=lambda r, a, b: 9 * sp.exp(-(r**2)))
    close(mc.simulate(bodies, 600, method=method).final[6:10], [-1, 0, 1, 0], 1e-7)


def test_a_bump_in_a_wire_or_in_the_inertia():
    bump = sp.exp(-((x - 50) ** 2))
    bead = mc.newton([0, -1], [x, y], constraints=[y - bump], initial={x: 0, v: 1})
    close(mc.simulate(bead, 100).final[2], -1, 1e-7)
    thick = mc.lagrangian((1 + bump) ** 2 * v**2 / 2, x, initial={v: 1})
    close(mc.simulate(thick, 100).final[0], 100 - ROOT_PI, 1e-7)


@every_export
def test_exports_feel_a_faint_pulse_and_see_a_narrow_guard(export):
    events = [mc.Event(sp.exp(-((t - 80) ** 2)) - 1 / math.e, terminal=True)]
    model = particle(1e-20 * sp.exp(-((t - 50) ** 2)), events=events)
    time, state, _ = export(model, method="dop853").advance(0, model.y0, 100, 0)
    close([time, *state / 1e-20], [79, 29 * ROOT_PI, ROOT_PI], 1e-7)


def test_a_fit_feels_a_pulse():
    times = np.linspace(0, 100, 41)
    data = {"t": times, "x": [1.5 * ROOT_PI * (1 + math.erf((s - 51) * 100)) / 200 for s in times]}
    model = first_order(width * sp.exp(-((100 * (t - 51)) ** 2)), params={width: 1})
    close(mc.fit(model, data, [width]).values[width], 1.5, 1e-6)


@each_method
def test_a_formula_that_breaks_down_where_the_motion_does_not(method):
    from scipy.special import sici

    model = first_order(1, sp.sin(x) / x, (1 - sp.cos(x)) / x**2, start=[-5])
    sine, rest = sici([5, 6])[0].sum(), (1 - math.cos(5)) / 5 + (1 - math.cos(6)) / 6
    close(mc.simulate(model, 11, method=method, max_steps=2000).final, [6, sine, sine - rest], 1e-7)


@each_method
@pytest.mark.parametrize("rate", [1 / (1 - t) ** 2, 1e-40 / (1 - t), sp.tan(t)], ids=str)
def test_no_step_passes_a_pole(method, rate):
    with pytest.raises(mc.IntegrationError, match="step size vanished"):
        mc.simulate(first_order(rate), 2, method=method)
