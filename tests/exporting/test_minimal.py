"""Minimal exports: short, readable, and right."""

import math
import re
import runpy
from functools import partial

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import (
    MODELS,
    ROOT,
    CExport,
    JavaScriptExport,
    PythonExport,
    close,
    every_export,
    first_order,
    k,
    particle,
    t,
    v,
    x,
    y,
)
from tests.targets.test_ops import ALL_FUNCTIONS, states

FOLDER = ROOT / "generated" / "minimal"


def test_the_pendulum_fits_on_a_page():
    for pattern in ("pendulum.py", "pendulum.js", "pendulum.[ch]"):
        assert 20 < sum(len(path.read_text().splitlines()) for path in FOLDER.glob(pattern)) <= 50
    public = {name for name in runpy.run_path(str(FOLDER / "pendulum.py")) if name[0] != "_"}
    assert public == {"STATES", "PARAMS", "initial", "rhs", "step", "np"}


def test_values_have_the_models_names(tmp_path):
    kepler = (FOLDER / "kepler.py").read_text()
    assert "r_squared = x**2 + y**2" in kepler and "x_ddot = -GM * x / r**3" in kepler
    assert "sin_theta = np.sin(theta)" in (FOLDER / "cart_pole.py").read_text()
    assert "Events are left out: floor." in (FOLDER / "bouncing_ball.c").read_text()
    drive = mc.coordinates("drive")
    model = particle(drive - x, inputs={drive: sp.cos(3 * t)})
    assert "drive = np.cos(3 * t)" in mc.export(model, tmp_path / "m.py", minimal=True).read_text()


@every_export
@pytest.mark.parametrize("name", MODELS)
def test_every_model(export, name):
    model = mc.load(name)
    exported, native = export(model, minimal=True), mc.compile(model)
    close(exported.initial(), model.y0)
    state = native.step(0, model.y0, 0.02)
    close(exported.step(0.1, state, 0.01), native.step(0.1, state, 0.01), 1e-11)


@every_export
@pytest.mark.parametrize("method, order", [("euler", 1), ("heun", 2), ("midpoint", 2), ("rk4", 4)])
def test_each_method_has_its_order(export, method, order):
    exported = export(first_order(x * sp.cos(t)), minimal=True, method=method)
    exact = [math.exp(math.sin(0.5 + dt) - math.sin(0.5)) for dt in (0.02, 0.01)]
    coarse, fine = (
        exported.step(0.5, [1], dt)[0] - e for dt, e in zip((0.02, 0.01), exact, strict=True)
    )
    assert math.log2(coarse / fine) == pytest.approx(order + 1, abs=0.15)


@every_export
def test_every_function(export):
    points = states([-2.5, -0.25, 0, 1, 1.75])
    with np.errstate(all="ignore"):
        found = export(ALL_FUNCTIONS, minimal=True).rhs(0, points)
    np.testing.assert_allclose(found, mc.compile(ALL_FUNCTIONS).rhs(0, points), 1e-13, 1e-15)


@pytest.mark.parametrize("name", ["bouncing_ball", "chain", "slider_crank"])
def test_python_takes_a_batch(name):
    model = mc.load(name)
    batch = model.y0 + np.random.default_rng(0).uniform(0, 1e-4, (3, 2, len(model.states)))
    close(
        PythonExport(model, minimal=True).step(0, batch, 0.01),
        mc.compile(model).step(0, batch, 0.01),
        1e-10,
    )


def test_python_takes_whole_numbers_and_arrays_as_it_should():
    exported = PythonExport(particle(-k * x**3, k, params={k: 1}), minimal=True)
    close(exported.rhs(0, [3_000_000, 0]), [0, -2.7e19])
    close(exported.rhs(0, exported.initial({"k": [1, 2]}), {"k": [1, 2]}), [[0, -1], [0, -16]])
    close(exported.rhs(0, [1, 0], {"k": [1, 2]}), [[0, -1], [0, -2]])
    with pytest.raises(TypeError):
        exported.step(0, np.ones((2, 2)), np.array([0.1, 0.2]))
    guarded = sp.Piecewise((1 / k + 1 / t, k > 0), (0, True)) + 2 ** sp.Piecewise(
        (-1, x > 0), (1, True)
    )
    model = particle(guarded, params={k: 0})
    for stepper in (PythonExport(model, minimal=True), mc.lambdify(model)):
        close(stepper.rhs(0.0, [[1, 0]]), [[0, 0.5]])


def test_constraints_hold_for_other_parameters_too():
    model = mc.load("slider_crank")
    exported, params = PythonExport(model, minimal=True), {"l": 2, "r": 0.5}
    assert exported.initial(params)[1] == pytest.approx(
        math.cos(1) / 2 + math.sqrt(4 - math.sin(1) ** 2 / 4)
    )
    close(JavaScriptExport(model, minimal=True).initial(params), exported.initial(params))
    with pytest.raises(ValueError, match="no initial state"):
        exported.initial({"l": 0.1})
    in_c, state = CExport(model, minimal=True), model.y0
    for _ in range(100):
        theta, piston, *_ = state = in_c.step(0, state, 0.05)
    close(math.hypot(piston - 0.3 * math.cos(theta), 0.3 * math.sin(theta)), 1)


def test_a_misspelt_or_missing_parameter_is_an_error():
    model = particle(-k * x)
    for export, error in ((PythonExport, ValueError), (JavaScriptExport, AssertionError)):
        exported = export(model, minimal=True)
        for params, words in (({"k": 1, "kk": 1}, "Unknown parameter"), ({}, "needs a")):
            with pytest.raises(error, match=words):
                exported.step(0, [1, 0], 0.1, params)
    exported = CExport(model, minimal=True)
    assert exported.step(0, [1, 0], 0.1).tolist() == [1, 0] and exported.status == -1


@every_export
def test_any_names_stay_text(export):
    names = [
        "y",
        "p",
        "np",
        "lambda",
        "state",
        "Math",
        "out",
        "a, b = 1 + c",
        '*/"""\'\\',
        "__proto__",
        "θ",
    ]
    symbols = [sp.Symbol(name) for name in names]
    model = particle(
        sp.Add(*(s * x**i for i, s in enumerate(symbols))), name='"""*/\n\\',
        events={"\\": mc.Event(x)}, params=dict.fromkeys(symbols, 1),
    )  # fmt: skip
    close(export(model, minimal=True).rhs(0, [2, 3]), [3, 2 ** len(names) - 1])


def test_single_precision_has_no_double_arithmetic():
    model = mc.newton(
        [-(sp.Abs(v) ** 1.5) + mc.interpolate(t, [0, 1], [0, 2]), sp.sqrt(x) * y], [x, y]
    )
    single = partial(CExport, flags=["-Wdouble-promotion", "-Wfloat-conversion"], dtype="float32")
    close(single(model, minimal=True).rhs(0.5, [4, 1, 4, 0]), [4, 0, -7, 2], 1e-6)


@pytest.mark.parametrize(
    "file, options, words",
    [
        ("m.py", {"method": "dop853"}, "fixed-step methods (euler"),
        ("m.c", {"jacobians": True}, "without Jacobians"),
        ("m.html", {}, ".py, .js"),
        ("m.cu", {}, ".py, .js"),
    ],
)
def test_what_is_not_minimal(tmp_path, file, options, words):
    with pytest.raises(mc.ModelError, match=re.escape(words)):
        mc.export(particle(1), tmp_path / file, minimal=True, **options)
