"""Full exports hold nothing without a purpose, and the Python one needs no loop for a batch."""

import re
import runpy

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import MODELS, ROOT, PythonExport, close, particle, t, v, x, y, z

GENERATED = ROOT / "generated"


@pytest.mark.parametrize("suffix", [".py", ".js", ".c"])
def test_the_pendulum_is_short_and_starts_with_its_physics(suffix):
    text = (GENERATED / f"pendulum{suffix}").read_text()
    assert len(text.splitlines()) <= 220
    assert text[: text.index("sin(theta)", text.index("dydt"))].count("\n") < 46
    assert "events accumulate" not in text and "constraints" not in text


@pytest.mark.parametrize("name", MODELS)
def test_nothing_is_idle(name):
    text = (GENERATED / f"{name}.js").read_text()
    assert not re.search(r"\{\n\s*\}|= 0; \w+ < 1;|status [=!<>]+ -\d|status = \d", text)
    assert text.count("2 * k2[i] + 2 * k3[i]") == 1
    record = re.search(r"const run = \{ t, (.*?) \};", text, re.S)[1]
    for field in set(re.findall(r"(\w+):", record)) - {"p"}:
        assert re.search(rf"run\.{field}\b(?!(\[\w+\])? = )", text), field


@pytest.mark.parametrize("force", [-x, -x - sp.sign(v) / 9 + sp.Heaviside(t - 9)], ids=str)
def test_an_edit_to_the_method_changes_simulate_too(tmp_path, force):
    path = mc.export(particle(force), tmp_path / "m.py")
    path.write_text(
        path.read_text().replace("dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)", "dt * k1")
    )
    module = runpy.run_path(str(path))
    euler = [1.1, 1 + 0.1 * float(force.subs(v, 1).subs(x, 1).subs(t, 0))]
    close(
        [module["step"](0, [1, 1], 0.1), module["simulate"](0.1, dt=0.1, y0=[1, 1])[1][-1]],
        [euler] * 2,
    )


UNSYMMETRIC = mc.ode(
    [x * v + y.diff() - 1, v + z * z.diff() - y, 2 * v + y.diff() * y + z.diff()], [x, y, z]
)
ROUGH = particle(
    sp.erf(x) * sp.Max(x, v) - sp.sign(v) + mc.interpolate(x + t, [0, 1, 2], [1, 0, 4])
)


@pytest.mark.parametrize(
    "model, method",
    [
        *(
            (mc.load(name), "rk4")
            for name in MODELS
            if name not in ("slider_crank", "rolling_disc")
        ),
        *((mc.load("kepler"), method) for method in ("verlet", "dop853")),
        (UNSYMMETRIC, "heun"),
        (ROUGH, "rk4"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_batch_takes_no_loop(model, method):
    exported, native = PythonExport(model, method=method), mc.compile(model, method)
    assert "_each" not in vars(exported)
    batch = model.y0 + np.random.default_rng(0).uniform(-1, 1, (3, 2, len(model.states)))
    close(exported.rhs([0.1, 0.7], batch), native.rhs([0.1, 0.7], batch), 1e-11)
    close(exported.step(0.1, batch, 1e-3), native.step(0.1, batch, 1e-3), 1e-11)


def test_pivoting_without_branches_solves_and_sees_a_singular_matrix():
    for state in np.random.default_rng(0).uniform(-3, 3, (20, 3)):
        a, b, c = state
        exact = np.linalg.solve([[a, 1, 0], [1, 0, c], [2, b, 1]], [1, b, 0])
        close(mc.compile(UNSYMMETRIC).rhs(0, state), exact, 1e-11)
    for stepper in (mc.compile(UNSYMMETRIC), mc.lambdify(UNSYMMETRIC), PythonExport(UNSYMMETRIC)):
        with pytest.raises(Exception, match="singular"):
            stepper.rhs(0, [[1, 2, 3], [0, 1, 0.5]])


def test_a_step_for_each_state_is_right_or_refused():
    steps = np.array([0.1, 0.2, 0.3, 0.4])
    free, tied = mc.load("double_pendulum"), mc.load("slider_crank")
    batch = np.tile(free.y0, (4, 1))
    close(PythonExport(free).step(0, batch, steps), mc.compile(free).step(0, batch, steps))
    with pytest.raises(TypeError):
        PythonExport(tied).step(0, np.tile(tied.y0, (4, 1)), steps)


def test_a_product_of_masses_beyond_single_precision_warns(tmp_path):
    model = mc.lagrangian(1e-22 * (v**2 + v * y.diff() + y.diff() ** 2 - x**2), [x, y])
    with pytest.warns(RuntimeWarning, match="float32"):
        mc.export(model, tmp_path / "m.c", dtype="float32", minimal=True)
