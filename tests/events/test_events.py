import math

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import close, first_order, particle, t, v, x, y, z

WAYS = [
    {"dt": 0.3},
    {"dt": 10},
    {"method": "dopri5"},
    {"method": "dop853"},
    {"method": "radau"},
    {},
]
every_way = pytest.mark.parametrize("way", WAYS, ids=str)


@every_way
def test_two_crossings_in_one_step(way):
    run = mc.simulate(particle(-1, 0, 2, events=[mc.Event(x - 1.995)]), 10, **way)
    close(run.events[0].t, [1.9, 2.1], 1e-10)
    close(run.events[0].y, [[1.995, 0.1], [1.995, -0.1]], 1e-10)


@every_way
def test_many_crossings_in_one_step(way):
    events = {
        "all": mc.Event(sp.sin(50 * x)),
        "dips": mc.Event(sp.cos(7 * t) + 0.99999, direction=-1),
    }
    run = mc.simulate(particle(0, 0, 1, events=events), 10, **way)
    close(run.events["all"].t, np.arange(1, 160) * math.pi / 50)
    close(run.events["dips"].t, (math.acos(-0.99999) + 2 * math.pi * np.arange(11)) / 7, 1e-10)


@pytest.mark.parametrize("way", [{"dt": 0.001}, {"dt": 0.001, "method": "yoshida4"}, {}], ids=str)
@pytest.mark.parametrize("sign", [1, -1])
def test_direction_is_as_the_run_proceeds(way, sign):
    events = {
        "down": mc.Event(x, direction=-1),
        "up": mc.Event(x, direction=1),
        "turn": mc.Event(v),
    }
    run = mc.simulate(particle(-x, 1, events=events), sign * 10, **way)
    for name, halves in {"down": [1, 5], "up": [3], "turn": [2, 4, 6]}.items():
        close(run.events[name].t, sign * math.pi / 2 * np.array(halves), 1e-8)


def test_events_on_the_grid_and_at_the_end_fire_once():
    model = particle(
        0, 0, 1, events=[mc.Event(t - 1), mc.Event(x - 0.3), mc.Event(t - 2), mc.Event(2 * t - 2)]
    )
    for dt in (0.25, 0.1):
        close(
            [found.t for found in mc.simulate(model, 2, dt=dt).events.values()],
            [[1], [0.3], [2], [1]],
        )


def test_resets_are_simultaneous():
    swap = mc.Event(t - 1, reset={x: v, v: x})
    run = mc.simulate(particle(0, 3, 2, events=[swap]), 2, dt=0.4)
    close(run.events[0].y, [[5, 2]])
    close(run.final, [7, 5])
    assert (np.diff(run.t) > 0).all()


def test_more_events_than_one_buffer_holds():
    run = mc.simulate(particle(0, 0, 1, events=[mc.Event(x - 1, reset={x: 0})]), 5000.5)
    close(run.events[0].t, np.arange(1, 5001), 1e-10)


def test_a_terminal_event_is_the_last_sample():
    run = mc.simulate(
        particle(-2, 4, events={"hit": mc.Event(x, terminal=True)}), 5, t_eval=[0, 1.5, 3]
    )
    close(run.t, [0, 1.5, 2])


@every_way
@pytest.mark.parametrize("floor, restitution", [(0, 0.5), (7, 0.5), (0, 0)])
def test_accumulating_events_end_with_a_clear_status(way, floor, restitution):
    model = particle(
        -1, floor + 0.5, events={"floor": mc.Event(x - floor, reset={v: -restitution * v})}
    )
    with pytest.raises(mc.IntegrationError, match=r"accumulate.*floor") as error:
        mc.simulate(model, 5, **way)
    close(error.value.t, 3 if restitution else 1, 1e-5)
    assert error.value.trajectory["x"].min() > floor - 1e-9
    assert mc.sweep(model, 5, **way).status == "too_many_events"


