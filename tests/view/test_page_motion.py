"""The live page shows the true motion, or says that it does not."""

import math

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.exporting.sliders import sliders_of
from tests.support import MODELS, close, first_order, k, particle, t, x, y, z


def typed(page, name, value):
    field = page.get_by_label(f"{name}, typed", exact=True)
    field.fill(str(value))
    field.press("Enter")


@pytest.mark.parametrize("name", MODELS)
def test_every_models_page_shows_the_true_motion_and_fits_a_phone(visit, name):
    model = mc.load(name)
    page = visit(model)
    page.set_viewport_size({"width": 340, "height": 700})
    time, state = page.evaluate("runTo(duration / 6)")
    assert time > 0 and page.inner_text("#message") == ""
    close(state, mc.simulate(model, time, method="dop853", rtol=1e-11).final, 1e-6)
    assert model.description.split("\n")[0] in " ".join(page.inner_text("header").split())
    assert all(model.labels[parameter] for parameter in model.params)
    widths = "(all) => all.map((part) => part.scrollWidth - part.clientWidth)"
    overflows = page.eval_on_selector_all("html, .equations > div", widths)
    assert max(overflows) <= 1
    assert len(overflows) > len(model.coordinates) or name in ("chain", "sun_earth_moon")


@pytest.mark.parametrize("method, error", [("rk4", 1e-5), ("verlet", 1e-3), ("dopri5", 1e-5)])
def test_an_eccentric_orbit_follows_keplers_equation(visit, method, error):
    page = visit(mc.load("kepler"), method=method)
    page.get_by_label("e", exact=True).fill("0.95")
    time, state = page.evaluate("runTo(3 * Math.PI)")
    anomaly = 3 * math.pi
    for _ in range(9):
        anomaly = anomaly - (anomaly - 0.95 * math.sin(anomaly) - time) / 1.95
    close(state[:2], [math.cos(anomaly) - 0.95, math.sqrt(1 - 0.95**2) * math.sin(anomaly)], error)


def test_no_end_of_a_slider_breaks_the_figure_eights_energy(visit):
    drifts = visit(mc.load("figure_eight")).evaluate("""
        settings.sliders.flatMap((slider) => [slider.low, slider.high].map((end) => {
            changed.clear();
            changed.set(slider, end);
            reset();
            const energy = () => reference.energy(motion.now.t, motion.now.y, motion.params);
            const first = energy();
            while (motion.now.t < duration) finished(motion.advance());
            return energy() - first;
        }))
    """)
    assert len(drifts) == 32
    close(drifts, 0, 1e-4)


def test_a_pulse_between_two_steps_is_not_missed(visit):
    model = particle(1e5 * sp.exp(-((1e5 * (t - 0.3217)) ** 2)))
    close(visit(model).evaluate("runTo(0.5)")[1][1], math.sqrt(math.pi), 1e-6)
    page = visit(model, dt=0.01)
    assert page.evaluate("runTo(0.5)")[1][1] == 0 and "too coarse" in page.inner_text("#message")


def test_a_given_step_is_kept_and_judged(visit):
    page = visit(particle(-k * x, 1, params={k: 1}), method="euler", dt=1e-4)
    page.evaluate("runTo(1)")
    assert page.inner_text("#message") == ""
    typed(page, "k", 1e4)
    time, state = page.evaluate("runTo(1)")
    close(state[0], ((1 + 0.01j) ** round(time / 1e-4)).real, 1e-9)
    assert "The step 1e-4 is too coarse" in page.inner_text("#message")


def test_an_event_at_the_end_of_a_stretch_raises_no_doubt(visit):
    model = particle(0, 1, -1, events=[mc.Impact(x), mc.Impact(1 - x)])
    for options in ({"dt": 0.125}, {}):
        page = visit(model, **options)
        time, state = page.evaluate("runTo(4.5)")
        close(state, [5 - time, -1])
        assert page.inner_text("#message") == ""


def test_it_slows_down_and_says_so(visit):
    page = visit(particle(-1e12 * x, 1))
    time, place = page.evaluate("frames(20, 100), [motion.now.t, motion.now.y[0]]")
    assert 0 < time < 1 and "slowed" in page.inner_text("#pace")
    close(place, math.cos(1e6 * time), 1e-3)


def test_the_frame_rate_changes_no_number(visit):
    page = visit(mc.load("double_pendulum"))
    script = """([count, length]) => {
        for (reset(); samples.length <= 200;) frames(count, length);
        return [...samples[200].y];
    }"""
    assert page.evaluate(script, [30, 7]) == page.evaluate(script, [6, 41])


@pytest.mark.parametrize("options", [{}, {"dt": 0.01}, {"method": "dop853"}])
@pytest.mark.parametrize(
    "model, words",
    [
        (
            mc.load("projectile"),
            "t = 2.883 by the event “landing”, with x = 40.77, y = 0, x\u0307 = 14.14",
        ),
        (particle(-x, 1, events=[mc.Event(x, terminal=2)]), f"Stopped at t = {1.5 * math.pi:.4g}"),
        (particle(2 * x**3, 1, 1), "blew up"),
    ],
    ids=["landing", "second time", "blow-up"],
)
def test_the_page_says_why_it_stopped(visit, model, words, options):
    page = visit(model, **options)
    page.evaluate("runTo(6)")
    assert words in page.inner_text("#message")


