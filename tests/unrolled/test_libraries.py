"""JAX, PyTorch and CasADi see through a step, and find our exact derivatives."""

import math
import pickle
import sys

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import close, first_order, k, particle, t, v, x, y, z
from tests.targets.test_ops import ALL_FUNCTIONS, states


class Jax:
    def __init__(self):
        import jax

        jax.config.update("jax_enable_x64", True)
        self.jax = jax

    def values_and_slopes(self, function, point):
        point = self.jax.numpy.array(point)
        return function(point), self.jax.jacrev(function)(point)


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")

    def values_and_slopes(self, function, point):
        point = self.torch.tensor(point, dtype=self.torch.float64)
        return function(point), self.torch.autograd.functional.jacobian(function, point)


class CasADi:
    def values_and_slopes(self, function, point):
        import casadi as ca

        symbols = ca.SX.sym("u", len(point))
        values = function(symbols)
        # One gradient for each row, since an optimiser takes those in reverse.
        rows = ca.horzcat(*(ca.gradient(values[i], symbols) for i in range(values.numel()))).T
        found = ca.Function("f", [symbols], [values, rows])(point)
        return found[0].full().ravel(), found[1].full()


LIBRARIES = {"jax": Jax, "torch": Torch, "casadi": CasADi}
every_library = pytest.mark.parametrize("library", LIBRARIES)


def assert_exact(library, model, state, dt=None, tol=1e-10):
    """Values, and derivatives by every state and parameter."""
    differentiate = LIBRARIES[library]().values_and_slopes
    stepper, native, n = mc.lambdify(model, modules=library), mc.compile(model), len(state)
    name, args = ("rhs", ()) if dt is None else ("step", (dt,))

    def function(u):
        params = {key: u[n + i] for i, key in enumerate(model.params)}
        return getattr(stepper, name)(0.3, u[:n], *args, params)

    values, slopes = differentiate(function, np.array([*state, *model.params.values()], float))
    exact = native.jacobian if dt is None else native.step_jacobian
    expected = exact(0.3, state, *args, None, [*model.states, *model.params])
    assert np.isfinite(expected).all()
    close(np.asarray(values), getattr(native, name)(0.3, state, *args), tol)
    close(np.asarray(slopes), expected, tol)


@every_library
@pytest.mark.parametrize(
    "name", ["driven_pendulum", "cart_pole", "spinning_top", "projectile", "rolling_disc"]
)
def test_a_step(library, name):
    model = mc.load(name)
    assert_exact(library, model, model.y0 + 0.1, 0.01)


@every_library
def test_a_step_onto_a_constraint(library):
    model = mc.load("slider_crank")
    assert_exact(library, model, model.y0, 0.01, 1e-8)


@every_library
def test_every_function(library):
    LIBRARIES[library]()
    stepper, native = mc.lambdify(ALL_FUNCTIONS, modules=library), mc.compile(ALL_FUNCTIONS)
    for point in states([-1.7, 0.45, 1.3])[[1, 5, 6]]:
        values = np.asarray(stepper.rhs(0, point)).ravel()
        np.testing.assert_allclose(values, native.rhs(0, point), rtol=1e-13)


BRANCHES = {
    "root": (sp.Piecewise((k * sp.sqrt(x), x > 0), (x, True)), -1),
    "pole": (sp.Piecewise((k, sp.Abs(x) < 0.1), (sp.sin(k * x) / x, True)), 0),
    "nested": (sp.Piecewise((sp.log(x - k), x > k), (sp.acos(x), x > -1), (x**2, True)), -3),
    "overflow": (sp.Piecewise((sp.exp(k * x), x < 0), (x, True)), 1e3),
    "sinc": (sp.sinc(k * x), 0),
    "hertz": (k * sp.Max(0, x) ** sp.Rational(3, 2), -1),
    "root of a maximum": (k * sp.sqrt(sp.Max(0, x)), -1),
    "exponent": (sp.Max(-x, 0) ** (k - 0.5), 1),
    "logistic": (1 / (1 + sp.exp(-k * x)), -1e3),
    "tail": (sp.erfc(k * x) * sp.exp(k**2 * x**2), 3),
    "capped": (sp.Min(k / x**2, 5), 0.1),
    "kink": (k * sp.Abs(x) + sp.Max(x, 0), 0),
    "drag at rest": (k * v * sp.sqrt(v**2 + x**2), 0),
    "table": (k * mc.interpolate(x, [-1, 0, 2], [0, 1, 5]), 0.5),
}


