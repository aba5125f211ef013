"""Impacts at one instant, Coulomb friction, and contacts beside switches."""

import math

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.events.mechanisms import mechanism, time_stepping
from tests.support import CExport, close, every_export, particle, t, v, x, y

theta = mc.coordinates("theta")
e, mu = sp.symbols("e mu")
both_ways = pytest.mark.parametrize("way", [{}, {"dt": 0.01}], ids=str)


def rod(*signs, **friction):
    ends = [sp.Matrix([x + s * sp.cos(theta) / 2, y + s * sp.sin(theta) / 2]) for s in signs]
    slips = [{"slip": end[0].diff(t), **friction} if friction else {} for end in ends]
    impacts = [mc.Impact(end[1], e, **slip) for end, slip in zip(ends, slips, strict=True)]
    masses = [1, 1, sp.Rational(1, 12)]
    return mc.newton([0, -9.81, 0], [x, y, theta], mass=masses, events=impacts, params={e: 0.5})


@pytest.mark.parametrize("signs, angle", [((1, -1), 0), ((-1, 1), math.pi)])
def test_a_rod_dropped_flat_stays_flat(signs, angle):
    model, landing = rod(*signs), math.sqrt(2 / 9.81)
    run = mc.simulate(model, 3, initial={y: 1, theta: angle}, t_eval=[landing + 0.1, 3])
    close(run.y[:, 3:], [[0, math.sqrt(2 * 9.81) / 2 - 0.981, 0], [0, 0, 0]], 1e-10)
    close(run["theta"], angle)
    close([run["lambda_0"][-1], run["lambda_1"][-1]], 9.81 / 2)


def test_a_gap_does_not_sink_over_many_bounces():
    found = mc.simulate(particle(-1, 0.5, events=[mc.Impact(x)]), 2e4, t_eval=[]).events[0]
    assert len(found.t) == 10_000 and found["x"].min() > -1e-10


def test_a_plastic_cradle_moves_as_one_whatever_its_masses():
    q = mc.coordinates("a b c")
    impacts = [mc.Impact(q[1] - q[0] - 1, e), mc.Impact(q[2] - q[1] - 1, e)]
    start = {"a": -1, "b": 1, "c": 2, "a_dot": 1}
    model = mc.newton([0] * 3, q, mass=[1, mu, 1], initial=start, events=impacts)
    for restitution, middle in ((0, 1), (0, 1e-9), (0.3, 1e-6)):
        run = mc.simulate(model, 2, params={e: restitution, mu: middle})
        close(run.final[3:], 1 / (2 + middle), 1e-6)


BALL = mc.newton(
    [0, -10, 0],
    [x, y, theta],
    mass=[1, 1, 0.4],
    events={"floor": mc.Impact(y - 1, 0.5, friction=mu, slip=v + theta.diff())},
    params={mu: 0.2},
    initial={y: 1, v: 7},
)


@pytest.mark.parametrize("way", [{}, {"dt": 0.03}, {"method": "radau"}], ids=str)
def test_a_ball_slides_and_then_rolls(way):
    run = mc.simulate(BALL, 2, t_eval=[0.5, 1.5, 2], **way)
    close(run.y[:, 3:], [[6, 0, -2.5], [5, 0, -5], [5, 0, -5]], 1e-10)
    close(run.final[0], 11, 1e-10)
    close(run.reaction("floor"), [[-2, 10, -2], [0, 10, 0], [0, 10, 0]], 1e-10)


def test_a_ball_bounces_with_friction():
    start = {y: 1, v: 1, y.diff(): -5}
    result = mc.sweep(BALL, 0.1, initial=start, params={mu: [0.5, 0.02]})
    close(result.final[:, 3:], [[5 / 7, 1.5, -5 / 7], [0.85, 1.5, -0.375]])


def test_the_last_bounces_of_a_block_that_slides_fast_end_in_rest():
    speeds = np.geomspace(10, 1e6, 11)
    block = mc.newton([0, -10], [x, y], events=[mc.Impact(y, 0.5, friction=0.2, slip=v)])
    result = mc.sweep(block, 1, initial={y: 1e-4, v: speeds})
    assert (result.status == "done").all()
    close(result.final[:, 2] - speeds, -2, 1e-7)


