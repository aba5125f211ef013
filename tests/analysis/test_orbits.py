import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.special import ellipk

import modelc as mc
from tests.support import close, first_order, particle, t, v, x, y, z

a = sp.Symbol("a")
VAN_DER_POL = particle(a * (1 - x**2) * v - x, params={a: 1})


@pytest.mark.parametrize("sign", [1, -1])
def test_a_limit_cycle_and_its_unstable_reverse(sign):
    orbit = pickle.loads(pickle.dumps(mc.periodic_orbit(VAN_DER_POL, {x: 2}, params={a: sign})))
    close(orbit.period, 6.6632868593, 1e-10)
    assert orbit.multipliers == pytest.approx(sorted([1, 8.59695e-4**sign])[::-1], rel=1e-6)
    assert orbit.stable == (sign > 0) and ("unstable" in repr(orbit)) == (sign < 0)
    close([orbit.trajectory.t_final, *orbit.trajectory.final], [orbit.period, *orbit.y0], 1e-8)


@pytest.mark.parametrize(
    "guess, options", [(2.02, {"params": {a: -1}}), (2, {"period": 1000})], ids=["escapes", "laps"]
)
def test_poor_first_estimates(guess, options):
    orbit = mc.periodic_orbit(VAN_DER_POL, {x: guess}, **options)
    assert orbit.period == pytest.approx(6.6632868593, 1e-10) and abs(orbit.y0[0] - 2.0086) < 0.01


def test_a_faint_instability():
    assert not mc.periodic_orbit(VAN_DER_POL, {x: 2}, params={a: -1e-7}).stable


def test_multipliers_from_a_close_pass():
    """Arenstorf's orbit, against variational equations under SciPy. Then Kepler's."""
    moon = 0.012277471
    pull = (1 - moon) / sp.sqrt((x + moon) ** 2 + y**2) + moon / sp.sqrt((x - 1 + moon) ** 2 + y**2)
    model = mc.lagrangian(((v - y) ** 2 + (y.diff() + x) ** 2) / 2 + pull, [x, y])
    orbit = mc.periodic_orbit(model, [0.994, 0, 0, -2.00158510637908])
    assert orbit.multipliers == pytest.approx([285.4037, 1, 1, 1 / 285.4037], 1e-6)
    with pytest.warns(RuntimeWarning, match="blurs"):
        orbit = mc.periodic_orbit(mc.load("kepler"), [0.001, 0, 0, np.sqrt(1999)])
    assert orbit.stable and orbit.multipliers.tolist() == [1] * 4


def test_a_run_from_y0_closes_under_a_clock():
    kicked = first_order(-x, events={"kick": mc.Every(1, reset={x: x + 1})})
    for options in ({"period": 1}, {"section": "kick"}):
        close(mc.periodic_orbit(kicked, {}, **options).y0, [1 / (np.e - 1)], 1e-9)


def test_a_cycle_in_polar_coordinates():
    orbit = mc.periodic_orbit(first_order(x * (1 - x**2), 1), [1.1, 0], period=2 * np.pi)
    close([orbit.y0[0], *orbit.multipliers], [1, 1, np.exp(-4 * np.pi)], 1e-9)


def test_the_shortest_orbit_of_lorenz():
    """Viswanath, Nonlinearity 16 (2003)."""
    model = first_order(10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3)
    orbit = mc.periodic_orbit(model, [-13.8, -19.6, 27])
    close([orbit.period, *orbit.multipliers[:2]], [1.558652211, 4.712947, 1], 1e-6)
    assert not orbit.stable


@pytest.mark.parametrize("damping", [0.2, -0.2])
def test_a_driven_spring(damping):
    orbit = mc.periodic_orbit(particle(sp.cos(2 * t) - x - damping * v), {}, period=np.pi)
    response = 1 / (-3 + 2j * damping)
    close(orbit.y0, [response.real, (2j * response).real], 1e-9)
    roots = np.roots([1, damping, 1])
    close(np.sort_complex(orbit.multipliers), np.sort_complex(np.exp(np.pi * roots)), 1e-8)
    assert orbit.stable == (damping > 0)


