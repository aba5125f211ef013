"""The CUDA export on a GPU, against native sweeps. Without one, these are skipped."""

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.methods.catalogue import METHODS
from tests.platforms.launch import CudaExport, has_gpu
from tests.support import MODELS, OSCILLATOR, chain, close, k, particle, stiff_row, x

pytestmark = pytest.mark.skipif(not has_gpu(), reason="there is no GPU with nvcc")

_MEMBERS = 300  # which leave a block part full


def agrees_with_a_sweep(model, method, tol, end=1.0, dtype="float64"):
    """Each member has parameters of its own, and the start that goes with those."""
    defaults = np.array(list(model.params.values()))
    params = defaults * np.random.default_rng(0).uniform(0.98, 1, (_MEMBERS, len(defaults)))
    named = dict(zip(model.params, params.T, strict=True))
    dt = None if METHODS[method].adaptive else 1e-3
    starts = np.broadcast_to(mc.sweep(model, 0, params=named).final, (_MEMBERS, len(model.states)))
    starts = starts * (1 if named else np.linspace(1, 0.9, _MEMBERS)[:, None])
    native = mc.sweep(model, end, dt=dt, method=method, params=named, initial=starts)
    t, y, status = CudaExport(model, method, dtype).advance(
        starts, end, dt or 0, params if named else None
    )
    assert (status >= 0).all()
    np.testing.assert_array_equal(status > 0, native.status == "event")
    close(t, native.t_final, tol)
    close(y, native.final, tol)


@pytest.mark.parametrize("method, tol", [("rk4", 1e-9), ("dop853", 1e-7)])
@pytest.mark.parametrize("name", MODELS)
def test_every_model(name, method, tol):
    agrees_with_a_sweep(mc.load(name), method, tol)


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method):
    agrees_with_a_sweep(mc.load("pendulum"), method, 1e-8)


def test_a_tree_a_sparse_stiff_model_and_single_precision():
    agrees_with_a_sweep(chain(12, initial={"q3": 1}), "rk4", 1e-10)
    agrees_with_a_sweep(stiff_row(40), "radau", 1e-7)
    agrees_with_a_sweep(mc.load("double_pendulum"), "rk4", 2e-3, dtype="float32")


def test_against_a_closed_form():
    stiffness = np.linspace(1, 9, _MEMBERS)
    starts = np.tile([1.0, 0.0], (_MEMBERS, 1))
    _, y, _ = CudaExport(OSCILLATOR, "dop853").advance(starts, 2, 0, stiffness[:, None])
    close(y[:, 0], np.cos(2 * np.sqrt(stiffness)), 1e-8)


def test_one_members_failure_stops_no_other():
    model = particle(k * sp.sqrt(x), params={k: 1})
    t, _, status = CudaExport(model).advance(np.array([[1.0, 0], [-1, 0], [4, 0]]), 1, 0.01)
    assert (status.tolist(), t.tolist()) == ([0, -1, 0], [1, 0, 1])