@pytest.mark.parametrize("way", [*WAYS, {"dt": 0.25, "method": "gauss4"}], ids=str)
@pytest.mark.parametrize(
    "force, impulse",
    [
        (sp.Piecewise((1000, (t > 5) & (t < 5.001)), (0, True)), 1),
        (sp.Heaviside(t) - sp.Heaviside(t - 0.9), 0.9),
        (sp.Piecewise((1, sp.Mod(t, 0.5) < 0.01), (0, True)), 0.2),
        (sp.sign(sp.sin(sp.pi * t * 3.05)), 0.5 / 3.05),
        (sp.floor(t), 45),
        (sp.Max(0, 1 - 100 * sp.Abs(t - 7)), 0.01),
        (mc.interpolate(t, [0, 4, 4.01, 4.02, 8, 9], [0, 0, 100, 0, 0, 0]), 1),
        (sp.Piecewise((sp.sqrt(1 - t) ** 2, t < 1), (0, True)), 0.5),
    ],
    ids=str,
)
def test_a_switch_in_time_is_never_stepped_over(way, force, impulse):
    model = particle(force)
    close(mc.simulate(model, 10, **way).final[1], impulse, 1e-9)
    close(mc.simulate(model, (10, 0), **way).final[1], -impulse, 1e-9)


def test_a_switch_on_the_grid_adds_no_step():
    run = mc.simulate(particle(sp.Heaviside(t - 0.3)), 1, dt=0.1)
    assert run.stats.steps == 10
    close(run.final, [0.245, 0.7])


def test_advance_in_frames_equals_one_run():
    stepper = mc.compile(mc.load("projectile"))
    time, state, event = 0.0, stepper.initial(), None
    while event is None:
        time, state, event = stepper.advance(time, state, time + 1 / 60, 0.01)
    assert event == "landing"
    close(state[0], 400 / 9.81)
    assert stepper.advance(time, state, time + 1, 0.01)[2] is None


@every_way
@pytest.mark.parametrize("floor", [0, -3])
def test_bounces_accumulate_and_the_ball_rests(way, floor):
    model = particle(-1, floor + 0.5, events={"floor": mc.Impact(x - floor, restitution=0.5)})
    run = mc.simulate(model, 6, t_eval=np.linspace(0, 6, 601), **way)
    close(run.events["floor"].t[:15], 3 - 2.0 ** (2 - np.arange(1, 16)), 1e-8)
    close(run.y[run.t > 3.001], np.tile([floor, 0], (300, 1)))
    assert run["x"].min() >= floor - 1e-12
    close([run.reaction("floor")[-1, 0], run[x.diff(t, 2)][-1]], [1, 0])


def test_a_resting_ball_stays_through_frames():
    stepper = mc.compile(mc.load("bouncing_ball"))
    state = stepper.initial()
    for frame in range(400):
        _, state, _ = stepper.advance(frame / 60, state, (frame + 1) / 60, 0.01)
        assert state[0] > -1e-12
    close(state, [0, 0])


@pytest.mark.parametrize("way", [{"dt": 0.01}, {}, {"method": "radau"}], ids=str)
def test_a_contact_lets_go_when_it_would_pull(way):
    close(mc.simulate(particle(t - 1, events=[mc.Impact(x)]), 3, **way).final, [8 / 6, 2], 1e-8)
    gentle = particle(sp.Piecewise((-1, t < 1), ((t - 1) ** 2, True)), events=[mc.Impact(x)])
    close(mc.simulate(gentle, 3, **way).final, [16 / 12, 8 / 3], 1e-8)
    dome = mc.newton(
        [0, -1], [x, y], initial={y: 1, v: 0.1}, events=[mc.Impact(x**2 + y**2 - 1, restitution=0)]
    )
    run = mc.simulate(dome, 4, **way)
    height = 2.01 / 3
    close(run.final[2], height**1.5, 1e-7)


def test_a_moving_table_throws_a_ball():
    model = particle(-1, 0, 2, events=[mc.Impact(x - 2 * sp.sin(t), restitution=0)])
    late = 1 - math.pi / 6
    close(mc.simulate(model, 1).final[0], 1 + math.sqrt(3) * late - late**2 / 2, 1e-8)


def test_an_elastic_impact_of_a_double_pendulum_keeps_its_energy():
    model = mc.load("double_pendulum")
    tip = sp.sin(model.coordinates[0]) + sp.sin(model.coordinates[1])
    run = mc.simulate(model.replace(events={"wall": mc.Impact(tip + 0.3)}), 10, rtol=1e-11)
    assert len(run.events["wall"].t) > 3 and run[tip].min() > -0.3 - 1e-12
    close(run.energy, run.energy[0], 1e-8)


def test_an_impact_respects_the_constraints():
    model = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2 - y,
        [x, y],
        constraints=[x**2 + y**2 - 1],
        initial={x: 1, y: 0},
        events=[mc.Impact(x - 0.6, restitution=0.5)],
    )
    run = mc.simulate(model, 1.7)
    close(run.energy[-1], -0.8 + 0.8 / 4, 1e-8)
    close(mc.simulate(model, 20).final, [0.6, -0.8, 0, 0], 1e-10)


