"""Clocks: events at evenly spaced times."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy.linalg import expm

import modelc as mc
from tests.support import close, every_export, first_order, particle, t, v, x

u, n = mc.coordinates("u n")
T = sp.Symbol("T")


def counter(*events, **common):
    return particle(u + sp.sin(t), odes={u: 0, n: 0}, events=list(events), **common)


def counting(event, *args, **options):
    return event(*args, reset={n: n + 1}, **options)


@pytest.mark.parametrize("way", [{}, {"method": "dop853"}, {"dt": 0.001 / 3}], ids=str)
def test_a_remainder_loses_no_tick(way):
    run = mc.simulate(counter(counting(mc.Event, sp.Mod(t, 0.001))), 60.0005, t_eval=[], **way)
    assert run.final[-1] == len(run.events[0].t) == 60_000


@pytest.mark.parametrize("way", [{}, {"dt": 0.001 / 3}], ids=str)
def test_a_remainder_of_a_state_loses_none_either(way):
    model = particle(0, 0, 1, odes={n: 0}, events=[counting(mc.Event, sp.Mod(x, 0.001))])
    assert mc.simulate(model, 60.0005, t_eval=[], **way).final[-1] == 60_000


def test_ten_million_ticks():
    result = mc.sweep(counter(counting(mc.Every, 1e-4)), 1000, dt=0.3)
    assert result.final[-1] == 10**7
    close(result.final[0], 1000 - math.sin(1000), 1e-9)


@pytest.mark.parametrize("method", ["euler", "verlet", "gauss4", "radau", "taylor"])
def test_ticks_are_at_their_times_with_any_method(method):
    model = counter(counting(mc.Every, T, start=0.25), mc.Every(0.3), params={T: 0.1})
    run = mc.simulate(model, 3.05, dt=0.07, method=method)
    close(run.events[0].t, 0.25 + 0.1 * np.arange(28), 1e-15)
    close(run.events[1].t, 0.3 * np.arange(11), 1e-15)
    assert run.events[0]["n"].tolist() == list(range(28))


def test_a_sampler_has_the_start_of_a_run_and_a_remainder_its_end():
    model = counter(mc.Every(0.1), mc.Event(sp.Mod(t, 0.1)))
    for span, sampled, passed in [
        ((0, 0.3), [0, 0.1, 0.2], [0.1, 0.2, 0.3]),
        ((0.1 * 3, 0.5), [0.3, 0.4], [0.4, 0.5]),
        ((-0.2, 0.05), [0], [-0.1, 0]),
        ((0.2, -0.15), [0.2, 0.1, 0], [0.1, 0, -0.1]),
        ((0.2, 0.2), [], []),
    ]:
        events = mc.simulate(model, span).events
        close(events[0].t, sampled)
        close(events[1].t, passed)


def test_a_late_clock_keeps_its_ticks():
    model = particle(0, odes={n: 0}, events=[counting(mc.Every, 0.001)])
    assert mc.simulate(model, (1.8e9, 1.8e9 + 2)).final[-1] == 2000


SAMPLED = particle(u, 1, odes={u: 0}, events=[mc.Every(0.01, reset={u: -4 * x - v})])


def sampled_exactly(ticks):
    hold = expm(0.01 * np.array([[0, 1, 0], [0, 0, 1], [0, 0, 0]]))
    cycle = hold @ [[1, 0, 0], [0, 1, 0], [-4, -1, 0]]
    return np.linalg.matrix_power(cycle, ticks) @ [1, 0, 0]


@pytest.mark.parametrize("way", [{}, {"dt": 0.003}], ids=str)
def test_a_sample_at_a_tick_is_from_before_its_reset(way):
    run = mc.simulate(SAMPLED, 1, t_eval=np.linspace(0, 1, 101), **way)
    close(run.y, [sampled_exactly(k) for k in range(101)])


def in_frames(stepper, frames, length, dt):
    time, state = 0.0, stepper.initial()
    for _ in range(frames):
        time, state, _ = stepper.advance(time, state, time + length, dt)
    return state


@pytest.mark.parametrize("frames, length", [(300, 0.01), (100, 0.03), (180, 1 / 60)])
def test_frames_fire_each_tick_once(frames, length):
    close(in_frames(mc.compile(SAMPLED), frames, length, 0.003), sampled_exactly(300))


def test_frames_take_the_steps_of_one_run():
    model = mc.load("servo")
    stepper = mc.compile(model, "heun")
    whole = mc.simulate(model, 0.5, dt=3e-4, method="heun").final
    close(in_frames(stepper, 50, model.params["T"], 3e-4), whole)


@every_export
def test_an_export_samples(export):
    stepper = export(SAMPLED)
    close(in_frames(stepper, 3, 1.0, 0.003), sampled_exactly(300))


@pytest.mark.parametrize("way", [{}, {"dt": 0.3}], ids=str)
def test_resets_that_coincide_all_take_effect(way):
    events = [mc.Event(sp.Mod(t, 1), reset={v: v + 1}), mc.Event(sp.Mod(t, 2), reset={v: v + 10})]
    assert mc.simulate(particle(0, events=events), 10.5, **way).final[1] == 60


def test_resets_of_one_state_apply_in_order_and_read_others_from_before():
    events = [
        mc.Event(x - 0.3, reset={n: n + 1}),
        mc.Every(9, start=0.1 * 3, reset={n: 10 * n}),
        mc.Event(t - 0.3, reset={u: n + 5}),
    ]
    model = particle(0, 0, 1, odes={u: 0, n: 0}, events=events)
    for way in ({}, {"dt": 0.1}):
        assert mc.simulate(model, 1, **way).final[2:].tolist() == [5, 10]


@pytest.mark.parametrize(
    "guard", [x - 0.3, x - 0.7, sp.Mod(t, 0.3), sp.Mod(x, 0.1), x - 2], ids=str
)
def test_an_event_within_rounding_of_a_steps_end_makes_one_sample(guard):
    model = particle(0, 0, 1, odes={n: 0}, events=[counting(mc.Event, guard)])
    run = mc.simulate(model, 2, dt=0.1)
    close(run.t, 0.1 * np.arange(21))
    assert run.y[-1, -1] == len(run.events[0].t) > 0


def test_each_member_has_its_own_period():
    result = mc.sweep(counter(counting(mc.Every, T)), 1, dt=0.01, params={T: [0.1, 0.3, 7, -1]})
    assert result.final[:3, -1].tolist() == [10, 4, 1]
    assert result.ok.tolist() == [True, True, True, False]


def test_a_tick_can_wait_for_a_condition_and_a_remainder_can_stop():
    model = first_order(1, odes={n: 0}, events=[counting(mc.Every, 0.1, when=x > 0.55)])
    assert mc.simulate(model, 1).final[-1] == 4
    run = mc.simulate(model.replace(events=[mc.Event(sp.Mod(t, 0.2), terminal=3)], odes={}), 1)
    close(run.t_final, 0.6)


@pytest.mark.parametrize(
    "attempt, words",
    [
        (lambda: mc.Every(0), "positive"),
        (lambda: counter(mc.Every(x)), "period.*parameters only"),
        (lambda: mc.simulate(counter(mc.Every(T), params={T: -1}), 1), "period.*-1"),
        (lambda: mc.simulate(counter(mc.Every(1e-20)), 1), "lost in rounding"),
        (lambda: particle(-T * x, events=[mc.Every(1, reset={T: 2})]), r"odes=\{T: 0\}"),
    ],
)
def test_bad_clocks_are_explained(attempt, words):
    with pytest.raises(mc.ModelError, match=words):
        attempt()


@pytest.mark.parametrize("guard", [sp.Mod(t, 0.5), T * sp.Mod(2 * t, 1), sp.Mod(x, 0.5)], ids=str)
def test_a_factor_before_a_remainder_changes_nothing(guard):
    model = particle(0, 0, 1, events=[mc.Event(guard)], outputs={"period": T}, params={T: 3})
    close(mc.simulate(model, 50.25).events[0].t, 0.5 * np.arange(1, 101))


@pytest.mark.parametrize("guard", [sp.Mod(t, 0.5), x - 1, x - 1 - 2e-14], ids=str)
def test_a_run_that_stops_on_a_tick_and_the_next_fire_it_once(guard):
    events = [counting(mc.Every, 0.1), mc.Event(guard, terminal=True)]
    stepper = mc.compile(particle(0, 0, 1, odes={n: 0}, events=events))
    time, state = 0.0, stepper.initial()
    while time < 2:
        time, state, _ = stepper.advance(time, state, 2, 0.01)
    assert state[-1] == 20


@pytest.mark.parametrize(
    "guard",
    [t - sp.floor(t), sp.Min(sp.Mod(t, 1), sp.Mod(t, 0.7)), sp.Mod(x, 1) * (x + 1)],
    ids=str,
)
def test_a_sawtooth_that_is_not_counted_is_warned_of(guard):
    with pytest.warns(UserWarning, match="meets zero at a jump.*mc.Every"):
        counter(mc.Event(guard))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "guard",
    [t - sp.floor(t) - 0.5, sp.floor(t) - 1, sp.Piecewise((x, x < 0), (1, True)), sp.frac(t)],
    ids=str,
)
def test_a_jump_that_is_crossed_or_counted_is_not(guard):
    counter(mc.Event(guard))


def test_an_analysis_that_leaves_a_sampler_out_says_so():
    with pytest.warns(UserWarning, match="open loop"):
        mc.linearize(SAMPLED, [0, 0, 0])
