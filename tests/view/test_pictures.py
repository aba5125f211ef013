"""Plots and films."""

import numpy as np
import pytest
import sympy as sp
from matplotlib import pyplot
from PIL import Image, ImageSequence

import modelc as mc
from tests.support import close, need, particle, run, t, x, y, z

PENDULUM = mc.load("pendulum")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_time_series_phase_portrait_and_path():
    result = mc.simulate(PENDULUM, 2, dt=0.01)
    for ax, labels, data in [
        (result.plot(), ("t", "θ: angle, rad"), (result.t, result["theta"])),
        (result.plot("theta_dot", x="theta"), ("θ: angle, rad", "θ̇"), result.y.T),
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
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("v₀: launch speed, m/s", "angle: elevation, rad")
    close(
        np.ravel(ax.collections[0].get_array()), np.outer(np.sin(angles), 2 * speeds / 9.81).ravel()
    )


def test_axes_are_named_as_in_a_textbook():
    result = mc.simulate(mc.load("double_pendulum"), 1)
    ax = result.plot("theta1_dot", x=result.model.symbols["theta2_dot"] ** 2)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("θ̇₂²", "θ̇₁")
    legend = [text.get_text() for text in result.plot().get_legend().get_texts()]
    assert legend == ["θ₁: upper angle, rad", "θ₂: lower angle, rad"]


def test_an_old_matplotlib_gets_its_dots_as_mathematics(monkeypatch):
    monkeypatch.setattr("matplotlib.__version_info__", (3, 7))
    ax = mc.simulate(PENDULUM, 1).plot("theta_dot")
    ax.figure.canvas.draw()
    assert ax.get_ylabel() == r"$\mathregular{\dot{θ}}$"


def test_styles_go_to_matplotlib():
    model = particle(-sp.Symbol("k") * x, 1, params={"k": 1}, events={"zero": mc.Event(x)})
    result, ks = mc.simulate(model, 5), np.array([1.0, 2, 3])
    data = {"t": result.t, "x": np.cos(result.t)}
    for drawn in [result, mc.sweep(model, 1, params={"k": ks}), mc.fit(model, data, ["k"])]:
        line = drawn.plot(color="red", lw=3, ls="--").lines[-1]
        assert (line.get_color(), line.get_linewidth(), line.get_linestyle()) == ("red", 3, "--")
    (line,) = result.plot(marker="o").lines
    close(line.get_xdata()[:: line.get_markevery()], result.t)
    assert mc.compare(model, 1, ["rk4"], dt=0.1).plot(alpha=0.3).lines[-1].get_alpha() == 0.3
    assert result.events["zero"].plot(s=77, lw=1).collections[0].get_sizes() == [77]
    grid = mc.sweep(model, 1, params={"k": ks[:, None]}, initial={x: ks})
    assert grid.plot(cmap="magma").collections[0].get_cmap().name == "magma"


def test_a_label_names_one_curve_and_follows_the_names_of_several():
    def legend(ax):
        return [text.get_text() for text in ax.get_legend().get_texts()]

    assert legend(mc.simulate(PENDULUM, 1).plot(label="first")) == ["first"]
    methods = mc.compare(PENDULUM, 1, ["heun", "rk4"], dt=0.1)
    assert legend(methods.plot(label="first")) == ["reference", "heun, first", "rk4, first"]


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


def coloured(path, frame):
    """The rows and columns of the pixels in the first body's amber."""
    with Image.open(path) as film:
        film.seek(frame)
        red, _, blue = np.moveaxis(np.asarray(film.convert("RGB"), dtype=int), -1, 0)
    return np.nonzero(red - blue > 90)


def test_a_film_paints_shapes_to_scale(tmp_path):
    model = particle(0, 0, 1, shapes=[mc.Box((0, 0), (2, 1), x * np.pi / 2)])
    path = mc.simulate(model, 1).animate(tmp_path / "a.gif", seconds=0.2)
    for frame, ratio in ((0, 2), (4, 0.5)):
        rows, columns = coloured(path, frame)
        assert np.ptp(columns) / np.ptp(rows) == pytest.approx(ratio, rel=0.03)


@pytest.mark.parametrize("place", [(x, 0), (x, 0, 0.5)], ids=["flat", "in space"])
def test_a_film_keeps_a_travelling_body_large_and_in_sight(tmp_path, place):
    model = particle(0, 0, 100, points={"ball": place}, shapes=[mc.Disc("ball", 0.5)])
    path = mc.simulate(model, 10).animate(tmp_path / "a.gif", seconds=0.2)
    assert np.ptp(coloured(path, 4)[0]) > 25


def test_a_film_shows_the_whole_of_a_flight_that_ends(tmp_path):
    stop = [mc.Event(x - 100, terminal=True)]
    model = particle(0, 0, 1, events=stop, points={"ball": (x, 0)}, shapes=[mc.Disc("ball", 2)])
    path = mc.simulate(model, 200).animate(tmp_path / "a.gif", seconds=0.2)
    assert np.ptp(coloured(path, 0)[1]) == pytest.approx(4 / 104 * 492, abs=4)


def test_a_film_keeps_bodies_that_part(tmp_path):
    shapes = [mc.Box((x, 0), 1), mc.Box((x / 2, 2), 1)]
    path = mc.simulate(particle(0, 0, 10, shapes=shapes), 9).animate(
        tmp_path / "a.gif", seconds=0.2
    )
    assert np.ptp(coloured(path, 4)[1]) > 450


def test_what_is_nearer_is_larger(tmp_path):
    model = mc.newton([0, 0, 0], [x, y, z], initial={y.diff(): 1}, shapes=[mc.Disc((x, y, z), 1)])
    path = mc.simulate(model, 3).animate(tmp_path / "a.gif", seconds=0.2)
    assert len(coloured(path, 0)[0]) > 1.2 * len(coloured(path, 4)[0])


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
