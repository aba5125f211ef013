"""What a long step must not pass over: pulses, walls, hills, corners and impulses."""

import math
from itertools import pairwise

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import quad, solve_ivp

import modelc as mc
from tests.support import EXPORTS, close, particle, t, v, x, y

each_adaptive = pytest.mark.parametrize("method", [None, "dopri5", "dop853", "radau"])
adaptive_and_fixed = pytest.mark.parametrize("way", [{}, {"dt": 0.03}], ids=str)


def slider(gap, speed=1, restitution=1, height=0):
    events = [mc.Impact(gap, restitution=restitution)]
    return mc.newton([0, -1], [x, y], initial={v: speed, y: height}, events=events)


@pytest.mark.parametrize("method", [None, "taylor"])
@pytest.mark.parametrize(
    "force, end, impulse",
    [
        (sp.exp(-((t - 10) ** 2)), 20, math.sqrt(math.pi)),
        (sp.cosh(t - 50) ** -2, 100, 2),
        (sp.sin(t) ** 30, 2 * math.pi, 2 * math.pi * math.comb(30, 15) / 2**30),
    ],
)
def test_a_smooth_pulse_is_felt(method, force, end, impulse):
    close(
        mc.simulate(particle(force), end, method=method).final, [impulse * end / 2, impulse], 1e-7
    )


@pytest.mark.parametrize("method", [None, "taylor"])
@pytest.mark.parametrize("wall", [sp.exp(-((x - 10) ** 2)), (x - 100) ** -12])
def test_a_smooth_wall_turns_a_body_back(method, wall):
    model = mc.lagrangian(v**2 / 2 - wall, x, initial={v: 1})
    close(mc.sweep(model, 200, method=method, initial={v: [1, 1.2]}).final[:, 1], [-1, -1.2], 1e-6)


@each_adaptive
@pytest.mark.parametrize(
    "model",
    [
        mc.lagrangian(v**2 / 2 - sp.Max(0, 1 - (x - 10) ** 2) ** 2, x, initial={v: 1}),
        particle(-sp.Max(0, 1 - (x - 10) ** 2), 0, 1),
        particle(mc.interpolate(x, [0, 9, 10, 11, 50], [0, 0, -1, 0, 0]), 0, 1),
    ],
    ids=["potential", "force", "table"],
)
def test_a_force_that_acts_only_somewhere_turns_a_body_back(method, model):
    close(mc.simulate(model, 30, method=method).final[1], -1, 1e-6)


def test_a_periodic_table():
    push = mc.interpolate(sp.Mod(x, 1), [0, 0.25, 0.75, 1], [0, 0.1, -0.1, 0])
    run = mc.simulate(particle(push, 0, 1, events=[mc.Event(x - 20.5, terminal=True)]), 30)
    close(run.final[1], math.sqrt(1 + 2 * 0.025), 1e-6)


@each_adaptive
@pytest.mark.parametrize(
    "guard, times",
    [
        (sp.log(21 - x), [20]),
        (sp.asin(x / 30) - math.pi / 6, [15]),
        (sp.exp(-((x - 20) ** 2)) - math.exp(-1), [19, 21]),
        (mc.interpolate(x, [0, 9, 10, 11, 50], [0, 0, 2, 0, 0]) - 1, [9.5, 10.5]),
        (sp.tan(math.pi * x / 44), [22, 44, 66, 88]),
    ],
    ids=["log", "asin", "bump", "table", "poles"],
)
def test_awkward_guards(method, guard, times):
    run = mc.simulate(particle(0, 0, 1, events=[mc.Event(guard)]), 100, method=method)
    close(run.events[0].t, times, 1e-9)


@adaptive_and_fixed
@pytest.mark.parametrize(
    "floor",
    [
        sp.Min(0, 1 - x),
        sp.Piecewise((0, x < 1), (-1, True)),
        mc.interpolate(x, [0, 1, 11], [0, 0, -10]),
        -5 * sp.Heaviside(t - 1),
    ],
    ids=["corner", "edge", "table", "trapdoor"],
)
def test_a_body_leaves_a_floor_that_falls_away(way, floor):
    close(mc.simulate(slider(y - floor, restitution=0.5), 2, **way).final, [2, -0.5, 1, -1], 1e-9)