def test_newtons_cradle():
    q = mc.coordinates("a b c")
    model = mc.newton(
        [0] * 3,
        q,
        initial={"a": -1, "b": 1, "c": 2, "a_dot": 1},
        events=[mc.Impact(q[1] - q[0] - 1), mc.Impact(q[2] - q[1] - 1)],
    )
    close(mc.simulate(model, 2).final, [0, 1, 3, 0, 0, 1])


def test_a_stack_comes_to_rest():
    model = mc.newton(
        [-1, -2],
        [x, y],
        mass=[1, 2],
        initial={x: 0.5, y: 2},
        events=[mc.Impact(x, 0.3), mc.Impact(y - x - 1, 0.3)],
    )
    run = mc.simulate(model, 10)
    close(run.final, [0, 1, 0, 0], 1e-9)
    close([run.reaction(0)[-1], run.reaction(1)[-1]], [[3, 0], [-2, 2]], 1e-9)


def test_a_start_inside_the_floor_is_an_error():
    with pytest.raises(mc.ModelError, match=r"floor.*-0\.5"):
        mc.simulate(mc.load("bouncing_ball"), 1, initial={"y": -0.5})


@pytest.mark.parametrize(
    "way", [{"dt": 0.005}, {}, {"method": "radau"}, {"dt": 0.01, "method": "gauss4"}], ids=str
)
@pytest.mark.parametrize(
    "friction",
    [-sp.sign(v), sp.Piecewise((-1, v > 0), (1, v < 0), (0, True)), 1 - 2 * sp.Heaviside(v)],
    ids=str,
)
def test_dry_friction_sticks(way, friction):
    run = mc.simulate(particle(-x + friction, 4.5), 100, t_eval=[math.pi, 7, 100], **way)
    close(run["x"], [-2.5, 0.5, 0.5], 1e-8)
    assert abs(run.y[2] - run.y[1]).max() < 1e-15


@pytest.mark.parametrize("way", [{"dt": 0.01}, {}], ids=str)
def test_friction_lets_go_when_the_load_exceeds_it(way):
    close(mc.simulate(particle(t - sp.sign(v)), 3, **way).final, [8 / 6, 2], 1e-8)
    belt = mc.simulate(particle(-x - sp.sign(v - 0.5), 0, 0.5), 3, **way)
    close(belt.final[0], 1 + 0.5 * math.sin(1), 1e-8)
    close(mc.simulate(particle(2 * sp.Heaviside(t - 1) - sp.sign(v)), 3, **way).final, [2, 2], 1e-8)


def test_a_brief_overload_of_stuck_friction_is_not_missed():
    load = 1.001 * sp.sin(t)
    start = math.asin(1 / 1.001)
    run = mc.simulate(particle(load - sp.sign(v)), 3, t_eval=[math.pi - start])
    close(run[v], [2 * 1.001 * math.cos(start) - (math.pi - 2 * start)], 1e-9)


def test_two_blocks_with_friction_between_them():
    slip = sp.sign(v - y.diff())
    model = mc.newton([-2 * slip, 2 * slip - sp.sign(y.diff())], [x, y], initial={v: 3})
    close(mc.simulate(model, 10).final, [3, 1.5, 0, 0], 1e-8)


def test_a_rimless_wheel_never_falls_through_the_ground():
    edge, kept = math.pi / 8, math.cos(math.pi / 4)
    events = [
        mc.Event(x - 0.08 - side * edge, direction=side, reset={x: 0.08 - side * edge, v: kept * v})
        for side in (1, -1)
    ]
    wheel = particle(9.81 * sp.sin(x), 0.1, events=events)
    for way in ({}, {"dt": 0.01}):
        result = mc.sweep(wheel, 20, initial={v: np.append(-0.5, np.linspace(-3, 3, 199))}, **way)
        assert np.abs(result.final[:, 0] - 0.08).max() < edge + 1e-9
        assert set(result.status) == {"done", "too_many_events"}


