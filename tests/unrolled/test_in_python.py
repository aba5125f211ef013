"""`mc.lambdify` takes one state in Python's floats and a batch in NumPy, with one result."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import MODELS, close, k, particle, t, v, x
from tests.targets.test_ops import ALL_FUNCTIONS, states


@pytest.mark.parametrize("name", MODELS)
def test_one_state_and_a_batch_agree_with_native_code(name):
    model = mc.load(name)
    stepper, native = mc.lambdify(model), mc.compile(model)
    batch = np.array([model.y0, native.step(0, model.y0, 0.01)])
    close(stepper.step([0.1, 0.2], batch, 0.01), native.step([0.1, 0.2], batch, 0.01), 1e-11)
    close(stepper.step(0.1, batch[1], 0.01), native.step(0.1, batch[1], 0.01), 1e-11)


def test_pythons_floats_give_what_numpys_do():
    rhs, points = (
        mc.lambdify(ALL_FUNCTIONS, modules="math").rhs,
        states([-1, 0, 0.3, 1e300, math.nan]),
    )
    np.testing.assert_allclose([rhs(0, point) for point in points], rhs(0, points), rtol=1e-13)
    safe = (
        sp.Mod(x, -0.7)
        + sp.floor(x)
        + sp.Max(x, v) * sp.sign(x)
        + mc.interpolate(x, [0, 1], [2, 5])
    )
    rhs, points = mc.lambdify(particle(safe)).rhs, np.random.default_rng(0).normal(size=(30, 2))
    close([rhs(0, point) for point in points], rhs(0, points))


def test_arguments_that_change_between_calls():
    rhs, params = mc.lambdify(particle(-k * x + t)).rhs, {"k": 1}
    close(rhs(0, [1, 0], params), [0, -1])
    params["k"] = np.float32(2)
    close(rhs(np.int64(1), (1, 0), params), [0, -1])
    close(rhs(0, np.array([1, 0]), {k: [1, 2]}), [[0, -1], [0, -2]])
    assert rhs(0, np.empty((0, 2)), params).shape == (0, 2)
    for bad in (None, {"k": math.inf}, {"k": "1"}):
        with pytest.raises(mc.ModelError, match="k"):
            rhs(0, [1, 0], bad)


def test_a_step_function_pickles_by_itself():
    step = pickle.loads(pickle.dumps(mc.lambdify(particle(-x), "euler").step))
    close(step(0, [1, 0], 0.5), [1, -0.5])
