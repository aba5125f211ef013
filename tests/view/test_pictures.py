"""Plots, animations, and the live page in a real browser."""

import math

import numpy as np
import pytest
import sympy as sp
from matplotlib import pyplot
from PIL import Image, ImageSequence

import modelc as mc
from tests.support import MODELS, close, need, particle, run, t, v, x

PENDULUM = mc.load("pendulum")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_time_series_phase_portrait_and_path():
    result = mc.simulate(PENDULUM, 2, dt=0.01)
    for ax, labels, data in [
        (result.plot(), ("t", "theta"), (result.t, result["theta"])),
        (result.plot("theta_dot", x="theta"), ("theta", "theta_dot"), result.y.T),
        (result.plot("bob"), ("x", "y"), (np.sin(result["theta"]), -np.cos(result["theta"]))),
    ]:
        assert (ax.get_xlabel(), ax.get_ylabel()) == labels
        close(ax.lines[0].get_data(), data)


def test_long_adaptive_steps_are_drawn_on_the_interpolant():
    (curve,) = mc.simulate(particle(-x, 1), 20).plot().collections[0].get_segments()
    assert len(curve) > 1000
    close(curve[:, 1], np.cos(curve[:, 0]), 1e-8)


def test_sweeps_are_curves_or_heat_maps():
    speeds, angles = np.linspace(5, 9, 4), np.linspace(0.2, 1.2, 3)
    curve = mc.sweep(mc.load("projectile"), 10, params={"v0": speeds}).plot("x")
    close(curve.lines[0].get_data(), (speeds, speeds**2 / 9.81))
    ax = mc.sweep(mc.load("projectile"), 10, params={"v0": speeds[:, None], "angle": angles}).plot(
        "t_final"
    )
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("v0", "angle")
    close(
        np.ravel(ax.collections[0].get_array()), np.outer(np.sin(angles), 2 * speeds / 9.81).ravel()
    )


def test_names_are_not_read_as_tex():
    q = sp.Function(r"$\bad{$")(t)
    ax = mc.simulate(mc.newton(1, q), 1).plot()
    ax.figure.canvas.draw()
    assert "bad" in ax.get_ylabel()


@pytest.mark.parametrize("model", [PENDULUM, particle(-x, 1)], ids=["points", "no points"])
def test_gif_and_inline_animations(tmp_path, model):
    result = mc.simulate(model, 2)
    with Image.open(result.animate(tmp_path / "film.gif", seconds=0.4)) as film:
        assert film.n_frames == 10
    assert result.animate(seconds=0.1)._repr_html_().startswith("<img")


@pytest.mark.parametrize("fps", [7, 30, 60])
def test_a_gif_takes_its_time_at_any_frame_rate(tmp_path, fps):
    path = mc.simulate(mc.load("pendulum"), 1).animate(tmp_path / "a.gif", seconds=1, fps=fps)
    with Image.open(path) as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert sum(delays) == 1000 and min(delays) >= 20 and len(delays) == min(fps, 50)


def test_mp4(tmp_path):
    need("ffmpeg")
    path = mc.simulate(PENDULUM, 2).animate(tmp_path / "film.mp4", seconds=0.4)
    assert "nb_frames=10" in run(need("ffprobe"), "-show_streams", path)


def test_a_missing_encoder_leaves_the_old_file(tmp_path, monkeypatch):
    (tmp_path / "film.mp4").write_text("old")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(mc.ModelError, match="ffmpeg"):
        mc.simulate(PENDULUM, 1).animate(tmp_path / "film.mp4")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a model's page. `frames(count, milliseconds)` in it drives the animation by hand."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url),
    )

    def open_page(model, live=False, **options):
        if not live:
            page.add_init_script("""
                window.clock = 0;
                window.requestAnimationFrame = (callback) => { window.pending = callback; };
                window.frames = (count, length) => {
                    while (count--) window.pending(window.clock += length);
                };
            """)
        page.goto(mc.export(model, tmp_path / "page.html", **options).as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


@pytest.mark.parametrize("name", MODELS)
def test_every_models_page_shows_the_true_motion(visit, name):
    model = mc.load(name)
    page = visit(model)
    time, state = page.evaluate("frames(30, 20), [now.t, [...now.y]]")
    assert time > 0 and page.inner_text("#message") == ""
    close(state, mc.simulate(model, time).final, 1e-4)
    assert page.locator("math").count() >= len(model.coordinates) or name in (
        "chain",
        "sun_earth_moon",
    )


def test_the_page_runs_by_itself_and_obeys_the_keyboard(visit):
    page = visit(PENDULUM, live=True)
    page.wait_for_function("now.t > 0.1")
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Play"
    for key in "r+ff":
        page.keyboard.press(key)
    assert page.evaluate("[now.t, camera.zoom, names[camera.follow]]") == [0, 2, "bob"]


def test_the_frame_rate_changes_no_number(visit):
    page = visit(mc.load("double_pendulum"))
    fast, slow = (
        page.evaluate(f"reset(), frames({n}, {ms}), [...history[200].y]")
        for n, ms in ((300, 7), (60, 41))
    )
    assert fast == slow


def test_sliders_change_the_motion_of_a_model_without_points(visit):
    k = sp.Symbol("k")
    page = visit(particle(-k * x, 1, params={k: 1}), sliders={k: (0, 50)}, dt=0.001)
    page.get_by_label("k", exact=True).fill("25")
    page.get_by_label("x", exact=True).fill("-2")
    time, place = page.evaluate("frames(20, 20), [now.t, now.y[0]]")
    close(place, -2 * math.cos(5 * time), 1e-9)


@pytest.mark.parametrize(
    "model, words",
    [(mc.load("projectile"), "Stopped at t = 2.883"), (particle(2 * x**3, 1, 1), "blew up")],
)
def test_the_page_says_why_it_stopped(visit, model, words):
    page = visit(model, dt=0.01)
    page.evaluate("frames(200, 30)")
    assert words in page.inner_text("#message")


def test_the_page_fits_a_phone(visit):
    page = visit(mc.load("double_pendulum"))
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("frames(2, 20), document.documentElement.scrollWidth") <= 340


def test_hostile_names_stay_text(visit):
    attack = "</script><img src=x onerror=window.hacked=1><!--<script>@model@"
    k = sp.Symbol(attack)
    page = visit(
        particle(
            -k * x,
            1,
            params={k: 4},
            name=attack,
            points={attack: (x, v)},
            events={attack: mc.Event(x, terminal=True)},
        )
    )
    close(page.evaluate("frames(60, 30), now.t"), math.pi / 4, 1e-6)
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert attack in page.inner_text("#message")