@pytest.mark.parametrize("way", [{}, {"dt": 0.01}], ids=str)
def test_switching_that_accumulates_is_not_passed_through(way):
    """Two tanks that share too small an inflow are empty at t = 8. Fuller's relay chatters too."""
    events = [mc.Event(y, direction=-1, reset={z: 0}), mc.Event(x, direction=-1, reset={z: 1})]
    tanks = first_order(0.75 * z - 0.5, 0.25 - 0.75 * z, 0, start=(1, 1, 1), events=events)
    with pytest.raises(mc.IntegrationError, match="accumulate") as error:
        mc.simulate(tanks, 12, **way)
    close(error.value.t, 8, 1e-9)
    relay = mc.Event(x + 0.4446 * v * abs(v), reset={z: -z})
    fuller = mc.newton(-z, x, odes={z: 0}, initial={x: 1, z: 1}, events=[relay])
    with pytest.raises(mc.IntegrationError, match="accumulate") as error:
        mc.simulate(fuller, 6, **way)
    close(error.value.trajectory.final[:2], 0, 1e-9)


@pytest.mark.parametrize("c, factor", [(0.5, 1), (1, sp.exp(-(v**2)))], ids=str)
def test_sliding_to_where_a_guard_is_flat_gives_no_kick(c, factor):
    """Bang-bang control: full force up to the switching curve, and along that to the origin."""
    model = particle(-sp.sign((x + c * v * abs(v)) * factor), 1)
    starts = np.linspace(0.1, 3, 30)
    result = mc.sweep(model, 6, initial={x: starts}, max_steps=2_000)
    close(result.final, 0, 1e-6)
    assert np.all(result.t_final > np.sqrt(2 * starts * (1 + 2 * c)) - 1e-6)


def test_a_fixed_step_slides_through_where_a_guard_is_flat():
    model, times = particle(-2 * sp.sign(v**3 - sp.sin(t) ** 3)), np.linspace(3, 8, 51)
    result = mc.sweep(model, 8, dt=0.01, initial={v: np.linspace(0.1, 3, 30)}, t_eval=times)
    close(result["x_dot"] - np.sin(times), 0, 0.05)


def relay(guard, above, below, gap=0):
    """z is set to one value as the guard rises through zero, and to the other as it falls."""
    return {
        "off": mc.Event(guard - gap, direction=1, reset={z: above}),
        "on": mc.Event(guard + gap, direction=-1, reset={z: below}),
    }


def thermostat(events, **common):
    return mc.ode(sp.Eq(x.diff(), 3 * z - x), odes={z: 0}, initial={z: 1}, events=events, **common)


@pytest.mark.parametrize("way", [{}, {"dt": 0.01}], ids=str)
def test_a_relay_that_would_switch_without_end_fails(way):
    by_condition = {
        "off": mc.Event(x - 1, when=z > 0.5, reset={z: 0}),
        "on": mc.Event(2 - 2 * x, when=z < 0.5, reset={z: 1}),
    }
    for events in (relay(x - 1, 0, 1), by_condition):
        with pytest.raises(mc.IntegrationError, match=r"accumulate.*'on'.*sign") as error:
            mc.simulate(thermostat(events), 5, **way)
        close(error.value.t, math.log(1.5), 1e-7)


def test_a_relay_fails_only_where_it_would_slide():
    gap = sp.Symbol("gap")
    heated = thermostat(relay(x - 1, 0, 1, gap), params={gap: 0.1})
    result = mc.sweep(heated, 5, params={gap: [0.1, 1e-3, 0]})
    assert list(result.status) == ["done", "done", "too_many_events"]
    assert np.all(np.abs(result.final[:, 0] - 1) <= np.array([0.1, 1e-3, 0]) + 1e-9)
    # Dry friction takes 2 off each half swing, and holds the block once it turns within 1.
    block = mc.newton(z - x, x, odes={z: 0}, initial={x: 6.5, z: 1}, events=relay(v, -1, 1))
    with pytest.raises(mc.IntegrationError, match="accumulate") as error:
        mc.simulate(block, 20)
    close([error.value.t, error.value.trajectory.final[0]], [3 * math.pi, -0.5], 1e-7)


def test_a_relay_steers_through_a_constraint():
    pair = mc.newton(
        [0, z], [x, y], constraints=[x - y], odes={z: 0}, events=relay(v - 1, -1, 1), initial={z: 1}
    )
    with pytest.raises(mc.IntegrationError, match="accumulate") as error:
        mc.simulate(pair, 5)
    close(error.value.t, 2, 1e-9)


def test_a_relay_that_switches_as_a_call_ends_fails_in_that_call():
    stepper = mc.compile(first_order(z, 0, 0, events=relay(x, -1, 1)))
    with pytest.raises(mc.IntegrationError, match="accumulate"):
        stepper.advance(0, [-1, 0, 1], 1, 0.25)


