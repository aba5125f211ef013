"""The shipped models against closed forms and published values."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy.special import ellipk

import modelc as mc
from tests.support import MODELS, close, floats, problem, x, y


@pytest.mark.parametrize("options", [{"dt": 1e-3}, {"rtol": 1e-12}])
def test_large_swings_have_the_period_of_the_elliptic_integral(options):
    period = 4 * ellipk(math.sin(1.5) ** 2) / math.sqrt(9.81)
    run = mc.simulate(
        mc.load("pendulum"), period, initial={"theta": 3}, t_eval=[period / 4, period], **options
    )
    close(run["theta"], [0, 3], 1e-9)


def test_damped_spring():
    run, w = mc.simulate(mc.load("spring"), 5, dt=1e-4), math.sqrt(400 - 0.125**2)
    close(
        run["x"],
        np.exp(-0.125 * run.t) * (np.cos(w * run.t) + 0.125 / w * np.sin(w * run.t)),
        1e-10,
    )


@pytest.mark.parametrize("options", [{"dt": 0.07}, {}])
def test_projectile_lands_at_its_range(options):
    run = mc.simulate(mc.load("projectile"), 10, params={"angle": 0.5}, **options)
    close([run.t_final, run.final[0]], [40 * math.sin(0.5) / 9.81, 400 * math.sin(1) / 9.81])
    assert (run.event, run.t[-1]) == ("landing", run.t_final)


def test_vertical_shot_with_drag():
    run = mc.simulate(mc.load("projectile_drag"), 10, params={"angle": math.pi / 2})
    close(run.final[3], -20 / math.sqrt(1 + 0.02 * 400 / 9.81), 1e-7)


def test_keplers_third_law():
    model = mc.load("kepler").replace(params={"a": 4, "GM": 2})
    close(mc.simulate(model, 2 * math.pi * math.sqrt(32), dt=1e-3).final, model.y0, 1e-10)


def test_figure_eight_closes():
    model = mc.load("figure_eight")
    close(
        mc.simulate(model, float(problem("figure_eight")["period"]), dt=1e-3).final, model.y0, 1e-9
    )


def test_sidereal_month_and_year():
    data, model = problem("sun_earth_moon"), mc.load("sun_earth_moon")
    run = mc.simulate(model, 7400, dt=0.02)
    sun, earth, moon = run.y[:, :9].reshape(-1, 3, 3).transpose(1, 0, 2)
    barycentre = earth + (moon - earth) / (1 + data["earth_moon_mass_ratio"])
    pole = np.cross(*(barycentre - sun)[[0, 4000]])
    across = np.cross(pole, [1, 0, 0])
    plane = [axis / np.linalg.norm(axis) for axis in (np.cross(across, pole), across)]
    for orbit, turns, period in (
        (moon - earth, 267, "sidereal_month_days"),
        (barycentre - sun, 20, "sidereal_year_days"),
    ):
        angle = np.unwrap(np.arctan2(orbit @ plane[1], orbit @ plane[0]))
        assert np.interp(angle[0] + 2 * math.pi * turns, angle, run.t) / turns == pytest.approx(
            float(data[period]), rel=1e-5
        )


@pytest.mark.parametrize("method", ["dop853", "taylor", "dopri5"])
def test_pleiades(method):
    data = problem("pleiades")
    places, speeds = np.c_[data["x0"], data["y0"]], np.c_[data["vx0"], data["vy0"]]
    model = mc.particles(data["masses"], places, speeds, potential=lambda r, a, b: -a * b / r)
    reference = [
        floats([data["reference"][a], data["reference"][b]]).T
        for a, b in (("x", "y"), ("vx", "vy"))
    ]
    close(
        mc.simulate(model, 3, method=method, rtol=1e-13, atol=1e-14).final,
        np.ravel(reference),
        1e-9,
    )


@pytest.mark.parametrize("method", ["dop853", "taylor"])
def test_arenstorf_orbits_close(method):
    data = problem("arenstorf")
    mu = float(data["mu"])
    gravity = (1 - mu) / sp.sqrt((x + mu) ** 2 + y**2) + mu / sp.sqrt((x - 1 + mu) ** 2 + y**2)
    model = mc.lagrangian(((x.diff() - y) ** 2 + (y.diff() + x) ** 2) / 2 + gravity, [x, y])
    for orbit in data["orbits"]:
        start = floats([data["x0"], 0, 0, orbit["vy0"]])
        close(
            mc.simulate(
                model, float(orbit["period"]), method=method, rtol=1e-13, atol=1e-14, initial=start
            ).final,
            start,
            1e-7,
        )


def test_rolling_disc_follows_its_closed_form():
    run = mc.simulate(mc.load("rolling_disc"), 10)
    close(run["spin_dot"], 2 + 2 * 9.81 * math.sin(0.2) / (3 * 0.3) * (np.cos(run.t) - 1), 1e-7)


def test_slider_crank_follows_its_kinematics():
    run = mc.simulate(mc.load("slider_crank"), 5)
    close(run["x"], 0.3 * np.cos(run["theta"]) + np.sqrt(1 - (0.3 * np.sin(run["theta"])) ** 2))


def test_the_tumbling_box_ends_on_a_side():
    model = mc.load("tumbling_box")
    final = mc.simulate(model, model.duration).final
    turns = round(final[2] / (math.pi / 2))
    close(final[1:], [0.25 if turns % 2 else 0.15, turns * math.pi / 2, 0, 0, 0])


def test_the_compass_walker_settles_into_its_published_gait():
    """Garcia, Chatterjee, Ruina and Coleman (1998), on a slope of 0.009."""
    strikes = mc.simulate(mc.load("compass_walker"), 200).events["strike"]
    angle, spin = strikes["theta"][-1], strikes["theta_dot"][-1]
    close([-angle, spin * math.cos(2 * angle)], [0.2003109, -0.1998325], 1e-7)


def test_the_servo_holds_its_target_against_gravity():
    final = mc.simulate(mc.load("servo"), 20).final
    current = 0.5 * 9.81 * 0.3 * math.sin(2) / 0.5
    close(final[[0, 1, 2, 4]], [2, 0, current, 2 * current], 1e-8)


LOSSY = ("spring", "driven_pendulum", "projectile_drag", "bouncing_ball")
LOSSY += ("tumbling_box", "compass_walker", "servo")


@pytest.mark.parametrize("name", [name for name in MODELS if name not in LOSSY])
def test_energy_is_kept(name):
    model = mc.load(name)
    energy = mc.simulate(model, model.duration, rtol=1e-11).energy
    assert np.ptp(energy) <= 1e-8 * (abs(energy[0]) if name != "chain" else 1)