@pytest.mark.parametrize("target", [mc.compile, *EXPORTS.values()])
def test_a_sliding_body_bounces_off_a_ramp(target):
    model = slider(y - mc.interpolate(x, [0, 1, 11], [0, 0, 10]), speed=2)
    close(target(model).advance(0, model.y0, 1, 0.03)[1], [1, 0.875, 0, 1.5], 1e-9)


@pytest.mark.parametrize("floor", [sp.Piecewise((0, x < 1), (1, True)), sp.Heaviside(t - 1)])
def test_a_step_up_stops_the_run(floor):
    with pytest.raises(mc.IntegrationError, match="jumped to -1 at t = 1"):
        mc.simulate(slider(y - floor), 2)


def test_rest_in_a_corner_needs_an_impact_for_each_face():
    with pytest.raises(mc.IntegrationError, match=r"each face|interact"):
        mc.simulate(slider(y - sp.Abs(x), restitution=0.5, height=1), 30)
    with pytest.raises(mc.IntegrationError, match="each face"):
        mc.simulate(slider(y - sp.Abs(x - 3) + 3, restitution=0.5), 30, t_eval=[])
    faces = [mc.Impact(y - side * x, restitution=0.5) for side in (1, -1)]
    close(mc.simulate(slider(y, height=1).replace(events=faces), 30).final, 0, 1e-9)


@adaptive_and_fixed
def test_momenta_hold_across_a_switch_in_time(way):
    heavier = mc.lagrangian((1 + sp.Heaviside(t - 1)) * v**2 / 2, x, initial={v: 1})
    close(mc.simulate(heavier, 2, **way).final, [1.5, 0.5])
    knots, heights = [0.5, 1, 2, 2.5], [0, 1, -1, 0]
    ground = mc.interpolate(t, knots, heights)
    shaken = mc.lagrangian((v + y.diff()) ** 2 / 2 - x**2 / 2, x, inputs={y: ground})
    exact, _ = quad(lambda s: math.sin(4 - s) * np.interp(s, knots, heights), 0, 4, points=knots)
    close(mc.simulate(shaken, 4, **way).final[0], exact, 1e-7)
    with pytest.raises(mc.ModelError, match="no second derivative"):
        mc.newton(-y.diff(t, 2), x, inputs={y: ground})
    with pytest.raises(mc.ModelError, match="no second derivative"):
        ground.diff(t, 2)


def test_switches_that_agree_for_a_while_are_not_one():
    belt = particle(-sp.sign(v) / 2 - sp.sign(v - sp.Heaviside(t - 20)))
    close(mc.simulate(belt, 21).final, [0.25, 0.5], 1e-9)
    next_belt = particle(-sp.sign(v - sp.Piecewise((1, x < 1), (-1, True))), 0, 1)
    close(mc.simulate(next_belt, 2).final, [1.5, 0], 1e-9)
    k = sp.Symbol("k")
    steps = particle(sp.Heaviside(x - k) + sp.Heaviside(x - sp.Abs(k)), params={k: -1})
    close(mc.simulate(steps, 1).final, [0.5, 1], 1e-9)


@pytest.mark.parametrize("method", ["heun", "midpoint", "verlet"])
@pytest.mark.parametrize("dt", [0.01, 0.007])
def test_a_low_order_method_lets_go_of_a_contact(method, dt):
    run = mc.simulate(particle(t - 1, events=[mc.Impact(x, 0.5)]), 3, dt=dt, method=method)
    close(run.final, [4 / 3, 2], 1e-4)
    assert not run.events[0].t.size


@pytest.mark.parametrize("way", [{}, {"dt": 0.01}], ids=str)
def test_friction_from_a_dead_centre(way):
    def in_the_angle(_, state):
        (s, c), w = (math.sin(state[0]), math.cos(state[0])), state[1]
        return [w, (1 - 0.1 * s - s * c * w**2) / (1 + s**2)]

    forces = {x: -0.1 * sp.sign(v), y: 1}
    crank = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2, [x, y], forces=forces, constraints=[x - sp.cos(y)]
    )
    exact = solve_ivp(in_the_angle, (0, 1), [0, 0], rtol=1e-11, atol=1e-13).y[:, -1]
    close(mc.simulate(crank, 1, **way).final[1::2], exact, 1e-6)