def test_turning_back_on_the_surface_of_another_event_is_no_relay():
    wall = [mc.Event(x, direction=side, reset={y: -y}) for side in (1, -1)]
    close(mc.simulate(first_order(y, 0, start=(-1, 1), events=wall), 3).final, [-2, -1])
    flags = [
        mc.Event(x, direction=1, reset={y: -y, z: 1}),
        mc.Event(x, direction=-1, reset={z: 2}),
    ]
    close(mc.simulate(first_order(y, -z, 0, start=(-1, 1), events=flags), 3).final, [-4, -3, 1])
    paddle = [mc.Event(x, direction=side, reset={v: -side}) for side in (1, -1)]
    close(mc.simulate(particle(0, -1, 1, events=paddle), 3).final, [-2, -1])
    waits = {**relay(x, 0, -5), "leave": mc.Every(9, start=2, reset={z: -1})}
    close(mc.simulate(first_order(z, 0, 0, start=(-1, 0, 1), events=waits), 3).final, [-1, 0, -1])


def test_a_second_event_that_would_not_push_back_is_no_relay():
    for above, below in ((-1, -1), (-1, -2), (-1, 0), (-z, -2)):
        model = first_order(z, 0, 0, start=(0, 0, 1), events=relay(x - 1, above, below))
        close(mc.simulate(model, 3).final, [-1, 0, -1])
    # A ray at the angle y and the speed z, too flat to enter the faster medium beyond x = 0.
    sine = 2 * sp.sin(y)
    out = {y: (sp.pi - y, sp.asin(sine)), z: (1, 2)}
    out = {k: sp.Piecewise((back, sine**2 > 1), (on, True)) for k, (back, on) in out.items()}
    faces = [
        mc.Event(x, direction=1, reset=out),
        mc.Event(x, direction=-1, reset={y: sp.pi - sp.asin(sp.sin(y) / 2), z: 1}),
    ]
    ray = first_order(z * sp.cos(y), 0, 0, start=(-1, math.pi / 3, 1), events=faces)
    close(mc.simulate(ray, 4).final, [-1, 2 * math.pi / 3, 1])


def test_a_relay_loses_no_crossing_in_rounding():
    """Fuller's switches accumulate at the origin. A full tank's pump waits for the drain."""
    fuller = first_order(y, z, 0, start=(1, 0, -1), events=relay(x + y * abs(y) / 4, -1, 1))
    drain = sp.Piecewise((0, t < 2), (0.5, True))
    pump = sp.Piecewise((1, z > 0.5), (0, True))
    tank = first_order(pump - drain, 0, 0, start=(0, 0, 1), events=relay(x - 1, 0, 1))
    for model, time in ((fuller, 2 + 2 * math.sqrt(3)), (tank, 2)):
        with pytest.raises(mc.IntegrationError, match="accumulate") as error:
            mc.simulate(model, 8)
        close(error.value.t, time, 1e-6)


def test_an_event_stops_at_its_count_and_fires_on_its_condition():
    events = {
        "third": mc.Event(x, terminal=3),
        "late": mc.Event(v, when=(t > 4) & (x > 0)),
    }
    run = mc.simulate(particle(-x, 1, events=events), 20)
    assert run.event == "third"
    close([run.t_final, *run.events["late"].t], [2.5 * math.pi, 2 * math.pi], 1e-8)
    with pytest.raises(mc.ModelError, match="SymPy condition"):
        mc.Event(x, when=x == 1)


def test_values_at_events_by_name():
    k = sp.Symbol("k")
    model = particle(-k * x, 1, params={k: 4}, events={"pass": mc.Event(x)}, outputs={"p": 3 * v})
    found = mc.simulate(model, 3).events["pass"]
    close([found["x_dot"], found["p"], found[k * v**2]], [[-2, 2], [-6, 6], [16, 16]], 1e-8)
    swept = mc.sweep(model, 3, params={k: [1, 4]}, max_events=2).events["pass"]
    close([swept[v], swept["k"]], [[[-1, np.nan], [-2, 2]], [[1, np.nan], [4, 4]]], 1e-8)
    ax = swept.plot("x_dot", x="k")
    close(ax.collections[0].get_offsets().compressed(), [1, -1, 4, -2, 4, 2], 1e-8)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("k", "x\u0307")


