"""A run that cannot finish stops early and says why; one that can is left to."""

import math

import pytest
import sympy as sp

import modelc as mc
from tests.support import close, first_order, particle, t, v, x

DEFAULT_MAX_STEPS = 10**8


def stopped(model, end, match, **way):
    with pytest.raises(mc.IntegrationError, match=match) as caught:
        mc.simulate(model, end, t_eval=[], **way)
    assert caught.value.trajectory.stats.steps < DEFAULT_MAX_STEPS / 10
    return caught.value.t


def test_stiffness_that_sets_in_late():
    model = first_order(-(1 + 1e12 * sp.Heaviside(t - 99.9)) * (x - sp.cos(t)))
    with pytest.warns(RuntimeWarning, match="is stiff near"):
        assert 99.9 < stopped(model, 100, "is stiff near") < 99.91


def test_an_oscillation_that_is_too_fast():
    model = particle(-(1 + 1e20 * sp.Heaviside(t - 50)) * x, 1)
    assert 50 < stopped(model, 100, r"cannot reach 100.*changes fastest") < 51
    runs = mc.sweep(model, 100, initial={x: [1, 0]})
    assert runs.ok.tolist() == [False, True]


@pytest.mark.parametrize("way", [{}, {"dt": 1}], ids=str)
def test_events_that_are_too_many(way):
    buzz = first_order(1, events={"buzz": mc.Event(sp.sin(1e12 * x))})
    stopped(buzz, 100, r"cannot reach.*'buzz'", **way)
    stopped(buzz, 100, r"max_steps = 1,000 .*'buzz'", max_steps=1000, **way)


def test_impacts_that_are_too_many():
    stopped(particle(-1, 1e-16, events=[mc.Impact(x)]), 100, "too often, by the event")


def test_switches_in_time_that_are_too_many():
    stopped(first_order(sp.sign(sp.sin(1e9 * t)) - x), 100, r"too often, by a switch.*sign")


def test_a_relay_that_switches_ever_faster():
    stopped(particle(-sp.sign(x) - v / 2, 1), 200, "too often, by a switch")


def test_a_slow_start_that_speeds_up_is_left_to_finish():
    chirp = first_order(3e5 * sp.cos(3e5 * sp.log(t)) / t)
    close(mc.simulate(chirp, (1, 1e9), t_eval=[]).final, math.sin(3e5 * math.log(1e9)), 1e-3)
