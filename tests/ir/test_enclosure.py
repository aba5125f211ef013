"""The bounds in each row of the op table, against the op's own values."""

from functools import partial

import numpy as np
import pytest

from modelc.ir.dynamics import state
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import COMPARISONS, apply, compare, real
from modelc.ir.ops import OPS
from modelc.ir.ranges import Range

REAL_OPS = [n for n in OPS if n not in ("select", "and", "or", "not", "to_real", "to_int")]


def op_of(name):
    return (
        (lambda *args: real(compare(name, *args))) if name in COMPARISONS else partial(apply, name)
    )


@pytest.mark.parametrize("name", REAL_OPS)
def test_an_image_holds_every_value(name):
    random, arity, f = np.random.default_rng(0), OPS[name].arity, op_of(name)
    ends = np.sort(random.normal(size=(arity, 2, 500)) * random.choice([0.3, 3], 500), axis=1)
    ranges = [Range(state(2 * k), state(2 * k + 1)) for k in range(arity)]
    low, high = evaluate(OPS[name].bounds.image(f, *ranges), {"state": ends.reshape(-1, 500)})
    inside = random.uniform(ends[:, :1], ends[:, 1:], (arity, 40, 500))
    (values,) = evaluate([f(*map(state, range(arity)))], {"state": inside})
    assert np.isfinite(values).any()
    assert not ((values < low - 1e-12) | (values > high + 1e-12)).any()


@pytest.mark.parametrize("exponent", [-3, -2, -1.5, 0.5, 2, 3, 12])
def test_the_image_of_a_power_of_either_sign(exponent):
    ends = np.array([[-2, -2, 0, 0.5], [-1, 3, 2, 4]])
    image = OPS["pow"].bounds.image(
        op_of("pow"), Range(state(0), state(1)), Range(*[real(exponent)] * 2)
    )
    low, high = evaluate(image, {"state": ends})
    with np.errstate(all="ignore"):
        values = np.linspace(*ends, 1000) ** float(exponent)
    assert not ((values < low) | (values > high)).any()


@pytest.mark.parametrize("name", [n for n in REAL_OPS if OPS[n].arity == 1 and not OPS[n].edge])
def test_an_op_that_is_not_coarse_is_close_to_a_quartic(name):
    """So five samples, fewer than any adaptive method takes, show all that it does."""
    random = np.random.default_rng(1)
    middle = random.normal(size=3000) * 10 ** random.uniform(-2, 1.5, 3000)
    ends = middle + np.outer([-1, 1], 10 ** random.uniform(-3, 1.5, 3000))
    (is_coarse,) = evaluate(
        [OPS[name].bounds.is_coarse(Range(state(0), state(1)))], {"state": ends}
    )
    (values,) = evaluate([apply(name, state(0))], {"state": [np.linspace(*ends, 41)]})
    values = values[:, ~np.broadcast_to(is_coarse, 3000) & np.isfinite(values).all(axis=0)]
    if name == "tan":
        values = values[:, np.abs(values).max(axis=0) < 5]  # a pole at an end is in plain sight
    powers = np.vander(np.linspace(-1, 1, 41), 5)
    misses = values - powers @ np.linalg.solve(powers[::10], values[::10])
    assert values.shape[1] > 20
    assert (np.abs(misses) <= 0.1 * np.abs(values).max(axis=0)).all()