@every_library
@pytest.mark.parametrize("name", BRANCHES)
def test_a_branch_not_taken_leaves_no_nan(library, name):
    force, place = BRANCHES[name]
    assert_exact(library, particle(force, params={k: 2}), [place, 0])


@every_library
def test_a_mass_matrix_that_is_left_to_the_library(library):
    u, random = mc.coordinates("u0:7"), np.random.default_rng(0)
    matrix = sp.Matrix(random.integers(-5, 5, (7, 7))) + sp.diag(*u)
    model = mc.ode(matrix * sp.Matrix(u).diff(t) + k * sp.Matrix(u), params={k: 2})
    assert_exact(library, model, random.uniform(size=7), tol=1e-8)


@every_library
def test_many_bodies(library):
    random = np.random.default_rng(0)
    model = mc.particles(
        random.uniform(1, 2, 8), *random.normal(size=(2, 8, 2)), params={k: 2},
        potential=lambda r, a, b: -k * a * b**2 / r,
    )  # fmt: skip
    assert_exact(library, model, model.y0, tol=1e-9)


@every_library
def test_outputs_and_mistakes(library):
    model = particle(-k * x, params={k: 4}, outputs={"a": x.diff(t, 2), "one": 1})
    LIBRARIES[library]()
    stepper = pickle.loads(pickle.dumps(mc.lambdify(model, modules=library)))
    assert {n: float(a) for n, a in stepper.outputs(0, [2, 0]).items()} == {"a": -8, "one": 1}
    for args, words in ((([1],), "2 states"), (([1, 0], {"kk": 1}), "Did you mean 'k'")):
        with pytest.raises(mc.ModelError, match=words):
            stepper.rhs(0, *args)


@every_library
def test_the_initial_state_follows_a_parameter(library):
    tools = LIBRARIES[library]()
    initial = mc.lambdify(particle(-k * x, k**2, 1), modules=library).initial
    values, slopes = tools.values_and_slopes(lambda u: initial({"k": u[0]}), [3.0])
    close([*np.asarray(values), *np.asarray(slopes).ravel()], [9, 1, 6, 0])


@pytest.mark.parametrize("library", ["jax", "torch"])
def test_redundant_constraints_in_single_precision(library):
    rod = x**2 + y**2 - 1
    model = mc.newton([0, -1], [x, y], constraints=[rod, 2 * rod], initial={x: 0.6}, guess={y: -1})
    start, tools = model.y0.astype(np.float32), LIBRARIES[library]()
    found = mc.lambdify(model, modules=library).rhs(
        0, tools.torch.tensor(start) if library == "torch" else start
    )
    close(np.asarray(found), [0, 0, -0.48, -0.36], 1e-5)


def test_jax_jit_vmap_and_grad_by_the_step():
    jax = Jax().jax
    step = mc.lambdify(first_order(-k * x, 1, z, params={k: 1}), "euler", "jax").step
    slope = jax.jit(jax.vmap(jax.grad(lambda dt, u: step(0, u, dt, {"k": dt})[0]), (None, 0)))
    close(slope(0.5, np.array([[1.0, 0, 0], [3, 0, 0]])), [-1, -3])
    close(step(0, np.ones((4, 3)), 0.5), [[0.5, 1.5, 1.5]] * 4)


def test_torch_keeps_the_precision_of_the_state():
    torch = pytest.importorskip("torch")
    rhs = mc.lambdify(
        first_order(sp.Piecewise((0.1, x > 0), (y, True)), sp.sin(k)), modules="torch"
    ).rhs
    for dtype in (torch.float32, torch.float64):
        found = rhs(0, torch.ones((3, 2), dtype=dtype), {"k": 1})
        assert torch.equal(found, torch.tensor([[0.1, math.sin(1)]] * 3, dtype=dtype))


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "casadi", None)
    with pytest.raises(mc.ModelError, match="pip install casadi"):
        mc.lambdify(particle(1), modules="casadi")