def test_the_simplest_walker():
    """Garcia, Chatterjee, Ruina and Coleman (1998)."""
    walker = mc.load("compass_walker")
    gait = mc.periodic_orbit(walker, {}, section="strike")
    close(gait.y0[[0, 2]], [0.2003109, -0.1998325], 1e-7)
    close(gait.advance["s"], 2 * np.sin(0.2003109), 1e-6)
    verdicts = [
        mc.periodic_orbit(walker, {}, section="strike", params={"gamma": slope}).stable
        for slope in (0.009, 0.015, 0.0152, 0.017)
    ]
    assert verdicts == [True, True, False, False]


@pytest.mark.parametrize("section", ["spoke", None])
def test_the_rimless_wheel(section):
    half, slope = np.pi / 8, 0.2
    kept = np.cos(2 * half)
    spoke = mc.Event(x - slope - half, direction=1, reset={x: slope - half, v: kept * v})
    wheel = particle(sp.sin(x), slope - half, 0.7, events={"spoke": spoke})
    orbit = mc.periodic_orbit(wheel, {}, section=section)
    speed = np.sqrt(4 * np.sin(half) * np.sin(slope)) / np.tan(2 * half)
    close(orbit.y0[1] ** 2 / 2 + np.cos(orbit.y0[0]), speed**2 / 2 + np.cos(slope - half), 1e-9)
    close(orbit.multipliers, [1, kept**2], 1e-8)


def test_a_ball_on_a_shaken_table():
    """One bounce in each cycle of the table, which must meet it at (1 - e)/(1 + e) of its speed."""
    events = {"table": mc.Impact(x - 1.1 * sp.sin(t), 0.5)}
    orbit = mc.periodic_orbit(particle(-1, 1.5, -3, events=events), {}, period=2 * np.pi)
    close(1.1 * np.cos(orbit.trajectory.events["table"].t), [np.pi / 3], 1e-8)
    close(orbit.multipliers.prod(), 0.25, 1e-8)


def test_a_conserved_energy_gives_a_family_and_no_instability():
    pendulum = particle(-sp.sin(x))
    swing = mc.periodic_orbit(pendulum, {x: 2})
    close([*swing.y0, swing.period], [2, 0, 4 * ellipk(np.sin(1) ** 2)], 1e-8)
    assert swing.stable and swing.multipliers.tolist() == [1, 1]
    turn = mc.periodic_orbit(pendulum, {v: 2.5})
    close([turn.period, turn.advance["x"]], [1.6 * ellipk(0.64), 2 * np.pi], 1e-8)
    bounce = mc.periodic_orbit(particle(-9.81, 1, events=[mc.Impact(x, 1)]))
    assert turn.stable and bounce.stable


@pytest.mark.parametrize(
    "model, options, words",
    [
        (particle(-x - v / 10, 1), {}, r"misses closing by \d"),
        (particle(1 - x - v / 10, 2), {}, "No periodic orbit"),
        (particle(-x - 0.013 * sp.sign(v), 1), {}, "No periodic orbit"),
        (
            first_order(sp.sin(t) * sp.Heaviside(t - 20) - x),
            {"period": 2 * np.pi},
            "does not repeat",
        ),
        (particle(-x - v**3, 1), {}, "No periodic orbit"),
        (particle(-1), {}, "does not come back"),
        (particle(sp.cos(t) - x), {"period": 2 * np.pi}, "misses closing by 3.14"),
        (particle(sp.cos(2 * t) - x - v), {}, "give the period"),
        (particle(sp.cos(2 * t) - x - v), {"period": 3}, "does not repeat"),
        (VAN_DER_POL, {"section": "strike"}, "strike"),
    ],
)
def test_where_there_is_none(model, options, words):
    with pytest.raises(mc.ModelError, match=words):
        mc.periodic_orbit(model, {}, **options)