@every_way
def test_a_remainder_fires_once_a_period(way):
    events = {
        "strobe": mc.Event(sp.Mod(t, 0.1)),
        "middle": mc.Event(sp.Mod(x, 1) - 0.5, direction=1),
    }
    run = mc.simulate(particle(0, 0, 1, events=events), 10.05, **way)
    close(run.events["strobe"].t, 0.1 * np.arange(1, 101))
    close(run.events["middle"].t, np.arange(10) + 0.5)
    with pytest.raises(mc.ModelError, match="no direction"):
        mc.Event(sp.Mod(x, 1), direction=1)


@every_way
def test_a_switch_on_a_resting_gap_is_not_decided_by_rounding(way):
    friction = sp.Piecewise((-4.905 * sp.sign(v), y <= 0.1 * x), (0, True))
    ramp = mc.newton(
        [friction, -9.81],
        [x, y],
        initial={v: 5, y.diff(): 0.5},
        events=[mc.Impact(y - 0.1 * x, restitution=0.6)],
    )
    close(mc.simulate(ramp, 5, **way).final[0], 1.01 * 5**2 / (2 * (4.905 + 0.981)), 1e-8)


@pytest.mark.parametrize("method", ["taylor", "dop853", "radau", "gauss4", "verlet"])
def test_a_member_that_cannot_start_stops_no_other(method):
    a = sp.Symbol("a")
    model = particle(-x, sp.sqrt(a), params={a: 1})
    result = mc.sweep(model, 1, dt=1e-3, method=method, params={a: [-1, 1, 4]})
    assert result.status.tolist() == ["nonfinite", "done", "done"]
    close(result.final[1:, 0], [math.cos(1), 2 * math.cos(1)], 1e-6)


@pytest.mark.parametrize("guard", [sp.Heaviside(t - 1) - 0.5, sp.sign(t - 1), sp.sign(x - 1)])
@pytest.mark.parametrize("way", [{}, {"dt": 0.25}], ids=str)
def test_a_reset_on_a_guard_that_jumps(guard, way):
    run = mc.simulate(particle(0, 0, 1, events=[mc.Event(guard, reset={v: 2})]), 2, **way)
    close([*run.events[0].t, *run.final], [1, 3, 2])


def test_a_sample_on_a_clocks_switch_meets_the_constraints():
    lagrangian = (1 + sp.Heaviside(t - 1)) * v**2 / 2 + y.diff() ** 2 / 2
    model = mc.lagrangian(lagrangian, [x, y], constraints=[x - y], initial={v: 1})
    # The momentum along the line is 2, and the mass there is 2, then 2.5, then 3.
    close(mc.simulate(model, 2, t_eval=[0.5, 1, 2]).y[:, 2:].T, [[1, 0.8, 2 / 3]] * 2, 1e-10)
    close(mc.simulate(model, 2, dt=0.25).final, [5 / 3, 5 / 3, 2 / 3, 2 / 3], 1e-10)


@pytest.mark.parametrize("way", [{}, {"dt": 0.002}], ids=str)
def test_a_mass_that_jumps_in_time_on_a_curved_constraint(way):
    """On the unit circle, x becomes twice as heavy at the angle 1. Then the energy is kept."""
    lagrangian = (1 + sp.Heaviside(t - 1)) * v**2 / 2 + y.diff() ** 2 / 2
    start = {"constraints": [x**2 + y**2 - 1], "initial": {x: 1, y.diff(): 1}}
    run = mc.simulate(mc.lagrangian(lagrangian, [x, y], **start), 3, **way)
    close(run.energy[-1], 0.5 / (1 + math.sin(1) ** 2), 1e-8)


@pytest.mark.parametrize("dt", [0.25, 0.3])
def test_a_clutch_that_closes_as_the_mass_jumps_shares_the_momentum_once(dt):
    closed = sp.Heaviside(t - 1)
    lagrangian = (1 + closed) * v**2 / 2 + y.diff() ** 2 / 2
    model = mc.lagrangian(lagrangian, [x, y], constraints=[y.diff() - closed * v], initial={v: 1})
    close(mc.simulate(model, 2, dt=dt, t_eval=[1]).final[2:], 1 / 3, 1e-10)


def test_a_projection_that_fails_at_a_switch_keeps_the_state():
    model = mc.newton([0, 0], [x, y], mass=[1, sp.Heaviside(1 - x)], constraints=[y - x])
    with pytest.raises(mc.IntegrationError, match="y has no inertia when x = 1") as error:
        mc.simulate(model, 3, initial={v: 1})
    close(error.value.trajectory.final, 1, 1e-9)