@adaptive_and_fixed
@pytest.mark.parametrize("restitution", [0, 0.05])
def test_a_plastic_collision_with_two_touching_bodies(way, restitution):
    z = mc.coordinates("z")
    events = [mc.Impact(gap, restitution) for gap in (y - x, z - y)]
    row = mc.newton([0, 0, 0], [x, y, z], initial={x: -1, v: 1}, events=events)
    close(mc.simulate(row, 2, **way).final, 1 / 3, 1e-9)


def test_an_overflowing_denominator_has_a_finite_derivative():
    close(mc.compile(particle(1 / (1 + sp.exp(-x)))).jacobian(0, [-800, 0]), [[0, 1], [0, 0]])
    well = mc.lagrangian(v**2 / 2 + sp.cosh(x) ** -2, x, initial={v: 3})
    for method in (None, "radau"):
        close(mc.simulate(well, 1000, method=method).final[1], math.sqrt(7), 1e-7)


@each_adaptive
@pytest.mark.parametrize(
    "potential",
    [
        lambda r, a, b: 100 * sp.Max(0, 1 - r) ** 2,
        lambda r, a, b: sp.Piecewise((4 * (r**-12 - r**-6) + 1, r < 2 ** (1 / 6)), (0, True)),
        lambda r, a, b: mc.interpolate(r, [0, 1], [10, 0]),
    ],
    ids=["soft", "hard", "table"],
)
def test_bodies_under_a_short_range_potential_collide(method, potential):
    places = 100 + 50.0 * np.arange(12)[:, None]
    bodies = mc.particles(np.ones(12), places, [[1], [-1], *[[0]] * 10], potential=potential)
    close(mc.simulate(bodies, 40, method=method).final[12:14], [-1, 1], 1e-5)


@adaptive_and_fixed
@pytest.mark.parametrize(
    "ground", [mc.interpolate(t, [1, 2], [0, 1]), mc.interpolate(3 - t, [1, 2], [1, 0])]
)
def test_a_state_on_a_switch_goes_with_the_lagrangian_there(way, ground):
    free = mc.lagrangian((v + y.diff()) ** 2 / 2, x, inputs={y: ground})
    for times in (None, [0, 1, 2, 3]):
        close(mc.simulate(free, 3, t_eval=times, **way)[v + y.diff()], 0)
    state, stops = free.y0, [0, 1, 2, 3, 2, 1, 2, 2.5]
    for span in pairwise(stops):
        state = mc.simulate(free, span, initial=state, **way).final
    close(state, [-1, 0], 1e-9)
    with pytest.raises(mc.ModelError, match="jump"):
        mc.solve(free)


@each_adaptive
def test_a_motion_along_a_kink_takes_ordinary_steps(method):
    model = mc.ode([sp.Eq(v, sp.cos(t) + 5 * sp.Max(0, sp.sin(t) - x))])
    close(mc.simulate(model, 10, method=method, max_steps=3000).final, [math.sin(10)], 1e-7)
    r = sp.sqrt(x**2 + y**2)
    forces = [-q / r**3 - q * sp.Max(0, r - 1) for q in (x, y)]
    orbit = mc.newton(forces, [x, y], initial={x: 1, y.diff(): 1})
    close(mc.simulate(orbit, 30, method=method, max_steps=9000).final[0], math.cos(30), 1e-5)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 8, 9])
def test_a_table_at_its_ends_and_beyond(count):
    xs, ys = np.arange(count), np.cos(np.arange(count))
    places = np.array([-np.inf, -1, *xs, *(xs + 0.5), np.inf, np.nan])
    slopes = mc.compile(particle(mc.interpolate(x, xs, ys))).rhs(
        0, np.c_[places, np.zeros(len(places))]
    )
    close(slopes[:, 1], np.interp(places, xs, ys))
    assert list(mc.conserved(mc.lagrangian(v**2 / 2 - mc.interpolate(x, xs, ys), x))) == ["energy"]