@every_export
def test_an_export_has_friction(export):
    stepper = export(BALL)
    close(stepper.advance(0.0, stepper.initial(), 2.0, 0.03)[1], [11, 1, -7.5, 5, 0, -5], 1e-10)


def block(pull, **friction):
    return mc.newton([pull, -1], [x, y], events=[mc.Impact(y, 0, slip=v, **friction)])


@both_ways
def test_static_friction_holds_more_than_sliding_friction(way):
    model = block(t / 10, friction=0.3, static_friction=0.5)
    close(mc.simulate(model, 6, t_eval=[4.99, 6], **way)["x"], [0, 7 / 60], 1e-9)


def test_a_box_on_two_corners_slips_when_both_do_and_stays_through_frames():
    impacts = [
        mc.Impact(
            y + s * sp.sin(theta) - sp.cos(theta) / 4,
            0,
            friction=0.3,
            static_friction=0.5,
            slip=(x + s * sp.cos(theta) + sp.sin(theta) / 4).diff(t),
        )
        for s in (1, -1)
    ]
    model = mc.newton([t / 10, -1, 0], [x, y, theta], events=impacts, initial={y: 0.25})
    run = mc.simulate(model, 6, t_eval=[0, 2, 4.99, 6])
    close(run["x"], [0, 0, 0, 7 / 60], 1e-9)
    # The pull acts a quarter above the floor, so it shifts the weight forward.
    close(run.reaction(0)[:2, :2], [[0, 0.5], [-0.1, 0.525]], 1e-7)
    close(run.reaction(1)[:2, :2], [[0, 0.5], [-0.1, 0.475]], 1e-7)
    stepper, state = mc.compile(model), model.y0
    for frame in range(60):
        _, state, _ = stepper.advance(frame / 10, state, (frame + 1) / 10, 0.05)
    close(state[0], 7 / 60, 1e-9)


def test_a_ladder_stands_while_it_is_steep_enough():
    half = sp.Matrix([sp.cos(theta), -sp.sin(theta)]) / 2
    foot, top = sp.Matrix([x, y]) + half, sp.Matrix([x, y]) - half
    events = [mc.Impact(foot[1], 0, friction=0.25, slip=foot[0].diff(t)), mc.Impact(top[0], 0)]
    model = mc.newton([0, -1, 0], [x, y, theta], mass=[1, 1, 1 / 12], events=events)
    angle = np.arctan([2.05, 1.95])
    result = mc.sweep(model, 1, initial={x: np.cos(angle) / 2, y: np.sin(angle) / 2, theta: angle})
    close(result.final[0, 2:], [angle[0], 0, 0, 0])
    assert result.final[1, 2] < angle[1] - 1e-3


@both_ways
def test_a_particle_leaves_a_sphere_at_two_thirds_of_its_height(way):
    events = {"sphere": mc.Impact(x**2 + y**2 - 1, 0)}
    model = mc.newton([0, -1], [x, y], initial={y: 1, v: 1e-4}, events=events)
    found = mc.simulate(model, 12, **way).events["sphere"]
    close(found.released["y"], [2 / 3], 1e-7)
    assert not found.t.size
    swept = mc.sweep(model, 12, initial={v: [0.1, 0.5]}, max_events=2, **way).events["sphere"]
    close(swept.released[y], [[2.01 / 3, np.nan], [2.25 / 3, np.nan]], 1e-7)


def arm(torques, **common):
    """Unit masses on unit links, in relative angles, over a table at -1."""
    q, hand, lagrangian = mc.coordinates(f"q:{len(torques)}"), sp.zeros(2, 1), 0
    for i in range(len(q)):
        hand += sp.Matrix([sp.cos(sum(q[: i + 1])), sp.sin(sum(q[: i + 1]))])
        lagrangian += hand.diff(t).dot(hand.diff(t)) / 2 - 9.81 * hand[1]
    forces = {a: -torque * sp.sign(a.diff()) for a, torque in zip(q, torques, strict=True)}
    events = {"table": mc.Impact(hand[1] + 1, 0)}
    return mc.lagrangian(lagrangian, q, forces=forces, events=events, **common), hand[1]


