"""`advance` on a batch, and short calls that use their buffers again."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import OSCILLATOR, close, k, particle, x

FALLING = particle(-k, 1, params={k: 2}, events={"ground": mc.Event(x, terminal=True)})


def swinging(start, stiffness, time):
    omega = np.sqrt(stiffness)
    return np.stack([start * np.cos(omega * time), -start * omega * np.sin(omega * time)], axis=-1)


@pytest.mark.parametrize("method, dt", [("rk4", 1e-3), ("taylor", None)])
def test_a_batch_with_a_parameter_for_each_member(method, dt):
    advance, starts = mc.compile(OSCILLATOR, method).advance, np.linspace(1, 2, 1501)
    for stiffness in (np.array([[1], [9.0]]), np.linspace(1, 9, 1501), 4.0):
        y = np.stack([starts, 0 * starts], axis=-1)
        t, after, event = advance(0, y, 0.1, dt, {k: stiffness})
        close(after, swinging(starts, stiffness, 0.1), 1e-10)
        assert t.shape == event.shape == after.shape[:-1]
        assert set(t.flat) == {0.1} and set(event.flat) == {None} and not y[:, 1].any()
    close(advance(0, [1, 0], 1, dt, {k: [1, 4]})[1], swinging(1, np.array([1, 4]), 1), 1e-9)
    assert advance(0, np.empty((0, 2)), 1, dt)[1].shape == (0, 2)


def test_members_stop_at_their_events_and_go_on_from_their_own_times():
    advance, heights = mc.compile(FALLING).advance, np.array([9, 0.25, 1.44, 0.25])
    t, y, event = advance(0, np.c_[heights, 0 * heights], 1, 0.1)
    close(t, [1, 0.5, 1, 0.5])
    assert event.tolist() == [None, "ground", None, "ground"]
    t, y, event = advance(t, y, [2, 2, 2, 0], 0.1)
    close(t, [2, 2, 1.2, 0])
    close(y[:, 0], heights - t**2)


def test_a_member_that_fails_is_named_and_the_others_are_kept():
    advance = mc.compile(particle(k * sp.sqrt(x), params={k: 0})).advance
    with pytest.raises(mc.IntegrationError, match=r"1 of 3 .* first \[1\]: .*non-finite") as caught:
        advance(0, [[1, 1], [-1, 0], [2, 1]], 1, 0.1)
    close(caught.value.trajectory.final[::2], [[2, 1], [3, 1]])
    for arguments, words in [
        ((0, np.ones((3, 2)), 1, 0.1, {k: [1, 2]}), "broadcast"),
        ((0, np.ones((2, 2)), 1, 0.1, {k: [1, np.nan]}), "k must be finite"),
        ((0, np.ones((2, 2)), 1, None), "needs dt"),
        ((0, [1, 0, 0], 1, 0.1), "last axis"),
        ((0, [1, 0], 1, -0.1), "positive"),
        ((0, [np.nan, 0], 1, 0.1), "finite"),
        ((0, [1, 0], 1e9, 1e-3), "max_steps"),
    ]:
        with pytest.raises(mc.ModelError, match=words):
            advance(*arguments)


def test_results_outlive_their_buffers_on_any_thread():
    stepper = mc.compile(OSCILLATOR)

    def calls(stiffness):
        params = {"k": stiffness}
        return (
            mc.simulate(OSCILLATOR, 1, params=params).y[-1],
            mc.simulate(OSCILLATOR, 2, params=params, t_eval=[1]).y[0],
            stepper.advance(0, [1, 0], 1, 1e-3, params)[1],
            stepper.advance(0, [1, 0], -1, 1e-5, params)[1] * [1, -1],
            stepper.advance(0, [[1, 0]], 1, 1e-3, params)[1][0],
            stepper.jacobian(0, [3, 0], params, wrt=[k, x])[1],
        )

    values = np.linspace(1, 9, 40)
    with ThreadPoolExecutor(4) as pool:
        found = np.array(list(pool.map(calls, values.tolist())))
    close(found[:, :5], swinging(1, values[:, None], 1).repeat(5, axis=1), 1e-8)
    close(found[:, 5], np.c_[[-3] * 40, -values])


def test_a_run_leaves_nothing_for_the_next():
    ball = mc.load("bouncing_ball")
    first, other, again = (mc.simulate(ball, end) for end in (3, 30, 3))
    assert other.stats != first.stats == again.stats
    np.testing.assert_array_equal(first.y, again.y)