def test_live_values_hold_states_and_outputs(visit):
    outputs = {"a": x.diff(t, 2), "twice": 2 * x}
    page = visit(particle(-10, 1.25, events=[mc.Impact(x - 1, 0)], outputs=outputs))
    values = page.locator(".values output").all_inner_texts
    page.evaluate("show()")
    assert values() == ["1.25", "0", "-10", "2.5"]
    page.evaluate("runTo(1)")
    assert values() == ["1", "0", "0", "2"]


def test_a_typed_value_may_not_break_an_assumption(visit):
    length = sp.Symbol("l", positive=True)
    page = visit(first_order(-x * sp.sqrt(length**2), start=[1], params={length: 1}))
    typed(page, "l", -1)
    assert "l was declared so that it cannot be -1" in page.inner_text("#message")


def test_a_state_that_is_zero_but_for_rounding_stalls_nothing(visit):
    model = first_order(
        sp.cos(t), sp.sin(x + 1) - sp.sin(x) * math.cos(1) - sp.cos(x) * math.sin(1) - y
    )
    page = visit(model)
    time, state = page.evaluate("runTo(3)")
    close(state, [math.sin(time), 0], 1e-7)
    assert time >= 3 and page.evaluate("motion.now.dt") > 1e-4


def test_a_small_motion_about_a_large_value_is_judged_by_itself(visit):
    model = first_order(20 * (y - 300), -20 * (x - 300), start=[300.1, 300])
    close(math.dist(visit(model, method="euler").evaluate("runTo(1)")[1], (300, 300)), 0.1, 1e-4)
    page = visit(model, dt=0.05)
    page.evaluate("runTo(1)")
    assert "too coarse" in page.inner_text("#message")


def conical_pendulum():
    start = {x: 0.6, y: 0, x.diff(): 0, y.diff(): 0.6 * 5}
    rod = x**2 + y**2 + z**2 - 1
    model = mc.newton([0, 0, -20], [x, y, z], constraints=[rod], initial=start, guess={z: -1})
    return model, lambda time: 0.6 * math.cos(5 * time)


def ball_in_a_groove():
    walls = [mc.Impact(y + side * 0.4 * x, 0.5) for side in (1, -1)]
    return mc.newton([0, -10], [x, y], initial={y: 0.5}, events=walls), lambda time: 0


def bead_on_a_turning_rod():
    model = mc.lagrangian(x.diff() ** 2 + 144 * x**2, x, initial={x: 1})
    return model, lambda time: math.cosh(12 * time)


@pytest.mark.parametrize("options", [{}, {"dt": 5e-4}])
@pytest.mark.parametrize("case", [conical_pendulum, ball_in_a_groove, bead_on_a_turning_rod])
def test_what_cancels_to_rounding_raises_no_alarm(visit, case, options):
    model, place = case()
    page = visit(model, **options)
    time, state = page.evaluate("runTo(2)")
    assert time >= 2 and page.inner_text("#message") == ""
    close(state[0], place(time), 1e-6)


@pytest.mark.parametrize("options", [{}, {"dt": 1 / 24_000}, {"method": "taylor"}])
def test_a_fast_oscillation_is_drawn_whole(visit, options):
    page = visit(particle(-((2 * math.pi * 240) ** 2) * x, 1), **options)
    places = page.evaluate("runTo(0.05), samples.map((s) => s.y[0])")
    assert min(places) < -0.95 and np.abs(np.diff(places)).max() < 0.5
    assert page.inner_text("#message") == ""


def test_the_state_before_a_reset_is_drawn(visit):
    saw = first_order(37, events=[mc.Event(x - 1, direction=1, reset={x: 0})])
    close(max(visit(saw).evaluate("runTo(0.2), samples.map((s) => s.y[0])")), 1)


def test_what_has_decayed_beyond_rounding_can_grow_again(visit):
    model = first_order(200 * (t - 1) * x + y - x, 200 * (t - 1) * y, start=[0, 1])
    page = visit(model)
    page.evaluate("runTo(1)")
    close(float(page.locator(".values output").last.inner_text()) / math.exp(-100), 1, 1e-2)
    time, state = page.evaluate("runTo(2)")
    close(state[1] / math.exp(100 * time * (time - 2)), 1, 1e-2)


def test_no_range_is_taken_from_rounding():
    model = particle(0.3 * 9.81 - k * x, 0.3 * 9.81 / 7 + 1e-16, params={k: 7})
    speed = sliders_of(model, 10, None)[-1]
    assert (speed.low, speed.high) == (-1, 1)


@pytest.mark.parametrize(
    "name, slider, allowed",
    [
        ("spring", "c", (0, 0.5)),
        ("spring", "m", (0.1, 2)),
        ("kepler", "e", (0, 0.95)),
        ("bouncing_ball", "y", (0, 2)),
        ("bouncing_ball", "e", (0, 1)),
        ("projectile", "y", (0, 10)),
        ("slider_crank", "l", (0.4, 2)),
        ("cart_pole", "M", (0.1, 2)),
    ],
)
def test_default_ranges_reach_zero_and_leave_out_impossible_starts(name, slider, allowed):
    model = mc.load(name)
    (found,) = (s for s in sliders_of(model, model.duration, None) if s.name == slider)
    assert np.allclose((found.low, found.high), allowed)