def test_an_arm_with_joint_friction_settles_on_a_table():
    model, height = arm([2, 1])
    starts = {"q0": np.linspace(0, 1.4, 15)[:, None], "q1": np.linspace(0.4, 1.6, 7)}
    result = mc.sweep(model, 60, initial=starts)
    assert result.ok.all() and result[height].min() > -1 - 1e-12
    close(result.final[..., 2:], 0)


def test_six_joints_with_friction_and_limits_come_to_rest():
    model, height = arm([6, 5, 4, 3, 2, 1], initial={"q5": 1})
    sides = [(a, sign) for a in model.coordinates for sign in (1, -1)]
    limits = {f"{a.name}{sign:+}": mc.Impact(1.2 + sign * a, 0) for a, sign in sides}
    run = mc.simulate(model.replace(events=limits), 30)
    close([*run.final[6:], run[height][-1]], [0] * 6 + [-1])
    assert np.abs(run.y[:, :6]).max() < 1.2 + 1e-9 and run.stats.steps < 1_000


@pytest.mark.parametrize("seed", [0, 2, 105])
def test_random_mechanisms_keep_the_laws_of_contact(seed):
    random = np.random.default_rng(seed)
    made = mechanism(random)
    model, starts, n = made.model(), made.starts(random, 24), len(made.q)
    restitution, times = np.repeat([0, 0.3, 0.6], 8), np.linspace(0, 6, 121)
    result = mc.sweep(
        model, 6, initial=starts, params={e: restitution}, t_eval=times, max_steps=5_000
    )
    assert result.ok.all()
    assert min(result[gap].min() for gap in made.gaps) > -1e-9
    assert np.diff(result["energy"]).max() < 1e-6

    run = mc.simulate(model, 3, initial=starts[0], t_eval=times[:61])
    for k, (gap, slip, most) in enumerate(zip(made.gaps, made.slips, made.frictions, strict=True)):
        rows = [[sp.S(rate).diff(q.diff()) for q in made.q] for rate in (gap.diff(t), slip)]
        rows = made.function([*rows[0], *rows[1]])(run.y).reshape(-1, 2, n)
        push = run[f"lambda_c{k}"]
        friction = run.reaction(f"c{k}") - push[:, None] * rows[:, 0]
        cone = most * push * np.linalg.norm(rows[:, 1], axis=1)
        assert push.min() > -1e-7 and (np.linalg.norm(friction, axis=1) <= cone + 1e-6).all()

    stepped = time_stepping(made, starts[:8], 0.7, 5e-4)
    close(result.y[:8, 14, :n], stepped[:, :n], 0.01)


def test_the_declared_order_does_not_matter():
    random = np.random.default_rng(1)
    made = mechanism(random)
    starts, order = made.starts(random, 16), range(len(made.gaps))
    ends = [
        mc.sweep(made.model(way), 2, initial=starts, params={e: 0.3}, rtol=1e-11).final
        for way in (order, reversed(order))
    ]
    close(*ends, 1e-5)


def test_friction_adds_no_energy_to_a_bounce():
    """Newton's restitution with Coulomb's friction would, in some of these (Kane, 1984)."""
    random = np.random.default_rng(0)
    angle, speed = random.uniform(0.2, 1.4, 200), random.uniform(-3, 3, 200)
    start = {y: np.sin(angle) / 2, theta: angle, v: speed, y.diff(): -1}
    result = mc.sweep(rod(-1, friction=1), 1e-6, initial=start, params={e: 1})
    gain = result["energy"] - (speed**2 + 1) / 2 - 9.81 * np.sin(angle) / 2
    assert gain.max() < 1e-10 and np.sum(gain > -1e-10) > 5


def test_a_wedged_body_does_not_rebound():
    """In a groove whose faces are within the angle of friction, no impulse opens both gaps."""
    faces = [(y / 10 + s * x, y.diff() - s * v / 10) for s in (1, -1)]
    events = [mc.Impact(gap, 0.9, friction=0.5, slip=slip) for gap, slip in faces]
    run = mc.simulate(mc.newton([0, -1], [x, y], events=events, initial={y: 1}), 3)
    close(run.final, 0)


def test_painleves_paradox_stops_the_run_and_is_named():
    start = {y: math.sin(1.1) / 2, theta: 1.1, v: -5}
    with pytest.raises(mc.IntegrationError, match=r"interact.*Painlevé"):
        mc.simulate(rod(-1, friction=2), 1, initial=start)


def test_switches_that_multiply_each_other_stick_and_slip():
    """While y' sticks without a load, its sign averages to 0, so x' sticks up to a pull of 1."""
    force = t / 4 - sp.sign(v) + 0.2 * sp.sign(v) * sp.sign(y.diff())
    model = mc.newton([force, -sp.sign(y.diff())], [x, y], initial={y.diff(): 2})
    close(mc.simulate(model, 6).final, [1 / 3, 2, 0.5, 0], 1e-8)


def test_a_run_goes_back_over_a_bounce():
    model = particle(-1, 1 / 8, events=[mc.Impact(x, e)], params={e: 0.5})
    close(mc.simulate(model, (1.5, 0)).final, [0.5, 0], 1e-10)
    with pytest.raises(mc.IntegrationError, match="cannot go back"):
        mc.simulate(model, (1.5, 0), params={e: 0})


@pytest.mark.parametrize(
    "attempt, words",
    [
        (lambda: mc.Impact(y, -0.5), "restitution.*negative"),
        (lambda: mc.simulate(rod(1), 1, params={e: -1}, initial={y: 1}), "restitution.*-1"),
        (lambda: mc.simulate(BALL, 1, params={mu: -1}), "friction.*'floor'.*-1"),
        (lambda: mc.Impact(y, friction=0.3), "needs slip"),
        (lambda: mc.Impact(y, friction=0.3, static_friction=0.2, slip=v), "less than"),
        (lambda: mc.Impact(y, friction=0.3, slip=[v, theta.diff()]), "tangent plane"),
        (lambda: BALL.replace(events=[mc.Impact(y, slip=sp.sqrt(v**2 + 1))]), "tangent plane"),
        (lambda: BALL.replace(events=[mc.Impact(y, slip=x)]), "holds no velocity"),
    ],
)
def test_bad_contacts_are_explained(attempt, words):
    with pytest.raises(mc.ModelError, match=words):
        attempt()


@both_ways
def test_bodies_come_to_rest_where_every_coordinate_is_zero(way):
    """Nothing there gives rounding a size but the time."""
    params = {e: np.arange(8) / 10}
    tilted = mc.sweep(
        rod(1, -1, friction=0.3), 20, initial={y: 1, theta: 0.3}, params=params, **way
    )
    close(tilted["energy"], 0)
    events = [mc.Impact(y - x / 2, e), mc.Impact(y + x / 2, e)]
    groove = mc.newton([0, -9.81], [x, y], initial={x: 0.2, y: 1}, events=events)
    close(mc.sweep(groove, 20, params=params, **way)["energy"], 0)


def test_a_box_comes_to_rest_in_single_precision():
    stepper = CExport(mc.load("tumbling_box"), dtype="float32")
    for turn in np.linspace(-3, 3, 12):
        time, state = 0.0, [0, 1, turn, 3, 0, turn]
        for frame in range(300):
            time, state, status = stepper.advance(time, state, (frame + 1) / 60, 0.004)
            assert status is None
        close(state[3:], 0, 1e-6)
        assert min(abs(state[1] - 0.15), abs(state[1] - 0.25)) < 1e-5


def test_a_friction_that_turns_negative_stops_the_run():
    with pytest.raises(mc.IntegrationError, match="friction of impact") as error:
        mc.simulate(block(0, friction=0.5 - x), 3, initial={v: 1})
    close(error.value.t, math.atanh(0.5), 1e-8)
